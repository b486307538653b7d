"""Every method against its definition, evaluated by mpmath, and the invariances of rotation."""

import pickle
from random import Random

import mpmath
import pytest
from pytest import approx

from refpca import PCA, ConvergenceError, load, rotate_factors, save, varimax
from refpca.core.errors import DataError, ParameterError, SizeLimitError
from refpca.oracle.conformance.gallery import GEOMIN_TRAP
from refpca.rotation.driver import ORTHOGONAL_METHODS, ROTATION_METHODS
from tests.factor_data import draw_factor_rows
from validation.factors import measure_factor_difference
from validation.metrics import compute_max_difference

OBLIQUE_METHODS = ("promax", "oblimin", "geomin")
every_method = pytest.mark.parametrize("method", ROTATION_METHODS)
both_normalizations = pytest.mark.parametrize("normalize", [True, False])

ROWS = draw_factor_rows(seed=1)
LOADINGS = PCA(3, scale=True).fit(ROWS).loadings_


def evaluate_definition(method, pattern, gamma=0):
    """Return the criterion of a k x p mpmath matrix, as the literature defines it."""
    k, p = pattern.rows, pattern.cols
    s = [[x**2 for x in factor] for factor in pattern.tolist()]
    if method == "geomin":
        return sum(mpmath.root(mpmath.fprod(x + 0.01 for x in column), k) for column in zip(*s))
    if method == "oblimin":
        pairs = [(s[i], s[j]) for i in range(k) for j in range(i)]
        return sum(mpmath.fdot(a, b) - gamma * sum(a) * sum(b) / p for a, b in pairs) / 2
    weights = dict(zip(ORTHOGONAL_METHODS, [1, 0, k / 2, mpmath.mpf(p * (k - 1)) / (p + k - 2)]))
    return sum(mpmath.fdot(a, a) / p - weights[method] * (sum(a) / p) ** 2 for a in s)


def normalize_columns(matrix):
    return matrix * mpmath.diag([1 / mpmath.norm(matrix.column(j)) for j in range(matrix.cols)])


@both_normalizations
@pytest.mark.parametrize(
    ("method", "options"),
    [(method, {}) for method in ROTATION_METHODS if method != "promax"]
    + [("oblimin", {"gamma": 0.5}), ("oblimin", {"gamma": -2})],
)
def test_result_is_stationary_to_rounding_and_locally_optimal(method, options, normalize):
    result = rotate_factors(LOADINGS, method, normalize, **options)
    with mpmath.workdps(40):
        loadings = mpmath.matrix(LOADINGS)
        loadings = normalize_columns(loadings) if normalize else loadings
        sign = 1 if result.is_oblique else -1

        def compute_loss(i, j, step):
            update = mpmath.zeros(3)
            update[i, j] = step
            if not result.is_oblique:
                update[j, i] = -step
            rotation = mpmath.expm(update) * mpmath.matrix(result.rotation)
            rotation = normalize_columns(rotation**-1) ** -1
            return sign * evaluate_definition(method, rotation * loadings, **options)

        loss, step = compute_loss(0, 1, 0), mpmath.mpf("1e-10")
        assert result.criterion == approx(float(sign * loss), rel=1e-12, abs=1e-14)
        for i, j in [(i, j) for i in range(3) for j in range(3) if i != j]:
            before, after = compute_loss(i, j, -step), compute_loss(i, j, step)
            assert abs(after - before) / (2 * step) < 1e-12
            assert (after + before - 2 * loss) / step**2 > 1e-3


@pytest.mark.parametrize("normalize_target", [True, False])
@pytest.mark.parametrize("power", [2, 4])
def test_promax_is_the_least_squares_fit_to_powers_of_varimax(power, normalize_target):
    orthogonal = mpmath.matrix(varimax(LOADINGS).factors)
    fitted = normalize_columns(orthogonal) if normalize_target else orthogonal
    target = fitted.apply(lambda x: x * abs(x) ** (power - 1))
    rotation = target * fitted.T * (fitted * fitted.T) ** -1
    expected = normalize_columns(rotation**-1) ** -1 * orthogonal
    actual = rotate_factors(LOADINGS, "promax", power=power, normalize_target=normalize_target)
    assert compute_max_difference(actual.factors, expected.tolist()) < 1e-13


