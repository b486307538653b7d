"""`Axes`: the map from data coordinates to a box of a figure, and the frame around that box."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import batched, groupby
from operator import itemgetter

from .colors import BLUE, FOREGROUND, GRID_LINE
from .geometry import Box, Interval, Point, enclose_values
from .svg import CONTENT_TOP, Figure, Legend
from .ticks import Tick, compute_horizontal_ticks, compute_ticks, measure_tick_labels


@dataclass(frozen=True)
class Axes:
    """A `box` that shows the interval `x` from left to right, and `y` from bottom to top."""

    figure: Figure
    box: Box
    x: Interval
    y: Interval

    def map_points(self, points: Iterable[Sequence[float]]) -> list[Point]:
        """Return the pixel positions of data points."""
        left, _, width, height = self.box
        bottom = self.box.bottom
        x_low, x_length = self.x.low, self.x.length
        y_low, y_length = self.y.low, self.y.length
        return [
            (left + (x - x_low) / x_length * width, bottom - (y - y_low) / y_length * height)
            for x, y in points
        ]

    def map_point(self, x: float, y: float) -> Point:
        """Return the pixel position of one data point."""
        return self.map_points([(x, y)])[0]

    def draw_frame(
        self,
        x_label: str,
        y_label: str,
        x_ticks: Sequence[Tick] | None = None,
        y_ticks: Sequence[Tick] | None = None,
        grid: bool = True,
    ) -> None:
        """Draw the border, the ticks, any grid lines and the two labels."""
        if x_ticks is None:
            x_ticks = compute_horizontal_ticks(self.x, self.box.width)
        if y_ticks is None:
            y_ticks = compute_ticks(self.y, max(5, self.box.height / 40))
        self._draw_x_axis(x_label, x_ticks, grid)
        self._draw_y_axis(y_label, y_ticks, grid)
        self.figure.draw_box(self.box)

    def _draw_x_axis(self, label: str, ticks: Sequence[Tick], grid: bool) -> None:
        figure, box = self.figure, self.box
        for tick in ticks:
            x, _ = self.map_point(tick.value, self.y.low)
            if grid:
                figure.draw_line([(x, box.top), (x, box.bottom)], GRID_LINE, 0.6)
            figure.draw_line([(x, box.bottom), (x, box.bottom + 4)])
            if tick.label:
                figure.draw_text((x, box.bottom + 17), tick.label)
        if label:
            figure.draw_text((box.center[0], box.bottom + 36), label)

    def _draw_y_axis(self, label: str, ticks: Sequence[Tick], grid: bool) -> None:
        figure, box = self.figure, self.box
        for tick in ticks:
            _, y = self.map_point(self.x.low, tick.value)
            if grid:
                figure.draw_line([(box.left, y), (box.right, y)], GRID_LINE, 0.6)
            figure.draw_line([(box.left - 4, y), (box.left, y)])
            if tick.label:
                figure.draw_text((box.left - 7, y + 4), tick.label, "end")
        if label:
            x = box.left - 16 - measure_tick_labels(ticks)
            figure.draw_vertical_text((x, box.center[1]), label)

    def draw_curve(
        self, points: Iterable[Point], color: str = BLUE, width: float = 1.6, dash_pattern: str = ""
    ) -> None:
        """Join data points, which are in order of x. A NaN leaves a gap."""
        for is_number, group in groupby(self.map_points(points), lambda p: p[1] == p[1]):
            segment = list(group)
            if is_number and len(segment) == 1:
                self.figure.draw_markers(segment, color, 2 * width)
            elif is_number:
                vertices = _downsample_curve(segment, round(self.box.width))
                self.figure.draw_line(vertices, color, width, dash_pattern=dash_pattern)

    def draw_level(self, y: float, color: str = FOREGROUND, dashed: bool = False) -> None:
        """Draw a horizontal line across the box."""
        ends = self.map_points([(self.x.low, y), (self.x.high, y)])
        self.figure.draw_line(ends, color, 1.2 if dashed else 0.6, dashed=dashed)

    def draw_bar(self, x: Interval, y: Interval, color: str) -> None:
        """Fill a rectangle that is given in data coordinates."""
        (left, top), (right, bottom) = self.map_points([(x.low, y.high), (x.high, y.low)])
        self.figure.draw_box(Box(left, top, right - left, bottom - top), color, border="none")

    def draw_legend(self, legend: Legend) -> None:
        """List the entries to the right of the box."""
        self.figure.draw_legend((self.box.right + 12, self.box.top + 14), legend)


def compute_left_margin(y: Interval) -> float:
    """Return the width that a vertical axis needs for its ticks and its label."""
    return 50 + measure_tick_labels(compute_ticks(y, 12))


def create_axes(
    title: str, x: Interval, y: Interval, width: float = 470, height: float = 260
) -> Axes:
    """Return the one pair of axes of a new figure."""
    return Axes(Figure(title), Box(compute_left_margin(y), CONTENT_TOP, width, height), x, y)


def create_equal_axes(
    title: str, points: Sequence[Sequence[float]], width: float = 500, label_width: float = 0
) -> Axes:
    """Return new axes that contain the points, and on which a unit of x is as long as one of y.

    The points span at most `width` pixels, and `label_width` more are added on each side.
    """
    x, y = map(enclose_values, zip(*points))
    height = round(max(260, min(460, width * (y.length / x.length))))
    pixel_size = max(x.length / width, y.length / height)
    width += 2 * label_width
    x = x.resize_interval(pixel_size * width)
    y = y.resize_interval(pixel_size * height)
    return create_axes(title, x, y, width, height)


def _downsample_curve(points: list[Point], column_count: int) -> list[Point]:
    """Keep the lowest and the highest of the points in each pixel column, which loses no peak."""
    batch_size = len(points) // column_count
    if batch_size < 3:
        return points
    extremes = []
    for batch in batched(points, batch_size, strict=False):
        extremes += sorted([min(batch, key=itemgetter(1)), max(batch, key=itemgetter(1))])
    return extremes
