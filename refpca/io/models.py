"""Saving and loading a model or a checkpoint, as versioned JSON that reads back bit for bit."""

__lazy_modules__ = [
    "refpca.io.atomic",
    "refpca.io.factor_format",
    "refpca.io.model_reader",
    "refpca.monitoring.monitor",
    "refpca.stats.moments",
    "typing",
]

import json

from ..core.compat import MICROPYTHON, TYPE_CHECKING, collect_garbage_early
from ..core.errors import DataError, ParameterError
from ..core.formats import (
    EOF_FORMAT,
    FACTORS_FORMAT,
    MODEL_FORMAT,
    MOMENTS_FORMAT,
    MONITOR_FORMAT,
    parse_document,
)
from ..decomposition.estimator import Estimator, Model
from ..decomposition.model import PCAModel
from ..decomposition.monitoring import DEFAULT_FALSE_ALARM_RATE
from ..stats.moments import Moments, deserialize_moments, serialize_moments
from .atomic import AtomicFile
from .model_format import serialize_model
from .model_reader import deserialize_model

if not MICROPYTHON:
    from .factor_format import deserialize_factors, serialize_factors

if TYPE_CHECKING:
    from collections.abc import Callable
    from os import PathLike
    from typing import Any

    from ..core.types import JSONValue, TextFile
    from ..decomposition.monitoring import ControlLimits
    from ..monitoring.monitor import Monitor


def save(
    model: Estimator | Model | Moments | Monitor,
    path: str | PathLike[str],
    false_alarm_rate: float | None = None,
) -> None:
    """Write a model, that of a fitted estimator, `Moments` or a `Monitor`: whole, or not at all.

    A PCA is saved with its control limits for `false_alarm_rate`. By default that is the rate
    that it was loaded with, or 0.01 if the formulas for limits hold for it.

    Raises:
        ValueError: if `model` is of another type, or is not a PCA and has a `false_alarm_rate`.
        AttributeError: if it is an estimator that has not been fitted.
        OSError: if the file cannot be written.
    """
    with AtomicFile(path) as file:
        write_model(model, file, false_alarm_rate)


def write_model(
    model: Estimator | Model | Moments | Monitor,
    file: TextFile,
    false_alarm_rate: float | None = None,
) -> None:
    """Write what `save` does to an open file."""
    model = model.model_ if isinstance(model, Estimator) else model
    limits = None
    if isinstance(model, PCAModel):
        limits = select_limits(model, false_alarm_rate)
    elif hasattr(model, "_format_name") and false_alarm_rate is not None:
        raise ParameterError("false_alarm_rate", "None, except for a PCA", false_alarm_rate)
    json.dump(serialize_object(model, limits), file)
    file.write("\n")


def serialize_object(model: Any, limits: ControlLimits | None = None) -> dict[str, JSONValue]:
    """Return what `save` takes as a JSON object. A PCA model keeps its limits by default."""
    if isinstance(model, PCAModel):
        return serialize_model(model, limits or model.saved_limits)
    if isinstance(model, Moments):
        return serialize_moments(model)
    if not hasattr(model, "_format_name"):
        requirement = "an estimator, its model, Moments or a Monitor"
        raise ParameterError("model", requirement, type(model).__name__)
    return _import_format(model._format_name)[0](model)


def select_limits(model: PCAModel, false_alarm_rate: float | None) -> ControlLimits | None:
    """Return the limits to store with a model, as `save` describes them."""
    if false_alarm_rate is not None:
        return model.estimate_statistical_limits(false_alarm_rate)
    try:
        return model.saved_limits or model.estimate_statistical_limits(DEFAULT_FALSE_ALARM_RATE)
    except (DataError, NotImplementedError):  # fmt: skip
        return None  # The formulas do not hold, or this is a bundle without them.


def load(path: str | PathLike[str]) -> Any:
    """Return the `PCAModel`, `EOFModel`, `FactorModel`, `Moments` or `Monitor` that `save` wrote.

    Raises:
        ValueError: if the file is damaged, or has a newer format version.
        OSError: if it cannot be read.
    """
    with open(path, encoding="utf-8-sig") as file:
        return deserialize_object(file, str(path))


@collect_garbage_early
def deserialize_object(source: str | TextFile, location: str) -> object:
    """Return the object in a JSON text or file, or raise FormatError at `location`."""
    formats = MODEL_FORMAT, MOMENTS_FORMAT, EOF_FORMAT, FACTORS_FORMAT, MONITOR_FORMAT
    document = parse_document(source, formats, location)
    if document["format"] == MODEL_FORMAT:
        return deserialize_model(document, location)
    if document["format"] == MOMENTS_FORMAT:
        return deserialize_moments(document, location)
    return _import_format(document["format"])[1](document, location)


def _import_format(name: str) -> tuple[Callable[..., dict[str, JSONValue]], Callable[..., object]]:
    """Return a format's writer and reader. MicroPython has no lazy imports."""
    if name == MONITOR_FORMAT:
        from ..monitoring.monitor_format import deserialize_monitor, serialize_monitor

        return serialize_monitor, deserialize_monitor
    if name == EOF_FORMAT:
        from .eof_format import deserialize_eofs, serialize_eofs

        return serialize_eofs, deserialize_eofs
    if MICROPYTHON:
        raise NotImplementedError("factor models need CPython")
    return serialize_factors, deserialize_factors
