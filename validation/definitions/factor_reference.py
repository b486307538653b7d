"""The definitions of a common-factor model and its diagnostics, from a correlation matrix."""

from functools import cache

import numpy as np
from scipy import optimize, stats

from .comparison import compare_results
from .rotations import OBLIQUE_METHODS, sort_factors

MIN_UNIQUENESS = {"maximum_likelihood": 0.005, "principal_axis": 0.0}
SIMULATION_COUNT = 2000
QUANTILE_RISK = 1e-5  # The probability that a correct threshold is outside its interval.


def compute_loadings(correlation, uniquenesses, k, method):
    """Return the sorted k x p loadings that fit best with the given uniquenesses."""
    scales = np.sqrt(uniquenesses) if method == "maximum_likelihood" else np.ones(len(correlation))
    values, vectors = np.linalg.eigh(
        (correlation - np.diag(uniquenesses)) / np.outer(scales, scales)
    )
    return sort_factors((vectors * np.sqrt(np.maximum(values, 0))).T[-k:] * scales)


def evaluate_misfit(uniquenesses, correlation, k, method):
    """Return the misfit of Σ = LᵀL + Ψ, and its gradient in the uniquenesses."""
    loadings = compute_loadings(correlation, uniquenesses, k, method)
    fitted = loadings.T @ loadings + np.diag(uniquenesses)
    residual = fitted - correlation
    if method == "principal_axis":
        return np.sum(residual**2) / 2, np.diag(residual)
    inverse = np.linalg.inv(fitted)
    ratio = inverse @ correlation
    misfit = np.trace(ratio) - np.linalg.slogdet(ratio)[1] - len(ratio)
    return misfit, np.diag(inverse @ residual @ inverse)


def compare_uniquenesses(uniquenesses, correlation, k, method):
    """Yield a message unless the uniquenesses minimize the misfit above their lower bound."""
    uniquenesses, bound = np.array(uniquenesses), MIN_UNIQUENESS[method]
    arguments = correlation, k, method
    misfit, gradient = evaluate_misfit(uniquenesses, *arguments)
    projected = np.maximum(uniquenesses - gradient, bound)
    yield from compare_results(uniquenesses, projected, "uniquenesses after a gradient step")
    for start in np.random.default_rng(0).uniform(0.1, 0.9, (3, len(correlation))):
        bounds = optimize.Bounds(bound, 1)
        result = optimize.minimize(evaluate_misfit, start, arguments, jac=True, bounds=bounds)
        if misfit > result.fun + 1e-9:
            yield f"misfit: {misfit} exceeds {result.fun}, which L-BFGS-B reaches"


def define_test(misfit, n_samples, p, k):
    """Return the likelihood-ratio test of k factors, with Bartlett's correction."""
    freedom = p * (p + 1) // 2 - (p * k + p - k * (k - 1) // 2)
    chi_square = p_value = None
    if n_samples:
        chi_square = (n_samples - (2 * p + 4 * k + 11) / 6) * misfit
        p_value = stats.chi2.sf(chi_square, freedom) if freedom else None
    return {"chi_square": chi_square, "degrees_of_freedom": freedom, "p_value": p_value}


def define_fit_indices(test, correlation, n_samples):
    """Return the indices that follow from a χ² `test`. SciPy's noncentral χ² gives the interval."""
    indices = dict.fromkeys(["rmsea", "rmsea_interval", "tli", "bic"])
    chi_square, freedom = test["chi_square"], test["degrees_of_freedom"]
    if chi_square is None:
        return indices
    indices["bic"] = chi_square - freedom * np.log(n_samples)
    if freedom:

        def find_limit(level):
            if stats.chi2.cdf(chi_square, freedom) < level:
                return 0
            return optimize.brentq(
                lambda x: stats.ncx2.cdf(chi_square, freedom, x) - level, 0, 2 * chi_square + 50
            )

        noncentralities = np.array([max(chi_square - freedom, 0), *map(find_limit, [0.95, 0.05])])
        rmsea, *interval = np.sqrt(noncentralities / freedom / (n_samples - 1))
        null = define_bartlett_test(correlation, n_samples)
        null_excess = null["chi_square"] / null["degrees_of_freedom"] - 1
        tli = 1 - (chi_square / freedom - 1) / null_excess
        indices |= {"rmsea": rmsea, "rmsea_interval": interval, "tli": tli}
    return indices


