from math import cos, pi, sin

import pytest

from refpca import PCA, rotate_factors
from refpca.core.precision import round_to_precision
from refpca.oracle import assert_rotation, check_rotation, check_varimax
from refpca.oracle.conformance.gallery import GEOMIN_TRAP, generate_cases
from refpca.oracle.generators import MatrixGenerator, multiply_reproducibly, scale_matrix
from refpca.oracle.tasks import TASKS
from refpca.rotation.driver import ROTATION_METHODS
from refpca.rotation.problem import normalize_variables
from tests.factor_data import draw_factor_rows

every_method = pytest.mark.parametrize("method", ROTATION_METHODS)

LOADINGS = PCA(3).fit([row[:10] for row in draw_factor_rows(seed=1)]).loadings_


def get_cause(*arguments, **options):
    report = check_rotation(*arguments, **options)
    assert report.status == "fail"
    (cause,) = report.causes
    return cause


def perturb_rotation(result, angle):
    """Return the valid rotation whose axes are those of `result`, all turned by one angle."""
    turn = [[cos(angle), sin(angle), 0], [-sin(angle), cos(angle), 0], [0, 0, 1]]
    return multiply_reproducibly(multiply_reproducibly(result.rotation, turn), LOADINGS)


@every_method
@pytest.mark.parametrize("normalize", [True, False])
def test_best_rotation_passes_in_any_order_signs_and_precision(method, normalize):
    factors = rotate_factors(LOADINGS, method, normalize).factors
    factors = [factors[2], [-x for x in factors[0]], factors[1]]
    assert assert_rotation(LOADINGS, factors, method, normalize).checked_count == 3
    rounded = [[round_to_precision(x, "single") for x in factor] for factor in factors]
    assert check_rotation(LOADINGS, rounded, method, normalize, precision="single").ok
    assert "lower precision" in get_cause(LOADINGS, rounded, method, normalize)


@every_method
def test_result_near_the_optimum_is_unconverged(method):
    result = rotate_factors(LOADINGS, method)
    assert get_cause(LOADINGS, perturb_rotation(result, 0.01), method).startswith("unconverged")
    assert check_rotation(LOADINGS, perturb_rotation(result, 1e-6), method).ok
    assert not check_rotation(LOADINGS, perturb_rotation(result, 1e-6), method, tolerance=1e-8).ok


@pytest.mark.parametrize("method", ["varimax", "oblimin", "geomin"])
def test_stationary_point_that_is_no_optimum_fails(method):
    factors = [[1, 1, 1, 1], [1, -1, 1, -1]]
    assert "never left its start" in get_cause(factors, factors, method)


def test_local_optimum_is_named():
    local = rotate_factors(GEOMIN_TRAP, "geomin", restarts=0).factors
    assert get_cause(GEOMIN_TRAP, local, "geomin").startswith("local optimum")


def test_local_maximum_of_varimax_only_gets_a_note_from_the_varimax_check():
    factors = MatrixGenerator(55).draw_uniform(6, 20)
    local = rotate_factors(factors, restarts=0).factors
    report = check_varimax(factors, local)
    assert report.ok and "local maximum" in report.notes[0]
    assert get_cause(factors, local, "varimax").startswith("local optimum")


@pytest.mark.parametrize(
    ("requested", "actual", "expected_text"),
    [
        ("oblimin", {"method": "oblimin", "normalize": False}, "(normalize=False)"),
        ("varimax", {"method": "varimax", "normalize": False}, "without Kaiser normalization"),
        ("equamax", {"method": "quartimax"}, "(method='quartimax')"),
        ("promax", {"method": "promax", "normalize_target": False}, "(normalize_target=False)"),
        ("promax", {"method": "promax", "power": 2}, "(power=2)"),
        ("oblimin", {"method": "varimax"}, "(method='varimax')"),
        ("varimax", {"method": "oblimin"}, "method='oblimin'"),
    ],
)
def test_other_convention_is_named(requested, actual, expected_text):
    cause = get_cause(LOADINGS, rotate_factors(LOADINGS, **actual).factors, requested)
    assert cause.startswith("another convention") and expected_text in cause


def test_a_flat_criterion_is_not_named_as_the_convention():
    before = [[1, 1], [1, 0]]  # With Kaiser normalization, every rotation maximizes quartimax.
    assert "never left its start" in get_cause(before, before, "varimax")
    c, s = cos(0.1), sin(0.1)
    after = [[c + s, c], [c - s, -s]]
    assert "quartimax" not in get_cause(before, after, "varimax")


