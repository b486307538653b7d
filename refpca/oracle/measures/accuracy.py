"""The table of a report: each value's true counterpart, correct digits and angle."""

from bisect import bisect_left, bisect_right
from decimal import Decimal
from fractions import Fraction
from math import asin, atan2, hypot, inf, log10, pi, sqrt, sumprod
from sys import float_info

from ...core.types import Matrix, Vector
from ...exact.decimals import make_decimal_context
from ...linalg.vectors import multiply_matrices
from ..bounds.spectrum import Enclosure
from ..report import Report
from .assessment import Assessment, Candidate, bound_relative_error
from .criteria import round_to_float, round_up_to_float

MAX_DIGITS = 17  # Enough to tell any two doubles apart.
SAFETY_FACTOR = 1 + Fraction(1, 1 << 40)  # Covers the rounding errors of log10, sqrt and asin.


def add_accuracy_table(report: Report, candidate: Candidate, assessment: Assessment) -> None:
    """Fill in the report's `truth`, `digits`, `angles` and `truth_errors`."""
    true_values, scale = assessment.true_values, assessment.limits.scale
    relative_errors = [
        bound_relative_error(error, true, scale)[1]
        for error, true in zip(assessment.errors, true_values)
    ]
    if assessment.spectrum.bases:
        report.digits = [0.0 if x is None else count_digits(x) for x in relative_errors]
        report.truth = [format_value(true.estimate, MAX_DIGITS) for true in true_values]
        report.angles = _measure_angles(candidate, assessment) if candidate.has_vectors else []
        return
    report.digits = [0.0 if x is None else count_digits(x * SAFETY_FACTOR) for x in relative_errors]
    for true in true_values:
        text = _format_proved_digits(true)
        error = true.bound_distance(Fraction(text)).upper
        report.truth.append(text)
        report.truth_errors.append(min(round_up_to_float(error), float_info.max))
    report.angles = _bound_angles(candidate, assessment)


def count_digits(relative_error: Fraction | float) -> float:
    """Return -log₁₀ of a relative error, from 0 to MAX_DIGITS."""
    clipped = max(float(min(relative_error, 1)), 10.0**-MAX_DIGITS)
    return -log10(clipped) + 0.0  # Adding zero turns -0.0 into 0.0.


def format_value(x: Fraction, digits: int) -> str:
    """Return x as decimal text, rounded to this many significant digits."""
    return f"{make_decimal_context(digits).divide(Decimal(x.numerator), Decimal(x.denominator)):g}"


def _format_proved_digits(true: Enclosure) -> str:
    radius = true.bound_distance(true.estimate).upper
    if abs(true.estimate) <= radius:
        return "0"
    return format_value(true.estimate, max(int(count_digits(radius / abs(true.estimate))), 1))


def _compute_cluster_width(assessment: Assessment) -> float:
    """Return the distance, relative to the norm, at which two values count as equal."""
    return 2 * round_to_float(assessment.limits.threshold / assessment.limits.scale)


def _measure_angles(candidate: Candidate, assessment: Assessment) -> Vector:
    """Return each vector's angle to the true vectors of its own and of nearly equal values."""
    spectrum, scale = assessment.spectrum, assessment.limits.scale
    vectors, basis = [pair for pair in zip(candidate.sides, spectrum.bases) if pair[0]][-1]
    relative_values = [float(x.estimate / scale) for x in spectrum.values]
    coordinate_values = relative_values[: len(basis)] + [0.0]
    width = _compute_cluster_width(assessment)
    angles = []
    for index, vector in zip(assessment.indices, vectors or ()):
        inside: Vector = []
        outside: Vector = []
        for value, coordinate in zip(coordinate_values, _compute_coordinates(vector, basis)):
            is_near = abs(value - relative_values[index]) <= width
            (inside if is_near else outside).append(coordinate)
        lengths = hypot(*outside), hypot(*inside)
        angles.append(atan2(*lengths) if 0 < sum(lengths) < inf else pi / 2)
    return angles


def _compute_coordinates(vector: Vector, basis: Matrix) -> Vector:
    """Return the coordinates in a basis, then the length outside it, where the matrix is zero."""
    coordinates = [sumprod(q, vector) for q in basis]
    if len(basis) == len(vector):
        return coordinates + [0.0]
    (projection,) = multiply_matrices([coordinates], basis)
    return coordinates + [hypot(*[x - y for x, y in zip(vector, projection)])]


def _bound_angles(candidate: Candidate, assessment: Assessment) -> Vector:
    """Bound the same angles without the true vectors: sin θ ≤ residual / gap (Davis and Kahan)."""
    if not assessment.evidence:
        return []
    values, scale = assessment.spectrum.values, assessment.limits.scale
    is_svd = len(candidate.sides) == 2
    width = _compute_cluster_width(assessment)
    keys = [-round_to_float(x.estimate / scale) for x in values]  # In ascending order.
    # For an SVD the bound applies to (u, v), of length √2, and 0 is an eigenvalue too.
    factor = sqrt(2) if is_svd else 1.0
    gram_error = max(side.gram_error for side in assessment.evidence.sides)
    min_length = sqrt(1 - gram_error) if gram_error < 1 else 0.0
    angles = []
    centers, residuals = candidate.values, assessment.residuals
    if "values" in assessment.failed_names:  # A wrong value says nothing about its vector.
        centers = [true.estimate for true in assessment.true_values]
        residuals = assessment.evidence.bound_residuals(centers)
    for index, value, residual in zip(assessment.indices, centers, residuals):
        start = bisect_left(keys, keys[index] - width)
        stop = bisect_right(keys, keys[index] + width)
        gaps = [values[start - 1].lower - value] if start else []
        if stop < len(values):
            gaps.append(value - values[stop].upper)
        elif is_svd and -keys[index] > width:
            gaps.append(value)
        if not gaps:
            angles.append(0.0)
        elif min(gaps) > 0 and min_length:
            sine = factor * round_to_float(residual / min(gaps)) / min_length
            angles.append(asin(min(sine, 1.0)))
        else:
            angles.append(pi / 2)
    return angles
