from fractions import Fraction
from itertools import combinations
from math import dist, hypot, sumprod
from random import Random

import mpmath
import pytest
from pytest import approx

from refpca.core.containers import Container
from refpca.decomposition.mixtures import unmixing
from refpca.decomposition.mixtures.unmixing import unmix_samples
from refpca.oracle.generators import multiply_reproducibly, scale_matrix
from tests.mixture_data import END_MEMBERS, generate_mixtures
from validation.metrics import compute_max_difference


@mpmath.workdps(80)
def unmix_by_enumeration(sample, members):
    """Project the sample on every face of the simplex, and keep the nearest feasible result."""
    candidates = []
    for size in range(1, len(members) + 1):
        for first, *others in combinations(range(len(members)), size):
            origin = mpmath.matrix(members[first])
            residual = mpmath.matrix(sample) - origin
            weights = []
            if others:
                edges = mpmath.matrix([list(mpmath.matrix(members[k]) - origin) for k in others])
                weights = mpmath.lu_solve(edges * edges.T, edges * residual)
                residual -= edges.T * weights
            proportions = dict(zip([first, *others], [1 - sum(weights), *weights]))
            if min(proportions.values()) >= 0:
                row = [float(proportions.get(k, 0)) for k in range(len(members))]
                candidates.append((mpmath.norm(residual), row))
    distance, row = min(candidates)
    return row, float(distance)


@pytest.mark.parametrize(("count", "width"), [(1, 2), (2, 1), (3, 2), (3, 6), (4, 3), (5, 5)])
@pytest.mark.parametrize("spread", [0.3, 3])
def test_proportions_are_the_correctly_rounded_optimum(count, width, spread):
    random = Random(count + width)
    members = [[random.gauss() for _ in range(width)] for _ in range(count)]
    samples = [[random.gauss(0, spread) for _ in range(width)] for _ in range(8)]
    result = unmix_samples(samples, members)
    proportions, distances = zip(*[unmix_by_enumeration(sample, members) for sample in samples])
    assert result.proportions == list(proportions)
    assert result.distances == approx(distances, rel=1e-15, abs=1e-70)
    assert result.misfit == approx(hypot(*distances))


def test_nearly_parallel_end_members_lose_no_digit():
    members = [[1e8, 1e8, 1e8], [1e8 + 1, 1e8, 1e8], [1e8 + 2, 1e8 + 1e-6, 1e8]]
    sample = [1e8 + 1, 1e8 + 2e-7, 1e8 + 5]
    assert unmix_samples([sample], members).proportions == [
        unmix_by_enumeration(sample, members)[0]
    ]


def test_true_mixtures_are_recovered_at_any_scale():
    proportions, samples = generate_mixtures()
    result = unmix_samples(samples, END_MEMBERS)
    assert compute_max_difference(result.proportions, proportions) < 1e-15
    for scale in 2.0**-1000, 2.0**1000:
        scaled = unmix_samples(scale_matrix(samples, scale), scale_matrix(END_MEMBERS, scale))
        assert scaled.proportions == result.proportions


def test_sample_outside_is_projected_and_not_clipped():
    members = [[0, 0], [10, 0], [0, 1]]
    result = unmix_samples([[4, -3], [Fraction(-1, 3), 9]], members)
    assert result.proportions == [[0.6, 0.4, 0], [0, 0, 1]]
    assert result.distances == approx([3, dist([-1 / 3, 9], [0, 1])])


def test_many_end_members_satisfy_the_optimality_conditions():
    random = Random(0)
    members = [[random.randint(-9, 9) for _ in range(11)] for _ in range(12)]
    samples = [[random.randint(-9, 9) for _ in range(11)] for _ in range(30)]
    mixtures = multiply_reproducibly(unmix_samples(samples, members).proportions, members)
    for sample, mixture in zip(samples, mixtures):
        for member in members:  # No move towards a vertex may approach the sample.
            assert sum((s - m) * (e - m) for s, m, e in zip(sample, mixture, member)) < 1e-12


def test_labeled_columns_are_matched_by_name():
    members = Container([[4, 0], [0, 4]], (), (["sand", "mud"], "ab"))
    result = unmix_samples(Container([[1, 3]], (), (None, "ba")), members)
    assert result.proportions == [[0.75, 0.25]]
    assert "sand" in repr(result)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ([[1, 2], [1, 2]], "affinely dependent"),
        ([[0.1, 0.3], [0.2, 0.6], [0.3, 0.9]], "affinely dependent"),
        ([[0, 0], [0, 1], [1, 0], [1, 1]], "affinely dependent"),
        ([[1, 2, 3]], "2 columns, not 3"),
        ([[1, float("nan")]], "end_members, row 0, column 1"),
        ([[1, 2]] * 51, "the limit is 50"),
    ],
)
def test_invalid_end_members_raise_value_error(members, message):
    with pytest.raises(ValueError, match=message):
        unmix_samples([[1, 1]], members)


@pytest.mark.parametrize("support_size", [3, 50])
def test_fifty_end_members_need_one_exact_elimination(support_size, monkeypatch):
    generator = Random(0)
    members = [[generator.randrange(1000) for _ in range(60)] for _ in range(50)]
    weights = [generator.randint(1, 9) * (i < support_size) for i in range(50)]
    sample = [Fraction(sumprod(weights, column), sum(weights)) for column in zip(*members)]
    calls = []
    eliminate = unmixing._eliminate_symmetric
    monkeypatch.setattr(unmixing, "_eliminate_symmetric", lambda a: calls.append(a) or eliminate(a))
    assert unmix_samples([sample], members).proportions == [[w / sum(weights) for w in weights]]
    assert len(calls) == 1


def test_a_rounded_sample_on_a_face_needs_one_exact_elimination(monkeypatch):
    generator = Random(0)
    members = [[generator.random() for _ in range(60)] for _ in range(50)]
    expected = [1 / 40] * 40 + [0] * 10
    sample = [sumprod(expected, column) for column in zip(*members)]
    calls = []
    eliminate = unmixing._eliminate_symmetric
    monkeypatch.setattr(unmixing, "_eliminate_symmetric", lambda a: calls.append(a) or eliminate(a))
    assert unmix_samples([sample], members).proportions[0] == pytest.approx(expected, abs=1e-14)
    assert len(calls) == 1
