"""Naming the cause of a failure: undo each known mistake, and see whether the result then passes.

A cause is named only if it explains the result far better than every other that was tried.
"""

__lazy_modules__ = ["refpca.oracle.diagnosis.number_formats"]

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

from ...core.complex_numbers import flatten_vector
from ..bounds.problems import Problem, Sides
from ..bounds.residuals import Evidence
from ..measures.assessment import VECTOR_MEASURES, Assessment, Candidate, measure_orthogonality
from ..measures.criteria import DIGITS_NAME, Criteria, Limits, round_to_float
from ..report import Report
from .conventions import (
    SEPARATION,
    Fit,
    ValueConvention,
    detect_constant_factor,
    generate_fits,
    select_best_fits,
)
from .number_formats import detect_number_formats
from .vector_mistakes import SCREENING_COUNT, generate_repairs

NULL_VECTOR_CAUSE = (
    "only the null components, whose values are 0, are arbitrary: make them unit null vectors "
    "orthogonal to the others, or leave them out"
)

# The cause to name if the program solved another problem, that problem, and its criteria.
type Rival = tuple[str, Problem, Criteria]


@dataclass(frozen=True)
class Mistakes:
    """The mistakes that are known for a task.

    Attributes:
        list_conventions: returns other ways to report the values.
        generate_rivals: yields other problems. If it is given a threshold, it may leave out those
            whose values differ from the given ones by more than that.
        explain_error_size: names causes from the size of an error that nothing else explains.
    """

    list_conventions: Callable[[], list[ValueConvention]]
    generate_rivals: Callable[[Fraction | None], Iterable[Rival]]
    explain_error_size: Callable[[Assessment], list[str]] = lambda assessment: []


class Diagnostician:
    """Adds causes to the `report` on an assessed candidate, whose values are in the right order."""

    def __init__(self, assessment: Assessment, mistakes: Mistakes, report: Report) -> None:
        self.assessment = assessment
        self.mistakes = mistakes
        self.report = report
        self.candidate = assessment.candidate
        self.criteria = assessment.criteria
        # The relative error that no explanation can improve on by the factor SEPARATION.
        self.noise_level = Fraction(SEPARATION * self.criteria.precision.ulp)
        self._rivals: dict[Fraction | None, list[tuple[str, Assessment]]] = {}

    def report_hidden_mismatch(self) -> None:
        """For a candidate within the limits: fail the report if a mismatch fits it far better.

        A 16-bit format has too few digits for that. Its report becomes inconclusive if the values
        are a rounded mistake, but no rounded truth.
        """
        criteria, limits, precision = self.criteria, self.assessment.limits, self.criteria.precision
        noise = self.noise_level * limits.scale
        if precision.is_storage_only:
            tolerance = precision.ulp / 2 + float(criteria.arithmetic_error)
            criteria = replace(criteria, tolerance=max(tolerance, criteria.tolerance or 0))
            noise = criteria.build_limits(limits.norm).threshold
        if self.assessment.value_error.estimate <= noise:
            return
        explanations = [fit.causes for fit in self._fit_values(criteria, limits.threshold)]
        if not explanations or [] in explanations:  # The truth itself is among the best.
            return
        if not precision.is_storage_only:
            self.report.violations.append("another convention fits far better than the true result")
            self._report_explanations(explanations)
        elif self.report.ok:
            reason = f"{precision.name} precision cannot tell rounding from a mistake"
            self.report.limitation = f"{reason}: {_format_alternatives(explanations)}"

    def report_causes(self, original: Candidate, order: list[int]) -> None:
        """Explain a failure. The candidate is `original`, with its pairs put in this `order`."""
        assessment, causes = self.assessment, self.report.causes
        has_true_pairs = self.candidate.has_vectors and "residuals" not in assessment.undecided
        if has_true_pairs and assessment.failed_names == {"values"}:  # No convention is at fault.
            causes += _describe_symptoms(assessment)
        elif self._are_only_null_vectors_wrong():
            causes.append(NULL_VECTOR_CAUSE)
        elif any(explanations := self._find_explanations(original, order)):
            self._report_explanations(explanations)
        else:
            causes += self.mistakes.explain_error_size(assessment) or _describe_symptoms(assessment)

    def _report_explanations(self, explanations: list[list[str]]) -> None:
        """Report the causes that all the explanations share, and list the others in a note."""
        shared = [x for x in explanations[0] if all(x in causes for causes in explanations)]
        self.report.causes += shared
        others = [[x for x in causes if x not in shared] for causes in explanations]
        if alternatives := _format_alternatives(others):
            self.report.notes.append(f"these causes fit equally well: {alternatives}")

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
        evidence = assessment.problem.measure_vectors(sides, len(kept))
        return _are_accurate(sides, evidence, [values[k] for k in kept], assessment.limits)

    def _find_explanations(self, original: Candidate, order: list[int]) -> list[list[str]]:
        """Return the lists of causes that explain the result equally well.

        If none explains the vectors too, they are those of the first format that fits the values.
        """
        values = list(map(round_to_float, self.candidate.values))
        vectors = [flatten_vector(vector) for side in self.candidate.sides for vector in side or ()]
        formats = detect_number_formats(values, vectors, self.criteria)
        partial: list[list[str]] = []
        for format_causes, value_criteria, vector_criteria in formats:
            fits = self._fit_values(value_criteria, None)
            complete = [
                fit.causes + causes + format_causes
                for fit in fits
                if (causes := self._find_repair(fit, vector_criteria, original, order)) is not None
            ]
            if complete:
                return complete
            partial = partial or [fit.causes for fit in fits]
        return partial

    def _fit_values(self, criteria: Criteria, threshold: Fraction | None) -> list[Fit]:
        """Return the best explanations of the values. `threshold` is that of `generate_rivals`."""
        assessment, conventions = self.assessment, self.mistakes.list_conventions()
        fits: list[Fit] = []
        if assessment.is_resolved():
            fits += generate_fits([], assessment, conventions, criteria)
        if any(fit.error <= self.noise_level for fit in fits):
            # No rival can fit far better, but one that matches the values as given would tie.
            threshold = assessment.limits.threshold
        if threshold not in self._rivals:
            self._rivals[threshold] = [
                (cause, Assessment(problem, self.candidate, rival_criteria, refine=False))
                for cause, problem, rival_criteria in self.mistakes.generate_rivals(threshold)
            ]
        for cause, rival in self._rivals[threshold]:
            if rival.is_resolved():
                fits += generate_fits([cause], rival, conventions, criteria)
        if fits:
            return select_best_fits(fits)
        if not assessment.is_resolved():  # Only a repair of the vectors can be tested.
            return [Fit([], self.candidate.values, Fraction(1), assessment)]
        if _has_skipped_value(assessment):
            return []
        factors = detect_constant_factor(assessment, assessment.build_limits(criteria))
        return list(generate_fits([], assessment, factors, criteria))

    def _find_repair(
        self, fit: Fit, criteria: Criteria, original: Candidate, order: list[int]
    ) -> list[str] | None:
        """Return the causes whose repair makes the vectors pass, or None if there are none."""
        limits, evidence = fit.target.build_limits(criteria), fit.target.evidence
        if not evidence or _are_accurate(self.candidate.sides, evidence, fit.values, limits):
            return []  # The usual case, for which the vectors need not be measured again.

        def is_accurate(sides: Sides, count: int) -> bool:
            evidence = fit.target.problem.measure_vectors(sides, count)
            return _are_accurate(sides, evidence, fit.values, limits)

        count = len(fit.values)
        for causes, sides in generate_repairs(original, order, fit.values):
            screened = [side and side[:SCREENING_COUNT] for side in sides]
            if is_accurate(screened, min(count, SCREENING_COUNT)) and is_accurate(sides, count):
                return causes
        return None


