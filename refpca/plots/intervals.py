"""Loadings with their bootstrap intervals."""

__lazy_modules__ = ["refpca.decomposition.resampling.result"]

from collections.abc import Sequence
from math import isclose

from ..core.errors import DataError, ParameterError
from ..core.parameters import validate_indices
from ..core.types import LabelsLike, Vector
from ..decomposition.resampling.result import Bootstrap
from ..reporting.formatting import format_list
from .arguments import convert_names
from .axes import Axes, Tick, compute_horizontal_ticks
from .colors import BLUE
from .curves import CurvePanel, draw_curve_panels, make_variable_axis
from .geometry import Box, Interval, enclose_values
from .svg import Figure, measure_names, truncate_text

MAX_COMPONENTS = 10
MAX_ROW_COUNT = 40  # The loadings of more variables are drawn as curves.
COLUMN_COUNT = 5
PANEL_WIDTH = 160
ROW_HEIGHT = 17


def draw_loading_intervals(
    bootstrap: Bootstrap,
    names: LabelsLike = None,
    *,
    order: Sequence[int] | None = None,
    title: str = "Loadings",
) -> Figure:
    """Draw each loading with its interval, in a panel for each of the first 10 components.

    Args:
        bootstrap: that of a PCA or of common factors. For EOFs, see `patterns`.
        names: the p variables' names; by default, the bootstrap's own.
        order: the indices of the variables to draw, in that order; by default, all.
    """
    if not isinstance(bootstrap, Bootstrap) or bootstrap.variable_names is None:
        expected = "a result of run_bootstrap for a table"
        raise ParameterError("bootstrap", expected, type(bootstrap))
    count = len(bootstrap.variable_names)
    all_names = convert_names(names, count, bootstrap.variable_names)
    indices = range(count) if order is None else validate_indices("order", order, count)
    loadings = bootstrap.loadings
    panels = []
    for k, name in enumerate(bootstrap.component_names[:MAX_COMPONENTS]):
        panel = CurvePanel(name, [[loadings.estimate[k][j] for j in indices]])
        if k not in bootstrap.unstable_components:
            panel.band = [Interval(loadings.low[k][j], loadings.high[k][j]) for j in indices]
        panels.append(panel)

    if len(bootstrap.component_names) > MAX_COMPONENTS:
        title += f" (first {MAX_COMPONENTS} of {len(bootstrap.component_names)})"
    figure = Figure(title)
    variable_names = [all_names[j] for j in indices]
    if len(indices) > MAX_ROW_COUNT:
        draw_curve_panels(figure, make_variable_axis(variable_names), panels)
    else:
        _draw_dot_panels(figure, panels, variable_names)
    marks = "Bands" if len(indices) > MAX_ROW_COUNT else "Bars"
    figure.draw_caption(f"{marks}: {describe_intervals(bootstrap)}, each taken singly.")
    add_unstable_caption(figure, bootstrap, len(panels))
    return figure


def has_variances(bootstrap: Bootstrap, variances: Vector) -> bool:
    """Return whether these are the variances of the fit that was resampled."""
    if not isinstance(bootstrap, Bootstrap):
        raise ParameterError("bootstrap", "a result of run_bootstrap", type(bootstrap))
    estimates, tolerance = bootstrap.explained_variance.estimate, 1e-6 * max(variances)
    return len(estimates) == len(variances) and all(
        isclose(x, y, abs_tol=tolerance) for x, y in zip(estimates, variances)
    )


def check_bootstrap(bootstrap: Bootstrap, variances: Vector) -> None:
    """Raise DataError unless these are the variances of the fit that was resampled."""
    if not has_variances(bootstrap, variances):
        reason = "its variances are not the model's: resample the same data, with the same options"
        raise DataError("bootstrap", reason)


def describe_intervals(bootstrap: Bootstrap) -> str:
    """Return words such as "95% bootstrap intervals from 500 resamples"."""
    count = bootstrap.n_resamples - bootstrap.n_failed
    return f"{100 * bootstrap.confidence:g}% bootstrap intervals from {count} resamples"


def add_unstable_caption(figure: Figure, bootstrap: Bootstrap, count: int) -> None:
    """Name those of the first `count` components that have no intervals."""
    if names := [bootstrap.component_names[k] for k in bootstrap.unstable_components if k < count]:
        figure.draw_caption(f"No intervals for {format_list(names)}: too many swaps in resampling.")


def _draw_dot_panels(figure: Figure, panels: list[CurvePanel], names: list[str]) -> None:
    """Draw the panels side by side on one scale, with a row for each variable."""
    x = enclose_values([end for panel in panels for end in panel.compute_interval()], 0)
    y = Interval(len(names) - 0.4, -0.6)
    x_ticks = compute_horizontal_ticks(x, 1.6 * PANEL_WIDTH)
    left, height = 24 + measure_names(names), ROW_HEIGHT * len(names)
    for index, panel in enumerate(panels):
        row, column = divmod(index, COLUMN_COUNT)
        top = 56 + row * (height + 74)
        box = Box(left + column * (PANEL_WIDTH + 24), top, PANEL_WIDTH, height)
        axes = Axes(figure, box, x, y)
        y_ticks = [Tick(j, "" if column else truncate_text(n)) for j, n in enumerate(names)]
        axes.draw_frame("loading", "", x_ticks, y_ticks)
        figure.draw_text((box.center[0], top - 8), panel.label, bold=True)
        figure.draw_line(axes.map_points([(0, y.low), (0, y.high)]), width=0.6)
        for j, (low, high) in enumerate(panel.band):
            figure.draw_error_bar(axes.map_point(low, j), axes.map_point(high, j))
        points = axes.map_points((value, j) for j, value in enumerate(panel.curves[0]))
        figure.draw_markers(points, BLUE, 5, shape="round" if panel.band else "open ring")
