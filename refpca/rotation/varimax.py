"""Varimax: rotate factors until each has a few large entries and many small ones.

The criterion is the variance of a factor's squared entries, summed over the factors. For two
factors it is a sinusoid in four times the angle, so the best angle has a closed form. We rotate
each pair by its best angle, and sweep until no pair moves (Menke, lecture 20).

A variance is mean(s²) - mean(s)². Weighting the second term by γ gives the *orthomax* family, and
changes one term of the angle's formula. Varimax has γ = 1.
"""

__lazy_modules__ = ["refpca.rotation.orthomax_newton"]

from math import atan2, cos, pi, sin, sqrt

from ..core.compat import TYPE_CHECKING, dot
from ..core.errors import ConvergenceError
from ..core.floats import EPS
from ..linalg.givens import rotate_vectors
from ..linalg.vectors import make_identity, multiply_matrices
from .orthomax_newton import generate_newton_rotations
from .problem import RotationProblem
from .result import RotationResult
from .starts import Optimum, find_best_optimum, list_pairs

if TYPE_CHECKING:
    from ..core.types import Matrix, StepObserver, TableLike, Vector

MAX_SWEEPS = 20000  # Tens are usual.
SCREENING_ANGLE = 0.02  # The tolerance, in radians, at which starts are compared.

# If pairs still move after several sweeps, each angle is multiplied by OVER_RELAXATION, which
# saves up to 60% of the sweeps. A sinusoid is symmetric, so any multiplier below 2 still ascends.
PLAIN_SWEEPS = 10
SLOW_CONVERGENCE_ANGLE = 1e-3
OVER_RELAXATION = 1.4


def varimax(
    factors: TableLike,
    normalize: bool = True,
    restarts: int | None = None,
    seed: int = 0,
    *,
    watch: StepObserver = None,
) -> RotationResult:
    """Return k factors of p entries, rotated to the maximum of the Varimax criterion.

    The other arguments and the errors are those of `rotate_factors`.

    Args:
        watch: called with each step of the first start: ("start", factors, e), where the
            criterion in the caller's units is 2^e times that of these factors, and then
            ("turn", i, j, angle, factors) after each rotation of a pair.

    >>> result = varimax([[0.5, 0.5, 0.5, 0.5], [0.5, -0.5, 0.5, -0.5]])
    >>> [round(x, 4) for x in result.factors[0]], round(result.criterion, 12)
    ([0.7071, 0.0, 0.7071, 0.0], 0.5)
    """
    return rotate_orthomax(RotationProblem(factors, normalize, restarts, seed), 1.0, watch)


def rotate_orthomax(
    problem: RotationProblem, gamma: float, watch: StepObserver = None
) -> RotationResult:
    """Return the orthogonal rotation with the largest criterion that any start reaches."""
    loadings = problem.loadings
    exponent = 4 * problem.loading_exponent
    if watch:
        watch("start", loadings, exponent)
    best = maximize_criterion(loadings, gamma, make_identity(len(loadings)), 0.0, watch)
    if len(loadings) > 2:  # The closed form for two factors is the global maximum.
        best = find_best_optimum(
            best,
            lambda start, tolerance: maximize_criterion(loadings, gamma, start, tolerance),
            SCREENING_ANGLE,
            problem,
        )
    rotated = problem.transform_factors(best.rotation)
    return RotationResult(rotated, best.rotation, -best.loss, exponent)


def maximize_criterion(
    loadings: Matrix,
    gamma: float,
    start: Matrix,
    tolerance: float,
    watch: StepObserver = None,
    eps: float = EPS,
) -> Optimum:
    """Sweep from the rotation `start` until no pair's best angle exceeds `tolerance`."""
    rotation = [row[:] for row in start]
    factors = multiply_matrices(rotation, loadings)
    pairs = list_pairs(len(factors))
    relaxation = 1.0
    # Sweeps converge linearly. Newton steps join them once they have cost about as much as one.
    newton_sweep = 2 * PLAIN_SWEEPS + len(pairs) ** 2 // len(factors[0])
    for sweep in range(1, MAX_SWEEPS + 1):
        if sweep > newton_sweep:
            relaxation = 1.0
            step = find_newton_rotation(factors, gamma)
            factors, rotation = multiply_matrices(step, factors), multiply_matrices(step, rotation)
        largest_angle = 0.0
        for i, j in pairs:
            angle = compute_best_angle(factors[i], factors[j], gamma, eps=eps)
            if abs(angle) > tolerance:
                largest_angle = max(largest_angle, abs(angle))
                angle *= relaxation
                c, s = cos(angle), sin(angle)
                rotate_vectors(factors[i], factors[j], c, s)
                rotate_vectors(rotation[i], rotation[j], c, s)
                if watch:
                    watch("turn", i, j, angle, factors)
        if not largest_angle:
            loss = -compute_criterion(factors, gamma)
            return Optimum(rotation, loss, compute_criterion(factors, 0.0))
        if sweep == PLAIN_SWEEPS and largest_angle > SLOW_CONVERGENCE_ANGLE:
            relaxation = OVER_RELAXATION
    raise ConvergenceError("The orthomax rotation", f"MAX_SWEEPS={MAX_SWEEPS} sweeps")


def find_newton_rotation(factors: Matrix, gamma: float) -> Matrix:
    """Return the least damped Newton rotation that does not lower the criterion, or I."""
    rounding_error = 16 * EPS * max(gamma, 1.0) * compute_criterion(factors, 0.0)
    required_value = compute_criterion(factors, gamma) - rounding_error
    for rotation in generate_newton_rotations(factors, gamma):
        if compute_criterion(multiply_matrices(rotation, factors), gamma) >= required_value:
            return rotation
    return make_identity(len(factors))


def compute_criterion(factors: Matrix, gamma: float = 1.0) -> float:
    """Return the sum over the factors of mean(s²) - γ mean(s)², where s are the squared entries."""
    total = 0.0
    for factor in factors:
        mean = dot(factor, factor) / len(factor)
        deviations = [x * x - mean for x in factor]
        total += dot(deviations, deviations) / len(factor) + (1 - gamma) * mean * mean
    return total


def compute_best_angle(
    s: Vector, t: Vector, gamma: float = 1.0, watch: StepObserver = None, eps: float = EPS
) -> float:
    """Return the angle that maximizes the criterion of the pair (s, t).

    It is 0 at a maximum, up to relative errors of `eps` in the entries.
    """
    n = len(s)
    u = [x * x - y * y for x, y in zip(s, t)]
    v = [2.0 * x * y for x, y in zip(s, t)]
    sum_u, sum_v = sum(u), sum(v)
    uu, uv, vv = dot(u, u), dot(u, v), dot(v, v)
    sine = 2 * (n * uv - gamma * sum_u * sum_v)
    cosine = n * (uu - vv) - gamma * (sum_u * sum_u - sum_v * sum_v)
    if watch:
        watch("sums", u, v, [sum_u, sum_v, uv, uu - vv], sine, cosine)

    rounding_error = 4 * sqrt(n) * eps * max(gamma, 1.0) * n * (uu + vv)
    if abs(sine) <= rounding_error:  # A stationary point: a maximum, or a minimum π/4 from one.
        return pi / 4 if cosine < -rounding_error else 0.0
    return atan2(sine, cosine) / 4  # A plain arctangent cannot tell a maximum from a minimum.
