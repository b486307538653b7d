"""Figures of eigenvalues, for choosing the number of components."""

__lazy_modules__ = [
    "refpca.decomposition.fields.bands",
    "refpca.decomposition.fields.eof",
    "refpca.decomposition.fields.eof_model",
    "refpca.decomposition.mixtures.factorization",
    "refpca.decomposition.pca.cross_validation",
    "refpca.decomposition.resampling.result",
]

from itertools import accumulate, takewhile
from math import hypot, log10

from ..core.errors import ParameterError
from ..core.types import Vector, VectorLike
from ..decomposition.fields.bands import Decorrelation
from ..decomposition.fields.eof import EOF
from ..decomposition.fields.eof_model import EOFModel
from ..decomposition.mixtures.factorization import Factorization
from ..decomposition.model import PCAModel
from ..decomposition.pca.cross_validation import CrossValidation
from ..decomposition.pca.estimator import PCA
from ..decomposition.resampling.result import Bootstrap
from ..reporting.formatting import format_count
from .arguments import convert_floats
from .axes import Axes, Tick, compute_log_ticks, compute_ticks, create_axes
from .colors import BLUE, BORDER, GRAY, RED, SHADE
from .geometry import Box, Interval, enclose_values
from .intervals import add_unstable_caption, check_bootstrap, describe_intervals, has_variances
from .svg import Figure, LineStyle, Marker

type ErrorBars = dict[int, Interval]  # In percent, by the component's index.
type Decomposition = PCA | PCAModel | EOF | EOFModel | Decorrelation | Factorization

MAX_COMPONENTS = 60
MAX_LINEAR_RATIO = 100  # Values that differ by a larger factor get a logarithmic axis.
MIN_LOG_PERCENTAGE = 1e-12  # A smaller share may be a rounding error.
BAR_COLORS = ("#3d94c4", "#c8c8c8")  # Of the kept components and the others, distinct in gray too.


def scree(model: Decomposition, *, bootstrap: Bootstrap | None = None) -> Figure:
    """Draw each unrotated component's share of the variance, and the cumulative share.

    The axis is logarithmic if the largest share is over 100 times the median. EOFs have North's
    error bars.

    Args:
        model: a PCA, a rotated or loaded model, an EOF, a decorrelation or a factorization.
        bootstrap: that of the model, whose intervals then replace any other error bars. Those of
            rotated components are not drawn.

    Raises:
        ValueError: if `bootstrap` is that of another fit.
    """
    model = model.model_ if isinstance(model, PCA | EOF) else model
    ratios, kept_count = _get_spectrum(model)
    north_bars, groups = _compute_north_bars(model)
    bootstrap_bars = _compute_bootstrap_bars(model, bootstrap) if bootstrap else None
    bars = north_bars if bootstrap_bars is None else bootstrap_bars
    # A factorization is not centered, so its squares are not variances.
    quantity = "sum of squares" if isinstance(model, Factorization) else "variance"
    figure = _draw_shares(ratios, kept_count, f"share of the {quantity} (%)", bars, groups)

    if bootstrap and bootstrap_bars is not None:
        figure.draw_caption(f"Error bars: {describe_intervals(bootstrap)}.")
        add_unstable_caption(figure, bootstrap, MAX_COMPONENTS)
    elif bootstrap:
        figure.draw_caption("The bootstrap intervals are of the rotated variances, so not drawn.")
    if north_bars and bootstrap_bars is None:
        figure.draw_caption("Error bars: ± one sampling error, by North's rule.")
    if groups:
        figure.draw_caption("Shaded: each group of patterns that North's rule cannot separate.")
    return figure


def _get_spectrum(model: Decomposition) -> tuple[Vector, int]:
    """Return each component's share, and the number of components that were kept."""
    match model:
        case PCAModel() | EOFModel():
            return model.spectrum_, len(model.explained_variance_)
        case Decorrelation():
            return model.shares, len(model.shares)
        case Factorization():
            norm = hypot(*model.singular_values) or 1.0
            return [(value / norm) ** 2 for value in model.singular_values], len(model.factors)
    raise ParameterError("model", "a PCA, an EOF, a decorrelation or a factorization", type(model))


