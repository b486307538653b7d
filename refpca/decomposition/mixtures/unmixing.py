"""The proportions of known end members in each sample: least squares over the simplex.

The arithmetic is exact, so no tolerance decides which proportions are zero.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import hypot

from ...core.compat import dot  # Unlike sumprod, it is typed for integers.
from ...core.conversion import convert_table
from ...core.errors import ConvergenceError, DataError
from ...core.floats import check_overflow
from ...core.limits import check_size_limit
from ...core.types import IntegerRows, Label, Matrix, Number, TableLike, Vector
from ...exact.integers import IntegerMatrix, convert_to_integer_matrix, convert_to_integers
from ...exact.products import compute_gram_matrix
from ...exact.rounding import round_ratio, round_sqrt_ratio
from ...linalg.pseudoinverse import compute_right_inverse
from ...linalg.scaling import scale_to_floats
from ...optimize.block_pivoting import (
    MAX_CACHED_SUPPORTS,
    NonnegativeSolver,
    solve_by_block_pivoting,
)
from ...reporting.document import Document, Summarized
from ...reporting.formatting import format_count, make_numbered_names

MAX_END_MEMBERS = 50  # The exact elimination for each support costs about count⁵.
MIN_ESTIMATED_MEMBERS = 11  # With fewer, all the supports are cheap and fit in the cache.
MIN_REFINED_SUPPORT = 30  # From this size on, one exact elimination costs several in fixed point.
MAX_REFINING_PIVOTS = 12  # Exact zeros have random signs in fixed point, and may cycle.
GUARD_BITS = 160  # Of the fixed-point solution. Signs near a face depend on about the 60th.


@dataclass(frozen=True, eq=False, repr=False)
class Unmixing(Summarized):
    """n samples as mixtures of k end members.

    Attributes:
        proportions: n x k, non-negative. Each row sums to 1 before its entries are rounded.
        distances: the Euclidean distance from each sample to its mixture.
        misfit: the Euclidean norm of the distances.
        member_labels: the row labels of the end members, or None.
    """

    proportions: Matrix
    distances: Vector
    misfit: float
    member_labels: list[Label] | None

    def summary(self) -> Document:
        """Return the misfit, and the range of each end member's proportions."""
        sample_count, count = len(self.proportions), len(self.proportions[0])
        document = Document().add_paragraph(
            f"{format_count(sample_count, 'sample')} as mixtures of "
            f"{format_count(count, 'end member')}: misfit {self.misfit:.7g}, "
            f"and at most {max(self.distances):.7g} for one sample."
        )
        names: Sequence[Label] = self.member_labels or make_numbered_names("F", count)
        rows = [
            [name, min(column), sum(column) / sample_count, max(column)]
            for name, column in zip(names, zip(*self.proportions))
        ]
        return document.add_table(["proportion", "minimum", "mean", "maximum"], rows)


def unmix_samples(samples: TableLike, end_members: TableLike) -> Unmixing:
    """Return the mixture of the end members that is nearest to each sample.

    For a sample s, the proportions x minimize ‖s - x E‖ subject to x ≥ 0 and Σ x = 1. They are
    correctly rounded. A sample outside the simplex gets the nearest point on its boundary.

    Args:
        samples: n x p, with a sample in each row.
        end_members: the k x p matrix E, in the samples' units. Labeled columns are matched by name.

    Raises:
        ValueError: if a table is invalid, or if the proportions would not be unique because the
            end members are affinely dependent, as three on one line are.

    >>> unmix_samples([[25, 40, 35], [100, 0, 0]], [[70, 10, 20], [10, 50, 40]]).proportions
    [[0.25, 0.75], [1.0, 0.0]]
    """
    members = convert_table(end_members, "end_members", check_shape=_check_member_count)
    table = convert_table(samples, "samples", width=members.shape[1], labels=members.labels)
    simplex = ExactSimplex(convert_to_integer_matrix(members.rows))
    weights = list(map(simplex.compute_weights, table.rows))
    totals = list(map(sum, weights))
    proportions = [[round_ratio(w, total) for w in row] for row, total in zip(weights, totals)]
    distances = list(map(simplex.compute_distance, table.rows, weights))
    (misfit,) = check_overflow([hypot(*distances)])
    return Unmixing(proportions, distances, misfit, members.row_labels)


