"""The exact rank of an integer matrix. The proofs trust this module.

Idea: the rank modulo a prime is a lower bound, and null vectors that pass an exact test give an
upper bound. The two usually meet, at little cost. If they do not, Bareiss's elimination decides.
"""

from ..core.compat import MICROPYTHON, TYPE_CHECKING, dot, gcd, lcm

if TYPE_CHECKING:
    from ..core.types import IntegerRows, Ratio

SMALL_PRIME = 1073741789  # Its residues fit in one digit of a CPython integer.
LARGE_PRIME = 2**127 - 1
MAX_NUMERATOR = 2**63 - 1  # A fraction of such integers can be recovered from its residue.


def compute_rank(rows: IntegerRows, upper_bound: int | None = None) -> int:
    """Return the rank. `upper_bound` is a bound that the caller has proved, if there is one.

    >>> compute_rank([[1, 2, 3], [2, 1, 3], [4, 4, 8]]), compute_rank([[SMALL_PRIME]])
    (2, 1)
    """
    lower_bound = count_pivots(rows, SMALL_PRIME)
    if lower_bound in (upper_bound, len(rows[0]), sum(map(any, rows))):
        return lower_bound
    if not MICROPYTHON and find_short_null_vectors(rows, len(rows[0]) - lower_bound):
        return lower_bound
    return count_pivots(list(map(remove_common_factor, rows)))


def count_pivots(rows: IntegerRows, modulus: int = 0) -> int:
    """Return the rank by fraction-free elimination; with a `modulus`, only a lower bound on it.

    Without a modulus each entry is a minor of the matrix, so the division by the previous pivot
    is exact (Bareiss, 1968). A pivot that is not zero modulo a prime is not zero at all.
    """
    rows = [[x % modulus for x in row] if modulus else row[:] for row in rows]
    pivot_count = 0
    previous_pivot = 1
    while rows := [row for row in rows if any(row)]:
        pivot_row = rows.pop()
        j = list(map(bool, pivot_row)).index(True)
        pivot = pivot_row.pop(j)
        for row in rows:
            factor = row.pop(j)
            if modulus:
                row[:] = [(pivot * x - factor * y) % modulus for x, y in zip(row, pivot_row)]
            else:
                row[:] = [
                    (pivot * x - factor * y) // previous_pivot for x, y in zip(row, pivot_row)
                ]
        pivot_count += 1
        previous_pivot = pivot
    return pivot_count


def remove_common_factor(values: list[int]) -> list[int]:
    """Return the integers divided by their greatest common divisor."""
    divisor = 0
    for x in values:
        divisor = gcd(divisor, x)
    return [x // divisor for x in values] if divisor > 1 else values


def find_short_null_vectors(rows: IntegerRows, count: int) -> IntegerRows:
    """Return `count` independent null vectors, each checked exactly, or else an empty list.

    They are solved for modulo a prime, which finds them if their entries are short fractions.
    """
    vectors = []
    for residues in compute_null_vectors(rows, LARGE_PRIME):
        ratios = [_reconstruct_ratio(x % LARGE_PRIME) for x in residues]
        common = 1
        for _, denominator in ratios:
            common = lcm(common, denominator)
        vectors.append([numerator * (common // denominator) for numerator, denominator in ratios])
        if any(dot(row, vectors[-1]) for row in rows):
            return []
    return vectors if len(vectors) == count else []


def compute_null_vectors(a: IntegerRows, modulus: int = 0) -> IntegerRows:
    """Return a basis of the null space, over the rationals or modulo a prime.

    Each vector ends in a different free column, and is zero in the others. This is Gauss-Jordan
    elimination with the exact divisions of `count_pivots`, in which all pivots end up equal.

    >>> compute_null_vectors([[1, 2, 3], [2, 1, 3], [4, 4, 8]])
    [[1, 1, -1]]
    """
    width = len(a[0])
    pivot_rows: dict[int, list[int]] = {}  # By the index of the pivot's column.
    pivot = 1
    for row in map(remove_common_factor, a):
        weights = [-row[j] for j in pivot_rows] + [pivot]
        row = [dot(weights, column) for column in zip(*pivot_rows.values(), row)]
        row = [x % modulus for x in row] if modulus else row
        if not any(row):
            continue
        j = list(map(bool, row)).index(True)
        if modulus:  # Make the pivot 1.
            inverse = pow(row[j], modulus - 2, modulus)
            row = [x * inverse % modulus for x in row]
        for other in pivot_rows.values():
            factor, pairs = other[j], zip(other, row)
            if modulus:
                other[:] = [(x - factor * y) % modulus for x, y in pairs]
            else:
                other[:] = [(row[j] * x - factor * y) // pivot for x, y in pairs]
        pivot_rows[j], pivot = row, row[j]
    vectors = []
    for free_column in sorted(set(range(width)) - set(pivot_rows)):
        vector = [-pivot_rows[j][free_column] if j in pivot_rows else 0 for j in range(width)]
        vector[free_column] = pivot
        vectors.append(remove_common_factor(vector))
    return vectors


def _reconstruct_ratio(residue: int) -> Ratio:
    """Return a short (n, d) with n ≡ residue·d modulo LARGE_PRIME, by Euclid's algorithm."""
    previous, current = (LARGE_PRIME, 0), (residue, 1)
    while current[0] > MAX_NUMERATOR:
        quotient = previous[0] // current[0]
        following = previous[0] - quotient * current[0], previous[1] - quotient * current[1]
        previous, current = current, following
    numerator, denominator = current
    return (numerator, denominator) if denominator > 0 else (-numerator, -denominator)
