"""The format "refpca-eof". docs/files.md describes its keys."""

from math import isfinite

from ..core.arrays import Layout
from ..core.compat import TYPE_CHECKING
from ..core.formats import EOF_FORMAT
from ..decomposition.fields.eof_model import EOFModel, Field
from ..decomposition.fields.grids import Mask
from .model_format import serialize_model, serialize_standardization
from .model_reader import (
    ANY_LENGTH,
    FieldReader,
    are_valid,
    deserialize_model,
    is_index,
    is_label,
    is_proportion,
    is_text,
    read_standardization,
)

if TYPE_CHECKING:
    from ..core.types import JSONValue


def serialize_eofs(model: EOFModel) -> dict[str, JSONValue]:
    """Return the model as a JSON object."""
    field, layout = model.field, model.field.mask.layout
    document = {
        "format": EOF_FORMAT,
        "version": 1,
        "shape": layout.shape,
        "axis_names": layout.names,
        "axis_labels": layout.labels,
        "mask": list(field.mask.flags),
        "weights": field.weights,
        "anomalies": field.anomalies,
        "n_significant": model.n_significant_,
        "autocorrelations": model._rhos,
        "pca": serialize_model(model.pca_model, None),
    }
    document.update(serialize_standardization(field.centering))
    return document


def deserialize_eofs(document: dict[str, JSONValue], location: str) -> EOFModel:
    """Return the model that `serialize_eofs` wrote, or raise FormatError at `location`."""
    fields = FieldReader(document, location)
    fields.check_field("pca", type(document.get("pca")) is dict)
    pca_model = deserialize_model(document["pca"], location)
    width, frame_count = pca_model.n_features_in_, document["pca"].get("n_samples")
    fields.check_field("pca", type(frame_count) is int and frame_count > 1)
    layout = _read_layout(fields)
    flags = bytes(fields.read_field("mask", lambda flag: is_index(flag, 2), (layout.size,)))
    fields.check_field("mask", layout.size - sum(flags) == width)
    field = Field(
        Mask(layout, flags),
        read_standardization(fields, width),
        fields.read_field("weights", isfinite, (width,)),
        fields.read_field("anomalies", isfinite, (frame_count, width)),
    )
    significant_count = fields.read_field("n_significant", lambda n: is_index(n, width + 1))
    rhos = fields.read_field("autocorrelations", is_proportion, (pca_model.n_components_ + 1,))
    return EOFModel(field, pca_model, significant_count, rhos)


def _read_layout(fields: FieldReader) -> Layout:
    shape = fields.read_field("shape", lambda n: type(n) is int and n > 0, (ANY_LENGTH,))
    names = fields.read_field("axis_names", lambda x: x is None or is_text(x), (len(shape),))
    labels = fields.read_field("axis_labels", lambda _: True, (len(shape),))
    for axis, length in zip(labels, shape):
        fields.check_field("axis_labels", axis is None or are_valid(axis, is_label, (length,)))
    return Layout(tuple(shape), labels, names)
