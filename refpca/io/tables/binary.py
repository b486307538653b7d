"""The cells of a binary file, which a library reads: NumPy, SciPy or python-calamine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader, BytesIO
from math import prod

from ...core.errors import SizeLimitError
from ...core.floats import MAX_EXACT_INTEGER
from ...core.limits import MAX_CELLS, MAX_COLUMNS, check_size_limit
from ...core.types import ArrayLike
from ...reporting.formatting import format_list
from ..extras import import_extra
from .cells import Record, find_decimal_marks, quote_cell
from .options import TableError, TableOptions

BYTES_PER_DOUBLE = 8


def read_array(array: ArrayLike, allow_complex: bool = False) -> Iterator[Record]:
    """Yield the field names, if there are any, and then each row. A vector is one column.

    A float's text reads back exactly, so no digit is lost.
    """
    names = array.dtype.names or ()
    if array.ndim not in ((1,) if names else (1, 2)):
        remedy = "reshape it to one row for each sample"
        raise TableError(f"the array has the shape {array.shape}", remedy=remedy)
    if not names and array.dtype.kind not in ("biufc" if allow_complex else "biuf"):
        raise TableError(f"the array holds values of type {array.dtype}, not real numbers")
    check_array_shape(array.shape)
    time_fields = [j for j in range(len(names)) if array.dtype[j].kind in "Mm"]
    if names:
        yield Record(0, list(names))
    elif array.ndim == 1:
        array = array.reshape(-1, 1)
    for number, row in enumerate(array, 1):
        cells = [str(int(x) if type(x) is bool else x) for x in row.tolist()]
        for j in time_fields:  # `tolist` returns nanoseconds as an int, and a year is no number.
            cells[j] = str(row[j].astype("M8[D]") if row[j].dtype == "M8[Y]" else row[j])
        yield Record(number, cells)


def load_numpy_array(file: BufferedReader, array_name: str | None) -> ArrayLike:
    """Return the array of a .npy file, or one of an .npz file. Pickled objects are refused."""
    numpy = import_extra("numpy", "arrays", "NumPy")
    with translate_library_errors("NumPy"):
        if isinstance(file.name, str) and os.path.isfile(file.name):
            content = numpy.load(file.name, mmap_mode="r", allow_pickle=False)
        else:
            content = numpy.load(BytesIO(file.read()), allow_pickle=False)
        if isinstance(content, numpy.ndarray):
            return content
        with content:
            names = content.files
            name = names[0] if array_name is None and len(names) == 1 else array_name
            if name not in names:
                remedy = "choose one with --array"
                raise TableError(f"the arrays are {format_list(names)}", remedy=remedy)
            byte_count = content.zip.getinfo(f"{name}.npy").file_size
            check_size_limit(byte_count, "the array's size in bytes", MAX_CELLS * BYTES_PER_DOUBLE)
            return numpy.asarray(content[name])


def load_matrix_market(file: BufferedReader) -> ArrayLike:
    """Return the matrix of a Matrix Market file, as a dense array."""
    scipy_io = import_extra("scipy.io", "arrays", "Matrix Market")
    content = file.read()
    with translate_library_errors("Matrix Market"):
        row_count, column_count, entry_count, *_ = scipy_io.mminfo(BytesIO(content))
        check_array_shape((row_count, column_count))
        check_size_limit(entry_count, "the number of entries", MAX_CELLS)
        matrix = scipy_io.mmread(BytesIO(content), spmatrix=False)
        return matrix.toarray() if hasattr(matrix, "toarray") else matrix


def read_spreadsheet(file: BufferedReader, options: TableOptions) -> tuple[str, Iterator[Record]]:
    """Return a description of the sheet that is read, and its rows."""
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
    description = f"sheet {name!r}" + (f" of {len(visible_names)}" if visible_names[1:] else "")
    return description, (
        Record(line, [format_sheet_cell(value, line, options.decimal_mark) for value in row])
        for line, row in enumerate(rows, sheet.start[0] + 1 if rows else 1)
        if line > options.skip_count
    )


def format_sheet_cell(value: object, line: int, decimal_mark: str | None) -> str:
    """Return the text that reads back as the stored value, with the table's decimal mark."""
    if isinstance(value, float):
        if value.is_integer() and abs(value) < MAX_EXACT_INTEGER:
            return str(int(value))
        return repr(value).replace(".", decimal_mark or ".")
    text = str(getattr(value, "value", value))  # A CellError has a value such as #DIV/0!.
    if "," in text and not decimal_mark and len(find_decimal_marks(text)) > 1:
        reason = f"{quote_cell(text)} is stored as text, and is ambiguous"
        raise TableError(reason, f"row {line}", "give --decimal . or --decimal ,")
    return text


def check_array_shape(shape: tuple[int, ...]) -> None:
    """Raise SizeLimitError if a table of this shape is too large."""
    check_size_limit(prod(shape), "the number of cells", MAX_CELLS)
    check_size_limit(prod(shape[1:]), "the number of columns", MAX_COLUMNS)


@contextmanager
def translate_library_errors(format_name: str, remedy: str = "") -> Iterator[None]:
    """Raise a TableError in place of whatever a library raises on a damaged file."""
    try:
        yield
    except TableError, SizeLimitError, MemoryError:
        raise
    except Exception as error:
        raise TableError(f"cannot read this {format_name} file ({error})", remedy=remedy)
