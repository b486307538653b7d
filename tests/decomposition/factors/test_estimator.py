from random import Random

import mpmath
import pytest
from pytest import approx

import refpca
from refpca import FactorAnalysis, compute_kmo, run_bartlett_test, run_parallel_analysis
from refpca.core.containers import Container
from refpca.core.errors import DataError, IndefiniteMatrixError, ParameterError, SizeLimitError
from refpca.decomposition.factors import extraction
from refpca.decomposition.factors.correlation_input import SingularMatrixError
from refpca.decomposition.factors.extraction import UnidentifiedModelError
from refpca.decomposition.factors.parallel_analysis import draw_correlation_root, multiply_root
from refpca.optimize import bounded_newton
from tests.factor_data import draw_factor_rows
from validation.factors import measure_factor_difference
from validation.metrics import compute_max_difference

both_methods = pytest.mark.parametrize("method", ["maximum_likelihood", "principal_axis"])

ROWS = draw_factor_rows(seed=1)
CORRELATION = refpca.correlation_matrix(ROWS)


def make_equicorrelation(order, r):
    return [[1 if i == j else r for j in range(order)] for i in range(order)]


def build_model_matrix(model):
    loadings = mpmath.matrix(model.loadings_)
    common = loadings.T * mpmath.matrix(model.factor_correlation_) * loadings
    return common + mpmath.diag(model.uniquenesses_)


@both_methods
def test_planted_loadings_are_recovered(method):
    planted = [[0.9, 0.8, 0.7, 0, 0, 0], [0, 0, 0, 0.6, 0.5, 0.4]]
    matrix = [[sum(f[i] * f[j] for f in planted) for j in range(6)] for i in range(6)]
    for j, row in enumerate(matrix):
        row[j] = 1
    analysis = FactorAnalysis(2, method).fit_covariance(matrix)
    assert compute_max_difference(analysis.loadings_, planted) < 1e-13
    assert analysis.uniquenesses_ == approx([0.19, 0.36, 0.51, 0.64, 0.75, 0.84], abs=1e-13)
    assert (analysis.heywood_variables_, analysis.degrees_of_freedom_) == ([], 4)
    assert analysis.chi_square_ is analysis.p_value_ is None


@both_methods
@pytest.mark.parametrize("rotation", ["varimax", "oblimin"])
def test_rotated_variances_and_ratios_follow_from_the_loadings(method, rotation):
    model = FactorAnalysis(3, method).fit(ROWS).rotated(method=rotation)
    pattern = mpmath.matrix(model.loadings_)
    products = pattern * pattern.T
    divided = mpmath.matrix(model.factor_correlation_) * products
    assert model.explained_variance_ == approx([products[k, k] for k in range(3)], rel=1e-14)
    ratios = [divided[k, k] / 12 for k in range(3)]
    assert model.explained_variance_ratio_ == approx(ratios, rel=1e-14)


def test_maximum_likelihood_solves_the_likelihood_equations_and_tests_the_fit():
    analysis = FactorAnalysis(3).fit(ROWS)
    sigma, r = build_model_matrix(analysis), mpmath.matrix(CORRELATION)
    loadings = mpmath.matrix(analysis.loadings_)
    assert mpmath.norm(loadings * sigma**-1 * (sigma - r), "inf") < 1e-13
    assert [sigma[j, j] for j in range(12)] == approx([1] * 12, abs=1e-13)
    product = sigma**-1 * r
    misfit = sum(product[j, j] for j in range(12)) - mpmath.log(mpmath.det(product)) - 12
    chi_square = (150 - 1 - 29 / 6 - 2) * misfit
    assert analysis.degrees_of_freedom_ == 33
    assert analysis.chi_square_ == approx(float(chi_square), rel=1e-11)
    p_value = mpmath.gammainc(33 / 2, chi_square / 2, regularized=True)
    assert analysis.p_value_ == approx(float(p_value), rel=1e-10)


def test_principal_axes_are_a_fixed_point_of_the_textbook_iteration():
    analysis = FactorAnalysis(3, "principal_axis").fit(ROWS)
    reduced = mpmath.matrix(CORRELATION) - mpmath.diag(analysis.uniquenesses_)
    values, vectors = mpmath.eigsy(reduced)
    expected = [list(vectors.column(k) * mpmath.sqrt(values[k])) for k in (11, 10, 9)]
    assert measure_factor_difference(analysis.loadings_, expected) < 1e-13
    communalities = [sum(x * x for x in variable) for variable in zip(*expected)]
    assert analysis.communalities_ == approx(communalities, abs=1e-13)
    assert analysis.chi_square_ is None


