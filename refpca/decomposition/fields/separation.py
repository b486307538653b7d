"""Which patterns the sample can tell apart, by the rule of North and others (1982).

An eigenvalue λ of n independent frames has the sampling error λ√(2/n). If the errors of two
neighbors bridge their gap, another sample would mix their patterns: only their span is determined.
"""

from math import sqrt

from ...core.compat import TYPE_CHECKING, dot
from ...linalg.vectors import transpose_matrix
from ...stats.serial_correlation import estimate_autocorrelation
from ..pca.solvers import solve_by_default_route

if TYPE_CHECKING:
    from ...core.types import Matrix, Vector
    from ...stats.scatter import Scatter
    from ..model import PCAModel


def estimate_pattern_autocorrelations(
    scatter: Scatter, model: PCAModel, rows: Matrix, amplitudes: Matrix
) -> Vector:
    """Return ρ of each kept amplitude and, where it matters, that of the first discarded one.

    `model` is the unrotated PCA of `scatter`, whose centered and weighted frames are `rows`, and
    `amplitudes` are their scores.
    """
    pairs = zip(transpose_matrix(amplitudes), model.measurable_deviations)
    rhos = [estimate_autocorrelation(series) if deviation else 0.0 for series, deviation in pairs]
    count = len(rhos)
    if rhos[-1] and count < scatter.component_count:  # It only enters a product with the last.
        vectors = iter(solve_by_default_route(scatter, count + 1).vectors)
        pattern = [next(vectors) for _ in range(count + 1)][-1]
        rhos.append(estimate_autocorrelation([dot(row, pattern) for row in rows]))
    return rhos


def count_effective_frames(frame_count: int, rho: float, other_rho: float) -> float:
    """Return how many independent frames would determine a covariance of two amplitudes as well.

    This is Bartlett's formula for two first-order autoregressions with these coefficients.
    """
    product = rho * other_rho
    return max(frame_count * (1 - product) / (1 + product), 1.0)


def find_degenerate_groups(values: Vector, rhos: Vector, frame_count: int) -> list[list[int]]:
    """Return the indices of each run of descending eigenvalues whose sampling errors overlap.

    Two patterns mix through the sample covariance of their amplitudes, so each pair has the
    effective count of that covariance. `rhos` are the autocorrelations of the amplitudes.

    >>> find_degenerate_groups([9, 4, 3, 1], [0, 0, 0, 0], 50)
    [[1, 2]]
    """
    groups = [[0]]
    for k in range(1, len(values)):
        relative_error = sqrt(2 / count_effective_frames(frame_count, rhos[k - 1], rhos[k]))
        if values[k - 1] - values[k] > relative_error * (values[k - 1] + values[k]):
            groups.append([])
        groups[-1].append(k)
    return [group for group in groups if len(group) > 1]
