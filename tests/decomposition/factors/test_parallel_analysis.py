"""The eigenvalues behind parallel analysis's count of factors."""

from random import Random

import pytest

import refpca
from refpca.decomposition.factors import parallel_analysis
from tests.factor_data import draw_factor_rows


def test_factor_eigenvalues_converge_for_two_factors_of_equal_strength():
    # One factor fits both blocks of three variables with the squared loading h. The first
    # eigenvalue is then 6h = h + 2·0.5 + 3·0.15, and a contrast within a block has h - 0.5.
    # The last variable's sign is reversed, which changes no eigenvalue.
    signs = [1, 1, 1, 1, 1, -1]
    matrix = [
        [s * t * (1 if i == j else 0.5 if i // 3 == j // 3 else 0.15) for j, t in enumerate(signs)]
        for i, s in enumerate(signs)
    ]
    communality = (2 * 0.5 + 3 * 0.15) / 5
    expected = [6 * communality, communality + 1 - 0.45] + [communality - 0.5] * 4
    result = refpca.run_parallel_analysis(matrix, 1000)
    assert result.factor_eigenvalues == pytest.approx(expected, abs=1e-9)
    assert result.n_factors == 2


def test_result_has_the_same_bits_for_any_job_count():
    matrix = refpca.correlation_matrix(draw_factor_rows(seed=0))
    serial, parallel = (refpca.run_parallel_analysis(matrix, 150, n_jobs=n) for n in (1, 3))
    assert vars(serial) == vars(parallel)


@pytest.mark.parametrize("n_samples", [3, 12, 50])
def test_spectra_of_a_wide_table_match_those_of_the_full_matrix(n_samples):
    order, rank = 101, n_samples - 1
    root = parallel_analysis.draw_correlation_root(Random("0 0"), order, n_samples)
    matrix = parallel_analysis.multiply_root(root, is_transposed=False)
    expected = parallel_analysis.compute_reduced_eigenvalues(matrix, 30)
    values, reduced_values = parallel_analysis.simulate_spectra(order, n_samples, 0, 0)
    assert values == pytest.approx(refpca.eigen(matrix, "qr")[0], abs=1e-11)
    assert values == parallel_analysis.simulate_component_spectrum(order, n_samples, 0, 0)
    positive_values = [x for x in expected if x > 0]
    assert reduced_values[: len(positive_values)] == pytest.approx(positive_values, abs=0.01)
    # An eigenvalue can equal its bound, up to rounding errors.
    assert all(x - 1e-13 <= bound <= 0 for x, bound in zip(expected[rank:], reduced_values[rank:]))


def test_planted_factors_of_a_wide_table_are_counted():
    matrix = refpca.correlation_matrix(draw_factor_rows(seed=0, row_count=30, group_size=40))
    result = refpca.run_parallel_analysis(matrix, 30, n_simulations=20, n_jobs=1)
    assert (result.n_components, result.n_factors) == (3, 3)
