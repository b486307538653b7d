"""Figures for process monitoring: which rows are unusual, and which variables make them so."""

from collections.abc import Sequence
from heapq import nlargest
from math import inf

from ..core.conversion import convert_series
from ..core.parameters import validate_real
from ..core.types import LabelsLike, Vector, VectorLike
from ..decomposition.monitoring import ControlLimits
from .annotations import Annotator
from .arguments import convert_floats, convert_names
from .axes import Axes, Tick, create_axes, format_number
from .colors import BLUE, RED
from .curves import CurvePanel, draw_curve_panels, make_numeric_axis, make_variable_axis
from .geometry import Box, Interval, Point, enclose_values
from .point_cloud import draw_point_cloud
from .svg import CONTENT_TOP, DASHED, Figure, measure_names, truncate_text

MAX_BARS = 30
BAR_PITCH = 20
MAX_NAMED_OUTLIERS = 5


def draw_control_charts(
    hotelling_t2: VectorLike,
    reconstruction_error: VectorLike,
    limits: ControlLimits | None = None,
    *,
    sample_numbers: Sequence[int] | None = None,
) -> Figure:
    """Draw the two statistics of n rows, and mark the values above the limits.

    `limits` is a monitor's `limits_`, or a model's `compute_control_limits()`. `sample_numbers`
    are the positions on the horizontal axis, by default 1 to n.
    """
    distances = convert_floats(hotelling_t2, "hotelling_t2")
    errors = convert_floats(reconstruction_error, "reconstruction_error", len(distances))
    panels = [
        CurvePanel("Hotelling's T²", [distances]),
        CurvePanel("reconstruction error", [errors]),
    ]
    if limits:
        for panel, limit in zip(panels, [limits.hotelling_t2, limits.reconstruction_error]):
            panel.extra_values = [validate_real("each control limit", limit)]
    if sample_numbers is None:
        sample_numbers = range(1, len(distances) + 1)
    positions = convert_floats(sample_numbers, "sample_numbers", len(distances))
    figure = Figure("Control charts")
    axis = make_numeric_axis("sample", positions)
    for axes, panel in zip(draw_curve_panels(figure, axis, panels, height=170), panels):
        for limit in panel.extra_values:
            _draw_control_limit(axes, positions, panel.curves[0], limit)
    return figure


def draw_outlier_map(
    hotelling_t2: Vector,
    reconstruction_error: Vector,
    limits: ControlLimits | None,
    names: Sequence[str],
) -> Figure:
    """Draw the training rows' T² against their error, and name those farthest above `limits`."""
    corner = (limits.reconstruction_error, limits.hotelling_t2) if limits else (0.0, 0.0)
    points = list(zip(reconstruction_error, hotelling_t2))
    x, y = (enclose_values([0.0, *values]) for values in zip(corner, *points))
    axes = create_axes("T² against the reconstruction error", x, y, height=320)
    axes.draw_frame("reconstruction error", "Hotelling's T²")
    draw_point_cloud(axes, points)
    figure = axes.figure
    if not limits:
        return figure
    error_limit, t2_limit = corner
    axes.draw_level(t2_limit, RED, dash_pattern=DASHED)
    ends = axes.map_points([(error_limit, y.low), (error_limit, y.high)])
    figure.draw_line(ends, RED, 1.2, dash_pattern=DASHED)
    ratios = [max(error / (error_limit or inf), t2 / t2_limit) for error, t2 in points]
    outliers = [index for index, ratio in enumerate(ratios) if ratio > 1]
    _mark_alarms(axes, [points[index] for index in outliers])
    named = nlargest(MAX_NAMED_OUTLIERS, outliers, key=ratios.__getitem__)
    anchors = axes.map_points(points[index] for index in named)
    texts = [names[index] for index in named]
    Annotator(figure, axes.box).label_points(axes.map_point(0, 0), anchors, texts)
    figure.draw_caption(
        f"Limits for training rows, at a false alarm rate of {limits.false_alarm_rate:g}: "
        f"T² {format_number(t2_limit, '.4g')}, error {format_number(error_limit, '.4g')}. "
        f"{len(outliers)} of {len(points)} above."
    )
    return figure


def draw_contributions(
    values: VectorLike, names: LabelsLike = None, title: str = "Contributions"
) -> Figure:
    """Draw the p variables' contributions to one row's statistic as bars, largest first.

    More than 30 are drawn as a curve over the variables. `names` default to a series' own labels.
    """
    series = convert_series(values, "values")
    amounts = convert_floats(series.values, "values")
    variable_names = convert_names(names, len(amounts), series.labels)
    order = nlargest(MAX_BARS, range(len(amounts)), key=lambda j: abs(amounts[j]))
    labels = [truncate_text(variable_names[j]) for j in order]
    figure = Figure(str(title))
    if len(amounts) > MAX_BARS:
        panel = CurvePanel("contribution", [amounts])
        draw_curve_panels(figure, make_variable_axis(variable_names), [panel], height=200)
        figure.draw_caption(f"Largest: {', '.join(labels[:3])}.")
        return figure

    left = 24 + measure_names(labels)
    box = Box(left, CONTENT_TOP, 440, BAR_PITCH * (len(order) + 0.4))
    axes = Axes(figure, box, enclose_values([0.0, *amounts]), Interval(0.3 - len(order), 0.7))
    axes.draw_frame("contribution", "", y_ticks=[Tick(-k, text) for k, text in enumerate(labels)])
    for rank, j in enumerate(order):
        extent = Interval(min(amounts[j], 0), max(amounts[j], 0))
        axes.draw_bar(extent, Interval(-rank - 0.35, -rank + 0.35), BLUE)
    return figure


def _draw_control_limit(axes: Axes, positions: Vector, values: Vector, limit: float) -> None:
    axes.draw_level(limit, RED, dash_pattern=DASHED)
    alarms = [point for point in zip(positions, values) if point[1] > limit]
    _mark_alarms(axes, alarms)
    x, y = axes.box.right + 12, axes.box.top + 14
    axes.figure.draw_text((x, y), f"limit {format_number(limit, '.4g')}", "start", color=RED)
    axes.figure.draw_text((x, y + 18), f"{len(alarms)} of {len(values)} above", "start")


def _mark_alarms(axes: Axes, points: list[Point]) -> None:
    distinct_pixels = dict.fromkeys((round(x), round(y)) for x, y in axes.map_points(points))
    axes.figure.draw_markers(distinct_pixels, RED)
