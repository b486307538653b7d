"""The error of rounding the input to a program's format, before the program can start."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from operator import mul, sub

from ...core.complex_numbers import Rows, split_parts
from ...core.precision import Precision
from ...core.types import Number
from ...exact.integers import convert_to_integers
from ...exact.rounding import compute_ratio_exponent
from .criteria import Criteria, compute_square_root

SHORT_BITS = 24  # Allowances are rounded to this length, or their exact sums would be very long.


def allow_for_storage(criteria: Criteria, rows: Rows) -> Criteria:
    """Return the criteria for a matrix that the program must first round to a 16-bit format.

    The allowance is the Frobenius norm of that change. A wider format's pass mark covers it.
    """
    if not criteria.precision.is_storage_only:
        return criteria
    squares = [compute_storage_error(split_parts(row), criteria.precision, 1) for row in rows]
    allowance = compute_square_root(sum(squares, Fraction(0)))
    return replace(criteria, compute_allowance=lambda *_: allowance)


def compute_storage_error(values: Sequence[Number], precision: Precision, divisor: int) -> Fraction:
    """Return ‖values - rounded values‖² / divisor, rounded up. An overflow loses everything."""
    magnitude = max(max(values), -min(values))
    if magnitude > precision.max_finite:
        return Fraction(magnitude) ** 2
    rounded = precision.round_values(values)
    if rounded == list(values):
        return Fraction(0)
    integers, denominator = convert_to_integers([*values, *rounded])
    errors = list(map(sub, integers, integers[len(values) :]))
    return round_up_fraction(Fraction(sum(map(mul, errors, errors)), denominator**2 * divisor))


def round_up_fraction(x: Fraction) -> Fraction:
    """Return a non-negative x, rounded up to SHORT_BITS bits."""
    if not x:
        return x
    unit = Fraction(2) ** (compute_ratio_exponent(x.numerator, x.denominator) - SHORT_BITS)
    return -(-x // unit) * unit
