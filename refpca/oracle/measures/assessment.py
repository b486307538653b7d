"""Measuring a candidate decomposition against the criteria, with proved bounds."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from ...core.limits import MAX_ORACLE_ORDER
from ..bounds.problems import MAX_DIRECT_PROOF_ORDER, Problem, Sides
from ..bounds.residuals import Evidence
from ..bounds.spectrum import EXACT_ZERO, ZERO, Enclosure, Spectrum, enclose_maximum
from ..report import Measure
from .criteria import Criteria, Limits, round_to_float, round_up_to_float

DIGITS_NAME = "relative error"  # The measure that `min_digits` adds.
VECTOR_MEASURES = {"residuals", "orthogonality"}
MIN_SEPARATION = 1e-6  # Relative to the largest value.
SHARPNESS = 32  # A sharp enclosure is this many times narrower than a value's last place.


@dataclass(frozen=True)
class Candidate:
    """Another program's values, and its vectors on each side; None for a side that is not given."""

    values: list[Fraction]
    sides: Sides

    @property
    def has_vectors(self) -> bool:
        """Whether any side is given."""
        return any(self.sides)

    def get_shapes(self) -> list[tuple[int, int]]:
        """Return the number and the length of the vectors on each given side."""
        return [(len(side), len(side[0])) for side in self.sides if side]

    def reorder_pairs(self, order: list[int]) -> Candidate:
        """Return the values and their vectors in this order. Further vectors stay at the end."""
        sides = [side and [side[k] for k in order] + side[len(order) :] for side in self.sides]
        return Candidate([self.values[k] for k in order], sides)


@dataclass(frozen=True)
class Assessment:
    """A candidate's errors, as far as one enclosure of the spectrum decides them.

    Attributes:
        indices: the index in the spectrum of each given value's true counterpart.
        errors: each value's distance from it.
        value_error: the largest error of the values.
        residuals: a bound on each vector's residual; empty without vectors.
        measures: those that are decided.
        undecided: the names of the measures whose pass mark lies within the enclosure.
    """

    spectrum: Spectrum
    limits: Limits
    evidence: Evidence | None
    indices: list[int]
    errors: list[Enclosure]
    value_error: Enclosure
    residuals: list[Fraction]
    measures: list[Measure]
    undecided: list[str]

    @property
    def true_values(self) -> list[Enclosure]:
        """The true counterpart of each given value."""
        return [self.spectrum.values[index] for index in self.indices]

    @property
    def max_error(self) -> Fraction:
        """A bound on the error of each value, and on each residual."""
        return max([self.value_error.upper, *self.residuals])

    @property
    def failed_names(self) -> set[str]:
        """The names of the measures that fail."""
        return {measure.name for measure in self.measures if not measure.ok}

    def is_resolved(self) -> bool:
        """Return whether each true value is known well enough to compare conventions with it."""
        max_width = 2 * self.limits.threshold
        return all(x.upper - x.lower <= max_width for x in self.true_values)


def assess_candidate(
    problem: Problem, candidate: Candidate, criteria: Criteria, refine: bool = True
) -> Assessment:
    """Measure a candidate of the right shape, tightening the enclosures until they decide it.

    Without `refine`, a large problem gets only its cheapest enclosure.
    """
    evidence = None
    if candidate.has_vectors:
        evidence = problem.measure_vectors(candidate.sides, len(candidate.values))
    residuals = evidence.bound_residuals(candidate.values) if evidence else []
    are_separated = _has_separated_values(candidate.values)
    for spectrum in problem.generate_spectra(evidence, criteria.which, are_separated):
        limits = criteria.build_limits(spectrum.norm)
        assessment = _compare_with_spectrum(
            problem, candidate, evidence, residuals, spectrum, limits
        )
        is_too_costly = not refine and problem.order > MAX_DIRECT_PROOF_ORDER
        if is_too_costly or _is_final(assessment, problem.order):
            break
    return assessment


def _has_separated_values(values: list[Fraction]) -> bool:
    points = sorted([0.0, *map(round_to_float, values)])
    min_gap = MIN_SEPARATION * max(points[-1], -points[0])
    return all(upper - lower > min_gap for lower, upper in pairwise(points))


def _is_final(assessment: Assessment, order: int) -> bool:
    if order <= MAX_DIRECT_PROOF_ORDER:  # A full proof is cheap, so nothing less sharp will do.
        relative_width = Fraction(assessment.limits.criteria.precision.ulp) / SHARPNESS
        return not assessment.undecided and all(
            x.upper - x.lower <= relative_width * abs(x.estimate) for x in assessment.true_values
        )
    if assessment.failed_names & VECTOR_MEASURES:
        # The verdict is known. Better enclosures would serve only the diagnosis.
        return order > MAX_ORACLE_ORDER or assessment.is_resolved()
    if assessment.undecided == ["residuals"] and assessment.spectrum.is_norm_sharp():
        return True  # Of a spectrum, only the norm bears on a residual.
    if assessment.failed_names or assessment.undecided:
        return bool(assessment.failed_names)
    # A pass should rely on the allowance only if the error does, and not just its bound.
    mark = assessment.limits.threshold - assessment.limits.allowance
    return not assessment.value_error.lower <= mark < assessment.value_error.upper


