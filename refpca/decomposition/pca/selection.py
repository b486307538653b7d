"""How many components to keep."""

from ...core.compat import TYPE_CHECKING
from ...core.errors import ParameterError
from ...core.floats import EPS
from ...exact.rounding import round_ratio

if TYPE_CHECKING:
    from ...core.types import Ratio, Vector


def select_component_count(
    eigenvalues: list[Ratio], spectrum: Vector, target_ratio: float, min_variance: float | None
) -> int:
    """Return how many of the leading eigenvalues reach `target_ratio`, down to `min_variance`.

    `spectrum` has the variance ratios of all components. A `target_ratio` of 1 keeps every one.
    """
    count = len(eigenvalues)
    # A threshold is lowered by this factor, so that a value equal to it is not lost to rounding.
    rounding_factor = 1 - 4 * len(spectrum) * EPS
    if target_ratio < 1:
        while count > 1 and sum(spectrum[: count - 1]) >= target_ratio * rounding_factor:
            count -= 1
    if min_variance is not None:
        variances = [max(round_ratio(*value), 0.0) for value in eigenvalues[:count]]
        if variances[0] < min_variance * rounding_factor:
            requirement = f"at most {variances[0]}, the variance of the first component"
            raise ParameterError("min_variance", requirement, min_variance)
        while variances[count - 1] < min_variance * rounding_factor:
            count -= 1
    return count