def _check_member_count(row_count: int, column_count: int) -> None:
    remedy = "give each end member as a row, or use scipy.optimize"
    check_size_limit(row_count, "the number of end members", MAX_END_MEMBERS, remedy)


class ExactSimplex:
    """The mixtures of the rows of E. Raises DataError if those rows are affinely dependent.

    With G = E Eᵀ and b = E s, the best x on a support solves G x + ν = b and Σ x = 1 there, where
    ν is a Lagrange multiplier. At the other indices, G x + ν - b is the gradient.
    """

    def __init__(self, members: IntegerMatrix) -> None:
        _check_affine_independence(members.numerators)
        self.members = members
        self.columns = list(zip(*members.numerators))
        # Adding 1 to every entry only shifts ν, and makes G positive definite even if E has a
        # zero row, or more rows than columns.
        self.gram = [[x + 1 for x in row] for row in compute_gram_matrix(members.numerators)]
        self._triangles: dict[tuple[int, ...], IntegerRows] = {}

    def compute_weights(self, sample: list[Number]) -> list[int]:
        """Return a positive multiple of the proportions of the nearest mixture."""
        numerators, denominator = convert_to_integers(sample)
        b = [dot(row, numerators) * self.members.denominator for row in self.members.numerators]

        def solve_on_support(support: tuple[int, ...], is_exact: bool = True) -> list[int]:
            right_side = [b[i] for i in support] + [denominator]
            if is_exact:
                *weights, multiplier = _solve_eliminated(self._get_triangle(support), right_side)
            else:
                *weights, multiplier = _solve_in_fixed_point(
                    self._build_system(support), right_side
                )
            scale = sum(weights) // denominator  # The multiple of the solution that we hold.
            values = [0] * len(b)
            for i, weight in zip(support, weights):
                values[i] = weight
            return [
                values[i] if i in support else dot(self.gram[i], values) + multiplier - scale * b[i]
                for i in range(len(b))
            ]

        support = self._estimate_support(numerators, denominator)
        if len(support) >= MIN_REFINED_SUPPORT and tuple(support) not in self._triangles:
            # Near a face, floats cannot tell the signs, and each wrong guess costs an elimination.
            with suppress(ZeroDivisionError, ConvergenceError):
                solve_approximately = partial(solve_on_support, is_exact=False)
                x = solve_by_block_pivoting(solve_approximately, support, MAX_REFINING_PIVOTS)
                support = [i for i, weight in enumerate(x) if weight]
        return solve_by_block_pivoting(solve_on_support, support)

    def _estimate_support(self, numerators: Sequence[int], denominator: int) -> list[int]:
        """Return the support that floats find for a sample. It affects only the running time.

        With D = E - s, the y ≥ 0 that minimizes ‖y D‖² + (Σ y - 1)² is a multiple of x.
        """
        indices = list(range(len(self.gram)))
        if len(indices) < MIN_ESTIMATED_MEMBERS:
            return indices
        differences: Matrix = [
            [e * denominator - s * self.members.denominator for e, s in zip(row, numerators)]
            for row in self.members.numerators
        ]
        rows = scale_to_floats(differences, target_exponent=0)[0]
        solver = NonnegativeSolver([[dot(a, b) + 1 for b in rows] for a in rows])
        try:
            y = solver.minimize_quadratic([1.0] * len(rows), indices, len(rows))
        except ArithmeticError, ConvergenceError:  # Too ill-conditioned for floats.
            return indices
        return [i for i in indices if y[i] > 0]

    def compute_distance(self, sample: list[Number], weights: list[int]) -> float:
        """Return the distance from the sample to the mixture with these relative weights."""
        numerators, denominator = convert_to_integers(sample)
        mixture_denominator = sum(weights) * self.members.denominator
        differences = [
            x * mixture_denominator - dot(weights, column) * denominator
            for x, column in zip(numerators, self.columns)
        ]
        common = mixture_denominator * denominator
        return round_sqrt_ratio(dot(differences, differences), common * common)

    def _get_triangle(self, support: tuple[int, ...]) -> IntegerRows:
        """Return the eliminated system for x and ν on the support."""
        if support not in self._triangles:
            if len(self._triangles) >= MAX_CACHED_SUPPORTS:
                self._triangles.clear()
            self._triangles[support] = _eliminate_symmetric(self._build_system(support))
        return self._triangles[support]

    def _build_system(self, support: tuple[int, ...]) -> IntegerRows:
        """Return the rows of the system for x and ν on the support, each from the diagonal on."""
        return [[self.gram[i][j] for j in support if j >= i] + [1] for i in support] + [[0]]


