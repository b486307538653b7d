"""Scatter plots of the samples of a PCA."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import chain
from math import hypot

from ..core.containers import open_container
from ..core.conversion import convert_table
from ..core.errors import DataError
from ..core.types import TableLike, VectorLike
from ..decomposition.model import PCAModel
from ..decomposition.pca.estimator import PCA
from .annotations import Annotator
from .arguments import (
    add_overlap_caption,
    convert_floats,
    convert_variable_names,
    format_component_label,
    format_model_title,
    get_model,
    is_oblique,
    validate_index_pair,
)
from .axes import Axes, create_equal_axes
from .colors import BORDER, GRAY
from .ellipses import COVERAGE, OUTLIER_THRESHOLD, NormalDistribution, fit_normal_distribution
from .geometry import Point
from .names import convert_names, convert_texts
from .point_cloud import MAX_MARKERS, Labeling, check_point_count, draw_point_cloud
from .svg import Figure, measure_names, truncate_text

MAX_ARROWS = 15
MAX_OUTLIER_LABELS = 8


def principal_axes(
    rows: TableLike,
    names: VectorLike = None,
    labels: VectorLike = None,
    *,
    legend_title: str | None = None,
) -> Figure:
    """Draw two variables with their principal axes, each two standard deviations long.

    Args:
        rows: n x 2 values.
        names: the 2 variables' names; by default, the table's own.
        labels, legend_title: as for `scores`.

    Raises:
        ValueError: if a value is invalid, or a shape does not match.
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
    Annotator(axes.figure, axes.box).draw_arrows(
        axes.map_point(mean_x, mean_y),
        axes.map_points(tips),
        [format_component_label(model, k) for k in range(2)],
    )
    return add_overlap_caption(axes.figure, model)


def scores(
    model: PCA | PCAModel,
    rows: TableLike,
    labels: VectorLike = None,
    components: Sequence[int] = (0, 1),
    *,
    sample_names: VectorLike = None,
    legend_title: str | None = None,
    sample_weight: VectorLike = None,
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

    Raises:
        ValueError: if a value or an index is invalid, or a shape does not match.
    """
    plane = ScorePlane(get_model(model), rows, components, sample_names)
    plane.assign_labels(labels, legend_title, sample_weight)
    axes = plane.draw_samples(format_model_title("Scores", plane.model))
    plane.label_outliers(axes, plane.create_annotator(axes))
    return add_overlap_caption(axes.figure, plane.model)


def biplot(
    model: PCA | PCAModel,
    rows: TableLike,
    labels: VectorLike = None,
    names: VectorLike = None,
    components: Sequence[int] = (0, 1),
    *,
    sample_names: VectorLike = None,
    legend_title: str | None = None,
    sample_weight: VectorLike = None,
) -> Figure:
    """Draw the scores, with an arrow along the loadings of each of at most 15 variables.

    `names` are the p variables' names; by default, the model's own. After an oblique rotation the
    arrows are the pattern. The other arguments and the errors are those of `scores`.
    """
    plane = ScorePlane(get_model(model), rows, components, sample_names)
    plane.assign_labels(labels, legend_title, sample_weight)
    variable_names = convert_variable_names(plane.model, names)
    all_loadings = plane.model.loadings_
    arrows = list(zip(*(all_loadings[k] for k in plane.components)))
    longest = nlargest(MAX_ARROWS, range(len(arrows)), key=lambda j: hypot(*arrows[j]))
    max_radius = max(hypot(*point) for point in plane.points) or 1.0
    arrow_scale = float(f"{0.85 * max_radius / (hypot(*arrows[longest[0]]) or 1.0):.2g}")
    tips = [(arrow_scale * arrows[j][0], arrow_scale * arrows[j][1]) for j in longest]

    arrow_names = [variable_names[j] for j in longest]
    extent = [(0.0, 0.0), *((1.2 * x, 1.2 * y) for x, y in tips)]
    axes = plane.draw_samples(
        format_model_title("Biplot", plane.model), extent, 0.7 * measure_names(arrow_names)
    )
    annotator = plane.create_annotator(axes)
    annotator.draw_arrows(axes.map_point(0, 0), axes.map_points(tips), arrow_names)
    plane.label_outliers(axes, annotator)

    quantity = "pattern loadings" if is_oblique(plane.model) else "loadings"
    caption = f"Arrows: {quantity} × {arrow_scale:g}"
    if len(arrows) > MAX_ARROWS:
        caption += f", the longest {MAX_ARROWS} of {len(arrows)}"
    axes.figure.draw_caption(caption + ".")
    return add_overlap_caption(axes.figure, plane.model)


class ScorePlane:
    """The `points` that are the rows' scores on two `components` of a model.

    `clusters` has the color, the distribution and the points' indices of each ellipse.
    """

    def __init__(
        self, model: PCAModel, rows: TableLike, components: Sequence[int], sample_names: VectorLike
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
        self.sample_names = container.get_labels(0) or [
            f"sample {i + 1}" for i in range(len(self.points))
        ]
        if sample_names is not None:
            self.sample_names = [*convert_texts(sample_names, "sample_names", len(self.points))]
        self.labeling = Labeling(len(self.points))
        self.clusters: list[tuple[str, NormalDistribution, Sequence[int]]] = []

    def assign_labels(self, labels: VectorLike, title: str | None, weights: VectorLike) -> None:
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

    def draw_samples(
        self, title: str, extra_points: Sequence[Point] = (), label_width: float = 0
    ) -> Axes:
        """Draw the scores and their ellipses, on new axes that also contain the extra points."""
        if is_oblique(self.model):
            title += f" (correlation {self.correlation:z.2f})"
        ellipses = {color: normal.compute_boundary() for color, normal, _ in self.clusters}
        extent = [*self.points, *extra_points, *chain.from_iterable(ellipses.values())]
        axes = create_equal_axes(title, extent, label_width=label_width)
        x_label, y_label = (format_component_label(self.model, k) for k in self.components)
        axes.draw_frame(x_label, y_label)
        draw_point_cloud(axes, self.points, self.labeling)
        for color, ellipse in ellipses.items():
            if len(self.points) > MAX_MARKERS:  # A density has the same color as its ellipse.
                axes.figure.draw_line(axes.map_points(ellipse), "white", 3)
            axes.figure.draw_line(axes.map_points(ellipse), color, 1.2, dashed=True)
        if ellipses:
            subject = "each group" if self.labeling.has_groups else "the model"
            axes.figure.draw_caption(
                f"Dashed: the {COVERAGE:.0%} normal ellipse of {subject}. "
                "The samples farthest outside it are named."
            )
        return axes

    def create_annotator(self, axes: Axes) -> Annotator:
        """Return an annotator whose labels avoid the points."""
        annotator = Annotator(axes.figure, axes.box)
        annotator.add_point_obstacles(axes.map_points(self.points))
        return annotator

    def label_outliers(self, axes: Axes, annotator: Annotator) -> None:
        """Name the samples that are farthest outside their own ellipses."""
        distances = {
            i: distance
            for _, normal, indices in self.clusters
            for i in indices
            if (distance := normal.compute_squared_distance(self.points[i])) > OUTLIER_THRESHOLD
        }
        farthest = nlargest(MAX_OUTLIER_LABELS, distances, key=distances.__getitem__)
        names = [self.sample_names[i] for i in farthest]
        annotator.label_points(
            axes.map_point(0, 0),
            axes.map_points(self.points[i] for i in farthest),
            [name if isinstance(name, str) else f"row {name}" for name in names],
            BORDER,
        )
