"""How to read a table, and the errors that name the option to give."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class TableOptions:
    """The user's settings, as keyword arguments. None means that the file decides."""

    encoding = "utf-8"
    delimiter: str | None = None
    decimal_mark: str | None = None
    skip_count = 0  # Of lines at the start.
    has_header: bool | None = None
    has_comments: bool | None = None  # Whether a line that starts with # is a comment.
    has_summary_rows: bool | None = None  # Whether a row labeled Total or Mean is left out.
    missing_values: Sequence[str] = ()  # Besides the usual spellings.
    keep_fill_values = False  # Take an outlier such as -999 as a number.
    is_matrix: bool | None = False  # Whether it is a covariance matrix. With None, one is refused.
    is_complex = False  # Whether an array may be complex, for `read_complex_matrix`.
    array_name: str | None = None  # In an .npz file.
    sheet_name: str | None = None  # In place of the first visible sheet.
    is_transposed = False  # Whether the file has a variable in each row.
    columns: Sequence[str] = ()  # This and the next two: names, numbers from 1, or ranges.
    excluded_columns: Sequence[str] = ()
    label_columns: Sequence[str] = ()
    weight_column: str | None = None  # Of frequency weights.
    detect_identifiers = True  # Take columns such as `id` and `year` as labels.
    keep_empty_columns = False  # Take a column without any value as a variable.
    expected_names: Sequence[str] = ()  # A first row that has all these cells is a header.
    # If not 0, the expected number of variables. A pipe's layout is then inferred from its lines
    # up to the first row of data, so that no read waits for a later row.
    live_width = 0

    def __init__(self, **settings: object) -> None:
        if unknown_names := settings.keys() - vars(TableOptions).keys():
            raise TypeError(f"unknown table options: {sorted(unknown_names)}")
        vars(self).update(settings)

    def has_expected_names(self, cells: list[str]) -> bool:
        """Return whether there are expected names, and all of them are among the cells."""
        return bool(self.expected_names) and set(map(str.strip, cells)) >= set(self.expected_names)


class TableError(ValueError):
    """A table is invalid or ambiguous. The message joins the fields that are not empty.

    Attributes:
        source: the file's name, from `set_error_source`.
        location: such as "line 3, column 2 (depth)".
        reason: what is wrong there.
        remedy: the option that resolves it.
    """

    def __init__(self, reason: str, location: str = "", remedy: str = "") -> None:
        super().__init__(reason, location, remedy)
        self.source = ""
        self.location = location
        self.reason = reason
        self.remedy = remedy

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.source, self.location, self.reason, self.remedy]))


class AmbiguousHeaderError(TableError):
    """The first row may name the columns, or hold data."""


@contextmanager
def set_error_source(source: str) -> Iterator[None]:
    """Give each TableError within the block the name of its file."""
    try:
        yield
    except TableError as error:
        error.source = source
        raise
