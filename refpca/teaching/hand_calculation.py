"""The textbook's steps as a student takes them: any step may start from a written, wrong value."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from math import hypot

from .. import textbook
from ..exact.berkowitz import charpoly
from ..linalg.vectors import transpose_matrix
from ..textbook import Rows

BISECTION_COUNT = 100
# A student who drops an equation that this little depends on would see the rest degenerate.
MIN_COFACTOR_RATIO = 0.02

type ExactRows = list[list[Fraction]]  # A list of numbers is one row.


@dataclass(frozen=True)
class HandCalculation:
    """A PCA of `rows`, in which the `given` results replace those of their steps.

    Attributes:
        roundings: for each step, the values that differ from its result only by rounding.
        dropped_equation: the row of (Σ - λI) v = 0 that is left out as redundant, which matters
            if λ is inexact. With None, the eigenvectors come from Σ alone.
    """

    rows: ExactRows
    ddof: int
    given: dict[str, ExactRows] = field(default_factory=dict)
    roundings: dict[str, list[ExactRows]] = field(default_factory=dict)
    dropped_equation: int | None = None

    def compute_step(self, step: str) -> ExactRows:
        """Return the result of a step. Raise ArithmeticError if the given values leave it none."""
        if step in self.given:
            return self.given[step]
        result: Rows
        match step:
            case "mean":
                result = [textbook.compute_column_means(self.rows)]
            case "covariance":
                divisor = len(self.rows) - self.ddof
                result = textbook.compute_covariance_matrix(self._center_rows(), divisor)
            case "characteristic_polynomial":
                result = [charpoly(self.compute_step("covariance"))]
            case "eigenvalues":
                result = [self._find_eigenvalues()]
            case "eigenvectors":
                result = self._find_eigenvectors()
            case _:
                vectors = self.compute_step("eigenvectors")
                result = textbook.compute_scores(self._center_rows(), vectors)
        return [list(map(Fraction, row)) for row in result]

    def _center_rows(self) -> Rows:
        return textbook.center_rows(self.rows, self.compute_step("mean")[0])

    def _find_eigenvalues(self) -> list[float]:
        covariance = self.compute_step("covariance")
        if _is_symmetric(covariance) and "characteristic_polynomial" not in self.given:
            return textbook.solve_by_charpoly(covariance)[0]
        roots = find_real_roots(self.compute_step("characteristic_polynomial")[0])
        if len(roots) < len(covariance):
            raise ArithmeticError("the polynomial has too few real roots")
        return roots[::-1]

    def _find_eigenvectors(self) -> Rows:
        covariance = self.compute_step("covariance")
        if _is_symmetric(covariance) and self.dropped_equation is None:
            return textbook.solve_by_charpoly(covariance)[1]
        return [
            _solve_for_eigenvector(covariance, value, self.dropped_equation or 0)
            for value in self.compute_step("eigenvalues")[0]
        ]


def _is_symmetric(matrix: ExactRows) -> bool:
    return matrix == transpose_matrix(matrix)


def _solve_for_eigenvector(matrix: ExactRows, value: Fraction, dropped: int) -> list[float]:
    """Return the unit v that solves (A - λI) v = 0 but for one row: that row's cofactors."""
    shifted = [row[:i] + [row[i] - value] + row[i + 1 :] for i, row in enumerate(matrix)]
    solutions = []
    for i in range(len(shifted)):
        others = shifted[:i] + shifted[i + 1 :]
        minors = [[row[:j] + row[j + 1 :] for row in others] for j in range(len(shifted))]
        solutions.append([(-1) ** j * float(charpoly(m)[-1]) for j, m in enumerate(minors)])
    longest = max(solutions, key=lambda v: hypot(*v))
    is_degenerate = hypot(*solutions[dropped]) < MIN_COFACTOR_RATIO * hypot(*longest)
    v = longest if is_degenerate else solutions[dropped]
    return [x / hypot(*v) for x in v]


def find_real_roots(coefficients: Sequence[Fraction]) -> list[float]:
    """Return the points where a polynomial changes sign, ascending. Its highest power is first.

    Between two roots of the derivative there is at most one, which bisection finds.

    >>> find_real_roots([Fraction(1), Fraction(-7), Fraction(6)])
    [1.0, 6.0]
    """
    degree = len(coefficients) - 1
    if not degree:
        return []

    def is_positive(x: float) -> bool:
        return reduce(lambda total, c: total * Fraction(x) + c, coefficients) > 0

    bound = 1 + float(max(map(abs, coefficients)) / abs(coefficients[0]))  # Cauchy's.
    derivative = [c * (degree - k) for k, c in enumerate(coefficients[:-1])]
    roots = []
    for low, high in pairwise([-bound, *find_real_roots(derivative), bound]):
        is_rising = is_positive(high)
        if is_positive(low) != is_rising:
            for _ in range(BISECTION_COUNT):
                middle = (low + high) / 2
                low, high = (low, middle) if is_positive(middle) == is_rising else (middle, high)
            roots.append(low if is_rising else high)
    return roots
