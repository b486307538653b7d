import pickle

import pytest
from pytest import approx

pytest.importorskip("sklearn")

import numpy
import scipy.sparse
from sklearn import decomposition
from sklearn.base import clone
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import refpca
from refpca.sklearn import PCA

ATTRIBUTES = """components_ explained_variance_ explained_variance_ratio_ singular_values_ mean_
    noise_variance_ n_components_ n_samples_ n_features_in_""".split()  # noqa: SIM905


def generate_table(row_count=60, column_count=7, rank=3, seed=0):
    """Return low-rank data plus noise, on a grid so that adding an offset rounds nothing."""
    generator = numpy.random.default_rng(seed)
    signal = generator.normal(size=(row_count, rank)) @ generator.normal(size=(rank, column_count))
    return numpy.round(64 * (2 * signal + 0.5 * generator.normal(size=signal.shape))) / 64


X = generate_table()
NEW_ROWS = generate_table(seed=1)[:9]


def assert_close(actual, expected):
    numpy.testing.assert_allclose(actual, expected, rtol=1e-10, atol=1e-12, strict=True)


def test_estimator_checks_pass_except_for_the_weighted_component_count(monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Without it, one check is skipped.
    results = estimator_checks.check_estimator(PCA(), on_fail=None)
    # These compare 9 weighted rows, which have 9 components, with their 27 repetitions.
    names = {f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")}
    assert len(results) >= 50
    assert {result["check_name"] for result in results if result["status"] != "passed"} == names
    for name in names:
        getattr(estimator_checks, name)("PCA", PCA(8))


def test_rows_outside_a_singular_model_have_no_likelihood():
    fitted = PCA().fit(X[:5])
    assert fitted.score(X[:6]) == -numpy.inf
    assert fitted.score(X[:6], sample_weight=[1] * 5 + [0]) == fitted.score(X[:5]) > -numpy.inf


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_global_output_transform_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
def test_data_frames_and_set_output_follow_the_protocol(check):
    check("PCA", PCA())


def test_constructor_has_scikit_learns_parameters_and_defaults():
    assert PCA().get_params() == decomposition.PCA().get_params()
    tuned = PCA(2, svd_solver="randomized", random_state=3, copy=False, iterated_power=1)
    assert numpy.array_equal(tuned.fit_transform(X), PCA(2).fit_transform(X))


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize("n_components", [None, 1, numpy.int64(3), 0.9, "mle"])
def test_fit_and_transforms_match_scikit_learn(n_components, whiten):
    actual = PCA(n_components, whiten=whiten).fit(X)
    expected = decomposition.PCA(n_components, whiten=whiten, svd_solver="full").fit(X)
    for name in ATTRIBUTES:
        assert_close(getattr(actual, name), getattr(expected, name))
    scores = expected.transform(NEW_ROWS)
    assert_close(actual.transform(NEW_ROWS), scores)
    assert_close(actual.inverse_transform(scores), expected.inverse_transform(scores))
    assert list(actual.get_feature_names_out()) == list(expected.get_feature_names_out())


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize(("row_count", "k"), [(60, 0), (60, 2), (60, 7), (5, 2)])
def test_probabilistic_model_matches_scikit_learns_unwhitened_one(row_count, k, whiten):
    actual = PCA(k, whiten=whiten).fit(X[:row_count])
    expected = decomposition.PCA(k, svd_solver="full").fit(X[:row_count])
    assert_close(actual.get_covariance(), expected.get_covariance())
    assert_close(actual.get_precision(), expected.get_precision())
    assert_close(actual.score_samples(NEW_ROWS), expected.score_samples(NEW_ROWS))
    assert_close(actual.score(NEW_ROWS), expected.score(NEW_ROWS))


def test_mle_matches_scikit_learn():
    tables = [generate_table(14 + seed, 9, 1 + seed % 7, seed) for seed in range(40)]
    tables += [load_iris().data, load_wine().data, load_digits().data[:150, :24]]
    actual = [PCA("mle").fit(table).n_components_ for table in tables]
    assert actual == [decomposition.PCA("mle").fit(table).n_components_ for table in tables]
    assert len(set(actual)) > 6


@pytest.mark.parametrize(("offset", "dtype"), [(2**30, float), (2**52, float), (2**62, "int64")])
def test_offset_changes_no_result(offset, dtype):
    rows, new_rows = (64 * X).astype(dtype), (64 * NEW_ROWS).astype(dtype)
    actual = PCA("mle").fit(rows + offset)
    expected = decomposition.PCA("mle").fit(rows)
    assert_close(actual.explained_variance_, expected.explained_variance_)
    assert_close(actual.get_covariance(), expected.get_covariance())
    assert_close(actual.transform(new_rows + offset), expected.transform(new_rows))
    assert_close(actual.score_samples(new_rows + offset), expected.score_samples(new_rows))


def test_single_precision_input_is_right_at_an_offset():
    shifted = (X + 2**15).astype("float32")
    scores = PCA(3).fit_transform(shifted)
    assert scores.dtype == "float32"
    assert scores == approx(decomposition.PCA(3).fit_transform(X), rel=2**-23)


def test_integer_weights_equal_repeated_rows():
    weights = numpy.arange(60) % 4
    repeated = X.repeat(weights, axis=0)
    actual, expected = PCA("mle").fit(X, sample_weight=weights), PCA("mle").fit(repeated)
    for name in ATTRIBUTES:
        assert numpy.array_equal(getattr(actual, name), getattr(expected, name))
    assert actual.score(X, sample_weight=weights) == approx(expected.score(repeated), rel=1e-14)


def test_sparse_input_equals_dense_input():
    dense = numpy.where(X > 1, X, 0)
    scores = PCA(2).fit_transform(scipy.sparse.coo_array(dense))
    assert numpy.array_equal(scores, PCA(2).fit_transform(dense))


def test_clone_and_pickle_keep_parameters_and_results():
    fitted = PCA(2, whiten=True).fit(X)
    for copy in pickle.loads(pickle.dumps(fitted)), clone(fitted).fit(X):
        assert numpy.array_equal(copy.transform(NEW_ROWS), fitted.transform(NEW_ROWS))


def test_grid_search_finds_the_rank_by_likelihood():
    search = GridSearchCV(PCA(), {"n_components": range(6)}, cv=3, error_score="raise").fit(X)
    assert search.best_params_ == {"n_components": 3}


def test_grid_search_over_a_pipeline_matches_scikit_learn():
    def search_components(transformer):
        pipeline = make_pipeline(transformer, LogisticRegression())
        search = GridSearchCV(pipeline, {"pca__n_components": [1, 3]}, cv=3)
        return list(search.fit(*load_iris(return_X_y=True)).cv_results_["mean_test_score"])

    assert search_components(PCA()) == search_components(decomposition.PCA())


def test_model_can_be_saved_with_its_column_names(tmp_path):
    frame = pytest.importorskip("pandas").DataFrame(X, columns=list("abcdefg"))
    fitted = PCA("mle").fit(frame)
    refpca.save(fitted.model_, tmp_path / "model.json")
    loaded = refpca.load(tmp_path / "model.json")
    assert loaded.transform(frame[list("gfedcba")]) == fitted.transform(frame).tolist()


@pytest.mark.parametrize("convert", [lambda masked: masked, list])
def test_masked_values_are_refused(convert):
    with pytest.raises(ValueError, match="masked"):
        PCA().fit(convert(numpy.ma.masked_greater(X, 5)))


@pytest.mark.parametrize(
    "parameters",
    [{"n_components": x} for x in (8, -1, 1.5, "auto", True)]
    + [{"svd_solver": "qr"}, {"whiten": "no"}],
)
def test_invalid_parameter_is_named(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        PCA(**parameters).fit(X)
