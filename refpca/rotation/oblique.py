"""Oblique rotation: minimize a criterion Q(L) of the pattern L = T A, for any invertible T.

The factors have the correlation matrix Φ = (T Tᵀ)⁻¹, so T's rows are scaled to give Φ a unit
diagonal. A step adds Eᵢⱼ times factor j to factor i, and then restores that scaling. With
Gᵢⱼ = Σ over the variables of ∂Q/∂Lᵢ · Lⱼ, its effect to first order is

    ∂Q/∂Eᵢⱼ = Gᵢⱼ - Φᵢⱼ Gⱼⱼ.

The steps are quasi-Newton steps, which usually converge to rounding in tens of iterations. Each is
applied as a Cayley transform, I + E + E²/2 + ..., so that a skew-symmetric E is a pure rotation.
"""

from math import sqrt

from ..core.compat import TYPE_CHECKING, dot, hypot
from ..core.errors import ConvergenceError
from ..core.floats import EPS
from ..linalg.inversion import invert_matrix
from ..linalg.vectors import multiply_matrices
from ..optimize.quasi_newton import StepHistory
from .cayley import compute_cayley_transform
from .starts import Optimum

if TYPE_CHECKING:
    from collections.abc import Callable

    from ..core.types import Matrix, Vector

    Criterion = Callable[[Matrix], tuple[float, Matrix]]  # See criteria.py.

MAX_ITERATIONS = 5000
MAX_STALLED_ITERATIONS = 20  # Without progress in the value or the gradient: rounding is reached.
SCREENING_STEP = 0.003  # The tolerance at which starts are compared.
MAX_STEP = 0.9  # Of Σⱼ |Eᵢⱼ|. Below 2, the Cayley transform is invertible.
MIN_DECREASE = 1e-4  # Armijo's constant: the fraction of the predicted decrease that is required.


class Iterate(Optimum):
    """The criterion and its derivatives at one rotation, whose rows are first rescaled.

    Attributes:
        gradient: ∂Q/∂E, flattened by rows.
        curvatures: positive estimates of ∂²Q/∂Eᵢⱼ², which hold the derivatives ∂Q/∂s fixed.
        step_size: the largest entry of the Newton step for those curvatures.
        rounding_error: the uncertainty of `loss`.
    """

    def __init__(self, loadings: Matrix, criterion: Criterion, unscaled: Matrix) -> None:
        rotation, correlation = scale_rotation(unscaled)
        pattern = multiply_matrices(rotation, loadings)
        squares = [[x * x for x in factor] for factor in pattern]
        loss, derivatives = criterion(squares)

        variable_lengths = list(map(hypot, *pattern))
        products = []  # G / 2, since ∂Q/∂L = 2 L ∂Q/∂s.
        sensitivity = abs(loss)  # An error of ε times a variable's length is in each loading.
        direct_curvatures = []  # Without the rescaling.
        for factor, weights in zip(pattern, derivatives):
            weighted = [w * x for w, x in zip(weights, factor)]
            products.append([dot(weighted, other) for other in pattern])
            sensitivity += dot(map(abs, weighted), variable_lengths)
            weights = list(map(abs, weights))
            direct_curvatures.append([2 * dot(weights, s) for s in squares])
        super().__init__(rotation, loss, sensitivity)
        self.rounding_error = 16 * EPS * sensitivity
        self.gradient = [
            2 * (g - correlation[i][j] * products[j][j])
            for i, row in enumerate(products)
            for j, g in enumerate(row)
        ]
        self.curvatures = [  # The rescaling lengthens factor j by (1 - Φᵢⱼ²) Eᵢⱼ² / 2.
            h + 2 * abs(products[j][j]) * max(1 - correlation[i][j] ** 2, 0.0) or 1.0
            for i, row in enumerate(direct_curvatures)
            for j, h in enumerate(row)
        ]
        self.step_size = max([abs(g) / h for g, h in zip(self.gradient, self.curvatures)])


def minimize_criterion(
    loadings: Matrix, criterion: Criterion, start: Matrix, tolerance: float
) -> Optimum:
    """Descend from the rotation `start`, until the step is below `tolerance` or rounding errors."""
    current = Iterate(loadings, criterion, start)
    history = StepHistory()
    best_step_size = current.step_size
    stall_count = 0
    for _ in range(MAX_ITERATIONS):
        is_stalled = stall_count >= MAX_STALLED_ITERATIONS
        if current.step_size <= max(tolerance, sqrt(EPS) if is_stalled else 8 * EPS):
            return current
        step = history.compute_step(current.gradient, current.curvatures)
        step, updated = search_line(loadings, criterion, current, step)
        history.add_step(step, current.gradient, updated.gradient)

        has_decreased = updated.loss < current.loss - current.rounding_error
        if has_decreased or updated.step_size < best_step_size:
            best_step_size = updated.step_size
            stall_count = 0
        else:
            stall_count += 1
        current = updated
    raise ConvergenceError("The oblique rotation", f"MAX_ITERATIONS={MAX_ITERATIONS} iterations")


def search_line(
    loadings: Matrix, criterion: Criterion, current: Iterate, step: Vector
) -> tuple[Vector, Iterate]:
    """Halve the step until it lowers the criterion enough, and return it with the new iterate."""
    count = len(loadings)
    row_sums = [sum(map(abs, step[i * count : (i + 1) * count])) for i in range(count)]
    length = MAX_STEP / max(MAX_STEP, max(row_sums))
    while length > EPS:
        scaled_step = [length * e for e in step]
        update = compute_cayley_transform(
            [scaled_step[i * count : (i + 1) * count] for i in range(count)]
        )
        # Near the minimum a decrease is lost in rounding errors, and only the gradient guides.
        required_loss = current.loss + MIN_DECREASE * dot(scaled_step, current.gradient)
        updated = Iterate(loadings, criterion, multiply_matrices(update, current.rotation))
        if updated.loss <= required_loss + current.rounding_error:
            return scaled_step, updated
        length /= 2
    return [0.0] * len(step), current


def scale_rotation(unscaled: Matrix) -> tuple[Matrix, Matrix]:
    """Return T with its rows scaled so that Φ = (T Tᵀ)⁻¹ has a unit diagonal, and Φ."""
    try:
        columns = list(zip(*invert_matrix(unscaled)))
    except ZeroDivisionError:
        raise CollapsedFactorsError()
    lengths = [hypot(*column) for column in columns]
    axes = [[x / length for x in column] for column, length in zip(columns, lengths)]
    rotation = [[length * t for t in row] for row, length in zip(unscaled, lengths)]
    if max([max(map(abs, row)) for row in rotation]) > 1 / sqrt(EPS):
        raise CollapsedFactorsError()
    return rotation, [[1.0 if a is b else dot(a, b) for b in axes] for a in axes]


class CollapsedFactorsError(ConvergenceError):
    """An oblique rotation tends to linearly dependent factors, so it has no solution."""

    def __init__(self) -> None:
        super().__init__("The oblique rotation", "the set of linearly independent factors")

    def __str__(self) -> str:
        return (
            "the oblique rotation makes the factors linearly dependent: use fewer factors, an "
            + "orthogonal method, or a smaller gamma or power"
        )

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), ()
