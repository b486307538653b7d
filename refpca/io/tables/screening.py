"""Detecting what is not a measurement: rows of totals or statistics, and fill values such as -999.

A label alone does not decide, since Total may be a company and SD a state. A row is left out if
its values confirm its label in every column. If they leave a doubt, that is an error.
"""

from collections.abc import Callable, Sequence
from math import hypot, inf, isclose, isnan, sqrt

from ...reporting.formatting import format_list
from .cells import Record, iterate_column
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


def add_rows(columns: list[ColumnStatistics], rows: Sequence[Row]) -> None:
    """Add a block of rows to the statistics of their columns."""
    for column, values in zip(columns, zip(*[row.values for row in rows])):
        column.add_values(values, rows)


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


type Statistic = Callable[[ColumnStatistics], float]

TOTAL_LABELS = {"all", "overall", "sum", "sums", "suma", "summa", "summe", "soma", "somma", "somme"}
TOTAL_LABELS |= {"gesamt", "insgesamt", "gesamtergebnis", "razem", "toplam", "итого", "всего"}
TOTAL_LABELS |= {"合計", "合计", "总计"}
TOTAL_WORDS = {"total", "totals", "totale", "totaal", "subtotal", "sub-total"}  # Within a label.
MEAN_WORDS = ("mean", "average")  # At the start of a label.
STATISTIC_LABELS: dict[Statistic, tuple[str, ...]] = {
    ColumnStatistics.compute_mean: ("mean", "means", "average", "avg", "mittelwert", "moyenne"),
    ColumnStatistics.compute_deviation: ("sd", "std", "stdev", "stddev", "standarddeviation"),
    ColumnStatistics.compute_minimum: ("min", "minimum"),
    ColumnStatistics.compute_maximum: ("max", "maximum"),
}
STATISTICS = {label: function for function, labels in STATISTIC_LABELS.items() for label in labels}
UNVERIFIED_LABELS = {"median", "variance", "var", "se", "sem", "cv", "rsd", "range", "count", "n"}
UNVERIFIED_LABELS |= {"mode", "q1", "q3", "iqr", "25%", "50%", "75%", "standarderror"}
# No sample is called this. The other labels may be names, codes or classes.
UNAMBIGUOUS_LABELS = {"mean", "means", "avg", "mittelwert", "median", "variance", "stdev", "stddev"}
UNAMBIGUOUS_LABELS |= {"standarddeviation", "standarderror"}
CANDIDATE_LABELS = {"", *TOTAL_LABELS, *STATISTICS, *UNVERIFIED_LABELS}

# Relative tolerances for a printed statistic, for a total without a label, and for float sums.
STATISTIC_TOLERANCE = 1e-3
UNLABELED_TOLERANCE = 1e-4
ROUNDING_TOLERANCE = 1e-14
MAX_COINCIDENCE_PROBABILITY = 1e-6
# With fewer rows or cells, one row may equal the sum of the others by chance.
MIN_UNLABELED_ROW_COUNT = 4
MIN_UNLABELED_CELL_COUNT = 6
# Of |x| / norm. A row of a factorial design is half of each total too, but stays below √½.
MIN_DOMINANCE = 0.71
DOUBTFUL_REASON = "this row is labeled as a total or an average, and may be one"
MAX_LOGGED_ROWS = 100  # Of each kind, so that memory does not grow with the table.


