"""`Figure`: an SVG canvas with a few drawing primitives. All coordinates are in pixels.

Marker shapes and dash patterns tell series apart without color.
"""

from collections.abc import Iterable, Mapping
from math import atan2, cos, radians, sin
from os import PathLike, fspath
from os.path import splitext
from string.templatelib import Template
from typing import Literal, NamedTuple
from unicodedata import east_asian_width

from ..io.atomic import AtomicFile
from .colors import BORDER, FOREGROUND
from .geometry import Box, Point
from .markup import Markup, render_markup

type Anchor = Literal["start", "middle", "end"]
type Legend = Mapping[str, str | Marker | LineStyle]  # A string is the color of a round marker.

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
DASHED = "4 3"
DASH_PATTERNS = (
    *("", "7 3", "2 2", "8 2 2 2", "14 4"),
    *("4 5", "8 2 2 2 2 2", "2 6", "14 3 4 3", "6 2 6 7"),
)

FONT_SIZE = 12
MARGIN = 12  # Between the content and the right and bottom edges.
CONTENT_TOP = 40  # Below the title.
MAX_TITLE_LENGTH = 120
_WIDTH_RIGHT_OF_ANCHOR = {"start": 1.0, "middle": 0.5, "end": 0.0}


class Marker(NamedTuple):
    """A `shape` is "round", "square", one of STROKES, or one of POLYGONS, also after "open "."""

    color: str
    shape: str = "round"


class LineStyle(NamedTuple):
    """The `dash_pattern` is SVG's, or empty for a solid line."""

    color: str
    dash_pattern: str = ""


def estimate_text_width(text: str, font_size: float = FONT_SIZE) -> float:
    """Return a width that errs on the large side, since the viewer chooses the font."""
    wide_count = sum(c in "MWmw@%…" or east_asian_width(c) == "W" for c in text)
    capital_count = sum(map(str.isupper, text))
    return font_size * (0.58 * len(text) + 0.4 * wide_count + 0.12 * capital_count)


def measure_names(names: Iterable[str]) -> float:
    """Return the width of the widest name, after `truncate_text`."""
    return max((estimate_text_width(truncate_text(name)) for name in names), default=0)


def truncate_text(text: str, max_length: int = 26) -> str:
    """Return the text, with an ellipsis before its last 8 characters if it is too long."""
    if len(text) <= max_length:
        return text
    return text[: max_length - 9] + "…" + text[-8:]


