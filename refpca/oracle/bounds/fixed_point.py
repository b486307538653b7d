"""Matrices and vectors as integers of a fixed length, whose products are exact."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain, repeat
from math import frexp, ldexp, sumprod

from ...core.complex_numbers import embed_vectors, interleave_parts, is_embedding
from ...core.floats import MAX_EXACT_INTEGER
from ...core.progress import report_progress
from ...core.types import IntegerRows, Matrix, NumberRows, Vector
from ...exact.integers import IntegerMatrix, convert_to_integer_matrix, mirror_lower_triangle
from ...exact.products import compute_inner_products
from ...exact.rounding import compute_ratio_exponent, round_up_root, shift_ratio

# These lengths fill three and two of the 30-bit digits of CPython's integers.
MATRIX_BITS = 88  # The length of a matrix's largest entry.
VECTOR_BITS = 59  # An integer vector x stands for x / 2^VECTOR_BITS.
ZERO_MATRIX_UNIT = Fraction(1, 1 << 1200)  # Far below the smallest float.
VECTORS_PER_BLOCK = 200  # Progress is reported after each block of products.


@dataclass(frozen=True)
class FixedMatrix:
    """Integers that stand for a true matrix A, with ‖A / unit - integers‖₂ ≤ error."""

    integers: IntegerRows
    unit: Fraction
    error: int

    @cached_property
    def floats(self) -> Matrix:
        """Each integer, correctly rounded to a float."""
        return [list(map(float, row)) for row in self.integers]

    @cached_property
    def norm_bound(self) -> int:
        """The Frobenius norm of the integers, rounded up: a bound on their 2-norm."""
        return round_up_root(sum(map(compute_squared_length, self.integers)))

    def build_transpose(self) -> FixedMatrix:
        """Return Aᵀ."""
        return FixedMatrix(list(map(list, zip(*self.integers))), self.unit, self.error)


def compute_exact_product(x: Sequence[int], y: Sequence[int]) -> int:
    """Return x·y. On integers, `sumprod` does not round."""
    return int(sumprod(x, y))


def compute_squared_length(x: Sequence[int]) -> int:
    """Return x·x."""
    return compute_exact_product(x, x)


def convert_rows(rows: NumberRows) -> FixedMatrix:
    """Return a matrix of floats, integers or Fractions, truncated to MATRIX_BITS."""
    largest = max(max(max(row), -min(row)) for row in rows)
    types = set(map(type, chain.from_iterable(rows)))
    are_floats = types == {float} or (types <= {float, int} and largest < MAX_EXACT_INTEGER)
    shift = MATRIX_BITS - frexp(largest)[1] if are_floats and largest else -1
    if shift < 0:  # Scaling floats down could underflow, and so is done in integers.
        return convert_rational_matrix(convert_to_integer_matrix(rows))
    scaled = [list(map(ldexp, row, repeat(shift))) for row in rows]
    is_exact = all(map(float.is_integer, chain.from_iterable(scaled)))
    error = 0 if is_exact else round_up_root(len(rows) * len(rows[0]))
    return FixedMatrix([list(map(int, row)) for row in scaled], Fraction(1, 1 << shift), error)


def convert_rational_matrix(matrix: IntegerMatrix, is_exact: bool = True) -> FixedMatrix:
    """Return a rational matrix, truncated to MATRIX_BITS, so that -x stays the negative of x.

    Unless `is_exact`, each entry may already have a relative error of 2^-(MATRIX_BITS + 1).
    """
    rows = matrix.numerators
    largest = max(max(max(row), -min(row)) for row in rows)
    if not largest:
        return FixedMatrix(rows, ZERO_MATRIX_UNIT, 0)
    shift = MATRIX_BITS - compute_ratio_exponent(largest, matrix.denominator)
    factor, divisor = shift_ratio((1, matrix.denominator), shift)
    integers = [
        [x * factor // divisor if x > 0 else -(-x * factor // divisor) for x in row] for row in rows
    ]
    entry_error = 2  # One unit for the error that the entry had, and one for rounding it.
    if is_exact:
        entry_error = int(any(x * factor % divisor for row in rows for x in row))
    error = entry_error * round_up_root(len(rows) * len(rows[0]))
    return FixedMatrix(integers, Fraction(2) ** -shift, error)


def convert_vector(vector: Vector) -> tuple[list[int], bool]:
    """Return the nearest integers to vector·2^VECTOR_BITS, and whether they equal it."""
    try:
        scaled = list(map(ldexp, vector, repeat(VECTOR_BITS)))
    except OverflowError:
        return [round(Fraction(x) * (1 << VECTOR_BITS)) for x in vector], False
    return list(map(round, scaled)), all(map(float.is_integer, scaled))


def multiply_vectors(matrix: IntegerRows, vectors: IntegerRows) -> IntegerRows:
    """Return the image of each vector under the matrix."""
    images: IntegerRows = [[] for _ in vectors]
    for start in range(0, len(matrix), VECTORS_PER_BLOCK):
        report_progress("residuals", start / len(matrix))
        block = matrix[start : start + VECTORS_PER_BLOCK]
        for image, entries in zip(images, compute_inner_products(vectors, block)):
            image += entries
    return images


def compute_gram_rows(vectors: IntegerRows) -> IntegerRows:
    """Return the symmetric matrix of the vectors' inner products."""
    if not is_embedding(vectors):
        return mirror_lower_triangle(_compute_lower_products(vectors, vectors))
    # The Gram matrix of pairs (x, J x) is an embedding too, so its even rows give the odd ones.
    parts = [_compute_lower_products(vectors[::2], vectors[start::2]) for start in (0, 1)]
    rows = embed_vectors(list(map(interleave_parts, *parts)))
    return mirror_lower_triangle([row[: i + 1] for i, row in enumerate(rows)])


def _compute_lower_products(left: IntegerRows, right: IntegerRows) -> IntegerRows:
    """Return left[i]·right[j] for j ≤ i."""
    lower: IntegerRows = [[] for _ in left]
    for start in range(0, len(left), VECTORS_PER_BLOCK):
        report_progress("Gram matrix", 1 - (1 - start / len(left)) ** 2)
        block = right[start : start + VECTORS_PER_BLOCK]
        products = compute_inner_products(left[start:], block, lower=True)
        for row, entries in zip(lower[start:], products):
            row += entries
    return lower
