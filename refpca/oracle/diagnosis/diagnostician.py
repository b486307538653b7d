"""Naming the cause of a failure: undo each known mistake, and see whether the result then passes.

A cause is named only if it explains the result far better than every other that was tried.
"""

__lazy_modules__ = ["refpca.oracle.diagnosis.number_formats"]

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product
from math import hypot, isclose

from ...core.complex_numbers import flatten_vector
from ...core.types import Matrix, Vector
from ...linalg.vectors import transpose_matrix
from ..bounds.problems import Problem, Sides
from ..bounds.residuals import Evidence
from ..measures.assessment import (
    DIGITS_NAME,
    VECTOR_MEASURES,
    Assessment,
    Candidate,
    assess_candidate,
    measure_orthogonality,
)
from ..measures.criteria import Criteria, Limits, round_to_float
from ..report import Report
from .complex_mistakes import LENGTH_CAUSE, generate_conjugations, has_unconjugated_norms
from .conventions import (
    SEPARATION,
    Fit,
    ValueConvention,
    detect_constant_factor,
    generate_fits,
    select_best_fits,
)
from .number_formats import NumberFormat, detect_number_formats

SCREENING_COUNT = 2  # A repair is tried on this many vectors before it is tried on all.
NULL_VECTOR_CAUSE = (
    "only the null components, whose values are 0, are arbitrary: make them unit null vectors "
    "orthogonal to the others, or leave them out"
)


@dataclass(frozen=True)
class Rival:
    """Another problem that the program may have solved, with the cause to name if it did."""

    cause: str
    problem: Problem
    criteria: Criteria


@dataclass(frozen=True)
class Mistakes:
    """The mistakes that are known for a task.

    Attributes:
        list_conventions: returns other ways to report the values.
        generate_rivals: yields other problems. If it is given a threshold, it may leave out those
            whose values differ from the given ones by more than that.
        explain_error_size: names causes from the size of an error that nothing else explains.
    """

    list_conventions: Callable[[], list[ValueConvention]] = list
    generate_rivals: Callable[[Fraction | None], Iterable[Rival]] = lambda threshold: ()
    explain_error_size: Callable[[Candidate, Assessment], list[str]] = lambda *_: []


@dataclass(frozen=True)
class Target:
    """A problem, with the estimates of its values that correspond to the candidate's."""

    rival: Rival
    expected: list[Fraction]
    norm: Fraction


@dataclass(frozen=True)
class TargetFit(Fit):
    """A fit to the values of `target`."""

    target: Target


@dataclass(frozen=True)
class Diagnosis:
    """The `causes` that together explain a result, or the `alternatives` that do so equally."""

    causes: list[str] = field(default_factory=list)
    alternatives: list[str] = field(default_factory=list)

    @classmethod
    def combine_tied_fits(cls, fits: Iterable[Fit]) -> Diagnosis:
        """Return the causes that all the fits share, and the others as alternatives."""
        cause_lists = [fit.causes for fit in fits]
        shared = [x for x in cause_lists[0] if all(x in causes for causes in cause_lists)]
        remainders = [[x for x in causes if x not in shared] for causes in cause_lists]
        return cls(shared, [", and ".join(causes) for causes in remainders if causes])

    def add_to_report(self, report: Report) -> None:
        """Add the causes to `report`, and a note that lists any alternatives."""
        report.causes += self.causes
        if self.alternatives:
            report.notes.append("these causes fit equally well: " + "; or ".join(self.alternatives))


