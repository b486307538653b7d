"""Points colored by group, which stay legible however many there are."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ..core.limits import check_size_limit
from ..core.types import VectorLike
from .axes import Axes
from .colors import BLUE, GRAY, PALETTE
from .geometry import Point
from .names import convert_texts
from .svg import Figure, Legend

MAX_POINTS = 25_000_000
MAX_MARKERS = 3000  # Of more points, the density is drawn.
CELL_SIZE = 3  # The side of a density cell, in pixels.


def check_point_count(count: int) -> None:
    """Limit the number of points in a scatter plot."""
    if count > MAX_POINTS:
        check_size_limit(count, "the number of points", MAX_POINTS, "draw a sample of the rows")


def draw_point_cloud(
    axes: Axes, points: Sequence[Sequence[float]], labels: VectorLike = None
) -> Legend:
    """Draw data points, and return the legend of their group labels."""
    pixels = axes.map_points(points)
    legend: dict[str, str] = {}
    colors = [BLUE] * len(pixels)
    if labels is not None:
        groups = convert_texts(labels, "labels", len(pixels))
        largest_groups = sorted(group for group, _ in Counter(groups).most_common(len(PALETTE)))
        legend = dict(zip(largest_groups, PALETTE))
        colors = [legend.get(group, GRAY) for group in groups]
        if GRAY in colors:
            legend["(other groups)"] = GRAY
    if len(pixels) > MAX_MARKERS:
        _draw_density(axes.figure, pixels, colors)
    else:
        for color in dict.fromkeys(colors):
            members = [pixel for pixel, c in zip(pixels, colors) if c == color]
            axes.figure.draw_markers(members, color, 6 if len(pixels) < 500 else 4, opacity=0.75)
    return legend


def _draw_density(figure: Figure, points: Sequence[Point], colors: Sequence[str]) -> None:
    """Fill each occupied cell with its most frequent color, with an opacity of log(count)."""
    cells: dict[Point, list[str]] = defaultdict(list)
    for (x, y), color in zip(points, colors):
        cells[CELL_SIZE * round(x / CELL_SIZE), CELL_SIZE * round(y / CELL_SIZE)].append(color)
    max_level = max(map(len, cells.values())).bit_length()
    layers: dict[tuple[str, int], list[Point]] = defaultdict(list)
    for center, cell_colors in cells.items():
        color = max(dict.fromkeys(cell_colors), key=cell_colors.count)
        layers[color, len(cell_colors).bit_length()].append(center)
    for (color, level), centers in layers.items():
        opacity = 0.2 + 0.8 * level / max_level
        figure.draw_markers(centers, color, CELL_SIZE, opacity=opacity, shape="square")
