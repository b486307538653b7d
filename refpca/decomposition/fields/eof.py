"""Empirical orthogonal functions: the PCA of a sequence of frames, each written as one row.

A frame is a map, an image, a list of stations, or any other array. Its cells are the variables,
and the frames are the samples. The components, folded back to the shape of a frame, are the
*patterns*. The scores are their *amplitudes* in time.
"""

__lazy_modules__ = ["refpca.decomposition.pca.imputation", "typing"]

from ...core.arrays import Array, ArrayStream, Layout, convert_array
from ...core.compat import TYPE_CHECKING, get_integer_ratio
from ...core.conversion import RowStream
from ...core.errors import DataError, ParameterError
from ...core.floats import check_overflow
from ...core.limits import MAX_COLUMNS, check_table_shape
from ...core.parameters import is_integer, validate_flag
from ...stats.scatter import ColumnScatter, MatrixScatter, Sample, Scatter, compute_scatter
from ..axes import build_standardization
from ..estimator import Estimator, forward_to_model
from ..pca.estimator import PCAOptions, fit_pca_model
from ..pca.imputation import impute_missing
from .eof_model import EOFModel, Field, check_frame_size
from .grids import find_mask, pack_values
from .separation import estimate_pattern_autocorrelations
from .significance import count_significant_components

if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Self

    from ...core.types import ArrayLike, FramesLike, Matrix, Number, Vector
    from ..axes import Standardization
    from .grids import Mask


@forward_to_model(EOFModel)
class EOF(Estimator):
    """The patterns of n frames: frame t ≈ mean_ + Σ amplitudes_[t][k]·patterns_[k] / weights.

    Args:
        n_components: how many patterns to keep, as for `PCA`.
        weights: an array that multiplies every frame. An axis of length 1 is repeated, as the
            single column of `latitude_weights` is. Labeled axes are matched to the frames'.
        center: subtract the mean frame.
        mask_missing: leave out the cells that are missing in only some frames.
        scale: divide each cell by its standard deviation, before the weights are applied.
        impute_missing: estimate those missing values with `refpca.impute_missing`, for which
            `n_components` must be a count.

    A cell that is missing in every frame is always left out, and is NaN in the results. The
    parameters are validated by each fit. The result is `model_`, an `EOFModel`, whose attributes
    and methods are also those of this object.

    >>> eof = EOF(1).fit([[[3, None, 4]], [[0, None, 0]], [[-3, None, -4]]])
    >>> [round(x, 6) for x in eof.patterns_[0][0]], round(eof.amplitudes_[0][0], 6)
    ([0.6, nan, 0.8], 5.0)
    """

    _parameter_names = (
        "n_components",
        "weights",
        "center",
        "mask_missing",
        "scale",
        "impute_missing",
    )
    model_: EOFModel

    def __init__(
        self,
        n_components: float | None = None,
        weights: ArrayLike = None,
        center: bool = True,
        mask_missing: bool = False,
        *,
        scale: bool = False,
        impute_missing: bool = False,
    ) -> None:
        self.n_components = n_components
        self.weights = weights
        self.center = center
        self.mask_missing = mask_missing
        self.scale = scale
        self.impute_missing = impute_missing

    def fit(self, frames: FramesLike, y: object = None) -> Self:
        """Fit n frames of one shape, in which None, NaN or a mask marks a missing value.

        `y` is ignored. scikit-learn's pipelines pass it.

        Raises:
            ValueError: if a parameter or a value is invalid, a cell is missing in only some
                frames and no parameter says what to do, or the frames are too large.
            ConvergenceError: if the imputation does not converge.
            OverflowError: if a variance is too large for a float.
        """
        options = PCAOptions(self.n_components, self.center)
        scale = validate_flag("scale", self.scale)
        rows, mask = _read_frames(frames, self._get_gap_policy())
        weights = _convert_weights(self.weights, mask)
        if self.impute_missing:
            rows = impute_missing(rows, int(options.n_components or 0), scale)

        # The steps of `PCA.fit`. The weights multiply the exact scatter and not the frames, whose
        # products would be rounded.
        stream = RowStream(rows, check_shape=options.check_shape)
        scatter = compute_scatter(stream, options.center, False, 1)
        centering = build_standardization(scatter)
        if scale:
            weights = divide_by_deviations(weights, centering)
        scatter = weight_columns(scatter, weights)
        pca_model = fit_pca_model(scatter, options)

        field = Field(mask, centering, weights, list(centering.standardize_rows(rows)))
        significant_count = count_significant_components(
            scatter, pca_model, field.count_distinct_cells()
        )
        weighted_rows = list(map(field.weight_row, field.anomalies))
        amplitudes = list(map(pca_model.compute_scores, weighted_rows))
        rhos = estimate_pattern_autocorrelations(scatter, pca_model, weighted_rows, amplitudes)
        self._model = EOFModel(field, pca_model, significant_count, rhos, amplitudes)
        return self

    def fit_transform(self, frames: FramesLike, y: object = None) -> Matrix:
        """Fit n frames as `fit` does, and return their n x k amplitudes."""
        return self.fit(frames).model_.amplitudes_

    def _get_gap_policy(self) -> str:
        mask_missing = validate_flag("mask_missing", self.mask_missing)
        if not validate_flag("impute_missing", self.impute_missing):
            return "mask" if mask_missing else "refuse"
        if mask_missing:
            raise ParameterError("mask_missing", "False with impute_missing", self.mask_missing)
        if not is_integer(self.n_components):
            raise ParameterError("n_components", "a count with impute_missing", self.n_components)
        return "keep"


