"""Adding one row at a time, against sums of Fractions."""

from fractions import Fraction
from functools import reduce

import pytest
from hypothesis import example, given

from refpca import Moments
from refpca.core.conversion import validate_matrix
from refpca.stats.sums import add_row, compute_sums
from tests.strategies import draw_table, exact_numbers


def assert_sums_are_exact(sums, rows, weights):
    columns = [list(map(Fraction, column)) for column in zip(*rows)]
    assert Fraction(sums.count, sums.weight_denominator) == sum(weights)
    for i, xs in enumerate(columns):
        denominator = sums.weight_denominator * sums.denominators[i]
        assert Fraction(sums.totals[i], denominator) == sum(w * x for w, x in zip(weights, xs))
        for j, ys in enumerate(columns[: i + 1]):
            expected = sum(w * x * y for w, x, y in zip(weights, xs, ys))
            assert Fraction(sums.cross[i][j], denominator * sums.denominators[j]) == expected


@given(draw_table(exact_numbers))
@example([[Fraction(1, 3)], [1 / 3]])  # The float times 3 rounds to an integer.
@example([[5e-324], [1.0], [0.0]])  # The denominator is past the range of a float.
@example([[2.0**-100], [1e300]])  # The scaled value is.
@example([[0.5], [2**60 + 1]])
def test_rows_are_added_exactly(rows):
    assert_sums_are_exact(reduce(add_row, validate_matrix(rows), None), rows, [1] * len(rows))


def test_a_row_joins_weighted_sums_and_leaves_them_unchanged():
    rows, weights = [[1.5, 2], [3, -0.25], [0.125, 7]], [Fraction(1, 3), Fraction(5, 2), 1]
    sums = compute_sums(list(zip(*rows[:2])), weights[:2])
    assert_sums_are_exact(add_row(sums, rows[2]), rows, weights)
    assert_sums_are_exact(add_row(sums, rows[0]), [*rows[:2], rows[0]], weights)
    assert_sums_are_exact(sums, rows[:2], weights[:2])


def test_a_single_row_is_copied_and_validated():
    moments, row = Moments([[1, 2]]), [3, 4]
    moments.add(row)
    row[0] = 100
    for invalid_row in [], [1], [1, float("inf")], [1, "2"]:
        with pytest.raises(ValueError, match="row 0"):
            moments.add(invalid_row)
    assert moments.mean() == [2, 3]
