"""A fitted PCA: immutable results, and the scoring of new rows. No solver is needed here."""

__lazy_modules__ = ["refpca.decomposition.control_limits"]

from math import sqrt

from ..core.compat import TYPE_CHECKING, dot, hypot, make_fraction
from ..core.conversion import RowStream
from ..core.floats import EPS, check_overflow
from ..core.immutable import Immutable
from ..core.labels import get_names
from ..core.parameters import validate_integer, validate_probability
from ..linalg.vectors import make_identity, subtract_projections, transpose_matrix
from ..reporting.document import Document, Summarized
from ..reporting.formatting import format_count, format_list, make_numbered_names
from ..reporting.tables import add_variance_table, add_vector_tables
from ..stats.sums import round_count
from .axes import apply_rotation, build_principal_axes, compute_variance_ratios, find_rotation
from .control_limits import TrainingSize, estimate_residual_limit, estimate_t2_limit
from .monitoring import Contributions, ControlLimits
from .standardization import build_standardization

if TYPE_CHECKING:
    from ..core.types import Matrix, Parameter, TableLike, Vector
    from ..linalg.eigenpairs import Eigenpairs
    from ..rotation.result import RotationResult
    from ..stats.scatter import Scatter
    from .axes import Axes, Rotation
    from .standardization import Standardization


