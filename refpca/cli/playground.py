"""`refpca playground`: a static page on which students run the library in their browsers."""

import os
from argparse import ArgumentParser, Namespace

from ..io.output import OutputFiles
from ..teaching.playground.site import generate_site_files
from .results import CommandResult


def configure_parser(parser: ArgumentParser) -> None:
    """Add the options."""
    parser.add_argument("--output", metavar="DIR", required=True, help="where to write the files")
    parser.add_argument(
        "--pyodide",
        metavar="DIR",
        help="a release of Pyodide to copy beside the page; by default it loads the published one",
    )


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Write the files."""
    for name, content in generate_site_files(args.pyodide):
        path = os.path.join(args.output, name)
        outputs.make_directory(os.path.dirname(path))
        outputs.write_file(path, content)
    return CommandResult(f"Wrote the playground to {args.output}. Put it on a web server.")
