"""How many components stand above white noise.

The threshold is Gavish and Donoho's multiple of the median singular value ("The optimal hard
threshold for singular values is 4/√3", 2014). It assumes that most components are noise.
"""

from math import sqrt

from ...core.compat import TYPE_CHECKING, hypot
from ...core.floats import EPS
from ..pca.solvers import solve_by_default_route

if TYPE_CHECKING:
    from ...core.types import Vector
    from ...stats.scatter import Scatter
    from ..model import PCAModel

# If a solver is asked for few components, the other variance ratios have errors of a few ε.
MIN_RELIABLE_RATIO = 4096 * EPS


def count_significant_components(scatter: Scatter, model: PCAModel, column_count: int) -> int:
    """Return the number of components, kept or not, that are too large to be white noise.

    Args:
        model: the unrotated PCA of `scatter`.
        column_count: the number of distinct columns that vary. The others add no noise.
    """
    row_count = (scatter.sample.row_count or 0) - scatter.sample.center
    size = min(row_count, column_count)
    if not size:
        return 0
    ratios = model.spectrum_
    if model.n_components_ < size and ratios[size - 1] < MIN_RELIABLE_RATIO:
        eigenpairs = solve_by_default_route(scatter, scatter.component_count)
        ratios = scatter.compute_variance_ratios(eigenpairs.values)

    # These singular values are relative to the norm of the table. A linear dependence gives a
    # zero, or a value as small as the rounding errors of the data.
    standardization = model.standardization
    data_error = hypot(*standardization.estimate_rounding_errors())
    tolerance = max(
        data_error / hypot(*standardization.deviations), max(row_count, column_count) * EPS
    )
    values = [s for s in map(sqrt, ratios[:size]) if s > tolerance]
    if 2 * len(values) <= size:  # The median is zero, so there is no noise.
        return len(values)
    threshold = _compute_threshold(values, len(values) / max(row_count, column_count))
    return len([s for s in values if s > threshold])


def _compute_threshold(values: Vector, beta: float) -> float:
    """Return ω(β)·median of sorted singular values, for the aspect ratio β ≤ 1 (equation 5)."""
    median = (values[len(values) // 2] + values[(len(values) - 1) // 2]) / 2
    return (0.56 * beta**3 - 0.95 * beta**2 + 1.82 * beta + 1.43) * median