class SummaryRowDetector:
    """Compares each labeled row with the statistics of the samples above it.

    Args:
        columns: empty statistics, to which the samples are added.
        first_records, label_columns: the start of the table, and the indices of its labels.
        trusts_labels: leave out each row that is labeled as a summary, whatever its values.
        line_noun, row_noun: for messages, what a row's number counts, and what a kept row is.
    """

    def __init__(
        self,
        columns: list[ColumnStatistics],
        first_records: list[Record],
        label_columns: list[int],
        trusts_labels: bool,
        line_noun: str,
        row_noun: str = "sample",
    ) -> None:
        self._columns = columns
        self._first_records = first_records
        self._label_columns = label_columns
        self._trusts_labels = trusts_labels
        self._line_noun = line_noun
        self._row_noun = row_noun
        self._row_count = 0
        self._end_rows: list[Row] = []  # The first sample and the last.
        self._summary_lines: list[int] = []
        self._unconfirmed_rows: list[Row] = []  # Labeled as summaries, but kept.
        self._previous_totals: list[float] = []  # At the last total, where a subtotal starts.
        self._has_partial_total = False
        self._follows_statistic = False
        self._provisional_line = 0  # Of a statistic that is credible only at the table's end.
        self._class_labels: dict[tuple[int, str], bool] = {}

    def filter_rows(self, records: Sequence[Record], rows: list[Row]) -> list[Row]:
        """Return the rows of a block that are samples, and add them to the statistics."""
        samples: list[Row] = []
        start = 0  # Of the rows that are not yet in the statistics.
        for index in find_candidates(records, self._label_columns):
            self._accept_samples(rows[start:index], samples)
            start = index
            if self._is_summary(records[index], rows[index]):
                self._summary_lines.append(rows[index].line)
                start += 1
        self._accept_samples(rows[start:], samples)
        del self._summary_lines[MAX_LOGGED_ROWS:], self._unconfirmed_rows[MAX_LOGGED_ROWS:]
        return samples

    def check_unconfirmed_rows(self) -> None:
        """At the end, raise TableError if a labeled row that was kept may summarize the others."""
        columns = self._columns
        for row in self._unconfirmed_rows:
            is_total = _compute_match_ratio(row, [column.total / 2 for column in columns]) > 0
            if is_total or (row in self._end_rows and _is_inside_ranges(row, columns)):
                raise self._build_error(DOUBTFUL_REASON, row.line)

    def check_end_rows(self) -> None:
        """At the end, raise TableError if the first or last row is the others' sum or mean."""
        if self._row_count < MIN_UNLABELED_ROW_COUNT:
            return
        for row in self._end_rows:
            is_sum = _is_sum_of_others(row, self._columns)
            if is_sum or _is_mean_of_others(row, self._columns):
                raise TableError(
                    f"this row is the {'sum' if is_sum else 'mean'} of all the others",
                    f"{self._line_noun} {row.line}",
                    "delete it if it is a summary, or give --no-summary-rows if it is a sample",
                )

    def build_notes(self) -> list[str]:
        """Return sentences on the labeled rows that were left out, and on those that were kept."""
        kept = f"Kept as a {self._row_noun}, since only its label suggests a summary"
        lines_by_subject = {
            "Left out as totals or statistics": self._summary_lines,
            kept: [row.line for row in self._unconfirmed_rows],
        }
        return [
            f"{subject}: {self._line_noun} {format_list(lines)}."
            for subject, lines in lines_by_subject.items()
            if lines
        ]

    def _build_error(self, reason: str, line: int) -> TableError:
        remedy = "give --summary-rows to leave it out, or --no-summary-rows if it is a "
        return TableError(reason, f"{self._line_noun} {line}", remedy + self._row_noun)

    def _accept_samples(self, rows: list[Row], samples: list[Row]) -> None:
        if not rows:
            return
        if self._provisional_line:
            reason = "this row may be a statistic of the rows above it, but samples follow it"
            raise self._build_error(reason, self._provisional_line)
        self._follows_statistic = False
        self._row_count += len(rows)
        self._end_rows = [(self._end_rows or rows)[0], rows[-1]]
        add_rows(self._columns, rows)
        samples += rows

    def _is_summary(self, record: Record, row: Row) -> bool:
        labels = {j: record.cells[j].strip() for j in self._label_columns}
        if not any(labels.values()):
            is_unusual = not self._is_class_label("", self._label_columns[0])
            return is_unusual and self._is_total(row, min_row_count=2)
        return any(self._is_labeled_summary(label, j, row) for j, label in labels.items())

    def _is_labeled_summary(self, label: str, column: int, row: Row) -> bool:
        (key,) = normalize_labels([label])
        words = label.lower().rstrip(" :").split()
        if key in TOTAL_LABELS and not self._trusts_labels and self._is_class_label(label, column):
            return self._is_total(row, min_row_count=2)  # ALL may be a diagnosis.
        if key in TOTAL_LABELS or TOTAL_WORDS.intersection(words):
            if self._trusts_labels or self._is_total(row, min_row_count=1):
                return True
            if self._has_statistic_values(row, ColumnStatistics.compute_mean):
                return True  # pandas labels the means of a pivot table All.
            self._check_partial_total(row)
            self._unconfirmed_rows.append(row)
            return False
        if words and words[0] in MEAN_WORDS and key not in UNAMBIGUOUS_LABELS:
            key = "average"
        return self._is_labeled_statistic(label, key, column, row)

    def _is_labeled_statistic(self, label: str, key: str, column: int, row: Row) -> bool:
        if key not in STATISTICS and key not in UNVERIFIED_LABELS:
            return False
        if self._trusts_labels or self._follows_statistic:
            return True
        is_unambiguous = key in UNAMBIGUOUS_LABELS
        if not is_unambiguous and self._is_class_label(label, column):
            return False
        if key in STATISTICS and self._has_statistic_values(row, STATISTICS[key]):
            self._follows_statistic = True
            self._provisional_line = 0 if is_unambiguous else row.line
            return True
        if is_unambiguous:
            reason = f"the row labeled {label!r} seems to be a statistic, and not a sample"
            raise self._build_error(reason, row.line)
        if key == "average":
            self._unconfirmed_rows.append(row)
        return False

    def _is_total(self, row: Row, min_row_count: int) -> bool:
        """Return whether the row is a total or a subtotal in every column."""
        if self._row_count < min_row_count or self._compare_with_totals(row) < 1:
            return False
        self._previous_totals = [column.total for column in self._columns]
        return True

    def _check_partial_total(self, row: Row) -> None:
        """Raise TableError if the row may be a total beside rates, which do not add up.

        One row that matches in a few columns is a coincidence, and so a sample.
        """
        ratio = self._compare_with_totals(row)
        if ratio > 0.5 or (ratio and self._has_partial_total):
            raise self._build_error(DOUBTFUL_REASON, row.line)
        if ratio:
            self._has_partial_total = True
            self._previous_totals = [
                column.total + x for column, x in zip(self._columns, row.values)
            ]

    def _compare_with_totals(self, row: Row) -> float:
        """Return the fraction of the row's values that are the totals, or else the subtotals."""
        totals = [column.total for column in self._columns]
        subtotals = [total - previous for total, previous in zip(totals, self._previous_totals)]
        return max(_compute_match_ratio(row, totals), _compute_match_ratio(row, subtotals))

    def _has_statistic_values(self, row: Row, statistic: Statistic) -> bool:
        """Return whether each value is the statistic of its column, to the digits printed."""
        if self._row_count < 2:
            return False
        pairs = zip(row.values, map(statistic, self._columns))
        return all(
            isclose(x, expected, rel_tol=STATISTIC_TOLERANCE, abs_tol=_estimate_rounding_error(x))
            for x, expected in pairs
            if not isnan(x)
        )

    def _is_class_label(self, label: str, column: int) -> bool:
        """Return whether several of the first rows have this label."""
        if (column, label) not in self._class_labels:
            labels = list(iterate_column(self._first_records, column))
            self._class_labels[column, label] = labels.count(label) > 1
        return self._class_labels[column, label]


