"""Failed measures in plain terms: what was given, what is true, and how far off it is.

Values and vectors are numbered from 1, as in the report's table.
"""

from fractions import Fraction
from math import isfinite

from ..report import Report, format_lower_bound, format_upper_bound
from .accuracy import format_value
from .assessment import Assessment
from .criteria import DIGITS_NAME, MAX_DIGITS, Limits

ERROR_DIGITS = 2
FLOAT_DIGITS = 13
MIN_SHARPNESS = 1000  # A number is stated as known if its enclosure is this many times narrower.


def explain_failures(report: Report, assessment: Assessment) -> None:
    """Give each failed measure of a decomposition its `explanation`."""
    explainers = {
        "values": _explain_values,
        DIGITS_NAME: _explain_digits,
        "residuals": _explain_residuals,
        "orthogonality": _explain_orthogonality,
    }
    for measure in report.measures:
        if not measure.ok:
            measure.explanation = explainers[measure.name](report, assessment)


def format_error(x: Fraction | float) -> str:
    """Return the size of an error, to two digits."""
    return format_value(Fraction(x), ERROR_DIGITS)


def describe_entry(name: str, actual: Fraction | float, true: Fraction | float) -> str:
    """Return the explanation of one wrong number. A `true` float has fewer reliable digits."""
    if isinstance(true, float) and not isfinite(true):
        return f"{name} is {float(actual)!r}, but the true value overflows"
    digits = FLOAT_DIGITS if isinstance(true, float) else MAX_DIGITS
    error = format_error(abs(Fraction(actual) - Fraction(true)))
    true_text = format_value(Fraction(true), digits)
    return f"{name} is {float(actual)!r}, but should be {true_text}: it is off by {error}"


def _explain_values(report: Report, assessment: Assessment) -> str:
    errors, worst = assessment.errors, assessment.value_error.lower
    index = max(range(len(errors)), key=lambda k: errors[k].lower)
    comparison = _compare_with_limits(worst, assessment.limits)
    if errors[index].lower < worst:
        excess = format_lower_bound(worst, ERROR_DIGITS)
        return f"an omitted value exceeds a given one in magnitude by at least {excess}{comparison}"
    return _describe_value(report, assessment, index) + comparison


def _explain_digits(report: Report, assessment: Assessment) -> str:
    relative_errors = list(assessment.bound_relative_errors_below(assessment.limits))
    index = relative_errors.index(max(relative_errors))
    required = f"{assessment.criteria.min_digits:g} correct digits are required"
    return f"{_describe_value(report, assessment, index)}, where {required}"


def _describe_value(report: Report, assessment: Assessment, index: int) -> str:
    true, error = assessment.true_values[index], assessment.errors[index]
    width = true.upper - true.lower
    if report.truth and MIN_SHARPNESS * width <= min(error.lower, abs(true.estimate)):
        true_text, error_text = report.truth[index], format_error(error.estimate)
    else:
        lower = format_lower_bound(true.lower, MAX_DIGITS)
        upper = format_upper_bound(true.upper, MAX_DIGITS)
        true_text = f"between {lower} and {upper}"
        error_text = f"at least {format_lower_bound(error.lower, ERROR_DIGITS)}"
    given = f"value {index + 1} is {report.values[index]!r}"
    return f"{given}, but the true value is {true_text}: it is off by {error_text}"


def _explain_residuals(report: Report, assessment: Assessment) -> str:
    sides = assessment.candidate.sides
    residual = max(assessment.residuals)
    index = assessment.residuals.index(residual)
    formula = "‖A v - λ v‖" if len(sides) == 1 else "‖A v - σ u‖ or ‖Aᵀ u - σ v‖"
    text = f"vector {index + 1} does not fit its value {report.values[index]!r}: {formula} "
    text += f"should be 0, but is {format_error(residual)}"
    if not all(sides):
        text += " with refpca's choice of the other side"
    return text + _compare_with_limits(residual, assessment.limits)


def _explain_orthogonality(report: Report, assessment: Assessment) -> str:
    assert assessment.evidence
    sides = assessment.candidate.sides
    nouns = ["vector"] if len(sides) == 1 else ["left vector", "right vector"]
    entries = [
        (vectors.worst_entry, noun)
        for vectors, noun, side in zip(assessment.evidence.sides, nouns, sides)
        if side
    ]
    (i, j, error), noun = max(entries, key=lambda entry: abs(entry[0][2]))
    if i == j:
        sign = "-" if error < 0 else "+"
        return f"{noun} {i + 1} has the squared length 1 {sign} {format_error(abs(error))}, not 1"
    pair = f"{noun}s {min(i, j) + 1} and {max(i, j) + 1}"
    return f"{pair} have an inner product of magnitude {format_error(abs(error))}, not 0"


def _compare_with_limits(error: Fraction, limits: Limits) -> str:
    allowed = f", where {format_error(limits.threshold)} is allowed"
    if not limits.norm:
        return allowed
    return f" (about {format_error(error / limits.norm)} times the largest value){allowed}"
