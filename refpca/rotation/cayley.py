"""The Cayley transform, which turns a step E into a transformation of the factors."""

from ..core.compat import TYPE_CHECKING
from ..linalg.inversion import invert_matrix

if TYPE_CHECKING:
    from ..core.types import Matrix


def compute_cayley_transform(step: Matrix) -> Matrix:
    """Return 2 (I - E/2)⁻¹ - I = I + E + E²/2 + ..., which is orthogonal if E is skew-symmetric.

    >>> compute_cayley_transform([[0.0, 2.0], [-2.0, 0.0]])
    [[0.0, 1.0], [-1.0, 0.0]]
    """
    matrix = [[int(i == j) - e / 2 for j, e in enumerate(row)] for i, row in enumerate(step)]
    inverse = invert_matrix(matrix)
    return [[2 * x - int(i == j) for j, x in enumerate(row)] for i, row in enumerate(inverse)]
