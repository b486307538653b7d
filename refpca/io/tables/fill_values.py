"""The running statistics of each column, and the fill values such as -999 that they expose."""

from collections.abc import Sequence
from math import hypot, inf, isnan, sqrt

from .layout import TableLayout
from .options import TableError
from .samples import Row, round_to_single

# Numbers that data loggers, surveys, GIS and NetCDF write in place of a missing value.
_NINES = [99, 99.9, 99.99, 999, 999.9, 999.99, 999.999, 9999, 9999.9, 9999.99, 99999, 999999]
_MAGNITUDES = [*_NINES, 999.25, 32767, 9.99e8, 1e20, 1e30, 1e34, 1e35, 1e36, 9.96921e36]
_MAGNITUDES += [9.969209968386869e36, 3.4e38, 3.40282e38, 3.402823e38, 3.4028235e38]
_MAGNITUDES += list(map(round_to_single, _MAGNITUDES))
FILL_VALUES = {*_MAGNITUDES, *(-x for x in _MAGNITUDES), -32768, 65535, -2147483647, -2147483648}
SURVEY_CODES = {-8, -9}
FILL_VALUES |= SURVEY_CODES
# How far outside the other values a fill value must lie, in units of their range. A positive one,
# such as 999, could more easily be a measurement.
MIN_NEGATIVE_DISTANCE = 1
MIN_POSITIVE_DISTANCE = 4
MIN_COUNT_FOR_POSITIVE = 5  # Fewer values say too little about a column's range.
MIN_COUNT_FOR_SURVEY_CODE = 10  # So short a number occurs by chance in a small table.
MIN_HUGE_VALUE = 1e9


class ColumnStatistics:
    """The count, the total and the Euclidean `norm` of one column, without its missing values.

    Attributes:
        fill_lines: the first line of each value that is extreme and in FILL_VALUES.
        low, high: the range of the other values.
    """

    def __init__(self) -> None:
        self.count = 0
        self.total = 0.0
        self.norm = 0.0
        self.fill_lines: dict[float, int] = {}
        self.low = inf
        self.high = -inf

    def add_values(self, values: Sequence[float], rows: Sequence[Row]) -> None:
        """Add the column's values in these rows."""
        present = values
        norm = hypot(*values)
        if isnan(norm):
            present = [x for x in values if not isnan(x)]
            norm = hypot(*present)
        if not present:
            return
        self.count += len(present)
        self.total += sum(present, 0.0)
        self.norm = hypot(self.norm, norm)
        low, high = min(present), max(present)
        if low in FILL_VALUES or high in FILL_VALUES:
            for x in FILL_VALUES.intersection(present):
                self.fill_lines.setdefault(x, rows[values.index(x)].line)
            others = [x for x in present if x not in FILL_VALUES]
            low, high = min(others, default=inf), max(others, default=-inf)
        self.low = min(self.low, low)
        self.high = max(self.high, high)

    def compute_mean(self) -> float:
        """Return the mean, or 0 if there is no value."""
        return self.total / max(self.count, 1)

    def compute_deviation(self) -> float:
        """Return the sample standard deviation. It is inaccurate if it is far below the mean."""
        scatter = self.norm * self.norm - self.total * self.compute_mean()
        return sqrt(max(scatter, 0) / max(self.count - 1, 1))

    def compute_minimum(self) -> float:
        """Return the smallest value."""
        return min([self.low, *self.fill_lines])

    def compute_maximum(self) -> float:
        """Return the largest value."""
        return max([self.high, *self.fill_lines])


def check_fill_values(
    columns: list[ColumnStatistics], indices: list[int], layout: TableLayout
) -> None:
    """Raise TableError if a conventional fill value lies far outside the rest of its column."""
    table_low = min(column.low for column in columns)
    table_high = max(column.high for column in columns)
    cell_count = sum(column.count for column in columns)
    for column, index in zip(columns, indices):
        for value, line in column.fill_lines.items():
            if -value in column.fill_lines:  # No file marks its gaps with both signs.
                continue
            if column.low <= column.high:
                is_fill = is_outlying(value, column.low, column.high, column.count)
            else:  # The column has no other value, like a land cell in a field of the ocean.
                is_credible = value < 0 or value > MIN_HUGE_VALUE
                is_fill = is_credible and is_outlying(value, table_low, table_high, cell_count)
            if is_fill:
                text = repr(value).removesuffix(".0")
                raise TableError(
                    f"{text} is a conventional fill value, far outside the other values",
                    layout.describe_cell(line, index),
                    f"give --missing={text}, or --keep-fill-values if it is a measurement",
                )


def is_outlying(value: float, low: float, high: float, count: int) -> bool:
    """Return whether a fill value is far outside the range of `count` values."""
    if low > high or (value in SURVEY_CODES and count < MIN_COUNT_FOR_SURVEY_CODE):
        return False
    if value < 0 <= low:  # A negative code for a quantity that is never negative.
        return True
    if abs(value) <= 2 * max(abs(low), abs(high)):
        return False
    if value < 0:
        return low - value > MIN_NEGATIVE_DISTANCE * (high - low)
    return count >= MIN_COUNT_FOR_POSITIVE and value - high > MIN_POSITIVE_DISTANCE * (high - low)
