"""From candidate vectors to proved bounds. This module is trusted.

Nothing here depends on how the candidates were found, and all arithmetic is exact. A bad
candidate gives wide bounds or none, never wrong ones. The lemmas are those of docs/proof.md.
Vectors are in fixed point: the integer vector x stands for x / 2^bits.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from math import ceil, isqrt

from ..core.compat import dot
from ..core.types import IntegerRows
from ..exact.products import compute_gram_matrix, compute_inner_products
from ..exact.rounding import round_up_root
from ..linalg.vectors import transpose_matrix


@dataclass(frozen=True)
class Approximation:
    """A symmetric integer matrix with ‖matrix - denominator·B‖₂ ≤ error, for the true B."""

    matrix: IntegerRows
    denominator: int
    error: int = 0


@dataclass(frozen=True)
class Group:
    """Candidate eigenvectors of an `Approximation.matrix`, for eigenvalues near value / 2^bits."""

    value: int
    vectors: IntegerRows


@dataclass(frozen=True)
class Cluster:
    """[low, high] holds exactly len(vectors) eigenvalues of B.

    The vectors are within `error`, in Frobenius norm, of an orthonormal basis of their subspace.
    """

    low: Fraction
    high: Fraction
    vectors: IntegerRows
    error: Fraction


@dataclass(frozen=True)
class BoundedVectors:
    """Vectors that are each within `error` of the matching one of a true orthonormal set."""

    vectors: IntegerRows
    error: Fraction


def enclose_eigenvalues(b: Approximation, groups: list[Group], bits: int) -> list[Cluster]:
    """Return a cluster for each group, or an empty list if the groups prove nothing.

    The groups must be in descending order, and hold n vectors of n entries between them.
    """
    order = len(b.matrix)
    one = 1 << 2 * bits
    vectors = [x for group in groups for x in group.vectors]
    if list(map(len, vectors)) != [order] * order or not all(group.vectors for group in groups):
        return []
    orthogonality_errors = [bound_orthogonality_error(group.vectors, bits) for group in groups]
    if 2 * max(orthogonality_errors) > one:
        return []

    # Centers, residual norms and gaps are integers, in units of 1 / scale.
    scale = b.denominator * one
    centers = [group.value << bits for group in groups]
    images = iter(compute_inner_products(vectors, b.matrix))
    residual_norms = []
    for group in groups:
        residuals = [
            [(y_j << bits) - group.value * x_j for x_j, y_j in zip(x, next(images))]
            for x in group.vectors
        ]
        approximation_term = 2 * len(group.vectors) * b.error << 2 * bits  # See Lemma 6.
        residual_norms.append(bound_norm(residuals) + approximation_term)

    # Lemma 1: each interval holds at least as many eigenvalues as its group has vectors. If the
    # intervals are disjoint, "at least" is "exactly", because there are n vectors in all.
    lows = [center - 2 * r for center, r in zip(centers, residual_norms)]
    highs = [center + 2 * r for center, r in zip(centers, residual_norms)]
    if any(lows[above] <= highs[below] for above, below in pairwise(range(len(groups)))):
        return []

    clusters = []
    for k, group in enumerate(groups):
        gaps = []
        if k > 0:
            gaps.append(lows[k - 1] - centers[k])
        if k + 1 < len(groups):
            gaps.append(centers[k] - highs[k + 1])
        distance = _divide_upward(residual_norms[k] * one, min(gaps)) if gaps else 0  # Lemma 2.
        error = bound_basis_error(distance, orthogonality_errors[k], bits)
        low, high = Fraction(lows[k], scale), Fraction(highs[k], scale)
        clusters.append(Cluster(low, high, group.vectors, error))
    return clusters


def bound_norm(vectors: IntegerRows) -> int:
    """Return the Frobenius norm, rounded up."""
    return round_up_root(sum(dot(x, x) for x in vectors))


def bound_orthogonality_error(vectors: IntegerRows, bits: int) -> int:
    """Return an upper bound on the Frobenius norm of X Xᵀ - I, times 4^bits."""
    gram = compute_gram_matrix(vectors)
    for i, row in enumerate(gram):
        row[i] -= 1 << 2 * bits
    return bound_norm(gram)


def bound_basis_error(distance: int, orthogonality_error: int, bits: int) -> Fraction:
    """Lemma 3: bound the distance to an orthonormal basis. The first two are times 4^bits."""
    one = 1 << 2 * bits
    return Fraction(distance + _divide_upward(distance * distance, one) + orthogonality_error, one)


def _divide_upward(numerator: int, denominator: int) -> int:
    return -(-numerator // denominator)


def derive_right_vectors(data: IntegerRows, clusters: list[Cluster], bits: int) -> BoundedVectors:
    """Lemma 4: return the right singular vectors of A for the positive eigenvalues of B = A Aᵀ.

    `data` is a multiple of A, with each column off by a relative 2^-bits at most. Each cluster
    must hold a single value, and be either positive or exactly zero.
    """
    positive_clusters = [cluster for cluster in clusters if cluster.low > 0]
    if not positive_clusters:
        return BoundedVectors([], Fraction(0))
    left_vectors = [x for cluster in positive_clusters for x in cluster.vectors]
    right_vectors = []
    for y in compute_inner_products(left_vectors, transpose_matrix(data)):
        length = isqrt(dot(y, y) << 2 * bits) or 1
        right_vectors.append([(y_j << 2 * bits) // length for y_j in y])

    unit = Fraction(1, 1 << bits)
    trace = sum(cluster.high * len(cluster.vectors) for cluster in clusters)  # At least ‖A‖².
    direction_error = max(
        2 * (isqrt(trace // cluster.low) + 1) * (cluster.error + 2 * unit)
        for cluster in positive_clusters
    )
    truncation_error = (len(data[0]) + 2) * unit
    return BoundedVectors(right_vectors, direction_error + truncation_error)


def bound_complement_error(known: BoundedVectors, complement: IntegerRows, bits: int) -> Fraction:
    """Lemma 5: bound the distance to orthonormal vectors orthogonal to the true `known` ones."""
    overlap = bound_norm(compute_inner_products(complement, known.vectors)) if known.vectors else 0
    distance = overlap + ceil(2 * len(known.vectors) * known.error * (1 << 2 * bits))
    return bound_basis_error(distance, bound_orthogonality_error(complement, bits), bits)
