"""Householder reflectors, and the reductions to tridiagonal, bidiagonal and triangular form.

A reflector H = I - β v vᵀ is stored as (v, β). It acts on the last len(v) entries of a vector.
See Golub and Van Loan, Matrix Computations, sections 5.1, 5.2, 5.4 and 8.3.
"""

from ..core.compat import TYPE_CHECKING, dot, hypot
from .vectors import make_coordinate_vector, transpose_matrix

if TYPE_CHECKING:
    from collections.abc import Callable

    from ..core.types import Matrix, Reflector, Vector

BLOCK_SIZE = 16  # Steps of a tridiagonalization between updates of a large matrix.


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


def apply_reflectors_to_all(vectors: Matrix, reflectors: list[Reflector]) -> Matrix:
    """Return `apply_reflectors` of each vector; for many vectors, by inner products alone.

    The result is x - Σ wⱼ vⱼ. From the last reflector on, wⱼ = βⱼ (vⱼᵀx - Σ wᵢ vᵢᵀvⱼ) over i > j.
    """
    if 3 * len(vectors) <= len(reflectors) or not reflectors:
        return [apply_reflectors(x, reflectors) for x in vectors]
    steps: list[tuple[Vector, float, Vector]] = []
    for v, beta in reversed(reflectors):
        steps.append((v, beta, [dot(u, v[-len(u) :]) for u, _, _ in steps]))
    # Row i holds entry i of v₁, v₂, ..., for those that reach it.
    entries = [[v[i] for v, _ in reflectors if len(v) >= -i] for i in range(-len(vectors[0]), 0)]
    results = []
    for x in vectors:
        weights: Vector = []
        for v, beta, products in steps:
            weights.append(beta * (dot(v, x[-len(v) :]) - dot(products, weights)))
        weights.reverse()
        results.append([t - dot(row, weights[: len(row)]) for t, row in zip(x, entries)])
    return results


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

    One step gives H A H = A - v wᵀ - w vᵀ, with p = β A v and w = p - (β pᵀv / 2) v. The matrix is
    kept as A - V Wᵀ - W Vᵀ, so that nearly all the work is inner products. A large one is formed
    after each BLOCK_SIZE steps, which keeps those products short.
    """
    d, e, reflectors = [], [], []
    updates: list[Vector] = []  # v₁, w₁, v₂, w₂, ...
    entries: Matrix = [[] for _ in a]  # Row i holds entry i of w₁, v₁, w₂, v₂, ...
    for size in range(len(a) - 1, -1, -1):
        k = -size - 1  # The current row, counted from the end.
        if len(updates) >= 2 * BLOCK_SIZE and size > 2 * BLOCK_SIZE:
            a = _form_trailing_block(a[k:], entries[k:], updates)
            updates, entries = [], [[] for _ in a]
        weights = [u[k] for u in updates]
        row = [x - dot(weights, y) for x, y in zip(a[k][k:], entries[k:])]
        d.append(row[0])
        if not size:
            break
        v, beta, alpha = compute_reflector(row[1:], norm)
        e.append(alpha)
        reflectors.append((v, beta))
        if beta:
            weights = [dot(u[-size:], v) for u in updates]
            remaining = list(zip(a[-size:], entries[-size:]))
            p = [beta * (dot(x[-size:], v) - dot(weights, y)) for x, y in remaining]
            w = reflect_vector(p, v, beta / 2)
            updates += [v, w]
            for y, vi, wi in zip(entries[-size:], v, w):
                y += [wi, vi]
    return d, e, reflectors


def _form_trailing_block(rows: Matrix, entries: Matrix, updates: list[Vector]) -> Matrix:
    """Return the square block of A - V Wᵀ - W Vᵀ that has these last `rows` of A."""
    size = len(rows)
    columns = transpose_matrix([u[-size:] for u in updates])
    lower = [
        [x - dot(y, column) for x, column in zip(row[-size:], columns[: i + 1])]
        for i, (row, y) in enumerate(zip(rows, entries))
    ]
    return [row + [later[i] for later in lower[i + 1 :]] for i, row in enumerate(lower)]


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
