"""The one rounding: from a ratio of integers, or its square root, to the nearest float."""

from ..core.compat import TYPE_CHECKING, bit_length, divide_integers, get_integer_ratio, isqrt
from ..core.floats import OVERFLOW_MESSAGE, PRECISION

if TYPE_CHECKING:
    from ..core.types import Number, Ratio


def round_ratio(numerator: int, denominator: int, exponent: int = 0) -> float:
    """Return the float nearest numerator / denominator · 2^exponent, or raise OverflowError.

    >>> round_ratio(10**400, 3 * 10**399)
    3.3333333333333335
    """
    try:
        if exponent > 0:
            return divide_integers(numerator << exponent, denominator)
        return divide_integers(numerator, denominator << -exponent)
    except OverflowError:
        raise OverflowError(OVERFLOW_MESSAGE)


def round_sqrt_ratio(numerator: int, denominator: int) -> float:
    """Return the float nearest √(numerator / denominator), for a non-negative ratio.

    >>> round_sqrt_ratio(2 * 10**600, 10**600)
    1.4142135623730951
    """
    # Scale until the integer root has two bits more than a float. No rounding boundary then lies
    # strictly between root and root + 1, so an inexact root rounds as root + ½ does.
    shift = max(0, PRECISION + 3 - (bit_length(numerator) - bit_length(denominator)) // 2)
    numerator <<= 2 * shift
    root = isqrt(numerator // denominator)
    if root * root * denominator == numerator:
        return round_ratio(root, 1, -shift)
    return round_ratio(2 * root + 1, 2, -shift)


def round_up_root(square: int) -> int:
    """Return the least integer that is at least √square."""
    return isqrt(square - 1) + 1 if square > 0 else 0


def round_difference(x: Number, ratio: Ratio) -> float:
    """Return the float nearest x - ratio."""
    numerator, denominator = get_integer_ratio(x)
    return round_ratio(numerator * ratio[1] - ratio[0] * denominator, denominator * ratio[1])


def shift_ratio(ratio: Ratio, exponent: int) -> Ratio:
    """Return ratio·2^exponent."""
    return ratio[0] << max(exponent, 0), ratio[1] << max(-exponent, 0)


def compute_ratio_exponent(numerator: int, denominator: int) -> int:
    """Return e with 2^(e - 1) ≤ numerator / denominator < 2^e, for a positive ratio."""
    exponent = bit_length(numerator) - bit_length(denominator)
    numerator, denominator = shift_ratio((numerator, denominator), -exponent)
    return exponent + 1 if numerator >= denominator else exponent
