"""A line-oriented subprocess client with a timeout for each request."""

import json
import os
import re
import signal
import subprocess
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Thread
from typing import IO, cast

from ..tasks.task import Reply, Request, parse_json_object
from .case import FailureKind, ProgramError

# A reply may take REPLY_BASE_BYTES, plus REPLY_BYTES_PER_REQUEST_BYTE for each byte of the request.
REPLY_BASE_BYTES = 1 << 24
REPLY_BYTES_PER_REQUEST_BYTE = 32
# Earlier lines of standard error are discarded, however many there are, and longer ones are split.
STDERR_TAIL_LINES = 50
MAX_MESSAGE_BYTES = 2000
EXIT_TIMEOUT = 1.0  # Seconds to wait for a process to exit, or for a thread to see that it has.
STACK_FRAME = re.compile(rb"\s+(at |\.\.\. \d+ )")  # Of Java, JavaScript or .NET.
ERROR_LINE = re.compile(r"(?!\s).*(error|exception|panic)", re.IGNORECASE)


class SubprocessClient:
    """Sends requests to a `command`, a program with its arguments. Its process starts on demand."""

    def __init__(self, command: Sequence[str]) -> None:
        self.command = command
        self._child: _ChildProcess | None = None
        self._has_replied = False

    def request_reply(self, request: Request, timeout: float) -> Reply:
        """Return the reply. `timeout` is in seconds, and includes the start of the process.

        Raises:
            ProgramError: the next request then starts a new process.
            OSError: if the command cannot be started.
        """
        is_first_request = self._child is None
        child = self._child = self._child or _ChildProcess(self.command)
        line = child.send_line(json.dumps(request).encode() + b"\n", timeout)
        if line is None:
            self.stop_process()
            hint = "" if self._has_replied else " (is the output flushed?)"
            raise ProgramError(FailureKind.TIMEOUT, f"timeout: no reply in {timeout:g} s{hint}")
        if not line:
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(EXIT_TIMEOUT)
            self.stop_process()
            if child.process.returncode == 0 and not is_first_request:
                return self.request_reply(request, timeout)  # It answers one request in each run.
            details = f"exit status {child.process.returncode}", child.find_error_line()
            raise ProgramError(FailureKind.CRASH, ": ".join(["crash", *filter(None, details)]))

        self._has_replied = True
        try:
            return parse_json_object(line)
        except ValueError as error:
            if line.lstrip().startswith((b"{", b"[")):
                message = f"malformed reply, {error}: {line[:80]!r}"
            else:  # A library's message, such as that of LAPACK's error handler.
                text = child.read_message(line)
                message = f"malformed reply: the program printed {text!r} to standard output"
        self.stop_process()  # The real reply may follow, and would be read as the next one.
        raise ProgramError(FailureKind.MALFORMED, message)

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
        self._stderr_tail: deque[bytes] = deque(maxlen=STDERR_TAIL_LINES)
        self._stderr_thread = Thread(target=self._read_stderr, daemon=True)
        self._stderr_thread.start()
        self._exchange_thread: Thread | None = None

    def _run_exchange(self, function: Callable[[], None], timeout: float) -> None:
        self._exchange_thread = Thread(target=function, daemon=True)
        self._exchange_thread.start()
        self._exchange_thread.join(timeout)

    def send_line(self, request: bytes, timeout: float) -> bytes | None:
        """Return the next non-blank line, cut at its size limit; b"" at EOF; None on timeout."""
        max_bytes = REPLY_BASE_BYTES + REPLY_BYTES_PER_REQUEST_BYTE * len(request)
        replies: list[bytes] = []

        def write_and_read() -> None:
            with suppress(OSError):  # If the process has exited, the read reports end of file.
                self._stdin.write(request)
                self._stdin.flush()
            while (reply := self._stdout.readline(max_bytes)).isspace():
                pass
            replies.append(reply)

        if self._exchange_thread is not None:
            self._stderr_tail.clear()  # What an earlier request logged does not explain this one.
        self._run_exchange(write_and_read, timeout)
        return replies[0] if replies else None

    def read_message(self, first_line: bytes) -> str:
        """Return `first_line` and the text after it, up to a reply or the end of the output."""
        lines = [first_line]

        def read_lines() -> None:
            with suppress(OSError):
                self._stdin.close()  # The program then exits, which flushes its buffers.
            while sum(map(len, lines)) < MAX_MESSAGE_BYTES:
                line = self._stdout.readline(MAX_MESSAGE_BYTES)
                if not line or line.startswith(b"{"):
                    break
                lines.append(line)

        self._run_exchange(read_lines, EXIT_TIMEOUT)
        return " ".join(b"".join(lines)[:MAX_MESSAGE_BYTES].decode(errors="replace").split())

    def _read_stderr(self) -> None:
        with cast(IO[bytes], self.process.stderr) as stderr:
            while line := stderr.readline(MAX_MESSAGE_BYTES):
                if not (line.isspace() or STACK_FRAME.match(line)):
                    self._stderr_tail.append(line)

    def find_error_line(self) -> str:
        """Return the last unindented line of standard error that names an error, or the last."""
        lines = [line.decode(errors="replace").rstrip() for line in self._stderr_tail.copy()]
        indices = [index for index, line in enumerate(lines) if ERROR_LINE.match(line)]
        start = indices[-1] if indices else -1
        selected = lines[start:]
        # OpenCV and Rust, for example, end the line with a colon, and give the reason on the next.
        line_count = 2 if selected and selected[0].endswith(":") else 1
        return " ".join(line.strip() for line in selected[:line_count])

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
