"""The ellipse that holds 95% of a bivariate normal distribution, and its estimate from points."""

from collections.abc import Sequence
from math import hypot, log, sqrt, sumprod
from typing import NamedTuple

from .geometry import Point, compute_ellipse

COVERAGE = 0.95  # The probability of the ellipse, outside which a sample counts as outlying.
OUTLIER_THRESHOLD = -2 * log(1 - COVERAGE)  # That quantile of χ² with 2 degrees of freedom.
MAX_CORRELATION = 1 - 1e-12  # Beyond it, points are collinear but for rounding errors.


class NormalDistribution(NamedTuple):
    """A bivariate normal distribution whose covariance matrix is regular."""

    mean: Point
    deviations: Point
    correlation: float

    def compute_boundary(self) -> list[Point]:
        """Return the ellipse that holds COVERAGE of the distribution."""
        x_radius, y_radius = (sqrt(OUTLIER_THRESHOLD) * s for s in self.deviations)
        offsets = compute_ellipse(x_radius, y_radius, self.correlation)
        return [(self.mean[0] + dx, self.mean[1] + dy) for dx, dy in offsets]

    def compute_squared_distance(self, point: Point) -> float:
        """Return the squared Mahalanobis distance of the point from the mean."""
        u = (point[0] - self.mean[0]) / self.deviations[0]
        v = (point[1] - self.mean[1]) / self.deviations[1]
        residual = v - self.correlation * u
        return u * u + residual * residual / (1 - self.correlation**2)


def fit_normal_distribution(
    points: Sequence[Point], weights: Sequence[float]
) -> NormalDistribution | None:
    """Return the sample mean and covariances under frequency weights; None if they are singular."""
    total = sum(weights)
    if total <= 1 or len({point for point, weight in zip(points, weights) if weight}) < 3:
        return None
    means, deviations, directions = [], [], []
    for values in zip(*points):
        mean = values[0] + sumprod([x - values[0] for x in values], weights) / total
        centered = [sqrt(weight) * (x - mean) for x, weight in zip(values, weights)]
        if not (length := hypot(*centered)):
            return None
        means.append(mean)
        deviations.append(length / sqrt(total - 1))
        directions.append([x / length for x in centered])
    correlation = sumprod(directions[0], directions[1])
    if abs(correlation) > MAX_CORRELATION:
        return None
    return NormalDistribution((means[0], means[1]), (deviations[0], deviations[1]), correlation)