class Figure:
    """An SVG image. `str(figure)` is its source, and Jupyter shows it inline.

    Attributes:
        title: the heading, which is also the accessible name.
        width, height: the size in pixels. It grows to fit the text and the boxes that are drawn.
    """

    def __init__(self, title: str) -> None:
        self.title = truncate_text(title, MAX_TITLE_LENGTH)
        self.width = 0
        self.height = 0
        self._elements: list[Markup] = []
        self.add_element(
            t'<text x="14" y="22" font-size="14" font-weight="bold">{self.title}</text>'
        )
        self.extend_canvas(14 + estimate_text_width(self.title, 14.5), CONTENT_TOP)

    def add_element(self, template: Template) -> None:
        """Append an SVG element, with its interpolated values escaped."""
        self._elements.append(render_markup(template))

    def extend_canvas(self, right: float, bottom: float) -> None:
        """Enlarge the image, if necessary, to contain this point."""
        self.width = max(self.width, round(right + MARGIN))
        self.height = max(self.height, round(bottom + MARGIN))

    def draw_text(
        self,
        position: Point,
        text: str,
        anchor: Anchor = "middle",
        *,
        color: str = FOREGROUND,
        bold: bool = False,
        outlined: bool = False,
    ) -> None:
        """Write text with its baseline at `position`. A white outline keeps it legible on lines."""
        if not text:
            return
        x, y = position
        attributes = t'x="{x}" y="{y}" text-anchor="{anchor}"'
        if color != FOREGROUND:
            attributes += t' fill="{color}"'
        if bold:
            attributes += t' font-weight="bold"'
        if outlined:
            attributes += t' stroke="white" stroke-width="3" paint-order="stroke"'
        self.add_element(t"<text " + attributes + t">{text}</text>")
        self.extend_canvas(x + _WIDTH_RIGHT_OF_ANCHOR[anchor] * estimate_text_width(text), y)

    def draw_vertical_text(self, position: Point, text: str) -> None:
        """Write text upward, with the middle of its baseline at `position`."""
        x, y = position
        self.add_element(
            t'<text transform="translate({x} {y}) rotate(-90)" text-anchor="middle">{text}</text>'
        )
        self.extend_canvas(x, y + estimate_text_width(text) / 2)

    def draw_line(
        self,
        points: Iterable[Point],
        color: str = FOREGROUND,
        width: float = 1,
        *,
        fill: str = "none",
        dash_pattern: str = "",
    ) -> None:
        """Join the points with straight segments."""
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        attributes = t'points="{path}" stroke="{color}" stroke-width="{width}" fill="{fill}"'
        if dash_pattern:
            attributes += t' stroke-dasharray="{dash_pattern}"'
        self.add_element(t"<polyline " + attributes + t"/>")

    def draw_arrow(self, start: Point, end: Point, color: str = FOREGROUND) -> None:
        """Draw a line with an arrowhead at its end."""
        angle = atan2(end[1] - start[1], end[0] - start[0])
        head = [(end[0] - 8 * cos(a), end[1] - 8 * sin(a)) for a in (angle - 0.35, angle + 0.35)]
        self.draw_line([start, end, *head, end], color, 1.2, fill=color)

    def draw_error_bar(self, start: Point, end: Point) -> None:
        """Draw a vertical or horizontal line with a cap at each end."""
        (x, y), (u, v) = start, end
        dx, dy = (3, 0) if x == u else (0, 3)
        start_cap = [(x - dx, y - dy), (x + dx, y + dy), start]
        self.draw_line([*start_cap, end, (u - dx, v - dy), (u + dx, v + dy)], width=1.1)

    def draw_markers(
        self,
        points: Iterable[Point],
        color: str,
        size: float = 6,
        *,
        opacity: float = 1,
        shape: str = "round",
    ) -> None:
        """Mark the points with the `shape` of a `Marker`, as one path."""
        if shape in ("round", "square"):  # Very short strokes need far less source than circles.
            outline = "h.01"
            style = t'stroke-width="{size}" stroke-opacity="{opacity}" stroke-linecap="{shape}"'
        else:
            outline = _format_outline(shape, size)
            is_open = shape in STROKES or shape.startswith("open ")
            style = t'stroke-width="{1.3 if is_open else 0.5}" opacity="{opacity}" '
            style += t'fill="{"none" if is_open else color}"'
        path = "".join(f"M{x:.1f} {y:.1f}{outline}" for x, y in points)
        self.add_element(t'<path d="{path}" stroke="{color}" ' + style + t"/>")

    def draw_box(self, box: Box, fill: str = "none", border: str = BORDER) -> None:
        """Draw a rectangle."""
        self.add_element(
            t'<rect x="{box.left}" y="{box.top}" width="{box.width}" height="{box.height}" '
            t'fill="{fill}" stroke="{border}"/>'
        )
        self.extend_canvas(box.right, box.bottom)

    def draw_legend(self, position: Point, legend: Legend) -> None:
        """List the entries downward from `position`."""
        x, y = position
        width = 26 if any(isinstance(style, LineStyle) for style in legend.values()) else 10
        for name, style in legend.items():
            if isinstance(style, LineStyle):
                ends = [(x, y - 4), (x + width, y - 4)]
                self.draw_line(ends, style.color, 1.6, dash_pattern=style.dash_pattern)
            else:
                color, shape = Marker(style) if isinstance(style, str) else style
                self.draw_markers([(x + width / 2, y - 4)], color, 9, shape=shape)
            self.draw_text((x + width + 6, y), truncate_text(name), "start")
            y += 18

    def draw_caption(self, text: str) -> None:
        """Write a line below all that has been drawn."""
        self.draw_text((14, self.height + 9), text, "start", color=BORDER)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the SVG file atomically. Raise OSError, and change nothing, if that fails.

        Raises:
            ValueError: if `path` has an extension other than .svg.
        """
        if splitext(path)[1].lower() not in ("", ".svg"):
            raise ValueError(f"a figure is SVG, so path must end in .svg; got {fspath(path)!r}")
        with AtomicFile(fspath(path)) as file:
            file.write(str(self))

    def __str__(self) -> str:
        content = Markup("".join(self._elements))
        source = render_markup(
            t'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{self.width}" '
            t'height="{self.height}" viewBox="0 0 {self.width} {self.height}" '
            t'font-family="Helvetica, Arial, sans-serif" font-size="{FONT_SIZE}" '
            t'fill="{FOREGROUND}" stroke-linejoin="round"><title>{self.title}</title>'
            t'<rect width="100%" height="100%" fill="white"/>{content}</svg>'
        )
        return str(source)

    def __repr__(self) -> str:
        return f"<Figure {self.title!r}, {self.width} x {self.height}>"

    def _repr_svg_(self) -> str:
        return str(self)


def _format_outline(shape: str, size: float) -> str:
    """Return the path commands that draw a polygon or strokes around the current point.

    >>> _format_outline("minus", 4)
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
