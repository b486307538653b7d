"""Simplifying a matrix for as long as a program still fails on it.

This is a greedy search in the manner of delta debugging: each pass proposes simpler matrices, the
coarsest changes first, and keeps every one that still fails. `measure_complexity` decreases with
each step, so the search ends, at a local minimum.
"""

from collections.abc import Callable, Container, Iterator
from math import copysign, frexp, ldexp
from time import monotonic
from typing import NamedTuple

from ...core.precision import round_matrix
from ...core.types import Matrix
from ..generators import mirror_upper_triangle
from .cases import InputDomain

EXPONENT_STEP = 32  # Scales within 2^±32 of 1 are equally simple, and so on outward.
MAX_SHORT_CHUNK = 4  # Every chunk length up to this is tried, to match small diagonal blocks.


class Complexity(NamedTuple):
    """How complex a matrix is. Earlier fields take precedence in a comparison."""

    nonzero_count: int
    entry_count: int
    scale_class: int  # 0 for an ordinary scale.
    character_count: int
    magnitude: float


def measure_complexity(rows: Matrix) -> Complexity:
    """Return the complexity of a matrix."""
    nonzero_entries = [x for row in rows for x in row if x]
    return Complexity(
        nonzero_count=len(nonzero_entries),
        entry_count=len(rows) * len(rows[0]),
        scale_class=abs(find_scale_exponent(rows)) // EXPONENT_STEP,
        character_count=sum(len(repr(x).removesuffix(".0")) for x in nonzero_entries),
        magnitude=sum(map(abs, nonzero_entries)),
    )


def find_scale_exponent(rows: Matrix) -> int:
    """Return the e for which the largest magnitude is in [2^e, 2^(e + 1)); -1 if it is zero."""
    return frexp(max(abs(x) for row in rows for x in row))[1] - 1


class _DeadlineError(Exception):
    """The time for shrinking has run out."""


class Shrinker:
    """The search for a simpler failing input. `rows` is the simplest one so far.

    Args:
        rows: a matrix on which the program fails.
        is_failing: runs the program on a candidate.
        domain: the valid inputs. No other candidate is run.
        precision: that of the program. Each candidate is rounded to it.
    """

    def __init__(
        self,
        rows: Matrix,
        is_failing: Callable[[Matrix], bool],
        domain: InputDomain,
        precision: str,
    ) -> None:
        self.rows = rows
        self._is_failing = is_failing
        self._domain = domain
        self._precision = precision
        self._tried_hashes: set[int] = set()
        self._deadline = 0.0

    def shrink_matrix(self, timeout: float) -> bool:
        """Repeat the passes until none helps. Return False if `timeout` seconds ended them."""
        self._deadline = monotonic() + timeout
        previous_rows = None
        try:
            while self.rows is not previous_rows:
                previous_rows = self.rows
                self._round_all_entries()
                self._delete_rows_and_columns()
                self._zero_entries()
                self._replace_each_value()
        except _DeadlineError:
            return False
        return True

    def _try_candidate(self, candidate: Matrix) -> bool:
        """Adopt the candidate if it is valid, simpler, and still fails. Return whether it was."""
        if monotonic() >= self._deadline:
            raise _DeadlineError
        if not self._domain.is_valid_input(candidate):
            return False
        candidate = round_matrix(candidate, self._precision)
        candidate_hash = hash(repr(candidate))
        if candidate_hash in self._tried_hashes:
            return False
        self._tried_hashes.add(candidate_hash)
        is_simpler = measure_complexity(candidate) < measure_complexity(self.rows)
        if is_simpler and self._is_failing(candidate):
            self.rows = candidate
            return True
        return False

    def _delete_rows_and_columns(self) -> None:
        """Delete consecutive indices from both axes, which preserves a block structure, or one."""
        for chunk in _generate_chunks(max(len(self.rows), len(self.rows[0]))):
            for row_indices, column_indices in (chunk, chunk), (chunk, ()), ((), chunk):
                self._try_candidate(_delete_indices(self.rows, row_indices, column_indices))

    def _round_all_entries(self) -> None:
        """Move the scale toward 1, and round every entry in the same way."""
        for divisor in 1, 2, 4, 8:
            exponent = find_scale_exponent(self.rows) // divisor
            self._try_candidate([[ldexp(x, -exponent) for x in row] for row in self.rows])
        for simplify in _SIMPLIFICATIONS:
            self._try_candidate([[simplify(x) if x else 0.0 for x in row] for row in self.rows])

    def _zero_entries(self) -> None:
        """Set consecutive non-zero entries to zero."""
        symmetric = self._domain.symmetric
        positions = [
            (i, j)
            for i, row in enumerate(self.rows)
            for j, x in enumerate(row)
            if x and (i <= j or not symmetric)
        ]
        for chunk in _generate_chunks(len(positions)):
            candidate = [row.copy() for row in self.rows]
            for i, j in positions[chunk.start : chunk.stop]:
                candidate[i][j] = 0.0
            self._try_candidate(mirror_upper_triangle(candidate) if symmetric else candidate)

    def _replace_each_value(self) -> None:
        """Replace all occurrences of one value together, which preserves repeated structure."""
        for value in sorted({x for row in self.rows for x in row if x}):
            for replacement in 0.0, 1.0, *(simplify(value) for simplify in _SIMPLIFICATIONS):
                candidate = [[replacement if x == value else x for x in row] for row in self.rows]
                if self._try_candidate(candidate):
                    break


# Replacements for a non-zero entry, the simplest first.
_SIMPLIFICATIONS: tuple[Callable[[float], float], ...] = (
    abs,
    lambda x: copysign(1.0, x),
    lambda x: round(x, 0),
    lambda x: float(f"{x:.1g}"),
    lambda x: round(x, 1),
    lambda x: float(f"{x:.2g}"),
    lambda x: float(f"{x:.4g}"),
    lambda x: float(f"{x:.8g}"),
)


def _generate_chunks(size: int) -> Iterator[range]:
    """Yield ranges that partition the indices below `size` into halves, quarters and so on.

    Each partition is yielded from its end, so that deleting a chunk does not move those to come.
    """
    length = size
    while length > 1:
        length = length - 1 if length <= MAX_SHORT_CHUNK else max(length // 2, MAX_SHORT_CHUNK)
        for start in reversed(range(0, size, length)):
            yield range(start, start + length)


def _delete_indices(
    rows: Matrix, row_indices: Container[int], column_indices: Container[int]
) -> Matrix:
    return [
        [x for j, x in enumerate(row) if j not in column_indices]
        for i, row in enumerate(rows)
        if i not in row_indices
    ]
