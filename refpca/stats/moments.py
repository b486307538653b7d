"""Exact moments of a stream of rows."""

__lazy_modules__ = [
    "json",
    "refpca.core.formats",
    "refpca.stats.serialization",
    "refpca.stats.weights",
]

import json

from ..core.compat import TYPE_CHECKING
from ..core.conversion import RowStream, are_finite_builtins
from ..core.errors import DataError, FormatError
from ..core.formats import MOMENTS_FORMAT, parse_document
from ..core.labels import match_labels, merge_labels
from ..core.limits import check_table_shape
from ..exact.integers import convert_to_integers
from ..exact.rounding import round_ratio
from .accumulator import Accumulator
from .serialization import deserialize_number, deserialize_sums, serialize_number, serialize_sums
from .sums import Sums, build_symmetric_matrix, reorder_columns, round_count
from .weights import convert_weights, select_weighted_rows

if TYPE_CHECKING:
    from ..core.types import (
        ArrayLike,
        JSONValue,
        Label,
        Matrix,
        Number,
        NumberRows,
        ShapeCheck,
        TableLike,
        Vector,
        VectorLike,
    )


class Moments:
    """The means and covariances of the rows seen so far, in memory that does not grow with them.

    The sums are exact, so each result is correctly rounded. It does not depend on the order of
    the rows, on how they were batched, or on how partial results were merged with `+`. Labeled
    columns are matched by name. A method that raises an error changes nothing.

    Args:
        rows, sample_weight: the first rows, as for `extend`.

    >>> left, right = Moments([[1e9 + 1, 2], [1e9 + 2, 4]]), Moments([[1e9 + 3, 9]])
    >>> (left + right).covariance_matrix()
    [[1.0, 3.5], [3.5, 13.0]]
    """

    def __init__(self, rows: TableLike = (), sample_weight: VectorLike | None = None) -> None:
        self.accumulator = Accumulator()
        self.labels: list[Label] | None = None
        self.extend(rows, sample_weight)

    @property
    def count(self) -> float:
        """The number of rows, or the sum of their weights."""
        sums = self.accumulator.sums
        count, denominator = (sums.count, sums.weight_denominator) if sums else (0, 1)
        weights, other_denominator = convert_to_integers([0] + self.accumulator.pending_weights)
        count = count * other_denominator + sum(weights) * denominator
        return round_count((count, denominator * other_denominator))

    def add(self, row: ArrayLike) -> None:
        """Add one row of p values. Raises ValueError as `extend` does."""
        self.extend([row])

    def extend(
        self,
        rows: TableLike,
        sample_weight: VectorLike | None = None,
        *,
        check_shape: ShapeCheck = check_table_shape,
    ) -> None:
        """Add n x p rows, which are read once.

        Args:
            sample_weight: n frequency weights. A row of weight 3 counts as three rows.
            check_shape: the size limit, which is applied before a row is copied.

        Raises:
            ValueError: if a value is not a finite number, the columns differ from those of
                earlier rows, or a weight is negative.
        """
        width = self.accumulator.width
        row = _copy_single_row(rows, width) if sample_weight is None else None
        if row:  # The usual call in a stream.
            check_shape(1, width)
            self.accumulator.add_rows([row])
            return
        stream = RowStream(rows, "", width, self.labels, check_shape=check_shape)
        if sample_weight is None:
            self.accumulator.add_rows(stream)
        else:
            weights = convert_weights(sample_weight, stream)
            self.accumulator.add_rows(
                select_weighted_rows(stream, weights), list(filter(None, weights))
            )
        self.labels = stream.labels

    def remove_rows(self, rows: TableLike) -> None:
        """Subtract n x p rows that were added earlier. No rounding error remains.

        Raises:
            ValueError: if the rows are invalid, or evidently were never added.
        """
        stream = RowStream(rows, "", self.accumulator.width, self.labels)
        removed = Accumulator()
        removed.add_rows(stream)
        if removed.row_count:
            self.accumulator.subtract_rows(removed)

    def __add__(self, other: Moments) -> Moments:
        if not isinstance(other, Moments):
            return NotImplemented
        left, right = self.accumulator, other.accumulator
        if left.width and right.width and left.width != right.width:
            raise DataError("", f"cannot merge moments of {left.width} and {right.width} columns")
        merged = Moments()
        merged.labels = self.labels or other.labels
        if other.labels and other.labels != merged.labels:
            order = match_labels(other.labels, self.labels, "the right operand")
            merged.labels = merge_labels(self.labels, other.labels)
            right = right if order is None else _reorder_rows(right, order)
        merged.accumulator.merge_rows(left)
        merged.accumulator.merge_rows(right)
        return merged

    def copy_moments(self) -> Moments:
        """Return independent moments of the same rows."""
        return self + Moments()

    def mean(self) -> Vector:
        """Return the mean of each of the p columns. Raises ValueError if there is no row."""
        return [round_ratio(*mean) for mean in self.accumulator.compute_sums().compute_means()]

    def covariance_matrix(self, ddof: int = 1) -> Matrix:
        """Return the p x p covariances. Raises ValueError unless the divisor n - ddof is > 0."""
        sums = self.accumulator.compute_sums()
        return build_symmetric_matrix(
            lambda i, j: round_ratio(*sums.compute_covariance(i, j, ddof)), len(sums.totals)
        )

    def correlation_matrix(self) -> Matrix:
        """Return the p x p correlations. Raises ValueError if a column is constant."""
        sums = self.accumulator.compute_sums()
        return build_symmetric_matrix(sums.round_correlation, len(sums.totals))

    def to_json(self) -> str:
        """Return versioned JSON from which `from_json` rebuilds these moments exactly."""
        return json.dumps(serialize_moments(self))

    @staticmethod
    def from_json(text: str) -> Moments:
        """Return the moments that `to_json` wrote. Raises ValueError if the text is damaged."""
        return deserialize_moments(parse_document(text, (MOMENTS_FORMAT,)))

    def __copy__(self) -> Moments:
        return self.copy_moments()

    def __getstate__(self) -> str:
        return self.to_json()

    def __setstate__(self, state: JSONValue) -> None:
        if isinstance(state, str):
            vars(self).update(vars(Moments.from_json(state)))
            return
        # Pickles up to release 0.2.0 hold these keys, and a `refpca.stats.sums.Sums`.
        accumulator = self.accumulator = Accumulator()
        accumulator.row_count = state["count"]
        accumulator.width = state["width"]
        accumulator.sums = state["folded"]
        accumulator.has_unverified_sums = bool(accumulator.sums)
        accumulator.pending_rows = list(state["waiting"])
        accumulator.added_count = state["count"] if accumulator.sums else len(state["waiting"])
        accumulator.pending_weights = list(state.get("weights", [1] * len(state["waiting"])))
        self.labels = state.get("labels")


