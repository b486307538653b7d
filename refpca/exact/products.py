"""Exact inner products of many integer vectors.

Idea: pack several vectors into one vector of long integers, as digits that are wide enough for any
inner product. One multiplication then does the work of several, with less interpreter overhead.
"""

from math import ceil

from ..core.compat import MICROPYTHON, TYPE_CHECKING, bit_length, dot
from .integers import mirror_lower_triangle

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..core.types import IntegerRows

    Vectors = Sequence[Sequence[int]]

MAX_PACKED_BITS = 3600  # Longer integers gain nothing: the overhead is already amortized.
MAX_PACKED_VECTORS = 32
LIMB_BITS = 30  # CPython stores an integer in limbs of this length.
PACKING_COST = 3600  # Packing one entry takes about as long as one pass over this many bits.


def compute_inner_products(left: Vectors, right: Vectors, lower: bool = False) -> IntegerRows:
    """Return left[i]·right[j] for every i and j; with `lower`, only for j ≤ i.

    With `lower`, `left` must have at least as many vectors as `right`.

    >>> compute_inner_products([[1, 2], [3, 4]], [[5, 6], [7, -8]])
    [[17, -9], [39, -11]]
    """
    if not MICROPYTHON and len(right[0]) > 12 and _has_enough_vectors(left, right):
        return _compute_packed_products(left, right, lower)
    return [[dot(x, y) for y in (right[: i + 1] if lower else right)] for i, x in enumerate(left)]


def compute_gram_matrix(vectors: Vectors) -> IntegerRows:
    """Return the symmetric matrix of the vectors' inner products."""
    if not vectors:
        return []
    return mirror_lower_triangle(compute_inner_products(vectors, vectors, lower=True))


def _has_enough_vectors(left: Vectors, right: Vectors) -> bool:
    """Return whether packing repays its cost, which it does sooner if the integers are long."""
    min_count = 3 if abs(right[0][0]) >> LIMB_BITS else 13
    return min(len(left), len(right)) >= min_count and len(left) * len(right) >= 49


def _compute_packed_products(left: Vectors, right: Vectors, lower: bool) -> IntegerRows:
    left_bits = find_max_bit_length(left)
    right_bits = left_bits if right is left else find_max_bit_length(right)
    digit_bits = left_bits + right_bits + bit_length(len(right[0])) + 1
    # Each product takes a pass over its digit for each limb of the factor that is not packed, and
    # a share of the packing. So either side may be the cheaper one to pack.
    left_cost = (left_bits - 1) // LIMB_BITS * digit_bits + PACKING_COST // len(left)
    right_cost = (right_bits - 1) // LIMB_BITS * digit_bits + PACKING_COST // len(right)
    if right_cost < left_cost and not lower:
        return list(map(list, zip(*_multiply_by_groups(right, left, digit_bits, lower))))
    return _multiply_by_groups(left, right, digit_bits, lower)


def _multiply_by_groups(left: Vectors, right: Vectors, digit_bits: int, lower: bool) -> IntegerRows:
    """Return the products, with the vectors of `right` packed in groups."""
    max_group_size = max(1, min(MAX_PACKED_VECTORS, MAX_PACKED_BITS // digit_bits))
    group_size = ceil(len(right) / ceil(len(right) / max_group_size))  # Groups of similar size.
    products: IntegerRows = [[] for _ in left]
    for start in range(0, len(right), group_size):
        group = right[start : start + group_size]
        packed = group[0]
        sums = []
        for k, vector in enumerate(group[1:]):
            if lower:  # Row start + k needs only the vectors that are packed so far.
                sums.append(dot(left[start + k], packed))
            shift = (k + 1) * digit_bits
            packed = [digits + (n << shift) for digits, n in zip(packed, vector)]
        first_row = start if lower else 0
        sums += [dot(x, packed) for x in left[first_row + len(sums) :]]
        for row, digits in zip(products[first_row:], unpack_digits(sums, len(group), digit_bits)):
            row += digits
    return [row[: i + 1] for i, row in enumerate(products)] if lower else products


def find_max_bit_length(vectors: Vectors) -> int:
    """Return the least b such that every entry is below 2^b in magnitude."""
    return max([max(map(bit_length, vector)) for vector in vectors])


def unpack_digits(numbers: list[int], count: int, digit_bits: int) -> IntegerRows:
    """Return the `count` signed digits of each number in base 2^digit_bits, lowest first."""
    half = 1 << digit_bits - 1
    mask = (1 << digit_bits) - 1
    shifts = range(0, count * digit_bits, digit_bits)
    bias = sum([half << shift for shift in shifts])  # It makes every digit non-negative.
    biased = [number + bias for number in numbers]
    return [[(number >> shift & mask) - half for shift in shifts] for number in biased]
