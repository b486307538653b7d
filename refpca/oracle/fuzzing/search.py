"""A fuzzing run: many cases, reduced to a few findings with small inputs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from ...core.types import Matrix
from ..conformance.gallery import Case
from ..conformance.runner import FailureKind, Outcome, run_case, run_cases
from ..conformance.scorecard import Totals
from ..conformance.subprocess_client import SubprocessClient
from ..tasks import TASKS
from .cases import DOMAINS
from .shrinking import EXPONENT_STEP, Complexity, Shrinker, find_scale_exponent, measure_complexity

# Shrinking tends to end where an input only just fails, which would hide how large the defect is.
# So the error must stay above half its original size, or this multiple of its pass mark.
SUFFICIENT_RELATIVE_ERROR = 1000


@dataclass(frozen=True)
class Finding:
    """A failure with a simplified input.

    Attributes:
        original: the outcome of the case as it was generated.
        shrunk: the outcome of the simplest input that fails in the same way.
        is_local_minimum: False if the timeout ended the shrinking.
    """

    original: Outcome
    shrunk: Outcome
    is_local_minimum: bool


def get_input_rows(case: Case) -> Matrix:
    """Return the matrix in a case's request."""
    rows: Matrix = case.request[TASKS[case.request["task"]].input_key]
    return rows


def _measure_input(outcome: Outcome) -> Complexity:
    return measure_complexity(get_input_rows(outcome.case))


def search_for_failures(
    client: SubprocessClient, cases: Iterable[Case], max_finding_count: int, shrink_timeout: float
) -> tuple[Totals, list[Finding]]:
    """Run the cases, and shrink up to `max_finding_count` failures for `shrink_timeout` s each.

    Returns:
        The totals of the cases, and the findings with distinct inputs, the simplest first.

    Raises:
        OSError: if the program cannot be started.
    """
    totals = Totals()
    failures = []
    for outcome in run_cases(client, cases):
        totals.add_outcome(outcome)
        if outcome.status == "fail":
            failures.append(outcome)
    selected = select_failures(failures, max_finding_count)
    findings = [shrink_failure(client, failure, shrink_timeout) for failure in selected]
    return totals, remove_duplicates(findings)


def select_failures(failures: Iterable[Outcome], max_count: int) -> list[Outcome]:
    """Return the failures that are the most worth shrinking.

    One defect usually fails many cases. So that it does not hide the others, the failures are
    grouped by kind and by scale (tiny, ordinary or huge), and each group in turn gives its
    simplest input.
    """
    groups: dict[tuple[FailureKind | None, int], list[Outcome]] = defaultdict(list)
    for failure in sorted(failures, key=_measure_input):
        exponent = find_scale_exponent(get_input_rows(failure.case))
        scale_sign = max(-1, min(1, int(exponent / (2 * EXPONENT_STEP))))
        groups[failure.failure_kind, scale_sign].append(failure)
    interleaved = chain.from_iterable(zip_longest(*groups.values()))
    return [failure for failure in interleaved if failure is not None][:max_count]


def shrink_failure(client: SubprocessClient, failure: Outcome, timeout: float) -> Finding:
    """Simplify a failure's input for at most `timeout` seconds, keeping its kind of failure."""
    request = failure.case.request
    input_key = TASKS[request["task"]].input_key
    min_error = min((failure.relative_error or 0) / 2, SUFFICIENT_RELATIVE_ERROR)
    shrunk = failure

    def is_failing(rows: Matrix) -> bool:
        nonlocal shrunk
        outcome = run_case(client, replace(failure.case, request=request | {input_key: rows}))
        is_same_kind = outcome.failure_kind is failure.failure_kind
        if is_same_kind and (outcome.relative_error or 0) >= min_error:
            shrunk = outcome
            return True
        return False

    domain = DOMAINS[request["task"]]
    shrinker = Shrinker(request[input_key], is_failing, domain, request["precision"])
    is_local_minimum = shrinker.shrink_matrix(timeout)
    return Finding(failure, shrunk, is_local_minimum)


def remove_duplicates(findings: Iterable[Finding]) -> list[Finding]:
    """Return one finding for each distinct shrunk input, the simplest first."""
    distinct: dict[str, Finding] = {}
    for finding in findings:
        distinct.setdefault(repr(get_input_rows(finding.shrunk.case)), finding)
    return sorted(distinct.values(), key=lambda finding: _measure_input(finding.shrunk))
