import statistics

import pytest

from refpca import oracle
from refpca.core.errors import DataError
from refpca.oracle.generators import MatrixGenerator
from validation import faults

ROWS = [[1e8 * x, y + 5, 1e-8 * z] for x, y, z in MatrixGenerator(0).draw_uniform(30, 3)]
COLUMNS = list(zip(*ROWS))


def compute_pair_matrix(function):
    return [[function(x, y) for y in COLUMNS] for x in COLUMNS]


def test_the_standard_librarys_covariances_correlations_and_means_pass():
    means = list(map(statistics.fmean, COLUMNS))
    report = oracle.assert_covariance(ROWS, compute_pair_matrix(statistics.covariance), means)
    assert report.checked_count == 9 and min(report.digits) > 15
    oracle.assert_covariance(ROWS, compute_pair_matrix(statistics.correlation), scale=True)
    oracle.assert_covariance(ROWS, faults.compute_two_pass_covariance(ROWS, ddof=0), ddof=0)


def test_an_error_in_the_smallest_entry_fails_and_is_located():
    matrix = compute_pair_matrix(statistics.covariance)
    matrix[2][1] *= 1 + 1e-9
    report = oracle.check_covariance(ROWS, matrix)
    assert report.status == "fail" and report.describe_errors()[0].startswith("matrix[2][1] is")


def test_a_wrong_mean_fails():
    matrix = compute_pair_matrix(statistics.covariance)
    assert oracle.check_covariance(ROWS, matrix, [0, 5, 0]).describe_failure().startswith("means")


def test_the_divisor_n_fails_within_the_pass_mark():
    rows = faults.draw_table(MatrixGenerator(0), row_count=4000)
    matrix = faults.compute_two_pass_covariance(rows, ddof=0)
    report = oracle.check_covariance(rows, matrix, precision="single")
    assert report.measures[0].ok and not report.ok and "divisor is n" in report.causes[0]


def test_a_column_that_the_precision_cannot_hold_gives_no_pass():
    rows = [[1, 1e9 + 1], [3, 1e9 + 2]]
    report = oracle.check_covariance(rows, [[2, 0], [0, 0]], precision="single")
    assert report.status == "inconclusive" and "column 1" in report.limitation


def test_the_correlation_of_a_constant_column_raises():
    with pytest.raises(DataError, match="column 1"):
        oracle.check_covariance([[1, 2], [3, 2]], [[1, 0], [0, 1]], scale=True)
