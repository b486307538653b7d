"""The manual's example: every platform gives the same alarms for a motor with a drifting sensor."""

import runpy
import shutil
from pathlib import Path

import pytest

from tests.embedded.compilers import score_rows_in_c, score_rows_in_python
from tests.platforms.boards import DOUBLE, ROOT, SINGLE, Board

EXAMPLE_PATH = ROOT / "docs/examples/anomaly.py"
EXAMPLE = runpy.run_path(EXAMPLE_PATH)


@pytest.fixture
def alarms(working_directory):
    """CPython's alarms. The model that it learned is in the working directory."""
    shutil.copy(EXAMPLE_PATH, working_directory)
    EXAMPLE["learn_motor"]()
    return [list(alarm) for alarm in EXAMPLE["find_alarms"]()]


def test_the_drift_is_detected_and_the_sensor_is_named(alarms):
    false_alarms = [x for x in alarms if x[0] < EXAMPLE["DRIFT_START"] or x[1] != "temperature"]
    assert len(false_alarms) <= 2  # 0.3 are expected.
    assert alarms[-30:] == [[time, "temperature"] for time in EXAMPLE["MONITORED_TIMES"][-30:]]


@pytest.mark.parametrize("interpreter", [DOUBLE, SINGLE])
def test_micropython_learns_and_gives_the_same_alarms(alarms, working_directory, interpreter):
    Path("motor.json").unlink()
    board = Board(interpreter, working_directory, ROOT)
    setup = "import anomaly; anomaly.learn_motor()"
    assert board.evaluate_expression("anomaly.find_alarms()", setup) == alarms


def test_the_monitor_bundle_gives_the_same_alarms(alarms, working_directory, refpca_command):
    refpca_command("bundle", "--profile", "monitor", "--output", "refpca.py")
    board = Board(SINGLE, working_directory)
    assert board.evaluate_expression("anomaly.find_alarms()", "import anomaly") == alarms


def test_exported_scorers_give_the_same_alarms(alarms, working_directory, refpca_command):
    refpca_command("export", "motor.json", "--language", "c", "--output", "motor.h")
    refpca_command("export", "motor.json", "--language", "python", "--output", "motor.py")
    times = EXAMPLE["MONITORED_TIMES"]
    rows = list(map(EXAMPLE["read_sensors"], times))
    source = Path("motor.py").read_text()
    for results in (
        score_rows_in_c(working_directory, Path("motor.h").read_text(), rows),
        score_rows_in_python(Board(SINGLE, working_directory), source, rows),
    ):
        sensors = [EXAMPLE["SENSORS"][result.leading_variable] for result in results]
        assert [[t, s] for t, s, result in zip(times, sensors, results) if result.alarm] == alarms
