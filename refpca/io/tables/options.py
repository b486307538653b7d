"""How to read a table."""

from collections.abc import Sequence


class TableOptions:
    """The reader's settings. None means that the setting is inferred from the file.

    Attributes:
        encoding, delimiter, decimal_mark: those of a text file.
        skip_count: the number of lines to skip at the start.
        has_header: whether the first row names the columns.
        has_comments: whether a line that starts with # is a comment.
        has_summary_rows: whether a row labeled Total, Mean and so on is left out.
        missing_values: cells that stand for a missing value, besides the usual spellings.
        keep_fill_values: take an outlier such as -999 as a number.
        is_matrix: whether the table is a covariance matrix. With None, one is refused.
        array_name: the array to read from an .npz file.
        sheet_name: the sheet to read from a spreadsheet, in place of the first visible one.
        is_transposed: whether the file has a variable in each row, and a sample in each column.
        columns, excluded_columns, label_columns: names, numbers from 1, or ranges of either.
        weight_column: the name or number of a column of frequency weights.
        detect_identifiers: take columns such as `id` and `year` as labels.
        keep_empty_columns: take a column without any value as a variable.
        live_width: if not 0, a pipe's layout is inferred from its lines up to the first row of
            data, so that no read waits for a later row. It is the expected number of variables.
        expected_names: a first row that has all these cells is a header.
    """

    def __init__(
        self,
        *,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        decimal_mark: str | None = None,
        skip_count: int = 0,
        has_header: bool | None = None,
        has_comments: bool | None = None,
        has_summary_rows: bool | None = None,
        missing_values: Sequence[str] = (),
        keep_fill_values: bool = False,
        is_matrix: bool | None = False,
        array_name: str | None = None,
        sheet_name: str | None = None,
        is_transposed: bool = False,
        columns: Sequence[str] = (),
        excluded_columns: Sequence[str] = (),
        label_columns: Sequence[str] = (),
        weight_column: str | None = None,
        detect_identifiers: bool = True,
        keep_empty_columns: bool = False,
        live_width: int = 0,
        expected_names: Sequence[str] = (),
    ) -> None:
        self.encoding = encoding
        self.delimiter = delimiter
        self.decimal_mark = decimal_mark
        self.skip_count = skip_count
        self.has_header = has_header
        self.has_comments = has_comments
        self.has_summary_rows = has_summary_rows
        self.missing_values = missing_values
        self.keep_fill_values = keep_fill_values
        self.is_matrix = is_matrix
        self.array_name = array_name
        self.sheet_name = sheet_name
        self.is_transposed = is_transposed
        self.columns = columns
        self.excluded_columns = excluded_columns
        self.label_columns = label_columns
        self.weight_column = weight_column
        self.detect_identifiers = detect_identifiers
        self.keep_empty_columns = keep_empty_columns
        self.live_width = live_width
        self.expected_names = expected_names

    def has_expected_names(self, cells: list[str]) -> bool:
        """Return whether there are expected names, and all of them are among the cells."""
        return bool(self.expected_names) and set(map(str.strip, cells)) >= set(self.expected_names)
