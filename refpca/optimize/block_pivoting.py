"""Minimizing a convex quadratic over x ≥ 0, by block principal pivoting.

Idea: guess the support, the entries that are not zero, and solve a linear system for them. That is
the minimum if none of them is negative, and if the gradient along no other entry is negative. If
not, move each offending index into or out of the support, and solve again. See Kim and Park, "Fast
nonnegative matrix factorization: an active-set-like method and comparisons", 2011.
"""

from collections.abc import Callable, Iterable
from math import sumprod

from ..core.errors import ConvergenceError
from ..core.floats import EPS
from ..core.types import Matrix, Vector
from ..linalg.cholesky import CholeskySolver
from ..linalg.vectors import select_submatrix

MAX_PIVOTS = 1000  # A few are usual.
MAX_STALLED_PIVOTS = 3  # After this many block exchanges without progress, exchange single indices.
MAX_CACHED_SUPPORTS = 1024


def solve_by_block_pivoting[Entry: (int, float)](
    solve_on_support: Callable[[tuple[int, ...]], list[Entry]],
    initial_support: Iterable[int],
    max_pivots: int = MAX_PIVOTS,
) -> list[Entry]:
    """Return the minimizer x.

    Args:
        solve_on_support: given ascending indices, it minimizes over these entries with no regard
            to their signs. It returns x[i] at those indices, and the gradient at the others.
        initial_support: the first guess.
        max_pivots: the limit on the number of exchanges.
    """
    support = tuple(initial_support)
    fewest_violations = None
    stalled_count = 0
    for _ in range(max_pivots):
        values = solve_on_support(support)
        if min(values) >= 0:
            if len(support) == len(values):
                return values
            return [value if i in support else value - value for i, value in enumerate(values)]
        violations = [i for i, value in enumerate(values) if value < 0]
        if fewest_violations is None or len(violations) < fewest_violations:
            fewest_violations = len(violations)
            stalled_count = 0
        else:
            stalled_count += 1
        if stalled_count > MAX_STALLED_PIVOTS:
            violations = violations[:1]  # Murty's rule is slower, but cannot cycle.
        support = tuple(sorted(set(support) ^ set(violations)))
    raise ConvergenceError("block principal pivoting", f"{max_pivots} exchanges")


class NonnegativeSolver:
    """Minimizes ½ xᵀG x - bᵀx over x ≥ 0, for one positive semidefinite G and any number of b.

    With G = F Fᵀ and b = F s, that is the least-squares problem s ≈ x F.

    >>> x = NonnegativeSolver([[2.0, 1.0], [1.0, 2.0]]).minimize_quadratic([4.0, -1.0], [0, 1])
    >>> [round(t, 12) for t in x]
    [2.0, 0.0]
    """

    def __init__(self, gram: Matrix) -> None:
        self.gram = gram
        self.tolerance = 4 * len(gram) * EPS  # The relative rounding error of an inner product.
        self._factors: dict[tuple[int, ...], CholeskySolver] = {}

    def minimize_quadratic(
        self, b: Vector, initial_support: Iterable[int], max_pivots: int = MAX_PIVOTS
    ) -> Vector:
        """Return x. Raise ArithmeticError if G is indefinite, or after `max_pivots` exchanges."""

        def solve_on_support(support: tuple[int, ...]) -> Vector:
            x = self.solve_subsystem(b, support)
            if len(support) == len(b):
                return x
            # A gradient that is negative only by rounding would make the pivoting cycle.
            slack = self.tolerance * max(map(abs, b + x))
            values = x[:]
            for i in set(range(len(b))) - set(support):
                values[i] = sumprod(self.gram[i], x) - b[i] + slack
            return values

        return solve_by_block_pivoting(solve_on_support, initial_support, max_pivots)

    def solve_subsystem(self, b: Vector, support: tuple[int, ...]) -> Vector:
        """Return the x that is zero outside `support`, and satisfies those rows of G x = b."""
        if support not in self._factors:
            if len(self._factors) >= MAX_CACHED_SUPPORTS:
                self._factors.clear()
            submatrix = select_submatrix(self.gram, support)
            # Raising the diagonal by its rounding error lets G be singular.
            diagonal = [self.gram[i][i] * (1 + self.tolerance) or 1.0 for i in support]
            self._factors[support] = CholeskySolver(submatrix, diagonal)
        factor = self._factors[support]
        if len(support) == len(b):
            return factor.solve_system(b)
        x = [0.0] * len(b)
        for i, value in zip(support, factor.solve_system([b[i] for i in support])):
            x[i] = value
        return x
