"""What `refpca transform` and `refpca export` need from a `Monitor`, or from a model."""

from dataclasses import dataclass
from math import sqrt

from ..core.errors import FormatError
from ..core.parameters import validate_probability
from ..decomposition.axes import ComponentSet, Standardization
from ..decomposition.model import PCAModel
from ..decomposition.monitoring import DEFAULT_FALSE_ALARM_RATE, ControlLimits, is_same_rate
from .monitor import Monitor
from .monitor_format import DAMAGE_ERRORS, deserialize_calibration, serialize_calibration
from .scoring import RowScorer


@dataclass(frozen=True)
class AlarmSettings:
    """All that decides an alarm.

    Attributes:
        limits: without the allowance for rounding, which depends on the platform that scores.
        origin: of the limits: "calibration", "formulas", or "file" for those of release 0.2.0.
        persistence: the number of abnormal rows in succession that make an alarm.
    """

    model: PCAModel
    scorer: RowScorer
    limits: ControlLimits
    origin: str
    persistence: int


def select_alarm_settings(
    source: Monitor | PCAModel, false_alarm_rate: float | None = None
) -> AlarmSettings:
    """Return the settings for an alarm at this rate: by default the saved one, or 0.01.

    Raises:
        ValueError: if the rate is invalid, or the training can give no limits.
    """
    if isinstance(source, Monitor):
        model, scorer, persistence = build_model(source), source._get_scorer(), source.persistence
    else:
        model, scorer, persistence = source, build_row_scorer(source), 1
    return AlarmSettings(model, scorer, *_select_limits(model, false_alarm_rate), persistence)


def build_row_scorer(model: PCAModel) -> RowScorer:
    """Return the scorer of a model. It counts as scaled if each variable has deviation 1 or 0."""
    axes, variables = model.principal_axes, model.standardization
    is_scaled = set(variables.deviations) <= {0, 1}
    return RowScorer(variables, axes.components, axes.deviations, is_scaled)


def build_model(monitor: Monitor) -> PCAModel:
    """Return the monitor's PCA, with its calibration."""
    scorer = monitor._get_scorer()
    variables, deviations = scorer.standardization, scorer.deviations
    axes = ComponentSet(
        scorer.components,
        [deviation * deviation for deviation in deviations],
        deviations,
        monitor._spectrum[: len(deviations)],
        [deviation * sqrt(monitor._learned_count - 1) for deviation in deviations],
    )
    standardization = Standardization(
        variables.exact_means, variables.scales, variables.deviations, monitor._labels, True
    )
    size = min(len(variables.means), monitor._learned_count)
    spectrum = (monitor._spectrum + [0.0] * size)[:size]
    model = PCAModel(standardization, axes, spectrum, monitor._learned_count, False)
    model.saved_limits = monitor._calibration.compute_limits(monitor.limits_.false_alarm_rate)
    model.calibration = serialize_calibration(monitor._calibration)
    model.training_kind = "calibrated"
    return model


def _select_limits(model: PCAModel, rate: float | None) -> tuple[ControlLimits, str]:
    saved = model.saved_limits
    if rate is None:
        rate = saved.false_alarm_rate if saved else DEFAULT_FALSE_ALARM_RATE
    rate = validate_probability("false_alarm_rate", rate)
    if model.calibration:
        try:
            calibration = deserialize_calibration(model.calibration)
        except DAMAGE_ERRORS:
            raise FormatError("", "the model is damaged: 'calibration' is invalid")
        return calibration.compute_limits(rate), "calibration"
    if model.training_kind is None and saved and is_same_rate(saved.false_alarm_rate, rate):
        return saved, "file"
    each = model.estimate_statistical_limits(rate / 2)
    return ControlLimits(rate, each.hotelling_t2, each.reconstruction_error), "formulas"
