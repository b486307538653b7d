"""Mistakes that only a complex solver can make: a missing conjugate, or a lost imaginary part."""

from collections.abc import Iterator
from itertools import product
from math import hypot, isclose

from ...core.complex_numbers import Rows, conjugate_rows, has_complex_entry
from ..bounds.problems import Sides

EIGEN_CAUSE = (
    "a conjugate is missing: the vectors are conjugated, as if Aᵀ had been solved in place of A"
)
SVD_CAUSES = (
    "a conjugate is missing: u is the conjugate of U",
    "a conjugate is missing: vt is Vᵀ, and should be the conjugate transpose Vᴴ",
)
LENGTH_CAUSE = "a conjugate is missing in the norm: the vectors have zᵀz = 1, not zᴴz = 1"


def generate_conjugations(sides: Sides) -> Iterator[tuple[list[str], Sides]]:
    """Yield the sides as given, then with each combination of the complex ones conjugated."""
    choices: list[list[tuple[list[str], Rows | None]]] = [
        [([], side), ([cause], conjugate_rows(side))]
        if side and has_complex_entry(side)
        else [([], side)]
        for cause, side in zip(SVD_CAUSES if len(sides) == 2 else [EIGEN_CAUSE], sides)
    ]
    for choice in product(*choices):
        yield [cause for causes, _ in choice for cause in causes], [side for _, side in choice]


def has_unconjugated_norms(sides: Sides) -> bool:
    """Return whether all vectors are complex, and have the length 1 without the conjugate."""
    squares = [sum(t * t for t in z) for side in sides for z in side or ()]
    return all(
        isinstance(x, complex) and isclose(hypot(x.real, x.imag), 1, rel_tol=1e-3) for x in squares
    )
