from math import dist, sumprod

import pytest

from refpca.linalg.householder import BLOCK_SIZE, form_orthogonal_factor, tridiagonalize_matrix
from refpca.oracle.generators import MatrixGenerator, mirror_upper_triangle


@pytest.mark.parametrize("order", [3 * BLOCK_SIZE + 1, 3 * BLOCK_SIZE + 2, 5 * BLOCK_SIZE])
def test_blocked_reduction_gives_a_similar_tridiagonal_matrix(order):
    a = mirror_upper_triangle(MatrixGenerator(order).draw_uniform(order, order))
    d, e, reflectors = tridiagonalize_matrix(a)
    zeros = [0.0] * order
    columns, e = [zeros, *form_orthogonal_factor(reflectors, order, order), zeros], [0, *e, 0]
    for j in range(order):  # Column j of A Q = Q T.
        expected = [sumprod((e[j], d[j], e[j + 1]), x) for x in zip(*columns[j : j + 3])]
        assert dist([sumprod(row, columns[j + 1]) for row in a], expected) < 1e-13
