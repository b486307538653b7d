"""Failures grouped by their symptom, and each group as a bug report."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from math import frexp

from ...core.complex_numbers import Rows
from ...core.precision import get_precision
from ...reporting.document import Document, Summarized
from ...reporting.formatting import format_count, format_list
from ..tasks.task import Reply
from .case import FailureKind, Outcome, list_magnitudes
from .matrix_text import MAX_LITERAL_ENTRIES, describe_matrix, format_numbers

MAX_ORDINARY_EXPONENT = 64  # Beyond 2^±64, or a quarter of a narrower range, a scale is extreme.
MAX_SHOWN_VALUES = 6
MAX_PART_LENGTH = 800
MAX_LISTED_CASES = 6
VALUE_KEYS = ("s", "values", "variances")
VECTOR_KEYS = ("u", "vt", "vectors", "components")


@dataclass(frozen=True, repr=False)
class Finding(Summarized):
    """One bug report, for all the failures with one symptom.

    Attributes:
        outcome: the failure with the simplest input.
        failures: all of them, as they were generated, starting with the source of `outcome`.
        is_local_minimum: whether shrinking ended before its budget did; None without shrinking.
        path: the file that holds the case, if it was saved.
    """

    outcome: Outcome
    failures: list[Outcome]
    is_local_minimum: bool | None = None
    path: str | None = None

    @cached_property
    def answer(self) -> Reply | None:
        """The reference reply."""
        return self.outcome.case.compute_answer()

    def summary(self) -> Document:
        """Return the input, what came back, what is true, and the error."""
        outcome, case = self.outcome, self.outcome.case
        prefix = f"{outcome.change.capitalize()}: " if outcome.change else ""
        document = Document().add_heading(f"{prefix}{case.name} ({case.probes})")
        document.add_paragraph(f"Input: {self._describe_input()}")
        if outcome.reply is not None and (parts := self._format_parts(outcome.reply)):
            document.add_paragraph(f"Returned: {parts}")
        if self.answer is not None and (parts := self._format_parts(self.answer)):
            document.add_paragraph(f"{'True' if self.answer['proved'] else 'Best found'}: {parts}")
        for sentence in outcome.report.describe_errors():
            document.add_paragraph(f"Error: {sentence}.")
        for cause in outcome.report.causes:
            document.add_paragraph(f"Likely cause: {cause}.")
        for note in outcome.report.notes:
            document.add_paragraph(f"Note: {note}.")
        sizes = _describe_size(self.failures[0].case.rows), _describe_size(case.rows)
        if sizes[0] != sizes[1]:
            document.add_paragraph(f"Shrunk from {sizes[0]} to {sizes[1]}.")
        if self.is_local_minimum is False:
            document.add_paragraph("Shrinking is unfinished: fuzz --replay resumes a saved case.")
        if names := [failure.name for failure in self.failures[1:]]:
            count = format_count(len(names), "more case")
            document.add_paragraph(f"The same in {count}: {format_list(names, MAX_LISTED_CASES)}.")
        if self.path is not None:
            document.add_paragraph(f"Saved for conform --replay: {self.path}")
        return document

    def _describe_input(self) -> str:
        case = self.outcome.case
        text = describe_matrix(case.rows)
        if text is None:
            text = f"{_describe_size(case.rows)}, too large to print (see --save-failures)"
        options = [
            f"{key} = {value}"
            for key, value in case.options.items()
            if key != "case" and value != "double"
        ]
        return "; ".join([f"{case.task.input_key} = {text}", *options])

    def _format_parts(self, reply: Reply) -> str:
        """Return the values, and the other parts if the input is small."""
        case = self.outcome.case
        is_small = len(case.rows) * len(case.rows[0]) <= MAX_LITERAL_ENTRIES
        texts = []
        for key in sorted(case.task.reply_keys, key=lambda key: key not in VALUE_KEYS):
            part = reply.get(key)
            if key in VALUE_KEYS and isinstance(part, list) and len(part) > MAX_SHOWN_VALUES:
                leading = format_numbers(part[: MAX_SHOWN_VALUES - 1]).removesuffix("]")
                texts.append(f"{key} = {leading}, ..., {format_numbers(part[-1])}]")
            elif part is not None and (is_small or key not in VECTOR_KEYS):
                texts.append(f"{key} = {format_numbers(part)}")
        return "; ".join(
            text if len(text) <= MAX_PART_LENGTH else text[:MAX_PART_LENGTH] + "..."
            for text in texts
        )


def _describe_size(rows: Rows) -> str:
    nonzero_count = sum(x != 0 for row in rows for x in row)
    return f"{len(rows)} x {len(rows[0])} ({nonzero_count} non-zero)"


def identify_symptom(failure: Outcome) -> tuple[FailureKind | None, str]:
    """Return the kind of a failure, with its message or else its first fault, without numbers."""
    report = failure.report
    if failure.failure_kind in (FailureKind.CRASH, FailureKind.MALFORMED):
        return failure.failure_kind, re.sub(r"[-+]?\d[\d.e+-]*", "", report.problem)
    if failure.failure_kind is FailureKind.INACCURATE:
        faults = report.violations + [m.name for m in report.measures if not m.ok]
        return failure.failure_kind, faults[0]
    return failure.failure_kind, ""


def find_scale_exponent(rows: Rows) -> int:
    """Return the e for which the largest magnitude is in [2^e, 2^(e + 1)); -1 if it is zero."""
    return frexp(max(list_magnitudes(rows), default=0.0))[1] - 1


def classify_scale(failure: Outcome) -> int:
    """Return 1 for a huge input, -1 for a tiny one, and 0 for an ordinary one."""
    precision = get_precision(failure.case.options.get("precision", "double"))
    limit = min(MAX_ORDINARY_EXPONENT, frexp(precision.max_finite)[1] // 4)
    exponent = find_scale_exponent(failure.case.rows)
    if abs(exponent) <= limit:
        return 0
    return 1 if exponent > 0 else -1


def group_findings(findings: Iterable[Finding], separates_scales: bool) -> list[Finding]:
    """Return the simplest of the findings with each symptom and scale, ordinary scales first.

    Unless `separates_scales`, a symptom that occurs at an ordinary scale has only one finding.
    """

    def measure_input(finding: Finding) -> tuple[bool, int, int]:
        rows = finding.outcome.case.rows
        is_extreme = classify_scale(finding.outcome) != 0
        return is_extreme, len(list_magnitudes(rows)), len(rows) * len(rows[0])

    groups: dict[object, Finding] = {}
    for finding in sorted(findings, key=measure_input):
        symptom = finding.outcome.case.task.name, identify_symptom(finding.outcome)
        key = symptom, classify_scale(finding.outcome)
        if not separates_scales and (symptom, 0) in groups:
            key = symptom, 0
        if key in groups:
            groups[key].failures.extend(finding.failures)
        else:
            groups[key] = replace(finding, failures=finding.failures.copy())
    return list(groups.values())
