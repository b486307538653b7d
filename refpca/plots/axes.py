"""`Axes`: the map from data coordinates to a box of a figure, with ticks at round values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import batched, groupby
from math import ceil, floor, log10
from operator import itemgetter
from typing import NamedTuple

from .colors import BLUE, FOREGROUND, GRID_LINE
from .geometry import Box, Interval, Point, enclose_values
from .svg import CONTENT_TOP, Figure, Legend, estimate_text_width, truncate_text

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
STEP_TOLERANCE = 1e-9  # In steps: a tick that is this close to the interval is inside it.


class Tick(NamedTuple):
    """A `label` at a `value` of an axis."""

    value: float
    label: str


def format_number(value: float, format_spec: str = "g") -> str:
    """Return the value with a typographic minus sign, and none on a zero."""
    return format(value, "z" + format_spec).replace("-", "−")


def compute_ticks(interval: Interval, max_count: float = 6, integers: bool = False) -> list[Tick]:
    """Return ticks whose step is 1, 2 or 5 times a power of ten, with at most `max_count` steps.

    >>> [tick.label for tick in compute_ticks(Interval(-0.13, 0.52))]
    ['0', '0.2', '0.4']
    """
    low, high = interval
    if low == high:
        return [Tick(low, format_number(low))]
    min_step = max(interval.length / max(max_count, 2), 1 if integers else 1e-320)
    exponent = floor(log10(min_step))
    # Parsing a decimal gives the nearest float, where 3 * 0.1 would not.
    mantissa = next(m for m in (1, 2, 5, 10) if float(f"{m}e{exponent}") >= 0.999 * min_step)
    step = float(f"{mantissa}e{exponent}")
    multiples = range(ceil(low / step - STEP_TOLERANCE), floor(high / step + STEP_TOLERANCE) + 1)
    values = [float(f"{k * mantissa}e{exponent}") for k in multiples]
    digit_count = max(6, floor(log10(max(abs(low), abs(high), step))) - exponent + 1)
    return [Tick(value, format_number(value, f".{digit_count}g")) for value in values]


def compute_log_ticks(exponents: Interval) -> list[Tick]:
    """Return ticks at powers of ten, on an axis of their exponents.

    >>> [tick.label for tick in compute_log_ticks(Interval(-5.2, -2.5))]
    ['10⁻⁵', '10⁻⁴', '10⁻³']
    """
    powers = [round(tick.value) for tick in compute_ticks(exponents, 10, integers=True)]
    if all(-3 <= power <= 4 for power in powers):
        return [Tick(power, format_number(10.0**power)) for power in powers]
    return [Tick(power, "10" + str(power).translate(SUPERSCRIPTS)) for power in powers]


def compute_horizontal_ticks(
    interval: Interval, width: float, integers: bool = False
) -> list[Tick]:
    """Return as many ticks as fit side by side in `width` pixels."""
    label_width = measure_tick_labels(compute_ticks(interval, 12, integers))
    return compute_ticks(interval, width / max(60, label_width + 20), integers)


def compute_name_ticks(names: Sequence[str], width: float) -> list[Tick]:
    """Return ticks at round indices, labeled with as many of the names as fit in `width` pixels."""
    labels = [truncate_text(name, 16) for name in names]
    label_width = estimate_text_width(max(labels, key=len))
    ticks = compute_ticks(Interval(0, len(names) - 1), width / (label_width + 16), integers=True)
    return [Tick(tick.value, labels[round(tick.value)]) for tick in ticks]


def measure_tick_labels(ticks: Sequence[Tick]) -> float:
    """Return the width of the widest label."""
    return max((estimate_text_width(tick.label) for tick in ticks), default=0)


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
        figure, box = self.figure, self.box
        if x_ticks is None:
            x_ticks = compute_horizontal_ticks(self.x, box.width)
        for tick in x_ticks:
            x, _ = self.map_point(tick.value, self.y.low)
            if grid:
                figure.draw_line([(x, box.top), (x, box.bottom)], GRID_LINE, 0.6)
            figure.draw_line([(x, box.bottom), (x, box.bottom + 4)])
            figure.draw_text((x, box.bottom + 17), tick.label)
        figure.draw_text((box.center[0], box.bottom + 36), x_label)

        if y_ticks is None:
            y_ticks = compute_ticks(self.y, max(5, box.height / 40))
        for tick in y_ticks:
            _, y = self.map_point(self.x.low, tick.value)
            if grid:
                figure.draw_line([(box.left, y), (box.right, y)], GRID_LINE, 0.6)
            figure.draw_line([(box.left - 4, y), (box.left, y)])
            figure.draw_text((box.left - 7, y + 4), tick.label, "end")
        if y_label:
            x = box.left - 16 - measure_tick_labels(y_ticks)
            figure.draw_vertical_text((x, box.center[1]), y_label)
        figure.draw_box(box)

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

    def draw_level(self, y: float, color: str = FOREGROUND, dash_pattern: str = "") -> None:
        """Draw a horizontal line across the box."""
        ends = self.map_points([(self.x.low, y), (self.x.high, y)])
        self.figure.draw_line(ends, color, 1.2 if dash_pattern else 0.6, dash_pattern=dash_pattern)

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
