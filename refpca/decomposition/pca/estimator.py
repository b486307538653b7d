"""Principal component analysis.

A table has n samples as rows, and p variables as columns. PCA finds the orthogonal directions
along which the samples vary most:

1. Center each column, Z = X - mean, and optionally divide it by its standard deviation.
2. Form the covariance matrix Σ = ZᵀZ / (n - ddof).
3. Solve Σ v = λ v. Each eigenvector v is a *component*, and λ is the variance along it.
4. Keep the k components of largest variance, as the rows of G.

The *scores* Z Gᵀ are then the samples' coordinates along the components. Steps 1 and 2 are done in
integers, so that no offset or scale loses a digit. docs/theory.md derives step 3.
"""

__lazy_modules__ = ["refpca.reporting.formatting"]

from ...core.compat import TYPE_CHECKING
from ...core.containers import Container
from ...core.conversion import convert_table
from ...core.errors import NotFittedError, ParameterError
from ...reporting.document import Document, Summarized
from ...reporting.formatting import format_count
from ...stats.moments import Moments
from ...stats.scatter import compute_scatter
from ..model import build_pca_model
from .options import PARAMETER_NAMES, PCAOptions
from .selection import select_component_count
from .solvers import SOLVERS

if TYPE_CHECKING:
    from ...core.types import Matrix, Parameter, TableLike, Vector, VectorLike
    from ..model import PCAModel
    from ..monitoring import Contributions, ControlLimits


def make_model_property(name: str) -> Parameter:
    """Return a read-only property that gives the fitted model's attribute or method."""
    return property(lambda estimator: getattr(estimator.model_, name))


