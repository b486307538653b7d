"""The one conversion of users' data: values, a shape and optional labels.

The result is always a copy, whose values are finite floats, ints and Fractions. Sizes are checked
before anything is copied. Locations in errors count from 0.
"""

__lazy_modules__ = ["refpca.core.labels", "refpca.core.scalars"]

from math import isfinite

from .compat import NAN, TYPE_CHECKING
from .containers import SEQUENCE_TYPES, Container, describe_type, open_container
from .errors import DataError, InfiniteValueError, MissingValueError
from .labels import align_row, align_table, find_permutation
from .limits import MAX_CELLS, MAX_COLUMNS, check_cell_count, check_size_limit
from .scalars import unwrap_scalar

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from .types import ArrayLike, Label, Number, NumberRows, ShapeCheck, TableLike, VectorLike


class Table(Container):
    """Validated `rows`, with any column `labels` and `row_labels`. It is valid input itself."""

    def __init__(
        self, rows: NumberRows, labels: list[Label] | None, row_labels: list[Label] | None = None
    ) -> None:
        super().__init__(rows, (len(rows), len(rows[0])), (row_labels, labels))
        self.rows = rows
        self.labels = labels
        self.row_labels = row_labels


class Series:
    """Validated one-dimensional `values`, with their `labels` or None."""

    def __init__(self, values: list[Number], labels: list[Label] | None) -> None:
        self.values = values
        self.labels = labels


class RowStream:
    """An iterable that reads the rows of a table once, and yields each as a validated list.

    Args:
        data: the table.
        name: the argument's name, for errors.
        width: the required number of columns; 0 takes that of the first row.
        labels: the expected column labels. Labeled input is reordered to match them.
        allow_extra: ignore labeled columns that are not in `labels`.
        allow_missing: yield NaN for a missing value, in place of raising MissingValueError.
        check_shape: a size limit. It is applied before the first row is copied and, if the
            number of rows is unknown, again at each row.

    `width` and `labels` describe the input once its first row has been read.
    """

    def __init__(
        self,
        data: TableLike,
        name: str = "",
        width: int = 0,
        labels: list[Label] | None = None,
        allow_extra: bool = False,
        allow_missing: bool = False,
        check_shape: ShapeCheck | None = None,
    ) -> None:
        self.data = data
        self.container = None if type(data) in SEQUENCE_TYPES else open_container(data, name)
        self.name = name
        self.width = width
        self.labels = labels
        self.allow_extra = allow_extra
        self.allow_missing = allow_missing
        self.check_shape = check_shape

    def get_labels(self, axis: int) -> list[Label] | None:
        """Return the input's own labels of its rows (0) or its columns (1), or None."""
        return self.container.get_labels(axis) if self.container else None

    def accept_permutation(self, names: list[str]) -> None:
        """Match the columns to `names` if they have these labels, and otherwise by position."""
        labels: list[Label] = list(names)
        if self.container and find_permutation(self.get_labels(1), labels):
            self.labels = labels

    def __iter__(self) -> Iterator[list[Number]]:
        container = self.container
        rows: ArrayLike = container.items if container else self.data
        shape = container.shape if container else (len(rows),)
        if len(shape) > 2:
            raise DataError(self.name, f"a table has 2 dimensions, but the shape is {shape}")
        if len(shape) == 2:
            self._check_size(shape[0], self.width or shape[1])
        if container and container.axis_labels:
            rows, self.labels = align_table(container, self.labels, self.name, self.allow_extra)
        width = self.width
        for index, row in enumerate(rows):
            if type(row) not in SEQUENCE_TYPES:
                row = self._unwrap_row(row, index)
            if not (index and shape):
                self._check_size(shape[0] if shape else index + 1, len(row))
                width = self.width = width or len(row)
            values = list(row)
            if not (len(values) == width > 0 and are_finite_builtins(values)):
                self._convert_row(values, index)
            yield values

    def _check_size(self, row_count: int, column_count: int) -> None:
        if column_count > MAX_COLUMNS:
            check_size_limit(column_count, "the number of columns", MAX_COLUMNS)
        if self.check_shape:
            self.check_shape(row_count, column_count)

    def _unwrap_row(self, row: ArrayLike, index: int) -> list[ArrayLike]:
        """Return the entries of a row that is an array, a labeled series or an iterator."""
        location = self._describe_row(index)
        container = open_container(row, location)
        if container.shape:
            self._check_size(1, container.shape[-1])
        if container.shape[:-1] == (1,):  # A row of a numpy.matrix keeps both dimensions.
            return list(next(iter(container.items)))
        if container.axis_labels or (self.labels and hasattr(row, "_fields")):
            entries, self.labels = align_row(container, self.labels, location, self.allow_extra)
            return entries
        return list(container.items)

    def _convert_row(self, values: list[ArrayLike], index: int) -> None:
        location = self._describe_row(index)
        if not values:
            raise DataError(location, "the row is empty")
        convert_numbers(values, lambda j: f"{location}, column {j}", self.allow_missing)
        if len(values) != self.width:
            raise DataError(
                f"{location}, column {min(len(values), self.width)}",
                f"the row has {len(values)} columns, not {self.width}",
            )

    def _describe_row(self, index: int) -> str:
        return f"{self.name}, row {index}" if self.name else f"row {index}"


