import math
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

import refpca
from refpca.core import workers
from refpca.core.progress import progress_observer
from refpca.core.workers import run_tasks

TASK_MODULE = """
import os, time

def get_process_id(seconds, index):
    time.sleep(seconds)
    return os.getpid()

def record_process_id(index):
    open(f"{os.getpid()}.pid", "w").close()
    time.sleep(60)

def raise_from_index_3(index):
    if index >= 3:
        time.sleep(0.2 if index == 3 else 0)
        raise ValueError(index)
"""


@pytest.fixture
def tasks(working_directory, monkeypatch):
    (working_directory / "worker_tasks.py").write_text(TASK_MODULE)
    monkeypatch.syspath_prepend(working_directory)
    yield __import__("worker_tasks")
    del sys.modules["worker_tasks"]


def wait_until(condition, timeout=20):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except FileNotFoundError, ProcessLookupError:
        return False


@pytest.mark.parametrize("n_jobs", [1, 3, None])
@pytest.mark.parametrize("task_count", [0, 1, 700])
def test_results_are_in_order_of_index(task_count, n_jobs):
    assert run_tasks(math.sqrt, task_count, n_jobs, "") == list(map(math.sqrt, range(task_count)))


def test_workers_start_only_for_long_work(tasks, monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    monkeypatch.setattr(workers, "MIN_PARALLEL_SECONDS", 0.3)
    assert run_tasks(partial(tasks.get_process_id, 0), 5, None, "") == [os.getpid()] * 5
    process_ids = run_tasks(partial(tasks.get_process_id, 0.1), 6, None, "")
    assert process_ids[0] == os.getpid()
    assert os.getpid() not in process_ids[1:]


def test_the_error_of_the_lowest_index_is_raised(tasks):
    with pytest.raises(ValueError, match=r"^3$"):
        run_tasks(tasks.raise_from_index_3, 6, 2, "")


def test_a_worker_that_exits_raises_child_process_error():
    with pytest.raises(ChildProcessError, match="ended with status 0"):
        run_tasks(os._exit, 2, 2, "")


@pytest.mark.parametrize("n_jobs", [0, -1, 1.5, 5000])
def test_invalid_job_count_raises_parameter_error(n_jobs):
    with pytest.raises(refpca.ParameterError, match="n_jobs"):
        run_tasks(float, 2, n_jobs, "")


def test_progress_gives_the_remaining_time(monkeypatch):
    clock, messages = [0], []
    monkeypatch.setattr(workers, "monotonic", lambda: clock[0])

    def advance_clock(index):
        clock[0] += 10

    with progress_observer.set(messages.append):
        run_tasks(advance_clock, 3, 1, "fold")
    assert messages == [f"fold {i} of 3, {30 - 10 * i} s remaining" for i in (1, 2, 3)] + [""]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGINT", "SIGKILL"])
def test_no_worker_outlives_its_parent(tasks, working_directory, signal_name):
    script = working_directory / "unguarded.py"
    script.write_text(
        "import signal, worker_tasks\nfrom refpca.core.workers import run_tasks\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "run_tasks(worker_tasks.record_process_id, 4, 2, '')"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(refpca.__file__).parents[1])}
    with subprocess.Popen([sys.executable, script], env=environment) as parent:
        try:
            wait_until(lambda: len(list(working_directory.glob("*.pid"))) == 2)
            process_ids = [path.stem for path in working_directory.glob("*.pid")]
            assert all(map(is_running, process_ids))
            parent.send_signal(getattr(signal, signal_name))
            parent.wait(20)
        finally:
            parent.kill()
    wait_until(lambda: not any(map(is_running, process_ids)))
