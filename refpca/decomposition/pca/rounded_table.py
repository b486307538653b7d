"""The route of `linalg.leading` for a large wide table Z, with Z Zᵀ computed in floats.

If V spans the leading eigenvectors of Z Zᵀ, the left singular vectors of Zᵀ V are the components.
"""

from math import ldexp, sqrt

from ...core.compat import bit_length, dot, get_integer_ratio
from ...core.types import IntegerRows, Matrix, Vector
from ...exact.rounding import round_ratio, shift_ratio
from ...linalg.eigenpairs import VECTOR_BITS, Eigenpairs
from ...linalg.leading import ROW_BITS, Spectrum, decompose_images, multiply_in_integers
from ...stats.scatter import Scatter
from ...stats.sums import build_symmetric_matrix

# Rounding Z to floats changes λ by a relative ε·√(λ₁/λ) at most. This ratio keeps that below 1e-13.
MAX_ROUNDED_CONDITION = 40_000
BLOCK_WIDTH = 256


def solve_rounded_table(scatter: Scatter, count: int) -> Eigenpairs | None:
    """Decompose Zᵀ V, for leading eigenvectors V of Z Zᵀ. Return None if floats lose digits."""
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
