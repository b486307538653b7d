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
from ..stats.serial_correlation import compute_autocorrelation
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
BATCH_SIZE = 16
MIN_BATCH_STEP_COUNT = 10  # Fewer steps can look correlated by chance.
# The criteria of `Calibration._check_length`, chosen by simulation.
STRONG_AUTOCORRELATION = 0.7
MODERATE_AUTOCORRELATION = 0.3
MIN_BATCHED_ROW_COUNT = 2 * BATCH_SIZE * (MIN_BATCH_STEP_COUNT + 1)  # Enough for both phases.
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

    def compute_limit(self, probability: float, count: float, max_count: float) -> float:
        """Return the value that a new row's statistic exceeds with at most this probability.

        There are `count` values, of which at most `max_count` are effectively independent.
        """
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
        n = max(min(count * (1 - rho) / (1 + 3 * rho), max_count), 3)
        deviation = sqrt(self.variance * (n + 1) / (n - 1))
        root = self.mean + approximate_student_quantile(probability, n - 1) * deviation
        return max(quantile, root * root * root)


class ScoreSeries:
    """How slowly a series of score vectors changes.

    Attributes:
        count, step_count: the total weight of the vectors, and of those that follow another.
        mean_square, squared_step: the mean squared length of the vectors, and of their steps.
        previous: the last vector, or an empty one at the start of a run.
    """

    def __init__(self) -> None:
        self.count: float = 0
        self.step_count: float = 0
        self.mean_square = self.squared_step = 0.0
        self.previous: Vector = []

    def add_vector(self, vector: Vector, weight: float) -> None:
        """Add a vector, as if it occurred `weight` times in succession."""
        self.count += weight
        self.mean_square += (dot(vector, vector) - self.mean_square) * (weight / self.count)
        if self.previous:
            self.step_count += weight
            step = [x - y for x, y in zip(vector, self.previous)]
            self.squared_step += (dot(step, step) - weight * self.squared_step) / self.step_count
        self.previous = vector


class Calibration:
    """What the limits for any rate need to know of the held-out rows.

    Attributes:
        learned_count: the number of rows behind the model that are not among these.
        summaries: of T², and of the reconstruction error.
        rows: the series of the rows' whitened scores.
        batches: that of their sums over BATCH_SIZE rows. Sensor noise makes successive rows
            differ however slow the signals are, and these sums average it out.
        batch_sum, batch_size: the sum and the number of the rows in the incomplete batch.
    """

    def __init__(self, learned_count: float = 0) -> None:
        self.learned_count = learned_count
        self.summaries = [StatisticSummary(), StatisticSummary()]
        self.rows = ScoreSeries()
        self.batches = ScoreSeries()
        self.batch_sum: Vector = []
        self.batch_size = 0

    def add_row(self, scorer: RowScorer, row: Sequence[float], weight: float = 1) -> None:
        """Add a row that the scorer has not seen, as if it occurred `weight` times in succession.

        Raises:
            DataError: if a statistic is not finite. Nothing is then changed.
        """
        z = scorer.standardize_row(row)
        scores, residual = scorer.project_row(z)
        t2, error = dot(scores, scores), dot(residual, residual)
        if not isfinite(4 * BATCH_SIZE**2 * t2 + error):  # That bounds a batch's squared step.
            raise DataError(
                f"column {find_invalid_variable(z)}",
                "a calibration row has no finite statistics: its reading overflows, or differs "
                + "from one that was constant in learning and has no entry in min_deviations",
            )
        rows = self.rows
        has_predecessor = bool(rows.previous)
        rows.add_vector(scores, weight)
        for summary, value in zip(self.summaries, (t2, error)):
            summary.add_value(value, weight, rows.count, rows.step_count if has_predecessor else 0)
        if self.batch_size:
            scores = [x + y for x, y in zip(scores, self.batch_sum)]
        self.batch_sum = scores
        self.batch_size = (self.batch_size + 1) % BATCH_SIZE
        if not self.batch_size:
            self.batches.add_vector(scores, 1)

    def end_run(self) -> None:
        """Mark that the next row does not follow the last one, or is scored by another model."""
        self.rows.previous, self.batches.previous = [], []
        self.batch_size = 0

    def compute_limits(self, false_alarm_rate: float) -> ControlLimits:
        """Return limits of which a normal row exceeds at least one at this rate.

        Raises:
            DataError: if the rows are too few, or too few for how slowly they change.
        """
        count = self.rows.count
        check_row_count(count)
        # The scores are measured from the learned mean, so they also reflect the learned rows.
        n = count + min(self.learned_count, count)
        max_count = self._count_independent_batches() * (n / count)
        self._check_length(n, max_count)
        limits = [x.compute_limit(false_alarm_rate / 2, count, max_count) for x in self.summaries]
        return ControlLimits(false_alarm_rate, *check_overflow(limits))

    def _count_independent_batches(self) -> float:
        """Return the effective count of the rows, if their batches show that it is lower."""
        batches = self.batches
        rho = compute_autocorrelation(batches.squared_step, batches.mean_square)
        if batches.step_count < MIN_BATCH_STEP_COUNT or rho <= STRONG_AUTOCORRELATION:
            return self.rows.count
        # Averaging a slow signal leaves 2/3 of its squared step.
        return 1.5 * batches.count * (1 - rho) / (1 + rho)

    def _check_length(self, n: float, max_count: float) -> None:
        score_rho = compute_autocorrelation(self.rows.squared_step, self.rows.mean_square)
        rho = max(
            score_rho,
            *[compute_autocorrelation(item.squared_step, item.variance) for item in self.summaries],
        )
        independent_count = n * (1 - rho) / (1 + rho)
        is_short = rho > STRONG_AUTOCORRELATION and n * independent_count < MIN_COUNT_PRODUCT
        if (
            n < MIN_BATCHED_ROW_COUNT
            and self.batches.step_count < MIN_BATCH_STEP_COUNT
            and score_rho > max(MODERATE_AUTOCORRELATION, 4 / sqrt(self.rows.count))
            and not is_short
        ):
            # Only the batches can tell such scores from a much slower signal under noise.
            raise DataError(
                "",
                "the training is too short to measure how slowly the signals change: "
                + f"use at least {MIN_BATCHED_ROW_COUNT} rows",
            )
        independent_count = min(independent_count, max_count)
        if is_short or independent_count < min(n / DRIFT_ROW_COUNT, MIN_DRIFT_COUNT):
            advised_count = int(ADVISED_COUNT * n / max(independent_count, 1))
            raise DataError(
                "",
                "the training is too short for how slowly the signals change: its rows count as "
                + f"{independent_count:.1f} independent ones; use at least {advised_count} rows",
            )


def check_row_count(count: float) -> None:
    """Raise DataError if so few held-out rows can give no limits."""
    if count < MIN_ROW_COUNT:
        raise DataError("", f"calibration needs at least {MIN_ROW_COUNT} rows; got {count}")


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
