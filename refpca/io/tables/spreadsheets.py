"""The records of a spreadsheet. python-calamine reads .xlsx, .xlsb, .xls and .ods files."""

from collections.abc import Iterator
from io import BufferedReader, BytesIO
from typing import Any

from ...core.floats import MAX_EXACT_INTEGER
from ...reporting.formatting import format_list
from ..extras import import_extra
from .arrays import check_array_shape, translate_library_errors
from .cells import find_decimal_marks, quote_cell
from .errors import TableError
from .options import TableOptions
from .records import Record, RecordSource


class SpreadsheetSource(RecordSource):
    """The rows of one sheet as records. A number has its stored value, not the displayed one."""

    def __init__(self, file: BufferedReader, options: TableOptions) -> None:
        super().__init__()
        self._options = options
        self.line_noun = "row"
        self.decimal_mark = options.decimal_mark or "."
        self.has_header = options.has_header
        calamine = import_extra("python_calamine", "spreadsheets", "Spreadsheet")
        with translate_library_errors("spreadsheet", "save it as CSV"):
            workbook = calamine.load_workbook(BytesIO(file.read()))
            visible_names = [
                sheet.name
                for sheet in workbook.sheets_metadata
                if sheet.visible == calamine.SheetVisibleEnum.Visible
                and sheet.typ == calamine.SheetTypeEnum.WorkSheet
            ]
            name = options.sheet_name or visible_names[0]
            if name not in workbook.sheet_names:
                reason = f"there is no sheet {name!r}, only {format_list(workbook.sheet_names)}"
                raise TableError(reason, remedy="choose one with --sheet")
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            check_array_shape((sheet.height, sheet.width))
            rows = sheet.to_python(preserve_errors=True)
        self.format_name = f"sheet {name!r}"
        if len(visible_names) > 1:
            self.format_name += f" of {len(visible_names)}"
        first_line = sheet.start[0] + 1 if rows else 1
        self.take_sample(self._format_records(rows, first_line), options.is_matrix)

    def _format_records(self, rows: list[list[Any]], first_line: int) -> Iterator[Record]:
        missing_cells = {text.strip() for text in self._options.missing_values}
        for line, row in enumerate(rows, first_line):
            if line > self._options.skip_count:
                cells = [self._format_cell(value, line) for value in row]
                if any(map(str.strip, cells)):
                    yield Record(line, ["NA" if c.strip() in missing_cells else c for c in cells])

    def _format_cell(self, value: Any, line: int) -> str:
        """Return the text that reads back as the value, with the table's decimal mark."""
        if isinstance(value, float):
            if value.is_integer() and abs(value) < MAX_EXACT_INTEGER:
                return str(int(value))
            return repr(value).replace(".", self._options.decimal_mark or ".")
        text = str(getattr(value, "value", value))  # A CellError has a value such as #DIV/0!.
        if "," in text and not self._options.decimal_mark and len(find_decimal_marks(text)) > 1:
            reason = f"{quote_cell(text)} is stored as text, and is ambiguous"
            raise TableError(reason, f"row {line}", "give --decimal . or --decimal ,")
        return text
