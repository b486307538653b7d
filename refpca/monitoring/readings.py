"""One row in any container, as a list of numbers. On MicroPython a row already is one."""

from math import isfinite, nan

from ..core.conversion import RowStream
from ..core.types import ArrayLike, Label, Vector


class _ReadingStream(RowStream):
    """Rows in which a missing value, an infinity and a number beyond the floats are all NaN."""

    def _convert_row(self, values: list[ArrayLike], index: int) -> None:
        values[:] = [nan if _is_out_of_range(x) else x for x in values]
        super()._convert_row(values, index)

    def _describe_row(self, index: int) -> str:
        return "the row"


def convert_row(row: ArrayLike, labels: list[Label] | None) -> tuple[Vector, list[Label] | None]:
    """Return the row's values, in the order of `labels` if it has labels too, and those labels."""
    if type(row) is list and set(map(type, row)) == {float}:
        return row, labels
    stream = _ReadingStream([row], "", 0, labels, allow_extra=True, allow_missing=True)
    (values,) = stream
    return values, stream.labels


def _is_out_of_range(value: ArrayLike) -> bool:
    try:
        return hasattr(value, "as_integer_ratio") and not isfinite(value)
    except OverflowError:
        return True
