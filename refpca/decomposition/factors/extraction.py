"""Fitting R ≈ LᵀL + Ψ: k x p loadings L, and a diagonal matrix Ψ of uniquenesses.

For a given Ψ, the best L comes from the leading k eigenpairs of a matrix M(Ψ), and the misfit is
a sum over the remaining eigenvalues. That leaves a function of the p uniquenesses to minimize, by
Newton's method (Jennrich and Robinson, "A Newton-Raphson algorithm for maximum likelihood factor
analysis", 1969). The two methods differ only in M and in that sum.
"""

from collections.abc import Iterator
from math import exp, log, sqrt, sumprod

from ...core.errors import ConvergenceError, DataError
from ...core.floats import EPS
from ...core.types import Matrix, Vector
from ...linalg.conventions import argsort_descending
from ...linalg.definiteness import has_eigenvalues_above
from ...linalg.eigen import eigen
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
SAME_MINIMUM_RATIO = 0.1  # The relative difference of uniquenesses at which a restart is ended.
WARM_START_TOLERANCE = 1e-4  # One more Newton step leaves an error of about its square.


class UnidentifiedModelError(DataError):
    """The correlations do not determine as many factors as were requested."""


class PrincipalAxis:
    """Least squares on the correlations: M = R - Ψ, and the parameters x are the uniquenesses.

    Its minimum is the limit of the textbook iteration, which puts the communalities on R's
    diagonal, takes the principal axes, and repeats.
    """

    baseline = 0.0  # The remaining eigenvalues of M after a perfect fit.
    min_uniqueness = 0.0

    def compute_parameter(self, uniqueness: float) -> float:
        """Return x for a uniqueness ψ."""
        return uniqueness

    def compute_uniqueness(self, x: float) -> float:
        """Return ψ for a parameter x."""
        return x

    def build_matrix(self, correlation: Matrix, uniquenesses: Vector) -> tuple[Matrix, Vector]:
        """Return M, and what each variable is divided by in it."""
        reduced = replace_diagonal(correlation, [1 - psi for psi in uniquenesses])
        return reduced, [1.0] * len(reduced)

    def compute_penalty(self, value: float) -> float:
        """Return what a remaining eigenvalue adds to the misfit."""
        return value * value / 2

    def get_rate(self, value: float) -> float:
        """Return how fast an eigenvalue falls when every x rises at the rate 1."""
        return 1.0


class MaximumLikelihood:
    """The likelihood of normal samples: M = Ψ^-½ R Ψ^-½, and x = log ψ.

    The misfit equals log det Σ - log det R + trace(Σ⁻¹ R) - p, for Σ = LᵀL + Ψ.
    """

    baseline = 1.0
    min_uniqueness = MIN_LIKELIHOOD_UNIQUENESS

    def compute_parameter(self, uniqueness: float) -> float:
        """Return x for a uniqueness ψ."""
        return log(uniqueness)

    def compute_uniqueness(self, x: float) -> float:
        """Return ψ for a parameter x."""
        return exp(x)

    def build_matrix(self, correlation: Matrix, uniquenesses: Vector) -> tuple[Matrix, Vector]:
        """Return M, and what each variable is divided by in it."""
        scales = list(map(sqrt, uniquenesses))
        rows = zip(correlation, scales)
        return [[r / (si * sj) for r, sj in zip(row, scales)] for row, si in rows], scales

    def compute_penalty(self, value: float) -> float:
        """Return what a remaining eigenvalue adds to the misfit."""
        return value - 1 - log(value)

    def get_rate(self, value: float) -> float:
        """Return how fast an eigenvalue falls when every x rises at the rate 1."""
        return value


type Method = PrincipalAxis | MaximumLikelihood

EXTRACTION_METHODS: dict[str, Method] = {
    "maximum_likelihood": MaximumLikelihood(),
    "principal_axis": PrincipalAxis(),
}


