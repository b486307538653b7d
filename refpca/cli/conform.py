"""`refpca conform`, and the options and case files that it shares with `fuzz` and `cases`."""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ..core.errors import DataError, ParameterError
from ..core.precision import PRECISIONS
from ..core.types import JSONValue
from ..io.output import OutputFiles
from ..oracle.conformance.gallery import Case, generate_cases
from ..oracle.conformance.runner import run_cases, validate_request
from ..oracle.conformance.scorecard import Scorecard
from ..oracle.conformance.subprocess_client import SubprocessClient
from ..oracle.tasks import TASKS
from ..oracle.tasks.task import parse_json_object
from .results import CommandResult, format_json

DEFAULT_TASK = "pca"
MAX_TIMEOUT = 1e6  # Seconds.
CHECK_OPTION_KEYS = ("tolerance", "min_digits", "which")  # Not every task's check has each.
COMPLETENESS_KEYS = ("count", "omit")


def configure_parser(parser: ArgumentParser) -> None:
    """Add the arguments of `refpca conform`."""
    add_case_options(parser)
    add_program_options(parser)
    parser.add_argument("--junit", metavar="FILE", help="write JUnit XML")
    parser.add_argument(
        "--replay",
        metavar="FILE",
        action="append",
        default=[],
        help="run this saved case, not the gallery; repeatable",
    )


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Run the cases through the program, and return the scorecard."""
    validate_timeout("--timeout", args.timeout)
    cases = [read_case(path, args.task) for path in args.replay]
    cases = cases or generate_cases(args.task or DEFAULT_TASK, args.precision, args.seed)
    cases = [apply_request_options(case, args) for case in cases]
    outputs.protect_inputs(*args.replay)
    # An invalid output path is reported before the run, not after it.
    junit_file = outputs.open_file(args.junit, binary=True) if args.junit else None
    if args.save_failures:
        outputs.make_directory(args.save_failures)
    with SubprocessClient(args.command, args.timeout) as client:
        scorecard = Scorecard(run_cases(client, cases))
    if junit_file is not None:
        junit_file.write(scorecard.render_junit())
    for outcome in scorecard.outcomes:
        if args.save_failures and outcome.status == "fail":
            write_case(outputs, args.save_failures, outcome.case)
    output = format_json(scorecard.to_dict()) if args.json else scorecard.render_text()
    return CommandResult(output, status=0 if scorecard.totals.ok else 1)


def add_case_options(parser: ArgumentParser) -> None:
    """Add the options that select the cases."""
    add = parser.add_argument
    add("--task", choices=TASKS)
    add("--precision", choices=PRECISIONS, default="double", help="that of the program")
    add("--seed", type=int, default=0, help="for other cases of the same kinds")


def add_program_options(parser: ArgumentParser) -> None:
    """Add the program under test, what is required of its replies, and the output options."""
    add = parser.add_argument
    add("command", nargs="+", help="after --: a program that answers one JSON request a line")
    add("--timeout", type=float, default=10, metavar="SECONDS", help="for each reply (default: 10)")
    add("--tolerance", type=float, help="the error allowed, relative to the largest value")
    add("--min-digits", type=float, metavar="N", help="the correct digits required of each value")
    add("--which", choices=("largest", "smallest", "magnitude"), help="the eigenvalues to return")
    add("--count", type=int, metavar="K", help="require only the first K values (default: all)")
    add("--omit", action="append", metavar="KEY", help="do not require this part of a reply")
    add("--json", action="store_true", help="print JSON")
    add("--save-failures", metavar="DIR", help="write the input of each failure")


def validate_timeout(option: str, seconds: float) -> None:
    """Raise ParameterError unless 0 < seconds < MAX_TIMEOUT."""
    if not 0 < seconds < MAX_TIMEOUT:
        raise ParameterError(option, f"a positive number of seconds below {MAX_TIMEOUT:g}", seconds)


def apply_request_options(case: Case, args: Namespace) -> Case:
    """Return the case with the given options in its request, so that a saved case retains them."""
    task = TASKS[case.request["task"]]
    request = dict(case.request)
    for key in CHECK_OPTION_KEYS + COMPLETENESS_KEYS:
        value = getattr(args, key)
        if value is None:
            continue
        if key in CHECK_OPTION_KEYS and key not in task.option_keys:
            raise ValueError(f"--{key.replace('_', '-')} does not apply to the task {task.name}")
        request[key] = value
    validate_request(request)
    return replace(case, request=request)


def write_case(outputs: OutputFiles, directory: str, case: Case, **extra_keys: JSONValue) -> str:
    """Write a case as one line, which is itself a request. Return the path."""
    path = os.path.join(directory, f"{case.request['task']}-{case.name}.json")
    outputs.write_file(
        path, format_json(case.request | {"probes": case.probes} | extra_keys) + "\n"
    )
    return path


def read_case(path: str, task: str | None) -> Case:
    """Read what `write_case` wrote, or any request.

    Raises:
        DataError: if the file is not a valid request, or `task` is given and is not its task.
    """
    try:
        request = parse_json_object(Path(path).read_bytes())
        validate_request(request)
    except ValueError as error:
        raise DataError(path, str(error))
    if task not in (None, request["task"]):
        raise DataError(path, f"this case is for the task {request['task']}, not {task}")
    request.pop("answer", None)
    probes = str(request.pop("probes", "a saved input"))
    return Case(Path(path).stem.removeprefix(f"{request['task']}-"), probes, request)
