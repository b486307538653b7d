"""The covariance or correlation matrix that a PCA decomposes, held exactly.

For the centered table Z, the *scatter* ZᵀZ is the covariance matrix before its division by
n - ddof. It is held as integers S, a multiple of it, in one of three forms:

- `SumScatter`, for a tall table (n ≥ p): S = n ZᵀZ = n XᵀX - t tᵀ, where t has the column totals
  of X. So Z is never formed, and the rows can be discarded as they are read. In floats that
  difference cancels at a large offset, but in integers nothing is lost.
- `ColumnScatter`, for a wide table or an SVD: n Z itself, since the p x p matrix is not needed.
- `MatrixScatter`, for a matrix that is given.
"""

__lazy_modules__ = ["refpca.exact.rank"]

from ..core.compat import (
    ROWS_PER_BLOCK,
    TYPE_CHECKING,
    bit_length,
    collect_garbage_early,
    dot,
    hypot,
    isqrt,
)
from ..core.errors import DataError
from ..core.floats import PRECISION
from ..core.limits import MAX_ORDER
from ..exact.integers import (
    IntegerMatrix,
    compute_common_denominator,
    convert_to_integers,
    mirror_lower_triangle,
)
from ..exact.products import compute_inner_products
from ..exact.rank import compute_rank
from ..exact.rounding import round_ratio, round_sqrt_ratio
from .sums import add_block, measure_differences, subtract_ddof

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from ..core.conversion import RowStream
    from ..core.types import IntegerRows, Label, Number, NumberRows, Ratio, Vector
    from .sums import Differences, Sums

ROOT_BITS = PRECISION + 27  # Of an irrational factor, such as 1/√variance: far beyond a float's.

# When rows count as too correlated in time for the formulas for control limits.
STRONG_AUTOCORRELATION = 0.7
AMPLE_COUNT = 1000  # So many independent rows determine a model, however slow the signals are.
MIN_DIFFERENCE_COUNT = 20  # Fewer cannot tell correlated rows from independent ones.
MAX_DIFFERENCE_COLUMNS = 128  # Of a wide table, at most this many columns are measured.


