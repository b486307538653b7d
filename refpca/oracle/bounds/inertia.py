"""Bounds on the eigenvalues that k given vectors leave out (docs/verdict_proof.md, Lemmas 4, 5).

Idea: if shift·I - B + weight·V Vᵀ has a Cholesky factor, then B is below the shift on every vector
orthogonal to V. If the factorization breaks down, it yields a vector on which B is not.
See Rump, "Verification of positive definiteness", BIT 46 (2006).
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor, fsum, hypot, isfinite, ldexp, sqrt, sumprod
from operator import mul

from ...core.complex_numbers import is_embedding, multiply_by_i
from ...core.progress import report_progress
from ...core.types import IntegerRows, Matrix, Vector
from ...exact.rounding import round_up_root
from ...linalg.vectors import orthogonalize_vector
from .fixed_point import (
    VECTOR_BITS,
    FixedMatrix,
    compute_exact_product,
    compute_squared_length,
    convert_vector,
)

UNIT_ROUNDOFF = Fraction(1, 1 << 53)


@dataclass(frozen=True)
class Interval:
    """Integers with lower ≤ x ≤ upper, in the unit of a FixedMatrix."""

    lower: int
    upper: int

    def __neg__(self) -> Interval:
        return Interval(-self.upper, -self.lower)


@dataclass(frozen=True)
class InertiaTest:
    """The parameters of one test. They affect only how tight its bound is.

    Attributes:
        sign: 1 to bound the largest eigenvalue of B, or -1 for that of -B.
        shift: the expected upper bound.
        weight: a non-negative number that exceeds sign·B - shift on the given vectors.
        is_accurate: sum with `fsum`. That is slower, but its error does not grow with the order.
    """

    sign: int
    shift: float
    weight: float
    is_accurate: bool


def bound_complement(matrix: FixedMatrix, vectors: IntegerRows, test: InertiaTest) -> Interval:
    """Enclose the largest eigenvalue of sign·B on the orthogonal complement of the vectors.

    B is `matrix.integers`, and is symmetric. There are fewer vectors than its order. They have
    float values, and their Gram matrix is within ½ of the identity.
    """
    trivial = Interval(-matrix.norm_bound, matrix.norm_bound)
    basis = [[ldexp(x, -VECTOR_BITS) for x in vector] for vector in vectors]
    try:
        factor, pivots = _factor_deflated_matrix(matrix.floats, basis, test)
    except OverflowError, ValueError:  # `fsum` met an infinity, after a tiny pivot.
        return trivial
    if len(pivots) == len(matrix.integers):
        upper = Fraction(test.shift) + _bound_rounding_error(matrix, basis, factor, pivots, test)
        return Interval(trivial.lower, min(ceil(upper), trivial.upper))
    direction = _solve_for_breakdown_direction(factor, pivots, len(matrix.integers))
    lower = _bound_quotient_below(matrix, vectors, orthogonalize_vector(direction, basis), test)
    return Interval(max(lower, trivial.lower), trivial.upper)


def _sum_products_accurately(x: Vector, y: Vector) -> float:
    return fsum(map(mul, x, y))


def _factor_deflated_matrix(b: Matrix, basis: Matrix, test: InertiaTest) -> tuple[Matrix, Vector]:
    """Return L below its diagonal, and the diagonal, for L Lᵀ ≈ shift·I - sign·B + weight·V Vᵀ.

    If a pivot is not positive, L ends with that row, and the diagonal just before it.
    """
    dot: Callable[[Vector, Vector], float] = (
        _sum_products_accurately if test.is_accurate else sumprod
    )
    # Each row of L is stored after that row of V, so one inner product yields (L Lᵀ - weight·V Vᵀ).
    count, sign = len(basis), float(test.sign)
    rows: Matrix = []
    pivots: Vector = []
    is_complex = is_embedding(basis) and is_embedding(b)
    for i, (b_row, v_row) in enumerate(zip(b, zip(*basis))):
        report_progress("inertia test", (i / len(b)) ** 3)
        if is_complex and i % 2:  # L is an embedding too, with a real diagonal.
            rows.append([*multiply_by_i(rows[-1]), 0.0])
            pivots.append(pivots[-1])
            continue
        row = list(v_row)
        for entry, earlier_row, pivot in zip(b_row, rows, pivots):
            row.append((-sign * entry - dot(row, earlier_row)) / pivot)
        rows.append([-test.weight * x for x in v_row] + row[count:])
        square = (test.shift - sign * b_row[i]) - dot(row, rows[i])
        if not (square > 0 and isfinite(square)):
            break
        pivots.append(sqrt(square))
    return [row[count:] for row in rows], pivots


def _bound_rounding_error(
    matrix: FixedMatrix, basis: Matrix, factor: Matrix, pivots: Vector, test: InertiaTest
) -> Fraction:
    """Lemma 4: bound the 2-norm of L Lᵀ - (shift·I - sign·B + weight·V Vᵀ)."""
    # Each sum of squares has a relative error below 2^-30, which the lemma's constants allow for.
    factor_square = fsum(sumprod(row, row) for row in [*factor, pivots])
    basis_square = fsum(sumprod(vector, vector) for vector in basis)
    roundings = 6 if test.is_accurate else len(pivots) + len(basis) + 6
    product_size = Fraction(factor_square) + Fraction(test.weight) * Fraction(basis_square)
    input_size = 3 * matrix.norm_bound + 2 * abs(Fraction(test.shift))
    underflow = 1
    return UNIT_ROUNDOFF * (roundings * product_size + input_size) + underflow


def _solve_for_breakdown_direction(factor: Matrix, pivots: Vector, order: int) -> Vector:
    """Return z = (-L⁻ᵀ l, 1, 0, ...), for the row l whose pivot failed: zᵀ M z is that pivot."""
    size = len(pivots)
    z = [-x for x in factor[size]]
    for i in reversed(range(size)):
        z[i] /= pivots[i]
        z[:i] = [x - z[i] * entry for x, entry in zip(z, factor[i])]
    return z + [1.0] + [0.0] * (order - size - 1)


def _bound_quotient_below(
    matrix: FixedMatrix, vectors: IntegerRows, direction: Vector, test: InertiaTest
) -> int:
    """Lemma 5: bound the Rayleigh quotient of the part of `direction` orthogonal to the vectors."""
    length = hypot(*direction)
    if not (length > 0 and isfinite(length)):
        return -matrix.norm_bound
    z = convert_vector([x / length for x in direction])[0]
    image = [compute_exact_product(row, z) for row in matrix.integers]
    square = compute_squared_length(z)
    quotient = Fraction(test.sign * compute_exact_product(z, image), square)
    overlap = compute_squared_length([compute_exact_product(x, z) for x in vectors])
    # The sine of the angle from z to that part is at most √(2·overlap / square) / 2^VECTOR_BITS.
    sine = Fraction(round_up_root(2 * overlap // square + 1), 1 << VECTOR_BITS)
    return floor(quotient - 2 * matrix.norm_bound * sine)
