"""Principal component analysis: the steps of refpca/textbook.py, with 1 and 2 done exactly.

A table X has n samples as rows, and p variables as columns. PCA finds the orthogonal directions
along which the samples vary most:

1. Center each column, Z = X - mean, and optionally divide it by its standard deviation.
2. Form the covariance matrix Σ = ZᵀZ / (n - ddof).
3. Solve Σ v = λ v. Each eigenvector v is a *component*, and λ is the variance along it.
4. Keep the k components of largest variance, as the rows of G.
5. Project: the *scores* Z Gᵀ are the samples' coordinates along the components.

Steps 1 and 2 are done together and in integers, so that no offset or scale loses a digit. For a
tall table Z is not formed: ZᵀZ = XᵀX - n·mean·meanᵀ needs only sums over the rows. For a wide one Σ
is not: the smaller Z Zᵀ has the same non-zero eigenvalues. Step 3 starts from those integers, so it
keeps the digits of small variances: see `solvers`, and docs/theory.md.
"""

__lazy_modules__ = [
    "refpca.decomposition.pca.selection",
    "refpca.reporting.formatting",
    "refpca.stats.moments",
    "typing",
]

from ...core.compat import MICROPYTHON, TYPE_CHECKING
from ...core.conversion import RowStream, convert_table
from ...core.errors import NotFittedError, ParameterError
from ...core.parameters import (
    is_integer,
    validate_choice,
    validate_ddof,
    validate_flag,
    validate_real,
)
from ...reporting.document import Document
from ...reporting.formatting import format_count
from ...stats.moments import Moments, build_moments
from ...stats.scatter import compute_scatter
from ...stats.sums import round_count
from ..axes import build_principal_axes, build_standardization
from ..estimator import Estimator, forward_to_model
from ..model import PCAModel
from .selection import select_component_count
from .solvers import SOLVERS

if TYPE_CHECKING:
    from typing import Self

    from ...core.types import Matrix, NumberRows, Parameter, TableLike, VectorLike
    from ...stats.scatter import Scatter
    from ...stats.sums import Sums

PARAMETER_NAMES = ("n_components", "center", "scale", "ddof", "whiten", "solver", "min_variance")


