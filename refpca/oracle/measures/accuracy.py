"""The table of a report: each value's true counterpart, correct digits and angle."""

from bisect import bisect_left
from decimal import Decimal
from fractions import Fraction
from math import asin, atan2, hypot, inf, log10, nextafter, pi, sqrt, sumprod
from sys import float_info

from ...core.complex_numbers import split_parts
from ...core.types import Matrix, Vector
from ...exact.decimals import make_decimal_context
from ...linalg.vectors import multiply_matrices
from ..bounds.spectrum import Enclosure
from ..report import Report
from .assessment import Assessment
from .criteria import MAX_DIGITS, round_to_float, round_up_to_float

SAFETY_FACTOR = 1 + 2.0**-40  # Covers the rounding errors of log10, sqrt and asin.
MAX_ANGLE = nextafter(pi / 2, inf)  # The float `pi` is below π.


def add_accuracy_table(report: Report, assessment: Assessment) -> None:
    """Fill in the report's `truth`, `digits`, `angles` and `truth_errors`."""
    relative_errors = assessment.bound_relative_errors_above(assessment.limits)
    if assessment.spectrum.bases:
        report.digits = list(map(count_digits, relative_errors))
        report.truth = [format_value(x.estimate, MAX_DIGITS) for x in assessment.true_values]
        report.angles = _measure_angles(assessment) if assessment.evidence else []
        return
    report.digits = [count_digits(round_to_float(x) * SAFETY_FACTOR) for x in relative_errors]
    for true in assessment.true_values:
        text = _format_proved_digits(true)
        error = _bound_distance(true, Fraction(text))
        report.truth.append(text)
        report.truth_errors.append(min(round_up_to_float(error), float_info.max))
    report.angles = _bound_angles(assessment)


def count_digits(relative_error: Fraction | float) -> float:
    """Return -log₁₀ of a relative error, from 0 to MAX_DIGITS."""
    clipped = max(min(round_to_float(relative_error), 1.0), 10.0**-MAX_DIGITS)
    return -log10(clipped) + 0.0  # Adding zero turns -0.0 into 0.0.


def format_value(x: Fraction, digits: int) -> str:
    """Return x as decimal text, rounded to this many significant digits."""
    return f"{make_decimal_context(digits).divide(Decimal(x.numerator), Decimal(x.denominator)):g}"


def _bound_distance(true: Enclosure, x: Fraction) -> Fraction:
    return max(true.upper - x, x - true.lower)


def _format_proved_digits(true: Enclosure) -> str:
    radius, magnitude = _bound_distance(true, true.estimate), abs(true.estimate)
    if magnitude <= radius:
        return "0"
    return format_value(true.estimate, max(int(count_digits(radius / magnitude)), 1))


def _measure_angles(assessment: Assessment) -> Vector:
    """Return each vector's angle to the true vectors of its own and of nearly equal values."""
    spectrum, scale = assessment.spectrum, assessment.limits.scale
    vectors, basis = [x for x in zip(assessment.candidate.sides, spectrum.bases) if x[0]][-1]
    relative_values = [float(x.estimate / scale) for x in spectrum.values]
    coordinate_values = relative_values
    if vectors and isinstance(vectors[0][0], complex):  # The basis is that of the real embedding.
        vectors = list(map(split_parts, vectors))
        coordinate_values = [value for value in relative_values for _ in range(2)]
    coordinate_values = coordinate_values[: len(basis)] + [0.0]
    width = 2 * round_to_float(assessment.limits.threshold / scale)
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


def _bound_angles(assessment: Assessment) -> Vector:
    """Bound the same angles without the true vectors: sin θ ≤ residual / gap (Lemma 8)."""
    if not assessment.evidence:
        return []
    is_svd = len(assessment.evidence.sides) == 2
    gram_error = max(side.bound_orthogonality_error() for side in assessment.evidence.sides)
    min_length = sqrt(1 - gram_error) if gram_error < 1 else 0.0
    factor = sqrt(len(assessment.evidence.sides)) * SAFETY_FACTOR
    centers, residuals = assessment.candidate.values, assessment.residuals
    if "values" in assessment.failed_names:  # A wrong value says nothing about its vector.
        centers = [true.estimate for true in assessment.true_values]
        residuals = assessment.evidence.bound_residuals(centers)
    values, width = assessment.spectrum.values, 2 * assessment.limits.threshold
    angles = []
    for index, center, residual in zip(assessment.indices, centers, residuals):
        gap = _bound_gap(values, width, index, abs(center) if is_svd else center, is_svd)
        if gap is None:
            angles.append(0.0)
        elif gap > 0 and min_length:
            sine = factor * round_up_to_float(residual / gap) / min_length
            angles.append(asin(sine) if sine < 1 else MAX_ANGLE)
        else:
            angles.append(MAX_ANGLE)
    return angles


def _bound_gap(
    values: list[Enclosure], width: Fraction, index: int, center: Fraction, is_svd: bool
) -> Fraction | None:
    """Return a lower bound on the distance from `center` to the values outside a cluster.

    The cluster holds the values that are proved to be within `width` of that at `index`. If it
    holds all, return None.
    """
    highest, lowest = values[index].lower + width, values[index].upper - width
    start = bisect_left(values, True, hi=index, key=lambda x: x.upper <= highest)
    stop = bisect_left(values, True, lo=index + 1, key=lambda x: x.lower < lowest)
    gaps = [values[start - 1].lower - center] if start else []
    if stop < len(values):
        gaps.append(center - values[stop].upper)
    elif is_svd and lowest > 0:  # The matrix [[0, A], [Aᵀ, 0]] may have the eigenvalue 0.
        gaps.append(center)
    return min(gaps, default=None)
