"""The format "refpca-factors". docs/files.md describes its keys."""

from math import inf, isfinite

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
    uniquenesses = fields.read_field("uniquenesses", reader.is_proportion, (reader.ANY_LENGTH,))
    width = len(uniquenesses)
    axes = reader.read_axes(fields, width)
    count = len(axes.components)
    fields.check_field("components", count > 0 and count_degrees_of_freedom(width, count) >= 0)
    squares = [s * s for s in axes.deviations]
    fields.check_field("explained_variance", all(map(reader.is_close, axes.variances, squares)))
    method = fields.read_field("method", lambda name: name in METHOD_TITLES)
    is_likelihood = method == "maximum_likelihood"
    fit = FactorFit(
        method,
        reader.read_standardization(fields, width),
        fields.read_field("n_samples", reader.is_positive, optional=True),
        axes,
        fields.read_field("score_weights", isfinite, (count, width)),
        fields.read_field("objective", isfinite),
        uniquenesses,
        fields.read_field(
            "heywood_variables", lambda j: reader.is_index(j, width), (reader.ANY_LENGTH,)
        ),
        fields.read_field("residual_correlations", isfinite, (width, width)),
        fields.read_field("null_objective", isfinite) if is_likelihood else None,
    )
    fields.check_field("n_samples", not is_likelihood or (fit.n_samples or inf) > width)
    return FactorModel(fit, reader.read_rotation(fields, count))
