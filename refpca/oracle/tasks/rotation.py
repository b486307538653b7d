"""The task "rotation": any method of `rotate_factors`. Its check is measured, not proved.

A result is judged in three steps: whether it is a rotation of the input at all, how far it is from
the nearest optimum of the criterion, and whether another start reaches a better one.
"""

from collections.abc import Iterator

from ...core.errors import ConvergenceError, ParameterError
from ...core.floats import EPS
from ...core.parameters import validate_flag, validate_real
from ...core.precision import get_precision
from ...core.types import Matrix, NumberRows, Parameter, TableLike
from ...linalg.vectors import make_identity
from ...rotation.continuation import Convention, measure_restart_gain
from ...rotation.driver import ROTATION_METHODS, rotate_factors, validate_options
from ..generators import CaseInput, MatrixGenerator, multiply_reproducibly, scale_matrix
from ..lecture_data import MENKE_1
from ..measures.rotation_candidate import (
    RotationCandidate,
    describe_worst_entry,
    measure_difference,
)
from ..report import Measure, Report
from ..results import MalformedResultError, make_assertion, read_matrix, reject_malformed_result
from .task import Reply, Request, Task

RESTARTS = 20
METHOD_OPTION_KEYS = ("power", "normalize_target", "gamma", "delta")

# From no rotation, and from Varimax, normalized geomin descends to a local minimum.
GEOMIN_TRAP = [
    [0.6, 0.6, 0.6, 0.6, 0.6, 0.6, 0.6],
    [-0.3, -0.4, 0.4, 0.3, -0.2, 0.0, 0.5],
    [-0.2, -0.1, 0.1, -0.1, 0.2, -0.3, 0.2],
]


@reject_malformed_result
def check_rotation(
    before: TableLike,
    after: TableLike,
    method: str = "oblimin",
    normalize: bool = True,
    *,
    factor_correlation: TableLike | None = None,
    tolerance: float = 1e-4,
    precision: str = "double",
    **options: Parameter,
) -> Report:
    """Judge whether `after` is the best rotation of the factors `before`, in any order and signs.

    The cause of a failure starts with "wrong", "unconverged", "local optimum" or "another
    convention", if one of those explains it.

    Args:
        before, after: k x p, with a factor in each row. For an oblique method, the pattern.
        method, normalize, options: as for `refpca.rotate_factors`.
        factor_correlation: the k x k matrix that goes with `after`, to be checked too.
        tolerance: the largest error in a loading, relative to the longest variable.
        precision: that of the program under test, as for `check_eigen`.

    Raises:
        ValueError: if `before` or a parameter is invalid. An invalid result is a failed report.
    """
    normalize = validate_flag("normalize", normalize)
    convention = Convention(method, normalize, validate_options(method, options))
    tolerance = validate_tolerance(tolerance)
    candidate = RotationCandidate(before, after, get_precision(precision))
    if candidate.shape[0] == 1:  # Every method leaves a single factor unchanged.
        convention = Convention("varimax", normalize)
    report = candidate.check_constraints(convention)
    if not report.ok:
        return report

    try:
        nearest = exact = candidate.continue_rotation(convention)
        # Where the criterion is flat to the program's precision, any point is an optimum.
        if candidate.ulp > EPS and method != "promax":  # Promax has no criterion.
            nearest = candidate.continue_rotation(convention, eps=candidate.ulp)
    except ConvergenceError:
        report.limitation = "continuing the rotation from this result reaches no optimum"
        return report
    distance = candidate.measure_distance(nearest.factors)
    mark = tolerance + candidate.bound_storage_distance(nearest.factors)
    report.measures.append(Measure("loadings", distance, mark))
    if not report.ok:
        report.measures[-1].explanation = candidate.describe_worst_loading(nearest.factors)
        report.causes = [candidate.explain_distance(convention, distance)]
        return report

    if gain := measure_restart_gain(candidate.factors, exact.optimum, convention, RESTARTS):
        report.violations.append("a better optimum exists")
        report.causes.append(f"local optimum: another start improves the criterion by {gain:.2%}")
    if factor_correlation is not None:
        expected = make_identity(candidate.shape[0])
        if convention.is_oblique:
            expected = candidate.compute_factor_correlation(nearest.factors)
        _add_correlation_measure(
            report, factor_correlation, expected, tolerance + candidate.storage_error
        )
    return report


