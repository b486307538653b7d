"""A case of the conformance protocol, and the verdict on a reply to it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from ...core.complex_numbers import Rows, convert_complex_table, decode_pairs, has_complex_entry
from ...core.conversion import validate_matrix
from ...core.errors import DataError, ParameterError
from ...core.parameters import validate_choice, validate_integer
from ...core.precision import round_to_precision
from ...core.types import JSONValue
from ..report import Report
from ..tasks import TASKS
from ..tasks.task import Reply, Request, Task


class FailureKind(StrEnum):
    """How a program failed a case."""

    INACCURATE = "inaccurate"  # An error exceeds its pass mark.
    INVALID = "invalid"  # NaN, a wrong shape, or an unknown key.
    INCOMPLETE = "incomplete"  # Fewer values or parts than the request requires.
    MALFORMED = "malformed"  # Not a JSON object.
    CRASH = "crash"  # An exit without a reply, or an exception.
    TIMEOUT = "timeout"


class ProgramError(Exception):
    """The program under test gave no reply that can be judged."""

    def __init__(self, kind: FailureKind, message: str) -> None:
        super().__init__(message)
        self.kind = kind


@dataclass(frozen=True, repr=False)
class Case:
    """One input for a program under test.

    Attributes:
        name: unique among the cases of one run.
        probes: the fault that the input provokes.
        task: the kind of request.
        rows: the input matrix.
        options: every other key of the request.
        families: the kinds of structure that a random input was drawn with.
    """

    name: str
    probes: str
    task: Task
    rows: Rows
    options: Request
    families: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<{self.task.name} case {self.name}>"

    @property
    def request(self) -> Request:
        """The protocol's dict. It is a new copy each time, so a solver may overwrite its matrix."""
        if self.options.get("field") == "complex":
            matrix: Rows = [[[x.real, x.imag] for x in row] for row in self.rows]
        else:
            matrix = [row.copy() for row in self.rows]
        return {"task": self.task.name, self.task.input_key: matrix, **self.options}

    def round_rows(self, rows: Rows) -> Rows:
        """Return `rows` in this case's precision. Raise ValueError if an entry overflows."""
        precision = self.options.get("precision", "double")
        return map_entries(lambda x: round_to_precision(x, precision), rows)

    def check_reply(self, reply: object) -> Report:
        """Return the verdict of `refpca conform` on a reply, whose parts may be arrays."""
        try:
            return self.judge_reply(convert_reply(reply)).report
        except ProgramError as error:
            return Report(problem=str(error))

    def judge_reply(self, reply: Reply) -> Outcome:
        """Return the outcome for any JSON object."""
        if "skip" in reply:
            reason = ascii(reply["skip"])[:200].strip("'")
            return Outcome(self, "skip", Report(limitation=reason), reply)
        for key in self.task.reply_keys:
            if reply.get(key) is None and key not in self.options.get("omit", ()):
                problem = f"incomplete reply, without {key!r} (see --omit): {reply!r:.80}"
                return Outcome(self, "fail", Report(problem=problem), reply, FailureKind.INCOMPLETE)

        report = self.task.check_reply(self.request, reply)
        if report.status == "fail":
            kind = FailureKind.INVALID if report.problem else FailureKind.INACCURATE
            return Outcome(self, "fail", report, reply, kind)
        required_count = min(report.value_count, self.options.get("count", report.value_count))
        if self.task.name == "pca":  # Centered data have at most n - 1 non-zero variances.
            required_count = min(required_count, len(self.rows) - 1)
        if report.checked_count < required_count:
            counts = f"{report.checked_count} of {required_count} values"
            report.problem = f"incomplete reply, with {counts} (see --count)"
            return Outcome(self, "fail", report, reply, FailureKind.INCOMPLETE)
        return Outcome(self, report.status, report, reply)

    def compute_answer(self) -> Reply | None:
        """Return the reference reply, or None if it overflows or does not converge."""
        try:
            return self.task.compute_reference(self.request)
        except ArithmeticError, ValueError:
            return None


