"""The checks of an eigendecomposition and of an SVD, for a real or a complex matrix."""

__lazy_modules__ = ["refpca.oracle.bounds.complex_problems"]

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from ...core.complex_numbers import (
    ComplexPair,
    Rows,
    conjugate_rows,
    convert_complex_table,
    decode_pairs,
    decode_real_values,
    has_complex_entry,
    split_parts,
)
from ...core.limits import check_matrix_order, check_table_shape
from ...core.parameters import validate_choice
from ...core.types import ComplexTableLike, JSONValue, Parameter, VectorLike
from ...linalg.vectors import transpose_matrix
from ..bounds.complex_problems import build_complex_singular_problem, build_hermitian_problem
from ..bounds.problems import Problem, SingularProblem, build_symmetric_problem
from ..diagnosis.conventions import ValueConvention
from ..diagnosis.diagnostician import Mistakes, Rival
from ..diagnosis.verdict import ORDER_NAMES, judge_candidate, judge_non_finite_result
from ..measures.assessment import Candidate
from ..measures.criteria import (
    EIGEN_MARK,
    SVD_MARK,
    Criteria,
    build_criteria,
    compute_square_root,
    compute_storage_error,
)
from ..report import Report
from ..results import (
    MalformedResultError,
    NonFiniteResultError,
    make_assertion,
    read_matrix,
    read_vector,
    reject_malformed_result,
)

SQUARES = ValueConvention("these are squares of the singular values", compute_square_root)


@reject_malformed_result
def check_eigen(
    a: ComplexTableLike,
    values: VectorLike,
    vectors: ComplexTableLike | None = None,
    *,
    which: str = "largest",
    precision: str = "double",
    tolerance: float | None = None,
    min_digits: float | None = None,
) -> Report:
    """Judge k eigenvalues of a symmetric or Hermitian matrix, and their vectors if they are given.

    Args:
        a: an n x n matrix, real symmetric or complex Hermitian up to rounding, with n ≤ 2,000.
        values: k ≤ n values, the most extreme first.
        vectors: k unit vectors of n entries, one in each row: a @ vectors[k] is
            values[k] * vectors[k].
        which: the values are the "largest", the "smallest", or the largest in "magnitude".
        precision: "double" or "single", the format that the program computed in; or "half" or
            "bfloat16", to which it rounded a result that it computed in at least single.
        tolerance: the error allowed relative to the largest value, in place of LAPACK's mark.
        min_digits: the correct significant digits that each value must have, however small it is.

    Raises:
        ValueError: if `a` or a parameter is invalid. An invalid result is a failed report.

    >>> check_eigen([[2, 1], [1, 2]], [1.0, 3.0]).causes
    ['the values are in ascending order, and should come largest first']
    >>> check_eigen([[2, 1], [1, 2]], [1.0], which="smallest").ok
    True
    """
    table = convert_complex_table(a, square=True, check_shape=check_matrix_order)
    criteria = build_criteria(EIGEN_MARK, len(table.rows), precision, tolerance, min_digits)
    criteria = replace(criteria, which=validate_choice("which", which, ORDER_NAMES))

    def build_problem(rows: Rows) -> Problem:
        build = build_hermitian_problem if has_complex_entry(rows) else build_symmetric_problem
        return build(rows, criteria.symmetry_ulp)

    def read_candidate() -> Candidate:
        side = None
        if vectors is not None:
            side = read_matrix(vectors, "vectors", table.labels, allow_complex=True)
        return Candidate(read_vector(values, "values"), [side])

    return _judge_decomposition(table.rows, build_problem, read_candidate, criteria, [])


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

    def build_problem(rows: Rows) -> Problem:
        build = build_complex_singular_problem if has_complex_entry(rows) else SingularProblem
        return build(rows)

    def read_candidate() -> Candidate:
        left = right = None
        if u is not None:
            left = transpose_matrix(read_matrix(u, "u", None, table.row_labels, allow_complex=True))
        if vt is not None:
            right = conjugate_rows(read_matrix(vt, "vt", table.labels, allow_complex=True))
        return Candidate(read_vector(s, "s"), [left, right])

    return _judge_decomposition(table.rows, build_problem, read_candidate, criteria, [SQUARES])


assert_eigen = make_assertion(check_eigen)
assert_svd = make_assertion(check_svd)


