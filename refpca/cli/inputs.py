"""Opening a command's input tables, as its options specify."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import BufferedReader

from ..core.containers import Container
from ..core.errors import DataError
from ..core.types import Vector
from ..io.tables import AmbiguousHeaderError, Samples, TableError, TableOptions, TableReader
from ..reporting.formatting import format_count, format_list
from .options import Arguments
from .progress import status_line
lazy from ..core.arrays import Layout

# For a table that is no sample: a row of sums or an entry of -999 is data like any other.
NO_SCREENING = {"has_summary_rows": False, "keep_fill_values": True, "detect_identifiers": False}


def build_table_options(args: Arguments, **overrides: object) -> TableOptions:
    """Return the settings from `add_table_options`, and from `add_covariance_option` if used."""
    options = TableOptions(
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
    vars(options).update(overrides)
    return options


@contextmanager
def open_input(path: str) -> Iterator[tuple[BufferedReader, str]]:
    """Open a file, or standard input for the path -. Yield it and its name for messages."""
    is_standard_input = path == "-"
    descriptor_or_path = sys.stdin.fileno() if is_standard_input else path
    with open(descriptor_or_path, "rb", closefd=not is_standard_input) as file:
        yield file, "standard input" if is_standard_input else path


@contextmanager
def open_table(path: str, args: Arguments, **overrides: object) -> Iterator[TableReader]:
    """Open a command's main table, with any `overrides` of its `TableOptions`.

    An error of the analysis within the block gets notes on what the table left out.
    """
    with open_input(path) as (file, source):
        table = TableReader(file, source, build_table_options(args, **overrides))
        status_line.table = table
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


def read_side_table(path: str, args: Arguments, names: list[str] | None = None) -> Samples:
    """Read a small second table, such as an axis. If it has a header, select any `names`."""
    options = TableOptions(
        encoding=args.encoding,
        decimal_mark=args.decimal,
        has_comments=args.comments,
        **NO_SCREENING,
    )
    with open(path, "rb") as file:
        try:
            table = TableReader(file, path, options)
        except AmbiguousHeaderError as error:  # --header applies to the main table only.
            error.remedy = "delete it if it is a header, or else put a name above it"
            raise
        if names and table.has_header:
            table.match_variables(names)
        return table.read_samples("refuse")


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


def build_frame_layout(table: TableReader, shape: tuple[int, ...], max_size: int) -> Layout:
    """Return the layout of a grid that holds a row's values, and has at most `max_size` cells."""
    layout = Layout(shape)
    if not len(table.names) <= layout.size <= max_size:
        row_size = format_count(max_size, "cell")
        reason = f"a row of {row_size} does not fit a {layout.describe_shape()} grid"
        raise DataError(table.source, reason)
    return layout


def add_column_names(rows: Iterable[Vector], names: list[str] | None) -> Container:
    """Return the rows as a container whose columns have these names."""
    return Container(rows, (), (None, names))
