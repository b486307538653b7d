"""The correlation matrix that a common-factor method analyzes, from rows or from a matrix."""

from math import sqrt

from ...core.errors import DataError, IndefiniteMatrixError
from ...core.floats import EPS
from ...core.limits import check_size_limit
from ...core.types import Matrix, TableLike, VectorLike
from ...exact.rounding import round_ratio
from ...linalg.definiteness import find_negative_eigenvalue, has_eigenvalues_above
from ...linalg.eigen import eigen
from ...linalg.inversion import invert_matrix
from ...reporting.formatting import format_list
from ...stats.moments import Moments
from ...stats.scatter import Scatter
from ...stats.sums import round_count
from ..axes import build_standardization
from ..pca.covariance_input import convert_covariance_matrix

MAX_VARIABLES = 500  # Each iteration of a fit, and each simulated sample, is an eigenproblem.


class SingularMatrixError(DataError):
    """A correlation matrix has no inverse. `reason` names the linearly dependent variables."""


class Correlations:
    """The p x p correlation `matrix` in floats, its `standardization`, and `n_samples` or None.

    `negative_eigenvalue` is None, unless the matrix is indefinite, as a pairwise one can be.

    Raises:
        DataError: if there is only one variable, or if a variable is constant.
        IndefiniteMatrixError: if a correlation is outside [-1, 1].
    """

    def __init__(self, scatter: Scatter) -> None:
        self.standardization = build_standardization(scatter)
        total_weight = scatter.sample.total_weight
        self.n_samples = round_count(total_weight) if total_weight else None
        if scatter.width < 2:
            raise DataError("", "common factors need at least 2 variables; got 1")
        if 0 in scatter.diagonal:
            location = f"column {self._format_labels([scatter.diagonal.index(0)])}"
            raise DataError(location, "a constant variable has no correlations: remove it")
        r = scatter.build_matrix()
        self.matrix = [[round_ratio(x, r.denominator) for x in row] for row in r.numerators]
        self.negative_eigenvalue = find_negative_eigenvalue(self.matrix)
        largest = max([max(map(abs, row)) for row in self.matrix])
        if self.negative_eigenvalue and largest > 1 + sqrt(EPS):
            raise IndefiniteMatrixError(self.negative_eigenvalue)

    def check_nonsingular(self) -> None:
        """Raise SingularMatrixError if rounding errors would spoil half the digits of R⁻¹.

        An indefinite matrix raises IndefiniteMatrixError.
        """
        if self.negative_eigenvalue:
            raise IndefiniteMatrixError(self.negative_eigenvalue)
        order = len(self.matrix)
        if self.n_samples is not None and self.n_samples <= order:
            reason = f"{self.n_samples} samples of {order} variables have a singular correlation "
            raise SingularMatrixError("", reason + "matrix: there must be more samples")
        if has_eigenvalues_above(self.matrix, sqrt(EPS)):
            return
        null_vector = eigen(self.matrix, "qr")[1][-1]
        indices = [j for j, x in enumerate(null_vector) if abs(x) > EPS**0.25]
        raise SingularMatrixError(
            "",
            f"the correlation matrix is singular: the columns {self._format_labels(indices)} are "
            + "linearly dependent, or nearly; remove one of them",
        )

    def compute_inverse(self) -> Matrix:
        """Return R⁻¹, or raise the errors of `check_nonsingular`."""
        self.check_nonsingular()
        return invert_matrix(self.matrix)

    def _format_labels(self, indices: list[int]) -> str:
        labels = self.standardization.labels
        return format_list([repr(labels[j]) if labels else j for j in indices])


def correlate_rows(rows: TableLike, sample_weight: VectorLike | None = None) -> Correlations:
    """Return the correlations of n x p rows, which are read once."""
    moments = Moments()
    moments.extend(rows, sample_weight, check_shape=check_variable_count)
    return Correlations(moments.accumulator.compute_scatter(True, True, 1, moments.labels))


def convert_correlation_matrix(
    matrix: TableLike,
    n_samples: int | None,
    mean: VectorLike | None = None,
    std: VectorLike | None = None,
) -> Correlations:
    """Return the correlations of a covariance or correlation matrix, as `PCA.fit_covariance`."""
    scatter = convert_covariance_matrix(
        matrix, mean, n_samples, std, True, 1, check_variable_count, allow_indefinite=True
    )
    return Correlations(scatter)


def check_variable_count(row_count: int, column_count: int) -> None:
    """Limit the order of the correlation matrix."""
    remedy = "use PCA, or fewer variables"
    check_size_limit(column_count, "the number of variables", MAX_VARIABLES, remedy)
