"""Loadings and factors as heat maps, or as curves if there are too many variables."""

__lazy_modules__ = ["refpca.decomposition.mixtures.factorization"]

from math import floor, log10

from ..core.conversion import convert_table
from ..core.errors import ParameterError
from ..core.limits import check_table_shape
from ..core.types import LabelsLike, Matrix, TableLike
from ..decomposition.mixtures.factorization import Factorization
from ..decomposition.model import PCAModel
from ..decomposition.pca.estimator import PCA
from ..linalg.vectors import transpose_matrix
from ..reporting.formatting import make_numbered_names
from .arguments import (
    convert_names,
    convert_variable_names,
    format_model_title,
    get_model,
    is_oblique,
)
from .axes import format_number
from .colors import DARK_CELL_RATIO, FOREGROUND
from .curves import CurvePanel, draw_curve_panels, make_variable_axis
from .geometry import Box, Interval
from .raster import compute_color_limit, draw_color_bar, draw_raster
from .svg import Figure, estimate_text_width, truncate_text

MAX_HEAT_MAP_VARIABLES = 100
MAX_VECTORS = 10


def loadings(model: PCA | PCAModel, names: LabelsLike = None) -> Figure:
    """Draw the loadings before and after a rotation. Of an oblique one, the pattern is drawn.

    A model without a rotation is rotated by varimax. `names` are as for `biplot`.
    """
    model = get_model(model)
    variable_names = convert_variable_names(model, names)
    after = model if model.rotation else model.rotated()
    before = after.unrotated_
    heading = "after (pattern)" if is_oblique(after) else "after"
    panels = [
        CurvePanel("before", before.loadings_, before.get_feature_names_out()),
        CurvePanel(heading, after.loadings_, after.get_feature_names_out()),
    ]
    title = format_model_title("Loadings before and", after)
    return _draw_vector_panels(title, panels, variable_names, "loading")


def draw_loading_heat_map(
    loadings: TableLike,
    names: LabelsLike = None,
    factor_names: LabelsLike = None,
    *,
    title: str = "Loadings",
) -> Figure:
    """Draw k x p loadings, with a column for each factor and a row for each variable.

    `names` are those of the p variables, and `factor_names` those of the k factors. By default
    they are the table's own labels, or V1, V2, ... and F1, F2, ...
    """
    table = convert_table(loadings, "loadings", check_shape=check_table_shape)
    factor_count, variable_count = table.shape
    factor_names = convert_names(factor_names, factor_count, table.row_labels, "F", "factor_names")
    panel = CurvePanel("", [list(map(float, row)) for row in table.rows], factor_names)
    variable_names = convert_names(names, variable_count, table.labels)
    return _draw_vector_panels(str(title), [panel], variable_names, "loading")


def factors(factorization: Factorization, names: LabelsLike = None) -> Figure:
    """Draw the k x p factors of a factorization. `names` are those of the p variables."""
    if not isinstance(factorization, Factorization):
        raise ParameterError("factorization", "a factorization", type(factorization))
    vectors = factorization.factors
    panel = CurvePanel("", vectors, make_numbered_names("F", len(vectors)))
    variable_names = convert_names(names, len(vectors[0]), factorization.subspace.table.labels)
    return _draw_vector_panels("Factors", [panel], variable_names, "amount")


def _draw_vector_panels(
    title: str, panels: list[CurvePanel], variable_names: list[str], quantity: str
) -> Figure:
    """Draw each panel's k vectors of p entries, under its label, which may be empty."""
    if len(panels[0].curves) > MAX_VECTORS:
        title += f" (first {MAX_VECTORS} of {len(panels[0].curves)})"
        for panel in panels:
            panel.curves, panel.names = panel.curves[:MAX_VECTORS], panel.names[:MAX_VECTORS]
    figure = Figure(title)
    if len(variable_names) <= MAX_HEAT_MAP_VARIABLES:
        _draw_heat_maps(figure, panels, list(map(truncate_text, variable_names)), quantity)
    else:
        for panel in panels:
            panel.label = f"{quantity} {panel.label}".strip()
        draw_curve_panels(figure, make_variable_axis(variable_names), panels, height=200)
    return figure


def _draw_heat_maps(
    figure: Figure, panels: list[CurvePanel], variable_names: list[str], quantity: str
) -> None:
    """Draw the panels side by side, on one color scale."""
    limit = compute_color_limit(vector for panel in panels for vector in panel.curves)
    row_height = 22 if len(variable_names) <= 20 else 17
    top = 70 if panels[0].label else 56
    left = 24 + max(map(estimate_text_width, variable_names))
    height = row_height * len(variable_names)
    for j, name in enumerate(variable_names):
        figure.draw_text((left - 8, top + row_height * (j + 0.5) + 4), name, "end")
    for panel in panels:
        names = [truncate_text(name, 16) for name in panel.names]
        column_width = max(46, 120 / len(names), 6 + max(map(estimate_text_width, names)))
        box = Box(left, top, column_width * len(names), height)
        figure.draw_text((box.center[0], top - 24), panel.label, bold=True)
        for k, name in enumerate(names):
            figure.draw_text((left + column_width * (k + 0.5), top - 6), name)
        _draw_cells(figure, box, transpose_matrix(panel.curves), limit)
        left = box.right + 24
    draw_color_bar(figure, Box(left, top, 12, max(130, min(height, 260))), limit, quantity)


def _draw_cells(figure: Figure, box: Box, grid: Matrix, limit: float) -> None:
    """Color the cells, and write their values if these fit without an exponent."""
    draw_raster(figure, box, grid, Interval(-limit, limit))
    figure.draw_box(box)
    if not 0.02 <= limit < 1e4:
        return
    decimal_count = max(0, 1 - floor(log10(limit / 2)))
    for i, row in enumerate(grid):
        y = box.top + box.height * (i + 0.5) / len(grid) + 4
        for k, value in enumerate(row):
            x = box.left + box.width * (k + 0.5) / len(row)
            color = "white" if abs(value) > DARK_CELL_RATIO * limit else FOREGROUND
            figure.draw_text((x, y), format_number(value, f".{decimal_count}f"), color=color)
