"""What every check of values has in common."""

import json
from math import inf, nan

import pytest
from pytest import approx

from refpca import oracle
from refpca.core.errors import DataError, ParameterError, SizeLimitError
from refpca.core.precision import ARITHMETIC_PRECISIONS
from refpca.core.progress import progress_observer
from refpca.oracle.generators import MatrixGenerator, mirror_upper_triangle
from validation.faults import compute_true_pca, decompose_matrix, rotate_first_pair
from validation.verdicts import judge_lapack

ROWS = [[2, 0, 1], [0, 1, 3], [4, 3, 2], [1, 5, 0], [3, 1, 9]]
SYMMETRIC = [[2, 1], [1, 2]]


@pytest.mark.parametrize("precision", ["double", "single", "half", "bfloat16"])
def test_lapack_passes(precision):
    pytest.importorskip("numpy")
    for seed in range(5000, 5021 if precision in ARITHMETIC_PRECISIONS else 5007):
        for report in judge_lapack(seed, precision):
            assert report.ok, (seed, str(report))


def test_the_report_counts_digits_angles_and_checked_values():
    values, vectors = compute_true_pca(ROWS)
    rotated = rotate_first_pair(vectors, 1e-5)
    report = oracle.check_pca(ROWS, [values[0] * (1 + 1e-6), *values[1:]], rotated)
    assert report.digits[0] == approx(6) and report.digits[1] > 15
    assert report.angles == approx([1e-5, 1e-5, 0], abs=1e-15)
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False))["status"] == "fail"
    assert "Checked 1 of 3 values" in str(oracle.assert_pca(ROWS, values[:1]))


def test_without_a_full_proof_the_report_holds_true_bounds():
    a = mirror_upper_triangle(MatrixGenerator(0).draw_uniform(20, 20))
    values, vectors = decompose_matrix(a)
    report = oracle.check_eigen(a, [values[0] * (1 + 1e-9), *values[1:]], vectors)
    assert report.digits[0] == approx(9) and min(report.digits[1:]) > 15
    assert list(map(float, report.truth)) == approx(values, rel=2e-16)
    angles = oracle.check_eigen(a, values, rotate_first_pair(vectors, 1e-5)).angles
    assert all(0.999e-5 < angle < 1e-3 for angle in angles[:2]) and max(angles[2:]) < 1e-13


@pytest.mark.parametrize(
    "invalid", [[], [nan], [[inf] * 3] * 3, "abc", 3, [[1, 2], [3]], {}, [None], [10**400]]
)
def test_an_invalid_result_fails_without_an_exception(invalid):
    values, vectors = compute_true_pca(ROWS)
    reports = [
        oracle.check_pca(ROWS, invalid, vectors),
        oracle.check_pca(ROWS, values, invalid),
        oracle.check_pca(ROWS, values, vectors, mean=invalid),
        oracle.check_pca(ROWS, values, vectors, scores=invalid),
        oracle.check_eigen(SYMMETRIC, [3, 1], invalid),
        oracle.check_svd(ROWS, invalid, invalid, invalid),
        oracle.check_covariance(ROWS, invalid),
        oracle.check_varimax(ROWS, invalid),
    ]
    assert all(str(report).startswith("FAIL") for report in reports)


@pytest.mark.parametrize("order", [3, 17])
@pytest.mark.parametrize("entry", [0.0, 5e-324, 1e200, -1.7e308])
def test_extreme_finite_results_fail_with_a_report_that_json_can_hold(order, entry):
    a = mirror_upper_triangle(MatrixGenerator(0).draw_uniform(order, order))
    values = [entry] * order
    vectors = [values] * order
    for report in (
        oracle.check_eigen(a, values, vectors, min_digits=3),
        oracle.check_svd(a, None, values, vectors),
        oracle.check_pca(a, values, vectors, mean=values, scores=vectors),
        oracle.check_pca(a[:-1], values, vectors, scale=True),
        oracle.check_covariance(a, vectors, values),
    ):
        assert str(report).startswith("FAIL")
        json.dumps(report.to_dict(), allow_nan=False)


def test_invalid_data_raise():
    with pytest.raises(DataError, match="row 1, column 0"):
        oracle.check_pca([[1], [nan]], [1])
    with pytest.raises(DataError, match="not symmetric"):
        oracle.check_eigen([[1, 2], [3, 4]], [1])


@pytest.mark.parametrize(
    "options",
    [{"tolerance": 0}, {"tolerance": 1}, {"min_digits": 18}, {"which": "LM"}, {"precision": 32}],
)
def test_an_invalid_parameter_raises(options):
    with pytest.raises(ParameterError, match=next(iter(options))):
        oracle.check_eigen(SYMMETRIC, [3, 1], **options)


@pytest.mark.parametrize(
    "check",
    [
        lambda a: oracle.check_eigen(a, [1]),
        lambda a: oracle.check_svd(a, None, [1], None),
        lambda a: oracle.check_pca(a, [1]),
        lambda a: oracle.check_covariance(a, [[1]]),
    ],
)
def test_the_size_limit_is_checked_before_any_entry_is_read(check):
    with pytest.raises(SizeLimitError) as raised:
        check([[None] * 2001] * 2001)
    assert raised.value.limit == 2000


def test_tolerance_replaces_the_pass_mark_of_every_check():
    values, _ = compute_true_pca(ROWS)
    for check in (
        lambda factor, **options: oracle.check_eigen(SYMMETRIC, [3 * factor], **options),
        lambda factor, **options: oracle.check_svd(SYMMETRIC, None, [3 * factor], None, **options),
        lambda factor, **options: oracle.check_pca(ROWS, [values[0] * factor], **options),
        lambda factor, **options: oracle.check_covariance([[1], [3]], [[2 * factor]], **options),
    ):
        assert check(1 + 0.9e-8, tolerance=1e-8).ok
        assert check(1 + 1.1e-8, tolerance=1e-8).status == "fail"
        assert check(1 + 1e-15, tolerance=1e-16).status == "fail"
        assert check(1 + 1e-9, tolerance=1e-3, min_digits=8.9).ok
        assert check(1 + 1e-9, tolerance=1e-3, min_digits=9.1).status == "fail"


def test_a_long_check_reports_its_stages():
    a = MatrixGenerator(0).draw_with_spectrum([3.0, 1.0], 20)
    values, vectors = decompose_matrix(a)
    stages = []
    with progress_observer.set(stages.append):
        oracle.assert_eigen(a, values[:1], vectors[:1])
    assert "residuals 0%" in stages and stages[-1] == "inertia test 86%"


@pytest.mark.parametrize("missing", [nan, None])
def test_a_nan_is_reported_by_its_index(missing):
    problem = oracle.check_svd(SYMMETRIC, [[1, 0], [missing, 1]], [3, 1], None).problem
    assert problem.startswith("u[1][0] is NaN")
    assert oracle.check_eigen(SYMMETRIC, [3, missing]).problem.startswith("values[1] is NaN")


@pytest.mark.parametrize("library", [None, "numpy", "pandas"])
def test_values_and_means_may_be_a_column_or_a_row(library):
    convert = list
    if library:
        module = pytest.importorskip(library)
        convert = module.array if library == "numpy" else module.DataFrame
    values, vectors = compute_true_pca(ROWS)
    oracle.assert_pca(ROWS, convert([[x] for x in values]), vectors, mean=convert([[2, 2, 3]]))
    assert oracle.check_eigen(SYMMETRIC, convert([[3], [2]])).values == [3, 2]
    assert "shape is (2, 2)" in oracle.check_eigen(SYMMETRIC, convert([[3, 0], [0, 1]])).problem
