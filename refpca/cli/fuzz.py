"""`refpca fuzz`: search for inputs on which a program fails, and shrink them."""

from argparse import ArgumentParser, Namespace
from itertools import islice

from ..core.parameters import validate_integer
from ..core.types import Matrix
from ..io.output import OutputFiles
from ..oracle.conformance.scorecard import Totals, encode_outcome
from ..oracle.conformance.subprocess_client import SubprocessClient
from ..oracle.fuzzing.cases import generate_random_cases
from ..oracle.fuzzing.search import Finding, get_input_rows, search_for_failures
from ..reporting.document import Document
from .conform import (
    DEFAULT_TASK,
    add_case_options,
    add_program_options,
    apply_request_options,
    validate_timeout,
    write_case,
)
from .results import CommandResult, JSONObject, format_json

DEFAULT_CASE_COUNT = 600
DEFAULT_FINDING_COUNT = 4
DEFAULT_SHRINK_TIMEOUT = 8.0  # Seconds.
MAX_PRINTED_ENTRIES = 48


def configure_parser(parser: ArgumentParser) -> None:
    """Add the arguments of `refpca fuzz`."""
    add_case_options(parser)
    add_program_options(parser)
    for option, value_type, default, metavar, purpose in (
        ("--cases", int, DEFAULT_CASE_COUNT, "N", "the number of inputs to generate"),
        ("--max-findings", int, DEFAULT_FINDING_COUNT, "N", "the number of failures to shrink"),
        ("--shrink-timeout", float, DEFAULT_SHRINK_TIMEOUT, "SECONDS", "for each failure"),
    ):
        help_text = f"{purpose} (default: {default:g})"
        parser.add_argument(
            option, type=value_type, default=default, metavar=metavar, help=help_text
        )


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Run random cases through the program, and return the findings."""
    validate_timeout("--timeout", args.timeout)
    validate_timeout("--shrink-timeout", args.shrink_timeout)
    validate_integer("--cases", args.cases, minimum=1)
    validate_integer("--max-findings", args.max_findings, minimum=1)
    task = args.task or DEFAULT_TASK
    random_cases = islice(generate_random_cases(task, args.precision, args.seed), args.cases)
    cases = (apply_request_options(case, args) for case in random_cases)
    if args.save_failures:
        outputs.make_directory(args.save_failures)
    with SubprocessClient(args.command, args.timeout) as client:
        totals, findings = search_for_failures(
            client, cases, args.max_findings, args.shrink_timeout
        )
    paths = [
        write_case(outputs, args.save_failures, finding.shrunk.case) if args.save_failures else None
        for finding in findings
    ]
    if args.json:
        encoded = list(map(encode_finding, findings, paths))
        output = format_json(
            {"task": task, "seed": args.seed, **totals.to_dict(), "findings": encoded}
        )
    else:
        output = render_findings(totals, findings, paths)
    return CommandResult(output, status=0 if totals.ok else 1)


def encode_finding(finding: Finding, path: str | None) -> JSONObject:
    """Return the shrunk case's outcome, request and file, in a form that `json` can write."""
    return {
        **encode_outcome(finding.shrunk),
        "request": finding.shrunk.case.request,
        "is_local_minimum": finding.is_local_minimum,
        "path": path,
    }


def render_findings(totals: Totals, findings: list[Finding], paths: list[str | None]) -> str:
    """Return each finding with its input, and the totals."""
    document = Document()
    for finding, path in zip(findings, paths):
        outcome = finding.shrunk
        rows = get_input_rows(outcome.case)
        original_size = describe_size(get_input_rows(finding.original.case))
        document.add_heading(f"{outcome.case.name} ({outcome.case.probes})")
        document.add_paragraph(f"FAIL: {outcome.detail}")
        sizes = f"Shrunk from {original_size} to {describe_size(rows)}"
        if not finding.is_local_minimum:
            sizes += ", when --shrink-timeout expired"
        document.add_paragraph(f"{sizes}: {format_entries(rows)}")
        if path is not None:
            document.add_paragraph(f"Saved for conform --replay: {path}")
    return document.add_paragraph(str(totals)).text()


def describe_size(rows: Matrix) -> str:
    """Return the shape of a matrix and the number of its non-zero entries."""
    nonzero_count = sum(x != 0 for row in rows for x in row)
    return f"{len(rows)} x {len(rows[0])} ({nonzero_count} non-zero)"


def format_entries(rows: Matrix) -> str:
    """Return a small matrix as JSON, and a sparse one as its non-zero entries, indexed from 0."""
    if len(rows) * len(rows[0]) <= MAX_PRINTED_ENTRIES:
        return format_json(rows)
    entries = [f"a[{i}][{j}] = {x!r}" for i, row in enumerate(rows) for j, x in enumerate(row) if x]
    if len(entries) <= MAX_PRINTED_ENTRIES:
        return ", ".join(entries)
    return "too large to print (see --save-failures and --json)"
