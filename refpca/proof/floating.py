"""Eigenvectors from floating-point arithmetic, converted to fixed point. Not trusted."""

from collections.abc import Callable
from decimal import Decimal, localcontext
from itertools import pairwise
from math import hypot, sin, trunc
from typing import cast

from ..core.compat import dot
from ..core.floats import MAX_EXPONENT
from ..core.types import IntegerRows, Matrix, Vector
from ..exact.decimals import compute_decimal_norm, make_decimal_context, round_to_decimal
from ..linalg.conventions import argsort_descending
from ..linalg.inverse_iteration import solve_twisted
from ..linalg.tridiagonal_qr import diagonalize_tridiagonal, solve_by_tridiagonal_qr
from ..linalg.vectors import multiply_matrices, scale_to_unit_length, subtract_projections

# With gaps above this, relative to the norm, one step of inverse iteration finds each vector.
MIN_RELATIVE_GAP = 2.0**-20
DEFLATION_TOLERANCE = 2.0**-32  # Dropping an off-diagonal entry e moves a value by e² / gap.
MAX_ORTHOGONALITY_ERROR = 2.0**-48  # Of a Lanczos vector: a few rounding errors.
MIN_INVERSE_ITERATION_ORDER = 12  # QR is faster on a smaller matrix.


def solve_in_floats(a: IntegerRows, bits: int) -> IntegerRows:
    """Return the eigenvectors of a symmetric matrix, times 2^bits, as accurate as floats allow."""
    # With the largest entries first, QR usually resolves even the small values of a graded matrix.
    order = argsort_descending([abs(row[i]) for i, row in enumerate(a)])
    scale = 1 << max(max(map(abs, row)) for row in a).bit_length()
    floats = [[a[i][j] / scale for j in order] for i in order]
    vectors = _solve_by_inverse_iteration(floats) or solve_by_tridiagonal_qr(floats)[1]
    inverse_order = sorted(range(len(order)), key=order.__getitem__)
    shift = max(0, bits - (MAX_EXPONENT - 2))
    one = 2.0 ** (bits - shift)
    return [[trunc(x[j] * one) << shift for j in inverse_order] for x in vectors]


def _solve_by_inverse_iteration(a: Matrix) -> Matrix | None:
    """Return the eigenvectors, or None for QR to find: if `a` is small or has close values."""
    if len(a) < MIN_INVERSE_ITERATION_ORDER:
        return None
    d, e, basis = _run_lanczos(a)
    if len(basis) < len(a):
        return None
    values = d[:]
    diagonalize_tridiagonal(values, e[:], [], eps=DEFLATION_TOLERANCE)
    min_gap = MIN_RELATIVE_GAP * max(map(abs, values))
    if any(upper - lower <= min_gap for lower, upper in pairwise(sorted(values))):
        return None
    vectors = [scale_to_unit_length(solve_twisted(d, e, value)) for value in values]
    return multiply_matrices(vectors, basis)


def _run_lanczos(a: Matrix) -> tuple[Vector, Vector, Matrix]:
    """Return the diagonal d and off-diagonal e of the tridiagonal Q A Qᵀ, and the rows of Q.

    Each row is A times the one before, made orthonormal to all earlier ones. If nearly nothing of
    that product is left, as for a repeated eigenvalue, Q ends early. A has entries of at most 1.
    """
    d: Vector = []
    e: Vector = []
    start = [sin(k * k) for k in range(1, len(a) + 1)]  # Any vector without a pattern.
    basis = [scale_to_unit_length(start)]
    while True:
        x = [dot(row, basis[-1]) for row in a]
        d.append(dot(x, basis[-1]))
        # Only the last two rows have large projections. The others' are rounding errors.
        x = subtract_projections(x, basis[-2:])
        weights = [dot(q, x) for q in basis]
        if hypot(*weights) > MAX_ORTHOGONALITY_ERROR * hypot(*x):
            x = [t - dot(weights, column) for t, column in zip(x, zip(*basis))]
        if len(basis) == len(a) or hypot(*x) < MIN_RELATIVE_GAP:
            return d, e, basis
        e.append(hypot(*x))
        basis.append(scale_to_unit_length(x))


def solve_in_decimals(a: IntegerRows, bits: int) -> IntegerRows:
    """Return the eigenvectors of a symmetric matrix, times 2^bits, computed at that precision."""
    digits = bits * 31 // 100 + 5  # log₁₀ 2 < 0.31
    with localcontext(make_decimal_context(digits)):
        # The solver is annotated for floats, and uses only operations that Decimals have too.
        eps = cast(float, Decimal(10) ** (2 - digits))
        decimals = cast(Matrix, [list(map(round_to_decimal, row)) for row in a])
        norm = cast(Callable[..., float], compute_decimal_norm)
        _, vectors = solve_by_tridiagonal_qr(decimals, None, eps, norm)
        one = cast(float, round_to_decimal(1 << bits))
        return [[int(t * one) for t in x] for x in vectors]
