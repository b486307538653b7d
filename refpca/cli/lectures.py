"""`refpca lectures`: the lectures' examples, rerun."""

from ..io.output import OutputFiles
from ..plots.report import render_page
from ..reporting.document import Document
from ..teaching.lectures import LECTURES
from .options import Arguments, CommandParser
from .results import CommandResult, write_svg_files


def configure_parser(parser: CommandParser) -> None:
    add = parser.add_option
    add("lecture", "default: all three", nargs="?", choices=LECTURES)
    add("--worked", "add the worked solution of each example")
    add("--markdown", "print Markdown")
    add("--report FILE.html", "write one page with the text and the figures")
    add("--figures DIR", "write each of the lecture's pictures as an SVG file")


def run_command(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Return each lecture's printed values beside the computed ones."""
    document = Document()
    figures = {}
    for name in [args.lecture] if args.lecture else LECTURES:
        lecture = LECTURES[name]
        lecture.add_comparisons(document)
        if args.has_figures:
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
