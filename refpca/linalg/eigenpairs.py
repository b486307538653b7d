"""The result of every PCA solver."""

from ..core.compat import TYPE_CHECKING
from ..core.floats import PRECISION

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..core.types import Ratio, Vector

VECTOR_BITS = PRECISION + 7  # A unit vector in fixed point keeps all that its floats hold.


class Eigenpairs:
    """Eigenvalues, largest first, and their orthonormal eigenvectors.

    Attributes:
        values: ratios of integers, so that a variance beyond the range of floats still has a
            standard deviation and a variance ratio.
        vectors: in the same order. They may be computed on demand, and can then be read only once.
        bounds: from the solver "exact", a proved (low, high) for each value; otherwise None.
        multiplicities: from the solver "exact", how often each value occurs; otherwise None.
    """

    def __init__(
        self,
        values: list[Ratio],
        vectors: Iterable[Vector],
        bounds: list[tuple[Ratio, Ratio]] | None = None,
        multiplicities: list[int] | None = None,
    ) -> None:
        self.values = values
        self.vectors = vectors
        self.bounds = bounds
        self.multiplicities = multiplicities
