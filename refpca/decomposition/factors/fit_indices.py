"""How well k factors reproduce the correlations of p variables: the χ² test, and the indices.

With enough samples, the test rejects every model. The indices measure the size of the misfit.
"""

from math import hypot, sqrt, sumprod

from ...core.types import Matrix
from ...stats.noncentral import find_noncentrality

RMSEA_CONFIDENCE = 0.9


def count_degrees_of_freedom(variable_count: int, factor_count: int) -> int:
    """Return the number of correlations less that of the loadings, which a rotation leaves free."""
    return ((variable_count - factor_count) ** 2 - variable_count - factor_count) // 2


def compute_chi_square(
    misfit: float, n_samples: float, variable_count: int, factor_count: int
) -> float:
    """Return the likelihood-ratio statistic, with Bartlett's correction for small samples."""
    return (n_samples - 1 - (2 * variable_count + 5) / 6 - 2 * factor_count / 3) * max(misfit, 0.0)


def compute_rmsea(noncentrality: float, df: int, n_samples: float) -> float:
    """Return the root mean square error of approximation. χ² - df estimates the noncentrality."""
    return sqrt(max(noncentrality, 0.0) / (df * (n_samples - 1)))


def compute_rmsea_interval(chi_square: float, df: int, n_samples: float) -> tuple[float, float]:
    """Return the two RMSEAs at which `chi_square` enters a tail of its distribution."""
    tail = (1 - RMSEA_CONFIDENCE) / 2
    low, high = (find_noncentrality(chi_square, df, p) for p in (tail, 1 - tail))
    return compute_rmsea(low, df, n_samples), compute_rmsea(high, df, n_samples)


def compute_tli(ratio: float, null_misfit: float, n_samples: float, p: int) -> float | None:
    """Return the Tucker-Lewis index: the share of the excess of χ²/df over 1 that factors remove.

    `ratio` is the model's χ²/df. The null model has no factors for the p variables. If it has no
    excess, the index is undefined.
    """
    null_ratio = compute_chi_square(null_misfit, n_samples, p, 0) / count_degrees_of_freedom(p, 0)
    return (null_ratio - ratio) / (null_ratio - 1) if null_ratio > 1 else None


def compute_residual_correlations(correlation: Matrix, loadings: Matrix) -> Matrix:
    """Return R - LᵀL for uncorrelated factors, with 0 on the diagonal."""
    variables = list(zip(*loadings))
    return [
        [0.0 if i == j else r - sumprod(variables[i], variables[j]) for j, r in enumerate(row)]
        for i, row in enumerate(correlation)
    ]


def compute_rmsr(residuals: Matrix) -> float:
    """Return the root mean square of the p (p - 1) / 2 residual correlations."""
    lower_triangle = [r for i, row in enumerate(residuals) for r in row[:i]]
    return hypot(*lower_triangle) / sqrt(len(lower_triangle))
