"""`refpca cases`: the gallery as files, each with its reference reply."""

from contextlib import suppress

from ..io.output import OutputFiles
from ..oracle.conformance.gallery import build_gallery
from ..oracle.conformance.options import EmptyDomainError
from ..oracle.tasks import TASKS
from .case_files import write_case
from .conform import add_case_options, build_case_options
from .options import Arguments, CommandParser
from .results import CommandResult


def configure_parser(parser: CommandParser) -> None:
    parser.add_option("output_directory", "receives one JSON file for each case")
    add_case_options(parser)


def run_command(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Write every case of the task, or of all tasks."""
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
