"""A matrix of complex numbers, which has neither a header nor labels."""

import re
from cmath import isfinite
from io import BufferedReader
from itertools import chain

from ...core.limits import check_cell_count
from .cells import count_used_cells, quote_cell
from .options import TableError, TableOptions, set_error_source
from .reader import TableReader
from .records import RecordSource


def read_complex_matrix(
    file: BufferedReader, source: str, options: TableOptions
) -> list[list[complex]]:
    """Return the cells of a file that is opened with `options.is_complex`, or raise TableError."""
    rows: list[list[complex]] = []
    with set_error_source(source):
        records = RecordSource(file, source, options)
        for record in chain(records.sample, records.remainder):
            location = f"{records.line_noun} {record.line}"
            cells = record.cells[: count_used_cells(record.cells)]
            if rows and len(cells) != len(rows[0]):
                raise TableError(f"the row has {len(cells)} cells, not {len(rows[0])}", location)
            check_cell_count(len(rows) + 1, len(cells))
            rows.append([])
            for number, cell in enumerate(cells, 1):
                z = parse_complex_number(cell, options.decimal_mark or ".")
                if z is None:
                    raise TableError(
                        f"{quote_cell(cell)} is not a finite complex number, such as 1.5-2i",
                        f"{location}, {records.column_noun} {number}",
                        "a complex matrix has no labels; give --skip for a header",
                    )
                rows[-1].append(z)
    return rows


def reject_complex_cells(table: TableReader) -> None:
    """Raise TableError if a real table's header or first rows have a cell such as 1+2i.

    Such cells would otherwise be taken as names and labels.
    """
    cells = chain(table.layout.names, *(record.cells for record in table.layout.records))
    for cell in cells:
        if re.search(r"[\d.](?:im?|j)\b", cell) and parse_complex_number(cell, ".") is not None:
            reason = f"{quote_cell(cell)} may be a complex number, or a label"
            with set_error_source(table.source):
                raise TableError(reason, remedy="give --field complex or --field real")


def parse_complex_number(cell: str, decimal_mark: str) -> complex | None:
    """Return the finite number in a cell, as NumPy, MATLAB, R or Julia write it, or None.

    >>> [parse_complex_number(cell, ".") for cell in ("(1+2j)", "1 - 2.5im", "3", "1 2", "i")]
    [(1+2j), (1-2.5j), (3+0j), None, 1j]
    """
    text = re.sub(r" ?([-+]) ?", r"\1", cell.strip().replace("−", "-"))
    try:
        z = complex(re.sub(r"im?(?=\)?$)", "j", text).replace(decimal_mark, "."))
    except ValueError:
        return None
    return z if isfinite(z) else None
