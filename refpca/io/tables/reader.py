"""The table reader, which joins the stages and reports what it left out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from io import BufferedReader
from itertools import batched, chain
from math import isnan

from ...core.types import Matrix
from ...reporting.formatting import format_count, format_list
from .cells import EMPTY, NUMBER, TEXT, Record, estimate_number, is_number
from .columns import ColumnSelection, check_selection, describe_columns, match_names
from .fill_values import check_fill_values
from .layout import TableLayout
from .matrices import build_matrix, infer_layout
from .options import TableError, TableOptions, set_error_source
from .records import RecordSource
from .samples import NumberParser, Row, Samples
from .summary_rows import MAX_LOGGED_ROWS, SummaryRowDetector, find_candidates

BLOCK_ROW_COUNT = 256  # Built-in functions process a block faster than a loop does its rows.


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
        incomplete_count: the number of rows left out so far for a missing value.

    The constructor and the methods raise TableError if the table is invalid or ambiguous.
    """

    def __init__(self, file: BufferedReader, source: str, options: TableOptions) -> None:
        self.source = source
        self.options = options
        self.row_count = 0
        self.incomplete_count = 0
        self._incomplete_samples: list[str] = []
        self._missing_counts: Counter[int] = Counter()  # Of incomplete rows, by column index.
        self._detectors: list[SummaryRowDetector] = []
        with set_error_source(self.source):
            self._records = RecordSource(file, source, options)
            self.layout = infer_layout(self._records, options)
            self._select_columns()
            is_chosen = options.columns or options.expected_names or options.is_matrix
            if options.is_transposed and options.has_summary_rows is not False and not is_chosen:
                self._exclude_summary_variables()
        self.has_header = self.layout.has_header
        self.is_live = self._records.is_live

    def match_variables(self, names: Sequence[str]) -> None:
        """Take these columns as the variables, in this order, ignoring case if unambiguous."""
        indices = match_names(self.layout.names, names)
        absent = [name for name, index in zip(names, indices) if index is None]
        with set_error_source(self.source):
            if absent:
                raise TableError(f"the table lacks columns that are needed: {format_list(absent)}")
            self._select_columns([index for index in indices if index is not None])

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
        with set_error_source(self.source):
            check_selection(self.layout, self.selection)
            for rows in self._read_screened_blocks():
                for number, row in enumerate(rows, self.row_count + self.incomplete_count + 1):
                    row.number = number
                    if isnan(sum(row.values, 0.0)):
                        row.is_dropped = not self._accept_row(row, missing)
                    if self.selection.weight is not None:
                        self._split_weight(row, self.selection.weight)
                kept_rows = [row for row in rows if not row.is_dropped]
                self.row_count += len(kept_rows)
                yield from rows if include_dropped else kept_rows
            if not self.row_count:
                count = format_count(self.incomplete_count, "row")
                reason = f"every row has a missing cell ({count})"
                raise TableError(reason, remedy=self._describe_missing_cells())

    def read_matrix(self) -> Matrix:
        """Return the square matrix of the variables, from a table opened with `is_matrix`."""
        layout, variables = self.layout, self.selection.variables
        columns = [j for j, kind in enumerate(layout.kinds) if kind == NUMBER]
        if len(columns) != len(layout.records) or not set(columns).issuperset(variables):
            columns = variables
        with set_error_source(self.source):
            check_selection(layout, self.selection)
            self._parser = NumberParser(self._records, layout, columns, self.options.missing_values)
            rows = [row for _, block in self._parse_blocks() for row in block]
            self.row_count = len(rows)
            return build_matrix(rows, columns, variables, layout)

    @property
    def decimal_mark(self) -> str:
        """That of the variables' cells."""
        return self._parser.decimal_mark or "."

    def build_notes(self, size: str = "") -> list[str]:
        """Return sentences on what was read and left out. `size` replaces "5 rows of 3 ..."."""
        formats = [self._records.format_name, "header" if self.has_header else "no header"]
        if self.decimal_mark == ",":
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
        layout, records = self.layout, self._records
        notes = describe_columns(layout, self.selection)
        if self.incomplete_count:
            count = format_count(self.incomplete_count, "row")
            numbers = format_list(self._incomplete_samples)
            notes.append(f"Left out {count} with a missing cell: sample {numbers}.")
        for detector in self._detectors:
            notes += detector.build_notes()
        if title_count := self.options.skip_count + records.title_count:
            notes.append(f"Skipped {format_count(title_count, 'title line')}.")
        if layout.subheader_lines:
            lines = f"{records.line_noun} {format_list(layout.subheader_lines)}"
            notes.append(f"Skipped the text below the header: {lines}.")
        if records.text and (
            comment_count := records.text.comment_count - layout.has_header_comment
        ):
            notes.append(f"Skipped {format_count(comment_count, 'comment line')}.")
        if 0 < self.row_count <= self.incomplete_count:
            counts = f"{self.row_count} of {self.row_count + self.incomplete_count} rows"
            notes.append(f"Used only {counts}: {self._describe_missing_cells()}.")
        return notes

    def _select_columns(
        self, variables: list[int] | None = None, summaries: Iterable[int] = ()
    ) -> None:
        layout = self.layout
        self.selection = selection = ColumnSelection(layout, self.options, variables, summaries)
        self.names = [layout.names[j] for j in selection.variables]
        self.label_names = [layout.names[j] for j in selection.labels]
        columns = selection.variables + ([] if selection.weight is None else [selection.weight])
        self._parser = NumberParser(self._records, layout, columns, self.options.missing_values)

    def _exclude_summary_variables(self) -> None:
        """Apply the rules for labeled summary rows to the rows of a transposed file."""
        layout, selection, options = self.layout, self.selection, self.options
        file_rows = self._records.untransposed
        other_roles = {*selection.labels, selection.weight}
        indices = [
            j for j, kind in enumerate(layout.kinds) if kind == NUMBER and j not in other_roles
        ]
        labels = [Record(file_rows[j].line, [layout.names[j]]) for j in indices]
        if not (labels and find_candidates(labels, [0])):
            return
        start, mark = layout.records[0].line - 1, self._parser.decimal_mark
        rows = []
        for record in (file_rows[j] for j in indices):
            values = [estimate_number(cell, mark) for cell in record.cells[start:]]
            rows.append(Row(record.line, [], values))
        trusts_labels = bool(options.has_summary_rows)
        detector = SummaryRowDetector(labels, [0], trusts_labels, "row", "variable")
        kept_lines = {row.line for row in detector.filter_rows(labels, rows)}
        detector.check_unconfirmed_rows()
        self._detectors.append(detector)
        summaries = {j for j in indices if file_rows[j].line not in kept_lines}
        self._select_columns(summaries=summaries)

    def _parse_blocks(self) -> Iterator[tuple[Sequence[Record], list[Row]]]:
        """Yield blocks of records with their rows, after checking that they fit the layout."""
        layout, label_columns = self.layout, self.selection.labels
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
            rows = [
                Row(record.line, [record.cells[j].strip() for j in label_columns], values)
                for record, values in zip(records, self._parser.parse_records(records))
            ]
            yield records, rows
        if layout.kinds[0] == TEXT and not self.options.is_transposed:
            self._records.check_commented_rows(layout.width)

    def _read_screened_blocks(self) -> Iterator[list[Row]]:
        """Yield blocks of rows without the summary rows, and then check for fill values."""
        layout, selection, options = self.layout, self.selection, self.options
        detects_summaries = options.has_summary_rows is not False
        # A text column labels its rows even if it is excluded from the output.
        text_columns = {j for j, kind in enumerate(layout.kinds) if kind == TEXT}
        label_columns = sorted(text_columns.union(selection.labels) - {*selection.variables})
        detector = SummaryRowDetector(
            layout.records,
            label_columns if detects_summaries else [],
            bool(options.has_summary_rows),
            self._records.line_noun,
        )
        self._detectors.append(detector)
        for records, rows in self._parse_blocks():
            yield detector.filter_rows(records, rows)
        if not options.keep_fill_values:
            check_fill_values(detector.columns, self._parser.columns, layout)
        if detects_summaries:
            detector.check_unconfirmed_rows()
            detector.check_end_rows()

    def _accept_row(self, row: Row, missing: str) -> bool:
        """Return whether to keep a row that may be incomplete, and log it if not."""
        columns = self._parser.columns
        missing_columns = [j for j, x in zip(columns, row.values) if isnan(x)]
        if not missing_columns or missing == "keep":
            return True
        if missing == "partial" and len(missing_columns) < len(columns):
            return True
        if missing == "refuse":
            location = self.layout.describe_cell(row.line, missing_columns[0])
            raise TableError("the value is missing", location)
        self.incomplete_count += 1
        self._missing_counts.update(missing_columns)
        if self.incomplete_count <= MAX_LOGGED_ROWS:
            label = f" ({row.labels[0]})" if any(row.labels[:1]) else ""  # It may be a group's.
            self._incomplete_samples.append(f"{row.number}{label}")
        return False

    def _split_weight(self, row: Row, weight_column: int) -> None:
        """Move the row's last value to its weight."""
        *row.values, row.weight = row.values
        if not (row.weight >= 0 or row.is_dropped):
            location = self.layout.describe_cell(row.line, weight_column)
            raise TableError(f"a weight must be at least 0, not {row.weight}", location)

    def _describe_missing_cells(self) -> str:
        """Return the columns for which rows were left out, the sparsest first, and the remedies."""
        counts = [f"{self.layout.names[j]} ({n})" for j, n in self._missing_counts.most_common()]
        return (
            f"the missing cells are in {format_list(counts)}. --exclude leaves out a column; "
            "`fit` and `efa` use incomplete rows with --pairwise, and `fit` with --impute-missing"
        )


def check_record(record: Record, layout: TableLayout, empty_columns: list[int]) -> None:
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
