"""The task "pca": the variances and components of a table."""

__lazy_modules__ = [
    "refpca.oracle.generators",
    "refpca.oracle.lecture_data",
    "refpca.oracle.diagnosis.sample_mistakes",
    "refpca.decomposition.pca.estimator",
    "refpca.oracle.measures.scores",
]

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import ldexp, sqrt

from ...core.conversion import convert_table
from ...core.limits import check_table_shape
from ...core.types import NumberRows, TableLike, VectorLike
from ...decomposition.pca.estimator import PCA
from ..bounds.problems import build_covariance_problem
from ..diagnosis.conventions import ValueConvention, list_variance_conventions
from ..diagnosis.diagnostician import Mistakes, Rival
from ..diagnosis.sample_mistakes import (
    add_mean_measure,
    explain_cancellation,
    explain_mean_error,
    generate_rival_tables,
)
from ..diagnosis.verdict import judge_candidate
from ..generators import CaseInput, MatrixGenerator, scale_matrix
from ..lecture_data import DIAMANTIDIS, MOBASHER
from ..measures.assessment import Assessment, Candidate
from ..measures.criteria import EIGEN_MARK, Criteria, build_criteria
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
from .overflow import judge_non_finite_result
from .task import VALUE_OPTION_KEYS, Reply, Request, Task

ANALYSIS_KEYS = ("center", "scale", "ddof")


