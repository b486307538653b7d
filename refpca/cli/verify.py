"""`refpca verify`: check a certificate of eigenvalues or singular values."""

from ..io.output import OutputFiles
from ..verify_certificate import verify_file
from .options import Arguments, CommandParser
from .results import CommandResult


def configure_verify(parser: CommandParser) -> None:
    parser.add_option("file FILE", "the result of get_certificate(), as JSON")


def run_verify(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Return the claim that was verified, or the reason for its rejection with status 1."""
    return CommandResult(*verify_file(args.file))
