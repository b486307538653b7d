"""What a subcommand produces: text or JSON to print, a report, and figures."""

import os
from collections.abc import Iterable, Mapping, Sequence
lazy import json

from ..core.types import JSONValue
from ..io.output import OutputFiles
from ..io.tables import TableReader
from ..io.tables.cells import convert_notation, find_decimal_marks, is_missing
from ..reporting.document import Document
from .options import Arguments
lazy from ..plots import Figure
lazy from ..plots.report import render_report

MAX_GROUPS = 12  # A figure cannot show more colors distinctly.

type JSONObject = dict[str, JSONValue]


class CommandResult:
    """What to print, and the exit status.

    Attributes:
        output: a string, which is printed as a line, or a stream of pieces of text.
        status: 0, or 1 for a failed check.
        writes_files_while_streaming: whether files are incomplete until `output` is exhausted.
    """

    def __init__(
        self,
        output: str | Iterable[str],
        status: int = 0,
        writes_files_while_streaming: bool = False,
    ) -> None:
        self.output = output
        self.status = status
        self.writes_files_while_streaming = writes_files_while_streaming


class Report:
    """What an analysis reports. `write_outputs` gives it the forms that the options ask for.

    Attributes:
        notes: sentences on the input and the method, for every form.
        summary: what follows them in the text and on the --report page.
        fields: the JSON result.
        title, figures: for the --report page. --figures writes each figure as NAME.svg.
    """

    def __init__(self, title: str = "") -> None:
        self.notes: list[str] = []
        self.summary = Document()
        self.fields: JSONObject = {}
        self.title = title
        self.figures: dict[str, Figure] = {}

    def add_summary(self, summary: Document) -> None:
        """Append the blocks of another document."""
        self.summary.blocks += summary.blocks

    def add_attributes(self, result: object, names: Iterable[str]) -> None:
        """Add the named attributes as JSON fields."""
        self.fields |= get_attributes(result, names)

    def add_source(self, subject: str, table: TableReader) -> None:
        """Add what was read from a table that is exhausted, and name it in the title."""
        self.title = f"{subject} of {os.path.basename(table.source)}"
        self.notes[:0] = table.build_notes()
        self.fields["columns"] = table.names
        self.fields["labels"] = table.label_names
        self.fields["rows_left_out"] = table.incomplete_count

    def write_outputs(self, args: Arguments, outputs: OutputFiles) -> CommandResult:
        """Write the --report page and the --figures, and return the text or the JSON to print."""
        document = prepend_notes(self.notes, self.summary)
        if args.report:
            page = render_report(self.title, document, list(self.figures.values()))
            outputs.write_file(args.report, page)
        if args.figures:
            write_svg_files(outputs, args.figures, self.figures)
        if args.json:
            return CommandResult(format_json(self.fields | {"notes": self.notes}))
        return CommandResult(document.text())


def get_attributes(result: object, names: Iterable[str]) -> JSONObject:
    """Return the named attributes, under keys that have no trailing underscore."""
    return {name.rstrip("_"): getattr(result, name) for name in names}


def format_json(value: object) -> str:
    """Return strict JSON, with null for NaN."""
    return json.dumps(_replace_nan(value), allow_nan=False)


def _replace_nan(value: object) -> object:
    if isinstance(value, dict):
        return {key: _replace_nan(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return list(map(_replace_nan, value))
    return value if value == value else None


def prepend_notes(notes: Iterable[str], document: Document) -> Document:
    """Return a new document, which has each note as a paragraph before the given blocks."""
    preface = Document()
    for note in notes:
        preface.add_paragraph(note)
    return Document(preface.blocks + document.blocks)


def select_group_labels(
    table: TableReader, labels: Sequence[list[str]]
) -> tuple[str | None, list[str] | None]:
    """Return the name and the cells of a column from --labels, or else of one with few groups."""
    columns = dict(zip(table.selection.labels, zip(table.label_names, zip(*labels))))
    candidates = table.selection.explicit_labels or [
        index
        for index, (_, cells) in columns.items()
        if 1 < len(set(cells)) <= min(MAX_GROUPS, len(cells) // 2)
    ]
    if not (columns and candidates):
        return None, None
    name, cells = columns[candidates[0]]
    mark, distinct_cells = table.decimal_mark, set(cells)
    texts = {cell: "" for cell in distinct_cells if is_missing(cell)}
    if all(cell in texts or mark in find_decimal_marks(cell) for cell in distinct_cells):
        texts |= {cell: convert_notation(cell, mark) for cell in distinct_cells - texts.keys()}
        return name, [texts[cell] for cell in cells]
    return name, list(cells)


def select_sample_names(labels: Sequence[list[str]]) -> list[str] | None:
    """Return the first label column in which no label is repeated."""
    return next((list(column) for column in zip(*labels) if len({*column}) == len(column)), None)


def write_svg_files(outputs: OutputFiles, directory: str, figures: Mapping[str, Figure]) -> None:
    """Write each figure as NAME.svg in the directory."""
    outputs.make_directory(directory)
    for name, figure in figures.items():
        outputs.write_file(os.path.join(directory, name + ".svg"), str(figure))
