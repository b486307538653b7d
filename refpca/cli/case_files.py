"""Saved cases: the files of `refpca cases`, `--save-failures` and `--replay`."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..core.errors import DataError
from ..core.types import JSONValue
from ..io.output import OutputFiles
from ..oracle.conformance.case import Case, Outcome, parse_request
from ..oracle.conformance.result import RunResult, encode_evidence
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


def save_failures(
    outputs: OutputFiles,
    directory: str,
    result: RunResult,
    run_name: str | None,
    replayed_paths: Iterable[str],
) -> None:
    """Save each finding and record its path. Of a gallery, save every other failure too.

    What the same run saved earlier is removed, and so is a saved failure that passed its replay.
    `run_name` is the options that identify the run; None for a replay, which keeps each file's.
    """
    stale_paths = set(Path(directory).glob("*.json"))

    def write_failure(failure: Outcome, answer: Reply | None) -> str:
        saved_by = run_name or read_saved_by(get_case_path(directory, failure.case))
        evidence = encode_evidence(failure, answer) | {"saved_by": saved_by or "--replay"}
        path = write_case(outputs, directory, failure.case, **evidence)
        stale_paths.discard(Path(path))
        return path

    result.findings = [replace(x, path=write_failure(x.outcome, x.answer)) for x in result.findings]
    if not result.is_fuzzing:
        for failure in result.failures:
            if not any(failure is finding.outcome for finding in result.findings):
                write_failure(failure, failure.case.compute_answer())
    replays = zip(replayed_paths, result.outcomes)
    passed_paths = {Path(path).resolve() for path, outcome in replays if outcome.status == "pass"}
    for path in stale_paths:
        saved_by = read_saved_by(path)
        if saved_by is not None and (saved_by == run_name or path.resolve() in passed_paths):
            outputs.remove_file(str(path))
