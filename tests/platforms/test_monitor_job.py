"""The whole job of a monitor on a board, with two restarts, against the same job on CPython."""

import pytest

import refpca
from refpca.core.precision import round_to_precision
from tests.platforms import monitor_job
from tests.platforms.boards import SINGLE, Board
from tests.platforms.cortex_m0 import CortexBoard, install_monitor_job, run_monitor_job


def assert_output_matches_cpython(output, width):
    def read_rows(times):
        rows = [monitor_job.read_sensors(time, width) for time in times]
        return [[round_to_precision(x, "single") for x in row] for row in rows]

    monitor = refpca.Monitor(monitor_job.COMPONENT_COUNT)
    for row in read_rows(monitor_job.LEARNING_TIMES):
        monitor.learn_row(row)
    for row in read_rows(monitor_job.CALIBRATION_TIMES):
        monitor.calibrate_row(row)
    limits, *results = output
    expected = monitor.limits_.hotelling_t2, monitor.limits_.reconstruction_error
    assert limits == pytest.approx(expected, rel=1e-3)
    expected_results = map(monitor.score_row, read_rows(monitor_job.SCORING_TIMES))
    for result, x in zip(results, expected_results, strict=True):
        assert result[:2] == [x.alarm, x.leading_variable]
        assert result[2:] == pytest.approx([x.hotelling_t2, x.reconstruction_error], rel=1e-3)
    fault_times = range(monitor_job.FAULT_START, monitor_job.SCORING_TIMES.stop)
    assert [x[:2] for x in results[-len(fault_times) :]] == [[1, t % width] for t in fault_times]
    assert refpca.load(monitor_job.PATH).model_.mean_ == monitor.model_.mean_  # The sums are exact.


def test_the_job_runs_on_a_cortex_m0_in_64_kb(working_directory):
    result = run_monitor_job(install_monitor_job(CortexBoard(working_directory)), 12, 64)
    assert result, "MemoryError"
    assert_output_matches_cpython(result.output, 12)


def test_32_variables_fit_160_kb_on_32_bits(working_directory):
    board = install_monitor_job(Board(SINGLE, working_directory))  # The emulator takes 20 s.
    for run in monitor_job.RUNS:
        code = f"import monitor_job\nmonitor_job.{run.__name__}(32, lambda _, f, row: f(row))"
        lines = board.run_code(code, heap_kb=160).splitlines()
    assert_output_matches_cpython([list(map(float, line.split())) for line in lines], 32)


@pytest.mark.parametrize("reading", ["float('nan')", "-float('inf')", "1e20", "10**60"])
def test_an_invalid_reading_in_a_bundle_is_an_alarm_that_names_it(working_directory, reading):
    rows = [monitor_job.read_sensors(time, 6) for time in range(200)]
    refpca.save(refpca.Monitor(2).fit(rows), "monitor.json")
    board = install_monitor_job(Board(SINGLE, working_directory))
    setup = f"import refpca; row[4] = {reading}; x = refpca.load('monitor.json').score_row(row)"
    assert board.evaluate_expression("[x.alarm, x.leading_variable]", setup, row=rows[0]) == [1, 4]
