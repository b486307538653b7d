"""What a subcommand produces: text or JSON to print, a report, and figures."""

__lazy_modules__ = ["json", "refpca.plots", "refpca.plots.report"]

import json
import os
from argparse import Namespace
from collections.abc import Iterable, Mapping, Sequence

from ..io.output import OutputFiles
from ..io.tables import TableReader
from ..io.tables.cells import convert_notation, find_decimal_marks, is_missing
from ..plots import Figure
from ..plots.report import render_report
from ..reporting.document import Document

MAX_GROUPS = 12  # A figure cannot show more colors distinctly.

type JSONObject = dict[str, object]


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


def get_attributes(result: object, names: Iterable[str]) -> JSONObject:
    """Return the named attributes, under keys that have no trailing underscore."""
    return {name.rstrip("_"): getattr(result, name) for name in names}


def describe_table(table: TableReader) -> JSONObject:
    """Return the columns that were read, and the number of incomplete rows that were left out."""
    return {
        "columns": table.names,
        "labels": table.label_names,
        "rows_left_out": table.incomplete_count,
    }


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


def write_figures(
    args: Namespace,
    outputs: OutputFiles,
    title: str,
    document: Document,
    figures: Mapping[str, Figure],
) -> None:
    """Write the --report page, and each figure as NAME.svg in the --figures directory."""
    if args.report:
        outputs.write_file(args.report, render_report(title, document, list(figures.values())))
    if args.figures:
        write_svg_files(outputs, args.figures, figures)


def write_svg_files(outputs: OutputFiles, directory: str, figures: Mapping[str, Figure]) -> None:
    """Write each figure as NAME.svg in the directory."""
    outputs.make_directory(directory)
    for name, figure in figures.items():
        outputs.write_file(os.path.join(directory, name + ".svg"), str(figure))
