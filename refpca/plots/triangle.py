"""The ternary diagram."""

from math import sqrt

from ..core.conversion import convert_table
from ..core.types import LabelsLike, TableLike
from ..decomposition.mixtures.end_members import ternary as project_compositions
from ..reporting.formatting import make_numbered_names
from .annotations import Annotator
from .arguments import convert_names
from .axes import Axes
from .colors import BLUE, FOREGROUND, GRID_LINE, ORANGE, RED
from .geometry import Box, Interval, Point, interpolate_points
from .point_cloud import Labeling, check_point_count, draw_point_cloud
from .svg import Anchor, Figure, Legend, LineStyle, truncate_text

SIDE = 440
VERTICES = [[0.0, 0.0], [1.0, 0.0], [0.5, sqrt(0.75)]]
# For each part: the offsets of its tick labels from their edge, and their anchor.
TICK_LAYOUTS: list[tuple[float, float, Anchor]] = [
    (-8, 0, "end"),
    (0, 17, "middle"),
    (8, 0, "start"),
]


def ternary(
    samples: TableLike,
    end_members: TableLike | None = None,
    names: LabelsLike = None,
    labels: LabelsLike = None,
    *,
    legend_title: str | None = None,
) -> Figure:
    """Draw compositions of three parts, with any end members and the mixing lines between them.

    Args:
        samples: n x 3 amounts. A sample with a negative part lies outside the triangle.
        end_members: k x 3 amounts.
        names: the 3 parts' names; by default, the table's own, or A, B and C.
        labels, legend_title: as for `scores`.

    Raises:
        ValueError: if a row's total is not positive.
    """
    table = convert_table(
        samples, "samples", width=3, check_shape=lambda n, _: check_point_count(n)
    )
    points = project_compositions(table.rows)
    corners = []
    if end_members is not None:
        end_table = convert_table(end_members, "end_members", width=3, labels=table.labels)
        corners = project_compositions(end_table.rows)
    x, y = (Interval(min(values), max(values)) for values in zip(*VERTICES, *points, *corners))
    unit = SIDE / max(x.length, y.length)
    figure = Figure("Ternary diagram (% of each part)")
    axes = Axes(figure, Box(100, 66, unit * x.length, unit * y.length), x, y)
    figure.extend_canvas(axes.box.right + 88, axes.box.bottom + 40)

    annotator = Annotator(figure, Box(0, 30, figure.width, figure.height - 30))
    _draw_triangle(axes, annotator, convert_names(names, 3, table.labels or "ABC"))
    labeling = Labeling(len(points), labels, legend_title)
    draw_point_cloud(axes, points, labeling)
    legend: Legend = {} if labeling.legend or labeling.limits else {"samples": BLUE}
    if corners:
        _draw_end_members(annotator, axes.map_points(corners))
        legend = {**legend, "end members": ORANGE, "mixing line": LineStyle(RED)}
    figure.draw_legend((14, axes.box.top), legend)
    return figure


def _draw_triangle(axes: Axes, annotator: Annotator, names: list[str]) -> None:
    """Draw the edges and the grid. Each part is read off the edge that leads to its vertex."""
    figure = axes.figure
    vertices = axes.map_points(VERTICES)
    for part, (dx, dy, anchor) in enumerate(TICK_LAYOUTS):
        vertex = vertices[part]
        for percentage in 20, 40, 60, 80:
            x, y = interpolate_points(vertices[part - 1], vertex, percentage / 100)
            end = interpolate_points(vertices[part - 2], vertex, percentage / 100)
            figure.draw_line([(x, y), end], GRID_LINE, 0.8)
            figure.draw_text((x + dx, y + dy), str(percentage), anchor)
            annotator.obstacles.append(Box(x + 2 * dx - 9, y + dy - 11, 18, 14))
        baseline = vertex[1] + (-10 if part == 2 else 38)
        figure.draw_text((vertex[0], baseline), truncate_text(names[part]), bold=True)
        annotator.obstacles.append(Box(vertex[0] - 90, baseline - 11, 180, 14))
    figure.draw_line([*vertices, vertices[0]], FOREGROUND, 1.2)


def _draw_end_members(annotator: Annotator, corners: list[Point]) -> None:
    annotator.figure.draw_line([*corners, corners[0]], RED, 1.6)
    annotator.figure.draw_markers(corners, FOREGROUND, 12)
    annotator.figure.draw_markers(corners, ORANGE, 9)
    center_x, center_y = (sum(values) / len(corners) for values in zip(*corners))
    annotator.draw_labels((center_x, center_y), corners, make_numbered_names("F", len(corners)))
