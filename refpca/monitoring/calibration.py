"""Control limits from the statistics of held-out rows, in bounded memory.

Each statistic gets half of the false alarm rate, and the larger of two limits:

- its empirical quantile, which holds for any distribution if there are enough independent rows;
- a Student prediction limit for its cube root, which is nearly normal. This one widens as the
  number of effectively independent rows falls.

A record shows only part of the variance of a signal that is about as slow as the record is long.
Batch means at several scales find such signals under noise, and the limits are widened for them.
docs/monitoring.md gives the formulas, and the measured rates.
"""

from math import exp, frexp, isfinite, ldexp, log, sqrt

from ..core.compat import TYPE_CHECKING, dot, pack_floats
from ..core.errors import DataError
from ..core.floats import EPS, check_overflow
from ..decomposition.monitoring import ControlLimits
from ..stats.serial_correlation import compute_autocorrelation
from .scoring import find_invalid_variable

if TYPE_CHECKING:
    from ..core.types import Vector
    from .scoring import RowScorer

BINS_PER_OCTAVE = 32  # A bin's upper edge exceeds its values by at most 1/32.
MAX_BIN_COUNT = 256
ZERO_BIN = -2000 * BINS_PER_OCTAVE  # Its upper edge underflows to 0.
RANK_TOLERANCE = 1e-6  # Relative. A rate gives the same rank in single and in double precision.

MIN_ROW_COUNT = 20
BATCH_RATIO = 4  # A batch is the mean of this many of the level below.
MAX_LEVEL = 6
MIN_STEP_COUNT = 8  # Fewer steps between batches say too little of their autocorrelation.
ADVISED_COUNT = 30  # Independent rows, for the estimate in the error message.


class BatchSeries:
    """How slowly a series of vectors changes. They are rows, or the means of batches of rows.

    Attributes:
        count, step_count: the total weight of the vectors, and of those that follow another.
        mean_square, squared_step: the mean squared length of the vectors, and of their steps.
        previous: the last vector, or an empty one at the start of a run.
        pending_sum, pending_count: of the vectors that are not yet in a batch of the next level.
    """

    def __init__(self) -> None:
        self.count: float = 0
        self.step_count: float = 0
        self.mean_square = self.squared_step = 0.0
        self.end_run()

    def end_run(self) -> None:
        """Mark that the next vector does not follow the last one."""
        self.previous: Vector = []
        self.pending_sum: Vector = []
        self.pending_count = 0

    def add_vector(self, vector: Vector, weight: float) -> None:
        """Add a vector, as if it occurred `weight` times in succession."""
        self.count += weight
        self.mean_square += (dot(vector, vector) - self.mean_square) * (weight / self.count)
        if self.previous:
            self.step_count += weight
            step = [x - y for x, y in zip(vector, self.previous)]
            self.squared_step += (dot(step, step) - weight * self.squared_step) / self.step_count
        self.previous = pack_floats(vector)
        self.pending_sum = pack_floats([x + y for x, y in zip(vector, self.pending_sum)] or vector)
        self.pending_count += 1


