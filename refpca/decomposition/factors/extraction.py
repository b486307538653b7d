"""Fitting R ≈ LᵀL + Ψ: k x p loadings L, and a diagonal matrix Ψ of uniquenesses.

For a given Ψ, the best L comes from the leading k eigenpairs of M = S⁻¹ (R - Ψ) S⁻¹, and the misfit
is a sum over the remaining eigenvalues. That leaves a function of the p uniquenesses to minimize,
by Newton's method (Jennrich and Robinson, "A Newton-Raphson algorithm for maximum likelihood factor
analysis", 1969). The two methods differ only in the diagonal matrix S and in that sum.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import exp, log, log1p, sqrt, sumprod

from ...core.errors import ConvergenceError, DataError
from ...core.floats import EPS
from ...core.types import Matrix, Vector
from ...linalg.conventions import argsort_descending
from ...linalg.definiteness import has_eigenvalues_above
from ...linalg.tridiagonal_qr import solve_by_tridiagonal_qr
from ...linalg.vectors import select_submatrix
from ...optimize.bounded_newton import Evaluation, minimize_above_bound
from ...stats.sums import build_symmetric_matrix

MIN_LIKELIHOOD_UNIQUENESS = 0.005  # As in R's factanal. The likelihood may have no maximum above 0.
COMPETING_FACTOR_RATIO = 0.1
MAX_ALWAYS_RESTARTED_VARIABLES = 20  # With so few, local minima are likeliest and starts are cheap.
START_SPREAD = 0.6  # Further starts lie up to this fraction below the upper bounds.
START_PRIMES = (2, 3, 5, 7, 11)  # One for each scattered start.
MAX_HEYWOOD_STARTS = 12
HEYWOOD_START_RATIO = 0.05  # Of the upper bound on the uniqueness.
WARM_START_TOLERANCE = 1e-4  # One more Newton step leaves an error of about its square.


class UnidentifiedModelError(DataError):
    """The correlations do not determine as many factors as were requested."""


@dataclass(frozen=True)
class Method:
    """A measure of misfit, with the parameters x in which Newton's method minimizes it."""

    title: str
    min_uniqueness: float
    compute_parameter: Callable[[float], float]  # x, given ψ.
    compute_uniqueness: Callable[[float], float]  # ψ, given x.
    compute_scale: Callable[[float], float]  # An entry of S, given ψ.
    compute_penalty: Callable[[float], float]  # What a remaining eigenvalue adds to the misfit.
    compute_rate: Callable[[float], float]  # How fast an eigenvalue falls if every x rises at 1.


EXTRACTION_METHODS = {
    # For normal samples and Σ = LᵀL + Ψ, the misfit is log det Σ - log det R + trace(Σ⁻¹ R) - p.
    "maximum_likelihood": Method(
        "maximum likelihood",
        MIN_LIKELIHOOD_UNIQUENESS,
        compute_parameter=log,
        compute_uniqueness=exp,
        compute_scale=sqrt,
        compute_penalty=lambda value: value - log1p(value),
        compute_rate=lambda value: 1 + value,
    ),
    # Least squares on the correlations. Its minimum is the limit of the textbook iteration, which
    # puts the communalities on R's diagonal, takes the principal axes, and repeats.
    "principal_axis": Method(
        "principal axes",
        min_uniqueness=0.0,
        compute_parameter=lambda psi: psi,
        compute_uniqueness=lambda x: x,
        compute_scale=lambda psi: 1.0,
        compute_penalty=lambda value: value * value / 2,
        compute_rate=lambda value: 1.0,
    ),
}


class Misfit(Evaluation):
    """The misfit `loss` at the parameters x, with its derivatives.

    Attributes:
        uniquenesses: the p values ψ.
        heywood_variables: the indices of those at their lower bound.
        values, vectors: the eigenpairs of M, largest first.
        factor_count: how many of those are factors. Only a positive value can be one.
    """

    def __init__(self, method: Method, correlation: Matrix, n_factors: int, x: Vector) -> None:
        self.method = method
        minimum = method.min_uniqueness
        bound = method.compute_parameter(minimum)
        self.uniquenesses = [method.compute_uniqueness(t) if t > bound else minimum for t in x]
        self.heywood_variables = [j for j, t in enumerate(x) if t == bound]
        self._scales = scales = list(map(method.compute_scale, self.uniquenesses))
        reduced = replace_diagonal(correlation, [1 - psi for psi in self.uniquenesses])
        m = [[r / (si * sj) for r, sj in zip(row, scales)] for row, si in zip(reduced, scales)]
        self.values, self.vectors = zip(*sorted(zip(*solve_by_tridiagonal_qr(m)), reverse=True))
        self.factor_count = len([value for value in self.values[:n_factors] if value > 0])
        self._residual_values = residuals = self.values[self.factor_count :]
        self._residual_rows = list(zip(*self.vectors[self.factor_count :]))

        loss = sum(map(method.compute_penalty, residuals))
        gradient = [-sumprod(residuals, [w * w for w in row]) for row in self._residual_rows]
        # Each eigenvalue has an error of ε times the largest, which the penalty's slope multiplies.
        slopes = [abs(value) / method.compute_rate(value) for value in residuals]
        value_error = 8 * EPS * (1 + abs(self.values[0]))
        super().__init__(x, loss, gradient, value_error * (len(x) + sum(slopes)))

    def compute_hessian(self) -> Matrix:
        """Return the second derivatives, which follow from first-order perturbation of M.

        Over the factors' eigenpairs (λ, v) and the remaining ones (μ, w), entry (i, j) is

            δᵢⱼ Σ rate(μ) wᵢ² - ΣΣ vᵢ vⱼ wᵢ wⱼ (λ rate(μ) + μ rate(λ)) / (λ - μ).
        """
        residuals, rows, rate = self._residual_values, self._residual_rows, self.method.compute_rate
        rates = list(map(rate, residuals))
        lower = [[0.0] * i + [sumprod(rates, [w * w for w in row])] for i, row in enumerate(rows)]
        for value, v in zip(self.values[: self.factor_count], self.vectors):
            weights = [
                (value * rate(mu) + mu * rate(value)) / max(value - mu, sqrt(EPS))
                for mu in residuals
            ]
            for i, row in enumerate(rows):
                weighted = [v[i] * weight * w for weight, w in zip(weights, row)]
                terms = zip(lower[i], v, rows)
                lower[i] = [h - vj * sumprod(weighted, other) for h, vj, other in terms]
        return build_symmetric_matrix(lambda i, j: lower[i][j], len(lower))

    def compute_loadings(self) -> Matrix:
        """Return the best loadings for these uniquenesses."""
        return [
            [sqrt(value) * s * w for s, w in zip(self._scales, vector)]
            for value, vector in zip(self.values[: self.factor_count], self.vectors)
        ]


