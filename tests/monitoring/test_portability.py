"""A monitor that changes its platform in each phase, against one that stays on CPython."""

from random import Random

import pytest
from pytest import approx

import refpca
from tests.platforms.boards import DOUBLE, ROOT, SINGLE, Board
from validation.monitoring import draw_pattern, draw_signals, train_by_rows

# The last two sensors are constant, at a value that single precision rounds, and dependent.
ROWS = [
    [*row, 0.012, 2 * row[0]] for row in draw_signals(Random(1), 230, draw_pattern(Random(0), 5))
]
NEW_ROWS = [*ROWS[200:], [*ROWS[0][:5], 0.3, ROWS[0][6]]]
STEP = """
import refpca
monitor = refpca.load("monitor.json")
results = [getattr(monitor, method)(row) for row in rows]
refpca.save(monitor, "monitor.json")
"""
RESULTS = (
    "[[x.alarm, x.leading_variable, x.hotelling_t2, x.reconstruction_error] for x in results if x]"
)


@pytest.mark.parametrize("interpreter", [SINGLE, DOUBLE])
@pytest.mark.parametrize("first_board_step", [0, 1])
def test_a_saved_monitor_moves_between_platforms(working_directory, interpreter, first_board_step):
    board = Board(interpreter, working_directory, ROOT)
    steps = [("learn_row", ROWS[:50]), ("learn_row", ROWS[50:100])]
    steps += [("calibrate_row", ROWS[100:150]), ("calibrate_row", ROWS[150:200])]
    refpca.save(refpca.Monitor(2, 0.2), "monitor.json")
    for index, (method, rows) in enumerate([*steps, ("score_row", NEW_ROWS)]):
        variables = {"method": method, "rows": rows}
        if index % 2 == first_board_step:
            actual = board.evaluate_expression(RESULTS, STEP, **variables)
        else:
            exec(STEP, variables)
            actual = eval(RESULTS, variables)
    monitor = train_by_rows(refpca.Monitor(2, 0.2), ROWS[:200])
    expected = eval(RESULTS, {"results": map(monitor.score_row, NEW_ROWS)})
    assert actual == [approx(result, rel=1e-3) for result in expected]
    assert actual[-1][:2] == [True, 5]
