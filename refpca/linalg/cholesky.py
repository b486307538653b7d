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
