"""Mistakes that a program makes on a table before any solver runs: in centering and in scaling."""

from array import array
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import chain
from math import isfinite, sqrt

from ...core.precision import Precision
from ...core.types import Matrix
from ..bounds.problems import Problem
from ..measures.assessment import Assessment
from ..measures.criteria import Criteria, compute_square_root, round_up_fraction
from ..measures.samples import ACCURATE_MEAN_ULPS, SampleTable
from ..report import Report
from .diagnostician import Rival

SUMMATION_CAUSE = (
    "rounding errors accumulated in summing the means: sum pairwise or in a higher precision"
)
WRONG_MEAN_CAUSE = (
    "the data were centered on inaccurate means: check the code for summing the means"
)
CANCELLATION_CAUSE = "cancellation at a large offset, as in XᵀX - nμμᵀ: center the data first"


def add_mean_measure(
    report: Report, table: SampleTable, means: list[Fraction], criteria: Criteria
) -> None:
    """Add the measure of the given means to a report, with a cause if they alone fail."""
    measure = table.measure_means(means, criteria)
    if report.ok and not measure.ok and _is_plain_loop_result(table, means, criteria.precision):
        report.causes = [SUMMATION_CAUSE]
    report.measures.append(measure)


def generate_sample_rivals(
    table: SampleTable,
    criteria: Criteria,
    means: list[Fraction] | None,
    variances: list[Fraction],
    build_problem: Callable[[SampleTable], Problem],
    threshold: Fraction | None,
) -> Iterator[Rival]:
    """Yield other analyses that a program may have made, given its `means` and its `variances`.

    With a `threshold`, those are left out whose total variance cannot be that of the result.
    """

    def is_possible(total_variance: Fraction | int) -> bool:
        if threshold is None:
            return True
        width = len(table.columns)
        omitted = (width - len(variances)) * abs(min(variances))  # Each is at most the last one.
        return -width * threshold <= total_variance - sum(variances) <= omitted + width * threshold

    def build_rival(cause: str, other: SampleTable) -> Rival:
        return cause, build_problem(other), other.extend_criteria(criteria)

    rows, center, scale, ddof = table.rows, table.center, table.scale, table.ddof
    covariance_trace = sum(table.variances)
    correlation_trace = len(table.variances) - table.variances.count(Fraction(0))
    if is_possible(covariance_trace if scale else correlation_trace):
        used, expected = ("covariance", "correlation") if scale else ("correlation", "covariance")
        cause = f"the {used} matrix was used, not the {expected} matrix (see scale)"
        yield build_rival(cause, SampleTable(rows, center, not scale, ddof))
    offset_variance = table.squared_offset * len(rows) / table.divisor
    if scale or not center or is_possible(covariance_trace + offset_variance):
        cause = "the data were not centered" if center else "the data were centered"
        yield build_rival(cause, SampleTable(rows, not center, scale, ddof))
    if center and threshold is None and (shifted := _center_rows(table, criteria.precision, means)):
        is_summed = means is None or _is_plain_loop_result(table, means, criteria.precision)
        cause = SUMMATION_CAUSE if is_summed else WRONG_MEAN_CAUSE
        yield build_rival(cause, SampleTable(shifted, False, scale, ddof))


def _center_rows(table: SampleTable, precision: Precision, means: list[Fraction] | None) -> Matrix:
    """Return the rows centered on `means`, or on a plain loop's; [] if that explains no error."""
    centers = _sum_means_in_order(table, precision) if means is None else means
    if centers is None or not any(centers):  # Means of zero are the uncentered analysis.
        return []
    errors = [round_up_fraction((x - true) ** 2) for x, true in zip(centers, table.means)]
    harmless = table.compute_centering_loss(table.squared_magnitude, ACCURATE_MEAN_ULPS, precision)
    if table.sum_weighted(errors) <= harmless:
        return []
    # Each float subtraction is as accurate as the program's own.
    offsets = list(map(float, centers))
    rows = [[x - offset for x, offset in zip(row, offsets)] for row in table.rows]
    return rows if all(map(isfinite, chain.from_iterable(rows))) else []


