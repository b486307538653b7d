"""The count, sums and cross-products of a table, as exact integers."""

from ..core.compat import MICROPYTHON, TYPE_CHECKING, dot, gcd, get_integer_ratio
from ..core.errors import DataError
from ..core.limits import check_size_limit
from ..core.parameters import validate_ddof
from ..exact.integers import compute_common_denominator, convert_to_integers
from ..exact.products import compute_inner_products
from ..exact.rounding import round_ratio, round_sqrt_ratio

if not MICROPYTHON:
    from math import dist, hypot

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from ..core.types import IntegerRows, Matrix, Number, NumberRows, Ratio, Vector

    # Between successive rows: their number, and √Σ difference² of each column, in floats.
    Differences = tuple[int, Vector]

WEIGHT_ROUNDING_BITS = 17  # A sum of single-precision weights is accurate to this many bits.
MIN_BLOCK_ROWS = 6  # On CPython, fewer rows are added faster one at a time.


class Sums:
    """Sums over the rows of a table. They are never modified, so they may be shared.

    Column j is written as integers x_j over denominators[j], and the rows' weights as integers w
    over `weight_denominator`. Without weights, w = 1.

    Attributes:
        count: Σ w.
        totals: totals[j] = Σ w x_j.
        cross: cross[i][j] = Σ w x_i x_j, for j ≤ i.
        differences: between the rows of each unweighted block, on CPython. They depend on the
            order of the rows, so they enter no result, and are not saved.
    """

    weight_denominator = 1  # A pickle of unweighted sums may lack this attribute.
    differences: Differences | None = None

    def __init__(
        self,
        count: int,
        denominators: Sequence[int],
        totals: list[int],
        cross: IntegerRows,
        weight_denominator: int = 1,
    ) -> None:
        self.count = count
        self.denominators = denominators
        self.totals = totals
        self.cross = cross
        self.weight_denominator = weight_denominator

    def compute_means(self) -> list[Ratio]:
        """Return each column's mean."""
        return [(total, self.count * d) for total, d in zip(self.totals, self.denominators)]

    def compute_centered_product(self, i: int, j: int) -> int:
        """Return count·Σ w (x_i - mean_i)(x_j - mean_j), for j ≤ i.

        In floats this formula cancels at a large offset. In integers nothing is lost.
        """
        return self.count * self.cross[i][j] - self.totals[i] * self.totals[j]

    def compute_covariance(self, i: int, j: int, ddof: int) -> Ratio:
        """Return Σ (x_i - mean_i)(x_j - mean_j) / (n - ddof), for j ≤ i."""
        divisor = self.count * subtract_ddof((self.count, self.weight_denominator), ddof)[0]
        divisor *= self.denominators[i] * self.denominators[j]
        return self.compute_centered_product(i, j), divisor

    def round_correlation(self, i: int, j: int) -> float:
        """Return the float nearest s_ij / √(s_ii s_jj), for j ≤ i."""
        sij = self.compute_centered_product(i, j)
        sii = self.compute_centered_product(i, i)
        sjj = self.compute_centered_product(j, j)
        if not (sii and sjj):
            raise DataError("", f"column {i if sjj else j} is constant, so it has no correlation")
        return round_correlation(sij, sii, sjj)

    def is_feasible(self) -> bool:
        """Return whether these pass the quick tests that the sums of any rows pass."""
        if self.count <= 0:
            return self.count == 0 and not any(self.totals) and not any(map(any, self.cross))
        squares = [self.compute_centered_product(j, j) for j in range(len(self.totals))]
        for i, sii in enumerate(squares):
            for j in range(i):  # The Cauchy-Schwarz inequality.
                if self.compute_centered_product(i, j) ** 2 > sii * squares[j]:
                    return False
        return min(squares) >= 0


