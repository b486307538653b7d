"""A fitted model reduced to the constants that generated code needs, in a given precision."""

from dataclasses import dataclass
from fractions import Fraction
from math import frexp, inf, ldexp

from ..core.errors import DataError
from ..core.precision import Precision, round_to_precision
from ..core.types import Matrix, Vector
from ..decomposition.axes import Standardization
from ..decomposition.model import PCAModel
from ..decomposition.monitoring import ControlLimits
from ..monitoring.alarm_settings import AlarmSettings, build_row_scorer


@dataclass(frozen=True)
class Scorer:
    """The constants of these steps, for a row x of p variables and k components:

        z = (x - means - mean_remainders) · inverse_scales
        y = components z
        w = y · inverse_deviations
        T² = ‖w‖², and the reconstruction error is ‖z - Σ y[i] components[i]‖².

    A component without measurable variance has the inverse deviation 0, and is not in that sum.
    The scores are `rotation` w if there is a rotation, and otherwise w or y, as `whiten` says.

    For a variable that was constant, z is 0 within its entry of `dead_bands`. Outside it, the
    inverse scale 0 stands for an infinite one. z is then `unbounded_value`, whose square overflows
    but whose product with 0 is 0, so that the scores stay finite.
    """

    means: Vector
    mean_remainders: Vector
    inverse_scales: Vector
    dead_bands: dict[int, float]
    unbounded_value: float
    components: Matrix
    inverse_deviations: Vector
    rotation: Matrix | None
    whiten: bool
    limits: ControlLimits | None
    persistence: int
    variable_names: list[str] | None


class _TargetStandardization(Standardization):
    """A standardization that has the rounding errors of another floating-point format."""

    def __init__(self, source: Standardization, target: Precision) -> None:
        super().__init__(
            source.exact_means, source.scales, source.deviations, source.labels, source.center
        )
        self.target = target

    def estimate_rounding_errors(self, epsilon: float = 0.0) -> Vector:
        return super().estimate_rounding_errors(self.target.ulp)


def _check_resolution(
    variables: _TargetStandardization, inverse_scales: Vector, limit: float
) -> None:
    """Raise DataError if rounding a reading to the target's format would cause false alarms.

    That is so if the spacing of floats at a variable's mean exceeds its standard deviation, and
    the variance of the rounding, spacing² / 12, is over 1% of the reconstruction error's `limit`.
    """
    target = variables.target
    for index, (mean, deviation) in enumerate(zip(variables.means, variables.deviations)):
        spacing = ldexp(target.ulp, frexp(mean)[1] - 1) * inverse_scales[index] if mean else 0.0
        if 0 < deviation < spacing and spacing * spacing / 12 > limit / 100:
            label = variables.labels[index] if variables.labels else index
            raise DataError(
                f"column {label!r}",
                f"{target.name} precision cannot resolve its variation about the mean {mean:.7g}: "
                "subtract an offset from its readings and fit again, or use a wider precision",
            )


def build_scorer(model: PCAModel, settings: AlarmSettings | None, target: Precision) -> Scorer:
    """Return what the model would be if it were loaded on a machine with the `target` format.

    Args:
        settings: None for a model without limits. The target's allowance for rounding is added.

    Raises:
        ValueError: if a mean, a scale or a variance is out of the target's range, or if the target
            cannot resolve a variable.
    """
    variables = _TargetStandardization(model.standardization, target)
    axes = model.principal_axes
    row_scorer = settings.scorer if settings else build_row_scorer(model)
    inverse_scales = [0.0 if x == inf else x for x in row_scorer.inverse_scales]
    deviations = variables.select_measurable_deviations(axes.components, axes.deviations)
    magnitudes = [x for x in inverse_scales if x] + [x * x for x in deviations if x]
    range_reason = (
        f"its values are out of the range of {target.name} precision: rescale the variables"
    )
    if not all(target.min_normal <= x <= 1 / target.min_normal for x in magnitudes):
        raise DataError("the model", range_reason)

    def round_number(x: float | Fraction) -> float:
        """Return x in the `target` format. A number below its normal range becomes 0."""
        value = float(x)
        if abs(value) > target.max_finite:
            raise DataError("the model", range_reason)
        return 0.0 if abs(value) < target.min_normal else round_to_precision(value, target.name)

    def round_vector(values: Vector) -> Vector:
        return list(map(round_number, values))

    exact_means = [Fraction(*mean) for mean in variables.exact_means]
    means = list(map(round_number, exact_means))
    remainders = [
        round_number(exact - Fraction(mean)) if deviation else 0.0  # Else x is `mean`.
        for exact, mean, deviation in zip(exact_means, means, variables.deviations)
    ]
    rotation = None
    if model.rotation:
        factors = [1.0] * model.n_components_ if model.whiten else model.deviations_
        rows = zip(factors, model.rotation.score_matrix)
        rotation = [round_vector([factor * x for x in row]) for factor, row in rows]
    limits = None
    if settings:
        limits = variables.add_rounding_allowance(settings.limits, model.n_components_)
        _check_resolution(variables, inverse_scales, limits.reconstruction_error)
        values = round_vector([limits.hotelling_t2, limits.reconstruction_error])
        limits = ControlLimits(limits.false_alarm_rate, *values)
    return Scorer(
        means,
        remainders,
        round_vector(inverse_scales),
        {j: round_number(dead_band) for j, dead_band in row_scorer.dead_bands},
        1 / target.min_normal,
        list(map(round_vector, axes.components)),
        round_vector([1 / deviation if deviation else 0.0 for deviation in deviations]),
        rotation,
        model.whiten,
        limits,
        settings.persistence if settings else 1,
        model.feature_names_in_,
    )
