"""`refpca explain`: the worked solution for a small table."""

__lazy_modules__ = ["refpca.plots.report"]

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from ..core.arrays import Layout
from ..core.errors import DataError
from ..core.types import FramesLike, Matrix, Vector
from ..io.output import OutputFiles
from ..io.tables import TableReader
from ..plots.report import render_page
from ..reporting.formatting import format_count
from ..teaching.explain import ANALYSIS_NAMES, MAX_DEFAULT_CHARPOLY_ORDER, SOLVER_NAMES, explain
from .inputs import open_side_table, open_table
from .options import add_covariance_option, add_model_options, add_table_options, parse_shape
from .results import CommandResult, prepend_notes


def configure_parser(parser: ArgumentParser) -> None:
    """Add the options."""
    add = parser.add_argument
    add("file", help="a small table, or - for standard input")
    add(
        "--analysis",
        choices=ANALYSIS_NAMES,
        default="pca",
        help="PCA (the default), S = C F with a transformation, or the six steps of EOFs",
    )
    add(
        "--solver",
        choices=SOLVER_NAMES,
        help=f"default: charpoly, or jacobi above {MAX_DEFAULT_CHARPOLY_ORDER} variables",
    )
    add("-k", type=int, help="components to keep")
    add_model_options(parser)
    add("--varimax", action="store_true", help="also rotate the loadings")
    add("--transform", metavar="FILE", help="for factors: a table T (default: Varimax)")
    add("--shape", type=parse_shape, metavar="ROWSxCOLUMNS", help="for eof: the image in each row")
    add("--markdown", action="store_true", help="print Markdown with LaTeX")
    add("--report", metavar="FILE.html", help="write the solution as a page with MathML")
    add_covariance_option(parser)
    add_table_options(parser)


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Return the worked solution."""
    if args.shape and args.analysis != "eof":
        raise ValueError("--shape has no effect without --analysis eof: omit --shape")
    outputs.protect_inputs(args.file, args.transform)
    transform = _read_transform(args) if args.transform else None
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


def _read_transform(args: Namespace) -> Matrix:
    with open_side_table(args.transform, args) as table:
        return table.read_samples("refuse").rows


def _read_input(table: TableReader, args: Namespace) -> FramesLike:
    if args.covariance:
        return table.read_matrix()
    rows: Iterable[Vector] = (row.values for row in table.read_rows())
    if not args.shape:
        return rows
    layout = Layout(args.shape)
    if layout.size != len(table.names):
        row_size = format_count(len(table.names), "cell")
        reason = f"a row of {row_size} does not fit a {layout.describe_shape()} grid"
        raise DataError(table.source, reason)
    return map(layout.fold_values, rows)
