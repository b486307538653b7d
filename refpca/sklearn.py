"""A replacement for `sklearn.decomposition.PCA`: scikit-learn's interface, refpca's arithmetic.

This module needs the extra `refpca[sklearn]`. NumPy only holds the arguments and the results.
"""

from math import fsum, sqrt
from typing import Self

try:
    import numpy
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils import Tags, check_array
    from sklearn.utils.validation import check_is_fitted, validate_data
except ModuleNotFoundError as error:
    error.add_note("refpca.sklearn needs scikit-learn: pip install 'refpca[sklearn]'")
    raise

from .core.compat import dot
from .core.containers import Container, open_container
from .core.conversion import RowStream
from .core.errors import DataError, MissingValueError
from .core.limits import check_table_shape
from .core.parameters import is_integer, validate_choice
from .core.types import ArrayLike, Matrix, Parameter, TableLike, VectorLike
from .decomposition.axes import ComponentSet, Standardization
from .decomposition.model import PCAModel
from .decomposition.pca import estimator, probabilistic
from .stats.weights import convert_weights, select_weighted_rows

SVD_SOLVERS = ("auto", "full", "covariance_eigh", "arpack", "randomized")
# Input of these types is not converted. A float64 cannot hold every 64-bit integer.
INPUT_DTYPES = (numpy.float64, numpy.float32, numpy.int64, numpy.uint64)
ORTHONORMALITY_TOLERANCE = 1e-6  # Edited components may be in single precision.


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Principal component analysis, with the parameters and attributes of scikit-learn's `PCA`.

    Args:
        n_components: a count, a variance ratio in (0, 1], "mle" for Minka's estimate, or None for
            all min(n, p).
        whiten: give the scores unit variance.
        copy, svd_solver, tol, iterated_power, n_oversamples, power_iteration_normalizer,
            random_state: accepted, and without effect. The solver is deterministic, and never
            changes its input.

    Attributes:
        components_: k x p unit vectors.
        explained_variance_, explained_variance_ratio_, singular_values_: k values each.
        mean_: p values.
        noise_variance_: the mean variance of the min(n, p) - k components that were not kept.
        n_components_, n_samples_, n_features_in_: k, n (the sum of the weights) and p.
        feature_names_in_: the column names, if the input had them.
        model_: the `PCAModel`, for `refpca.save`, rotations, control limits and figures.

    The methods follow edits of `components_`, `explained_variance_`, `mean_` and `noise_variance_`.
    `model_` stays as it was fitted.

    Every method raises ValueError for an invalid parameter, shape or value.

    >>> X = [[1e9 + i % 5, 1e9 + i % 2] for i in range(20)]
    >>> (19 * PCA().fit(X).explained_variance_).round(12)
    array([40.,  5.])
    """

    def __init__(
        self,
        n_components: float | str | None = None,
        *,
        copy: bool = True,
        whiten: bool = False,
        svd_solver: str = "auto",
        tol: float = 0.0,
        iterated_power: int | str = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Parameter = None,
    ) -> None:
        self.n_components = n_components
        self.copy = copy
        self.whiten = whiten
        self.svd_solver = svd_solver
        self.tol = tol
        self.iterated_power = iterated_power
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state

    def fit(self, X: TableLike, y: object = None, sample_weight: VectorLike | None = None) -> Self:
        """Fit n x p rows, and return self. `sample_weight` holds n frequency weights."""
        validate_choice("svd_solver", self.svd_solver, SVD_SOLVERS)
        if len(shape := getattr(X, "shape", ())) == 2:
            check_table_shape(*shape)
        table = self._validate_table(X, reset=True, ensure_min_samples=2)
        rows = _open_rows(table, getattr(self, "feature_names_in_", None))
        model = self._fit_model(rows, _validate_weights(sample_weight))
        self.model_ = model
        self.components_ = numpy.array(model.components_).reshape(-1, model.n_features_in_)
        self.explained_variance_ = numpy.array(model.explained_variance_)
        self.explained_variance_ratio_ = numpy.array(model.explained_variance_ratio_)
        self.singular_values_ = numpy.array(model.singular_values_)
        self.mean_ = numpy.array(model.mean_)
        self.noise_variance_ = probabilistic.estimate_noise_variance(model)
        self.n_components_ = model.n_components_
        self.n_samples_ = model.n_samples_
        return self

    def transform(self, X: TableLike) -> ArrayLike:
        """Return the n x k scores of n x p rows."""
        model = self._build_model(self.whiten)
        table = self._validate_table(X, reset=False)
        return _make_array(model.transform(_open_rows(table)), like=table)

    def inverse_transform(self, X: TableLike) -> ArrayLike:
        """Return the n x p rows that n x k scores stand for."""
        model = self._build_model(self.whiten)
        _check_unmasked(X, "X")
        scores = check_array(X, dtype=INPUT_DTYPES, input_name="X")
        return _make_array(model.inverse_transform(scores), like=scores)

    def score_samples(self, X: TableLike) -> ArrayLike:
        """Return the log-likelihood of each of n x p rows, under probabilistic PCA."""
        model = self._build_density_model()
        rows = _open_rows(self._validate_table(X, reset=False))
        return numpy.array(probabilistic.compute_log_likelihoods(model, rows))

    def score(
        self, X: TableLike, y: object = None, sample_weight: VectorLike | None = None
    ) -> float:
        """Return the weighted mean of `score_samples`."""
        values = self.score_samples(X)
        if sample_weight is None:
            return fsum(values) / len(values)
        indices = RowStream([index] for index in range(len(values)))
        weights = convert_weights(_validate_weights(sample_weight), indices)
        selected = [int(index) for (index,) in select_weighted_rows(indices, weights)]
        return fsum(values[index] * weights[index] for index in selected) / fsum(weights)

    def get_covariance(self) -> ArrayLike:
        """Return the p x p covariance matrix of the probabilistic model."""
        return numpy.array(probabilistic.compute_covariance(self._build_density_model(False)))

    def get_precision(self) -> ArrayLike:
        """Return the inverse of that matrix, unless it is singular."""
        return numpy.array(probabilistic.compute_precision(self._build_density_model()))

    def _fit_model(self, rows: Container, weights: VectorLike) -> PCAModel:
        def fit_components(n_components: float | None) -> PCAModel:
            return (
                estimator.PCA(n_components, whiten=self.whiten)
                .fit(rows, sample_weight=weights)
                .model_
            )

        if isinstance(self.n_components, str):
            validate_choice("n_components", self.n_components, ["mle"])
            model = fit_components(None)
            return _truncate_model(model, probabilistic.select_count_by_evidence(model))
        if is_integer(self.n_components) and self.n_components == 0:  # A model of noise alone.
            return _truncate_model(fit_components(1), 0)
        return fit_components(self.n_components)

    def _build_model(self, needs_variances: bool, min_variance: float = 0.0) -> PCAModel:
        """Return the model that the public attributes describe, since callers may edit them."""
        check_is_fitted(self, "model_")
        fitted, width = self.model_, self.model_.n_features_in_
        count = len(self.components_)
        components = _read_attribute(self, "components_", (count, width))
        variances = [0.0] * count
        if needs_variances:
            variances = _read_attribute(self, "explained_variance_", (count,))
            if min(variances, default=0) < 0:
                raise DataError("explained_variance_", "a variance is negative")
        variances = [max(variance, min_variance) for variance in variances]
        # Unedited values keep their fitted counterparts, which have more digits or range.
        is_unedited = variances == fitted.explained_variance_
        deviations = fitted.deviations_ if is_unedited else list(map(sqrt, variances))
        old = fitted.standardization
        triples = zip(_read_attribute(self, "mean_", (width,)), old.means, old.exact_means)
        means = [exact if x == mean else x.as_integer_ratio() for x, mean, exact in triples]
        variables = Standardization(means, old.scales, old.deviations, old.labels, old.center)
        axes = ComponentSet(components, variances, deviations, fitted.spectrum_[:count])
        return PCAModel(variables, axes, fitted.spectrum_, fitted.n_samples_, bool(self.whiten))

    def _build_density_model(self, needs_orthonormal: bool = True) -> PCAModel:
        """Return that model, with a spectrum whose one discarded value is `noise_variance_`."""
        check_is_fitted(self, "model_")
        noise_variance = _read_attribute(self, "noise_variance_", ())
        model = self._build_model(True, noise_variance)
        components, count = model.components_, model.n_components_
        if needs_orthonormal and components != self.model_.components_[:count]:
            for i, u in enumerate(components):
                errors = [abs(dot(u, v) - (i == j)) for j, v in enumerate(components[: i + 1])]
                if max(errors) > ORTHONORMALITY_TOLERANCE:
                    reason = "the rows must be orthonormal for score and get_precision"
                    raise DataError("components_", reason)
        if noise_variance == probabilistic.estimate_noise_variance(model):
            return model
        variables = model.standardization
        noise_ratio = noise_variance / (dot(variables.deviations, variables.deviations) or 1)
        spectrum = [*model.spectrum_[:count], noise_ratio]
        return PCAModel(variables, model.axes, spectrum, model.n_samples_, model.whiten)

    def _validate_table(self, X: TableLike, **options: Parameter) -> ArrayLike:
        _check_unmasked(X, "X")
        return validate_data(self, X, accept_sparse="csr", dtype=INPUT_DTYPES, **options)

    @property
    def _n_features_out(self) -> int:
        """The number of names that the inherited `get_feature_names_out` generates."""
        return len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        tags.input_tags.sparse = True
        return tags


def _read_attribute(estimator: PCA, name: str, shape: tuple[int, ...]) -> ArrayLike:
    """Return an editable attribute as plain floats. Raise DataError if it is invalid."""
    values = numpy.asarray(getattr(estimator, name), numpy.float64)
    if values.shape != shape or not numpy.isfinite(values).all():
        raise DataError(name, f"expected finite values of shape {shape}; got shape {values.shape}")
    return values.tolist()


def _check_unmasked(data: ArrayLike, name: str) -> None:
    """Refuse masked values: scikit-learn's validation would read the numbers under the mask."""
    parts = data if isinstance(data, (list, tuple)) else [data]
    if any(isinstance(part, numpy.ma.MaskedArray) and part.mask.any() for part in parts):
        raise MissingValueError(name, "a masked value is missing, not a finite number")


def _validate_weights(sample_weight: VectorLike | None) -> ArrayLike:
    if sample_weight is None:
        return None
    _check_unmasked(sample_weight, "sample_weight")
    return check_array(
        sample_weight, ensure_2d=False, dtype=INPUT_DTYPES, input_name="sample_weight"
    )


def _open_rows(table: ArrayLike, names: ArrayLike = None) -> Container:
    """Return the rows of a dense or a sparse matrix. A sparse one is expanded a row at a time."""
    if isinstance(table, numpy.ndarray):
        rows = open_container(table, "X").items
    else:
        rows = (table[i : i + 1].toarray()[0] for i in range(table.shape[0]))
    return Container(rows, table.shape, (None, names))


def _make_array(rows: Matrix, like: ArrayLike) -> ArrayLike:
    """Return the rows in single precision if `like` is, and otherwise in double precision."""
    return numpy.array(rows, numpy.float32 if like.dtype == numpy.float32 else numpy.float64)


def _truncate_model(model: PCAModel, count: int) -> PCAModel:
    axes = model.principal_axes.truncate_axes(count)
    return PCAModel(model.standardization, axes, model.spectrum_, model.n_samples_, model.whiten)
