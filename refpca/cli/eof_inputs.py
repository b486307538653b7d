"""The frames of `refpca eof`: from a table, a sequence of images, or NetCDF files."""

import os
import re
from contextlib import suppress
lazy from datetime import datetime

from ..core.errors import DataError
from ..core.types import ArrayLike, Vector
from ..decomposition.fields.eof import check_field_shape
from ..decomposition.fields.grids import latitude_weights
from ..reporting.formatting import format_count, format_list
from .inputs import add_error_notes, build_frame_layout, open_table, read_side_table
from .options import Arguments
lazy from ..io.images import find_georeference, read_images
lazy from ..io.netcdf import NetCDFField, read_netcdf_field
lazy from ..io.raster import Georeference, Image

IMAGE_SUFFIXES = (".pgm", ".ppm", ".pnm", ".png", ".tif", ".tiff", ".jpg", ".jpeg")
NETCDF_SUFFIXES = (".nc", ".nc4", ".cdf")
DATE_PATTERN = rb"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:[+-]\d\d:?\d\d)?)?"


def identify_input_kind(args: Arguments) -> str:
    """Return "images", "NetCDF" or "a table", by the name of the first file."""
    first_path = args.files[0].lower()
    if first_path.endswith(IMAGE_SUFFIXES):
        return "images"
    return "NetCDF" if first_path.endswith(NETCDF_SUFFIXES) or args.variable else "a table"


