"""Newton's method for a minimum whose variables all have the same lower bound.

Variables that the gradient presses against the bound are held there, and the others take a Newton
step. See Bertsekas, "Projected Newton methods for optimization problems with simple constraints"
(1982).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import dist, sqrt

from ..core.errors import ConvergenceError
from ..core.floats import EPS
from ..core.types import Matrix, Vector
from ..linalg.cholesky import CholeskySolver
from ..linalg.definiteness import has_eigenvalues_above
from ..linalg.vectors import select_submatrix

MAX_ITERATIONS = 300  # Ten or twenty are usual.
MAX_STEP = 1.0  # The variables are assumed to be of this order.
MAX_BOUND_DISTANCE = 1e-3  # A variable this near its bound may be moved to it.
APPROACH_RATIO = 0.5  # A convex step that halves the distance to a minimum is taken to reach it.


@dataclass(eq=False)
class Evaluation:
    """A function's value `loss` at x, its `gradient`, and the `rounding_error` of the loss."""

    x: Vector
    loss: float
    gradient: Vector
    rounding_error: float

    def compute_hessian(self) -> Matrix:
        """Return the matrix of second derivatives."""
        raise NotImplementedError


def minimize_above_bound[E: Evaluation](
    evaluate: Callable[[Vector], E],
    start: Vector,
    bound: float,
    tolerance: float = 0.0,
    known_minima: Sequence[E] = (),
) -> E:
    """Return the evaluation at a local minimum with every x ≥ bound, converged to rounding.

    With a `tolerance`, the last step is the one from a gradient of that size. One of the
    `known_minima` is returned as soon as a step approaches it from a higher, convex point.
    """
    current = evaluate([max(x, bound) for x in start])
    for _ in range(MAX_ITERATIONS):
        slope = max([abs(min(g, x - bound)) for x, g in zip(current.x, current.gradient)])
        step, is_convex = _compute_step(current, bound, min(slope, MAX_BOUND_DISTANCE))
        target = [max(x + s, bound) for x, s in zip(current.x, step)]
        for minimum in known_minima:
            is_approached = dist(target, minimum.x) <= APPROACH_RATIO * dist(current.x, minimum.x)
            if is_convex and is_approached and minimum.loss <= current.loss:
                return minimum
        is_last_step = slope <= max(current.rounding_error, tolerance)  # Convergence is quadratic.
        length = MAX_STEP / max(MAX_STEP, max(map(abs, step)))
        while True:
            updated = evaluate([max(x + length * s, bound) for x, s in zip(current.x, step)])
            if updated.loss <= current.loss + current.rounding_error or length < EPS:
                break
            length /= 2
        current = updated
        if is_last_step:
            return current
    raise ConvergenceError("Newton's method", f"MAX_ITERATIONS={MAX_ITERATIONS} iterations")


def _compute_step(current: Evaluation, bound: float, bound_distance: float) -> tuple[Vector, bool]:
    """Return the step, and whether the function is convex in the free variables.

    Those take a Newton step, and the others go to the bound.
    """
    step = [bound - x for x in current.x]
    free_indices = [
        j for j, g in enumerate(current.gradient) if g <= 0 or current.x[j] > bound + bound_distance
    ]
    hessian = select_submatrix(current.compute_hessian(), free_indices)
    gradient = [current.gradient[j] for j in free_indices]

    # Where the function is not convex, raising the diagonal makes the step a descent.
    shift = 0.0
    while not has_eigenvalues_above(hessian, sqrt(EPS) - 0.9 * shift):
        shift = 2 * shift or max(bound_distance, sqrt(EPS))
    solver = CholeskySolver(hessian, [row[j] + shift for j, row in enumerate(hessian)])
    for j, entry in zip(free_indices, solver.solve_system(gradient)):
        step[j] = -entry
    return step, not shift
