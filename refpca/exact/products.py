"""Exact inner products of many integer vectors.

Idea: pack several vectors into one vector of long integers, as digits that are wide enough for any
inner product. One multiplication then does the work of several, with less interpreter overhead.
"""

from ..core.compat import MICROPYTHON, TYPE_CHECKING, bit_length, dot
from .integers import mirror_lower_triangle

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..core.types import IntegerRows

MAX_PACKED_BITS = 2400  # Longer integers gain nothing: the overhead is already amortized.
MAX_PACKED_VECTORS = 32


def compute_inner_products(
    left: Sequence[Sequence[int]], right: Sequence[Sequence[int]], lower: bool = False
) -> IntegerRows:
    """Return left[i]·right[j] for every i and j; with `lower`, only for j ≤ i.

    >>> compute_inner_products([[1, 2], [3, 4]], [[5, 6], [7, -8]])
    [[17, -9], [39, -11]]
    """
    # Packing repays its cost on many vectors, and sooner if the integers are long.
    min_vector_count = 7 if abs(right[0][0]) >> 30 else 13
    if not MICROPYTHON and len(right[0]) > 12 and len(right) >= min_vector_count:
        return _compute_packed_products(left, right, lower)
    return [[dot(x, y) for y in (right[: i + 1] if lower else right)] for i, x in enumerate(left)]


def compute_gram_matrix(vectors: Sequence[Sequence[int]]) -> IntegerRows:
    """Return the symmetric matrix of the vectors' inner products."""
    if not vectors:
        return []
    return mirror_lower_triangle(compute_inner_products(vectors, vectors, lower=True))


def _compute_packed_products(
    left: Sequence[Sequence[int]], right: Sequence[Sequence[int]], lower: bool
) -> IntegerRows:
    bound = _find_max_magnitude(left) * _find_max_magnitude(right) * len(right[0])
    digit_bits = bit_length(bound) + 1
    group_size = max(1, min(MAX_PACKED_VECTORS, MAX_PACKED_BITS // digit_bits))
    products: IntegerRows = [[] for _ in left]
    for start in range(0, len(right), group_size):
        group = right[start : start + group_size]
        packed = group[0]
        for vector in group[1:]:
            packed = [(digits << digit_bits) + n for digits, n in zip(packed, vector)]
        for i in range(start if lower else 0, len(left)):
            products[i] += unpack_digits(dot(left[i], packed), len(group), digit_bits)
    return [row[: i + 1] for i, row in enumerate(products)] if lower else products


def _find_max_magnitude(vectors: Sequence[Sequence[int]]) -> int:
    return max(max(max(vector), -min(vector)) for vector in vectors)


def unpack_digits(packed: int, count: int, digit_bits: int) -> list[int]:
    """Return the `count` signed digits of `packed` in base 2^digit_bits, highest first."""
    half = 1 << digit_bits - 1
    mask = (1 << digit_bits) - 1
    digits = []
    for _ in range(count):
        packed += half
        digits.append((packed & mask) - half)
        packed >>= digit_bits
    return digits[::-1]
