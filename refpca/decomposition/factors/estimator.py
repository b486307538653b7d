"""Common factor analysis.

Each of p standardized variables is a combination of k common factors, plus a part of its own that
is uncorrelated with everything else. With k x p loadings L, the correlation matrix is then

    R ≈ LᵀL + Ψ,

where the diagonal matrix Ψ holds the variances of those parts, the *uniquenesses*. So factors
explain the correlations, where principal components explain the variances too.
"""

from ...core.compat import TYPE_CHECKING
from ...core.errors import IndefiniteMatrixError, NotFittedError, ParameterError
from ...core.parameters import validate_choice, validate_integer
from ...reporting.document import Document, Summarized
from ..pca.estimator import make_model_property
from .correlation_input import convert_correlation_matrix, correlate_rows
from .extraction import EXTRACTION_METHODS, extract_factors
from .model import FactorFit, FactorModel, count_degrees_of_freedom

if TYPE_CHECKING:
    from ...core.types import Matrix, Parameter, TableLike, Vector, VectorLike
    from .correlation_input import Correlations


class FactorAnalysis(Summarized):
    """The common factors of a table, or of its correlation matrix.

    Args:
        n_factors: k. The model may not have more parameters than there are correlations.
        method: "maximum_likelihood", which also tests the fit, or "principal_axis".

    The parameters are validated by each fit. The result is `model_`, a `FactorModel`, whose
    attributes and methods are also those of this object.

    >>> matrix = [[1, 0.72, 0.54], [0.72, 1, 0.48], [0.54, 0.48, 1]]
    >>> analysis = FactorAnalysis(1).fit_covariance(matrix)
    >>> [round(x, 12) for x in analysis.loadings_[0]], round(analysis.uniquenesses_[0], 12)
    ([0.9, 0.8, 0.6], 0.19)
    """

    def __init__(self, n_factors: int, method: str = "maximum_likelihood") -> None:
        self.n_factors = n_factors
        self.method = method
        self._model: FactorModel | None = None

    def fit(
        self, rows: TableLike, y: object = None, sample_weight: VectorLike = None
    ) -> FactorAnalysis:
        """Fit n x p rows, with optional frequency weights, and return self. `y` is ignored.

        Raises:
            ValueError: if a parameter or a value is invalid, a variable is constant, the
                correlation matrix is singular, or it does not determine `n_factors` factors.
            ConvergenceError: if the iteration reaches its limit.
        """
        n_factors, method = self._validate_parameters()
        self._model = fit_factor_model(correlate_rows(rows, sample_weight), n_factors, method)
        return self

    def fit_covariance(
        self,
        matrix: TableLike,
        mean: VectorLike = None,
        n_samples: int | None = None,
        std: VectorLike = None,
    ) -> FactorAnalysis:
        """Fit a p x p covariance or correlation matrix, and return self. Errors are as in `fit`.

        Args:
            mean: the p means to subtract from a row before it is scored; by default, none.
            n_samples: the number of rows behind the matrix. The χ² test needs it.
            std: for a correlation matrix, the p standard deviations to divide a row by.
        """
        n_factors, method = self._validate_parameters()
        correlations = convert_correlation_matrix(matrix, n_samples, mean, std)
        self._model = fit_factor_model(correlations, n_factors, method)
        return self

    def _validate_parameters(self) -> tuple[int, str]:
        n_factors = validate_integer("n_factors", self.n_factors, 1)
        return n_factors, validate_choice("method", self.method, EXTRACTION_METHODS)

    @property
    def model_(self) -> FactorModel:
        """The fitted model. Before any fit, this raises an AttributeError."""
        if self._model is None:
            raise NotFittedError("this FactorAnalysis has no results yet: call fit first")
        return self._model

    # `FactorModel` documents these.
    loadings_: Matrix = make_model_property("loadings_")
    structure_: Matrix = make_model_property("structure_")
    factor_correlation_: Matrix = make_model_property("factor_correlation_")
    communalities_: Vector = make_model_property("communalities_")
    uniquenesses_: Vector = make_model_property("uniquenesses_")
    heywood_variables_: list[int] = make_model_property("heywood_variables_")
    explained_variance_: Vector = make_model_property("explained_variance_")
    explained_variance_ratio_: Vector = make_model_property("explained_variance_ratio_")
    objective_: float = make_model_property("objective_")
    chi_square_: float | None = make_model_property("chi_square_")
    degrees_of_freedom_: int = make_model_property("degrees_of_freedom_")
    p_value_: float | None = make_model_property("p_value_")
    mean_: Vector = make_model_property("mean_")
    scale_: Vector = make_model_property("scale_")
    feature_names_in_: list[str] | None = make_model_property("feature_names_in_")
    n_factors_: int = make_model_property("n_factors_")
    n_features_in_: int = make_model_property("n_features_in_")
    n_samples_: float | None = make_model_property("n_samples_")

    def transform(self, rows: TableLike) -> Matrix:
        """Return the n x k regression scores of n x p rows. See `FactorModel.transform`."""
        return self.model_.transform(rows)

    def rotated(
        self, normalize: bool = True, restarts: int | None = None, **options: Parameter
    ) -> FactorModel:
        """Return the model after a rotation of its loadings. See `FactorModel.rotated`."""
        return self.model_.rotated(normalize, restarts, **options)

    def summary(self) -> Document:
        """Return the fit and the loadings as a document."""
        if self._model:
            return self._model.summary()
        return Document().add_paragraph("FactorAnalysis, not yet fitted")


def fit_factor_model(correlations: Correlations, n_factors: int, method: str) -> FactorModel:
    """Return the unrotated model of `n_factors` factors, fitted by the method of this name."""
    variable_count = len(correlations.matrix)
    max_count = compute_max_factor_count(variable_count)
    if n_factors > max_count:
        requirement = (
            f"at most {max_count}, since more factors have more parameters than "
            + f"{variable_count} variables have correlations"
        )
        raise ParameterError("n_factors", requirement, n_factors)
    matrix = correlations.matrix
    # What regression on other variables leaves unexplained is an upper bound on a uniqueness.
    if not correlations.negative_eigenvalue:
        inverse = correlations.compute_inverse()
        unexplained = [1 / row[j] for j, row in enumerate(inverse)]
    elif method == "principal_axis":  # Only regression on a single variable is defined.
        inverse = None
        unexplained = [
            1 - max([r * r for r in row[:j] + row[j + 1 :]]) for j, row in enumerate(matrix)
        ]
    else:
        remedy = "maximum likelihood cannot fit it, but the method principal_axis can"
        raise IndefiniteMatrixError(correlations.negative_eigenvalue, remedy)
    misfit = extract_factors(EXTRACTION_METHODS[method], matrix, unexplained, n_factors)
    return FactorModel(FactorFit(correlations, inverse, misfit, method))


def compute_max_factor_count(variable_count: int) -> int:
    """Return the largest k that leaves no negative degrees of freedom (Ledermann's bound)."""
    counts = range(variable_count)
    return max([k for k in counts if count_degrees_of_freedom(variable_count, k) >= 0])
