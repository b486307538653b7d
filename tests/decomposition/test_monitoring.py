from math import fsum
from random import Random

import mpmath
import pytest
from pytest import approx

import refpca
from refpca import PCA
from validation.monitoring import (
    draw_gaussian_rows,
    draw_pattern,
    draw_signals,
    measure_false_alarm_rates,
)

ROWS = draw_gaussian_rows([9, 4, 1, 0.5, 0.1], 50, Random(0))


def test_the_t2_limit_is_that_of_a_new_sample():
    assert PCA(3).fit(ROWS).compute_control_limits(0.05).hotelling_t2 == approx(8.940109, abs=1e-6)


def test_a_known_covariance_gives_chi_square_limits():
    matrix = [[9, 0, 0, 0], [0, 4, 0, 0], [0, 0, 0.5, 0], [0, 0, 0, 0.5]]
    limits = PCA(2).fit_covariance(matrix, [0] * 4).compute_control_limits(0.01)
    quantile = -2 * mpmath.log(0.01)  # Of χ² with 2 degrees of freedom.
    assert (limits.hotelling_t2, limits.reconstruction_error) == approx((quantile, quantile / 2))


@pytest.mark.parametrize("variances", [[100, 50, 5, 0.1, 0.1, 0.1], [100, 50, 1, 1, 1, 1]])
def test_one_percent_limits_are_calibrated(variances):
    for rate in measure_false_alarm_rates(variances, 2, 500, model_count=12, test_count=2500):
        assert 0.007 < rate < 0.013


@pytest.mark.parametrize("options", [{}, {"scale": True}, {"whiten": True}, {"ddof": 0}])
def test_rotated_and_loaded_models_have_the_same_limits(options, working_directory):
    pca = PCA(2, **options).fit(ROWS)
    refpca.save(pca.rotated(method="promax"), "model.json")
    for rate in 0.01, 0.05:
        expected = vars(pca.compute_control_limits(rate))
        assert vars(pca.rotated().compute_control_limits(rate)) == expected
        assert vars(refpca.load("model.json").compute_control_limits(rate)) == expected


def test_the_divisor_changes_no_alarm():
    ratios = []
    for ddof in 0, 1:
        pca = PCA(2, ddof=ddof).fit(ROWS)
        limits = pca.compute_control_limits()
        ratios.append(
            [pca.hotelling_t2(ROWS)[0] / limits.hotelling_t2, limits.reconstruction_error]
        )
    assert ratios[0] == approx(ratios[1], rel=1e-12)


@pytest.mark.parametrize("offset", [0, 1e6 + 0.1])
@pytest.mark.parametrize("scale", [False, True])
def test_without_residual_variance_the_limit_allows_only_rounding(offset, scale):
    pairs = draw_gaussian_rows([4, 1], 2000, Random(1))
    rows = [[a + offset, b, a + offset + b, 5] for a, b in pairs]
    pca = PCA(scale=scale).fit(rows[:100])
    limit = pca.compute_control_limits().reconstruction_error
    assert max(pca.reconstruction_error(rows)) < limit < (1e-12 + 1e-14 * offset) ** 2


@pytest.mark.parametrize("method", [None, "oblimin"])
def test_contributions_add_up_and_name_the_faulty_variable(method):
    pca = PCA(2, scale=True).fit(ROWS)
    model = pca.rotated(method=method) if method else pca
    contributions = model.compute_contributions(ROWS)
    assert list(map(fsum, contributions.hotelling_t2)) == approx(model.hotelling_t2(ROWS))
    assert list(map(fsum, contributions.reconstruction_error)) == approx(
        model.reconstruction_error(ROWS)
    )
    (parts,) = PCA(2).fit(ROWS).compute_contributions([[0, 0, 0, 9, 0]]).reconstruction_error
    assert parts.index(max(parts)) == 3


@pytest.mark.parametrize("rate", [0, 1, -0.1, 5, "0.01", float("nan")])
def test_an_invalid_rate_raises(rate):
    with pytest.raises(ValueError, match="false_alarm_rate"):
        PCA(2).fit(ROWS).compute_control_limits(rate)


def test_too_few_rows_give_no_limits_but_can_be_saved(working_directory):
    pca = PCA(2).fit(ROWS[:4])
    refpca.save(pca, "model.json")
    with pytest.raises(ValueError, match="fit more rows"):
        refpca.load("model.json").compute_control_limits()


def fit_in_batches(pca, rows):
    for row in rows:
        pca.partial_fit([row])
    return pca


@pytest.mark.parametrize("fit", [PCA.fit, fit_in_batches])
@pytest.mark.parametrize("options", [{}, {"scale": True}, {"center": False}])
@pytest.mark.parametrize("shape", [(1030, 5), (40, 50)])
def test_only_strongly_autocorrelated_rows_are_refused(working_directory, fit, options, shape):
    def save_model(rho):
        rows = draw_signals(Random(0), shape[0], draw_pattern(Random(1), shape[1]), rho)
        rows = [[x + 100 for x in row] for row in rows]
        refpca.save(fit(PCA(2, **options), rows).rotated(), "model.json")

    save_model(0.4)
    assert refpca.load("model.json").compute_control_limits().hotelling_t2 > 0
    save_model(0.99)
    with pytest.raises(refpca.DataError, match=r"correlated.*refpca\.Monitor"):
        refpca.load("model.json").compute_control_limits()


def test_a_matrix_without_means_is_refused():
    with pytest.raises(refpca.DataError, match=r"means.*refpca\.Monitor"):
        PCA(2).fit_covariance(refpca.covariance_matrix(ROWS)).compute_control_limits()


def test_components_of_noise_do_not_inflate_the_limit_of_a_wide_table():
    rates = []
    for seed in range(4):
        rows = draw_signals(Random(seed), 550, draw_pattern(Random(seed), 200))
        pca = PCA(10).fit(rows[:50])
        limit = pca.compute_control_limits(0.05).reconstruction_error
        rates.append(sum(x > limit for x in pca.reconstruction_error(rows[50:])) / 500)
    assert 0.02 < fsum(rates) / 4 < 0.08
