"""Exact sums over a stream of rows, in memory that does not grow with the stream."""

__lazy_modules__ = ["refpca.exact.rank", "refpca.stats.weights"]

from ..core.compat import ROWS_PER_BLOCK, TYPE_CHECKING, get_integer_ratio, make_fraction
from ..core.errors import DataError
from ..core.floats import EPS
from ..core.limits import MAX_ORACLE_ORDER, MAX_ORDER, check_table_shape
from ..exact.integers import mirror_lower_triangle
from ..exact.rank import compute_rank
from .scatter import SumScatter, compute_scatter_from_rows
from .sums import add_block, add_sums, reduce_denominators
from .weights import add_weighted_block, should_repeat_rows

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..core.types import Label, Number, NumberRows
    from .scatter import Scatter
    from .sums import Sums


class Accumulator:
    """Validated rows: most as their `sums`, and the latest as `pending_rows`.

    Rows are summed a block at a time. While there are fewer rows than columns they all stay
    pending, since they take less memory than their cross-products, and PCA has no need of those.
    A method that raises an error changes nothing.

    After two rows with the weights 3 and 0.5, `added_count` is 2, `row_count` is 4, and the total
    weight, which is the n of the divisor, is 3.5. Without weights the three are equal.

    Attributes:
        row_count: the number of rows, in which a row of weight w counts as ⌈w⌉.
        added_count: the number of rows ever added, whatever their weights. It bounds the rank.
        width: the number of columns, or 0 before the first row.
        keep_rows: whether every row stays pending.
        has_unverified_sums: whether `sums` were subtracted or loaded, so may be indefinite.
    """

    def __init__(self, keep_rows: bool = False) -> None:
        self.keep_rows = keep_rows
        self.has_unverified_sums = False
        self.row_count = 0
        self.added_count = 0
        self.width = 0
        self.sums: Sums | None = None
        self.pending_rows: NumberRows = []
        self.pending_weights: list[Number] = []

    def add_rows(self, rows: Iterable[list[Number]], weights: list[Number] | None = None) -> None:
        """Add the rows, each with its positive weight, or all with the weight 1."""
        sums, width = self.sums, self.width
        old_rows, old_weights = self.pending_rows, self.pending_weights
        new_rows: NumberRows = []
        new_weights: list[Number] = []
        count = 0
        for row in rows:
            new_rows.append(row)
            new_weights.append(weights[count] if weights else 1)
            count += 1
            width, pending_count = len(row), len(old_rows) + len(new_rows)
            is_tall = sums or pending_count >= width
            if width > MAX_ORDER:
                check_table_shape(pending_count, width)
            elif is_tall and pending_count >= ROWS_PER_BLOCK and not self.keep_rows:
                sums = _add_block(sums, old_rows + new_rows, old_weights + new_weights)
                old_rows, old_weights, new_rows, new_weights = [], [], [], []
        old_rows += new_rows
        old_weights += new_weights
        self.sums, self.width = sums, width
        self.pending_rows, self.pending_weights = old_rows, old_weights
        self.added_count += count
        self.row_count += sum(map(_count_repeats, weights)) if weights else count

    def merge_rows(self, other: Accumulator) -> None:
        """Add the rows of another accumulator, which has the same columns."""
        if other.sums:
            self.sums = add_sums(self.sums, other.sums)
            self.row_count += other.row_count - sum(map(_count_repeats, other.pending_weights))
            self.added_count += other.added_count - len(other.pending_rows)
            self.width = other.width
            self.has_unverified_sums |= other.has_unverified_sums
        self.add_rows(other.pending_rows, other.pending_weights)

    def subtract_rows(self, removed: Accumulator) -> None:
        """Remove the unweighted rows of another accumulator, which has the same columns.

        Raises:
            DataError: if they evidently were never added.
        """
        row_count = self.row_count - removed.row_count
        if row_count < 0:
            reason = f"cannot remove {removed.row_count} rows from {self.row_count}"
            raise DataError("rows", reason)
        if self.has_only_rows():
            self._delete_pending_rows(removed.pending_rows)
        else:
            sums = add_sums(self.compute_sums(), removed.compute_sums(), sign=-1)
            has_variance = any(sums.compute_centered_product(j, j) for j in range(self.width))
            if not sums.is_feasible() or (row_count == 1 and has_variance):
                raise DataError(
                    "rows", "these rows were not added: no rows have the resulting sums"
                )
            if not sums.count:  # Fractional weights may add up to fewer rows than were added.
                row_count = 0
            self.sums = reduce_denominators(sums) if row_count else None
            self.has_unverified_sums = row_count > 0
            self.pending_rows, self.pending_weights = [], []
        self.row_count = row_count

    def _delete_pending_rows(self, rows: NumberRows) -> None:
        weights = list(map(get_integer_ratio, self.pending_weights))
        for index, row in enumerate(rows):
            for k, (numerator, denominator) in enumerate(weights):
                if numerator >= denominator and self.pending_rows[k] == row:
                    weights[k] = numerator - denominator, denominator
                    break
            else:
                raise DataError(f"row {index}", "this row was not added, so it cannot be removed")
        kept = [k for k, (numerator, _) in enumerate(weights) if numerator]
        self.pending_rows = [self.pending_rows[k] for k in kept]
        self.pending_weights = [n if d == 1 else make_fraction(n, d) for n, d in weights if n]

    def count_distinct_rows(self) -> int:
        """Return an upper bound on the number of different rows, whatever their weights."""
        return min(self.row_count, self.added_count) if self.sums else len(self.pending_rows)

    def has_only_rows(self) -> bool:
        """Return whether the rows are kept, and are to be used in place of their sums."""
        if self.sums or not self.pending_rows:
            return False
        return self.keep_rows or len(self.pending_rows) < self.width or self.width > MAX_ORDER

    def compute_sums(self) -> Sums:
        """Return the sums over every row. Raise DataError if there is none."""
        sums = self.sums
        if self.pending_rows:
            sums = _add_block(sums, self.pending_rows, self.pending_weights)
        if sums is None:
            raise DataError("", "the input is empty: it has no rows of positive weight")
        if not self.has_only_rows():
            self.sums = sums
            self.pending_rows, self.pending_weights = [], []
        return sums

    def compute_scatter(
        self,
        center: bool,
        scale: bool,
        ddof: int,
        labels: list[Label] | None,
        prefers_exact: bool = False,
    ) -> Scatter:
        """Return the scatter: from the rows if those are kept, and otherwise from the sums.

        With `prefers_exact`, rows of integer weight are repeated even if that is slow.
        """
        distinct_count = self.count_distinct_rows()
        if self.has_only_rows():
            rows, weights = self.pending_rows, self.pending_weights
            if weights.count(1) == len(weights):
                return compute_scatter_from_rows(rows, center, scale, ddof, labels)
            if should_repeat_rows(weights, self.width, self.keep_rows, prefers_exact):
                rows = [row for row, weight in zip(rows, weights) for _ in range(int(weight))]
                return compute_scatter_from_rows(
                    rows, center, scale, ddof, labels, None, distinct_count
                )
            # The sums hold any weights exactly, so they are preferred where a proof may need them.
            if self.keep_rows or self.width > MAX_ORACLE_ORDER:
                return compute_scatter_from_rows(rows, center, scale, ddof, labels, weights)
        sums = self.compute_sums()
        if self.has_unverified_sums:
            _check_sums(sums, distinct_count)
        return SumScatter(sums, center, scale, ddof, labels, distinct_count)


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


def _count_repeats(weight: Number) -> int:
    """Return the number of rows that a weight stands for, rounded up."""
    numerator, denominator = get_integer_ratio(weight)
    return -(-numerator // denominator)


def _add_block(sums: Sums | None, rows: NumberRows, weights: list[Number]) -> Sums:
    if weights.count(1) == len(weights):
        return add_block(sums, rows)
    return add_weighted_block(sums, rows, weights)
