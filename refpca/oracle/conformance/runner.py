"""Sending cases to a program under test, and judging its replies."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from ...core.conversion import validate_matrix
from ...core.errors import DataError, ParameterError
from ...core.parameters import validate_choice, validate_integer
from ..report import Report
from ..tasks import TASKS
from ..tasks.task import Request, parse_json_object
from .gallery import Case
from .subprocess_client import ProgramExitError, ReplyTimeoutError, SubprocessClient

# A program whose first requests all time out does not implement the protocol.
MAX_INITIAL_TIMEOUTS = 3


class FailureKind(StrEnum):
    """How a program failed a case."""

    INACCURATE = "inaccurate"  # An error exceeds its pass mark.
    INVALID = "invalid"  # NaN, a wrong shape, or an unknown key.
    INCOMPLETE = "incomplete"  # Fewer values or parts than the request requires.
    MALFORMED = "malformed"  # Not a JSON object.
    CRASH = "crash"
    TIMEOUT = "timeout"


@dataclass(frozen=True)
class Outcome:
    """The verdict on one case.

    Attributes:
        case: what was requested.
        status: "pass", "fail", "skip" (the program declined the case) or "inconclusive".
        detail: one line on what failed and why, with any notes.
        report: the measurements, if the reply could be checked.
        failure_kind: None unless the status is "fail".
    """

    case: Case
    status: str
    detail: str
    report: Report | None = None
    failure_kind: FailureKind | None = None

    @property
    def relative_error(self) -> float | None:
        """The largest error divided by its pass mark, or None if nothing was measured."""
        if self.report is None:
            return None
        return max((m.ratio / m.mark for m in self.report.measures), default=None)


def run_cases(client: SubprocessClient, cases: Iterable[Case]) -> Iterator[Outcome]:
    """Yield the outcome of each case. Raise OSError if the program cannot be started."""
    timeout_count = 0
    for index, case in enumerate(cases):
        if index == timeout_count >= MAX_INITIAL_TIMEOUTS:
            detail = "not run: the program has never replied"
            outcome = Outcome(case, "fail", detail, failure_kind=FailureKind.TIMEOUT)
        else:
            outcome = run_case(client, case)
        if outcome.failure_kind is FailureKind.TIMEOUT:
            timeout_count += 1
        yield outcome


def run_case(client: SubprocessClient, case: Case) -> Outcome:
    """Send one request, and judge the reply."""
    try:
        line = client.send_request(json.dumps(case.request).encode() + b"\n")
    except ReplyTimeoutError as error:
        return Outcome(case, "fail", str(error), failure_kind=FailureKind.TIMEOUT)
    except ProgramExitError as error:
        return Outcome(case, "fail", str(error), failure_kind=FailureKind.CRASH)
    outcome = judge_reply(case, line)
    if outcome.status == "fail" and outcome.report is None:
        # If this line was not the reply, the real one would be read as that of the next request.
        client.stop_process()
    return outcome


def judge_reply(case: Case, line: bytes) -> Outcome:
    """Return the outcome for one line of a program's output, whatever it contains."""
    request = case.request
    task = TASKS[request["task"]]
    try:
        reply = parse_json_object(line)
    except ValueError as error:
        detail = f"malformed reply, {error}: {line[:40]!r}"
        return Outcome(case, "fail", detail, failure_kind=FailureKind.MALFORMED)
    if "skip" in reply:
        return Outcome(case, "skip", ascii(reply["skip"])[:200].strip("'"))
    for key in task.reply_keys:
        if reply.get(key) is None and key not in request.get("omit", ()):
            detail = f"incomplete reply, without {key!r} (see --omit): {line[:80]!r}"
            return Outcome(case, "fail", detail, failure_kind=FailureKind.INCOMPLETE)

    report = task.check_reply(request, reply)
    detail = "; ".join(filter(None, [report.describe_failure(), *report.causes, *report.notes]))
    if report.status == "fail":
        failure_kind = FailureKind.INVALID if report.problem else FailureKind.INACCURATE
        return Outcome(case, "fail", detail, report, failure_kind)
    required_count = count_required_values(request, report)
    if report.checked_count < required_count:
        detail = f"incomplete reply, with {report.checked_count} of {required_count} values"
        return Outcome(case, "fail", f"{detail} (see --count)", report, FailureKind.INCOMPLETE)
    return Outcome(case, report.status, detail, report)


def count_required_values(request: Request, report: Report) -> int:
    """Return how many values a complete reply has: all, or the request's "count"."""
    count = min(report.value_count, request.get("count", report.value_count))
    if request["task"] == "pca":
        # Centered data have rank at most n - 1, so a program may leave out the n-th variance.
        return min(count, len(request["data"]) - 1)
    return count


def validate_request(request: Request) -> None:
    """Raise ValueError unless the request has a task, its input, and a valid "count" and "omit"."""
    task = TASKS[validate_choice("task", request.get("task"), TASKS)]
    if not isinstance(request.get(task.input_key), list):
        raise DataError("", f"a request for {task.name} needs rows under {task.input_key!r}")
    validate_matrix(request[task.input_key])
    validate_integer("count", request.get("count", 1), minimum=1)
    omitted_keys = request.get("omit", [])
    if not isinstance(omitted_keys, list):
        raise ParameterError("omit", "a list of reply keys", omitted_keys)
    for key in omitted_keys:
        validate_choice("omit", key, task.reply_keys)