@every_method
def test_pattern_structure_and_correlations_reproduce_the_input(method):
    result = rotate_factors(LOADINGS, method)
    given, pattern = mpmath.matrix(LOADINGS), mpmath.matrix(result.factors)
    correlation = mpmath.matrix(result.factor_correlation)
    assert result.is_oblique == (method in OBLIQUE_METHODS)
    assert [correlation[i, i] for i in range(3)] == [1, 1, 1]
    assert mpmath.norm(mpmath.matrix(result.rotation) * given - pattern, "inf") < 1e-14
    assert mpmath.norm(correlation * pattern - mpmath.matrix(result.structure), "inf") < 1e-14
    assert mpmath.norm(pattern.T * correlation * pattern - given.T * given, "inf") < 1e-14


def test_oblimin_recovers_a_perfect_structure_with_its_correlation():
    # The pattern [[3, 2, 0, 0], [0, 0, 5, 1]] at a correlation of 0.6, on orthogonal axes.
    result = rotate_factors([[3, 2, 3, 0.6], [0, 0, 4, 0.8]], "oblimin")
    assert measure_factor_difference(result.factors, [[3, 2, 0, 0], [0, 0, 5, 1]]) < 1e-14
    assert abs(result.factor_correlation[0][1]) == approx(0.6, abs=1e-15)


@every_method
def test_stationary_start_is_left(method):
    result = rotate_factors([[1, 1, 1, 1], [1, -1, 1, -1]], method)
    expected = [[2**0.5, 0, 2**0.5, 0], [0, 2**0.5, 0, 2**0.5]]
    assert measure_factor_difference(result.factors, expected) < 1e-13


def test_default_starts_escape_a_local_minimum_of_geomin():
    single_start = rotate_factors(GEOMIN_TRAP, "geomin", restarts=0).criterion
    best = rotate_factors(GEOMIN_TRAP, "geomin", restarts=100, seed=9).criterion
    assert rotate_factors(GEOMIN_TRAP, "geomin").criterion == approx(best, rel=1e-12)
    assert best < 0.99 * single_start


@every_method
def test_restarts_that_tie_keep_the_first_start(method):
    first = rotate_factors(LOADINGS, method, restarts=0)
    assert rotate_factors(LOADINGS, method).factors == first.factors


@every_method
@both_normalizations
@pytest.mark.parametrize("seed", range(3))
def test_order_and_signs_of_the_input_do_not_matter(method, normalize, seed):
    generator = Random(seed)
    factors = [[generator.gauss(0, 0.4) for _ in range(9)] for _ in range(3)]
    order = generator.sample(range(9), 9)
    shuffled = [[-factor[j] for j in order] for factor in reversed(factors)]
    expected = [[f[j] for j in order] for f in rotate_factors(factors, method, normalize).factors]
    actual = rotate_factors(shuffled, method, normalize).factors
    assert measure_factor_difference(actual, expected) < 1e-11


@every_method
@pytest.mark.parametrize("exponent", [-900, 900])
def test_power_of_two_scale_changes_no_bit_of_the_rotation(method, exponent):
    scaled = [[x * 2.0**exponent for x in factor] for factor in LOADINGS]
    for normalize in {True, method == "geomin"}:  # Geomin's delta has units.
        expected = rotate_factors(LOADINGS, method, normalize).rotation
        assert rotate_factors(scaled, method, normalize).rotation == expected


@every_method
def test_variable_of_rounding_errors_counts_as_zero(method):
    def rotate_with(variable):
        return rotate_factors([[*f, x] for f, x in zip(LOADINGS, variable)], method).rotation

    assert rotate_with([1e-16, -3e-15, 2e-16]) == rotate_with([0, 0, 0])


def test_deviations_keep_a_variable_that_only_has_small_units():
    shrunk = [[*factor[:-1], factor[-1] * 2.0**-70] for factor in LOADINGS]
    deviations = [1.0] * (len(LOADINGS[0]) - 1) + [2.0**-70]
    assert rotate_factors(shrunk, deviations=deviations).rotation == varimax(LOADINGS).rotation


