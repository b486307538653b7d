"""The layout of a table, inferred from its first records: its header, and its columns' kinds."""

import re
from collections import Counter
from itertools import pairwise, takewhile

from .cells import (
    EMPTY,
    NUMBER,
    TEXT,
    Record,
    classify_cells,
    classify_columns,
    count_used_cells,
    estimate_number,
    is_annotated_number,
    is_censored,
    is_failed_number,
    is_missing,
    is_number,
    is_text,
    is_text_row,
    iterate_column,
    quote_cell,
)
from .options import AmbiguousHeaderError, TableError, TableOptions
from .records import RecordSource, find_usual_width

HEADER_REMEDY = "give --header or --no-header"
NO_COMMENTS_REMEDY = "if the lines that start with # are rows, give --no-comments"
INSPECTED_ROW_COUNT = 50
YEAR_RANGE = range(1000, 2201)
MIN_WAVELENGTH = 100


class TableLayout:
    """The structure of a table.

    Attributes:
        subheader_lines: the rows of text below the header, such as units, which are skipped.
        has_header: whether the file names the columns.
        has_header_comment: whether it does so in a comment.
        records: the first rows of data.
        late_records: for a column that is empty in `records`, the first rows where it is not.
        width: the number of columns.
        trailing_blank_count: the blank cells that end every row, which are not columns.
        names: a distinct name for each column.
        kinds: NUMBER, TEXT or EMPTY for each column.
    """

    def __init__(self, source: RecordSource, options: TableOptions) -> None:
        self._source = source
        has_commented_rows = source.text and source.text.commented_rows
        remedy = NO_COMMENTS_REMEDY if has_commented_rows else ""
        if not source.sample:
            raise TableError("the table is empty", remedy=remedy)
        cell_count = find_usual_width(source.sample)
        source.remove_titles(cell_count)
        records = source.sample

        subheaders = _find_subheaders(records[1:], cell_count)
        kinds = classify_columns(records[1 + len(subheaders) :] or records, cell_count)
        header = _find_header(source, kinds, options)
        self.has_header = header is not None
        self.has_header_comment = self.has_header and header is source.header_comment
        if header is records[0].cells:
            self.subheader_lines = [record.line for record in subheaders]
            self.records = records[1 + len(subheaders) :]
        else:  # The first record is data too.
            self.subheader_lines = []
            self.records = records
            kinds = [
                kind if kind == NUMBER else classify_cells(iterate_column(records, j))
                for j, kind in enumerate(kinds)
            ]
        if not self.records:
            raise TableError("there is a header, but no row of data", remedy=remedy)

        names = [cell.strip() for cell in header or ()]
        self.late_records = {}
        if not (options.columns or options.keep_empty_columns):
            named_count = cell_count - (len(names) - count_used_cells(names))
            empty_columns = [j for j in range(named_count) if kinds[j] == EMPTY]
            self.late_records = source.find_late_records(empty_columns)
        data_width = max(count_used_cells(record.cells) for record in self.records)
        for j, late_records in self.late_records.items():
            kinds[j] = classify_cells(iterate_column(late_records, j))
            data_width = max(data_width, j + 1)
        self.width = max(count_used_cells(names), min(data_width, cell_count))
        self.trailing_blank_count = max(cell_count - self.width, 0)
        self.kinds = (kinds + [EMPTY] * self.width)[: self.width]
        if self.has_header:
            names = self._align_header(names, records[0].line)
        self.names = _make_distinct_names((names + [""] * self.width)[: self.width], self.kinds)

    def describe_column(self, index: int) -> str:
        """Return the location of a column, for an error."""
        rows = self._source.untransposed
        location = f"{self._source.column_noun} {rows[index].line if rows else index + 1}"
        return f"{location} ({self.names[index]})" if self.has_header else location

    def describe_line(self, line: int) -> str:
        """Return the location of a row, for an error."""
        return f"{self._source.line_noun} {line}"

    def describe_cell(self, line: int, index: int) -> str:
        """Return the location of a cell, for an error."""
        return f"{self.describe_line(line)}, {self.describe_column(index)}"

    def _align_header(self, names: list[str], line: int) -> list[str]:
        """Return a name for each column, and mark the unnamed index columns as text."""
        if len(names) == self.width - 1 and self._has_row_names():
            names = ["", *names]
        if len(names) < self.width:
            raise TableError(
                f"the header names {len(names)} of {self.width} columns",
                self.describe_line(line),
                "give --skip if it is a title, or --decimal , if the numbers have decimal commas",
            )
        for j, _ in enumerate(takewhile(is_index_name, names[: self.width - 1])):
            self.kinds[j] = TEXT
        return names

    def _has_row_names(self) -> bool:
        """R writes no name above its row names, which are text or increasing integers."""
        if self.kinds[0] == TEXT:
            return True
        column = list(iterate_column(self.records, 0))
        if self.width <= 2 or not all(cell.isdecimal() and len(cell) < 10 for cell in column):
            return False
        return all(int(a) < int(b) for a, b in pairwise(column))


