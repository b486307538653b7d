"""Testing a symmetric matrix of floats for negative eigenvalues."""

__lazy_modules__ = ["refpca.linalg.eigen"]

from math import sqrt

from ..core.compat import TYPE_CHECKING
from ..core.floats import EPS
from .cholesky import factor_positive_definite
from .eigen import eigen

if TYPE_CHECKING:
    from ..core.types import Matrix


def find_negative_eigenvalue(correlation: Matrix) -> float | None:
    """Return the smallest eigenvalue, if it is more negative than rounded entries can explain."""
    if has_eigenvalues_above(correlation, -sqrt(EPS) * len(correlation)):
        return None
    return eigen(correlation, "qr")[0][-1]


def has_eigenvalues_above(a: Matrix, threshold: float) -> bool:
    """Return whether A - threshold·I has a Cholesky factor, in floating-point arithmetic.

    >>> has_eigenvalues_above([[2.0, 1.0], [1.0, 2.0]], 0.9)
    True
    """
    diagonal = [row[i] - threshold for i, row in enumerate(a)]
    return factor_positive_definite(a, diagonal) is not None
