"""The choice of figures for the report of a PCA."""

__lazy_modules__ = ["refpca.decomposition.resampling.result"]

from collections.abc import Sequence

from ..decomposition.model import PCAModel
from ..decomposition.pca.estimator import PCA
from ..decomposition.resampling.result import Bootstrap
from .arguments import convert_variable_names, format_loadings_title, get_model, validate_index_pair
from .heat_maps import loadings
from .intervals import draw_loading_intervals
from .samples import ScorePlane, principal_axes
from .spectra import scree
from .svg import Figure
from .variables import DEFAULT_CURVE_COUNT, criterion, draw_correlation_circle, draw_loading_curves

MAX_BIPLOT_VARIABLES = 30  # The loadings of more variables are drawn as curves.


def draw_pca_figures(
    model: PCA | PCAModel,
    rows: Sequence[Sequence[float]] | None = None,
    *,
    labels: Sequence[str] | None = None,
    sample_names: Sequence[str] | None = None,
    legend_title: str | None = None,
    sample_weight: Sequence[float] | None = None,
    bootstrap: Bootstrap | None = None,
    components: Sequence[int] | None = None,
    normalize: bool = True,
) -> dict[str, Figure]:
    """Return the figures that suit the model, by file name without its extension.

    `normalize` is the argument that the rotation was given, and the others are those of `scores`
    and `scree`. Without `rows`, no samples are drawn.
    """
    model = get_model(model)
    figures = {"scree": scree(model, bootstrap=bootstrap)}
    has_many_variables = model.n_features_in_ > MAX_BIPLOT_VARIABLES
    is_plain_bivariate = model.standardization.center and model.scale_ == [1.0, 1.0]
    has_unit_variances = all(x in (0.0, 1.0) for x in model.standardization.deviations)
    curve_indices = set(range(min(model.n_components_, DEFAULT_CURVE_COUNT)))
    if rows and is_plain_bivariate and len(rows) > 1:
        names = convert_variable_names(model, None)
        figures["axes"] = principal_axes(rows, names, labels, legend_title=legend_title)
    if components is not None or model.n_components_ > 1:
        pair = validate_index_pair("components", components or (0, 1), model.n_components_)
        curve_indices.update(pair)
        if rows:
            plane = ScorePlane(model, rows, pair, sample_names)
            plane.assign_labels(labels, legend_title, sample_weight)
            figures["scores"] = plane.draw_scores()
            if not has_many_variables:
                figures["biplot"] = plane.draw_biplot()
        if has_unit_variances:
            figures["circle"] = draw_correlation_circle(model, None, pair)
        if model.rotation:
            figures["loadings"] = loadings(model)
        if model.rotation and model.rotation.method == "varimax":
            figures["criterion"] = criterion(model.unrotated_.loadings_, normalize, pair)
    if has_many_variables:
        figures["curves"] = draw_loading_curves(model, None, sorted(curve_indices))
    if bootstrap:
        figures["intervals"] = draw_loading_intervals(bootstrap, title=format_loadings_title(model))
    return figures
