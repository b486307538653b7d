"""A line-oriented subprocess client with a timeout for each request."""

import os
import signal
import subprocess
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from io import BufferedReader
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Self, cast

# A reply may take REPLY_BASE_BYTES, plus REPLY_BYTES_PER_REQUEST_BYTE for each byte of the request.
REPLY_BASE_BYTES = 1 << 24
REPLY_BYTES_PER_REQUEST_BYTE = 32
STDERR_TAIL_BYTES = 3000  # Earlier standard error is discarded, however much of it there is.
MAX_ERROR_LINE_LENGTH = 200
EXIT_TIMEOUT = 1.0  # Seconds to wait for a process to exit, or for a thread to see that it has.


class ReplyTimeoutError(Exception):
    """The program wrote no reply within `timeout` seconds."""

    def __init__(self, timeout: float) -> None:
        super().__init__(f"timeout: no reply in {timeout:g} s (is the output flushed?)")
        self.timeout = timeout


class ProgramExitError(Exception):
    """The program closed its output without a reply.

    Attributes:
        exit_status: that of the process; -N if signal N ended it.
        error_line: the most informative line at the end of its standard error, or "".
    """

    def __init__(self, exit_status: int, error_line: str) -> None:
        message = f"crash: exit status {exit_status}"
        super().__init__(f"{message}: {error_line}" if error_line else message)
        self.exit_status = exit_status
        self.error_line = error_line


class SubprocessClient:
    """Sends requests to a command. Its process starts on demand, and ends with the `with` block.

    Args:
        command: the program and its arguments.
        timeout: the seconds to wait for each reply, including the start of the process.
    """

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self.command = command
        self.timeout = timeout
        self._child: _ChildProcess | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_process()

    def send_request(self, line: bytes) -> bytes:
        """Write `line`, and return the next line of output that is not blank.

        Raises:
            ReplyTimeoutError, ProgramExitError: the next request then starts a new process.
            OSError: if the command cannot be started.
        """
        is_first_request = self._child is None
        if self._child is None:
            self._child = _ChildProcess(self.command)
        child = self._child
        try:
            reply = child.send_line(line, self.timeout)
        except ReplyTimeoutError:
            self.stop_process()
            raise
        if reply:
            return reply
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(EXIT_TIMEOUT)
        self.stop_process()
        if child.process.returncode == 0 and not is_first_request:
            return self.send_request(line)  # The program answers one request in each run.
        raise ProgramExitError(child.process.returncode, child.find_error_line())

    def stop_process(self) -> None:
        """Kill the process and its descendants, if it is running."""
        if self._child is not None:
            self._child.kill_process_group()
            self._child = None


class _ChildProcess:
    """One run of the command. Threads serve its pipes, because each of them can block."""

    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        self._stdin = cast(IO[bytes], self.process.stdin)
        self._stdout = cast(IO[bytes], self.process.stdout)
        self._stderr_tail: deque[int] = deque(maxlen=STDERR_TAIL_BYTES)
        self._stderr_thread = Thread(target=self._read_stderr, daemon=True)
        self._stderr_thread.start()
        self._exchange_thread: Thread | None = None

    def send_line(self, request: bytes, timeout: float) -> bytes:
        """Return the reply, which is truncated at its size limit, and empty at end of file."""
        max_bytes = REPLY_BASE_BYTES + REPLY_BYTES_PER_REQUEST_BYTE * len(request)
        replies: SimpleQueue[bytes] = SimpleQueue()

        def write_and_read() -> None:
            with suppress(OSError):  # If the process has exited, the read reports end of file.
                self._stdin.write(request)
                self._stdin.flush()
            while (reply := self._stdout.readline(max_bytes)).isspace():
                pass
            replies.put(reply)

        thread = Thread(target=write_and_read, daemon=True)
        thread.start()
        self._exchange_thread = thread
        try:
            return replies.get(timeout=timeout)
        except Empty:
            raise ReplyTimeoutError(timeout) from None

    def _read_stderr(self) -> None:
        with cast(BufferedReader, self.process.stderr) as stderr:
            while chunk := stderr.read1():
                self._stderr_tail.extend(chunk[-STDERR_TAIL_BYTES:])

    def find_error_line(self) -> str:
        """Return the last line of standard error that names an error, or else its last line."""
        lines = bytes(self._stderr_tail).decode(errors="replace").strip().splitlines()
        candidates = [line for line in lines if "Error" in line or "ERROR" in line] or lines or [""]
        return candidates[-1].strip()[:MAX_ERROR_LINE_LENGTH]

    def kill_process_group(self) -> None:
        """Kill the process and its descendants, and close the pipes."""
        with suppress(OSError):  # The group may be empty already.
            if hasattr(os, "killpg"):
                os.killpg(self.process.pid, signal.SIGKILL)
            else:
                self.process.kill()
        self.process.wait()
        self._stderr_thread.join(EXIT_TIMEOUT)
        if self._exchange_thread is not None:
            self._exchange_thread.join(EXIT_TIMEOUT)
            if self._exchange_thread.is_alive():
                return  # A descendant outside the group holds a pipe, so close() would block.
        for pipe in self._stdin, self._stdout:
            with suppress(OSError):
                pipe.close()
