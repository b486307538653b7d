"""The summary of a fitted PCA, for a terminal or a notebook."""

from ..core.compat import TYPE_CHECKING
from ..core.containers import get_names
from ..reporting.document import Document
from ..reporting.formatting import format_count, format_list, make_numbered_names
from ..reporting.tables import add_variance_table, add_vector_tables

if TYPE_CHECKING:
    from .axes import ComponentSet, Rotation, Standardization


def summarize_pca(
    standardization: Standardization,
    axes: ComponentSet,
    rotation: Rotation | None,
    names: list[str],
    available_count: int,
    n_samples: float | None,
) -> Document:
    """Return the variances of the named axes, and their components or rotated loadings."""
    deviations = standardization.deviations
    variables = get_names(standardization.labels) or make_numbered_names("V", len(deviations))
    title = "PCA"
    if rotation:
        title = f"{rotation.method[0].upper()}{rotation.method[1:]} rotation of a PCA"
    source = format_count(len(variables), "variable")
    if n_samples:
        source = f"{format_count(n_samples, 'row')} and {source}"
    kept = f"{len(names)} of {format_count(available_count, 'component')}"
    document = Document().add_paragraph(f"{title} of {source}: {kept}.")
    constant = [name for name, deviation in zip(variables, deviations) if not deviation]
    if constant:
        document.add_paragraph(f"Constant, so contributing nothing: {format_list(constant)}.")
    columns = [("variance", axes.variances), ("std. dev.", axes.deviations)]
    add_variance_table(document, names, axes.variance_ratios, columns)
    if rotation:
        add_vector_tables(document, "loadings", axes.compute_loadings(), names, variables)
        if rotation.correlation:
            add_vector_tables(document, "correlations", rotation.correlation, names, names)
    else:
        add_vector_tables(document, "components", axes.components, names, variables)
    return document
