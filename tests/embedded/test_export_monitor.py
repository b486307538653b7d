"""An exported `Monitor` against the original: on the host, in Python, and on two emulators."""

import subprocess
from math import nan
from pathlib import Path

import pytest

import refpca
from refpca.core.precision import round_to_precision
from refpca.embedded.export import export_model
from tests.embedded.compilers import run_c_program, score_rows_in_c, score_rows_in_python
from tests.embedded.microcontrollers import score_rows_on_atmega328p, score_rows_on_cortex_m0
from tests.platforms.boards import DOUBLE, SINGLE, Board
from tests.platforms.monitor_job import SCORING_TIMES, read_sensors

TARGETS = {
    "host": ("c", score_rows_in_c),
    "Cortex-M0": ("c", lambda *arguments: score_rows_on_cortex_m0(*arguments).results),
    "ATmega328P": ("c", lambda *arguments: score_rows_on_atmega328p(*arguments).results),
    "single": ("python", lambda path, *rest: score_rows_in_python(Board(SINGLE, path), *rest)),
    "double": ("python", lambda path, *rest: score_rows_in_python(Board(DOUBLE, path), *rest)),
}


def read_rows(times, width, constants=()):
    rows = [read_sensors(time, width) + list(constants) for time in times]
    return [[round_to_precision(x, "single") for x in row] for row in rows]


def replace_reading(row, index, value):
    return [*row[:index], value, *row[index + 1 :]]


def assert_results_match(results, monitor, rows):
    for result, expected in zip(results, map(monitor.score_row, rows), strict=True):
        assert result.alarm == expected.alarm
        assert result.leading_variable == expected.leading_variable
        if expected.reconstruction_error < 1e30:
            assert result.hotelling_t2 == pytest.approx(expected.hotelling_t2, rel=1e-4)
            error = expected.reconstruction_error
            assert result.reconstruction_error == pytest.approx(error, rel=1e-4)


@pytest.mark.parametrize("target", TARGETS)
def test_each_target_gives_the_alarms_and_sensors_of_the_monitor(tmp_path, target):
    constants = [0.75, 20.0]  # Only the second has a resolution.
    monitor = refpca.Monitor(3, min_deviations=[0] * 9 + [0.5])
    monitor.fit(read_rows(range(400), 8, constants))
    rows = read_rows(SCORING_TIMES[-30:], 8, constants)
    changes = [(9, 20.5), (9, 25.0), (8, 0.751), (8, nan), (5, nan), (3, 1e30), (6, -3e38)]
    rows += [replace_reading(rows[0], *change) for change in changes]
    language, score_rows = TARGETS[target]
    results = score_rows(tmp_path, export_model(monitor, language).source, rows)
    assert_results_match(results, monitor, rows)
    assert results[30] == results[0]  # One step of the resolution has no effect.
    assert [x.leading_variable for x in results[31:] if x.alarm] == [9, 8, 8, 5, 3, 6]
    assert results[32].scores == results[0].scores


def test_the_constants_of_40_by_10_stay_in_the_flash_of_an_atmega328p(tmp_path):
    monitor = refpca.Monitor(10).fit(read_rows(range(400), 40))
    rows = read_rows(SCORING_TIMES[-14:], 40)
    results = score_rows_on_atmega328p(tmp_path, export_model(monitor, "c").source, rows).results
    assert_results_match(results, monitor, rows)
    sizes = subprocess.check_output(["avr-size", tmp_path / "main.elf"], text=True).split()
    assert int(sizes[7]) + int(sizes[8]) < 20  # .data and .bss hold only the driver's 16 digits.


def test_update_alarm_applies_the_persistence(tmp_path):
    monitor = refpca.Monitor(2, persistence=3).fit(read_rows(range(400), 5))
    errors = [1e9, 1e9, 0, 1e9, 1e9, 1e9, 1e9, 0]
    expected = [False] * 5 + [True, True, False]
    exported, namespace = export_model(monitor, "python"), {}
    exec(exported.source, namespace)
    assert [namespace["update_alarm"](0, error) for error in errors] == expected
    assert "update_alarm" in exported.notes[0]
    source = """
        #include <stdio.h>
        #include "scorer.h"
        int main(void) {
            long count = 0;
            float error;
            while (scanf("%f", &error) == 1) printf("%d", refpca_update_alarm(&count, 0, error));
        }
    """
    header = export_model(monitor, "c").source
    output = run_c_program(tmp_path, source, header, " ".join(map(str, errors)))
    assert [flag == "1" for flag in output] == expected


def test_a_model_without_valid_limits_has_no_alarm(refpca_command):
    slow_rows = [[time, time**2 / 100, time % 50] for time in range(100)]
    refpca.save(refpca.PCA(1).fit(slow_rows), "model.json")
    arguments = "export", "model.json", "--language", "python", "--output", "scorer.py"
    assert "Monitor" in refpca_command(*arguments, "--false-alarm-rate", "0.01", status=2).err
    assert "no alarm" in refpca_command(*arguments).out
    assert "is_alarm" not in Path("scorer.py").read_text()


def test_a_sensor_that_single_precision_cannot_resolve_is_refused():
    rows = [[a, b + 1e12, *rest] for a, b, *rest in read_rows(range(200), 8)]
    monitor = refpca.Monitor(3).fit(rows)
    with pytest.raises(refpca.DataError, match="column 1: single precision cannot resolve"):
        export_model(monitor, "c")
    assert not export_model(monitor, "c", precision="double").notes
    assert "cannot resolve" in export_model(monitor, "python").notes[0]
