"""Accepting a matrix that is symmetric only up to rounding errors."""

from math import sqrt

from ..core.compat import TYPE_CHECKING, hypot
from ..core.errors import DataError
from ..core.floats import EPS
from ..exact.integers import IntegerMatrix, convert_to_integer_matrix
from .scaling import scale_to_floats
from .vectors import transpose_matrix

if TYPE_CHECKING:
    from ..core.types import Matrix, NumberRows


def symmetrize_floats(scaled: Matrix, rows: NumberRows, eps: float = EPS) -> Matrix:
    """Return (B + Bᵀ) / 2 for B = `scaled`, a multiple of `rows`.

    Raises:
        DataError: if B and Bᵀ differ by more than rounding errors of relative size `eps`.
    """
    transposed = transpose_matrix(scaled)
    if scaled == transposed:
        return scaled
    position = find_asymmetric_entry(scaled, eps)
    if position:
        i, j = position
        raise DataError(
            "",
            f"the matrix is not symmetric: row {i}, column {j} is {rows[i][j]}, "
            f"but row {j}, column {i} is {rows[j][i]}",
        )
    return [[(x + y) / 2 for x, y in zip(row, column)] for row, column in zip(scaled, transposed)]


def find_asymmetric_entry(a: Matrix, eps: float) -> tuple[int, int] | None:
    """Return the first (i, j) at which A and Aᵀ differ by more than rounding errors, or None."""
    # A product such as Q D Qᵀ has errors of up to n·ε·√(‖row i‖ ‖row j‖) in entry (i, j).
    tolerance_roots = [sqrt(64 * len(a) * eps * hypot(*row)) for row in a]
    for i, row in enumerate(a):
        for j in range(i + 1, len(a)):
            if abs(row[j] - a[j][i]) > tolerance_roots[i] * tolerance_roots[j]:
                return i, j
    return None


def symmetrize_exactly(rows: NumberRows, eps: float = EPS) -> IntegerMatrix:
    """Return (A + Aᵀ) / 2 without rounding, for an A that `symmetrize_floats` accepts."""
    matrix = convert_to_integer_matrix(rows)
    transposed = transpose_matrix(matrix.numerators)
    if matrix.numerators == transposed:
        return matrix
    symmetrize_floats(scale_to_floats(rows)[0], rows, eps)
    sums = [
        [x + y for x, y in zip(row, column)] for row, column in zip(matrix.numerators, transposed)
    ]
    return IntegerMatrix(sums, 2 * matrix.denominator)
