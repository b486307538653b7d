"""The samples of a table: the numbers of each record, with one decimal mark for all of them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from math import frexp, hypot, ldexp, nan

from ...core.floats import MAX_EXACT_INTEGER
from ...core.types import Vector
from .cells import Record, find_decimal_marks, is_missing, parse_number, quote_cell
from .layout import TableLayout
from .options import TableError
from .records import RecordSource

SINGLE_PRECISION_BITS = 24


class Row:
    """One sample: its `line`, `labels`, `values` and `weight`. A missing value is NaN.

    Attributes:
        number: its sample number, from 1. Incomplete rows count, and summary rows do not.
        is_dropped: whether it is left out of the analysis for a missing value.
    """

    __slots__ = ("is_dropped", "labels", "line", "number", "values", "weight")

    def __init__(self, line: int, labels: list[str], values: Vector, weight: float = 1) -> None:
        self.line = line
        self.labels = labels
        self.values = values
        self.weight = weight
        self.number = 0
        self.is_dropped = False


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


class NumberParser:
    """Parses the cells of `columns`. Its `decimal_mark` is None until a cell decides it.

    Args:
        missing_values: the numbers among these are missing in any notation, as -99 is in -99.0.
    """

    def __init__(
        self,
        source: RecordSource,
        layout: TableLayout,
        columns: list[int],
        missing_values: Sequence[str],
    ) -> None:
        self.columns = columns
        self._layout = layout
        self._delimiter = source.delimiter
        marks = map(find_required_mark, self._iterate_sample_cells())
        self.decimal_mark = source.decimal_mark or next(filter(None, marks), None)
        self._missing_numbers = set()
        for text in missing_values:
            if allowed_marks := find_decimal_marks(text):
                number = parse_number(text, allowed_marks[0])
                self._missing_numbers |= {number, round_to_single(number)}

    def parse_records(self, records: Sequence[Record]) -> list[Vector]:
        """Return the numbers of each record, with NaN for each missing one."""
        columns = self.columns
        values = self._parse_plain_cells([record.cells[j] for record in records for j in columns])
        if values:
            return list(map(list, batched(values, len(columns))))  # noqa: B911
        if len(records) > 1:
            return [row for record in records for row in self.parse_records([record])]
        (record,) = records
        return [[self._parse_cell(record.cells[j], record.line, j) for j in columns]]

    def _parse_plain_cells(self, cells: list[str]) -> Vector | None:
        """Return the numbers if `float`, which is much faster, reads them all correctly."""
        text = "".join(cells)
        if "_" in text or ("." in text and self.decimal_mark != "."):
            return None
        try:
            values = list(map(float, cells))
        except ValueError:
            return None
        if not hypot(*values) < MAX_EXACT_INTEGER:  # NaN, an infinity or maybe a long integer.
            return None
        return None if self._missing_numbers and self._missing_numbers & {*values} else values

    def _parse_cell(self, cell: str, line: int, index: int) -> float:
        if is_missing(cell):
            return nan
        try:
            if not self.decimal_mark:
                self.decimal_mark = self._infer_decimal_mark(cell)
            number = parse_number(cell, self.decimal_mark or ".")
        except TableError as error:
            error.location = self._layout.describe_cell(line, index)
            raise
        return nan if number in self._missing_numbers else number

    def _infer_decimal_mark(self, cell: str) -> str | None:
        """Return the mark of a cell when no earlier one decided it, or None if it has no mark."""
        if ("." not in cell and "," not in cell) or len(find_decimal_marks(cell)) < 2:
            return find_required_mark(cell)
        if "." in cell and self._is_point_decimal():
            return "."
        readings = f"{parse_number(cell, '.')} or {parse_number(cell, ',')}"
        reason = f"{quote_cell(cell)} is ambiguous, and may be {readings}"
        raise TableError(reason, remedy="give --decimal . or --decimal ,")

    def _is_point_decimal(self) -> bool:
        """Return whether 1.234 is evidently a fraction, although no cell proves it."""
        if self._delimiter == ",":
            return True
        if self._delimiter in (";", "\t"):  # A spreadsheet writes these in any locale.
            return False
        # A fixed format puts a point in every cell, and a thousands separator does not.
        return all("." in cell or is_missing(cell) for cell in self._iterate_sample_cells())

    def _iterate_sample_cells(self) -> Iterator[str]:
        for record in self._layout.records:
            yield from (record.cells[j] for j in self.columns if j < len(record.cells))


def find_required_mark(cell: str) -> str | None:
    """Return the decimal mark, if the cell is a number with only one of the two."""
    marks = find_decimal_marks(cell) if "." in cell or "," in cell else []
    return marks[0] if len(marks) == 1 else None


def round_to_single(number: float) -> float:
    """Return the number as a file of single-precision values holds it."""
    mantissa, exponent = frexp(number)
    return ldexp(round(ldexp(mantissa, SINGLE_PRECISION_BITS)), exponent - SINGLE_PRECISION_BITS)
