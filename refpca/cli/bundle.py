"""`refpca bundle`: the library as one module, for a board with little memory."""

from ..embedded.bundler import generate_bundle
from ..embedded.bundler.profiles import PROFILES
from ..io.output import OutputFiles
from .options import Arguments, CommandParser
from .results import CommandResult


def configure_parser(parser: CommandParser) -> None:
    parser.add_option(
        "--profile",
        "score: load a model and score rows; stream: fit, save and resume a PCA; "
        "monitor: learn, calibrate and score with a Monitor; full: a PCA, EOFs and statistics",
        choices=PROFILES,
        required=True,
    )
    parser.add_option("--output FILE", "the module (default: refpca.py)", default="refpca.py")


def run_command(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Write the bundle."""
    outputs.open_file(args.output).write(generate_bundle(args.profile))
    return CommandResult(f"Wrote the {args.profile} bundle to {args.output}.")
