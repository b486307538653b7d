"""The best of several starts. Every rotation criterion has local optima.

Only the first start, and any that beats the best so far, is converged to rounding. The others
are only screened: they stop at a loose tolerance, which takes a fraction of the time.
"""

from math import cos, pi, sin, sqrt

from ..core.compat import TYPE_CHECKING, dot, hypot
from ..core.errors import ConvergenceError
from ..core.floats import EPS
from ..linalg.conventions import argsort_descending, get_leading_sign
from ..linalg.eigen import eigen
from ..linalg.givens import rotate_vectors
from ..linalg.vectors import make_coordinate_vector, multiply_matrices

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from ..core.types import Matrix
    from .problem import RotationProblem

SCREENING_ERROR = 3e-3  # A relative difference in loss that a loose tolerance can account for.
MIN_RESTARTS = 5
MAX_DEFAULT_RESTARTS = 20
MAX_EXTENDED_FACTORS = 20  # With more factors, starts are slow and nearly always differ.
MAX_MINOR_RATIO = 0.05  # An axis dominates if all the others have less of its variance than this.


class Optimum:
    """A k x k `rotation`, and the `loss` there, of which less is better.

    `magnitude` is what a difference in loss is measured against.
    """

    def __init__(self, rotation: Matrix, loss: float, magnitude: float) -> None:
        self.rotation = rotation
        self.loss = loss
        self.magnitude = magnitude


def find_best_optimum(
    first: Optimum,
    optimize: Callable[[Matrix, float], Optimum],
    screening_tolerance: float,
    problem: RotationProblem,
    min_restarts: int = MIN_RESTARTS,
    is_oblique: bool = False,
) -> Optimum:
    """Return the best of `first` and the optima reached from `problem.restarts` random starts.

    Of equal optima, the earliest is kept, so that rounding errors decide nothing. If `restarts`
    is None, the search ends after `min_restarts` starts if all have reached the same loss or
    there are many factors, and otherwise after MAX_DEFAULT_RESTARTS.

    If one principal axis dominates, optima differ only by the small factors, so the screening is
    finer. An oblique optimum then either divides that axis among the factors, as `first` may, or
    keeps it as a general factor. Random starts seldom reach the second kind, so they begin there.

    Args:
        optimize: takes a start and a tolerance, which is 0 for full convergence.
    """
    best = first
    restart_count = min_restarts if problem.restarts is None else problem.restarts
    may_extend = problem.restarts is None and len(problem.loadings) <= MAX_EXTENDED_FACTORS
    starts = generate_starts(problem.loadings, problem.seed)
    axes, minor_ratio = find_principal_axes(problem.loadings)
    if minor_ratio < MAX_MINOR_RATIO and len(axes) > 1:
        screening_tolerance *= sqrt(minor_ratio)
        if is_oblique:
            starts = generate_minor_starts(problem.loadings, axes, problem.seed)
            may_extend = False
    for index, start in enumerate(starts):
        if index == restart_count:
            break
        try:
            candidate = optimize(start, screening_tolerance)
            is_different = abs(candidate.loss - best.loss) > SCREENING_ERROR * best.magnitude
            if candidate.loss < best.loss - sqrt(EPS) * best.magnitude:
                best = optimize(candidate.rotation, 0.0)
        except ConvergenceError:  # This start leads to no optimum. The best so far is still one.
            is_different = True
        if is_different and may_extend:
            restart_count = MAX_DEFAULT_RESTARTS
    return best


def generate_starts(factors: Matrix, seed: int) -> Iterator[Matrix]:
    """Yield pseudorandom orthogonal k x k matrices, the same on every platform.

    They act on the factors sorted by length and with fixed signs, so the rotated factors do not
    depend on the order or the signs in which the factors were given.
    """
    count = len(factors)
    order = argsort_descending([hypot(*factor) for factor in factors])
    sorting = [make_coordinate_vector(count, i, get_leading_sign(factors[i])) for i in order]
    while True:
        start = [row[:] for row in sorting]
        for i, j in list_pairs(count):
            seed = (1664525 * seed + 1013904223) % 2**32  # A linear congruential generator.
            angle = (seed >> 16) * pi / 2**15
            rotate_vectors(start[i], start[j], cos(angle), sin(angle))
        yield start


def find_principal_axes(factors: Matrix) -> tuple[Matrix, float]:
    """Return the rotation to principal axes, and the others' variance relative to the first's."""
    variances, axes = eigen([[dot(a, b) for b in factors] for a in factors], "qr")
    return axes, max(sum(variances[1:]), 0.0) / variances[0] if variances[0] else 0.0


def generate_minor_starts(factors: Matrix, axes: Matrix, seed: int) -> Iterator[Matrix]:
    """Yield starts that keep the first of the principal `axes`, and mix the others."""
    for start in generate_starts(multiply_matrices(axes[1:], factors), seed):
        yield axes[:1] + multiply_matrices(start, axes[1:])


def list_pairs(count: int) -> list[tuple[int, int]]:
    """Return every (i, j) with i < j < count."""
    return [(i, j) for i in range(count) for j in range(i + 1, count)]
