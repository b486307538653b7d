"""A fitted PCA: its results, and the scoring of new rows. No solver is needed here.

A device that only scores rows can also leave out `control_limits`, `rotation_search` and `summary`.
"""

__lazy_modules__ = [
    "fractions",
    "refpca.decomposition.control_limits",
    "refpca.decomposition.monitoring",
    "refpca.decomposition.summary",
]

from ..core.compat import TYPE_CHECKING, dot, hypot, make_fraction
from ..core.containers import get_names
from ..core.conversion import RowStream
from ..core.floats import check_overflow
from ..core.parameters import validate_integer, validate_probability
from ..linalg.vectors import make_identity, subtract_projections, transpose_matrix
from ..reporting.formatting import make_numbered_names
from .control_limits import check_training_kind, estimate_limits
from .estimator import Model
from .monitoring import Contributions, ControlLimits, is_same_rate
from .summary import summarize_pca

if TYPE_CHECKING:
    from fractions import Fraction

    from ..core.types import JSONValue, Matrix, Parameter, TableLike, Vector
    from ..reporting.document import Document
    from .axes import ComponentSet, Rotation, Standardization


class PCAModel(Model):
    """k components of p variables. Fitting, `refpca.load` and `rotated` each construct one.

    The results are read-only, and each read returns new lists.

    Each method that takes rows matches labeled columns by name. It raises ValueError for invalid
    rows, and OverflowError for a result that is too large for a float.
    """

    def __init__(
        self,
        standardization: Standardization,
        principal_axes: ComponentSet,
        spectrum: Vector,
        n_samples: float | None,
        whiten: bool,
        rotation: Rotation | None = None,
        saved_limits: ControlLimits | None = None,
    ) -> None:
        self.standardization = standardization
        self.principal_axes = principal_axes
        self.rotation = rotation
        self.saved_limits = saved_limits  # From a file. A device then needs no distributions.
        # Whether the formulas for limits hold: see `check_training_kind`. None if it is unknown.
        self.training_kind: str | None = "plain"
        self.calibration: JSONValue = None  # As it is saved. The package `monitoring` reads it.
        self._spectrum = spectrum
        self._n_samples = n_samples
        self._whiten = whiten
        self._rotated_axes: ComponentSet | None = None
        self._deviations = principal_axes.deviations
        if rotation:
            self._deviations = [hypot(*v) for v in rotation.rotate_loadings(principal_axes)]
        self._measurable_deviations: Vector | None = None

    def transform(self, rows: TableLike) -> Matrix:
        """Return the n x k scores of n x p rows: their coordinates along the components."""
        return list(map(self.compute_scores, self.standardization.standardize_rows(rows)))

    def inverse_transform(self, scores: TableLike) -> Matrix:
        """Return the n x p rows, in the original units, that n x k scores stand for."""
        stream = RowStream(scores, "scores", self.n_components_)
        stream.accept_permutation(self.get_feature_names_out())
        vectors = self.loadings_ if self.whiten else self.axes.components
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

        They are the textbook formulas for independent Gaussian rows, unless the model was saved
        with limits for this rate. For real signals, use `refpca.Monitor`.

        Raises:
            ValueError: if the rate is not in (0, 1), or the formulas cannot hold for the rows
                behind the model: too few, correlated in time, incomplete, or of unknown mean.
        """
        limits = self.estimate_statistical_limits(false_alarm_rate)
        limits = ControlLimits(false_alarm_rate, limits.hotelling_t2, limits.reconstruction_error)
        return self.standardization.add_rounding_allowance(limits, self.n_components_)

    def estimate_statistical_limits(self, false_alarm_rate: float) -> ControlLimits:
        """Return the control limits for arithmetic without rounding errors."""
        rate = validate_probability("false_alarm_rate", false_alarm_rate)
        saved = self.saved_limits
        if saved and is_same_rate(saved.false_alarm_rate, rate):
            return saved
        check_training_kind(self.training_kind)
        kept_indices = [k for k, deviation in enumerate(self.measurable_deviations) if deviation]
        variables, axes = self.standardization, self.principal_axes
        return estimate_limits(rate, variables, axes, kept_indices, self._spectrum, self._n_samples)

    def compute_scores(self, z: Vector) -> Vector:
        """Return the k scores of one standardized row."""
        if self.rotation:
            principal_scores = self.whiten_principal_scores(z)
            scores = [dot(row, principal_scores) for row in self.rotation.score_matrix]
            if not self._whiten:
                scores = [y * deviation for y, deviation in zip(scores, self._deviations)]
        elif self._whiten:
            scores = self.whiten_principal_scores(z)
        else:
            scores = [dot(v, z) for v in self.principal_axes.components]
        return check_overflow(scores)

    def whiten_principal_scores(self, z: Vector) -> Vector:
        """Return the unrotated scores of one standardized row, scaled to unit variance."""
        pairs = zip(self.principal_axes.components, self.measurable_deviations)
        return [dot(v, z) / deviation if deviation else 0.0 for v, deviation in pairs]

    @property
    def axes(self) -> ComponentSet:
        """The axes after any rotation. Scoring does not need them, so they are built on demand."""
        if self.rotation and not self._rotated_axes:
            self._rotated_axes = self.rotation.rotate_axes(self.principal_axes)
        return self._rotated_axes or self.principal_axes

    @property
    def measurable_deviations(self) -> Vector:
        """The unrotated deviations, with 0 for one that is lost in its scores' rounding errors.

        The direction of such a component belongs to the residual.
        """
        if self._measurable_deviations is None:
            self._measurable_deviations = self.standardization.select_measurable_deviations(
                self.principal_axes.components, self.principal_axes.deviations
            )
        return self._measurable_deviations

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
        from .rotation_search import find_rotation  # MicroPython has no lazy imports.

        count = self.n_components_
        if n_components is not None:
            count = validate_integer("n_components", n_components, 1, count)
        axes = self.principal_axes.truncate_axes(count)
        active = [k for k in range(count) if self.measurable_deviations[k]]
        deviations = self.standardization.deviations
        rotation = find_rotation(axes, active, deviations, method, normalize, restarts, options)
        return self._replace_axes(axes, rotation)

    def _replace_axes(self, axes: ComponentSet, rotation: Rotation | None) -> PCAModel:
        model = PCAModel(
            self.standardization, axes, self.spectrum_, self.n_samples_, self.whiten, rotation
        )
        model.training_kind = self.training_kind
        if len(axes.components) == self.n_components_:
            model.saved_limits, model.calibration = self.saved_limits, self.calibration
        return model

    def get_feature_names_out(self, input_features: object = None) -> list[str]:
        """Return the k names of the scores: PC1, PC2, ..., or RC1, RC2, ... after a rotation."""
        return make_numbered_names("RC" if self.rotation else "PC", self.n_components_)

    def summary(self) -> Document:
        """Return the variances, and the components or rotated loadings, as a document."""
        names, count = self.get_feature_names_out(), len(self._spectrum)
        return summarize_pca(
            self.standardization, self.axes, self.rotation, names, count, self._n_samples
        )

    @property
    def components_(self) -> Matrix:
        """The k x p unit vectors, largest variance first. Rotated ones are not orthogonal."""
        return list(map(list, self.axes.components))

    @property
    def explained_variance_(self) -> Vector:
        """The k variances of the scores, before any whitening."""
        return self.axes.variances[:]

    @property
    def deviations_(self) -> Vector:
        """The k standard deviations of the scores, before any whitening."""
        return self._deviations[:]

    @property
    def explained_variance_ratio_(self) -> Vector:
        """Each of the k variances over the total variance."""
        return self.axes.variance_ratios[:]

    @property
    def spectrum_(self) -> Vector:
        """The variance ratios of all min(n, p) unrotated components, kept or not."""
        return self._spectrum[:]

    @property
    def singular_values_(self) -> Vector | None:
        """The k singular values of Z; None if n is unknown, or after a rotation."""
        return self.axes.singular_values and self.axes.singular_values[:]

    @property
    def multiplicities_(self) -> list[int] | None:
        """From the solver "exact", how often each variance occurs; otherwise None."""
        return self.axes.multiplicities and self.axes.multiplicities[:]

    @property
    def mean_(self) -> Vector:
        """The p values that are subtracted from a row."""
        return self.standardization.means[:]

    @property
    def scale_(self) -> Vector:
        """The p values that a centered row is divided by."""
        return self.standardization.scales[:]

    @property
    def constant_columns_(self) -> list[int]:
        """The indices of the variables without variance."""
        return [j for j, s in enumerate(self.standardization.deviations) if not s]

    @property
    def feature_names_in_(self) -> list[str] | None:
        """The p column names, or None."""
        return get_names(self.standardization.labels)

    @property
    def n_components_(self) -> int:
        """The number k of components."""
        return len(self.principal_axes.components)

    @property
    def n_features_in_(self) -> int:
        """The number p of variables."""
        return len(self.standardization.means)

    @property
    def n_samples_(self) -> float | None:
        """n: the number of rows or the sum of their weights, or None if it is unknown."""
        return self._n_samples

    @property
    def whiten(self) -> bool:
        """Whether the scores have unit variance."""
        return self._whiten

    @property
    def rotation_(self) -> Matrix | None:
        """The k x k matrix that takes the unrotated loadings to `loadings_`, or None."""
        return list(map(list, self.rotation.matrix)) if self.rotation else None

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
        return list(map(list, correlation)) if correlation else make_identity(self.n_components_)

    @property
    def bounds_(self) -> list[tuple[Fraction, Fraction]] | None:
        """From the solver "exact", Fractions (low, high) around each variance; otherwise None."""
        if not self.axes.bounds:
            return None
        return [(make_fraction(*low), make_fraction(*high)) for low, high in self.axes.bounds]

    @property
    def unrotated_(self) -> PCAModel:
        """The model before its rotation."""
        return self._replace_axes(self.principal_axes, None)
