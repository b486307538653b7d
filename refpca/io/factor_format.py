"""The format "refpca-factors". docs/files.md describes its keys."""

from math import inf, isfinite

from ..core.formats import FACTORS_FORMAT
from ..core.types import JSONValue
from ..decomposition.factors.extraction import EXTRACTION_METHODS
from ..decomposition.factors.fit_indices import count_degrees_of_freedom
from ..decomposition.factors.model import FactorModel
from . import model_reader as reader
from .model_format import serialize_axes, serialize_standardization


def serialize_factors(model: FactorModel) -> dict[str, JSONValue]:
    """Return the model as a JSON object."""
    keys = "n_samples", "objective", "uniquenesses", "heywood_variables", "residual_correlations"
    return {
        "format": FACTORS_FORMAT,
        "version": 1,
        "method": model.method,
        "null_objective": model._null_objective,
        "score_weights": model._score_weights,
        **{key: getattr(model, key + "_") for key in keys},
        **serialize_axes(model._axes, model.rotation),
        **serialize_standardization(model._standardization),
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
    method = fields.read_field("method", lambda name: name in EXTRACTION_METHODS)
    is_likelihood = method == "maximum_likelihood"
    n_samples = fields.read_field("n_samples", reader.is_positive, optional=True)
    fields.check_field("n_samples", not is_likelihood or (n_samples or inf) > width)
    return FactorModel(
        method,
        n_samples,
        fields.read_field("objective", isfinite),
        uniquenesses,
        fields.read_field(
            "heywood_variables", lambda j: reader.is_index(j, width), (reader.ANY_LENGTH,)
        ),
        fields.read_field("residual_correlations", isfinite, (width, width)),
        fields.read_field("null_objective", isfinite) if is_likelihood else None,
        reader.read_standardization(fields, width),
        axes,
        fields.read_field("score_weights", isfinite, (count, width)),
        reader.read_rotation(fields, count),
    )
