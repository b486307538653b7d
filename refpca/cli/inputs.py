"""Opening a command's input tables, as its options specify."""

import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import BufferedReader

from ..core.containers import Container
from ..core.types import Vector
from ..io.tables import AmbiguousHeaderError, TableError, TableOptions, TableReader
from ..reporting.formatting import format_count, format_list
from .progress import status_line


def build_table_options(args: Namespace) -> TableOptions:
    """Return the settings from `add_table_options`, and from `add_covariance_option` if used."""
    return TableOptions(
        encoding=args.encoding,
        delimiter=args.delimiter,
        decimal_mark=args.decimal,
        skip_count=args.skip,
        has_header=args.header,
        has_comments=args.comments,
        has_summary_rows=args.summary_rows,
        missing_values=args.missing,
        keep_fill_values=args.keep_fill_values,
        is_matrix=getattr(args, "covariance", False),
        array_name=args.array,
        sheet_name=args.sheet,
        is_transposed=args.transpose,
        columns=args.columns,
        excluded_columns=args.exclude,
        label_columns=args.labels,
    )


@contextmanager
def open_input(path: str) -> Iterator[tuple[BufferedReader, str]]:
    """Open a file, or standard input for the path -. Yield it and its name for messages."""
    is_standard_input = path == "-"
    descriptor_or_path = sys.stdin.fileno() if is_standard_input else path
    with open(descriptor_or_path, "rb", closefd=not is_standard_input) as file:
        yield file, "standard input" if is_standard_input else path


@contextmanager
def open_table(
    path: str,
    args: Namespace,
    keep_empty_columns: bool = False,
    options: TableOptions | None = None,
) -> Iterator[TableReader]:
    """Open a command's main table. The path - is standard input.

    An error of the analysis within the block gets notes on what the table left out.

    Args:
        keep_empty_columns: take a column without any value as a variable.
        options: a modified result of `build_table_options`, to use in its place.
    """
    options = options or build_table_options(args)
    options.keep_empty_columns = keep_empty_columns
    with open_input(path) as (file, source):
        table = TableReader(file, source, options)
        status_line.track_rows(lambda: table.row_count)
        with add_error_notes(table.build_omission_notes):
            yield table


@contextmanager
def add_error_notes(build_notes: Callable[[], list[str]]) -> Iterator[None]:
    """Add to a ValueError the notes on what the input left out, which may be its cause."""
    try:
        yield
    except ValueError as error:
        if not isinstance(error, TableError):
            for note in build_notes():
                error.add_note(note)
        raise


@contextmanager
def open_side_table(path: str, args: Namespace) -> Iterator[TableReader]:
    """Open a small second table, such as an axis, in which every numeric cell is a value."""
    options = TableOptions(
        encoding=args.encoding,
        decimal_mark=args.decimal,
        has_comments=args.comments,
        has_summary_rows=False,
        keep_fill_values=True,
        detect_identifiers=False,
    )
    with open(path, "rb") as file:
        try:
            table = TableReader(file, path, options)
        except AmbiguousHeaderError as error:  # --header applies to the main table only.
            error.remedy = "delete it if it is a header, or else put a name above it"
            raise
        yield table


def match_columns(table: TableReader, names: list[str] | None, count: int) -> list[str]:
    """Select the `count` variables of a saved model or checkpoint, and return any notes.

    They are matched by name, or by position if either side has no names of its own.
    """
    if names:
        has_generated_names = all(re.fullmatch(r"V\d+", name) for name in names)
        if set(names) <= set(table.layout.names) or (table.has_header and not has_generated_names):
            table.match_variables(names)
            return []
    if len(table.names) != count:
        found = format_count(len(table.names), "variable")
        raise ValueError(f"{table.source} has {found} ({format_list(table.names)}), not {count}")
    return ["The columns have no names to match, so they were matched by position."]


def add_column_names(rows: Iterable[Vector], table: TableReader) -> Container:
    """Return the rows as a container that has the names of the table's variables."""
    return Container(rows, (), (None, table.names))
