"""`refpca bundle`: the library as one module, for a board with little memory."""

from argparse import ArgumentParser, Namespace

from ..embedded.bundler import generate_bundle
from ..embedded.bundler.profiles import PROFILES
from ..io.output import OutputFiles
from .results import CommandResult


def configure_parser(parser: ArgumentParser) -> None:
    """Add the options."""
    parser.add_argument(
        "--profile",
        choices=PROFILES,
        required=True,
        help="score: load a model and score rows; stream: fit, save and resume a PCA; "
        "monitor: learn, calibrate and score with a Monitor; full: a PCA, EOFs and statistics",
    )
    parser.add_argument(
        "--output", default="refpca.py", metavar="FILE", help="the module (default: refpca.py)"
    )


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Write the bundle."""
    outputs.open_file(args.output).write(generate_bundle(args.profile))
    return CommandResult(f"Wrote the {args.profile} bundle to {args.output}.")
