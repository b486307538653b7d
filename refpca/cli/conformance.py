"""`refpca conform` and `refpca fuzz` test a program. `refpca cases` writes the test cases."""

import re
from argparse import ArgumentTypeError
from contextlib import suppress
from dataclasses import fields
from itertools import islice
from math import inf

from ..core.complex_numbers import FIELDS
from ..core.parameters import validate_integer
from ..core.precision import PRECISIONS
from ..core.types import JSONValue
from ..io.output import OutputFiles
from ..oracle.conformance.baseline import read_baseline
from ..oracle.conformance.case import Case
from ..oracle.conformance.gallery import build_gallery
from ..oracle.conformance.options import CaseOptions, EmptyDomainError
from ..oracle.conformance.result import RunResult
from ..oracle.conformance.runner import DEFAULT_TIMEOUT, Runner, check_conformance, validate_timeout
from ..oracle.tasks import TASKS
from .case_files import read_cases, read_saved_by, save_failures, write_case
from .options import Arguments, CommandParser
from .results import CommandResult, format_json
lazy from ..oracle.fuzzing.cases import generate_random_cases
lazy from ..oracle.fuzzing.search import (
    DEFAULT_CASE_COUNT,
    DEFAULT_FINDING_COUNT,
    DEFAULT_SHRINK_CALLS,
    ShrinkBudget,
    search_for_failures,
)


def configure_conform(parser: CommandParser) -> None:
    add_case_options(parser)
    add_program_options(parser)


