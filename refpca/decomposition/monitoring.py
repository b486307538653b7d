"""The results with which a model monitors a process: alarm limits, and their diagnosis."""

from ..core.compat import TYPE_CHECKING
from ..core.floats import EPS
from ..core.immutable import Immutable

if TYPE_CHECKING:
    from ..core.types import Matrix

DEFAULT_FALSE_ALARM_RATE = 0.01


class ControlLimits(Immutable):
    """The limits of the two statistics.

    `false_alarm_rate` is the probability that a normal sample exceeds either of a monitor's or a
    calibrated model's limits. From the formulas, it is the probability for each limit.
    """

    def __init__(
        self, false_alarm_rate: float, hotelling_t2: float, reconstruction_error: float
    ) -> None:
        self.false_alarm_rate = false_alarm_rate
        self.hotelling_t2 = hotelling_t2
        self.reconstruction_error = reconstruction_error

    def __repr__(self) -> str:
        limits = (
            f"hotelling_t2={self.hotelling_t2}, reconstruction_error={self.reconstruction_error}"
        )
        return f"ControlLimits(false_alarm_rate={self.false_alarm_rate}, {limits})"


def is_same_rate(saved_rate: float, rate: float) -> bool:
    """Return whether the rates are equal, up to a round trip through JSON on a board."""
    return abs(saved_rate - rate) <= 16 * EPS * rate


class Contributions(Immutable):
    """Each statistic as n x p non-negative parts. The parts of a row add up to its statistic."""

    def __init__(self, hotelling_t2: Matrix, reconstruction_error: Matrix) -> None:
        self.hotelling_t2 = hotelling_t2
        self.reconstruction_error = reconstruction_error
