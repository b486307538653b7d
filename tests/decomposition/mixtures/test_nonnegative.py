from itertools import repeat
from math import hypot, sqrt
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from refpca import ConvergenceError
from refpca.core.containers import Container
from refpca.core.errors import SizeLimitError
from refpca.decomposition.mixtures import variable_projection
from refpca.decomposition.mixtures.nonnegative import factorize_nonnegative
from refpca.oracle.generators import scale_matrix
from tests.mixture_data import (
    END_MEMBERS,
    generate_mixtures,
    generate_noisy_mixtures,
    permute_table,
)
from tests.strategies import draw_table
from validation import reference
from validation.metrics import compute_max_difference, flatten_numbers
from validation.mixtures import measure_stationarity


def generate_skewed_table(seed, row_count, column_count):
    random = Random(seed)
    return [[random.random() ** 3 for _ in range(column_count)] for _ in range(row_count)]


def assert_local_minimum(samples, count):
    result = factorize_nonnegative(samples, count)
    assert min(flatten_numbers(result.factors + result.coefficients)) >= 0
    assert measure_stationarity(samples, result) < 1e-7
    s = list(map(float, reference.compute_singular_values(samples)))
    assert result.min_misfit == approx(hypot(*s[len(result.factors) :]), abs=1e-13 * s[0])
    pairs = zip(flatten_numbers(samples), flatten_numbers(result.reconstruct()))
    assert result.misfit == approx(hypot(*[x - y for x, y in pairs]), abs=1e-13 * s[0])
    return result


@given(draw_table(st.integers(0, 3)).filter(lambda rows: any(map(any, rows))), st.integers(1, 4))
def test_degenerate_tables_reach_a_stationary_point(samples, count):
    assert_local_minimum(samples, min(count, len(samples), len(samples[0])))


@pytest.mark.parametrize("shape", [(30, 6), (6, 30)])
@pytest.mark.parametrize("seed", range(3))
def test_tall_and_wide_tables_reach_a_stationary_point(seed, shape):
    assert_local_minimum(generate_skewed_table(seed, *shape), 3)


def test_negative_noise_is_fitted_and_not_clipped():
    assert_local_minimum(generate_noisy_mixtures(0, noise=12), 3)


def test_pure_end_members_are_recovered():
    proportions, samples = generate_mixtures()
    result = factorize_nonnegative(samples, 3)
    totals = list(map(sum, zip(*proportions)))
    order = sorted(range(3), key=totals.__getitem__, reverse=True)
    assert compute_max_difference(result.factors, [END_MEMBERS[k] for k in order]) < 1e-9
    expected = permute_table(proportions, range(len(samples)), order)
    assert compute_max_difference(result.coefficients, expected) < 1e-11


@pytest.mark.parametrize("seed", range(5))
def test_mixtures_without_a_pure_sample_are_fitted_exactly(seed):
    samples = generate_mixtures(seed)[1]
    del samples[3:6]
    assert factorize_nonnegative(samples, 3).relative_misfit < 1e-12


@pytest.mark.parametrize("samples", [[[1, 0, 0], [0, 1, 1]], generate_skewed_table(0, 9, 5)])
def test_one_factor_reaches_the_bound_as_perron_and_frobenius_predict(samples):
    result = factorize_nonnegative(samples, 1)
    assert result.misfit == approx(float(hypot(*reference.compute_singular_values(samples)[1:])))


def test_nonnegative_rank_may_exceed_the_rank():
    square = [[1, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 1]]  # Of rank 3.
    assert factorize_nonnegative(square, 4).misfit < 1e-13
    result = factorize_nonnegative(square, 3)
    assert result.min_misfit == 0 and 0.5 < result.misfit < sqrt(2)


def test_unneeded_factors_are_left_out():
    assert len(factorize_nonnegative(generate_mixtures(0, 2)[1], 4).factors) == 2


@pytest.mark.parametrize("seed", range(4))
def test_order_and_scale_do_not_matter(seed):
    samples = generate_skewed_table(seed, 20, 6)
    row_order, column_order = Random(seed).sample(range(20), 20), Random(seed).sample(range(6), 6)
    expected = factorize_nonnegative(samples, 3)
    permuted = factorize_nonnegative(permute_table(samples, row_order, column_order), 3)
    assert permuted.misfit == approx(expected.misfit, rel=1e-12)
    expected_factors = permute_table(expected.factors, range(3), column_order)
    assert compute_max_difference(permuted.factors, expected_factors) < 1e-5
    for scale in 2.0**-900, 2.0**900:
        scaled = factorize_nonnegative(scale_matrix(samples, scale), 3)
        assert scaled.coefficients == expected.coefficients
        assert scaled.factors == scale_matrix(expected.factors, scale)


def test_step_limit_raises_convergence_error(monkeypatch):
    monkeypatch.setattr(variable_projection, "MAX_STEPS", 2)
    with pytest.raises(ConvergenceError):
        factorize_nonnegative(generate_skewed_table(0, 30, 6), 3)


def test_size_limit_is_checked_before_the_rows_are_read():
    with pytest.raises(SizeLimitError, match="n_factors times"):
        factorize_nonnegative(Container(repeat(None), (500, 500)), 5)


@pytest.mark.parametrize(
    ("samples", "count", "message"),
    [
        ([[1, 2], [3, 4]], 3, "1 to 2"),
        ([[1, 2], [3, 4]], None, "n_factors"),
        ([[0, -1], [0, 0]], 1, "no value is positive"),
        ([[1, None]], 1, "row 0, column 1"),
    ],
)
def test_invalid_input_raises_value_error(samples, count, message):
    with pytest.raises(ValueError, match=message):
        factorize_nonnegative(samples, count)


def minimize_by_coordinate_descent(rows, count, generator):
    """Return the misfit that exact updates of one factor at a time reach from a random start."""
    np = pytest.importorskip("numpy")
    s = np.array(rows)
    c, f = (
        np.array([[generator.random() for _ in range(n)] for _ in range(count)]) for n in s.shape
    )
    for _ in range(300):
        for left, right, target in (c, f, s), (f, c, s.T):
            for k in range(count):
                residual = target - left.T @ right + np.outer(left[k], right[k])
                left[k] = np.maximum(residual @ right[k] / (right[k] @ right[k]), 1e-12)
    return np.linalg.norm(s - c.T @ f)


def test_random_starts_find_the_minimum_that_both_deterministic_starts_miss():
    generator = Random(17)
    n, p, k = generator.randint(8, 14), generator.randint(5, 7), generator.randint(2, 4)
    rows = [[generator.random() ** 3 for _ in range(p)] for _ in range(n)]
    misfits = [minimize_by_coordinate_descent(rows, k, generator) for _ in range(10)]
    assert max(misfits) > 1.0001 * min(misfits)
    assert factorize_nonnegative(rows, k).misfit == approx(min(misfits), rel=1e-7)
