"""`refpca cases`: the gallery as files, each with its reference reply."""

from argparse import ArgumentParser, Namespace

from ..io.output import OutputFiles
from ..oracle.conformance.gallery import generate_cases
from ..oracle.tasks import TASKS
from .conform import add_case_options, write_case
from .results import CommandResult


def configure_parser(parser: ArgumentParser) -> None:
    """Add the arguments of `refpca cases`."""
    parser.add_argument("output_directory", help="receives one JSON file for each case")
    add_case_options(parser)


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Write every case of the task, or of all tasks."""
    task_names = [args.task] if args.task else list(TASKS)
    cases = [
        case for name in task_names for case in generate_cases(name, args.precision, args.seed)
    ]
    outputs.make_directory(args.output_directory)
    for case in cases:
        answer = TASKS[case.request["task"]].compute_reference(case.request)
        write_case(outputs, args.output_directory, case, answer=answer)
    return CommandResult(f"Wrote {len(cases)} cases to {args.output_directory}.")
