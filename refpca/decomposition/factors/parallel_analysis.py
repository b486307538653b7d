"""Horn's parallel analysis: keep the factors whose eigenvalues exceed those of random data.

The random data are never generated. The sums of products of n centered normal samples are
distributed as B Bᵀ for a triangular B (Bartlett's decomposition), so the cost is independent of n.
With rows of length 1, B is a *root* of the correlation matrix. It has p rows, and min(p, n - 1)
columns: for a wide table, the eigenproblems are those of the small BᵀB. This module needs CPython.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import ceil, dist, hypot, sqrt, sumprod
from random import Random

from ...core.parameters import validate_integer
from ...core.types import Matrix, TableLike, Vector
from ...core.workers import run_tasks
from ...linalg.cholesky import factor_positive_definite, solve_lower_triangular
from ...linalg.householder import apply_reflectors, tridiagonalize_matrix
from ...linalg.inverse_iteration import find_eigenvectors
from ...linalg.tridiagonal_qr import compute_tridiagonal_eigenvalues
from ...linalg.vectors import transpose_matrix
from ...stats.sums import build_symmetric_matrix
from .correlation_input import convert_correlation_matrix
from .extraction import replace_diagonal

DEFAULT_SIMULATIONS = 100
MAX_UNPROJECTED_ORDER = 100  # See `compute_projected_eigenvalues`.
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
    correlation: TableLike,
    n_samples: int,
    seed: int = 0,
    *,
    n_simulations: int = DEFAULT_SIMULATIONS,
    n_jobs: int | None = None,
) -> ParallelAnalysis:
    """Return how many components, and how many common factors, stand out from chance.

    Args:
        correlation: a p x p correlation or covariance matrix. It may be singular or indefinite.
        n_samples: the number of rows behind it, at least 3.
        seed: selects the random matrices.
        n_simulations: their number, at least 20.
        n_jobs: the number of processes, or None for every core if that pays. It changes no bit.

    Raises:
        ValueError: if a parameter is invalid, or a correlation is outside [-1, 1].

    >>> run_parallel_analysis([[1, 0.5, 0.5], [0.5, 1, 0.5], [0.5, 0.5, 1]], 200)
    ParallelAnalysis(n_components=1, n_factors=1)
    """
    n_samples = validate_integer("n_samples", n_samples, 3, 10**15)
    n_simulations = validate_integer("n_simulations", n_simulations, 20, MAX_SIMULATIONS)
    seed = validate_integer("seed", seed)
    matrix = convert_correlation_matrix(correlation, n_samples).matrix
    task = partial(simulate_spectra, len(matrix), n_samples, seed)
    spectra = run_tasks(task, n_simulations, n_jobs, "simulation")
    component_thresholds, factor_thresholds = map(compute_thresholds, zip(*spectra))

    d, e, reflectors = tridiagonalize_matrix(matrix)
    component_eigenvalues = compute_tridiagonal_eigenvalues(d, e)
    # The first factor is tested with the statistic of the random data, which keeps the test's size.
    factor_eigenvalues = compute_reduced_eigenvalues(matrix, SCREENING_STEPS)
    if factor_eigenvalues[0] > factor_thresholds[0]:
        (vector,) = find_eigenvectors(d, e, component_eigenvalues[:1])
        first_component = apply_reflectors(vector, reflectors)
        factor_eigenvalues = compute_reduced_eigenvalues(matrix, MAX_STEPS, first_component)
    return ParallelAnalysis(
        component_eigenvalues,
        component_thresholds,
        factor_eigenvalues,
        factor_thresholds,
        n_components=count_leading_exceedances(component_eigenvalues, component_thresholds),
        n_factors=count_leading_exceedances(factor_eigenvalues, factor_thresholds),
    )


def simulate_component_thresholds(
    order: int, n_samples: int, seed: int, n_jobs: int | None
) -> Vector:
    """Return the `component_thresholds` alone, for which no matrix of a wide table is p x p."""
    task = partial(simulate_component_spectrum, order, n_samples, seed)
    return compute_thresholds(run_tasks(task, DEFAULT_SIMULATIONS, n_jobs, "simulation"))


def simulate_component_spectrum(order: int, n_samples: int, seed: int, index: int) -> Vector:
    """Return the eigenvalues of random correlation matrix number `index`."""
    root = draw_correlation_root(Random(f"{seed} {index}"), order, n_samples)
    values = compute_eigenvalues(multiply_root(root, is_transposed=n_samples <= order))
    return values + [0.0] * (order - len(values))


def simulate_spectra(order: int, n_samples: int, seed: int, index: int) -> tuple[Vector, Vector]:
    """Return the same, and the eigenvalues with communalities on the diagonal."""
    root = draw_correlation_root(Random(f"{seed} {index}"), order, n_samples)
    is_projected = order > max(MAX_UNPROJECTED_ORDER, 2 * n_samples)
    matrix = multiply_root(root, is_transposed=is_projected)
    values = compute_eigenvalues(matrix)
    if is_projected:
        return values + [0.0] * (order - len(values)), compute_projected_eigenvalues(root, matrix)
    return values, compute_reduced_eigenvalues(matrix, SCREENING_STEPS)


def draw_correlation_root(generator: Random, order: int, n_samples: int) -> Matrix:
    """Return a B for which B Bᵀ is the sample correlations of `order` independent variables."""
    rank = min(order, n_samples - 1)
    root = []
    for i in range(order):
        row = [generator.gauss() for _ in range(min(i, rank))]
        if i < rank:  # The diagonal entry is χ with n - 1 - i degrees of freedom.
            row.append(sqrt(generator.gammavariate((n_samples - 1 - i) / 2, 2)))
        length = hypot(*row)
        root.append([x / length for x in row] + [0.0] * (rank - len(row)))
    return root


def multiply_root(root: Matrix, is_transposed: bool) -> Matrix:
    """Return B Bᵀ, or BᵀB if `is_transposed`, for a lower triangular B."""
    if is_transposed:
        columns = transpose_matrix(root)
        return build_symmetric_matrix(lambda i, j: sumprod(columns[i], columns[j]), len(columns))
    heads = [row[: j + 1] for j, row in enumerate(root)]
    return build_symmetric_matrix(lambda i, j: sumprod(root[i][: j + 1], heads[j]), len(root))


def compute_reduced_eigenvalues(
    matrix: Matrix, max_steps: int, start: Vector | None = None
) -> Vector:
    """Return the eigenvalues of R with the communalities of one principal axis on its diagonal.

    The axis begins at `start`, or else at the row with the strongest correlations.
    """
    start = start or max(matrix, key=lambda row: sumprod(row, row))
    communalities = fit_communalities(partial(multiply_vector, matrix), start, max_steps)
    return compute_eigenvalues(replace_diagonal(matrix, communalities))


def compute_projected_eigenvalues(root: Matrix, gram: Matrix) -> Vector:
    """Return nearly the `compute_reduced_eigenvalues` of a wide random B Bᵀ, given G = BᵀB.

    The communalities H of random data are small beside G's eigenvalues. So the leading eigenvectors
    of B Bᵀ + H - I lie almost in the span of B, and its projection on that span has their values,
    to second order in H (Rayleigh-Ritz). For G = L Lᵀ, the columns of B L⁻ᵀ are orthonormal, and
    the projection is L⁻¹ (G² + Bᵀ H B) L⁻ᵀ - I. For each other eigenvalue, the result has an upper
    bound: an entry of H - I, which is never positive.
    """
    columns = transpose_matrix(root)
    strongest_row = max(root, key=lambda row: sumprod(row, multiply_vector(gram, row)))
    communalities = fit_communalities(
        lambda x: multiply_vector(root, multiply_vector(columns, x)),
        multiply_vector(root, strongest_row),
        SCREENING_STEPS,
    )
    weighted = [[h * x for h, x in zip(communalities, column)] for column in columns]
    projection = build_symmetric_matrix(
        lambda i, j: sumprod(gram[i], gram[j]) + sumprod(weighted[i], columns[j]), len(gram)
    )
    cholesky = factor_positive_definite(gram, [row[i] for i, row in enumerate(gram)])
    assert cholesky  # B has over twice as many rows as columns, so G is well conditioned.
    for _ in "left", "right":
        projection = transpose_matrix(solve_lower_triangular(*cholesky, row) for row in projection)
    bounds = sorted(communalities, reverse=True)[: len(root) - len(gram)]
    return sorted([x - 1 for x in compute_eigenvalues(projection) + bounds], reverse=True)


def fit_communalities(
    multiply: Callable[[Vector], Vector], start: Vector, max_steps: int
) -> Vector:
    """Return the communalities H of one principal axis of R. multiply(x) is R x.

    The axis comes from power iteration on R + H, whose diagonal each step updates.
    """
    image, communalities = start, [0.0] * len(start)
    for _ in range(max_steps):
        length = hypot(*image)
        axis = [x / length for x in image]
        image = [y + h * x for y, h, x in zip(multiply(axis), communalities, axis)]
        variance = max(sumprod(axis, image) - 1, 0.0)
        previous, communalities = communalities, [min(variance * x * x, 1.0) for x in axis]
        if dist(previous, communalities) <= COMMUNALITY_TOLERANCE:
            break
    return communalities


def multiply_vector(matrix: Matrix, x: Vector) -> Vector:
    """Return A x."""
    return [sumprod(row, x) for row in matrix]


def compute_eigenvalues(matrix: Matrix) -> Vector:
    """Return the eigenvalues of a symmetric matrix, largest first, without its vectors."""
    diagonal, off_diagonal, _ = tridiagonalize_matrix(matrix)
    return compute_tridiagonal_eigenvalues(diagonal, off_diagonal)


def compute_thresholds(spectra: Sequence[Vector]) -> Vector:
    """Return the THRESHOLD_PERCENTILE of the first eigenvalues, of the second ones, and so on."""
    index = ceil(THRESHOLD_PERCENTILE * (len(spectra) + 1) / 100) - 1
    return [sorted(values)[index] for values in zip(*spectra)]


def count_leading_exceedances(values: Vector, thresholds: Vector) -> int:
    """Return the number of values before the first that is not above its threshold and 0."""
    count = 0
    while count < len(values) and values[count] > max(thresholds[count], 0.0):
        count += 1
    return count
