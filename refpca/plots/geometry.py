"""Points, ellipses, intervals and boxes. In pixels, (0, 0) is at the top left and y points down."""

from collections.abc import Iterable
from math import acos, cos, tau
from typing import NamedTuple

from ..core.floats import check_overflow

type Point = tuple[float, float]
type Size = tuple[float, float]  # (width, height)

ELLIPSE_SEGMENT_COUNT = 120


def interpolate_points(start: Point, end: Point, fraction: float) -> Point:
    """Return the point at a fraction of the way from `start` to `end`."""
    return start[0] + fraction * (end[0] - start[0]), start[1] + fraction * (end[1] - start[1])


def compute_ellipse(x_radius: float, y_radius: float, correlation: float) -> list[Point]:
    """Return a closed curve: the points (x_radius·u, y_radius·v) at Mahalanobis distance 1."""
    phase = acos(max(-1.0, min(1.0, correlation)))
    angles = [tau * k / ELLIPSE_SEGMENT_COUNT for k in range(ELLIPSE_SEGMENT_COUNT + 1)]
    return [(x_radius * cos(angle), y_radius * cos(angle - phase)) for angle in angles]


class Interval(NamedTuple):
    """The values from `low` to `high`."""

    low: float
    high: float

    @property
    def length(self) -> float:
        """high - low. This raises OverflowError if a float cannot hold it."""
        return check_overflow([self.high - self.low])[0]

    def resize_interval(self, length: float) -> Interval:
        """Return the interval of this length that has the same midpoint."""
        midpoint = (self.low + self.high) / 2
        return Interval(midpoint - length / 2, midpoint + length / 2)


def enclose_values(values: Iterable[float], padding_ratio: float = 0.06) -> Interval:
    """Return an interval of positive length that contains the values, ignoring NaN.

    >>> enclose_values([0, 4, 10], padding_ratio=0.1), enclose_values([0])
    (Interval(low=-1.0, high=11.0), Interval(low=-1.0, high=1.0))
    """
    numbers = [x for x in values if x == x] or [0.0]
    low, high = min(numbers), max(numbers)
    if low == high:
        padding = abs(low) / 10 or 1.0
    else:  # The second term keeps the ticks of a narrow interval distinct.
        padding = max(padding_ratio * high - padding_ratio * low, 1e-13 * abs(high))
    padding = max(padding, 1e-300)
    return Interval(low - padding, high + padding)


class Box(NamedTuple):
    """A rectangle, in pixels."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def center(self) -> Point:
        return self.left + self.width / 2, self.top + self.height / 2

    def contains_box(self, other: Box) -> bool:
        """Return whether the other box lies wholly inside this one."""
        contains_x = self.left <= other.left and other.right <= self.right
        return contains_x and self.top <= other.top and other.bottom <= self.bottom

    def has_overlap(self, others: Iterable[Box]) -> bool:
        """Return whether this box intersects any of the others."""
        left, top, width, height = self
        return any(-w < x - left < width and -h < y - top < height for x, y, w, h in others)