@pytest.mark.parametrize(
    ("method", "bound"), [("maximum_likelihood", 0.005), ("principal_axis", 0)]
)
def test_heywood_case_is_reported(method, bound):
    # One factor would need a squared loading of 0.8 · 0.8 / 0.5 for the second variable.
    matrix = [[1, 0.8, 0.5], [0.8, 1, 0.8], [0.5, 0.8, 1]]
    analysis = FactorAnalysis(1, method).fit_covariance(matrix, n_samples=50)
    assert (analysis.heywood_variables_, analysis.uniquenesses_[1]) == ([1], bound)
    assert analysis.p_value_ is None  # There are no degrees of freedom.
    assert "Heywood case: the uniqueness of V2" in repr(analysis)


def test_further_starts_escape_a_local_maximum_of_the_likelihood(monkeypatch):
    rows = draw_factor_rows(seed=13, row_count=60, group_size=3)
    objective = FactorAnalysis(2).fit(rows).objective_
    monkeypatch.setattr(extraction, "START_PRIMES", ())
    monkeypatch.setattr(extraction, "MAX_HEYWOOD_STARTS", 0)
    assert objective < FactorAnalysis(2).fit(rows).objective_ - 1e-3


@pytest.mark.parametrize("rotation", [None, "varimax", "oblimin"])
def test_scores_are_the_regression_of_the_factors_on_the_variables(rotation):
    analysis = FactorAnalysis(3).fit(ROWS)
    model = analysis.rotated(method=rotation) if rotation else analysis
    z = [[(x - m) / s for x, m, s in zip(row, model.mean_, model.scale_)] for row in ROWS]
    covariances = mpmath.matrix(model.transform(ROWS)).T * mpmath.matrix(z) / 149
    structure = mpmath.matrix(model.factor_correlation_) * mpmath.matrix(model.loadings_)
    assert compute_max_difference(covariances.tolist(), structure.tolist()) < 1e-13
    assert compute_max_difference(model.structure_, structure.tolist()) < 1e-15
    assert mpmath.norm(build_model_matrix(model) - build_model_matrix(analysis), "inf") < 1e-13
    assert sum(model.explained_variance_ratio_) == approx(sum(model.communalities_) / 12)


@both_methods
def test_fit_ignores_row_order_column_order_offset_and_scale(method):
    generator = Random(0)
    order = generator.sample(range(12), 12)
    changed = [[(row[j] + 64) * 8.0**j for j in order] for row in generator.sample(ROWS, 150)]
    expected = FactorAnalysis(3, method).fit(ROWS).rotated(method="oblimin").loadings_
    actual = FactorAnalysis(3, method).fit(changed).rotated(method="oblimin").loadings_
    assert compute_max_difference(actual, [[f[j] for j in order] for f in expected]) < 1e-12


def test_covariance_matrix_with_its_means_gives_the_scores_of_the_rows():
    expected = FactorAnalysis(3).fit(ROWS)
    actual = FactorAnalysis(3).fit_covariance(refpca.covariance_matrix(ROWS), expected.mean_, 150)
    assert compute_max_difference(actual.transform(ROWS), expected.transform(ROWS)) < 1e-12
    assert actual.chi_square_ == approx(expected.chi_square_)


def test_named_columns_are_matched_by_name():
    names = list("abcdefghijkl")
    analysis = FactorAnalysis(3).fit(Container(ROWS, (), (None, names)))
    reordered = Container([row[::-1] for row in ROWS], (), (None, names[::-1]))
    assert analysis.transform(reordered) == analysis.transform(ROWS)


def test_model_is_immutable_and_survives_a_failed_fit():
    analysis = FactorAnalysis(3).fit(ROWS)
    model = analysis.model_
    with pytest.raises(AttributeError):
        model.loadings_ = []
    with pytest.raises(ValueError):
        analysis.fit(ROWS[:5])
    assert analysis.model_ is model


@pytest.mark.parametrize(
    ("n_factors", "rows", "error", "message"),
    [
        (8, ROWS, ParameterError, "at most 7"),
        (0, ROWS, ParameterError, "at least 1"),
        (2, ROWS[:12], SingularMatrixError, "12 samples of 12 variables"),
        (2, [[*row, row[1] - row[4]] for row in ROWS], SingularMatrixError, "columns 1, 4, 12 "),
        (2, [[*row, 5] for row in ROWS], DataError, "column 12: a constant"),
        (1, [[1], [2]], DataError, "at least 2 variables"),
        (1, [[1.0] * 501], SizeLimitError, "number of variables"),
    ],
)
def test_invalid_input_raises_an_error_that_names_the_cause(n_factors, rows, error, message):
    with pytest.raises(error, match=message):
        FactorAnalysis(n_factors).fit(rows)


@both_methods
@pytest.mark.parametrize(("n_factors", "r"), [(1, 0), (2, 0.5)])
def test_undetermined_factor_raises_an_error(method, n_factors, r):
    with pytest.raises(UnidentifiedModelError):
        FactorAnalysis(n_factors, method).fit_covariance(make_equicorrelation(6, r))


