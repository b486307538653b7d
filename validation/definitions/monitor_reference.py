"""The definitions of limits from held-out rows, and of the results for new rows."""

from typing import NamedTuple

import numpy as np

from .pca_reference import describe_rows

STATISTICS = "hotelling_t2", "reconstruction_error"


class Run(NamedTuple):
    """Successive held-out rows: their 2 x n statistics, n x k whitened scores and n weights."""

    statistics: np.ndarray
    scores: np.ndarray
    weights: np.ndarray


class ReferenceScorer:
    """The contributions of rows to both statistics, under the leading components of a Sample."""

    def __init__(self, sample, count):
        values, vectors = np.linalg.eigh(sample.covariance)
        self.sample = sample
        self.variances, self.basis = values[::-1][:count], vectors[:, ::-1][:, :count]

    def compute_contributions(self, rows):
        """Return an array of the shape (2 statistics, n, p)."""
        z = (rows - self.sample.mean) / self.sample.scale
        scores = z @ self.basis
        whitened = scores / np.sqrt(self.variances) @ self.basis.T
        return np.array([whitened, z - scores @ self.basis.T]) ** 2

    def compute_statistics(self, rows):
        return self.compute_contributions(rows).sum(axis=2)

    def score_run(self, rows, weights):
        scores = (rows - self.sample.mean) / self.sample.scale @ self.basis
        return Run(self.compute_statistics(rows), scores / np.sqrt(self.variances), weights)

    def define_results(self, rows, limits, persistence=1):
        """Return each result as an array over the rows."""
        parts, statistics = self.compute_contributions(rows), self.compute_statistics(rows)
        ratios = statistics / np.array([[limits[name]] for name in STATISTICS])
        is_abnormal = ratios.max(axis=0) > 1
        return dict(zip(STATISTICS, statistics)) | {
            "alarm": np.convolve(is_abnormal, np.ones(persistence))[: len(rows)] == persistence,
            "leading_variable": parts[ratios.argmax(axis=0), np.arange(len(rows))].argmax(axis=1),
        }


def score_blocks(rows, weights, count, options, first_index=0):
    """Return the Run of each block of rows[first_index:], under the other rows."""
    n = len(rows) - first_index
    block_count = 10 if n < 200 else 5
    boundaries = first_index + np.arange(block_count + 1) * n // block_count
    runs = []
    for block in map(slice, boundaries, boundaries[1:]):
        sample = describe_rows(np.delete(rows, block, 0), np.delete(weights, block), *options)
        runs.append(ReferenceScorer(sample, count).score_run(rows[block], weights[block]))
    return runs


def count_independent_batches(runs):
    """Return the effective count by the scores' sums over 16 rows, or inf if they show none."""
    batches = [
        run.scores[: len(run.scores) // 16 * 16].reshape(-1, 16, run.scores.shape[1]).sum(axis=1)
        for run in runs
    ]
    steps = np.vstack([np.diff(sums, axis=0) for sums in batches])
    if len(steps) < 10:
        return np.inf
    rho = 1 - np.mean(steps**2) / (2 * np.mean(np.vstack(batches) ** 2))
    return 1.5 * sum(map(len, batches)) * (1 - rho) / (1 + rho) if rho > 0.7 else np.inf


def define_limits(runs, rate, has_learning_phase=False):
    """Return the limits by the formulas of docs/monitoring.md, for runs of successive rows."""
    limits = {"false_alarm_rate": rate}
    weights = np.concatenate([run.weights for run in runs])
    step_count = sum(run.weights[1:].sum() for run in runs)
    max_count = count_independent_batches(runs) * (2 if has_learning_phase else 1)
    for index, name in enumerate(STATISTICS):
        values = np.concatenate([run.statistics[index] for run in runs])
        order = np.argsort(-values)
        rank = max(np.floor((weights.sum() + 1) * rate / 2), 1)
        value = values[order][np.searchsorted(np.cumsum(weights[order]), rank)]
        bin_width = 2 ** np.floor(np.log2(value)) / 32
        quantile = (np.floor(value / bin_width) + 1) * bin_width

        mean = np.average(np.cbrt(values), weights=weights)
        variance = np.average((np.cbrt(values) - mean) ** 2, weights=weights)
        steps = np.concatenate([np.diff(np.cbrt(run.statistics[index])) for run in runs])
        rho = max(1 - steps @ steps / step_count / (2 * variance), 0)
        n = max(min(weights.sum() * (1 - rho) / (1 + 3 * rho), max_count), 3)
        t = approximate_student_quantile(rate / 2, n - 1)
        limits[name] = max(quantile, (mean + t * np.sqrt(variance * (n + 1) / (n - 1))) ** 3)
    return limits


def approximate_student_quantile(probability, nu):
    """The tests compare refpca's own approximation with the true quantile."""
    u = np.sqrt(-2 * np.log(probability))
    numerator = np.polyval([0.010328, 0.802853, 2.515517], u)
    z = u - numerator / np.polyval([0.001308, 0.189269, 1.432788, 1], u)
    return np.sqrt(nu * np.expm1((z * (8 * nu + 3) / (8 * nu + 1)) ** 2 / nu))
