"""Drawing a resample, which is a count for each row: how often the row is in it."""

from math import ceil
from random import Random

from ...core.types import Vector
from ...stats.serial_correlation import estimate_autocorrelation

MIN_CHOSEN_BLOCK_COUNT = 8  # With fewer blocks, an interval needs thousands of resamples.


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
