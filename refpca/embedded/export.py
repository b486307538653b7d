"""Exporting a fitted model as source code that needs no library."""

import re
from dataclasses import dataclass

from ..core.errors import DataError, FormatError, ParameterError
from ..core.parameters import validate_choice
from ..core.precision import ARITHMETIC_PRECISIONS, DOUBLE, SINGLE
from ..decomposition.model import PCAModel
from ..monitoring.alarm_settings import select_alarm_settings
from ..monitoring.monitor import Monitor
from .c_header import render_c_header
from .python_module import render_python_module
from .scorer import Scorer, build_scorer

LANGUAGES = ("c", "python")


@dataclass(frozen=True)
class ExportedScorer:
    """The generated `source`, and `notes` on each way in which it differs from the model."""

    source: str
    notes: list[str]


def export_model(
    model: PCAModel | Monitor,
    language: str,
    prefix: str = "refpca",
    precision: str = "single",
    false_alarm_rate: float | None = None,
) -> ExportedScorer:
    """Return a scorer that has the model and its control limits inside.

    Args:
        model: a calibrated monitor, a loaded or rotated model, or the `model_` of a PCA.
        language: "c" for a C99 header, or "python" for a module without imports.
        prefix: the start of each C identifier.
        precision: "single" for C's float, or "double". A Python module adapts to its interpreter.
        false_alarm_rate: that of the alarm; by default the saved one, or 0.01.

    Raises:
        ValueError: if a parameter is invalid, or the model is out of the precision's range.
    """
    if not isinstance(model, (PCAModel, Monitor)):
        raise ParameterError("model", "a fitted model or a Monitor", type(model))
    validate_choice("language", language, LANGUAGES)
    target = ARITHMETIC_PRECISIONS[validate_choice("precision", precision, ARITHMETIC_PRECISIONS)]
    if not (isinstance(prefix, str) and re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", prefix)):
        raise ParameterError("prefix", "an identifier of ASCII letters, digits and _", prefix)

    notes = []
    try:
        settings = select_alarm_settings(model, false_alarm_rate)
    except DataError as error:
        is_alarm_required = isinstance(model, Monitor) or false_alarm_rate is not None
        if is_alarm_required or isinstance(error, FormatError):
            raise
        settings = None
        notes.append(f"The scorer has no limits and no alarm: {error}")
    if isinstance(model, Monitor):
        model = model.model_
    if settings and settings.persistence > 1:
        notes.append(f"For persistence={settings.persistence}, call update_alarm, not is_alarm.")
    if language == "c":
        scorer = build_scorer(model, settings, target)
        source = render_c_header(scorer, target, prefix)
        return ExportedScorer(source, notes + _describe_lost_components(model, scorer))

    double = build_scorer(model, settings, DOUBLE)
    try:
        single = build_scorer(model, settings, SINGLE)
        notes += _describe_lost_components(model, single)
    except DataError as error:
        single = None
        notes.append(f"The module cannot run in single precision, which most boards have: {error}")
    return ExportedScorer(render_python_module(double, single), notes)


def _describe_lost_components(model: PCAModel, scorer: Scorer) -> list[str]:
    pairs = zip(model.measurable_deviations, scorer.inverse_deviations)
    return [
        f"Component {number} varies less than the rounding errors of single precision. There it "
        "counts toward the reconstruction error, and not toward T² or any whitened score."
        for number, (deviation, inverse_deviation) in enumerate(pairs, 1)
        if deviation and not inverse_deviation
    ]
