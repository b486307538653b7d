"""The format "refpca-eof". docs/files.md describes its keys."""

from ..core.arrays import Layout
from ..core.compat import TYPE_CHECKING
from ..core.formats import EOF_FORMAT
from ..decomposition.fields.eof_model import EOFModel, Field
from ..decomposition.fields.grids import Mask
from .model_format import serialize_model, serialize_standardization
from .model_reader import (
    FieldReader,
    deserialize_model,
    parse_finite,
    parse_index,
    parse_label,
    parse_list,
    parse_share,
    parse_text,
    read_standardization,
    require_valid,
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
    width, frame_count = pca_model.n_features_in_, pca_model.n_samples_
    fields.check_field("pca", type(frame_count) is int and frame_count > 1)
    layout = _read_layout(fields)
    flags = bytes(fields.read_list("mask", layout.size, lambda flag: parse_index(flag, 2)))
    fields.check_field("mask", layout.size - sum(flags) == width)
    field = Field(
        Mask(layout, flags),
        read_standardization(fields, width),
        fields.read_list("weights", width, parse_finite),
        fields.read_list("anomalies", -1, lambda row: parse_list(row, width, parse_finite)),
    )
    fields.check_field("anomalies", len(field.anomalies) == frame_count)
    significant_count = fields.read_value("n_significant", lambda n: parse_index(n, width + 1))
    rhos = fields.read_list("autocorrelations", pca_model.n_components_ + 1, parse_share)
    return EOFModel(field, pca_model, significant_count, rhos)


def _read_layout(fields: FieldReader) -> Layout:
    shape = fields.read_list("shape", -1, lambda n: require_valid(n, type(n) is int and n > 0))
    names = fields.read_list("axis_names", len(shape), lambda x: x if x is None else parse_text(x))
    lengths = iter(shape)

    def parse_axis(labels: JSONValue) -> JSONValue:
        length = next(lengths)
        return labels if labels is None else parse_list(labels, length, parse_label)

    return Layout(tuple(shape), fields.read_list("axis_labels", len(shape), parse_axis), names)
