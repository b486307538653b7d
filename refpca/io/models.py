"""Saving and loading a model or a checkpoint, as versioned JSON that reads back bit for bit."""

__lazy_modules__ = [
    "refpca.decomposition.pca.estimator",
    "refpca.io.atomic",
    "refpca.stats.moments",
]

import json

from ..core.compat import TYPE_CHECKING
from ..core.errors import DataError, ParameterError
from ..core.formats import MODEL_FORMAT, MOMENTS_FORMAT, parse_document
from ..decomposition.estimator import Estimator
from ..decomposition.model import PCAModel
from ..decomposition.pca.estimator import PCA
from ..stats.moments import Moments, deserialize_moments, serialize_moments
from .atomic import AtomicFile
from .model_format import deserialize_model, serialize_model

if TYPE_CHECKING:
    from os import PathLike

    from ..core.types import JSONValue, TextFile
    from ..decomposition.monitoring import ControlLimits

DEFAULT_FALSE_ALARM_RATE = 0.01


def save(
    model: PCA | PCAModel | Moments,
    path: str | PathLike[str],
    false_alarm_rate: float | None = None,
) -> None:
    """Write a fitted PCA, rotated or not, or `Moments`, to a file: whole, or not at all.

    A model is saved with its control limits for `false_alarm_rate`. By default that is the rate
    that it was loaded with, or 0.01 if it has enough rows behind it to estimate limits.

    Raises:
        ValueError: if `model` is of another type.
        AttributeError: if it is a PCA that has not been fitted.
        OSError: if the file cannot be written.
    """
    with AtomicFile(path) as file:
        write_model(model, file, false_alarm_rate)


def write_model(
    model: PCA | PCAModel | Moments, file: TextFile, false_alarm_rate: float | None = None
) -> None:
    """Write what `save` does to an open file."""
    model = model.model_ if isinstance(model, (PCA, Estimator)) else model
    limits = select_limits(model, false_alarm_rate) if isinstance(model, PCAModel) else None
    json.dump(serialize_object(model, limits), file)
    file.write("\n")


def serialize_object(model: object, limits: ControlLimits | None = None) -> dict[str, JSONValue]:
    """Return a model or moments as a JSON object. A PCA model keeps its limits by default."""
    if isinstance(model, PCAModel):
        return serialize_model(model, limits or model.saved_limits)
    if isinstance(model, Moments):
        return serialize_moments(model)
    raise ParameterError("model", "a fitted estimator, a model or Moments", type(model))


def select_limits(model: PCAModel, false_alarm_rate: float | None) -> ControlLimits | None:
    """Return the limits to store with a model, as `save` describes them."""
    if false_alarm_rate is not None:
        return model.estimate_statistical_limits(false_alarm_rate)
    try:
        return model.saved_limits or model.estimate_statistical_limits(DEFAULT_FALSE_ALARM_RATE)
    except DataError:  # Too few rows.
        return None


def load(path: str | PathLike[str]) -> PCAModel | Moments:
    """Return the model or the moments that `save`, or `refpca fit --save`, wrote.

    Raises:
        ValueError: if the file is damaged, or has a newer format version.
        OSError: if it cannot be read.
    """
    with open(path, encoding="utf-8-sig") as file:
        return deserialize_object(file, str(path))


def deserialize_object(source: str | TextFile, location: str) -> PCAModel | Moments:
    """Return the object in a JSON text or file, or raise FormatError at `location`."""
    document = parse_document(source, (MODEL_FORMAT, MOMENTS_FORMAT), location)
    if document["format"] == MOMENTS_FORMAT:
        return deserialize_moments(document, location)
    return deserialize_model(document, location)
