from math import isnan, sqrt
from random import Random

import pytest

from refpca import EOF, PCA, DataError, FactorAnalysis, run_bootstrap
from refpca.decomposition.resampling.draws import draw_counts
from refpca.rotation.driver import ROTATION_METHODS
from tests.factor_data import draw_factor_rows

ROWS = draw_factor_rows(0, 400, 3, 3)


def draw_rows(deviations, row_count=200, autocorrelation=0.0):
    gauss = Random(1).gauss
    rows = [[gauss(0, s) for s in deviations]]
    for _ in range(row_count - 1):
        rows.append([gauss(autocorrelation * x, s) for x, s in zip(rows[-1], deviations)])
    return rows


def get_numbers(bootstrap):
    return vars(bootstrap.loadings), vars(bootstrap.explained_variance), bootstrap.swap_rates


@pytest.mark.parametrize("rotation", ROTATION_METHODS)
@pytest.mark.parametrize("estimator", [PCA(3), FactorAnalysis(3)], ids=["pca", "factors"])
def test_factors_of_similar_size_are_matched_in_order_and_sign(estimator, rotation):
    bootstrap = run_bootstrap(estimator, ROWS, 15, rotation)
    loadings = bootstrap.loadings
    expected = type(estimator)(3).fit(ROWS).rotated(method=rotation).loadings_
    assert loadings.estimate == expected
    assert bootstrap.swap_rates == [0, 0, 0]
    for factor in zip(loadings.low, expected, loadings.high):  # A mismatch would span over 0.5.
        assert all(x - 0.25 < low < high < x + 0.25 for low, x, high in zip(*factor))


@pytest.mark.parametrize(("count", "expected"), [(4, [1, 2]), (2, [1])])
def test_tied_components_are_unstable_even_if_one_is_not_kept(count, expected):
    bootstrap = run_bootstrap(PCA(count), draw_rows([5, 2, 2, 0.5]), 60)
    assert bootstrap.unstable_components == expected
    assert "No intervals for PC2" in repr(bootstrap)


def test_the_width_of_a_variance_follows_normal_theory():
    variances = run_bootstrap(PCA(1), draw_rows([3, 1], 1000), 300, None, 0.9).explained_variance
    expected = 2 * 1.645 * sqrt(2 / 1000) * 9
    assert variances.high[0] - variances.low[0] == pytest.approx(expected, rel=0.2)


def test_large_weights_count_as_rows():
    rows = draw_rows([3, 1], 500)
    variances = run_bootstrap(PCA(1), rows, 100, sample_weight=[10**6] * 500).explained_variance
    relative_width = (variances.high[0] - variances.low[0]) / variances.estimate[0]
    assert relative_width == pytest.approx(2 * 1.96 * sqrt(2 / 5e8), rel=0.3)


@pytest.mark.parametrize("estimator", [PCA(2), EOF(2), FactorAnalysis(3)], ids=type)
def test_the_jobs_change_no_bit_and_the_estimator_stays_unfitted(estimator):
    expected = get_numbers(run_bootstrap(estimator, ROWS, 6, "oblimin"))
    assert get_numbers(run_bootstrap(estimator, iter(ROWS), 6, "oblimin", n_jobs=2)) == expected
    assert get_numbers(run_bootstrap(estimator, ROWS, 6, "oblimin", seed=1)) != expected
    assert "not yet fitted" in repr(estimator)


def test_only_persistent_frames_are_drawn_in_blocks():
    assert run_bootstrap(EOF(1), draw_rows([3, 1]), 2).block_length == 1
    frames = draw_rows([3, 1], 400, 0.85)
    widths = []
    for block_length in None, 1:
        variances = run_bootstrap(EOF(1), frames, 100, block_length=block_length).explained_variance
        widths.append(variances.high[0] - variances.low[0])
    assert widths[0] > 1.7 * widths[1]  # In theory √((1 + ρ²) / (1 - ρ²)) = 2.5.


@pytest.mark.parametrize(("weights", "block_length"), [([1] * 10, 3), ([1, 6, 2, 1], 1)])
def test_each_row_is_drawn_in_proportion_to_its_weight(weights, block_length):
    generator = Random(0)
    draws = [draw_counts(generator, weights, block_length) for _ in range(2000)]
    assert set(map(sum, draws)) == {10}
    assert [sum(counts) / 2000 for counts in zip(*draws)] == pytest.approx(weights, abs=0.1)


def test_the_loadings_of_eofs_are_frames_with_their_mask():
    frames = [[[a, None], [b, c]] for a, b, c in draw_rows([5, 2, 1], 50)]
    ((first, masked), _) = run_bootstrap(EOF(1), frames, 20).loadings.low[0]
    assert isnan(masked)
    assert 3 < first < 5


def test_a_constant_column_changes_no_rotated_interval():
    expected = run_bootstrap(PCA(3, scale=True), ROWS, 4, "varimax").loadings.low
    rows = [[7, *row] for row in ROWS]
    actual = run_bootstrap(PCA(3, scale=True), rows, 4, "varimax").loadings.low
    assert actual == [pytest.approx([0, *factor], abs=1e-7) for factor in expected]


def test_components_past_a_resamples_rank_are_unstable():
    bootstrap = run_bootstrap(PCA(), draw_rows([9] + [1] * 19, 8), 10)
    assert bootstrap.unstable_components == list(range(1, 8))
    assert bootstrap.explained_variance.low[-1] == 0


def test_a_few_failed_resamples_are_reported_and_many_are_an_error():
    def add_rare_column(count):  # It is constant in a share exp(-count) of the resamples.
        return [[*row[:3], float(i < count)] for i, row in enumerate(ROWS[:60])]

    bootstrap = run_bootstrap(FactorAnalysis(1), add_rare_column(4), 150)
    assert bootstrap.n_failed > 0
    assert f"Left out: {bootstrap.n_failed} resample" in repr(bootstrap)
    with pytest.raises(DataError, match=r"of 20 resamples have no fit.*constant variable"):
        run_bootstrap(FactorAnalysis(1), add_rare_column(1), 20)


def test_too_few_resamples_are_reported():
    assert "needs at least 40 resamples" in repr(run_bootstrap(PCA(1), ROWS, 20))
    assert "too narrow" in repr(run_bootstrap(PCA(1), ROWS[:4], 20, confidence=1 - 1e-9))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": "PCA"}, "estimator must be"),
        ({"n_resamples": 1}, "n_resamples"),
        ({"rotation": "none"}, "rotation"),
        ({"confidence": 95}, "confidence"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"block_length": 101}, "block_length must be at most 100"),
        ({"block_length": 2, "sample_weight": [2] * 400}, "1 for weighted rows"),
        ({"sample_weight": [1.5] * 400}, "weights must be integers; got 1.5"),
        ({"estimator": EOF(1), "sample_weight": [1] * 400}, "None for an EOF"),
        ({"rows": ROWS[:3]}, "at least 4 rows; got 3"),
        ({"rows": [[t, 2 * t] for t in range(9)], "rotation": "varimax"}, "at most 1, the rank"),
        ({"rows": draw_rows([1] * 101, 9), "n_resamples": 10**6}, "resampled loadings"),
    ],
)
def test_invalid_input_raises_value_error(options, message):
    with pytest.raises(ValueError, match=message):
        run_bootstrap(**{"estimator": PCA(2), "rows": ROWS} | options)