def compute_scatter(
    stream: RowStream, center: bool, scale: bool, ddof: int, keep_rows: bool = False
) -> Scatter:
    """Read a table once, and return its scatter. A tall one is summed, unless `keep_rows`.

    `add_block` sums the rows and their products, and `Sums.compute_centered_product` centers those.

    >>> from refpca.core.conversion import RowStream
    >>> scatter = compute_scatter(RowStream([[1, 2], [2, 3], [6, 7]]), True, False, 1)
    >>> list(scatter.compute_lower_triangle()), scatter.divisor  # Each covariance is 42 / 6.
    ([[42], [42, 42]], 6)
    """
    sums: Sums | None = None
    rows: NumberRows = []
    is_summed = False  # True from the row at which the table becomes tall.
    for row in stream:
        if is_summed and len(rows) >= ROWS_PER_BLOCK:
            sums, rows = add_block(sums, rows), []
        rows.append(row)
        is_summed = is_summed or (not keep_rows and len(row) <= min(len(rows), MAX_ORDER))
    if not rows:
        raise DataError("", "the input is empty: it has no rows of positive weight")
    scatter: Scatter
    if is_summed:
        sums = add_block(sums, rows)
        scatter = SumScatter(sums, center, scale, ddof, stream.labels)
    else:
        scatter = compute_scatter_from_rows(rows, center, scale, ddof, stream.labels)
    scatter.source = None if keep_rows else sums or rows
    return scatter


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

    With `scale`, the matrix to decompose is the correlation matrix, in which a constant variable
    stays zero.
    """

    columns: IntegerRows | None = None  # Only a `ColumnScatter` has them.
    is_exact = True  # False for columns that carry the rounded square roots of sample weights.
    source: Sums | NumberRows | None = None  # From `compute_scatter`: the sums, or a wide table.

    def __init__(
        self,
        sample: Sample,
        denominators: Sequence[int],
        divisor: int,
        scale: bool,
        diagonal: list[int],
    ) -> None:
        self.sample = sample
        self.denominators = denominators
        self.divisor = divisor
        self.scale = scale
        self.diagonal = diagonal
        self.width = len(denominators)
        self.component_count = min(self.width, sample.row_count or self.width)
        self.max_rank = self.width - self.diagonal.count(0)
        if sample.row_count:  # Centered rows add up to zero, so one adds nothing to the rank.
            self.max_rank = min(self.max_rank, sample.row_count - sample.center)

    def compute_lower_triangle(self) -> Iterable[list[int]]:
        """Return the rows S[i][j] for j ≤ i. They may be computed only as they are read."""
        raise NotImplementedError

    def compute_variances(self) -> list[Ratio]:
        """Return each variable's variance before any scaling."""
        return [(s, d * d * self.divisor) for s, d in zip(self.diagonal, self.denominators)]

    def compute_trace(self) -> Ratio:
        """Return the total variance."""
        if self.scale:
            return self.width - self.diagonal.count(0), 1
        factors, denominator = self.compute_column_factors()
        return sum(s * f * f for s, f in zip(self.diagonal, factors)), denominator

    def compute_variance_ratios(self, eigenvalues: list[Ratio]) -> Vector:
        """Return λ / trace for each eigenvalue. One that rounding has made negative counts as 0."""
        trace, denominator = self.compute_trace()
        return [round_ratio(n * denominator, d * trace) if n > 0 else 0.0 for n, d in eigenvalues]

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

    @collect_garbage_early
    def build_triangle(self, bits: int = ROOT_BITS) -> IntegerMatrix:
        """Return the entries j ≤ i of the matrix to decompose, with `compute_column_factors`."""
        factors, denominator = self.compute_column_factors(bits)
        lower = [
            [s * fi * fj for s, fj in zip(row, factors)]
            for row, fi in zip(self.compute_lower_triangle(), factors)
        ]
        return IntegerMatrix(lower, denominator)

    def build_matrix(self, bits: int = ROOT_BITS) -> IntegerMatrix:
        """Return the whole p x p matrix to decompose."""
        triangle = self.build_triangle(bits)
        return IntegerMatrix(mirror_lower_triangle(triangle.numerators), triangle.denominator)

    def build_scaled_columns(self, bits: int = ROOT_BITS) -> tuple[IntegerRows, int]:
        """Return (columns, d) such that the matrix to decompose is their inner products over d."""
        factors, denominator = self.compute_column_factors(bits)
        columns = [[x * f for x in column] for column, f in zip(self.columns or (), factors)]
        return columns, denominator

    def compute_rank(self, lower_bound: int = 0) -> int:
        """Return the exact number of non-zero eigenvalues, given a known lower bound on it."""
        if lower_bound == self.max_rank:
            return lower_bound
        matrix = self.columns or mirror_lower_triangle(list(self.compute_lower_triangle()))
        return compute_rank(matrix, self.max_rank)

    def has_correlated_rows(self, row_count: float) -> bool:
        """Return whether the rows are known to be too correlated in time. CPython only.

        With the lag-1 autocorrelation ρ, E difference² = 2 (1 - ρ) variance. Each variable has the
        weight that it has in the matrix to decompose.
        """
        if row_count <= MIN_DIFFERENCE_COUNT:
            return False
        try:
            differences, deviations = self._measure_differences()
        except OverflowError:
            return False
        if not differences or differences[0] < MIN_DIFFERENCE_COUNT:
            return False
        count, norms = differences
        if self.scale:
            norms = [norm / deviation for norm, deviation in zip(norms, deviations) if deviation]
            deviations = [1.0] * len(norms)
        ratio = hypot(*norms) / (hypot(*deviations) or 1.0)  # 0 if the rows are equal as floats.
        rho = 1 - ratio * ratio / (2 * count) if ratio else 0.0
        return rho > STRONG_AUTOCORRELATION and row_count * (1 - rho) / (1 + rho) < AMPLE_COUNT

    def _measure_differences(self) -> tuple[Differences | None, Vector]:
        """Return the differences if they are known, and the deviations in the same unit."""
        return None, []


