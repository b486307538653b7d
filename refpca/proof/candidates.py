"""Ever more precise guesses at the eigenvectors. Not trusted: `bounds` checks each guess."""

from collections.abc import Callable, Iterator, Sequence
from math import isqrt

from ..core.compat import dot
from ..core.complex_numbers import multiply_by_i
from ..core.types import IntegerRows
from ..exact.products import compute_inner_products
from ..linalg.vectors import transpose_matrix
from .bounds import Approximation, Group
from .floating import solve_in_decimals, solve_in_floats
from .newton import GUARD_BITS, ClusterBasis, take_newton_step

MAX_BITS = 1_700_000
FLOAT_BITS = 50  # About as many bits as a solver in floats gets right.
FIRST_STEP_BITS = 90  # A Newton step from floats gets about this many right, at usual gaps.
MIN_GRADING_BITS = 20  # A diagonal whose magnitudes span less than this counts as not graded.


type Guess = tuple[Sequence[Group], int]  # Groups, largest value first, and their fractional bits.


def generate_candidates(approximate_matrix: Callable[[int], Approximation]) -> Iterator[Guess]:
    """Yield ever more precise candidates, given a function that returns B to any number of bits.

    The first guess is found in floats, and each Newton step then about doubles its precision.
    """
    a = approximate_matrix(FIRST_STEP_BITS).matrix
    # If the values span 2^g, the entries of the vectors span 2^(g/2), and a proof costs g bits.
    grading_bits = _measure_grading(a)
    old_bits = FLOAT_BITS + grading_bits // 2 + GUARD_BITS
    bits = FIRST_STEP_BITS + grading_bits // 2
    vectors = solve_in_floats(a, old_bits)
    min_bits = FIRST_STEP_BITS + grading_bits
    solve = solve_in_floats
    while bits <= MAX_BITS:
        a = approximate_matrix(bits).matrix
        subspaces, correct_bits = take_newton_step(a, vectors, old_bits, bits)
        is_separated = not any(subspace.projection for subspace in subspaces)
        if is_separated and bits + FLOAT_BITS // 2 > min_bits:  # Otherwise a proof would fail.
            yield subspaces, bits
        vectors = [x for s in subspaces for x in _diagonalize_cluster(s, bits, solve)]
        solve = solve_in_decimals  # From now on, floats would lose what has been gained.
        # The next step gains as many bits as are correct now. More precision would be wasted.
        gain = min(correct_bits, bits) if is_separated and bits >= min_bits else FLOAT_BITS
        old_bits = bits
        bits = max(bits + gain, bits + bits // 4, min_bits)


def _measure_grading(a: IntegerRows) -> int:
    """Return log₂ of the ratio of the extreme non-zero diagonal entries, or 0 if that is small."""
    bit_lengths = [row[i].bit_length() for i, row in enumerate(a) if row[i]] or [0]
    grading_bits = max(bit_lengths) - min(bit_lengths)
    return grading_bits if grading_bits >= MIN_GRADING_BITS else 0


def _diagonalize_cluster(
    subspace: ClusterBasis, bits: int, solve: Callable[[IntegerRows, int], IntegerRows]
) -> IntegerRows:
    """Return the subspace's vectors, rotated to the eigenvectors of any projection that it has."""
    if not subspace.projection:
        return subspace.vectors
    rotation = solve(subspace.projection, bits)
    rotated = compute_inner_products(rotation, transpose_matrix(subspace.vectors))
    return [[t >> bits for t in x] for x in rotated]


def guess_complement(known: IntegerRows, size: int, count: int, bits: int) -> IntegerRows:
    """Return vectors that extend the orthonormal `known` to `count` vectors of `size` entries.

    Householder reflections take the k known vectors to the first k coordinate vectors. Applied in
    reverse, they take the further coordinate vectors to the complement.
    """
    normals: IntegerRows = []
    for k, x in enumerate(known):
        for normal in normals:
            x = _subtract_projection(x, normal, bits, factor=2)
        normal = [0] * k + x[k:]
        length = isqrt(dot(normal, normal))
        normal[k] += length if normal[k] >= 0 else -length  # This sign avoids cancellation.
        length = isqrt(dot(normal, normal))
        normals.append([(t << bits) // length for t in normal])
    complement = []
    for index in range(len(known), count):
        x = [0] * size
        x[index] = 1 << bits
        for normal in reversed(normals):
            x = _subtract_projection(x, normal, bits, factor=2)
        complement.append(x)
    return complement


def guess_complex_basis(vectors: IntegerRows, bits: int) -> IntegerRows:
    """Return k vectors that are orthonormal as complex ones, from 2k orthonormal real vectors.

    This is Gram-Schmidt against each chosen x and J x, with the longest remainder chosen next.
    """
    basis: IntegerRows = []
    for _ in range(len(vectors) // 2):
        for unit in (basis[-1], multiply_by_i(basis[-1])) if basis else ():
            vectors = [_subtract_projection(x, unit, bits) for x in vectors]
        longest = max(vectors, key=lambda x: dot(x, x))
        length = isqrt(dot(longest, longest)) or 1
        basis.append([(t << bits) // length for t in longest])
    return basis


def _subtract_projection(x: list[int], unit: list[int], bits: int, factor: int = 1) -> list[int]:
    """Return x less `factor` times its projection on a unit vector. A factor of 2 reflects it."""
    weight = factor * dot(x, unit) >> bits
    return [t - (weight * u >> bits) for t, u in zip(x, unit)]
