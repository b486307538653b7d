"""The values of a NetCDF variable, masked and unpacked by netCDF4."""

from collections.abc import Sequence
from mmap import ACCESS_READ, mmap

from ..core.errors import DataError
from ..core.types import ArrayLike

PADDING_SIZE = 1 << 24  # In bytes.


def read_values(path: str, name: str, missing_values: Sequence[float]) -> ArrayLike:
    """Return the variable at the path `name` as a NumPy array, with NaN for each missing value.

    Each of `missing_values` is an unpacked value or, if no cell has that value, a stored one.
    """
    import numpy
    from netCDF4 import Dataset

    with Dataset(path) as root:
        variable = root[name]
        values = variable[...]
        if root.disk_format == "NETCDF3":
            _check_file_length(path, root)
        variable.set_auto_maskandscale(False)
        stored = variable[...]
        tolerance = abs(getattr(variable, "scale_factor", 0)) / 2 * (stored.dtype.kind != "f")
        declared_values = numpy.ravel(getattr(variable, "missing_value", [])).astype(float)
    is_missing = numpy.ma.getmaskarray(values)
    for value in declared_values.tolist():  # netCDF4 ignores a double 1e20 on a float variable.
        is_missing |= stored == value
    for value in missing_values:
        is_match = (abs(values - value) <= tolerance).filled(False)
        is_missing |= is_match if is_match.any() else stored == value
    if is_missing.all():
        raise DataError(path, f"every value of {name!r} is a fill value or outside its valid range")
    return numpy.where(is_missing, numpy.nan, values.data) if is_missing.any() else values.data


def _check_file_length(path: str, root: ArrayLike) -> None:
    """Raise DataError if a classic file ends before the last value of any variable.

    Past the end of a file the library reads zeros, but past the end of a buffer it fails. It reads
    ahead in the header, so a short buffer is padded, with bytes that are not zero.
    """
    from netCDF4 import Dataset

    with open(path, "rb") as file:
        content = mmap(file.fileno(), 0, access=ACCESS_READ)
    buffer = content[:] + b"\xff" * PADDING_SIZE if len(content) < PADDING_SIZE else content
    try:
        with Dataset(path, memory=buffer) as copy:
            is_complete = _read_last_values(copy) == _read_last_values(root)
    except OSError, RuntimeError:
        is_complete = False
    if not is_complete:
        raise DataError(path, "the file is truncated: copy or download it again")


def _read_last_values(root: ArrayLike) -> list[bytes]:
    root.set_auto_maskandscale(False)
    root.set_auto_chartostring(False)
    return [x[(-1,) * x.ndim].tobytes() for x in root.variables.values() if x.size]
