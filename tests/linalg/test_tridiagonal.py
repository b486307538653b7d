"""Lanczos's reduction and the root-free QR algorithm, against mpmath's eigenvalues."""

import pytest
from pytest import approx

from refpca.linalg.lanczos import run_lanczos
from refpca.linalg.tridiagonal_qr import compute_tridiagonal_eigenvalues
from refpca.linalg.vectors import make_identity, multiply_matrices
from refpca.oracle.generators import MatrixGenerator, make_wilkinson_matrix, mirror_upper_triangle
from validation import reference
from validation.metrics import compute_max_difference

ORDER = 12
MATRICES = {
    "order 1": [[0.5]],
    "zero": [[0.0] * 3] * 3,
    "identity": make_identity(ORDER),
    "rank 1": [[0.125] * ORDER] * ORDER,
    "zero diagonal": [[0.5 * (abs(i - j) == 1) for j in range(ORDER)] for i in range(ORDER)],
    "blocks": [[0.25 * (i // 3 == j // 3) for j in range(ORDER)] for i in range(ORDER)],
    "random": mirror_upper_triangle(MatrixGenerator(0).draw_uniform(ORDER, ORDER)),
    "Hilbert": [[1 / (i + j + 1) for j in range(20)] for i in range(20)],
    "graded": [[1e-20 ** max(i, j) for j in range(ORDER)] for i in range(ORDER)],
    "Wilkinson": [[x / 8 for x in row] for row in make_wilkinson_matrix(10)],
}


@pytest.mark.parametrize("name", MATRICES)
def test_lanczos_gives_a_similar_tridiagonal_matrix(name):
    a = MATRICES[name]
    d, e, q = run_lanczos(a)
    indices = range(len(a))
    bands = [{i - 1: [0, *e][i], i: d[i], i + 1: [*e, 0][i]} for i in indices]
    tridiagonal = [[band.get(j, 0) for j in indices] for band in bands]
    assert compute_max_difference(multiply_matrices(q, zip(*q)), make_identity(len(a))) < 1e-14
    assert (
        compute_max_difference(multiply_matrices(q, a), multiply_matrices(tridiagonal, q)) < 1e-14
    )
    expected = list(map(float, reference.compute_eigenvalues(a, 40)))
    assert compute_tridiagonal_eigenvalues(d, e) == approx(expected, rel=0, abs=1e-14)
