from math import cos, pi, sqrt
from random import Random
from statistics import fmean, stdev

import pytest
from pytest import approx

import refpca
from refpca import EOF

FRAME_COUNT = 50


def generate_waves(variances, frequencies):
    """Return frames whose cells hold orthogonal waves."""
    return [
        [
            sqrt(variance) * cos(2 * pi * frequency * (t + 0.5) / FRAME_COUNT)
            for variance, frequency in zip(variances, frequencies)
        ]
        for t in range(FRAME_COUNT)
    ]


@pytest.mark.parametrize(
    "count, groups, interpretable_count",
    [(1, [], 1), (2, [[1, 2]], 1), (4, [[1, 2, 3]], 1), (5, [[1, 2, 3]], 2)],
)
def test_groups_include_the_first_discarded_pattern(count, groups, interpretable_count):
    # At 50 independent frames, neighbors need a ratio above 1.2 / 0.8.
    variances = [151, 100, 67, 50, 30] + [0.01 / 2**k for k in range(8)]
    eof = EOF(count).fit(generate_waves(variances, range(12, 25)))
    assert eof.n_effective_frames_ == [FRAME_COUNT] * count
    assert (eof.degenerate_groups_, eof.n_interpretable_) == (groups, interpretable_count)
    text = eof.summary().text()
    assert f"interpreted singly: {interpretable_count}." in text
    assert ("EOF2 and EOF3 (not kept)" in text) == (count == 2)
    assert ("separate EOF2 to EOF4." in text) == (count > 2)


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("frequency, groups", [(3, [[0, 1]]), (20, [])])
def test_two_slow_patterns_need_a_wider_gap(count, frequency, groups, tmp_path):
    eof = EOF(count).fit(generate_waves([3, 1], [2, frequency]))
    refpca.save(eof, tmp_path / "model.json")
    for model in eof, refpca.load(tmp_path / "model.json"):
        assert model.degenerate_groups_ == groups
        assert model.n_effective_frames_[0] < 2


def test_rotation_has_no_groups_and_keeps_those_of_the_unrotated_patterns():
    rotated = EOF(3).fit(generate_waves([9, 3, 1], [20, 2, 3])).rotated(n_components=2)
    assert rotated.degenerate_groups_ is rotated.n_interpretable_ is None
    assert rotated.unrotated_.degenerate_groups_ == [[1, 2]]


@pytest.mark.parametrize("rho", [0, 0.8])
def test_sampling_error_predicts_the_scatter_of_the_first_variance(rho):
    generator, fits = Random(0), []
    for _ in range(100):
        amplitude, frames = generator.gauss(), []
        for _ in range(200):
            amplitude = rho * amplitude + sqrt(1 - rho**2) * generator.gauss()
            frames.append([amplitude, generator.gauss(0, 0.1)])
        fits.append(EOF(1).fit(frames))
    scatter = stdev(eof.explained_variance_[0] for eof in fits)
    assert fmean(eof.sampling_errors_[0] for eof in fits) == approx(scatter, rel=0.2)