def find_candidates(records: Sequence[Record], label_columns: list[int]) -> list[int]:
    """Return the indices of the rows that have the label of a summary, or a blank one."""
    indices = set()
    for j in label_columns:
        keys = normalize_labels([record.cells[j] for record in records])
        indices |= {
            i
            for i, key in enumerate(keys)
            if key in CANDIDATE_LABELS or "tota" in key or key.startswith(MEAN_WORDS)
        }
    return sorted(indices)


def normalize_labels(labels: list[str]) -> list[str]:
    """Return the labels in lower case, without spaces, points and colons."""
    text = "\0".join(labels).lower()  # One long string is processed faster than many short ones.
    return text.replace(" ", "").replace(".", "").replace(":", "").split("\0")


def _compute_match_ratio(row: Row, totals: list[float]) -> float:
    """Return the fraction of the row's values that equal the totals. Zeros are no evidence."""
    matches = [
        isclose(x, total, rel_tol=STATISTIC_TOLERANCE)
        for x, total in zip(row.values, totals)
        if not isnan(x) and (x or total)
    ]
    return sum(matches) / max(len(matches), 1)


def _is_sum_of_others(row: Row, columns: list[ColumnStatistics]) -> bool:
    """Return whether the row is half of each column's total, and dominates one of the columns."""
    pairs = [(x, column) for x, column in zip(row.values, columns) if not isnan(x)]
    return (
        sum(column.count for _, column in pairs) >= MIN_UNLABELED_CELL_COUNT
        and all(isclose(2 * x, column.total, rel_tol=UNLABELED_TOLERANCE) for x, column in pairs)
        and any(abs(x) > MIN_DOMINANCE * column.norm for x, column in pairs)
    )


def _is_mean_of_others(row: Row, columns: list[ColumnStatistics]) -> bool:
    """Return whether the row equals the means to so many digits that it is no coincidence."""
    probability = 1.0
    for x, column in zip(row.values, columns):
        error = _estimate_rounding_error(x)
        if not isclose(x, column.compute_mean(), abs_tol=error, rel_tol=ROUNDING_TOLERANCE):
            return False
        margin = 2 * max(error, ROUNDING_TOLERANCE * abs(x))
        if x % 1 and column.high - column.low > margin:  # A design's center is often an integer.
            probability *= margin / (column.high - column.low)
    return probability < MAX_COINCIDENCE_PROBABILITY


def _is_inside_ranges(row: Row, columns: list[ColumnStatistics]) -> bool:
    """Return whether the row could be a weighted mean of the others, as a total of rates is."""
    return all(
        isnan(x) or column.compute_minimum() < x < column.compute_maximum()
        for x, column in zip(row.values, columns)
    )


def _estimate_rounding_error(x: float) -> float:
    """Return half a unit of the last decimal that x is printed with."""
    text = repr(float(x)).removesuffix(".0")
    return 0.0 if "e" in text else 0.5 * 10.0 ** -len(text.partition(".")[2])
