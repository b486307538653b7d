"""Panels of curves, stacked above one horizontal axis."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.types import Matrix, Vector
from .axes import Axes, Tick, compute_horizontal_ticks, compute_left_margin, compute_name_ticks
from .colors import PALE_BLUE, PALETTE
from .geometry import Box, Interval, enclose_values
from .raster import compute_color_limit
from .svg import CONTENT_TOP, DASH_PATTERNS, Figure, LineStyle

PANEL_WIDTH = 640
PANEL_GAP = 16


@dataclass(frozen=True)
class HorizontalAxis:
    """The x of each point of a curve, with the axis's label and ticks."""

    label: str
    positions: Sequence[float]
    ticks: Sequence[Tick]


@dataclass
class CurvePanel:
    """Curves that share a vertical axis, which spans them, 0 and any `extra_values`.

    With `names`, the curves get a legend. A `band` has an interval to shade at each position.
    """

    label: str
    curves: Matrix
    names: Sequence[str] = ()
    extra_values: Sequence[float] = ()
    band: Sequence[Interval] = ()

    def compute_interval(self) -> Interval:
        """Return the interval of the vertical axis."""
        values = [y for curve in (*self.curves, *self.band) for y in curve]
        return enclose_values([0.0, *self.extra_values, *values])


def make_numeric_axis(label: str, positions: Sequence[float]) -> HorizontalAxis:
    """Return an axis with round ticks, which are integers if the positions are a range."""
    interval = Interval(min(positions), max(positions))
    ticks = compute_horizontal_ticks(interval, PANEL_WIDTH, isinstance(positions, range))
    return HorizontalAxis(label, positions, ticks)


def make_variable_axis(names: Sequence[str]) -> HorizontalAxis:
    """Return an axis with the variables in their order, some of them named."""
    return HorizontalAxis("variable", range(len(names)), compute_name_ticks(names, PANEL_WIDTH))


def draw_curve_panels(
    figure: Figure, axis: HorizontalAxis, panels: Sequence[CurvePanel], height: float = 120
) -> list[Axes]:
    """Draw the panels from top to bottom, and return their axes."""
    x = enclose_values(axis.positions, 0.02)
    intervals = [panel.compute_interval() for panel in panels]
    left = max(map(compute_left_margin, intervals))
    panel_axes = []
    for index, (panel, y) in enumerate(zip(panels, intervals)):
        box = Box(left, CONTENT_TOP + index * (height + PANEL_GAP), PANEL_WIDTH, height)
        axes = Axes(figure, box, x, y)
        if index == len(panels) - 1:
            axes.draw_frame(axis.label, panel.label, axis.ticks)
        else:
            axes.draw_frame("", panel.label, [Tick(tick.value, "") for tick in axis.ticks])
        if panel.band:
            lower, upper = (list(zip(axis.positions, ends)) for ends in zip(*panel.band))
            figure.draw_line(axes.map_points(lower + upper[::-1]), "none", fill=PALE_BLUE)
        axes.draw_level(0)
        styles = list(map(LineStyle, PALETTE, DASH_PATTERNS))
        for curve, (color, dash_pattern) in zip(panel.curves, styles):
            axes.draw_curve(sorted(zip(axis.positions, curve)), color, dash_pattern=dash_pattern)
        axes.draw_legend(dict(zip(panel.names, styles)))
        panel_axes.append(axes)
    return panel_axes


def draw_signed_curves(
    figure: Figure, axis: HorizontalAxis, curves: dict[str, Vector], height: float
) -> list[Axes]:
    """Draw each labeled curve in its own panel, all on one scale that is symmetric about 0."""
    limit = compute_color_limit(curves.values())
    panels = [CurvePanel(label, [y], extra_values=(-limit, limit)) for label, y in curves.items()]
    return draw_curve_panels(figure, axis, panels, height)
