"""Fitted EOFs: immutable results, and the maps and reconstructions that follow from them."""

from array import array
from math import sqrt

from ...core.arrays import ArrayStream
from ...core.compat import NAN, TYPE_CHECKING, dot, hypot
from ...core.formats import EOF_FORMAT
from ...core.immutable import Immutable, copy_on_read
from ...core.limits import MAX_COLUMNS, check_size_limit
from ...core.parameters import validate_integer
from ...linalg.vectors import multiply_matrices, scale_to_unit_length, transpose_matrix
from ...reporting.document import Document
from ...reporting.formatting import format_list, make_numbered_names
from ...reporting.tables import add_variance_table, add_vector_tables
from ..estimator import Model
from .separation import count_effective_frames, find_degenerate_groups

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from ...core.arrays import NestedList
    from ...core.types import FramesLike, Matrix, Parameter, Vector
    from ..axes import Standardization
    from ..model import PCAModel
    from .grids import Mask


class Field(Immutable):
    """The n fitted frames, as rows of their p unmasked cells.

    Attributes:
        mask: converts between frames and rows.
        centering: subtracts the mean frame from a row.
        weights: what each centered cell is multiplied by, including any 1 / standard deviation.
        anomalies: the n x p centered rows, in the original units.
    """

    def __init__(
        self, mask: Mask, centering: Standardization, weights: Vector, anomalies: Matrix
    ) -> None:
        self.mask = mask
        self.centering = centering
        self.weights = weights
        self.anomalies = anomalies

    def weight_row(self, row: Vector) -> Vector:
        """Return a centered row in the weighted units of the patterns."""
        return [x * w for x, w in zip(row, self.weights)]

    def count_distinct_cells(self) -> int:
        """Return the number of cells that have variance and weight. Copies count once."""
        cells = zip(zip(*self.anomalies), self.weights, self.centering.deviations)
        return len({bytes(array("d", series)) for series, w, deviation in cells if w and deviation})


