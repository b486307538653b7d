"""A fuzzing run: many cases, reduced to a few findings with small inputs."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from math import inf
from time import monotonic

from ...core.parameters import validate_integer
from ...core.types import Parameter
from ..conformance.baseline import Baseline, FilePath, read_baseline
from ..conformance.case import Case, FailureKind, Outcome
from ..conformance.findings import Finding, group_findings, identify_symptom
from ..conformance.options import CaseOptions, EmptyDomainError
from ..conformance.result import RunResult
from ..conformance.runner import DEFAULT_TIMEOUT, Runner, Solver, save_baseline
from .cases import generate_random_cases
from .shrinking import Shrinker

DEFAULT_CASE_COUNT = 600
DEFAULT_FINDING_COUNT = 4
DEFAULT_SHRINK_CALLS = 2000
# Shrinking tends to end where an input only just fails, which would hide how large the defect is.
# So the error must stay above half its original size, or this multiple of its pass mark.
SUFFICIENT_RELATIVE_ERROR = 1000
# While shrinking, a candidate hangs if it takes this many times as long as the slowest reply of
# the run, and at least this many seconds. The full timeout then confirms a shrunk hang.
HANG_TIME_FACTOR = 4
MIN_HANG_SECONDS = 1.0
CALLS_PER_TIMEOUT = 20  # What a call costs if it times out, since each of those is a long wait.


@dataclass(frozen=True)
class ShrinkBudget:
    """How many findings to shrink, and the calls and the seconds that each may take."""

    finding_count: int
    call_count: int
    seconds: float = inf


class _BudgetError(Exception):
    """The budget for shrinking one finding is spent."""


def run_fuzzer(
    solve: Solver,
    task: str = "pca",
    *,
    n_cases: int = DEFAULT_CASE_COUNT,
    max_findings: int = DEFAULT_FINDING_COUNT,
    shrink_calls: int = DEFAULT_SHRINK_CALLS,
    timeout: float = DEFAULT_TIMEOUT,
    baseline: FilePath | None = None,
    update_baseline: bool = False,
    **options: Parameter,
) -> RunResult:
    """Run random cases through a solver and shrink its failures, as `refpca fuzz` does.

    The other arguments and the errors are those of `run_conformance`.

    Args:
        n_cases: the number of cases. All are in the domain that `options` declare.
        max_findings: the number of kinds of failure to shrink and to report.
        shrink_calls: the calls of `solve` that shrinking each may take.
    """
    case_options = CaseOptions(task=task, **options)
    cases = islice(generate_random_cases(case_options), validate_integer("n_cases", n_cases, 1))
    budget = ShrinkBudget(
        validate_integer("max_findings", max_findings, minimum=1),
        validate_integer("shrink_calls", shrink_calls),
    )
    known_failures = read_baseline(baseline, update_baseline)
    with Runner(solve, timeout) as runner:
        result = search_for_failures(runner, cases, case_options, budget, known_failures)
    save_baseline(result)
    return result


def search_for_failures(
    runner: Runner,
    cases: Iterable[Case],
    options: CaseOptions,
    budget: ShrinkBudget,
    baseline: Baseline | None,
) -> RunResult:
    """Run the cases, and shrink the simplest new or worse failure of each symptom and scale.

    Raises:
        ValueError: if there is no case.
        OSError: if the command cannot be started.
    """
    outcomes = [  # Inputs and replies take most of the memory, and only a failure needs its own.
        x if x.status == "fail" else replace(x, case=replace(x.case, rows=[]), reply=None)
        for x in runner.run_cases(cases, baseline)
    ]
    if not outcomes:
        raise EmptyDomainError
    result = RunResult(outcomes, [], baseline, is_fuzzing=True)
    findings = [Finding(failure, [failure]) for failure in result.regressions]
    # A failure at an extreme scale has another cause, unless it shrinks to an ordinary one.
    for finding in group_findings(findings, separates_scales=True):
        if len(result.findings) == budget.finding_count:
            break
        shrunk = shrink_finding(runner, finding, options, budget)
        result.findings = group_findings([*result.findings, shrunk], separates_scales=True)
    return result


def shrink_finding(
    runner: Runner, finding: Finding, options: CaseOptions, budget: ShrinkBudget
) -> Finding:
    """Return the finding with the simplest input in the domain that fails in the same way."""
    original = finding.outcome
    is_hang = original.failure_kind is FailureKind.TIMEOUT
    deadline = monotonic() + budget.seconds
    remaining_calls = budget.call_count
    shrunk = original

    def is_failing(case: Case) -> bool:
        nonlocal remaining_calls, shrunk
        if not options.accepts_case(case):
            return False
        if remaining_calls <= 0 or monotonic() >= deadline:
            raise _BudgetError
        outcome = runner.run_case(case, _choose_hang_timeout(runner), original.reply is not None)
        remaining_calls -= CALLS_PER_TIMEOUT if outcome.failure_kind is FailureKind.TIMEOUT else 1
        if _is_same_failure(outcome, original):
            shrunk = outcome
        return shrunk is outcome

    is_local_minimum = False
    # A program that has never replied would time out on every candidate, and teach nothing.
    if not (is_hang and runner.slowest_seconds is None and len(finding.failures) > 1):
        with suppress(_BudgetError):
            Shrinker(original.case, is_failing).shrink_matrix()
            is_local_minimum = True
    if is_hang and shrunk is not original:
        shrunk = runner.run_case(shrunk.case)
        if shrunk.failure_kind is not FailureKind.TIMEOUT:  # The program was only slow.
            shrunk, is_local_minimum = original, False
    return Finding(replace(shrunk, change=original.change), finding.failures, is_local_minimum)


def _choose_hang_timeout(runner: Runner) -> float:
    if runner.slowest_seconds is None:
        return runner.timeout
    return min(runner.timeout, max(MIN_HANG_SECONDS, HANG_TIME_FACTOR * runner.slowest_seconds))


def _is_same_failure(outcome: Outcome, original: Outcome) -> bool:
    """Return whether the original's symptom persists, and its error is still large."""
    kind, fault = identify_symptom(original)
    if outcome.failure_kind is not kind:
        return False
    if kind is not FailureKind.INACCURATE:
        return identify_symptom(outcome) == (kind, fault)
    if fault in original.report.violations:
        return fault in outcome.report.violations
    min_error = min(original.errors[fault] / 2, SUFFICIENT_RELATIVE_ERROR)
    return outcome.errors.get(fault, 0) > max(min_error, 1)
