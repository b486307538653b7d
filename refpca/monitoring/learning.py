"""From the exact sums of normal rows to a scorer."""

__lazy_modules__ = ["refpca.decomposition.pca.wide_solver"]

from ..core.compat import MICROPYTHON, TYPE_CHECKING, collect_garbage_early
from ..core.floats import EPS
from ..decomposition.axes import build_standardization
from ..exact.rounding import round_ratio, round_sqrt_ratio
from ..linalg.semidefinite import solve_semidefinite
from ..stats.scatter import SumScatter
from ..stats.sums import Sums
from .scoring import RowScorer

if not MICROPYTHON:
    from ..decomposition.pca.wide_solver import solve_wide_table

if TYPE_CHECKING:
    from ..core.types import Vector
    from ..stats.scatter import Scatter


def find_unresolved_variables(
    scatter: Scatter, resolutions: Vector | None, epsilon: float = EPS
) -> list[int]:
    """Return the indices of the variables that vary by less than their resolution, or `epsilon`.

    `epsilon` is relative to the mean. A constant that was read in two precisions varies that much.
    """
    indices = []
    for j, variance in enumerate(scatter.compute_variances()):
        rounding = epsilon * abs(round_ratio(*scatter.sample.means[j]))
        if 0 < round_sqrt_ratio(*variance) < max(rounding, resolutions[j] if resolutions else 0):
            indices.append(j)
    return indices


def build_scatter(sums: Sums, scale: bool, constant_indices: list[int]) -> Scatter:
    """Return the scatter of the rows, as if these variables had stayed at their means."""
    means = sums.compute_means()
    if constant_indices:
        totals = [0 if j in constant_indices else x for j, x in enumerate(sums.totals)]
        cross = [
            [0 if i in constant_indices or j in constant_indices else x for j, x in enumerate(row)]
            for i, row in enumerate(sums.cross)
        ]
        sums = Sums(sums.count, sums.denominators, totals, cross)
    scatter = SumScatter(sums, True, scale, 1)
    scatter.sample.means = means
    return scatter


@collect_garbage_early  # Slower, but the solve would otherwise fragment a small heap.
def fit_scorer(
    scatter: Scatter, component_count: int, resolutions: Vector | None
) -> tuple[RowScorer, Vector]:
    """Return the scorer of the leading components that have variance, and the variance ratios."""
    count = min(component_count, scatter.component_count)
    if not MICROPYTHON and scatter.columns:
        eigenpairs = solve_wide_table(scatter, count)
    else:
        eigenpairs = solve_semidefinite(scatter.build_triangle(), count, scatter.compute_rank)
    deviations = [round_sqrt_ratio(n, d) for n, d in eigenpairs.values[:count] if n > 0]
    components = [v for _, v in zip(deviations, eigenpairs.vectors)]
    standardization = build_standardization(scatter)
    scorer = RowScorer(standardization, components, deviations, scatter.scale, resolutions)
    return scorer, scatter.compute_variance_ratios(eigenpairs.values)
