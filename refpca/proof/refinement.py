"""The proof loop: bound each candidate, until the bounds decide every result. Trusted."""

from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import overload

from ..core.complex_numbers import embed_vectors
from ..core.errors import ConvergenceError
from ..core.types import IntegerRows, Matrix
from ..linalg.conventions import get_leading_sign
from .bounds import (
    Approximation,
    BoundedVectors,
    Cluster,
    Group,
    bound_complement_error,
    derive_right_vectors,
    enclose_eigenvalues,
)
from .candidates import MAX_BITS, generate_candidates, guess_complement, guess_complex_basis
from .problems import Eigenproblem
from .roundings import Rounding

# The characteristic polynomial is slow, so precision is first raised this far to separate values.
CHARPOLY_FALLBACK_BITS = 400
# So is a test for a rounding boundary. It waits for a relative width this far below the tolerance.
BOUNDARY_TEST_MARGIN = 2**16


@dataclass(frozen=True)
class Proof:
    """A proved eigendecomposition of B, with one entry for each eigenvalue, largest first.

    Attributes:
        b: B, as precisely as the proof needed it.
        bounds: an interval around each eigenvalue, on which each requested rounding is constant.
        multiplicities: how many eigenvalues equal each one.
        vectors: the eigenvectors. An integer vector x stands for x / 2^bits.
        right_vectors: if B = A Aᵀ, the right singular vectors of A; otherwise empty.
        error: no vector is further than this from its counterpart in a true decomposition.
    """

    b: Approximation
    bounds: list[tuple[Fraction, Fraction]]
    multiplicities: list[int]
    vectors: IntegerRows
    right_vectors: IntegerRows
    error: Fraction
    bits: int

    @overload
    def round_vectors(self, vectors: IntegerRows, digits: None) -> Matrix: ...
    @overload
    def round_vectors(self, vectors: IntegerRows, digits: int) -> list[list[Decimal]]: ...
    def round_vectors(
        self, vectors: IntegerRows, digits: int | None
    ) -> Matrix | list[list[Decimal]]:
        """Return the vectors as floats, or as Decimals with digits + 1 decimal places.

        An entry no larger than `error` becomes zero, which at most doubles its error.
        """
        one = 1 << self.bits
        threshold = int(self.error * one)
        vectors = [[t if abs(t) > threshold else 0 for t in x] for x in vectors]
        if digits is None:
            return [[t / one for t in x] for x in vectors]
        scale = 10 ** (digits + 1)
        return [
            [Decimal(f"{(t * scale + one // 2) // one}e-{digits + 1}") for t in x] for x in vectors
        ]

    def bound_entry_error(self, digits: int | None) -> Fraction:
        """Return a bound on the error of every entry that `round_vectors` returns."""
        rounding_error = Fraction(1, 1 << 53 if digits is None else 10 ** (digits + 1))
        return 2 * self.error + rounding_error

    def normalize_signs(self) -> Proof:
        """Make the largest entry positive in each right singular vector, or else eigenvector."""
        shift = self.bits - 64  # Longer integers could overflow a float.
        signs = [
            get_leading_sign([float(t >> shift) for t in x])
            for x in self.right_vectors or self.vectors
        ]
        return replace(
            self,
            vectors=_negate_vectors(self.vectors, signs),
            right_vectors=_negate_vectors(self.right_vectors, signs),
        )


def _negate_vectors(vectors: IntegerRows, signs: list[float]) -> IntegerRows:
    """Return the vectors, negated where there is a sign for them and it is negative."""
    signed = [[-t for t in x] if sign < 0 else x for x, sign in zip(vectors, signs)]
    return signed + vectors[len(signs) :]


def prove_eigenpairs(
    problem: Eigenproblem, roundings: list[Rounding], right_count: int = 0
) -> Proof:
    """Return a proof that decides each rounding of each eigenvalue, and bounds every vector.

    Args:
        problem: the matrix B.
        roundings: the results to decide. The first also sets the tolerance of the vectors.
        right_count: if B = A Aᵀ, the proof has max(right_count, order) right singular vectors.

    Raises:
        ConvergenceError: if no candidate gives such a proof.
    """
    tolerance = roundings[0].tolerance
    approximate_matrix = cache(problem.approximate_matrix)
    for candidates, bits in generate_candidates(approximate_matrix):
        b = approximate_matrix(bits)
        groups = [Group(g.value, _pair_vectors(g.vectors, problem, bits)) for g in candidates]
        clusters = enclose_eigenvalues(b, groups, bits)
        if not clusters or max(cluster.error for cluster in clusters) > tolerance:
            continue
        clusters = _decide_clusters(clusters, problem, roundings, b.denominator)
        if not clusters or not _has_one_value_per_cluster(clusters, problem, bits):
            continue
        right = BoundedVectors([], Fraction(0))
        if data := problem.approximate_data(bits):
            right = derive_right_vectors(data, clusters, bits)
            if right.error > tolerance:
                continue
            right = _complete_basis(right, problem, len(data[0]), right_count, bits)
            if right.error > tolerance:
                continue
        return _assemble_proof(b, clusters, right, bits)
    raise ConvergenceError("the refinement of the proof", f"MAX_BITS={MAX_BITS} bits")


