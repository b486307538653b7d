from itertools import repeat
from math import hypot, sqrt, sumprod
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from refpca import factorize, rotate_factors, ternary
from refpca.core.containers import Container
from refpca.core.errors import DataError, SizeLimitError
from refpca.oracle.generators import MatrixGenerator, multiply_reproducibly, scale_matrix
from refpca.rotation.driver import ROTATION_METHODS
from tests.mixture_data import (
    END_MEMBERS,
    generate_mixtures,
    generate_noisy_mixtures,
    permute_table,
)
from tests.strategies import draw_table
from validation import reference
from validation.metrics import compute_max_difference, flatten_numbers

each_seed = pytest.mark.parametrize("seed", range(8))
each_method = pytest.mark.parametrize(
    "derive",
    [
        lambda f: f,
        lambda f: f.end_members(),
        lambda f: f.varimax(),
        lambda f: f.varimax(None, True),
    ],
    ids=["svd", "end members", "varimax", "normalized varimax"],
)


def assert_same_factors(actual, expected):
    """Compare two sets of factors up to their order and signs."""
    assert len(actual) == len(expected)
    for factor in expected:
        candidates = actual + scale_matrix(actual, -1)
        assert min(compute_max_difference(x, factor) for x in candidates) < 1e-9


@given(draw_table(), st.integers(1, 5))
def test_misfit_is_the_least_possible(samples, count):
    s = list(map(float, reference.compute_singular_values(samples)))
    result = factorize(samples, min(count, len(s)))
    tolerance = 1e-13 * s[0] + 1e-50
    assert result.singular_values == approx(s, abs=tolerance)
    pairs = zip(flatten_numbers(samples), flatten_numbers(result.reconstruct()))
    residual_norm = hypot(*[x - y for x, y in pairs])
    assert [result.misfit, residual_norm] == approx([hypot(*s[count:])] * 2, abs=tolerance)


@each_seed
@each_method
def test_order_of_rows_and_columns_does_not_matter(seed, derive):
    samples = generate_noisy_mixtures(seed)
    row_order, column_order = Random(seed).sample(range(18), 18), Random(seed).sample(range(4), 4)
    expected = derive(factorize(samples, 3))
    actual = derive(factorize(permute_table(samples, row_order, column_order), 3))
    assert actual.singular_values == approx(expected.singular_values, rel=1e-13)
    assert_same_factors(actual.factors, permute_table(expected.factors, range(3), column_order))


@each_method
@pytest.mark.parametrize("scale", [2.0**-900, 2.0**900])
def test_power_of_two_scale_only_scales_the_fit(derive, scale):
    samples = generate_noisy_mixtures(0)
    expected = derive(factorize(samples, 3))
    actual = derive(factorize(scale_matrix(samples, scale), 3))
    assert actual.relative_misfit == approx(expected.relative_misfit, rel=1e-14)
    unscaled = scale_matrix(actual.reconstruct(), 1 / scale)
    assert compute_max_difference(unscaled, expected.reconstruct()) < 1e-12


@each_seed
def test_zero_or_dependent_column_keeps_the_proportions(seed):
    proportions, samples = generate_mixtures(seed)
    extended = [[*row, 0, row[0] + row[1]] for row in samples]
    result = factorize(extended).end_members()
    assert compute_max_difference(result.proportions, proportions) < 1e-12


@each_seed
def test_factors_beyond_the_rank_do_not_affect_a_rotation(seed):
    samples = generate_mixtures(seed, 2)[1]
    expected = factorize(samples, 2).varimax().factors
    assert_same_factors(factorize(samples, 3).varimax().factors[:2], expected)


def test_transformation_keeps_the_product():
    samples = generate_mixtures()[1]
    result = factorize(samples, 3)
    t = [[1, 2, 0], [0, 1e-20, 0], [3, 0, 1]]
    transformed = result.transformed(t)
    assert compute_max_difference(transformed.reconstruct(), samples) < 1e-12
    expected = multiply_reproducibly(t, result.factors)
    assert compute_max_difference(transformed.factors, expected) < 1e-15


@pytest.mark.parametrize("method", ROTATION_METHODS)
def test_rotation_keeps_the_product(method):
    samples = generate_mixtures()[1]
    result = factorize(samples, 3)
    rotated = result.rotated(method=method)
    expected = rotate_factors(result.factors, method, normalize=False).factors
    assert compute_max_difference(rotated.factors, expected) < 1e-14
    partial = result.rotated(method=method, which=[1, 2])
    assert partial.factors[0] == result.factors[0]
    for other in rotated, partial:
        assert compute_max_difference(other.factors, result.factors) > 0.01
        assert compute_max_difference(other.reconstruct(), samples) < 1e-12


