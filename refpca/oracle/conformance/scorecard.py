"""The outcomes of a conformance run, rendered as text, JSON or JUnit XML."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from xml.etree import ElementTree

from ...core.types import JSONValue
from ...reporting.document import Document
from ...reporting.formatting import format_cell
from .runner import Outcome

# The complement of the production "Char" in XML 1.0, section 2.2.
INVALID_XML_CHARACTER = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


@dataclass
class Totals:
    """How much a run checked.

    Attributes:
        status_counts: the number of cases with each status.
        checked_count: the number of values that were checked.
        value_count: the number of values that the judged cases have.
    """

    status_counts: Counter[str] = field(default_factory=Counter)
    checked_count: int = 0
    value_count: int = 0

    def add_outcome(self, outcome: Outcome) -> None:
        """Count one more case."""
        self.status_counts[outcome.status] += 1
        if outcome.report is not None:
            self.checked_count += outcome.report.checked_count
            self.value_count += outcome.report.value_count

    @property
    def is_empty(self) -> bool:
        """Whether no case passed or failed."""
        return not self.status_counts["pass"] and not self.status_counts["fail"]

    @property
    def ok(self) -> bool:
        """Whether no case failed and at least one passed."""
        return not self.status_counts["fail"] and not self.is_empty

    def to_dict(self) -> dict[str, JSONValue]:
        """Return the verdict and the totals, in a form that `json` can write."""
        return {
            "ok": self.ok,
            "passed": self.status_counts["pass"],
            "failed": self.status_counts["fail"],
            "skipped": self.status_counts["skip"],
            "inconclusive": self.status_counts["inconclusive"],
            "checked_count": self.checked_count,
            "value_count": self.value_count,
        }

    def __str__(self) -> str:
        counts = self.status_counts
        text = f"{counts['pass']} passed, {counts['fail']} failed, {counts['skip']} skipped"
        if counts["inconclusive"]:
            text += f", {counts['inconclusive']} inconclusive"
        if self.is_empty:
            text += "; FAIL: nothing was checked"
        elif self.value_count:
            text += f"; {self.checked_count} of {self.value_count} values checked"
        return text


class Scorecard:
    """The `outcomes` of one or more cases, their `totals`, and the `task` of the first."""

    def __init__(self, outcomes: Iterable[Outcome]) -> None:
        self.outcomes = list(outcomes)
        self.task: str = self.outcomes[0].case.request["task"]
        self.totals = Totals()
        for outcome in self.outcomes:
            self.totals.add_outcome(outcome)

    def render_text(self) -> str:
        """Return a table of the cases, the details of each, and the totals."""
        header = ["case", "result", "values checked", "error / mark", "digits"]
        rows = list(map(_format_table_row, self.outcomes))
        document = Document().add_table(header, rows, max_rows=len(rows))
        for outcome in self.outcomes:
            if outcome.detail:
                case = outcome.case
                document.add_paragraph(f"{case.name} (probes {case.probes}): {outcome.detail}")
        return document.add_paragraph(str(self.totals)).text()

    def to_dict(self) -> dict[str, JSONValue]:
        """Return the totals and each outcome, in a form that `json` can write."""
        cases = list(map(encode_outcome, self.outcomes))
        return {"task": self.task, **self.totals.to_dict(), "cases": cases}

    def render_junit(self) -> bytes:
        """Return JUnit XML. An inconclusive case is a skipped test."""
        suite_name = f"refpca.{self.task}"
        suite = ElementTree.Element("testsuite", name=suite_name)

        def add_test(name: str, tag: str | None, message: str, text: str) -> None:
            test = ElementTree.SubElement(suite, "testcase", classname=suite_name)
            test.set("name", _sanitize_xml(format_cell(name)))
            if tag is not None:
                element = ElementTree.SubElement(test, tag)
                element.set("message", _sanitize_xml(format_cell(message)))
                element.text = _sanitize_xml(text)

        for outcome in self.outcomes:
            tag = {"pass": None, "fail": "failure"}.get(outcome.status, "skipped")
            text = f"This case probes {outcome.case.probes}."
            if outcome.report is not None and tag is not None:
                text += f"\n{outcome.report}"
            add_test(outcome.case.name, tag, outcome.detail, text)
        if self.totals.is_empty:
            add_test("at-least-one-case-is-checked", "failure", str(self.totals), "")
        suite.set("tests", str(len(suite)))
        suite.set("failures", str(len(suite.findall("*/failure"))))
        suite.set("skipped", str(len(suite.findall("*/skipped"))))
        xml: bytes = ElementTree.tostring(suite, "utf-8", xml_declaration=True)
        return xml


def encode_outcome(outcome: Outcome) -> dict[str, JSONValue]:
    """Return an outcome in a form that `json` can write."""
    return {
        "name": outcome.case.name,
        "probes": outcome.case.probes,
        "status": outcome.status,
        "failure_kind": outcome.failure_kind,
        "detail": outcome.detail,
        "report": None if outcome.report is None else outcome.report.to_dict(),
    }


def _format_table_row(outcome: Outcome) -> list[str]:
    """Return the cells for one case. The last gives the correct digits of its worst value."""
    status = "FAIL" if outcome.status == "fail" else outcome.status
    report = outcome.report
    if report is None or outcome.relative_error is None:
        return [outcome.case.name, status, "", "", ""]
    checked = f"{report.checked_count}/{report.value_count}" if report.value_count else ""
    digits = f"{min(report.digits):.1f}" if report.digits else ""
    return [outcome.case.name, status, checked, f"{outcome.relative_error:.2g}", digits]


def _sanitize_xml(text: str) -> str:
    """Replace each character that XML cannot represent by U+FFFD."""
    return INVALID_XML_CHARACTER.sub("\ufffd", text)