@copy_on_read("patterns_", "amplitudes_", "mean_", "spectrum_", "sampling_errors_", "rotation_")
@copy_on_read("explained_variance_", "explained_variance_ratio_", "factor_correlation_")
@copy_on_read("n_components_", "n_significant_", "n_effective_frames_", "degenerate_groups_")
@copy_on_read("n_interpretable_")
class EOFModel(Immutable, Model):
    """k patterns of n frames. Fitting, `refpca.load` and `rotated` each construct one.

    Attributes:
        patterns_: k frames of unit length, in weighted units. Rotated ones are not orthogonal.
        amplitudes_: n x k; row t holds the multiple of each pattern in frame t.
        mean_: the mean frame, or zeros if `center` is false.
        explained_variance_: the k variances of the amplitudes.
        explained_variance_ratio_: each pattern's share of the total variance.
        spectrum_: the variance ratios of all unrotated patterns, kept or not.
        n_effective_frames_: k counts m: n, or fewer for an amplitude that is correlated in time.
        sampling_errors_: λ√(2/m) for each variance λ, by North's rule. That holds for eigenvalues,
            so these two attributes and the next two are None after a rotation.
        degenerate_groups_: lists of the indices of patterns that the rule cannot separate. The
            index k is the first discarded pattern.
        n_interpretable_: the number of kept patterns that are in no group and above white noise.
        rotation_, n_components_: as for `PCAModel`.
        n_significant_: the number of unrotated patterns, kept or not, above white noise.
        factor_correlation_: the k x k correlations of the amplitudes: the identity, unless the
            rotation is oblique.
    """

    _format_name = EOF_FORMAT

    def __init__(
        self,
        field: Field,
        pca_model: PCAModel,
        significant_count: int,
        rhos: Vector,
        amplitudes: Matrix | None = None,
    ) -> None:
        self.field = field
        self.pca_model = pca_model
        # From `estimate_pattern_autocorrelations`: of each kept amplitude, and of one more.
        self._rhos = (rhos + [0.0])[: pca_model.n_components_ + 1]
        self.center = field.centering.center
        self.patterns_ = list(map(field.mask.build_grid, pca_model.components_))
        self.amplitudes_ = amplitudes or self._compute_amplitudes(field.anomalies)
        self.mean_ = field.mask.build_grid(field.centering.means)
        self.explained_variance_ = pca_model.explained_variance_
        self.explained_variance_ratio_ = pca_model.explained_variance_ratio_
        self.spectrum_ = pca_model.spectrum_
        self.rotation_ = pca_model.rotation_
        self.n_components_ = pca_model.n_components_
        self.n_significant_ = significant_count
        self.factor_correlation_ = pca_model.factor_correlation_
        if pca_model.rotation:
            self.n_effective_frames_: Vector | None = None
            self.sampling_errors_: Vector | None = None
            self.degenerate_groups_: list[list[int]] | None = None
            self.n_interpretable_: int | None = None
        else:
            self._apply_north_rule()

    def _apply_north_rule(self) -> None:
        n, k = len(self.field.anomalies), self.n_components_
        counts = [count_effective_frames(n, rho, rho) for rho in self._rhos[:k]]
        self.n_effective_frames_ = counts
        self.sampling_errors_ = [x * sqrt(2 / m) for x, m in zip(self.explained_variance_, counts)]
        # The ratios up to the first discarded one, with 0 for rounding errors.
        pairs = zip(self.spectrum_, self.pca_model.measurable_deviations + [1.0])
        ratios = [ratio if deviation else 0.0 for ratio, deviation in pairs]
        self.degenerate_groups_ = groups = find_degenerate_groups(ratios, self._rhos, n)
        grouped_indices = {index for group in groups for index in group}
        self.n_interpretable_ = len(set(range(min(k, self.n_significant_))) - grouped_indices)

    @property
    def unrotated_(self) -> EOFModel:
        """The model before its rotation."""
        return EOFModel(self.field, self.pca_model.unrotated_, self.n_significant_, self._rhos)

    def transform(self, frames: FramesLike) -> Matrix:
        """Return the k amplitudes of each new frame. Labeled axes are matched to the fitted ones.

        Raises:
            ValueError: if a frame has another shape or other labels, or lacks an unmasked cell.
        """
        mask = self.field.mask
        stream = ArrayStream(frames, "frame", check_frame_size, mask.layout)
        rows = (mask.require_values(cells, f"frame {t}") for t, cells in enumerate(stream))
        return self._compute_amplitudes(self.field.centering.standardize_rows(rows))

    def _compute_amplitudes(self, anomalies: Iterable[Vector]) -> Matrix:
        return [self.pca_model.compute_scores(self.field.weight_row(row)) for row in anomalies]

    def reconstruct(self, k: int | None = None) -> list[NestedList]:
        """Return the n frames, in their original units, rebuilt from the first k patterns.

        Raises:
            ValueError: unless k is None, for all patterns, or an integer from 0 to their number.
        """
        field = self.field
        count = self.n_components_
        if k is not None:
            count = validate_integer("k", k, 0, count)
        # For each cell, what one unit of each amplitude adds to it. The patterns hold nothing of a
        # cell without weight, so that cell is regressed on the amplitudes.
        regressors = self._compute_regressors()[:count] if 0 in field.weights else []
        components = self.pca_model.components_[:count]
        coefficients = []
        for j, w in enumerate(field.weights):
            if w:
                coefficients.append([v[j] / w for v in components])
            else:
                series = [row[j] for row in field.anomalies]
                coefficients.append([dot(regressor, series) for regressor in regressors])
        leading = [amplitudes[:count] for amplitudes in self.amplitudes_]
        return list(map(field.mask.build_grid, field.centering.restore_rows(leading, coefficients)))

    def _compute_regressors(self) -> Matrix:
        """Return k vectors whose products with a series are its least-squares coefficients."""
        amplitudes = self._get_amplitude_series()
        regressors = list(map(scale_to_unit_length, amplitudes))
        rotation = self.pca_model.rotation
        if rotation and rotation.correlation:  # T Tᵀ is the inverse of their correlation matrix.
            inverse = multiply_matrices(rotation.matrix, transpose_matrix(rotation.matrix))
            regressors = multiply_matrices(inverse, regressors)
        lengths = [hypot(*series) or 1.0 for series in amplitudes]
        return [[x / length for x in regressor] for regressor, length in zip(regressors, lengths)]

    def covariance_maps(self) -> list[NestedList]:
        """Return k frames: each cell's covariance with an amplitude scaled to unit variance."""
        divisor = sqrt(len(self.amplitudes_) - 1)
        return self._build_maps(lambda product, length: product / divisor)

    def correlation_maps(self) -> list[NestedList]:
        """Return k frames: each cell's correlation with an amplitude; NaN for a constant cell."""
        return self._build_maps(_compute_cosine)

    def _build_maps(self, compute_value: Callable[[float, float], float]) -> list[NestedList]:
        """Map each centered cell's product with an amplitude of length 1, and its own length."""
        cells = list(map(_center_series, zip(*self.field.anomalies)))
        lengths = [hypot(*cell) for cell in cells]
        maps = []
        for series in self._get_amplitude_series():
            unit_series = scale_to_unit_length(_center_series(series))
            products = [dot(unit_series, cell) for cell in cells]
            maps.append(self.field.mask.build_grid(map(compute_value, products, lengths)))
        return maps

    def _get_amplitude_series(self) -> Matrix:
        """Return the k amplitudes in time, with zeros for one that is only rounding errors."""
        amplitudes = transpose_matrix(self.amplitudes_)
        if self.pca_model.rotation:  # Such rotated scores are zero already.
            return amplitudes
        pairs = zip(amplitudes, self.pca_model.measurable_deviations)
        return [series if deviation else [0.0] * len(series) for series, deviation in pairs]

    def rotated(
        self,
        normalize: bool = True,
        restarts: int | None = None,
        *,
        method: str = "varimax",
        n_components: int | None = None,
        **options: Parameter,
    ) -> EOFModel:
        """Return the model after a rotation of its unrotated patterns, sorted by the new variances.

        The arguments and errors are those of `PCAModel.rotated`.
        """
        rotated_model = self.pca_model.rotated(
            normalize, restarts, method=method, n_components=n_components, **options
        )
        return EOFModel(self.field, rotated_model, self.n_significant_, self._rhos)

    def get_feature_names_out(self, input_features: object = None) -> list[str]:
        """Return the k names of the amplitudes: EOF1, EOF2, ..."""
        return make_numbered_names("EOF", self.n_components_)

    def summary(self) -> Document:
        """Return the variances of the patterns as a document."""
        mask = self.field.mask
        rotation = self.pca_model.rotation
        title = "EOFs"
        if rotation:
            title = f"{rotation.method[0].upper()}{rotation.method[1:]}-rotated EOFs"
        size = f"{len(self.amplitudes_)} frames of {mask.layout.describe_shape()} cells"
        document = Document().add_paragraph(f"{title} of {size}, {mask.masked_count} masked.")
        if not rotation:
            document.add_paragraph(self._describe_separation())
        document.add_paragraph(f"Patterns that stand above white noise: {self.n_significant_}.")
        names = self.get_feature_names_out()
        columns = [("variance", self.explained_variance_)]
        if self.sampling_errors_:
            columns.append(("sampling error", self.sampling_errors_))
        if self.n_effective_frames_ and min(self.n_effective_frames_) < len(self.amplitudes_):
            columns.append(("effective frames", self.n_effective_frames_))
        add_variance_table(document, names, self.explained_variance_ratio_, columns)
        if rotation and rotation.correlation:
            add_vector_tables(document, "correlations", rotation.correlation, names, names)
        return document

    def _describe_separation(self) -> str:
        text = f"Patterns that can be interpreted singly: {self.n_interpretable_}."
        descriptions = []
        for group in self.degenerate_groups_ or []:
            conjunction = "and" if len(group) == 2 else "to"
            suffix = " (not kept)" if group[-1] == self.n_components_ else ""
            descriptions.append(f"EOF{group[0] + 1} {conjunction} EOF{group[-1] + 1}{suffix}")
        if descriptions:
            text += f" North's rule cannot separate {format_list(descriptions)}."
        return text


def check_frame_size(frame_count: int, cell_count: int) -> None:
    """Raise SizeLimitError if each frame has too many cells, whatever their number."""
    check_size_limit(cell_count, "the number of cells in a frame", MAX_COLUMNS)


def _center_series(series: Sequence[float]) -> Vector:
    differences = [x - series[0] for x in series]  # A constant series becomes exactly zero.
    mean = sum(differences) / len(series)
    return [x - mean for x in differences]


def _compute_cosine(product: float, length: float) -> float:
    if not length:
        return NAN
    return max(-1.0, min(product / length, 1.0))  # Rounding can take the ratio just past ±1.
