"""Common factor analysis.

Each of p standardized variables is a combination of k common factors, plus a part of its own that
is uncorrelated with everything else. With k x p loadings L, the correlation matrix is then

    R ≈ LᵀL + Ψ,

where the diagonal matrix Ψ holds the variances of those parts, the *uniquenesses*. So factors
explain the correlations, where principal components explain the variances too.
"""

from math import hypot, log, log1p, sumprod
from typing import Self

from ...core.conversion import convert_table
from ...core.errors import IndefiniteMatrixError, ParameterError
from ...core.limits import check_table_shape
from ...core.parameters import validate_choice, validate_integer
from ...core.types import Matrix, TableLike, Vector, VectorLike
from ...linalg.conventions import normalize_vector
from ...linalg.inversion import invert_matrix
from ...linalg.vectors import multiply_matrices, transpose_matrix
from ..axes import ComponentSet
from ..estimator import Estimator, forward_to_model
from .correlation_input import Correlations, convert_correlation_matrix, correlate_rows
from .extraction import EXTRACTION_METHODS, MIN_LIKELIHOOD_UNIQUENESS, extract_factors
from .fit_indices import compute_residual_correlations, count_degrees_of_freedom
from .model import FactorModel


@forward_to_model(FactorModel)
class FactorAnalysis(Estimator):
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

    _parameter_names = ("n_factors", "method")
    model_: FactorModel

    def __init__(self, n_factors: int, method: str = "maximum_likelihood") -> None:
        self.n_factors = n_factors
        self.method = method

    def fit(
        self, rows: TableLike, y: object = None, sample_weight: VectorLike | None = None
    ) -> Self:
        """Fit n x p rows, with optional frequency weights, and return self. `y` is ignored.

        Raises:
            ValueError: if a parameter or a value is invalid, a variable is constant, the
                correlation matrix is singular, or it does not determine `n_factors` factors.
            ConvergenceError: if the iteration reaches its limit.
        """
        n_factors, method = self._validate_parameters()
        self._model = fit_factor_model(correlate_rows(rows, sample_weight), n_factors, method)
        return self

    def fit_transform(
        self, rows: TableLike, y: object = None, sample_weight: VectorLike | None = None
    ) -> Matrix:
        """Fit n x p rows as `fit` does, and return their n x k scores."""
        table = convert_table(rows, check_shape=check_table_shape)
        return self.fit(table, y, sample_weight).model_.transform(table)

    def fit_covariance(
        self,
        matrix: TableLike,
        mean: VectorLike | None = None,
        n_samples: int | None = None,
        std: VectorLike | None = None,
    ) -> Self:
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


def fit_factor_model(
    correlations: Correlations, n_factors: int, method: str, only_start: Vector | None = None
) -> FactorModel:
    """Return the unrotated model of `n_factors` factors, fitted by the method of this name.

    `only_start` is as for `extract_factors`.
    """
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
    misfit = extract_factors(EXTRACTION_METHODS[method], matrix, unexplained, n_factors, only_start)

    axes = _build_factor_axes(misfit.compute_loadings())
    loadings = axes.compute_loadings()
    # Regression on an indefinite R has no minimum, so the fitted matrix replaces it.
    inverse = inverse or invert_matrix(_build_fitted_matrix(loadings, misfit.uniquenesses))
    null_objective = None
    if method == "maximum_likelihood":  # R is Ψ^½ (M + I) Ψ^½, and the misfit has M's eigenvalues.
        null_objective = -sum([*map(log1p, misfit.values), *map(log, misfit.uniquenesses)])
    return FactorModel(
        method,
        correlations.n_samples,
        misfit.loss,
        [min(psi, 1.0) for psi in misfit.uniquenesses],
        misfit.heywood_variables,
        compute_residual_correlations(matrix, loadings),
        null_objective,
        correlations.standardization,
        axes,
        multiply_matrices(loadings, inverse),
        rotation=None,
    )


def _build_factor_axes(loadings: Matrix) -> ComponentSet:
    """Return the loadings as unit vectors with their lengths, longest first."""
    loadings = sorted(loadings, key=lambda factor: -hypot(*factor))
    variances = [sumprod(factor, factor) for factor in loadings]
    lengths = [hypot(*factor) for factor in loadings]
    ratios = [variance / len(loadings[0]) for variance in variances]
    return ComponentSet(list(map(normalize_vector, loadings)), variances, lengths, ratios)


def _build_fitted_matrix(loadings: Matrix, uniquenesses: Vector) -> Matrix:
    """Return LᵀL + Ψ, with a lower bound on Ψ that keeps it invertible in a Heywood case."""
    matrix = multiply_matrices(transpose_matrix(loadings), loadings)
    for j, psi in enumerate(uniquenesses):
        matrix[j][j] += max(psi, MIN_LIKELIHOOD_UNIQUENESS)
    return matrix


def compute_max_factor_count(variable_count: int) -> int:
    """Return the largest k that leaves no negative degrees of freedom (Ledermann's bound)."""
    counts = range(variable_count)
    return max([k for k in counts if count_degrees_of_freedom(variable_count, k) >= 0])
