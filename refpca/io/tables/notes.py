"""The notes that tell a user which columns and rows of a table were not analyzed."""

from collections import Counter

from ...reporting.formatting import format_count, format_list
from .columns import ColumnSelection
from .kinds import EMPTY
from .layout import Layout
from .options import TableOptions
from .records import RecordSource, Row

MAX_LOGGED_ROWS = 100  # Of each kind, so that memory does not grow with the table.
MAX_LISTED_COLUMNS = 100


class ReadingLog:
    """The rows that were left out, or were in doubt.

    Attributes:
        incomplete_count: the number of rows that were left out for a missing value.
        missing_counts: for each column index, the number of those rows that lack its value.
        incomplete_rows, summary_rows: the first rows that were left out for either reason.
        unconfirmed_summaries: the first rows that are labeled as summaries, but were kept.
    """

    def __init__(self) -> None:
        self.incomplete_count = 0
        self.missing_counts: Counter[int] = Counter()
        self.incomplete_rows: list[Row] = []
        self.summary_rows: list[Row] = []
        self.unconfirmed_summaries: list[Row] = []

    def add_incomplete_row(self, row: Row, missing_columns: list[int]) -> None:
        """Record a row that was left out for its missing values in these columns."""
        self.missing_counts.update(missing_columns)
        self.incomplete_count += 1
        _append_if_room(self.incomplete_rows, row)

    def add_summary_row(self, row: Row) -> None:
        """Record a row that was left out as a summary."""
        _append_if_room(self.summary_rows, row)

    def add_unconfirmed_summary(self, row: Row) -> None:
        """Record a row that was kept, although it is labeled as a summary."""
        _append_if_room(self.unconfirmed_summaries, row)


def _append_if_room(rows: list[Row], row: Row) -> None:
    if len(rows) < MAX_LOGGED_ROWS:
        rows.append(row)


def build_notes(
    layout: Layout,
    selection: ColumnSelection,
    log: ReadingLog,
    records: RecordSource,
    options: TableOptions,
) -> list[str]:
    """Return a sentence for each kind of column, row or line that is not part of the data."""
    notes = _describe_columns(layout, selection) + _describe_rows(layout, log)
    if title_count := options.skip_count + layout.title_count:
        notes.append(f"Skipped {format_count(title_count, 'title line')}.")
    if layout.subheader_lines:
        lines = f"{layout.line_noun} {format_list(layout.subheader_lines)}"
        notes.append(f"Skipped the text below the header: {lines}.")
    if comment_count := records.comment_count - int(layout.has_header_comment):
        notes.append(f"Skipped {format_count(comment_count, 'comment line')}.")
    return notes


def describe_missing_cells(layout: Layout, log: ReadingLog) -> str:
    """Return the columns for which rows were left out, the sparsest first, and the remedies."""
    counts = [f"{layout.names[j]} ({count})" for j, count in log.missing_counts.most_common()]
    return (
        f"the missing cells are in {format_list(counts)}. --exclude leaves out a column; "
        "`fit` and `efa` use incomplete rows with --pairwise, and `fit` with --impute-missing"
    )


def _describe_columns(layout: Layout, selection: ColumnSelection) -> list[str]:
    notes = []
    if selection.labels:
        notes.append(f"Labels: {format_list([layout.names[j] for j in selection.labels])}.")
    if selection.identifiers:
        names = format_list([layout.names[j] for j in selection.identifiers])
        notes.append(f"Numeric, but taken as an identifier, date or class: {names}. See --columns.")
    if selection.weight is not None:
        notes.append(f"Frequency weights: {layout.names[selection.weight]}.")
    used = {*selection.variables, *selection.labels, selection.weight}
    unused_names = [
        f"{name} (empty)" if kind == EMPTY else name
        for j, (name, kind) in enumerate(zip(layout.names, layout.kinds))
        if j not in used
    ]
    if unused_names:
        notes.append(f"Columns left out: {format_list(unused_names, MAX_LISTED_COLUMNS)}.")
    return notes


def _describe_rows(layout: Layout, log: ReadingLog) -> list[str]:
    def list_lines(rows: list[Row]) -> str:
        return f"{layout.line_noun} {format_list([row.line for row in rows])}"

    notes = []
    if log.incomplete_count:
        count = format_count(log.incomplete_count, "row")
        numbers = format_list(list(map(_describe_sample, log.incomplete_rows)))
        notes.append(f"Left out {count} with a missing cell: sample {numbers}.")
    if log.summary_rows:
        notes.append(f"Left out as totals or statistics: {list_lines(log.summary_rows)}.")
    if log.unconfirmed_summaries:
        lines = list_lines(log.unconfirmed_summaries)
        notes.append(f"Kept as a sample, since only its label suggests a summary: {lines}.")
    return notes


def _describe_sample(row: Row) -> str:
    """Return the sample's number, with its first label, which may be that of a whole group."""
    return f"{row.number} ({row.labels[0]})" if any(row.labels[:1]) else str(row.number)
