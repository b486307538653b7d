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
from ..decomposition.model import PCAModel
from ..decomposition.pca.estimator import PCA
from ..stats.moments import Moments, deserialize_moments, serialize_moments
from .atomic import AtomicFile
from .model_format import deserialize_model, serialize_model

if TYPE_CHECKING:
    from os import PathLike

    from ..core.types import TextFile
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
    if isinstance(model, PCAModel):
        document = serialize_model(model, select_limits(model, false_alarm_rate))
    elif isinstance(model, PCA):
        document = serialize_model(model.model_, select_limits(model.model_, false_alarm_rate))
    elif isinstance(model, Moments):
        document = serialize_moments(model)
    else:
        raise ParameterError("model", "a PCA, a rotated or loaded one, or Moments", type(model))
    json.dump(document, file)
    file.write("\n")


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
        document = parse_document(file, (MODEL_FORMAT, MOMENTS_FORMAT), str(path))
    if document["format"] == MOMENTS_FORMAT:
        return deserialize_moments(document, str(path))
    return deserialize_model(document, str(path))
