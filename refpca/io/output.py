"""A command's output files: all written whole, or none, and never over an input."""

__lazy_modules__ = ["csv", "fcntl", "refpca.io.atomic", "shutil", "typing"]

import csv
import os
import shutil
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from io import StringIO
from typing import TextIO

from .atomic import AtomicFile
from .tables.cells import is_number

if sys.platform != "win32":
    import fcntl

FORMULA_PREFIXES = ("=", "+", "-", "@")  # A spreadsheet evaluates a cell that starts with one.


class StandardStreamFile(AtomicFile):
    """Standard output or error. Reopening it by name would truncate a redirected file."""

    def __init__(self, path: str, descriptor: int, binary: bool) -> None:
        self.name = self.path = self.temporary_path = path
        self.is_pending, self.is_open = False, True
        if binary:
            self.file = open(descriptor, "wb", closefd=False)  # noqa: SIM115
        else:
            self.file = open(descriptor, "w", encoding="utf-8", closefd=False)  # noqa: SIM115


class OutputFiles(ExitStack):
    """A command's `AtomicFile`s. The `with` block discards them unless `commit_files` was called.

    Each method that takes a path raises ValueError if it is an input, is read-only or was given
    before, and OSError if it cannot be written.
    """

    def __init__(self) -> None:
        super().__init__()
        self._files: dict[str, AtomicFile] = {}  # By resolved path.
        self._input_stats: list[os.stat_result] = []
        self._obsolete_paths: list[str] = []

    def protect_inputs(self, *paths: str | None) -> None:
        """Let no output replace these files. The path - is standard input, and None is ignored."""
        self._input_stats += [os.stat(0 if path == "-" else path) for path in paths if path]

    def make_directory(self, path: str) -> None:
        """Create the directory if it does not exist. If it stays empty, it is removed again."""
        path = os.path.abspath(path)
        if not os.path.isdir(path):
            self.make_directory(os.path.dirname(path))
            os.mkdir(path)
            self.callback(_remove_empty_directory, path)

    def open_file(self, path: str, binary: bool = False) -> AtomicFile:
        """Return a file to write to. Open it early, so that an invalid path wastes no work."""
        resolved_path = os.path.realpath(path)
        if resolved_path in self._files:
            raise ValueError(f"{path} is named for two outputs")
        if os.path.isfile(path):
            if any(os.path.samestat(os.stat(path), stat) for stat in self._input_stats):
                raise ValueError(
                    f"{path} is an input, and would be overwritten: choose another name"
                )
            if not os.access(path, os.W_OK):
                raise ValueError(f"{path} is read-only")
        descriptor = _find_standard_stream(path)
        if descriptor:
            file: AtomicFile = StandardStreamFile(path, descriptor, binary)
        else:
            file = AtomicFile(path, binary)
        self.callback(file.discard_file)
        self._files[resolved_path] = file
        return file

    def write_file(self, path: str, content: str | bytes) -> None:
        """Write a whole file."""
        file = self.open_file(path, binary=isinstance(content, bytes))
        file.write(content)
        file.close_file()

    def remove_file(self, path: str) -> None:
        """Remove a file once every output is committed."""
        self._obsolete_paths.append(path)

    def write_table(self, path: str, rows: Iterable[Iterable[object]]) -> None:
        """Write a whole file as `write_csv` does."""
        file = self.open_file(path)
        write_csv(file, rows)
        file.close_file()

    def reserve_path(self, path: str) -> str:
        """Return the temporary path of an output, for a library that opens its files itself."""
        file = self.open_file(path, binary=True)
        if isinstance(file, StandardStreamFile):
            raise ValueError(f"{path} is a standard stream, but this format needs a file")
        file.close_file()
        return file.temporary_path

    def close_files(self) -> None:
        """Flush every file, so that a full disk shows before anything is printed or renamed."""
        for file in self._files.values():
            file.close_file()

    def lock_file(self, path: str) -> None:
        """Lock the file until the block ends. Raise ValueError if another command has it."""
        if sys.platform != "win32":
            descriptor = os.open(path, os.O_RDWR)
            self.callback(os.close, descriptor)
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if os.path.samestat(os.fstat(descriptor), os.stat(path)):  # Not yet replaced.
                    return
            raise ValueError(f"another command is updating {path}: retry when it has ended")

    def commit_files(self) -> None:
        """Rename every pending file, or restore every destination and raise the error."""
        pending_files = [file for file in self._files.values() if file.is_pending]
        backup_paths = []
        with ExitStack() as rollback:
            for file in pending_files:
                backup_path = file.temporary_path + "-backup"
                with ExitStack() as cleanup:
                    cleanup.callback(_remove_file, backup_path)
                    has_backup = _back_up_file(file.path, backup_path)
                    file.commit_file()
                    cleanup.pop_all()
                if has_backup:
                    backup_paths.append(backup_path)
                    rollback.callback(os.replace, backup_path, file.path)
                else:
                    rollback.callback(os.remove, file.path)
            rollback.pop_all()
        for path in backup_paths + self._obsolete_paths:
            _remove_file(path)


def write_csv(file: AtomicFile | TextIO, rows: Iterable[Iterable[object]]) -> None:
    """Write rows whose floats read back exactly, and whose text no spreadsheet evaluates."""
    csv.writer(file, lineterminator="\n").writerows(
        [escape_csv_formula(cell) if type(cell) is str else cell for cell in row] for row in rows
    )


def format_csv(rows: Iterable[Iterable[object]]) -> str:
    """Return the text that `write_csv` writes."""
    buffer = StringIO()
    write_csv(buffer, rows)
    return buffer.getvalue()


def escape_csv_formula(text: str) -> str:
    """Return the text with a leading apostrophe if a spreadsheet would evaluate it."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.lstrip().startswith(FORMULA_PREFIXES) and not is_number(text):
        return "'" + text
    return text


def _find_standard_stream(path: str) -> int | None:
    """Return the descriptor 1 or 2 if the path names its file. The path - is standard output."""
    if path == "-":
        return 1
    if os.path.exists(path):
        for descriptor in 1, 2:
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


def _back_up_file(path: str, backup_path: str) -> bool:
    """Preserve the file under `backup_path`, and return whether it exists."""
    if not os.path.isfile(path):
        return False
    try:
        os.link(path, backup_path)
    except OSError:  # FAT and some network file systems have no hard links.
        shutil.copy2(path, backup_path)
    return True


def _remove_file(path: str) -> None:
    with suppress(OSError):
        os.remove(path)


def _remove_empty_directory(path: str) -> None:
    if not os.listdir(path):
        os.rmdir(path)
