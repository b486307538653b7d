"""A command's output files: all written whole, or none, and never over an input."""

__lazy_modules__ = ["csv", "refpca.io.atomic", "typing"]

import csv
import os
from collections.abc import Iterable
from io import StringIO
from typing import TextIO

from .atomic import AtomicFile
from .tables.cells import is_number
from .transaction import Transaction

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


class OutputFiles(Transaction):
    """A command's `AtomicFile`s. The `with` block discards them unless `commit_files` was called.

    Each method that takes a path raises ValueError if it is an input, is read-only or was given
    before, and OSError if it cannot be written.
    """

    def __init__(self) -> None:
        super().__init__()
        self._input_stats: list[os.stat_result] = []
        self._resolved_paths: set[str] = set()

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
        if resolved_path in self._resolved_paths:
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
        self.files.append(file)
        self._resolved_paths.add(resolved_path)
        return file

    def write_file(self, path: str, content: str | bytes) -> None:
        """Write a whole file."""
        file = self.open_file(path, binary=isinstance(content, bytes))
        file.write(content)
        file.close_file()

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
        for file in self.files:
            file.close_file()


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


def _remove_empty_directory(path: str) -> None:
    if not os.listdir(path):
        os.rmdir(path)
