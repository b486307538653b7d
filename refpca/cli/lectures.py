"""`refpca lectures`: the lectures' examples, rerun."""

from argparse import ArgumentParser, Namespace

from ..io.output import OutputFiles
from ..plots.report import render_page
from ..reporting.document import Document
from ..teaching.lectures import LECTURES
from .results import CommandResult, write_svg_files


def configure_parser(parser: ArgumentParser) -> None:
    """Add the options."""
    add = parser.add_argument
    add("lecture", nargs="?", choices=LECTURES, help="default: all three")
    add("--worked", action="store_true", help="add the worked solution of each example")
    add("--markdown", action="store_true", help="print Markdown")
    add("--report", metavar="FILE.html", help="write one page with the text and the figures")
    add("--figures", metavar="DIR", help="write each of the lecture's pictures as an SVG file")


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Return each lecture's printed values beside the computed ones."""
    document = Document()
    figures = {}
    for name in [args.lecture] if args.lecture else LECTURES:
        lecture = LECTURES[name]
        lecture.add_comparisons(document)
        if args.report or args.figures:
            for figure_name, figure in lecture.draw_figures().items():
                figures[f"{name}-{figure_name}"] = figure
                document.add_figure(str(figure))
        if args.worked:
            lecture.add_solutions(document)
    if args.report:
        outputs.write_file(args.report, render_page("Lecture examples", document))
    if args.figures:
        write_svg_files(outputs, args.figures, figures)
    return CommandResult(document.markdown() if args.markdown else document.text())
