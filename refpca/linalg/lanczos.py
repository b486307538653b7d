"""The reduction of a symmetric matrix to tridiagonal form, by Lanczos's method.

Idea: each row of Q is A times the one before, made orthonormal to all earlier ones. That is more
work than Householder's reduction, but it yields Q itself, which repays it on many eigenvectors.
"""

from ..core.compat import dot, hypot
from ..core.floats import EPS
from ..core.types import Matrix, Vector
from .vectors import complete_orthonormal_basis, make_coordinate_vector, orthogonalize_vector

MAX_ORTHOGONALITY_ERROR = 16 * EPS


def run_lanczos(a: Matrix, min_coupling: float = 0.0) -> tuple[Vector, Vector, Matrix]:
    """Return the diagonal d and off-diagonal e of Q A Qᵀ, and Q, for A of norm about 1.

    All three end early if an entry of e would be below `min_coupling`.

    >>> run_lanczos([[0.5, -0.25], [-0.25, 1.0]])
    ([0.5, 1.0], [0.25], [[1.0, 0.0], [0.0, -1.0]])
    """
    tolerance = EPS * max(hypot(*row) for row in a)  # A shorter vector is a rounding error.
    d: Vector = []
    e: Vector = []
    basis: Matrix = []
    columns: Matrix = [[] for _ in a]  # The transpose of `basis`.
    q = previous = make_coordinate_vector(len(a), 0)
    beta = 0.0
    while True:
        basis.append(q)
        for column, t in zip(columns, q):
            column.append(t)
        x = [dot(row, q) for row in a]
        alpha = dot(x, q)
        d.append(alpha)
        if len(basis) == len(a):
            return d, e, basis
        # Only the last two rows have large projections. The others' are rounding errors.
        x = [t - alpha * u - beta * v for t, u, v in zip(x, q, previous)]
        weights = [dot(row, x) for row in basis] if hypot(*x) > tolerance else []
        if hypot(*weights) > MAX_ORTHOGONALITY_ERROR * hypot(*x):
            x = [t - dot(weights, column) for t, column in zip(x, columns)]
        if hypot(*weights) > hypot(*x) > tolerance:  # So much cancelled that it takes another pass.
            x = orthogonalize_vector(x, basis)
        previous, beta = q, hypot(*x)
        if beta < min_coupling:
            return d, e, basis
        if beta > tolerance:
            q = [t / beta for t in x]
        else:  # The rows span an invariant subspace, as for a repeated value. Begin another.
            q, beta = complete_orthonormal_basis(basis, len(a), len(basis) + 1)[-1], 0.0
        e.append(beta)
