"""The exact rank of an integer matrix. The proofs trust this module.

Idea: the rank modulo a prime is a lower bound, and null vectors that pass an exact test give an
upper bound. The two usually meet, at little cost. If they do not, Bareiss's elimination decides.
"""

from ..core.compat import MICROPYTHON, TYPE_CHECKING, dot, gcd, isqrt, lcm

if TYPE_CHECKING:
    from ..core.types import IntegerRows, Ratio

SMALL_PRIME = 1073741789  # Its residues fit in one digit of a CPython integer.
LARGE_PRIME = 2**127 - 1  # Fractions of 63-bit integers can be recovered from their residues.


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
        j = _find_first_nonzero(pivot_row)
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


def _find_first_nonzero(row: list[int]) -> int:
    return next(j for j, x in enumerate(row) if x)


def find_short_null_vectors(rows: IntegerRows, count: int) -> IntegerRows:
    """Return `count` independent null vectors, each checked exactly, or else an empty list.

    They are solved for modulo a prime, which finds them if their entries are short fractions.
    Each is non-zero in one free column and zero in the others, so they are independent.
    """
    echelon_rows = _reduce_to_echelon_form(rows)
    free_columns = [j for j in range(len(rows[0])) if j not in echelon_rows]
    if len(free_columns) != count:
        return []
    vectors = []
    for free_column in free_columns:
        ratios = [(0, 1)] * len(rows[0])
        ratios[free_column] = 1, 1
        common = 1
        for j, row in echelon_rows.items():
            ratios[j] = _reconstruct_ratio(-row[free_column] % LARGE_PRIME)
            common = lcm(common, ratios[j][1])
        vector = [numerator * (common // denominator) for numerator, denominator in ratios]
        if any(dot(row, vector) for row in rows):
            return []
        vectors.append(vector)
    return vectors


def _reduce_to_echelon_form(rows: IntegerRows) -> dict[int, list[int]]:
    """Return the reduced row echelon form modulo LARGE_PRIME, keyed by pivot column."""
    echelon_rows: dict[int, list[int]] = {}
    for row in rows:
        row = [x % LARGE_PRIME for x in row]
        for j, pivot_row in echelon_rows.items():
            _eliminate_entry(row, j, pivot_row)
        if any(row):
            j = _find_first_nonzero(row)
            inverse = pow(row[j], LARGE_PRIME - 2, LARGE_PRIME)
            row = [x * inverse % LARGE_PRIME for x in row]
            for other_row in echelon_rows.values():
                _eliminate_entry(other_row, j, row)
            echelon_rows[j] = row
    return echelon_rows


def _eliminate_entry(row: list[int], j: int, pivot_row: list[int]) -> None:
    if factor := row[j]:
        row[:] = [(x - factor * y) % LARGE_PRIME for x, y in zip(row, pivot_row)]


def _reconstruct_ratio(residue: int) -> Ratio:
    """Return a short (n, d) with n ≡ residue·d modulo LARGE_PRIME, by Euclid's algorithm."""
    max_numerator = isqrt(LARGE_PRIME // 2)
    previous, current = (LARGE_PRIME, 0), (residue, 1)
    while current[0] > max_numerator:
        quotient = previous[0] // current[0]
        following = previous[0] - quotient * current[0], previous[1] - quotient * current[1]
        previous, current = current, following
    numerator, denominator = current
    return (numerator, denominator) if denominator > 0 else (-numerator, -denominator)
