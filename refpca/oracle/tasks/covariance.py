"""The check of a covariance or correlation matrix."""

from fractions import Fraction
from functools import partial
from math import sqrt

from ...core.conversion import convert_table
from ...core.errors import DataError
from ...core.limits import check_size_limit
from ...core.types import TableLike, VectorLike
from ..diagnosis.conventions import list_divisor_conventions
from ..diagnosis.diagnostician import Diagnostician, Mistakes
from ..diagnosis.sample_mistakes import (
    add_mean_measure,
    explain_cancellation,
    generate_sample_rivals,
)
from ..diagnosis.verdict import judge_non_finite_result
from ..measures.assessment import Assessment, Candidate
from ..measures.criteria import EIGEN_MARK, build_criteria, compute_square_root
from ..measures.entries import EntryComparison, EntryProblem
from ..measures.samples import SampleTable
from ..report import Report
from ..results import (
    MalformedResultError,
    NonFiniteResultError,
    make_assertion,
    read_matrix,
    reject_malformed_result,
)


@reject_malformed_result
def check_covariance(
    rows: TableLike,
    matrix: TableLike,
    mean: VectorLike | None = None,
    ddof: int = 1,
    scale: bool = False,
    *,
    precision: str = "double",
    tolerance: float | None = None,
    min_digits: float | None = None,
) -> Report:
    """Judge each entry of a covariance matrix, and the means if they are given.

    The keyword arguments are those of `check_eigen`; `tolerance` is relative to the largest entry.
    The report's table lists the diagonal. Labeled results are matched to the columns by name.

    Args:
        rows: m samples of p ≤ 2,000 variables.
        matrix: p x p.
        mean: the p means.
        ddof: the divisor is m - ddof.
        scale: `matrix` is the correlation matrix.

    Raises:
        ValueError: if `rows` or a parameter is invalid, or with `scale` a column is constant.

    >>> check_covariance([[1, 2], [3, 6]], [[2, 4], [4, 8]], mean=[2, 4]).ok
    True
    """
    data = convert_table(rows, check_shape=_check_column_count)
    row_count, width = data.shape
    criteria = build_criteria(EIGEN_MARK, sqrt(row_count), precision, tolerance, min_digits)
    table = SampleTable(data.rows, True, scale, ddof)
    table.check_range(criteria.precision)
    if table.scale and not all(table.variances):
        column = table.variances.index(Fraction(0))
        raise DataError(f"column {column}", "a constant column has no correlation")

    try:
        actual = read_matrix(matrix, "matrix", data.labels, data.labels)
    except NonFiniteResultError as error:
        max_entry = Fraction(1) if table.scale else max(table.variances)
        return judge_non_finite_result(error, criteria, max_entry)
    if (len(actual), len(actual[0])) != (width, width):
        shapes = f"{len(actual)} x {len(actual[0])}, not {width} x {width}"
        raise MalformedResultError("wrong shape", shapes)
    means = None if mean is None else table.read_means(mean, data.labels)

    comparison = EntryComparison(table, actual, criteria)
    report = comparison.report
    _add_causes(comparison, means)
    if means is not None:
        add_mean_measure(report, table, means, criteria)
    max_excused = criteria.max_excused_error
    criteria.report_allowance(report, "entries", Fraction(comparison.gross_error), max_excused)
    criteria.report_allowance(report, "entries", Fraction(comparison.constant_error), None)
    return report


assert_covariance = make_assertion(check_covariance)


def _check_column_count(row_count: int, column_count: int) -> None:
    check_size_limit(column_count, "the order of the covariance matrix")


def _add_causes(comparison: EntryComparison, means: list[Fraction] | None) -> None:
    """Search for causes on a sample of the entries: the diagonal, the first row and the worst."""
    table, width = comparison.table, len(comparison.actual)
    positions = [(j, j) for j in range(width)] + [(0, j) for j in range(1, width)]
    if comparison.worst_position not in positions:
        positions.append(comparison.worst_position)
    build_problem = partial(EntryProblem, positions=positions)
    entries = [Fraction(comparison.actual[i][j]) for i, j in positions]
    criteria = table.extend_criteria(comparison.criteria)
    mistakes = Mistakes(
        lambda: list_divisor_conventions(len(table.rows), table.ddof, table.scale),
        partial(generate_sample_rivals, table, criteria, means, entries[:width], build_problem),
        lambda _: _explain_error_size(comparison) if any(entries) else [],
    )
    assessment = Assessment(build_problem(table), Candidate(entries, []), criteria)
    diagnostician = Diagnostician(assessment, mistakes, comparison.report)
    if comparison.report.status == "fail":
        diagnostician.report_causes(assessment.candidate, list(range(len(entries))))
    else:
        diagnostician.report_hidden_mismatch()


def _explain_error_size(comparison: EntryComparison) -> list[str]:
    table, actual = comparison.table, comparison.actual
    i, j = comparison.worst_position
    weight = compute_square_root(table.weights[i] * table.weights[j])
    return explain_cancellation(
        table,
        comparison.criteria.precision,
        error=abs(Fraction(actual[i][j]) - table.get_entry(i, j)),
        variance=compute_square_root(table.get_entry(i, i) * table.get_entry(j, j)),
        squared_offset=abs(table.means[i] * table.means[j]) * weight,
        is_increase=all(row[k] >= table.get_entry(k, k) for k, row in enumerate(actual)),
    )
