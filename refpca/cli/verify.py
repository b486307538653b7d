"""`refpca verify`: check a certificate of eigenvalues or singular values."""

from argparse import ArgumentParser, Namespace

from ..io.output import OutputFiles
from ..verify_certificate import verify_file
from .results import CommandResult


def configure_parser(parser: ArgumentParser) -> None:
    """Add the options."""
    parser.add_argument("file", metavar="FILE", help="the result of get_certificate(), as JSON")


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Return the claim that was verified, or the reason for its rejection with status 1."""
    return CommandResult(*verify_file(args.file))
