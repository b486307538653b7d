"""The check of a PCA: the variances and components of a table."""

__lazy_modules__ = ["refpca.oracle.diagnosis.sample_mistakes", "refpca.oracle.measures.scores"]

from functools import partial
from math import sqrt

from ...core.conversion import convert_table
from ...core.limits import check_table_shape
from ...core.types import TableLike, VectorLike
from ..bounds.problems import Problem, build_covariance_problem
from ..diagnosis.conventions import list_variance_conventions
from ..diagnosis.diagnostician import Mistakes
from ..diagnosis.sample_mistakes import add_mean_measure, explain_pca_error, generate_sample_rivals
from ..diagnosis.verdict import judge_candidate, judge_non_finite_result
from ..measures.assessment import Candidate
from ..measures.criteria import EIGEN_MARK, build_criteria
from ..measures.samples import SampleTable
from ..measures.scores import ScoreComparison
from ..report import Report
from ..results import (
    MalformedResultError,
    NonFiniteResultError,
    make_assertion,
    read_matrix,
    read_vector,
    reject_malformed_result,
)


@reject_malformed_result
def check_pca(
    rows: TableLike,
    variances: VectorLike,
    components: TableLike | None = None,
    *,
    mean: VectorLike | None = None,
    scores: TableLike | None = None,
    center: bool = True,
    scale: bool = False,
    ddof: int = 1,
    precision: str = "double",
    tolerance: float | None = None,
    min_digits: float | None = None,
) -> Report:
    """Judge the leading variances of a PCA, and its components, means and scores if given.

    `precision`, `tolerance`, `min_digits` and the errors are those of `check_eigen`. If the rows
    have column labels, labeled components and means are matched by name.

    Args:
        rows: m samples of p variables, with min(m, p) ≤ 2,000.
        variances: the k largest, largest first.
        components: k unit vectors of p entries, one in each row.
        mean: the p means.
        scores: m x k. They can be checked only together with the components.
        center, scale, ddof: the analysis that was asked for, as in `PCA`.

    >>> check_pca([[1, 2], [2, 3], [4, 4], [3, 4], [6, 5]], [3.934941859591652]).causes
    ['the divisor is n = 5, not 4 (see ddof)']
    """
    data = convert_table(rows, check_shape=check_table_shape)
    row_count, width = data.shape
    # The rounding errors in a sum of m products usually grow as √m.
    size = max(width, sqrt(row_count))
    criteria = build_criteria(EIGEN_MARK, size, precision, tolerance, min_digits)
    table = SampleTable(data.rows, center, scale, ddof)
    table.check_range(criteria.precision)
    criteria = table.extend_criteria(criteria)

    try:
        side = None if components is None else read_matrix(components, "components", data.labels)
        candidate = Candidate(read_vector(variances, "variances"), [side])
        means = None if mean is None else table.read_means(mean, data.labels)
        score_rows = [] if scores is None else read_matrix(scores, "scores", None, data.row_labels)
    except NonFiniteResultError as error:
        return judge_non_finite_result(error, criteria, table.trace, lambda: _build_problem(table))
    if score_rows and not side:
        raise MalformedResultError("", "scores can be checked only together with their components")

    mistakes = Mistakes(
        lambda: list_variance_conventions(row_count, table.ddof, table.scale, table.trace),
        partial(generate_sample_rivals, table, criteria, means, candidate.values, _build_problem),
        partial(explain_pca_error, table),
    )
    report, limits = judge_candidate(_build_problem(table), candidate, criteria, mistakes)
    if limits is None:
        return report
    # Centered rows span at most m - 1 dimensions, so a complete result may end there.
    report.value_count = max(min(width, row_count - table.center), 1)
    report.checked_count = min(report.checked_count, report.value_count)
    if means is not None:
        add_mean_measure(report, table, means, criteria)
    if score_rows and side:
        components = side[: len(candidate.values)]
        ScoreComparison(table, limits, components, score_rows).add_measure(report)
    if min(candidate.values) < 0:
        report.notes.append("a variance is negative, so its square root would be NaN")
    return report


assert_pca = make_assertion(check_pca)


def _build_problem(table: SampleTable) -> Problem:
    return build_covariance_problem(table.scatter)