class Diagnostician:
    """The search for causes of one assessed candidate, whose values are in the required order."""

    def __init__(
        self, problem: Problem, candidate: Candidate, assessment: Assessment, mistakes: Mistakes
    ) -> None:
        self.candidate = candidate
        self.assessment = assessment
        self.mistakes = mistakes
        self.criteria = assessment.limits.criteria
        self.target = self._build_target(Rival("", problem, self.criteria), assessment)
        self._rival_targets: dict[Fraction | None, list[Target]] = {}

    def report_hidden_mismatch(self, report: Report) -> None:
        """For a candidate within the limits: fail `report` if a mismatch fits it far better."""
        if self.criteria.precision.is_storage_only:
            self._report_ambiguity(report)
            return
        limits = self.assessment.limits
        if self.assessment.value_error.estimate <= self._compute_noise_level() * limits.scale:
            return
        declared = NumberFormat("", self.criteria, self.criteria)
        fits = self._fit_values(declared, limits.threshold)
        if fits and all(fit.causes for fit in fits):  # The truth itself is not among the best.
            report.violations.append("another convention fits far better than the true result")
            Diagnosis.combine_tied_fits(fits).add_to_report(report)

    def _report_ambiguity(self, report: Report) -> None:
        """Make `report` inconclusive if the values are a rounded mistake, but no rounded truth.

        A 16-bit format has too few digits for one explanation to fit far better than another.
        """
        criteria, limits = self.criteria, self.assessment.limits
        tolerance = criteria.precision.ulp / 2 + float(criteria.arithmetic_error)
        rounded = replace(criteria, tolerance=max(tolerance, criteria.tolerance or 0))
        if self.assessment.value_error.estimate <= rounded.build_limits(limits.norm).threshold:
            return
        fits = self._fit_values(NumberFormat("", rounded, rounded), limits.threshold)
        if report.ok and fits and all(fit.causes for fit in fits):
            mistakes = "; or ".join(", and ".join(fit.causes) for fit in fits)
            name = criteria.precision.name
            report.limitation = f"{name} precision cannot tell rounding from a mistake: {mistakes}"

    def find_causes(self, original: Candidate, order: list[int]) -> Diagnosis:
        """Explain a failure. The candidate is `original`, with its pairs put in this `order`."""
        candidate = self.candidate
        if (
            candidate.has_vectors
            and self.assessment.failed_names == {"values"}
            and "residuals" not in self.assessment.undecided
        ):
            # Each pair is a true one, so no convention is at fault.
            return Diagnosis(_describe_symptoms(candidate, self.assessment))
        if self._are_only_null_vectors_wrong():
            return Diagnosis([NULL_VECTOR_CAUSE])
        values = list(map(round_to_float, candidate.values))
        vectors = [flatten_vector(vector) for side in candidate.sides for vector in side or ()]
        diagnosis = None
        for number_format in detect_number_formats(values, vectors, self.criteria):
            format_causes = [number_format.cause] if number_format.cause else []
            fits = self._fit_values(number_format, None)
            repairs = [
                self._find_vector_repair(fit, number_format, original, order) for fit in fits
            ]
            complete = [
                Fit(fit.causes + causes + format_causes, fit.values, fit.error)
                for fit, causes in zip(fits, repairs)
                if causes is not None
            ]
            if complete:
                diagnosis = Diagnosis.combine_tied_fits(complete)
                break
            if fits and diagnosis is None:  # Unless a later format explains the vectors too.
                diagnosis = Diagnosis.combine_tied_fits(fits)
        if diagnosis and (diagnosis.causes or diagnosis.alternatives):
            return diagnosis
        causes = self.mistakes.explain_error_size(candidate, self.assessment)
        return Diagnosis(causes or _describe_symptoms(candidate, self.assessment))

    def _are_only_null_vectors_wrong(self) -> bool:
        """Return whether the values pass, and so do the vectors of all that differ from zero."""
        assessment, values = self.assessment, self.candidate.values
        failed_names = assessment.failed_names
        if not failed_names or failed_names - VECTOR_MEASURES or "values" in assessment.undecided:
            return False
        kept = [k for k, x in enumerate(values) if abs(x) > assessment.limits.threshold]
        if not 0 < len(kept) < len(values):
            return False
        sides = [side and [side[k] for k in kept] for side in self.candidate.sides]
        evidence = self.target.rival.problem.measure_vectors(sides, len(kept))
        return _are_accurate(sides, evidence, [values[k] for k in kept], assessment.limits)

    def _compute_noise_level(self) -> Fraction:
        """Return the relative error that no explanation can improve on by the factor SEPARATION."""
        return SEPARATION * Fraction(self.criteria.precision.ulp)

    def _build_target(self, rival: Rival, assessment: Assessment) -> Target:
        expected = [true.estimate for true in assessment.true_values]
        return Target(rival, expected, assessment.spectrum.norm)

    def _get_rival_targets(self, threshold: Fraction | None) -> list[Target]:
        if threshold not in self._rival_targets:
            targets = []
            for rival in self.mistakes.generate_rivals(threshold):
                assessment = assess_candidate(rival.problem, self.candidate, rival.criteria, False)
                if assessment.is_resolved():
                    targets.append(self._build_target(rival, assessment))
            self._rival_targets[threshold] = targets
        return self._rival_targets[threshold]

    def _fit_values(
        self, number_format: NumberFormat, threshold: Fraction | None
    ) -> list[TargetFit]:
        """Return the best explanations of the values. `threshold` is that of `generate_rivals`."""
        values, conventions = self.candidate.values, self.mistakes.list_conventions()
        criteria = number_format.value_criteria
        fits = []
        if self.assessment.is_resolved():
            fits = self._fit_target(self.target, conventions, criteria)
        if any(fit.error <= self._compute_noise_level() for fit in fits):
            # No rival can fit far better, but one that matches the values as given would tie.
            threshold = self.assessment.limits.threshold
        for target in self._get_rival_targets(threshold):
            fits += self._fit_target(target, conventions, criteria)
        if fits:
            return select_best_fits(fits)
        if not self.assessment.is_resolved():  # Only a repair of the vectors can be tested.
            return [TargetFit([], values, Fraction(1), self.target)]
        if _has_skipped_value(self.candidate, self.assessment):
            return []
        limits = criteria.build_limits(self.target.norm)
        factors = detect_constant_factor(values, self.target.expected, limits)
        return self._fit_target(self.target, factors, criteria)

    def _fit_target(
        self, target: Target, conventions: list[ValueConvention], criteria: Criteria
    ) -> list[TargetFit]:
        limits = _apply_rival_allowance(criteria, target.rival).build_limits(target.norm)
        if limits.is_vacuous():  # Such limits would accept any explanation.
            return []
        if not target.norm:  # Any convention that shrinks the values would fit a zero matrix.
            conventions = []
        causes = [target.rival.cause] if target.rival.cause else []
        return [
            TargetFit(causes + fit.causes, fit.values, fit.error, target)
            for fit in generate_fits(self.candidate.values, target.expected, conventions, limits)
        ]

    def _find_vector_repair(
        self, fit: TargetFit, number_format: NumberFormat, original: Candidate, order: list[int]
    ) -> list[str] | None:
        """Return the causes whose repair makes the vectors pass, or None if there are none."""
        if not self.candidate.has_vectors:
            return []
        rival = fit.target.rival
        criteria = _apply_rival_allowance(number_format.vector_criteria, rival)
        limits = criteria.build_limits(fit.target.norm)

        def is_accurate(sides: Sides, evidence: Evidence) -> bool:
            return _are_accurate(sides, evidence, fit.values, limits)

        count = len(fit.values)
        evidence = self.assessment.evidence
        if evidence and fit.target is self.target and is_accurate(self.candidate.sides, evidence):
            return []  # The usual case, for which the vectors need not be measured again.
        for causes, sides in _generate_repairs(original, order, fit.values):
            screened = [side and side[:SCREENING_COUNT] for side in sides]
            trials = (screened, min(count, SCREENING_COUNT)), (sides, count)
            if all(is_accurate(x, rival.problem.measure_vectors(x, k)) for x, k in trials):
                return causes
        return None


