"""The choice of figures for the report of a PCA."""

from collections.abc import Sequence

from ..decomposition.model import PCAModel
from ..decomposition.pca.estimator import PCA
from .arguments import convert_variable_names, get_model, validate_index_pair
from .heat_maps import loadings
from .samples import biplot, principal_axes, scores
from .spectra import scree
from .svg import Figure
from .variables import DEFAULT_CURVE_COUNT, draw_correlation_circle, draw_loading_curves
from .varimax_curve import criterion

MAX_BIPLOT_VARIABLES = 30  # The loadings of more variables are drawn as curves.


def draw_pca_figures(
    model: PCA | PCAModel,
    rows: Sequence[Sequence[float]] | None = None,
    *,
    labels: Sequence[str] | None = None,
    sample_names: Sequence[str] | None = None,
    components: Sequence[int] | None = None,
    normalize: bool = True,
) -> dict[str, Figure]:
    """Return the figures that suit the model, by file name without its extension.

    `normalize` is the argument that the rotation was given, and the others are those of `scores`.
    Without `rows`, no samples are drawn.
    """
    model = get_model(model)
    figures = {"scree": scree(model)}
    has_many_variables = model.n_features_in_ > MAX_BIPLOT_VARIABLES
    curve_indices = set(range(min(model.n_components_, DEFAULT_CURVE_COUNT)))
    if rows and _is_plain_bivariate(model) and len(rows) > 1:
        figures["axes"] = principal_axes(rows, convert_variable_names(model, None), labels)
    if components is not None or model.n_components_ > 1:
        pair = validate_index_pair("components", components or (0, 1), model.n_components_)
        curve_indices.update(pair)
        if rows:
            figures["scores"] = scores(model, rows, labels, pair, sample_names=sample_names)
        if rows and not has_many_variables:
            figures["biplot"] = biplot(model, rows, labels, None, pair, sample_names=sample_names)
        if _has_unit_variances(model):
            figures["circle"] = draw_correlation_circle(model, None, pair)
        if model.rotation:
            figures["loadings"] = loadings(model)
        if model.rotation and model.rotation.method == "varimax":
            figures["criterion"] = criterion(model.unrotated_.loadings_, normalize, pair)
    if has_many_variables:
        figures["curves"] = draw_loading_curves(model, None, sorted(curve_indices))
    return figures


def _is_plain_bivariate(model: PCAModel) -> bool:
    """Return whether the model's axes are those that `principal_axes` draws."""
    return model.standardization.center and model.scale_ == [1.0, 1.0]


def _has_unit_variances(model: PCAModel) -> bool:
    """Return whether the model is one of scaled data, or of a correlation matrix."""
    return all(deviation in (0.0, 1.0) for deviation in model.standardization.deviations)
