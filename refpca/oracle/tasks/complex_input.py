"""What the tasks "eigen" and "svd" share for complex matrices."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from ...core.complex_numbers import ComplexPair, Rows, has_complex_entry
from ..bounds.problems import Problem, Sides
from ..diagnosis.diagnostician import Mistakes, Rival
from ..measures.criteria import Criteria


def promote_to_complex(rows: Rows, sides: Sides) -> tuple[Rows, Sides]:
    """Return the matrix and the vectors, all complex if any is. Nothing is rounded."""
    if not has_complex_entry(rows):
        if not any(side and has_complex_entry(side) for side in sides):
            return rows, sides
        rows = drop_imaginary_parts(rows)
    complex_sides: list[Rows | None] = [
        side and [list(map(complex, vector)) for vector in side] for side in sides
    ]
    return rows, complex_sides


def drop_imaginary_parts(rows: Rows) -> Rows:
    """Return the real part of a matrix, as a complex matrix."""
    return [[ComplexPair(z.real, 0) for z in row] for row in rows]


def add_real_part_rival(
    mistakes: Mistakes, rows: Rows, build_problem: Callable[[Rows], Problem], criteria: Criteria
) -> Mistakes:
    """Return the mistakes, with that of solving only the real part if the matrix is complex."""

    def generate_rivals(threshold: Fraction | None) -> Iterator[Rival]:
        # With a threshold, the values already fit the complex matrix.
        if threshold is None and any(z.imag for row in rows for z in row):
            cause = "the imaginary parts of the matrix were dropped"
            yield Rival(cause, build_problem(drop_imaginary_parts(rows)), criteria)

    return replace(mistakes, generate_rivals=generate_rivals)
