import os
import re
import select
import signal
import subprocess
import sys
import tracemalloc
from contextlib import contextmanager
from pathlib import Path

import pytest

from refpca.oracle.conformance.case import ProgramError
from refpca.oracle.conformance.subprocess_client import REPLY_BASE_BYTES, SubprocessClient

ROOT = Path(__file__).parents[3]
JAVA_TRACE = 'Exception in thread "main" java.lang.IllegalStateException: no convergence\n'


@contextmanager
def start_client(script):
    """Yield a function that sends a request to the script."""
    client = SubprocessClient([sys.executable, "-c", "import json, os, sys, time\n" + script])
    try:
        yield lambda request, timeout=30: client.request_reply(request, timeout)
    finally:
        client.stop_process()


def test_one_process_answers_successive_requests_and_blank_lines_are_ignored():
    script = "for _ in sys.stdin: print('\\n \\n', json.dumps({'id': os.getpid()}), flush=True)"
    with start_client(script) as send_request:
        process_id = send_request({})["id"]
        assert send_request({})["id"] == process_id
    with pytest.raises(ProcessLookupError):
        os.kill(process_id, 0)


def test_a_program_that_answers_one_request_is_restarted():
    with start_client("print(input().upper())") as send_request:
        assert [send_request({key: 1}) for key in "ab"] == [{"A": 1}, {"B": 1}]


@pytest.mark.parametrize(
    ("script", "exit_status", "error_line"),
    [
        ("pass", 0, ""),
        ("sys.exit('no input file')", 1, "no input file"),
        ("sys.exit('TypeError: x\\n  at main\\nNode.js v26')", 1, "TypeError: x"),
        (
            f"sys.exit({JAVA_TRACE!r} + '\\tat Svd.onError(Svd.java:9)\\n' * 1024)",
            1,
            JAVA_TRACE[:-1],
        ),
        ("sys.exit('panicked at a.rs:2:\\nno pivot\\nnote: x')", 1, "panicked at a.rs:2: no pivot"),
        ("os.kill(os.getpid(), 15)", -15, ""),
    ],
)
def test_an_exit_without_a_reply_raises_with_status_and_message(script, exit_status, error_line):
    with start_client(script) as send_request, pytest.raises(ProgramError) as raised:
        send_request({})
    assert str(raised.value) == f"crash: exit status {exit_status}: {error_line}".removesuffix(": ")


def test_a_message_on_standard_output_is_reported_whole():
    lines = " ** On entry to DLASCL parameter number  4 had an illegal value", "Note: IEEE_INVALID"
    script = f"for _ in sys.stdin: print(*{lines}, '{{}}', sep='\\n', flush=True)"
    with start_client(script) as send_request:
        for _ in range(2):  # The reply that follows the message is not taken for the next one.
            with pytest.raises(
                ProgramError, match=r"DLASCL .* an illegal value Note: IEEE_INVALID'"
            ):
                send_request({})


def test_the_timeout_covers_a_request_that_is_never_read():
    with (
        start_client("time.sleep(60)") as send_request,
        pytest.raises(ProgramError, match="timeout"),
    ):
        send_request({"padding": "x" * 1_000_000}, timeout=0.2)


def test_a_flood_of_standard_error_is_stored_neither_in_a_file_nor_in_memory():
    script = """
for _ in range(200): sys.stderr.write("x" * 999_999 + "\\n")
sys.exit(f"{os.fstat(2).st_size < 1_000_000}")"""
    tracemalloc.start()
    try:
        with start_client(script) as send_request, pytest.raises(ProgramError) as raised:
            send_request({})
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert str(raised.value) == "crash: exit status 1: True"
    assert peak_bytes < 5_000_000


def test_an_endless_reply_is_truncated():
    script = """
sys.stdout.write("{")
while True: sys.stdout.write(" " * 100_000)"""
    with start_client(script) as send_request, pytest.raises(ProgramError) as raised:
        send_request({})
    length = int(re.search(r"\(char (\d+)\)", str(raised.value))[1])  # Where the JSON ends.
    assert REPLY_BASE_BYTES <= length < 2 * REPLY_BASE_BYTES


@pytest.mark.parametrize("subcommand", ["conform", "fuzz"])
def test_sigterm_leaves_no_descendant_and_no_file(subcommand, tmp_path):
    # The child and the grandchild hold the FIFO open, so it reaches end of file when both exit.
    os.mkfifo(tmp_path / "fifo")
    program = (
        "sh",
        "-c",
        "exec 3>fifo; read request; sleep 20 & echo ready >&3; wait; echo late >&3",
    )
    options = ["--timeout", "60", "--save-failures", "failures"]
    if subcommand == "conform":
        options += ["--junit", "scorecard.xml"]
    command = [sys.executable, "-m", "refpca", subcommand, *options, "--", *program]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    with (
        subprocess.Popen(command, cwd=tmp_path, env=environment) as process,
        open(tmp_path / "fifo") as fifo,
    ):
        assert fifo.readline() == "ready\n"
        process.send_signal(signal.SIGTERM)
        process.wait(10)
        assert select.select([fifo], [], [], 10)[0] and fifo.read() == ""
    assert os.listdir(tmp_path) == ["fifo"]