assert_rotation = make_assertion(check_rotation)


def validate_tolerance(value: Parameter) -> float:
    """Return a positive tolerance, or raise ParameterError."""
    tolerance = validate_real("tolerance", value)
    if tolerance <= 0:
        raise ParameterError("tolerance", "positive", value)
    return tolerance


def _add_correlation_measure(
    report: Report, given: TableLike, expected: Matrix, tolerance: float
) -> None:
    actual, count = read_matrix(given, "factor_correlation"), len(expected)
    if (len(actual), len(actual[0])) != (count, count):
        raise MalformedResultError("factor_correlation", f"the shape must be {count} x {count}")
    measure = Measure("factor correlations", measure_difference(actual, expected), tolerance)
    report.measures.append(measure)
    if not measure.ok:
        measure.explanation = describe_worst_entry("factor_correlation", actual, expected)
        report.causes.append("wrong factor_correlation: sort it and sign it with the factors")


def compute_reference(request: Request) -> Reply:
    """Return the best rotation that several starts reach."""
    options = {key: request[key] for key in METHOD_OPTION_KEYS if key in request}
    method, normalize = request.get("method", "oblimin"), request.get("normalize", True)
    result = rotate_factors(request["factors"], method, normalize, RESTARTS, **options)
    return {
        "factors": result.factors,
        "factor_correlation": result.factor_correlation,
        "proved": False,
    }


def draw_simple_structure(generator: MatrixGenerator, count: int) -> Matrix:
    """Return `count` factors with four large loadings each, after a random orthogonal rotation."""
    simple = scale_matrix(generator.draw_uniform(count, 4 * count), 0.2)
    for j in range(4 * count):
        simple[j % count][j] += 0.7
    return multiply_reproducibly(generator.draw_orthonormal(count, count), simple)


def generate_cases(generator: MatrixGenerator) -> Iterator[CaseInput]:
    """Yield every method with and without Kaiser normalization, and inputs that trap optimizers."""

    def make_case(
        name: str, probes: str, factors: NumberRows, method: str, normalize: bool
    ) -> CaseInput:
        options: Request = {"method": method, "normalize": normalize}
        if method == "promax":
            options["normalize_target"] = normalize
        return CaseInput(f"{method}-{name}", probes, factors, options)

    factors = draw_simple_structure(generator, 4)
    # Unequal communalities and factor variances make the methods and their conventions differ.
    factors = [[x * (1 - j / 24) for j, x in enumerate(factor)] for factor in factors]
    for method in ROTATION_METHODS:
        yield make_case("kaiser", "the definition of the method", factors, method, True)
        yield make_case("raw", "the same without normalization", factors, method, False)
    options: Request = {"method": "promax", "normalize": True, "normalize_target": False}
    yield CaseInput("promax-raw-target", "the promax of base R", factors, options)
    for method in "quartimax", "oblimin":
        yield make_case("stationary", "a start where the gradient is 0", MENKE_1, method, False)
        yield make_case("small", "absolute tolerances", scale_matrix(factors, 0.01), method, False)
    with_zero = [[*factor, 0.0] for factor in factors]
    yield make_case("zero-variable", "0/0 in the normalization", with_zero, "oblimin", True)
    yield make_case("local-optimum", "a single start", GEOMIN_TRAP, "geomin", True)


TASK = Task(
    name="rotation",
    input_key="factors",
    reply_keys=("factors",),
    optional_keys=("factor_correlation",),
    option_keys=("precision", "tolerance", "method", "normalize", *METHOD_OPTION_KEYS),
    generate_cases=generate_cases,
    compute_reference=compute_reference,
    check=check_rotation,
)
