"""Polychoric correlations: those of normal variables that are seen only as ordered categories.

Each pair of items is estimated in two steps (Olsson, 1979). The margins of its contingency table
give the thresholds between categories. Then ρ maximizes the likelihood Σ count · log probability
over the cells, to which an empty cell adds nothing. This module needs CPython.
"""

from functools import partial
from itertools import accumulate, chain
from math import inf
from statistics import NormalDist

from ..core.compat import emit_warning
from ..core.conversion import convert_table
from ..core.errors import DataError, IndefiniteMatrixWarning
from ..core.limits import check_size_limit
from ..core.parameters import validate_flag
from ..core.types import Matrix, Number, TableLike, Vector
from ..linalg.definiteness import find_negative_eigenvalue
from ..linalg.vectors import transpose_matrix
from .bivariate_normal import (
    compute_cell_probabilities,
    compute_density,
    compute_density_derivative,
    difference_corners,
)
from .sums import build_symmetric_matrix

MAX_CATEGORIES = 20
MAX_ITEMS = 500
NEWTON_TOLERANCE = 1e-7  # One more step leaves an error of about its square.
MIN_BRACKET_WIDTH = 1e-13
MIN_PROBABILITY = 1e-290  # Below this, the terms of a cell's integrals underflow.


def compute_polychoric_matrix(rows: TableLike, *, pairwise: bool = False) -> Matrix:
    """Return the p x p polychoric correlations of n x p ordinal items.

    The categories of a column are its distinct values, of which only the order matters. With
    `pairwise`, values may be missing, and each entry uses the rows that have both of its columns.
    If the result is not positive semidefinite, a warning gives its smallest eigenvalue.

    Raises:
        ValueError: if a column is constant, or has more than MAX_CATEGORIES distinct values.

    >>> rows = [[0, 0], [0, 0], [0, 1], [1, 0], [1, 1], [1, 1]]
    >>> round(compute_polychoric_matrix(rows)[0][1], 12)
    0.5
    """
    allow_missing = validate_flag("pairwise", pairwise)
    table = convert_table(rows, allow_missing=allow_missing, check_shape=_check_item_count)
    labels = table.labels or range(table.shape[1])
    masks = list(map(_build_category_masks, zip(*table.rows), labels))

    def correlate_items(i: int, j: int) -> float:
        if i == j:
            return 1.0
        counts: Matrix = [[(a & b).bit_count() for b in masks[j]] for a in masks[i]]
        counts = list(filter(any, transpose_matrix(filter(any, counts))))
        if len(counts) < 2 or len(counts[0]) < 2:
            reason = "a column is constant in the rows that have both, so it has no correlation"
            raise DataError(f"columns {labels[j]!r} and {labels[i]!r}", reason)
        return estimate_correlation(counts)

    matrix = build_symmetric_matrix(correlate_items, len(masks))
    if eigenvalue := find_negative_eigenvalue(matrix):
        emit_warning(IndefiniteMatrixWarning(eigenvalue))
    return matrix


def estimate_correlation(counts: Matrix) -> float:
    """Return ρ for a contingency table that has no empty row or column."""
    counts = _fill_empty_quadrant(counts)
    for sign in 1, -1:
        # The likelihood is greatest at ±1 if no two samples are ordered against that sign.
        indices = [j for row in counts for j, count in enumerate(row[::sign]) if count]
        if indices == sorted(indices):
            return float(sign)

    cuts = compute_thresholds(counts), compute_thresholds(transpose_matrix(counts))
    low, high, rho = -1.0, 1.0, 0.0
    previous_step = inf
    while high - low > MIN_BRACKET_WIDTH:  # Newton's method, with bisection if that does not gain.
        slope, curvature = _differentiate_likelihood(counts, *cuts, rho)
        step = -slope / curvature if curvature < 0 else inf
        if abs(step) < NEWTON_TOLERANCE * (1 - abs(rho)):
            return rho + step
        low, high = (rho, high) if slope > 0 else (low, rho)
        if not (low < rho + step < high and abs(step) < abs(previous_step) / 2):
            step = (low + high) / 2 - rho
        rho, previous_step = rho + step, step
    return rho


def compute_thresholds(counts: Matrix) -> Vector:
    """Return the normal quantiles that divide the samples as the table's rows do."""
    *cumulative_counts, total = accumulate(map(sum, counts))
    return [NormalDist().inv_cdf(count / total) for count in cumulative_counts]


def _differentiate_likelihood(
    counts: Matrix, x_cuts: Vector, y_cuts: Vector, rho: float
) -> tuple[float, float]:
    """Return the first and second derivatives of the log-likelihood in ρ."""
    tables = (
        counts,
        compute_cell_probabilities(x_cuts, y_cuts, rho),
        difference_corners(partial(compute_density, rho), x_cuts, y_cuts),
        difference_corners(partial(compute_density_derivative, rho), x_cuts, y_cuts),
    )
    slope = curvature = 0.0
    for count, probability, first, second in zip(*map(chain.from_iterable, tables)):
        if not count:
            continue
        if probability < MIN_PROBABILITY:  # ρ is too near ±1 for a sample to be in this cell.
            return -rho, 0.0
        slope += count * first / probability
        curvature += count * (second / probability - (first / probability) ** 2)
    return slope, curvature


def _fill_empty_quadrant(counts: Matrix) -> Matrix:
    """Move up to half a sample into the one empty cell of a 2 x 2 table, keeping the margins.

    Two rare answers often never coincide, which would otherwise give ρ = -1. Half the count that
    independent items would have is the limit, so that the sign of ρ is kept.
    """
    cells = list(chain.from_iterable(counts))
    if len(cells) != 4 or cells.count(0) != 1:
        return counts
    a, b, c, d = cells
    deficit = (b * c - a * d) / sum(cells)  # What independence would add to a and d.
    shift = max(-0.5, min(deficit / 2, 0.5))
    return [[a + shift, b - shift], [c - shift, d + shift]]


def _build_category_masks(column: tuple[Number, ...], label: object) -> list[int]:
    """Return an integer for each category, in ascending order, with a bit for each of its rows."""
    categories = sorted({x for x in column if x == x})
    if not 2 <= len(categories) <= MAX_CATEGORIES:
        reason = f"an ordinal item has 2 to {MAX_CATEGORIES} distinct values; got {len(categories)}"
        raise DataError(f"column {label!r}", reason)
    return [int.from_bytes(bytes([x == value for x in column])) for value in categories]


def _check_item_count(row_count: int, column_count: int) -> None:
    check_size_limit(column_count, "the number of ordinal items", MAX_ITEMS)
