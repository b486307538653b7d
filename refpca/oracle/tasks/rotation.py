"""The checks of rotated factors. They are measured in floats, and are not proved.

A result is judged in three steps: whether it is a rotation of the input at all, how far it is from
the nearest optimum of the criterion, and whether another start reaches a better one.
"""

from ...core.errors import ConvergenceError, ParameterError
from ...core.floats import EPS
from ...core.parameters import validate_flag, validate_real
from ...core.precision import get_precision
from ...core.types import Matrix, Parameter, TableLike
from ...linalg.vectors import make_identity
from ...rotation.continuation import Convention, measure_restart_gain
from ...rotation.driver import validate_options
from ..measures.rotation_candidate import (
    RotationCandidate,
    describe_worst_entry,
    measure_difference,
)
from ..report import Measure, Report
from ..results import MalformedResultError, make_assertion, read_matrix, reject_malformed_result

RESTARTS = 20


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
    tolerance = _validate_tolerance(tolerance)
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
        return candidate.explain_failure(report, convention, nearest.factors)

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


@reject_malformed_result
def check_varimax(
    before: TableLike,
    after: TableLike,
    *,
    normalize: bool = True,
    tolerance: float = 1e-4,
    precision: str = "double",
) -> Report:
    """Judge whether `after` is an orthogonal rotation of `before` that Varimax cannot improve.

    Args:
        before, after: k x p, with a factor in each row.
        normalize: whether the program uses Kaiser normalization.
        tolerance: the fraction of the criterion that further sweeps may gain.
        precision: that of the program under test, as for `check_eigen`.

    Raises:
        ValueError: if `before` or a parameter is invalid. An invalid result is a failed report.
    """
    convention = Convention("varimax", validate_flag("normalize", normalize))
    tolerance = _validate_tolerance(tolerance)
    candidate = RotationCandidate(before, after, get_precision(precision))
    report = candidate.check_constraints(convention)
    if not report.ok:
        return report
    nearest = candidate.continue_rotation(convention)
    tolerance += candidate.storage_error**2 / 2  # At a maximum, a change is of second order.
    report.measures.append(Measure("criterion", nearest.gain, tolerance))
    if not report.ok:
        return candidate.explain_failure(report, convention, nearest.factors)
    gain = measure_restart_gain(candidate.factors, nearest.optimum, convention, None)
    if gain > tolerance:
        report.notes = [f"this is a local maximum: another start gains {gain:.2%}"]
    return report


assert_rotation = make_assertion(check_rotation)
assert_varimax = make_assertion(check_varimax)


def _validate_tolerance(value: Parameter) -> float:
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