@given(st.integers(0, 1000), st.integers(2, 3))
def test_pure_end_members_are_recovered(seed, count):
    proportions, samples = generate_mixtures(seed, count)
    result = factorize(samples, count).end_members()
    assert result.members == list(range(3, 3 + count))
    assert compute_max_difference(result.factors, END_MEMBERS[:count]) < 1e-11
    assert compute_max_difference(result.proportions, proportions) < 1e-12
    assert min(flatten_numbers(result.proportions)) >= 0
    assert not any(result.outside)
    assert "Every sample is a mixture" in repr(result)


def test_inexact_fit_is_not_called_a_mixture():
    text = repr(factorize([[100, 0, 0], [0, 100, 0], [30, 30, 40]], 2).end_members())
    assert "Every sample" not in text
    assert "differ from the samples" in text and "sample 1" in text and "sample 2" in text


@pytest.mark.parametrize("scale", [1, 0.1, 0.3, 7, 1e-5, 123.456])
def test_tie_between_simplices_is_not_decided_by_rounding(scale):
    square = scale_matrix([[1, 1, 8], [4, 1, 5], [1, 4, 5], [4, 4, 2]], scale)
    result = factorize(square).end_members()
    assert (result.members, result.outside) == ([0, 1, 2], approx([0, 0, 0, 1]))
    assert "outside the end members: 1" in repr(result)


def test_given_factors_are_fitted_by_least_squares():
    proportions, samples = generate_mixtures()
    result = factorize(samples, 3).with_factors(END_MEMBERS)
    assert compute_max_difference(result.coefficients, proportions) < 1e-14
    assert max(result.factor_distances) < 1e-14
    result = factorize([[1, 0, 0], [0, 2, 0]]).with_factors([[3, 0, 4], [0, 1, 0]])
    assert (result.factor_distances, result.misfit) == (approx([0.8, 0]), approx(0.8))


def test_factor_distance_ignores_arbitrary_singular_vectors():
    factor = [0, 1, 0]
    result = factorize([[1, 2, 2], [2, 4, 4], [3, 6, 6]]).with_factors([factor])
    assert result.factor_distances == approx([sqrt(1 - sumprod(factor, [1, 2, 2]) ** 2 / 9)])


def test_labeled_factors_are_matched_by_name():
    result = factorize(Container([[1, 2], [3, 6]], (), (None, "ab")), 1)
    assert result.with_factors(Container([[2, 1]], (), (None, "ba"))).factors == [[1, 2]]
    with pytest.raises(DataError, match="'a'"):
        result.with_factors(Container([[2, 1]], (), (None, "bc")))


def test_ternary_coordinates_match_the_triangle():
    points = ternary([[0, 0, 5], [1, 1, 1]])
    assert flatten_numbers(points) == approx([0.5, sqrt(0.75), 0.5, sqrt(3) / 6])
    line = factorize([[50, 25, 25], [100, 0, 0], [0, 50, 50]], 2).mixing_line()
    assert flatten_numbers(line) == approx([0, 0, 0.75, sqrt(3) / 4], abs=1e-15)


def test_result_is_immutable():
    with pytest.raises(AttributeError, match="immutable"):
        factorize([[1, 2]]).misfit = 1


def test_size_limit_is_checked_before_the_rows_are_read():
    with pytest.raises(SizeLimitError):
        factorize(Container(repeat(None), (2001, 2001)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: f.transformed([[1, 2], [2, 4]]), "singular"),
        (lambda f: f.transformed([[1]]), "2 x 2"),
        (lambda f: f.varimax([1, 2]), "0 to 1"),
        (lambda f: f.varimax(1), "which"),
        (lambda f: f.rotated(4), "normalize"),
        (lambda f: f.rotated(method="maximax"), "method"),
        (lambda f: f.with_factors([[1, 2, 3], [2, 4, 6]]), "dependent"),
        (lambda f: f.with_factors([[1, 2]]), "2 columns, not 3"),
        (lambda f: f.end_members(), "not a mixture"),
        (lambda f: factorize([[0, 0]]).end_members(), "all zero"),
        (lambda f: factorize(f.samples, 4), "1 to 3"),
        (lambda f: ternary([[0, 0, 0]]), "row 0"),
    ],
)
def test_invalid_input_raises_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call(factorize(MatrixGenerator(0).draw_uniform(20, 3), 2))
