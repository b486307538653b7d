"""Comparing one row with a model: its two statistics, its alarm and the responsible variable."""

from math import isfinite

from ..core.compat import INFINITY, TYPE_CHECKING, dot

if TYPE_CHECKING:
    from ..core.types import Matrix, Vector
    from ..decomposition.axes import Standardization
    from ..decomposition.monitoring import ControlLimits

DEAD_BAND_STEPS = 1.5  # In units of a sensor's resolution: one step is inside, and two are not.
DEAD_BAND_RATIO = 2.0**-21  # Of the mean: rounding to single precision is no change.


class RowScore:
    """The result for one row.

    Attributes:
        alarm: whether the row is abnormal.
        hotelling_t2, reconstruction_error: the statistics. Both are inf if either is not finite.
        leading_variable: the index of the largest contributor to the statistic that is higher
            relative to its limit, or of the first reading that is not finite when standardized.
    """

    def __init__(
        self, alarm: bool, hotelling_t2: float, reconstruction_error: float, leading_variable: int
    ) -> None:
        self.alarm = alarm
        self.hotelling_t2 = hotelling_t2
        self.reconstruction_error = reconstruction_error
        self.leading_variable = leading_variable

    def __repr__(self) -> str:
        return (
            f"RowScore(alarm={self.alarm}, hotelling_t2={self.hotelling_t2}, "
            + f"reconstruction_error={self.reconstruction_error}, "
            + f"leading_variable={self.leading_variable})"
        )


class RowScorer:
    """k unrotated `components` of p variables, and the `deviations` of their scores.

    A variable that was constant in training has no deviation to be measured in. Within its dead
    band it counts as unchanged. Outside it, a scaled model measures the change in units of the
    variable's resolution, or takes it as infinite if that is 0. So no result depends on a unit.

    Attributes:
        inverse_scales: the p factors that take a centered row to z.
        dead_bands: (index, largest |reading - mean| for which z is 0) of each constant variable.
    """

    def __init__(
        self,
        standardization: Standardization,
        components: Matrix,
        deviations: Vector,
        is_scaled: bool,
        resolutions: Vector | None = None,
    ) -> None:
        self.standardization = standardization
        self.components = components
        self.deviations = deviations
        self.inverse_scales = [1 / scale for scale in standardization.scales]
        self.dead_bands = []
        for j, mean in enumerate(standardization.means):
            if not standardization.deviations[j]:
                resolution = resolutions[j] if resolutions else 0.0
                dead_band = max(DEAD_BAND_STEPS * resolution, DEAD_BAND_RATIO * abs(mean))
                self.dead_bands.append((j, dead_band))
                if is_scaled:
                    self.inverse_scales[j] = 1 / resolution if resolution else INFINITY
        measurable = standardization.select_measurable_deviations(components, deviations)
        self._axes = [
            (v, 1 / deviation) for v, deviation in zip(components, measurable) if deviation
        ]
        self._means = standardization.means
        self._remainders = standardization.mean_remainders

    def standardize_row(self, row: Vector) -> Vector:
        """Return z for p readings, which need not be finite."""
        means, remainders, factors = self._means, self._remainders, self.inverse_scales
        z = means.copy()  # On MicroPython, growing a list costs more than this arithmetic.
        for j in range(len(z)):
            z[j] = (row[j] - means[j] - remainders[j]) * factors[j]
        for j, dead_band in self.dead_bands:
            if abs(row[j] - means[j]) <= dead_band:
                z[j] = 0.0
        return z

    def project_row(self, z: Vector) -> tuple[Vector, Vector]:
        """Return the whitened scores and the residual, whose squared lengths are the statistics."""
        scores, residual = [], z.copy()
        for v, inverse_deviation in self._axes:
            y = dot(v, residual)
            scores.append(y * inverse_deviation)
            _add_multiple(residual, -y, v)
        return scores, residual

    def unproject_scores(self, scores: Vector) -> Vector:
        """Return Σ score·component, whose p squared entries are the contributions to T²."""
        total = [0.0] * len(self._means)
        for score, (v, _) in zip(scores, self._axes):
            _add_multiple(total, score, v)
        return total

    def score_row(self, row: Vector, limits: ControlLimits) -> RowScore:
        """Return the result for p readings, with an alarm if either limit is exceeded."""
        z = self.standardize_row(row)
        scores, residual = self.project_row(z)
        t2, error = dot(scores, scores), dot(residual, residual)
        if not isfinite(t2 + error):
            return RowScore(True, INFINITY, INFINITY, find_invalid_variable(z))
        t2_limit, error_limit = limits.hotelling_t2, limits.reconstruction_error
        does_t2_lead = t2 and t2 * error_limit >= error * t2_limit  # A limit may be 0.
        parts = self.unproject_scores(scores) if does_t2_lead else residual
        leading_variable = parts.index(max(parts, key=abs))
        return RowScore(t2 > t2_limit or error > error_limit, t2, error, leading_variable)


def _add_multiple(total: Vector, factor: float, v: Vector) -> None:
    for j in range(len(total)):
        total[j] += factor * v[j]


def find_invalid_variable(z: Vector) -> int:
    """Return the index of the first entry that is not finite, or else of the largest."""
    magnitudes = [abs(x) if isfinite(x) else INFINITY for x in z]
    return magnitudes.index(max(magnitudes))
