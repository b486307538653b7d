"""The Cholesky factorization A = L Lᵀ of a symmetric matrix of floats."""

from math import sqrt

from ..core.compat import TYPE_CHECKING, dot

if TYPE_CHECKING:
    from ..core.types import Matrix, Vector


def factor_positive_definite(a: Matrix, diagonal: Vector) -> tuple[Matrix, Vector] | None:
    """Return L's rows left of its diagonal and that diagonal, or None unless A is definite.

    A has the given `diagonal`, and below it the entries of `a`.

    >>> factor_positive_definite([[], [2.0]], [4.0, 10.0])
    ([[], [1.0]], [2.0, 3.0])
    """
    rows: Matrix = []
    roots: Vector = []
    for row, entry in zip(a, diagonal):
        factor_row = solve_lower_triangular(rows, roots, row)
        pivot = entry - dot(factor_row, factor_row)
        if not pivot > 0:
            return None
        rows.append(factor_row)
        roots.append(sqrt(pivot))
    return rows, roots


def solve_lower_triangular(rows: Matrix, diagonal: Vector, b: Vector) -> Vector:
    """Return x with L x = b, given the rows of L left of its diagonal."""
    x: Vector = []
    for row, pivot, value in zip(rows, diagonal, b):
        x.append((value - dot(row, x)) / pivot)
    return x


class CholeskySolver:
    """Solves A x = b by A = L Lᵀ, for the symmetric matrix `a` with the given `diagonal`."""

    def __init__(self, a: Matrix, diagonal: Vector) -> None:
        factor = factor_positive_definite(a, diagonal)
        if factor is None:
            raise ArithmeticError("the matrix is not positive definite")
        self.rows, self.diagonal = factor
        # With its rows and columns reversed, Lᵀ is lower triangular too.
        indices = range(len(a) - 1, -1, -1)
        self.reversed_rows = [[self.rows[i][j] for i in indices if i > j] for j in indices]
        self.reversed_diagonal = self.diagonal[::-1]

    def solve_system(self, b: Vector) -> Vector:
        """Return x."""
        y = solve_lower_triangular(self.rows, self.diagonal, b)
        return solve_lower_triangular(self.reversed_rows, self.reversed_diagonal, y[::-1])[::-1]