INDEFINITE = [[1, 0.9, 0.7, 0.3], [0.9, 1, 0.3, 0.6], [0.7, 0.3, 1, 0.6], [0.3, 0.6, 0.6, 1]]


def test_indefinite_matrix_has_no_likelihood_kmo_or_bartlett_test():
    with pytest.raises(IndefiniteMatrixError, match="principal_axis"):
        FactorAnalysis(1).fit_covariance(INDEFINITE)
    with pytest.raises(IndefiniteMatrixError):
        compute_kmo(INDEFINITE)
    with pytest.raises(IndefiniteMatrixError):
        run_bartlett_test(INDEFINITE, 100)


def test_principal_axes_fit_an_indefinite_matrix():
    analysis = FactorAnalysis(1, "principal_axis").fit_covariance(INDEFINITE)
    assert analysis.loadings_[0] == approx([0.942, 0.844, 0.651, 0.583], abs=5e-4)
    # Sherman-Morrison: the weights are (l / ψ) / (1 + Σ l² / ψ).
    ratios = [x / (1 - x * x) for x in analysis.loadings_[0]]
    denominator = 1 + sum(r * x for r, x in zip(ratios, analysis.loadings_[0]))
    assert analysis.transform([[1, 1, 1, 1]])[0] == approx([sum(ratios) / denominator])


def test_correlation_above_1_is_refused():
    with pytest.raises(IndefiniteMatrixError):
        FactorAnalysis(1, "principal_axis").fit_covariance(make_equicorrelation(3, 1.2))


def test_local_optimum_without_a_competing_factor_is_escaped():
    lower = [
        [],
        [0.2359],
        [0.4558, 0.3122],
        [0.4370, 0.3184, 0.5116],
        [0.4373, 0.2810, 0.3988, 0.3850],
        [0.4913, 0.2612, 0.4449, 0.4681, 0.4301],
        [0.4171, 0.3207, 0.3848, 0.3807, 0.4114, 0.4202],
    ]
    matrix = [row + [1] + [other[i] for other in lower[i + 1 :]] for i, row in enumerate(lower)]
    analysis = FactorAnalysis(2).fit_covariance(matrix, n_samples=300)
    assert analysis.chi_square_ == approx(6.314, abs=5e-4)  # The first start ends at 7.609.


def test_iteration_limit_raises_convergence_error(monkeypatch):
    monkeypatch.setattr(bounded_newton, "MAX_ITERATIONS", 2)
    with pytest.raises(refpca.ConvergenceError):
        FactorAnalysis(3).fit(ROWS)


def test_kmo_and_bartlett_match_the_closed_forms_for_equal_correlations():
    order, r = 5, 0.4
    matrix = make_equicorrelation(order, r)
    partial = r / (1 + (order - 2) * r)
    kmo = compute_kmo(matrix)
    assert [kmo.overall, *kmo.per_variable] == approx([r**2 / (r**2 + partial**2)] * 6, rel=1e-14)
    chi_square = -(99 - 15 / 6) * mpmath.log((1 - r) ** 4 * (1 + 4 * r))
    test = run_bartlett_test([[4 * x for x in row] for row in matrix], 100)
    assert (test.chi_square, test.degrees_of_freedom) == (approx(float(chi_square), rel=1e-13), 10)
    assert test.p_value == approx(mpmath.gammainc(5, chi_square / 2, regularized=True), 1e-11, 0)


def test_uncorrelated_variables_have_no_factors():
    identity = make_equicorrelation(4, 0)
    parallel = run_parallel_analysis(identity, 100)
    assert (parallel.n_components, parallel.n_factors) == (0, 0)
    assert (compute_kmo(identity).overall, run_bartlett_test(identity, 100).p_value) == (0.5, 1)


def test_parallel_analysis_finds_the_planted_count_and_depends_only_on_its_seed():
    matrix = refpca.correlation_matrix(draw_factor_rows(seed=2, row_count=1000))
    first, second, other = (run_parallel_analysis(matrix, 1000, seed) for seed in (0, 0, 1))
    assert (first.n_components, first.n_factors) == (3, 3)
    assert first.factor_thresholds == second.factor_thresholds != other.factor_thresholds


@pytest.mark.parametrize("n_samples", [3, 6, 10**9])
def test_simulated_correlations_have_the_variance_of_real_samples(n_samples):
    generator = Random(0)
    matrices = [
        multiply_root(draw_correlation_root(generator, 4, n_samples), False) for _ in range(3000)
    ]
    for i, j in (1, 0), (3, 2):
        mean_square = sum(matrix[i][j] ** 2 for matrix in matrices) / len(matrices)
        assert mean_square * (n_samples - 1) == approx(1, abs=0.08)
