"""Each ±, ≤ and ≥ of a report must hold for the printed text, against mpmath."""

import re
from decimal import Decimal
from functools import partial
from itertools import product
from math import cos, ldexp, sin

import mpmath
import pytest

from refpca import oracle
from refpca.oracle.generators import MatrixGenerator, scale_matrix
from refpca.oracle.report import Measure, Report
from validation import reference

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


def test_a_value_that_is_not_proved_to_be_near_counts_as_outside_the_subspace():
    diagonal = [1, 0.019, -0.01] + [0] * 13
    a = [[x * (i == j) for j in range(16)] for i, x in enumerate(diagonal)]
    vectors = [[1] + [0] * 15, [0, cos(0.01), sin(0.01)] + [0] * 13]
    report = oracle.check_eigen(a, diagonal[:2], vectors, which="magnitude", tolerance=0.01)
    assert report.ok and report.angles[1] >= 0.01


def assert_angle_bounds_hold(report, vectors, true_values, true_pairs, width):
    for row, vector, value in zip(parse_value_table(report), vectors, true_values, strict=True):
        inside = [mpmath.fdot(vector, q) for x, q in true_pairs if abs(x - value) <= width]
        cosine = mpmath.norm(inside) / mpmath.norm(vector)
        angle = mpmath.acos(min(cosine, 1))
        assert angle <= mpmath.mpf(row["angle (rad) ≤"]) + mpmath.sqrt(REFERENCE_ERROR)


def draw_spectrum(generator, seed, order):
    draw_value = [
        lambda: 2 * generator.random() - 1,
        lambda: generator.draw_integer(-2, 2) + generator.random() / 50,
        lambda: ldexp(2 * generator.random() - 1, -generator.draw_integer(0, 12)),
    ][seed % 3]
    return [draw_value() for _ in range(order)]


def compute_true_pairs(task, a, which):
    """Return mpmath's values with their vectors, in the order of `which`."""
    if task == "svd":
        _, s, vt = mpmath.svd_r(mpmath.matrix(a))
        return list(zip(s, vt.tolist()))
    solve = reference.compute_pca if task == "pca" else reference.compute_eigenpairs
    pairs = [(mpmath.mpf(x), list(map(mpmath.mpf, q))) for x, q in zip(*solve(a, digits=DIGITS))]
    keys = {"largest": lambda x: -x, "smallest": lambda x: x, "magnitude": lambda x: -abs(x)}
    return sorted(pairs, key=lambda pair: keys[which](pair[0]))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("task", "which"),
    [("eigen", "smallest"), ("eigen", "magnitude"), ("svd", "largest"), ("pca", "largest")],
)
def test_every_printed_bound_holds(task, which, seed):
    generator, order = MatrixGenerator(seed), 16
    shape = (order,) if task == "eigen" else (order + 2, order)
    a = generator.draw_with_spectrum(draw_spectrum(generator, seed, order), *shape)
    a = scale_matrix(a, generator.draw_choice([1.0, 3e-90, 7e120]))
    check = {
        "eigen": partial(oracle.check_eigen, a, which=which),
        "svd": partial(oracle.check_svd, a, None),
        "pca": partial(oracle.check_pca, a),
    }[task]
    bound_count = 0
    with mpmath.workdps(DIGITS):
        pairs = compute_true_pairs(task, a, which)
        norm = max(abs(x) for x, _ in pairs)
        for noise, count in product((0, 1e-12, 1e-6, 1e-3), (1, 3, 9, order)):
            tolerance = generator.draw_choice([3, 30]) * noise or 1e-14
            true_values = [x for x, _ in pairs[:count]]
            values = [float(x * (1 + noise * generator.random() / 9)) for x in true_values]
            vectors = [
                [float(x) + noise * (generator.random() - 0.5) for x in vector]
                for _, vector in pairs[:count]
            ]
            report = check(values, vectors, tolerance=tolerance)
            if report.truth_errors:
                bound_count += assert_value_bounds_hold(report, true_values, norm)
                assert_angle_bounds_hold(report, vectors, true_values, pairs, 2 * tolerance * norm)
    assert bound_count > 50