def _sum_means_in_order(table: SampleTable, precision: Precision) -> list[Fraction] | None:
    """Return the means as a plain loop computes them, or None if a sum overflows."""
    total = array(precision.arithmetic.typecode, [0.0])  # Each assignment rounds.
    means = []
    for column in table.columns:
        total[0] = 0.0
        for x in precision.round_values(column):
            total[0] += x
        total[0] /= len(column)
        means.append(total[0])
    return list(map(Fraction, means)) if all(map(isfinite, means)) else None


def _is_plain_loop_result(table: SampleTable, means: list[Fraction], precision: Precision) -> bool:
    summed = _sum_means_in_order(table, precision) if table.center else None
    max_error = 2 * Fraction(precision.ulp)  # Multiplying by 1 / m rounds differently.
    return summed is not None and all(
        abs(x - y) <= max_error * abs(y) for x, y in zip(means, summed)
    )


def explain_pca_error(table: SampleTable, assessment: Assessment) -> list[str]:
    """Return the cause that the size of a PCA's error points to, if any."""
    values, limits = assessment.candidate.values, assessment.limits
    residuals, precision = assessment.residuals, assessment.criteria.precision
    if not (assessment.failed_names & {"values", "residuals"} and any(values)):
        return []
    if _has_mean_error(table, precision, sum(values) - table.trace, residuals):
        return [WRONG_MEAN_CAUSE]
    pairs = zip(values, assessment.true_values)
    return explain_cancellation(
        table,
        precision,
        error=max([assessment.value_error.lower, *residuals]),
        variance=limits.scale,
        squared_offset=table.squared_offset,
        is_increase=all(x >= true.lower - limits.threshold for x, true in pairs),
    )


def _has_mean_error(
    table: SampleTable, precision: Precision, increase: Fraction, residuals: list[Fraction]
) -> bool:
    """Return whether a PCA is complete, and is that of the true covariance matrix plus δᵀδ.

    An error δ in the means adds that term, in whichever order they were summed. Among symmetric
    errors, only one of this form has a trace, the `increase` of the total variance, equal to its
    Frobenius norm, the length of all the `residuals`. One wrong variance has that form too, but
    leaves a single large residual.
    """
    max_loss = table.compute_centering_loss(
        table.squared_magnitude, table.worst_mean_ulps, precision
    )
    frobenius_norm = compute_square_root(sum((x * x for x in residuals), Fraction(0)))
    max_mismatch = increase / 1000
    is_rank_one = abs(frobenius_norm - increase) <= max_mismatch
    is_spread = sum(x > 20 * max_mismatch for x in residuals) > 1
    is_complete = len(residuals) == len(table.columns)
    return is_complete and increase <= max_loss and is_rank_one and is_spread


def explain_cancellation(
    table: SampleTable,
    precision: Precision,
    *,
    error: Fraction,
    variance: Fraction,
    squared_offset: Fraction,
    is_increase: bool,
) -> list[str]:
    """Return the cause, if an error in a variance has the size that only XᵀX - m μᵀμ produces.

    That formula loses about ulp·μ² at the offset μ. Updating a running mean, as Welford's method
    does, loses about ulp·μ·σ. Centering on an inaccurate mean can only increase a variance.
    """
    ulp = Fraction(precision.arithmetic.ulp)
    loss = ulp * squared_offset
    updating_loss = ulp * compute_square_root(squared_offset * variance)
    min_error = max(loss / 256, 16 * updating_loss)
    if is_increase:
        centering_loss = table.compute_centering_loss(
            squared_offset, table.worst_mean_ulps, precision
        )
        min_error = max(min_error, centering_loss)
    max_error = Fraction(2 + sqrt(len(table.rows))) * loss  # The errors of m terms add up.
    return [CANCELLATION_CAUSE] if min_error < error <= max_error else []
