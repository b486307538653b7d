"""The types that pass between the stages of the reader."""

__lazy_modules__ = ["pickle", "tempfile"]

import pickle
from collections.abc import Iterator
from io import BufferedRandom
from itertools import batched, chain
from tempfile import TemporaryFile

from ...core.limits import MAX_ORDER, check_size_limit
from .cells import is_missing, is_text_row
from .errors import TableError

# The layout is inferred from a sample: the first records, up to either of these sizes.
SAMPLE_RECORD_COUNT = 1000
SAMPLE_CELL_COUNT = 100_000
MIN_SAMPLE_RECORD_COUNT = 10  # However wide the table is.
MAX_MATRIX_MARGIN = 20  # Lines of titles above a matrix, or columns of labels beside it.


class Record:
    """The `cells` of one row as text, and the number of the `line` on which it starts."""

    __slots__ = ("cells", "line")

    def __init__(self, line: int, cells: list[str]) -> None:
        self.line = line
        self.cells = cells


class Row:
    """One sample: its `line`, `labels`, `values` and `weight`. A missing value is NaN.

    Attributes:
        number: its sample number, from 1. Incomplete rows count, and summary rows do not.
        is_dropped: whether it is left out of the analysis for a missing value.
    """

    __slots__ = ("is_dropped", "labels", "line", "number", "values", "weight")

    def __init__(
        self, line: int, labels: list[str], values: list[float], weight: float = 1
    ) -> None:
        self.line = line
        self.labels = labels
        self.values = values
        self.weight = weight
        self.number = 0
        self.is_dropped = False


class RecordSource:
    """The records of a file: a `sample` of the first ones, and an iterator over the `remainder`.

    Attributes:
        is_exhausted: whether the sample is known to be the whole file.
        is_live: whether the sample ends with the first row of data.
        format_name: such as "commas", for the notes.
        line_noun, column_noun: what the numbers of a record and of a cell count, for errors.
        delimiter, decimal_mark, has_header: as in the file. The last two are None while unknown.
        header_comment: the cells of a comment just above the first record, or None.
        comment_count: the number of comment lines so far.
        commented_rows: for each number of cells, the line of a comment that may be a row.
    """

    def __init__(self) -> None:
        self.sample: list[Record] = []
        self.remainder: Iterator[Record] = iter(())
        self.is_exhausted = False
        self.is_live = False
        self.format_name = ""
        self.line_noun = "line"
        self.column_noun = "column"
        self.delimiter = ""
        self.decimal_mark: str | None = None
        self.has_header: bool | None = None
        self.header_comment: list[str] | None = None
        self.comment_count = 0
        self.commented_rows: dict[int, int] = {}

    def take_sample(self, records: Iterator[Record], is_matrix: bool | None) -> None:
        """Set `sample` and `remainder`. The sample of a matrix is the whole file."""
        self.remainder = records
        cell_count = 0
        for record in records:
            self.sample.append(record)
            cell_count += len(record.cells)
            if is_matrix:
                order = max(len(self.sample), len(record.cells))
                if order > MAX_ORDER + MAX_MATRIX_MARGIN:
                    check_size_limit(order, "the order of the matrix")
            elif is_sample_complete(len(self.sample), cell_count):
                return
        self.is_exhausted = True

    def find_late_records(self, columns: list[int]) -> dict[int, list[Record]]:
        """Return, for each of the columns that has a value in `remainder`, the first such records.

        The records that this reads are spooled to a temporary file, and stay in `remainder`.
        """
        if not columns or self.is_exhausted or self.is_live:
            return {}
        late_records: dict[int, list[Record]] = {}
        spool = TemporaryFile()  # noqa: SIM115
        for block in batched(self.remainder, len(self.sample)):  # noqa: B911
            pickle.dump([(record.line, record.cells) for record in block], spool)
            for j in set(columns) - late_records.keys():
                if filled := [r for r in block if j < len(r.cells) and not is_missing(r.cells[j])]:
                    late_records[j] = filled
            if len(late_records) == len(columns):
                break
        self.remainder = chain(read_spooled_records(spool), self.remainder)
        return late_records

    def check_commented_rows(self, width: int) -> None:
        """Raise TableError if a comment may be a labeled row of `width` cells."""
        if width in self.commented_rows:
            raise TableError(
                "this may be a comment, or a row whose label starts with #",
                f"line {self.commented_rows[width]}",
                "give --comments or --no-comments",
            )

    def pad_triangle(self) -> None:
        """Append blank cells to the rows of a lower triangle, up to the length of the last one."""
        width = len(self.sample[-1].cells)
        for record in self.sample:
            if not is_text_row(record.cells):
                record.cells += [""] * (width - len(record.cells))


def read_spooled_records(spool: BufferedRandom) -> Iterator[Record]:
    """Yield the records that `find_late_records` wrote, and close the file."""
    with spool:
        size = spool.tell()
        spool.seek(0)
        while spool.tell() < size:
            yield from (Record(line, cells) for line, cells in pickle.load(spool))


def is_sample_complete(record_count: int, cell_count: int) -> bool:
    """Return whether this much of a file is enough to infer its layout."""
    if record_count >= SAMPLE_RECORD_COUNT:
        return True
    return cell_count > SAMPLE_CELL_COUNT and record_count >= MIN_SAMPLE_RECORD_COUNT
