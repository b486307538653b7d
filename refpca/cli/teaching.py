"""The commands for a class: `explain`, `lectures`, `exercise`, `grade` and `playground`."""

import os
lazy from dataclasses import asdict

from ..core.errors import DataError
from ..core.types import FramesLike
from ..io.output import OutputFiles, format_csv
from ..io.tables import TableReader
from ..reporting.document import Document
from .inputs import build_frame_layout, open_table, read_side_table
from .option_values import parse_shape
from .options import Arguments, CommandParser
from .results import CommandResult, format_json, prepend_notes, write_svg_files
lazy from ..plots.report import render_page
lazy from ..teaching.answer_sheet import parse_answer_sheet
lazy from ..teaching.exercises import generate_exercise
lazy from ..teaching.explain import (
    ANALYSIS_NAMES,
    MAX_DEFAULT_CHARPOLY_ORDER,
    SOLVER_NAMES,
    explain,
)
lazy from ..teaching.grading import grade_parsed_answers
lazy from ..teaching.lectures import LECTURES
lazy from ..teaching.playground.site import generate_site_files


def configure_explain(parser: CommandParser) -> None:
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


def run_explain(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Return the worked solution for a small table."""
    if args.analysis != "eof":
        args.reject_options(["shape"], "without --analysis eof")
    outputs.protect_inputs(args.file, args.transform)
    transform = read_side_table(args.transform, args).rows if args.transform else None
    with open_table(args.file, args) as table:
        solution = explain(
            _read_explained_input(table, args),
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


def _read_explained_input(table: TableReader, args: Arguments) -> FramesLike:
    if args.covariance:
        return table.read_matrix()
    rows = (row.values for row in table.read_rows())
    if args.shape:
        return map(build_frame_layout(table, args.shape, len(table.names)).fold_values, rows)
    return rows


def configure_lectures(parser: CommandParser) -> None:
    add = parser.add_option
    add("lecture", "default: all three", nargs="?", choices=LECTURES)
    add("--worked", "add the worked solution of each example")
    add("--markdown", "print Markdown")
    add("--report FILE.html", "write one page with the text and the figures")
    add("--figures DIR", "write each of the lecture's pictures as an SVG file")


def run_lectures(args: Arguments, outputs: OutputFiles) -> CommandResult:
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


def configure_exercise(parser: CommandParser) -> None:
    parser.add_option("--seed SEED", "each gives another table; default: 0", type=int, default=0)
    parser.add_option("--variables", "default: 2", type=int, choices=(2, 3), default=2)
    parser.add_option("--output DIR", "where to write the files", required=True)


def run_exercise(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Write a PCA to solve by hand, its solution and an answer sheet, but not over answers."""
    exercise = generate_exercise(args.seed, args.variables)
    files = {
        "table.csv": format_csv([exercise.names, *exercise.rows]),
        "question.md": exercise.summary().markdown() + "\n",
        "solution.md": exercise.explain_solution().markdown() + "\n",
        "answers.toml": exercise.format_answer_sheet(),
    }
    _check_sheet_is_blank(os.path.join(args.output, "answers.toml"))
    outputs.make_directory(args.output)
    for name, content in files.items():
        outputs.write_file(os.path.join(args.output, name), content)
    return CommandResult(f"Wrote {', '.join(files)} to {args.output}.")


def _check_sheet_is_blank(path: str) -> None:
    if os.path.isfile(path):
        with open(path, "rb") as file:
            lines = [line.strip() for line in file]
        if any(line and not (line.startswith(b"#") or line.endswith(b"= []")) for line in lines):
            raise ValueError(f"{path} holds answers: move it, or choose another --output")


def configure_grade(parser: CommandParser) -> None:
    parser.add_option("file TABLE", "the exercise's table")
    parser.add_option("answers ANSWERS", "the answer sheet, in TOML")
    parser.add_option("--ddof DDOF", "the divisor is n - ddof; default: 1", type=int, default=1)
    parser.add_option("--json", "print the marks as JSON")
    parser.add_table_options()


def run_grade(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Return the marks of an answer sheet, with the status 1 unless all are correct."""
    try:
        with open(args.answers, encoding="utf-8-sig") as file:
            answers = parse_answer_sheet(file.read())
    except (DataError, UnicodeError) as error:
        raise ValueError(f"{args.answers}: {error}")
    with open_table(args.file, args) as table:
        rows = (row.values for row in table.read_rows("refuse"))
        grade = grade_parsed_answers(rows, answers, args.ddof)
    if args.json:
        return CommandResult(format_json(asdict(grade)), not grade.ok)
    return CommandResult(prepend_notes(table.build_notes(), grade.summary()).text(), not grade.ok)


def configure_playground(parser: CommandParser) -> None:
    parser.add_option("--output DIR", "where to write the files", required=True)
    parser.add_option(
        "--pyodide DIR",
        "a release of Pyodide to copy beside the page; by default it loads the published one",
    )


def run_playground(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Write a static page on which students run the library in their browsers."""
    for name, content in generate_site_files(args.pyodide):
        path = os.path.join(args.output, name)
        outputs.make_directory(os.path.dirname(path))
        outputs.write_file(path, content)
    return CommandResult(f"Wrote the playground to {args.output}. Put it on a web server.")
