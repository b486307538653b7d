"""The fitted model: its state, its parameters, and its invariances."""

import copy
from decimal import Decimal
from random import Random

import pytest
from pytest import approx

import refpca
from refpca import PCA
from refpca.core.errors import ParameterError
from validation import inputs
from validation.metrics import compute_max_difference

ROWS = [[2, 0, 1], [0, 1, 3], [4, 3, 2], [1, 5, 0], [3, 1, 9]]
each_solver = pytest.mark.parametrize("solver", ["auto", "jacobi", "charpoly", "svd", "exact"])


@each_solver
def test_rotation_ignores_a_variable_whose_loadings_are_rounding_errors(solver):
    rows = [[0, 2, -1, 1, 1], [-6, 4, -5, 5, -1], [6, -4, 5, -5, -1], [0, -2, 1, -1, 1]]
    for start in range(4):
        rotated = PCA(2, solver=solver).fit(rows[start:] + rows[:start]).rotated()
        assert rotated.explained_variance_ == approx([70.1759, 1.8241], abs=1e-4)


@each_solver
def test_a_constant_column_belongs_to_the_residual(solver):
    pca = PCA(solver=solver).fit([[1, 2, 5], [2, 1, 5], [3, 5, 5], [4, 3, 5]])
    assert pca.reconstruction_error([[2.5, 2.75, 5000]]) == approx([4995**2])
    assert pca.hotelling_t2([[2.5, 2.75, 5000]]) == approx([0], abs=1e-20)


@pytest.mark.parametrize("offset", [0, 1000.1])
@pytest.mark.parametrize("solver", ["auto", "svd", "exact"])
def test_a_broken_dependence_belongs_to_the_residual(solver, offset):
    noise = inputs.generate_table("unit noise", 50, 2)
    pca = PCA(solver=solver).fit([[a + offset, b, a + offset + b] for a, b in noise])  # Rounded.
    row = [pca.mean_[0] - 1, pca.mean_[1] - 1, pca.mean_[2] + 1]
    assert pca.reconstruction_error([row]) == approx([3])
    assert pca.hotelling_t2([row]) == approx([0], abs=1e-20)


def test_definiteness_is_judged_in_correlation_units():
    with pytest.raises(ValueError, match=r"not a covariance matrix.*eigenvalue -1"):
        PCA().fit_covariance([[1e10, 0, 0], [0, 1, 2], [0, 2, 1]])


def test_a_correlation_matrix_with_std_scores_as_a_scaled_fit():
    columns = list(zip(*ROWS))
    mean, std = map(refpca.mean, columns), map(refpca.std, columns)
    pca = PCA().fit_covariance(refpca.correlation_matrix(ROWS), mean, 5, std)
    assert compute_max_difference(pca.transform(ROWS), PCA(scale=True).fit_transform(ROWS)) < 1e-14


@pytest.mark.parametrize("read_first", [False, True])
@pytest.mark.parametrize("change", [{"scale": True}, {"whiten": True}, {"n_components": 1.0}])
def test_parameters_take_effect_at_the_next_fit(read_first, change):
    pca = PCA(1).partial_fit(ROWS)
    if read_first:
        pca.transform(ROWS)
    pca.set_params(**change)
    assert pca.transform(ROWS) == PCA(1).fit_transform(ROWS)
    expected = PCA(1).set_params(**change).fit(ROWS + ROWS).transform(ROWS)
    assert pca.partial_fit(ROWS).transform(ROWS) == expected


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("scale", "False"),
        ("center", None),
        ("whiten", 2),
        ("ddof", 0.5),
        ("ddof", "1"),
        ("solver", "qr"),
        ("min_variance", "1"),
        ("min_variance", float("nan")),
        ("n_components", 2.0),
    ],
)
def test_an_invalid_parameter_raises_parameter_error(name, value):
    for method in "fit", "partial_fit", "fit_transform", "fit_covariance":
        with pytest.raises(ParameterError) as error:
            getattr(PCA(**{name: value}), method)([[2, 1], [1, 2]])
        assert error.value.parameter == name


def test_a_count_is_not_taken_for_the_normalize_flag():
    with pytest.raises(ParameterError, match="normalize"):
        PCA().fit(ROWS).rotated(4)


