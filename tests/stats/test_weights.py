import pickle
from fractions import Fraction
from math import inf, nan

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from refpca import PCA, Moments
from tests.strategies import draw_table, exact_numbers
from validation import inputs, reference

fractional_weights = st.floats(0.75, 1e3) | st.fractions(1, 9, max_denominator=7)


def compute_weighted_covariance(rows, weights):
    weights = list(map(Fraction, weights))
    columns = [list(map(Fraction, column)) for column in zip(*rows)]
    means = [sum(w * x for w, x in zip(weights, column)) / sum(weights) for column in columns]
    centered = [[x - mean for x in column] for column, mean in zip(columns, means)]
    return [
        [sum(w * x * y for w, x, y in zip(weights, a, b)) / (sum(weights) - 1) for b in centered]
        for a in centered
    ]


@pytest.mark.parametrize("solver", ["auto", "svd", "exact"])
@given(draw_table(rows=(2, 6), columns=(1, 9)), st.data(), st.booleans())
def test_integer_weights_give_the_bits_of_repeated_rows(solver, rows, data, scale):
    weights = [1, 2] + [data.draw(st.integers(0, 3)) for _ in rows[2:]]
    repeated = [row for row, weight in zip(rows, weights) for _ in range(weight)]
    actual = PCA(scale=scale, solver=solver).fit(rows, sample_weight=list(map(float, weights)))
    count = min(len(rows) - weights.count(0), len(rows[0]))
    expected = PCA(count, scale=scale, solver=solver).fit(repeated)
    for name in "explained_variance_", "components_", "mean_", "singular_values_", "n_samples_":
        assert getattr(actual, name) == getattr(expected, name)


@given(draw_table(exact_numbers, rows=(2, 6)), st.data())
def test_weighted_covariances_are_correctly_rounded_after_saving_and_merging(rows, data):
    weights = [data.draw(fractional_weights) for _ in rows]
    left = Moments.from_json(Moments(rows[:1], weights[:1]).to_json())
    right = pickle.loads(pickle.dumps(Moments(rows[1:], weights[1:])))
    merged = Moments.from_json((left + right).to_json())
    expected = compute_weighted_covariance(rows, weights)
    assert merged.covariance_matrix() == [list(map(float, row)) for row in expected]
    assert merged.count == float(sum(map(Fraction, weights)))


@pytest.mark.parametrize("solver", ["auto", "jacobi", "svd", "exact"])
@pytest.mark.parametrize("shape", [(9, 4), (4, 9)])
def test_fractional_weights_match_mpmath(solver, shape):
    rows = inputs.generate_table("offset 1e15", *shape)
    weights = [0.3 + index / 7 for index in range(len(rows))]
    expected = reference.compute_eigenvalues(compute_weighted_covariance(rows, weights))
    actual = PCA(3, solver=solver).fit(rows, sample_weight=weights).explained_variance_
    assert actual == approx(expected[:3], rel=1e-14)


def test_fractional_weights_on_a_very_wide_table():
    rows, weights = inputs.generate_table("unit noise", 4, 3), [0.5, 1.25, 2, 0.1]
    expected = reference.compute_eigenvalues(compute_weighted_covariance(rows, weights))
    pca = PCA(3).fit([row * 1000 for row in rows], sample_weight=weights)
    assert pca.explained_variance_ == approx([1000 * x for x in expected], rel=1e-14)


def test_weighted_batches_give_the_bits_of_one_fit():
    rows = inputs.generate_table("unit noise", 30, 3)
    weights = [0.1 * (index + 1) for index in range(30)]
    pca = PCA().partial_fit(rows[:7], sample_weight=weights[:7])
    pca.partial_fit(rows[7:], sample_weight=weights[7:])
    assert pca.loadings_ == PCA().fit(rows, sample_weight=weights).loadings_


@pytest.mark.parametrize(
    "weights",
    [[1, -1, 1], [1, nan, 1], [1, inf, 1], [0, 0, 0], [1, 1], [1] * 4, [0.1] * 3, [0.1, 0.8, 0.1]],
)
def test_invalid_weights_raise(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        PCA().fit([[1, 2], [2, 5], [4, 4]], sample_weight=weights)


def test_normalized_weights_need_ddof_zero():
    rows, weights = [[x] for x in range(10)], [0.1] * 10  # Their exact sum is just above 1.
    with pytest.raises(ValueError, match="ddof=0"):
        PCA().fit(rows, sample_weight=weights)
    assert PCA(ddof=0).fit(rows, sample_weight=weights).explained_variance_ == [8.25]


def test_weights_cannot_be_applied_to_moments():
    with pytest.raises(ValueError, match="sample_weight"):
        PCA().fit(Moments([[1], [2]]), sample_weight=[1, 2])


def test_removing_the_whole_weight_leaves_no_rows():
    moments = Moments([[1, 2], [1, 2]], [0.5, 0.5])
    moments.remove_rows([[1, 2]])
    with pytest.raises(ValueError, match="empty"):
        moments.mean()


@pytest.mark.parametrize("weight", [2, 90, 200, 200.5, 10**12])
@pytest.mark.parametrize("route", ["rows", "svd", "json", "pickle"])
def test_a_weighted_wide_table_has_one_component_for_each_row(weight, route):
    rows = inputs.generate_table("unit noise", 4, 3)
    weights = [weight, weight + 1, weight, 1]
    table = [row * 400 for row in rows]
    if route in ("rows", "svd"):
        pca = PCA(solver="svd" if route == "svd" else "auto").fit(table, sample_weight=weights)
    elif route == "json":
        pca = PCA().fit(Moments.from_json(Moments(table, weights).to_json()))
    else:
        pca = PCA().fit(pickle.loads(pickle.dumps(Moments(table, weights))))
    expected = reference.compute_eigenvalues(compute_weighted_covariance(rows, weights))
    assert pca.explained_variance_ == approx([400 * x for x in expected] + [0], rel=1e-9, abs=0)
