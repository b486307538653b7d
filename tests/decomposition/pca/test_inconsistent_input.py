"""Sums, matrices and model files whose parts contradict each other."""

import json
import pickle
import statistics

import pytest
from pytest import approx

import refpca
from refpca import PCA, FactorAnalysis, Moments

ROWS = [[1, 20, 3], [2, 50, 2], [4, 40, 7], [7, 90, 6], [5, 30, 4], [9, 80, 11]]
MEAN = list(map(statistics.mean, zip(*ROWS)))
STD = list(map(statistics.stdev, zip(*ROWS)))


@pytest.mark.parametrize(
    "make_estimator", [PCA, lambda: PCA(scale=True), lambda: FactorAnalysis(1)]
)
def test_a_covariance_matrix_with_std_gives_the_scores_of_its_rows(make_estimator):
    covariance = refpca.covariance_matrix(ROWS)
    actual = make_estimator().fit_covariance(covariance, mean=MEAN, std=STD).transform(ROWS)
    expected = make_estimator().fit(ROWS).transform(ROWS)
    assert actual == [approx(row, abs=1e-6) for row in expected]


def test_a_standardized_matrix_may_have_any_diagonal():
    pca = PCA().fit_covariance([[4, 0], [0, 1]], std=[2, 5], standardized=True)
    assert pca.transform([[6, 10]]) == [[3, 2]]


def test_std_of_ones_suits_any_matrix():
    assert PCA().fit_covariance([[4, 0], [0, 1]], std=[1, 1]).transform([[6, 10]]) == [[6, 10]]


def test_std_that_contradicts_a_covariance_matrix_raises():
    with pytest.raises(ValueError, match="omit std"):
        PCA().fit_covariance([[4, 1], [1, 9]], std=[2, 5])


@pytest.mark.parametrize("solver", ["auto", "jacobi", "charpoly", "exact"])
@pytest.mark.parametrize("route", ["direct", "json", "pickle"])
def test_indefinite_sums_raise(solver, route):
    moments = Moments([[0, 0, 0], [1, 2, 2], [2, 0, 3], [3, 3, 2], [1, 1, 3]])
    moments.remove_rows([[2, 0, 1]])
    if route == "json":
        moments = Moments.from_json(moments.to_json())
    elif route == "pickle":
        moments = pickle.loads(pickle.dumps(moments))
    with pytest.raises(ValueError, match="indefinite"):
        PCA(solver=solver).fit(moments)


def test_singular_sums_after_a_valid_removal_are_accepted():
    moments = Moments(ROWS)
    moments.remove_rows(ROWS[2:])
    assert PCA().fit(moments).explained_variance_ == approx([(1 + 900 + 1) / 2, 0])


@pytest.mark.parametrize(
    ("key", "index", "value"),
    [
        *(
            (key, index, value)
            for key in ("deviations", "explained_variance", "singular_values", "spectrum")
            for index in (0, 1)
            for value in (1e308, 1e-300)
        ),
        ("explained_variance_ratio", 0, 1e308),
        ("variable_deviations", 0, 1e308),
        ("mean", 0, 1e308),
        ("components", 1, [0, 1, 0]),
        ("rotation", 1, [1, 0]),
    ],
)
def test_a_contradictory_model_field_raises_on_loading(tmp_path, key, index, value):
    path = tmp_path / "model.json"
    refpca.save(PCA(2).fit(ROWS).rotated(), path)
    document = json.loads(path.read_text())
    document[key][index] = value
    path.write_text(json.dumps(document))
    with pytest.raises(ValueError, match="damaged"):
        refpca.load(path)
