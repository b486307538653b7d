"""A command writes all of its files or none, and its scores line up with its input."""

import csv
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from refpca import PCA, plots
from refpca.io.atomic import AtomicFile
from refpca.io.output import OutputFiles

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /dev/full")
FILES = {"t.csv": "x,y,z\n1,2,2\n,5,1\n3,1,4\n8,9,7\n4,6,3\n2,2,0\n"}
FIT = ["fit", "t.csv", "--scores", "s.csv", "--save", "m.json"]


def run_process(*arguments, stdout):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-m", "refpca", *arguments]
    return subprocess.run(command, env=environment, stdout=stdout, timeout=30).returncode


def read_directory():
    return {path.name: path.read_text() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "command",
    [
        "fit t.csv",
        "fit t.csv --pairwise",
        "fit t.csv --resume c",
        "efa t.csv -k 1",
        "transform m t.csv",
    ],
)
def test_an_incomplete_sample_has_blank_scores(refpca_command, command):
    refpca_command("fit", "t.csv", "--save", "m", "--save-moments", "c", files=FILES)
    refpca_command(*command.split(), "--scores", "s.csv")
    _, *rows = csv.reader(Path("s.csv").read_text().splitlines())
    assert [any(row) for row in rows] == [True, False, True, True, True, True]


def test_an_incomplete_mixture_has_blank_coefficients(refpca_command):
    refpca_command("factors", "t.csv", "-k", 2, "--output", "out", files=FILES)
    _, *rows = csv.reader(Path("out/coefficients.csv").read_text().splitlines())
    assert [any(row) for row in rows] == [True, False, True, True, True, True]


def test_a_monitor_counts_incomplete_samples_in_its_names(refpca_command):
    files = FILES | {"new.csv": "x,y,z\n1,2,2\n,5,1\n90,-70,4\n"}
    refpca_command("fit", "t.csv", "-k", 1, "--save", "m", files=files)
    refpca_command("transform", "m", "new.csv", "--report", "r.html")
    page = Path("r.html").read_text()
    assert "T² of sample 3" in page and "line 4" not in page


def test_a_failed_rename_restores_every_file(refpca_command, monkeypatch):
    commit_file = AtomicFile.commit_file

    def fail_last_rename(file):
        if file.name == "c.json":
            raise PermissionError(13, "Permission denied", file.name)
        commit_file(file)

    monkeypatch.setattr(AtomicFile, "commit_file", fail_last_rename)
    files = FILES | {"s.csv": "old", "c.json": "old"}
    refpca_command(*FIT, "--save-moments", "c.json", files=files, status=2)
    assert read_directory() == files


@pytest.mark.parametrize("name", ["SIGHUP", "SIGINT", "SIGTERM"])
@pytest.mark.parametrize("method", ["close_file", "commit_file"])
def test_a_signal_gives_all_files_or_none(refpca_command, monkeypatch, request, name, method):
    number, original = signal.Signals[name], getattr(AtomicFile, method)
    previous_handler = signal.signal(number, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(number, previous_handler))

    def send_signal(file):
        original(file)
        signal.raise_signal(number)

    monkeypatch.setattr(AtomicFile, method, send_signal)
    is_committed = method == "commit_file"
    refpca_command(*FIT, files=FILES, status=0 if is_committed else 128 + number)
    assert set(os.listdir()) == ({"t.csv", "s.csv", "m.json"} if is_committed else {"t.csv"})


def test_a_checkpoint_is_unchanged_by_a_full_device_or_a_second_command(refpca_command):
    refpca_command("fit", "t.csv", "--save-moments", "c", files=FILES)
    expected = read_directory()
    arguments = ["fit", "t.csv", "--resume", "c", "--save-moments", "c"]
    with open("/dev/full", "w") as device:
        assert run_process(*arguments, stdout=device) == 2
    with OutputFiles() as outputs:
        outputs.lock_file("c")
        assert "another command" in refpca_command(*arguments, status=2).err
    assert read_directory() == expected


@pytest.mark.parametrize(
    "command",
    ["fit t.csv --scores /dev/stdout --save new", "transform m t.csv --report new"],
)
def test_a_closed_pipe_that_prevents_a_file_is_an_error(refpca_command, command):
    refpca_command("fit", "t.csv", "-k", 1, "--save", "m", files=FILES)
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert run_process(*command.split(), stdout=pipe) == 2
    assert set(os.listdir()) == {"t.csv", "m"}


@pytest.mark.parametrize("path", ["-", "/dev/stdout"])
def test_standard_output_is_appended_to(refpca_command, path):
    refpca_command(*FIT, files=FILES | {"log": "old\n"})
    with open("log", "a") as log:
        assert run_process("fit", "t.csv", "--scores", path, stdout=log) == 0
    assert Path("log").read_text().startswith("old\n" + Path("s.csv").read_text())


def test_scores_and_json_cannot_share_standard_output(refpca_command):
    run = refpca_command("fit", "t.csv", "--scores", "-", "--json", files=FILES, status=2)
    assert "cannot share" in run.err


def test_a_figure_refuses_the_extension_of_another_format(working_directory):
    with pytest.raises(ValueError, match="SVG"):
        plots.scree(PCA().fit([[1, 2], [2, 1], [4, 4]])).save("figure.pdf")
    assert not os.listdir()