class FrameSet:
    """The `frames` in `args.files`, as `EOF.fit` takes them, and what their source says of them.

    Attributes:
        shape: that of one frame, unless it is from NetCDF.
        notes: sentences on what was read.
        latitudes, longitudes: the positions along a frame's last two axes, or its only one.
        times: a number or a date for each frame.
        units: those of the values.
        labels: a header row, then the labels of each frame.
        georeference, netcdf_field: what an output in the source's format needs.
    """

    frames: ArrayLike
    shape: tuple[int, ...]
    units: str | None = None
    georeference: Georeference | None = None
    netcdf_field: NetCDFField | None = None

    def __init__(self, args: Arguments) -> None:
        kind = identify_input_kind(args)
        if kind == "a table" and len(args.files) > 1:
            suffixes = ", ".join(NETCDF_SUFFIXES + IMAGE_SUFFIXES)
            raise ValueError(f"give one table, or files whose names end in {suffixes}")
        self.latitudes = _read_axis(args.latitudes, args) if args.latitudes else None
        self.longitudes = _read_axis(args.longitudes, args) if args.longitudes else None
        self.times = _read_times(args.times, args) if args.times else None
        if kind == "NetCDF":
            self._read_netcdf(args)
            return
        if kind == "images":
            self._read_images(args)
        else:
            self._read_table(args)
        with add_error_notes(self.notes.copy):
            height, width = self.shape[-2:] if len(self.shape) > 1 else self.shape * 2
            _check_axis_length(args.latitudes, self.latitudes, height)
            _check_axis_length(args.longitudes, self.longitudes, width)
            _check_axis_length(args.times, self.times, len(self.frames))

    def compute_weights(self) -> ArrayLike:
        """Return √cos(latitude) in the form that `EOF` takes, or None if it does not apply."""
        if self.netcdf_field:
            return self.netcdf_field.compute_weights()
        return latitude_weights(self.latitudes) if self.latitudes else None

    def _read_images(self, args: Arguments) -> None:
        images = read_images(args.files, args.alpha)
        self.frames = _select_channel(images, args.channel)
        self.shape = images[0].shape
        self.georeference = find_georeference(images)
        names = [image.name for image in images]
        self.notes = [f"Read {format_count(len(names), 'image')}: {format_list(names, 3)}."]
        self.labels = [[name] for name in ["image", *names]]

    def _read_table(self, args: Arguments) -> None:
        height, width = len(self.latitudes or ()), len(self.longitudes or ())
        if not (args.shape or height or width):
            raise ValueError(
                "give the grid with --shape, such as 18x30, or 12 for a list of stations"
            )
        rows, labels = [], []
        with open_table(args.files[0], args, keep_empty_columns=True) as table:
            for row in table.read_rows("keep"):
                rows.append(row.values)
                labels.append(row.labels)
                check_field_shape(len(rows), len(row.values))
            size = len(table.names) + table.layout.trailing_blank_count  # Blanks may be cells.
            self.shape = args.shape or (height or size // width, width or size // height)
            layout = build_frame_layout(table, self.shape, size)
        padding = [None] * (layout.size - len(table.names))
        self.frames = [layout.fold_values(row + padding) for row in rows]
        self.times = self.times or _find_date_column(labels)
        self.notes = table.build_notes(format_count(len(rows), "frame"))
        self.labels = [table.label_names, *labels]

    def _read_netcdf(self, args: Arguments) -> None:
        try:
            missing_values = list(map(float, args.missing))
        except ValueError:
            given = format_list(args.missing)
            raise ValueError(f"--missing must be a number for NetCDF; got {given}")
        field = read_netcdf_field(args.files, args.variable, args.time_dimension, missing_values)
        self.netcdf_field = field
        self.frames = field.data
        self.times = field.times
        self.units = field.data.attrs.get("units")
        has_axes = field.latitudes is not None and field.longitudes is not None
        if has_axes and (field.is_regular_grid or field.data.ndim == 2):
            self.latitudes = field.latitudes.to_numpy().tolist()
            self.longitudes = field.longitudes.to_numpy().tolist()
        sizes = ", ".join(f"{name} {size}" for name, size in field.data.sizes.items())
        file_names = format_list(list(map(os.path.basename, args.files)), 3)
        self.notes = [f"Read {field.data.name} from {file_names}: {sizes}."]
        if count := field.empty_frame_count:
            self.notes.append(f"Left out {format_count(count, 'frame')} without values.")
        if args.weighted and not field.is_regular_grid:
            self.notes.append("Not weighted, since no axis is latitude alone.")


def _select_channel(images: list[Image], channel: int | None) -> list[ArrayLike]:
    """Return the channel with this number, or the only one, of images that have one scale."""
    scaled_images = [image for image in images if image.max_value]
    for image in scaled_images:
        first = scaled_images[0]
        if image.max_value != first.max_value:
            reason = f"its maximum value is {image.max_value}, but that of {first.name} is "
            raise DataError(image.name, f"{reason}{first.max_value}: convert them to one scale")
    if channel not in (None, 1) and all(len(image.channels) == 1 for image in images):
        raise ValueError(f"each image has one channel: omit --channel {channel}")
    frames = []
    for image in images:
        channel_count = len(image.channels)
        if channel_count > 1 and not 1 <= (channel or 0) <= channel_count:
            reason = f"it has {channel_count} channels: choose one with --channel, counting from 1"
            raise DataError(image.name, reason)
        frames.append(image.channels[channel - 1 if channel and channel_count > 1 else 0])
    return frames


def _check_axis_length(path: str | None, values: list[ArrayLike] | None, length: int) -> None:
    if values and len(values) != length:
        count = format_count(len(values), "value")
        raise DataError("", f"{path} has {count}, but its axis has the length {length}")


def _find_date_column(labels: list[list[str]]) -> list[datetime] | None:
    """Return the dates in the first label column that has a different ISO date in each row."""
    for column in zip(*labels):
        if len(set(column)) == len(column) and all(
            re.match(DATE_PATTERN, cell.encode()) for cell in column
        ):
            with suppress(ValueError):  # A label need not be a date of this calendar.
                return list(map(datetime.fromisoformat, column))
    return None


def _read_times(path: str, args: Arguments) -> list[ArrayLike]:
    """Return ISO dates, or else numbers."""
    if os.path.isfile(path):  # A pipe can be read only once.
        with open(path, "rb") as file:
            date_strings = re.findall(DATE_PATTERN, file.read())
        if len(date_strings) > 1:
            return [_parse_date(text.decode(), path) for text in date_strings]
    return _read_axis(path, args)


def _read_axis(path: str, args: Arguments) -> Vector:
    """Return one row or one column of numbers."""
    rows = read_side_table(path, args).rows
    if len(rows) > 1 and len(rows[0]) > 1:
        raise DataError(path, "an axis must be one row or one column of numbers")
    return [x for row in rows for x in row]


def _parse_date(text: str, path: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError as error:
        raise DataError(path, f"{text} is an impossible date: {error}")
