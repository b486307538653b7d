"""PCA of a wide table Z, through the n x n Gram matrix Z Zᵀ in place of the p x p matrix ZᵀZ.

The two have the same non-zero eigenvalues, and if Z Zᵀ u = λ u then Zᵀu is a component.
"""

from math import floor, ldexp, sqrt

from ...core.compat import TYPE_CHECKING, bit_length, dot, get_integer_ratio
from ...core.floats import MAX_EXPONENT, PRECISION
from ...exact.integers import IntegerMatrix
from ...exact.products import compute_gram_matrix, compute_inner_products
from ...exact.rank import compute_rank
from ...exact.rounding import round_ratio, shift_ratio
from ...linalg.conventions import normalize_vector
from ...linalg.eigenpairs import Eigenpairs
from ...linalg.leading import (
    ROW_BITS,
    VECTOR_BITS,
    Spectrum,
    decompose_images,
    multiply_in_integers,
)
from ...linalg.semidefinite import (
    MIN_TRIDIAGONAL_ORDER,
    compute_cholesky_factor,
    solve_semidefinite,
)
from ...stats.moments import build_symmetric_matrix

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ...core.types import IntegerRows, Matrix, Vector
    from ...linalg.semidefinite import CholeskyFactor
    from ...stats.scatter import Scatter

# Rounding Z to floats changes λ by a relative ε·√(λ₁/λ) at most. This ratio keeps that below 1e-13.
MAX_ROUNDED_CONDITION = 40_000
BLOCK_WIDTH = 256
BATCH_SIZE = 16  # Components computed at a time, since exact products are faster in batches.
MAX_INTEGER_BITS = MAX_EXPONENT - 28  # An integer of this length converts to a float safely.


def solve_wide_table(scatter: Scatter, count: int) -> Eigenpairs:
    """Return the eigenpairs of a scatter that has `columns`, as `solve_semidefinite` would."""
    return _solve_rounded_table(scatter, count) or _solve_integer_table(scatter, count)


def _solve_integer_table(scatter: Scatter, count: int) -> Eigenpairs:
    """Reduce the table to a square one in fixed-point integers, and solve that.

    If Z Zᵀ = L Lᵀ, then Z = L Q for orthonormal rows Q. In the basis Q the covariance matrix is
    LᵀL, and each of its eigenvectors y gives the component y Q.
    """
    columns, denominator = scatter.build_scaled_columns(PRECISION + 7)
    gram = compute_gram_matrix(list(zip(*columns)))

    def get_rank(pivot_count: int) -> int:
        return pivot_count if pivot_count == scatter.max_rank else compute_rank(gram)

    factor = compute_cholesky_factor(IntegerMatrix(gram, denominator), get_rank)
    rank = len(factor.columns)
    reduced_covariance = IntegerMatrix(compute_gram_matrix(factor.columns), 1)
    reduced = solve_semidefinite(reduced_covariance, count, lambda _: rank)
    values = [shift_ratio(value, 2 * factor.exponent) for value in reduced.values]
    pivot_columns = [[column[i] for i in factor.pivots] for column in columns]
    return Eigenpairs(values, _expand_vectors(reduced.vectors, factor, pivot_columns))


def _expand_vectors(
    vectors: Iterable[Vector], factor: CholeskyFactor, pivot_columns: IntegerRows
) -> Iterator[Vector]:
    """Yield y Q = (y L⁻¹) Z for each y. The terms cancel, so they are summed in integers."""
    triangle = [[column[i] for i in factor.pivots] for column in factor.columns]
    coefficients = [_solve_triangular_system(triangle, y) for y in vectors]
    for start in range(0, len(coefficients), BATCH_SIZE):
        batch = coefficients[start : start + BATCH_SIZE]
        for component in zip(*compute_inner_products(pivot_columns, batch)):
            excess_bits = bit_length(max(max(component), -min(component))) - MAX_INTEGER_BITS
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


