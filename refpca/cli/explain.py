"""`refpca explain`: the worked solution for a small table."""

from argparse import ArgumentParser, Namespace

from ..io.output import OutputFiles
from ..teaching.explain import MAX_DEFAULT_CHARPOLY_ORDER, SOLVER_NAMES, explain
from .inputs import open_table
from .options import add_covariance_option, add_model_options, add_table_options
from .results import CommandResult, prepend_notes


def configure_parser(parser: ArgumentParser) -> None:
    """Add the options."""
    parser.add_argument("file", help="a small table, or - for standard input")
    parser.add_argument(
        "--solver",
        choices=SOLVER_NAMES,
        help=f"default: charpoly, or jacobi above {MAX_DEFAULT_CHARPOLY_ORDER} variables",
    )
    parser.add_argument("-k", type=int, help="components to keep")
    add_model_options(parser)
    parser.add_argument("--varimax", action="store_true", help="also rotate the loadings")
    parser.add_argument("--markdown", action="store_true", help="print Markdown with LaTeX")
    add_covariance_option(parser, accepts_matrix=False)
    add_table_options(parser)


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Return the worked solution."""
    with open_table(args.file, args) as table:
        solution = explain(
            (row.values for row in table.read_rows()),
            args.solver,
            names=table.names,
            n_components=args.k,
            center=args.center,
            scale=args.scale,
            ddof=args.ddof,
            varimax=args.varimax,
        )
    document = prepend_notes(table.build_notes(), solution)
    return CommandResult(document.markdown() if args.markdown else document.text())
