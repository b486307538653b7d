"""The noncentral χ² distribution: that of Σ (Zᵢ + μᵢ)², with the noncentrality λ = Σ μᵢ²."""

from math import cbrt, exp, lgamma, log, sqrt
from statistics import NormalDist

from .distributions import compute_chi_square_survival

MAX_SERIES_NONCENTRALITY = 1e5  # The series has about 13 √λ terms.
POISSON_DEVIATIONS = 9  # Terms further from the mean have less than 1e-17 of the weight.
BISECTION_STEPS = 60


def compute_noncentral_survival(x: float, df: float, noncentrality: float) -> float:
    """Return P(X > x) to about 1e-10, or to 1e-6 above MAX_SERIES_NONCENTRALITY.

    X is a central χ² with df + 2j degrees of freedom, where j is Poisson with the mean λ / 2.
    """
    if x <= 0:
        return 1.0
    if noncentrality > MAX_SERIES_NONCENTRALITY:
        return _approximate_survival(x, df, noncentrality)
    mean, z = noncentrality / 2, x / 2
    half_width = POISSON_DEVIATIONS * (sqrt(mean) + 2)
    first = max(int(mean - half_width), 0)
    a = df / 2 + first
    survival = compute_chi_square_survival(x, 2 * a)
    increment = exp(a * log(z) - z - lgamma(a + 1))  # What two more degrees of freedom add.
    weight, total_weight, total = 1.0, 0.0, 0.0
    for j in range(first + 1, int(mean + half_width)):
        total += weight * survival
        total_weight += weight
        weight *= mean / j
        survival += increment
        increment *= z / (df / 2 + j)
    return total / total_weight


def find_noncentrality(x: float, df: float, p: float) -> float:
    """Return the λ at which P(X > x) = p < 0.998, or 0 if that probability is higher for any λ."""
    low, high = 0.0, sqrt(x) + 3  # Bounds on √λ, since P(X > x) ≥ P(Z + √λ > √x).
    if compute_chi_square_survival(x, df) >= p:
        return 0.0
    for _ in range(BISECTION_STEPS):
        middle = (low + high) / 2
        if compute_noncentral_survival(x, df, middle**2) < p:
            low = middle
        else:
            high = middle
    return low**2


def _approximate_survival(x: float, df: float, noncentrality: float) -> float:
    """Match three moments with a shifted and scaled central χ², whose cube root is near normal."""
    mean, variance = df + noncentrality, 2 * (df + 2 * noncentrality)
    matched_df = (variance / 2) * (variance / 2 / (df + 3 * noncentrality)) ** 2
    ratio = 1 + (x - mean) * sqrt(2 / variance / matched_df)
    root_variance = 2 / (9 * matched_df)
    return 1 - NormalDist(1 - root_variance, sqrt(root_variance)).cdf(cbrt(ratio))
