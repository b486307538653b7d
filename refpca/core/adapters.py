"""The containers of NumPy, pandas, polars, pyarrow, SciPy, xarray and Dask.

They are recognized by their public attributes, so none of these libraries is ever imported.
"""

from .compat import ROWS_PER_BLOCK, TYPE_CHECKING
from .errors import DataError

if TYPE_CHECKING:
    from collections.abc import Iterator

    from .types import ArrayLike


def open_library_container(data: ArrayLike) -> tuple[ArrayLike, ...] | None:
    """Return the arguments of `Container` for the data, or None if no adapter knows its type."""
    # Ask the type, since a data frame exposes its columns as attributes of the instance.
    kind = type(data)
    if hasattr(kind, "iter_rows"):  # A polars DataFrame.
        return data.iter_rows(), data.shape, (None, data.columns)
    if hasattr(kind, "sink_parquet"):  # A polars LazyFrame.
        return open_library_container(data.collect())
    if hasattr(kind, "column_names") and hasattr(kind, "to_pylist"):  # A pyarrow Table.
        columns = [column.to_pylist() for column in data.columns]
        return zip(*columns), data.shape, (None, data.column_names)
    if hasattr(kind, "to_pylist"):  # A pyarrow Array.
        return data.to_pylist(), (len(data),)
    if hasattr(kind, "toarray"):  # A SciPy sparse array, made dense after the size is checked.
        return _iterate_array(data, "toarray"), data.shape
    if hasattr(kind, "itertuples"):  # A pandas or Dask DataFrame.
        rows = data.itertuples(index=False, name=None)
        if hasattr(kind, "compute"):
            return rows, (), (None, data.columns)
        return rows, data.shape, (data.index, data.columns)
    field_names = getattr(data.dtype, "names", None) if hasattr(kind, "dtype") else None
    for field_name in field_names or ():
        _check_not_time(data.dtype[field_name].base, f"the field {field_name!r}")
    if field_names and data.shape == ():  # One record of a structured NumPy array.
        return data.tolist(), (len(field_names),), (field_names,)
    if not getattr(data, "shape", None):  # A scalar, or no array at all.
        return None
    if hasattr(kind, "iloc") and hasattr(kind, "tolist"):  # A pandas Series.
        return data.tolist(), data.shape, (data.index,)
    if hasattr(kind, "to_list"):  # A polars Series, or a pandas Index.
        return data.to_list(), data.shape
    if hasattr(kind, "indexes") and hasattr(kind, "to_numpy"):  # An xarray DataArray.
        labels = tuple(data.indexes.get(dimension) for dimension in data.dims)
        return _iterate_array(data, "to_numpy"), data.shape, labels
    if hasattr(kind, "dims") and hasattr(kind, "to_numpy"):  # An xarray Variable.
        return _iterate_array(data, "to_numpy"), data.shape, (None,) * len(data.dims)
    if hasattr(kind, "compute"):  # A Dask array or Series, whose sizes may be unknown.
        is_known = all(type(size) is int for size in data.shape)
        return _iterate_array(data, "compute"), data.shape if is_known else ()
    if hasattr(kind, "tolist"):  # A NumPy array: plain, masked, structured, or a matrix.
        return _iterate_array(data), tuple(data.shape), (None, field_names)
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
