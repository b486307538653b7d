"""The layout of a table, inferred from its first records: titles, header and columns."""

from collections import Counter
from itertools import pairwise, takewhile

from .cells import (
    is_annotated_number,
    is_censored,
    is_failed_number,
    is_number,
    is_text,
    is_text_row,
)
from .delimiters import ALIGNED, WHITESPACE
from .errors import TableError
from .headers import is_header, is_index_name
from .kinds import EMPTY, NUMBER, TEXT, classify_cells, classify_columns, iterate_column
from .options import TableOptions
from .records import Record, RecordSource


class Layout:
    """The structure of a table.

    Attributes:
        title_count: the number of lines of text above it.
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
        records = source.sample
        if not records:
            raise TableError("the table is empty", remedy=_suggest_no_comments(source))
        self.line_noun = source.line_noun
        self.column_noun = source.column_noun
        cell_count = _find_usual_cell_count(records)
        is_space_delimited = source.delimiter in (ALIGNED, WHITESPACE)
        self.title_count = 0
        while len(records) > 1 and _has_leading_title(records, cell_count, is_space_delimited):
            records = records[1:]
            self.title_count += 1

        subheaders = _find_subheaders(records[1:], cell_count)
        kinds = classify_columns(records[1 + len(subheaders) :] or records, cell_count)
        header, self.records = _split_header(records, kinds, source, options)
        self.subheader_lines = []
        if header is records[0].cells:
            self.subheader_lines = [record.line for record in subheaders]
            self.records = self.records[len(subheaders) :]
        if not self.records:
            raise TableError(
                "there is a header, but no row of data", remedy=_suggest_no_comments(source)
            )
        self.has_header = header is not None
        self.has_header_comment = self.has_header and header is source.header_comment
        if self.records[0] is records[0]:  # The first record is data too.
            kinds = [
                kind if kind == NUMBER else classify_cells(iterate_column(records, j))
                for j, kind in enumerate(kinds)
            ]

        names = [cell.strip() for cell in header or ()]
        self.late_records = {}
        if not (options.columns or options.keep_empty_columns):
            named_count = cell_count - (len(names) - _count_used_cells(names))
            empty_columns = [j for j in range(named_count) if kinds[j] == EMPTY]
            self.late_records = source.find_late_records(empty_columns)
        data_width = max(_count_used_cells(record.cells) for record in self.records)
        for j, late_records in self.late_records.items():
            kinds[j] = classify_cells(iterate_column(late_records, j))
            data_width = max(data_width, j + 1)
        self.width = max(_count_used_cells(names), min(data_width, cell_count))
        self.trailing_blank_count = max(cell_count - self.width, 0)
        self.kinds = (kinds + [EMPTY] * self.width)[: self.width]
        if self.has_header:
            names = self._align_header(names, records[0].line)
        self.names = _make_distinct_names((names + [""] * self.width)[: self.width], self.kinds)

    def describe_column(self, index: int) -> str:
        """Return the location of a column, for an error."""
        location = f"{self.column_noun} {index + 1}"
        return f"{location} ({self.names[index]})" if self.has_header else location

    def describe_line(self, line: int) -> str:
        """Return the location of a row, for an error."""
        return f"{self.line_noun} {line}"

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


def _suggest_no_comments(source: RecordSource) -> str:
    if source.commented_rows:
        return "if the lines that start with # are rows, give --no-comments"
    return ""


def _split_header(
    records: list[Record], kinds: list[str], source: RecordSource, options: TableOptions
) -> tuple[list[str] | None, list[Record]]:
    """Return the cells that name the columns, or None, and the records of data."""
    first = records[0]
    if source.has_header is False:
        return None, records
    if source.header_comment and first is source.sample[0]:
        numeric_cells = [cell for cell, kind in zip(first.cells, kinds) if kind == NUMBER]
        if numeric_cells and not any(map(is_text, numeric_cells)):
            return source.header_comment, records
    if (
        source.has_header
        or options.has_expected_names(first.cells)
        or is_header(first, records[1:], kinds)
    ):
        return first.cells, records[1:]
    return None, records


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


def _has_leading_title(records: list[Record], width: int, is_space_delimited: bool) -> bool:
    """Return whether the first record is a line of text above the table."""
    first, second = records[0].cells, records[1].cells
    text_count = sum(map(is_text, first))
    filled_count = _count_filled_cells(first)
    if not text_count or (is_number(first[0]) and not is_space_delimited):
        return False
    if is_space_delimited and len(first) not in (width - 1, width):  # Its words are not columns.
        return 2 * text_count > filled_count and (is_text_row(second) or len(first) < width)
    if len(records) > 2 and is_text_row(second):  # Of two lines of text, the fuller is the header.
        if is_space_delimited and filled_count == _count_filled_cells(second):
            return True
        return filled_count == 1 or filled_count < _count_filled_cells(second)
    if text_count < filled_count:
        return False
    # A single cell is a title, unless it is the label of a row whose values are all missing.
    if _count_used_cells(first) == 1 and width > 2 and classify_columns(records[1:], 1) != [TEXT]:
        return True
    return len(first) < _count_used_cells(second) - 1


def _count_filled_cells(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _count_used_cells(cells: list[str]) -> int:
    """Return the number of cells up to the last that is not blank."""
    count = len(cells)
    while count and not cells[count - 1].strip():
        count -= 1
    return count


def _find_usual_cell_count(records: list[Record]) -> int:
    """Return the most frequent number of cells in a row of data."""
    data_records = [record for record in records if not is_text_row(record.cells)]
    counts = Counter(len(record.cells) for record in data_records or records)
    return max(counts, key=counts.__getitem__)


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
