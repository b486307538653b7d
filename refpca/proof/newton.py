"""One step of Newton's method for all eigenvectors at once, in fixed point. Not trusted.

Idea: let x_i have the Rayleigh quotient μ_i and the residual r_i = A x_i - μ_i x_i, and call
c_ij = r_i·x_j a coupling. Adding c_ij / (μ_i - μ_j) times x_j to x_i, for every j, doubles the
number of correct bits. Values too close for that division form a cluster, whose vectors are only
made orthonormal. If those values differ, the cluster's own small eigenproblem separates them.
See Ogita and Aishima, "Iterative refinement for symmetric eigenvalue decomposition", parts I
(2018) and II (2019). Our clusters follow the measured couplings, so that they suit graded matrices.
"""

from dataclasses import dataclass
from operator import mul

from ..core.compat import dot
from ..core.types import IntegerRows
from ..exact.products import compute_gram_matrix, compute_inner_products, find_max_bit_length
from ..linalg.vectors import transpose_matrix
from .bounds import Group

# A gap is resolved if it is 2^SEPARATION_BITS times what perturbs it: half the bits of a float.
SEPARATION_BITS = 26
GUARD_BITS = 4  # Kept beyond the required precision when an operand is truncated.


@dataclass(frozen=True)
class ClusterBasis(Group):
    """The orthonormal vectors X of a cluster of eigenvalues near `value`, all times 2^bits.

    `projection` is a multiple of X (A - value·I) Xᵀ, or None if that is too small to resolve.
    """

    projection: IntegerRows | None


def take_newton_step(
    a: IntegerRows, vectors: IntegerRows, old_bits: int, bits: int
) -> tuple[list[ClusterBasis], int]:
    """Improve the n eigenvectors of symmetric a, from the precision `old_bits` to `bits`.

    Return their clusters, largest value first, and an estimate of the number of correct bits.
    """
    values, couplings, dropped_bits = _compute_couplings(a, vectors, old_bits, bits)
    corrections = [
        [(c << bits) // (value - other or 1) for c, other in zip(row, values)]
        for row, value in zip(couplings, values)
    ]

    # Each value gets a radius that covers the values that this step cannot separate from it.
    rounding_error = (len(a) * max(map(abs, values)) >> bits) + 1
    resolutions = []
    radii = []
    for i, row in enumerate(corrections):
        radius = _discard_large_corrections(row, values, i, bits)
        second_order_error = sum(map(abs, map(mul, row, couplings[i]))) >> bits
        resolution = (second_order_error + rounding_error) << SEPARATION_BITS
        resolutions.append(resolution)
        radii.append(max(radius, resolution))
    clusters = _merge_intervals(values, radii)

    for cluster in clusters:  # X + ½ (I - X Xᵀ) X is orthonormal, to second order.
        gram = compute_gram_matrix([vectors[i] for i in cluster])
        for i, gram_row in zip(cluster, gram):
            for j, product in zip(cluster, gram_row):
                corrections[i][j] = -(product << bits) >> (2 * old_bits + 1)
            corrections[i][i] += 1 << (bits - 1)
    changes = _multiply_vectors(corrections, transpose_matrix(vectors), old_bits)
    added_bits = bits - old_bits
    vectors = [
        [(t << added_bits) + change for t, change in zip(x, x_changes)]
        for x, x_changes in zip(vectors, changes)
    ]

    subspaces = []
    for cluster in clusters:
        center = min((values[i] for i in cluster), key=abs)  # This keeps any grading.
        projection = [[(couplings[i][j] + couplings[j][i]) // 2 for j in cluster] for i in cluster]
        for k, i in enumerate(cluster):
            projection[k][k] = values[i] - center
        resolution = max(resolutions[i] for i in cluster)
        is_zero = all(abs(c) <= resolution for row in projection for c in row)
        cluster_vectors = [vectors[i] for i in cluster]
        value = center << dropped_bits
        subspaces.append(ClusterBasis(value, cluster_vectors, None if is_zero else projection))
    return subspaces, 2 * (bits - find_max_bit_length(corrections))


def _compute_couplings(
    a: IntegerRows, vectors: IntegerRows, old_bits: int, bits: int
) -> tuple[list[int], IntegerRows, int]:
    """Return each μ_i and c_ij, times 2^(bits - dropped_bits), and `dropped_bits`."""
    images = compute_inner_products(vectors, a)
    values = [(dot(x, y) << bits) // dot(x, x) for x, y in zip(vectors, images)]
    # Only the part above 2^-bits·‖A‖ matters, and short integers multiply faster.
    dropped_bits = max(0, find_max_bit_length([values]) - bits - GUARD_BITS)
    values = [value >> dropped_bits for value in values]
    residuals = [
        [((y_j << bits >> dropped_bits) - value * x_j) >> old_bits for x_j, y_j in zip(x, y)]
        for x, y, value in zip(vectors, images, values)
    ]
    return values, _multiply_vectors(residuals, vectors, old_bits), dropped_bits


def _multiply_vectors(left: IntegerRows, right: IntegerRows, bits: int) -> IntegerRows:
    """Return left[i]·right[j] / 2^bits, to about one unit, for right[j] of length 2^bits."""
    needed_bits = find_max_bit_length(left) + GUARD_BITS
    if needed_bits < bits:
        right = [[t >> (bits - needed_bits) for t in x] for x in right]
        bits = needed_bits
    return [[product >> bits for product in row] for row in compute_inner_products(left, right)]


def _discard_large_corrections(row: list[int], values: list[int], i: int, bits: int) -> int:
    """Zero the corrections to x_i that are too large to be valid. Return their largest gap."""
    row[i] = 0
    limit = 1 << (bits - SEPARATION_BITS)
    max_gap = 0
    for j, correction in enumerate(row):
        if abs(correction) >= limit:
            row[j] = 0
            max_gap = max(max_gap, abs(values[i] - values[j]))
    return max_gap


def _merge_intervals(centers: list[int], radii: list[int]) -> list[list[int]]:
    """Return the indices of each connected set of intervals center ± radius, highest set first."""
    highs = [center + radius for center, radius in zip(centers, radii)]
    clusters: list[list[int]] = []
    cluster_low = 0
    for i in sorted(range(len(highs)), key=highs.__getitem__, reverse=True):
        low = centers[i] - radii[i]
        if clusters and highs[i] >= cluster_low:
            clusters[-1].append(i)
            cluster_low = min(cluster_low, low)
        else:
            clusters.append([i])
            cluster_low = low
    return clusters
