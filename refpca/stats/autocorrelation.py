"""Whether the rows behind a scatter were too correlated in time to count as independent."""

from math import dist, hypot, inf, sqrt

from ..core.types import Vector
from ..exact.rounding import round_sqrt_ratio
from .scatter import ColumnScatter, Scatter, SumScatter
from .serial_correlation import compute_autocorrelation
from .steps import Steps, measure_steps

MIN_STEP_COUNT = 20  # Fewer cannot tell correlated rows from independent ones.
STRONG_AUTOCORRELATION = 0.7
MAX_COLUMN_COUNT = 128  # Of a wide table, an evenly spaced sample of at most this size is measured.
AMPLE_COUNT = 1000  # So many independent rows determine a model, however slow the signals are.


def is_strongly_autocorrelated(scatter: Scatter) -> bool:
    """Return whether the lag-1 autocorrelation ρ over all variables is known, and too high.

    Each variable has the weight that it has in the scatter.
    """
    try:
        steps, deviations = _measure_columns(scatter)
    except OverflowError:
        return False
    if not steps or steps[0] < MIN_STEP_COUNT:
        return False
    step_count, norms = steps
    if scatter.scale:
        norms = [norm / deviation for norm, deviation in zip(norms, deviations) if deviation]
        deviations = [1.0] * len(norms)
    ratio = hypot(*norms) / (hypot(*deviations) or 1.0)
    if not 0 < ratio < inf:  # The rows are constant, or floats do not resolve them.
        return False
    rho = compute_autocorrelation(ratio * ratio, step_count)
    return rho > STRONG_AUTOCORRELATION and step_count * (1 - rho) / (1 + rho) < AMPLE_COUNT


def _measure_columns(scatter: Scatter) -> tuple[Steps | None, Vector]:
    """Return the steps if they are known, and the standard deviations in the same unit."""
    if isinstance(scatter, SumScatter):
        sums = scatter.sums
        if sums.steps and sums.steps[0] >= MIN_STEP_COUNT:
            indices = range(scatter.width)
            return sums.steps, [
                round_sqrt_ratio(*sums.compute_covariance(j, j, 0)) for j in indices
            ]
    elif isinstance(scatter, ColumnScatter):
        n = len(scatter.columns[0])
        is_unweighted = scatter.is_exact and scatter.sample.row_count == n
        if is_unweighted and n > MIN_STEP_COUNT:
            pairs = list(zip(scatter.columns, scatter.denominators))
            stride = 1 + len(pairs) // MAX_COLUMN_COUNT
            columns = [[x / d for x in z] for z, d in pairs[::stride]]
            return measure_steps(columns), [dist(z, [sum(z) / n] * n) / sqrt(n) for z in columns]
    return None, []
