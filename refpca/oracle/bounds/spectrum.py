"""What is proved about the eigenvalues or singular values of a matrix."""

from dataclasses import dataclass, field
from fractions import Fraction

from ...core.types import Matrix


@dataclass(frozen=True)
class Enclosure:
    """lower ≤ a true value ≤ upper. `estimate` lies between them, and decides no pass."""

    lower: Fraction
    upper: Fraction
    estimate: Fraction

    def bound_distance(self, x: Fraction) -> Enclosure:
        """Enclose |x - the true value|."""
        above, below = x - self.upper, self.lower - x
        return Enclosure(max(above, below, ZERO), -min(above, below), abs(x - self.estimate))


ZERO = Fraction(0)
EXACT_ZERO = Enclosure(ZERO, ZERO, ZERO)


def enclose_maximum(enclosures: list[Enclosure]) -> Enclosure:
    """Enclose the largest of several values."""
    return Enclosure(
        max(x.lower for x in enclosures),
        max(x.upper for x in enclosures),
        max(x.estimate for x in enclosures),
    )


@dataclass(frozen=True)
class Spectrum:
    """The values of a matrix A.

    Attributes:
        values: an enclosure of each, largest first.
        norm: a lower bound on ‖A‖₂.
        bases: from a full proof, the true vectors of each side; otherwise empty.
    """

    values: list[Enclosure]
    norm: Fraction
    bases: list[Matrix] = field(default_factory=list)

    @property
    def max_norm(self) -> Fraction:
        """An upper bound on ‖A‖₂."""
        return max(self.values[0].upper, -self.values[-1].lower, self.norm)

    def is_norm_sharp(self) -> bool:
        """Return whether the bounds on the norm agree to 10⁻⁹."""
        return (self.max_norm - self.norm) * 10**9 <= self.norm

    def append_zeros(self, count: int) -> Spectrum:
        """Return the spectrum of Zᵀ Z, of order `count`, from this one of a smaller Z Zᵀ."""
        zeros = [EXACT_ZERO] * (count - len(self.values))
        return Spectrum(self.values + zeros, self.norm, self.bases)
