"""Drawing a resample, which is a count for each row: how often the row is in it."""

from collections.abc import Sequence
from math import ceil
from random import Random

from ...core.errors import DataError, ParameterError
from ...core.types import Number, NumberRows, Vector
from ...stats.serial_correlation import estimate_autocorrelation

MIN_BLOCK_COUNT = 4  # Fewer blocks have too few different resamples.
MIN_CHOSEN_BLOCK_COUNT = 8  # With fewer blocks, an interval needs thousands of resamples.


def validate_weights(weights: Sequence[Number], block_length: int) -> list[int]:
    """Return the frequency weights as integers, if their rows can be drawn in such blocks."""
    for weight in weights:
        if weight % 1:
            reason = f"the bootstrap draws whole rows, so weights must be integers; got {weight}"
            raise DataError("", reason)
    row_count = sum(map(int, weights))
    if row_count < MIN_BLOCK_COUNT:
        raise DataError("", f"the bootstrap needs at least {MIN_BLOCK_COUNT} rows; got {row_count}")
    if block_length > 1 and max(weights) > 1:
        raise ParameterError("block_length", "1 for weighted rows", block_length)
    if block_length * MIN_BLOCK_COUNT > row_count:
        requirement = f"at most {row_count // MIN_BLOCK_COUNT}, to leave {MIN_BLOCK_COUNT} blocks"
        raise ParameterError("block_length", requirement, block_length)
    return list(map(int, weights))


def draw_counts(generator: Random, weights: list[int], block_length: int) -> list[int]:
    """Draw Σ weights rows with replacement. Only rows of weight 1 can be drawn in blocks."""
    if max(weights) == 1:
        return _draw_blocks(generator, len(weights), block_length)
    # A multinomial draw, as a binomial one for each row. Its cost does not grow with the weights.
    counts = []
    remaining_count = remaining_weight = sum(weights)
    for weight in weights:
        counts.append(generator.binomialvariate(remaining_count, weight / remaining_weight))
        remaining_count -= counts[-1]
        remaining_weight -= weight
    return counts


def _draw_blocks(generator: Random, row_count: int, block_length: int) -> list[int]:
    """Draw runs of consecutive rows. They wrap around, so that each row is equally likely."""
    starts = generator.choices(range(row_count), k=ceil(row_count / block_length))
    indices = [start + offset for start in starts for offset in range(block_length)]
    counts = [0] * row_count
    for index in indices[:row_count]:
        counts[index % row_count] += 1
    return counts


def repeat_rows(rows: NumberRows, counts: list[int]) -> NumberRows:
    """Return the table that has row i counts[i] times."""
    return [row for row, count in zip(rows, counts) for _ in range(count)]


def choose_block_length(all_series: list[Vector]) -> int:
    """Return the block length for the most persistent of these series of n values.

    For a first-order autoregression with the coefficient ρ, the length that estimates the variance
    of a mean best is (2ρ / (1 - ρ²))^⅔ (3n / 2)^⅓. A ρ within two standard errors of 0 gives 1.
    """
    n = len(all_series[0])
    rho = max(map(estimate_autocorrelation, all_series))
    if not rho:
        return 1
    length: float = (2 * rho / (1 - rho * rho)) ** (2 / 3) * (1.5 * n) ** (1 / 3)
    return min(ceil(length), max(n // MIN_CHOSEN_BLOCK_COUNT, 1))
