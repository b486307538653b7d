"""Eigenpairs of an exact positive semidefinite matrix, each accurate relative to its own size.

Idea: rounding A to floats would lose every eigenvalue below ε·λ₁. But A = L Lᵀ squares the
condition number of L, so L can be rounded where A cannot. It is computed in long integers, and
one-sided Jacobi rotations then make its columns orthogonal.
"""

from ..core.compat import (
    MICROPYTHON,
    TYPE_CHECKING,
    bit_length,
    collect_garbage_early,
    dot,
    get_integer_ratio,
    isqrt,
    pack_floats,
)
from ..core.errors import ConvergenceError
from ..core.floats import PRECISION
from ..exact.rounding import round_ratio, shift_ratio
from .conventions import argsort_descending, normalize_vector
from .eigenpairs import Eigenpairs
from .hestenes import orthogonalize_columns

if TYPE_CHECKING:
    from collections.abc import Callable

    from ..core.types import IntegerRows
    from ..exact.integers import IntegerMatrix

    # (columns, pivots, e): column k of L is columns[k]·2^e, and is largest in row pivots[k].
    CholeskyFactor = tuple[IntegerRows, list[int], int]

MIN_TRIDIAGONAL_ORDER = 24  # From this order on, CPython tries the route of leading.py first.
GUARD_BITS = 3 * PRECISION // 2 + 1  # A pivot must exceed its rounding error by this many bits.
INITIAL_BITS = 5 * GUARD_BITS // 2  # In double precision, enough for a condition of 10¹⁸ in L.
MAX_DOUBLINGS = 14


def solve_semidefinite(a: IntegerMatrix, count: int, get_rank: Callable[[int], int]) -> Eigenpairs:
    """Return the non-zero eigenvalues, and vectors for the first `count` of them or more.

    The values after the last vector are accurate relative to the largest, and may include zeros.
    The arguments are as for `compute_cholesky_factor`, so the lower triangle of A is enough.
    """
    if not MICROPYTHON and len(a.numerators) >= MIN_TRIDIAGONAL_ORDER:
        from .leading import solve_for_leading  # CPython only.

        if eigenpairs := solve_for_leading(a, count, get_rank):
            return eigenpairs
    columns, _, exponent = compute_cholesky_factor(a, get_rank)
    return _decompose_factor(columns, exponent, count)


def _decompose_factor(factor: IntegerRows, exponent: int, count: int) -> Eigenpairs:
    """Return the eigenvalues of L Lᵀ and `count` vectors. L has the columns factor·2^exponent.

    `factor` is emptied, so that its integers and their floats are never all held at once.
    """
    exponents = [bit_length(max(column)) for column in factor]
    exact_norms = [dot(column, column) for column in factor]
    columns = [pack_floats([round_ratio(x, 1, -e) for x in factor.pop(0)]) for e in exponents]
    initial_norms = [dot(column, column) for column in columns]
    squared_norms = orthogonalize_columns(columns, exponents) if columns else []

    # The eigenvalues are the squared norms, which are integers in the factor's units. A column
    # that needed no rotation keeps the norm that it had before it was rounded.
    values = []
    for k, squared_norm in enumerate(squared_norms):
        if squared_norm == initial_norms[k]:
            values.append(exact_norms[k])
        else:
            numerator, denominator = get_integer_ratio(squared_norm)
            values.append((numerator << 2 * exponents[k]) // denominator)
    order = argsort_descending(values)
    return Eigenpairs(
        [shift_ratio((values[k], 1), 2 * exponent) for k in order],
        [normalize_vector(columns[k]) for k in order[:count]],
    )


def compute_cholesky_factor(a: IntegerMatrix, get_rank: Callable[[int], int]) -> CholeskyFactor:
    """Return L with A ≈ L Lᵀ, for a positive semidefinite A of which only j ≤ i is read.

    L has rank(A) columns, largest first. The precision doubles until that many pivots are above
    their rounding errors. If pivots are missing, `get_rank` is given the number that were
    found, and returns the exact rank.

    >>> from refpca.exact.integers import IntegerMatrix
    >>> columns, _, e = compute_cholesky_factor(IntegerMatrix([[4], [2, 1]], 1), lambda _: 1)
    >>> [[x * 2.0**e for x in column] for column in columns]
    [[2.0, 1.0]]
    """
    diagonal = [row[i] for i, row in enumerate(a.numerators) if row[i]]
    if not diagonal:
        return [], [], 0
    largest_exponent = (bit_length(max(diagonal)) - bit_length(a.denominator)) // 2
    rank = None
    for doubling in range(MAX_DOUBLINGS):
        bits = INITIAL_BITS << doubling
        factor = _factor_in_fixed_point(a, largest_exponent - bits, 1 << bits + GUARD_BITS)
        pivot_count = len(factor[1])
        if pivot_count == len(diagonal):
            return factor
        if rank is None:  # Pivots are missing: is that a linear dependence, or too few bits?
            rank = get_rank(pivot_count)
        if pivot_count == rank:
            return factor
    raise ConvergenceError("Cholesky factorization", f"MAX_DOUBLINGS={MAX_DOUBLINGS} doublings")


@collect_garbage_early
def _factor_in_fixed_point(a: IntegerMatrix, exponent: int, min_pivot: int) -> CholeskyFactor:
    """Factor A in units of 2^exponent, until no remaining variance exceeds `min_pivot`."""
    shift = max(-2 * exponent, 0)
    divisor = a.denominator << max(2 * exponent, 0)
    size = len(a.numerators)
    rows: IntegerRows = [[] for _ in range(size)]  # Those of L, until they become the pivot.
    unexplained = [(row[i] << shift) // divisor for i, row in enumerate(a.numerators)]
    active_indices = list(range(size))
    columns, pivots = [], []
    while active_indices:
        j = max(active_indices, key=lambda i: unexplained[i])
        if unexplained[j] <= min_pivot:
            break
        active_indices.remove(j)
        pivots.append(j)
        pivot_row, rows[j] = rows[j], []
        column = [0] * size
        column[j] = isqrt(unexplained[j])
        for i in active_indices:
            entry = (a.numerators[max(i, j)][min(i, j)] << shift) // divisor
            column[i] = (entry - dot(rows[i], pivot_row)) // column[j]
            unexplained[i] -= column[i] * column[i]
            rows[i].append(column[i])
        columns.append(column)
    return columns, pivots, exponent
