"""Generated scorers, compiled and run against the library on seeded random models."""

import ast
import subprocess
from pathlib import Path
from random import Random

import pytest

import refpca
from refpca.core.containers import Container
from refpca.core.precision import round_to_precision
from refpca.embedded.export import export_model
from tests.embedded.compilers import (
    run_c_program,
    run_compiler,
    score_rows_in_c,
    score_rows_in_python,
)
from tests.platforms.assertions import assert_close
from tests.platforms.boards import DOUBLE, SINGLE, Board

SEEDS = range(12)
HOSTILE_NAMES = ['*/ "a" \\', "??/\n#error", "'''\"\"\"", "温度\0001", "$real %s {x}"]
CALLER = """
#include "scorer.h"
#include "scorer.h"
int check_row(const refpca_real *row, refpca_real *scores)
{
    refpca_real t2, error;
    refpca_score_row(row, scores, &t2, &error);
    return refpca_is_alarm(t2, error) ? refpca_find_leading_variable(row) : -1;
}
"""


def generate_case(seed):
    """Return a model and new rows, with single-precision readings of up to 1.2e7."""
    random = Random(seed)
    width = random.randint(3, 12)
    offsets = [random.choice([0, -40.5, 1.2e7]) for _ in range(width)]
    weights = [[random.gauss(0, 3) for _ in range(2)] for _ in range(width)]

    def generate_row():
        factors = [random.gauss(0, 1) for _ in range(2)]
        signals = [a * factors[0] + b * factors[1] + random.gauss(0, 2) for a, b in weights]
        row = [round_to_precision(x + offset, "single") for x, offset in zip(signals, offsets)]
        return row + [5.5, 2 * row[0]] if seed % 3 == 0 else row

    rows = [generate_row() for _ in range(90)]
    count = random.choice([2, 3, None])
    pca = refpca.PCA(count, scale=seed % 2 == 1, whiten=seed % 5 < 2).fit(rows[:60])
    method = [None, "varimax", "oblimin", None, "promax", None, "varimax"][seed % 7]
    faults = [[*row[:-1], round_to_precision(row[-1] + 64, "single")] for row in rows[:3]]
    return pca.rotated(method=method) if method else pca.model_, rows[60:] + faults


def assert_results_match(results, model, rows, tolerance):
    scores, t2, errors, alarms, leading_variables = zip(*results, strict=True)
    expected_t2, expected_errors = model.hotelling_t2(rows), model.reconstruction_error(rows)
    for actual, expected in zip(scores, model.transform(rows), strict=True):
        assert_close(actual, expected, tolerance)
    assert t2 == pytest.approx(expected_t2, rel=tolerance)
    assert errors == pytest.approx(expected_errors, rel=tolerance, abs=tolerance**2)
    limits = model.compute_control_limits(0.005)  # Half of the alarm's rate for each statistic.
    contributions = model.compute_contributions(rows)
    for index, j in enumerate(leading_variables):
        t2_ratio = expected_t2[index] / limits.hotelling_t2
        error_ratio = expected_errors[index] / limits.reconstruction_error
        kind = "hotelling_t2" if t2_ratio > error_ratio else "reconstruction_error"
        parts = getattr(contributions, kind)[index]
        if error_ratio > 1e-3 + 1.1 * t2_ratio or error_ratio < 0.9 * t2_ratio:  # Not a near tie.
            assert parts[j] == pytest.approx(max(parts), rel=100 * tolerance)
    for alarm, x, error in zip(alarms, expected_t2, expected_errors):
        excess = max(x / limits.hotelling_t2, error / limits.reconstruction_error)
        # In single precision the limit on the error has a larger allowance for rounding.
        if not 1 < excess < 1 + 500 * tolerance:
            assert alarm == (excess > 1)
    assert any(alarms) and not all(alarms)


def fit_named_model(names, count=2):
    random = Random(0)
    rows = [[random.gauss(j, 1 + j) for j in range(len(names))] for _ in range(50)]
    return refpca.PCA(count, scale=True).fit(Container(rows, (), (None, names))).model_


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("precision", "tolerance"), [("single", 1e-4), ("double", 1e-12)])
def test_c_agrees_with_the_library(tmp_path, seed, precision, tolerance):
    model, rows = generate_case(seed)
    header = export_model(model, "c", precision=precision).source
    assert_results_match(score_rows_in_c(tmp_path, header, rows), model, rows, tolerance)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("interpreter", "tolerance"), [(SINGLE, 1e-4), (DOUBLE, 1e-12)])
