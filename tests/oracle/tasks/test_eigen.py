from itertools import product
from math import cos, pi, sin

import pytest

import refpca
from refpca import oracle
from refpca.linalg.vectors import make_identity
from refpca.oracle.bounds import problems
from refpca.oracle.generators import MatrixGenerator, mirror_upper_triangle
from validation.faults import decompose_matrix, rotate_first_pair


@pytest.fixture
def without_reference_solvers(monkeypatch):
    """Make a check raise if it needs more than the given vectors."""
    monkeypatch.delattr(problems.Problem, "solved_spectrum")
    monkeypatch.delattr(problems.Problem, "proved_spectrum")


def make_grid_laplacian(side):
    """Return the matrix, and its eigenpairs in closed form, largest first."""
    cells = list(product(range(1, side + 1), repeat=2))
    weights = {0: 4, 1: -1}
    a = [[weights.get(abs(i - k) + abs(j - m), 0) for k, m in cells] for i, j in cells]
    step = pi / (side + 1)
    pairs = [
        (
            4 - 2 * (cos(k * step) + cos(m * step)),
            [2 / (side + 1) * sin(i * k * step) * sin(j * m * step) for i, j in cells],
        )
        for k, m in cells
    ]
    values, vectors = zip(*sorted(pairs, reverse=True))
    return a, list(values), list(vectors)


def test_any_basis_of_nearly_equal_values_passes():
    a = [[1 + 2**-52, 0, 0], [0, 1, 0], [0, 0, 0.5]]
    report = oracle.assert_eigen(a, [1, 1, 0.5], rotate_first_pair(make_identity(3), 0.7))
    assert max(report.angles) == 0


@pytest.mark.parametrize("count", [1, 2, 3, 10, 35, 36])
def test_repeated_values_pass_on_their_own_vectors(without_reference_solvers, count):
    a, values, vectors = make_grid_laplacian(6)
    oracle.assert_eigen(a, values[:count], vectors[:count])
    oracle.assert_eigen(a, values[::-1][:count], vectors[::-1][:count], which="smallest")


def test_a_skipped_pair_is_caught_above_the_order_of_full_proofs(without_reference_solvers):
    a, values, vectors = make_grid_laplacian(18)
    oracle.assert_eigen(a, values[:10], vectors[:10])
    report = oracle.check_eigen(a, values[:2] + values[3:11], vectors[:2] + vectors[3:11])
    assert report.status == "fail" and "skipped" in report.causes[0]


@pytest.mark.parametrize("padding", [0, 16])
@pytest.mark.parametrize("with_vectors", [False, True])
def test_which_selects_the_end_of_the_spectrum(padding, with_vectors):
    spectrum = [7.0, 5.0, 2.0, *[0.5] * padding, -1.0, -5.0, -9.0]
    a = MatrixGenerator(0).draw_with_spectrum(spectrum, len(spectrum))
    values, vectors = refpca.eigen(a, "qr")

    def is_accepted(indices, which):
        selected = [vectors[k] for k in indices] if with_vectors else None
        return oracle.check_eigen(a, [values[k] for k in indices], selected, which=which).ok

    assert is_accepted([-1, -2], "smallest") and is_accepted([-1, 0], "magnitude")
    assert is_accepted([-1, 0, 1], "magnitude") and is_accepted([-1, 0, -2], "magnitude")  # A tie.
    for indices in [-2, -1], [-2], [0], [-1, -3]:
        assert not is_accepted(indices, "smallest")
    for indices in [0, -1], [0], [-1, -2], [-1, 0, 1, 2]:
        assert not is_accepted(indices, "magnitude")


@pytest.mark.parametrize("order", [4, 17])
def test_min_digits_separates_jacobi_from_a_normwise_accurate_result(order):
    uniform = mirror_upper_triangle(MatrixGenerator(0).draw_uniform(order, order))
    scales = [1e-12 ** (i / order) for i in range(order)]
    a = [
        [(x + order * (i == j)) * (scales[i] * scales[j]) for j, x in enumerate(row)]
        for i, row in enumerate(uniform)
    ]
    values, vectors = refpca.eigen(a, "jacobi")
    oracle.assert_eigen(a, values, vectors, min_digits=13)
    values[-1] *= 1 - 1e-9
    oracle.assert_eigen(a, values, vectors)
    assert oracle.check_eigen(a, values, vectors, min_digits=13).status == "fail"


def test_digits_that_cannot_be_proved_are_inconclusive(monkeypatch):
    monkeypatch.setattr(problems, "MAX_ORACLE_ORDER", 15)
    a = MatrixGenerator(0).draw_with_spectrum([1.0], 16)
    values, vectors = decompose_matrix(a)
    report = oracle.check_eigen(a, values, vectors, min_digits=10)
    assert not report.ok and str(report).startswith("INCONCLUSIVE: at order 16")


@pytest.mark.parametrize("order", [2, 16])
def test_the_zero_matrix_passes_only_with_zero_values(order):
    zeros = [[0] * order] * order
    oracle.assert_eigen(zeros, [0.0], make_identity(order)[:1])
    oracle.assert_svd(zeros, None, [0.0], make_identity(order)[:1])
    oracle.assert_pca([[0.5] * (order + 1)] * order, [0.0], make_identity(order + 1)[:1])
    assert oracle.check_eigen(zeros, [1e-300], make_identity(order)[:1]).status == "fail"


@pytest.mark.parametrize(("error", "status"), [(6.4e-8, "pass"), (15e-8, "pass"), (17e-8, "fail")])
def test_a_failure_needs_an_upper_bound_on_the_norm(error, status):
    # The power method starts from the first row, and finds 5 for the norm of 16.
    a = [[-5] + [0] * 16] + [[0] + [1] * 16] * 16
    report = oracle.check_eigen(a, [error - 5], [[1] + [0] * 16], which="smallest", tolerance=1e-8)
    assert report.status == status
