"""A table of samples, and the errors that a program makes on it before any solver runs.

docs/checking.md derives the allowances for centering and for storing the data.
"""

from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from ...core.parameters import validate_ddof, validate_flag
from ...core.precision import Precision, round_to_precision
from ...core.progress import report_progress
from ...core.types import Label, NumberRows, VectorLike
from ...exact.integers import IntegerMatrix
from ...stats.scatter import compute_scatter_from_rows
from ..bounds.problems import WEIGHT_BITS
from ..bounds.spectrum import ZERO
from ..report import Measure
from ..results import MalformedResultError, read_vector
from .criteria import (
    Criteria,
    compute_square_root,
    compute_storage_error,
    round_up_fraction,
    round_up_to_float,
)
from .explanations import describe_entry

# Errors of a mean, in units of ulp·max|x|. A pairwise or compensated sum stays below the first.
# A sum from left to right usually stays below the second for up to 10,000 rows.
ACCURATE_MEAN_ULPS = 8
PLAIN_MEAN_ULPS = 64
# Beyond ACCURATE_MEAN_ULPS, centering may cost at most this part of the variance.
MAX_CENTERING_LOSS = Fraction(1, 1000)


class SampleTable:
    """Validated rows with the options of their analysis, and their exact `scatter`."""

    def __init__(self, rows: NumberRows, center: bool, scale: bool, ddof: int) -> None:
        self.rows = rows
        self.center = validate_flag("center", center)
        self.scale = validate_flag("scale", scale)
        self.ddof = validate_ddof(ddof)
        self.scatter = compute_scatter_from_rows(rows, self.center, self.scale, self.ddof)
        self.divisor = len(rows) - self.ddof
        self.columns = list(zip(*rows))
        self.magnitudes = [Fraction(max(max(x), -min(x))) for x in self.columns]
        self.variances = [Fraction(*ratio) for ratio in self.scatter.compute_variances()]
        self._storage_errors: dict[Precision, list[Fraction]] = {}

    def extend_criteria(self, criteria: Criteria) -> Criteria:
        """Return the criteria with this table's allowance."""
        return replace(criteria, compute_allowance=self.compute_allowance)

    def check_range(self, precision: Precision) -> None:
        """Raise ValueError if a program of this precision cannot hold the data."""
        round_to_precision(max(self.magnitudes), precision.name)  # type: ignore[arg-type]

    @cached_property
    def matrix(self) -> IntegerMatrix:
        """The covariance matrix; or with `scale` the correlation matrix, to about 27 digits."""
        report_progress("covariance matrix")
        return self.scatter.build_matrix(WEIGHT_BITS)

    def get_entry(self, row: int, column: int) -> Fraction:
        """Return an entry of `matrix`."""
        return Fraction(self.matrix.numerators[row][column], self.matrix.denominator)

    @cached_property
    def trace(self) -> Fraction:
        """The total variance, which is the trace of `matrix`."""
        return Fraction(*self.scatter.compute_trace())

    @cached_property
    def means(self) -> list[Fraction]:
        """What is subtracted from each column."""
        return [Fraction(*ratio) for ratio in self.scatter.sample.means]

    @cached_property
    def weights(self) -> list[Fraction]:
        """What each column's squares are multiplied by: 1, or with `scale` about 1 / variance."""
        if not self.scale:
            return [Fraction(1)] * len(self.columns)
        return [round_up_fraction(1 / x) if x else x for x in self.variances]

    @cached_property
    def squared_offset(self) -> Fraction:
        """‖μ‖², in the units of the matrix that is decomposed."""
        return self.sum_weighted([mean * mean for mean in self.means])

    @cached_property
    def squared_magnitude(self) -> Fraction:
        """The sum of each column's max|x|², in the same units."""
        return self.sum_weighted([x * x for x in self.magnitudes])

    @cached_property
    def worst_mean_ulps(self) -> float:
        """The worst error of a mean summed from left to right: (m + 1) / 2 + 2 roundings."""
        return (len(self.rows) + 5) / 4 if self.center else 0.0

    def sum_weighted(self, squares: list[Fraction]) -> Fraction:
        """Return the sum of one square for each column, in the units of the decomposed matrix."""
        if self.scale:
            squares = [x * weight for x, weight in zip(squares, self.weights)]
        return sum(filter(None, squares), Fraction(0))

    def compute_centering_loss(
        self, squared_magnitude: Fraction, ulps: float, precision: Precision
    ) -> Fraction:
        """Return the variance that means with an error of `ulps`, or less if that is all, add."""
        relative_error = min(self.worst_mean_ulps, ulps) * precision.arithmetic.ulp
        return Fraction(relative_error**2 * len(self.rows) / self.divisor) * squared_magnitude

    def compute_centering_allowance(
        self, squared_magnitude: Fraction, variance: Fraction, precision: Precision
    ) -> Fraction:
        """Return the error allowed in a variance, of data whose squares reach this magnitude."""
        if not variance:  # There is no digit to lose.
            return self.compute_centering_loss(squared_magnitude, self.worst_mean_ulps, precision)
        accurate = self.compute_centering_loss(squared_magnitude, ACCURATE_MEAN_ULPS, precision)
        if self.worst_mean_ulps <= ACCURATE_MEAN_ULPS:
            return accurate
        plain = self.compute_centering_loss(squared_magnitude, PLAIN_MEAN_ULPS, precision)
        return max(accurate, min(plain, MAX_CENTERING_LOSS * variance))

    def compute_storage_errors(self, precision: Precision) -> list[Fraction]:
        """Return each column's ‖x - rounded x‖² / (m - ddof), for rounding to this precision."""
        if precision not in self._storage_errors:
            self._storage_errors[precision] = [
                compute_storage_error(column, precision, self.divisor) for column in self.columns
            ]
        return self._storage_errors[precision]

    def compute_allowance(self, norm: Fraction, precision: Precision) -> Fraction:
        """Return how far centering and storing may move a covariance matrix of this norm."""
        # With `scale`, the same errors also reach the deviations that the columns are divided by.
        amplification = 1 + norm if self.scale else 1
        # An error in a mean is orthogonal to the centered data, so it has no first-order term.
        magnitude = amplification * self.squared_magnitude
        allowance = self.compute_centering_allowance(magnitude, norm, precision)
        if storage := self.sum_weighted(self.compute_storage_errors(precision)):
            allowance += amplification * (storage + 2 * compute_square_root(norm * storage))
        return allowance

    def read_means(self, data: VectorLike, labels: list[Label] | None) -> list[Fraction]:
        """Return a result's mean of each column, or raise MalformedResultError."""
        means = read_vector(data, "mean", labels)
        if len(means) != len(self.columns):
            reason = f"{len(means)} means for {len(self.columns)} columns"
            raise MalformedResultError("wrong shape", reason)
        return means

    def measure_means(self, means: list[Fraction], criteria: Criteria) -> Measure:
        """Measure the error of each mean beyond what summing may lose, relative to max|x|."""
        ulp = Fraction(criteria.precision.arithmetic.ulp)
        min_scale = Fraction(criteria.precision.min_normal)
        # A column of zeros has no scale of its own.
        zero_scale = max(*self.magnitudes, min_scale)
        excesses = []
        for actual, true, magnitude, variance in zip(
            means, self.means, self.magnitudes, self.variances
        ):
            error = abs(actual - true)
            allowed = Fraction(min(self.worst_mean_ulps, PLAIN_MEAN_ULPS)) * ulp * magnitude
            if error > allowed:
                worst = Fraction(self.worst_mean_ulps) * ulp * magnitude
                harmless = compute_square_root(MAX_CENTERING_LOSS * variance) or worst
                allowed = max(allowed, min(worst, harmless))
            excesses.append(max(error - allowed, ZERO) / max(magnitude or zero_scale, min_scale))
        unit = Fraction(criteria.precision.ulp) if criteria.tolerance is None else 1
        measure = Measure("means", round_up_to_float(max(excesses) / unit), criteria.pass_mark)
        if not measure.ok:
            index = excesses.index(max(excesses))
            measure.explanation = describe_entry(f"mean[{index}]", means[index], self.means[index])
        return measure
