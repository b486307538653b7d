"""A failure is stated in plain terms: what was given, what is true, and how far off."""

import re
from math import sqrt

import pytest

from refpca import oracle
from refpca.oracle.generators import MatrixGenerator
from validation.faults import FAULTS, decompose_matrix

DIAGONAL = [[4, 0], [0, 1]]
ROWS = [[0, 1], [2, 1], [4, 1]]


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        (
            oracle.check_eigen(DIAGONAL, [4, 1.5], tolerance=0.01),
            "value 2 is 1.5, but the true value is 1: it is off by 0.5",
        ),
        (oracle.check_eigen(DIAGONAL, [4, 1.5], tolerance=0.01), "where 0.040 is allowed"),
        (oracle.check_eigen(DIAGONAL, [4, 1.25], tolerance=0.5, min_digits=3), "3 correct digits"),
        (oracle.check_eigen([[1, 0], [0, -3]], [1], which="magnitude"), "omitted value exceeds"),
        (oracle.check_eigen(DIAGONAL, [4], [[0.8, 0.6]]), "‖A v - λ v‖ should be 0, but is 1.8"),
        (
            oracle.check_svd(DIAGONAL, None, [4], [[2, 0]]),
            "right vector 1 has the squared length 1 + 3",
        ),
        (
            oracle.check_eigen([[1, 0], [0, 1]], [1, 1], [[1, 0], [0.6, 0.8]]),
            "magnitude 0.60, not 0",
        ),
        (
            oracle.check_pca(ROWS, [4], mean=[2, 1.5]),
            "mean[1] is 1.5, but should be 1: it is off by 0.5",
        ),
        (
            oracle.check_pca(ROWS, [4], [[1, 0]], scores=[[-2], [0], [5]]),
            "scores[2][0] is 5.0, but should be 2",
        ),
        (
            oracle.check_rotation([[1, 0], [0, 1]], [[0.96, 0.28], [-0.28, 0.96]], "varimax"),
            "0.28, but should be",
        ),
        (oracle.check_varimax([[1, 0], [0, 1]], [[2, 0], [0, 1]]), "relative error of 3,"),
        (oracle.check_covariance(ROWS, [[3, 0], [0, 0]]), "matrix[0][0] is 3.0, but should be 4"),
    ],
)
def test_a_failure_is_explained(report, expected):
    assert expected in " ".join(report.describe_errors()) and expected in str(report)


def test_a_value_that_is_only_enclosed_is_explained_by_bounds_that_hold():
    a = MatrixGenerator(0).draw_with_spectrum([sqrt(k) for k in range(20)], 20)
    values, vectors = decompose_matrix(a)
    (error,) = oracle.check_eigen(a, values[1:2], vectors[1:2]).describe_errors()
    words = error.replace(":", "").split()
    lower, upper = (float(words[words.index(word) + 1]) for word in ("between", "and"))
    assert lower <= values[0] <= upper
    assert 0 < float(words[words.index("least") + 1]) <= values[0] - values[1]


def test_every_failed_measure_of_every_fault_is_explained():
    for fault in FAULTS.values():
        report = fault.run(MatrixGenerator(0))
        assert report.describe_errors()
        assert all(bool(measure.explanation) != measure.ok for measure in report.measures)
    assert oracle.check_eigen(DIAGONAL, [4, 1]).describe_errors() == []


def test_a_report_displays_as_html_in_which_given_text_stays_text():
    html = oracle.check_eigen(DIAGONAL, [4, 1.5])._repr_html_()
    assert "<p>FAIL: values" in html and "<th>given</th>" in html and "<td>1.5</td>" in html
    assert "&lt;script&gt;" in oracle.check_eigen(DIAGONAL, ["<script>"])._repr_html_()


def test_a_true_value_that_is_not_resolved_from_zero_is_stated_as_an_interval():
    diagonal = [*range(15, 0, -1), 1e-40]
    a = [[x * (i == j) for j in range(16)] for i, x in enumerate(diagonal)]
    (sentence,) = oracle.check_eigen(a, [*diagonal[:-1], 0.5]).describe_errors()
    lower, upper = re.search(r"true value is between (\S+) and (\S+):", sentence).groups()
    assert float(lower) <= 1e-40 <= float(upper)