def test_numpy_scalars_are_valid_parameters():
    numpy = pytest.importorskip("numpy")
    pca = PCA(numpy.float32(0.8), scale=numpy.False_, ddof=numpy.int8(1)).fit(ROWS)
    assert (
        pca.components_ == PCA(Decimal("0.8")).fit(ROWS).components_ == PCA(2).fit(ROWS).components_
    )


def test_the_model_is_immutable_and_survives_a_refit():
    pca = PCA().fit(ROWS)
    model, expected = pca.model_, pca.transform(ROWS)
    with pytest.raises(AttributeError, match="no setter"):
        model.mean_ = [0, 0, 0]
    pca.partial_fit([[100, 0, 0]])
    assert model.transform(ROWS) == expected != pca.transform(ROWS)


def test_communalities_are_the_explained_variances_of_the_variables():
    pca = PCA().fit(ROWS)
    assert pca.rotated(method="promax").communalities_ == approx([2.5, 4, 12.5])


@pytest.mark.parametrize("method", [None, "varimax", "oblimin"])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_results_are_invariant(seed, scale, method, working_directory):
    random = Random(seed)
    row_count, width = [(12, 5), (5, 8), (40, 24)][seed % 3]
    rows = [[random.randrange(-999, 999) / 8 for _ in range(width)] for _ in range(row_count)]

    def fit_model(table):
        pca = PCA(3, scale=scale).fit(table)
        return pca.rotated(method=method) if method else pca

    def compute_results(model, table, unit=1):
        scores = [[abs(y) / unit for y in row] for row in model.transform(table)]
        errors = [x / unit**2 for x in model.reconstruction_error(table)]
        ratios, t2 = model.explained_variance_ratio_, model.hotelling_t2(table)
        return [x for row in scores for x in row] + errors + ratios + t2

    expected = approx(compute_results(fit_model(rows), rows), rel=1e-8, abs=1e-9)
    order = random.sample(range(width), width)
    for table in (
        [[row[j] for j in order] for row in rows],
        [[x + 2**40 for x in row] for row in rows],
        [[*row, 0.1] for row in rows],
    ):
        assert compute_results(fit_model(table), table) == expected
    assert compute_results(fit_model(random.sample(rows, row_count)), rows) == expected
    tiny = [[x * 2.0**-100 for x in row] for row in rows]
    assert compute_results(fit_model(tiny), tiny, 1 if scale else 2.0**-100) == expected
    refpca.save(fit_model(rows), "model.json")
    assert compute_results(refpca.load("model.json"), rows) == expected


@pytest.mark.parametrize("seed", range(5))
def test_a_dependent_column_changes_no_t2(seed):
    random = Random(seed)
    rows = [[random.randrange(-999, 999) / 8 for _ in range(4)] for _ in range(12)]
    extended = [[*row, row[0] - 3 * row[2]] for row in rows]
    for model in PCA().fit(extended), PCA(scale=True).fit(extended).rotated():
        assert model.hotelling_t2(extended) == approx(PCA().fit(rows).hotelling_t2(rows))
        assert model.explained_variance_[-1] == 0


def test_too_many_components_are_refused_before_a_row_is_summed():
    rows = iter([[1.5] * 300] * 600)
    with pytest.raises(ParameterError, match="at most 300"):
        PCA(301).fit(rows)
    assert len(list(rows)) == 599


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("width", [3, 12])
def test_a_rounded_matrix_keeps_a_dependence_in_the_residual(width, scale):
    for seed in range(20):
        noise = inputs.generate_table("unit noise", 20, width - 1, seed)
        rows = [[*row, sum(row)] for row in noise]
        expected = PCA(scale=scale).fit(rows)
        given = PCA(scale=scale).fit_covariance(
            refpca.covariance_matrix(rows), expected.mean_, 20.0
        )
        for pca in given, PCA(scale=scale, solver="jacobi").fit(rows):
            for method in "reconstruction_error", "hotelling_t2":
                row = [1] * width
                assert getattr(pca, method)([row]) == approx(getattr(expected, method)([row]))


def test_a_copy_has_its_own_stream():
    pca = PCA().partial_fit(ROWS)
    assert copy.copy(pca).partial_fit(ROWS).n_samples_ == 10 and pca.n_samples_ == 5
