"""Simplifying a matrix for as long as a program still fails on it.

This is a greedy search in the manner of delta debugging: each pass proposes simpler matrices, the
coarsest changes first, and keeps every one that still fails. `measure_complexity` decreases with
each step, so the search ends, at a local minimum.
"""

from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from math import copysign, ldexp, prod

from ...core.complex_numbers import Rows
from ..conformance.case import Case, map_entries, map_parts
from ..conformance.findings import find_scale_exponent
from ..conformance.matrix_text import MAX_LITERAL_ENTRIES, format_numbers
from ..generators import mirror_upper_triangle
from .cases import is_valid_input

EXPONENT_STEP = 32  # Scales within 2^±32 of 1 are equally simple, and so on outward.
MAX_SHORT_CHUNK = 4  # Every chunk length up to this is tried, to match small diagonal blocks.


def measure_complexity(rows: Rows) -> tuple[float, ...]:
    """Return a key that orders matrices. The parts of a complex entry count separately."""
    parts = [part for row in rows for x in row for part in (x.real, x.imag) if part]
    entry_count = len(rows) * len(rows[0])
    scale_class = abs(find_scale_exponent(rows)) // EXPONENT_STEP  # 0 for an ordinary scale.
    character_count = sum(len(format_numbers(part)) for part in parts)
    return len(parts), entry_count, scale_class, character_count, sum(map(abs, parts))


class Shrinker:
    """The search for a simpler failing input. `case` has the simplest one so far.

    Args:
        case: one on which the program fails.
        is_failing: runs the program on a valid, simpler case. It may raise to end the search.
    """

    def __init__(self, case: Case, is_failing: Callable[[Case], bool]) -> None:
        self.case = case
        self._is_failing = is_failing
        self._complexity = measure_complexity(case.rows)
        self._tried_hashes: set[int] = set()

    def shrink_matrix(self) -> None:
        """Repeat the passes until none helps."""
        previous_case = None
        while self.case is not previous_case:
            previous_case = self.case
            self._round_all_entries()
            self._crop_matrix()
            self._delete_rows_and_columns()
            entries = [x for row in self.case.rows for x in row]
            if len(entries) > MAX_LITERAL_ENTRIES and len(set(entries)) == 1:
                self._try_every_shape()  # Zeros would only spoil the rule.
            else:
                self._zero_entries()
            self._replace_each_value()

    def _try_candidate(self, rows: Rows) -> bool:
        """Adopt the candidate if it is valid, simpler, and still fails. Return whether it was."""
        if self.case.task.is_symmetric and rows and len(rows) == len(rows[0]):
            rows = mirror_upper_triangle(rows)
        if not is_valid_input(self.case.task, rows):
            return False
        try:
            rows = self.case.round_rows(rows)
        except ValueError:  # An entry was rounded up beyond the range of the precision.
            return False
        candidate_hash = hash(repr(rows))
        if candidate_hash in self._tried_hashes:
            return False
        self._tried_hashes.add(candidate_hash)
        candidate, complexity = replace(self.case, rows=rows), measure_complexity(rows)
        if complexity < self._complexity and self._is_failing(candidate):
            self.case, self._complexity = candidate, complexity
            return True
        return False

    def _crop_matrix(self) -> None:
        """Keep the smallest leading block that fails: a square one, then rows, then columns.

        Deleting chunks cannot reach a failure that occurs only at scattered sizes.
        """
        for crops_rows, crops_columns in (True, True), (True, False), (False, True):
            rows = self.case.rows
            for size in range(1, max(len(rows), len(rows[0]))):
                kept_rows = rows[:size] if crops_rows else rows
                if self._try_candidate([row[:size] if crops_columns else row for row in kept_rows]):
                    break

    def _try_every_shape(self) -> None:
        """Keep the leading block with the fewest entries that fails."""
        rows = self.case.rows
        shapes = product(range(1, len(rows) + 1), range(1, len(rows[0]) + 1))
        for row_count, column_count in sorted(shapes, key=prod):
            if self._try_candidate([row[:column_count] for row in rows[:row_count]]):
                break

    def _delete_rows_and_columns(self) -> None:
        """Delete consecutive indices from both axes, which preserves a block structure, or one."""
        for chunk in _generate_chunks(max(len(self.case.rows), len(self.case.rows[0]))):
            for row_indices, column_indices in (chunk, chunk), (chunk, ()), ((), chunk):
                self._try_candidate(_delete_indices(self.case.rows, row_indices, column_indices))

    def _round_all_entries(self) -> None:
        """Drop the imaginary parts, move the scale toward 1, and round every entry alike."""
        self._try_candidate([[x.real for x in row] for row in self.case.rows])
        for divisor in 1, 2, 4, 8:
            shift = -(find_scale_exponent(self.case.rows) // divisor)
            self._try_candidate(map_entries(partial(_shift_exponent, shift), self.case.rows))
        for simplify in _SIMPLIFICATIONS:
            self._try_candidate(map_entries(simplify, self.case.rows))

    def _zero_entries(self) -> None:
        """Set consecutive non-zero entries to zero."""
        positions = [
            (i, j)
            for i, row in enumerate(self.case.rows)
            for j, x in enumerate(row)
            if x and (i <= j or not self.case.task.is_symmetric)
        ]
        for chunk in _generate_chunks(len(positions)):
            candidate = [row.copy() for row in self.case.rows]
            for i, j in positions[chunk.start : chunk.stop]:
                candidate[i][j] = 0.0
            self._try_candidate(candidate)

    def _replace_each_value(self) -> None:
        """Replace all occurrences of one value together, which preserves repeated structure."""
        values = {x for row in self.case.rows for x in row if x}
        for value in sorted(values, key=lambda x: (x.real, x.imag)):
            rounded_values = [map_parts(simplify, value) for simplify in _SIMPLIFICATIONS]
            for new_value in 0.0, 1.0, value.real, value.imag * 1j or value, *rounded_values:
                rows = [[new_value if x == value else x for x in row] for row in self.case.rows]
                if self._try_candidate(rows):
                    break


def _shift_exponent(shift: int, x: float) -> float:
    return ldexp(x, shift)


# Replacements for an entry, the simplest first.
_SIMPLIFICATIONS: tuple[Callable[[float], float], ...] = (
    abs,
    lambda x: copysign(1.0, x) if x else 0.0,
    lambda x: round(x, 0) + 0.0,  # The sum turns -0.0 into 0.0.
    lambda x: float(f"{x:.1g}"),
    lambda x: round(x, 1) + 0.0,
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
    rows: Rows, row_indices: Container[int], column_indices: Container[int]
) -> Rows:
    return [
        [x for j, x in enumerate(row) if j not in column_indices]
        for i, row in enumerate(rows)
        if i not in row_indices
    ]
