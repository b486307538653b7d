import os
import select
import signal
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

import refpca
from tests.factor_data import draw_factor_rows

ROWS = draw_factor_rows(0, 200, 2, 5)


def format_table(rows):
    return {"t.csv": "".join(",".join(map(repr, row)) + "\n" for row in rows)}


FILES = format_table(ROWS)


def test_k_auto_fits_the_chosen_count_and_reports_the_curve(refpca_command, working_directory):
    options = "--json", "--report", "r.html", "--scores", "s.csv", "--bootstrap", 3
    result = refpca_command("fit", "t.csv", "-k", "auto", *options, files=FILES).json
    assert result["components"] == refpca.PCA(2).fit(ROWS).components_
    assert len(result["bootstrap"]["loadings"]["low"]) == 2
    assert "mean squared prediction error" in (working_directory / "r.html").read_text("utf-8")
    assert len((working_directory / "s.csv").read_text().splitlines()) == 201


def test_k_auto_reports_0_for_noise_and_writes_no_model(refpca_command, working_directory):
    gauss = Random(0).gauss
    files = format_table([[gauss() for _ in range(6)] for _ in range(60)])
    command = "fit", "t.csv", "-k", "auto"
    result = refpca_command(*command, "--json", "--figures", "f", files=files).json
    assert result["n_components"] == result["cross_validation"]["n_components"] == 0
    assert os.listdir("f") == ["cross_validation.svg"]
    assert "chose 0 components" in refpca_command(*command, "--save", "m.json", status=2).err
    assert not (working_directory / "m.json").exists()


@pytest.mark.parametrize(
    "command",
    [
        "fit -k auto",
        "fit -k 2 --pairwise",
        "fit -k 2 --impute-missing",
        "efa -k 2 --pairwise",
        "eof -k 2 --shape 10",
    ],
)
def test_the_jobs_change_no_output(refpca_command, command):
    arguments = *command.split(), "t.csv", "--bootstrap", 4, "--json", "--jobs"
    assert refpca_command(*arguments, 1, files=FILES).out == refpca_command(*arguments, 2).out


def test_eof_writes_the_intervals_of_its_loadings(refpca_command, working_directory):
    arguments = "eof t.csv --shape 10 -k 2 --bootstrap 4 --json --output out"
    loadings = refpca_command(*arguments.split(), files=FILES).json["bootstrap"]["loadings"]
    for key in "estimate", "low", "high":
        lines = (working_directory / f"out/loadings_{key}.csv").read_text().splitlines()
        assert [list(map(float, line.split(","))) for line in lines] == loadings[key]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit --bootstrap 9 --covariance", "--bootstrap needs all the rows"),
        ("fit --bootstrap 9 --resume m.json", "--resume does not give"),
        ("efa --bootstrap 9 --covariance -k 1", "--bootstrap needs all the rows"),
        ("fit -k auto --covariance", "-k auto needs all the rows"),
        ("fit -k auto --pairwise", "-k auto needs complete rows"),
        ("fit -k auto --impute-missing", "needs -k with a count"),
        ("fit -k auto --min-variance 1", "give one of them"),
        ("fit --bootstrap 0", "'0' is not an integer of at least 2"),
        ("fit --bootstrap 9 --jobs 0", "'0' is not an integer of at least 1"),
    ],
)
def test_an_impossible_combination_is_refused(refpca_command, command, message):
    assert message in refpca_command(*command.split(), "t.csv", files=FILES, status=2).err


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_terminal_shows_the_remaining_time_and_sigterm_ends_the_workers(working_directory):
    (working_directory / "t.csv").write_text(FILES["t.csv"])
    arguments = ["fit", "t.csv", "-k=2", "--bootstrap=30000", "--jobs=2", "--scores=s.csv"]
    environment = os.environ | {"PYTHONPATH": str(Path(refpca.__file__).parents[1])}
    controller, terminal = os.openpty()
    command = [sys.executable, "-m", "refpca", *arguments]
    with subprocess.Popen(command, stderr=terminal, env=environment) as process:
        try:
            shown = b""
            while b"s remaining" not in shown:
                assert process.poll() is None and select.select([controller], [], [], 30)[0]
                shown += os.read(controller, 1000)
            worker_ids = (
                Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            )
            process.terminate()
            assert process.wait(20) == 128 + signal.SIGTERM
        finally:
            process.kill()
            os.close(controller)
            os.close(terminal)
    assert [Path("/proc", worker_id).exists() for worker_id in worker_ids] == [False, False]
    assert os.listdir() == ["t.csv"]