def _are_accurate(sides: Sides, evidence: Evidence, values: list[Fraction], limits: Limits) -> bool:
    is_orthogonal = measure_orthogonality(sides, evidence, limits.criteria).ok
    return is_orthogonal and max(evidence.bound_residuals(values)) <= limits.threshold


def _apply_rival_allowance(criteria: Criteria, rival: Rival) -> Criteria:
    return replace(criteria, compute_allowance=rival.criteria.compute_allowance)


def generate_transpositions(candidate: Candidate) -> Iterator[tuple[list[str], Candidate]]:
    """Yield the candidate as given, then with each combination of its sides transposed."""
    causes = ["u is transposed", "vt is transposed"]
    if len(candidate.sides) == 1:
        causes = ["the vectors are transposed: each should be a row, not a column"]
    choices: list[list[tuple[list[str], Matrix | None]]] = [
        [([], side), ([cause], transpose_matrix(side))] if side else [([], side)]
        for cause, side in zip(causes, candidate.sides)
    ]
    for choice in product(*choices):
        named = [cause for side_causes, _ in choice for cause in side_causes]
        yield named, Candidate(candidate.values, [side for _, side in choice])


def _generate_repairs(
    candidate: Candidate, order: list[int], variances: list[Fraction]
) -> Iterator[tuple[list[str], Sides]]:
    """Yield the vectors in this order, with each transposition, conjugation and scaling undone."""
    for causes, transposed in generate_transpositions(candidate):
        if transposed.get_shapes() != candidate.get_shapes():
            continue
        for conjugations, sides in generate_conjugations(transposed.reorder_pairs(order).sides):
            yield causes + conjugations, sides
            scaled = [side and list(map(_scale_to_unit_length, side)) for side in sides]
            yield [*causes, *conjugations, _describe_lengths(sides, variances)], scaled


