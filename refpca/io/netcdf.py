"""Reading a field from NetCDF files that follow the CF conventions, through xarray."""

import os
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import PurePosixPath
from types import ModuleType

from ..core.errors import DataError
from ..core.limits import MAX_CELLS, check_size_limit
from ..core.types import ArrayLike
from ..decomposition.fields.eof import check_field_shape
from ..decomposition.fields.grids import latitude_weights
from ..reporting.formatting import format_list
from .extras import import_extra
from .netcdf_values import read_values

# `open_groups` does not heed decode_cf=False.
NO_DECODING = dict.fromkeys(
    ["mask_and_scale", "decode_times", "decode_timedelta", "decode_coords", "concat_characters"],
    False,
)

# How CF marks each coordinate: its names or standard names, and its units.
LATITUDE_NAMES = ("lat", "latitude")
LONGITUDE_NAMES = ("lon", "longitude")
LATITUDE_UNITS = ("degrees_north", "degree_north", "degrees_N", "degree_N", "degreesN", "degreeN")
LONGITUDE_UNITS = ("degrees_east", "degree_east", "degrees_E", "degree_E", "degreesE", "degreeE")


@dataclass(frozen=True)
class NetCDFField:
    """A variable whose axes are ordered as time, any others, latitude and longitude.

    Attributes:
        data: an xarray DataArray, with NaN for each missing value, and undecoded times.
        latitudes, longitudes: the coordinates along one axis each, or None.
        is_regular_grid: whether latitude has an axis of its own, so that cos(latitude) is an area.
        times: each frame's cftime date or, if it has no date, its coordinate; or None.
        dates: each frame's date in ISO format, or None.
        empty_frame_count: the number of frames that were left out, since they have no value.
    """

    data: ArrayLike
    latitudes: ArrayLike
    longitudes: ArrayLike
    is_regular_grid: bool
    times: list[ArrayLike] | None
    dates: list[str] | None
    empty_frame_count: int

    def compute_weights(self) -> ArrayLike:
        """Return √cos(latitude), as an array along the latitude axis; None if there is none."""
        if not self.is_regular_grid:
            return None
        return self.latitudes.copy(data=[w for (w,) in latitude_weights(self.latitudes)])


def _import_xarray() -> ModuleType:
    import_extra("netCDF4", "netcdf", "NetCDF")
    return import_extra("xarray", "netcdf", "NetCDF")


def read_netcdf_field(
    paths: list[str], name: str | None, time_dimension: str | None, missing_values: Sequence[float]
) -> NetCDFField:
    """Return the variable `name`, or the only one that varies in time, from all these files.

    Raises:
        ValueError: if the variable or its time dimension is absent or ambiguous, if it is too
            large, or if the files do not form one series.
    """
    parts = []
    frame_count = 0
    for path in paths:
        # The libraries warn of repeated fill values, and of attributes that they cannot use.
        with warnings.catch_warnings(action="ignore"):
            parts.append(_read_variable(path, name, time_dimension, missing_values, frame_count))
        frame_count += len(parts[-1])
    data = _concatenate_parts(paths, parts) if len(parts) > 1 else parts[0]
    time, *cell_dimensions = data.dims
    has_values = data.notnull().any(cell_dimensions).to_numpy()
    data = data.isel({time: has_values})
    latitudes = _find_coordinate(data, cell_dimensions, LATITUDE_NAMES, LATITUDE_UNITS)
    longitudes = _find_coordinate(data, cell_dimensions, LONGITUDE_NAMES, LONGITUDE_UNITS)
    map_dimensions = [x.dims[0] for x in (latitudes, longitudes) if x is not None]
    is_regular_grid = latitudes is not None and map_dimensions.count(latitudes.dims[0]) == 1
    data = data.transpose(time, ..., *dict.fromkeys(map_dimensions))
    times = dates = None
    if (decoded := _decode_dates(data)) is not None:
        times, dates = list(decoded), [x.isoformat() for x in decoded]
    elif time in data.coords and data[time].dtype.kind in "iuf":
        times = data[time].to_numpy().tolist()
    empty_count = frame_count - len(data)
    return NetCDFField(data, latitudes, longitudes, is_regular_grid, times, dates, empty_count)


def _read_variable(
    path: str,
    name: str | None,
    time_dimension: str | None,
    missing_values: Sequence[float],
    previous_frame_count: int,
) -> ArrayLike:
    """Return a DataArray whose first axis is time."""
    absolute_path = os.path.abspath(path)  # A relative path could be taken for a URL.
    groups = _import_xarray().open_groups(absolute_path, engine="netcdf4", **NO_DECODING)
    with ExitStack() as stack:
        for group in groups.values():
            stack.enter_context(group)
        datasets = {key: _decode_group(groups, key) for key in groups}
        variables = {
            f"{key}/{x}".lstrip("/"): dataset[x]
            for key, dataset in datasets.items()
            for x in dataset.data_vars
            if x in groups[key]
        }
        name = _select_variable(path, variables, name, time_dimension)
        data = variables[name]
        if data.dtype.kind not in "iuf" or not data.size:
            raise DataError(path, f"the variable {name!r} holds no numbers")
        time = _select_time_dimension(path, data, time_dimension)
        frame_count = previous_frame_count + data.sizes[time]
        cell_count = data.size // data.sizes[time]
        check_field_shape(frame_count, cell_count)
        check_size_limit(frame_count * cell_count, "the number of cells", MAX_CELLS)
        dataset = datasets[str(PurePosixPath("/", name).parent)]
        for marks in (LATITUDE_NAMES, LATITUDE_UNITS), (LONGITUDE_NAMES, LONGITUDE_UNITS):
            # A file need not declare these variables as coordinates.
            axis = _find_coordinate(dataset.set_coords(dataset.data_vars), data.dims, *marks)
            if axis is not None:
                data = data.assign_coords({axis.name: axis.variable})
        try:
            data = data.copy(data=read_values(absolute_path, name, missing_values)).load()
        except DataError as error:
            raise DataError(path, error.reason)
        except (RuntimeError, TypeError, ValueError) as error:  # Damaged data or attributes.
            raise DataError(path, f"the variable {name!r} cannot be read: {error}")
    return data.transpose(time, ...)


