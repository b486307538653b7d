"""The known failures of a program, against which a run is judged."""

import json
import os
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

from ...core.errors import DataError, ParameterError
from ...core.types import JSONValue
from ..tasks.task import parse_json_object
from .case import FailureKind, Outcome

FORMAT_NAME = "refpca-baseline"
FORMAT_VERSION = 1
# Rounding errors vary by a small factor between builds and processors. Beyond this, one is worse.
MAX_ERROR_GROWTH = 4
DIGEST_LENGTH = 8
UNCHECKED_KIND = "unchecked"

type FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class KnownFailure:
    """How a case fails.

    Attributes:
        kind: a `FailureKind`, or UNCHECKED_KIND if the case is skipped or inconclusive.
        errors: for each failed measure, the error divided by its pass mark.
        violations: the faults that have no size, such as a wrong order.
    """

    kind: str
    errors: dict[str, float] = field(default_factory=dict)
    violations: list[str] = field(default_factory=list)

    def is_worse_than(self, other: KnownFailure) -> bool:
        """Return whether the kind differs, a violation is new, or an error has grown."""
        if self.kind != other.kind or not set(self.violations) <= set(other.violations):
            return True
        return any(
            error > MAX_ERROR_GROWTH * other.errors.get(name, 1)
            for name, error in self.errors.items()
        )


class Baseline:
    """The known failures in a file, by the key of their case.

    Args:
        path: the file. It may be absent or empty if `is_updating`.
        is_updating: whether each outcome replaces what is known of its case.

    Raises:
        DataError: if the file is absent, or is no baseline.
    """

    def __init__(self, path: FilePath, is_updating: bool = False) -> None:
        self.path = os.fspath(path)
        self.is_updating = is_updating
        self._saved_failures = None
        if os.path.exists(path) and os.path.getsize(path):
            try:
                self._saved_failures = _parse_baseline(Path(path).read_bytes())
            except ValueError as error:
                raise DataError(self.path, f"not a baseline: {error}")
        elif not is_updating:
            raise DataError(self.path, "there is no baseline yet: write it with --update-baseline")
        self.failures = dict(self._saved_failures or {})
        self.unvisited_keys = set(self.failures)

    @property
    def has_changed(self) -> bool:
        """Whether the file is absent, or differs from `failures`."""
        return self.failures != self._saved_failures

    def classify_outcome(self, outcome: Outcome) -> Outcome:
        """Return the outcome with its `change`, and record it if the baseline is being updated."""
        # The key ends with a digest of the request, which no other input shares.
        digest = sha256(json.dumps(outcome.request, sort_keys=True).encode()).hexdigest()
        key = f"{outcome.case.task.name} {outcome.name} {digest[:DIGEST_LENGTH]}"
        self.unvisited_keys.discard(key)
        known = self.failures.get(key)
        if outcome.status == "pass":
            if self.is_updating:
                self.failures.pop(key, None)
            return replace(outcome, change="fixed" if known else None)

        if outcome.failure_kind is None:
            actual = KnownFailure(UNCHECKED_KIND)
            change = None if known and known.kind == UNCHECKED_KIND else "unchecked"
        else:
            errors = {name: float(f"{x:.2g}") for name, x in outcome.errors.items() if x > 1}
            actual = KnownFailure(outcome.failure_kind, errors, outcome.report.violations)
            change = "new" if not known else "worse" if actual.is_worse_than(known) else "known"
        # An entry that differs only by noise is kept, so that a diff shows only real changes.
        is_different = not known or actual.is_worse_than(known) or known.is_worse_than(actual)
        if self.is_updating and is_different:
            self.failures[key] = actual
        return replace(outcome, change=change)

    def format_file(self) -> str:
        """Return JSON with a line for each failure. The format comes last, so each has a comma."""
        lines = []
        for key, failure in sorted(self.failures.items()):
            errors = {name: f"{error:.2g}" for name, error in failure.errors.items()}
            fields = vars(failure) | {"errors": errors}
            entry = {name: value for name, value in fields.items() if value}
            lines.append(f"{json.dumps(key)}: {json.dumps(entry)},\n")
        return f'{{\n{"".join(lines)}"format": "{FORMAT_NAME}", "version": {FORMAT_VERSION}\n}}\n'


def read_baseline(path: FilePath | None, is_updating: bool) -> Baseline | None:
    """Return the baseline at `path`, or None if there is no path."""
    if path is None and is_updating:
        raise ParameterError("baseline", "a path if update_baseline is set", path)
    return None if path is None else Baseline(path, is_updating)


def _parse_baseline(text: bytes) -> dict[str, KnownFailure]:
    entries = parse_json_object(text)
    if entries.pop("format", None) != FORMAT_NAME:
        raise ValueError(f'"format" is not "{FORMAT_NAME}"')
    if (version := entries.pop("version", None)) != FORMAT_VERSION:
        raise ValueError(f"its version is {version!r}, and this refpca reads {FORMAT_VERSION}")
    return {key: _parse_entry(key, entry) for key, entry in entries.items()}


def _parse_entry(key: str, entry: JSONValue) -> KnownFailure:
    try:
        errors = {name: float(error) for name, error in entry.get("errors", {}).items()}
        violations = list(map(str, entry.get("violations", [])))
        kind = UNCHECKED_KIND if entry["kind"] == UNCHECKED_KIND else FailureKind(entry["kind"])
        return KnownFailure(kind, errors, violations)
    except AttributeError, KeyError, TypeError, ValueError, OverflowError:
        raise ValueError(f"the entry {key!r} is invalid")