def test_python_agrees_with_the_library(tmp_path, seed, interpreter, tolerance):
    model, rows = generate_case(seed)
    source = export_model(model, "python").source
    results = score_rows_in_python(Board(interpreter, tmp_path), source, rows)
    assert_results_match(results, model, rows, tolerance)


def test_a_wide_python_scorer_runs_on_cpython():
    random = Random(0)
    rows = [[random.gauss(0, 1) for _ in range(1500)] for _ in range(12)]
    model = refpca.PCA(9).fit(rows[:11]).model_
    namespace = {}
    exec(export_model(model, "python").source, namespace)
    scores, _, error = namespace["score_row"](rows[11])
    assert_close(scores, model.transform(rows[11:])[0], 1e-12)
    assert [error] == pytest.approx(model.reconstruction_error(rows[11:]), rel=1e-12)


@pytest.mark.parametrize(("count", "is_rotated"), [(3, False), (7, False), (8, False), (5, True)])
def test_python_scores_8_variables_in_12_kb(tmp_path, count, is_rotated):
    model = fit_named_model(list("abcdefgh"), count)
    if is_rotated:
        model = model.rotated()
    board = Board(DOUBLE, tmp_path)
    board.install_module("scorer", export_model(model, "python").source)
    code = "import scorer\nfor i in range(1000): y = scorer.score_row([i / 4] * 8)\nprint(y[1])"
    assert [float(board.run_code(code, heap_kb=12))] == pytest.approx(
        model.hotelling_t2([[999 / 4] * 8])
    )


def test_rounding_in_single_precision_raises_no_alarm(tmp_path):
    random = Random(0)
    readings = [(random.gauss(20, 5), random.gauss(300, 40)) for _ in range(500)]
    rows = [[a, b, a + b, 101325.3] for a, b in readings]  # No variance is left for the residual.
    model = refpca.PCA(2).fit(rows).model_
    rows.append([20.0, 300.0, 320.05, 101325.3])
    exported = [export_model(model, name, false_alarm_rate=1e-9).source for name in ("c", "python")]
    for results in (
        score_rows_in_c(tmp_path, exported[0], rows),
        score_rows_in_python(Board(SINGLE, tmp_path), exported[1], rows),
    ):
        assert [result.alarm for result in results] == [False] * 500 + [True]


def test_a_component_below_single_precision_moves_to_the_residual(tmp_path):
    random = Random(0)
    rows = [[x, x + random.gauss(0, 1e-9)] for x in (random.gauss(0, 1) for _ in range(50))]
    model = refpca.PCA().fit(rows).model_
    exported = export_model(model, "python")
    assert "Component 2" in exported.notes[0]
    single = score_rows_in_python(Board(SINGLE, tmp_path), exported.source, rows)
    double = score_rows_in_python(Board(DOUBLE, tmp_path), exported.source, rows)
    leading_t2 = refpca.PCA(1).fit(rows).hotelling_t2(rows)
    assert [x[1] for x in single] == pytest.approx(leading_t2, abs=1e-4)
    assert [x[1] for x in double] == pytest.approx(model.hotelling_t2(rows), abs=1e-4)


@pytest.mark.parametrize("count", [1, 2])
def test_a_nan_reading_is_an_alarm(tmp_path, count):
    model, rows = fit_named_model(["a", "b"], count), [[float("nan"), 1.0]]
    assert score_rows_in_c(tmp_path, export_model(model, "c").source, rows)[0].alarm
    source = export_model(model, "python").source
    assert score_rows_in_python(Board(DOUBLE, tmp_path), source, rows)[0].alarm


@pytest.mark.parametrize(
    "command",
    [
        "gcc -std=c99",
        "g++ -x c++ -std=c++11",
        "arm-none-eabi-gcc -nostdinc -std=c99 -mcpu=cortex-m0 -mthumb",
        "avr-gcc -std=c99 -mmcu=atmega328p",
        "avr-g++ -x c++ -std=c++11 -mmcu=atmega328p",
    ],
)
def test_the_header_compiles_cleanly_and_calls_no_library(tmp_path, command):
    header = export_model(fit_named_model(HOSTILE_NAMES).rotated(), "c").source
    (tmp_path / "scorer.h").write_text(header, "ascii")
    (tmp_path / "caller.c").write_text(CALLER)
    for level in "-Os", "-O3":
        process = run_compiler(tmp_path, *command.split(), level, "-c", "caller.c")
        assert (process.returncode, process.stderr) == (0, "")
        undefined = subprocess.check_output(["nm", "-uj", tmp_path / "caller.o"], text=True).split()
        assert all(name.startswith("_") for name in undefined)  # The compiler's own arithmetic.


