import mpmath
import pytest
from pytest import approx

from refpca.stats.noncentral import compute_noncentral_survival, find_noncentrality


def compute_expected_survival(x, df, noncentrality):
    """Return the Poisson mixture, with each term from mpmath."""
    mean = mpmath.mpf(noncentrality) / 2
    return float(
        sum(
            mpmath.exp(-mean) * mean**j / mpmath.factorial(j)
            * mpmath.gammainc(df / 2 + j, x / 2, regularized=True)
            for j in range(int(2 * mean) + 60)
        )
    )  # fmt: skip


@pytest.mark.parametrize("df, noncentrality", [(1, 0), (1, 0.3), (4, 8), (186, 40), (9, 400)])
@pytest.mark.parametrize("ratio", [0, 0.2, 0.9, 1.1, 3])
def test_survival_matches_mpmath(df, noncentrality, ratio):
    x = ratio * (df + noncentrality)
    expected = compute_expected_survival(x, df, noncentrality)
    assert compute_noncentral_survival(x, df, noncentrality) == approx(expected, abs=1e-12)


@pytest.mark.parametrize("root", [30, 316, 317, 1e4, 1e7])
@pytest.mark.parametrize("p", [0.05, 0.95])
def test_noncentrality_at_one_degree_of_freedom_matches_the_normal_quantile(root, p):
    expected_root = root + float(mpmath.sqrt(2) * mpmath.erfinv(2 * p - 1))
    assert find_noncentrality(root**2, 1, p) ** 0.5 == approx(expected_root, abs=1e-5, rel=0)


def test_noncentrality_is_zero_for_a_statistic_below_the_central_quantile():
    assert find_noncentrality(3.84, 1, 0.05) == find_noncentrality(0, 5, 0.95) == 0
    assert find_noncentrality(3.85, 1, 0.05) > 0
