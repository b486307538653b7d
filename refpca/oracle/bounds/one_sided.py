"""A lower bound on the residuals of one side of an SVD (docs/verdict_proof.md, Lemma 9).

Idea: refpca's own choice of the missing u may have larger residuals than the best one. But
g = AᵀA v - σ² v equals Aᵀ(A v - σ u) + σ (Aᵀ u - σ v) for every u, so a large g rules them all out.
"""

from fractions import Fraction
from math import floor, hypot, isfinite, ldexp

from ...core.types import Vector
from ...exact.rounding import round_up_root
from ...linalg.vectors import multiply_matrices, orthogonalize_vector
from .fixed_point import (
    VECTOR_BITS,
    FixedMatrix,
    compute_exact_product,
    compute_squared_length,
    convert_vector,
)
from .residuals import PairSums, VectorSet

MAX_MISSING_LENGTH = 2 << VECTOR_BITS  # Of a u that is orthonormal to any tolerance below 1.


def bound_best_residual(
    matrix: FixedMatrix,
    transposed: FixedMatrix,
    vectors: VectorSet,
    image_sums: list[PairSums],
    index: int,
    value: Fraction,
) -> Fraction:
    """Return a number that ‖A v - σ u‖ or ‖Aᵀ u - σ v‖ reaches, whatever u is.

    v is the vector at `index`, σ is `value`, and `image_sums` hold each vector's ‖A v‖² as `yy`.
    """
    x, t = vectors.integers[index], floor(value / matrix.unit)
    normal_image = _multiply_vector(transposed, _multiply_vector(matrix, x))
    g = [y - t * t * entry for y, entry in zip(normal_image, x)]
    bound = 0
    for direction in _choose_directions(g, vectors, image_sums, t):
        length = hypot(*direction)
        if length > 0 and isfinite(length):
            w = convert_vector([entry / length for entry in direction])[0]
            weight = round_up_root(compute_squared_length(_multiply_vector(matrix, w)))
            weight += abs(t) * round_up_root(compute_squared_length(w))
            bound = max(bound, abs(compute_exact_product(w, g)) // max(weight, 1))
    shift_error = matrix.error + 1
    bound -= shift_error * max(vectors.max_length, MAX_MISSING_LENGTH)
    bound -= (matrix.norm_bound + abs(t) + shift_error) * vectors.rounding_error
    return max(bound, 0) * matrix.unit / (1 << VECTOR_BITS)


def _multiply_vector(matrix: FixedMatrix, x: list[int]) -> list[int]:
    return [compute_exact_product(row, x) for row in matrix.integers]


def _choose_directions(
    g: list[int], vectors: VectorSet, image_sums: list[PairSums], t: int
) -> list[Vector]:
    """Return guesses of the best w, which is (AᵀA + σ²)⁻¹ g. They affect only the tightness."""
    largest = max(map(abs, g)) or 1
    scaled = [entry / largest for entry in g]
    if vectors.gram_error > 1:  # The vectors are no basis, and may overflow a float.
        return [scaled]
    given = vectors.integers[: len(image_sums)]
    basis = [[ldexp(entry, -VECTOR_BITS) for entry in x] for x in given]
    coefficients = [
        compute_exact_product(x, g) / (sums.yy + (t * t << 2 * VECTOR_BITS) or 1)
        for x, sums in zip(given, image_sums)
    ]
    return [scaled, *multiply_matrices([coefficients], basis), orthogonalize_vector(scaled, basis)]
