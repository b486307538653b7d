"""The covariance or correlation matrix that a PCA decomposes, held exactly."""

from ..core.compat import TYPE_CHECKING, bit_length, dot, isqrt
from ..core.errors import DataError
from ..core.floats import EPS
from ..core.limits import MAX_CELLS, MAX_ORACLE_ORDER, MAX_ORDER
from ..exact.integers import (
    IntegerMatrix,
    compute_common_denominator,
    convert_to_integers,
    mirror_lower_triangle,
)
from ..exact.products import compute_inner_products
from ..exact.rank import compute_rank
from .sums import subtract_ddof

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..core.types import IntegerRows, Label, Number, NumberRows, Ratio
    from .accumulator import Accumulator
    from .moments import Moments
    from .sums import Sums

ROOT_BITS = 80  # The precision of an irrational factor, such as 1/√variance: far beyond a float's.
MAX_FAST_ROW_COUNT = 32  # Rows of integer weight are repeated up to this count, or twice their own.


class Sample:
    """What a scatter records of its data. None stands for what a given matrix does not tell.

    Attributes:
        means: what was subtracted from each column.
        labels: the columns' labels.
        center: whether the means were estimated from the rows.
        row_count: an upper bound on the number of different rows, and so of components.
        total_weight: n, the sum of the rows' weights.
        degrees_of_freedom: n - ddof.
        prior_scales: what each column was divided by, before a given matrix was computed.
    """

    def __init__(
        self,
        means: list[Ratio],
        labels: list[Label] | None,
        center: bool,
        row_count: int | None,
        total_weight: Ratio | None,
        ddof: int,
        prior_scales: list[Ratio] | None = None,
    ) -> None:
        self.means = means
        self.labels = labels
        self.center = center
        self.row_count = row_count
        self.total_weight = total_weight
        self.degrees_of_freedom = total_weight and subtract_ddof(total_weight, ddof)
        self.prior_scales = prior_scales


