import json
from cmath import rect, sqrt
from fractions import Fraction
from functools import cache

import mpmath
import pytest

from refpca import oracle
from refpca.core.complex_numbers import conjugate_rows, embed_matrix, encode_pairs
from refpca.exact.products import compute_gram_matrix
from refpca.linalg.vectors import transpose_matrix
from refpca.oracle.bounds.complex_problems import (
    build_complex_singular_problem,
    build_hermitian_problem,
)
from refpca.oracle.bounds.fixed_point import compute_gram_rows
from refpca.oracle.complex_generators import COMPLEX_VARIANTS
from refpca.oracle.generators import MatrixGenerator, mirror_upper_triangle
from refpca.oracle.tasks import TASKS

ORDERS = [4, 17]  # Judged by a full proof, and by enclosures.
SHAPES = [(5, 3), (3, 5), (18, 16)]


def draw_matrix(row_count, column_count=0, variant="random phases", values=None):
    generator = MatrixGenerator(row_count)
    a = generator.draw_uniform(row_count, column_count or row_count)
    if values:
        a = generator.draw_with_spectrum(values, row_count, column_count)
    return COMPLEX_VARIANTS[variant](generator, a, not column_count)


def convert_rows(matrix):
    return [list(map(complex, row)) for row in matrix.tolist()]


def convert_to_fraction(x):
    return Fraction(*x.as_integer_ratio())


@cache
def solve_eigen(order, variant="random phases", values=None):
    """Return a matrix, and mpmath's values (as Fractions) and vectors."""
    a = draw_matrix(order, 0, variant, values)
    with mpmath.workdps(50):
        true_values, columns = mpmath.eighe(mpmath.matrix(a))
    return a, list(map(convert_to_fraction, true_values))[::-1], convert_rows(columns.T)[::-1]


@cache
def solve_svd(shape, variant="random phases", values=None):
    a = draw_matrix(*shape, variant, values)
    with mpmath.workdps(50):
        u, s, vt = mpmath.svd_c(mpmath.matrix(a))
    return a, convert_rows(u), list(map(convert_to_fraction, s)), convert_rows(vt)


def rotate_phases(vectors, sign=1):
    return [[rect(1, sign * (k + 1)) * z for z in vector] for k, vector in enumerate(vectors)]


@pytest.mark.parametrize("order", ORDERS)
def test_eigenvectors_pass_with_any_phases_and_options(order):
    a, values, vectors = solve_eigen(order)
    vectors = rotate_phases(vectors)
    report = oracle.assert_eigen(a, values, vectors, min_digits=14)
    assert (report.checked_count, report.value_count) == (order, order)
    assert list(map(float, report.truth)) == pytest.approx(list(map(float, values)), rel=3e-16)
    assert len(report.angles) == order and max(report.angles) < 1e-13
    oracle.assert_eigen(a, values)
    oracle.assert_eigen(a, values[:2], vectors[:2])
    oracle.assert_eigen(a, values[:-3:-1], vectors[:-3:-1], which="smallest")
    k = 0 if values[0] > -values[-1] else -1
    oracle.assert_eigen(a, [values[k]], [vectors[k]], which="magnitude")
    assert "skipped" in oracle.check_eigen(a, values[:3:2], vectors[:3:2]).causes[0]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_pair_of_singular_vectors_passes_only_with_one_common_phase(shape):
    a, u, s, vt = solve_svd(shape)
    rotated_u, rotated_vt = transpose_matrix(rotate_phases(zip(*u))), rotate_phases(vt, -1)
    for count in 2, len(s):
        left, right = [row[:count] for row in rotated_u], rotated_vt[:count]
        for sides in (left, right), (None, right), (left, None), (None, None):
            report = oracle.assert_svd(a, sides[0], s[:count], sides[1])
            assert (report.checked_count, report.value_count) == (count, min(shape))
    assert oracle.check_svd(a, u, s, rotated_vt).status == "fail"
    assert "skipped" in oracle.check_svd(a, None, s[:3:2], vt[:3:2]).causes[0]


