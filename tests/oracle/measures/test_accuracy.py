"""Each ±, ≤ and ≥ of a report must hold for the printed text, against mpmath."""

import re
from decimal import Decimal

import mpmath
import pytest

from refpca import oracle
from refpca.oracle.report import Measure, Report

DIGITS = 50
REFERENCE_ERROR = mpmath.mpf("1e-45")  # Of mpmath's values, relative to the largest.


def parse_value_table(report):
    """Return the rows of the report's last table, each as a dict from title to text."""
    header, *rows = str(report).split("\n\n")[-1].splitlines()
    titles = re.split(r"\s{2,}", header.strip())
    return [dict(zip(titles, row.split()[1:], strict=True)) for row in rows]


def assert_value_bounds_hold(report, true_values, norm):
    """Return the number of rows that have bounds."""
    if not report.truth_errors:
        return 0
    margin = REFERENCE_ERROR * norm
    for row, true in zip(parse_value_table(report), true_values, strict=True):
        assert abs(mpmath.mpf(row["true"]) - true) <= mpmath.mpf(row["±"]) + margin
        if digits := mpmath.mpf(row["correct digits ≥"]):
            scale = abs(true) if abs(true) > margin else norm
            assert abs(float(row["given"]) - true) <= 10**-digits * scale + margin
    return len(true_values)


def test_the_printed_golden_ratio_is_within_its_printed_error():
    values = [1.618033988749895, -0.6180339887498948]
    vectors = [[0.8506508083520399, 0.5257311121191335], [0.5257311121191335, -0.8506508083520399]]
    report = oracle.check_eigen([[1, 1], [1, 0]], values, vectors)
    with mpmath.workdps(DIGITS):
        assert assert_value_bounds_hold(report, [+mpmath.phi, 1 - mpmath.phi], 2) == 2
    assert parse_value_table(report)[0]["±"] == "5e-17"


@pytest.mark.parametrize("mark", [60, 1e-8, 10**-8.9])
def test_a_ratio_just_above_its_mark_is_printed_above_it(mark):
    for excess in 1e-3, 1e-9, 1e-15:
        report = Report([Measure("values", mark * (1 + excess), mark)])
        _, ratio_text, _, mark_text = report.describe_failure().split()
        assert Decimal(ratio_text) > Decimal(mark_text) and float(mark_text) == mark
