"""PCA of a wide table Z, through the n x n Gram matrix Z Zᵀ in place of the p x p matrix ZᵀZ.

The two have the same non-zero eigenvalues, and if Z Zᵀ u = λ u then Zᵀu is a component.
"""

from math import floor, ldexp

from ...core.compat import MICROPYTHON, TYPE_CHECKING, bit_length, dot
from ...core.floats import MAX_EXPONENT
from ...exact.integers import IntegerMatrix
from ...exact.products import compute_gram_matrix, compute_inner_products
from ...exact.rank import compute_rank
from ...exact.rounding import shift_ratio
from ...linalg.conventions import normalize_vector
from ...linalg.eigenpairs import VECTOR_BITS, Eigenpairs
from ...linalg.semidefinite import (
    MIN_TRIDIAGONAL_ORDER,
    compute_cholesky_factor,
    solve_semidefinite,
)

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ...core.types import IntegerRows, Vector
    from ...stats.scatter import Scatter

BATCH_SIZE = 50  # Components computed at a time, since exact products are faster in batches.
MAX_INTEGER_BITS = MAX_EXPONENT - 28  # An integer of this length converts to a float safely.


def solve_wide_table(scatter: Scatter, count: int) -> Eigenpairs:
    """Return the eigenpairs of a scatter that has `columns`, as `solve_semidefinite` would.

    The table is reduced to a square one in fixed-point integers. If Z Zᵀ = L Lᵀ, then Z = L Q for
    orthonormal rows Q. In the basis Q the covariance matrix is LᵀL, and each of its eigenvectors y
    gives the component y Q.
    """
    if not MICROPYTHON and scatter.component_count >= MIN_TRIDIAGONAL_ORDER:
        from .rounded_table import solve_rounded_table  # CPython only.

        if eigenpairs := solve_rounded_table(scatter, count):
            return eigenpairs
    columns, denominator = scatter.build_scaled_columns(VECTOR_BITS)
    gram = compute_gram_matrix(list(zip(*columns)))

    def get_rank(pivot_count: int) -> int:
        return pivot_count if pivot_count == scatter.max_rank else compute_rank(gram)

    factor, pivots, exponent = compute_cholesky_factor(IntegerMatrix(gram, denominator), get_rank)
    rank = len(factor)
    reduced_covariance = IntegerMatrix(compute_gram_matrix(factor), 1)
    reduced = solve_semidefinite(reduced_covariance, count, lambda _: rank)
    values = [shift_ratio(value, 2 * exponent) for value in reduced.values]
    triangle = [[column[i] for i in pivots] for column in factor]
    pivot_columns = [[column[i] for i in pivots] for column in columns]
    return Eigenpairs(values, _expand_vectors(reduced.vectors, triangle, pivot_columns))


def _expand_vectors(
    vectors: Iterable[Vector], triangle: IntegerRows, pivot_columns: IntegerRows
) -> Iterator[Vector]:
    """Yield y Q = (y L⁻¹) Z for each y. The terms cancel, so they are summed in integers."""
    coefficients = [_solve_triangular_system(triangle, y) for y in vectors]
    for start in range(0, len(coefficients), BATCH_SIZE):
        batch = coefficients[start : start + BATCH_SIZE]
        for component in zip(*compute_inner_products(pivot_columns, batch)):
            excess_bits = bit_length(max(map(abs, component))) - MAX_INTEGER_BITS
            if excess_bits > 0:
                component = tuple(x >> excess_bits for x in component)
            yield normalize_vector(list(map(float, component)))


def _solve_triangular_system(upper: IntegerRows, y: Vector) -> list[int]:
    """Return integers x such that upper·x is a multiple of y, to more than a float's precision."""
    shift = bit_length(upper[0][0])
    x: list[int] = []
    for k in range(len(y) - 1, -1, -1):
        right = floor(ldexp(y[k], VECTOR_BITS)) << shift
        x.insert(0, (right - dot(upper[k][k + 1 :], x)) // upper[k][k])
    return x
