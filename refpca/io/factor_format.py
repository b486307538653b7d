"""The format "refpca-factors". docs/files.md describes its keys."""

from math import inf

from ..core.formats import FACTORS_FORMAT
from ..core.types import JSONValue
from ..decomposition.factors.fit_indices import count_degrees_of_freedom
from ..decomposition.factors.model import METHOD_TITLES, FactorFit, FactorModel
from . import model_reader as reader
from .model_format import serialize_axes, serialize_standardization


def serialize_factors(model: FactorModel) -> dict[str, JSONValue]:
    """Return the model as a JSON object."""
    fit = model._fit
    keys = (
        "method", "n_samples", "objective", "null_objective", "uniquenesses", "heywood_variables",
        "score_weights", "residual_correlations",
    )  # fmt: skip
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
    method = fields.read_value("method", lambda x: reader.require_valid(x, x in METHOD_TITLES))
    is_likelihood = method == "maximum_likelihood"

    def parse_row(row: JSONValue) -> JSONValue:
        return reader.parse_list(row, width, reader.parse_finite)

    fit = FactorFit(
        method,
        reader.read_standardization(fields, width),
        fields.read_value("n_samples", reader.parse_positive, optional=True),
        axes,
        fields.read_list("score_weights", count, parse_row),
        fields.read_value("objective", reader.parse_finite),
        uniquenesses,
        fields.read_list("heywood_variables", -1, lambda j: reader.parse_index(j, width)),
        fields.read_list("residual_correlations", width, parse_row),
        fields.read_value("null_objective", reader.parse_finite) if is_likelihood else None,
    )
    fields.check_field("n_samples", not is_likelihood or (fit.n_samples or inf) > width)
    return FactorModel(fit, reader.read_rotation(fields, count))
