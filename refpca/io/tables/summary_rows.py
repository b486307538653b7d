"""Detecting rows of totals, means and other statistics, which are not samples.

A label alone does not decide, since Total may be a company and SD a state. A row is left out if
its values confirm its label in every column. If they leave a doubt, that is an error.
"""

from collections.abc import Callable, Sequence
from math import isclose, isnan

from .columns import ColumnSelection
from .errors import TableError
from .kinds import TEXT, iterate_column
from .layout import Layout
from .notes import ReadingLog
from .records import Record, Row
from .statistics import ColumnStatistics, TableStatistics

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
REMEDY = "give --summary-rows to leave it out, or --no-summary-rows if it is a sample"


class SummaryRowDetector:
    """Compares each labeled row with the `statistics` of the samples above it.

    Args:
        log: where to record the decisions.
        trusts_labels: leave out each row that is labeled as a summary, whatever its values.
    """

    def __init__(
        self,
        layout: Layout,
        selection: ColumnSelection,
        statistics: TableStatistics,
        log: ReadingLog,
        trusts_labels: bool,
    ) -> None:
        self._layout = layout
        # A text column labels its rows even if it is excluded from the output.
        text_columns = {j for j, kind in enumerate(layout.kinds) if kind == TEXT}
        self._label_columns = sorted(text_columns.union(selection.labels) - {*selection.variables})
        self._statistics = statistics
        self._trusts_labels = trusts_labels
        self._log = log
        self._previous_totals: list[float] = []  # At the last total, where a subtotal starts.
        self._has_partial_total = False
        self._follows_statistic = False
        self._provisional_line = 0  # Of a statistic that is credible only at the table's end.
        self._class_labels: dict[tuple[int, str], bool] = {}

    def filter_rows(self, records: Sequence[Record], rows: list[Row]) -> list[Row]:
        """Return the rows of a block that are samples, and add them to the statistics."""
        samples: list[Row] = []
        start = 0  # Of the rows that are not yet in the statistics.
        for index in self._find_candidates(records):
            self._accept_samples(rows[start:index], samples)
            start = index
            if self._is_summary(records[index], rows[index]):
                self._log.add_summary_row(rows[index])
                start += 1
        self._accept_samples(rows[start:], samples)
        return samples

    def check_end_of_table(self) -> None:
        """Raise TableError if a row that was kept turns out to summarize all the others."""
        statistics = self._statistics
        columns = statistics.columns
        end_rows = statistics.end_rows
        for row in self._log.unconfirmed_summaries:
            is_total = _compute_match_ratio(row, [column.total / 2 for column in columns]) > 0
            if is_total or (row in end_rows and _is_inside_ranges(row, columns)):
                raise TableError(DOUBTFUL_REASON, self._layout.describe_line(row.line), REMEDY)
        if statistics.row_count < MIN_UNLABELED_ROW_COUNT:
            return
        for row in end_rows:
            is_sum = _is_sum_of_others(row, columns)
            if is_sum or _is_mean_of_others(row, columns):
                raise TableError(
                    f"this row is the {'sum' if is_sum else 'mean'} of all the others",
                    self._layout.describe_line(row.line),
                    "delete it if it is a summary, or give --no-summary-rows if it is a sample",
                )

    def _find_candidates(self, records: Sequence[Record]) -> list[int]:
        """Return the indices of the rows that have the label of a summary, or a blank one."""
        indices = set()
        for j in self._label_columns:
            keys = normalize_labels([record.cells[j] for record in records])
            indices |= {
                i
                for i, key in enumerate(keys)
                if key in CANDIDATE_LABELS or "tota" in key or key.startswith(MEAN_WORDS)
            }
        return sorted(indices)

    def _accept_samples(self, rows: list[Row], samples: list[Row]) -> None:
        if not rows:
            return
        if self._provisional_line:
            reason = "this row may be a statistic of the rows above it, but samples follow it"
            raise TableError(reason, self._layout.describe_line(self._provisional_line), REMEDY)
        self._follows_statistic = False
        self._statistics.add_rows(rows)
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
            self._log.add_unconfirmed_summary(row)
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
            raise TableError(reason, self._layout.describe_line(row.line), REMEDY)
        if key == "average":
            self._log.add_unconfirmed_summary(row)
        return False

    def _is_total(self, row: Row, min_row_count: int) -> bool:
        """Return whether the row is a total or a subtotal in every column."""
        if self._statistics.row_count < min_row_count or self._compare_with_totals(row) < 1:
            return False
        self._previous_totals = [column.total for column in self._statistics.columns]
        return True

    def _check_partial_total(self, row: Row) -> None:
        """Raise TableError if the row may be a total beside rates, which do not add up.

        One row that matches in a few columns is a coincidence, and so a sample.
        """
        ratio = self._compare_with_totals(row)
        if ratio > 0.5 or (ratio and self._has_partial_total):
            raise TableError(DOUBTFUL_REASON, self._layout.describe_line(row.line), REMEDY)
        if ratio:
            self._has_partial_total = True
            columns = self._statistics.columns
            self._previous_totals = [column.total + x for column, x in zip(columns, row.values)]

    def _compare_with_totals(self, row: Row) -> float:
        """Return the fraction of the row's values that are the totals, or else the subtotals."""
        totals = [column.total for column in self._statistics.columns]
        subtotals = [total - previous for total, previous in zip(totals, self._previous_totals)]
        return max(_compute_match_ratio(row, totals), _compute_match_ratio(row, subtotals))

    def _has_statistic_values(self, row: Row, statistic: Statistic) -> bool:
        """Return whether each value is the statistic of its column, to the digits printed."""
        if self._statistics.row_count < 2:
            return False
        pairs = zip(row.values, map(statistic, self._statistics.columns))
        return all(
            isclose(x, expected, rel_tol=STATISTIC_TOLERANCE, abs_tol=_estimate_rounding_error(x))
            for x, expected in pairs
            if not isnan(x)
        )

    def _is_class_label(self, label: str, column: int) -> bool:
        """Return whether several of the first rows have this label."""
        if (column, label) not in self._class_labels:
            labels = list(iterate_column(self._layout.records, column))
            self._class_labels[column, label] = labels.count(label) > 1
        return self._class_labels[column, label]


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
