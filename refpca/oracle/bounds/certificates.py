"""Enclosures of a matrix's values from candidate vectors: the cheapest first, then tighter ones.

A complete set of vectors needs no inertia test. A partial set gets two. The first assumes a gap
after the last value, and is fast. The second allows the next value to equal the last, and
also bounds the other end of the spectrum, and with it the norm.
"""

from collections.abc import Iterator
from math import isqrt

from ...core.floats import EPS
from ...exact.rounding import round_up_root
from .enclosures import (
    Complement,
    RitzValues,
    bound_norm_below,
    compute_ritz_values,
    enclose_spectrum,
)
from .fixed_point import FixedMatrix, compute_gram_rows
from .inertia import InertiaTest, Interval, bound_complement
from .residuals import Evidence
from .spectrum import Spectrum

# The first test assumes a gap of norm / (GAP_DIVISOR·order), a small part of the mean gap. That
# exceeds the test's own rounding error, about order²·ε·norm, up to the largest order accepted.
GAP_DIVISOR = 4096
NORM_MARGIN = 1.125  # The power method is seldom lower than the norm by more than this factor.
NO_RITZ_VALUES = RitzValues([], [], 0)


def certify_eigenvalues(matrix: FixedMatrix, evidence: Evidence, which: str) -> Iterator[Spectrum]:
    """Yield enclosures of a symmetric matrix's eigenvalues. `which` says which ones were given."""
    order = len(matrix.integers)
    ritz = compute_ritz_values(evidence, order) or NO_RITZ_VALUES
    norm = 0 if _is_norm_enclosed(ritz, order) else bound_norm_below(matrix, matrix)
    trivial = Interval(-matrix.norm_bound, matrix.norm_bound)
    if len(ritz.quotients) in (0, order) or not norm:
        yield enclose_spectrum(matrix, ritz, Complement(trivial, trivial), norm, is_svd=False)
        return

    def bound_opposite_end(sign: int) -> Interval:
        test = InertiaTest(sign, NORM_MARGIN * norm, float(norm), is_accurate=False)
        return bound_complement(matrix, evidence.sides[0].integers, test)

    def bound_extreme_value(sign: int, is_accurate: bool) -> Interval:
        if which == ("smallest" if sign > 0 else "largest"):
            return bound_opposite_end(sign) if is_accurate else trivial
        keys = [abs(x) if which == "magnitude" else sign * x for x in ritz.quotients]
        shift = float(min(keys) + _choose_offset(ritz, norm, order, is_accurate))
        weight = max(keys) - min(keys) + norm + 4.0 * ritz.radius
        if is_accurate:
            shift += order * EPS * weight  # Room for the factorization's rounding errors.
        test = InertiaTest(sign, shift, weight, is_accurate)
        return bound_complement(matrix, evidence.sides[0].integers, test)

    for is_accurate in False, True:
        largest = bound_extreme_value(1, is_accurate)
        smallest = -bound_extreme_value(-1, is_accurate)
        yield enclose_spectrum(matrix, ritz, Complement(largest, smallest), norm, is_svd=False)


def certify_singular_values(
    matrix: FixedMatrix, transposed: FixedMatrix, evidence: Evidence
) -> Iterator[Spectrum]:
    """Yield enclosures of the singular values, from the leading pairs of singular vectors."""
    order = min(len(matrix.integers), len(transposed.integers))
    ritz = compute_ritz_values(evidence, order) or NO_RITZ_VALUES
    norm = 0 if _is_norm_enclosed(ritz, order) else bound_norm_below(matrix, transposed)
    trivial = Interval(0, matrix.norm_bound)
    if len(ritz.quotients) in (0, order) or not norm:
        yield enclose_spectrum(matrix, ritz, Complement(trivial, trivial), norm, is_svd=True)
        return

    # Test the smaller of A Aᵀ and Aᵀ A, whose eigenvalues are the squared singular values.
    side = 0 if len(matrix.integers) == order else 1
    gram = FixedMatrix(compute_gram_rows((matrix, transposed)[side].integers), matrix.unit**2, 0)
    for is_accurate in False, True:
        root_shift = min(ritz.quotients) + _choose_offset(ritz, norm, order, is_accurate)
        shift = float(max(root_shift, 0) ** 2)
        weight = float(max(ritz.quotients) ** 2 + norm**2)
        if is_accurate:
            shift += order * EPS * weight
        test = InertiaTest(1, shift, weight, is_accurate)
        square = bound_complement(gram, evidence.sides[side].integers, test)
        largest = Interval(isqrt(max(square.lower, 0)) - ritz.radius, round_up_root(square.upper))
        yield enclose_spectrum(matrix, ritz, Complement(largest, trivial), norm, is_svd=True)


def _is_norm_enclosed(ritz: RitzValues, order: int) -> bool:
    """Return whether the values' own enclosures give the norm to 0.1%."""
    return len(ritz.quotients) == order and 1000 * ritz.radius <= max(map(abs, ritz.quotients))


def _choose_offset(ritz: RitzValues, norm: int, order: int, is_accurate: bool) -> int:
    """Return the distance from the last given value to the shift of an inertia test."""
    if is_accurate:
        return ritz.radius
    return -max(norm // (GAP_DIVISOR * order), 4 * ritz.radius)
