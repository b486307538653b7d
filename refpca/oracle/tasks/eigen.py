"""The task "eigen": the eigenvalues and eigenvectors of a symmetric or Hermitian matrix."""

__lazy_modules__ = [
    "refpca.oracle.bounds.complex_problems",
    "refpca.oracle.generators",
    "refpca.proof.answers",
]

from collections.abc import Iterator
from dataclasses import replace

from ...core.complex_numbers import (
    Rows,
    convert_complex_table,
    decode_pairs,
    encode_pairs,
    has_complex_entry,
)
from ...core.limits import check_matrix_order
from ...core.parameters import validate_choice
from ...core.types import ComplexTableLike, JSONValue, Parameter, VectorLike
from ...proof.answers import eigen
from ..bounds.complex_problems import build_hermitian_problem
from ..bounds.problems import Problem, build_symmetric_problem
from ..diagnosis.diagnostician import Mistakes
from ..diagnosis.verdict import ORDER_NAMES, compute_required_order, judge_candidate
from ..generators import CaseInput, MatrixGenerator, make_wilkinson_matrix
from ..measures.assessment import Candidate
from ..measures.criteria import EIGEN_MARK, build_criteria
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
    criteria = allow_for_storage(criteria, table.rows)

    def build_problem(rows: Rows) -> Problem:
        build = build_hermitian_problem if has_complex_entry(rows) else build_symmetric_problem
        return build(rows, criteria.symmetry_ulp)

    problem = build_problem(table.rows)  # Invalid input is reported before an invalid result.
    try:
        side = (
            None
            if vectors is None
            else read_matrix(vectors, "vectors", table.labels, allow_complex=True)
        )
        given_values = read_vector(values, "values")
    except NonFiniteResultError as error:
        max_value = bound_norm_from_entries(table.rows)
        return judge_non_finite_result(error, criteria, max_value, lambda: problem)
    rows, sides = promote_to_complex(table.rows, [side])
    if rows is not table.rows:  # A real matrix has complex vectors.
        problem = build_problem(rows)
    candidate = Candidate(given_values, sides)
    mistakes = add_real_part_rival(Mistakes(), rows, build_problem, criteria)
    return judge_candidate(problem, candidate, criteria, mistakes).report


assert_eigen = make_assertion(check_eigen)


@reject_malformed_result
def check_json_parts(
    a: JSONValue, values: JSONValue, vectors: JSONValue, **options: Parameter
) -> Report:
    """As `check_eigen`, for JSON in which a complex number is [re, im]."""
    a, vectors = decode_pairs(a), decode_pairs(vectors)
    return check_eigen(a, decode_values(values, "values", a, vectors), vectors, **options)


def compute_reference(request: Request) -> Reply:
    """Return the proved reply, in the order that the request's "which" asks for."""
    answer = eigen(decode_pairs(request["matrix"]))
    which = validate_choice("which", request.get("which", "largest"), ORDER_NAMES)
    order = compute_required_order([lower for lower, _ in answer.bounds], which)
    return {
        "values": [answer.values[k] for k in order],
        "vectors": encode_pairs(answer.vectors[k] for k in order),
        "multiplicities": [answer.multiplicities[k] for k in order],
        "proved": True,
    }


def generate_cases(generator: MatrixGenerator) -> Iterator[CaseInput]:
    """Yield the gallery's symmetric matrices."""
    yield CaseInput("one-by-one", "the smallest problem", [[-3]])
    yield CaseInput(
        "repeated", "orthonormal vectors for a double value", [[2, 1, 1], [1, 2, 1], [1, 1, 2]]
    )
    yield CaseInput("zero-diagonal", "values of equal size and opposite sign", [[0, 1], [1, 0]])
    yield CaseInput(
        "absolute-tolerance", "a stopping test in absolute terms", [[2e-8, 1e-8], [1e-8, 2e-8]]
    )
    yield CaseInput(
        "cancelling-tangent", "a tiny rotation angle", [[1e4, 1, 1], [1, 2, 1], [1, 1, 3]]
    )
    graded = [[2, 1e8, 1e16], [1e8, 2e16, 1e24], [1e16, 1e24, 2e32]]
    yield CaseInput("graded", "small values beside large ones", graded)
    yield CaseInput("diamantidis", "the lecture's covariance matrix", [[2.96, 1.68], [1.68, 1.04]])
    yield CaseInput(
        "wilkinson", "pairs of values that agree to 14 digits", make_wilkinson_matrix(10)
    )
    yield CaseInput("rank-two", "many zero values", generator.draw_with_spectrum([3.0, -1.0], 8))
    yield from generator.generate_lapack_families(12)
    yield from generator.generate_threshold_cases("symmetric")
    yield from generator.generate_block_cases(symmetric=True)


TASK = Task(
    name="eigen",
    input_key="matrix",
    fields=("real", "complex"),
    reply_keys=("values", "vectors"),
    option_keys=(*VALUE_OPTION_KEYS, "which"),
    generate_cases=generate_cases,
    compute_reference=compute_reference,
    check=check_json_parts,
)
