"""The outcomes of a run, rendered as a document, JSON or JUnit XML."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

from ...core.types import JSONValue
from ...reporting.document import Document, Summarized
from ...reporting.formatting import format_cell, format_count, format_list
from .baseline import Baseline
from .case import Outcome
from .findings import Finding

# The complement of the production "Char" in XML 1.0, section 2.2.
INVALID_XML_CHARACTER = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
CHANGES = ("new", "worse", "known", "fixed", "unchecked")


@dataclass(repr=False)
class RunResult(Summarized):
    """The result of `run_conformance` or `run_fuzzer`. `ok` is the verdict.

    Attributes:
        outcomes: one for each case. Those of a fuzzing run keep their matrices only if they fail.
        findings: the `regressions` as bug reports, ordinary scales first.
        baseline: the known failures, if any were given.
        is_fuzzing: whether the cases are too many for a table.
    """

    outcomes: list[Outcome]
    findings: list[Finding]
    baseline: Baseline | None = None
    is_fuzzing: bool = False

    @property
    def failures(self) -> list[Outcome]:
        """Every case that failed, also if the baseline knows it."""
        return [outcome for outcome in self.outcomes if outcome.status == "fail"]

    @property
    def regressions(self) -> list[Outcome]:
        """The failures that are new or worse. Without a baseline, that is all of them."""
        return [failure for failure in self.failures if failure.change != "known"]

    @property
    def fixed(self) -> list[Outcome]:
        """The cases that the baseline lists, and that passed."""
        return [outcome for outcome in self.outcomes if outcome.change == "fixed"]

    @property
    def unchecked(self) -> list[Outcome]:
        """The skipped or inconclusive cases that the baseline does not list as such."""
        return [outcome for outcome in self.outcomes if outcome.change == "unchecked"]

    @property
    def is_empty(self) -> bool:
        """Whether no reply was judged. Such a run fails, whatever the baseline says."""
        return not any(
            outcome.status == "pass" or (outcome.status == "fail" and outcome.reply is not None)
            for outcome in self.outcomes
        )

    @property
    def ok(self) -> bool:
        """Whether a reply was judged, and the baseline, if any, has or receives every change."""
        has_regressed = bool(self.regressions or self.unchecked)
        return not self.is_empty and (self._is_updating or not has_regressed)

    def __bool__(self) -> bool:
        return self.ok

    @property
    def _is_updating(self) -> bool:
        return self.baseline is not None and self.baseline.is_updating

    def format_updated_baseline(self) -> str | None:
        """Return the new content of the baseline's file, or None if it is to stay as it is."""
        if self.baseline is None or not self.baseline.has_changed or self.is_empty:
            return None
        return self.baseline.format_file()

    def summary(self) -> Document:
        """Return a table of the gallery's cases, the findings and the totals."""
        document = Document()
        if not self.is_fuzzing:
            header = ["case", "result", "values checked", "error / mark", "digits"]
            rows = list(map(_format_table_row, self.outcomes))
            document.add_table(header, rows, max_rows=len(rows))
            for outcome in self.outcomes:
                if outcome.status != "fail" and outcome.detail:
                    probes = outcome.case.probes
                    document.add_paragraph(f"{outcome.name} (probes {probes}): {outcome.detail}")
        for finding in self.findings:
            document.blocks += finding.summary().blocks
        if self.findings:
            document.add_heading("Totals")
        unreported_count = len(self.regressions) - sum(len(x.failures) for x in self.findings)
        if unreported_count:
            count = format_count(unreported_count, "failure")
            document.add_paragraph(f"Not shown: {count} of other kinds (see --max-findings).")
        document.add_paragraph(self._describe_totals())
        if self.baseline is not None:
            self._add_baseline_paragraphs(document, self.baseline)
        return document

    def _count_totals(self) -> dict[str, int]:
        counts = Counter(outcome.status for outcome in self.outcomes)
        return {
            "passed": counts["pass"],
            "failed": counts["fail"],
            "skipped": counts["skip"],
            "inconclusive": counts["inconclusive"],
            "checked_count": sum(outcome.report.checked_count for outcome in self.outcomes),
            "value_count": sum(outcome.report.value_count for outcome in self.outcomes),
        }

    def _describe_totals(self) -> str:
        totals = self._count_totals()
        text = "{passed} passed, {failed} failed, {skipped} skipped"
        if totals["inconclusive"]:
            text += ", {inconclusive} inconclusive"
        if self.is_empty:
            text += "; FAIL: nothing was checked"
        elif totals["value_count"]:
            text += "; {checked_count} of {value_count} values checked"
        return text.format_map(totals)

    def _list_changes(self) -> dict[str, list[str]]:
        return {key: [x.name for x in self.outcomes if x.change == key] for key in CHANGES}

    def _add_baseline_paragraphs(self, document: Document, baseline: Baseline) -> None:
        changes = self._list_changes()
        for key in "new", "worse", "fixed", "unchecked":
            if changes[key]:
                document.add_paragraph(f"{key.capitalize()}: {format_list(changes[key])}")
        if self.unchecked and not baseline.is_updating:
            document.add_paragraph(
                "The baseline does not list the unchecked cases as skipped or inconclusive. "
                "If that is intended, record them with --update-baseline."
            )
        if (changes["new"] or self.unchecked) and baseline.unvisited_keys and not self._is_updating:
            count = format_count(len(baseline.unvisited_keys), "listed case")
            document.add_paragraph(f"Not run: {count}. Did the options or refpca's version change?")
        counts = ", ".join(f"{len(changes[key])} {key}" for key in CHANGES[:4])
        if self.unchecked:
            counts += f", {len(self.unchecked)} unchecked"
        if not self.ok:
            verdict = "FAIL"
        elif baseline.is_updating:
            verdict = "updated" if baseline.has_changed else "up to date"
        else:
            verdict = "PASS; --update-baseline records the fixes" if changes["fixed"] else "PASS"
        document.add_paragraph(f"Baseline {baseline.path}: {counts}; {verdict}")

    def to_dict(self) -> dict[str, JSONValue]:
        """Return the verdict, totals, failures and findings, in a form that `json` can write."""
        result: dict[str, JSONValue] = {
            "task": self.outcomes[0].case.task.name,
            "ok": self.ok,
            **self._count_totals(),
            "baseline": None if self.baseline is None else self._list_changes(),
            "failures": [_encode_outcome(x) | {"request": x.request} for x in self.failures],
            "findings": list(map(_encode_finding, self.findings)),
        }
        if not self.is_fuzzing:
            result["cases"] = list(map(_encode_outcome, self.outcomes))
        return result

    def render_junit(self) -> bytes:
        """Return JUnit XML. A test is skipped if it neither passes nor fails the run."""
        suite_name = f"refpca.{self.outcomes[0].case.task.name}"
        suite = Element("testsuite", name=suite_name)
        bug_reports = {x.name: finding for finding in self.findings for x in finding.failures[:1]}

        def add_test(name: str, tag: str = "", message: str = "", text: str = "") -> None:
            test = SubElement(suite, "testcase", classname=suite_name, name=format_cell(name))
            if tag:
                SubElement(test, tag, message=format_cell(message)).text = text

        for outcome in self.outcomes:
            if outcome.status == "pass":
                add_test(outcome.name)
                continue
            is_known = outcome.status == "fail" and (outcome.change == "known" or self._is_updating)
            is_newly_unchecked = outcome.change == "unchecked" and not self._is_updating
            is_failure = (outcome.status == "fail" and not is_known) or is_newly_unchecked
            tag = "failure" if is_failure else "skipped"
            message = f"known failure: {outcome.detail}" if is_known else outcome.detail
            details = bug_reports.get(outcome.name, outcome.report)
            text = f"This case probes {outcome.case.probes}.\n{details}"
            add_test(outcome.name, tag, message, text)
        if self.is_empty and not suite.findall("*/failure"):
            add_test("at-least-one-case-is-checked", "failure", self._describe_totals())
        suite.set("tests", str(len(suite)))
        suite.set("failures", str(len(suite.findall("*/failure"))))
        suite.set("skipped", str(len(suite.findall("*/skipped"))))
        xml = tostring(suite, "unicode", xml_declaration=True)
        return INVALID_XML_CHARACTER.sub("\ufffd", xml).encode()


