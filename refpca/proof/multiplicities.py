"""Exact tests for repeated eigenvalues. This module is trusted.

Bounds never separate equal values, nor a value from a rounding boundary that it lies on.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import gcd, lcm

from ..core.types import IntegerRows
from ..exact.berkowitz import compute_integer_charpoly
from ..exact.products import unpack_digits
from ..exact.rank import compute_rank, remove_common_factor

MAX_GCD_ATTEMPTS = 8  # The first nearly always succeeds.


@dataclass(frozen=True)
class RationalMatrix:
    """The square matrix whose row i is numerators[i] / denominators[i]."""

    numerators: IntegerRows
    denominators: list[int]


def compute_multiplicity(a: RationalMatrix, x: Fraction) -> int:
    """Return the nullity of A - xI: for a diagonalizable A, how many eigenvalues equal x."""
    shifted = [[entry * x.denominator for entry in row] for row in a.numerators]
    for i, row in enumerate(shifted):
        row[i] -= x.numerator * a.denominators[i]
    return len(shifted) - compute_rank(shifted)


def bound_distinct_eigenvalues(a: RationalMatrix) -> int:
    """Return an upper bound on the number of distinct eigenvalues."""
    # Any multiple of A has as many. The one with the shortest integers has the shortest polynomial.
    rows = [[Fraction(x, d) for x in row] for row, d in zip(a.numerators, a.denominators)]
    common = lcm(*{x.denominator for row in rows for x in row})
    multiplier = Fraction(common, gcd(*{x.numerator for row in rows for x in row}) or 1)
    polynomial = compute_integer_charpoly([[int(x * multiplier) for x in row] for row in rows])
    return len(rows) - count_repeated_roots(polynomial)


def count_repeated_roots(polynomial: list[int]) -> int:
    """Return the degree of a common factor of a monic p and p′: a lower bound on deg gcd(p, p′).

    The factor is guessed from the digits of gcd(p(x), p′(x)) at a large x = 2^digit_bits (Char,
    Geddes and Gonnet's heuristic gcd), and accepted only if it divides both polynomials.

    >>> count_repeated_roots([1, 0, -4, 0, 4])  # (x² - 2)²
    2
    """
    degree = len(polynomial) - 1
    derivative = [c * (degree - k) for k, c in enumerate(polynomial[:-1])]
    digit_bits = max(map(abs, polynomial)).bit_length() + 2 * len(polynomial)
    for _ in range(MAX_GCD_ATTEMPTS):
        divisor = gcd(_pack_digits(polynomial, digit_bits), _pack_digits(derivative, digit_bits))
        digits = remove_common_factor(unpack_digits([divisor], degree + 1, digit_bits)[0][::-1])
        leading_index = next(k for k, c in enumerate(digits) if c)
        factor = digits[leading_index:]
        if factor[0] == 1 and _is_factor(factor, polynomial) and _is_factor(factor, derivative):
            return len(factor) - 1
        digit_bits *= 2
    return 0


def _pack_digits(digits: list[int], digit_bits: int) -> int:
    """Return the value at 2^digit_bits of the polynomial with these coefficients."""
    return sum(digit << digit_bits * k for k, digit in enumerate(reversed(digits)))


def _is_factor(monic: list[int], polynomial: list[int]) -> bool:
    """Return whether long division by `monic` leaves no remainder."""
    remainder = polynomial
    while len(remainder) >= len(monic):
        reduced = [c - remainder[0] * m for c, m in zip(remainder[1:], monic[1:])]
        remainder = reduced + remainder[len(monic) :]
    return not any(remainder)
