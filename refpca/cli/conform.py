"""`refpca conform`, and the options and outputs that it shares with `fuzz` and `cases`."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from dataclasses import fields, replace
from math import inf

from ..core.complex_numbers import FIELDS
from ..core.precision import PRECISIONS
from ..core.types import JSONValue
from ..io.output import OutputFiles
from ..oracle.conformance.baseline import read_baseline
from ..oracle.conformance.case import Case
from ..oracle.conformance.gallery import build_gallery
from ..oracle.conformance.options import CaseOptions
from ..oracle.conformance.result import RunResult
from ..oracle.conformance.runner import DEFAULT_TIMEOUT, Runner, check_conformance, validate_timeout
from ..oracle.tasks import TASKS
from .case_files import FailureDirectory, read_cases, read_saved_by
from .results import CommandResult, format_json


def configure_parser(parser: ArgumentParser) -> None:
    """Add the arguments of `refpca conform`."""
    add_case_options(parser)
    add_program_options(parser)


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Run the cases through the program, and return the scorecard."""
    run = CommandRun("conform", args, outputs)
    cases = list(run.saved_cases.values()) or build_gallery(run.options)
    with run.runner:
        result = check_conformance(run.runner, cases, run.baseline)
    return run.write_outputs(result)


def add_case_options(parser: ArgumentParser) -> None:
    """Add the options that select the cases."""
    add = parser.add_argument
    add("--task", choices=TASKS)
    add("--precision", choices=PRECISIONS, default="double", help="that of the program")
    add("--field", choices=FIELDS, default="real", help="a complex number is [re, im]")
    add("--seed", type=int, default=0, help="for other cases of the same kinds")
    add = parser.add_argument_group("the program's domain").add_argument
    add("--orders", type=parse_orders, metavar="MIN-MAX", help="such as 3-3, 1-50 or 2-")
    add("--max-exponent", type=int, metavar="E", help="non-zero entries lie from 2^-E to 2^E")
    add("--only", action="append", metavar="GLOB", help="a case, family or shape; repeatable")
    add("--exclude", action="append", metavar="GLOB", help="leave these out; repeatable")


def add_program_options(parser: ArgumentParser) -> None:
    """Add the program under test, what is required of its replies, and the output options."""
    add = parser.add_argument
    add("command", nargs="+", help="after --: a program that answers one JSON request a line")
    add(
        "--timeout",
        type=float,
        default=DEFAULT_TIMEOUT,
        metavar="SECONDS",
        help=f"for each reply (default: {DEFAULT_TIMEOUT:g})",
    )
    add("--tolerance", type=float, help="the error allowed, relative to the largest value")
    add("--min-digits", type=float, metavar="N", help="the correct digits required of each value")
    add("--which", choices=("largest", "smallest", "magnitude"), help="the eigenvalues to return")
    add("--count", type=int, metavar="K", help="require only the first K values (default: all)")
    add("--omit", action="append", metavar="KEY", help="do not require this part of a reply")
    add("--baseline", metavar="FILE", help="fail only on a failure that is new, or worse than here")
    add("--update-baseline", action="store_true", help="write the failures to the baseline")
    add(
        "--replay",
        nargs="+",
        action="extend",
        default=[],
        metavar="PATH",
        help="run these saved cases, or directories of them, and generate none",
    )
    add("--json", action="store_true", help="print JSON")
    add("--junit", metavar="FILE", help="write JUnit XML")
    add("--save-failures", metavar="DIR", help="write each failure with its reply and answer")


def parse_orders(text: str) -> tuple[int, int | None]:
    """Return the least and the greatest order in "3", "1-50" or "2-"."""
    if match := re.fullmatch(r"(\d+)(-(\d*))?", text):
        maximum = match[3] if match[2] else match[1]
        if 1 <= int(match[1]) <= (int(maximum) if maximum else inf):
            return int(match[1]), int(maximum) if maximum else None
    raise ArgumentTypeError(f"{text!r} is not a range of orders such as 3-3, 1-50 or 2-")


def build_case_options(args: Namespace) -> CaseOptions:
    """Return the `CaseOptions` that the arguments give."""
    values = {field.name: getattr(args, field.name, None) for field in fields(CaseOptions)}
    values["min_order"], values["max_order"] = args.orders or (None, None)
    given: dict[str, JSONValue] = {key: value for key, value in values.items() if value is not None}
    return CaseOptions(**given)


class CommandRun:
    """The inputs and outputs of `conform` or `fuzz`. An invalid path is reported before the run.

    Attributes:
        options, baseline, runner: from the arguments.
        saved_cases: those of --replay that are in the domain, by path.
    """

    def __init__(self, command_name: str, args: Namespace, outputs: OutputFiles) -> None:
        if args.update_baseline and not args.baseline:
            raise ValueError("--update-baseline needs --baseline FILE")
        self._prints_json = args.json
        self.options = build_case_options(args)
        self.runner = Runner(args.command, validate_timeout("--timeout", args.timeout))
        self.baseline = read_baseline(args.baseline, args.update_baseline)
        self.saved_cases: dict[str, Case] = {}
        run_name = None
        if args.replay:
            self._read_saved_cases(args.replay, args.task)
            self.runner.max_initial_timeouts = inf  # Saved hangs may well come first.
        else:
            keys = "task", "precision", "field", "seed"
            flags = [f"--{key} {getattr(self.options, key)}" for key in keys]
            run_name = " ".join([command_name, *flags])

        # A saved failure may be replaced by its own replay, so that shrinking can resume in place.
        outputs.protect_inputs(*[path for path in self.saved_cases if not read_saved_by(path)])
        self._baseline_file = None
        if args.update_baseline:
            self._baseline_file = outputs.open_file(args.baseline)
        else:
            outputs.protect_inputs(args.baseline)
        self._junit_file = outputs.open_file(args.junit, binary=True) if args.junit else None
        self._directory = None
        if args.save_failures:
            self._directory = FailureDirectory(outputs, args.save_failures, run_name)

    def _read_saved_cases(self, paths: Iterable[str], task: str | None) -> None:
        for path, case in read_cases(paths, task).items():
            if self.options.contains_case(case):
                self.saved_cases[path] = self.options.add_requirements(case)
        if not self.saved_cases:
            raise ValueError(f"--replay found no case to run in {', '.join(paths)}")

    def write_outputs(self, result: RunResult, **json_keys: JSONValue) -> CommandResult:
        """Write the failures, the baseline and the JUnit file, and return what to print."""
        if self._directory is not None:
            self._save_failures(self._directory, result)
        if self._baseline_file is not None:
            if text := result.format_updated_baseline():
                self._baseline_file.write(text)
            else:
                self._baseline_file.discard_file()
        if self._junit_file is not None:
            self._junit_file.write(result.render_junit())
        output = format_json(json_keys | result.to_dict()) if self._prints_json else str(result)
        return CommandResult(output, status=0 if result.ok else 1)

    def _save_failures(self, directory: FailureDirectory, result: RunResult) -> None:
        """Save each finding, and of a gallery every other failure too."""
        result.findings = [
            replace(finding, path=directory.write_failure(finding.outcome, finding.answer))
            for finding in result.findings
        ]
        if not result.is_fuzzing:
            saved_outcomes = [finding.outcome for finding in result.findings]
            for failure in result.failures:
                if not any(failure is outcome for outcome in saved_outcomes):
                    directory.write_failure(failure, failure.case.compute_answer())
        replays = zip(self.saved_cases, result.outcomes)
        directory.remove_stale_files(path for path, x in replays if x.status == "pass")