class PCA(Summarized):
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
        self._moments: Moments | None = None  # The rows so far, if more may be added.
        self._stream_options: PCAOptions | None = None  # Those of the last `partial_fit`.

    def fit(self, rows: TableLike, y: object = None, sample_weight: VectorLike = None) -> PCA:
        """Fit n x p rows, which are read once, and return self.

        Args:
            y: ignored. scikit-learn's pipelines pass it.
            sample_weight: n frequency weights. A row of weight 3 counts as three rows.

        Raises:
            ValueError: if a parameter, a value or a weight is invalid, or the table is too large.
            OverflowError: if a variance is too large for a float.
        """
        options = PCAOptions(**self.get_params())
        solver = SOLVERS[options.solver]
        moments = accumulate_moments(rows, sample_weight, options)
        scatter = compute_scatter(  # 1 and 2
            moments, options.center, options.scale, options.ddof, options.solver == "exact"
        )
        eigenpairs = solver.solve(scatter, options.get_max_count(scatter))  # 3
        count = select_component_count(scatter, eigenpairs, options)  # 4
        self._model = build_pca_model(scatter, eigenpairs, count, options.whiten)
        self._moments = None if solver.needs_rows else moments
        return self

    def fit_transform(
        self, rows: TableLike, y: object = None, sample_weight: VectorLike = None
    ) -> Matrix:
        """Fit n x p rows as `fit` does, and return their n x k scores."""
        table = convert_table(rows, check_shape=PCAOptions(**self.get_params()).check_shape)
        labeled_rows = Container(table.rows, table.shape, (table.row_labels, table.labels))
        return self.fit(labeled_rows, y, sample_weight).model_.transform(labeled_rows)

    def partial_fit(
        self, rows: TableLike, y: object = None, sample_weight: VectorLike = None
    ) -> PCA:
        """Add rows to those already fitted, and return self. Arguments and errors are as in `fit`.

        Only the sums are updated. The eigenproblem is solved when a result is next requested.
        """
        options = self._stream_options
        if not (options and options.is_current(self)):
            options = PCAOptions(**self.get_params())
            options.check_streaming()
        moments = self._moments or Moments()
        if self._model and not self._moments:
            raise ValueError("this PCA kept no moments to add rows to: start from a new PCA")
        moments.extend(rows, sample_weight, check_shape=options.check_shape)
        self._model = None
        self._moments = moments
        self._stream_options = options
        return self

    def fit_moments(self, moments: Moments) -> PCA:
        """Fit the rows that `moments` has seen, and return self. `partial_fit` may add more."""
        if not isinstance(moments, Moments):
            raise ParameterError("moments", "a Moments object", type(moments))
        return self.fit(moments)

    def fit_covariance(
        self,
        matrix: TableLike,
        mean: VectorLike = None,
        n_samples: float | None = None,
        std: VectorLike = None,
        *,
        standardized: bool = False,
    ) -> PCA:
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

        options = PCAOptions(**self.get_params())
        options.check_streaming()
        scatter = convert_covariance_matrix(
            matrix, mean, n_samples, std, options, standardized=standardized
        )
        # The default solver needs a semidefinite matrix, and rounding may have spoiled that.
        solver = SOLVERS["jacobi" if options.solver == "auto" else options.solver]
        eigenpairs = solver.solve(scatter, options.get_max_count(scatter))
        count = select_component_count(scatter, eigenpairs, options)
        self._model = build_pca_model(scatter, eigenpairs, count, options.whiten)
        self._moments = None
        return self

    def get_moments(self) -> Moments:
        """Return a copy of the sums of the rows so far, to save, merge or pass to `fit_moments`."""
        if self._moments is None:
            raise ValueError("this PCA has no moments: fit rows, with any solver but 'svd'")
        return self._moments.copy_moments()

    @property
    def model_(self) -> PCAModel:
        """The fitted model. Before any fit, this raises an AttributeError."""
        if self._model is None and self._stream_options:
            self._model = PCA(**self._stream_options.get_params()).fit(self._moments)._model
        if self._model is None:
            raise NotFittedError("this PCA has no results yet: call fit first")
        return self._model

    # `PCAModel` documents these.
    components_: Matrix = make_model_property("components_")
    loadings_: Matrix = make_model_property("loadings_")
    explained_variance_: Vector = make_model_property("explained_variance_")
    explained_variance_ratio_: Vector = make_model_property("explained_variance_ratio_")
    deviations_: Vector = make_model_property("deviations_")
    singular_values_: Vector | None = make_model_property("singular_values_")
    spectrum_: Vector = make_model_property("spectrum_")
    communalities_: Vector = make_model_property("communalities_")
    mean_: Vector = make_model_property("mean_")
    scale_: Vector = make_model_property("scale_")
    constant_columns_: list[int] = make_model_property("constant_columns_")
    feature_names_in_: list[str] | None = make_model_property("feature_names_in_")
    n_components_: int = make_model_property("n_components_")
    n_features_in_: int = make_model_property("n_features_in_")
    n_samples_: float | None = make_model_property("n_samples_")
    bounds_: list[tuple[float, float]] | None = make_model_property("bounds_")
    multiplicities_: list[int] | None = make_model_property("multiplicities_")

    def transform(self, rows: TableLike) -> Matrix:
        """Return the n x k scores of n x p rows. See `PCAModel.transform`."""
        return self.model_.transform(rows)

    def inverse_transform(self, scores: TableLike) -> Matrix:
        """Return the n x p rows that n x k scores stand for. See `PCAModel.inverse_transform`."""
        return self.model_.inverse_transform(scores)

    def hotelling_t2(self, rows: TableLike) -> Vector:
        """Return Σ score² / variance for each row. See `PCAModel.hotelling_t2`."""
        return self.model_.hotelling_t2(rows)

    def reconstruction_error(self, rows: TableLike) -> Vector:
        """Return each row's squared residual. See `PCAModel.reconstruction_error`."""
        return self.model_.reconstruction_error(rows)

    def compute_contributions(self, rows: TableLike) -> Contributions:
        """Split both statistics among the variables. See `PCAModel.compute_contributions`."""
        return self.model_.compute_contributions(rows)

    def compute_control_limits(self, false_alarm_rate: float = 0.01) -> ControlLimits:
        """Return alarm limits for both statistics. See `PCAModel.compute_control_limits`."""
        return self.model_.compute_control_limits(false_alarm_rate)

    def rotated(
        self, normalize: bool = True, restarts: int | None = None, **options: Parameter
    ) -> PCAModel:
        """Return the model after a rotation of its loadings. See `PCAModel.rotated`."""
        return self.model_.rotated(normalize, restarts, **options)

    def get_feature_names_out(self, input_features: object = None) -> list[str]:
        """Return the k names of the scores."""
        return self.model_.get_feature_names_out()

    def summary(self) -> Document:
        """Return the variances and components as a document. This never starts a solve."""
        if self._model:
            return self._model.summary()
        if self._moments:
            rows = format_count(self._moments.count, "row")
            return Document().add_paragraph(f"PCA with {rows}, not yet solved")
        return Document().add_paragraph("PCA, not yet fitted")

    def __copy__(self) -> PCA:
        duplicate = object.__new__(type(self))
        vars(duplicate).update(vars(self))
        duplicate._moments = self._moments and self._moments.copy_moments()
        return duplicate

    # What scikit-learn asks of a step in a Pipeline.

    def get_params(self, deep: bool = True) -> dict[str, Parameter]:
        """Return the constructor's arguments."""
        return {name: getattr(self, name) for name in PARAMETER_NAMES}

    def set_params(self, **params: object) -> PCA:
        """Change constructor arguments for the next fit, and return self."""
        for name in params:
            if name not in PARAMETER_NAMES:
                raise ParameterError("each keyword", "a parameter of PCA", name)
        for name, value in params.items():
            setattr(self, name, value)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self._model or self._moments)

    def __sklearn_tags__(self) -> object:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(required=False), TransformerTags())


def accumulate_moments(rows: TableLike, sample_weight: VectorLike, options: PCAOptions) -> Moments:
    """Return the exact sums of a table, or a copy of those that were passed in place of one."""
    if isinstance(rows, Moments):
        if sample_weight is not None:
            raise ParameterError("sample_weight", "given to Moments with their rows", sample_weight)
        options.check_streaming()
        options.check_shape(rows.accumulator.count_distinct_rows(), rows.accumulator.width)
        return rows.copy_moments()
    moments = Moments()
    moments.accumulator.keep_rows = SOLVERS[options.solver].needs_rows
    moments.extend(rows, sample_weight, check_shape=options.check_shape)
    return moments