class StatisticSummary:
    """The distribution of one statistic, the squared length of a vector, over the held-out rows.

    Attributes:
        histogram: the number of values in each logarithmic bin. Only the upper tail is needed,
            so `min_bin` also holds all smaller values, and rises when there are too many bins.
        mean, variance: of the cube roots. Running means, unlike sums, stay in range.
        squared_step: the mean squared difference of successive cube roots.
        previous: the last cube root.
        levels: levels[i] is the series of the vectors' means over BATCH_RATIO**i rows.
    """

    def __init__(self) -> None:
        self.histogram: dict[int, float] = {}
        self.min_bin = ZERO_BIN
        self.mean = self.variance = self.squared_step = self.previous = 0.0
        self.levels = [BatchSeries()]

    def add_value(self, value: float, vector: Vector, weight: float) -> None:
        """Add a row's statistic and vector, as if it occurred `weight` times in succession."""
        series = self.levels[0]
        has_predecessor = bool(series.previous)
        series.add_vector(vector, weight)
        root = value ** (1 / 3)
        difference = root - self.mean
        self.mean += difference * (weight / series.count)
        self.variance += (difference * (root - self.mean) - self.variance) * (weight / series.count)
        if has_predecessor:
            step = root - self.previous
            self.squared_step += (step * step - weight * self.squared_step) / series.step_count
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

        level = 0
        while series.pending_count == BATCH_RATIO and level < MAX_LEVEL:
            batch = [x / BATCH_RATIO for x in series.pending_sum]
            series.pending_sum, series.pending_count = [], 0
            level += 1
            if level == len(self.levels):
                self.levels.append(BatchSeries())
            series = self.levels[level]
            series.add_vector(batch, 1)

    def compute_limit(self, probability: float) -> float:
        """Return the value that a new row's statistic exceeds with at most this probability."""
        count = self.levels[0].count
        # A new value exceeds the m-th largest of n with the probability m / (n + 1).
        rank = float(max(int((count + 1) * probability * (1 + RANK_TOLERANCE)), 1))
        for index in sorted(self.histogram, reverse=True):
            rank -= self.histogram[index]
            if rank <= 0:
                break
        exponent, offset = divmod(index, BINS_PER_OCTAVE)
        quantile = ldexp(1 + (offset + 1) / BINS_PER_OCTAVE, exponent - 1)

        rho = compute_autocorrelation(self.squared_step, self.variance)
        n = max(count * (1 - rho) / (1 + rho), 3)
        deviation = sqrt(self.variance * (n + 1) / (n - 1))
        root = self.mean + approximate_student_quantile(probability, n - 1) * deviation
        return max(quantile, root * root * root)

    def measure_slow_signal(self, learned_count: float) -> tuple[float, float]:
        """Return s / e² and e, at the level where that ratio is highest.

        Noise averages out in a batch, and a slow signal does not. So the lag-1 autocovariance of
        the batches is that signal's variance, and s is its share of the rows' variance. Their
        autocorrelation gives e, the number of independent values that the signal had.
        """
        rows = self.levels[0]
        # The vectors are measured from the learned mean, so they also reflect the learned rows.
        learned_ratio = min(learned_count / rows.count, 1)
        # The mean of fewer rows has a larger error, which is no evidence of a slow signal. It is
        # found from the pending sums, of which exactly one holds each row.
        sums = [[x * BATCH_RATIO**i for x in s.pending_sum] for i, s in enumerate(self.levels)]
        mean = [sum(terms) / rows.count for terms in zip(*filter(None, sums))]
        offset = dot(mean, mean) * (1 - learned_ratio) if learned_count else 0
        results = [(0.0, rows.count)]
        for series in self.levels:
            variance = series.mean_square - offset
            rho = compute_autocorrelation(series.squared_step, variance)
            if rho and series.step_count >= MIN_STEP_COUNT:
                count = max((1 + learned_ratio) * series.count * (1 - rho) / (1 + rho), 0.01)
                excess_rho = rho - 0.5 / sqrt(series.step_count)  # Less half its standard error.
                results.append((excess_rho * variance / rows.mean_square / count**2, count))
        return max(results)


class Calibration:
    """What the limits for any rate need to know of the held-out rows.

    Attributes:
        learned_count: the number of rows behind the model that are not among these.
        summaries: of T² by the whitened scores, and of the reconstruction error by the residual.
    """

    def __init__(self, learned_count: float = 0) -> None:
        self.learned_count = learned_count
        self.summaries = [StatisticSummary(), StatisticSummary()]

    def add_row(self, scorer: RowScorer, row: Vector, weight: float = 1) -> None:
        """Add a row that the scorer has not seen, as if it occurred `weight` times in succession.

        Raises:
            DataError: if a statistic is not finite. Nothing is then changed.
        """
        z = scorer.standardize_row(row)
        scores, residual = scorer.project_row(z)
        t2, error = dot(scores, scores), dot(residual, residual)
        if not isfinite(4 * (t2 + error)):  # That bounds a squared step.
            raise DataError(
                f"column {find_invalid_variable(z)}",
                "a calibration row has no finite statistics: its reading overflows, or differs "
                + "from one that was constant in learning and has no entry in min_deviations",
            )
        if error <= EPS * dot(z, z):  # Rounding errors can be correlated, but are no signal.
            residual = [0.0] * len(z)
        self.summaries[0].add_value(t2, scores, weight)
        self.summaries[1].add_value(error, residual, weight)

    def end_run(self) -> None:
        """Mark that the next row does not follow the last one, or is scored by another model."""
        for summary in self.summaries:
            for series in summary.levels:
                series.end_run()

    def compute_limits(self, false_alarm_rate: float) -> ControlLimits:
        """Return limits of which a normal row exceeds at least one at this rate.

        Raises:
            DataError: if the rows are too few, or too few for how slowly they change.
        """
        count = self.summaries[0].levels[0].count
        check_row_count(count)
        n = count + min(self.learned_count, count)
        signals = [summary.measure_slow_signal(self.learned_count) for summary in self.summaries]
        # The variance that the record may hide, relative to that which it shows, is s (6 / e)² from
        # 1,000 rows on. A shorter record hides more of a signal. The constants are from simulation.
        length = min(max(n, 200), 1000)
        hidden_ratios = [ratio * (6000 / length) ** 2 for ratio, _ in signals]
        if max(hidden_ratios) > (length / 50) ** 2:
            effective_count = max(signals)[1]
            raise DataError(
                "",
                "the training is too short for how slowly the signals change: its rows count as "
                + f"{effective_count:.1f} independent ones; "
                + f"use at least {int(ADVISED_COUNT * n / max(effective_count, 1))} rows",
            )
        # The components are inexact, so a large hidden variance also reaches the other statistic.
        limits = [
            summary.compute_limit(false_alarm_rate / 2) * max(1 + ratio, *hidden_ratios)
            for summary, ratio in zip(self.summaries, hidden_ratios)
        ]
        return ControlLimits(false_alarm_rate, *check_overflow(limits))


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
