import csv
import json
import tracemalloc
from pathlib import Path
from random import Random

import pytest
from pytest import approx

import refpca
from refpca.monitoring.alarm_settings import select_alarm_settings
from refpca.monitoring.training_limits import estimate_training_limits
from tests.cli.test_fit import format_table
from validation.monitoring import draw_pattern, draw_signals

PATTERN = draw_pattern(Random(0), 4, 1)
ROWS = draw_signals(Random(1), 300, PATTERN)
FILES = {"t.csv": format_table("a,b,c,d", ROWS)}
FIT = "fit", "t.csv", "-k", 1, "--save", "m"
TRANSFORM = "transform", "m", "t.csv", "--false-alarm-rate", "1%"


def test_fit_calibrates_as_a_monitor_does_and_transform_uses_it_at_any_rate(refpca_command):
    options = "--scale", "--varimax", "--false-alarm-rate", "5%", "--json"
    expected = vars(refpca.Monitor(1, 0.05).fit(ROWS).limits_)
    assert refpca_command(*FIT, *options, files=FILES).json["control_limits"] == approx(expected)
    assert vars(refpca.load("m").compute_control_limits(0.05)) == approx(expected)
    expected = vars(refpca.Monitor(1, 0.01).fit(ROWS).limits_)
    assert refpca_command(*TRANSFORM, "--json").json["control_limits"] == approx(expected)


def test_calibration_streams_the_table(refpca_command, working_directory):
    peaks = []
    for repeat_count in 1, 20, 35:  # The first run imports the modules.
        (working_directory / "t.csv").write_text(format_table("a,b,c,d", ROWS * repeat_count))
        tracemalloc.start()
        refpca_command(*FIT, "--false-alarm-rate", "1%")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 4500 * 50  # A stored row takes over 150 bytes.


@pytest.mark.parametrize("option", ["--pairwise", "--impute-missing", "--covariance"])
def test_incomplete_rows_and_matrices_give_no_limits(refpca_command, option):
    rows = [[*row[:3], row[3] if index % 5 else ""] for index, row in enumerate(ROWS)]
    rows = refpca.covariance_matrix(ROWS) if option == "--covariance" else rows
    refpca_command(*FIT, option, files={"t.csv": format_table("a,b,c,d", rows)})
    assert "Monitor" in refpca_command(*FIT, option, "--false-alarm-rate", "1%", status=2).err
    assert "Monitor" in refpca_command(*TRANSFORM, files=FILES, status=2).err


def test_slow_signals_have_limits_only_after_calibration(refpca_command):
    files = {"t.csv": format_table("a,b,c,d", draw_signals(Random(0), 600, PATTERN, 0.95))}
    refpca_command(*FIT, files=files)
    assert "fit --false-alarm-rate" in refpca_command(*TRANSFORM, status=2).err
    refpca_command(*FIT, "--false-alarm-rate", "5%")
    assert "held-out" in refpca_command(*TRANSFORM).err


@pytest.mark.parametrize("name", ["model_varimax", "model_oblimin", "model_exact"])
def test_a_released_file_keeps_its_limits_also_when_saved_again(working_directory, name):
    path = Path(__file__).parents[1] / f"fixtures/version_2/{name}.json"
    refpca.save(refpca.load(path), "m")
    limits = select_alarm_settings(refpca.load("m")).limits
    assert list(vars(limits).values()) == json.loads(path.read_text())["control_limits"]


@pytest.mark.parametrize("unit", [1, 1000])
def test_a_constant_sensor_of_a_scaled_model_alarms_in_any_unit(refpca_command, unit):
    files = {"t.csv": format_table("a,b,c,d,e", [[*row, 0.012 * unit] for row in ROWS])}
    refpca_command(*FIT, "--scale", files=files)
    files = {"t.csv": format_table("a,b,c,d,e", [[0, 0, 0, 0, x * unit] for x in (0.012, 0.3)])}
    result = refpca_command(*TRANSFORM, "--json", "--report", "r.html", files=files).json
    assert (result["alarm"], result["leading_variable"][1]) == ([False, True], "e")


def test_transform_applies_a_saved_monitor(refpca_command):
    refpca.save(refpca.Monitor(1, persistence=2).fit(ROWS), "m")
    rows = [[0, 0, 0, 0], [0, 9, 0, 0], [0, 0, "NA", 0], [0, 0, 0, 1e308], [0, 0, 0, 0]]
    run = refpca_command("transform", "m", "n.csv", files={"n.csv": format_table("a,b,c,d", rows)})
    results = list(csv.DictReader(run.out.splitlines()))
    assert [row["alarm"] for row in results] == list("00110")
    assert [row["leading_variable"] for row in results[1:4]] == list("bcd")


def test_a_damaged_calibration_is_an_error(refpca_command, working_directory):
    refpca_command(*FIT, "--false-alarm-rate", "1%", files=FILES)
    path = working_directory / "m"
    path.write_text(path.read_text().replace("min_bin", "damaged"))
    assert "'calibration' is invalid" in refpca_command(*TRANSFORM, status=2).err


def test_the_outlier_map_names_an_outlier_among_the_training_rows(
    refpca_command, working_directory
):
    rows = [[0, 0, 3, 0] if index == 16 else row for index, row in enumerate(ROWS)]
    refpca_command(*FIT, "--figures", "f", files={"t.csv": format_table("a,b,c,d", rows)})
    svg = (working_directory / "f/outliers.svg").read_text()
    assert "sample 17" in svg and "Limits for training rows" in svg


@pytest.mark.parametrize("width", [8, 40])
def test_training_rows_exceed_each_of_their_limits_at_half_the_rate(width):
    random = Random(0)
    t2_count = error_count = 0
    for _ in range(100):
        rows = draw_signals(random, 15, draw_pattern(random, width, 2))
        model = refpca.PCA(2).fit(rows).model_
        limits = estimate_training_limits(model, 0.2)
        t2_count += sum(x > limits.hotelling_t2 for x in model.hotelling_t2(rows))
        error_count += sum(
            x > limits.reconstruction_error for x in model.reconstruction_error(rows)
        )
    assert (t2_count, error_count) == approx((150, 150), abs=30)