class PCAModel(Immutable, Summarized):
    """k components of p variables. Fitting, `refpca.load` and `rotated` each construct one.

    Attributes:
        components_: k x p unit vectors, largest variance first. Rotated ones are not orthogonal.
        explained_variance_: the k variances of the scores, before any whitening.
        deviations_: their square roots.
        explained_variance_ratio_: each component's share of the total variance.
        singular_values_: k values of the centered data; None if n is unknown, or after a rotation.
        spectrum_: the variance ratios of all min(n, p) unrotated components, kept or not.
        mean_, scale_: p values each. A row is scored as (row - mean_) / scale_.
        constant_columns_: the indices of the variables without variance.
        feature_names_in_: the p column names, or None.
        n_components_, n_features_in_, n_samples_: k, p, and n or None.
        multiplicities_: from the solver "exact", how often each variance occurs; otherwise None.
        rotation_: the k x k matrix that takes the unrotated loadings to `loadings_`, or None.
        whiten: whether the scores have unit variance.

    Each method that takes rows matches labeled columns by name. It raises ValueError for invalid
    rows, and OverflowError for a result that is too large for a float.
    """

    def __init__(
        self,
        standardization: Standardization,
        principal_axes: Axes,
        spectrum: Vector,
        n_samples: float | None,
        whiten: bool,
        rotation: Rotation | None = None,
        saved_limits: ControlLimits | None = None,
    ) -> None:
        self.standardization = standardization
        self.principal_axes = principal_axes
        self.spectrum_ = spectrum
        self.n_samples_ = n_samples
        self.whiten = whiten
        self.rotation = rotation
        self.saved_limits = saved_limits  # From a file. A device then needs no distributions.

        axes = apply_rotation(principal_axes, rotation) if rotation else principal_axes
        self.axes = axes
        self.components_ = axes.components
        self.explained_variance_ = axes.variances
        self.deviations_ = axes.deviations
        self.explained_variance_ratio_ = axes.variance_ratios
        self.singular_values_ = axes.singular_values
        self.multiplicities_ = axes.multiplicities
        self.rotation_ = rotation.matrix if rotation else None
        self.n_components_ = len(axes.components)
        self.mean_ = standardization.means
        self.scale_ = standardization.scales
        self.constant_columns_ = [j for j, s in enumerate(standardization.deviations) if not s]
        self.feature_names_in_ = get_names(standardization.labels)
        self.n_features_in_ = len(standardization.means)

        # A principal component whose deviation is lost in the rounding errors of its scores has
        # no measurable variance. It gets 0 here, and its direction belongs to the residual.
        errors = standardization.estimate_rounding_errors()
        self.measurable_deviations = [
            deviation if deviation > dot(map(abs, v), errors) else 0.0
            for deviation, v in zip(principal_axes.deviations, principal_axes.components)
        ]

    @property
    def loadings_(self) -> Matrix:
        """The k x p components times their deviations. After an oblique rotation, the pattern."""
        return self.axes.compute_loadings()

    @property
    def communalities_(self) -> Vector:
        """The variance of each of the p variables that the components explain."""
        return [dot(x, x) for x in zip(*self.principal_axes.compute_loadings())]

    @property
    def factor_correlation_(self) -> Matrix:
        """The k x k correlations of the scores: the identity, unless the rotation is oblique."""
        correlation = self.rotation.correlation if self.rotation else None
        return correlation or make_identity(self.n_components_)

    @property
    def bounds_(self) -> list[tuple[float, float]] | None:
        """From the solver "exact", Fractions (low, high) around each variance; otherwise None."""
        if not self.axes.bounds:
            return None
        return [(make_fraction(*low), make_fraction(*high)) for low, high in self.axes.bounds]

    @property
    def unrotated_(self) -> PCAModel:
        """The model before its rotation."""
        return self._replace_axes(self.principal_axes, None)

    def transform(self, rows: TableLike) -> Matrix:
        """Return the n x k scores of n x p rows: their coordinates along the components."""
        return list(map(self.compute_scores, self.standardization.standardize_rows(rows)))

    def inverse_transform(self, scores: TableLike) -> Matrix:
        """Return the n x p rows, in the original units, that n x k scores stand for."""
        stream = RowStream(scores, "scores", self.n_components_)
        stream.accept_permutation(self.get_feature_names_out())
        vectors = self.loadings_ if self.whiten else self.components_
        return self.standardization.restore_rows(stream, transpose_matrix(vectors))

    def hotelling_t2(self, rows: TableLike) -> Vector:
        """Return Σ score² / variance for each of n x p rows: how extreme it is within the model."""
        whitened = map(self.whiten_principal_scores, self.standardization.standardize_rows(rows))
        return check_overflow([dot(y, y) for y in whitened])

    def reconstruction_error(self, rows: TableLike) -> Vector:
        """Return each row's squared distance from the components that have variance.

        If the model scales its variables, the distance is in scaled units.
        """
        basis = self.get_measurable_basis()
        residuals = (
            subtract_projections(z, basis) for z in self.standardization.standardize_rows(rows)
        )
        return check_overflow([dot(residual, residual) for residual in residuals])

    def compute_contributions(self, rows: TableLike) -> Contributions:
        """Split the T² and the reconstruction error of n x p rows among the p variables.

        The parts are the squared entries of Σ^-½ z within the model, and those of the residual.
        """
        basis = self.get_measurable_basis()
        variables = list(zip(*self.principal_axes.components))
        t2_parts, residual_parts = [], []
        for z in self.standardization.standardize_rows(rows):
            scores = self.whiten_principal_scores(z)
            whitened = [dot(scores, variable) for variable in variables]
            t2_parts.append(check_overflow([x * x for x in whitened]))
            residual_parts.append(check_overflow([x * x for x in subtract_projections(z, basis)]))
        return Contributions(t2_parts, residual_parts)

    def compute_control_limits(self, false_alarm_rate: float = 0.01) -> ControlLimits:
        """Return the limits that a new, normal sample's two statistics each exceed at this rate.

        Raises:
            ValueError: if the rate is not in (0, 1), or the model has too few rows behind it.
        """
        limits = self.estimate_statistical_limits(false_alarm_rate)
        # Rounding errors depend on the platform, so they are added here and are never saved.
        errors = hypot(*self.standardization.estimate_rounding_errors())
        rounding = errors * (4 + self.n_components_) * sqrt(limits.hotelling_t2)
        residual = (sqrt(limits.reconstruction_error) + rounding) ** 2
        return ControlLimits(false_alarm_rate, limits.hotelling_t2, check_overflow([residual])[0])

    def estimate_statistical_limits(self, false_alarm_rate: float) -> ControlLimits:
        """Return the control limits for arithmetic without rounding errors."""
        rate = validate_probability("false_alarm_rate", false_alarm_rate)
        saved = self.saved_limits
        if saved and abs(saved.false_alarm_rate - rate) <= 16 * EPS * rate:
            return saved
        return self._estimate_limits(rate)

    def _estimate_limits(self, rate: float) -> ControlLimits:
        axes, spectrum = self.principal_axes, self.spectrum_
        kept_indices = [k for k, deviation in enumerate(self.measurable_deviations) if deviation]
        if not kept_indices:
            return ControlLimits(rate, 0.0, 0.0)
        training = None
        if self.n_samples_ and axes.singular_values:
            divisor = (axes.singular_values[0] / axes.deviations[0]) ** 2
            training = TrainingSize(self.n_samples_, divisor, self.standardization.center)
        kept = [spectrum[k] for k in kept_indices]
        discarded = [ratio for k, ratio in enumerate(spectrum) if k not in kept_indices]
        dimension = self.n_features_in_ - len(self.constant_columns_) - len(kept)
        ratio = estimate_residual_limit(rate, kept, discarded, dimension, training)
        residual = ratio / spectrum[0] * axes.variances[0]
        return ControlLimits(rate, estimate_t2_limit(rate, len(kept), training), residual)

    def compute_scores(self, z: Vector) -> Vector:
        """Return the k scores of one standardized row."""
        if self.rotation:
            principal_scores = self.whiten_principal_scores(z)
            scores = [dot(row, principal_scores) for row in self.rotation.score_matrix]
            if not self.whiten:
                scores = [y * deviation for y, deviation in zip(scores, self.deviations_)]
        elif self.whiten:
            scores = self.whiten_principal_scores(z)
        else:
            scores = [dot(v, z) for v in self.components_]
        return check_overflow(scores)

    def whiten_principal_scores(self, z: Vector) -> Vector:
        """Return the unrotated scores of one standardized row, scaled to unit variance."""
        pairs = zip(self.principal_axes.components, self.measurable_deviations)
        return [dot(v, z) / deviation if deviation else 0.0 for v, deviation in pairs]

    def get_measurable_basis(self) -> Matrix:
        """Return the unrotated components that have a measurable variance."""
        pairs = zip(self.principal_axes.components, self.measurable_deviations)
        return [v for v, deviation in pairs if deviation]

    def rotated(
        self,
        normalize: bool = True,
        restarts: int | None = None,
        *,
        method: str = "varimax",
        n_components: int | None = None,
        **options: Parameter,
    ) -> PCAModel:
        """Return the model after a rotation of its unrotated loadings, sorted by the new variances.

        Args:
            normalize, restarts, method, options: as for `refpca.rotate_factors`.
            n_components: keep and rotate only this many leading components; by default, all.

        Raises:
            ValueError: if a parameter is invalid.
        """
        from ..rotation.driver import rotate_factors  # MicroPython has no lazy imports.

        count = self.n_components_
        if n_components is not None:
            count = validate_integer("n_components", n_components, 1, count)
        axes = self.principal_axes.truncate_axes(count)
        # A constant variable takes no part. Its zeros would change the criterion's averages.
        deviations = self.standardization.deviations
        varying = [j for j, deviation in enumerate(deviations) if deviation] or [0]
        options["deviations"] = [deviations[j] for j in varying]

        def rotate_loadings(loadings: Matrix) -> RotationResult:
            factors = [[loading[j] for j in varying] for loading in loadings]
            return rotate_factors(factors, method, normalize, restarts, **options)

        active_indices = [k for k in range(count) if self.measurable_deviations[k]]
        rotation = find_rotation(axes, active_indices, method, rotate_loadings)
        return self._replace_axes(axes, rotation)

    def _replace_axes(self, axes: Axes, rotation: Rotation | None) -> PCAModel:
        limits = self.saved_limits if len(axes.components) == self.n_components_ else None
        return PCAModel(
            self.standardization,
            axes,
            self.spectrum_,
            self.n_samples_,
            self.whiten,
            rotation,
            limits,
        )

    def get_feature_names_out(self, input_features: object = None) -> list[str]:
        """Return the k names of the scores: PC1, PC2, ..., or RC1, RC2, ... after a rotation."""
        return make_numbered_names("RC" if self.rotation else "PC", self.n_components_)

    def summary(self) -> Document:
        """Return the variances, and the components or rotated loadings, as a document."""
        variables = self.feature_names_in_ or make_numbered_names("V", self.n_features_in_)
        names = self.get_feature_names_out()
        title = "PCA"
        if self.rotation:
            method = self.rotation.method
            title = f"{method[0].upper()}{method[1:]} rotation of a PCA"
        source = format_count(len(variables), "variable")
        if self.n_samples_:
            source = f"{format_count(self.n_samples_, 'row')} and {source}"
        kept = f"{self.n_components_} of {format_count(len(self.spectrum_), 'component')}"
        document = Document().add_paragraph(f"{title} of {source}: {kept}.")
        if self.constant_columns_:
            constant = format_list([variables[j] for j in self.constant_columns_])
            document.add_paragraph(f"Constant, so contributing nothing: {constant}.")
        columns = [("variance", self.explained_variance_), ("std. dev.", self.deviations_)]
        add_variance_table(document, names, self.explained_variance_ratio_, columns)
        if self.rotation:
            add_vector_tables(document, "loadings", self.loadings_, names, variables)
            if self.rotation.correlation:
                add_vector_tables(document, "correlations", self.rotation.correlation, names, names)
        else:
            add_vector_tables(document, "components", self.components_, names, variables)
        return document


def build_pca_model(scatter: Scatter, eigenpairs: Eigenpairs, count: int, whiten: bool) -> PCAModel:
    """Return the model of the leading `count` eigenpairs."""
    total_weight = scatter.sample.total_weight
    spectrum = compute_variance_ratios(scatter, eigenpairs)
    return PCAModel(
        build_standardization(scatter),
        build_principal_axes(scatter, eigenpairs, spectrum[:count]),
        spectrum,
        round_count(total_weight) if total_weight else None,
        whiten,
    )
