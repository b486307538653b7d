"""What the tasks "eigen" and "svd" share for complex matrices."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from ...core.complex_numbers import (
    ComplexPair,
    Rows,
    convert_complex_table,
    decode_real_values,
    has_complex_entry,
)
from ...core.types import JSONValue
from ..bounds.problems import Problem, Sides
from ..diagnosis.diagnostician import Mistakes, Rival
from ..measures.criteria import Criteria
from ..results import MalformedResultError


def decode_values(
    values: JSONValue, name: str, a: JSONValue, vectors: JSONValue, u: JSONValue = None
) -> JSONValue:
    """Return JSON values with each [re, 0] as a real number, but a 1 x 2 row as it is.

    [[x, 0]] could be either. The shape of the matrix `a` decides, or else the number of vectors:
    the rows of `vectors`, or the columns of `u`. Without any, it is a row if `a` is real.

    Raises:
        MalformedResultError: if nothing decides.
    """
    match values:
        case [[int() | float() as x, 0]]:
            table = convert_complex_table(a)
        case [[_, _]]:
            return values
        case _:
            return decode_real_values(values)
    match vectors, u:
        case ([_], _) | (None, [[_], *_]):
            return [x]
        case _ if min(table.shape) == 1:
            return [x]
        case None, None if has_complex_entry(table.rows):
            reason = (
                f"[[{x}, 0]] may be one complex value or two real ones: write [{x}] or [{x}, 0]"
            )
            raise MalformedResultError(name, reason)
    return values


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
