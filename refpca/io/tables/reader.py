"""The table reader, which joins the stages."""

from collections.abc import Iterable, Iterator, Sequence
from io import BufferedReader
from itertools import batched, chain
from math import isnan

from ...reporting.formatting import format_count, format_list
from .cells import is_number
from .columns import ColumnSelection, check_selection, match_names
from .errors import TableError
from .fill_values import check_fill_values
from .formats import open_record_source
from .kinds import EMPTY, TEXT
from .layout import Layout
from .notes import ReadingLog, build_notes, describe_missing_cells
from .numbers import NumberParser
from .options import TableOptions
from .records import Record, RecordSource, Row
from .statistics import TableStatistics
from .summary_rows import SummaryRowDetector
from .symmetry import MatrixAsSamplesError, is_covariance_matrix, is_ragged_triangle

BLOCK_ROW_COUNT = 256  # Built-in functions process a block faster than a loop does its rows.


class Samples:
    """A whole table: the `labels` of each sample, and its values as one of the `rows`.

    `numbers` are the sample numbers of the rows. `all_rows` includes the dropped ones.
    """

    def __init__(self, all_rows: list[Row]) -> None:
        self.all_rows = all_rows
        rows = [row for row in all_rows if not row.is_dropped]
        self.labels = [row.labels for row in rows]
        self.numbers = [row.number for row in rows]
        self.rows = [row.values for row in rows]

    def align_results[T](self, results: Iterable[T]) -> list[T | None]:
        """Given a result for each of `rows`, return one for each of `all_rows`: None if dropped."""
        by_number = dict(zip(self.numbers, results))
        return [by_number.get(row.number) for row in self.all_rows]