def test_one_side_of_a_matrix_of_rank_one_passes():
    a = [[1 + 1j] * 27] * 30
    result = oracle.svd(a)
    oracle.assert_svd(a, None, result.s, result.vt)
    oracle.assert_svd(a, result.u, result.s, None)


def test_a_real_matrix_may_have_complex_vectors_and_the_reverse():
    assert oracle.check_eigen([[2, 0], [0, 1]], [2, 1], [[1j, 0], [0, -1]]).ok
    assert oracle.check_eigen([[2 + 0j, 0], [0, 1]], [2, 1], [[1, 0], [0, -1]]).ok
    assert oracle.check_svd([[2j]], [[1j]], [2], [[1]]).ok
    assert not oracle.check_svd([[2]], [[1j]], [2], [[1]]).ok


def test_vectors_that_are_orthogonal_only_as_real_ones_fail():
    report = oracle.check_eigen([[1 + 0j, 0], [0, 1]], [1, 1], [[1, 0], [1j, 0]])
    assert [m.name for m in report.measures if not m.ok] == ["orthogonality"]


@pytest.mark.parametrize("angle", [0, 0.8, 2])
def test_the_measures_are_moduli(angle):
    vectors = [[1, 0], [rect(1e-6, angle), 1]]
    report = oracle.check_eigen([[3 + 0j, 0], [0, 1]], [3, 1], vectors, tolerance=1e-3)
    ratios = {m.name: m.ratio for m in report.measures}
    assert ratios == pytest.approx(
        {"values": 0, "residuals": 2e-6 / 3, "orthogonality": 1e-6}, 1e-5
    )
    assert report.angles == pytest.approx([0, 1e-6])


@pytest.mark.parametrize("order", ORDERS)
def test_a_missing_conjugate_in_eigenvectors_is_named(order):
    a, values, vectors = solve_eigen(order)
    [cause] = oracle.check_eigen(a, values, conjugate_rows(vectors)).causes
    assert "conjugate is missing: the vectors are conjugated" in cause
    [cause] = oracle.check_eigen(a, values, transpose_matrix(vectors)).causes
    assert "transposed" in cause
    scaled = [[z / sqrt(sum(t * t for t in vector)) for z in vector] for vector in vectors]
    [cause] = oracle.check_eigen(a, values, scaled).causes
    assert "conjugate is missing in the norm" in cause


@pytest.mark.parametrize("shape", SHAPES)
def test_a_missing_conjugate_in_singular_vectors_is_named(shape):
    a, u, s, vt = solve_svd(shape)
    for left in u, None:
        [cause] = oracle.check_svd(a, left, s, conjugate_rows(vt)).causes
        assert "conjugate is missing: vt is Vᵀ" in cause
    [cause] = oracle.check_svd(a, conjugate_rows(u), s, vt).causes
    assert "conjugate is missing: u is" in cause
    transposition, cause = oracle.check_svd(a, u, s, conjugate_rows(transpose_matrix(vt))).causes
    assert transposition == "vt is transposed" and "conjugate is missing: vt" in cause


@pytest.mark.parametrize("order", ORDERS)
def test_dropped_imaginary_parts_are_named(order):
    a = draw_matrix(order)
    real_part = [[z.real for z in row] for row in a]
    eigen, svd = oracle.eigen(real_part), oracle.svd(real_part)
    reports = [
        oracle.check_eigen(a, eigen.values, eigen.vectors),
        oracle.check_eigen(a, eigen.values),
        oracle.check_svd(a, svd.u, svd.s, svd.vt),
    ]
    assert [r.causes for r in reports] == [["the imaginary parts of the matrix were dropped"]] * 3


def test_an_invalid_result_is_a_failed_report():
    a = [[1, -2j], [2j, 4]]
    assert "5j is complex, not a real number" in oracle.check_eigen(a, [5j]).problem
    assert "vectors[0][1] is NaN" in oracle.check_eigen(a, [5], [[1j, complex("nan")]]).problem
    assert "1 vectors of 1 entries" in oracle.check_eigen(a, [5], [[1j]]).problem
    assert oracle.check_eigen(a, [5], [[complex(1.7e308, 1.7e308)] * 2]).status == "fail"


