"""Numbers as integers over one denominator, so that their sums and products are exact."""

__lazy_modules__ = ["typing"]

from math import floor, frexp, ldexp

from ..core.compat import TYPE_CHECKING, bit_length, get_integer_ratio, lcm
from ..core.floats import MAX_EXACT_INTEGER, PRECISION
from ..core.limits import MAX_DENOMINATOR_BITS, check_size_limit

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from ..core.types import IntegerRows, Number, NumberRows


class IntegerMatrix:
    """The rational matrix whose entry (i, j) is numerators[i][j] / denominator."""

    def __init__(self, numerators: IntegerRows, denominator: int) -> None:
        self.numerators = numerators
        self.denominator = denominator


def compute_common_denominator(denominators: Iterable[int]) -> int:
    """Return the least common multiple. Raise SizeLimitError as soon as it is too long."""
    common = 1
    for denominator in set(denominators):
        common = lcm(common, denominator)
        if common >> MAX_DENOMINATOR_BITS:
            quantity = "the bit length of the values' common denominator"
            remedy = "convert the Fractions to floats or Decimals"
            check_size_limit(bit_length(common), quantity, MAX_DENOMINATOR_BITS, remedy)
    return common


def convert_to_integers(values: Sequence[Number]) -> tuple[Sequence[int], int]:
    """Return (numerators, denominator) with values[i] = numerators[i] / denominator exactly.

    >>> numerators, denominator = convert_to_integers([0.5, 3, 0.25])
    >>> [4 * n // denominator for n in numerators]
    [2, 12, 1]
    """
    types = set(map(type, values))
    if types == {int}:
        return values, 1  # type: ignore[return-value]
    if types == {float} or (types == {float, int} and max(map(abs, values)) < MAX_EXACT_INTEGER):
        shift = _find_binary_shift(values)
        try:
            scale = ldexp(1.0, shift)
            return [floor(x * scale) for x in values], 1 << shift
        except (OverflowError, ValueError):  # fmt: skip
            pass  # The values span more than the range of a float.
    ratios = list(map(get_integer_ratio, values))
    common = compute_common_denominator([denominator for _, denominator in ratios])
    return [numerator * (common // denominator) for numerator, denominator in ratios], common


def _find_binary_shift(values: Sequence[Number]) -> int:
    """Return a shift that makes each value·2^shift an integer, for values that floats hold."""
    # A float is a PRECISION-bit integer times a power of two. The smallest needs the most shift.
    for x in values:
        if x % 1:
            smallest = min(map(abs, values)) or min(map(abs, filter(None, values)))
            return PRECISION - frexp(smallest)[1]
    return 0


def convert_to_integer_matrix(rows: NumberRows) -> IntegerMatrix:
    """Return the rows over one denominator, exactly."""
    flat, denominator = convert_to_integers([x for row in rows for x in row])
    width = len(rows[0])
    numerators = [list(flat[start : start + width]) for start in range(0, len(flat), width)]
    return IntegerMatrix(numerators, denominator)


def mirror_lower_triangle(lower: list[list[Any]]) -> list[list[Any]]:
    """Return the symmetric matrix whose row i starts with the first i + 1 entries of lower[i]."""
    return [row[:i] + [below[i] for below in lower[i:]] for i, row in enumerate(lower)]
