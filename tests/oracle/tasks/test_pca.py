from functools import partial
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refpca import oracle
from refpca.oracle.generators import multiply_reproducibly, scale_matrix
from tests.strategies import draw_table
from validation import faults
from validation.faults import compute_true_pca, round_to_single

ROWS = [[2, 0, 1], [0, 1, 3], [4, 3, 2], [1, 5, 0], [3, 1, 9]]


def draw_noise(row_count, width, offset, round_entry=float):
    random = Random(0)
    return [[round_entry(random.gauss(offset)) for _ in range(width)] for _ in range(row_count)]


@given(draw_table(rows=(2, 7)), st.booleans(), st.booleans(), st.integers(1, 5), st.randoms())
def test_the_truth_passes_with_any_signs_and_any_leading_part(rows, center, scale, count, random):
    values, vectors = compute_true_pca(rows, center=center, scale=scale)
    flipped = [scale_matrix([vector], random.choice([1, -1]))[0] for vector in vectors]
    oracle.assert_pca(rows, values[:count], flipped[:count], center=center, scale=scale)


def test_means_and_scores_are_measured():
    values, vectors = compute_true_pca(ROWS)
    mean = [2, 2, 3]
    centered = [[x - m for x, m in zip(row, mean)] for row in ROWS]
    scores = multiply_reproducibly(centered, list(zip(*vectors)))
    report = oracle.assert_pca(ROWS, values, vectors, mean=mean, scores=scores)
    assert [measure.name for measure in report.measures][-2:] == ["means", "scores"]


def test_single_precision_must_be_declared():
    values, vectors = faults.map_numbers(round_to_single, *compute_true_pca(ROWS))
    oracle.assert_pca(ROWS, values, vectors, precision="single")
    with pytest.raises(AssertionError, match="32-bit floats"):
        oracle.assert_pca(ROWS, values, vectors)


def test_at_a_large_offset_in_single_precision_one_percent_fails():
    rows = draw_noise(20_000, 3, 3000, round_to_single)
    means = [round_to_single(sum(column) / len(rows)) for column in zip(*rows)]
    values, _ = faults.solve_in_single(faults.compute_two_pass_covariance(rows, means))
    oracle.assert_pca(rows, values, mean=means, precision="single")
    for factor in 0.99, 1.01:
        scaled = [factor * x for x in values]
        assert oracle.check_pca(rows, scaled, precision="single").status == "fail"


def test_zero_variances_fail_at_a_large_offset_in_double_precision():
    assert oracle.check_pca(draw_noise(10_000, 3, 2e12), [0.0] * 3).status == "fail"


def test_the_rounding_error_of_a_constant_columns_mean_passes():
    oracle.assert_pca([[0.1]] * 3, [2.9e-34])


def test_centering_on_wrong_means_is_named():
    rows = draw_noise(50, 2, 100)
    means = [100.5, 99.5]
    values, _ = faults.decompose_matrix(faults.compute_two_pass_covariance(rows, means))
    assert "centered on inaccurate means" in oracle.check_pca(rows, values, mean=means).causes[0]


def test_min_digits_does_not_pass_vectors_that_cannot_be_checked():
    offset = 2.0**52
    rows = [[offset + x, offset + y] for x, y in [(4, 0), (-4, 0), (0, 1), (0, -1)]]
    assert oracle.check_pca(rows, [8, 0.5], ddof=0, min_digits=15).ok
    swapped = [[0, 1], [1, 0]]
    assert not oracle.check_pca(rows, [8, 0.5], swapped, ddof=0, min_digits=15).ok


def test_data_that_the_precision_cannot_hold_give_no_pass():
    rows = draw_noise(20, 2, 1e9)
    report = oracle.check_pca(rows, [0.0, 0.0], precision="single")
    assert not report.ok and str(report).startswith("INCONCLUSIVE: nothing can be checked")
    with pytest.raises(AssertionError, match="INCONCLUSIVE"):
        oracle.assert_pca(rows, [0.0, 0.0], precision="single")


def test_labeled_components_and_means_are_matched_by_name():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(ROWS, columns=["a", "b", "c"])
    values, vectors = compute_true_pca(ROWS)
    components = pandas.DataFrame(vectors, columns=frame.columns)[["c", "a", "b"]]
    oracle.assert_pca(frame, pandas.Series(values), components, mean=frame.mean().iloc[::-1])
    oracle.assert_pca(frame, values, pandas.DataFrame(vectors))
    renamed = components.rename(columns={"a": "x"})
    assert "'a'" in oracle.check_pca(frame, values, renamed).problem
    mislabeled = pandas.DataFrame(vectors, columns=["c", "a", "b"])
    assert oracle.check_pca(frame, values, mislabeled).status == "fail"


@pytest.mark.parametrize("tolerance", [None, 1e-6])
@pytest.mark.parametrize("jitter", [0.0, 1 / 32])
def test_the_allowance_for_one_column_passes_no_wrong_variance(tolerance, jitter):
    noise = draw_noise(100, 2, 0, round_to_single)
    rows = [[*row, 3e5 + jitter * (i % 2)] for i, row in enumerate(noise)]
    values, vectors = compute_true_pca(rows)
    options = {"precision": "single", "tolerance": tolerance}
    assert oracle.assert_pca(rows, values, vectors, **options).notes == []
    wrong = [values[0] * 0.95, values[1] * 1.07, values[2]]
    assert not oracle.check_pca(rows, wrong, vectors, **options).ok
    rotated = faults.rotate_first_pair(vectors, 0.1)
    assert not oracle.check_pca(rows, values, rotated, **options).ok


def test_a_pass_that_needs_an_allowance_says_so():
    rows = draw_noise(100, 2, 3e4, round_to_single)
    means = [sum(column) / 100 + 0.01 for column in zip(*rows)]
    covariance = faults.compute_two_pass_covariance(rows, means)
    values, vectors = faults.decompose_matrix(covariance)
    for check in (
        partial(oracle.check_pca, rows, values, vectors, precision="single"),
        partial(oracle.check_covariance, rows, covariance, precision="single"),
    ):
        assert check().ok and "pass only by the allowance" in check().notes[0]
        assert check(tolerance=1e-6).status == "inconclusive"


def test_an_allowance_passes_no_wrong_covariance_or_score():
    rows = draw_noise(100, 1, 2.5e5, round_to_single)
    (variance,), _ = compute_true_pca(rows)
    assert not oracle.check_covariance(rows, [[0.96 * variance]], precision="single").ok
    mean = sum(x for (x,) in rows) / 100
    for factor in 1, 1.2:
        scores = [[factor * (x - mean)] for (x,) in rows]
        report = oracle.check_pca(rows, [variance], [[1]], scores=scores, precision="single")
        assert report.ok == (factor == 1)