def _scale_to_unit_length(vector: Vector) -> Vector:
    length = hypot(*flatten_vector(vector)) or 1.0
    return [x / length for x in vector]


def _describe_lengths(sides: Sides, variances: list[Fraction]) -> str:
    """Return the cause of vectors that are right apart from their lengths."""
    leading = [side for side in sides if side][-1][:SCREENING_COUNT]
    pairs = zip([hypot(*flatten_vector(v)) for v in leading], map(round_to_float, variances))
    if len(sides) == 1 and all(isclose(x * x, value, rel_tol=1e-3) for x, value in pairs):
        return "these are loadings (vectors times √variance), not unit vectors"
    if has_unconjugated_norms(sides):
        return LENGTH_CAUSE
    return "the vectors do not have unit length"


def _has_skipped_value(candidate: Candidate, assessment: Assessment) -> bool:
    """Return whether the values fail only because they are true ones other than the leading."""
    if assessment.failed_names - {DIGITS_NAME} != {"values"}:
        return False
    if assessment.evidence:
        # Small residuals put each value near a true one, so a distant one is another's counterpart.
        return assessment.value_error.lower > 2 * sum(assessment.residuals)
    threshold = assessment.limits.threshold
    true_values = assessment.spectrum.values
    if len(candidate.values) == len(true_values) or max(map(abs, candidate.values)) <= threshold:
        return False
    remaining = iter(true_values)  # Each true value is matched at most once.
    return all(
        any(true.bound_distance(x).upper <= threshold for true in remaining)
        for x in sorted(candidate.values, reverse=True)
    )


def _describe_symptoms(candidate: Candidate, assessment: Assessment) -> list[str]:
    """Return what follows from which measures fail, if only one does."""
    failed_names = assessment.failed_names
    if _has_skipped_value(candidate, assessment):
        return ["a component was skipped: these are true ones, but not the leading ones"]
    if failed_names == {"orthogonality"}:
        return ["the vectors lost orthogonality, as can happen among equal or close values"]
    if failed_names == {"residuals"} and "values" not in assessment.undecided:
        return [
            "the values are right, but the vectors are inaccurate or paired with the wrong ones"
        ]
    return []
