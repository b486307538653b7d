"""The eigenvalues behind parallel analysis's count of factors."""

import pytest

import refpca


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
