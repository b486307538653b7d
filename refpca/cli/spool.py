"""Keeping a table's rows for a second pass, in a temporary file and not in memory."""

import marshal
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
lazy from tempfile import TemporaryFile

from ..io.tables import Row

LENGTH_BYTES = 4


class RowSpool:
    """Records rows until `stack` is closed. If it is not `enabled`, it only passes them on."""

    def __init__(self, stack: ExitStack, enabled: bool) -> None:
        self._file = stack.enter_context(TemporaryFile()) if enabled else None  # noqa: SIM115

    def record_rows(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Record each row, and yield it unless it `is_dropped`."""
        for row in rows:
            if self._file:
                data = marshal.dumps(
                    (row.line, row.labels, row.values, row.weight, row.number, row.is_dropped)
                )
                self._file.write(len(data).to_bytes(LENGTH_BYTES) + data)
            if not row.is_dropped:
                yield row

    def replay_rows(self, include_dropped: bool = False) -> Iterator[Row]:
        """Yield the recorded rows from the start."""
        if self._file:
            self._file.seek(0)
            while length := int.from_bytes(self._file.read(LENGTH_BYTES)):
                *fields, number, is_dropped = marshal.loads(self._file.read(length))
                row = Row(*fields)
                row.number, row.is_dropped = number, is_dropped
                if include_dropped or not is_dropped:
                    yield row
