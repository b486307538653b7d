"""The verdict on a decomposition: its shape, its order, its measured errors and their cause."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from ..bounds.problems import Problem
from ..measures.accuracy import add_accuracy_table
from ..measures.assessment import Assessment, Candidate, assess_candidate
from ..measures.criteria import Criteria, Limits, round_to_float
from ..measures.explanations import explain_failures
from ..report import Report
from .diagnostician import Diagnostician, Mistakes, generate_transpositions

# The order that each value of `which` requires.
ORDER_NAMES = {
    "largest": "largest first",
    "smallest": "smallest first",
    "magnitude": "largest in magnitude first",
}


@dataclass(frozen=True)
class Verdict:
    """A report, and the limits that it applied; None if the result could not be measured."""

    report: Report
    limits: Limits | None


def judge_candidate(
    problem: Problem, candidate: Candidate, criteria: Criteria, mistakes: Mistakes
) -> Verdict:
    """Judge a program's values and vectors. Neither signs nor the basis of a cluster matter."""
    if shape_error := _describe_shape_error(problem, candidate):
        causes = _explain_shape_error(problem, candidate, criteria, mistakes)
        return Verdict(Report(problem=shape_error, causes=causes), None)

    assessment = assess_candidate(problem, candidate, criteria)
    report = _build_report(problem, candidate, assessment)
    order = compute_required_order(candidate.values, criteria.which)
    sorted_candidate = candidate.reorder_pairs(order)
    if sorted_candidate.values != candidate.values:
        report.violations.append("wrong order")
        report.causes.append(_describe_order(candidate.values, criteria.which))
        sorted_assessment = assess_candidate(problem, sorted_candidate, criteria)
    else:
        sorted_assessment = assessment

    diagnostician = Diagnostician(problem, sorted_candidate, sorted_assessment, mistakes)
    if sorted_assessment.failed_names:
        diagnostician.find_causes(candidate, order).add_to_report(report)
    else:
        diagnostician.report_hidden_mismatch(report)
    limits = assessment.limits
    error = assessment.max_error
    name = "values" if error == assessment.value_error.upper else "residuals"
    max_excused = criteria.max_excused_error if limits.norm else None
    criteria.report_allowance(report, name, error / limits.scale, max_excused)
    return Verdict(report, limits)


def _build_report(problem: Problem, candidate: Candidate, assessment: Assessment) -> Report:
    report = Report(
        list(assessment.measures),
        values=list(map(round_to_float, candidate.values)),
        checked_count=len(candidate.values),
        value_count=min(problem.vector_lengths),
    )
    limits = assessment.limits
    if not assessment.failed_names or assessment.is_resolved():
        add_accuracy_table(report, candidate, assessment)
    else:
        report.notes.append("the failure was proved without computing the true values")
    explain_failures(report, candidate, assessment)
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
        report.limitation = describe_vacuous_limit(limits.threshold / limits.norm, limits.criteria)
    return report


def _is_vacuous(assessment: Assessment) -> bool:
    """Return whether the limits check no digit. An allowance that is not used does not count."""
    bare_limits = replace(assessment.limits, allowance=Fraction(0))
    is_used = assessment.max_error > bare_limits.threshold
    return (assessment.limits if is_used else bare_limits).is_vacuous()


def describe_vacuous_limit(ratio: Fraction | float, criteria: Criteria) -> str:
    """Return why nothing can be checked, if errors of this ratio to the values must be allowed."""
    return (
        f"nothing can be checked: in {criteria.precision.name} precision, centering, storing or "
        f"underflow alone may change the values by {float(min(ratio, 10**300)):.2g} times their "
        "size; subtract the offset, rescale the data or use a higher precision"
    )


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


def _explain_shape_error(
    problem: Problem, candidate: Candidate, criteria: Criteria, mistakes: Mistakes
) -> list[str]:
    for causes, transposed in generate_transpositions(candidate):
        if not _describe_shape_error(problem, transposed):
            report = judge_candidate(problem, transposed, criteria, mistakes).report
            return causes + report.causes
    return []


def compute_required_order(values: Sequence[Fraction], which: str) -> list[int]:
    """Return the indices of the values in the order of `which`. Equal values keep their order."""
    keys = [abs(x) for x in values] if which == "magnitude" else values
    return sorted(range(len(keys)), key=keys.__getitem__, reverse=which != "smallest")


def _describe_order(values: list[Fraction], which: str) -> str:
    required = ORDER_NAMES[which]
    if all(x <= y for x, y in pairwise(values)):
        return f"the values are in ascending order, and should come {required}"
    return f"the values are not sorted {required}"
