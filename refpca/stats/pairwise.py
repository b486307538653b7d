"""Covariances and correlations of a table with missing values, a pair of columns at a time.

Each entry uses the rows in which both of its columns are present, and is correctly rounded. Since
the entries come from different rows, the matrix need not be positive semidefinite.
"""

from math import sqrt

from ..core.compat import TYPE_CHECKING, emit_warning
from ..core.errors import DataError, IndefiniteMatrixWarning
from ..core.parameters import validate_ddof
from ..exact.integers import convert_to_integers
from ..exact.products import compute_inner_products
from ..exact.rounding import round_ratio
from ..linalg.definiteness import find_negative_eigenvalue
from .sums import Sums, build_symmetric_matrix

if TYPE_CHECKING:
    from ..core.conversion import Table
    from ..core.types import Matrix


class PairwiseSums:
    """The exact sums of each pair of columns of a table in which NaN marks a missing value."""

    def __init__(self, table: Table) -> None:
        self.labels = table.labels or range(table.shape[1])
        columns = list(zip(*table.rows))
        # With 0 for a missing value, a product with a column's 0/1 mask sums over its rows.
        masks = [[1 if x == x else 0 for x in column] for column in columns]
        filled = [[x if x == x else 0 for x in column] for column in columns]
        integers, self.denominators = zip(*map(convert_to_integers, filled))
        self.counts = compute_inner_products(masks, masks, lower=True)
        self.totals = compute_inner_products(integers, masks)
        self.squares = compute_inner_products([[x * x for x in c] for c in integers], masks)
        self.cross = compute_inner_products(integers, integers, lower=True)

    def select_pair(self, i: int, j: int, min_count: int) -> Sums:
        """Return the sums of columns j ≤ i, as columns 0 and 1, over the rows that have both."""
        count = self.counts[i][j]
        if count < min_count:
            reason = f"{min_count} rows with both values are needed, but there are {count}"
            raise DataError(self.describe_pair(i, j), reason)
        cross = [[self.squares[j][i]], [self.cross[i][j], self.squares[i][j]]]
        denominators = self.denominators[j], self.denominators[i]
        return Sums(count, denominators, [self.totals[j][i], self.totals[i][j]], cross)

    def describe_pair(self, i: int, j: int) -> str:
        """Return the location of an error."""
        if i == j:
            return f"column {self.labels[j]!r}"
        return f"columns {self.labels[j]!r} and {self.labels[i]!r}"


def compute_pairwise_covariances(table: Table, ddof: int) -> Matrix:
    """Return the p x p covariances. Each pair has its own means, and its own n in n - ddof."""
    ddof = validate_ddof(ddof)
    sums = PairwiseSums(table)

    def round_covariance(i: int, j: int) -> float:
        return round_ratio(*sums.select_pair(i, j, ddof + 1).compute_covariance(1, 0, ddof))

    covariance = build_symmetric_matrix(round_covariance, table.shape[1])
    scales = [sqrt(row[j]) or 1.0 for j, row in enumerate(covariance)]
    _warn_if_indefinite(
        [[x / si / sj for x, sj in zip(row, scales)] for row, si in zip(covariance, scales)]
    )
    return covariance


def compute_pairwise_correlations(table: Table) -> Matrix:
    """Return the p x p correlations. Each pair has its own means and standard deviations."""
    sums = PairwiseSums(table)

    def round_correlation(i: int, j: int) -> float:
        pair = sums.select_pair(i, j, 2)
        if not (pair.compute_centered_product(0, 0) and pair.compute_centered_product(1, 1)):
            reason = "a column is constant in the rows used, so it has no correlation"
            raise DataError(sums.describe_pair(i, j), reason)
        return pair.round_correlation(1, 0)

    correlation = build_symmetric_matrix(round_correlation, table.shape[1])
    _warn_if_indefinite(correlation)
    return correlation


def _warn_if_indefinite(correlation: Matrix) -> None:
    eigenvalue = find_negative_eigenvalue(correlation)
    if eigenvalue is not None:
        emit_warning(IndefiniteMatrixWarning(eigenvalue))
