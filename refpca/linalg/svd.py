"""The driver of the singular value decomposition."""

from ..core.compat import TYPE_CHECKING
from ..core.conversion import convert_table
from ..core.floats import scale_by_power_of_two
from ..core.limits import check_matrix_order, check_table_shape
from ..core.parameters import validate_flag
from .conventions import get_leading_sign
from .golub_kahan import solve_by_golub_kahan
from .scaling import scale_to_floats
from .vectors import transpose_matrix

if TYPE_CHECKING:
    from ..core.types import Matrix, StepObserver, TableLike, Vector


def svd(
    a: TableLike, full: bool = False, *, watch: StepObserver = None
) -> tuple[Matrix, Vector, Matrix]:
    """Return (u, s, vt) with a = u diag(s) vt.

    For k = min(m, n), u is m x k and vt is k x n. The k values in s are non-negative, largest
    first. Each row of vt has its largest entry positive.

    Args:
        a: an m x n matrix of any rank.
        full: make u and vt square.
        watch: called with the name and the state of each step.

    Raises:
        ValueError: if `a` is not a matrix of finite numbers, or is too large.
        OverflowError: if a singular value is too large for a float.

    >>> u, s, vt = svd([[1, 2, 3, 4], [2, 0, 1, 7]])
    >>> [round(x, 5) for x in s]
    [8.78146, 2.6241]
    """
    full = validate_flag("full", full)
    table = convert_table(a, check_shape=check_matrix_order if full else check_table_shape)
    scaled, exponent = scale_to_floats(table.rows)
    if watch:
        watch("scale", exponent)
    row_count, column_count = table.shape
    if row_count >= column_count:
        long_vectors, s, vt = solve_by_golub_kahan(transpose_matrix(scaled), full, watch)
        u = list(long_vectors)
    else:  # Decompose Aᵀ, whose columns are the rows of A.
        long_vectors, s, u = solve_by_golub_kahan(scaled, full, watch)
        vt = list(long_vectors)
    for k, v in enumerate(vt):
        if get_leading_sign(v) < 0:
            for vector in u[k : k + 1] + [v]:  # A full vt may have more vectors than u.
                vector[:] = [0 - x for x in vector]  # Unlike -x, this makes no -0.0.
    return transpose_matrix(u), [scale_by_power_of_two(x, exponent) for x in s], vt
