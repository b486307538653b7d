"""The format "refpca-factors". docs/files.md describes its keys."""

from ..core.formats import FACTORS_FORMAT
from ..core.types import JSONValue
from ..decomposition.factors.model import (
    METHOD_TITLES,
    FactorFit,
    FactorModel,
    count_degrees_of_freedom,
)
from . import model_reader as reader
from .model_format import serialize_axes, serialize_standardization


def serialize_factors(model: FactorModel) -> dict[str, JSONValue]:
    """Return the model as a JSON object."""
    fit = model._fit
    keys = "method", "n_samples", "objective", "uniquenesses", "heywood_variables", "score_weights"
    return {
        "format": FACTORS_FORMAT,
        "version": 1,
        **{key: getattr(fit, key) for key in keys},
        **serialize_axes(fit.axes, model.rotation),
        **serialize_standardization(fit.standardization),
    }


def deserialize_factors(document: dict[str, JSONValue], location: str) -> FactorModel:
    """Return the model that `serialize_factors` wrote, or raise FormatError at `location`."""
    fields = reader.FieldReader(document, location)
    uniquenesses = fields.read_list("uniquenesses", -1, reader.parse_share)
    width = len(uniquenesses)
    axes = reader.read_axes(fields, width)
    count = len(axes.components)
    fields.check_field("components", count > 0 and count_degrees_of_freedom(width, count) >= 0)
    squares = [s * s for s in axes.deviations]
    fields.check_field("explained_variance", all(map(reader.is_close, axes.variances, squares)))
    fit = FactorFit(
        fields.read_value("method", lambda x: reader.require_valid(x, x in METHOD_TITLES)),
        reader.read_standardization(fields, width),
        fields.read_value("n_samples", reader.parse_positive, optional=True),
        axes,
        fields.read_list(
            "score_weights", count, lambda x: reader.parse_list(x, width, reader.parse_finite)
        ),
        fields.read_value("objective", reader.parse_finite),
        uniquenesses,
        fields.read_list("heywood_variables", -1, lambda j: reader.parse_index(j, width)),
    )
    return FactorModel(fit, reader.read_rotation(fields, count))
