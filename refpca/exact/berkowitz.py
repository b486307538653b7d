"""The characteristic polynomial, exactly, by Berkowitz's division-free recurrence.

Idea: border a matrix B with a row r, a column c and a corner a. Expanding (xI - B)⁻¹ in powers
of 1/x gives

    det(xI - A) = det(xI - B)·(x - a - r·c/x - r·Bc/x² - r·B²c/x³ - ...),

and the negative powers of the product must cancel. So the polynomial grows a row at a time.
"""

from fractions import Fraction

from ..core.compat import dot
from ..core.conversion import convert_table
from ..core.limits import check_charpoly_order
from ..core.types import IntegerRows, TableLike
from .integers import convert_to_integer_matrix


def charpoly(a: TableLike) -> list[Fraction]:
    """Return the n + 1 exact coefficients of det(xI - A), highest power first.

    Args:
        a: any n x n matrix.

    Raises:
        ValueError: if `a` is not a square matrix of finite numbers, or n exceeds 100.

    >>> [str(c) for c in charpoly([[Fraction("2.96"), Fraction("1.68")],
    ...                            [Fraction("1.68"), Fraction("1.04")]])]
    ['1', '-4', '32/125']
    """
    table = convert_table(a, square=True, check_shape=check_charpoly_order)
    matrix = convert_to_integer_matrix(table.rows)
    return unscale_polynomial(compute_integer_charpoly(matrix.numerators), matrix.denominator)


def unscale_polynomial(polynomial: list[int], denominator: int) -> list[Fraction]:
    """Return the characteristic polynomial of A / denominator, given that of A."""
    return [Fraction(coefficient, denominator**k) for k, coefficient in enumerate(polynomial)]


def compute_integer_charpoly(a: IntegerRows) -> list[int]:
    """Return the coefficients of det(xI - A) for a matrix of integers."""
    polynomial = [1]
    for k, row in enumerate(a):
        block = [above[:k] for above in a[:k]]
        r = row[:k]
        c = [above[k] for above in a[:k]]
        # r·B⁴c = (r B²)·(B²c), and so on. In a symmetric matrix those two are the same vector.
        right = _compute_krylov_vectors(block, c, k // 2)
        block_transpose = list(map(list, zip(*block)))
        if r == c and block == block_transpose:
            left = right
        else:
            left = _compute_krylov_vectors(block_transpose, r, k // 2)
        series = [1, -row[k]] + [-dot(left[i // 2], right[i - i // 2]) for i in range(k)]
        polynomial.append(0)
        polynomial = [dot(polynomial[: i + 1], series[i::-1]) for i in range(k + 2)]
    return polynomial


def _compute_krylov_vectors(b: IntegerRows, c: list[int], max_power: int) -> IntegerRows:
    """Return c, B c, B²c, ..."""
    vectors = [c]
    for _ in range(max_power):
        vectors.append([dot(row, vectors[-1]) for row in b])
    return vectors