class ReferenceFactors:
    """k factors with the given uniquenesses, after the matrix `rotation` if one is given."""

    def __init__(self, correlation, n_samples, uniquenesses, k, method, rotation=None):
        self.correlation, self.n_samples, self.method = correlation, n_samples, method
        self.uniquenesses = np.array(uniquenesses)
        self.misfit = evaluate_misfit(self.uniquenesses, correlation, k, method)[0]
        self.unrotated = compute_loadings(correlation, self.uniquenesses, k, method)
        self.loadings = sort_factors(
            self.unrotated if rotation is None else rotation @ self.unrotated
        )
        self.rotation = self.loadings @ np.linalg.pinv(self.unrotated)
        self.factor_correlation = np.linalg.inv(self.rotation @ self.rotation.T)
        self.structure = self.factor_correlation @ self.loadings
        self.variances = (self.loadings**2).sum(axis=1)
        self.shares = (self.structure * self.loadings).mean(axis=1)
        tested_count = n_samples if method == "maximum_likelihood" else None
        self.test = define_test(self.misfit, tested_count, len(correlation), k)
        self.indices = define_fit_indices(self.test, correlation, n_samples)
        self.residuals = correlation - self.loadings.T @ self.structure
        np.fill_diagonal(self.residuals, 0)
        pairs = np.triu_indices(len(correlation), 1)
        self.indices["rmsr"] = np.sqrt(np.mean(self.residuals[pairs] ** 2))
        self.score_names = [f"F{i + 1}" for i in range(k)]

    def compute_scores(self, standardized_rows):
        return standardized_rows @ np.linalg.inv(self.correlation) @ self.structure.T

    def define_attributes(self):
        """Return the attributes that the command's JSON has too."""
        return {f"{name}_": value for name, value in (self.test | self.indices).items()} | {
            "residual_correlations_": self.residuals,
            "n_factors_": len(self.loadings),
            "n_samples_": self.n_samples,
            "loadings_": self.loadings,
            "structure_": self.structure,
            "factor_correlation_": self.factor_correlation,
            "uniquenesses_": self.uniquenesses,
            "communalities_": 1 - self.uniquenesses,
            "heywood_variables_": np.flatnonzero(self.uniquenesses == MIN_UNIQUENESS[self.method]),
            "explained_variance_": self.variances,
            "explained_variance_ratio_": self.shares,
        }

    def sort_variables(self):
        """Return the variables' indices by their main factor, and then by descending loading."""
        magnitudes = abs(self.loadings)
        return np.lexsort([-magnitudes.max(axis=0), magnitudes.argmax(axis=0)])

    def list_table_rows(self, rotation_method):
        """Return the sequences of numbers in the model's summary."""
        table = np.c_[self.loadings.T, 1 - self.uniquenesses, self.uniquenesses]
        rows = [table[self.sort_variables()].ravel(), self.variances]
        rmsea, interval, *others = self.indices.values()
        indices = [] if rmsea is None else [rmsea, 0.9, *interval]
        indices += [x for x in others if x is not None]
        rows.append([*indices, max(self.residuals.flat, key=abs)])
        if self.shares.min() >= 0:
            rows.append(np.r_[self.shares, np.cumsum(self.shares)])
        if rotation_method in OBLIQUE_METHODS:
            rows.append(self.factor_correlation.ravel())
        return rows + ([] if self.test["p_value"] is None else [list_test_numbers(self.test)])


def list_test_numbers(test):
    """Return the numbers in "χ²(4) = 12.38, p = 0.0147", or in "..., p < 0.001"."""
    return [test["degrees_of_freedom"], test["chi_square"], max(test["p_value"], 0.001)]


def define_kmo(correlation):
    """Return the KMO measures. Each partial correlation comes from a Schur complement."""
    p = len(correlation)
    partials = np.zeros((p, p))
    for pair in zip(*np.nonzero(1 - np.eye(p))):
        pair, others = list(pair), np.delete(np.arange(p), pair)
        cross = correlation[others][:, pair]
        explained = cross.T @ np.linalg.solve(correlation[others][:, others], cross)
        residual = correlation[pair][:, pair] - explained
        partials[*pair] = residual[0, 1] / np.sqrt(residual[0, 0] * residual[1, 1])
    squares = (correlation - np.eye(p)) ** 2
    totals = squares + partials**2
    return {
        "overall": squares.sum() / totals.sum(),
        "per_variable": squares.sum(axis=0) / totals.sum(axis=0),
    }


def define_bartlett_test(correlation, n_samples):
    return define_test(-np.linalg.slogdet(correlation)[1], n_samples, len(correlation), 0)


def compute_spectra(correlations, iteration_count):
    """Return the eigenvalues of a stack of matrices, and those with one-factor communalities."""
    identity = np.eye(correlations.shape[-1])
    reduced = correlations
    for _ in range(iteration_count):
        values, vectors = np.linalg.eigh(reduced)
        communalities = np.minimum(values[..., -1:] * vectors[..., -1] ** 2, 1)
        reduced = correlations + identity * (communalities[..., None] - 1)
    return [np.linalg.eigvalsh(matrices)[..., ::-1] for matrices in (correlations, reduced)]


@cache
def simulate_spectra(n_samples, p):
    """Return `compute_spectra` for the correlations of SIMULATION_COUNT tables of normal noise."""
    tables = stats.zscore(np.random.default_rng(0).normal(size=(SIMULATION_COUNT, n_samples, p)), 1)
    return compute_spectra(tables.mT @ tables / n_samples, 20)


def define_parallel_analysis(
    actual, correlation, n_samples, n_simulations=100, kinds=("component", "factor")
):
    """Return the definitions of a parallel analysis, whose thresholds in `actual` are random.

    The share of all random eigenvalues below a sample's 95th percentile has a beta distribution.
    """
    rank = np.ceil(0.95 * (n_simulations + 1))
    levels = stats.beta.interval(1 - QUANTILE_RISK, rank, n_simulations + 1 - rank)
    spectra = zip(compute_spectra(correlation, 100), simulate_spectra(n_samples, len(correlation)))
    definitions = {}
    for kind, (values, simulated) in zip(kinds, spectra):
        thresholds = np.array(actual[f"{kind}_thresholds"])
        low, high = np.quantile(simulated, levels, axis=0)
        is_significant = values > np.maximum(thresholds, 0)
        definitions |= {
            f"{kind}_eigenvalues": values,
            f"{kind}_thresholds": np.clip(thresholds, low, np.inf if levels[1] > 0.999 else high),
            f"n_{kind}s": np.cumprod(is_significant).sum(),
        }
    return definitions
