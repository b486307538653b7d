"""The definitions of a PCA model's attributes and methods, from a covariance matrix."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from .comparison import Derived, Excluded, compute_signs, define_call

FALSE_ALARM_RATE = 0.2  # High, so that a few rows include alarms.


@dataclass
class Sample:
    """What a PCA depends on. `covariance` is that of (row - mean) / scale."""

    covariance: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    count: float
    ddof: int
    center: bool
    max_components: int


def generate_rows(shape, seed=0):
    """Return a "tall" or "wide" table with three factors, noise, and unequal units and means."""
    row_count, column_count = {"tall": (24, 6), "wide": (7, 8)}[shape]
    generator = np.random.default_rng(seed)
    pattern = np.eye(3)[:, np.arange(column_count) % 3] + generator.normal(
        0, 0.2, (3, column_count)
    )
    rows = generator.normal(size=(row_count, 3)) @ pattern
    rows += generator.normal(0, 0.4, rows.shape)
    return rows * np.linspace(1, 2.5, column_count) + generator.normal(size=column_count)


def generate_weights(row_count):
    return 1 + np.arange(row_count) % 3 * 0.75


def describe_rows(rows, weights=None, center=True, scale=False, ddof=1):
    """Return the Sample of rows with frequency weights."""
    weights = np.ones(len(rows)) if weights is None else weights
    count = weights.sum()
    mean = weights @ rows / count * center
    covariance = sum(w * np.outer(x, x) for w, x in zip(weights, rows - mean)) / (count - ddof)
    scales = np.sqrt(np.diag(covariance)) if scale else np.ones(len(mean))
    scales[scales == 0] = 1
    covariance /= np.outer(scales, scales)
    return Sample(covariance, mean, scales, count, ddof, center, min(rows.shape))


class ReferencePCA:
    """The leading components of a Sample, after the rotation matrix `rotation` if one is given.

    `actual_components` are refpca's unrotated ones. They serve only to choose among the unit
    vectors of the null space, any of which is a component without variance.
    """

    def __init__(self, sample, actual_components, count, whiten=False, rotation=None):
        values, vectors = np.linalg.eigh(sample.covariance)
        values, vectors = values[::-1], vectors.T[::-1]
        values = np.where(values > 1e-12 * values[0], values, 0)
        self.sample, self.whiten, self.count = sample, whiten, count or sample.max_components
        self.rank = min(self.count, np.count_nonzero(values))
        self.eigenvalues = values[: sample.max_components]
        self.total_variance = np.trace(sample.covariance)
        self.basis = vectors[: self.rank]
        null_space = vectors[self.rank :]
        null_vectors = np.array(actual_components)[self.rank :] @ null_space.T @ null_space
        null_vectors /= np.linalg.norm(null_vectors, axis=1, keepdims=True)
        axes = np.vstack([self.basis, null_vectors])
        axes *= compute_signs(axes)[:, None]
        self.unrotated_loadings = axes * np.sqrt(values[: self.count, None])

        self.is_rotated = rotation is not None
        rotation = np.array(rotation) if self.is_rotated else np.eye(self.count)
        loadings = rotation @ self.unrotated_loadings
        order = np.argsort(-np.linalg.norm(loadings, axis=1).round(9), kind="stable")  # Ties stay.
        self.rotation = (rotation * compute_signs(loadings)[:, None])[order]
        self.loadings = self.rotation @ self.unrotated_loadings
        self.variances = (self.loadings**2).sum(axis=1)
        self.deviations = np.sqrt(self.variances)
        directions = np.vstack([self.loadings[: self.rank], axes[self.rank :]])
        self.components = directions / np.linalg.norm(directions, axis=1, keepdims=True)
        self.correlation = np.linalg.inv(self.rotation @ self.rotation.T)
        self.shares = np.diag(self.correlation @ self.loadings @ self.loadings.T)
        self.shares = self.shares / self.total_variance
        self.score_names = [f"{'PR'[self.is_rotated]}C{i + 1}" for i in range(self.count)]

    def standardize_rows(self, rows):
        return (rows - self.sample.mean) / self.sample.scale

    def compute_scores(self, rows):
        """Return the least-squares coefficients of the loadings, or of the components."""
        vectors = self.loadings if self.whiten else self.components
        scores = self.standardize_rows(rows) @ np.linalg.pinv(vectors)
        if self.is_rotated:
            scores[:, self.rank :] = 0  # Components without variance take no part in a rotation.
        return scores

    def restore_rows(self, scores):
        vectors = self.loadings if self.whiten else self.components
        return scores @ vectors * self.sample.scale + self.sample.mean

    def compute_contributions(self, rows):
        """Return the squared entries of Σ^-½ z within the model, and those of the residual."""
        z, basis = self.standardize_rows(rows), self.basis
        inverse_root = basis.T @ np.diag(self.eigenvalues[: self.rank] ** -0.5) @ basis
        return {
            "hotelling_t2": (z @ inverse_root) ** 2,
            "reconstruction_error": (z - z @ basis.T @ basis) ** 2,
        }

    def compute_statistics(self, rows):
        return {name: x.sum(axis=1) for name, x in self.compute_contributions(rows).items()}

    def has_control_limits(self):
        """Return whether the residual, if there is one, has three degrees of freedom."""
        freedom = self.sample.count - self.sample.center - self.rank
        return self.rank == len(self.sample.mean) or freedom >= 3

    def compute_control_limits(self, rate=FALSE_ALARM_RATE):
        """Return the limits by the formulas of docs/monitoring.md."""
        n, k = self.sample.count, self.rank
        freedom = n - self.sample.center
        inflation = (n - self.sample.ddof) / freedom * (1 + self.sample.center / n)
        quantile = stats.f.isf(rate, k, freedom - k + 1)
        error_limit = self.compute_residual_limit(rate, k, freedom, inflation)
        for count in reversed(range(k if error_limit else 0)):
            next_limit = self.compute_residual_limit(rate, count, freedom, inflation)
            if next_limit >= error_limit:
                break
            error_limit = next_limit
        return {
            "false_alarm_rate": rate,
            "hotelling_t2": inflation * freedom * k / (freedom - k + 1) * quantile,
            "reconstruction_error": error_limit,
        }

    def compute_residual_limit(self, rate, count, freedom, inflation):
        kept, discarded = np.split(self.eigenvalues, [count])
        if not discarded.any():
            return 0.0
        nu = freedom - count
        dimension = np.count_nonzero(np.diag(self.sample.covariance)) - count
        tilts = 1 / np.maximum(1 - discarded / kept[:, None], freedom**-0.5) / nu
        variances = discarded * inflation * (1 + tilts.sum(axis=0))
        t1, t2, t3 = (np.sum(variances**power) for power in (1, 2, 3))
        # The expected values of t1³, t1 t2 and t3 for a Wishart matrix, in θ₁³, θ₁ θ₂ and θ₃.
        third_moments = [
            [1, 6 / nu, 8 / nu**2],
            [1 / nu, (nu**2 + nu + 4) / nu**2, 4 * (nu + 1) / nu**2],
            [1 / nu**2, 3 * (nu + 1) / nu**2, (nu**2 + 3 * nu + 4) / nu**2],
        ]
        theta2 = np.linalg.solve([[1, 2 / nu], [1 / nu, 1 + 1 / nu]], [t1**2, t2])[1]
        theta3 = np.linalg.solve(third_moments, [t1**3, t1 * t2, t3])[2]
        theta2 = np.clip(theta2, t1**2 / dimension, t1**2)
        theta3 = np.clip(theta3, theta2**2 / t1, theta2**1.5)
        leaks = tilts @ variances * nu / (nu - 1)
        theta1, theta2, theta3 = np.add([t1, theta2, theta3], [sum(leaks**i) for i in (1, 2, 3)])
        m, h = theta2**2 / theta3, theta2**3 / theta3**2
        return theta1 - m + m * stats.f.isf(rate, h, h * nu)

    def compute_training_limits(self, rate):
        """Return the limits of T² and of the error for the training rows, each at half the rate."""
        n = self.sample.count
        freedom = n - self.sample.center
        limits = []
        for weights in np.ones(self.rank), self.eigenvalues[self.rank :]:
            h = weights.sum() ** 2 / (weights @ weights)
            quantile = stats.beta.isf(rate / 2, h / 2, (freedom - h) / 2)
            limits.append((n - self.sample.ddof) * freedom / n * weights.sum() / h * quantile)
        return limits

    def define_axes(self):
        """Return the attributes that a rotation changes."""
        return {
            "components_": self.components,
            "loadings_": self.loadings,
            "explained_variance_": self.variances,
            "deviations_": self.deviations,
            "explained_variance_ratio_": self.shares,
        }

    def define_attributes(self):
        """Return the attributes that the command's JSON has too."""
        sample = self.sample
        singular_values = np.sqrt(self.variances * (sample.count - sample.ddof))
        common_covariance = self.loadings.T @ self.correlation @ self.loadings
        return self.define_axes() | {
            "singular_values_": None if self.is_rotated else singular_values,
            "spectrum_": self.eigenvalues / self.total_variance,
            "communalities_": np.diag(common_covariance),
            "mean_": sample.mean,
            "scale_": sample.scale,
            "constant_columns_": np.flatnonzero(np.diag(sample.covariance) == 0),
            "n_components_": self.count,
            "n_samples_": sample.count,
        }

    def define_proof(self):
        """Return the bounds and multiplicities that the solver "exact" gives."""
        spectrum = np.linalg.eigvalsh(self.sample.covariance)
        multiplicities = np.isclose(self.variances[:, None], spectrum, atol=1e-12).sum(axis=1)
        return {"bounds_": np.c_[self.variances, self.variances], "multiplicities_": multiplicities}

    def define_methods(self, rows):
        """Return the definitions of the methods, applied to `rows`."""
        scores = np.random.default_rng(0).normal(size=(3, self.count))
        limits = Excluded("too few rows for a limit, which is an error")
        if self.has_control_limits():
            limits = define_call(self.compute_control_limits(), FALSE_ALARM_RATE)
        statistics = self.compute_statistics(rows)
        return {name: define_call(values, rows) for name, values in statistics.items()} | {
            "transform": define_call(self.compute_scores(rows), rows),
            "inverse_transform": define_call(self.restore_rows(scores), scores),
            "compute_contributions": define_call(self.compute_contributions(rows), rows),
            "compute_control_limits": limits,
            "get_feature_names_out": Derived(lambda method: list(method()), self.score_names),
        }

    def list_table_rows(self):
        """Return the rows of numbers in the model's summary."""
        columns = [self.variances, self.deviations]
        if self.shares.min() > -1e-12:
            columns += [self.shares, np.cumsum(self.shares)]
        matrices = [self.loadings if self.is_rotated else self.components]
        if not np.allclose(self.correlation, np.eye(self.count)):
            matrices.append(self.correlation)
        # A table has at most 6 vectors.
        tables = [matrix[i : i + 6].T for matrix in matrices for i in range(0, self.count, 6)]
        return [row for table in [np.transpose(columns), *tables] for row in table]
