"""The order of values and the signs of vectors, which every solver's results follow."""

from math import sqrt

from ..core.compat import TYPE_CHECKING, hypot
from ..core.floats import EPS

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..core.types import Real, Vector

TIE_RATIO = 1 - sqrt(EPS)  # Two magnitudes whose ratio exceeds this count as equal.


def argsort_descending(values: Sequence[Real]) -> list[int]:
    """Return the indices of the values, largest first. Equal values keep their order."""
    # The index is part of the key, because MicroPython's sort is not stable.
    return sorted(range(len(values)), key=lambda i: (-values[i], i))


def get_leading_sign(v: Vector) -> float:
    """Return the sign of v's largest entry. Of nearly equal entries, the first decides."""
    threshold = TIE_RATIO * max(map(abs, v))
    for x in v:
        if abs(x) >= threshold:
            break
    return -1.0 if x < 0 else 1.0


def normalize_vector(v: Vector) -> Vector:
    """Return v with length 1 and its largest entry positive.

    >>> normalize_vector([3.0, -4.0])
    [-0.6, 0.8]
    """
    divisor = get_leading_sign(v) * hypot(*v)
    return [x / divisor + 0.0 for x in v]  # Adding zero turns -0.0 into 0.0.
