"""The records of an array file. NumPy reads .npy and .npz, and SciPy reads Matrix Market."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader, BytesIO
from math import prod

from ...core.errors import SizeLimitError
from ...core.limits import MAX_CELLS, MAX_COLUMNS, check_size_limit
from ...core.types import ArrayLike
from ...reporting.formatting import format_list
from ..extras import import_extra
from .errors import TableError
from .options import TableOptions
from .records import Record, RecordSource

BYTES_PER_DOUBLE = 8


class ArraySource(RecordSource):
    """An array's rows as records. A float's text reads back exactly, so no digit is lost.

    A vector is one column. The fields of a structured array are named columns.
    """

    def __init__(self, array: ArrayLike, format_name: str, options: TableOptions) -> None:
        super().__init__()
        field_names = array.dtype.names
        if array.ndim not in ((1,) if field_names else (1, 2)):
            remedy = "reshape it to one row for each sample"
            raise TableError(f"the array has the shape {array.shape}", remedy=remedy)
        if not field_names and array.dtype.kind not in "biuf":
            raise TableError(f"the array holds values of type {array.dtype}, not real numbers")
        check_array_shape(array.shape)
        self.format_name = format_name
        self.line_noun = "row"
        self.decimal_mark = "."
        self.has_header = bool(field_names)
        self.take_sample(format_records(array), options.is_matrix)


def format_records(array: ArrayLike) -> Iterator[Record]:
    """Yield the field names, if there are any, and then each row."""
    time_fields = []
    if names := array.dtype.names:
        yield Record(0, list(names))
        time_fields = [j for j in range(len(names)) if array.dtype[j].kind in "Mm"]
    elif array.ndim == 1:
        array = array.reshape(-1, 1)
    for number, row in enumerate(array, 1):
        cells = [str(int(x) if type(x) is bool else x) for x in row.tolist()]
        for j in time_fields:  # `tolist` returns nanoseconds as an int, and a year is no number.
            cells[j] = str(row[j].astype("M8[D]") if row[j].dtype == "M8[Y]" else row[j])
        yield Record(number, cells)


def check_array_shape(shape: tuple[int, ...]) -> None:
    """Raise SizeLimitError if a table of this shape is too large."""
    check_size_limit(prod(shape), "the number of cells", MAX_CELLS)
    check_size_limit(prod(shape[1:]), "the number of columns", MAX_COLUMNS)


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
            name = select_array_name(content.files, array_name)
            byte_count = content.zip.getinfo(name + ".npy").file_size
            check_size_limit(byte_count, "the array's size in bytes", MAX_CELLS * BYTES_PER_DOUBLE)
            return numpy.asarray(content[name])


def select_array_name(names: list[str], requested_name: str | None) -> str:
    """Return the requested name, or the only one."""
    if requested_name is None and len(names) == 1:
        return names[0]
    if requested_name in names:
        return requested_name
    raise TableError(f"the arrays are {format_list(names)}", remedy="choose one with --array")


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


@contextmanager
def translate_library_errors(format_name: str, remedy: str = "") -> Iterator[None]:
    """Raise a TableError in place of whatever a library raises on a damaged file."""
    try:
        yield
    except TableError, SizeLimitError, MemoryError:
        raise
    except Exception as error:
        raise TableError(f"cannot read this {format_name} file ({error})", remedy=remedy)