def _pair_vectors(vectors: IntegerRows, problem: Eigenproblem, bits: int) -> IntegerRows:
    """For a complex problem, replace candidate vectors by pairs (x, J x)."""
    return embed_vectors(guess_complex_basis(vectors, bits)) if problem.is_complex else vectors


def _is_simple(cluster: Cluster, problem: Eigenproblem) -> bool:
    """Return whether the cluster is too small to hold two different eigenvalues."""
    return len(cluster.vectors) == (2 if problem.is_complex else 1)


def _decide_clusters(
    clusters: list[Cluster], problem: Eigenproblem, roundings: list[Rounding], denominator: int
) -> list[Cluster]:
    """Return the decided clusters, or an empty list as soon as one stays undecided."""
    decided_clusters = []
    for cluster in clusters:
        decided = _decide_cluster(cluster, problem, roundings, denominator)
        if decided is None:
            return []
        decided_clusters.append(decided)
    return decided_clusters


def _decide_cluster(
    cluster: Cluster, problem: Eigenproblem, roundings: list[Rounding], denominator: int
) -> Cluster | None:
    """Return the cluster if its sign and roundings are known, after any exact test that helps."""
    low, high = cluster.low, cluster.high
    if low == high:
        return cluster
    if low <= 0 <= high:
        return _narrow_cluster(cluster, problem, Fraction(0))
    for rounding in roundings:
        below, above = rounding(low), rounding(high)
        if below != above:
            boundary = rounding.compute_boundary(below, above)
            is_narrow = (high - low) * BOUNDARY_TEST_MARGIN < abs(boundary) * rounding.tolerance
            return _narrow_cluster(cluster, problem, boundary) if is_narrow else None
    if not _is_simple(cluster, problem):  # Most repeated values are rational, and one of these.
        midpoint = (low + high) / 2
        for d in 1, denominator:
            if narrowed := _narrow_cluster(cluster, problem, Fraction(round(midpoint * d), d)):
                return narrowed
    return cluster


def _narrow_cluster(cluster: Cluster, problem: Eigenproblem, x: Fraction) -> Cluster | None:
    """Return the cluster with the interval [x, x], if all its eigenvalues equal x."""
    if cluster.low <= x <= cluster.high and problem.compute_multiplicity(x) == len(cluster.vectors):
        return replace(cluster, low=x, high=x)
    return None


def _has_one_value_per_cluster(clusters: list[Cluster], problem: Eigenproblem, bits: int) -> bool:
    """Return True if the eigenvalues within each cluster are proved to be equal."""
    if all(_is_simple(cluster, problem) or cluster.low == cluster.high for cluster in clusters):
        return True
    return bits >= CHARPOLY_FALLBACK_BITS and problem.max_distinct_count <= len(clusters)


def _complete_basis(
    known: BoundedVectors, problem: Eigenproblem, size: int, min_count: int, bits: int
) -> BoundedVectors:
    """Extend the known vectors of `size` entries to max(min_count, problem.order) vectors."""
    count = max(min_count, problem.order)
    missing_count = count - len(known.vectors)
    if not missing_count:
        return known
    complement = _pair_vectors(guess_complement(known.vectors, size, count, bits), problem, bits)
    if list(map(len, complement)) != [size] * missing_count:
        return BoundedVectors([], Fraction(1))  # This error exceeds every tolerance.
    error = bound_complement_error(known, complement, bits)
    return BoundedVectors(known.vectors + complement, max(known.error, error))


def _assemble_proof(
    b: Approximation, clusters: list[Cluster], right: BoundedVectors, bits: int
) -> Proof:
    bounds = [(cluster.low, cluster.high) for cluster in clusters for _ in cluster.vectors]
    multiplicities = [len(cluster.vectors) for cluster in clusters for _ in cluster.vectors]
    vectors = [x for cluster in clusters for x in cluster.vectors]
    error = max(right.error, *(cluster.error for cluster in clusters))
    return Proof(b, bounds, multiplicities, vectors, right.vectors, error, bits)
