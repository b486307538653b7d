"""The task "covariance": the covariance or correlation matrix of a table."""

__lazy_modules__ = [
    "refpca.oracle.generators",
    "refpca.oracle.lecture_data",
    "refpca.stats.descriptive",
    "refpca.oracle.measures.entries",
]

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import ldexp, sqrt

from ...core.conversion import convert_table
from ...core.errors import DataError
from ...core.limits import check_size_limit
from ...core.types import Matrix, TableLike, VectorLike
from ...stats.descriptive import correlation_matrix, covariance_matrix
from ...stats.descriptive import mean as compute_mean
from ..diagnosis.conventions import list_divisor_conventions
from ..diagnosis.diagnostician import Diagnosis, Diagnostician, Mistakes, Rival
from ..diagnosis.sample_mistakes import (
    add_mean_measure,
    explain_cancellation,
    generate_rival_tables,
)
from ..diagnosis.verdict import describe_vacuous_limit
from ..generators import CaseInput, MatrixGenerator, scale_matrix
from ..lecture_data import DIAMANTIDIS
from ..measures.accuracy import MAX_DIGITS, count_digits, format_value
from ..measures.assessment import Candidate, assess_candidate, measure_relative_accuracy
from ..measures.criteria import (
    EIGEN_MARK,
    VACUOUS_RATIO,
    Criteria,
    build_criteria,
    compute_square_root,
)
from ..measures.entries import EntryErrors, EntryProblem, Position, TrueEntries
from ..measures.explanations import describe_entry
from ..measures.samples import SampleTable
from ..report import Report
from ..results import (
    MalformedResultError,
    NonFiniteResultError,
    make_assertion,
    read_matrix,
    reject_malformed_result,
)
from .overflow import judge_non_finite_result
from .task import VALUE_OPTION_KEYS, Reply, Request, Task