def check_field_shape(frame_count: int, cell_count: int) -> None:
    """Raise SizeLimitError if the frames are too large, or too many for their size."""
    check_frame_size(frame_count, cell_count)
    check_table_shape(frame_count, cell_count)


def _read_frames(frames: ArrayLike, policy: str) -> tuple[Sequence[Sequence[Number]], Mask]:
    """Return the unmasked cells of each frame as a row, and the mask."""
    stream = ArrayStream(frames, "frame", check_field_shape)
    stream.check_first_axis(_find_time_axis(frames, stream.axis_names))
    rows = list(map(pack_values, stream))
    mask = find_mask(rows, stream.layout, "frame", policy)
    return list(map(mask.select_values, rows)), mask


def _find_time_axis(frames: ArrayLike, axis_names: list[str | None]) -> str:
    """Return the name of the first axis that its name or its coordinates mark as time."""
    coordinates = frames.coords if hasattr(type(frames), "coords") else {}
    if "time" in axis_names:
        return "time"
    for name in filter(None, axis_names):
        if set(name.lower().split("_")) & {"time", "times", "date", "t", "year", "month", "day"}:
            return name
        if name in coordinates:
            coordinate = coordinates[name]
            if hasattr(coordinate, "dt") or coordinate.attrs.get("axis") == "T":
                return name
    return "time"


def _convert_weights(weights: ArrayLike, mask: Mask) -> Vector:
    """Return the weight of each unmasked cell."""
    layout = mask.layout
    if weights is None:
        return [1.0] * (layout.size - mask.masked_count)
    array = convert_array(weights, "weights", allow_missing=True, max_size=MAX_COLUMNS)
    if len(layout.shape) == 1 and array.layout.shape[1:] == (1,):  # `latitude_weights` of stations.
        array = Array(array.values, Layout(array.layout.shape[:1], array.layout.labels[:1]))
    cells = array.align_values(layout, "weights", broadcast=True)
    values = list(map(float, mask.require_values(cells, "weights")))
    if not any(values):
        raise DataError("weights", "the weight of every unmasked cell is 0")
    return values


def divide_by_deviations(weights: Vector, centering: Standardization) -> Vector:
    """Return the weights that also scale each cell that varies."""
    return check_overflow([w / (s or 1) for w, s in zip(weights, centering.deviations)])


def weight_columns(scatter: Scatter, weights: Vector) -> Scatter:
    """Return the exact scatter of the table whose column j is multiplied by weights[j]."""
    if weights.count(1) == len(weights):
        return scatter
    factors, divisors = zip(*map(get_integer_ratio, weights))
    old = scatter.sample
    means = [(n * f, d * divisor) for (n, d), f, divisor in zip(old.means, factors, divisors)]
    sample = Sample(means, None, old.center, old.row_count, old.total_weight, 1)
    denominators = [d * divisor for d, divisor in zip(scatter.denominators, divisors)]
    if isinstance(scatter, ColumnScatter):
        columns = [[x * f for x in column] for column, f in zip(scatter.columns, factors)]
        return ColumnScatter(sample, denominators, scatter.divisor, False, columns)
    lower = [
        [s * fi * fj for s, fj in zip(row, factors)]
        for row, fi in zip(scatter.compute_lower_triangle(), factors)
    ]
    return MatrixScatter(sample, denominators, scatter.divisor, False, lower)
