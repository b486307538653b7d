"""Sending cases to a program under test: a command, or a Python function."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from traceback import format_exception_only

from ...core.errors import ParameterError
from ...core.parameters import validate_real
from ...core.types import Parameter
from ...io.atomic import AtomicFile
from ..report import Report
from ..tasks.task import Reply, Request
from .baseline import Baseline, FilePath, read_baseline
from .case import Case, FailureKind, Outcome, ProgramError, convert_reply
from .findings import Finding, group_findings
from .gallery import build_gallery
from .options import CaseOptions
from .result import RunResult
from .subprocess_client import SubprocessClient

DEFAULT_TIMEOUT = 10.0  # Seconds.
MAX_TIMEOUT = 1e6
# A program whose first requests all time out does not implement the protocol.
MAX_INITIAL_TIMEOUTS = 3

type Solver = Callable[[Request], object] | Sequence[str]


def run_conformance(
    solve: Solver,
    task: str = "pca",
    *,
    timeout: float = DEFAULT_TIMEOUT,
    baseline: FilePath | None = None,
    update_baseline: bool = False,
    **options: Parameter,
) -> RunResult:
    """Run the gallery through a solver, as `refpca conform` does.

    Args:
        solve: a function from a request to its reply, or a command as a list of arguments.
        timeout: the seconds to wait for each reply.
        baseline: the file of known failures, which `update_baseline` writes.
        options: the attributes of `CaseOptions`, such as `precision`, `seed` or `max_order`.

    Raises:
        ValueError: if an option is invalid. An exception in `solve` is a failure of its case.

    >>> result = run_conformance(lambda request: 1 / 0, task="svd", only="zero-*")
    >>> result.ok, result.failures[0]
    (False, <fail zero-row: crash: ZeroDivisionError: division by zero>)
    """
    cases = build_gallery(CaseOptions(task=task, **options))
    known_failures = read_baseline(baseline, update_baseline)
    with Runner(solve, timeout) as runner:
        result = check_conformance(runner, cases, known_failures)
    save_baseline(result)
    return result


def check_conformance(runner: Runner, cases: list[Case], baseline: Baseline | None) -> RunResult:
    """Run the cases, and group their failures into findings."""
    result = RunResult(list(runner.run_cases(cases, baseline)), [], baseline)
    findings = [Finding(failure, [failure]) for failure in result.regressions]
    result.findings = group_findings(findings, separates_scales=False)
    return result


def save_baseline(result: RunResult) -> None:
    """Write the baseline's file, if the run has updated it."""
    if result.baseline is not None and (text := result.format_updated_baseline()):
        with AtomicFile(result.baseline.path) as file:
            file.write(text)


def validate_timeout(name: str, seconds: float) -> float:
    """Return `seconds`, or raise ParameterError unless 0 < seconds < MAX_TIMEOUT."""
    if not 0 < validate_real(name, seconds) < MAX_TIMEOUT:
        raise ParameterError(name, f"a positive number of seconds below {MAX_TIMEOUT:g}", seconds)
    return seconds


class Runner:
    """Sends cases to a solver and judges the replies. A command's process ends with the block.

    Attributes:
        slowest_seconds: the longest wait for a reply so far; None before the first.
        max_initial_timeouts: if this many first cases time out, the others fail without a run.
    """

    def __init__(self, solve: Solver, timeout: float) -> None:
        self.timeout = validate_timeout("timeout", timeout)
        if not (callable(solve) or (isinstance(solve, (list, tuple)) and solve)):
            raise ParameterError("solve", "a function, or a command as a list of arguments", solve)
        self._client = FunctionClient(solve) if callable(solve) else SubprocessClient(solve)
        self.slowest_seconds: float | None = None
        self.max_initial_timeouts: float = MAX_INITIAL_TIMEOUTS

    def __enter__(self) -> Runner:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.stop_process()

    def run_cases(self, cases: Iterable[Case], baseline: Baseline | None) -> Iterator[Outcome]:
        """Yield the outcome of each case. Raise OSError if the command cannot be started."""
        timeout_count = 0
        for index, case in enumerate(cases):
            if index == timeout_count >= self.max_initial_timeouts:
                report = Report(problem="not run: the program has never replied")
                outcome = Outcome(case, "fail", report, None, FailureKind.TIMEOUT)
            else:
                outcome = self.run_case(case)
            if outcome.failure_kind is FailureKind.TIMEOUT:
                timeout_count += 1
            yield outcome if baseline is None else baseline.classify_outcome(outcome)

    def run_case(self, case: Case, timeout: float | None = None, judges: bool = True) -> Outcome:
        """Send one request, and judge the reply.

        Args:
            timeout: overrides the runner's.
            judges: if False, any reply is "inconclusive", which saves the time of its check.
        """
        start_time = monotonic()
        try:
            reply = self._client.request_reply(case.request, timeout or self.timeout)
        except ProgramError as error:
            return Outcome(case, "fail", Report(problem=str(error)), None, error.kind)
        self.slowest_seconds = max(self.slowest_seconds or 0, monotonic() - start_time)
        if not judges:
            return Outcome(case, "inconclusive", Report(limitation="not judged"), reply)
        outcome = case.judge_reply(reply)
        if outcome.failure_kind is FailureKind.INCOMPLETE:
            # If that was a line of a JSON log, the real reply would be read as the next one.
            self._client.stop_process()
        return outcome


class FunctionClient:
    """Sends requests to a Python function in this process."""

    def __init__(self, solve: Callable[[Request], object]) -> None:
        self.solve = solve

    def stop_process(self) -> None:
        """Do nothing: a function has no process of its own."""

    def request_reply(self, request: Request, timeout: float) -> Reply:
        """Return the reply, or raise ProgramError."""
        try:
            with _set_timeout(timeout):
                reply = self.solve(request)
        except _TimerInterrupt:
            raise ProgramError(FailureKind.TIMEOUT, f"timeout: no reply in {timeout:g} s") from None
        except (Exception, SystemExit) as error:
            message = " ".join("".join(format_exception_only(error)).split())
            raise ProgramError(FailureKind.CRASH, f"crash: {message}") from error
        return convert_reply(reply)


class _TimerInterrupt(BaseException):
    """The timeout has expired. A solver's `except Exception` does not catch this."""


@contextmanager
def _set_timeout(seconds: float) -> Iterator[None]:
    """Interrupt the block's Python code after `seconds`, where a timer signal is available.

    A timer that is already set, such as a test runner's, is suspended meanwhile.
    """
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def raise_interrupt(*_: object) -> None:
        raise _TimerInterrupt

    previous_handler = signal.signal(signal.SIGALRM, raise_interrupt)
    previous_timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler or signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, *previous_timer)
