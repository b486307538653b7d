"""Marker shapes and dash patterns, which tell series apart without color."""

from math import cos, radians, sin
from typing import NamedTuple

# For each shape: its number of vertices, the first one's angle, and their radius over the size.
POLYGONS = {
    "triangle": (3, -90, 0.68),
    "box": (4, 45, 0.6),
    "diamond": (4, 0, 0.66),
    "inverted triangle": (3, 90, 0.68),
    "ring": (12, 0, 0.48),
}
# The others are strokes, each given as its start (x, y) and its displacement, over the size.
STROKES: dict[str, list[tuple[float, float, float, float]]] = {
    "cross": [(-0.45, -0.45, 0.9, 0.9), (-0.45, 0.45, 0.9, -0.9)],
    "plus": [(-0.6, 0, 1.2, 0), (0, -0.6, 0, 1.2)],
    "minus": [(-0.5, 0, 1, 0)],
}
GROUP_SHAPES = (
    *("round", "open triangle", "box", "cross", "open diamond"),
    *("inverted triangle", "open ring", "plus", "diamond", "open box"),
)
DASH_PATTERNS = (
    *("", "7 3", "2 2", "8 2 2 2", "14 4"),
    *("4 5", "8 2 2 2 2 2", "2 6", "14 3 4 3", "6 2 6 7"),
)


class Marker(NamedTuple):
    """A `shape` is "round", "square", one of STROKES, or one of POLYGONS, also after "open "."""

    color: str
    shape: str = "round"


class LineStyle(NamedTuple):
    """The `dash_pattern` is SVG's, or empty for a solid line."""

    color: str
    dash_pattern: str = ""


def format_outline(shape: str, size: float) -> str:
    """Return the path commands that draw a polygon or strokes around the current point.

    >>> format_outline("minus", 4)
    'm-2.0 0.0l4.0 0.0'
    """
    if shape in STROKES:
        commands, pen_x, pen_y = "", 0.0, 0.0
        for x, y, dx, dy in STROKES[shape]:
            commands += f"m{size * (x - pen_x):z.1f} {size * (y - pen_y):z.1f}"
            commands += f"l{size * dx:z.1f} {size * dy:z.1f}"
            pen_x, pen_y = x + dx, y + dy
        return commands
    count, first_angle, radius = POLYGONS[shape.removeprefix("open ")]
    angles = [radians(first_angle + 360 * k / count) for k in range(count)]
    vertices = [
        (round(size * radius * cos(a), 1), round(size * radius * sin(a), 1)) for a in angles
    ]
    steps = [(x - u, y - v) for (u, v), (x, y) in zip([(0.0, 0.0), *vertices], vertices)]
    return "m" + "l".join(f"{dx:z.1f} {dy:z.1f}" for dx, dy in steps) + "z"
