"""Minimizing ‖S - C F‖ over C ≥ 0 and F ≥ 0, by variable projection.

Idea: for given factors F, the best coefficients C come from one small least-squares problem for
each sample. So the misfit is a function of F alone, which Levenberg and Marquardt's damped
Gauss-Newton steps minimize. Each step foresees how C will follow F. Updating C and F in turn does
not, and needs tens of times as many steps. See Golub and Pereyra (1973), and Kaufman (1975).
"""

from collections.abc import Iterable
from itertools import chain
from math import hypot, sqrt, sumprod

from ...core.errors import ConvergenceError
from ...core.floats import EPS
from ...core.types import Matrix
from ...linalg.vectors import multiply_matrices, scale_to_unit_length, transpose_matrix
from ...optimize.block_pivoting import NonnegativeSolver
from ...stats.sums import build_symmetric_matrix

MAX_STEPS = 20_000  # Tens are usual.
STALL_STEPS = 100
MAX_STEP_PIVOTS = 30  # A step that needs more is retried with more damping.
MIN_DAMPING = sqrt(EPS)  # It keeps rounding errors from moving F where the misfit is constant.
SAFE_DAMPING = 4.0  # With a damping above 1, only rounding errors can make a step fail.
DAMPING_DECREASE = 5
DAMPING_INCREASE = 4


class NonnegativeFit:
    """The best non-negative coefficients of samples, for given factors.

    Attributes:
        samples: n x p.
        factors: k x p, each scaled to unit length.
        coefficients: n x k.
        supports: for each sample, the indices of its positive coefficients.
        residuals: n x p, S - C F.
        distances: the norm of each residual.
        misfit: the norm of them all.
    """

    def __init__(
        self, samples: Matrix, factors: Matrix, supports: list[tuple[int, ...]] | None = None
    ) -> None:
        """`supports` are a guess, which only saves time."""
        self.samples = samples
        self.factors = list(map(scale_to_unit_length, factors))
        self.solver = NonnegativeSolver(_multiply_rows(self.factors, self.factors))
        guesses = supports or [tuple(range(len(factors)))] * len(samples)
        right_sides = _multiply_rows(samples, self.factors)
        self.coefficients = list(map(self.solver.minimize_quadratic, right_sides, guesses))
        self.supports = [tuple([k for k, x in enumerate(row) if x]) for row in self.coefficients]
        pairs = zip(samples, multiply_matrices(self.coefficients, self.factors))
        self.residuals = [[x - y for x, y in zip(sample, fitted)] for sample, fitted in pairs]
        self.distances = [hypot(*residual) for residual in self.residuals]
        self.misfit = hypot(*self.distances)

    def compute_complement(self, support: tuple[int, ...]) -> Matrix:
        """Return I - P, where P = Fᵀ (F Fᵀ)⁻¹ F for the factors F in `support`."""
        variables = transpose_matrix(self.factors)
        solutions = [self.solver.solve_subsystem(v, support) for v in variables]
        return [
            [(i == j) - sumprod(x, v) for j, v in enumerate(variables)]
            for i, x in enumerate(solutions)
        ]


def minimize_misfit(fit: NonnegativeFit) -> NonnegativeFit:
    """Return the fit once a step changes its misfit only by rounding errors.

    Badly scaled samples can make progress very slow. So the iteration also ends if STALL_STEPS
    steps together gain less than √ε ‖S‖.
    """
    norm = hypot(*[hypot(*sample) for sample in fit.samples])
    model = GaussNewtonModel(fit)
    damping = 1.0
    misfits = []
    for step in range(MAX_STEPS):
        misfits.append(fit.misfit)
        if step >= STALL_STEPS and misfits[step - STALL_STEPS] - fit.misfit < sqrt(EPS) * norm:
            return fit
        try:
            trial = NonnegativeFit(fit.samples, model.compute_next_factors(damping), fit.supports)
        except ArithmeticError:  # The system was too ill-conditioned.
            damping *= DAMPING_INCREASE
            continue
        if abs(trial.misfit - fit.misfit) <= 4 * EPS * norm:
            return fit
        if trial.misfit < fit.misfit:
            fit = trial
            model = GaussNewtonModel(fit)
            damping = max(damping / DAMPING_DECREASE, MIN_DAMPING)
        elif damping > SAFE_DAMPING:
            return fit
        else:
            damping *= DAMPING_INCREASE
    raise ConvergenceError("the non-negative factorization", f"MAX_STEPS={MAX_STEPS} steps")


class GaussNewtonModel:
    """A quadratic model of the squared misfit, as a function of the k·p entries of F.

    A change Δ in F moves the fit of a sample with the coefficients c by c Δ. Refitting c cancels
    the part of that in the span of the factors that the sample uses. With P the projection on that
    span, the residual r becomes r - c Δ (I - P).

    Attributes:
        descent: Cᵀ R, flattened: minus half the gradient.
        coefficient_gram: Cᵀ C.
        hessian: half the Hessian, of order k·p. Its p x p block (a, b) is Σ c[a] c[b] (I - P).
    """

    def __init__(self, fit: NonnegativeFit) -> None:
        self.factors = fit.factors
        columns = transpose_matrix(fit.coefficients)
        self.descent = list(chain(*multiply_matrices(columns, fit.residuals)))
        self.coefficient_gram = _multiply_rows(columns, columns)
        rows_by_support: dict[tuple[int, ...], Matrix] = {}  # Samples with one support share P.
        for support, row in zip(fit.supports, fit.coefficients):
            rows_by_support.setdefault(support, []).append(row)
        grams = [multiply_matrices(zip(*rows), rows) for rows in rows_by_support.values()]
        weights = _stack_matrices(grams)
        complements = _stack_matrices(map(fit.compute_complement, rows_by_support))
        lower = [
            [sumprod(w, q) for w in weights[a][: a + 1] for q in complement_row]
            for a in range(len(weights))
            for complement_row in complements
        ]
        # Rounding leaves the diagonal blocks unsymmetric, so only the lower triangle is used.
        self.hessian = build_symmetric_matrix(lambda i, j: lower[i][j], len(lower))

    def compute_next_factors(self, damping: float) -> Matrix:
        """Return the F + Δ ≥ 0 that minimizes the model plus damping·‖C Δ‖²."""
        width = len(self.factors[0])
        damped = [row[:] for row in self.hessian]
        for index, row in enumerate(damped):
            a, i = divmod(index, width)
            for b, weight in enumerate(self.coefficient_gram[a]):
                row[b * width + i] += damping * weight
        entries = list(chain(*self.factors))
        right_side = [x + sumprod(row, entries) for x, row in zip(self.descent, damped)]
        support = [i for i, x in enumerate(entries) if x]
        solver = NonnegativeSolver(damped)
        solution = solver.minimize_quadratic(right_side, support, MAX_STEP_PIVOTS)
        return [solution[start : start + width] for start in range(0, len(solution), width)]


def _stack_matrices(matrices: Iterable[Matrix]) -> list[Matrix]:
    """Return the array whose entry [i][j] lists that entry of each matrix."""
    return list(map(transpose_matrix, zip(*matrices)))


def _multiply_rows(left: Matrix, right: Matrix) -> Matrix:
    """Return left · rightᵀ."""
    return [[sumprod(x, y) for y in right] for x in left]