@reject_malformed_result
def check_pca(
    rows: TableLike,
    variances: VectorLike,
    components: TableLike | None = None,
    *,
    mean: VectorLike = None,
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
    criteria = replace(criteria, compute_allowance=table.compute_allowance)

    try:
        side = None if components is None else read_matrix(components, "components", data.labels)
        candidate = Candidate(read_vector(variances, "variances"), [side])
        means = None if mean is None else table.read_means(mean, data.labels)
        given_scores = (
            None if scores is None else read_matrix(scores, "scores", None, data.row_labels)
        )
    except NonFiniteResultError as error:
        trace = Fraction(*table.scatter.compute_trace())
        return judge_non_finite_result(
            error, criteria, trace, lambda: build_covariance_problem(table.scatter)
        )
    if given_scores and not side:
        raise MalformedResultError("", "scores can be checked only together with their components")

    problem = build_covariance_problem(table.scatter)
    mistakes = _list_mistakes(table, candidate.values, means, criteria)
    verdict = judge_candidate(problem, candidate, criteria, mistakes)
    report = verdict.report
    if verdict.limits is None:
        return report
    # Centered rows span at most m - 1 dimensions, so a complete result may end there.
    report.value_count = max(min(width, row_count - table.center), 1)
    report.checked_count = min(report.checked_count, report.value_count)
    if means is not None:
        add_mean_measure(report, table, means, criteria)
    if given_scores and side:
        components = side[: len(candidate.values)]
        ScoreComparison(table, verdict.limits, components, given_scores).add_measure(report)
    if min(candidate.values) < 0:
        report.notes.append("a variance is negative, so its square root would be NaN")
    return report


assert_pca = make_assertion(check_pca)


def _list_mistakes(
    table: SampleTable, values: list[Fraction], means: list[Fraction] | None, criteria: Criteria
) -> Mistakes:
    def list_conventions() -> list[ValueConvention]:
        total_variance = Fraction(*table.scatter.compute_trace())
        return list_variance_conventions(len(table.rows), table.ddof, table.scale, total_variance)

    def generate_rivals(threshold: Fraction | None) -> Iterator[Rival]:
        total_range = None
        if threshold is not None:  # Each variance that is not given is at most the last one.
            width = len(table.columns)
            omitted = (width - len(values)) * abs(min(values))
            total_range = sum(values) - width * threshold, sum(values) + omitted + width * threshold
        for cause, other in generate_rival_tables(table, criteria.precision, means, total_range):
            other_criteria = replace(criteria, compute_allowance=other.compute_allowance)
            yield Rival(cause, build_covariance_problem(other.scatter), other_criteria)

    return Mistakes(list_conventions, generate_rivals, partial(_explain_error_size, table))


def _explain_error_size(
    table: SampleTable, candidate: Candidate, assessment: Assessment
) -> list[str]:
    if not (assessment.failed_names & {"values", "residuals"} and any(candidate.values)):
        return []
    limits = assessment.limits
    if len(assessment.residuals) == len(table.columns):
        increase = sum(candidate.values) - Fraction(*table.scatter.compute_trace())
        if causes := explain_mean_error(
            table, limits.criteria.precision, increase, assessment.residuals
        ):
            return causes
    pairs = zip(candidate.values, assessment.true_values)
    return explain_cancellation(
        table,
        limits.criteria.precision,
        error=max([assessment.value_error.lower, *assessment.residuals]),
        variance=limits.scale,
        squared_offset=table.squared_offset,
        is_increase=all(x >= true.lower - limits.threshold for x, true in pairs),
    )


def compute_reference(request: Request) -> Reply:
    """Return the proved reply."""
    options = {key: request[key] for key in ANALYSIS_KEYS if key in request}
    pca = PCA(solver="exact", **options).fit(request["data"]).model_
    return {
        "variances": pca.explained_variance_,
        "components": pca.components_,
        "mean": pca.mean_,
        "multiplicities": pca.multiplicities_,
        "proved": True,
    }


def generate_cases(generator: MatrixGenerator) -> Iterator[CaseInput]:
    """Yield the gallery's tables."""
    draw_uniform, bits = generator.draw_uniform, generator.bits
    yield CaseInput("diamantidis", "the lecture's example", DIAMANTIDIS)
    yield CaseInput("mobasher", "the lecture's example", MOBASHER)
    yield CaseInput("two-rows", "the least data that have a variance", [[1, 2], [3, 5]])
    yield CaseInput("one-column", "a single variable", [[1], [2], [4]])
    wide: NumberRows = [[1, 2, 3, 4], [2, 0, 1, 7], [5, 1, 1, 0]]
    yield CaseInput("negative-variance", "a zero variance in wide data", wide)
    yield CaseInput(
        "constant-column", "a mean that must be rounded", [[1, 0.1], [2, 0.1], [4, 0.1]]
    )
    yield CaseInput("all-constant", "no variance at all", [[1, 2]] * 4)
    yield CaseInput(
        "dependent-column", "rank deficiency", [[1, 2, 3], [2, 1, 3], [4, 4, 8], [0, 5, 5]]
    )
    yield CaseInput("equal-variances", "any basis is valid", [[1, 0], [-1, 0], [0, 1], [0, -1]])
    ill_conditioned: NumberRows = [[1, 1], [-1, -1], [1e-9, -1e-9], [-1e-9, 1e-9]] * 5
    yield CaseInput("squared-condition", "digits lost by forming the covariance", ill_conditioned)

    offset = 1e9 if bits > 23 else min(1e4, ldexp(1.0, bits))
    integers = [[offset + i % 5, offset + i % 2] for i in range(20)]
    yield CaseInput("offset-integers", "cancellation at an offset", integers)
    for exponent in bits // 4, bits // 3, bits // 2:
        rows = scale_matrix(draw_uniform(200, 5), 1, ldexp(1.0, exponent))
        yield CaseInput(f"offset-2^{exponent}", "cancellation at an offset", rows)
    rows = scale_matrix(draw_uniform(6, 15), 1, ldexp(1.0, bits // 2))
    yield CaseInput("offset-wide", "centering of wide data", rows)

    yield CaseInput("tall", "many rows", draw_uniform(500, 8))
    yield CaseInput("square", "as many rows as columns", draw_uniform(10, 10))
    yield CaseInput("wide", "more columns than rows", draw_uniform(8, 40))
    yield CaseInput(
        "rank-two", "many zero variances", generator.draw_with_spectrum([3.0, 1.0], 40, 7)
    )
    graded = [
        [ldexp(x, bits // 4 * (j - 2)) for j, x in enumerate(row)] for row in draw_uniform(50, 5)
    ]
    yield CaseInput("graded-columns", "columns of very different scale", graded)
    for name, values in generator.generate_spectra(6):
        rows = generator.draw_with_spectrum(values, 40, 6)
        yield CaseInput(f"spectrum-{name}", f"LAPACK's {name} singular values", rows)
    factor = ldexp(1.0, generator.reach)
    yield CaseInput("huge", "overflow", scale_matrix(draw_uniform(30, 4), factor))
    yield CaseInput(
        "tiny", "underflow and absolute tolerances", scale_matrix(draw_uniform(30, 4), 1 / factor)
    )
    yield from generator.generate_threshold_cases("tall")


TASK = Task(
    name="pca",
    input_key="data",
    reply_keys=("variances", "components"),
    optional_keys=("mean", "scores"),
    option_keys=VALUE_OPTION_KEYS + ANALYSIS_KEYS,
    generate_cases=generate_cases,
    compute_reference=compute_reference,
    check=check_pca,
)