def are_finite_builtins(values: list[ArrayLike]) -> bool:
    """Return True only if every value is a finite float or an int. It may miss huge ones."""
    for x in values:
        if type(x) is not float and type(x) is not int:
            return False
    try:
        return isfinite(sum(values))
    except OverflowError:
        return False


def convert_numbers(
    values: list[ArrayLike], describe_index: Callable[[int], str], allow_missing: bool = False
) -> list[Number]:
    """Replace each entry of the list by an equal float, int or Fraction, and return the list.

    None, NaN, a masked value and pandas.NA are missing. With `allow_missing` they become NaN,
    and otherwise they raise MissingValueError. Any other non-number raises DataError.
    `describe_index` gives the location for the error.
    """
    if are_finite_builtins(values):
        return values
    for index, value in enumerate(values):
        if type(value) is int or (type(value) is float and isfinite(value)):
            continue
        try:
            values[index] = _convert_entry(value, allow_missing)
        except DataError as error:
            raise type(error)(describe_index(index), error.reason)
    return values


def _convert_entry(value: ArrayLike, allow_missing: bool) -> ArrayLike:
    """Return an equal finite number, or raise a DataError that has no location yet."""
    number = value if value is None or type(value) in (float, str) else unwrap_scalar(value)
    if type(number) is float and not isfinite(number):
        if number == number:
            raise InfiniteValueError("", f"{value} is not a finite number")
        number = None
    if number is None:
        if allow_missing:
            return NAN
        raise MissingValueError("", f"{value} is a missing value, not a finite number")
    if type(number) in (float, int) or hasattr(number, "denominator"):
        return number
    raise DataError("", f"{repr(number)[:40]} is {describe_type(number)}, not a finite number")


def convert_table(
    data: TableLike,
    name: str = "",
    *,
    width: int = 0,
    labels: list[Label] | None = None,
    square: bool = False,
    allow_missing: bool = False,
    check_shape: ShapeCheck | None = None,
    stream_type: type[RowStream] = RowStream,
) -> Table:
    """Return all the rows of a non-empty table. The arguments are those of `RowStream`.

    With `square`, the table must be a square matrix. If its rows have the same labels as its
    columns, they are put in the same order.

    >>> convert_table(zip([1, 2], [0.5, 4])).rows
    [[1, 0.5], [2, 4]]
    """

    def check_size(row_count: int, column_count: int) -> None:
        if check_shape:
            check_shape(row_count, column_count)
            if square:
                check_shape(column_count, column_count)
        check_cell_count(row_count, column_count)

    stream = stream_type(data, name, width, labels, False, allow_missing, check_size)
    rows = list(stream)
    if not rows:
        raise DataError(name, "the input is empty: it has no rows")
    row_labels = stream.get_labels(0)
    if square:
        if len(rows) != stream.width:
            shape = f"{len(rows)} rows, {stream.width} columns"
            raise DataError(name, f"the matrix is not square: {shape}")
        order = find_permutation(row_labels, stream.labels)
        if order is not None:
            rows = [rows[index] for index in order]
            row_labels = stream.labels
    return Table(rows, stream.labels, row_labels)


def convert_series(
    data: VectorLike, name: str, *, index_name: str = "entry", allow_missing: bool = False
) -> Series:
    """Return one-dimensional data. An error's location is `name`, `index_name` and the index."""
    container = open_container(data, name)
    if len(container.shape) > 1:
        reason = f"expected 1 dimension, but the {type(data).__name__} has shape {container.shape}"
        raise DataError(name, reason)
    if container.shape:
        check_size_limit(container.shape[0], "the number of values", MAX_CELLS)
    values = convert_numbers(
        list(container.items), lambda index: f"{name}, {index_name} {index}", allow_missing
    )
    return Series(values, container.get_labels(0))


def validate_matrix(data: TableLike, name: str = "", square: bool = False) -> NumberRows:
    """Return the rows of `convert_table`, for a caller that has no use for labels."""
    return convert_table(data, name, square=square).rows


def validate_vector(data: VectorLike, name: str) -> list[Number]:
    """Return the values of `convert_series`, for a caller that has no use for labels."""
    return convert_series(data, name).values
