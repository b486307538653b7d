"""Fields of any shape on one scale: as maps of a grid, as maps of stations, or as curves."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import batched, compress
from math import ceil, cos, prod, radians

from ..core.types import Vector, VectorLike
from .axes import Axes
from .colors import BORDER, DARK_CELL_RATIO, DIVERGING_SCALE, FOREGROUND, GRAY, format_scale_color
from .coordinates import convert_latitudes, convert_longitudes, convert_station_longitudes
from .curves import CurvePanel, draw_curve_panels, make_numeric_axis
from .geometry import Box, Interval, Point, Size, enclose_values
from .markers import Marker
from .raster import compute_color_limit, draw_color_bar, draw_raster, fit_panel_size
from .svg import Figure, estimate_text_width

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
    latitudes: VectorLike
    longitudes: VectorLike
    flags: dict[str, list[bool]] = field(default_factory=dict)
    limit: float | None = None

    def choose_color_limit(self) -> float:
        """Return `limit`, or else a magnitude that few of the values exceed."""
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


def _draw_grids(figure: Figure, field_set: FieldSet, column_count: int, side: float) -> None:
    """Draw each grid as a map. With latitudes, north is up; otherwise the first row is."""
    y = convert_latitudes(field_set.latitudes, field_set.shape[-2])
    x = convert_longitudes(field_set.longitudes, field_set.shape[-1])
    size = fit_panel_size(len(x.values), len(y.values), side)
    if x.hemispheres and y.hemispheres and x.measure_extent() and y.measure_extent():
        size = fit_panel_size(x.measure_extent(), y.measure_extent(), side)
    starts_in_south = bool(y.hemispheres) and y.values[0] < y.values[-1]
    x_interval = Interval(-0.5, len(x.values) - 0.5)
    y_interval = Interval(-0.5, len(y.values) - 0.5)
    if not starts_in_south:
        y_interval = Interval(y_interval.high, y_interval.low)

    grids = field_set.fields
    limit = field_set.choose_color_limit()
    boxes = _place_panels(figure, list(grids), size, column_count)
    for box, (heading, values) in zip(boxes, grids.items()):
        rows = list(batched(values, len(x.values), strict=True))
        draw_raster(figure, box, rows[::-1] if starts_in_south else rows, Interval(-limit, limit))
        x_ticks = x.compute_cell_ticks(box.width / 55)
        y_ticks = y.compute_cell_ticks(box.height / 35)
        axes = Axes(figure, box, x_interval, y_interval)
        axes.draw_frame(x.label, y.label, x_ticks, y_ticks, grid=False)
        _mark_cells(axes, rows, field_set.flags.get(heading), limit)
    _draw_key(figure, boxes[0], list(grids.values()), limit, field_set.quantity)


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
    y = convert_latitudes(field_set.latitudes, field_set.shape[0])
    x = convert_station_longitudes(field_set.longitudes, field_set.shape[0])
    x_interval, y_interval = enclose_values(x.values), enclose_values(y.values)
    parallel_scale = abs(cos(radians(sum(y_interval) / 2)))  # A degree of longitude, in latitude.
    size = fit_panel_size(parallel_scale * x_interval.length, y_interval.length, MAP_SIDE)
    fields = list(field_set.fields.values())
    limit = field_set.choose_color_limit()
    boxes = _place_panels(figure, list(field_set.fields), size, column_count=2)
    positions = list(zip(x.values, y.values))
    for box, (heading, values) in zip(boxes, field_set.fields.items()):
        axes = Axes(figure, box, x_interval, y_interval)
        x_ticks = x.compute_value_ticks(x_interval, box.width / 55)
        axes.draw_frame(
            x.label, y.label, x_ticks, y.compute_value_ticks(y_interval, box.height / 35)
        )
        _draw_station_markers(axes, positions, values, limit)
        _draw_flags(axes, positions, field_set.flags.get(heading, []))
    _draw_key(figure, boxes[0], fields, limit, field_set.quantity)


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
    axis = make_numeric_axis("cell", range(count))
    if field_set.latitudes is not None:
        axis = make_numeric_axis("latitude", convert_latitudes(field_set.latitudes, count).values)
    elif field_set.longitudes is not None:
        axis = make_numeric_axis(
            "longitude", convert_longitudes(field_set.longitudes, count).values
        )
    limit = compute_color_limit(field_set.fields.values())
    panels = [
        CurvePanel(heading, [values], extra_values=(-limit, limit))
        for heading, values in field_set.fields.items()
    ]
    for axes, panel in zip(draw_curve_panels(figure, axis, panels, height=140), panels):
        points = list(zip(axis.positions, panel.curves[0]))
        _draw_flags(axes, points, field_set.flags.get(panel.label, []))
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


def _draw_key(
    figure: Figure, panel: Box, fields: list[Vector], limit: float, quantity: str
) -> None:
    """Draw the color bar to the right of all that has been drawn, as high as the panel."""
    box = Box(figure.width + 8, panel.top, 12, max(panel.height, 92))
    draw_color_bar(figure, box, limit, quantity, is_clipped=limit < compute_color_limit(fields))
    legend = {"negative": Marker(FOREGROUND, "minus")}
    if any(value != value for values in fields for value in values):
        legend["no data"] = Marker(GRAY, "square")
    figure.draw_legend((box.left + 1, box.bottom + 28), legend)