@every_method
def test_wrong_results_are_named(method):
    result = rotate_factors(LOADINGS, method)
    changed = [factor[:] for factor in result.factors]
    changed[1][4] += 0.05
    assert get_cause(LOADINGS, changed, method).startswith("wrong result")
    assert get_cause(LOADINGS, scale_matrix(result.factors, 1.01), method).startswith("wrong")
    assert get_cause(LOADINGS, scale_matrix(result.factors, 0), method).startswith("wrong")
    assert get_cause(LOADINGS, perturb_rotation(result, 0.5), method).startswith("wrong criterion")
    assert "transposed" in get_cause(LOADINGS, list(zip(*result.factors)), method)
    changed[1][4] = float("nan")
    assert check_rotation(LOADINGS, changed, method).problem


def test_structure_matrix_and_normalized_loadings_are_named():
    assert "structure" in get_cause(LOADINGS, rotate_factors(LOADINGS, "oblimin").structure)
    normalized = normalize_variables(rotate_factors(LOADINGS).factors)
    assert "not undone" in get_cause(LOADINGS, normalized, "varimax")


def test_factor_correlation_must_follow_the_order_of_the_factors():
    result = rotate_factors(LOADINGS, "oblimin")
    correlation = result.factor_correlation
    assert check_rotation(LOADINGS, result.factors, factor_correlation=correlation).ok
    with pytest.raises(AssertionError, match="wrong factor_correlation"):
        assert_rotation(LOADINGS, result.factors[::-1], factor_correlation=correlation)


def test_every_rotation_passes_if_the_criterion_is_flat():
    angles = [index * pi / 3 for index in range(3)]
    before = [list(map(cos, angles)), list(map(sin, angles))]
    after = [[cos(t + 0.3) for t in angles], [sin(t + 0.3) for t in angles]]
    assert check_rotation(before, after, "varimax").ok


@every_method
@pytest.mark.parametrize("scale", [1e-320, 1e-200, 1e25, 1e307])
def test_result_of_an_extreme_scale_fails_without_an_exception(method, scale):
    factors = scale_matrix(rotate_factors(LOADINGS, method).factors, scale)
    assert check_rotation(LOADINGS, factors, method).status == "fail"


def test_ill_conditioning_excuses_no_error_in_a_loading():
    before = [[x * 0.02**k for x in factor] for k, factor in enumerate(LOADINGS)]
    after = scale_matrix(rotate_factors(before, "oblimin").factors, 1.002)
    assert not check_rotation(before, after, precision="single").ok


@pytest.mark.parametrize("options", [{"method": "x"}, {"tolerance": 0}, {"power": 2}])
def test_invalid_parameter_raises_value_error(options):
    with pytest.raises(ValueError):
        check_rotation(LOADINGS, LOADINGS, **options)


def test_reference_passes_every_gallery_case():
    task = TASKS["rotation"]
    for case in generate_cases("rotation", "double", 0):
        assert task.check_reply(case.request, task.compute_reference(case.request)).ok, case.name


@every_method
def test_a_small_distance_from_the_optimum_is_measured(method):
    turned = perturb_rotation(rotate_factors(LOADINGS, method), 3e-7)
    report = check_rotation(LOADINGS, turned, method, tolerance=1e-10)
    assert report.status == "fail" and 1e-7 < report.measures[-1].ratio < 5e-7


@pytest.mark.parametrize("method", ["varimax", "quartimax", "oblimin"])
@pytest.mark.parametrize("precision", ["double", "single"])
def test_small_factors_are_not_taken_for_a_flat_criterion(method, precision):
    simple = [[size * (j // 2 == i) for j in range(6)] for i, size in enumerate([1, 0.015, 0.015])]
    c = cos(pi / 4)
    turned = multiply_reproducibly([[1, 0, 0], [0, c, c], [0, -c, c]], simple)
    assert check_rotation(simple, simple, method, False, precision=precision).ok
    assert check_rotation(simple, turned, method, False, precision=precision).status == "fail"


@pytest.mark.parametrize("method", ["varimax", "quartimax"])
def test_a_criterion_that_is_flat_up_to_the_rounding_of_its_input_passes(method):
    angles = [0.1 + index * pi / 3 for index in range(3)]
    before = [[round_to_precision(f(t), "single") for t in angles] for f in (cos, sin)]
    after = multiply_reproducibly([[cos(0.3), sin(0.3)], [-sin(0.3), cos(0.3)]], before)
    assert check_rotation(before, after, method, precision="single").ok
    assert not check_rotation(before, after, method).ok
