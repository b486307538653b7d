"""The eigenproblem Σ v = λ v, by the default route or by one of four alternatives.

Each solver takes a `Scatter` and the number of vectors that are needed. It returns all min(n, p)
eigenvalues, and at least that many vectors.
"""

from ...core.compat import TYPE_CHECKING
from ...core.limits import (
    check_cell_count,
    check_charpoly_order,
    check_proof_order,
    check_size_limit,
    check_table_shape,
)
from ...linalg.conventions import normalize_vector
from ...linalg.eigenpairs import Eigenpairs
from ...linalg.semidefinite import solve_semidefinite
from ...linalg.vectors import complete_orthonormal_basis
from .alternative_solvers import solve_by_charpoly, solve_by_jacobi, solve_by_svd, solve_with_proof

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from ...core.types import ShapeCheck, Vector
    from ...stats.scatter import Scatter


def solve_by_default_route(scatter: Scatter, count: int) -> Eigenpairs:
    """The solver "auto": even a variance far below the largest keeps nearly all its digits.

    The textbook's Jacobi method, which is the solver "jacobi", first rounds Σ to floats. This one
    factors Σ = L Lᵀ in integers, and rotates the columns of L: see linalg/semidefinite.py.
    """
    if scatter.columns:  # A wide table.
        from .wide_solver import solve_wide_table  # MicroPython has no lazy imports.

        eigenpairs = solve_wide_table(scatter, count)
    else:
        eigenpairs = solve_semidefinite(scatter.build_triangle(), count, scatter.compute_rank)
    zero = 0, 1  # Each value is a ratio (numerator, denominator).
    values = (eigenpairs.values + [zero] * scatter.component_count)[: scatter.component_count]
    last_numerator, _ = values[count - 1]
    if last_numerator:
        return Eigenpairs(values, eigenpairs.vectors)
    # Past the rank the variances are 0, and any further orthonormal vectors are components.
    return Eigenpairs(values, _complete_vectors(eigenpairs.vectors, scatter.width, count))


def _complete_vectors(vectors: Iterable[Vector], size: int, count: int) -> Iterator[Vector]:
    basis = []
    for v in vectors:
        basis.append(v)
        yield v
    yield from map(normalize_vector, complete_orthonormal_basis(basis, size, count)[len(basis) :])


def _check_covariance_order(row_count: int, column_count: int) -> None:
    check_size_limit(column_count, "the order of the matrix", remedy="use the solver 'auto'")


def _check_stored_table(row_count: int, column_count: int) -> None:
    check_table_shape(row_count, column_count)
    check_cell_count(row_count, column_count)


class Solver:
    """A `solve` function, its size limit, and whether it needs the rows and not just their sums."""

    def __init__(
        self,
        solve: Callable[[Scatter, int], Eigenpairs],
        check_shape: ShapeCheck,
        needs_rows: bool = False,
    ) -> None:
        self.solve = solve
        self.check_shape = check_shape
        self.needs_rows = needs_rows


SOLVERS = {
    "auto": Solver(solve_by_default_route, check_table_shape),
    "jacobi": Solver(solve_by_jacobi, _check_covariance_order),
    "charpoly": Solver(solve_by_charpoly, check_charpoly_order),
    "svd": Solver(solve_by_svd, _check_stored_table, needs_rows=True),
    "exact": Solver(solve_with_proof, check_proof_order),
}
