"""Fields of any shape on one scale: as maps of a grid, as maps of stations, or as curves."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import batched, compress, pairwise
from math import ceil, cos, floor, prod, radians

from ..core.types import Vector, VectorLike
from .arguments import convert_floats
from .axes import Axes, Tick, compute_ticks
from .colors import BORDER, DARK_CELL_RATIO, DIVERGING_SCALE, FOREGROUND, GRAY, format_scale_color
from .curves import draw_signed_curves, make_numeric_axis
from .geometry import Box, Interval, Point, Size, enclose_values
from .raster import compute_color_limit, draw_color_bar, draw_raster, fit_panel_size
from .svg import Figure, Marker, estimate_text_width

MAP_SIDE = 370
MAX_LAYERS = 3  # Of a field with more than two axes.
MARK_SPACING = 9  # The least distance between the marks on a map, in pixels.
MARKED_RATIO = 0.1  # Of the color limit: paler negative cells get no minus sign.
CLIPPED_RATIO = 0.003  # Without clipping, a few extreme cells would leave the others pale.


@dataclass(frozen=True)
class FieldSet:
    """Fields of one `shape` and `quantity` by their headings, each flat and with NaN for no data.

    `latitudes` and `longitudes` are None or users' data. They belong to the last two axes, or
    both to the only one. `flags` says, under any heading, which cells get a dot.
    """

    fields: dict[str, Vector]
    shape: tuple[int, ...]
    quantity: str
    latitudes: VectorLike | None
    longitudes: VectorLike | None
    flags: dict[str, list[bool]] = field(default_factory=dict)
    limit: float | None = None

    @cached_property
    def color_limit(self) -> float:
        """`limit`, or else a magnitude that few of the values exceed."""
        return self.limit or compute_color_limit(self.fields.values(), CLIPPED_RATIO)


def draw_fields(title: str, field_set: FieldSet) -> Figure:
    """Draw the fields in the form that suits their shape."""
    figure = Figure(title)
    if len(field_set.shape) > 2:
        _draw_layers(figure, field_set)
    elif len(field_set.shape) == 2:
        _draw_grids(figure, field_set, column_count=2, side=MAP_SIDE)
    elif field_set.latitudes is not None and field_set.longitudes is not None:
        _draw_stations(figure, field_set)
    else:
        _draw_profiles(figure, field_set)
    return figure


@dataclass(frozen=True)
class Coordinates:
    """A value for each cell. Angles have `hemispheres`, the letters for negative and positive."""

    label: str
    values: Sequence[float]
    hemispheres: str = ""

    def measure_extent(self) -> float:
        """Return the distance between the outer edges of the first and the last cell."""
        count = len(self.values)
        return abs(self.values[-1] - self.values[0]) * count / max(count - 1, 1)

    def compute_value_ticks(self, interval: Interval, max_count: float) -> list[Tick]:
        """Return ticks at round coordinates within the interval."""
        ticks = compute_ticks(interval, max_count, integers=not self.hemispheres)
        if not self.hemispheres:
            return ticks
        angles = [tick.value for tick in ticks]
        if interval.length > 20 * max_count:  # Large round angles are multiples of 30°.
            step = 30 * ceil(interval.length / (30 * max_count))
            angles = list(range(step * ceil(interval.low / step), floor(interval.high) + 1, step))
        return [Tick(angle, self._format_angle(angle)) for angle in angles]

    def compute_cell_ticks(self, max_count: float) -> list[Tick]:
        """Return ticks at round coordinates, each at its fractional index among the cells."""
        ticks = self.compute_value_ticks(Interval(min(self.values), max(self.values)), max_count)
        return [Tick(self._interpolate_index(tick.value), tick.label) for tick in ticks]

    def _format_angle(self, angle: float) -> str:
        angle = (angle + 180) % 360 - 180
        if abs(angle) in (0, 180):
            return f"{abs(angle):g}°"
        return f"{abs(angle):g}°{self.hemispheres[angle > 0]}"

    def _interpolate_index(self, value: float) -> float:
        for index, (start, end) in enumerate(pairwise(self.values)):
            if start != end and min(start, end) <= value <= max(start, end):
                return index + (value - start) / (end - start)
        return 0


def _convert_latitudes(latitudes: VectorLike | None, count: int) -> Coordinates:
    """Return `count` latitudes, or row indices in place of None."""
    if latitudes is None:
        return Coordinates("row", range(count))
    return Coordinates("latitude", convert_floats(latitudes, "latitudes", count), "SN")


def _convert_longitudes(longitudes: VectorLike | None, count: int) -> Coordinates:
    """Return `count` longitudes, continued across the date line, or column indices for None."""
    if longitudes is None:
        return Coordinates("column", range(count))
    angles = convert_floats(longitudes, "longitudes", count)
    for j in range(1, count):
        angles[j] += 360 * round((angles[j - 1] - angles[j]) / 360)
    return Coordinates("longitude", angles, "WE")


def _convert_station_longitudes(longitudes: VectorLike, count: int) -> Coordinates:
    """Return `count` longitudes in any order, shifted so that the widest gap is off the map."""
    angles = [angle % 360 for angle in convert_floats(longitudes, "longitudes", count)]
    gaps = pairwise([max(angles) - 360, *sorted(angles)])
    _, western_edge = max(gaps, key=lambda gap: gap[1] - gap[0])
    angles = [angle + 360 if angle < western_edge else angle for angle in angles]
    return Coordinates("longitude", angles, "WE")


def _draw_grids(figure: Figure, field_set: FieldSet, column_count: int, side: float) -> None:
    """Draw each grid as a map. With latitudes, north is up; otherwise the first row is."""
    y = _convert_latitudes(field_set.latitudes, field_set.shape[-2])
    x = _convert_longitudes(field_set.longitudes, field_set.shape[-1])
    width, height = fit_panel_size(len(x.values), len(y.values), side)
    if x.hemispheres and y.hemispheres and x.measure_extent() and y.measure_extent():
        width, height = fit_panel_size(x.measure_extent(), y.measure_extent(), side)
    starts_in_south = bool(y.hemispheres) and y.values[0] < y.values[-1]
    x_interval = Interval(-0.5, len(x.values) - 0.5)
    y_interval = Interval(-0.5, len(y.values) - 0.5)
    if not starts_in_south:
        y_interval = Interval(y_interval.high, y_interval.low)
    x_ticks, y_ticks = x.compute_cell_ticks(width / 55), y.compute_cell_ticks(height / 35)

    limit = field_set.color_limit
    boxes = _place_panels(figure, list(field_set.fields), (width, height), column_count)
    for box, (heading, values) in zip(boxes, field_set.fields.items()):
        rows = list(batched(values, len(x.values), strict=True))
        draw_raster(figure, box, rows[::-1] if starts_in_south else rows, Interval(-limit, limit))
        axes = Axes(figure, box, x_interval, y_interval)
        axes.draw_frame(x.label, y.label, x_ticks, y_ticks, grid=False)
        _mark_cells(axes, rows, field_set.flags.get(heading), limit)
    _draw_key(figure, boxes[0], field_set)


def _mark_cells(
    axes: Axes, rows: Sequence[Sequence[float]], flags: list[bool] | None, limit: float
) -> None:
    """Draw dots on the flagged cells, and minus signs, which tell blue from red in gray scale."""
    height, width = len(rows), len(rows[0])
    row_step = ceil(MARK_SPACING * height / axes.box.height)
    column_step = ceil(MARK_SPACING * width / axes.box.width)
    marks: dict[Marker, list[Point]] = defaultdict(list)
    for i in range(row_step // 2, height, row_step):
        for j in range(column_step // 2, width, column_step):
            color = "white" if abs(rows[i][j]) > DARK_CELL_RATIO * limit else FOREGROUND
            if flags and flags[i * width + j]:
                marks[Marker(color)].append((j, i))
            elif rows[i][j] < -MARKED_RATIO * limit:
                marks[Marker(color, "minus")].append((j, i))
    for (color, shape), cells in marks.items():
        size = 2 if shape == "round" else 4
        axes.figure.draw_markers(axes.map_points(cells), color, size, opacity=0.75, shape=shape)


def _draw_layers(figure: Figure, field_set: FieldSet) -> None:
    """Draw a row of maps for each field: its first, middle and last layer."""
    layer_count = prod(field_set.shape[:-2])
    layer_size = prod(field_set.shape[-2:])
    layers = sorted({(layer_count - 1) * k // (MAX_LAYERS - 1) for k in range(MAX_LAYERS)})

    def split_layers[T](fields: dict[str, list[T]]) -> dict[str, list[T]]:
        return {
            f"{heading}, layer {layer}": values[layer * layer_size : (layer + 1) * layer_size]
            for heading, values in fields.items()
            for layer in layers
        }

    grids = replace(
        field_set, fields=split_layers(field_set.fields), flags=split_layers(field_set.flags)
    )
    _draw_grids(figure, grids, column_count=max(len(layers), 2), side=0.7 * MAP_SIDE)
    shape = " × ".join(map(str, field_set.shape))
    figure.draw_caption(
        f"Shown: {len(layers)} of the {layer_count} layers of {shape} cells, counted from 0."
    )


def _draw_stations(figure: Figure, field_set: FieldSet) -> None:
    """Draw each field as colored markers at the stations' positions."""
    assert field_set.longitudes is not None
    y = _convert_latitudes(field_set.latitudes, field_set.shape[0])
    x = _convert_station_longitudes(field_set.longitudes, field_set.shape[0])
    x_interval, y_interval = enclose_values(x.values), enclose_values(y.values)
    parallel_scale = abs(cos(radians(sum(y_interval) / 2)))  # A degree of longitude, in latitude.
    width, height = fit_panel_size(parallel_scale * x_interval.length, y_interval.length, MAP_SIDE)
    x_ticks = x.compute_value_ticks(x_interval, width / 55)
    y_ticks = y.compute_value_ticks(y_interval, height / 35)
    positions = list(zip(x.values, y.values))
    boxes = _place_panels(figure, list(field_set.fields), (width, height), column_count=2)
    for box, (heading, values) in zip(boxes, field_set.fields.items()):
        axes = Axes(figure, box, x_interval, y_interval)
        axes.draw_frame(x.label, y.label, x_ticks, y_ticks)
        _draw_station_markers(axes, positions, values, field_set.color_limit)
        _draw_flags(axes, positions, field_set.flags.get(heading, []))
    _draw_key(figure, boxes[0], field_set)


