"""A result that is not finite fails, unless the true one overflows the precision."""

import json
from math import inf, nan

import pytest

from refpca import oracle
from refpca.core.precision import PRECISIONS

pytestmark = pytest.mark.parametrize("precision", PRECISIONS)


def check_each_task(order, ratio, entry, precision):
    """Return the reports on `entry`, where the true value is `ratio` times the largest number."""
    value = PRECISIONS[precision].max_finite / order * ratio
    a = [[value] * order] * order
    deviation = (value / 2) ** 0.5
    rows = [[deviation] * order, [-deviation] * order]
    column = [[row[0] * order**0.5] for row in rows]
    return [
        oracle.check_eigen(a, [entry], precision=precision),
        oracle.check_eigen(
            [[-value + 0j] * order] * order, [entry], which="smallest", precision=precision
        ),
        oracle.check_svd(a, None, [entry], None, precision=precision),
        oracle.check_pca(rows, [entry], precision=precision),
        oracle.check_covariance(column, [[entry]], precision=precision),
    ]


@pytest.mark.parametrize("order", [2, 17])
@pytest.mark.parametrize("entry", [inf, nan])
@pytest.mark.parametrize(("ratio", "status"), [(0.9, "fail"), (1.1, "inconclusive")])
def test_only_a_true_overflow_is_inconclusive(precision, order, entry, ratio, status):
    for report in check_each_task(order, ratio, entry, precision):
        assert report.status == status
        assert (f"may overflow {precision}" in str(report)) == (status == "inconclusive")
        json.dumps(report.to_dict(), allow_nan=False)


@pytest.mark.parametrize("entry", [1.0, "text"])
def test_an_overflow_excuses_no_other_result(precision, entry):
    assert {report.status for report in check_each_task(2, 1.1, entry, precision)} == {"fail"}


def test_a_correlation_does_not_overflow(precision):
    x = PRECISIONS[precision].max_finite / 2
    options = {"scale": True, "precision": precision}
    assert oracle.check_pca([[x], [-x]], [inf], **options).status == "fail"
    assert oracle.check_covariance([[x], [-x]], [[inf]], **options).status == "fail"
