"""Figures of eigenvalues, for choosing the number of components."""

__lazy_modules__ = [
    "refpca.decomposition.fields.bands",
    "refpca.decomposition.fields.eof",
    "refpca.decomposition.fields.eof_model",
    "refpca.decomposition.mixtures.factorization",
    "refpca.decomposition.pca.cross_validation",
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
from .arguments import convert_floats
from .axes import Axes, create_axes
from .colors import BLUE, GRAY, RED
from .geometry import Interval, enclose_values
from .svg import Figure
from .ticks import Tick, compute_ticks, format_number

type Decomposition = PCA | PCAModel | EOF | EOFModel | Decorrelation | Factorization

MAX_COMPONENTS = 60
MAX_LINEAR_RATIO = 100  # Errors that differ by a larger factor get a logarithmic axis.


def scree(model: Decomposition) -> Figure:
    """Draw each unrotated component's share of the variance, and the cumulative share.

    Args:
        model: a PCA, a rotated or loaded model, an EOF, a decorrelation or a factorization.

    Raises:
        ValueError: if `model` is anything else.
    """
    ratios, kept_count = _get_spectrum(model)
    percentages = [100 * ratio for ratio in ratios[:MAX_COMPONENTS]]
    # A factorization is not centered, so its squares are not variances.
    quantity = "sum of squares" if isinstance(model, Factorization) else "variance"
    y_label = f"share of the {quantity} (%)"
    axes = _create_spectrum_axes("Scree plot", len(ratios), Interval(0, 104), "component", y_label)
    for number, percentage in enumerate(percentages, 1):
        color = BLUE if number <= kept_count else GRAY
        axes.draw_bar(Interval(number - 0.38, number + 0.38), Interval(0, percentage), color)
    _draw_sequence(axes, list(accumulate(percentages)), RED)
    if kept_count < len(percentages):
        axes.draw_legend({"cumulative": RED, "kept": BLUE, "not kept": GRAY})
    else:
        axes.draw_legend({"cumulative": RED, "share": BLUE})
    return axes.figure


def draw_parallel_analysis(observed: VectorLike, threshold: VectorLike) -> Figure:
    """Draw p observed eigenvalues against the p thresholds that random data give.

    Raises:
        ValueError: if a value is not a finite number, or the lengths differ.
    """
    eigenvalues = convert_floats(observed, "observed")
    thresholds = convert_floats(threshold, "threshold", len(eigenvalues))
    y = enclose_values([0.0, *eigenvalues, *thresholds])
    axes = _create_spectrum_axes("Parallel analysis", len(eigenvalues), y, "number", "eigenvalue")
    axes.draw_curve(enumerate(thresholds[:MAX_COMPONENTS], 1), RED)
    _draw_sequence(axes, eigenvalues[:MAX_COMPONENTS], BLUE)
    axes.draw_legend({"observed": BLUE, "random data": RED})
    leading = list(takewhile(lambda pair: pair[0] > pair[1], zip(eigenvalues, thresholds)))
    axes.figure.draw_caption(f"Leading eigenvalues above those of random data: {len(leading)}.")
    return axes.figure


def draw_cross_validation(validation: CrossValidation) -> Figure:
    """Draw the prediction error against the number of components, and mark the chosen number.

    Raises:
        ValueError: if `validation` is not a result of `refpca.cross_validate_pca`.
    """
    if not isinstance(validation, CrossValidation):
        raise ParameterError("validation", "a result of cross_validate_pca", type(validation))
    heights, count = validation.errors, validation.n_components
    y, y_ticks = enclose_values([0.0, *heights]), None
    if max(heights) > MAX_LINEAR_RATIO * min(heights) > 0:
        heights = list(map(log10, heights))
        y = enclose_values(heights)
        exponents = [tick.value for tick in compute_ticks(y, integers=True)]
        y_ticks = [Tick(e, format_number(float(f"1e{e:.0f}"))) for e in exponents]
    axes = create_axes("Cross-validation", Interval(-0.5, len(heights) - 0.5), y)
    x_ticks = compute_ticks(Interval(0, len(heights) - 1), 12, integers=True)
    axes.draw_frame("number of components", "mean squared prediction error", x_ticks, y_ticks)
    axes.draw_curve(enumerate(heights), BLUE)
    axes.figure.draw_markers(axes.map_points(enumerate(heights)), BLUE, 5)
    axes.figure.draw_markers([axes.map_point(count, heights[count])], RED, 10)
    axes.draw_legend({"held-out cells": BLUE, f"chosen: {count}": RED})
    return axes.figure


def _get_spectrum(model: Decomposition) -> tuple[Vector, int]:
    """Return each component's share, and the number of components that were kept."""
    match model:
        case PCA() | EOF():
            return _get_spectrum(model.model_)
        case PCAModel() | EOFModel():
            return model.spectrum_, len(model.explained_variance_)
        case Decorrelation():
            return model.shares, len(model.shares)
        case Factorization():
            norm = hypot(*model.singular_values) or 1.0
            return [(value / norm) ** 2 for value in model.singular_values], len(model.factors)
    raise ParameterError("model", "a PCA, an EOF, a decorrelation or a factorization", type(model))


def _create_spectrum_axes(title: str, count: int, y: Interval, x_label: str, y_label: str) -> Axes:
    if count > MAX_COMPONENTS:
        title += f" (first {MAX_COMPONENTS} of {count})"
        count = MAX_COMPONENTS
    axes = create_axes(title, Interval(0.4, count + 0.6), y)
    axes.draw_frame(x_label, y_label, compute_ticks(Interval(1, count), 12, integers=True))
    return axes


def _draw_sequence(axes: Axes, values: Vector, color: str) -> None:
    axes.draw_curve(enumerate(values, 1), color)
    marker_size = 6 if len(values) <= 30 else 4
    axes.figure.draw_markers(axes.map_points(enumerate(values, 1)), color, marker_size)