def encode_evidence(failure: Outcome, answer: JSONValue) -> dict[str, JSONValue]:
    """Return what came back, what is true and the errors, in a form that `json` can write."""
    # A number that is not finite becomes the string "nan", "inf" or "-inf".
    reply = json.loads(json.dumps(failure.reply), parse_constant=lambda name: repr(float(name)))
    return {"reply": reply, "answer": answer, "errors": failure.report.describe_errors()}


def _encode_outcome(outcome: Outcome) -> dict[str, JSONValue]:
    return {
        "name": outcome.name,
        "probes": outcome.case.probes,
        "status": outcome.status,
        "failure_kind": outcome.failure_kind,
        "change": outcome.change,
        "detail": outcome.detail,
        "report": outcome.report.to_dict(),
    }


def _encode_finding(finding: Finding) -> dict[str, JSONValue]:
    return {
        **_encode_outcome(finding.outcome),
        "request": finding.outcome.request,
        **encode_evidence(finding.outcome, finding.answer),
        "cases": [failure.name for failure in finding.failures],
        "is_local_minimum": finding.is_local_minimum,
        "path": finding.path,
    }


def _format_table_row(outcome: Outcome) -> list[str]:
    """Return the cells for one case. The last gives the correct digits of its worst value."""
    status = outcome.status
    if status == "fail":
        status = "known" if outcome.change == "known" else "FAIL"
    report = outcome.report
    if not report.measures:
        return [outcome.name, status, "", "", ""]
    checked = f"{report.checked_count}/{report.value_count}" if report.value_count else ""
    digits = f"{min(report.digits):.1f}" if report.digits else ""
    return [outcome.name, status, checked, f"{max(outcome.errors.values()):.2g}", digits]