def add_row(sums: Sums | None, row: Sequence[Number]) -> Sums:
    """Return the sums with one more validated row x: totals + x, and cross + x xᵀ.

    >>> sums = add_row(add_row(None, [1, 0.5]), [3, 0.25])
    >>> sums.denominators, sums.totals, sums.cross
    ((1, 4), [4, 3], [[10], [5, 5]])
    """
    width = len(row)
    if sums is None:
        check_size_limit(width, "the number of columns to multiply in pairs")
        sums = Sums(0, (1,) * width, [0] * width, [[0] * (i + 1) for i in range(width)])
    x = _scale_to_integers(row, sums.denominators)
    if x is None:
        sums, x = _extend_denominators(sums, row)
    weight = sums.weight_denominator  # It stands for the weight 1.
    totals, cross = sums.totals.copy(), sums.cross.copy()
    for i in range(width):
        weighted = x[i] if weight == 1 else weight * x[i]
        totals[i] += weighted
        products = cross[i] = cross[i].copy()
        for j in range(i + 1):
            products[j] += weighted * x[j]
    return Sums(sums.count + weight, sums.denominators, totals, cross, weight)


def _scale_to_integers(row: Sequence[Number], denominators: Sequence[int]) -> list[int] | None:
    """Return row[j]·denominators[j], or None unless each product is exact and an integer."""
    integers = [0] * len(row)
    try:
        for j in range(len(row)):
            denominator = denominators[j]
            product = row[j] * denominator
            # Only a power of two scales a float exactly. After an overflow, the remainder is NaN.
            if denominator & (denominator - 1) or product % 1:
                return None
            integers[j] = int(product)
    except (OverflowError, TypeError):  # fmt: skip
        return None  # No float holds the denominator, or MicroPython cannot multiply this ratio.
    return integers


