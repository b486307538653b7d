"""The records of a file that has a variable in each row, and a sample in each column."""

from itertools import chain

from ...core.limits import MAX_CELLS, MAX_COLUMNS, check_size_limit
from .cells import is_text_row
from .errors import TableError
from .options import TableOptions
from .records import Record, RecordSource


class TransposedSource(RecordSource):
    """The columns of another source as records. All of it is held in memory."""

    def __init__(self, source: RecordSource, options: TableOptions) -> None:
        super().__init__()
        rows = read_rectangle(source)
        self.format_name = ", ".join(filter(None, [source.format_name, "transposed"]))
        self.line_noun, self.column_noun = "column", "row"
        self.delimiter = source.delimiter
        self.decimal_mark = source.decimal_mark
        self.has_header = False if source.has_header is False else options.has_header
        self.comment_count = source.comment_count
        records = (
            Record(number, list(cells))
            for number, cells in enumerate(zip(*rows), 1)
            if any(map(str.strip, cells))
        )
        self.take_sample(records, options.is_matrix)


def read_rectangle(source: RecordSource) -> list[list[str]]:
    """Return the cells of all records, or raise TableError if their lengths differ."""
    records = []
    cell_count = 0
    for record in chain(source.sample, source.remainder):
        records.append(record)
        cell_count += len(record.cells)
        check_size_limit(cell_count, "the number of cells", MAX_CELLS)
    check_size_limit(len(records), "the number of variables", MAX_COLUMNS)
    width = max((len(record.cells) for record in records), default=0)
    if records and len(records[0].cells) == width - 1 and is_text_row(records[0].cells):
        records[0].cells.insert(0, "")  # R writes no name above its row names.
    for record in records:
        if len(record.cells) < width:
            raise TableError(
                f"the row has {len(record.cells)} of {width} cells",
                f"{source.line_noun} {record.line}",
                "give --skip if it is a title" if record is records[0] else "",
            )
    source.check_commented_rows(width)
    return [record.cells for record in records]
