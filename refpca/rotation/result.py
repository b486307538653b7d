"""The result of a rotation."""

from ..core.compat import TYPE_CHECKING
from ..core.floats import scale_by_power_of_two
from ..core.immutable import Immutable, copy_on_read
from ..linalg.vectors import make_identity, multiply_matrices

if TYPE_CHECKING:
    from ..core.types import Matrix


@copy_on_read("factors", "rotation", "factor_correlation")
class RotationResult(Immutable):
    """k rotated factors of p entries.

    Attributes:
        factors: k x p, equal to `rotation` times the input. If oblique, this is the *pattern*:
            the coefficients of the factors in each variable.
        rotation: the k x k matrix T.
        factor_correlation: Φ = (T Tᵀ)⁻¹, which has a unit diagonal.
        is_oblique: whether the factors may correlate. If not, T is orthogonal and Φ = I.
    """

    def __init__(
        self,
        factors: Matrix,
        rotation: Matrix,
        scaled_criterion: float,
        criterion_exponent: int,
        factor_correlation: Matrix | None = None,
    ) -> None:
        self.factors = factors
        self.rotation = rotation
        self.is_oblique = factor_correlation is not None
        self.factor_correlation = factor_correlation or make_identity(len(rotation))
        self.scaled_criterion = scaled_criterion
        self.criterion_exponent = criterion_exponent

    @property
    def structure(self) -> Matrix:
        """Φ times the pattern: the k x p covariances of the factors with the variables."""
        return multiply_matrices(self.factor_correlation, self.factors)

    @property
    def criterion(self) -> float:
        """The value reached, on the normalized factors if Kaiser normalization was used.

        It is of degree up to 4 in the factors, so it alone may raise OverflowError.
        """
        return scale_by_power_of_two(self.scaled_criterion, self.criterion_exponent)

    def __repr__(self) -> str:
        return f"RotationResult(factors={self.factors}, rotation={self.rotation})"
