import csv
from random import Random

import pytest
from pytest import approx

import refpca
from tests.cli.test_fit import TABLE, format_table

MONITOR = ["transform", "model.json", "new.csv", "--false-alarm-rate", "0.01"]
NEW_ROWS = [[1, 1, 1, 1], [1, 1, 3, 1], [9, 9, 9, 9.2], [1, "NA", 1, 1], [-9999, 1, 1, 1]]


@pytest.fixture
def sensor_model(refpca_command, working_directory):
    """A model of four sensors that measure one quantity, and a table of new readings."""
    generator = Random(0)
    levels = [generator.gauss(0, 1) for _ in range(200)]
    rows = [[level + generator.gauss(0, 0.1) for _ in range(4)] for level in levels]
    files = {"t.csv": format_table("a,b,c,d", rows), "new.csv": format_table("a,b,c,d", NEW_ROWS)}
    refpca_command("fit", "t.csv", "-k", 1, "--save", "model.json", files=files)
    return refpca.load(working_directory / "model.json")


@pytest.mark.parametrize("options", ["", "--scale --whiten", "--varimax -k 2", "--rotation promax"])
def test_columns_are_matched_by_name_in_any_case(refpca_command, working_directory, options):
    refpca_command("fit", "t.csv", "--save", "m", "--scores", "s", *options.split(), files=TABLE)
    files = {"new.csv": "Z;other;y;name;X\n10;0;20;a;10\n2;1;5;b;2\n"}
    lines = refpca_command("transform", "m", "new.csv", files=files).out.splitlines()
    assert lines == (working_directory / "s").read_text().splitlines()[:3]
    result = refpca_command("transform", "m", "new.csv", "--json").json
    assert result["scores"][1] == list(map(float, lines[2].split(",")[1:]))


def test_numeric_column_names_are_recognized_from_the_model(refpca_command):
    files = {"t.csv": "400,410,420\n0.1,0.2,0.3\n0.3,0.1,0.7\n"}
    refpca_command("fit", "t.csv", "--header", "--save", "m", files=files)
    assert len(refpca_command("transform", "m", "t.csv", "--json").json["scores"]) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("m named.csv", "needed: z"),
        ("m unnamed.csv", "has 2 variables (V1, V2), not 3"),
        ("m late.csv", "line 3002"),
        ("t.csv t.csv", "not in the refpca-model format"),
        ("checkpoint t.csv", "a checkpoint of moments, not a model"),
    ],
)
def test_invalid_input_prints_no_score(refpca_command, arguments, message):
    files = {"named.csv": "x,y\n1,2\n", "unnamed.csv": "1,2\n"}
    files |= TABLE | {"late.csv": "x,y,z\n" + "1,2,3\n" * 3000 + "1,2,?\n"}
    refpca_command("fit", "t.csv", "--save", "m", "--save-moments", "checkpoint", files=files)
    run = refpca_command("transform", *arguments.split(), status=2)
    assert message in run.err
    assert not run.out


def test_each_row_gets_its_statistics_alarm_and_leading_variable(refpca_command, sensor_model):
    run = refpca_command(*MONITOR)
    rows = list(csv.DictReader(run.out.splitlines()))
    assert [row["alarm"] for row in rows] == ["0", "1", "1", "", "1"]
    assert [rows[i]["leading_variable"] for i in (1, 3, 4)] == ["c", "b", "a"]
    for name in "hotelling_t2", "reconstruction_error":
        expected = getattr(sensor_model, name)(NEW_ROWS[:3])
        assert [float(row[name]) for row in rows[:3]] == approx(expected, rel=1e-12)
    assert "3 alarms in 4 rows; 1 incomplete row not assessed" in run.err


def test_json_and_the_scores_file_hold_the_printed_results(
    refpca_command, working_directory, sensor_model
):
    result = refpca_command(*MONITOR, "--json", "--scores", "s.csv").json
    assert (working_directory / "s.csv").read_text() == refpca_command(*MONITOR).out
    assert result["alarm"] == [False, True, True, None, True]
    expected = sensor_model.compute_control_limits(0.005).reconstruction_error  # Half the rate.
    assert result["control_limits"]["reconstruction_error"] == expected


def test_the_report_has_charts_contributions_and_alarms(
    refpca_command, working_directory, sensor_model
):
    refpca_command("transform", "model.json", "new.csv", "--report", "r.html")
    page = (working_directory / "r.html").read_text()
    assert page.count("<figure") == 3
    assert "T² of sample 5" in page and "leading variable" in page