def run_conform(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Run the cases through the program, and return the scorecard."""
    run = CommandRun("conform", args, outputs)
    cases = list(run.saved_cases.values()) or build_gallery(run.options)
    with run.runner:
        result = check_conformance(run.runner, cases, run.baseline)
    return run.write_outputs(result)


def configure_fuzz(parser: CommandParser) -> None:
    add_case_options(parser)
    add_program_options(parser)
    for flag, default, purpose in (
        ("--cases", DEFAULT_CASE_COUNT, "the number of inputs to generate"),
        ("--max-findings", DEFAULT_FINDING_COUNT, "the kinds of failure to shrink and report"),
        ("--shrink-calls", DEFAULT_SHRINK_CALLS, "the requests that shrinking each may take"),
    ):
        parser.add_option(f"{flag} N", f"{purpose} (default: {default})", type=int, default=default)
    parser.add_option("--shrink-timeout SECONDS", "also limit the time for each", type=float)


def run_fuzz(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Run random or saved cases through the program, and return its failures, shrunk."""
    case_count = validate_integer("--cases", args.cases, minimum=1)
    seconds = inf
    if args.shrink_timeout is not None:
        seconds = validate_timeout("--shrink-timeout", args.shrink_timeout)
    budget = ShrinkBudget(
        validate_integer("--max-findings", args.max_findings, minimum=1),
        validate_integer("--shrink-calls", args.shrink_calls),
        seconds,
    )
    run = CommandRun("fuzz", args, outputs)
    cases = run.saved_cases.values() or islice(generate_random_cases(run.options), case_count)
    with run.runner:
        result = search_for_failures(run.runner, cases, run.options, budget, run.baseline)
    return run.write_outputs(result, seed=args.seed)


def configure_cases(parser: CommandParser) -> None:
    parser.add_option("output_directory", "receives one JSON file for each case")
    add_case_options(parser)


def run_cases(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Write every case of the task, or of all tasks, with its reference reply."""
    all_tasks = [name for name, task in TASKS.items() if args.field in task.fields]
    cases = []
    for task in [args.task] if args.task else all_tasks:
        args.task = task
        with suppress(EmptyDomainError):
            cases += build_gallery(build_case_options(args))
    if not cases:
        raise EmptyDomainError
    outputs.make_directory(args.output_directory)
    for case in cases:
        answer = case.task.compute_reference(case.request)
        write_case(outputs, args.output_directory, case, answer=answer)
    return CommandResult(f"Wrote {len(cases)} cases to {args.output_directory}.")


def add_case_options(parser: CommandParser) -> None:
    """Add the options that select the cases."""
    add = parser.add_option
    add("--task", None, choices=TASKS)
    add("--precision", "that of the program", choices=PRECISIONS, default="double")
    add("--field", "a complex number is [re, im]", choices=FIELDS, default="real")
    add("--seed SEED", "for other cases of the same kinds", type=int, default=0)
    add = parser.add_section("the program's domain")
    add("--orders MIN-MAX", "such as 3-3, 1-50 or 2-", type=parse_orders)
    add("--max-exponent E", "non-zero entries lie from 2^-E to 2^E", type=int)
    add("--only GLOB", "a case, family or shape; repeatable", action="append")
    add("--exclude GLOB", "leave these out; repeatable", action="append")


def add_program_options(parser: CommandParser) -> None:
    """Add the program under test, what is required of its replies, and the output options."""
    add = parser.add_option
    add("command", "after --: a program that answers one JSON request a line", nargs="+")
    add(
        "--timeout SECONDS",
        f"for each reply (default: {DEFAULT_TIMEOUT:g})",
        type=float,
        default=DEFAULT_TIMEOUT,
    )
    add("--tolerance TOLERANCE", "the error allowed, relative to the largest value", type=float)
    add("--min-digits N", "the correct digits required of each value", type=float)
    add("--which", "the eigenvalues to return", choices=("largest", "smallest", "magnitude"))
    add("--count K", "require only the first K values (default: all)", type=int)
    add("--omit KEY", "do not require this part of a reply", action="append")
    add("--baseline FILE", "fail only on a failure that is new, or worse than here")
    add("--update-baseline", "write the failures to the baseline")
    add(
        "--replay PATH",
        "run these saved cases, or directories of them, and generate none",
        nargs="+",
        action="extend",
        default=[],
    )
    add("--json", "print JSON")
    add("--junit FILE", "write JUnit XML")
    add("--save-failures DIR", "write each failure with its reply and answer")


def parse_orders(text: str) -> tuple[int, int | None]:
    """Return the least and the greatest order in "3", "1-50" or "2-"."""
    if match := re.fullmatch(r"(\d+)(-(\d*))?", text):
        maximum = match[3] if match[2] else match[1]
        if 1 <= int(match[1]) <= (int(maximum) if maximum else inf):
            return int(match[1]), int(maximum) if maximum else None
    raise ArgumentTypeError(f"{text!r} is not a range of orders such as 3-3, 1-50 or 2-")


def build_case_options(args: Arguments) -> CaseOptions:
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

    def __init__(self, command_name: str, args: Arguments, outputs: OutputFiles) -> None:
        if args.replay:
            args.reject_options(["seed", "precision", "field", "cases"], "with --replay")
        if args.update_baseline and not args.baseline:
            raise ValueError("--update-baseline needs --baseline FILE")
        self._args = args
        self._outputs = outputs
        self.options = build_case_options(args)
        self.runner = Runner(args.command, validate_timeout("--timeout", args.timeout))
        self.baseline = read_baseline(args.baseline, args.update_baseline)
        self.saved_cases: dict[str, Case] = {
            path: self.options.add_requirements(case)
            for path, case in read_cases(args.replay, args.task).items()
            if self.options.contains_case(case)
        }
        self._name = None
        if self.saved_cases:
            self.runner.max_initial_timeouts = inf  # Saved hangs may well come first.
        elif args.replay:
            raise ValueError(f"--replay found no case to run in {', '.join(args.replay)}")
        else:
            keys = "task", "precision", "field", "seed"
            flags = [f"--{key} {getattr(self.options, key)}" for key in keys]
            self._name = " ".join([command_name, *flags])

        # A saved failure may be replaced by its own replay, so that shrinking can resume in place.
        outputs.protect_inputs(*[path for path in self.saved_cases if not read_saved_by(path)])
        outputs.protect_inputs(None if args.update_baseline else args.baseline)
        self._baseline_file = args.update_baseline and outputs.open_file(args.baseline)
        self._junit_file = args.junit and outputs.open_file(args.junit, binary=True)
        if args.save_failures:
            outputs.make_directory(args.save_failures)

    def write_outputs(self, result: RunResult, **json_keys: JSONValue) -> CommandResult:
        """Write the failures, the baseline and the JUnit file, and return what to print."""
        if directory := self._args.save_failures:
            save_failures(self._outputs, directory, result, self._name, self.saved_cases)
        if self._baseline_file:
            if text := result.format_updated_baseline():
                self._baseline_file.write(text)
            else:
                self._baseline_file.discard_file()
        if self._junit_file:
            self._junit_file.write(result.render_junit())
        output = format_json(json_keys | result.to_dict()) if self._args.json else str(result)
        return CommandResult(output, status=0 if result.ok else 1)
