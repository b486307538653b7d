"""Points marked by their labels, which stay legible however many there are."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import isfinite, nan

from ..core.limits import check_size_limit
from ..core.types import LabelsLike
from .arguments import convert_texts
from .axes import Axes
from .colors import BLUE, GRAY, ORDERED_SCALE, PALETTE, format_scale_color
from .geometry import Box, Interval, Point
from .raster import draw_scale_key
from .svg import GROUP_SHAPES, Figure, Marker, truncate_text

MAX_POINTS = 25_000_000
MAX_MARKERS = 3000  # Of more points, the density is drawn.
CELL_SIZE = 3  # The side of a density cell, in pixels.
MISSING_LABELS = {"", "na", "n/a", "nan", "none", "null", "<na>"}  # In lower case.
OTHER_MARKER = Marker(GRAY)


class Labeling:
    """The `markers` of n points, from their labels.

    Attributes:
        title: that of the key; by default, the name of a labels' series.
        legend: the marker of each of the largest groups.
        groups: the indices of each such group's points, by its marker.
        limits: the range of numeric labels that are too many for groups, or None.
        has_groups: whether the labels divide the points into groups of more than one point.
    """

    def __init__(self, count: int, labels: LabelsLike = None, title: str | None = None) -> None:
        self.title = str(title or getattr(labels, "name", None) or "label")
        self.markers = [Marker(BLUE)] * count
        self.legend: dict[str, Marker] = {}
        self.groups: dict[Marker, list[int]] = {}
        self.limits: Interval | None = None
        self.has_groups = False
        if labels is None:
            return
        texts = convert_texts(labels, "labels", count)
        counts = Counter(texts)
        numbers = _parse_numbers(list(counts))
        if len(set(numbers.values())) > len(PALETTE):
            self._assign_scale(texts, numbers)
        elif len(counts) < count or count <= len(PALETTE):  # Otherwise they are identifiers.
            self._assign_groups(texts, counts, numbers)

    def _assign_scale(self, texts: list[str], numbers: dict[str, float]) -> None:
        self.limits = limits = Interval(min(numbers.values()), max(numbers.values()))
        markers = {
            text: Marker(format_scale_color(ORDERED_SCALE, (x - limits.low) / limits.length))
            for text, x in numbers.items()
        }
        missing_marker = Marker(GRAY, "cross")
        self.markers = [markers.get(text, missing_marker) for text in texts]
        if missing_marker in self.markers:
            self.legend["(missing)"] = missing_marker

    def _assign_groups(
        self, texts: list[str], counts: Counter[str], numbers: dict[str, float]
    ) -> None:
        """Give each group its own shape. Numeric groups get their colors in order."""
        names = sorted(name for name, _ in counts.most_common(len(PALETTE)))
        colors = list(PALETTE)
        if len(numbers) > 1:
            names = sorted(numbers.keys() & names, key=lambda name: (numbers[name], name))
            fractions = [k / max(len(names) - 1, 1) for k in range(len(names))]
            colors = [format_scale_color(ORDERED_SCALE, fraction) for fraction in fractions]
        markers = dict(zip(names, map(Marker, colors, GROUP_SHAPES)))
        self.markers = [markers.get(text, OTHER_MARKER) for text in texts]
        self.legend = {name or "(missing)": marker for name, marker in markers.items()}
        if len(markers) < len(counts):
            self.legend["(missing)" if len(numbers) > 1 else "(other groups)"] = OTHER_MARKER
        self.groups = {marker: [] for marker in markers.values()}
        for index, marker in enumerate(self.markers):
            if marker != OTHER_MARKER:
                self.groups[marker].append(index)
        self.has_groups = len(counts) < len(texts)

    def draw_key(self, figure: Figure, position: Point) -> None:
        """Draw the legend or the color bar under its title, if the labels need one."""
        x, y = position
        if self.legend or self.limits:
            figure.draw_text(position, truncate_text(self.title), "start", bold=True)
        if self.limits:
            draw_scale_key(figure, Box(x, y + 14, 12, 160), self.limits, ORDERED_SCALE)
            y += 180
        figure.draw_legend((x, y + 18), self.legend)


def check_point_count(count: int) -> None:
    """Limit the number of points in a scatter plot."""
    if count > MAX_POINTS:
        check_size_limit(count, "the number of points", MAX_POINTS, "draw a sample of the rows")


def draw_point_cloud(
    axes: Axes, points: Sequence[Sequence[float]], labeling: Labeling | None = None
) -> None:
    """Draw data points, and the key of their labels to the right of the axes."""
    labeling = labeling or Labeling(len(points))
    pixels = axes.map_points(points)
    if len(pixels) > MAX_MARKERS:
        _draw_density(axes.figure, pixels, [marker.color for marker in labeling.markers])
        for (color, shape), indices in labeling.groups.items():  # Cells have no shape.
            x, y = (sum(values) / len(indices) for values in zip(*(pixels[i] for i in indices)))
            axes.figure.draw_markers([(x, y)], "white", 18)
            axes.figure.draw_markers([(x, y)], color, 10, shape=shape)
    else:
        layers: dict[Marker, list[Point]] = defaultdict(list)
        for pixel, marker in zip(pixels, labeling.markers):
            layers[marker].append(pixel)
        size, opacity = (6, 0.9) if len(pixels) < 500 else (4, 0.75)
        for (color, shape), members in layers.items():
            axes.figure.draw_markers(members, color, size, opacity=opacity, shape=shape)
    labeling.draw_key(axes.figure, (axes.box.right + 14, axes.box.top + 12))


def _parse_numbers(texts: list[str]) -> dict[str, float]:
    """Return the value of each label that is not missing, or {} unless all of those are numbers."""
    numbers = {}
    for text in texts:
        try:
            number = nan if text.strip().lower() in MISSING_LABELS else float(text)
        except ValueError:
            return {}
        if isfinite(number):
            numbers[text] = number
    return numbers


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
