"""S ≈ C F with no negative entry in C or F, as befits minerals and their amounts."""

from collections.abc import Iterator
from math import hypot, sqrt, sumprod
from random import Random

from ...core.conversion import convert_table
from ...core.errors import DataError
from ...core.floats import EPS, scale_by_power_of_two
from ...core.limits import check_size_limit, check_table_shape
from ...core.parameters import validate_integer
from ...core.types import Matrix, TableLike, Vector
from ...linalg.conventions import TIE_RATIO, argsort_descending
from ...linalg.scaling import scale_to_floats
from ...linalg.vectors import transpose_matrix
from ...reporting.document import Document
from .end_members import find_first_maximum
from .factorization import Factorization, compute_misfit, compute_subspace
from .variable_projection import NonnegativeFit, minimize_misfit

MAX_STARTS = 20
AGREEING_STARTS = 6  # The search ends once this many starts have reached the best minimum.
SAME_MINIMUM_TOLERANCE = 1e-6  # The relative difference of two misfits.


class NonnegativeFactorization(Factorization):
    """A factorization with non-negative factors and coefficients, by descending total amount.

    Each factor has the mean total of the samples, so a sample's coefficients sum to about 1 if
    all the samples have the same total.
    """

    @property
    def min_misfit(self) -> float:
        """The misfit of the SVD, which no factorization with as many factors can improve on."""
        return self.subspace.misfit

    def _describe_fit(self, document: Document) -> None:
        document.add_paragraph(
            "The factors and coefficients are non-negative. "
            f"The SVD's lower bound on the misfit is {self.min_misfit:.7g}."
        )


def factorize_nonnegative(samples: TableLike, n_factors: int) -> NonnegativeFactorization:
    """Return non-negative C and F at a local minimum of the Frobenius norm of S - C F.

    The result is the best that is reached from the most extreme samples, from the singular vectors,
    and from seeded random factors. Other factors may fit equally well.

    Args:
        samples: n x p, with a sample in each row. Noise may make some entries negative.
        n_factors: k, from 1 to min(n, p). The result has fewer if that many samples mix to give
            all the others.

    Raises:
        ValueError: if the samples or `n_factors` are invalid, if no entry is positive, or if
            k·min(n, p) exceeds its limit.
        ConvergenceError: if the iteration reaches its limit.

    >>> result = factorize_nonnegative([[70, 10, 20], [10, 50, 40], [25, 40, 35]], 2)
    >>> [round(x, 6) for x in result.factors[0] + result.coefficients[2]]
    [10.0, 50.0, 40.0, 0.75, 0.25]
    """
    count = validate_integer("n_factors", n_factors, 1)

    def check_shape(row_count: int, column_count: int) -> None:
        check_table_shape(row_count, column_count)
        short_side = min(row_count, column_count)
        quantity = "n_factors times the smaller of the row and column counts"
        check_size_limit(min(count, short_side) * short_side, quantity, remedy="use scikit-learn")

    table = convert_table(samples, check_shape=check_shape)
    validate_integer("n_factors", count, 1, min(table.shape))
    rows, exponent = scale_to_floats(table.rows, target_exponent=0)
    positive_parts = list(map(_clip_negatives, rows))
    mean_total = sum(map(sum, positive_parts)) / len(rows)
    if not mean_total:
        raise DataError("", "no value is positive, so there are no non-negative factors")

    extreme_samples = _select_extreme_samples(positive_parts, count)
    subspace = compute_subspace(table, len(extreme_samples))
    starts = _generate_starts(rows, extreme_samples, subspace.basis)
    lower_bound = scale_by_power_of_two(subspace.misfit, -exponent)
    tolerance = scale_by_power_of_two(subspace.tolerance, 4 - exponent)
    fit = _find_best_fit(rows, starts, lower_bound, tolerance)

    # The product fixes neither the scale of each factor nor their order.
    totals = list(map(sum, fit.factors))
    amounts = [
        [x * total / mean_total for x in column]
        for column, total in zip(zip(*fit.coefficients), totals)
    ]
    order = [k for k in argsort_descending(list(map(sum, amounts))) if any(amounts[k])]
    factors = [
        [scale_by_power_of_two(x / totals[k] * mean_total, exponent) for x in fit.factors[k]]
        for k in order
    ]
    coefficients = transpose_matrix([amounts[k] for k in order])
    misfit = compute_misfit(table.rows, coefficients, factors)
    return NonnegativeFactorization(subspace, factors, coefficients, misfit)


def _generate_starts(rows: Matrix, extreme_samples: Matrix, basis: Matrix) -> Iterator[Matrix]:
    """Yield the most extreme samples, the singular vectors, and then seeded random factors."""
    yield extreme_samples
    yield _clip_singular_vectors(rows, basis)
    generator = Random(0)
    heights = [max(*column, 0.0) for column in zip(*rows)]
    for _ in range(MAX_STARTS - 2):
        yield [[height * generator.random() ** 2 for height in heights] for _ in extreme_samples]


def _find_best_fit(
    rows: Matrix, starts: Iterator[Matrix], lower_bound: float, tolerance: float
) -> NonnegativeFit:
    """Return the first of the best local minima. Misfits within `tolerance` count as equal."""
    best = _optimize_factors(rows, next(starts))
    agreeing_count = 1
    for start in starts:
        target = TIE_RATIO * best.misfit - tolerance
        if target <= lower_bound or agreeing_count == AGREEING_STARTS:
            break
        fit = _optimize_factors(rows, start)
        if fit.misfit < target:
            best, agreeing_count = fit, 1
        elif fit.misfit < best.misfit * (1 + SAME_MINIMUM_TOLERANCE):
            agreeing_count += 1
    return best


def _optimize_factors(rows: Matrix, factors: Matrix) -> NonnegativeFit:
    """Return the fit at the local minimum that is reached from the given factors."""
    start = NonnegativeFit(rows, factors)
    if len(rows) >= len(rows[0]):
        return minimize_misfit(start)
    # The iteration solves for the entries of the factors, and Sᵀ ≈ Fᵀ Cᵀ has fewer of those.
    transposed = NonnegativeFit(transpose_matrix(rows), transpose_matrix(start.coefficients))
    return NonnegativeFit(rows, transpose_matrix(minimize_misfit(transposed).coefficients))


def _clip_negatives(values: Vector) -> Vector:
    return [max(x, 0.0) for x in values]


def _clip_singular_vectors(rows: Matrix, basis: Matrix) -> Matrix:
    """Return the positive part of each ±v, with the sign that keeps more of the term S v vᵀ.

    See Boutsidis and Gallopoulos, "SVD based initialization", 2008.
    """

    def measure_positive_term(v: Vector) -> float:
        u = [sumprod(row, v) for row in rows]
        return hypot(*_clip_negatives(u)) * hypot(*_clip_negatives(v))

    return [_clip_negatives(max(v, [-x for x in v], key=measure_positive_term)) for v in basis]


def _select_extreme_samples(rows: Matrix, count: int) -> Matrix:
    """Select in turn the composition that is farthest from all mixtures of those selected."""
    compositions = []
    for row in filter(any, rows):
        total = sum(row)
        compositions.append([x / total for x in row])
    selected: Matrix = []
    distances = NonnegativeFit(compositions, [[0.0] * len(rows[0])]).distances
    while len(selected) < count and max(distances) > sqrt(EPS):
        selected.append(compositions[find_first_maximum(distances, sqrt(EPS))])
        if len(selected) < count:
            distances = NonnegativeFit(compositions, selected).distances
    return selected