def _compare_with_spectrum(
    problem: Problem,
    candidate: Candidate,
    evidence: Evidence | None,
    residuals: list[Fraction],
    spectrum: Spectrum,
    limits: Limits,
) -> Assessment:
    values, criteria = candidate.values, limits.criteria
    indices = select_true_indices(values, criteria.which, len(spectrum.values))
    true_values = [spectrum.values[index] for index in indices]
    errors = list(map(Enclosure.bound_distance, true_values, values))
    value_error = enclose_maximum(errors)
    if criteria.which == "magnitude":
        value_error = enclose_maximum([value_error, _bound_omitted_magnitude(values, spectrum)])

    # A pass must hold for the least norm that is possible, and a failure for the greatest.
    max_limits = criteria.build_limits(spectrum.max_norm)

    def decide_error(name: str, lower: Fraction, upper: Fraction) -> Measure | None:
        return _decide_measure(
            max_limits.measure_error(name, lower), limits.measure_error(name, upper)
        )

    decisions = {"values": decide_error("values", value_error.lower, value_error.upper)}
    if criteria.min_digits is not None:
        decisions[DIGITS_NAME] = _decide_digits(
            errors, true_values, (limits.scale, max_limits.scale), criteria.min_digits
        )
    if evidence:
        lower = upper = max(residuals)
        if upper > limits.threshold:
            lower = problem.bound_residual_below(candidate.sides, evidence, values, residuals)
        decisions["residuals"] = decide_error("residuals", lower, upper)
        decisions["orthogonality"] = measure_orthogonality(candidate.sides, evidence, criteria)
    measures = [measure for measure in decisions.values() if measure]
    undecided = [name for name, measure in decisions.items() if not measure]
    return Assessment(
        spectrum, limits, evidence, indices, errors, value_error, residuals, measures, undecided
    )


def _decide_measure(least: Measure, greatest: Measure | None) -> Measure | None:
    """Return the upper bound's measure if it passes, the lower bound's if it fails, or None."""
    if greatest and greatest.ok:
        return greatest
    return None if least.ok else least


def measure_orthogonality(sides: Sides, evidence: Evidence, criteria: Criteria) -> Measure:
    """Return the measure of the orthogonality of the given sides."""
    given_sets = [vectors for vectors, side in zip(evidence.sides, sides) if side]
    if criteria.precision.is_storage_only:  # Rounding bounds each entry, but not a row's sum.
        error = max(vectors.bound_inner_product_error() for vectors in given_sets)
    else:
        error = max(vectors.bound_orthogonality_error() for vectors in given_sets)
    return criteria.measure_relative_error("orthogonality", error)


def select_true_indices(values: list[Fraction], which: str, total_count: int) -> list[int]:
    """Return the index of each value's counterpart among `total_count` values, largest first.

    By magnitude, the non-negative values count from the top and the negative ones from the bottom.

    >>> select_true_indices([-7, 5, -2], "magnitude", 10)
    [9, 0, 8]
    """
    from_top, from_bottom = iter(range(total_count)), reversed(range(total_count))
    return [
        next(from_bottom if which == "smallest" or (which == "magnitude" and x < 0) else from_top)
        for x in values
    ]


def _bound_omitted_magnitude(values: list[Fraction], spectrum: Spectrum) -> Enclosure:
    """Enclose by how much a value that was not given exceeds a given one in magnitude."""
    negative_count = sum(x < 0 for x in values)
    omitted = spectrum.values[len(values) - negative_count : len(spectrum.values) - negative_count]
    if not omitted:
        return EXACT_ZERO
    top, bottom, least = omitted[0], omitted[-1], min(map(abs, values))
    return Enclosure(
        max(top.lower, -bottom.upper) - least,
        max(top.upper, -bottom.lower) - least,
        max(top.estimate, -bottom.estimate) - least,
    )


def bound_relative_error(
    error: Enclosure, true: Enclosure, scale: Fraction
) -> tuple[Fraction, Fraction | None]:
    """Return bounds on error / |true|; None for no upper bound. A true 0 is replaced by `scale`."""
    largest, smallest = max(true.upper, -true.lower), max(true.lower, -true.upper)
    if not largest:
        return error.lower / scale, error.upper / scale
    if smallest <= 0:  # The true value may be zero, or arbitrarily close to it.
        return error.lower / max(largest, scale), None
    return error.lower / largest, error.upper / smallest


def _decide_digits(
    errors: list[Enclosure],
    true_values: list[Enclosure],
    scales: tuple[Fraction, Fraction],
    min_digits: float,
) -> Measure | None:
    """As `_decide_measure`, for the worst relative error of a value. `scales` enclose ‖A‖."""
    pairs = list(zip(errors, true_values))
    lower = max(bound_relative_error(*pair, scales[1])[0] for pair in pairs)
    uppers = [bound_relative_error(*pair, scales[0])[1] for pair in pairs]
    greatest = None
    if None not in uppers:
        greatest = measure_relative_accuracy(max(filter(None, uppers), default=ZERO), min_digits)
    return _decide_measure(measure_relative_accuracy(lower, min_digits), greatest)


def measure_relative_accuracy(relative_error: Fraction, min_digits: float) -> Measure:
    """Return the measure that `min_digits` adds: the worst relative error of a value."""
    return Measure(DIGITS_NAME, round_up_to_float(relative_error), 10.0**-min_digits)