def _draw_shares(
    ratios: Vector, kept_count: int, label: str, bars: ErrorBars, groups: list[list[int]]
) -> Figure:
    """Draw the shares and their error bars, with a shade behind each of the groups of indices."""
    percentages = [100 * ratio for ratio in ratios[:MAX_COMPONENTS]]
    bars = {k: bar for k, bar in bars.items() if k < MAX_COMPONENTS}
    ends = [end for bar in bars.values() for end in bar]
    measurable = sorted(x for x in percentages if x >= MIN_LOG_PERCENTAGE) or [1.0]
    median = measurable[(len(measurable) - 1) // 2]
    if measurable[-1] > MAX_LINEAR_RATIO * median:
        draw_series = _draw_log_panels
        y = enclose_values([log10(x) for x in measurable + ends if x >= MIN_LOG_PERCENTAGE])
        heights = {
            k: [log10(end) if end >= MIN_LOG_PERCENTAGE else y.low for end in bar]
            for k, bar in bars.items()
            if percentages[k] >= MIN_LOG_PERCENTAGE
        }
    else:
        draw_series = _draw_bars
        y = Interval(0, 1.04 * max([100, *ends]))
        heights = {k: [max(end, 0) for end in bar] for k, bar in bars.items()}

    axes, x_ticks = _create_spectrum_axes("Scree plot", len(ratios), y)
    for group in groups:
        last_number = min(group[-1] + 1, len(percentages))
        if group[0] < last_number:
            axes.draw_bar(Interval(group[0] + 0.6, last_number + 0.4), y, SHADE)
    legend = draw_series(axes, x_ticks, label, percentages, kept_count)
    for k, (low, high) in heights.items():
        axes.figure.draw_error_bar(axes.map_point(k + 1, low), axes.map_point(k + 1, high))
    if kept_count >= len(percentages):
        legend["share"] = legend.pop("kept")
        del legend["not kept"]
    axes.draw_legend(legend)
    return axes.figure


def _draw_bars(
    axes: Axes, x_ticks: list[Tick], label: str, percentages: Vector, kept_count: int
) -> dict[str, Marker]:
    """Draw the shares as bars, under their cumulative sum. Return the legend."""
    axes.draw_frame("component", label, x_ticks)
    for number, percentage in enumerate(percentages, 1):
        x = Interval(number - 0.38, number + 0.38)
        axes.draw_bar(x, Interval(0, percentage), BAR_COLORS[number > kept_count])
    _draw_sequence(axes, list(accumulate(percentages)), RED)
    kept, other = (Marker(color, "square") for color in BAR_COLORS)
    return {"cumulative": Marker(RED), "kept": kept, "not kept": other}


def _draw_log_panels(
    axes: Axes, x_ticks: list[Tick], label: str, percentages: Vector, kept_count: int
) -> dict[str, Marker]:
    """Draw the shares, above a linear panel of their cumulative sum. Return the legend."""
    figure, box = axes.figure, axes.box
    unlabeled_ticks = [Tick(tick.value, "") for tick in x_ticks]
    axes.draw_frame("", label + ", log scale", unlabeled_ticks, compute_log_ticks(axes.y))
    lower = Axes(figure, Box(box.left, box.bottom + 16, box.width, 100), axes.x, Interval(0, 108))
    lower.draw_frame("component", "cumulative (%)", x_ticks, compute_ticks(lower.y, 3))
    _draw_sequence(lower, list(accumulate(percentages)), RED)

    shares = [log10(x) for x in percentages if x >= MIN_LOG_PERCENTAGE]
    points = axes.map_points(enumerate(shares, 1))
    figure.draw_line(points, GRAY)
    size = 7 if len(percentages) <= 30 else 5
    figure.draw_markers(points[:kept_count], BLUE, size, shape="box")
    figure.draw_markers(points[kept_count:], BORDER, size, shape="open ring")
    if omitted_count := len(percentages) - len(shares):
        figure.draw_caption(f"Not drawn: {format_count(omitted_count, 'share')} below 10⁻¹²%.")
    return {"kept": Marker(BLUE, "box"), "not kept": Marker(BORDER, "open ring")}


def _compute_north_bars(model: Decomposition) -> tuple[ErrorBars, list[list[int]]]:
    """Return the error bars of EOFs, and their groups of indices that cannot be separated."""
    if not isinstance(model, EOFModel):
        return {}, []
    model = model.unrotated_ if model.pca_model.rotation else model
    triples = zip(model.spectrum_, model.explained_variance_, model.sampling_errors_ or ())
    bars = {
        k: Interval(100 * ratio * (1 - error / variance), 100 * ratio * (1 + error / variance))
        for k, (ratio, variance, error) in enumerate(triples)
        if variance
    }
    return bars, model.degenerate_groups_ or []


def _compute_bootstrap_bars(model: Decomposition, bootstrap: Bootstrap) -> ErrorBars | None:
    """Return the intervals of the stable components as shares; None if they are rotated."""
    model = model.pca_model if isinstance(model, EOFModel) else model
    if not isinstance(model, PCAModel):
        expected = "None unless the model is a PCA or an EOF"
        raise ParameterError("bootstrap", expected, type(bootstrap))
    unrotated = model.unrotated_ if model.rotation else model
    if not has_variances(bootstrap, unrotated.explained_variance_):
        check_bootstrap(bootstrap, model.explained_variance_)
        return None
    variances = bootstrap.explained_variance
    rows = zip(model.spectrum_, variances.estimate, variances.low, variances.high)
    return {
        k: Interval(100 * ratio * (low / estimate), 100 * ratio * (high / estimate))
        for k, (ratio, estimate, low, high) in enumerate(rows)
        if estimate and k not in bootstrap.unstable_components
    }


def draw_parallel_analysis(observed: VectorLike, threshold: VectorLike) -> Figure:
    """Draw p observed eigenvalues against the p thresholds that random data give."""
    eigenvalues = convert_floats(observed, "observed")
    thresholds = convert_floats(threshold, "threshold", len(eigenvalues))
    y = enclose_values([0.0, *eigenvalues, *thresholds])
    axes, x_ticks = _create_spectrum_axes("Parallel analysis", len(eigenvalues), y)
    axes.draw_frame("number", "eigenvalue", x_ticks)
    axes.draw_curve(enumerate(thresholds[:MAX_COMPONENTS], 1), RED, dash_pattern="7 3")
    _draw_sequence(axes, eigenvalues[:MAX_COMPONENTS], BLUE)
    axes.draw_legend({"observed": BLUE, "random data": LineStyle(RED, "7 3")})
    leading = list(takewhile(lambda pair: pair[0] > pair[1], zip(eigenvalues, thresholds)))
    axes.figure.draw_caption(f"Leading eigenvalues above those of random data: {len(leading)}.")
    return axes.figure


def draw_cross_validation(validation: CrossValidation) -> Figure:
    """Draw the prediction error of `refpca.cross_validate_pca`, and mark the chosen count."""
    if not isinstance(validation, CrossValidation):
        raise ParameterError("validation", "a result of cross_validate_pca", type(validation))
    heights, count = validation.errors, validation.n_components
    y, y_ticks = enclose_values([0.0, *heights]), None
    if max(heights) > MAX_LINEAR_RATIO * min(heights) > 0:
        heights = list(map(log10, heights))
        y = enclose_values(heights)
        y_ticks = compute_log_ticks(y)
    axes = create_axes("Cross-validation", Interval(-0.5, len(heights) - 0.5), y)
    x_ticks = compute_ticks(Interval(0, len(heights) - 1), 12, integers=True)
    axes.draw_frame("number of components", "mean squared prediction error", x_ticks, y_ticks)
    axes.draw_curve(enumerate(heights), BLUE)
    axes.figure.draw_markers(axes.map_points(enumerate(heights)), BLUE, 5)
    axes.figure.draw_markers([axes.map_point(count, heights[count])], RED, 13, shape="open diamond")
    axes.draw_legend({"held-out cells": BLUE, f"chosen: {count}": Marker(RED, "open diamond")})
    return axes.figure


def _create_spectrum_axes(title: str, count: int, y: Interval) -> tuple[Axes, list[Tick]]:
    if count > MAX_COMPONENTS:
        title += f" (first {MAX_COMPONENTS} of {count})"
        count = MAX_COMPONENTS
    axes = create_axes(title, Interval(0.4, count + 0.6), y, max(470, 12 * count))
    return axes, compute_ticks(Interval(1, count), 12, integers=True)


def _draw_sequence(axes: Axes, values: Vector, color: str) -> None:
    axes.draw_curve(enumerate(values, 1), color)
    marker_size = 6 if len(values) <= 30 else 4
    axes.figure.draw_markers(axes.map_points(enumerate(values, 1)), color, marker_size)
