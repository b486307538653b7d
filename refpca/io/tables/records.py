"""The types that pass between the stages of the reader."""

from collections.abc import Iterator

from ...core.limits import MAX_ORDER, check_size_limit
from .cells import is_text_row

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
        line_noun: what a record's number counts, for errors.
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

    def pad_triangle(self) -> None:
        """Append blank cells to the rows of a lower triangle, up to the length of the last one."""
        width = len(self.sample[-1].cells)
        for record in self.sample:
            if not is_text_row(record.cells):
                record.cells += [""] * (width - len(record.cells))


def is_sample_complete(record_count: int, cell_count: int) -> bool:
    """Return whether this much of a file is enough to infer its layout."""
    if record_count >= SAMPLE_RECORD_COUNT:
        return True
    return cell_count > SAMPLE_CELL_COUNT and record_count >= MIN_SAMPLE_RECORD_COUNT
