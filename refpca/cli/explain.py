"""`refpca explain`: the worked solution for a small table."""

import os

from ..core.types import FramesLike
from ..io.output import OutputFiles
from ..io.tables import TableReader
from ..teaching.explain import ANALYSIS_NAMES, MAX_DEFAULT_CHARPOLY_ORDER, SOLVER_NAMES, explain
from .inputs import build_frame_layout, open_table, read_side_table
from .option_values import parse_shape
from .options import Arguments, CommandParser
from .results import CommandResult, prepend_notes
lazy from ..plots.report import render_page


def configure_parser(parser: CommandParser) -> None:
    add = parser.add_option
    add("file", "a small table, or - for standard input")
    add(
        "--analysis",
        "PCA (the default), S = C F with a transformation, or the six steps of EOFs",
        choices=ANALYSIS_NAMES,
        default="pca",
    )
    add(
        "--solver",
        f"default: charpoly, or jacobi above {MAX_DEFAULT_CHARPOLY_ORDER} variables",
        choices=SOLVER_NAMES,
    )
    add("-k K", "components to keep", type=int)
    parser.add_model_options()
    add("--varimax", "also rotate the loadings")
    add("--transform FILE", "for factors: a table T (default: Varimax)")
    add("--shape ROWSxCOLUMNS", "for eof: the image in each row", type=parse_shape)
    add("--markdown", "print Markdown with LaTeX")
    add("--report FILE.html", "write the solution as a page with MathML")
    parser.add_covariance_option()
    parser.add_table_options()


def run_command(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Return the worked solution."""
    if args.analysis != "eof":
        args.reject_options(["shape"], "without --analysis eof")
    outputs.protect_inputs(args.file, args.transform)
    transform = read_side_table(args.transform, args).rows if args.transform else None
    with open_table(args.file, args) as table:
        solution = explain(
            _read_input(table, args),
            args.solver,
            analysis=args.analysis,
            covariance=bool(args.covariance),
            names=None if args.analysis == "eof" else table.names,
            n_components=args.k,
            center=args.center,
            scale=args.scale,
            ddof=args.ddof,
            varimax=args.varimax,
            transform=transform,
        )
    document = prepend_notes(table.build_notes(), solution)
    if args.report:
        title = f"Worked solution for {os.path.basename(table.source)}"
        outputs.write_file(args.report, render_page(title, document))
    return CommandResult(document.markdown() if args.markdown else document.text())


def _read_input(table: TableReader, args: Arguments) -> FramesLike:
    if args.covariance:
        return table.read_matrix()
    rows = (row.values for row in table.read_rows())
    if args.shape:
        return map(build_frame_layout(table, args.shape, len(table.names)).fold_values, rows)
    return rows
