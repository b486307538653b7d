"""Eigenvectors from floating-point arithmetic, converted to fixed point. Not trusted."""

from collections.abc import Callable
from decimal import Decimal, localcontext
from itertools import pairwise
from math import trunc
from typing import cast

from ..core.floats import MAX_EXPONENT
from ..core.types import IntegerRows, Matrix
from ..exact.decimals import compute_decimal_norm, make_decimal_context, round_to_decimal
from ..exact.products import find_max_bit_length
from ..linalg.conventions import argsort_descending
from ..linalg.inverse_iteration import MIN_RELATIVE_GAP, find_eigenvectors
from ..linalg.lanczos import run_lanczos
from ..linalg.tridiagonal_qr import compute_tridiagonal_eigenvalues, solve_by_tridiagonal_qr
from ..linalg.vectors import multiply_matrices

MIN_INVERSE_ITERATION_ORDER = 12  # QR is faster on a smaller matrix.


def solve_in_floats(a: IntegerRows, bits: int) -> IntegerRows:
    """Return the eigenvectors of a symmetric matrix, times 2^bits, as accurate as floats allow."""
    # With the largest entries first, QR usually resolves even the small values of a graded matrix.
    order = argsort_descending([abs(row[i]) for i, row in enumerate(a)])
    scale = 1 << find_max_bit_length(a)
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
    d, e, q = run_lanczos(a, min_coupling=MIN_RELATIVE_GAP)
    values = compute_tridiagonal_eigenvalues(d, e)
    min_gap = MIN_RELATIVE_GAP * max(map(abs, values))
    if len(q) < len(a) or any(upper - lower <= min_gap for upper, lower in pairwise(values)):
        return None
    return multiply_matrices(find_eigenvectors(d, e, values), q)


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
