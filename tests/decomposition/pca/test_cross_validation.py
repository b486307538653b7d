from math import sumprod
from random import Random

import pytest

import refpca
from refpca import cross_validate_pca
from tests.factor_data import draw_factor_rows

PLANE_ROWS = [[a, b, a + b, a - b, 2 * a + b] for a in range(4) for b in range(5)]


def test_errors_of_three_rows_equal_their_closed_form():
    # Each row is predicted from the other two: by their mean, or by the line through them.
    result = cross_validate_pca([[0, 0], [1, 2], [3, 3]])
    mean_errors = [2, 2.5, 0.5, 0.5, 2.5, 2]
    line_errors = [3, 1.5, 1, 1, 1.5, 3]
    expected = [sum(x * x for x in errors) / 6 for errors in (mean_errors, line_errors)]
    assert result.errors == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize(("factor", "offset"), [(1, 0), (1, 10**20), (2.0**-560, 0), (1e140, 0)])
def test_an_exact_rank_is_found_at_any_scale_and_offset(factor, offset):
    rows = [[factor * x + offset for x in row] for row in PLANE_ROWS]
    assert cross_validate_pca(rows).n_components == 2


def test_scaling_removes_the_units_even_of_a_nearly_constant_column():
    rows = [[*row, float(i == 0)] for i, row in enumerate(draw_factor_rows(0, 60))]
    rescaled = [[x * 16.0**j for j, x in enumerate(row)] for row in rows]
    expected = cross_validate_pca(rows, 4, scale=True).errors
    assert cross_validate_pca(rescaled, 4, scale=True).errors == pytest.approx(expected)


def test_a_constant_table_has_no_component():
    assert vars(cross_validate_pca([[1, 2, 3]] * 9)) == {"errors": [0, 0, 0], "n_components": 0}


@pytest.mark.parametrize(("max_components", "error_count"), [(0, 1), (3, 4), (99, 5)])
def test_max_components_is_lowered_below_the_column_count(max_components, error_count):
    assert len(cross_validate_pca(PLANE_ROWS, max_components).errors) == error_count


def test_the_default_limit_doubles_to_reach_a_high_rank():
    gauss = Random(0).gauss
    columns = [[gauss() for _ in range(22)] for _ in range(60)]
    scores = [[gauss() for _ in range(22)] for _ in range(70)]
    rows = [[sumprod(y, column) + gauss(0, 0.01) for column in columns] for y in scores]
    assert cross_validate_pca(rows).n_components == 22


def test_errors_depend_on_the_seed_but_not_on_the_jobs():
    rows = draw_factor_rows(0, 40)
    errors = cross_validate_pca(rows).errors
    assert cross_validate_pca(iter(rows), n_jobs=2).errors == errors
    assert cross_validate_pca(rows, seed=1).errors != errors


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([[1, 2], [3, 5]], {}, "needs 3 rows and 2 columns; got 2 x 2"),
        ([[1], [2], [4]], {}, "got 3 x 1"),
        ([[1, 2], [3, None], [4, 4]], {}, "row 1, column 1"),
        (PLANE_ROWS, {"max_components": -1}, "max_components"),
        (PLANE_ROWS, {"sample_weight": [1]}, "1 weights for 20 rows"),
    ],
)
def test_invalid_input_raises_value_error(rows, options, message):
    with pytest.raises(ValueError, match=message):
        refpca.cross_validate_pca(rows, **options)