def _find_header(source: RecordSource, kinds: list[str], options: TableOptions) -> list[str] | None:
    """Return the cells that name the columns, or None."""
    first, *others = source.sample
    if source.has_header is False:
        return None
    if source.header_comment:
        numeric_cells = [cell for cell, kind in zip(first.cells, kinds) if kind == NUMBER]
        if numeric_cells and not any(map(is_text, numeric_cells)):
            return source.header_comment
    is_declared = source.has_header or options.has_expected_names(first.cells)
    return first.cells if is_declared or is_header(first, others, kinds) else None


def _find_subheaders(records: list[Record], width: int) -> list[Record]:
    """Return the leading records that have no number, and have words above a column of numbers."""
    text_records = list(takewhile(lambda record: is_text_row(record.cells), records))
    if not text_records:
        return []
    kinds = classify_columns(records[len(text_records) :], width)

    def is_subheader(record: Record) -> bool:
        texts = [c for c, kind in zip(record.cells, kinds) if kind == NUMBER and is_text(c)]
        return bool(texts) and not any(
            is_censored(text) or is_failed_number(text) or is_annotated_number(text)
            for text in texts
        )

    return list(takewhile(is_subheader, text_records))


def _make_distinct_names(header: list[str], kinds: list[str]) -> list[str]:
    """Name the unnamed variables V1, V2, ... by position, and number any repeats: x, x.1, x.2."""
    names: dict[str, None] = {}
    repeat_counts: Counter[str] = Counter()
    for j, (cell, kind) in enumerate(zip(header, kinds)):
        stem = cell or ("label" if kind == TEXT else f"V{j + 1}")
        name = stem
        while name in names:
            repeat_counts[stem] += 1
            name = f"{stem}.{repeat_counts[stem]}"
        names[name] = None
    return list(names)


def is_header(first: Record, records_below: list[Record], kinds: list[str]) -> bool:
    """Judge the first record by its cells in the columns that hold numbers below it.

    Raises:
        AmbiguousHeaderError: if it may be either a header or data.
    """
    cells = [cell.strip() for cell in first.cells]
    if is_text_row(cells) or not records_below:
        return is_text_row(cells)
    rows_below = [record.cells for record in records_below]
    numeric_columns = [j for j, kind in enumerate(kinds[: len(cells)]) if kind == NUMBER]
    with_text = [j for j in numeric_columns if is_text(cells[j]) and not is_censored(cells[j])]
    with_number = [j for j in numeric_columns if is_number(cells[j])]
    if len(with_text) > len(with_number):
        return True
    if is_index_name(cells[0]) and _has_index_column(cells, rows_below, kinds):
        return True
    if with_text:
        quoted = quote_cell(cells[with_text[0]])
        raise TableError(
            f"{quoted} is not a number, but other cells of the row are",
            f"line {first.line}, column {with_text[0] + 1}",
            f"give --header if the row names the columns, or --missing={quoted}",
        )
    if axis := _identify_axis(cells, rows_below[:INSPECTED_ROW_COUNT], with_number):
        reason = f"line {first.line} may be a header of {axis}, or data"
        raise AmbiguousHeaderError(reason, remedy=HEADER_REMEDY)
    return False