def _decode_group(groups: Mapping[str, ArrayLike], key: str) -> ArrayLike:
    """Return the group `key`, with the scalars and axes that it inherits from its ancestors."""
    group = groups[key]
    for parent in PurePosixPath(key).parents:
        inherited = {
            name: variable
            for name, variable in groups[str(parent)].variables.items()
            if name not in group.variables
            and variable.ndim < 2
            and variable.sizes.items() <= group.sizes.items()
        }
        group = group.assign(inherited)
    return _import_xarray().decode_cf(
        group, decode_times=False, decode_timedelta=False, decode_coords="all"
    )


def _concatenate_parts(paths: list[str], parts: list[ArrayLike]) -> ArrayLike:
    """Return one series in order of time, in the time units of the first part."""
    from netCDF4 import date2num

    xarray = _import_xarray()
    first = parts[0]
    time = first.dims[0]
    expected = _describe_series(first)
    converted = []
    for path, part in zip(paths, parts):
        for subject, value in _describe_series(part).items():
            if value != expected[subject]:
                reason = f"it has the {subject} {value}, but {paths[0]} has {expected[subject]}"
                raise DataError(path, reason)
        if not _get_grid(part).equals(_get_grid(first)):
            reason = f"its coordinates differ from those of {paths[0]}: resample them to one grid"
            raise DataError(path, reason)
        if (dates := _decode_dates(part)) is not None:
            offsets = date2num(dates, first[time].units, dates[0].calendar)
            part = part.assign_coords({time: (time, offsets, first[time].attrs)})
        converted.append(part)
    data = xarray.concat(converted, time, coords="minimal", compat="override", join="exact")
    data.encoding = first.encoding
    if _decode_dates(data) is None:
        return data
    if not data.indexes[time].is_unique:
        raise DataError(format_list(paths), "a date occurs twice: give files that do not overlap")
    return data.sortby(time)


def _get_grid(data: ArrayLike) -> ArrayLike:
    """Return the coordinates that do not vary in time."""
    names = [name for name, x in data.coords.items() if data.dims[0] in x.dims]
    return data[0].drop_vars(names).coords


def _describe_series(data: ArrayLike) -> dict[str, object]:
    """Return what the files of one series must have in common, besides their coordinates."""
    dates = _decode_dates(data)
    return {
        "variable": data.name,
        "units": data.attrs.get("units"),
        "dimensions": data.dims,
        "frame shape": data.shape[1:],
        "calendar": None if dates is None else dates[0].calendar,
        "time units": data[data.dims[0]].attrs.get("units") if dates is None else "of dates",
    }


def _select_variable(
    path: str, variables: Mapping[str, ArrayLike], name: str | None, time_dimension: str | None
) -> str:
    names = list(variables)
    if name is None:
        fields = [
            x
            for x, data in variables.items()
            if data.ndim > 1 and _find_time_dimensions(data, time_dimension)
        ]
        if len(fields or names) == 1:
            return (fields or names)[0]
        raise DataError(path, f"choose a variable with --variable: {format_list(fields or names)}")
    if name.lstrip("/") not in names:
        raise DataError(path, f"there is no variable {name!r}, only {format_list(names)}")
    return name.lstrip("/")


def _find_time_dimensions(data: ArrayLike, requested: str | None) -> list[str]:
    def is_time(dimension: str) -> bool:
        if requested:
            return dimension == requested
        attributes = data[dimension].attrs
        return (
            "time" in (dimension.lower(), attributes.get("standard_name"))
            or attributes.get("axis") == "T"
            or " since " in str(attributes.get("units"))
        )

    return list(filter(is_time, data.dims))


def _select_time_dimension(path: str, data: ArrayLike, requested: str | None) -> str:
    dimensions = _find_time_dimensions(data, requested)
    if data.ndim < 2:
        raise DataError(path, f"{data.name!r} needs a time dimension and at least one other")
    if len(dimensions) != 1:
        reason = f"name the time dimension of {data.name!r} with --time-dimension"
        raise DataError(path, f"{reason}: {format_list(data.dims)}")
    return dimensions[0]


def _find_coordinate(
    data: ArrayLike, dimensions: Sequence[str], names: Sequence[str], units: Sequence[str]
) -> ArrayLike:
    """Return the coordinate in degrees, along one of `dimensions`, that has such a name or unit."""
    for name, coordinate in data.coords.items():
        attributes = coordinate.attrs
        is_match = (
            name.lower() in names
            or attributes.get("standard_name") in names
            or attributes.get("units") in units
        ) and str(attributes.get("units", "degrees")).lower().startswith("deg")
        if is_match and coordinate.ndim == 1 and coordinate.dims[0] in dimensions:
            return coordinate
    return None


def _decode_dates(data: ArrayLike) -> ArrayLike:
    """Return the first axis as an array of cftime dates, or None if it has no dates."""
    variable = data[data.dims[0]].variable
    if variable.dtype.kind not in "iuf" or " since " not in str(variable.attrs.get("units")):
        return None
    try:
        return _import_xarray().coders.CFDatetimeCoder(use_cftime=True).decode(variable).to_numpy()
    except ValueError:  # Months and years have no fixed length, so they give no dates.
        return None