def _format_alternatives(explanations: list[list[str]]) -> str:
    return "; or ".join(", and ".join(causes) for causes in explanations if causes)


def _are_accurate(sides: Sides, evidence: Evidence, values: list[Fraction], limits: Limits) -> bool:
    is_orthogonal = measure_orthogonality(sides, evidence, limits.criteria).ok
    return is_orthogonal and max(evidence.bound_residuals(values)) <= limits.threshold


def _has_skipped_value(assessment: Assessment) -> bool:
    """Return whether the values fail only because they are true ones other than the leading."""
    if assessment.failed_names - {DIGITS_NAME} != {"values"}:
        return False
    if assessment.evidence:
        # Small residuals put each value near a true one, so a distant one is another's counterpart.
        return assessment.value_error.lower > 2 * sum(assessment.residuals)
    threshold = assessment.limits.threshold
    values, true_values = assessment.candidate.values, assessment.spectrum.values
    if len(values) == len(true_values) or max(map(abs, values)) <= threshold:
        return False
    remaining = iter(true_values)  # Each true value is matched at most once.
    return all(
        any(true.bound_distance(x).upper <= threshold for true in remaining)
        for x in sorted(values, reverse=True)
    )


def _describe_symptoms(assessment: Assessment) -> list[str]:
    """Return what follows from which measures fail, if only one does."""
    failed_names = assessment.failed_names
    if _has_skipped_value(assessment):
        return ["a component was skipped: these are true ones, but not the leading ones"]
    if failed_names == {"orthogonality"}:
        return ["the vectors lost orthogonality, as can happen among equal or close values"]
    if failed_names == {"residuals"} and "values" not in assessment.undecided:
        return [
            "the values are right, but the vectors are inaccurate or paired with the wrong ones"
        ]
    return []
