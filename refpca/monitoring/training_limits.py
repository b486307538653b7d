"""Control limits for the rows that a model was fitted to, which it fits better than new rows.

Write the standardized table as U S Vᵀ. For Gaussian rows with ν degrees of freedom, a training
row's part of U has a uniformly random direction in ν dimensions, and each statistic is a quadratic
form in it. With h equal weights, such a form is a multiple of a Beta(h/2, (ν - h)/2) variable. That
is exact for T². For the reconstruction error, h is chosen to match the mean and the variance.
"""

from ..core.compat import dot
from ..core.types import Vector
from ..decomposition.model import PCAModel
from ..decomposition.monitoring import ControlLimits
from ..stats.distributions import invert_beta_survival


def estimate_training_limits(model: PCAModel, false_alarm_rate: float) -> ControlLimits | None:
    """Return limits of which a training row exceeds either at this rate, or None if none hold."""
    axes, n = model.principal_axes, model.n_samples_
    count = len(model.get_measurable_basis())
    if not (n and count and axes.singular_values) or model.training_kind in ("pairwise", "imputed"):
        return None
    freedom = n - 1 if model.standardization.center else n
    if freedom <= count + 1:
        return None
    spectrum = model.spectrum_
    scale = (axes.singular_values[0] / axes.deviations[0]) ** 2 * freedom / n
    t2 = _estimate_quantile(false_alarm_rate / 2, [1.0] * count, freedom)
    ratio = _estimate_quantile(false_alarm_rate / 2, spectrum[count:], freedom)
    error = ratio / spectrum[0] * axes.variances[0]
    return ControlLimits(false_alarm_rate, scale * t2, scale * error)


def _estimate_quantile(probability: float, weights: Vector, freedom: float) -> float:
    """Return the upper quantile of Σ weight·u², for a random unit vector u of `freedom` entries."""
    total = sum(weights)
    if not total:
        return 0.0
    fractions = [weight / total for weight in weights]
    h = 1 / dot(fractions, fractions)
    if h >= freedom:  # Only with sample weights below 1.
        return total / h
    return total / h * invert_beta_survival(probability, h / 2, (freedom - h) / 2)
