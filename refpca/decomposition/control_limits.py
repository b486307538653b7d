"""The values that a new sample's T² and reconstruction error exceed with a given probability.

Both formulas assume independent samples from one Gaussian distribution, and allow for the model
having been estimated from n of them. docs/monitoring.md derives them, and gives their calibration.
"""

from math import sqrt

from ..core.compat import TYPE_CHECKING, dot
from ..core.errors import DataError
from ..stats.distributions import invert_chi_square_survival, invert_f_survival
from .monitoring import ControlLimits

if TYPE_CHECKING:
    from ..core.types import Vector
    from .axes import ComponentSet, Standardization

MIN_RESIDUAL_FREEDOM = 3  # Fewer degrees of freedom cannot estimate a third moment.

# Each `training_kind` of a model for which the formulas cannot hold, and the reason.
VIOLATED_ASSUMPTIONS = {
    "autocorrelated": "its training rows were strongly correlated from one to the next",
    "pairwise": "it was fitted to a pairwise matrix",
    "imputed": "it was fitted to imputed values",
    "no_mean": "it was fitted to a matrix, without the variables' means",
    "calibrated": "its training rows were not tested for independence",
}


def check_training_kind(kind: str | None) -> None:
    """Raise DataError if the formulas cannot hold for a model with this `training_kind`."""
    if kind in VIOLATED_ASSUMPTIONS:
        raise DataError(
            "",
            f"the formulas for limits do not hold for this model: {VIOLATED_ASSUMPTIONS[kind]}; "
            + "calibrate on complete rows, with refpca.Monitor or `refpca fit --false-alarm-rate`",
        )


def estimate_limits(
    rate: float,
    standardization: Standardization,
    axes: ComponentSet,
    kept_indices: list[int],
    spectrum: Vector,
    n_samples: float | None,
) -> ControlLimits:
    """Return both limits, for a model in which the axes in `kept_indices` have a variance."""
    if not kept_indices:
        return ControlLimits(rate, 0.0, 0.0)
    training = None
    if n_samples and axes.singular_values:
        divisor = (axes.singular_values[0] / axes.deviations[0]) ** 2
        training = TrainingSize(n_samples, divisor, standardization.center)
    kept = [spectrum[k] for k in kept_indices]
    discarded = [ratio for k, ratio in enumerate(spectrum) if k not in kept_indices]
    dimension = len([s for s in standardization.deviations if s]) - len(kept)
    ratio = estimate_residual_limit(rate, kept, discarded, dimension, training)
    t2_limit = estimate_t2_limit(rate, len(kept), training)
    # Fewer components leave a larger error, so their limit holds too. It is the lower one where
    # the last component is only noise, whose tilt the formula overestimates.
    while kept and training and ratio:
        discarded.append(kept.pop())
        dimension += 1
        next_ratio = estimate_residual_limit(rate, kept, discarded, dimension, training)
        if next_ratio >= ratio:
            break
        ratio = next_ratio
    return ControlLimits(rate, t2_limit, ratio / spectrum[0] * axes.variances[0])


class TrainingSize:
    """How well the training rows determine a model.

    Attributes:
        freedom: the degrees of freedom of the covariance matrix: n - 1, or n without centering.
        inflation: takes the model's variances to unbiased ones about the estimated mean.
    """

    def __init__(self, sample_count: float, divisor: float, center: bool) -> None:
        self.freedom = sample_count - 1 if center else sample_count
        _check_freedom(self.freedom, 1)
        self.inflation = divisor / self.freedom
        if center:
            self.inflation *= 1 + 1 / sample_count


def estimate_t2_limit(rate: float, count: int, training: TrainingSize | None) -> float:
    """Return the limit of T² on `count` components. Without `training`, the model is exact."""
    if training is None:
        return invert_chi_square_survival(rate, count)
    _check_freedom(training.freedom, count)
    error_freedom = training.freedom - count + 1
    scale = training.inflation * training.freedom * count / error_freedom
    return scale * invert_f_survival(rate, count, error_freedom)


def estimate_residual_limit(
    rate: float, kept: Vector, discarded: Vector, dimension: int, training: TrainingSize | None
) -> float:
    """Return the limit of the reconstruction error, in the unit of the variances given.

    The error is Σ λ χ²₁ over the `discarded` variances λ of a residual space of this `dimension`.
    It is approximated by the shifted, scaled χ² variable that has the same first three moments
    (Pearson, 1959). That is exact for equal variances, and for a single one.
    """
    if training and dimension:
        _check_freedom(training.freedom, len(kept) + MIN_RESIDUAL_FREEDOM)
    unit = max(discarded) if discarded else 0.0
    if not unit:
        return 0.0
    variances = [x / unit for x in discarded]
    if training is None:
        theta1, theta2, theta3 = _compute_power_sums(variances)
        df = theta2**3 / theta3**2
        quantile = invert_chi_square_survival(rate, df) / df
    else:
        freedom = training.freedom - len(kept)
        leading = [x / unit for x in kept]
        theta1, theta2, theta3 = _estimate_power_sums(leading, variances, dimension, training)
        df = theta2**3 / theta3**2
        quantile = invert_f_survival(rate, df, df * freedom)  # The scale is itself an estimate.
    chi_square_mean = theta2**2 / theta3
    return unit * (theta1 - chi_square_mean + chi_square_mean * quantile)


def _compute_power_sums(variances: Vector) -> Vector:
    return [sum([x**power for x in variances]) for power in (1, 2, 3)]


def _estimate_power_sums(
    kept: Vector, discarded: Vector, dimension: int, training: TrainingSize
) -> Vector:
    """Return Σλ, Σλ² and Σλ³ for the residual of a new row, which fits worse than training rows.

    Each kept component is tilted towards the training rows' noise. That takes a degree of freedom
    from each discarded variance, or more if the two are close, and lets part of a new row's score
    leak into its residual.
    """
    freedom = training.freedom - len(kept)
    min_gap = 1 / sqrt(training.freedom)  # A gap counts as no smaller than its sampling error.
    tilts = [[1 / max(1 - x / leading, min_gap) / freedom for leading in kept] for x in discarded]
    variances = [training.inflation * x * (1 + sum(row)) for x, row in zip(discarded, tilts)]
    leaks = [dot(variances, column) * freedom / (freedom - 1) for column in zip(*tilts)]
    t1, t2, t3 = _compute_power_sums(variances)
    t2, t3 = _remove_moment_bias(t1, t2, t3, freedom, dimension)
    return [x + y for x, y in zip((t1, t2, t3), _compute_power_sums(leaks))]


def _remove_moment_bias(
    t1: float, t2: float, t3: float, freedom: float, dimension: int
) -> tuple[float, float]:
    """Return unbiased estimates of Σλ² and Σλ³, from the power sums of a Wishart matrix.

    Each is then limited to the range that some non-negative λ can produce.
    """
    n = freedom
    theta2 = n * n / ((n - 1) * (n + 2)) * (t2 - t1 * t1 / n)
    theta3 = t3 - 3 * t1 * t2 / n + 2 * t1**3 / (n * n)
    theta3 *= n * n / ((n - 1) * (n + 2)) * (n * n / ((n - 2) * (n + 4)))
    theta2 = min(max(theta2, t1 * t1 / dimension), t1 * t1)
    return theta2, min(max(theta3, theta2 * theta2 / t1), theta2**1.5)


def _check_freedom(freedom: float, minimum: int) -> None:
    if freedom < minimum:
        raise DataError(
            "",
            f"control limits for this model need {minimum} degrees of freedom, but its rows have "
            + f"{freedom}: fit more rows, or keep fewer components",
        )
