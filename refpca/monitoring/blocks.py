"""Calibration on a whole table: each contiguous block is scored by a model of the other blocks.

The table is read twice, and only the sums of its blocks are kept.
"""

from collections.abc import Callable, Iterable
from itertools import batched, islice, pairwise, repeat

from ..core.compat import ROWS_PER_BLOCK
from ..core.conversion import Table
from ..core.types import Vector
from ..stats.accumulator import Accumulator
from ..stats.scatter import Scatter
from .calibration import Calibration, check_row_count
from .learning import build_scatter, find_unresolved_variables, fit_scorer
from .scoring import RowScorer

type WeightedRows = Iterable[tuple[Vector, float]]

BLOCK_COUNT = 5
# A model of 4/5 of a few rows is much worse than that of all, so its limits would be too high.
SHORT_TABLE_BLOCK_COUNT = 10
SHORT_TABLE_ROW_COUNT = 200


def sum_blocks(rows: WeightedRows, row_count: int) -> list[Accumulator]:
    """Return the sums of each contiguous block of the `row_count` rows."""
    check_row_count(row_count)
    iterator = iter(rows)
    blocks = []
    for size in _list_block_sizes(row_count):
        block = Accumulator()
        for batch in batched(islice(iterator, size), ROWS_PER_BLOCK):  # noqa: B911
            block.add_rows([row for row, _ in batch], [weight for _, weight in batch])
        if not block.has_only_rows():
            block.compute_sums()  # Once, and not in each merge.
        blocks.append(block)
    return blocks


def merge_blocks(blocks: Iterable[Accumulator]) -> Accumulator:
    """Return the sums of all the blocks' rows."""
    merged = Accumulator()
    for block in blocks:
        merged.merge_rows(block)
    return merged


def calibrate_on_blocks(
    rows: WeightedRows,
    row_count: int,
    blocks: list[Accumulator],
    compute_scatter: Callable[[Accumulator], Scatter],
    scorer: RowScorer,
    resolutions: Vector | None = None,
) -> Calibration:
    """Return the calibration for `scorer`, which was fitted to all the blocks.

    Args:
        blocks: the result of `sum_blocks`, followed by any rows that are never held out.
        compute_scatter: the step that gave the scorer's scatter.
    """
    # A variable may be constant outside one block, and is then measured in its overall deviation.
    variables = scorer.standardization
    triples = zip(variables.scales, variables.deviations, resolutions or repeat(0.0))
    units = [scale * deviation or resolution for scale, deviation, resolution in triples]
    calibration = Calibration()
    iterator = iter(rows)
    for index, size in enumerate(_list_block_sizes(row_count)):
        scatter = compute_scatter(merge_blocks(blocks[:index] + blocks[index + 1 :]))
        block_scorer, _ = fit_scorer(scatter, len(scorer.components) or 1, units)
        for row, weight in islice(iterator, size):
            calibration.add_row(block_scorer, row, weight)
        calibration.end_run()
    return calibration


def fit_table(
    table: Table, component_count: int, scale: bool, resolutions: Vector | None
) -> tuple[RowScorer, Vector, Calibration]:
    """Return what `fit_scorer` does for all rows of the table, and its calibration."""
    rows = [(row, 1) for row in table.rows]
    blocks = sum_blocks(rows, len(rows))
    total = merge_blocks(blocks)
    scatter = total.compute_scatter(True, scale, 1, None)
    unresolved_indices = find_unresolved_variables(scatter, resolutions)

    def compute_scatter(accumulator: Accumulator) -> Scatter:
        if unresolved_indices:
            return build_scatter(accumulator.compute_sums(), scale, unresolved_indices)
        return accumulator.compute_scatter(True, scale, 1, None)

    scorer, spectrum = fit_scorer(compute_scatter(total), component_count, resolutions)
    calibration = calibrate_on_blocks(rows, len(rows), blocks, compute_scatter, scorer, resolutions)
    return scorer, spectrum, calibration


def _list_block_sizes(row_count: int) -> list[int]:
    count = SHORT_TABLE_BLOCK_COUNT if row_count < SHORT_TABLE_ROW_COUNT else BLOCK_COUNT
    boundaries = [index * row_count // count for index in range(count + 1)]
    return [stop - start for start, stop in pairwise(boundaries)]