@pytest.mark.parametrize(
    ("command", "precision", "message"),
    [
        ("avr-gcc -mmcu=atmega328p", "double", "is_wide_enough"),
        ("gcc -ffast-math", "single", "hide a NaN"),
        ("gcc -ffinite-math-only", "single", "hide a NaN"),
    ],
)
def test_a_compiler_that_would_lose_digits_is_refused(tmp_path, command, precision, message):
    header = export_model(fit_named_model(["a", "b"]), "c", precision=precision).source
    (tmp_path / "scorer.h").write_text(header)
    (tmp_path / "caller.c").write_text(CALLER)
    process = run_compiler(tmp_path, *command.split(), "-std=c99", "-c", "caller.c")
    assert process.returncode and message in process.stderr


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_unsafe_math_optimizations_keep_the_results(tmp_path, seed):
    model, rows = generate_case(seed)
    header = export_model(model, "c").source
    results = score_rows_in_c(tmp_path, header, rows, ["-funsafe-math-optimizations"])
    assert_results_match(results, model, rows, 1e-4)


def test_variable_names_stay_text(tmp_path):
    model = fit_named_model(HOSTILE_NAMES)
    source = r"""
        #include <stdio.h>
        #include "scorer.h"
        int main(void) {
            for (int j = 0; j < PUMP_VARIABLE_COUNT; j++) printf("%s|", pump_get_variable_name(j));
        }
    """
    output = run_c_program(tmp_path, source, export_model(model, "c", prefix="pump").source)
    assert output.split("|")[:-1] == [name.partition("\0")[0] for name in HOSTILE_NAMES]
    namespace = {}
    exec(export_model(model, "python").source, namespace)
    assert namespace["VARIABLE_NAMES"] == tuple(HOSTILE_NAMES)


@pytest.mark.parametrize("magnitude", [1e-25, 1e25])
def test_a_model_out_of_the_single_range_is_refused_there(tmp_path, magnitude):
    model = refpca.PCA().fit([[magnitude * x] for x in (1, 2, 4, 8)]).model_
    with pytest.raises(ValueError, match="out of the range of single precision"):
        export_model(model, "c")
    (tmp_path / "scorer.py").write_text(export_model(model, "python").source)
    Board(DOUBLE, tmp_path).run_code("import scorer")
    process = Board(SINGLE, tmp_path).run_process("import scorer")
    assert "out of the range" in process.stdout + process.stderr


def test_the_command_uses_the_saved_false_alarm_rate(refpca_command):
    model = fit_named_model(["a", "b", "c"])
    refpca.save(model, "model.json", false_alarm_rate=0.002)
    refpca_command("export", "model.json", "--language", "python", "--output", "scorer.py")
    source = Path("scorer.py").read_text()
    assert not any(isinstance(x, ast.Import | ast.ImportFrom) for x in ast.walk(ast.parse(source)))
    namespace = {}
    exec(source, namespace)
    assert namespace["HOTELLING_T2_LIMIT"] == model.compute_control_limits(0.001).hotelling_t2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["model.json", "--prefix", "a;b"], "prefix must be an identifier"),
        (["model.json", "--prefix", "a\n"], "prefix must be an identifier"),
        (["model.json", "--prefix", "9a"], "prefix must be an identifier"),
        (["model.json", "--false-alarm-rate", "2"], "false_alarm_rate must be"),
        (["moments.json"], "not a fitted model"),
    ],
)
def test_the_command_writes_nothing_for_invalid_input(refpca_command, arguments, message):
    refpca.save(fit_named_model(["a", "b"]), "model.json")
    refpca.save(refpca.Moments([[1]]), "moments.json")
    result = refpca_command("export", *arguments, "--language", "c", "--output", "a.h", status=2)
    assert message in result.err
    assert not Path("a.h").exists()
