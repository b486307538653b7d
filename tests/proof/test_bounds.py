"""The trusted bounds, given candidates that are wrong."""

from fractions import Fraction
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refpca import ConvergenceError, oracle
from refpca.proof import candidates, refinement
from refpca.proof.bounds import Approximation, Group, enclose_eigenvalues
from tests.strategies import draw_symmetric_matrix
from validation import reference

BITS = 80
ONE = 1 << BITS
MATRIX = [[4, 1, 0], [1, 3, 1], [0, 1, -2]]


def make_accurate_groups(a):
    return [
        Group(int(value * ONE), [[int(t * ONE) for t in vector]])
        for value, vector in zip(*reference.compute_eigenpairs(a))
    ]


def scale_group(group, divisor):
    return Group(group.value, [[t // divisor for t in x] for x in group.vectors])


def limit_candidates(monkeypatch, corrupt_group=lambda group, bits: group):
    """Make the search stop after four candidates, with each group passed to `corrupt_group`."""

    def generate_candidates(approximate_matrix):
        for groups, bits in islice(candidates.generate_candidates(approximate_matrix), 4):
            yield [corrupt_group(group, bits) for group in groups], bits

    monkeypatch.setattr(refinement, "generate_candidates", generate_candidates)


def test_accurate_candidates_give_tight_bounds():
    clusters = enclose_eigenvalues(Approximation(MATRIX, 1), make_accurate_groups(MATRIX), BITS)
    for cluster, value in zip(clusters, reference.compute_eigenvalues(MATRIX), strict=True):
        assert cluster.low <= value <= cluster.high < cluster.low + Fraction(1, 2**70)
        assert cluster.error < 2**-70


def test_bounds_allow_for_the_error_of_the_approximation():
    scale = 10**6
    approximate = [
        [scale * x + (i == j) for j, x in enumerate(row)] for i, row in enumerate(MATRIX)
    ]
    b = Approximation(approximate, scale, error=1)
    clusters = enclose_eigenvalues(b, make_accurate_groups(approximate), BITS)
    for cluster, value in zip(clusters, reference.compute_eigenvalues(MATRIX), strict=True):
        assert cluster.low <= value <= cluster.high


CORRUPTIONS = {
    "missing vector": lambda a, b, c: [a, b],
    "repeated group": lambda a, b, c: [a, b, b],
    "ascending order": lambda a, b, c: [c, b, a],
    "repeated vector": lambda a, b, c: [Group(a.value, a.vectors * 2), c],
    "swapped vectors": lambda a, b, c: [Group(a.value, b.vectors), Group(b.value, a.vectors), c],
    "zero vectors": lambda *groups: [Group(group.value, [[0, 0, 0]]) for group in groups],
    "short vectors": lambda *groups: [scale_group(group, 1000) for group in groups],
    "empty group": lambda *groups: [Group(9 * ONE, []), *groups],
}


@pytest.mark.parametrize("corruption", CORRUPTIONS)
def test_wrong_candidates_are_rejected(corruption):
    groups = CORRUPTIONS[corruption](*make_accurate_groups(MATRIX))
    assert enclose_eigenvalues(Approximation(MATRIX, 1), groups, BITS) == []


@given(
    draw_symmetric_matrix(st.integers(-9, 9), 4), st.integers(0, BITS), st.randoms(), st.booleans()
)
def test_accepted_bounds_are_true(a, noise_bits, random, merge_groups):
    def add_noise(n):
        return n + random.randint(-(1 << noise_bits), 1 << noise_bits)

    groups = [
        Group(add_noise(group.value), [list(map(add_noise, group.vectors[0]))])
        for group in make_accurate_groups(a)
    ]
    if merge_groups and len(a) > 1:
        groups[:2] = [Group(groups[0].value, groups[0].vectors + groups[1].vectors)]
    values, vectors = reference.compute_eigenpairs(a)
    tolerance = Fraction(1, 10**50)  # Of the reference.
    for cluster in enclose_eigenvalues(Approximation(a, 1), groups, BITS):
        low, high = cluster.low - tolerance, cluster.high + tolerance
        basis = [vector for value, vector in zip(values, vectors) if low <= value <= high]
        assert len(basis) == len(cluster.vectors)
        for x in cluster.vectors:
            vector = [Fraction(t, ONE) for t in x]
            distance = reference.compute_subspace_error([vector], [0] * len(basis), basis, 0)
            assert distance <= cluster.error + tolerance


def test_inaccurate_candidates_raise_convergence_error(monkeypatch):
    limit_candidates(monkeypatch, lambda g, bits: Group(g.value + (1 << bits - 40), g.vectors))
    with pytest.raises(ConvergenceError):
        oracle.eigen(MATRIX)


@pytest.mark.parametrize(
    "make_complement",
    [lambda known: [], lambda known: known, lambda known: [[0, 0]], lambda known: [[0, 0, 1]]],
    ids=["missing", "not orthogonal", "zero", "wrong length"],
)
def test_wrong_complement_raises_convergence_error(monkeypatch, make_complement):
    limit_candidates(monkeypatch)
    assert len(oracle.svd([[3, 4]], full=True).vt) == 2
    monkeypatch.setattr(refinement, "guess_complement", lambda known, *_: make_complement(known))
    with pytest.raises(ConvergenceError):
        oracle.svd([[3, 4]], full=True)