@reject_malformed_result
def check_covariance(
    rows: TableLike,
    matrix: TableLike,
    mean: VectorLike = None,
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

    entries = TrueEntries(table)
    errors = entries.compare_matrix(actual, criteria)
    report = _build_report(entries, actual, errors, criteria)
    _add_causes(report, entries, actual, errors.position, criteria, means)
    if means is not None:
        add_mean_measure(report, table, means, criteria)
    criteria.report_allowance(report, "entries", errors.gross_error, criteria.max_excused_error)
    criteria.report_allowance(report, "entries", errors.constant_error, None)
    return report


assert_covariance = make_assertion(check_covariance)


def _check_column_count(row_count: int, column_count: int) -> None:
    check_size_limit(column_count, "the order of the covariance matrix")


def _build_report(
    entries: TrueEntries, actual: Matrix, errors: EntryErrors, criteria: Criteria
) -> Report:
    measure = criteria.measure_relative_error("entries", errors.excess)
    report = Report([measure], checked_count=len(actual) ** 2, value_count=len(actual) ** 2)
    if criteria.min_digits is not None:
        report.measures.append(
            measure_relative_accuracy(errors.relative_error, criteria.min_digits)
        )
    elif (ratio := max(errors.allowance_ratios)) >= VACUOUS_RATIO:
        column = errors.allowance_ratios.index(ratio)
        report.limitation = f"in column {column}, {describe_vacuous_limit(ratio, criteria)}"
    for measure, (i, j) in zip(report.measures, (errors.position, errors.relative_position)):
        if not measure.ok:
            true = entries.get_entry(i, j)
            measure.explanation = describe_entry(f"matrix[{i}][{j}]", actual[i][j], true)
    diagonal = [entries.get_entry(j, j) for j in range(len(actual))]
    zero_scale = max(*diagonal, Fraction(criteria.precision.min_normal))
    for j, true in enumerate(diagonal):
        report.values.append(actual[j][j])
        report.truth.append(format_value(true, MAX_DIGITS))
        report.digits.append(
            count_digits(abs(Fraction(actual[j][j]) - true) / (true or zero_scale))
        )
    return report


def _add_causes(
    report: Report,
    entries: TrueEntries,
    actual: Matrix,
    worst_position: Position,
    criteria: Criteria,
    means: list[Fraction] | None,
) -> None:
    """Search for causes on a sample of the entries: the diagonal, the first row and the worst."""
    table, width = entries.table, len(actual)
    positions = [(j, j) for j in range(width)] + [(0, j) for j in range(1, width)]
    if worst_position not in positions:
        positions.append(worst_position)

    def generate_rivals(threshold: Fraction | None) -> Iterator[Rival]:
        total_range = None
        if threshold is not None:
            trace = sum(candidate.values[:width])
            total_range = trace - width * threshold, trace + width * threshold
        for cause, other in generate_rival_tables(table, criteria.precision, means, total_range):
            other_criteria = replace(criteria, compute_allowance=other.compute_allowance)
            yield Rival(cause, EntryProblem(TrueEntries(other), positions), other_criteria)

    problem = EntryProblem(entries, positions)
    candidate = Candidate([Fraction(actual[i][j]) for i, j in positions], [])
    own_criteria = replace(criteria, compute_allowance=table.compute_allowance)
    mistakes = Mistakes(
        lambda: list_divisor_conventions(len(table.rows), table.ddof, table.scale), generate_rivals
    )
    assessment = assess_candidate(problem, candidate, own_criteria)
    diagnostician = Diagnostician(problem, candidate, assessment, mistakes)
    if report.status == "fail":
        diagnosis = diagnostician.find_causes(candidate, list(range(len(positions))))
        if diagnosis == Diagnosis() and any(candidate.values):
            diagnosis = Diagnosis(_explain_error_size(entries, actual, worst_position, criteria))
        diagnosis.add_to_report(report)
    else:
        diagnostician.report_hidden_mismatch(report)


def _explain_error_size(
    entries: TrueEntries, actual: Matrix, position: Position, criteria: Criteria
) -> list[str]:
    table = entries.table
    i, j = position
    weight = compute_square_root(table.weights[i] * table.weights[j])
    return explain_cancellation(
        table,
        criteria.precision,
        error=abs(Fraction(actual[i][j]) - entries.get_entry(i, j)),
        variance=compute_square_root(entries.get_entry(i, i) * entries.get_entry(j, j)),
        squared_offset=abs(table.means[i] * table.means[j]) * weight,
        is_increase=all(row[k] >= entries.get_entry(k, k) for k, row in enumerate(actual)),
    )


def compute_reference(request: Request) -> Reply:
    """Return the reply whose entries are correctly rounded."""
    rows = request["data"]
    if request.get("scale"):
        matrix = correlation_matrix(rows)
    else:
        matrix = covariance_matrix(rows, request.get("ddof", 1))
    means = [compute_mean(column) for column in zip(*rows)]
    return {"matrix": matrix, "mean": means, "proved": True}


def generate_cases(generator: MatrixGenerator) -> Iterator[CaseInput]:
    """Yield the gallery's tables."""
    draw_uniform, bits = generator.draw_uniform, generator.bits
    yield CaseInput("diamantidis", "the lecture's example", DIAMANTIDIS)
    yield CaseInput("two-rows", "the least data that have a variance", [[1, 2], [3, 5]])
    yield CaseInput("one-column", "a single variable", [[1], [2], [4]])
    yield CaseInput(
        "constant-column", "a mean that must be rounded", [[1, 0.1], [2, 0.1], [4, 0.1]]
    )
    yield CaseInput("wide", "more columns than rows", draw_uniform(4, 9))
    yield CaseInput("tall", "many rows", draw_uniform(2000, 3))
    for exponent in bits // 4, bits // 3, bits // 2:
        rows = scale_matrix(draw_uniform(200, 4), 1, ldexp(1.0, exponent))
        yield CaseInput(f"offset-2^{exponent}", "cancellation at an offset", rows)
    hidden = [[ldexp(x, bits), y + ldexp(1.0, bits // 2)] for x, y in draw_uniform(50, 2)]
    yield CaseInput("offset-beside-large", "cancellation in a column of small variance", hidden)
    graded = [
        [ldexp(x, bits // 2 * (j - 1)) for j, x in enumerate(row)] for row in draw_uniform(50, 3)
    ]
    yield CaseInput("graded-columns", "columns of very different scale", graded)
    factor = ldexp(1.0, generator.reach)
    yield CaseInput("huge", "overflow", scale_matrix(draw_uniform(30, 4), factor))
    yield CaseInput("tiny", "underflow", scale_matrix(draw_uniform(30, 4), 1 / factor))
    yield from generator.generate_threshold_cases("tall")


TASK = Task(
    name="covariance",
    input_key="data",
    reply_keys=("matrix",),
    optional_keys=("mean",),
    option_keys=(*VALUE_OPTION_KEYS, "ddof", "scale"),
    generate_cases=generate_cases,
    compute_reference=compute_reference,
    check=check_covariance,
)