def _extend_denominators(sums: Sums, row: Sequence[Number]) -> tuple[Sums, list[int]]:
    """Return equal sums over denominators that also serve the row, and its numerators."""
    denominators, numerators = [], []
    for value, common in zip(row, sums.denominators):
        n, d = get_integer_ratio(value)
        if n * common % d:
            common = compute_common_denominator([common, d // gcd(n, d)])
        denominators.append(common)
        numerators.append(n * common // d)
    return _rescale_columns(sums, tuple(denominators)), numerators


def add_block(sums: Sums | None, rows: NumberRows) -> Sums:
    """Return the sums with one or more validated rows added."""
    if not MICROPYTHON and len(rows) >= MIN_BLOCK_ROWS:
        columns = list(zip(*rows))
        block = compute_sums(columns)
        block.differences = measure_differences(columns)
        return add_sums(sums, block)
    total = add_row(sums, rows[0])
    for row in rows[1:]:
        total = add_row(total, row)
    if not MICROPYTHON and sums:
        total.differences = sums.differences
    return total


def compute_sums(
    columns: Sequence[Sequence[Number]], weights: Sequence[Number] | None = None
) -> Sums:
    """Return the sums of validated columns, with a weight for each row or none."""
    check_size_limit(len(columns), "the number of columns to multiply in pairs")
    integers, denominators = zip(*map(convert_to_integers, columns))
    if weights is None:
        cross = compute_inner_products(integers, integers, lower=True)
        return Sums(len(columns[0]), denominators, list(map(sum, integers)), cross)
    integer_weights, weight_denominator = convert_to_integers(weights)
    weighted = [[w * x for w, x in zip(integer_weights, column)] for column in integers]
    cross = compute_inner_products(weighted, integers, lower=True)
    totals = [dot(integer_weights, column) for column in integers]
    return Sums(sum(integer_weights), denominators, totals, cross, weight_denominator)


def add_sums(left: Sums | None, right: Sums, sign: int = 1) -> Sums:
    """Return the sums over both sets of rows; with sign=-1, over `left` without `right`."""
    if left is None:
        return right
    if not MICROPYTHON:
        differences = _merge_differences(left.differences, right.differences if sign > 0 else None)
    if left.denominators != right.denominators:
        pairs = zip(left.denominators, right.denominators)
        denominators = tuple(map(compute_common_denominator, pairs))
        left = _rescale_columns(left, denominators)
        right = _rescale_columns(right, denominators)
    common = compute_common_denominator([left.weight_denominator, right.weight_denominator])
    f = common // left.weight_denominator
    g = sign * common // right.weight_denominator

    def combine_entries(xs: list[int], ys: list[int]) -> list[int]:
        return [f * x + g * y for x, y in zip(xs, ys)]

    totals = combine_entries(left.totals, right.totals)
    cross = list(map(combine_entries, left.cross, right.cross))
    result = Sums(f * left.count + g * right.count, left.denominators, totals, cross, common)
    if not MICROPYTHON:
        result.differences = differences
    return result


def measure_differences(columns: Sequence[Sequence[Number]]) -> Differences | None:
    """Return the differences between successive rows, or None if a value is beyond the floats."""
    try:
        return len(columns[0]) - 1, [dist(column[1:], column[:-1]) for column in columns]
    except OverflowError:
        return None


def _merge_differences(left: Differences | None, right: Differences | None) -> Differences | None:
    """Return the differences of two runs of rows, of which either may be unknown."""
    if left and right:
        return left[0] + right[0], list(map(hypot, left[1], right[1]))
    return left or right


def reorder_columns(sums: Sums, order: list[int]) -> Sums:
    """Return the sums of the table whose column j is the given table's column order[j]."""
    denominators = tuple(sums.denominators[j] for j in order)
    totals = [sums.totals[j] for j in order]
    cross = [
        [sums.cross[max(i, j)][min(i, j)] for j in order[: k + 1]] for k, i in enumerate(order)
    ]
    return Sums(sums.count, denominators, totals, cross, sums.weight_denominator)


def reduce_denominators(sums: Sums) -> Sums:
    """Return equal sums, without the denominators that only removed Fractions needed."""
    for j, denominator in enumerate(sums.denominators):
        if denominator & (denominator - 1):  # Powers of two come from floats, and are bounded.
            divisor = gcd(denominator, sums.totals[j])
            for x in sums.cross[j][:j] + [row[j] for row in sums.cross[j + 1 :]]:
                divisor = gcd(divisor, x)
            square = sums.cross[j][j]  # The square of the divisor must divide this entry.
            divisor = gcd(divisor, square // gcd(divisor, square))
            if divisor > 1:
                denominators = list(sums.denominators)
                denominators[j] //= divisor
                sums = _rescale_columns(sums, tuple(denominators))
    return sums


def _rescale_columns(sums: Sums, denominators: Sequence[int]) -> Sums:
    """Return equal sums over other denominators, in which they must be integers."""
    if sums.denominators == denominators:
        return sums
    totals, cross = sums.totals[:], list(map(list, sums.cross))
    for j, (new, old) in enumerate(zip(denominators, sums.denominators)):
        if new != old:
            multiplier, divisor = (new // old, 1) if new > old else (1, old // new)
            totals[j] = totals[j] * multiplier // divisor
            cross[j] = [x * multiplier // divisor for x in cross[j]]
            for row in cross[j:]:  # The diagonal entry is a square, so it is scaled twice.
                row[j] = row[j] * multiplier // divisor
    return Sums(sums.count, denominators, totals, cross, sums.weight_denominator)


def subtract_ddof(sample_count: Ratio, ddof: int) -> Ratio:
    """Return the divisor n - ddof over the denominator of n. Raise unless it is positive."""
    ddof = validate_ddof(ddof)
    count, denominator = sample_count
    # Weights that were normalized to add up to ddof exceed it only by their rounding errors.
    margin = count >> WEIGHT_ROUNDING_BITS if denominator > 1 else 0
    if count - margin > ddof * denominator:
        return count - ddof * denominator, denominator
    if denominator == 1:
        raise DataError("", f"ddof={ddof} needs at least {ddof + 1} rows, not {count}")
    total = round_ratio(count, denominator)
    reason = f"the weights add up to {total:.6g}, but the divisor subtracts ddof={ddof} from that"
    raise DataError("sample_weight", reason + ": for normalized weights, use ddof=0")


def round_correlation(sij: int, sii: int, sjj: int) -> float:
    """Return the float nearest s_ij / √(s_ii s_jj), for positive s_ii and s_jj."""
    magnitude = round_sqrt_ratio(sij * sij, sii * sjj)
    return -magnitude if sij < 0 else magnitude


def build_symmetric_matrix(get_entry: Callable[[int, int], float], order: int) -> Matrix:
    """Return the symmetric matrix that has get_entry(i, j) for j ≤ i."""
    lower = [[get_entry(i, j) for j in range(i + 1)] for i in range(order)]
    return [[lower[max(i, j)][min(i, j)] for j in range(order)] for i in range(order)]


def round_count(count: Ratio) -> float:
    """Return a total weight as an int if it is one, and otherwise as the nearest float."""
    return round_ratio(*count) if count[0] % count[1] else count[0] // count[1]
