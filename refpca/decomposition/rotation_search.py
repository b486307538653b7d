"""Finding the rotation of a model's axes. The criteria are in `refpca.rotation`."""

from ..core.compat import TYPE_CHECKING, hypot
from ..linalg.conventions import argsort_descending, get_leading_sign
from ..linalg.vectors import make_identity, multiply_matrices
from ..rotation.driver import rotate_factors
from .axes import Rotation

if TYPE_CHECKING:
    from ..core.types import Parameter, Vector
    from .axes import ComponentSet


def find_rotation(
    axes: ComponentSet,
    active_indices: list[int],
    deviations: Vector,
    method: str,
    normalize: bool,
    restarts: int | None,
    options: dict[str, Parameter],
) -> Rotation:
    """Rotate the axes in `active_indices`, then sort them all and apply the sign convention.

    `deviations` are the variables'. The later arguments are those of `refpca.rotate_factors`.
    """
    loadings = axes.compute_loadings()
    # A constant variable takes no part. Its zeros would change the criterion's averages.
    varying = [j for j, deviation in enumerate(deviations) if deviation] or [0]
    factors = [[loadings[k][j] for j in varying] for k in active_indices or [0]]
    options = dict(options, deviations=[deviations[j] for j in varying])
    result = rotate_factors(factors, method, normalize, restarts, **options)

    matrix = make_identity(len(loadings))
    correlation = make_identity(len(loadings))
    result_matrix, result_correlation = result.rotation, result.factor_correlation
    for k, i in enumerate(active_indices):
        for m, j in enumerate(active_indices):
            matrix[i][j] = result_matrix[k][m]
            correlation[i][j] = result_correlation[k][m]

    rotated_loadings = multiply_matrices(matrix, loadings)
    signs = list(map(get_leading_sign, rotated_loadings))
    order = argsort_descending([hypot(*loading) for loading in rotated_loadings])
    matrix = [[signs[k] * t for t in matrix[k]] for k in order]
    if not result.is_oblique:
        return Rotation(method, matrix)
    correlation = [[signs[i] * signs[j] * correlation[i][j] for j in order] for i in order]
    return Rotation(method, matrix, correlation)
