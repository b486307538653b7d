"""Whether a correlation matrix has common factors to find: the KMO measure and Bartlett's test."""

from dataclasses import dataclass
from math import log, sqrt

from ...core.parameters import validate_integer
from ...core.types import TableLike, Vector
from ...linalg.eigen import eigen
from ...stats.distributions import compute_chi_square_survival
from .correlation_input import convert_correlation_matrix
from .fit_indices import compute_chi_square, count_degrees_of_freedom


@dataclass(frozen=True, eq=False)
class SamplingAdequacy:
    """The KMO measure, `overall` and `per_variable`. Below 0.5 is unacceptable, above 0.8 good."""

    overall: float
    per_variable: Vector


@dataclass(frozen=True, eq=False)
class SphericityTest:
    """Bartlett's `chi_square`, its `degrees_of_freedom`, and the `p_value`."""

    chi_square: float
    degrees_of_freedom: int
    p_value: float


def compute_kmo(correlation: TableLike) -> SamplingAdequacy:
    """Return the Kaiser-Meyer-Olkin measure of a p x p correlation or covariance matrix.

    It is Σr² / (Σr² + Σq²) over the pairs of variables, where q is their partial correlation
    given all the others. Common factors make q small. A variable that correlates with no other
    has 0 / 0, and gets 0.5.

    Raises:
        ValueError: if the matrix is not symmetric and positive definite.

    >>> round(compute_kmo([[1, 0.5, 0.5], [0.5, 1, 0.5], [0.5, 0.5, 1]]).overall, 6)
    0.692308
    """
    correlations = convert_correlation_matrix(correlation, None)
    inverse = correlations.compute_inverse()
    scales = [sqrt(row[j]) for j, row in enumerate(inverse)]
    r_sums, q_sums = [], []
    for i, row in enumerate(correlations.matrix):
        others = [j for j in range(len(row)) if j != i]
        r_sums.append(sum([row[j] ** 2 for j in others]))
        q_sums.append(sum([(inverse[i][j] / (scales[i] * scales[j])) ** 2 for j in others]))

    def compute_measure(r_sum: float, q_sum: float) -> float:
        return r_sum / (r_sum + q_sum) if r_sum else 0.5

    overall = compute_measure(sum(r_sums), sum(q_sums))
    return SamplingAdequacy(overall, list(map(compute_measure, r_sums, q_sums)))


def run_bartlett_test(correlation: TableLike, n_samples: int) -> SphericityTest:
    """Test that p variables are uncorrelated, given their p x p correlation or covariance matrix.

    This is the likelihood-ratio test of a model with no factors, whose misfit is -log det R.

    Raises:
        ValueError: if the matrix is not symmetric and positive definite, or `n_samples` ≤ p.

    >>> round(run_bartlett_test([[1, 0.6], [0.6, 1]], 20).chi_square, 4)
    7.81
    """
    n_samples = validate_integer("n_samples", n_samples, 1)
    correlations = convert_correlation_matrix(correlation, n_samples)
    correlations.check_nonsingular()
    values = eigen(correlations.matrix, "qr")[0]
    # The values sum to p. Adding λ - 1 to each term keeps a small misfit from cancelling.
    misfit = sum([value - 1 - log(value) for value in values])
    chi_square = compute_chi_square(misfit, n_samples, len(values), 0)
    degrees_of_freedom = count_degrees_of_freedom(len(values), 0)
    p_value = compute_chi_square_survival(chi_square, degrees_of_freedom)
    return SphericityTest(chi_square, degrees_of_freedom, p_value)
