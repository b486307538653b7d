"""From residuals to an enclosure of every value (docs/verdict_proof.md, Lemmas 2, 3, 6 and 7).

Idea: small residuals make the matrix nearly diag(θ) ⊕ C, for the vectors' Rayleigh quotients θ
and a complement C that `inertia` bounds. Weyl's inequality then encloses each value, however often
it repeats. Where a value is isolated, the Kato-Temple inequality squares the error.
All values are integers, in the unit of a FixedMatrix.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, hypot, isqrt, sumprod

from ...core.types import Vector
from ...exact.rounding import round_up_root
from .fixed_point import (
    VECTOR_BITS,
    FixedMatrix,
    compute_exact_product,
    compute_squared_length,
    convert_vector,
)
from .inertia import Interval
from .residuals import Evidence, PairSums
from .spectrum import Enclosure, Spectrum

MAX_GRAM_ERROR = Fraction(1, 2)
POWER_STEPS = 4


@dataclass(frozen=True)
class RitzValues:
    """Approximate values: the matrix is within `radius` of diag(quotients) ⊕ C, in the 2-norm.

    pairs[i] is the vector of quotients[i]: for an SVD, (u, ±v) for the matrix [[0, A], [Aᵀ, 0]].
    """

    quotients: list[int]
    pairs: list[PairSums]
    radius: int


@dataclass(frozen=True)
class Complement:
    """Enclosures of the largest and the smallest value of C."""

    largest: Interval
    smallest: Interval


def compute_ritz_values(evidence: Evidence, order: int) -> RitzValues | None:
    """Apply Lemma 2 or 3. Return None if the vectors are too far from orthonormal."""
    gram_errors = [side.gram_error for side in evidence.sides]
    if max(gram_errors) > MAX_GRAM_ERROR:
        return None
    sums = evidence.sums
    is_svd = len(sums) == 2
    if is_svd:  # Negating u where uᵀ A v < 0 makes each quotient non-negative.
        sums = [[PairSums(p.xx, abs(p.xy), p.yy) for p in side] for side in sums]
        pairs = [PairSums(u.xx + v.xx, u.xy + v.xy, u.yy + v.yy) for u, v in zip(*sums)]
    else:
        pairs = sums[0]
    quotients = [pair.xy // pair.xx for pair in pairs]
    # ε bounds the distance from the vectors to orthonormal ones.
    epsilon = max(gram_errors) / (2 - max(gram_errors))
    radius = Fraction(0)
    for side in sums:
        square = sum(map(PairSums.compute_squared_residual, side, quotients))
        residual = Fraction(round_up_root(square), 1 << VECTOR_BITS)
        radius += (residual + 2 * epsilon * max(map(abs, quotients))) / (1 - epsilon)
    if not is_svd and len(quotients) < order:
        radius *= 2
    return RitzValues(quotients, pairs, ceil(radius))


def enclose_spectrum(
    matrix: FixedMatrix, ritz: RitzValues, complement: Complement, norm: int, is_svd: bool
) -> Spectrum:
    """Lemma 6: enclose each value of the true matrix. `norm` is at most the integers' 2-norm."""
    order = min(len(matrix.integers), len(matrix.integers[0]))
    missing_count = order - len(ritz.quotients)
    lowest, highest = list(ritz.quotients), list(ritz.quotients)
    if missing_count:
        largest, smallest = complement.largest, complement.smallest
        lowest += [max(largest.lower, smallest.lower)] + [smallest.lower] * (missing_count - 1)
        highest += [min(smallest.upper, largest.upper)] + [largest.upper] * (missing_count - 1)
    lower = [x - ritz.radius for x in sorted(lowest, reverse=True)]
    upper = [x + ritz.radius for x in sorted(highest, reverse=True)]
    intervals = list(map(Interval, lower, upper))
    estimates = [(low + high) // 2 for low, high in zip(lower, upper)]

    # Lemma 7 holds at any index, so it is enough to guess the index of each quotient.
    middle = (complement.largest.upper + complement.smallest.lower) // 2
    ranking = sorted(zip(ritz.quotients, ritz.pairs), key=lambda item: -item[0])
    for rank, (quotient, pair) in enumerate(ranking):
        index = rank if quotient >= middle else rank + missing_count
        above = lower[index - 1] if index else None
        below = upper[index + 1] if index + 1 < order else (0 if is_svd else None)
        intervals[index] = _apply_kato_temple(intervals[index], quotient, pair, above, below)
        estimates[index] = min(max(quotient, intervals[index].lower), intervals[index].upper)

    norm = max(norm, intervals[0].lower, -intervals[-1].upper)
    unit, error = matrix.unit, matrix.error
    enclosures = {  # Most of the complement's values share one enclosure.
        (x, estimate): Enclosure(
            (x.lower - error) * unit, (x.upper + error) * unit, estimate * unit
        )
        for x, estimate in set(zip(intervals, estimates))
    }
    values = [enclosures[key] for key in zip(intervals, estimates)]
    return Spectrum(values, max(norm - error, 0) * unit)


def _apply_kato_temple(
    interval: Interval, quotient: int, pair: PairSums, above: int | None, below: int | None
) -> Interval:
    """Lemma 7 (Kato and Temple), for a value whose neighbors are ≥ `above` and ≤ `below`."""
    lower, upper = interval.lower, interval.upper
    square = pair.compute_squared_residual(quotient)
    # The exact Rayleigh quotient lies in [quotient, quotient + 1), and each // rounds down.
    if above is None:
        lower = max(lower, quotient)
    elif above > quotient + 1:
        lower = max(lower, quotient - square // (pair.xx * (above - quotient - 1)) - 1)
    if below is None:
        upper = min(upper, quotient + 1)
    elif below < quotient:
        upper = min(upper, quotient + square // (pair.xx * (quotient - below)) + 2)
    return Interval(lower, upper)


def bound_norm_below(matrix: FixedMatrix, transposed: FixedMatrix) -> int:
    """Return ‖A x‖ / ‖x‖ rounded down, for the integers A and an x from the power method."""
    x: Vector = max(matrix.floats, key=lambda row: hypot(*row))
    if not any(x):
        return 0
    for _ in range(POWER_STEPS):
        for factor in matrix, transposed:
            image = [sumprod(row, x) for row in factor.floats]
            length = hypot(*image)
            x = [entry / length for entry in image]
    z = convert_vector(x)[0]
    exact_image = [compute_exact_product(row, z) for row in matrix.integers]
    return isqrt(compute_squared_length(exact_image) // compute_squared_length(z))