def is_index_name(name: str) -> bool:
    """Return whether this is what pandas, R or a person writes above a column of row numbers."""
    if name.startswith("Unnamed: "):
        return bool(re.fullmatch(r"Unnamed: \d(\.\d+)?", name))
    return name in ("", "#")


def is_enumeration(cells: list[str], start: int) -> bool:
    """Return whether the cells are start, start + 1, and so on."""
    return all(cell == str(number) for number, cell in enumerate(cells, start))


def _has_index_column(cells: list[str], rows_below: list[list[str]], kinds: list[str]) -> bool:
    """Return whether a blank first cell is the name of an index, and not a missing value."""
    column = [row[0].strip() for row in rows_below]
    names = cells[1 : len(kinds)]
    if len(column) > 1 and (is_enumeration(column, 0) or is_enumeration(column, 1)):
        return True
    if names and is_enumeration(names, 0) and all(column):
        return True
    if kinds[0] == TEXT and not any(map(is_missing, column)):
        reason = "the first row has no label, so it may be a header"
        raise AmbiguousHeaderError(reason, remedy=HEADER_REMEDY)
    return False


def _identify_axis(cells: list[str], rows_below: list[list[str]], indices: list[int]) -> str:
    """Return what a first row of numbers may be, if it resembles an axis more than the data."""
    text_columns = [
        [row[j] for row in rows_below if j < len(row) and is_number(row[j])] for j in indices
    ]
    has_decimals_below = (
        len(rows_below) > 1
        and any(text_columns)
        and all("." in cell or "," in cell for column in text_columns for cell in column)
    )
    if has_decimals_below and is_enumeration(cells, 0):  # The default names of pandas.
        return "column numbers"

    axis = [float(estimate_number(cells[j], default=0)) for j in indices]
    steps = {b - a for a, b in pairwise(axis)}
    if not steps or min(steps) <= 0 <= max(steps):  # An axis is strictly monotonic.
        return ""
    columns = [
        [float(estimate_number(cell, default=0)) for cell in c] or [x]
        for c, x in zip(text_columns, axis)
    ]
    if {b[0] - a[0] for a, b in pairwise(columns)} == steps:  # The next row has the same steps.
        return ""

    count = len(axis)
    ranges = [(x, min(column), max(column)) for x, column in zip(axis, columns)]
    is_outside_data = not any(low <= x <= high for x, low, high in ranges)
    distant_count = sum(not 2 * low - high <= x <= 2 * high - low for x, low, high in ranges)
    is_distant = distant_count == count
    is_evenly_spaced = max(steps) - min(steps) < 1e-6 * abs(max(steps))
    has_unit_step = abs(max(steps)) == 1

    if all(x % 1 == 0 and int(x) in YEAR_RANGE for x in axis) and (
        is_distant or (is_evenly_spaced and (count > 2 or has_unit_step))
    ):
        return "years"
    if count < 3:
        return ""
    if min(axis) >= MIN_WAVELENGTH and (
        (is_distant and len(rows_below) > 1)
        or (is_evenly_spaced and (is_outside_data or count > 4))
    ):
        return "wavelengths"
    is_integer_row = all(cells[j].isdecimal() for j in indices)
    if is_integer_row and has_decimals_below and 2 * distant_count > count:
        return "times or doses"
    has_fractions_below = any(x % 1 for column in columns for x in column)
    if steps == {1} and axis[0] == 0 and (has_fractions_below or count > 4):
        return "column numbers"
    if steps == {1} and axis[0] == 1 and has_fractions_below and count > 4:
        return "column numbers"
    return ""
