"""Figures of the variables of a PCA: the correlation circle, and loadings as curves."""

from collections.abc import Sequence
from math import atan2, hypot, isclose, sqrt, tau

from ..core.errors import DataError
from ..core.parameters import validate_indices
from ..core.types import Matrix, Vector, VectorLike
from ..decomposition.model import PCAModel
from ..decomposition.pca.estimator import PCA
from ..linalg.vectors import multiply_matrices
from .annotations import Annotator, draw_rim_labels
from .arguments import (
    add_overlap_caption,
    convert_variable_names,
    format_component_label,
    format_loadings_title,
    format_model_title,
    get_model,
    is_oblique,
    validate_index_pair,
)
from .axes import Axes, create_equal_axes
from .colors import BLUE
from .curves import CurvePanel, draw_curve_panels, make_variable_axis
from .geometry import Interval, Point, compute_ellipse
from .point_cloud import draw_point_cloud
from .svg import Figure, estimate_text_width, measure_names
from .ticks import compute_ticks

MAX_CIRCLE_ARROWS = 30  # More variables are drawn as points.
MAX_INLINE_LABEL_WIDTH = 900  # In total. Labels that need more pixels go around the circle.
SECTOR_COUNT = 16  # Of those points, one in each sector of the circle is named.
DEFAULT_CURVE_COUNT = 4


def draw_correlation_circle(
    model: PCA | PCAModel, names: VectorLike = None, components: Sequence[int] = (0, 1)
) -> Figure:
    """Draw each variable at its correlations with the scores of two components.

    A variable that the two explain completely lies on the unit circle. After an oblique rotation
    the correlations are the structure, and that boundary is an ellipse.

    Args:
        model: a PCA, or a rotated or loaded model.
        names: the p variables' names; by default, the model's own.
        components: the indices, from 0, of the horizontal and the vertical component.

    Raises:
        ValueError: if an index is invalid, or the number of names is not p.
    """
    model = get_model(model)
    first, second = validate_index_pair("components", components, model.n_components_)
    variable_names = convert_variable_names(model, names)
    points = list(zip(*_compute_correlations(model, [first, second])))
    correlation = model.factor_correlation_[first][second]

    title = format_model_title("Correlation circle", model)
    axes = create_equal_axes(
        title, [(-1.05, -1.05), (1.05, 1.05)], 460, measure_names(variable_names)
    )
    measure = "correlation" if model.standardization.center else "uncentered correlation"
    x_label, y_label = (
        f"{measure} with {format_component_label(model, k)}" for k in (first, second)
    )
    ticks = compute_ticks(Interval(-1, 1), 4)
    axes.draw_frame(x_label, y_label, ticks, ticks)
    axes.figure.draw_line(axes.map_points(compute_ellipse(1, 1, correlation)), BLUE)
    _draw_variables(axes, points, variable_names)
    if is_oblique(model):
        axes.figure.draw_caption(
            f"The components correlate by {correlation:z.2f}, which makes the boundary an ellipse."
        )
    return add_overlap_caption(axes.figure, model)


def draw_loading_curves(
    model: PCA | PCAModel, names: VectorLike = None, components: Sequence[int] | None = None
) -> Figure:
    """Draw each component's loadings as a curve over the variables, as suits a spectrum.

    Args:
        model: a PCA, or a rotated or loaded model. Of an oblique one, the pattern is drawn.
        names: the p variables' names; by default, the model's own.
        components: the indices, from 0, of the components to draw; by default, the first 4.

    Raises:
        ValueError: if an index is invalid, or the number of names is not p.
    """
    model = get_model(model)
    if components is None:
        components = range(min(model.n_components_, DEFAULT_CURVE_COUNT))
    indices = validate_indices("components", components, model.n_components_)
    axis = make_variable_axis(convert_variable_names(model, names))
    loadings = model.loadings_
    panels = [CurvePanel(format_component_label(model, k), [loadings[k]]) for k in indices]
    figure = Figure(format_loadings_title(model))
    draw_curve_panels(figure, axis, panels)
    return add_overlap_caption(figure, model)


def _compute_correlations(model: PCAModel, components: list[int]) -> Matrix:
    """Return each component's correlations with the p variables; 0 with a constant one."""
    factor_correlation = model.factor_correlation_
    covariances = multiply_matrices([factor_correlation[k] for k in components], model.loadings_)
    deviations = _get_variable_deviations(model)
    return [[x / s if s else 0.0 for x, s in zip(row, deviations)] for row in covariances]


def _get_variable_deviations(model: PCAModel) -> Vector:
    """Return them, unless they are only the upper bounds that a version 1 model file gives."""
    deviations, axes = model.standardization.deviations, model.principal_axes
    first_deviation = hypot(*deviations) * sqrt(axes.variance_ratios[0])
    if not isclose(first_deviation, axes.deviations[0], rel_tol=1e-4):
        raise DataError("model", "its file lacks the variables' variances: fit and save it again")
    return deviations


def _draw_variables(axes: Axes, points: Sequence[Point], names: list[str]) -> None:
    annotator = Annotator(axes.figure, axes.box)
    origin = axes.map_point(0, 0)
    tips = axes.map_points(points)
    if len(points) > MAX_CIRCLE_ARROWS:
        draw_point_cloud(axes, points)
        named = _select_outermost_points(points)
        annotator.label_points(origin, [tips[j] for j in named], [names[j] for j in named])
    elif sum(map(estimate_text_width, names)) > MAX_INLINE_LABEL_WIDTH:
        draw_rim_labels(axes.figure, origin, axes.box.height / 2 - 12, tips, names)
        for tip in tips:
            axes.figure.draw_arrow(origin, tip)
    else:
        annotator.draw_arrows(origin, tips, names)


def _select_outermost_points(points: Sequence[Point]) -> list[int]:
    """Return the index of the point farthest from the origin in each occupied sector."""
    outermost = {}
    for j in sorted(range(len(points)), key=lambda j: hypot(*points[j])):
        x, y = points[j]
        outermost[round(SECTOR_COUNT * atan2(y, x) / tau) % SECTOR_COUNT] = j
    return list(outermost.values())
