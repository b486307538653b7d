"""Probabilistic PCA: the normal distribution that a fitted model implies.

A sample is the mean, plus k components v with variances λ, plus noise of variance σ² in each of
the other p - k directions (Tipping and Bishop, "Probabilistic principal component analysis", 1999):

    C = σ² I + Σ (λ - σ²) v vᵀ

C has the eigenvalues λ and σ², so its inverse and its determinant need no factorization. Everything
here is in the model's standardized units, and does not depend on a rotation or on whitening.
"""

from math import inf, lgamma, log, pi, sqrt, sumprod

from ...core.conversion import convert_table
from ...core.errors import DataError
from ...core.floats import EPS, check_overflow
from ...core.limits import check_matrix_order
from ...core.types import Matrix, TableLike, Vector
from ...stats.sums import build_symmetric_matrix
from ..model import PCAModel

# Between equal eigenvalues the likelihood is flat, and Laplace's method would give an infinite
# width √(2π / curvature). This curvature gives the width π, which is the whole range of the angle.
FLAT_CURVATURE = 2 / pi
RESIDUAL_TOLERANCE = 100  # A squared residual of up to 10 rounding errors counts as 0.


def estimate_noise_variance(model: PCAModel) -> float:
    """Return σ², the mean variance of the components that were not kept, or 0 if there are none.

    As in scikit-learn, the mean is over min(n, p) - k values. Tipping and Bishop divide by p - k,
    which differs only if n < p.
    """
    discarded_ratios = model.spectrum_[model.n_components_ :]
    if not discarded_ratios:
        return 0.0
    deviations = model.standardization.deviations
    return sumprod(deviations, deviations) * sum(discarded_ratios) / len(discarded_ratios)


def compute_covariance(model: PCAModel) -> Matrix:
    """Return the p x p matrix C."""
    variances = model.principal_axes.variances
    return _assemble_matrix(model, variances, estimate_noise_variance(model))


def compute_precision(model: PCAModel) -> Matrix:
    """Return the p x p inverse of C. Raise ValueError if C is singular."""
    if is_singular(model):
        rank = len(model.get_measurable_basis())
        reason = f"the covariance matrix is singular: n_components must be below the rank, {rank}"
        raise DataError("", reason)
    noise_variance = estimate_noise_variance(model)
    inverse_variances = [1 / s / s for s in model.principal_axes.deviations]
    return _assemble_matrix(model, inverse_variances, 1 / noise_variance if noise_variance else 0.0)


def compute_log_likelihoods(model: PCAModel, rows: TableLike) -> Vector:
    """Return the log density of each of n x p rows. Raise ValueError for invalid rows.

    It is -(log det 2πC + zᵀ C⁻¹ z) / 2, where the last term is T² + residual² / σ². If C is
    singular, the density is that within the subspace of the data, and -inf outside it.
    """
    p, k = model.n_features_in_, model.n_components_
    table = convert_table(rows, width=p, labels=model.standardization.labels)
    pairs = zip(model.hotelling_t2(table.rows), model.reconstruction_error(table.rows))
    log_determinant = sum([log(2 * pi) + 2 * log(s) for s in model.measurable_deviations if s])
    if is_singular(model):
        errors = model.standardization.estimate_rounding_errors()
        tolerance = RESIDUAL_TOLERANCE * sumprod(errors, errors)  # It grows with a row's distance.
        distances = [t2 if residual <= tolerance * (1 + t2) else inf for t2, residual in pairs]
    elif k < p:
        noise_variance = estimate_noise_variance(model)
        log_determinant += (p - k) * log(2 * pi * noise_variance)
        distances = [t2 + residual / noise_variance for t2, residual in pairs]
    else:
        distances = [t2 for t2, _ in pairs]
    return [-(log_determinant + distance) / 2 for distance in distances]


def is_singular(model: PCAModel) -> bool:
    """Return whether σ², or the variance of a component, is no more than rounding errors."""
    basis = model.get_measurable_basis()
    noise_dimension = model.n_features_in_ - model.n_components_
    rounding_variance = 0.0  # Of the variables' rounding errors, the part outside the components.
    for j, error in enumerate(model.standardization.estimate_rounding_errors()):
        rounding_variance += error * error * max(0.0, 1 - sum([v[j] * v[j] for v in basis]))
    has_noise = noise_dimension * estimate_noise_variance(model) > rounding_variance
    return len(basis) < model.n_components_ or (noise_dimension > 0 and not has_noise)


def select_count_by_evidence(model: PCAModel) -> int:
    """Return the k from 1 to p - 1 that makes the data most probable, given a model of all p.

    Data that span only r < p dimensions have no noise beyond them, and give r.

    Raises:
        ValueError: if there are fewer samples than variables.
    """
    p, n = model.n_features_in_, model.n_samples_ or 0
    if n < p or model.n_components_ < p:
        raise DataError("", f"Minka's estimate needs at least as many samples as variables ({p})")
    rank = len(model.get_measurable_basis())
    if rank < p or p == 1:
        return max(rank, 1)
    return max(range(1, p), key=lambda k: compute_log_evidence(model.spectrum_, k, n))


def compute_log_evidence(variances: Vector, k: int, n: float) -> float:
    """Return log P(data | k components), up to a constant, from all p variances of n samples.

    This is Laplace's approximation, from Minka, "Automatic choice of dimensionality for PCA"
    (2000): the prior density of the k directions, times the maximum likelihood, times the width of
    that maximum along each parameter. A common factor in the variances changes only the constant.
    """
    p = len(variances)
    noise_variance = sum(variances[k:]) / (p - k)
    fitted = variances[:k] + [noise_variance] * (p - k)  # The eigenvalues of C.

    # Direction i is uniform on a unit sphere in the p - i dimensions that the earlier ones leave.
    log_prior = -sum([_compute_log_sphere_area(p - i) for i in range(k)])
    log_likelihood = -n / 2 * sum(map(log, fitted))
    log_volume = k / 2 * log(2 * pi / n)  # The widths along the k variances.
    for i in range(k):
        for j in range(i + 1, p):  # The width along the angle between the directions i and j.
            relative_gap = (variances[i] - variances[j]) / variances[i]
            curvature = FLAT_CURVATURE
            if relative_gap > sqrt(EPS):
                curvature = n * relative_gap * (fitted[i] / fitted[j] - 1)
            log_volume += log(2 * pi / curvature) / 2
    return log_prior + log_likelihood + log_volume


def _compute_log_sphere_area(dimension: int) -> float:
    """Return log(2 π^(d/2) / Γ(d/2)), for the unit sphere in d dimensions."""
    return log(2) + dimension / 2 * log(pi) - lgamma(dimension / 2)


def _assemble_matrix(model: PCAModel, values: Vector, other_value: float) -> Matrix:
    """Return the matrix with these eigenvalues along the components, and one in all others."""
    p = model.n_features_in_
    check_matrix_order(p, p)
    components = model.principal_axes.components
    variables = [[v[j] for v in components] for j in range(p)]
    lower = []
    for i, variable in enumerate(variables):
        weighted = [x * (value - other_value) for x, value in zip(variable, values)]
        row = [sumprod(weighted, other) for other in variables[: i + 1]]
        row[i] += other_value
        lower.append(check_overflow(row))
    return build_symmetric_matrix(lambda i, j: lower[i][j], p)
