"""The lag-1 autocorrelation ρ, from the steps between successive values (von Neumann's ratio)."""

from math import sqrt

from ..core.compat import TYPE_CHECKING, hypot

if TYPE_CHECKING:
    from ..core.types import Vector


def compute_autocorrelation(squared_step: float, variance: float) -> float:
    """Return ρ, or 0 if it is negative. For a stationary series, E step² = 2 (1 - ρ) variance."""
    return max(1 - squared_step / (2 * variance), 0.0) if variance > 0 else 0.0


def estimate_autocorrelation(series: Vector) -> float:
    """Return ρ of n values, or 0 unless it exceeds two standard errors of independent ones, 2/√n.

    >>> round(estimate_autocorrelation([1, 2, 3, 4, 5, 6]), 6), estimate_autocorrelation([1, 2, 3])
    (0.857143, 0.0)
    """
    step_norm = hypot(*[y - x for x, y in zip(series, series[1:])])
    if not step_norm:
        return 0.0
    mean = sum(series) / len(series)
    ratio = step_norm / hypot(*[x - mean for x in series])
    rho = compute_autocorrelation(ratio * ratio, 1.0)
    return rho if rho > 2 / sqrt(len(series)) else 0.0