@every_method
@pytest.mark.parametrize("factors", [[[1.0, -2.0, 3.0]], [[0.0, 0.0]], [[5.0]]])
def test_single_factor_is_unchanged(method, factors):
    assert compute_max_difference(rotate_factors(factors, method).factors, factors) < 1e-15


@pytest.mark.parametrize("method", OBLIQUE_METHODS)
@pytest.mark.parametrize("factors", [[[1, 2, 3], [2, 4, 6]], [[1, 2], [0, 0]], [[1], [2]]])
def test_dependent_factors_have_no_oblique_rotation(method, factors):
    with pytest.raises(DataError, match="linearly independent"):
        rotate_factors(factors, method)


def test_collapsing_factors_raise_a_picklable_convergence_error():
    with pytest.raises(ConvergenceError, match="linearly dependent") as caught:
        rotate_factors(LOADINGS, "oblimin", gamma=1)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    "arguments",
    [
        {"method": "Varimax"},
        {"normalize": "no"},
        {"restarts": -1},
        {"seed": 0.5},
        {"power": 4},
        {"deviations": [1.0]},
        {"method": "promax", "power": 0.5},
        {"method": "oblimin", "gamma": 2},
        {"method": "geomin", "delta": 0},
        {"method": "geomin", "delta": 1e-300},
    ],
)
def test_invalid_parameter_raises_parameter_error(arguments):
    with pytest.raises(ParameterError):
        rotate_factors(LOADINGS, **arguments)


def test_too_many_factors_are_refused_before_any_sweep():
    with pytest.raises(SizeLimitError):
        rotate_factors([[1.0, 2.0]] * 2001)


@pytest.mark.parametrize("method", OBLIQUE_METHODS)
@pytest.mark.parametrize("whiten", [False, True])
def test_oblique_model_scores_reconstructs_and_reloads(method, whiten, tmp_path):
    pca = PCA(3, scale=True, whiten=whiten).fit(ROWS)
    model = pca.rotated(method=method)
    scores = model.transform(ROWS)
    matrix = mpmath.matrix(scores)
    scales = mpmath.diag([1 if whiten else 1 / s for s in model.deviations_])
    covariance = scales * matrix.T * matrix * scales / (len(ROWS) - 1)
    assert compute_max_difference(covariance.tolist(), model.factor_correlation_) < 1e-13
    assert max(abs(r) for r in model.factor_correlation_[0][1:]) > 0.1

    expected = rotate_factors(pca.loadings_, method).factors
    assert measure_factor_difference(model.loadings_, expected) < 1e-13
    projected = pca.inverse_transform(pca.transform(ROWS))
    assert compute_max_difference(model.inverse_transform(scores), projected) < 1e-13
    assert model.hotelling_t2(ROWS) == approx(pca.hotelling_t2(ROWS))
    assert model.reconstruction_error(ROWS) == approx(pca.reconstruction_error(ROWS))
    assert sum(model.explained_variance_ratio_) == approx(sum(pca.explained_variance_ratio_))

    save(model, tmp_path / "model.json")
    loaded = load(tmp_path / "model.json")
    assert compute_max_difference(loaded.transform(ROWS), scores) < 1e-14
    assert loaded.factor_correlation_ == model.factor_correlation_
    assert compute_max_difference(loaded.inverse_transform(scores), projected) < 1e-13


@every_method
@pytest.mark.parametrize("seed", range(2))
def test_rotated_model_ignores_row_order_column_order_and_offset(method, seed):
    generator = Random(seed)
    rows = [[generator.randint(-9, 9) for _ in range(6)] for _ in range(12)]
    rows = [[*row, 7, row[0] + row[1]] for row in rows]  # A constant and a dependent column.
    order = generator.sample(range(8), 8)
    shuffled = [[row[j] + 2**40 for j in order] for row in generator.sample(rows, 12)]
    loadings = PCA(3).fit(rows).rotated(method=method).loadings_
    actual = PCA(3).fit(shuffled).rotated(method=method).loadings_
    assert compute_max_difference(actual, [[f[j] for j in order] for f in loadings]) < 1e-10
