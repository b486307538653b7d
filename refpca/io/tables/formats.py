"""Recognizing a file's format by its first bytes."""

__lazy_modules__ = ["refpca.io.tables.arrays", "refpca.io.tables.spreadsheets"]

from io import BufferedReader

from .arrays import ArraySource, load_matrix_market, load_numpy_array
from .errors import TableError
from .options import TableOptions
from .records import RecordSource
from .spreadsheets import SpreadsheetSource
from .text import TextSource
from .transposition import TransposedSource

ZIP_SIGNATURE = b"PK\x03\x04"
SPREADSHEET_SIGNATURES = (ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
# Signatures, the name of their format, and what to do with such a file.
UNSUPPORTED_FORMATS = [
    ((b"$FL2", b"$FL3"), "an SPSS file", "export it as CSV"),
    ((b"<stata_dta>", b"\x72\x02\x01\0", b"\x73\x02\x01\0"), "a Stata file", "export it as CSV"),
    ((bytes(12) + b"\xc2\xea\x81\x60", b"HEADER RECORD*******"), "a SAS file", "export it as CSV"),
    ((b"SQLite format 3\0",), "an SQLite database", "export the table as CSV"),
    (
        (b"\x1f\x8b", b"\xfd7zX", b"\x28\xb5\x2f\xfd", b"BZh91AY"),
        "a compressed file",
        "decompress it, or pipe it in as the file -",
    ),
    (
        (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF"),
        "a NetCDF or HDF5 file",
        "`refpca eof FILE.nc --variable NAME` reads NetCDF",
    ),
    ((b"PAR1\x15", b"ARROW1\0"), "a Parquet or Arrow file", "save it as CSV"),
    ((b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT"), "a MATLAB file", "save it as CSV"),
    (
        (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*"),
        "an image",
        "`refpca bands` and `refpca eof` read images",
    ),
]


def open_record_source(file: BufferedReader, name: str, options: TableOptions) -> RecordSource:
    """Return the records of the file. Its `name` tells an .npz file from other ZIP archives."""
    signature = file.peek()
    is_npz = signature.startswith(ZIP_SIGNATURE) and name.lower().endswith(".npz")
    is_numpy = is_npz or signature.startswith(b"\x93NUMPY")
    is_array = is_numpy or signature.startswith(b"%%MatrixMarket")
    is_spreadsheet = not is_npz and signature.startswith(SPREADSHEET_SIGNATURES)
    for signatures, format_name, remedy in UNSUPPORTED_FORMATS:
        if signature.startswith(signatures):
            raise TableError(f"this is {format_name}, not a table of text", remedy=remedy)
    for flag, value, is_applicable in [
        ("--array", options.array_name, is_npz),
        ("--sheet", options.sheet_name, is_spreadsheet),
        ("--delimiter", options.delimiter, not (is_array or is_spreadsheet)),
        ("--encoding", options.encoding != "utf-8", not (is_array or is_spreadsheet)),
        ("--comments", options.has_comments, not (is_array or is_spreadsheet)),
        ("--decimal", options.decimal_mark, not is_array),
        ("--skip", options.skip_count, not is_array),
        ("--header", options.has_header, not is_array),
    ]:
        if value and not is_applicable:
            raise TableError(f"{flag} does not apply to this file's format", remedy="omit it")

    source: RecordSource
    if is_numpy:
        source = ArraySource(load_numpy_array(file, options.array_name), "NumPy array", options)
    elif is_array:
        source = ArraySource(load_matrix_market(file), "Matrix Market", options)
    elif is_spreadsheet:
        source = SpreadsheetSource(file, options)
    else:
        source = TextSource(file, options)
    return TransposedSource(source, options) if options.is_transposed else source
