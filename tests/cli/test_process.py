"""The command as a process: pipes, signals, terminals and resource limits."""

import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from refpca.cli import COMMANDS

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")
PIPES = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
TIMEOUT_SECONDS = 30


def start_command(*arguments, **options):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-m", "refpca", *arguments]
    return subprocess.Popen(command, env=environment, bufsize=0, **PIPES | options)


def read_until(descriptor, expected):
    data = b""
    while expected not in data:
        assert select.select([descriptor], [], [], TIMEOUT_SECONDS)[0], data
        chunk = os.read(descriptor, 4096)
        assert chunk, data
        data += chunk
    return data


def test_standard_input_is_read_once_even_for_scores(working_directory):
    process = start_command("fit", "-", "--json", "--scores", "s.csv")
    output, errors = process.communicate(b"1\n2\n6\n")
    assert (json.loads(output)["explained_variance"], errors) == ([7], b"")
    assert (working_directory / "s.csv").read_text().split() == ["PC1", "-2.0", "-1.0", "3.0"]


def test_a_closed_pipe_is_no_error():
    with start_command("lectures") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_progress_is_shown_and_a_signal_leaves_no_file(working_directory, signal_number):
    controller, terminal = os.openpty()

    def restore_interrupts():  # A shell starts its background jobs with SIGINT ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)

    arguments = ["fit", "-", "--scores", "s.csv"]
    with start_command(*arguments, stderr=terminal, preexec_fn=restore_interrupts) as process:
        process.stdin.write(b"1,2\n3,5\n" * 1536)
        read_until(controller, b"3,072 rows read")
        assert len(os.listdir()) == 1
        process.send_signal(signal_number)
        assert process.wait(TIMEOUT_SECONDS) == 128 + signal_number
    assert b"Traceback" not in read_until(controller, b"refpca: ")
    assert not os.listdir()


@pytest.mark.parametrize(
    ("preamble", "template"),
    [
        ("", "{},{}\n"),
        ("x,y\n", "{},{}\n"),
        ("Motor 7 of hall B\n# started\ntime;Y;X\r\n", "12:00;{1},0;{0}\r\n"),
    ],
)
def test_a_monitor_answers_each_row_before_the_next_is_sent(refpca_command, preamble, template):
    levels = [13 * index % 30 for index in range(30)]  # A ramp would be correlated in time.
    files = {"t.csv": "x,y\n" + "".join(f"{i},{2 * i + i % 2}\n" for i in levels)}
    refpca_command("fit", "t.csv", "-k", 1, "--save", "m", files=files)
    with start_command("transform", "m", "-", "--false-alarm-rate", "0.01") as process:
        process.stdin.write(preamble.encode())
        for x, y, expected in [(5, 10, b",0,"), (5, 30, b",1,x\n"), (9, 19, b",0,")]:
            process.stdin.write(template.format(x, y).encode())
            read_until(process.stdout.fileno(), expected)
        process.stdin.close()
        assert process.wait(TIMEOUT_SECONDS) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
@pytest.mark.parametrize(("cell", "size"), [(b"1,", 90), (b"1,", 40), (b"1 ", 40)])
def test_a_huge_line_is_refused_within_four_seconds_and_a_gigabyte(working_directory, cell, size):
    import resource

    def limit_resources():
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
        resource.setrlimit(resource.RLIMIT_CPU, (4, 4))

    path = working_directory / "line.csv"
    path.write_bytes(cell * (size * 10**6 // len(cell)))
    process = start_command("fit", path.name, preexec_fn=limit_resources)
    _, errors = process.communicate()
    path.unlink()
    assert process.returncode == 2
    assert b"line 1: " in errors and b"limit" in errors


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(refpca_command, command):
    assert COMMANDS[command] in " ".join(refpca_command(command, "--help").out.split())
