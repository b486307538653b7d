"""`refpca lectures`: the lectures' examples, rerun."""

from argparse import ArgumentParser, Namespace

from ..io.output import OutputFiles
from ..reporting.document import Document
from ..teaching.lectures import LECTURES
from .results import CommandResult


def configure_parser(parser: ArgumentParser) -> None:
    """Add the options."""
    parser.add_argument("lecture", nargs="?", choices=LECTURES, help="default: all three")
    parser.add_argument("--markdown", action="store_true", help="print Markdown")


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Return each lecture's printed values beside the computed ones."""
    document = Document()
    for name in [args.lecture] if args.lecture else LECTURES:
        LECTURES[name](document)
    return CommandResult(document.markdown() if args.markdown else document.text())