@forward_to_model(PCAModel)
class PCA(Estimator):
    """The principal components of a table.

    Args:
        n_components: how many to keep: a count, a float in (0, 1] for the variance ratio to
            reach, or None for all min(n, p).
        center: subtract each column's mean.
        scale: divide each column by its standard deviation, which gives a correlation PCA.
        ddof: the divisor is n - ddof.
        whiten: give the scores unit variance.
        solver: "auto", "jacobi", "charpoly", "svd" or "exact". See `solvers`.
        min_variance: keep only the components with at least this variance.

    The parameters are validated by each fit, and a change takes effect at the next one. A fit
    that raises an error changes nothing. The result is `model_`, a `PCAModel`, whose attributes
    and methods are also those of this object.

    >>> pca = PCA(1).fit([[10, 20, 10], [2, 5, 2], [8, 17, 7], [9, 20, 10], [12, 22, 11]])
    >>> round(pca.explained_variance_[0], 3), round(pca.transform([[2, 5, 2]])[0][0], 3)
    (73.718, -14.615)
    """

    _parameter_names = PARAMETER_NAMES

    def __init__(
        self,
        n_components: float | None = None,
        center: bool = True,
        scale: bool = False,
        ddof: int = 1,
        whiten: bool = False,
        solver: str = "auto",
        min_variance: float | None = None,
    ) -> None:
        self.n_components = n_components
        self.center = center
        self.scale = scale
        self.ddof = ddof
        self.whiten = whiten
        self.solver = solver
        self.min_variance = min_variance
        self._model: PCAModel | None = None
        self._source: Sums | NumberRows | None = None  # What `fit` kept of the rows.
        self._moments: Moments | None = None  # The rows so far, once more are to be added.
        self._stream_options: PCAOptions | None = None  # Those of the last `partial_fit`.

    def fit(
        self, rows: TableLike, y: object = None, sample_weight: VectorLike | None = None
    ) -> Self:
        """Fit n x p rows, which are read once, or their `Moments`, and return self.

        Args:
            y: ignored. scikit-learn's pipelines pass it.
            sample_weight: n frequency weights. A row of weight 3 counts as three rows.

        Raises:
            ValueError: if a parameter, a value or a weight is invalid, or the table is too large.
            OverflowError: if a variance is too large for a float.
        """
        options = self._validate_options()
        is_moments = hasattr(type(rows), "copy_moments")  # `isinstance` would import their module.
        if sample_weight is not None or is_moments:
            return self._fit_accumulated(rows, sample_weight, options)
        needs_rows = SOLVERS[options.solver].needs_rows
        stream = RowStream(rows, check_shape=options.check_shape)
        scatter = compute_scatter(  # Steps 1 and 2.
            stream, options.center, options.scale, options.ddof, needs_rows
        )
        self._model = fit_pca_model(scatter, options)  # 3 and 4. Step 5 is `PCAModel.transform`.
        self._source = scatter.source
        self._moments = None
        return self

    def fit_transform(
        self, rows: TableLike, y: object = None, sample_weight: VectorLike | None = None
    ) -> Matrix:
        """Fit n x p rows as `fit` does, and return their n x k scores."""
        table = convert_table(rows, check_shape=self._validate_options().check_shape)
        return self.fit(table, y, sample_weight).model_.transform(table)

    def partial_fit(
        self, rows: TableLike, y: object = None, sample_weight: VectorLike | None = None
    ) -> Self:
        """Add rows to those already fitted, and return self. Arguments and errors are as in `fit`.

        Only the sums are updated. The eigenproblem is solved when a result is next requested.
        """
        options = self._stream_options
        if not (options and options.is_current(self)):
            options = self._validate_options()
            options.check_streaming()
        moments = self._moments or self._restore_moments()
        if self._model and not moments:
            raise ValueError("this PCA kept no moments to add rows to: start from a new PCA")
        moments = moments or Moments()
        moments.extend(rows, sample_weight, check_shape=options.check_shape)
        self._model = self._source = None
        self._moments = moments
        self._stream_options = options
        return self

    def fit_moments(self, moments: Moments) -> Self:
        """Fit the rows that `moments` has seen, and return self. `partial_fit` may add more."""
        if not isinstance(moments, Moments):
            raise ParameterError("moments", "a Moments object", type(moments))
        return self._fit_accumulated(moments, None, self._validate_options())

    def fit_covariance(
        self,
        matrix: TableLike,
        mean: VectorLike | None = None,
        n_samples: float | None = None,
        std: VectorLike | None = None,
        *,
        standardized: bool = False,
    ) -> Self:
        """Fit a p x p covariance or correlation matrix, and return self.

        Args:
            mean: the p means to subtract from a row before it is scored; by default, none.
            n_samples: the number of rows behind the matrix, if it is known.
            std: for a correlation matrix, the p standard deviations to divide a row by. For a
                covariance matrix they must match its diagonal, and have no effect.
            standardized: the matrix is that of rows divided by `std`, whatever its diagonal.

        Raises:
            ValueError: if the matrix is not symmetric and positive semidefinite up to rounding.
        """
        from .covariance_input import convert_covariance_matrix  # MicroPython has no lazy imports.

        options = self._validate_options()
        options.check_streaming()
        scatter = convert_covariance_matrix(
            matrix,
            mean,
            n_samples,
            std,
            options.scale,
            options.ddof,
            options.check_shape,
            standardized=standardized,
        )
        if options.solver == "auto":  # It needs a semidefinite matrix, which rounding may spoil.
            options.solver = "jacobi"
        self._model = fit_pca_model(scatter, options)
        if mean is None:
            self._model.training_kind = "no_mean"
        self._source = self._moments = None
        return self

    def get_moments(self) -> Moments:
        """Return a copy of the sums of the rows so far, to save, merge or pass to `fit_moments`."""
        moments = self._restore_moments()
        if moments is None:
            raise ValueError("this PCA has no moments: fit rows, with any solver but 'svd'")
        return moments

    @property
    def model_(self) -> PCAModel:
        """The fitted model. Before any fit, this raises NotFittedError."""
        if self._model is None and self._moments and self._stream_options:
            self._model = _fit_model_to_moments(self._moments, self._stream_options)
        if self._model is None:
            raise NotFittedError("this PCA has no results yet: call fit first")
        return self._model

    def summary(self) -> Document:
        """Return the variances and components as a document. This never starts a solve."""
        if self._moments and not self._model:
            rows = format_count(self._moments.count, "row")
            return Document().add_paragraph(f"PCA with {rows}, not yet solved")
        return super().summary()

    def _validate_options(self) -> PCAOptions:
        return PCAOptions(*[getattr(self, name) for name in PARAMETER_NAMES])

    def _fit_accumulated(
        self, rows: TableLike | Moments, sample_weight: VectorLike | None, options: PCAOptions
    ) -> Self:
        """Fit weighted rows, or `Moments` in place of rows."""
        needs_rows = SOLVERS[options.solver].needs_rows
        if not isinstance(rows, Moments):
            moments = Moments()
            moments.accumulator.keep_rows = needs_rows
            moments.extend(rows, sample_weight, check_shape=options.check_shape)
        elif sample_weight is None:
            options.check_streaming()
            options.check_shape(rows.accumulator.count_distinct_rows(), rows.accumulator.width)
            moments = rows.copy_moments()
        else:
            raise ParameterError("sample_weight", "given to Moments with their rows", sample_weight)
        self._model = _fit_model_to_moments(moments, options)
        self._source = None
        self._moments = None if needs_rows else moments
        return self

    def _restore_moments(self) -> Moments | None:
        """Return new moments of the rows so far, or None if nothing was kept of them."""
        if self._source:
            return build_moments(self._source, self.model_.standardization.labels)
        return self._moments and self._moments.copy_moments()

    def __getstate__(self) -> dict[str, Parameter]:
        # A copy gets moments of its own, and a pickle gets only what has a versioned format.
        options = self._stream_options
        parameters = options and [getattr(options, name) for name in PARAMETER_NAMES]
        moments = self._restore_moments()
        return dict(vars(self), _source=None, _moments=moments, _stream_options=parameters)

    def __setstate__(self, state: dict[str, Parameter]) -> None:
        parameters = state["_stream_options"]
        vars(self).update(state, _stream_options=parameters and PCAOptions(*parameters))

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self._model or self._moments)


