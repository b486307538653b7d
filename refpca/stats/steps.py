"""The steps between successive rows, which tell how strongly rows are correlated in time.

They are summed in floats, and on CPython only: they only decide whether rows count as independent.
"""

from collections.abc import Sequence
from math import dist, hypot

from ..core.types import Number, Vector

type Steps = tuple[int, Vector]  # The number of steps, and √Σ step² of each column.


def measure_steps(columns: Sequence[Sequence[Number]]) -> Steps | None:
    """Return the steps between successive rows, or None if a value is beyond the floats."""
    try:
        return len(columns[0]) - 1, [dist(column[1:], column[:-1]) for column in columns]
    except OverflowError:
        return None


def merge_steps(left: Steps | None, right: Steps | None) -> Steps | None:
    """Return the steps of two runs of rows, of which either may be unknown."""
    if left and right:
        return left[0] + right[0], list(map(hypot, left[1], right[1]))
    return left or right