def _solve_rounded_table(scatter: Scatter, count: int) -> Eigenpairs | None:
    """Decompose Zᵀ V, for leading eigenvectors V of Z Zᵀ. Return None if floats lose digits."""
    if scatter.component_count < MIN_TRIDIAGONAL_ORDER:
        return None
    table = _RoundedTable(scatter)
    spectrum = Spectrum(table.compute_gram_matrix())
    count = spectrum.choose_basis_size(count, lambda _: scatter.max_rank)
    if not count:
        return None
    largest = spectrum.values[0]
    is_rounding_harmless = largest <= MAX_ROUNDED_CONDITION * spectrum.values[count - 1]
    needs_refinement = spectrum.needs_refinement(count)
    if needs_refinement and not is_rounding_harmless:
        return None
    basis = spectrum.find_basis(count)
    if needs_refinement:
        refined = spectrum.refine_basis(basis, table.multiply_by_gram, lambda x: sqrt(largest * x))
        if refined is None:
            return None
        basis = refined[0]
    combine_rows = table.combine_rows if is_rounding_harmless else table.combine_integer_rows
    squares, vectors = decompose_images(combine_rows(basis))
    ratios = map(get_integer_ratio, spectrum.append_remaining_values(squares)[: scatter.max_rank])
    values = [shift_ratio((n, d * table.denominator), 2 * table.exponent) for n, d in ratios]
    return Eigenpairs(values, vectors)


class _RoundedTable:
    """Z in floats, scaled to a norm of about 1, as blocks of columns that fit a processor's cache.

    Its inner products are those of the scatter, times denominator / 4^exponent.
    """

    def __init__(self, scatter: Scatter) -> None:
        factors, self.denominator = scatter.compute_column_factors()
        self.exponent = bit_length(dot(scatter.diagonal, [f * f for f in factors])) // 2
        self.integers: IntegerRows = []  # Column j of Z is integers[j]·scales[j].
        self.scales: Vector = []
        for column, square, factor in zip(scatter.columns or (), scatter.diagonal, factors):
            excess_bits = max(bit_length(square) // 2 - ROW_BITS, 0)
            self.integers.append([x >> excess_bits for x in column] if excess_bits else column)
            self.scales.append(
                round_ratio(factor, 1, excess_bits - self.exponent) if square else 0.0
            )
        columns = [[scale * x for x in c] for c, scale in zip(self.integers, self.scales)]
        self.blocks = [columns[j : j + BLOCK_WIDTH] for j in range(0, len(columns), BLOCK_WIDTH)]

    def compute_gram_matrix(self) -> Matrix:
        """Return Z Zᵀ."""
        order = len(self.blocks[0][0])
        lower = [[0.0] * (i + 1) for i in range(order)]
        for block in self.blocks:
            rows = list(zip(*block))
            lower = [[s + dot(x, y) for s, y in zip(sums, rows)] for sums, x in zip(lower, rows)]
        return build_symmetric_matrix(lambda i, j: lower[i][j], order)

    def multiply_by_gram(self, vectors: Matrix) -> Matrix:
        """Return Z (Zᵀu) for each u. The error is ε·σ₁·σ, where that of (Z Zᵀ) u is ε·σ₁²."""
        images = [[0.0] * len(u) for u in vectors]
        for block in self.blocks:
            rows = list(zip(*block))
            for u, image in zip(vectors, images):
                v = [dot(u, column) for column in block]
                image[:] = [x + dot(row, v) for x, row in zip(image, rows)]
        return images

    def combine_rows(self, vectors: Matrix) -> Matrix:
        """Return Zᵀu for each u."""
        combinations: Matrix = [[] for _ in vectors]
        for block in self.blocks:
            for u, combination in zip(vectors, combinations):
                combination += [dot(u, column) for column in block]
        return combinations

    def combine_integer_rows(self, vectors: Matrix) -> Matrix:
        """Return Zᵀu for each u, more slowly, with an error relative to its own length."""
        return [
            [ldexp(x * scale, -VECTOR_BITS) for x, scale in zip(combination, self.scales)]
            for combination in multiply_in_integers(self.integers, vectors)
        ]
