"""Limited-memory BFGS: a Newton step whose Hessian is inferred from the last few gradients.

See Nocedal and Wright, Numerical Optimization, section 7.2.
"""

from ..core.compat import TYPE_CHECKING, dot

if TYPE_CHECKING:
    from ..core.types import Vector

MAX_STORED_STEPS = 60  # Enough for the whole Hessian of a small, ill-conditioned problem.


class StepHistory:
    """The latest steps s of a minimization, each with the change y of the gradient and sᵀy."""

    def __init__(self) -> None:
        self._entries: list[tuple[Vector, Vector, float]] = []

    def add_step(self, step: Vector, old_gradient: Vector, new_gradient: Vector) -> None:
        """Record a step. One along which the function is not convex clears the history."""
        change = [new - old for old, new in zip(old_gradient, new_gradient)]
        curvature = dot(step, change)
        if curvature > 0:
            self._entries = self._entries[1 - MAX_STORED_STEPS :] + [(step, change, curvature)]
        else:
            self._entries = []

    def compute_step(self, gradient: Vector, diagonal: Vector) -> Vector:
        """Return -H⁻¹ gradient, where H is the positive `diagonal` updated to give H s = y."""
        step = [-g for g in gradient]
        weights = []
        for s, y, curvature in reversed(self._entries):
            weight = dot(s, step) / curvature
            step = [x - weight * t for x, t in zip(step, y)]
            weights.append(weight)
        step = [x / h for x, h in zip(step, diagonal)]
        for s, y, curvature in self._entries:
            weight = weights.pop() - dot(y, step) / curvature
            step = [x + weight * t for x, t in zip(step, s)]
        return step
