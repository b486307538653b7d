"""Arrows, and labels that are placed beside their points without covering each other."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from math import atan2, cos, dist, sin, sqrt

from .colors import FOREGROUND, GRAY
from .geometry import Box, Point, interpolate_points
from .svg import DASHED, Anchor, Figure, estimate_text_width, truncate_text

type LabelPosition = tuple[Point, Box]  # The end of any leader line, and the box of the label.

LABEL_HEIGHT = 14
DISTANCES = range(7, 200, 12)  # From a point to its label, in the order that they are tried.
MAX_PREFERRED_DISTANCE = 45
MAX_OBSTACLE_POINTS = 300
ANGLE_OFFSETS = (0, 0.6, -0.6, 1.2, -1.2, 1.8, -1.8, 2.5, -2.5)  # From the preferred direction.


class Annotator:
    """Draws inside `bounds`, and records the `obstacles` that later labels must avoid."""

    def __init__(self, figure: Figure, bounds: Box) -> None:
        self.figure = figure
        self.bounds = bounds
        self.obstacles: list[Box] = []

    def draw_arrows(self, origin: Point, tips: Sequence[Point], names: Sequence[str]) -> None:
        """Draw a labeled arrow from the origin to each tip."""
        for tip in tips:
            self.figure.draw_arrow(origin, tip)
            self.add_segment_obstacles(origin, tip)
        self.draw_labels(origin, tips, names)

    def label_points(
        self, origin: Point, points: Sequence[Point], names: Sequence[str], color: str = FOREGROUND
    ) -> None:
        """Draw a labeled ring around each point, which tells it from its neighbors."""
        for x, y in points:
            self.figure.add_element(
                t'<circle cx="{x}" cy="{y}" r="5" fill="none" stroke="{color}"/>'
            )
            self.obstacles.append(Box(x - 4, y - 4, 8, 8))
        self.draw_labels(origin, points, names, color)

    def add_point_obstacles(self, points: Sequence[Point]) -> None:
        """Keep later labels off the points, unless they are so many that none would be missed."""
        if len(points) <= MAX_OBSTACLE_POINTS:
            self.obstacles += [Box(x - 4, y - 4, 8, 8) for x, y in points]

    def add_segment_obstacles(self, start: Point, end: Point) -> None:
        """Keep later labels off a line segment."""
        step_count = 1 + int(dist(start, end) / 10)
        for step in range(step_count + 1):
            x, y = interpolate_points(start, end, step / step_count)
            self.obstacles.append(Box(x - 1, y - 1, 2, 2))

    def draw_labels(
        self, origin: Point, points: Sequence[Point], names: Sequence[str], color: str = FOREGROUND
    ) -> None:
        """Write each name near its point, preferably on the far side from `origin`.

        A distant label gets a leader line. If no position is free, the label is omitted.
        """
        for point, text in zip(points, map(truncate_text, names)):
            direction = atan2(point[1] - origin[1], point[0] - origin[0])
            candidates = _generate_positions(point, direction, estimate_text_width(text))
            if position := self._select_position(candidates, point, points):
                contact, box = position
                self.obstacles.append(box)
                if dist(point, contact) > DISTANCES[0] + 1:
                    self.figure.draw_line([point, contact], color, 0.8, dash_pattern=DASHED)
                baseline = box.center[0], box.bottom - 3
                self.figure.draw_text(baseline, text, color=color, outlined=True)

    def _select_position(
        self, candidates: Iterable[LabelPosition], point: Point, all_points: Sequence[Point]
    ) -> LabelPosition | None:
        """Return the first free position, or a nearby one that no other point is closer to."""
        first_free = None
        for contact, box in candidates:
            distance = dist(contact, point)
            if first_free and distance > MAX_PREFERRED_DISTANCE:
                break
            if self.bounds.contains_box(box) and not box.has_overlap(self.obstacles):
                if all(distance <= dist(contact, other) for other in all_points):
                    return contact, box
                first_free = first_free or (contact, box)
        return first_free


def draw_rim_labels(
    figure: Figure, center: Point, radius: float, points: Sequence[Point], names: Sequence[str]
) -> None:
    """Write the names around a circle, in the order of their points' angles, with leader lines."""
    angles = [atan2(y - center[1], x - center[0]) for x, y in points]
    order = sorted(range(len(points)), key=lambda j: sin(angles[j]))
    for side in -1, 1:
        indices = [j for j in order if (1 if cos(angles[j]) >= 0 else -1) == side]
        offsets = _separate_offsets([radius * sin(angles[j]) for j in indices], radius)
        for j, dy in zip(indices, offsets):
            x = center[0] + side * (4 + sqrt(max(0, radius * radius - dy * dy)))
            y = center[1] + dy
            figure.draw_line([points[j], (x - side, y)], GRAY, 0.6)
            anchor: Anchor = "start" if side > 0 else "end"
            figure.draw_text((x, y + 4), truncate_text(names[j]), anchor, outlined=True)


def _separate_offsets(offsets: list[float], limit: float) -> list[float]:
    """Move ascending offsets within ±limit apart, until they differ by LABEL_HEIGHT."""

    def push_forward(values: list[float]) -> list[float]:
        # The first bound leaves room for the later values, and the second clears the previous one.
        last_bounds = [limit - LABEL_HEIGHT * k for k in reversed(range(len(values)))]
        return list(
            accumulate(map(min, values, last_bounds), lambda a, b: max(a + LABEL_HEIGHT, b))
        )

    downward = push_forward(offsets)
    upward = push_forward([-offset for offset in reversed(offsets)])
    return [(down - up) / 2 for down, up in zip(downward, reversed(upward))]


def _generate_positions(point: Point, direction: float, width: float) -> Iterator[LabelPosition]:
    """Yield the positions for a label of this width, nearest first."""
    for distance in DISTANCES:
        for offset in ANGLE_OFFSETS:
            dx, dy = cos(direction + offset), sin(direction + offset)
            x, y = point[0] + distance * dx, point[1] + distance * dy
            # The box extends away from the point: sideways, unless it is almost above or below.
            center_x = x + width / 2 * max(-1, min(1, 3 * dx))
            center_y = y + LABEL_HEIGHT / 2 * dy
            box = Box(center_x - width / 2, center_y - LABEL_HEIGHT / 2, width, LABEL_HEIGHT)
            yield (x, y), box