class TableReader:
    """A table whose layout and columns are known at once, and whose rows can be read once.

    Args:
        file: a binary file.
        source: its name, for errors and notes.

    Attributes:
        layout, selection: all the columns, and the roles that they were given.
        names, label_names: those of the variables, and of the labels.
        has_header: whether the file names its columns.
        is_live: whether it is a pipe on which each row must be answered at once.
        row_count: the number of rows yielded so far.
        log: the rows that were left out.

    The constructor and the methods raise TableError if the table is invalid or ambiguous.
    """

    def __init__(self, file: BufferedReader, source: str, options: TableOptions) -> None:
        self.source = source
        self.options = options
        self.row_count = 0
        self.log = ReadingLog()
        try:
            self._records = open_record_source(file, source, options)
            self.layout = infer_layout(self._records, options)
            self._set_selection(ColumnSelection(self.layout, options))
        except TableError as error:
            raise self.set_error_source(error)
        self.has_header = self.layout.has_header
        self.is_live = self._records.is_live

    def match_variables(self, names: Sequence[str]) -> None:
        """Take these columns as the variables, in this order, ignoring case if unambiguous."""
        indices = match_names(self.layout.names, names)
        absent = [name for name, index in zip(names, indices) if index is None]
        if absent:
            reason = f"the table lacks columns that are needed: {format_list(absent)}"
            raise self.set_error_source(TableError(reason))
        variables = [index for index in indices if index is not None]
        self._set_selection(ColumnSelection(self.layout, self.options, variables))

    def read_samples(self, missing: str = "drop") -> Samples:
        """Return all that `read_rows` yields."""
        return Samples(list(self.read_rows(missing, include_dropped=True)))

    def read_rows(self, missing: str = "drop", include_dropped: bool = False) -> Iterator[Row]:
        """Yield the samples. Some errors are raised only after the last.

        Args:
            missing: what to do with an incomplete row: "drop", "keep" or "refuse" it, or
                "partial", to keep it unless all its values are missing.
            include_dropped: also yield the rows that are left out, with `is_dropped` set.
        """
        try:
            check_selection(self.layout, self.selection)
            yield from self._read_rows(missing, include_dropped)
        except TableError as error:
            raise self.set_error_source(error)

    def read_columns(self, columns: list[int]) -> Iterator[Row]:
        """Yield the given columns of every row, without the checks that apply to samples."""
        try:
            check_selection(self.layout, self.selection)
            parser = NumberParser(self._records, self.layout, columns, self.options.missing_values)
            for records in self._read_blocks():
                self.row_count += len(records)
                yield from self._parse_records(records, parser)
        except TableError as error:
            raise self.set_error_source(error)

    def build_notes(self, size: str = "") -> list[str]:
        """Return sentences on what was read and left out. `size` replaces "5 rows of 3 ..."."""
        records = self._records
        formats = [records.format_name, "header" if self.has_header else "no header"]
        if records.decimal_mark == ",":
            formats.append("decimal commas")
        source = f"{self.source} ({', '.join(filter(None, formats))})"
        if size:
            opening = f"Read {size} from {source}."
        else:
            rows = format_count(self.row_count, "row")
            variables = format_count(len(self.names), "variable")
            opening = f"Read {rows} of {variables} from {source}: {format_list(self.names)}."
        return [opening, *self.build_omission_notes()]

    def build_omission_notes(self) -> list[str]:
        """Return sentences on the columns, rows and lines that were not analyzed."""
        notes = build_notes(self.layout, self.selection, self.log, self._records, self.options)
        if 0 < self.row_count <= self.log.incomplete_count:
            counts = f"{self.row_count} of {self.row_count + self.log.incomplete_count} rows"
            notes.append(f"Used only {counts}: {describe_missing_cells(self.layout, self.log)}.")
        return notes

    def set_error_source(self, error: TableError) -> TableError:
        """Return the error, with this table as its source."""
        error.source = self.source
        return error

    def _set_selection(self, selection: ColumnSelection) -> None:
        self.selection = selection
        self.names = [self.layout.names[j] for j in selection.variables]
        self.label_names = [self.layout.names[j] for j in selection.labels]

    def _parse_records(self, records: Sequence[Record], parser: NumberParser) -> list[Row]:
        label_columns = self.selection.labels
        return [
            Row(record.line, [record.cells[j].strip() for j in label_columns], values)
            for record, values in zip(records, parser.parse_records(records))
        ]

    def _read_blocks(self) -> Iterator[Sequence[Record]]:
        """Yield the records of data in blocks, after checking that they fit the layout."""
        layout = self.layout
        all_records = chain(layout.records, self._records.remainder)
        empty_columns = []
        if self.is_live:  # The layout of any other table accounts for values that start late.
            empty_columns = [
                j for j in self.selection.implicit_exclusions if layout.kinds[j] == EMPTY
            ]
        for records in batched(all_records, 1 if self.is_live else BLOCK_ROW_COUNT):  # noqa: B911
            for record in records:
                if len(record.cells) != layout.width or empty_columns:
                    check_record(record, layout, empty_columns)
            yield records
        if layout.kinds[0] == TEXT:
            self._records.check_commented_rows(layout.width)

    def _read_rows(self, missing: str, include_dropped: bool) -> Iterator[Row]:
        layout, selection, options = self.layout, self.selection, self.options
        columns = selection.variables
        if selection.weight is not None:
            columns = [*columns, selection.weight]
        parser = NumberParser(self._records, layout, columns, options.missing_values)
        statistics = TableStatistics(len(columns))
        summaries = None
        if options.has_summary_rows is not False:
            trusts_labels = bool(options.has_summary_rows)
            summaries = SummaryRowDetector(layout, selection, statistics, self.log, trusts_labels)

        for records in self._read_blocks():
            rows = self._parse_records(records, parser)
            if summaries:
                rows = summaries.filter_rows(records, rows)
            elif not options.keep_fill_values:
                statistics.add_rows(rows)
            for number, row in enumerate(rows, self.row_count + self.log.incomplete_count + 1):
                row.number = number
                if isnan(sum(row.values, 0.0)):
                    row.is_dropped = not self._accept_row(row, columns, missing)
                if selection.weight is not None:
                    self._split_weight(row, selection.weight)
            kept_rows = [row for row in rows if not row.is_dropped]
            self.row_count += len(kept_rows)
            yield from rows if include_dropped else kept_rows

        if not options.keep_fill_values:
            check_fill_values(statistics.columns, columns, layout)
        if summaries:
            summaries.check_end_of_table()
        if not self.row_count:
            reason = (
                f"every row has a missing cell ({format_count(self.log.incomplete_count, 'row')})"
            )
            raise TableError(reason, remedy=describe_missing_cells(layout, self.log))

    def _accept_row(self, row: Row, columns: list[int], missing: str) -> bool:
        """Return whether to keep a row that may be incomplete, and log it if not."""
        missing_columns = [j for j, x in zip(columns, row.values) if isnan(x)]
        if not missing_columns or missing == "keep":
            return True
        if missing == "partial" and len(missing_columns) < len(columns):
            return True
        if missing == "refuse":
            location = self.layout.describe_cell(row.line, missing_columns[0])
            raise TableError("the value is missing", location)
        self.log.add_incomplete_row(row, missing_columns)
        return False

    def _split_weight(self, row: Row, weight_column: int) -> None:
        """Move the row's last value to its weight."""
        *row.values, row.weight = row.values
        if not (row.weight >= 0 or row.is_dropped):
            location = self.layout.describe_cell(row.line, weight_column)
            raise TableError(f"a weight must be at least 0, not {row.weight}", location)


def check_record(record: Record, layout: Layout, empty_columns: list[int]) -> None:
    """Raise TableError for a wrong number of cells, or a number in a column taken as empty."""
    cells, width = record.cells, layout.width
    if len(cells) < width or any(map(str.strip, cells[width:])):
        reason = f"the row has {format_count(len(cells), 'cell')}, not {width}"
        raise TableError(reason, layout.describe_line(record.line))
    for j in empty_columns:
        if is_number(cells[j]):
            location = layout.describe_cell(record.line, j)
            remedy = "name it in --columns or --exclude"
            raise TableError("the column is empty until here", location, remedy)


def infer_layout(records: RecordSource, options: TableOptions) -> Layout:
    """Return the layout, and refuse a covariance matrix unless `options.is_matrix` decides."""
    if options.is_matrix is not False and is_ragged_triangle(records.sample):
        if not options.is_matrix:
            raise MatrixAsSamplesError
        records.pad_triangle()
    layout = Layout(records, options)
    if options.is_matrix is None and is_covariance_matrix(layout, records.is_exhausted):
        raise MatrixAsSamplesError
    return layout
