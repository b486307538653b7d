"""A status line for long computations, shown only if standard error is a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
lazy from threading import Event, Thread

from ..io.tables import TableReader
lazy from ..core.progress import progress_observer

INITIAL_DELAY_SECONDS = 1.0
REFRESH_SECONDS = 0.25


class StatusLine:
    """The elapsed time, and any reported `stage` or else the rows read from the `table`."""

    table: TableReader | None = None
    stage = ""

    @contextmanager
    def show_progress(self) -> Iterator[None]:
        """Keep the line up to date until the block ends."""
        self.table, self.stage = None, ""
        if not sys.stderr.isatty():
            yield
            return
        stop_event = Event()
        thread = Thread(target=self._update_line, args=[stop_event], daemon=True)
        thread.start()
        try:
            with progress_observer.set(lambda stage: setattr(self, "stage", stage)):
                yield
        finally:
            stop_event.set()
            thread.join()

    def _update_line(self, stop_event: Event) -> None:
        start_time = time.monotonic()
        line = ""
        while not stop_event.wait(REFRESH_SECONDS if line else INITIAL_DELAY_SECONDS):
            previous_length = len(line)
            line = f"working, {time.monotonic() - start_time:.0f} s"
            if self.stage:
                line += f", {self.stage}"
            elif self.table:
                line += f", {self.table.row_count:,} rows read"
            line = line.ljust(previous_length)
            print(line, end="\r", file=sys.stderr, flush=True)
        if line:
            print(" " * len(line), end="\r", file=sys.stderr, flush=True)


status_line = StatusLine()  # A process has one standard error, and so one status line.
