"""Figures of the variables: the correlation circle, loading curves and the varimax criterion."""

from collections.abc import Sequence
from math import atan2, cos, degrees, hypot, isclose, radians, sin, sqrt, tau

from ..core.conversion import convert_table
from ..core.errors import DataError
from ..core.floats import check_overflow
from ..core.limits import check_table_shape
from ..core.parameters import validate_flag, validate_indices
from ..core.types import LabelsLike, Matrix, TableLike
from ..decomposition.model import PCAModel
from ..decomposition.pca.estimator import PCA
from ..linalg.givens import rotate_vectors
from ..linalg.vectors import multiply_matrices
from ..rotation.problem import normalize_variables
from ..rotation.varimax import compute_best_angle, compute_criterion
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
from .axes import Axes, Tick, compute_ticks, create_axes, create_equal_axes, format_number
from .colors import BLUE, ORANGE, RED
from .curves import CurvePanel, draw_curve_panels, make_variable_axis
from .geometry import Interval, Point, compute_ellipse, enclose_values
from .point_cloud import draw_point_cloud
from .svg import Figure, Marker, estimate_text_width, measure_names

MAX_CIRCLE_ARROWS = 30  # More variables are drawn as points.
MAX_INLINE_LABEL_WIDTH = 900  # In total. Labels that need more pixels go around the circle.
SECTOR_COUNT = 16  # Of those points, one in each sector of the circle is named.
DEFAULT_CURVE_COUNT = 4


def draw_correlation_circle(
    model: PCA | PCAModel, names: LabelsLike = None, components: Sequence[int] = (0, 1)
) -> Figure:
    """Draw each variable at its correlations with the scores of two components.

    A variable that the two explain completely lies on the unit circle. After an oblique rotation
    the correlations are the structure, and that boundary is an ellipse. The arguments are those of
    `biplot`.
    """
    model = get_model(model)
    first, second = validate_index_pair("components", components, model.n_components_)
    variable_names = convert_variable_names(model, names)
    points = list(zip(*_compute_correlations(model, [first, second])))
    correlation = model.factor_correlation_[first][second]

    title = format_model_title("Correlation circle", model)
    corners = [(-1.05, -1.05), (1.05, 1.05)]
    axes = create_equal_axes(title, corners, 460, measure_names(variable_names))
    measure = "correlation" if model.standardization.center else "uncentered correlation"
    x_name, y_name = (format_component_label(model, k) for k in (first, second))
    ticks = compute_ticks(Interval(-1, 1), 4)
    axes.draw_frame(f"{measure} with {x_name}", f"{measure} with {y_name}", ticks, ticks)
    axes.figure.draw_line(axes.map_points(compute_ellipse(1, 1, correlation)), BLUE)
    _draw_variables(axes, points, variable_names)
    if is_oblique(model):
        axes.figure.draw_caption(
            f"The components correlate by {correlation:z.2f}, which makes the boundary an ellipse."
        )
    return add_overlap_caption(axes.figure, model)


def draw_loading_curves(
    model: PCA | PCAModel, names: LabelsLike = None, components: Sequence[int] | None = None
) -> Figure:
    """Draw each component's loadings as a curve over the variables, as suits a spectrum.

    `components` are indices from 0; by default, the first 4. `model` and `names` are as for
    `biplot`. After an oblique rotation, the pattern is drawn.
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


def criterion(factors: TableLike, normalize: bool = True, pair: Sequence[int] = (0, 1)) -> Figure:
    """Draw the varimax criterion as one pair of factors is rotated from -90° to 90°.

    Args:
        factors: k x p loadings.
        normalize: scale each variable to length 1 first (Kaiser).
        pair: the indices, from 0, of the two factors.

    Raises:
        OverflowError: if the criterion is too large for a float.
    """
    rows = convert_table(factors, "factors", check_shape=check_table_shape).rows
    first, second = validate_index_pair("pair", pair, len(rows))
    vectors = [list(map(float, row)) for row in rows]
    if validate_flag("normalize", normalize):
        vectors = normalize_variables(vectors)
    # The criterion is a sum over the factors, so those outside the pair add a constant.
    constant = compute_criterion([v for k, v in enumerate(vectors) if k not in (first, second)])

    def evaluate_criterion(angle: float) -> float:
        s, t = vectors[first][:], vectors[second][:]
        rotate_vectors(s, t, cos(radians(angle)), sin(radians(angle)))
        return check_overflow([constant + compute_criterion([s, t])])[0]

    curve = [(angle, evaluate_criterion(angle)) for angle in range(-90, 91, 2)]
    title = f"Varimax criterion for factors {first + 1} and {second + 1}"
    axes = create_axes(title, Interval(-90, 90), enclose_values((y for _, y in curve), 0.1))
    ticks = [Tick(angle, format_number(angle)) for angle in range(-90, 91, 30)]
    axes.draw_frame("rotation angle (degrees)", "criterion", ticks)
    axes.draw_curve(curve, width=2)
    best_angle = degrees(compute_best_angle(vectors[first], vectors[second]))
    start, best = Marker(ORANGE), Marker(RED, "diamond")
    for angle, (color, shape) in (0.0, start), (best_angle, best):
        point = axes.map_point(angle, evaluate_criterion(angle))
        axes.figure.draw_markers([point], color, 10, shape=shape)
    axes.draw_legend({"start": start, f"best, {format_number(best_angle, '.1f')}°": best})
    return axes.figure


def _compute_correlations(model: PCAModel, components: list[int]) -> Matrix:
    """Return each component's correlations with the p variables; 0 with a constant one."""
    deviations, axes = model.standardization.deviations, model.principal_axes
    first_deviation = hypot(*deviations) * sqrt(axes.variance_ratios[0])
    # A version 1 model file gives only upper bounds of the deviations.
    if not isclose(first_deviation, axes.deviations[0], rel_tol=1e-4):
        raise DataError("model", "its file lacks the variables' variances: fit and save it again")
    factor_correlation = model.factor_correlation_
    covariances = multiply_matrices([factor_correlation[k] for k in components], model.loadings_)
    return [[x / s if s else 0.0 for x, s in zip(row, deviations)] for row in covariances]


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