def add_noise(vectors, size):
    generator = MatrixGenerator(1)
    return [[z + rect(size, 7 * generator.random()) for z in vector] for vector in vectors]


def assert_enclosed(problem, sides, count, true_values):
    spectra = list(problem.certify_values(problem.measure_vectors(sides, count), "largest"))
    slack = max(map(abs, true_values)) / 10**45  # The error of mpmath.
    for spectrum in spectra:
        assert spectrum.norm <= max(map(abs, true_values)) + slack
        for enclosure, value in zip(spectrum.values, true_values, strict=True):
            assert enclosure.lower - slack <= value <= enclosure.upper + slack


@pytest.mark.parametrize(
    ("variant", "spectrum"),
    [
        ("random phases", None),
        ("nearly real", (2.0, 2.0, 2.0, -1.0)),
        ("rotated axes", (1.0, 1e-9)),
    ],
)
@pytest.mark.parametrize("noise", [0, 1e-9, 0.02, 0.3])
def test_every_enclosure_holds_the_value_of_mpmath(variant, spectrum, noise):
    a, values, vectors = solve_eigen(7, variant, spectrum)
    b, u, s, vt = solve_svd((8, 7), variant, spectrum)
    eigenproblem = build_hermitian_problem(a, 2.0**-52)
    singular_problem = build_complex_singular_problem(b)
    for selection in slice(7), slice(1), slice(3), slice(1, 4), slice(0, 7, 2):
        given, left, right = (
            add_noise(side[selection], noise)
            for side in (vectors, transpose_matrix(u), conjugate_rows(vt))
        )
        assert_enclosed(eigenproblem, [given], len(given), values)
        for sides in [left, right], [None, right]:
            assert_enclosed(singular_problem, sides, len(right), s)


@pytest.mark.parametrize("shape", [(1, 1), (7, 4), (4, 7)])
@pytest.mark.parametrize("spectrum", [None, (1.0,), (0.0,)])
def test_the_floating_point_solver_gives_narrow_enclosures(shape, spectrum):
    a, values, _ = solve_eigen(shape[0], "rotated axes", spectrum)
    b, _, s, _ = solve_svd(shape, "rotated axes", spectrum)
    problems = build_hermitian_problem(a, 2.0**-52), build_complex_singular_problem(b)
    for problem, true_values in zip(problems, (values, s)):
        for enclosure, value in zip(problem.solved_spectrum.values, true_values, strict=True):
            assert value - 1e-13 < enclosure.lower <= enclosure.upper < value + 1e-13


def test_the_gram_matrix_of_an_embedding_equals_the_plain_one():
    rows = [[round(1e9 * x) for x in row] for row in embed_matrix(draw_matrix(15, 8))]
    assert compute_gram_rows(rows) == compute_gram_matrix(rows)


@pytest.mark.parametrize("task", ["eigen", "svd"])
@pytest.mark.parametrize("precision", ["double", "single"])
def test_the_reference_passes_the_gallery_and_the_fuzzer(task, precision):
    def solve(request):
        assert request["field"] == "complex" and len(request["matrix"][0][0]) == 2
        return json.loads(json.dumps(TASKS[task].compute_reference(request)))

    options = {"task": task, "precision": precision, "field": "complex", "max_order": 3}
    assert oracle.run_conformance(solve, **options).ok
    assert oracle.run_fuzzer(solve, n_cases=30, **options).ok


def test_the_gallery_is_hermitian_and_has_nearly_real_cases():
    cases = {case.name: case.rows for case in oracle.generate_cases("eigen", field="complex")}
    assert all(rows == conjugate_rows(transpose_matrix(rows)) for rows in cases.values())
    assert all(0 < abs(z.imag / z.real) < 1e-15 for z in cases["nearly-real-negligible"][0][1:])
    assert mirror_upper_triangle([[1 + 1j, 2j], [0j, 3j]]) == [[1, 2j], [-2j, 0]]


