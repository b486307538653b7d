"""The frames of `refpca eof`: from a table, a sequence of images, or NetCDF files."""

import os
import re
from argparse import Namespace
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from ..core.arrays import Layout
from ..core.errors import DataError
from ..core.types import ArrayLike, Vector
from ..decomposition.fields.eof import check_field_shape
from ..decomposition.fields.grids import latitude_weights
from ..io.images import find_georeference, read_images
from ..io.netcdf import NetCDFField, read_netcdf_field
from ..io.raster import Georeference
from ..reporting.formatting import format_count, format_list
from .inputs import add_error_notes, open_side_table, open_table

IMAGE_SUFFIXES = (".pgm", ".ppm", ".pnm", ".png", ".tif", ".tiff", ".jpg", ".jpeg")
NETCDF_SUFFIXES = (".nc", ".nc4", ".cdf")
DATE_PATTERN = rb"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:[+-]\d\d:?\d\d)?)?"


@dataclass(frozen=True, eq=False)
class Coordinates:
    """The positions along the last two axes of a frame, or of its only axis, and in time."""

    latitudes: Vector | None
    longitudes: Vector | None
    times: list[ArrayLike] | None  # Numbers or dates.


@dataclass(frozen=True, eq=False)
class FrameSet:
    """Frames as `EOF.fit` takes them, and what their source says about them.

    Attributes:
        shape: that of one frame.
        notes: sentences on what was read.
        labels: a header row, then the labels of each frame.
        georeference, netcdf_field: what an output in the source's format needs.
    """

    frames: ArrayLike
    shape: tuple[int, ...]
    coordinates: Coordinates
    notes: list[str]
    labels: list[list[str]]
    georeference: Georeference | None = None
    netcdf_field: NetCDFField | None = None

    def compute_weights(self) -> ArrayLike:
        """Return √cos(latitude) in the form that `EOF` takes, or None if it does not apply."""
        if self.netcdf_field:
            return self.netcdf_field.compute_weights()
        latitudes = self.coordinates.latitudes
        return latitude_weights(latitudes) if latitudes else None


def identify_input_kind(args: Namespace) -> str:
    """Return "images", "NetCDF" or "a table", by the name of the first file."""
    first_path = args.files[0].lower()
    if first_path.endswith(IMAGE_SUFFIXES):
        return "images"
    return "NetCDF" if first_path.endswith(NETCDF_SUFFIXES) or args.variable else "a table"


def read_frames(args: Namespace) -> FrameSet:
    """Return the frames in `args.files`, with their coordinates."""
    kind = identify_input_kind(args)
    if kind == "NetCDF":
        return _read_netcdf_frames(args)
    if kind == "a table" and len(args.files) > 1:
        suffixes = ", ".join(NETCDF_SUFFIXES + IMAGE_SUFFIXES)
        raise ValueError(f"give one table, or files whose names end in {suffixes}")
    paths = args.latitudes, args.longitudes, args.times
    latitudes, longitudes = (_read_axis(path, args) if path else None for path in paths[:2])
    axes = latitudes, longitudes, _read_times(args.times, args) if args.times else None
    read_source = _read_image_frames if kind == "images" else _read_table_frames
    frame_set = read_source(args, Coordinates(*axes))

    shape = frame_set.shape
    height, width = shape[-2:] if len(shape) > 1 else shape * 2
    lengths = height, width, len(frame_set.frames)
    with add_error_notes(frame_set.notes.copy):
        for path, values, length in zip(paths, axes, lengths):
            if values and len(values) != length:
                count = format_count(len(values), "value")
                raise DataError("", f"{path} has {count}, but its axis has the length {length}")
    return frame_set


def _read_image_frames(args: Namespace, coordinates: Coordinates) -> FrameSet:
    images = read_images(args.files, args.alpha)
    scaled_images = [image for image in images if image.max_value]
    for image in scaled_images:
        first = scaled_images[0]
        if image.max_value != first.max_value:
            reason = f"its maximum value is {image.max_value}, but that of {first.name} is "
            raise DataError(image.name, f"{reason}{first.max_value}: convert them to one scale")
    if args.channel not in (None, 1) and all(len(image.channels) == 1 for image in images):
        raise ValueError(f"each image has one channel: omit --channel {args.channel}")
    frames = []
    for image in images:
        channel_count = len(image.channels)
        if channel_count > 1 and not 1 <= (args.channel or 0) <= channel_count:
            reason = f"it has {channel_count} channels: choose one with --channel, counting from 1"
            raise DataError(image.name, reason)
        frames.append(image.channels[args.channel - 1 if channel_count > 1 else 0])
    names = [image.name for image in images]
    notes = [f"Read {format_count(len(names), 'image')}: {format_list(names, 3)}."]
    labels = [[name] for name in ["image", *names]]
    georeference = find_georeference(images)
    return FrameSet(frames, images[0].shape, coordinates, notes, labels, georeference=georeference)


