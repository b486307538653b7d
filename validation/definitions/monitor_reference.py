"""The definitions of limits from held-out rows, and of the results for new rows."""

from typing import NamedTuple

import numpy as np

from .pca_reference import describe_rows

STATISTICS = "hotelling_t2", "reconstruction_error"


class Run(NamedTuple):
    """Successive held-out rows: their whitened scores and residuals, and their n weights."""

    vectors: tuple[np.ndarray, np.ndarray]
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
        z = (rows - self.sample.mean) / self.sample.scale
        scores = z @ self.basis
        return Run((scores / np.sqrt(self.variances), z - scores @ self.basis.T), weights)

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


def define_hidden_ratio(runs, index, phase_count):
    """Return H of one statistic. If there are two phases, they have the same number of rows."""
    weights = np.concatenate([run.weights for run in runs])
    row_variance = np.average(np.concatenate(list_statistics(runs, index)), weights=weights)
    if row_variance < 1e-20:  # Without discarded components, the residual is rounding error.
        return 0
    length = np.clip(phase_count * weights.sum(), 200, 1000)
    ratios = [0]
    for size in 4 ** np.arange(7):
        count = step_count = square = squared_step = 0
        for run in runs:
            vectors = run.vectors[index]
            batch_count = len(vectors) // size
            batches = vectors[: batch_count * size].reshape(-1, size, vectors.shape[1]).mean(axis=1)
            batch_weights = run.weights if size == 1 else np.ones(batch_count)
            count += batch_weights.sum()
            step_count += batch_weights[1:].sum()
            square += batch_weights @ np.sum(batches**2, axis=1)
            squared_step += np.sum(np.diff(batches, axis=0) ** 2)
        if step_count >= 8:
            variance = square / count
            rho = max(1 - squared_step / step_count / (2 * variance), 0)
            share = (rho - 0.5 / np.sqrt(step_count)) * variance / row_variance
            effective_count = phase_count * count * (1 - rho) / (1 + rho)
            ratios.append(share * (6000 / (length * effective_count)) ** 2)
    return max(ratios)


def list_statistics(runs, index):
    return [np.sum(run.vectors[index] ** 2, axis=1) for run in runs]


def define_limits(runs, rate, has_learning_phase=False):
    """Return the limits by the formulas of docs/monitoring.md, for runs of successive rows."""
    limits = {"false_alarm_rate": rate}
    weights = np.concatenate([run.weights for run in runs])
    step_count = sum(run.weights[1:].sum() for run in runs)
    hidden_ratios = [define_hidden_ratio(runs, i, 2 if has_learning_phase else 1) for i in (0, 1)]
    for index, name in enumerate(STATISTICS):
        statistics = list_statistics(runs, index)
        values = np.concatenate(statistics)
        order = np.argsort(-values)
        rank = max(np.floor((weights.sum() + 1) * rate / 2), 1)
        value = values[order][np.searchsorted(np.cumsum(weights[order]), rank)]
        bin_width = 2 ** np.floor(np.log2(value)) / 32
        quantile = (np.floor(value / bin_width) + 1) * bin_width

        mean = np.average(np.cbrt(values), weights=weights)
        variance = np.average((np.cbrt(values) - mean) ** 2, weights=weights)
        steps = np.concatenate([np.diff(np.cbrt(x)) for x in statistics])
        rho = max(1 - steps @ steps / step_count / (2 * variance), 0)
        n = max(weights.sum() * (1 - rho) / (1 + rho), 3)
        t = approximate_student_quantile(rate / 2, n - 1)
        limits[name] = max(quantile, (mean + t * np.sqrt(variance * (n + 1) / (n - 1))) ** 3)
        limits[name] *= max(1 + hidden_ratios[index], hidden_ratios[1 - index])
    return limits


def approximate_student_quantile(probability, nu):
    """The tests compare refpca's own approximation with the true quantile."""
    u = np.sqrt(-2 * np.log(probability))
    numerator = np.polyval([0.010328, 0.802853, 2.515517], u)
    z = u - numerator / np.polyval([0.001308, 0.189269, 1.432788, 1], u)
    return np.sqrt(nu * np.expm1((z * (8 * nu + 3) / (8 * nu + 1)) ** 2 / nu))
