"""SVG figures. Each function returns a `Figure`, which Jupyter shows and `save` writes.

Each raises ValueError if an argument has the wrong type, a value or an index is invalid, or a
shape or a number of names does not match.
"""

__lazy_modules__ = [
    "refpca.plots.fields",
    "refpca.plots.heat_maps",
    "refpca.plots.images",
    "refpca.plots.intervals",
    "refpca.plots.monitoring",
    "refpca.plots.samples",
    "refpca.plots.spectra",
    "refpca.plots.svg",
    "refpca.plots.triangle",
    "refpca.plots.variables",
]

from .fields import amplitudes, patterns, reconstruction
from .heat_maps import draw_loading_heat_map, factors, loadings
from .images import bands
from .intervals import draw_loading_intervals
from .monitoring import draw_contributions, draw_control_charts
from .samples import biplot, principal_axes, scores
from .spectra import draw_cross_validation, draw_parallel_analysis, scree
from .svg import Figure
from .triangle import ternary
from .variables import criterion, draw_correlation_circle, draw_loading_curves

__all__ = [
    "Figure",
    "amplitudes",
    "bands",
    "biplot",
    "criterion",
    "draw_contributions",
    "draw_control_charts",
    "draw_correlation_circle",
    "draw_cross_validation",
    "draw_loading_curves",
    "draw_loading_heat_map",
    "draw_loading_intervals",
    "draw_parallel_analysis",
    "factors",
    "loadings",
    "patterns",
    "principal_axes",
    "reconstruction",
    "scores",
    "scree",
    "ternary",
]
