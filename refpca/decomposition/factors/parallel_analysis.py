"""Horn's parallel analysis: keep the factors whose eigenvalues exceed those of random data.

The random data are never generated. The sums of products of n centered normal samples are
distributed as B Bᵀ for a triangular B (Bartlett's decomposition), so the cost is independent of n.
This module needs CPython.
"""

from dataclasses import dataclass, field
from math import ceil, dist, hypot, sqrt, sumprod
from random import Random

from ...core.parameters import validate_integer
from ...core.types import Matrix, TableLike, Vector
from ...linalg.eigen import eigen
from ...linalg.householder import tridiagonalize_matrix
from ...linalg.tridiagonal_qr import compute_tridiagonal_eigenvalues
from .correlation_input import convert_correlation_matrix
from .extraction import replace_diagonal

THRESHOLD_PERCENTILE = 95
MAX_SIMULATIONS = 100_000
SCREENING_STEPS = 30  # Random data have no factor: more steps drift towards a Heywood case.
MAX_STEPS = 10_000  # Factors of almost equal strength need hundreds.
COMMUNALITY_TOLERANCE = 1e-13


@dataclass(frozen=True, eq=False)
class ParallelAnalysis:
    """The suggested `n_components` and `n_factors`, and the p values of each curve behind them.

    Attributes:
        component_eigenvalues: of the correlation matrix, largest first.
        factor_eigenvalues: of the same with one-factor communalities on its diagonal.
        component_thresholds, factor_thresholds: the 95th percentile of each, for random data.
    """

    component_eigenvalues: Vector = field(repr=False)
    component_thresholds: Vector = field(repr=False)
    factor_eigenvalues: Vector = field(repr=False)
    factor_thresholds: Vector = field(repr=False)
    n_components: int
    n_factors: int


def run_parallel_analysis(
    correlation: TableLike, n_samples: int, seed: int = 0, *, n_simulations: int = 100
) -> ParallelAnalysis:
    """Return how many components, and how many common factors, stand out from chance.

    Args:
        correlation: a p x p correlation or covariance matrix. It may be singular or indefinite.
        n_samples: the number of rows behind it, at least 3.
        seed: selects the random matrices.
        n_simulations: their number, at least 20.

    Raises:
        ValueError: if a parameter is invalid, or a correlation is outside [-1, 1].

    >>> run_parallel_analysis([[1, 0.5, 0.5], [0.5, 1, 0.5], [0.5, 0.5, 1]], 200)
    ParallelAnalysis(n_components=1, n_factors=1)
    """
    n_samples = validate_integer("n_samples", n_samples, 3, 10**15)
    n_simulations = validate_integer("n_simulations", n_simulations, 20, MAX_SIMULATIONS)
    generator = Random(validate_integer("seed", seed))
    matrix = convert_correlation_matrix(correlation, n_samples).matrix
    component_spectra, factor_spectra = [], []
    for _ in range(n_simulations):
        simulated = draw_correlation_matrix(generator, len(matrix), n_samples)
        component_spectra.append(compute_eigenvalues(simulated))
        factor_spectra.append(compute_reduced_eigenvalues(simulated, SCREENING_STEPS))
    factor_thresholds = compute_thresholds(factor_spectra)
    # The first factor is tested with the statistic of the random data, which keeps the test's size.
    factor_eigenvalues = compute_reduced_eigenvalues(matrix, SCREENING_STEPS)
    if factor_eigenvalues[0] > factor_thresholds[0]:
        first_component = eigen(matrix, "qr")[1][0]
        factor_eigenvalues = compute_reduced_eigenvalues(matrix, MAX_STEPS, first_component)
    component_eigenvalues = compute_eigenvalues(matrix)
    component_thresholds = compute_thresholds(component_spectra)
    return ParallelAnalysis(
        component_eigenvalues,
        component_thresholds,
        factor_eigenvalues,
        factor_thresholds,
        n_components=count_leading_exceedances(component_eigenvalues, component_thresholds),
        n_factors=count_leading_exceedances(factor_eigenvalues, factor_thresholds),
    )


def draw_correlation_matrix(generator: Random, order: int, n_samples: int) -> Matrix:
    """Return the sample correlations of `order` independent normal variables."""
    rank = min(order, n_samples - 1)
    directions = []
    for i in range(order):
        row = [generator.gauss() for _ in range(min(i, rank))]
        if i < rank:  # The diagonal entry is χ with n - 1 - i degrees of freedom.
            row.append(sqrt(generator.gammavariate((n_samples - 1 - i) / 2, 2)))
        length = hypot(*row)
        directions.append([x / length for x in row] + [0.0] * (rank - len(row)))
    return [[sumprod(a, b) for b in directions] for a in directions]


def compute_reduced_eigenvalues(
    matrix: Matrix, max_steps: int, start: Vector | None = None
) -> Vector:
    """Return the eigenvalues of R with the communalities of one principal axis on its diagonal.

    The axis comes from power iteration on that matrix plus I, whose diagonal each step updates.
    It begins at `start`, or else at the row with the strongest correlations.
    """
    strengths = [sumprod(row, row) for row in matrix]
    image = start or matrix[strengths.index(max(strengths))]
    communalities = [0.0] * len(matrix)
    for _ in range(max_steps):
        length = hypot(*image)
        axis = [x / length for x in image]
        image = [sumprod(row, axis) + h * x for row, h, x in zip(matrix, communalities, axis)]
        variance = max(sumprod(axis, image) - 1, 0.0)
        previous, communalities = communalities, [min(variance * x * x, 1.0) for x in axis]
        if dist(previous, communalities) <= COMMUNALITY_TOLERANCE:
            break
    return compute_eigenvalues(replace_diagonal(matrix, communalities))


def compute_eigenvalues(matrix: Matrix) -> Vector:
    """Return the eigenvalues of a symmetric matrix, largest first, without its vectors."""
    diagonal, off_diagonal, _ = tridiagonalize_matrix(matrix)
    return compute_tridiagonal_eigenvalues(diagonal, off_diagonal)


def compute_thresholds(spectra: list[Vector]) -> Vector:
    """Return the THRESHOLD_PERCENTILE of the first eigenvalues, of the second ones, and so on."""
    index = ceil(THRESHOLD_PERCENTILE * (len(spectra) + 1) / 100) - 1
    return [sorted(values)[index] for values in zip(*spectra)]


def count_leading_exceedances(values: Vector, thresholds: Vector) -> int:
    """Return the number of values before the first that is not above its threshold and 0."""
    count = 0
    while count < len(values) and values[count] > max(thresholds[count], 0.0):
        count += 1
    return count