def _check_affine_independence(members: IntegerRows) -> None:
    """Refuse end members so nearly dependent that their rounding would decide the result."""
    edges: Matrix = [[x - y for x, y in zip(row, members[0])] for row in members[1:]]
    try:
        if edges:
            compute_right_inverse(scale_to_floats(edges, target_exponent=0)[0], "end_members")
    except DataError:
        reason = "they are affinely dependent, or nearly, so proportions would not be unique"
        raise DataError("end_members", reason)


def _solve_in_fixed_point(upper: IntegerRows, b: list[int]) -> list[int]:
    """Return about A⁻¹ b times a power of two, for A given as `_eliminate_symmetric` takes it."""
    bits = max(row[0] for row in upper).bit_length() + GUARD_BITS
    rows = [[x << bits for x in [*row, value]] for row, value in zip(upper, b)]
    for k, pivot_row in enumerate(rows):
        for offset in range(1, len(pivot_row) - 1):
            ratio = (pivot_row[offset] << bits) // pivot_row[0]
            pairs = zip(rows[k + offset], pivot_row[offset:])
            rows[k + offset] = [x - (ratio * y >> bits) for x, y in pairs]
    solution: list[int] = []
    for pivot, *row, value in reversed(rows):
        solution.insert(0, ((value << bits) - dot(row, solution)) // pivot)
    return solution


def _eliminate_symmetric(upper: IntegerRows) -> IntegerRows:
    """Return the triangle that fraction-free elimination (Bareiss) leaves of a symmetric A.

    Each row, given or returned, starts at the diagonal. No leading minor may be zero.
    """
    rows = upper[:]
    previous_pivot = 1
    for k, pivot_row in enumerate(rows):
        # An entry x becomes (pivot·x - pivot_row[offset]·y) / previous_pivot, which is a minor and
        # so an integer. Ratios with `shift` fraction bits give it within ½, and save the divisions.
        shift = max([abs(x) for row in rows[k:] for x in row]).bit_length() + 2
        half = 1 << (shift - 1)
        ratios = [(y << shift) // previous_pivot for y in pivot_row]
        for offset in range(1, len(pivot_row)):
            rows[k + offset] = [
                (ratios[0] * x - ratios[offset] * y + half) >> shift
                for x, y in zip(rows[k + offset], pivot_row[offset:])
            ]
        previous_pivot = pivot_row[0]
    return rows


def _solve_eliminated(triangle: IntegerRows, b: list[int]) -> list[int]:
    """Return |det A|·A⁻¹ b, given the result of `_eliminate_symmetric` for A."""
    eliminated = []
    previous_pivot = 1
    for row in triangle:
        eliminated.append(b[0])
        b = [(row[0] * x - y * b[0]) // previous_pivot for x, y in zip(b[1:], row[1:])]
        previous_pivot = row[0]
    scale = abs(previous_pivot)  # The last pivot is det A.
    solution: list[int] = []
    for row, value in zip(triangle[::-1], eliminated[::-1]):
        solution.insert(0, (scale * value - dot(row[1:], solution)) // row[0])
    return solution
