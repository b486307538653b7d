"""The first step of the conversion: a uniform view of lists, arrays and data frames.

Third-party containers are recognized by their public attributes, so none is ever imported.
"""

from array import array

from .compat import ROWS_PER_BLOCK, TYPE_CHECKING
from .errors import DataError

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from .types import ArrayLike, Label

SEQUENCE_TYPES = (list, tuple, array)  # These need no unwrapping.


class Container:
    """Users' data, not yet copied or validated.

    Attributes:
        items: the entries along the first axis. They may be iterable only once.
        shape: the sizes of the leading axes, as far as they are known without reading `items`.
        axis_labels: for each axis its labels or None; empty if the container has no labels.
    """

    def __init__(
        self,
        items: Iterable[ArrayLike],
        shape: tuple[int, ...] = (),
        axis_labels: tuple[Iterable[object] | None, ...] = (),
    ) -> None:
        self.items = items
        self.shape = shape
        self.axis_labels = axis_labels

    def get_labels(self, axis: int) -> list[Label] | None:
        """Return the labels of an axis as strings and integers, or None if it has none."""
        labels = self.axis_labels[axis] if axis < len(self.axis_labels) else None
        if labels is None:
            return None
        return [_convert_label(label) for label in labels]


def _convert_label(label: object) -> Label:
    """Return an int for an int or an integral float, so that 2.0 matches 2, and otherwise a str."""
    if isinstance(label, float) and label % 1 == 0:
        return int(label)
    return label if type(label) is int else str(label)


def open_container(data: ArrayLike, name: str) -> Container:
    """Return a view of `data`. If it is no container of numbers, raise a DataError at `name`."""
    if isinstance(data, SEQUENCE_TYPES):
        return Container(data, (len(data),))
    if isinstance(data, Container):
        return data
    container = _open_library_container(data)
    if container is not None:
        return container
    # These are iterable, but not over their values in order.
    is_misleading = isinstance(data, (str, bytes, set, frozenset, dict)) or any(
        hasattr(type(data), attribute) for attribute in ("keys", "columns", "dtype")
    )
    if not is_misleading:
        try:
            return Container(iter(data), (len(data),) if hasattr(data, "__len__") else ())
        except TypeError:
            pass
    raise DataError(name, f"{describe_type(data)} is not a sequence of numbers")


def describe_type(value: object) -> str:
    """Return a phrase that names the type of a rejected value."""
    return f"a value of type {type(value).__name__}"


def _open_library_container(data: ArrayLike) -> Container | None:
    # Ask the type, since a data frame exposes its columns as attributes of the instance.
    kind = type(data)
    if hasattr(kind, "iter_rows"):  # A polars DataFrame.
        return Container(data.iter_rows(), data.shape, (None, data.columns))
    if hasattr(kind, "sink_parquet"):  # A polars LazyFrame.
        return _open_library_container(data.collect())
    if hasattr(kind, "column_names") and hasattr(kind, "to_pylist"):  # A pyarrow Table.
        columns = [column.to_pylist() for column in data.columns]
        return Container(zip(*columns), data.shape, (None, data.column_names))
    if hasattr(kind, "to_pylist"):  # A pyarrow Array.
        return Container(data.to_pylist(), (len(data),))
    if hasattr(kind, "toarray"):  # A SciPy sparse array, made dense after the size is checked.
        return Container(_iterate_array(data, "toarray"), data.shape)
    if hasattr(kind, "itertuples"):  # A pandas or Dask DataFrame.
        rows = data.itertuples(index=False, name=None)
        if hasattr(kind, "compute"):
            return Container(rows, (), (None, data.columns))
        return Container(rows, data.shape, (data.index, data.columns))
    field_names = getattr(data.dtype, "names", None) if hasattr(kind, "dtype") else None
    for field_name in field_names or ():
        _check_not_time(data.dtype[field_name].base, f"the field {field_name!r}")
    if field_names and data.shape == ():  # One record of a structured NumPy array.
        return Container(data.tolist(), (len(field_names),), (field_names,))
    if not getattr(data, "shape", None):  # A scalar, or no array at all.
        return None
    if hasattr(kind, "iloc") and hasattr(kind, "tolist"):  # A pandas Series.
        return Container(data.tolist(), data.shape, (data.index,))
    if hasattr(kind, "to_list"):  # A polars Series, or a pandas Index.
        return Container(data.to_list(), data.shape)
    if hasattr(kind, "indexes") and hasattr(kind, "to_numpy"):  # An xarray DataArray.
        labels = tuple(data.indexes.get(dimension) for dimension in data.dims)
        return Container(_iterate_array(data, "to_numpy"), data.shape, labels)
    if hasattr(kind, "dims") and hasattr(kind, "to_numpy"):  # An xarray Variable.
        return Container(_iterate_array(data, "to_numpy"), data.shape, (None,) * len(data.dims))
    if hasattr(kind, "compute"):  # A Dask array or Series, whose sizes may be unknown.
        is_known = all(type(size) is int for size in data.shape)
        return Container(_iterate_array(data, "compute"), data.shape if is_known else ())
    if hasattr(kind, "tolist"):  # A NumPy array: plain, masked, structured, or a matrix.
        return Container(_iterate_array(data), tuple(data.shape), (None, field_names))
    return None


def _iterate_array(data: ArrayLike, load_method: str = "") -> Iterator[ArrayLike]:
    """Yield an array's entries as Python values, a block at a time. A masked value becomes None."""
    if load_method:
        data = getattr(data, load_method)()
    _check_not_time(getattr(data, "dtype", None), "an array")
    for start in range(0, len(data), ROWS_PER_BLOCK):
        yield from data[start : start + ROWS_PER_BLOCK].tolist()


def _check_not_time(dtype: ArrayLike, subject: str) -> None:
    """Raise DataError for datetime64 and timedelta64, which `tolist` may convert to integers."""
    if getattr(dtype, "kind", "") in ("m", "M"):
        reason = f"{subject} of type {dtype} holds times, not numbers: drop it or convert it"
        raise DataError("", reason)
