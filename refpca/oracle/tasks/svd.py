"""The task "svd": the singular value decomposition of any matrix."""

__lazy_modules__ = [
    "refpca.oracle.bounds.complex_problems",
    "refpca.oracle.generators",
    "refpca.proof.answers",
]

from collections.abc import Iterator

from ...core.complex_numbers import (
    Rows,
    conjugate_rows,
    convert_complex_table,
    decode_pairs,
    encode_pairs,
    has_complex_entry,
)
from ...core.limits import check_table_shape
from ...core.types import ComplexTableLike, JSONValue, Parameter, VectorLike
from ...linalg.vectors import transpose_matrix
from ...proof.answers import svd
from ..bounds.complex_problems import build_complex_singular_problem
from ..bounds.problems import Problem, SingularProblem
from ..diagnosis.conventions import ValueConvention
from ..diagnosis.diagnostician import Mistakes
from ..diagnosis.verdict import judge_candidate
from ..generators import CaseInput, MatrixGenerator
from ..measures.assessment import Candidate
from ..measures.criteria import SVD_MARK, build_criteria, compute_square_root
from ..measures.storage import allow_for_storage
from ..report import Report
from ..results import (
    NonFiniteResultError,
    make_assertion,
    read_matrix,
    read_vector,
    reject_malformed_result,
)
from .complex_input import add_real_part_rival, decode_values, promote_to_complex
from .overflow import bound_norm_from_entries, judge_non_finite_result
from .task import VALUE_OPTION_KEYS, Reply, Request, Task

SQUARES = ValueConvention("these are squares of the singular values", compute_square_root)
MISTAKES = Mistakes(lambda: [SQUARES])


@reject_malformed_result
def check_svd(
    a: ComplexTableLike,
    u: ComplexTableLike,
    s: VectorLike,
    vt: ComplexTableLike,
    *,
    precision: str = "double",
    tolerance: float | None = None,
    min_digits: float | None = None,
) -> Report:
    """Judge a = u diag(s) vt: the thin decomposition, the full one, or its leading part.

    The keyword arguments and the errors are those of `check_eigen`.

    Args:
        a: a real or complex m x n matrix, with min(m, n) ≤ 2,000.
        u: m x k, or m x m, or None.
        s: the k largest singular values, largest first.
        vt: k x n, or n x n, or None. If it is complex, it is the conjugate transpose Vᴴ.

    >>> check_svd([[3, 0], [0, -4]], None, [4, 3], [[0, 1], [1, 0]]).ok
    True
    """
    table = convert_complex_table(a, check_shape=check_table_shape)
    criteria = build_criteria(SVD_MARK, max(table.shape), precision, tolerance, min_digits)
    criteria = allow_for_storage(criteria, table.rows)
    try:
        left = (
            None
            if u is None
            else transpose_matrix(read_matrix(u, "u", None, table.row_labels, allow_complex=True))
        )
        right = (
            None
            if vt is None
            else conjugate_rows(read_matrix(vt, "vt", table.labels, allow_complex=True))
        )
        values = read_vector(s, "s")
    except NonFiniteResultError as error:
        max_value = bound_norm_from_entries(table.rows)
        return judge_non_finite_result(
            error, criteria, max_value, lambda: _build_problem(table.rows)
        )
    rows, sides = promote_to_complex(table.rows, [left, right])
    candidate = Candidate(values, sides)
    mistakes = add_real_part_rival(MISTAKES, rows, _build_problem, criteria)
    report = judge_candidate(_build_problem(rows), candidate, criteria, mistakes).report
    if min(candidate.values, default=0) < 0:
        report.violations.append("negative singular value")
        report.causes = ["a singular value is negative: its sign belongs in a vector"]
    return report


assert_svd = make_assertion(check_svd)


def _build_problem(rows: Rows) -> Problem:
    return (
        build_complex_singular_problem(rows) if has_complex_entry(rows) else SingularProblem(rows)
    )


@reject_malformed_result
def check_json_parts(
    a: JSONValue, u: JSONValue, s: JSONValue, vt: JSONValue, **options: Parameter
) -> Report:
    """As `check_svd`, for JSON in which a complex number is [re, im]."""
    a, u, vt = map(decode_pairs, (a, u, vt))
    return check_svd(a, u, decode_values(s, "s", a, vt, u), vt, **options)


def compute_reference(request: Request) -> Reply:
    """Return the proved reply."""
    answer = svd(decode_pairs(request["matrix"]))
    return {
        "u": encode_pairs(answer.u),
        "s": answer.s,
        "vt": encode_pairs(answer.vt),
        "multiplicities": answer.multiplicities,
        "proved": True,
    }


def generate_cases(generator: MatrixGenerator) -> Iterator[CaseInput]:
    """Yield the gallery's general matrices."""
    yield CaseInput("one-by-one", "a negative entry", [[-3]])
    yield CaseInput("equal-columns", "0/0 in a rotation", [[3, 3], [5, 5]])
    yield CaseInput("zero-row", "0/0 in a rotation", [[0, 0], [3, 4]])
    yield CaseInput(
        "zero-diagonal", "a bidiagonal form with zeros", [[0, 1, 0], [0, 0, 2], [0, 0, 0]]
    )
    yield CaseInput("one-row", "a single row", [[1, 2, 3]])
    yield CaseInput("one-column", "a single column", [[1], [2], [3]])
    yield CaseInput("wide", "only min(m, n) values exist", [[1, 2, 3, 4], [2, 0, 1, 7]])
    yield CaseInput("wide-random", "more columns than rows", generator.draw_uniform(6, 25))
    yield CaseInput("tall-random", "many more rows than columns", generator.draw_uniform(60, 5))
    yield CaseInput("rank-two", "many zero values", generator.draw_with_spectrum([3.0, 1.0], 9, 7))
    yield from generator.generate_lapack_families(12, 9)
    yield from generator.generate_threshold_cases("tall")
    yield from generator.generate_block_cases(symmetric=False)


TASK = Task(
    name="svd",
    input_key="matrix",
    fields=("real", "complex"),
    reply_keys=("u", "s", "vt"),
    option_keys=VALUE_OPTION_KEYS,
    generate_cases=generate_cases,
    compute_reference=compute_reference,
    check=check_json_parts,
)
