"""The verdict on a decomposition: its shape, its order, its measured errors and their cause."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from ..bounds.problems import Problem
from ..measures.accuracy import add_accuracy_table, format_value
from ..measures.assessment import Assessment, Candidate
from ..measures.criteria import Criteria, Limits, round_to_float
from ..measures.explanations import explain_failures
from ..report import Report
from ..results import NonFiniteResultError
from .diagnostician import Diagnostician, Mistakes
from .vector_mistakes import generate_transpositions

# The order that each value of `which` requires.
ORDER_NAMES = {
    "largest": "largest first",
    "smallest": "smallest first",
    "magnitude": "largest in magnitude first",
}


def judge_candidate(
    problem: Problem, candidate: Candidate, criteria: Criteria, mistakes: Mistakes
) -> tuple[Report, Limits | None]:
    """Judge a program's values and vectors. Neither signs nor the basis of a cluster matter.

    Return the report, and the limits that it applied; None if the shape is wrong.
    """
    if shape_error := _describe_shape_error(problem, candidate):
        for causes, sides in generate_transpositions(candidate.sides):
            transposed = Candidate(candidate.values, sides)
            if not _describe_shape_error(problem, transposed):
                report, _ = judge_candidate(problem, transposed, criteria, mistakes)
                return Report(problem=shape_error, causes=causes + report.causes), None
        return Report(problem=shape_error), None

    assessment = sorted_assessment = Assessment(problem, candidate, criteria)
    report = _build_report(assessment)
    order = compute_required_order(candidate.values, criteria.which)
    sorted_candidate = candidate.reorder_pairs(order)
    if sorted_candidate.values != candidate.values:
        report.violations.append("wrong order")
        report.causes.append(_describe_order(candidate.values, criteria.which))
        sorted_assessment = Assessment(problem, sorted_candidate, criteria)

    diagnostician = Diagnostician(sorted_assessment, mistakes, report)
    if sorted_assessment.failed_names:
        diagnostician.report_causes(candidate, order)
    else:
        diagnostician.report_hidden_mismatch()
    limits = assessment.limits
    if limits.allowance:
        error = assessment.max_error
        name = "values" if error == assessment.value_error.upper else "residuals"
        max_excused = criteria.max_excused_error if limits.norm else None
        criteria.report_allowance(report, name, error / limits.scale, max_excused)
    return report, limits


def judge_non_finite_result(
    error: NonFiniteResultError,
    criteria: Criteria,
    max_value: Fraction,
    build_problem: Callable[[], Problem] | None = None,
) -> Report:
    """Return a failure, unless a value within the pass mark of a true one would overflow.

    `max_value` bounds the magnitude of each true value. It is sharp unless `build_problem` is
    given, which is solved only if that bound does not decide.
    """
    precision = criteria.precision
    limit = Fraction(precision.max_finite) / (1 + criteria.relative_threshold)
    if build_problem and max_value > limit:
        max_value = next(build_problem().generate_spectra(None, "largest", False)).max_norm
    if max_value <= limit:
        return Report(problem=str(error))
    return Report(
        limitation=f"the result is not finite, but a true value of magnitude "
        f"{format_value(max_value, 5)} may overflow {precision.name} precision, whose maximum is "
        f"{precision.max_finite:.5g}; rescale the data or use a higher precision"
    )


def _build_report(assessment: Assessment) -> Report:
    problem, candidate, limits = assessment.problem, assessment.candidate, assessment.limits
    report = Report(
        list(assessment.measures),
        values=list(map(round_to_float, candidate.values)),
        checked_count=len(candidate.values),
        value_count=min(problem.vector_lengths),
    )
    if not assessment.failed_names or assessment.is_resolved():
        add_accuracy_table(report, assessment)
    else:
        report.notes.append("the failure was proved without computing the true values")
    explain_failures(report, assessment)
    if assessment.undecided == ["residuals"] and not all(candidate.sides):
        report.limitation = (
            "the residuals are near the pass mark, and depend on the side that was left out: "
            "give both u and vt"
        )
    elif assessment.undecided:
        report.limitation = (
            f"at order {problem.order} the true values could not be enclosed tightly enough to "
            f"decide the measure {assessment.undecided[0]!r}"
        )
    elif _is_vacuous(assessment) and (limits.criteria.min_digits is None or candidate.has_vectors):
        # `min_digits` still judges the values, but nothing would judge the vectors.
        report.limitation = limits.criteria.describe_vacuous_limit(limits.threshold / limits.norm)
    return report


def _is_vacuous(assessment: Assessment) -> bool:
    """Return whether the limits check no digit. An allowance that is not used does not count."""
    limits = assessment.limits
    if limits.allowance and assessment.max_error <= limits.threshold - limits.allowance:
        limits = replace(limits, allowance=Fraction(0))
    return limits.is_vacuous()


def _describe_shape_error(problem: Problem, candidate: Candidate) -> str:
    count, max_count = len(candidate.values), min(problem.vector_lengths)
    if not 0 < count <= max_count:
        return f"there are {count} values, where 1 to {max_count} are possible"
    for side, length in zip(candidate.sides, problem.vector_lengths):
        if not side:
            continue
        if len(side[0]) != length or not count <= len(side) <= length:
            actual = f"{len(side)} vectors of {len(side[0])} entries"
            return f"wrong shape: {actual}, not {count} of {length}"
        # Vectors without a value complete a basis, which they can do only after all the others.
        if count < len(side) and count < min(problem.order, max_count):
            return f"wrong shape: {len(side)} vectors for {count} values"
    return ""


def compute_required_order(values: Sequence[Fraction], which: str) -> list[int]:
    """Return the indices of the values in the order of `which`. Equal values keep their order."""
    keys = [abs(x) for x in values] if which == "magnitude" else values
    return sorted(range(len(keys)), key=keys.__getitem__, reverse=which != "smallest")


def _describe_order(values: list[Fraction], which: str) -> str:
    required = ORDER_NAMES[which]
    if all(x <= y for x, y in pairwise(values)):
        return f"the values are in ascending order, and should come {required}"
    return f"the values are not sorted {required}"