def _draw_station_markers(axes: Axes, positions: list[Point], values: Vector, limit: float) -> None:
    size = 10 if len(values) < 300 else 5
    value_by_pixel = {}
    for (x, y), value in zip(axes.map_points(positions), values):
        value_by_pixel[round(x), round(y)] = value
    layers: dict[str, list[Point]] = defaultdict(list)
    for pixel, value in value_by_pixel.items():
        color = format_scale_color(DIVERGING_SCALE, 0.5 + value / limit / 2)
        layers[color if value == value else GRAY].append(pixel)
    axes.figure.draw_markers(value_by_pixel, BORDER, size + 1.5)
    for color, pixels in layers.items():
        axes.figure.draw_markers(pixels, color, size)
    if negative := [pixel for pixel, x in value_by_pixel.items() if x < -MARKED_RATIO * limit]:
        axes.figure.draw_markers(negative, FOREGROUND, 0.7 * size, shape="minus")


def _draw_flags(axes: Axes, points: list[Point], flags: list[bool]) -> None:
    if any(flags):
        axes.figure.draw_markers(axes.map_points(compress(points, flags)), FOREGROUND, 4)


def _draw_profiles(figure: Figure, field_set: FieldSet) -> None:
    """Draw each one-dimensional field as a curve over its only coordinate, or its cells."""
    count = field_set.shape[0]
    x = Coordinates("cell", range(count))
    if field_set.latitudes is not None:
        x = _convert_latitudes(field_set.latitudes, count)
    elif field_set.longitudes is not None:
        x = _convert_longitudes(field_set.longitudes, count)
    axis = make_numeric_axis(x.label, x.values)
    panel_axes = draw_signed_curves(figure, axis, field_set.fields, height=140)
    for axes, (heading, values) in zip(panel_axes, field_set.fields.items()):
        _draw_flags(axes, list(zip(x.values, values)), field_set.flags.get(heading, []))
    figure.draw_caption(f"Vertical axes: {field_set.quantity}.")


