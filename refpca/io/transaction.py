"""Replacing several files together, with a rollback if any rename fails."""

__lazy_modules__ = ["fcntl", "shutil"]

import os
import shutil
import sys
from contextlib import ExitStack, suppress

from .atomic import AtomicFile

if sys.platform != "win32":
    import fcntl


class Transaction(ExitStack):
    """The pending `files` of a command. The end of the `with` block runs their cleanup."""

    def __init__(self) -> None:
        super().__init__()
        self.files: list[AtomicFile] = []

    def lock_file(self, path: str) -> None:
        """Lock the file until the transaction ends. Raise ValueError if another one has it."""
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
        pending_files = [file for file in self.files if file.is_pending]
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
        for backup_path in backup_paths:
            _remove_file(backup_path)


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
