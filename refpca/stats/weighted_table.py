"""A table in memory with its frequency weights, for methods that read its rows many times."""

from ..core.conversion import RowStream, Table, convert_table
from ..core.limits import check_table_shape
from ..core.types import Number, TableLike, VectorLike
from .weights import convert_weights, select_weighted_rows


def convert_weighted_table(
    rows: TableLike, sample_weight: VectorLike | None
) -> tuple[Table, list[Number]]:
    """Return the validated rows of positive weight, and their weights: by default, 1."""
    table = convert_table(rows, check_shape=check_table_shape)
    if sample_weight is None:
        return table, [1] * len(table.rows)
    stream = RowStream(table)
    weights = convert_weights(sample_weight, stream)
    selected_rows = list(select_weighted_rows(stream, weights))
    return Table(selected_rows, table.labels), list(filter(None, weights))