def _place_panels(figure: Figure, headings: list[str], size: Size, column_count: int) -> list[Box]:
    """Write the headings in rows of `column_count`, and return the box below each."""
    width, height = size
    heading_width = 1.1 * max(map(estimate_text_width, headings))
    indent = max(0, (heading_width - width) / 2 - 50)
    boxes = []
    for index, heading in enumerate(headings):
        row, column = divmod(index, column_count)
        left = 84 + indent + column * (max(width, heading_width) + 84)
        boxes.append(Box(left, 56 + row * (height + 74), width, height))
        figure.draw_text((left + width / 2, boxes[-1].top - 8), heading, bold=True)
    return boxes


def _draw_key(figure: Figure, panel: Box, field_set: FieldSet) -> None:
    """Draw the color bar to the right of all that has been drawn, as high as the panel."""
    fields, limit = field_set.fields.values(), field_set.color_limit
    box = Box(figure.width + 8, panel.top, 12, max(panel.height, 92))
    draw_color_bar(figure, box, limit, field_set.quantity, limit < compute_color_limit(fields))
    legend = {"negative": Marker(FOREGROUND, "minus")}
    if any(value != value for values in fields for value in values):
        legend["no data"] = Marker(GRAY, "square")
    figure.draw_legend((box.left + 1, box.bottom + 28), legend)
