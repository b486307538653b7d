"""Detecting the rows that hold totals or statistics, and not measurements.

A label alone does not decide, since Total may be a company and SD a state. A row is left out if
its values confirm its label in every column. If they leave a doubt, that is an error.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from math import isclose, isnan

from ...reporting.formatting import format_list
from .cells import Record, iterate_column
from .fill_values import ColumnStatistics
from .options import TableError
from .samples import Row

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
        first_records, label_columns: the start of the table, and the indices of its labels.
        trusts_labels: leave out each row that is labeled as a summary, whatever its values.
        line_noun, row_noun: for messages, what a row's number counts, and what a kept row is.

    Attributes:
        columns: the statistics of the samples so far.
    """

    def __init__(
        self,
        first_records: list[Record],
        label_columns: list[int],
        trusts_labels: bool,
        line_noun: str,
        row_noun: str = "sample",
    ) -> None:
        self.columns: list[ColumnStatistics] = []
        # A label that several of the first rows have is that of a class.
        self._label_counts = {j: Counter(iterate_column(first_records, j)) for j in label_columns}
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

    def filter_rows(self, records: Sequence[Record], rows: list[Row]) -> list[Row]:
        """Return the rows of a block that are samples, and add them to the statistics."""
        self.columns = self.columns or [ColumnStatistics() for _ in rows[0].values]
        samples: list[Row] = []
        start = 0  # Of the rows that are not yet in the statistics.
        for index in find_candidates(records, list(self._label_counts)):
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
        columns = self.columns
        for row in self._unconfirmed_rows:
            is_total = _compute_match_ratio(row, [column.total / 2 for column in columns]) > 0
            if is_total or (row in self._end_rows and _is_inside_ranges(row, columns)):
                raise self._build_error(DOUBTFUL_REASON, row.line)

    def check_end_rows(self) -> None:
        """At the end, raise TableError if the first or last row is the others' sum or mean."""
        if self._row_count < MIN_UNLABELED_ROW_COUNT:
            return
        for row in self._end_rows:
            is_sum = _is_sum_of_others(row, self.columns)
            if is_sum or _is_mean_of_others(row, self.columns):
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
        for column, values in zip(self.columns, zip(*[row.values for row in rows])):
            column.add_values(values, rows)
        samples += rows

    def _is_summary(self, record: Record, row: Row) -> bool:
        labels = [(record.cells[j].strip(), counts) for j, counts in self._label_counts.items()]
        if not any(label for label, _ in labels):
            _, first_counts = labels[0]
            return first_counts[""] <= 1 and self._is_total(row, min_row_count=2)
        return any(self._is_labeled_summary(row, x, counts[x] > 1) for x, counts in labels)

    def _is_labeled_summary(self, row: Row, label: str, is_class: bool) -> bool:
        (key,) = normalize_labels([label])
        words = label.lower().rstrip(" :").split()
        if key in TOTAL_LABELS and not self._trusts_labels and is_class:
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
        return self._is_labeled_statistic(row, label, key, is_class)

    def _is_labeled_statistic(self, row: Row, label: str, key: str, is_class: bool) -> bool:
        if key not in STATISTICS and key not in UNVERIFIED_LABELS:
            return False
        if self._trusts_labels or self._follows_statistic:
            return True
        is_unambiguous = key in UNAMBIGUOUS_LABELS
        if not is_unambiguous and is_class:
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
        self._previous_totals = [column.total for column in self.columns]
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
                column.total + x for column, x in zip(self.columns, row.values)
            ]

    def _compare_with_totals(self, row: Row) -> float:
        """Return the fraction of the row's values that are the totals, or else the subtotals."""
        totals = [column.total for column in self.columns]
        subtotals = [total - previous for total, previous in zip(totals, self._previous_totals)]
        return max(_compute_match_ratio(row, totals), _compute_match_ratio(row, subtotals))

    def _has_statistic_values(self, row: Row, statistic: Statistic) -> bool:
        """Return whether each value is the statistic of its column, to the digits printed."""
        if self._row_count < 2:
            return False
        pairs = zip(row.values, map(statistic, self.columns))
        return all(
            isclose(x, expected, rel_tol=STATISTIC_TOLERANCE, abs_tol=_estimate_rounding_error(x))
            for x, expected in pairs
            if not isnan(x)
        )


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