class Misfit(Evaluation):
    """The misfit `loss` at the parameters x, with its derivatives.

    Attributes:
        uniquenesses: the p values ψ.
        values, vectors: the eigenpairs of M, largest first.
        factor_count: how many of those are factors. A value at or below the baseline is none.
    """

    def __init__(self, method: Method, correlation: Matrix, n_factors: int, x: Vector) -> None:
        self.method = method
        self.uniquenesses = list(map(method.compute_uniqueness, x))
        matrix, self._scales = method.build_matrix(correlation, self.uniquenesses)
        self.values, self.vectors = eigen(matrix, "qr")
        self.factor_count = len([v for v in self.values[:n_factors] if v > method.baseline])
        self._residual_values = self.values[self.factor_count :]
        self._residual_rows = list(zip(*self.vectors[self.factor_count :]))

        loss = sum(map(method.compute_penalty, self._residual_values))
        excesses = [value - method.baseline for value in self._residual_values]
        gradient = [-sumprod(excesses, [w * w for w in row]) for row in self._residual_rows]
        # Each eigenvalue has an error of ε times the largest, which the penalty's slope multiplies.
        slopes = [abs(e) / method.get_rate(v) for e, v in zip(excesses, self._residual_values)]
        value_error = 8 * EPS * max(self.values[0], 1.0)
        super().__init__(x, loss, gradient, value_error * (len(x) + sum(slopes)))

    def compute_hessian(self) -> Matrix:
        """Return the second derivatives, which follow from first-order perturbation of M."""
        method = self.method
        projector = self._combine_residual_vectors([1.0] * len(self._residual_values))
        weighted = self._combine_residual_vectors(list(map(method.get_rate, self._residual_values)))
        hessian = [[a * b for a, b in zip(*rows)] for rows in zip(projector, weighted)]
        for value, vector in zip(self.values[: self.factor_count], self.vectors):
            weights = [
                (method.baseline - other)
                * (method.get_rate(value) + method.get_rate(other))
                / max(value - other, sqrt(EPS))
                for other in self._residual_values
            ]
            coupling = self._combine_residual_vectors(weights)
            hessian = [
                [h + vi * vj * c for h, vj, c in zip(row, vector, coupling_row)]
                for row, vi, coupling_row in zip(hessian, vector, coupling)
            ]
        return build_symmetric_matrix(lambda i, j: hessian[i][j], len(hessian))

    def _combine_residual_vectors(self, weights: Vector) -> Matrix:
        """Return the lower triangle of Σ weight · w wᵀ, over the eigenvectors w of no factor."""
        triangle = []
        for i, row in enumerate(self._residual_rows):
            weighted = [weight * w for weight, w in zip(weights, row)]
            triangle.append([sumprod(weighted, other) for other in self._residual_rows[: i + 1]])
        return triangle

    def is_approached_by(self, other: Misfit) -> bool:
        """Return whether an iterate is no better, and so near that it would converge to this."""
        pairs = zip(other.uniquenesses, self.uniquenesses)
        is_near = all(abs(x - psi) <= SAME_MINIMUM_RATIO * psi for x, psi in pairs)
        return is_near and other.loss >= self.loss

    def compute_loadings(self) -> Matrix:
        """Return the best loadings for these uniquenesses."""
        return [
            [sqrt(value - self.method.baseline) * s * w for s, w in zip(self._scales, vector)]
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

    def minimize_misfit(uniquenesses: Vector, known: Misfit | None = None) -> Misfit:
        start = list(map(method.compute_parameter, uniquenesses))
        return minimize_above_bound(
            lambda x: Misfit(method, correlation, n_factors, x),
            start,
            bound,
            tolerance,
            known.is_approached_by if known else None,
        )

    first_start = only_start or [(1 - n_factors / (2 * len(unexplained))) * u for u in unexplained]
    best = minimize_misfit(first_start)

    # Local minima arise if a uniqueness is at its bound, or another factor competes with the last.
    last_excess, next_excess = [
        v - method.baseline for v in best.values[n_factors - 1 : n_factors + 1]
    ]
    has_competitor = next_excess > COMPETING_FACTOR_RATIO * last_excess
    is_small = len(unexplained) <= MAX_ALWAYS_RESTARTED_VARIABLES
    if not only_start and (bound in best.x or has_competitor or is_small):
        starts = list(generate_starts(unexplained))
        for start in starts + list(generate_heywood_starts(first_start, best)):
            try:
                candidate = minimize_misfit(start, best)
            except ConvergenceError:  # This start leads to no minimum. The best so far is one.
                continue
            if candidate.loss < best.loss - 4 * best.rounding_error:
                best = candidate

    hessian = best.compute_hessian()
    free_indices = [j for j, x in enumerate(best.x) if x > bound]
    is_unique = has_eigenvalues_above(select_submatrix(hessian, free_indices), sqrt(EPS))
    if not is_unique or best.values[n_factors - 1] < method.baseline + sqrt(EPS):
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
