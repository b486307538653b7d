"""Scatter plots of the samples of a PCA."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import chain
from math import hypot, log, sqrt, sumprod
from typing import NamedTuple

from ..core.containers import open_container
from ..core.conversion import convert_table
from ..core.errors import DataError
from ..core.types import LabelsLike, TableLike, VectorLike
from ..decomposition.model import PCAModel
from ..decomposition.pca.estimator import PCA
from ..reporting.formatting import make_numbered_names
from .annotations import Annotator
from .arguments import (
    add_overlap_caption,
    convert_floats,
    convert_names,
    convert_texts,
    convert_variable_names,
    format_component_label,
    format_model_title,
    get_model,
    is_oblique,
    validate_index_pair,
)
from .axes import create_equal_axes
from .colors import BORDER, GRAY
from .geometry import Point, compute_ellipse
from .point_cloud import MAX_MARKERS, Labeling, check_point_count, draw_point_cloud
from .svg import DASHED, Figure, measure_names, truncate_text

MAX_ARROWS = 15
MAX_OUTLIER_LABELS = 8
COVERAGE = 0.95  # The probability of the ellipse, outside which a sample counts as outlying.
OUTLIER_THRESHOLD = -2 * log(1 - COVERAGE)  # That quantile of χ² with 2 degrees of freedom.
MAX_CORRELATION = 1 - 1e-12  # Beyond it, points are collinear but for rounding errors.


def principal_axes(
    rows: TableLike,
    names: LabelsLike = None,
    labels: LabelsLike = None,
    *,
    legend_title: str | None = None,
) -> Figure:
    """Draw two variables with their principal axes, each two standard deviations long.

    Args:
        rows: n x 2 values.
        names: the 2 variables' names; by default, the table's own.
        labels, legend_title: as for `scores`.
    """
    table = convert_table(rows, width=2, check_shape=lambda count, _: check_point_count(count))
    x_name, y_name = convert_names(names, 2, table.labels)
    model = PCA().fit(table.rows).model_
    points = [(float(x), float(y)) for x, y in table.rows]
    mean_x, mean_y = model.mean_
    tips = [(mean_x + 2 * x, mean_y + 2 * y) for x, y in model.loadings_]
    axes = create_equal_axes("Principal axes, two standard deviations long", points + tips)
    axes.draw_frame(truncate_text(x_name), truncate_text(y_name))
    draw_point_cloud(axes, points, Labeling(len(points), labels, legend_title))
    origin = axes.map_point(mean_x, mean_y)
    axis_names = [format_component_label(model, k) for k in range(2)]
    Annotator(axes.figure, axes.box).draw_arrows(origin, axes.map_points(tips), axis_names)
    return add_overlap_caption(axes.figure, model)


def scores(
    model: PCA | PCAModel,
    rows: TableLike,
    labels: LabelsLike = None,
    components: Sequence[int] = (0, 1),
    *,
    sample_names: LabelsLike = None,
    legend_title: str | None = None,
    sample_weight: VectorLike | None = None,
) -> Figure:
    """Draw the rows' scores on two components, and name the outlying samples.

    Args:
        model: a PCA, or a rotated or loaded model.
        rows: n x p values.
        labels: n labels. Each group gets its own marker and ellipse, and numbers get a color scale.
        components: the indices, from 0, of the horizontal and the vertical component.
        sample_names: n names; by default, a data frame's index, or "sample 1", "sample 2", ...
        legend_title: by default, the name of the labels' series.
        sample_weight: n frequency weights, for the ellipses of the groups.
    """
    plane = ScorePlane(get_model(model), rows, components, sample_names)
    plane.assign_labels(labels, legend_title, sample_weight)
    return plane.draw_scores()


def biplot(
    model: PCA | PCAModel,
    rows: TableLike,
    labels: LabelsLike = None,
    names: LabelsLike = None,
    components: Sequence[int] = (0, 1),
    *,
    sample_names: LabelsLike = None,
    legend_title: str | None = None,
    sample_weight: VectorLike | None = None,
) -> Figure:
    """Draw the scores, with an arrow along the loadings of each of at most 15 variables.

    `names` are the p variables' names; by default, the model's own. After an oblique rotation the
    arrows are the pattern. The other arguments are those of `scores`.
    """
    plane = ScorePlane(get_model(model), rows, components, sample_names)
    plane.assign_labels(labels, legend_title, sample_weight)
    return plane.draw_biplot(names)


class ScorePlane:
    """The `points` that are the rows' scores on two `components` of a model.

    `clusters` has the color, the distribution and the points' indices of each ellipse.
    """

    def __init__(
        self, model: PCAModel, rows: TableLike, components: Sequence[int], sample_names: LabelsLike
    ) -> None:
        self.model = model
        self.components = validate_index_pair("components", components, model.n_components_)
        first, second = self.components
        self.correlation = model.factor_correlation_[first][second]

        container = open_container(rows, "rows")
        if container.shape:
            check_point_count(container.shape[0])
        self.points: list[Point] = []
        for row in map(model.compute_scores, model.standardization.standardize_rows(container)):
            self.points.append((row[first], row[second]))
            check_point_count(len(self.points))
        if not self.points:
            raise DataError("rows", "the input is empty: it has no rows")
        count = len(self.points)
        self.sample_names = container.get_labels(0) or [*make_numbered_names("sample ", count)]
        if sample_names is not None:
            self.sample_names = [*convert_texts(sample_names, "sample_names", count)]
        self.labeling = Labeling(count)
        self.clusters: list[tuple[str, NormalDistribution, Sequence[int]]] = []

    def assign_labels(
        self, labels: LabelsLike, title: str | None, weights: VectorLike | None
    ) -> None:
        """Set the markers, and the distribution of each group or else that of the model."""
        model, count = self.model, len(self.points)
        self.labeling = Labeling(count, labels, title)
        weights = (
            [1.0] * count if weights is None else convert_floats(weights, "sample_weight", count)
        )
        if min(weights) < 0:
            raise DataError("sample_weight", f"expected no negative weight; got {min(weights)}")
        if max(self.components) >= len(model.get_measurable_basis()):
            return  # The scores on that component are rounding errors.
        if self.labeling.has_groups:
            for marker, indices in self.labeling.groups.items():
                points = [self.points[i] for i in indices]
                if distribution := fit_normal_distribution(points, [weights[i] for i in indices]):
                    self.clusters.append((marker.color, distribution, indices))
        elif model.standardization.center and abs(self.correlation) < 1:
            x, y = (1.0 if model.whiten else model.deviations_[k] for k in self.components)
            if x and y:
                distribution = NormalDistribution((0, 0), (x, y), self.correlation)
                self.clusters.append((GRAY, distribution, range(count)))

    def draw_scores(self) -> Figure:
        """Draw the samples alone."""
        return add_overlap_caption(self._draw_samples("Scores"), self.model)

    def draw_biplot(self, names: LabelsLike = None) -> Figure:
        """Draw the samples, with the longest loadings as arrows on a round scale."""
        variable_names = convert_variable_names(self.model, names)
        arrows = list(zip(*(self.model.loadings_[k] for k in self.components)))
        longest = nlargest(MAX_ARROWS, range(len(arrows)), key=lambda j: hypot(*arrows[j]))
        max_radius = max(hypot(*point) for point in self.points) or 1.0
        scale = float(f"{0.85 * max_radius / (hypot(*arrows[longest[0]]) or 1.0):.2g}")
        tips = [(scale * arrows[j][0], scale * arrows[j][1]) for j in longest]
        figure = self._draw_samples("Biplot", tips, [variable_names[j] for j in longest])

        quantity = "pattern loadings" if is_oblique(self.model) else "loadings"
        caption = f"Arrows: {quantity} × {scale:g}"
        if len(arrows) > MAX_ARROWS:
            caption += f", the longest {MAX_ARROWS} of {len(arrows)}"
        figure.draw_caption(caption + ".")
        return add_overlap_caption(figure, self.model)

    def _draw_samples(
        self, title: str, tips: Sequence[Point] = (), arrow_names: Sequence[str] = ()
    ) -> Figure:
        """Draw the scores, their ellipses, an arrow to each of `tips`, and the outliers' names."""
        title = format_model_title(title, self.model)
        if is_oblique(self.model):
            title += f" (correlation {self.correlation:z.2f})"
        ellipses = {color: normal.compute_boundary() for color, normal, _ in self.clusters}
        extent = [*self.points, *chain.from_iterable(ellipses.values())]
        if tips:
            extent += [(0.0, 0.0), *((1.2 * x, 1.2 * y) for x, y in tips)]
        axes = create_equal_axes(title, extent, label_width=0.7 * measure_names(arrow_names))
        x_label, y_label = (format_component_label(self.model, k) for k in self.components)
        axes.draw_frame(x_label, y_label)
        draw_point_cloud(axes, self.points, self.labeling)
        figure = axes.figure
        for color, ellipse in ellipses.items():
            if len(self.points) > MAX_MARKERS:  # A density has the same color as its ellipse.
                figure.draw_line(axes.map_points(ellipse), "white", 3)
            figure.draw_line(axes.map_points(ellipse), color, 1.2, dash_pattern=DASHED)
        if ellipses:
            subject = "each group" if self.labeling.has_groups else "the model"
            figure.draw_caption(
                f"Dashed: the {COVERAGE:.0%} normal ellipse of {subject}. "
                "The samples farthest outside it are named."
            )

        origin, pixels = axes.map_point(0, 0), axes.map_points(self.points)
        annotator = Annotator(figure, axes.box)
        annotator.add_point_obstacles(pixels)
        annotator.draw_arrows(origin, axes.map_points(tips), arrow_names)
        outliers = self._find_outliers()
        names = [self.sample_names[i] for i in outliers]
        texts = [name if isinstance(name, str) else f"row {name}" for name in names]
        annotator.label_points(origin, [pixels[i] for i in outliers], texts, BORDER)
        return figure

    def _find_outliers(self) -> list[int]:
        """Return the indices of the samples that are farthest outside their own ellipses."""
        distances = {
            i: distance
            for _, normal, indices in self.clusters
            for i in indices
            if (distance := normal.compute_squared_distance(self.points[i])) > OUTLIER_THRESHOLD
        }
        return nlargest(MAX_OUTLIER_LABELS, distances, key=distances.__getitem__)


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
