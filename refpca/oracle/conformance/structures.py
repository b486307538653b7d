"""Two families of matrices that both the gallery and the fuzzer draw."""

from math import ldexp, sqrt

from ...core.types import Matrix
from ..generators import MatrixGenerator, mirror_upper_triangle


def draw_diagonal_matrix(generator: MatrixGenerator, row_count: int, column_count: int) -> Matrix:
    """Return a diagonal matrix of distinct, unsorted integers, so that a wrong pairing shows."""
    rows = [[0.0] * column_count for _ in range(row_count)]
    for i, rank in enumerate(generator.draw_permutation(min(row_count, column_count))):
        rows[i][i] = (rank + 1) * generator.draw_choice((-1.0, 1.0))
    return rows


def draw_scaled_matrix(
    generator: MatrixGenerator, row_count: int, column_count: int, symmetric: bool
) -> Matrix:
    """Return a well-conditioned matrix, graded along its shorter side; if symmetric, definite.

    Its values span about 1/ulp, and the entries determine each to high relative accuracy.
    """
    # The random part has a norm of about 0.6, so the sum with the identity is well conditioned.
    weight = 0.5 / sqrt(max(row_count, column_count))
    rows = [
        [(i == j) + weight * x for j, x in enumerate(row)]
        for i, row in enumerate(generator.draw_uniform(row_count, column_count))
    ]
    size = min(row_count, column_count)
    span = generator.bits // 2 if symmetric else generator.bits
    scales = [
        ldexp(1.0, span // 2 - span * rank // size) for rank in generator.draw_permutation(size)
    ]
    if symmetric or row_count >= column_count:
        rows = [[x * scale for x, scale in zip(row, scales)] for row in rows]
    if symmetric or row_count < column_count:
        rows = [[x * scale for x in row] for row, scale in zip(rows, scales)]
    return mirror_upper_triangle(rows) if symmetric else rows
