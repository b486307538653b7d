"""Saved cases: the files of `refpca cases`, `--save-failures` and `--replay`."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..core.errors import DataError
from ..core.types import JSONValue
from ..io.output import OutputFiles
from ..oracle.conformance.case import Case, Outcome, parse_request
from ..oracle.conformance.result import encode_evidence
from ..oracle.tasks.task import Reply, parse_json_object
from .results import format_json

# The keys of a saved case that are not sent to a program.
EVIDENCE_KEYS = ("answer", "reply", "errors", "saved_by")


def get_case_path(directory: str, case: Case) -> str:
    """Return the path of a case's file."""
    return os.path.join(directory, f"{case.task.name}-{case.name}.json")


def write_case(outputs: OutputFiles, directory: str, case: Case, **extra_keys: JSONValue) -> str:
    """Write a case as one line, which is itself a request. Return the path."""
    path = get_case_path(directory, case)
    content = case.request | {"probes": case.probes} | extra_keys
    outputs.write_file(path, format_json(content) + "\n")
    return path


def read_case(path: str, task: str | None = None) -> Case:
    """Read what `write_case` wrote, or any request.

    Raises:
        DataError: if the file is not a valid request, or `task` is given and is not its task.
    """
    try:
        request = parse_json_object(Path(path).read_bytes())
        for key in EVIDENCE_KEYS:
            request.pop(key, None)
        probes = str(request.pop("probes", "a saved input"))
        name = Path(path).stem.removeprefix(f"{request.get('task')}-")
        case = parse_request(request, name, probes)
    except ValueError as error:
        raise DataError(path, str(error))
    if task not in (None, case.task.name):
        raise DataError(path, f"this case is for the task {case.task.name}, not {task}")
    return case


def read_cases(paths: Iterable[str], task: str | None) -> dict[str, Case]:
    """Return the cases in files and directories, by path. `task` filters a directory's."""
    cases: dict[str, Case] = {}
    for path in paths:
        if os.path.isdir(path):
            found = {str(file): read_case(str(file)) for file in sorted(Path(path).glob("*.json"))}
            cases |= {file: case for file, case in found.items() if task in (None, case.task.name)}
        else:
            cases[str(Path(path))] = read_case(path, task)
    return cases


def read_saved_by(path: str | Path) -> str | None:
    """Return the run that saved a failure at `path`; None for any other file, or a renamed one."""
    with suppress(ValueError, OSError):
        content = parse_json_object(Path(path).read_bytes())
        if Path(path).name == f"{content.get('task')}-{content.get('case')}.json":
            saved_by: str | None = content.get("saved_by")
            return saved_by
    return None


class FailureDirectory:
    """The directory of `--save-failures`.

    Args:
        run_name: the options that identify the run. None for a replay, which keeps each file's.
    """

    def __init__(self, outputs: OutputFiles, path: str, run_name: str | None) -> None:
        outputs.make_directory(path)
        self._outputs = outputs
        self._path = path
        self._run_name = run_name
        self._written_paths: set[Path] = set()

    def write_failure(self, failure: Outcome, answer: Reply | None) -> str:
        """Write the request, the reply, the true answer and the errors. Return the path."""
        saved_by = self._run_name or read_saved_by(get_case_path(self._path, failure.case))
        evidence = encode_evidence(failure, answer) | {"saved_by": saved_by or "--replay"}
        path = write_case(self._outputs, self._path, failure.case, **evidence)
        self._written_paths.add(Path(path))
        return path

    def remove_stale_files(self, passed_paths: Iterable[str]) -> None:
        """Remove what the same run saved earlier, and saved failures that passed their replay."""
        passed = {Path(path).resolve() for path in passed_paths}
        for path in set(Path(self._path).glob("*.json")) - self._written_paths:
            saved_by = read_saved_by(path)
            if saved_by is not None and (saved_by == self._run_name or path.resolve() in passed):
                self._outputs.remove_file(str(path))
