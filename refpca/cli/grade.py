"""`refpca grade`: mark an answer sheet for a PCA that was solved by hand."""

from dataclasses import asdict

from ..core.errors import DataError
from ..io.output import OutputFiles
from ..teaching.answer_sheet import parse_answer_sheet
from ..teaching.grading import grade_answers
from .inputs import open_table
from .options import Arguments, CommandParser
from .results import CommandResult, format_json, prepend_notes


def configure_parser(parser: CommandParser) -> None:
    parser.add_option("file TABLE", "the exercise's table")
    parser.add_option("answers ANSWERS", "the answer sheet, in TOML")
    parser.add_option("--ddof DDOF", "the divisor is n - ddof; default: 1", type=int, default=1)
    parser.add_option("--json", "print the marks as JSON")
    parser.add_table_options()


def run_command(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Return the marks, with the status 1 unless all are correct."""
    try:
        with open(args.answers, encoding="utf-8-sig") as file:
            sheet = file.read()
        parse_answer_sheet(sheet)
    except (DataError, UnicodeError) as error:
        raise ValueError(f"{args.answers}: {error}")
    with open_table(args.file, args) as table:
        rows = (row.values for row in table.read_rows("refuse"))
        grade = grade_answers(rows, sheet, args.ddof)
    if args.json:
        return CommandResult(format_json(asdict(grade)), not grade.ok)
    return CommandResult(prepend_notes(table.build_notes(), grade.summary()).text(), not grade.ok)