class Scatter:
    """Integers S with covariance[i][j] = S[i][j] / (denominators[i]·denominators[j]·divisor).

    Either `lower` holds S[i][j] for j ≤ i, or `columns` holds the centered columns, whose inner
    products are S. The other is None. With `scale`, the matrix to decompose is the correlation
    matrix, in which a constant variable stays zero.

    `is_exact` is false only for `columns` that carry the rounded square roots of sample weights.
    """

    def __init__(
        self,
        sample: Sample,
        denominators: Sequence[int],
        divisor: int,
        scale: bool,
        lower: IntegerRows | None = None,
        columns: IntegerRows | None = None,
        is_exact: bool = True,
    ) -> None:
        self.sample = sample
        self.denominators = denominators
        self.divisor = divisor
        self.scale = scale
        self.lower = lower
        self.columns = columns
        self.is_exact = is_exact
        self.width = len(denominators)
        self.component_count = min(self.width, sample.row_count or self.width)
        if lower:
            self.diagonal = [row[j] for j, row in enumerate(lower)]
        else:
            self.diagonal = [dot(column, column) for column in columns or ()]
        self.max_rank = self.width - self.diagonal.count(0)
        if sample.row_count:  # Centered rows add up to zero, so one adds nothing to the rank.
            self.max_rank = min(self.max_rank, sample.row_count - sample.center)

    def compute_variances(self) -> list[Ratio]:
        """Return each variable's variance before any scaling."""
        return [(s, d * d * self.divisor) for s, d in zip(self.diagonal, self.denominators)]

    def compute_trace(self) -> Ratio:
        """Return the total variance."""
        if self.scale:
            return self.width - self.diagonal.count(0), 1
        factors, denominator = self.compute_column_factors()
        return sum(s * f * f for s, f in zip(self.diagonal, factors)), denominator

    def compute_column_factors(self, bits: int = ROOT_BITS) -> tuple[list[int], int]:
        """Return (f, d) such that the matrix to decompose is f[i]·f[j]·S[i][j] / d.

        For a covariance matrix that is exact. For a correlation matrix f[j] is irrational, and is
        rounded down by a relative 2^-bits at most.
        """
        if not self.scale:
            common = compute_common_denominator(self.denominators)
            return [common // d for d in self.denominators], common * common * self.divisor
        root_bits = [(bit_length(s) + 1) // 2 for s in self.diagonal]  # 2^root_bits > √s
        max_root_bits = max(root_bits)
        factors = [
            isqrt((1 << 2 * (bits + b)) // s) << max_root_bits - b if s else 0
            for s, b in zip(self.diagonal, root_bits)
        ]
        return factors, 1 << 2 * (bits + max_root_bits)

    def compute_lower_triangle(self) -> IntegerRows:
        """Return S[i][j] for j ≤ i."""
        if self.columns:
            return compute_inner_products(self.columns, self.columns, lower=True)
        return self.lower or []

    def build_matrix(self, bits: int = ROOT_BITS) -> IntegerMatrix:
        """Return the p x p matrix to decompose, as accurately as `compute_column_factors` says."""
        factors, denominator = self.compute_column_factors(bits)
        lower = [
            [s * fi * fj for s, fj in zip(row, factors)]
            for row, fi in zip(self.compute_lower_triangle(), factors)
        ]
        return IntegerMatrix(mirror_lower_triangle(lower), denominator)

    def build_scaled_columns(self, bits: int = ROOT_BITS) -> tuple[IntegerRows, int]:
        """Return (columns, d) such that the matrix to decompose is their inner products over d."""
        factors, denominator = self.compute_column_factors(bits)
        columns = [[x * f for x in column] for column, f in zip(self.columns or (), factors)]
        return columns, denominator

    def compute_rank(self, lower_bound: int = 0) -> int:
        """Return the exact number of non-zero eigenvalues, given a known lower bound on it."""
        if lower_bound == self.max_rank:
            return lower_bound
        return compute_rank(self.columns or mirror_lower_triangle(self.lower or []), self.max_rank)


def compute_scatter(
    moments: Moments, center: bool, scale: bool, ddof: int, prefers_exact: bool = False
) -> Scatter:
    """Return the scatter of the moments: from their rows if those are kept, else from the sums.

    With `prefers_exact`, rows of integer weight are repeated even if that is slow.
    """
    accumulator, labels = moments.accumulator, moments.labels
    distinct_count = accumulator.count_distinct_rows()
    if accumulator.has_only_rows():
        rows, weights = accumulator.pending_rows, accumulator.pending_weights
        if weights.count(1) == len(weights):
            return compute_scatter_from_rows(rows, center, scale, ddof, labels)
        if _should_repeat_rows(accumulator, prefers_exact):
            rows = [row for row, weight in zip(rows, weights) for _ in range(int(weight))]
            return compute_scatter_from_rows(
                rows, center, scale, ddof, labels, None, distinct_count
            )
        # The sums hold any weights exactly, so they are preferred wherever a proof may need them.
        if accumulator.keep_rows or accumulator.width > MAX_ORACLE_ORDER:
            return compute_scatter_from_rows(rows, center, scale, ddof, labels, weights)
    sums = accumulator.compute_sums()
    if accumulator.has_unverified_sums:
        _check_sums(sums, distinct_count)
    return compute_scatter_from_sums(sums, center, scale, ddof, labels, distinct_count)


def _should_repeat_rows(accumulator: Accumulator, prefers_exact: bool) -> bool:
    """Return whether the weights are integers, and small enough to be expanded into rows."""
    row_count, width = accumulator.row_count, accumulator.width
    is_small = min(row_count, width) <= MAX_ORDER and row_count * width <= MAX_CELLS // 10
    is_fast = row_count <= max(2 * len(accumulator.pending_rows), MAX_FAST_ROW_COUNT)
    return (
        convert_to_integers(accumulator.pending_weights)[1] == 1
        and (accumulator.keep_rows or row_count < width or width > MAX_ORACLE_ORDER)
        and is_small
        and (is_fast or prefers_exact)
    )


def _check_sums(sums: Sums, row_count: int) -> None:
    """Raise DataError if the sums are indefinite, or have a rank that `row_count` rows cannot."""
    from ..linalg.definiteness import has_eigenvalues_above  # MicroPython has no lazy imports.

    indices = [j for j in range(len(sums.totals)) if sums.compute_centered_product(j, j)]
    pairs = [[(i, j) for j in indices[: k + 1]] for k, i in enumerate(indices)]
    correlation = [[sums.round_correlation(*pair) for pair in row] for row in pairs]
    # Rounding moves the eigenvalues in a Cholesky factorization by less than this.
    is_valid = has_eigenvalues_above(correlation, -2 * EPS * len(indices) ** 2)
    if is_valid and row_count <= len(indices):
        lower = [[sums.compute_centered_product(*pair) for pair in row] for row in pairs]
        is_valid = compute_rank(mirror_lower_triangle(lower), row_count) < row_count
    if not is_valid:
        raise DataError(
            "",
            "the sums are indefinite or their rank is too high: remove_rows was given rows that "
            + "were never added, or saved moments are damaged; rebuild the moments from the rows",
        )


def compute_scatter_from_sums(
    sums: Sums,
    center: bool,
    scale: bool,
    ddof: int,
    labels: list[Label] | None = None,
    distinct_count: int | None = None,
) -> Scatter:
    """Return the scatter of the rows behind the sums. Only weighted rows need `distinct_count`."""
    width = len(sums.totals)
    total_weight = sums.count, sums.weight_denominator
    divisor = subtract_ddof(total_weight, ddof)[0]
    if center:
        means = sums.compute_means()
        lower = [[sums.compute_centered_product(i, j) for j in range(i + 1)] for i in range(width)]
        divisor *= sums.count
    else:
        means = [(0, 1)] * width
        lower = sums.cross
    sample = Sample(means, labels, center, distinct_count or sums.count, total_weight, ddof)
    return Scatter(sample, sums.denominators, divisor, scale, lower=lower)


def compute_scatter_from_rows(
    rows: NumberRows,
    center: bool,
    scale: bool,
    ddof: int,
    labels: list[Label] | None = None,
    weights: list[Number] | None = None,
    distinct_count: int | None = None,
) -> Scatter:
    """Return the scatter of validated rows as their centered columns. No p x p matrix is formed."""
    integer_weights, weight_denominator = convert_to_integers(weights or [1] * len(rows))
    count = sum(integer_weights)
    total_weight = count, weight_denominator
    multiplier = count if center else 1  # n·x - Σx is an integer, where x - mean is not.
    columns, denominators, means = [], [], []
    for integers, denominator in map(convert_to_integers, zip(*rows)):
        total = 0
        if center:
            total = dot(integer_weights, integers) if weights else sum(integers)
        columns.append([multiplier * x - total for x in integers])
        denominators.append(denominator)
        means.append((total, count * denominator))
    divisor = subtract_ddof(total_weight, ddof)[0] * multiplier * multiplier
    if weights:  # Scaling each row by √w weights its products by w.
        roots = [isqrt(w << 2 * ROOT_BITS) for w in integer_weights]
        columns = [[x * root for x, root in zip(column, roots)] for column in columns]
        divisor <<= 2 * ROOT_BITS
    sample = Sample(means, labels, center, distinct_count or len(rows), total_weight, ddof)
    return Scatter(sample, denominators, divisor, scale, columns=columns, is_exact=not weights)
