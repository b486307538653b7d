"""A status line for long computations, shown only if standard error is a terminal."""

__lazy_modules__ = ["refpca.core.progress", "threading"]

import sys
import time
from collections.abc import Callable
from threading import Event, Thread

from ..core.progress import progress_observer

INITIAL_DELAY_SECONDS = 1.0
REFRESH_SECONDS = 0.25


class StatusLine:
    """Inside a `with` block, shows the elapsed time and any reported progress, or the rows read."""

    def __init__(self) -> None:
        self._get_row_count: Callable[[], int] | None = None
        self._stage = ""
        self._thread: Thread | None = None

    def track_rows(self, get_row_count: Callable[[], int]) -> None:
        """Show this count until the block ends."""
        self._get_row_count = get_row_count

    def show_stage(self, stage: str) -> None:
        """Show the stage of a computation, in place of the number of rows."""
        self._stage = stage

    def __enter__(self) -> None:
        if sys.stderr.isatty():
            self._observer_token = progress_observer.set(self.show_stage)
            self._stop_event = Event()
            self._thread = Thread(target=self._update_line, daemon=True)
            self._thread.start()

    def __exit__(self, *details: object) -> None:
        if self._thread:
            self._stop_event.set()
            self._thread.join()
            progress_observer.reset(self._observer_token)
        self._thread = None
        self._get_row_count = None
        self._stage = ""

    def _update_line(self) -> None:
        start_time = time.monotonic()
        line = ""
        while not self._stop_event.wait(REFRESH_SECONDS if line else INITIAL_DELAY_SECONDS):
            previous_length = len(line)
            line = f"working, {time.monotonic() - start_time:.0f} s"
            if self._stage:
                line += f", {self._stage}"
            elif self._get_row_count:
                line += f", {self._get_row_count():,} rows read"
            line = line.ljust(previous_length)
            print(line, end="\r", file=sys.stderr, flush=True)
        if line:
            print(" " * len(line), end="\r", file=sys.stderr, flush=True)


status_line = StatusLine()  # A process has one standard error, and so one status line.
