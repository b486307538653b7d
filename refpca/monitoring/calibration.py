"""Control limits from the statistics of held-out rows, in memory that does not grow with them.

Each statistic gets half of the false alarm rate, and the larger of two limits:

- its empirical quantile, which holds for any distribution if there are enough independent rows;
- a Student prediction limit for its cube root, which is nearly normal. This one widens as the
  number of effectively independent rows falls.

docs/monitoring.md gives the formulas, and the measured rates.
"""

from math import exp, frexp, isfinite, ldexp, log, sqrt

from ..core.compat import TYPE_CHECKING, dot
from ..core.errors import DataError
from ..core.floats import check_overflow
from ..decomposition.monitoring import ControlLimits
from .scoring import find_invalid_variable

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..core.types import Vector
    from .scoring import RowScorer

BINS_PER_OCTAVE = 32  # A bin's upper edge exceeds its values by at most 1/32.
MAX_BIN_COUNT = 256
ZERO_BIN = -2000 * BINS_PER_OCTAVE  # Its upper edge underflows to 0.
RANK_TOLERANCE = 1e-6  # Relative. A rate gives the same rank in single and in double precision.

MIN_ROW_COUNT = 20
# The criteria of `Calibration._check_length`, chosen by simulation.
STRONG_AUTOCORRELATION = 0.7
MIN_COUNT_PRODUCT = 1500  # Of the number of rows and the number of independent ones.
DRIFT_ROW_COUNT = 600  # Rows for each independent one, from which a signal may be a drift.
MIN_DRIFT_COUNT = 5  # The independent rows that tell such a signal from a drift.
ADVISED_COUNT = 30  # Independent rows, for the estimate in the error message.


class StatisticSummary:
    """The distribution of one statistic over the held-out rows.

    Attributes:
        histogram: the number of values in each logarithmic bin. Only the upper tail is needed,
            so `min_bin` also holds all smaller values, and rises when there are too many bins.
        mean, variance: of the cube roots. Running means, unlike sums, stay in range.
        squared_step: the mean squared difference of successive cube roots.
        previous: the last cube root.
    """

    def __init__(self) -> None:
        self.histogram: dict[int, float] = {}
        self.min_bin = ZERO_BIN
        self.mean = self.variance = self.squared_step = self.previous = 0.0

    def add_value(self, value: float, weight: float, count: float, step_count: float) -> None:
        """Add a value. The counts include it; `step_count` is 0 if it has no predecessor."""
        root = value ** (1 / 3)
        difference = root - self.mean
        self.mean += difference * (weight / count)
        self.variance += (difference * (root - self.mean) - self.variance) * (weight / count)
        if step_count:
            step = root - self.previous
            self.squared_step += (step * step - weight * self.squared_step) / step_count
        self.previous = root

        mantissa, exponent = frexp(value)  # The mantissa is in [1/2, 1).
        index = BINS_PER_OCTAVE * exponent + int((2 * mantissa - 1) * BINS_PER_OCTAVE)
        index = max(index, self.min_bin) if value else self.min_bin
        histogram = self.histogram
        histogram[index] = histogram.get(index, 0) + weight
        if len(histogram) > MAX_BIN_COUNT:
            lowest_count = histogram.pop(min(histogram))
            self.min_bin = min(histogram)
            histogram[self.min_bin] += lowest_count

    def compute_limit(self, probability: float, count: float) -> float:
        """Return the value that a new row's statistic exceeds with at most this probability."""
        # A new value exceeds the m-th largest of n with the probability m / (n + 1).
        rank = float(max(int((count + 1) * probability * (1 + RANK_TOLERANCE)), 1))
        for index in sorted(self.histogram, reverse=True):
            rank -= self.histogram[index]
            if rank <= 0:
                break
        exponent, offset = divmod(index, BINS_PER_OCTAVE)
        quantile = ldexp(1 + (offset + 1) / BINS_PER_OCTAVE, exponent - 1)

        # A mean has the effective count n (1 - ρ) / (1 + ρ). A statistic is quadratic in the
        # signals, which change half as fast as it does, so 3ρ halves that count as ρ nears 1.
        rho = compute_autocorrelation(self.squared_step, self.variance)
        n = max(count * (1 - rho) / (1 + 3 * rho), 3)
        deviation = sqrt(self.variance * (n + 1) / (n - 1))
        root = self.mean + approximate_student_quantile(probability, n - 1) * deviation
        return max(quantile, root * root * root)