class SumScatter(Scatter):
    """The scatter of the rows behind exact `sums`. Only weighted rows need `distinct_count`."""

    def __init__(
        self,
        sums: Sums,
        center: bool,
        scale: bool,
        ddof: int,
        labels: list[Label] | None = None,
        distinct_count: int | None = None,
    ) -> None:
        self.sums = sums
        indices = range(len(sums.totals))
        total_weight = sums.count, sums.weight_denominator
        divisor = subtract_ddof(total_weight, ddof)[0]
        if center:
            means = sums.compute_means()
            diagonal = [sums.compute_centered_product(j, j) for j in indices]
            divisor *= sums.count
        else:
            means = [(0, 1) for _ in indices]
            diagonal = [sums.cross[j][j] for j in indices]
        sample = Sample(means, labels, center, distinct_count or sums.count, total_weight, ddof)
        super().__init__(sample, sums.denominators, divisor, scale, diagonal)

    def compute_lower_triangle(self) -> Iterable[list[int]]:
        if not self.sample.center:
            return self.sums.cross
        compute_entry = self.sums.compute_centered_product
        return ([compute_entry(i, j) for j in range(i + 1)] for i in range(self.width))

    def _measure_differences(self) -> tuple[Differences | None, Vector]:
        variances = [self.sums.compute_covariance(j, j, 0) for j in range(self.width)]
        return self.sums.differences, [round_sqrt_ratio(*variance) for variance in variances]


class ColumnScatter(Scatter):
    """The scatter of the centered `columns`, whose inner products are S."""

    columns: IntegerRows

    def __init__(
        self,
        sample: Sample,
        denominators: Sequence[int],
        divisor: int,
        scale: bool,
        columns: IntegerRows,
    ) -> None:
        super().__init__(sample, denominators, divisor, scale, [dot(z, z) for z in columns])
        self.columns = columns

    def compute_lower_triangle(self) -> Iterable[list[int]]:
        return compute_inner_products(self.columns, self.columns, lower=True)

    def _measure_differences(self) -> tuple[Differences | None, Vector]:
        n = len(self.columns[0])
        if not self.is_exact or self.sample.row_count != n:  # The rows have weights.
            return None, []
        indices = range(0, self.width, 1 + self.width // MAX_DIFFERENCE_COLUMNS)
        columns = [[x / self.denominators[j] for x in self.columns[j]] for j in indices]
        means = [sum(z) / n for z in columns]
        norms = [hypot(*[x - mean for x in z]) for z, mean in zip(columns, means)]
        return measure_differences(columns), [norm / n**0.5 for norm in norms]


def compute_scatter_from_rows(
    rows: NumberRows,
    center: bool,
    scale: bool,
    ddof: int,
    labels: list[Label] | None = None,
    weights: list[Number] | None = None,
    distinct_count: int | None = None,
) -> ColumnScatter:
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
    scatter = ColumnScatter(sample, denominators, divisor, scale, columns)
    scatter.is_exact = not weights
    return scatter


class MatrixScatter(Scatter):
    """The scatter whose `lower` triangle is given."""

    def __init__(
        self,
        sample: Sample,
        denominators: Sequence[int],
        divisor: int,
        scale: bool,
        lower: IntegerRows,
    ) -> None:
        super().__init__(sample, denominators, divisor, scale, [row[-1] for row in lower])
        self.lower = lower

    def compute_lower_triangle(self) -> Iterable[list[int]]:
        return self.lower
