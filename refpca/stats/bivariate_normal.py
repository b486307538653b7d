"""Two standard normal variables with the correlation ρ: their density φ, and that of grid cells.

The derivative of P(X < h, Y < k) in ρ is φ(h, k) (Plackett's identity). At ρ = 1, X equals Y, so

    P(X < h, Y < k) = Φ(min(h, k)) - T(h, k),   where T is the integral of φ(h, k) from ρ to 1.

In a cell away from the line X = Y, the terms Φ cancel exactly. So even a cell with a probability
of 1e-100 keeps its leading digits, as the likelihood of an outlier requires.
"""

from collections.abc import Callable
from itertools import pairwise
from math import acos, cos, cosh, erfc, exp, inf, pi, sin, sinh, sqrt

from ..core.types import Matrix, Vector

QUADRATURE_STEP = 1 / 32
QUADRATURE_RANGE = range(-100, 101)  # Further nodes have weights below 1e-15.


def _compute_quadrature_node(index: int) -> tuple[float, float]:
    """Return a node in (0, 1) and its weight, of the tanh-sinh rule. They crowd at both ends."""
    s = index * QUADRATURE_STEP
    u = pi / 2 * sinh(s)
    return 1 / (1 + exp(-2 * u)), QUADRATURE_STEP * pi / 4 * cosh(s) / cosh(u) ** 2


QUADRATURE_NODES = list(map(_compute_quadrature_node, QUADRATURE_RANGE))


def compute_cell_probabilities(x_cuts: Vector, y_cuts: Vector, rho: float) -> Matrix:
    """Return the probabilities of the cells into which ascending cuts divide the plane, for ρ < 1.

    Row i is the i-th interval of X.

    >>> round(compute_cell_probabilities([0], [0], 0.5)[0][0], 12)
    0.333333333333
    """
    if rho < 0:
        mirrored = compute_cell_probabilities(x_cuts, [-k for k in reversed(y_cuts)], -rho)
        return [row[::-1] for row in mirrored]
    # With cos t for the correlation, T = ∫ exp(-(h - k)² a - h k b) dt / 2π from 0 to acos ρ.
    angle = acos(rho)
    terms = [(w, 0.5 / sin(angle * x) ** 2, 1 / (1 + cos(angle * x))) for x, w in QUADRATURE_NODES]

    def integrate_density(h: float, k: float) -> float:
        square, product = -((h - k) ** 2), h * k
        return angle / (2 * pi) * sum([w * exp(square * a - product * b) for w, a, b in terms])

    integrals = difference_corners(integrate_density, x_cuts, y_cuts)
    y_intervals = list(pairwise([-inf, *y_cuts, inf]))
    return [
        [_compute_normal_mass(max(a, c), min(b, d)) - t for (c, d), t in zip(y_intervals, row)]
        for (a, b), row in zip(pairwise([-inf, *x_cuts, inf]), integrals)
    ]


def compute_density(rho: float, h: float, k: float) -> float:
    """Return φ(h, k), for -1 < ρ < 1."""
    variance = 1 - rho * rho  # Of Y, given X.
    return exp(-(h * h + (k - rho * h) ** 2 / variance) / 2) / (2 * pi * sqrt(variance))


def compute_density_derivative(rho: float, h: float, k: float) -> float:
    """Return the derivative of φ(h, k) in ρ."""
    variance = 1 - rho * rho
    return compute_density(rho, h, k) * (rho + (h - rho * k) * (k - rho * h) / variance) / variance


def difference_corners(
    function: Callable[[float, float], float], x_cuts: Vector, y_cuts: Vector
) -> Matrix:
    """Return f(b, d) - f(a, d) - f(b, c) + f(a, c) for each cell (a, b) x (c, d). f is 0 at ±∞."""
    border = [0.0] * (len(y_cuts) + 2)
    corners = [border, *([0.0, *(function(h, k) for k in y_cuts), 0.0] for h in x_cuts), border]
    strips = [[right - left for left, right in pairwise(row)] for row in corners]
    return [[y - x for x, y in zip(lower, upper)] for lower, upper in pairwise(strips)]


def _compute_normal_mass(low: float, high: float) -> float:
    """Return P(low < X < high)."""
    return max(erfc(low / sqrt(2)) - erfc(high / sqrt(2)), 0.0) / 2
