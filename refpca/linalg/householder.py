"""Householder reflectors, and the reductions to tridiagonal, bidiagonal and triangular form.

A reflector H = I - β v vᵀ is stored as (v, β). It acts on the last len(v) entries of a vector.
See Golub and Van Loan, Matrix Computations, sections 5.1, 5.2, 5.4 and 8.3.
"""

from ..core.compat import TYPE_CHECKING, dot, hypot
from ..exact.integers import mirror_lower_triangle
from .vectors import make_coordinate_vector, transpose_matrix

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from ..core.types import Matrix, Reflector, Vector

BLOCK_SIZE = 12  # Steps of a tridiagonalization between updates of a large matrix.


def compute_reflector(x: Vector, norm: Callable[..., float] = hypot) -> tuple[Vector, float, float]:
    """Return (v, β, α) for the reflector that takes x to (α, 0, ..., 0).

    >>> compute_reflector([3.0, 4.0])
    ([1.0, 0.5], 1.6, -5.0)
    """
    if not any(x[1:]):
        return x, 0, x[0]
    alpha = norm(*x) if x[0] < 0 else -norm(*x)  # Opposite to x[0], so that nothing cancels.
    first_entry = x[0] - alpha
    v = [t / first_entry for t in [first_entry] + x[1:]]
    return v, 2 / dot(v, v), alpha


def reflect_vector(x: Vector, v: Vector, beta: float) -> Vector:
    """Return H x, for x as long as v."""
    weight = beta * dot(v, x) if beta else 0
    return [t - weight * u for t, u in zip(x, v)] if weight else x


def apply_reflectors(x: Vector, reflectors: list[Reflector]) -> Vector:
    """Return H₁ H₂ ... x: a vector of the reduced matrix, in the original coordinates."""
    x = x[:]
    for v, beta in reversed(reflectors):
        x[-len(v) :] = reflect_vector(x[-len(v) :], v, beta)
    return x


def form_orthogonal_factor(
    reflectors: list[Reflector], size: int, count: int, one: float = 1.0
) -> Matrix:
    """Return the first `count` columns of H₁ H₂ ..., each of `size` entries."""
    # Reflectors after the j-th touch only entries past j, where coordinate vector j is zero.
    return [
        apply_reflectors(make_coordinate_vector(size, j, one), reflectors[: j + 1])
        for j in range(count)
    ]


def tridiagonalize_matrix(
    a: Matrix, norm: Callable[..., float] = hypot
) -> tuple[Vector, Vector, list[Reflector]]:
    """Return the diagonal d and off-diagonal e of Qᵀ A Q, for symmetric A, and Q's reflectors.

    One step gives H A H = A - v wᵀ - w vᵀ, with p = β A v and w = p - (β pᵀv / 2) v. The remaining
    block is kept as A - V Wᵀ - W Vᵀ, so that nearly all the work is inner products. It is formed
    after each BLOCK_SIZE steps, which keeps those products short.
    """
    d: Vector = []
    e: Vector = []
    reflectors: list[Reflector] = []
    rows = [row[:] for row in a]  # Row i of the block of A, then entry i of w₁, v₁, w₂, v₂, ...
    updates: Matrix = []  # v₁, w₁, v₂, w₂, ...
    while True:
        size = len(rows)
        columns = list(zip(*updates))
        if len(updates) == 2 * BLOCK_SIZE and size > BLOCK_SIZE:
            lower = [_apply_updates(row, size, columns[: i + 1]) for i, row in enumerate(rows)]
            rows, updates = mirror_lower_triangle(lower), []
        first_row = _apply_updates(rows[0], size, columns) if updates else rows[0]
        d.append(first_row[0])
        if size == 1:
            return d, e, reflectors
        v, beta, alpha = compute_reflector(first_row[1:], norm)
        e.append(alpha)
        reflectors.append((v, beta))
        del rows[0]
        for x in rows + updates:
            del x[0]
        if beta:
            weights = v + [-dot(u, v) for u in updates]
            w = reflect_vector([beta * dot(row, weights) for row in rows], v, beta / 2)
            updates += [v[:], w]
            for row, vi, wi in zip(rows, v, w):
                row += [wi, vi]


def _apply_updates(row: Vector, size: int, columns: Sequence[Sequence[float]]) -> Vector:
    """Return a row of A - V Wᵀ - W Vᵀ, with an entry for each of these columns of the updates."""
    weights = row[size:]
    return [x - dot(weights, column) for x, column in zip(row, columns)]


def bidiagonalize_matrix(
    columns: Matrix,
) -> tuple[Vector, Vector, list[Reflector], list[Reflector]]:
    """Return the diagonal d and superdiagonal e of Uᵀ A V, and the reflectors of U and of V.

    A has no more columns than rows. Reflectors zero a column, then a row, and so on in turn. By
    transposing the remaining block, the same step does both.
    """
    band, reflectors = [], []
    block = columns
    while block:
        v, beta, alpha = compute_reflector(block[0])
        band.append(alpha)
        reflectors.append((v, beta))
        block = transpose_matrix([reflect_vector(x, v, beta) for x in block[1:]])
    return band[::2], band[1::2], reflectors[::2], reflectors[1::2]


def triangularize_matrix(columns: Matrix) -> tuple[Matrix, list[Reflector]]:
    """Return the columns of the square R in A = Q R, and Q's reflectors."""
    rows: Matrix = []
    reflectors = []
    while columns:
        v, beta, alpha = compute_reflector(columns[0])
        reflectors.append((v, beta))
        columns = [reflect_vector(x, v, beta) for x in columns[1:]]
        rows.append([0.0] * len(rows) + [alpha] + [x[0] for x in columns])
        columns = [x[1:] for x in columns]
    return transpose_matrix(rows), reflectors
