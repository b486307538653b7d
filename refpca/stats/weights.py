"""Frequency weights: a row of weight 3 counts as three rows."""

from ..core.compat import TYPE_CHECKING, get_integer_ratio
from ..core.conversion import convert_series
from ..core.errors import DataError
from ..core.labels import check_row_order
from ..core.limits import MAX_CELLS, MAX_ORACLE_ORDER, MAX_ORDER
from ..exact.integers import convert_to_integers
from .sums import add_sums, compute_sums

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..core.conversion import RowStream
    from ..core.types import Number, NumberRows, VectorLike
    from .sums import Sums

MAX_FAST_ROW_COUNT = 32  # Rows of integer weight are repeated up to this count, or twice their own.


def convert_weights(sample_weight: VectorLike, stream: RowStream) -> list[Number]:
    """Return the weights of a stream's rows. Raise DataError if one is negative, or all are 0."""
    series = convert_series(sample_weight, "sample_weight")
    if series.labels:
        check_row_order(series.labels, stream.get_labels(0), "sample_weight")
    for index, weight in enumerate(series.values):
        if get_integer_ratio(weight)[0] < 0:
            raise DataError(f"sample_weight, entry {index}", f"{weight} is negative")
    if series.values and not any(series.values):
        raise DataError("sample_weight", "every weight is zero")
    return series.values


def select_weighted_rows(stream: RowStream, weights: list[Number]) -> Iterator[list[Number]]:
    """Yield each row whose weight is not zero. Raise DataError unless each row has a weight."""
    row_count = 0
    for row in stream:
        if row_count < len(weights) and weights[row_count]:
            yield row
        row_count += 1
    if row_count != len(weights):
        raise DataError("sample_weight", f"there are {len(weights)} weights for {row_count} rows")


def add_weighted_block(sums: Sums | None, rows: NumberRows, weights: list[Number]) -> Sums:
    """Return the sums with validated rows added, each with its weight."""
    return add_sums(sums, compute_sums(list(zip(*rows)), weights))


def should_repeat_rows(
    weights: list[Number], width: int, needs_rows: bool, prefers_exact: bool
) -> bool:
    """Return whether the weights are integers, and small enough to be expanded into rows."""
    integers, denominator = convert_to_integers(weights)
    row_count = sum(integers)
    is_small = min(row_count, width) <= MAX_ORDER and row_count * width <= MAX_CELLS // 10
    is_fast = row_count <= max(2 * len(weights), MAX_FAST_ROW_COUNT)
    return (
        denominator == 1
        and (needs_rows or row_count < width or width > MAX_ORACLE_ORDER)
        and is_small
        and (is_fast or prefers_exact)
    )
