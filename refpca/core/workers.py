"""Running independent tasks in worker processes. This module needs CPython.

A task is a function of its index alone, and results are returned in order of index. So they have
the same bits for any number of processes. A task that needs random numbers seeds them by its index.

A worker is a new interpreter that exchanges pickles over its standard streams. Unlike one of
`multiprocessing`, it does not import the caller's script, and it exits when its input closes,
which happens even if the parent is killed.
"""

__lazy_modules__ = ["concurrent.futures", "pickle", "queue", "subprocess", "threading"]

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import batched
from queue import SimpleQueue
from threading import Thread
from time import monotonic
from typing import IO, Any, cast

from .parameters import validate_integer
from .progress import report_progress

MAX_JOBS = 1024
SAMPLING_SECONDS = 0.05  # Tasks are timed for this long before the remaining time is predicted.
MIN_PARALLEL_SECONDS = 0.8  # Starting the workers takes about 0.2 s.
BATCHES_PER_JOB = 50  # Enough to balance the load and to update the progress.
WORKER_CODE = (
    f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve_tasks as f; f()"
)


def validate_job_count(n_jobs: object) -> int | None:
    """Accept a number of processes, or None."""
    return None if n_jobs is None else validate_integer("n_jobs", n_jobs, 1, MAX_JOBS)


def run_tasks[T](
    function: Callable[[int], T], task_count: int, n_jobs: int | None, stage: str
) -> list[T]:
    """Return [function(0), ..., function(task_count - 1)], or raise the first of their errors.

    Args:
        function: picklable and importable, such as a `partial` of a module's function.
        n_jobs: the number of processes. 1 starts none, and None uses every core if that pays.
        stage: what `report_progress` calls the tasks.

    >>> run_tasks(float, 3, 2, "conversion")
    [0.0, 1.0, 2.0]
    """
    results: list[T] = []
    start_time = monotonic()
    with closing(_generate_results(function, task_count, validate_job_count(n_jobs))) as stream:
        for result in stream:
            results.append(result)
            seconds = (monotonic() - start_time) * (task_count / len(results) - 1)
            report_progress(f"{stage} {len(results)} of {task_count}, {seconds:.0f} s remaining")
    report_progress("")
    return results


def _generate_results[T](
    function: Callable[[int], T], task_count: int, n_jobs: int | None
) -> Generator[T]:
    """Run tasks in this process, up to the index from which workers are to run them."""
    job_count = n_jobs or os.process_cpu_count() or 1
    start_time = monotonic()
    for index in range(task_count):
        elapsed = monotonic() - start_time
        remaining_count = task_count - index
        is_long = elapsed > SAMPLING_SECONDS and (
            elapsed * remaining_count > MIN_PARALLEL_SECONDS * index
        )
        if min(job_count, remaining_count) > 1 and (n_jobs or is_long):
            yield from _run_in_workers(function, range(index, task_count), job_count)
            return
        yield function(index)


def _run_in_workers[T](
    function: Callable[[int], T], indices: range, job_count: int
) -> Generator[T]:
    """Give each batch of indices to an idle worker. A thread waits for each busy one."""
    job_count = min(job_count, len(indices))
    pickled_function = pickle.dumps(function)
    idle_workers: SimpleQueue[Worker] = SimpleQueue()

    def run_batch(batch: tuple[int, ...]) -> list[T]:
        worker = idle_workers.get()
        try:
            return worker.run_batch(batch)
        finally:
            idle_workers.put(worker)

    with ExitStack() as stack:
        threads = ThreadPoolExecutor(job_count)
        stack.callback(threads.shutdown, cancel_futures=True)  # After the workers are killed.
        for _ in range(job_count):
            idle_workers.put(stack.enter_context(closing(Worker(pickled_function))))
        batch_size = max(len(indices) // (BATCHES_PER_JOB * job_count), 1)
        for results in threads.map(run_batch, batched(indices, batch_size, strict=False)):
            yield from results


class Worker:
    """The parent's handle of a process that runs `serve_tasks`."""

    def __init__(self, pickled_function: bytes) -> None:
        self._unsent_prefix = pickled_function
        self._process = subprocess.Popen(
            [sys.executable, "-c", WORKER_CODE, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Only the parent receives a terminal's Ctrl-C.
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)

    def run_batch(self, indices: tuple[int, ...]) -> list[Any]:
        """Return the results of these tasks, or raise the first of their errors."""
        try:
            self._requests.write(self._unsent_prefix + pickle.dumps(indices))
            self._requests.flush()
            self._unsent_prefix = b""
            reply: list[Any] | Exception = pickle.load(self._replies)
        except BrokenPipeError, EOFError, pickle.UnpicklingError:
            raise ChildProcessError(f"a worker process ended with status {self._process.wait()}")
        if isinstance(reply, Exception):
            raise reply
        return reply

    def close(self) -> None:
        """Kill the process, and wait for it."""
        self._process.kill()
        self._process.wait()
        self._replies.close()
        with suppress(BrokenPipeError):  # A request may be left in the buffer.
            self._requests.close()


def serve_tasks() -> None:
    """Read a function and then batches of indices from standard input, and answer each batch."""
    batches: SimpleQueue[tuple[int, ...]] = SimpleQueue()

    def read_batches() -> None:
        try:
            while True:
                batches.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # The parent has ended, so no task needs to finish.

    try:
        function = pickle.load(sys.stdin.buffer)
    except EOFError, pickle.UnpicklingError:
        return
    Thread(target=read_batches, daemon=True).start()
    while True:
        try:
            reply = pickle.dumps(list(map(function, batches.get())))
        except Exception as error:
            reply = pickle.dumps(error)
        sys.stdout.buffer.write(reply)
        sys.stdout.buffer.flush()