@dataclass(frozen=True, repr=False)
class Outcome:
    """The verdict on one case.

    Attributes:
        case: what was requested.
        status: "pass", "fail", "skip" (the program declined the case) or "inconclusive".
        report: the measurements, or the reason why there are none.
        reply: what the program returned; None after a crash, a timeout or a malformed reply.
        failure_kind: None unless the status is "fail".
        change: from the baseline: "new", "worse", "known", "fixed" or "unchecked". None if there
            is no baseline, or the case passes or is unchecked as the baseline expects.
    """

    case: Case
    status: str
    report: Report
    reply: Reply | None = None
    failure_kind: FailureKind | None = None
    change: str | None = None

    def __repr__(self) -> str:
        return f"<{self.status} {self.name}: {self.detail}>"

    @property
    def name(self) -> str:
        """The name of the case."""
        return self.case.name

    @property
    def request(self) -> Request:
        """The request of the case."""
        return self.case.request

    @property
    def detail(self) -> str:
        """One line on what failed and why, with any notes."""
        report = self.report
        return "; ".join(filter(None, [report.describe_failure(), *report.causes, *report.notes]))

    @property
    def errors(self) -> dict[str, float]:
        """Each measure's error divided by its pass mark."""
        return {m.name: min(m.ratio / m.mark, 1e300) for m in self.report.measures}


def map_parts(function: Callable[[float], float], x: complex) -> complex:
    """Apply a real function to a float, or to both parts of a complex number."""
    if isinstance(x, (float, int)):
        return function(x)
    return complex(function(x.real), function(x.imag))


def map_entries(function: Callable[[float], float], rows: Rows) -> Rows:
    """Apply `map_parts` to every entry."""
    return [[map_parts(function, x) for x in row] for row in rows]


def list_magnitudes(rows: Rows) -> list[float]:
    """Return the absolute values of the non-zero real and imaginary parts of all entries."""
    return [abs(part) for row in rows for x in row for part in (x.real, x.imag) if part]


def parse_request(request: Request, name: str, probes: str) -> Case:
    """Return the case that sends `request`. Raise ValueError if that is invalid."""
    options = dict(request)
    task = TASKS[validate_choice("task", options.pop("task", None), TASKS)]
    matrix = options.pop(task.input_key, None)
    if not isinstance(matrix, list):
        raise DataError("", f"a request for {task.name} needs rows under {task.input_key!r}")
    validate_completeness_options(task, options)
    rows = [row for row in decode_pairs(matrix) if isinstance(row, list)]
    if "complex" in task.fields and has_complex_entry(rows):
        options.setdefault("field", "complex")
    field = validate_choice("field", options.get("field", "real"), task.fields)
    if len(rows) < len(matrix):
        raise DataError("", "the matrix must be a list of rows")
    if field == "complex":
        matrix = [list(map(complex, row)) for row in convert_complex_table(rows).rows]
    else:
        validate_matrix(matrix)
    return Case(name, probes, task, matrix, options)


def validate_completeness_options(task: Task, options: Request) -> None:
    """Raise ParameterError if the request keys "count" or "omit" are invalid."""
    validate_integer("count", options.get("count", 1), minimum=1)
    omitted_keys = options.get("omit", [])
    if not isinstance(omitted_keys, list):
        raise ParameterError("omit", "a list of reply keys", omitted_keys)
    for key in omitted_keys:
        validate_choice("omit", key, task.reply_keys)


def convert_reply(reply: object) -> Reply:
    """Return a Python solver's reply as if it had been sent as JSON, or raise ProgramError."""
    try:
        if not isinstance(reply, dict):
            raise TypeError(f"expected a dict, got {type(reply).__name__}")
        converted: Reply = json.loads(json.dumps(reply, default=_encode_value))
    except (TypeError, ValueError, OverflowError) as error:
        raise ProgramError(FailureKind.MALFORMED, f"malformed reply: {error}")
    return converted


def _encode_value(value: JSONValue) -> JSONValue:
    """Return an array as a list, a complex number as [re, im], and any other number as a float."""
    if hasattr(value, "tolist"):
        plain = value.tolist()
        if type(plain) is not type(value):  # NumPy's longdouble returns itself.
            return plain
    if isinstance(value, complex):
        return [value.real, value.imag]
    return list(value) if hasattr(value, "__iter__") else float(value)
