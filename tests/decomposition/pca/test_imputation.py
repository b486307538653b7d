from fractions import Fraction
from math import dist, nan
from random import Random
from statistics import fmean

import pytest
from pytest import approx

from refpca import ConvergenceError
from refpca.decomposition.pca import imputation
from refpca.decomposition.pca.imputation import impute_missing
from tests.decomposition.fields.test_eof import generate_low_rank_rows
from validation import reference
from validation.metrics import compute_max_difference


def delete_cells(rows, seed=0):
    """Return the rows with a tenth of their cells missing."""
    cell_count = len(rows) * len(rows[0])
    gaps = set(Random(seed).sample(range(cell_count), cell_count // 10))
    return [
        [None if i * len(row) + j in gaps else x for j, x in enumerate(row)]
        for i, row in enumerate(rows)
    ]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("shape", "sizes", "n_components", "scale"),
    [
        ((30, 10), [1, 1, 1], 3, False),
        ((30, 10), [1, 1, 1], 3, True),
        ((14, 40), [1, 1], 2, False),
        ((40, 12), [900, 30, 1], 3, False),
        ((40, 12), [1, 1], 4, False),
    ],
)
def test_a_low_rank_table_is_recovered(shape, sizes, n_components, scale, seed):
    rows = generate_low_rank_rows(*shape, sizes, seed=seed)
    actual = impute_missing(delete_cells(rows, seed), n_components, scale)
    assert compute_max_difference(actual, rows) < 1e-4


def test_each_gap_equals_its_shrunken_reconstruction():
    incomplete = delete_cells(generate_low_rank_rows(25, 6, [2, 1], noise=0.5))
    rows = impute_missing(incomplete, 2, scale=False)
    variances, components = reference.compute_pca(rows)
    noise = sum(variances[2:]) * 24 / (22 * 4 - 15)  # 15 of the 150 cells are gaps.
    means = [sum(column) / 25 for column in zip(*rows)]
    for given, row in zip(incomplete, rows):
        expected = means
        for variance, v in zip(variances[:2], components):
            score = (1 - noise / variance) * sum((x - m) * c for x, m, c in zip(row, means, v))
            expected = [x + float(score * c) for x, c in zip(expected, v)]
        assert row == approx([e if x is None else x for x, e in zip(given, expected)], abs=1e-6)


def test_observed_values_and_the_input_are_unchanged():
    rows = [[2**70 + t, Fraction(t, 3), 0.1, 5 - t] for t in range(9)]
    rows[3][1], rows[5][2] = nan, None
    actual = impute_missing(rows, 1)
    assert rows[5][2] is None
    assert actual[:3] + actual[6:] == rows[:3] + rows[6:]
    assert (actual[3][1], actual[5][2]) == (approx(1), 0.1)


def test_scaling_makes_the_units_irrelevant():
    rows = delete_cells(generate_low_rank_rows(20, 5, [1], noise=0.3))
    converted = [[None if row[0] is None else 1e200 * (row[0] + 7), *row[1:]] for row in rows]
    actual = [[row[0] / 1e200 - 7, *row[1:]] for row in impute_missing(converted, 1, scale=True)]
    assert compute_max_difference(actual, impute_missing(rows, 1, scale=True)) < 1e-6


def test_failure_to_converge_is_an_error(monkeypatch):
    monkeypatch.setattr(imputation, "MAX_ITERATIONS", 2)
    with pytest.raises(ConvergenceError):
        impute_missing(delete_cells(generate_low_rank_rows(20, 5, [1])), 1)


@pytest.mark.parametrize(
    ("rows", "n_components", "message"),
    [
        ([[1, 2], [None, None], [3, 4]], 1, "row 1: every value"),
        ([[1, None], [2, None], [3, nan]], 1, "column 1: every value"),
        ([[1, 2], [2, None], [3, 5], [4, 4]], 2, "below 2"),
        ([[1, 2]], 0.5, "n_components must be an integer"),
    ],
)
def test_invalid_input_raises_value_error(rows, n_components, message):
    with pytest.raises(ValueError, match=message):
        impute_missing(rows, n_components)


def test_the_default_is_standardized_units():
    rows = delete_cells(generate_low_rank_rows(20, 5, [1], noise=0.3))
    converted = [[None if row[0] is None else 1000 * row[0], *row[1:]] for row in rows]
    actual = [[row[0] / 1000, *row[1:]] for row in impute_missing(converted, 1)]
    assert compute_max_difference(actual, impute_missing(rows, 1)) < 1e-6


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("noise", [0, 0.1, 1])
def test_too_many_components_are_no_worse_than_column_means(noise, seed):
    rows = generate_low_rank_rows(30, 10, [1, 1], noise=noise, seed=seed)
    generator = Random(seed)
    incomplete = [
        [x if j == i % 10 or generator.random() < 0.45 else None for j, x in enumerate(row)]
        for i, row in enumerate(rows)
    ]
    means = [fmean(x for x in column if x is not None) for column in zip(*incomplete)]
    baseline = [[m if x is None else x for x, m in zip(row, means)] for row in incomplete]
    actual = impute_missing(incomplete, 5)
    error = sum(dist(x, y) ** 2 for x, y in zip(actual, rows))
    baseline_error = sum(dist(x, y) ** 2 for x, y in zip(baseline, rows))
    # At noise=1 the result may be the means themselves, to the tolerance of the iteration.
    assert error / baseline_error < (1 + 1e-7 if noise == 1 else 0.5)
