"""`refpca fuzz`: search for inputs on which a program fails, and shrink them."""

from itertools import islice
from math import inf

from ..core.parameters import validate_integer
from ..io.output import OutputFiles
from ..oracle.conformance.runner import validate_timeout
from ..oracle.fuzzing.cases import generate_random_cases
from ..oracle.fuzzing.search import (
    DEFAULT_CASE_COUNT,
    DEFAULT_FINDING_COUNT,
    DEFAULT_SHRINK_CALLS,
    ShrinkBudget,
    search_for_failures,
)
from .conform import CommandRun, add_case_options, add_program_options
from .options import Arguments, CommandParser
from .results import CommandResult


def configure_parser(parser: CommandParser) -> None:
    add_case_options(parser)
    add_program_options(parser)
    for flag, default, purpose in (
        ("--cases", DEFAULT_CASE_COUNT, "the number of inputs to generate"),
        ("--max-findings", DEFAULT_FINDING_COUNT, "the kinds of failure to shrink and report"),
        ("--shrink-calls", DEFAULT_SHRINK_CALLS, "the requests that shrinking each may take"),
    ):
        parser.add_option(f"{flag} N", f"{purpose} (default: {default})", type=int, default=default)
    parser.add_option("--shrink-timeout SECONDS", "also limit the time for each", type=float)


def run_command(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Run random or saved cases through the program, and return the findings."""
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