class Calibration:
    """What the limits for any rate need to know of the held-out rows.

    Attributes:
        learned_count: the number of rows behind the model that are not among these.
        count, step_count: the total weight of the rows, and of those that follow another.
        summaries: of T², and of the reconstruction error.
        mean_t2, squared_step: the mean squared length of the whitened scores, and of their steps.
        previous_scores: those of the last row, or None at the start of a run of successive rows.
    """

    def __init__(self, learned_count: float = 0) -> None:
        self.learned_count = learned_count
        self.count: float = 0
        self.step_count: float = 0
        self.summaries = [StatisticSummary(), StatisticSummary()]
        self.mean_t2 = self.squared_step = 0.0
        self.previous_scores: Vector | None = None

    def add_row(self, scorer: RowScorer, row: Sequence[float], weight: float = 1) -> None:
        """Add a row that the scorer has not seen, as if it occurred `weight` times in succession.

        Raises:
            DataError: if a statistic is not finite. Nothing is then changed.
        """
        z = scorer.standardize_row(row)
        scores, residual = scorer.project_row(z)
        t2, error = dot(scores, scores), dot(residual, residual)
        if not isfinite(4 * t2 + error):  # A squared step is at most 4 times the larger T².
            raise DataError(
                f"column {find_invalid_variable(z)}",
                "a calibration row has no finite statistics: its reading overflows, or differs "
                + "from one that was constant in learning and has no entry in min_deviations",
            )
        self.count += weight
        self.mean_t2 += (t2 - self.mean_t2) * (weight / self.count)
        step_count: float = 0
        if self.previous_scores is not None:
            step_count = self.step_count = self.step_count + weight
            step = [x - y for x, y in zip(scores, self.previous_scores)]
            self.squared_step += (dot(step, step) - weight * self.squared_step) / step_count
        self.previous_scores = scores
        for summary, value in zip(self.summaries, (t2, error)):
            summary.add_value(value, weight, self.count, step_count)

    def compute_limits(self, false_alarm_rate: float) -> ControlLimits:
        """Return limits of which a normal row exceeds at least one at this rate.

        Raises:
            DataError: if the rows are too few, or too few for how slowly they change.
        """
        self._check_length()
        limits = [item.compute_limit(false_alarm_rate / 2, self.count) for item in self.summaries]
        return ControlLimits(false_alarm_rate, *check_overflow(limits))

    def _check_length(self) -> None:
        check_row_count(self.count)
        rho = max(
            compute_autocorrelation(self.squared_step, self.mean_t2),
            *[compute_autocorrelation(item.squared_step, item.variance) for item in self.summaries],
        )
        # The scores are measured from the learned mean, so they also reflect the learned rows.
        n = self.count + min(self.learned_count, self.count)
        independent_count = n * (1 - rho) / (1 + rho)
        is_short = rho > STRONG_AUTOCORRELATION and n * independent_count < MIN_COUNT_PRODUCT
        if is_short or independent_count < min(n / DRIFT_ROW_COUNT, MIN_DRIFT_COUNT):
            advised_count = int(ADVISED_COUNT * n / max(independent_count, 1))
            raise DataError(
                "",
                "the training is too short for how slowly the signals change: at a lag-1 "
                + f"autocorrelation of {rho:.4f}, its rows count as {independent_count:.1f} "
                + f"independent ones; use at least {advised_count} rows, in time order",
            )


def check_row_count(count: float) -> None:
    """Raise DataError if so few held-out rows can give no limits."""
    if count < MIN_ROW_COUNT:
        raise DataError("", f"calibration needs at least {MIN_ROW_COUNT} rows; got {count}")


def compute_autocorrelation(squared_step: float, variance: float) -> float:
    """Return the lag-1 autocorrelation ρ, or 0 if it is negative: E step² = 2 (1 - ρ) variance."""
    return max(1 - squared_step / (2 * variance), 0.0) if variance > 0 else 0.0


def approximate_student_quantile(probability: float, freedom: float) -> float:
    """Return about the t with P(T > t) = probability ≤ 1/2, in little code, for a device.

    The normal quantile z is Hastings's rational approximation, and Wallace's relation
    z = (8ν + 1) / (8ν + 3) · √(ν log(1 + t²/ν)) takes it to ν degrees of freedom.
    """
    u = sqrt(-2 * log(probability))
    numerator = 2.515517 + u * (0.802853 + u * 0.010328)
    z = u - numerator / (1 + u * (1.432788 + u * (0.189269 + u * 0.001308)))
    nu = min(freedom, 1000)  # Past that, t is nearly z, and exp(x) - 1 cancels in single precision.
    z *= (8 * nu + 3) / (8 * nu + 1)
    return sqrt(nu * (exp(z * z / nu) - 1))
