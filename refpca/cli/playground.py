"""`refpca playground`: a static page on which students run the library in their browsers."""

import os

from ..io.output import OutputFiles
from ..teaching.playground.site import generate_site_files
from .options import Arguments, CommandParser
from .results import CommandResult


def configure_parser(parser: CommandParser) -> None:
    parser.add_option("--output DIR", "where to write the files", required=True)
    parser.add_option(
        "--pyodide DIR",
        "a release of Pyodide to copy beside the page; by default it loads the published one",
    )


def run_command(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Write the files."""
    for name, content in generate_site_files(args.pyodide):
        path = os.path.join(args.output, name)
        outputs.make_directory(os.path.dirname(path))
        outputs.write_file(path, content)
    return CommandResult(f"Wrote the playground to {args.output}. Put it on a web server.")
