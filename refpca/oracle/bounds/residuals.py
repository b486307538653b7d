"""Exact residuals and orthogonality of given vectors (docs/verdict_proof.md, Lemma 1)."""

from dataclasses import dataclass
from fractions import Fraction
from math import floor

from ...core.complex_numbers import embed_vectors, split_parts
from ...core.types import IntegerRows, Matrix
from ...exact.integers import mirror_lower_triangle
from ...exact.rounding import round_up_root
from .fixed_point import (
    VECTOR_BITS,
    compute_exact_product,
    compute_gram_rows,
    compute_squared_length,
    convert_vector,
)

UNIT_SQUARE = 1 << 2 * VECTOR_BITS  # x·x for a unit vector.


@dataclass(frozen=True)
class VectorSet:
    """Given vectors, rounded to fixed point.

    Attributes:
        integers: the rounded vectors.
        rounding_error: a bound on the distance that any vector moved, in integer units.
        max_length: a bound on the length of any integer vector.
        gram_error: ‖X Xᵀ - I‖₁, for the rounded vectors X.
        worst_entry: the row, the column and the value of the largest entry of X Xᵀ - I.
    """

    integers: IntegerRows
    rounding_error: int
    max_length: int
    gram_error: Fraction
    worst_entry: tuple[int, int, Fraction]

    def bound_orthogonality_error(self) -> Fraction:
        """Return a bound on ‖V Vᵀ - I‖₁, for the vectors V as they were given."""
        return self.gram_error + len(self.integers) * self._bound_entry_change()

    def bound_inner_product_error(self) -> Fraction:
        """Return a bound on each entry of |V Vᵀ - I|."""
        return abs(self.worst_entry[2]) + self._bound_entry_change()

    def _bound_entry_change(self) -> Fraction:
        change = self.rounding_error * (2 * self.max_length + self.rounding_error)
        return Fraction(change, UNIT_SQUARE)


def build_vector_set(vectors: Matrix) -> VectorSet:
    """Round the vectors, and compute their Gram matrix exactly.

    If the entries are `complex`, the integers are their parts, and the Gram matrix holds moduli.
    """
    if is_complex := isinstance(vectors[0][0], complex):
        vectors = list(map(split_parts, vectors))
    integers, are_exact = zip(*map(convert_vector, vectors))
    rounding_error = 0 if all(are_exact) else (round_up_root(len(vectors[0])) + 1) // 2
    gram = (_compute_gram_moduli if is_complex else compute_gram_rows)(list(integers))
    max_length = round_up_root(max(row[i] for i, row in enumerate(gram)))
    for i, row in enumerate(gram):
        row[i] -= UNIT_SQUARE
    gram_error = Fraction(max(sum(map(abs, row)) for row in gram), UNIT_SQUARE)
    i = max(range(len(gram)), key=lambda i: max(map(abs, gram[i])))
    j = max(range(len(gram)), key=lambda j: abs(gram[i][j]))
    worst_entry = i, j, Fraction(gram[i][j], UNIT_SQUARE)
    return VectorSet(list(integers), rounding_error, max_length, gram_error, worst_entry)


def _compute_gram_moduli(vectors: IntegerRows) -> IntegerRows:
    """Return the modulus of each complex inner product, rounded up. The diagonal is exact."""
    gram = compute_gram_rows(embed_vectors(vectors))
    return mirror_lower_triangle(
        [
            [round_up_root(re * re + im * im) for re, im in zip(row[: 2 * i + 1 : 2], row[1::2])]
            for i, row in enumerate(gram[::2])
        ]
    )


@dataclass(frozen=True)
class PairSums:
    """The inner products of a vector x and an image y that should be a multiple of it."""

    xx: int
    xy: int
    yy: int

    def compute_squared_residual(self, value: int) -> int:
        """Return ‖y - value·x‖²."""
        return self.yy - 2 * value * self.xy + value * value * self.xx


def compute_pair_sums(vectors: IntegerRows, images: IntegerRows) -> list[PairSums]:
    """Return the sums of each vector that has an image."""
    return [
        PairSums(compute_squared_length(x), compute_exact_product(x, y), compute_squared_length(y))
        for x, y in zip(vectors, images)
    ]


@dataclass(frozen=True)
class Evidence:
    """All that the verdict needs to know of k given vectors, or of k pairs of singular vectors.

    Attributes:
        sides: the eigenvectors; or the left and the right singular vectors.
        sums: for each side, k PairSums. The images are A v; or A v for u, and Aᵀ u for v.
        unit, matrix_error, norm_bound: as in the FixedMatrix that produced the images.
    """

    sides: list[VectorSet]
    sums: list[list[PairSums]]
    unit: Fraction
    matrix_error: int
    norm_bound: int

    def bound_residuals(self, values: list[Fraction]) -> list[Fraction]:
        """Return a bound on each ‖A v - λ v‖, or on both ‖A v - σ u‖ and ‖Aᵀ u - σ v‖."""
        max_length = max(side.max_length for side in self.sides)
        rounding_error = max(side.rounding_error for side in self.sides)
        residual_unit = self.unit / (1 << VECTOR_BITS)
        bounds = []
        for value, *pairs in zip(values, *self.sums):
            scaled = value / self.unit
            integer = floor(scaled)
            shift_error = self.matrix_error + (scaled.denominator > 1)
            bound = round_up_root(max(pair.compute_squared_residual(integer) for pair in pairs))
            bound += shift_error * max_length
            bound += (self.norm_bound + abs(integer) + shift_error) * rounding_error
            bounds.append(bound * residual_unit)
        return bounds