def fit_pca_model(scatter: Scatter, options: PCAOptions) -> PCAModel:
    """Return the model of a scatter: steps 3 and 4, which PCA, EOFs and bands share."""
    count = options.get_max_count(scatter.component_count)
    eigenpairs = SOLVERS[options.solver].solve(scatter, count)  # 3. Solve Σ v = λ v.
    ratios = scatter.compute_variance_ratios(eigenpairs.values)

    if options.target_ratio < 1 or options.min_variance is not None:
        count = select_component_count(
            eigenpairs.values[:count], ratios, options.target_ratio, options.min_variance
        )
    axes = build_principal_axes(scatter, eigenpairs, ratios[:count])  # 4. Keep the k largest.

    total_weight = scatter.sample.total_weight
    n_samples = round_count(total_weight) if total_weight else None
    model = PCAModel(build_standardization(scatter), axes, ratios, n_samples, options.whiten)
    if not MICROPYTHON and n_samples and scatter.has_correlated_rows(n_samples):
        model.training_kind = "autocorrelated"  # It matters only to the control limits.
    return model


def _fit_model_to_moments(moments: Moments, options: PCAOptions) -> PCAModel:
    scatter = moments.accumulator.compute_scatter(
        options.center, options.scale, options.ddof, moments.labels, options.solver == "exact"
    )
    return fit_pca_model(scatter, options)


class PCAOptions:
    """The arguments of `PCA` as plain values. An invalid one raises ParameterError."""

    def __init__(
        self,
        n_components: Parameter = None,
        center: Parameter = True,
        scale: Parameter = False,
        ddof: Parameter = 1,
        whiten: Parameter = False,
        solver: Parameter = "auto",
        min_variance: Parameter = None,
    ) -> None:
        if n_components is not None:
            n_components = _validate_component_count(n_components)
        self.n_components: float | None = n_components
        self.target_ratio = n_components if isinstance(n_components, float) else 1.0
        self.center = validate_flag("center", center)
        self.scale = validate_flag("scale", scale)
        self.ddof = validate_ddof(ddof)
        self.whiten = validate_flag("whiten", whiten)
        self.solver = validate_choice("solver", solver, SOLVERS)
        self.min_variance = None
        if min_variance is not None:
            self.min_variance = validate_real("min_variance", min_variance)

    def is_current(self, pca: Parameter) -> bool:
        """Return True only if the estimator still has these very objects as its parameters."""
        return (
            pca.n_components is self.n_components
            and pca.center is self.center
            and pca.scale is self.scale
            and pca.ddof is self.ddof
            and pca.whiten is self.whiten
            and pca.solver is self.solver
            and pca.min_variance is self.min_variance
        )

    def check_streaming(self) -> None:
        """Raise unless the solver can work from sums, or from a matrix."""
        if SOLVERS[self.solver].needs_rows:
            raise ParameterError("solver", "one that does not need all rows at once", self.solver)

    def check_shape(self, row_count: int, column_count: int) -> None:
        """Raise if a table that has at least this many rows is too large, or too narrow."""
        SOLVERS[self.solver].check_shape(row_count, column_count)
        self.get_max_count(column_count)

    def get_max_count(self, available_count: int) -> int:
        """Return the number of components that may be kept. Raise if too few are available."""
        if type(self.n_components) is not int:
            return available_count
        if self.n_components > available_count > 0:
            requirement = (
                f"at most {available_count}: the data have only {available_count} components"
            )
            raise ParameterError("n_components", requirement, self.n_components)
        return self.n_components


def _validate_component_count(value: Parameter) -> float:
    if is_integer(value):
        if value > 0:
            return int(value)
    elif hasattr(value, "__float__") or isinstance(value, float):
        ratio = validate_real("n_components", value)
        if 0 < ratio <= 1:
            return ratio
    raise ParameterError("n_components", "a positive integer or a variance ratio in (0, 1]", value)