def _copy_single_row(rows: ArrayLike, width: int) -> list[Number] | None:
    """Return a copy of the only row of a list, if it is `width` numbers that need no conversion."""
    if type(rows) is not list or len(rows) != 1 or type(rows[0]) is not list:
        return None
    row = rows[0]
    return row[:] if len(row) == width and are_finite_builtins(row) else None


def _reorder_rows(accumulator: Accumulator, order: list[int]) -> Accumulator:
    """Return an accumulator whose column j is the given one's column order[j]."""
    result = Accumulator()
    result.merge_rows(accumulator)
    result.sums = result.sums and reorder_columns(result.sums, order)
    result.pending_rows = [[row[j] for j in order] for row in result.pending_rows]
    return result


def build_moments(source: Sums | NumberRows, labels: list[Label] | None) -> Moments:
    """Return the moments of an unweighted table, given its sums or its validated rows."""
    moments = Moments()
    moments.labels = labels
    accumulator = moments.accumulator
    if isinstance(source, Sums):
        accumulator.sums = source
        accumulator.width = len(source.totals)
        accumulator.row_count = accumulator.added_count = source.count
    else:
        accumulator.add_rows(source)
    return moments


def serialize_moments(moments: Moments) -> dict[str, JSONValue]:
    """Return the JSON object of the format "refpca-moments". Only weights need version 2."""
    accumulator = moments.accumulator
    if accumulator.row_count and not accumulator.has_only_rows():
        accumulator.compute_sums()  # This leaves no row pending.
    sums, weights = accumulator.sums, accumulator.pending_weights
    document: dict[str, JSONValue] = {
        "format": MOMENTS_FORMAT,
        "version": 1,
        "sums": sums and serialize_sums(sums),
        "rows": [list(map(serialize_number, row)) for row in accumulator.pending_rows],
        "labels": moments.labels,
    }
    if weights.count(1) < len(weights) or (sums and sums.weight_denominator != 1):
        document["version"] = 2
        document["weights"] = list(map(serialize_number, weights))
        document["row_count"] = accumulator.row_count
    return document


def deserialize_moments(document: dict[str, JSONValue], location: str = "") -> Moments:
    """Return the moments that `serialize_moments` wrote, or raise FormatError at `location`."""
    moments = Moments()
    accumulator = moments.accumulator
    try:
        if document["sums"] is not None:
            sums = accumulator.sums = deserialize_sums(document["sums"])
            accumulator.width = len(sums.totals)
            accumulator.row_count = sums.count
            accumulator.has_unverified_sums = True
        rows = [list(map(deserialize_number, row)) for row in document["rows"]]
        weights = document.get("weights")
        moments.extend(rows, None if weights is None else list(map(deserialize_number, weights)))
        accumulator.row_count = document.get("row_count", accumulator.row_count)
        if accumulator.has_unverified_sums:
            accumulator.added_count = accumulator.row_count
        labels = moments.labels = document.get("labels")
        has_valid_labels = labels is None or (
            accumulator.width in (0, len(labels)) and all(type(x) in (int, str) for x in labels)
        )
        row_count = accumulator.row_count
        if (
            has_valid_labels
            and type(row_count) is int
            and row_count >= max(moments.count, len(rows))
        ):
            return moments
    except (KeyError, TypeError, ValueError, ArithmeticError):  # fmt: skip
        pass
    raise FormatError(location, "the saved moments are damaged: a field is missing or impossible")
