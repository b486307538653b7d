"""Mistakes in vectors that can be undone: a transposition, a missing conjugate, another length."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product
from math import hypot, isclose

from ...core.complex_numbers import Rows, conjugate_rows, flatten_vector, has_complex_entry
from ...core.types import Vector
from ...linalg.vectors import transpose_matrix
from ..bounds.problems import Sides
from ..measures.assessment import Candidate
from ..measures.criteria import round_to_float

SCREENING_COUNT = 2  # A repair is tried on this many vectors before it is tried on all.

type Repair = tuple[list[str], Sides]  # Causes, and the sides with those mistakes undone.


def generate_repairs(
    candidate: Candidate, order: list[int], variances: list[Fraction]
) -> Iterator[Repair]:
    """Yield the vectors in this order, with each transposition, conjugation and scaling undone."""
    for causes, transposed in generate_transpositions(candidate.sides):
        if any(x and y and len(x) != len(y) for x, y in zip(transposed, candidate.sides)):
            continue
        reordered = Candidate(candidate.values, transposed).reorder_pairs(order)
        for conjugations, sides in _generate_conjugations(reordered.sides):
            yield causes + conjugations, sides
            scaled = [side and list(map(_scale_to_unit_length, side)) for side in sides]
            yield [*causes, *conjugations, _describe_lengths(sides, variances)], scaled


def generate_transpositions(sides: Sides) -> Iterator[Repair]:
    """Yield the sides as given, then with each combination of them transposed."""
    causes = ["u is transposed", "vt is transposed"]
    if len(sides) == 1:
        causes = ["the vectors are transposed: each should be a row, not a column"]
    return _generate_combinations(sides, causes, transpose_matrix)


def _generate_conjugations(sides: Sides) -> Iterator[Repair]:
    faults = ["u is the conjugate of U", "vt is Vᵀ, and should be the conjugate transpose Vᴴ"]
    if len(sides) == 1:
        faults = ["the vectors are conjugated, as if Aᵀ had been solved in place of A"]
    causes = [f"a conjugate is missing: {fault}" for fault in faults]
    return _generate_combinations(
        sides, causes, lambda side: conjugate_rows(side) if has_complex_entry(side) else None
    )


def _generate_combinations(
    sides: Sides, causes: list[str], undo: Callable[[Rows], Rows | None]
) -> Iterator[Repair]:
    """Yield `undo` of each subset of the sides. It returns None for a side that it does not fit."""
    choices = [
        [("", side), (cause, undone)] if side and (undone := undo(side)) else [("", side)]
        for cause, side in zip(causes, sides)
    ]
    for choice in product(*choices):
        yield [cause for cause, _ in choice if cause], [side for _, side in choice]


def _scale_to_unit_length(vector: Vector) -> Vector:
    length = hypot(*flatten_vector(vector)) or 1.0
    return [x / length for x in vector]


def _describe_lengths(sides: Sides, variances: list[Fraction]) -> str:
    """Return the cause of vectors that are right apart from their lengths."""
    leading = [side for side in sides if side][-1][:SCREENING_COUNT]
    pairs = zip([hypot(*flatten_vector(v)) for v in leading], map(round_to_float, variances))
    if len(sides) == 1 and all(isclose(x * x, value, rel_tol=1e-3) for x, value in pairs):
        return "these are loadings (vectors times √variance), not unit vectors"
    squares = [sum(t * t for t in z) for side in sides for z in side or ()]
    moduli = [hypot(x.real, x.imag) if isinstance(x, complex) else 0.0 for x in squares]
    if all(isclose(modulus, 1, rel_tol=1e-3) for modulus in moduli):
        return "a conjugate is missing in the norm: the vectors have zᵀz = 1, not zᴴz = 1"
    return "the vectors do not have unit length"