MATRIX = [[1, -2j], [2j, 4]]
VECTORS = [[-1j / 5**0.5, 2 / 5**0.5], [2 / 5**0.5, -1j / 5**0.5]]
REPLY = json.dumps({"values": [[5, 0], 0], "vectors": encode_pairs(VECTORS)})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.csv", "1+0i,0-2i\r\n0+2i,4+0i\r\n"),
        ("numpy.txt", " (1.0e+00+0.0e+00j)  (-0.0e+00-2.0e+00j)\n (0.0e+00+2.0e+00j)  (4+0j)\n"),
        ("numpy.csv", " (1.0e+00+0.0e+00j), (0-2j)\n (0+2j), (4+0j)\n"),
        ("julia.tsv", "1.0 + 0.0im\t0.0 - 2.0im\n0.0 + 2.0im\t4.0 + 0.0im\n"),
        ("julia.csv", "1.0 + 0.0im,0.0 - 2.0im\n0.0 + 2.0im,4.0 + 0.0im\n"),
        ("typed.csv", "\ufeff1, -2i\n2i, 4\n\n"),
        ("case.json", json.dumps({"task": "eigen", "matrix": encode_pairs(MATRIX)})),
    ],
)
def test_the_command_reads_a_complex_matrix(refpca_command, name, content):
    files = {name: content, "reply.json": REPLY, "values.json": '{"values": [5, 0]}'}
    assert refpca_command("check", name, "reply.json", "--json", files=files).json["ok"]
    refpca_command("check", name, "values.json", "--field", "complex")


def test_the_command_reads_a_complex_array(refpca_command):
    pytest.importorskip("numpy").save("a.npy", MATRIX)
    refpca_command("check", "a.npy", "reply.json", files={"reply.json": REPLY})


@pytest.mark.parametrize(
    ("content", "reply", "options", "message"),
    [
        ("a,b\n1,-2i\n2i,4\n", REPLY, [], "a.csv: line 1, column 1: 'a' is not a finite complex"),
        ("1,-2i\n2i,4\n1,2,3\n", REPLY, [], "line 3: the row has 3 cells, not 2"),
        ("1,-2i\n2i,4\n", '{"values": [4]}', [], "'-2i' may be a complex number, or a label"),
        ("1,2i\n2i,4\n", REPLY, [], "not Hermitian"),
        ("1,-2i\n2i,4\n", REPLY, ["--columns", "1"], "--columns: this option does not apply"),
        ("1,2\n2,4\n", '{"variances": [1]}', ["--field", "complex"], "takes only real input"),
    ],
)
def test_the_command_names_invalid_input(refpca_command, content, reply, options, message):
    files = {"a.csv": content, "r.json": reply}
    assert (
        message in refpca_command("check", "a.csv", "r.json", *options, files=files, status=2).err
    )


@pytest.mark.parametrize(
    ("diagonal", "values", "vector_count", "status", "checked_count"),
    [
        ([3, 1], [[3, 1]], 0, "pass", 2),
        ([3, 0], [[3, 0]], 0, "pass", 2),
        ([3, 1], [[3, 0]], 0, "fail", 2),
        ([3, 1], [[3, 0]], 1, "pass", 1),
        ([3], [[3, 0]], 0, "pass", 1),
        ([3 + 0j], [[3, 0]], 0, "pass", 1),
        ([3 + 0j, 1], [[3, 1]], 0, "pass", 2),
        ([3 + 0j, 1], [[3, 0]], 1, "pass", 1),
        ([3 + 0j, 0], [[3, 0]], 2, "pass", 2),
        ([3 + 0j, 1], [[3, 0]], 0, "fail", 0),
    ],
)
def test_json_values_of_shape_one_by_two(diagonal, values, vector_count, status, checked_count):
    identity = [[int(i == j) for j in range(len(diagonal))] for i in range(len(diagonal))]
    matrix = encode_pairs([x * t for t in row] for x, row in zip(diagonal, identity))
    vectors = identity[:vector_count] or None
    for task, reply in [
        ("eigen", {"values": values, "vectors": vectors}),
        ("svd", {"s": values, "vt": vectors}),
        ("svd", {"s": values, "u": vectors and transpose_matrix(vectors)}),
    ]:
        report = TASKS[task].check_reply({"matrix": matrix}, reply)
        assert (report.status, report.checked_count) == (status, checked_count)
        assert ("one complex value or two real ones" in report.problem) == (not checked_count)