def _judge_decomposition(
    rows: Rows,
    build_problem: Callable[[Rows], Problem],
    read_candidate: Callable[[], Candidate],
    criteria: Criteria,
    conventions: list[ValueConvention],
) -> Report:
    criteria = _allow_for_storage(criteria, rows)
    problem = build_problem(rows)  # Invalid input is reported before an invalid result.
    try:
        candidate = read_candidate()
    except NonFiniteResultError as error:
        max_part = max(max(map(abs, split_parts(row))) for row in rows)
        max_norm = Fraction(max_part) * (len(rows) + len(rows[0]))  # Since √(2mn) ≤ m + n.
        return judge_non_finite_result(error, criteria, max_norm, lambda: problem)

    def build_real_part_problem() -> Problem:
        return build_problem([[ComplexPair(z.real, 0) for z in row] for row in rows])

    def generate_rivals(threshold: Fraction | None) -> Iterator[Rival]:
        # With a threshold, the values already fit the complex matrix.
        if threshold is None and any(z.imag for row in rows for z in row):
            cause = "the imaginary parts of the matrix were dropped"
            yield cause, build_real_part_problem(), criteria

    # The matrix and the vectors are all complex if any is. Nothing is rounded.
    is_complex = has_complex_entry(rows)
    if is_complex or any(side and has_complex_entry(side) for side in candidate.sides):
        sides: list[Rows | None] = [
            side and [list(map(complex, vector)) for vector in side] for side in candidate.sides
        ]
        candidate = Candidate(candidate.values, sides)
        problem = problem if is_complex else build_real_part_problem()
    mistakes = Mistakes(lambda: conventions, generate_rivals)
    report, _ = judge_candidate(problem, candidate, criteria, mistakes)
    if len(candidate.sides) == 2 and min(candidate.values, default=0) < 0:
        report.violations.append("negative singular value")
        report.causes = ["a singular value is negative: its sign belongs in a vector"]
    return report


def _allow_for_storage(criteria: Criteria, rows: Rows) -> Criteria:
    """Allow the Frobenius norm of the change in rounding the matrix to a 16-bit format."""
    if not criteria.precision.is_storage_only:  # A wider format's pass mark covers that change.
        return criteria
    squares = [compute_storage_error(split_parts(row), criteria.precision, 1) for row in rows]
    allowance = compute_square_root(sum(squares, Fraction(0)))
    return replace(criteria, compute_allowance=lambda *_: allowance)


def check_eigen_json(
    a: JSONValue, values: JSONValue, vectors: JSONValue, **options: Parameter
) -> Report:
    """As `check_eigen`, for JSON in which a complex number is [re, im]."""
    a, vectors = decode_pairs(a), decode_pairs(vectors)
    return check_eigen(a, _decode_values(values, "values", a, vectors), vectors, **options)


def check_svd_json(
    a: JSONValue, u: JSONValue, s: JSONValue, vt: JSONValue, **options: Parameter
) -> Report:
    """As `check_svd`, for JSON in which a complex number is [re, im]."""
    a, u, vt = map(decode_pairs, (a, u, vt))
    return check_svd(a, u, _decode_values(s, "s", a, vt, u), vt, **options)


def _decode_values(
    values: JSONValue, name: str, a: JSONValue, vectors: JSONValue, u: JSONValue = None
) -> JSONValue:
    """Return JSON values with each [re, 0] as a real number, but a 1 x 2 row as it is.

    [[x, 0]] could be either. The shape of the matrix `a` decides, or else the number of vectors:
    the rows of `vectors`, or the columns of `u`. Without any, it is a row if `a` is real.

    Raises:
        MalformedResultError: if nothing decides.
    """
    match values:
        case [[int() | float() as x, 0]]:
            table = convert_complex_table(a)
        case [[_, _]]:
            return values
        case _:
            return decode_real_values(values)
    match vectors, u:
        case ([_], _) | (None, [[_], *_]):
            return [x]
        case _ if min(table.shape) == 1:
            return [x]
        case None, None if has_complex_entry(table.rows):
            reason = (
                f"[[{x}, 0]] may be one complex value or two real ones: write [{x}] or [{x}, 0]"
            )
            raise MalformedResultError(name, reason)
    return values
