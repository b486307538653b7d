"""Measuring a candidate decomposition against the criteria, with proved bounds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from math import inf

from ...core.limits import MAX_ORACLE_ORDER
from ..bounds.problems import MAX_DIRECT_PROOF_ORDER, Problem, Sides
from ..bounds.residuals import Evidence
from ..bounds.spectrum import EXACT_ZERO, Enclosure, Spectrum, enclose_maximum
from ..report import Measure
from .criteria import Criteria, Limits, round_to_float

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

    def reorder_pairs(self, order: list[int]) -> Candidate:
        """Return the values and their vectors in this order. Further vectors stay at the end."""
        sides = [side and [side[k] for k in order] + side[len(order) :] for side in self.sides]
        return Candidate([self.values[k] for k in order], sides)


class Assessment:
    """The errors of a candidate of the right shape. Enclosures are tightened until they decide it.

    Without `refine`, a large problem gets only its cheapest enclosure.

    Attributes:
        spectrum, limits: the last enclosure of the true values, and the limits for its least norm.
        evidence, residuals: that on the vectors, and a bound on each residual; None and empty
            without vectors.
        indices, true_values: each given value's true counterpart, and its index in the spectrum.
        errors: each value's distance from it.
        value_error: the largest error of the values.
        measures: those that are decided.
        undecided: the names of the measures whose pass mark lies within the enclosure.
    """

    def __init__(
        self, problem: Problem, candidate: Candidate, criteria: Criteria, refine: bool = True
    ) -> None:
        self.problem = problem
        self.candidate = candidate
        self.criteria = criteria
        self.evidence = None
        if candidate.has_vectors:
            self.evidence = problem.measure_vectors(candidate.sides, len(candidate.values))
        self.residuals = self.evidence.bound_residuals(candidate.values) if self.evidence else []
        are_separated = _has_separated_values(candidate.values)
        for spectrum in problem.generate_spectra(self.evidence, criteria.which, are_separated):
            self._compare_with_spectrum(spectrum)
            self._decide_measures()
            is_too_costly = not refine and problem.order > MAX_DIRECT_PROOF_ORDER
            if is_too_costly or self._is_final():
                break

    def _compare_with_spectrum(self, spectrum: Spectrum) -> None:
        values, which = self.candidate.values, self.criteria.which
        self.spectrum = spectrum
        self.limits = self.criteria.build_limits(spectrum.norm)
        self.indices = select_true_indices(values, which, len(spectrum.values))
        self.true_values = [spectrum.values[index] for index in self.indices]
        self.errors = list(map(Enclosure.bound_distance, self.true_values, values))
        omitted = [_bound_omitted_magnitude(values, spectrum)] if which == "magnitude" else []
        self.value_error = enclose_maximum(self.errors + omitted)

    def _decide_measures(self) -> None:
        """A pass must hold for an error's upper bound and the least norm that is possible.

        A failure must hold for its lower bound and the greatest norm.
        """
        self.measures: list[Measure] = []
        self.undecided: list[str] = []
        criteria, limits, evidence = self.criteria, self.limits, self.evidence
        sides, values = self.candidate.sides, self.candidate.values

        def decide_measure(greatest: Measure, measure_least: Callable[[Limits], Measure]) -> None:
            if greatest.ok:
                self.measures.append(greatest)
            elif (least := measure_least(criteria.build_limits(self.spectrum.max_norm))).ok:
                self.undecided.append(least.name)
            else:
                self.measures.append(least)

        def decide_error(name: str, upper: Fraction, bound_below: Callable[[], Fraction]) -> None:
            decide_measure(
                limits.measure_error(name, upper),
                lambda max_limits: max_limits.measure_error(name, bound_below()),
            )

        decide_error("values", self.value_error.upper, lambda: self.value_error.lower)
        if criteria.min_digits is not None:
            decide_measure(
                criteria.measure_digits(max(self.bound_relative_errors_above(limits))),
                lambda x: criteria.measure_digits(max(self.bound_relative_errors_below(x))),
            )
        if evidence:
            decide_error(
                "residuals",
                max(self.residuals),
                lambda: self.problem.bound_residual_below(sides, evidence, values, self.residuals),
            )
            self.measures.append(measure_orthogonality(sides, evidence, criteria))

    def _is_final(self) -> bool:
        order = self.problem.order
        if order <= MAX_DIRECT_PROOF_ORDER:  # A full proof is cheap, so nothing less sharp will do.
            relative_width = Fraction(self.criteria.precision.ulp) / SHARPNESS
            return not self.undecided and all(
                x.upper - x.lower <= relative_width * abs(x.estimate) for x in self.true_values
            )
        if self.failed_names & VECTOR_MEASURES:
            # The verdict is known. Better enclosures would serve only the diagnosis.
            return order > MAX_ORACLE_ORDER or self.is_resolved()
        if self.undecided == ["residuals"] and self.spectrum.is_norm_sharp():
            return True  # Of a spectrum, only the norm bears on a residual.
        if self.failed_names or self.undecided:
            return bool(self.failed_names)
        # A pass should rely on the allowance only if the error does, and not just its bound.
        mark = self.limits.threshold - self.limits.allowance
        return not self.value_error.lower <= mark < self.value_error.upper

    def bound_relative_errors_above(self, limits: Limits) -> Iterator[Fraction | float]:
        """Bound each error / |true value|, or yield inf. A true 0 is replaced by `limits.scale`."""
        for error, true in zip(self.errors, self.true_values):
            if true.lower > 0:
                yield error.upper / true.lower
            elif true.upper < 0:
                yield error.upper / -true.upper
            else:  # The true value may be zero, or arbitrarily close to it.
                yield inf if true.lower or true.upper else error.upper / limits.scale

    def bound_relative_errors_below(self, limits: Limits) -> Iterator[Fraction]:
        """Yield lower bounds on the same ratios."""
        for error, true in zip(self.errors, self.true_values):
            largest = max(true.upper, -true.lower)
            may_be_zero = true.lower <= 0 <= true.upper
            yield error.lower / (max(largest, limits.scale) if may_be_zero else largest)

    @property
    def max_error(self) -> Fraction:
        """A bound on the error of each value, and on each residual."""
        return max([self.value_error.upper, *self.residuals])

    @property
    def failed_names(self) -> set[str]:
        """The names of the measures that fail."""
        return {measure.name for measure in self.measures if not measure.ok}

    def build_limits(self, criteria: Criteria) -> Limits:
        """Return the limits of other criteria, with this problem's norm and allowance."""
        criteria = replace(criteria, compute_allowance=self.criteria.compute_allowance)
        return criteria.build_limits(self.spectrum.norm)

    def is_resolved(self) -> bool:
        """Return whether each true value is known well enough to compare conventions with it."""
        max_width = 2 * self.limits.threshold
        return all(x.upper - x.lower <= max_width for x in self.true_values)


def _has_separated_values(values: list[Fraction]) -> bool:
    points = sorted([0.0, *map(round_to_float, values)])
    min_gap = MIN_SEPARATION * max(points[-1], -points[0])
    return all(upper - lower > min_gap for lower, upper in pairwise(points))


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
