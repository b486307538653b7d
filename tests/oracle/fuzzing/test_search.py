from itertools import islice
from math import isfinite
from struct import pack, unpack

import pytest

from refpca.oracle.conformance.case import Case
from refpca.oracle.conformance.options import CaseOptions
from refpca.oracle.fuzzing.cases import generate_random_cases, is_valid_input
from refpca.oracle.fuzzing.families import FAMILIES, PERTURBATIONS
from refpca.oracle.fuzzing.shrinking import Shrinker
from refpca.oracle.generators import MatrixGenerator, mirror_upper_triangle, scale_matrix
from refpca.oracle.tasks import TASKS


def draw_cases(task, count, precision="double", **options):
    options = CaseOptions(task=task, precision=precision, **options)
    return list(islice(generate_random_cases(options), count))


def shrink_rows(rows, is_failing, task="svd"):
    shrinker = Shrinker(Case("", "", TASKS[task], rows, {}), lambda case: is_failing(case.rows))
    shrinker.shrink_matrix()
    return shrinker.case.rows


@pytest.mark.parametrize("task", TASKS)
def test_single_precision_cases_are_valid_finite_float32_input(task):
    for case in draw_cases(task, 100, "single"):
        rows = case.rows
        assert is_valid_input(case.task, rows)
        assert all(isfinite(x) and unpack("f", pack("f", x)) == (x,) for row in rows for x in row)


def test_the_seed_determines_the_cases():
    assert draw_cases("svd", 10, seed=1) == draw_cases("svd", 10, seed=1)
    assert len({repr(draw_cases("svd", 5, seed=s)[-1].rows) for s in range(3)}) == 3


def test_cases_cover_every_structure_and_both_sides_of_each_size_threshold():
    cases = draw_cases("eigen", 600)
    assert {name for case in cases for name in case.probes.split(", ")} == {
        *FAMILIES,
        *PERTURBATIONS,
    }
    orders = {len(case.rows) for case in cases}
    for threshold in 16, 25, 32, 64, 128:
        assert orders & {threshold - 1, threshold}
        assert orders & {threshold + 1, threshold + 2, threshold + 3}


def test_shrinking_removes_every_irrelevant_row_column_and_digit():
    rows = MatrixGenerator(0).draw_uniform(20, 30)
    rows[7][11] = 123.456
    [[entry]] = shrink_rows(rows, lambda a: max(map(max, a)) > 100)
    assert 100 < entry < 124 and entry.is_integer()


def test_shrinking_keeps_a_symmetric_matrix_symmetric():
    def is_failing(a):
        assert a == [list(column) for column in zip(*a)]
        return any(a[i][j] for i in range(len(a)) for j in range(i))

    rows = mirror_upper_triangle(MatrixGenerator(0).draw_uniform(9, 9))
    assert shrink_rows(rows, is_failing, "eigen") == [[0, 1], [1, 0]]


def test_shrinking_changes_equal_entries_together():
    rows = [[0.7371, 0.0], [0.0, 0.7371]]
    assert shrink_rows(rows, lambda a: len(a) == len(a[0]) == 2 and a[0][0] == a[1][1] != 0) == [
        [1, 0],
        [0, 1],
    ]


def test_shrinking_reduces_an_extreme_scale_only_as_far_as_the_failure_allows():
    rows = scale_matrix([[0.3, 0.7]], 1e300)
    [[entry]] = shrink_rows(rows, lambda a: max(map(max, a)) > 1e100)
    assert 1e100 < entry < 1e125