def _read_table_frames(args: Namespace, coordinates: Coordinates) -> FrameSet:
    height = len(coordinates.latitudes or ())
    width = len(coordinates.longitudes or ())
    if not (args.shape or height or width):
        raise ValueError("give the grid with --shape, such as 18x30, or 12 for a list of stations")
    rows, labels = [], []
    with open_table(args.files[0], args, keep_empty_columns=True) as table:
        for row in table.read_rows("keep"):
            rows.append(row.values)
            labels.append(row.labels)
            check_field_shape(len(rows), len(row.values))
        min_size = len(rows[0])
        max_size = min_size + table.layout.trailing_blank_count  # Such blanks may be masked cells.
        layout = Layout(args.shape or (height or max_size // width, width or max_size // height))
        if not min_size <= layout.size <= max_size:
            row_size = format_count(max_size, "cell")
            reason = f"a row of {row_size} does not fit a {layout.describe_shape()} grid"
            raise DataError(table.source, reason)
    frames = [layout.fold_values(row + [None] * (layout.size - min_size)) for row in rows]
    if coordinates.times is None:
        coordinates = replace(coordinates, times=_find_date_column(labels))
    notes = table.build_notes(format_count(len(rows), "frame"))
    return FrameSet(frames, layout.shape, coordinates, notes, [table.label_names, *labels])


def _read_netcdf_frames(args: Namespace) -> FrameSet:
    try:
        missing_values = list(map(float, args.missing))
    except ValueError:
        raise ValueError(f"--missing must be a number for NetCDF; got {format_list(args.missing)}")
    field = read_netcdf_field(args.files, args.variable, args.time_dimension, missing_values)
    sizes = ", ".join(f"{name} {size}" for name, size in field.data.sizes.items())
    file_names = format_list(list(map(os.path.basename, args.files)), 3)
    notes = [f"Read {field.data.name} from {file_names}: {sizes}."]
    if field.empty_frame_count:
        notes.append(f"Left out {format_count(field.empty_frame_count, 'frame')} without values.")
    if args.weighted and not field.is_regular_grid:
        notes.append("Not weighted, since no axis is latitude alone.")
    coordinates = Coordinates(None, None, field.times)
    if field.latitudes is not None and field.longitudes is not None:
        degrees = [axis.to_numpy().tolist() for axis in (field.latitudes, field.longitudes)]
        if field.is_regular_grid or field.data.ndim == 2:
            coordinates = Coordinates(degrees[0], degrees[1], field.times)
    shape = field.data.shape[1:]
    return FrameSet(field.data, shape, coordinates, notes, [], netcdf_field=field)


def _find_date_column(labels: list[list[str]]) -> list[datetime] | None:
    """Return the dates in the first label column that has a different ISO date in each row."""
    for column in zip(*labels):
        if len(set(column)) == len(column) and all(
            re.match(DATE_PATTERN, cell.encode()) for cell in column
        ):
            with suppress(ValueError):  # A label need not be a date of this calendar.
                return list(map(datetime.fromisoformat, column))
    return None


def _read_times(path: str, args: Namespace) -> list[ArrayLike]:
    """Return ISO dates, or else numbers."""
    if os.path.isfile(path):  # A pipe can be read only once.
        with open(path, "rb") as file:
            date_strings = re.findall(DATE_PATTERN, file.read())
        if len(date_strings) > 1:
            return [_parse_date(text.decode(), path) for text in date_strings]
    return _read_axis(path, args)


def _read_axis(path: str, args: Namespace) -> Vector:
    """Return one row or one column of numbers."""
    with open_side_table(path, args) as table:
        rows = table.read_samples("refuse").rows
    if len(rows) > 1 and len(rows[0]) > 1:
        raise DataError(path, "an axis must be one row or one column of numbers")
    return [x for row in rows for x in row]


def _parse_date(text: str, path: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError as error:
        raise DataError(path, f"{text} is an impossible date: {error}")
