from math import log, sqrt

import mpmath
import pytest
from pytest import approx

import refpca
from refpca import FactorAnalysis
from tests.factor_data import draw_factor_rows

ROWS = draw_factor_rows(seed=1)
CORRELATION = refpca.correlation_matrix(ROWS)
NAMES = "rmsea_", "rmsea_interval_", "tli_", "bic_", "rmsr_", "residual_correlations_"


def list_undefined_names(model):
    return [name for name in NAMES if getattr(model, name) is None]


def test_indices_match_their_definitions():
    model = FactorAnalysis(2).fit(ROWS)
    observed, loadings = mpmath.matrix(CORRELATION), mpmath.matrix(model.loadings_)
    fitted = loadings.T * loadings + mpmath.diag(model.uniquenesses_)
    chi_square = (149 - 29 / 6 - 4 / 3) * log(mpmath.det(fitted) / mpmath.det(observed))
    null_ratio = -(149 - 29 / 6) * log(mpmath.det(observed)) / 66
    assert model.rmsea_ == approx(sqrt((chi_square - 43) / 43 / 149))
    assert model.rmsea_interval_[0] < model.rmsea_ < model.rmsea_interval_[1]
    assert model.tli_ == approx((null_ratio - chi_square / 43) / (null_ratio - 1))
    assert model.bic_ == approx(chi_square - 43 * log(150))
    assert mpmath.norm(observed - fitted - mpmath.matrix(model.residual_correlations_)) < 1e-10
    assert model.rmsr_ == approx(float(mpmath.norm(observed - fitted)) / sqrt(132))


@pytest.mark.parametrize("method", ["maximum_likelihood", "principal_axis"])
def test_rotated_and_loaded_model_has_the_same_indices(method, tmp_path):
    analysis = FactorAnalysis(2, method).fit(ROWS)
    refpca.save(analysis.rotated(method="oblimin"), tmp_path / "model.json")
    loaded = refpca.load(tmp_path / "model.json")
    for name in NAMES:
        assert getattr(loaded, name) == getattr(analysis, name)


def test_undefined_indices_are_none():
    for model in (
        FactorAnalysis(2, "principal_axis").fit(ROWS),
        FactorAnalysis(2).fit_covariance(CORRELATION),
    ):
        assert list_undefined_names(model) == ["rmsea_", "rmsea_interval_", "tli_", "bic_"]
    saturated = FactorAnalysis(1).fit([row[:3] for row in ROWS])
    assert list_undefined_names(saturated) == ["rmsea_", "rmsea_interval_", "tli_"]
    assert "\nBIC = 0.000, RMSR = 0.000.\n" in saturated.summary().text()


def test_perfect_fit_of_chance_correlations_has_zero_rmsea_and_no_tli():
    matrix = [[1 if i == j else 0.05 for j in range(5)] for i in range(5)]
    model = FactorAnalysis(1).fit_covariance(matrix, n_samples=50)
    assert (model.rmsea_, model.rmsea_interval_, model.tli_) == (0, (0, 0), None)


def test_interval_shrinks_to_the_population_rmsea_for_a_huge_sample():
    model = FactorAnalysis(2).fit_covariance(CORRELATION, n_samples=10**15)
    assert model.rmsea_interval_ == approx([sqrt(model.objective_ / 43)] * 2)