def extract_factors(
    method: Method,
    correlation: Matrix,
    unexplained: Vector,
    n_factors: int,
    only_start: Vector | None = None,
) -> Misfit:
    """Return the least misfit that any start reaches, with no uniqueness below its bound.

    `unexplained` holds an upper bound on each uniqueness, below which the starts lie.
    `only_start` replaces them: the uniquenesses of a similar matrix, such as a resample's source.

    Raises:
        UnidentifiedModelError: if nearby loadings fit equally well.
        ConvergenceError: if the iteration reaches its limit.
    """
    bound = method.compute_parameter(method.min_uniqueness)
    tolerance = WARM_START_TOLERANCE if only_start else 0.0
    evaluate = partial(Misfit, method, correlation, n_factors)
    minima: list[Misfit] = []

    def minimize_misfit(uniquenesses: Vector) -> Misfit:
        start = list(map(method.compute_parameter, uniquenesses))
        minimum = minimize_above_bound(evaluate, start, bound, tolerance, minima)
        if minimum not in minima:
            minima.append(minimum)
        return minimum

    first_start = only_start or [(1 - n_factors / (2 * len(unexplained))) * u for u in unexplained]
    best = minimize_misfit(first_start)

    # Local minima arise if a uniqueness is at its bound, or another factor competes with the last.
    has_competitor = best.values[n_factors] > COMPETING_FACTOR_RATIO * best.values[n_factors - 1]
    is_small = len(unexplained) <= MAX_ALWAYS_RESTARTED_VARIABLES
    if not only_start and (best.heywood_variables or has_competitor or is_small):
        for start in [*generate_starts(unexplained), *generate_heywood_starts(first_start, best)]:
            with suppress(ConvergenceError):  # If a start leads to no minimum, `best` is still one.
                candidate = minimize_misfit(start)
                if candidate.loss < best.loss - 4 * best.rounding_error:
                    best = candidate

    hessian = best.compute_hessian()
    free_indices = [j for j, x in enumerate(best.x) if x > bound]
    is_unique = has_eigenvalues_above(select_submatrix(hessian, free_indices), sqrt(EPS))
    if not is_unique or best.values[n_factors - 1] < sqrt(EPS):
        reason = f"the correlations do not determine n_factors={n_factors} factors, since "
        raise UnidentifiedModelError("", reason + "different loadings fit them equally well")
    return best


def generate_starts(upper_bounds: Vector) -> Iterator[Vector]:
    """Yield scattered uniquenesses below their bounds, whatever the order of the variables."""
    order = argsort_descending(upper_bounds)
    for prime in START_PRIMES:  # The multiples of √prime, modulo 1, fill [0, 1) evenly.
        start = upper_bounds[:]
        for rank, j in enumerate(order):
            start[j] *= 1 - START_SPREAD * ((rank + 1) * sqrt(prime) % 1)
        yield start


def generate_heywood_starts(first_start: Vector, misfit: Misfit) -> Iterator[Vector]:
    """Yield starts at which one uniqueness is small, so that a factor fits that variable alone.

    The variables with the most weight in the last factor and its competitor come first.
    """
    competitors = misfit.vectors[max(misfit.factor_count - 1, 0) : misfit.factor_count + 1]
    weights = [sumprod(entries, entries) for entries in zip(*competitors)]
    for j in argsort_descending(weights)[:MAX_HEYWOOD_STARTS]:
        start = first_start[:]
        start[j] *= HEYWOOD_START_RATIO
        yield start


def replace_diagonal(matrix: Matrix, diagonal: Vector) -> Matrix:
    """Return a copy of the matrix with the given diagonal."""
    return [row[:j] + [diagonal[j]] + row[j + 1 :] for j, row in enumerate(matrix)]
