"""The solvers other than the default, for comparison and proof. The textbook solver is first."""

__lazy_modules__ = ["refpca.linalg.scaling"]

from math import sqrt

from ...core.compat import TYPE_CHECKING, bit_length, dot, get_integer_ratio
from ...core.floats import EPS
from ...core.limits import (
    check_proof_order,
)
from ...exact.rounding import round_ratio, shift_ratio
from ...linalg.conventions import argsort_descending, normalize_vector
from ...linalg.eigenpairs import Eigenpairs
from ...linalg.scaling import TARGET_EXPONENT, round_integer_matrix
from ...linalg.vectors import make_coordinate_vector, transpose_matrix

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ...core.types import Matrix, Vector
    from ...stats.scatter import Scatter


def solve_by_jacobi(scatter: Scatter, count: int) -> Eigenpairs:
    """The textbook solver: round the covariance matrix to floats, and diagonalize it."""
    from ...linalg.eigen import eigen  # MicroPython has no lazy imports.

    covariance, exponent = round_integer_matrix(scatter.build_matrix())
    values, vectors = eigen(covariance, "jacobi")
    values = _clear_rounding_errors(values, vectors, covariance)
    order = argsort_descending(values)[: scatter.component_count]
    variances = [shift_ratio(get_integer_ratio(values[k]), exponent) for k in order]
    return Eigenpairs(variances, [vectors[k] for k in order])


def _clear_rounding_errors(values: Vector, vectors: Matrix, covariance: Matrix) -> Vector:
    """Return the values, with 0 for each that the rounding of the matrix can account for.

    Entry (i, j) has an error of a few ε·σᵢσⱼ, which moves vᵀΣ v by a few ε (Σ |vⱼ| σⱼ)².
    """
    roots = [sqrt(4 * EPS * row[j]) for j, row in enumerate(covariance)]
    return [x if x > dot(map(abs, v), roots) ** 2 else 0.0 for x, v in zip(values, vectors)]


def solve_by_charpoly(scatter: Scatter, count: int) -> Eigenpairs:
    """Diamantidis's route: the roots of det(Σ - λI) = 0, and then (Σ - λI) v = 0."""
    from ...linalg.characteristic import solve_characteristic_equation  # CPython only.

    eigenpairs = solve_characteristic_equation(scatter.build_matrix())
    return Eigenpairs(eigenpairs.values[: scatter.component_count], eigenpairs.vectors)


def solve_by_svd(scatter: Scatter, count: int) -> Eigenpairs:
    """Menke's route: if Z = U S Vᵀ, then ZᵀZ = V S² Vᵀ. No p x p matrix is formed."""
    from ...linalg.golub_kahan import solve_by_golub_kahan  # MicroPython has no lazy imports.

    factors, denominator = scatter.compute_column_factors()
    active_indices = [j for j, s in enumerate(scatter.diagonal) if s]  # Not the constant columns.
    variances = [(0, 1)] * scatter.component_count
    if not (scatter.columns and active_indices):
        return Eigenpairs(variances, _embed_vectors([], [], scatter.width))

    max_bits = max(bit_length(scatter.diagonal[j] * factors[j] ** 2) for j in active_indices)
    shift = TARGET_EXPONENT - max_bits // 2
    columns = []
    for j in active_indices:
        multiplier, divisor = shift_ratio((factors[j], 1), shift)
        columns.append([round_ratio(x * multiplier, divisor) for x in scatter.columns[j]])
    row_count = len(columns[0])
    vectors: Iterable[Vector]
    if row_count >= len(columns):
        _, s, vectors = solve_by_golub_kahan(columns)
    else:
        vectors, s, _ = solve_by_golub_kahan(transpose_matrix(columns))

    # Centering removes one dimension. If another value is as small as a rounding error, the exact
    # rank decides whether it is zero.
    rank = min(len(s), row_count - scatter.sample.center)
    if s[rank - 1] <= max(row_count, len(columns)) * EPS * s[0]:
        rank = scatter.compute_rank()
    for k, (n, d) in enumerate(map(get_integer_ratio, s[:rank])):
        variances[k] = shift_ratio((n * n, d * d * denominator), -2 * shift)
    return Eigenpairs(variances, _embed_vectors(vectors, active_indices, scatter.width))


def _embed_vectors(vectors: Iterable[Vector], indices: list[int], width: int) -> Iterator[Vector]:
    """Yield the vectors with zeros outside `indices`, then the other coordinate vectors."""
    for v in vectors:
        embedded = [0.0] * width
        for j, x in zip(indices, normalize_vector(v)):
            embedded[j] = x
        yield embedded
    for j in sorted(set(range(width)) - set(indices)):
        yield make_coordinate_vector(width, j)


def solve_with_proof(scatter: Scatter, count: int) -> Eigenpairs:
    """The solver "exact": correctly rounded variances, with the bounds that prove it."""
    from ...proof.principal import prove_pca  # CPython only.

    if not scatter.is_exact:
        check_proof_order(scatter.width, scatter.width)
    return prove_pca(scatter)
