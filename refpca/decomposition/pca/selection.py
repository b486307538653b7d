"""How many components to keep."""

from ...core.compat import TYPE_CHECKING
from ...core.errors import ParameterError
from ...core.floats import EPS
from ...exact.rounding import round_ratio
from ..axes import compute_variance_ratios

if TYPE_CHECKING:
    from ...linalg.eigenpairs import Eigenpairs
    from ...stats.scatter import Scatter
    from .options import PCAOptions


def select_component_count(scatter: Scatter, eigenpairs: Eigenpairs, options: PCAOptions) -> int:
    """Return the k that `n_components` and `min_variance` ask for."""
    count = options.get_max_count(scatter)
    # A threshold is lowered by this factor, so that a value equal to it is not lost to rounding.
    rounding_factor = 1 - 4 * scatter.component_count * EPS
    target_ratio = options.n_components
    if isinstance(target_ratio, float) and target_ratio < 1:
        ratios = compute_variance_ratios(scatter, eigenpairs)
        while count > 1 and sum(ratios[: count - 1]) >= target_ratio * rounding_factor:
            count -= 1
    if options.min_variance is not None:
        variances = [max(round_ratio(*value), 0.0) for value in eigenpairs.values[:count]]
        if variances[0] < options.min_variance * rounding_factor:
            requirement = f"at most {variances[0]}, the variance of the first component"
            raise ParameterError("min_variance", requirement, options.min_variance)
        while variances[count - 1] < options.min_variance * rounding_factor:
            count -= 1
    return count
