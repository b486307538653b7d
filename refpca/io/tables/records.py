"""Stage one: the records of a file in any format, without blank rows and titles."""

__lazy_modules__ = ["pickle", "refpca.io.tables.binary", "tempfile"]

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from io import BufferedRandom, BufferedReader
from itertools import batched, chain, islice
from tempfile import TemporaryFile

from ...core.limits import MAX_CELLS, MAX_COLUMNS, MAX_ORDER, check_size_limit
from .binary import load_matrix_market, load_numpy_array, read_array, read_spreadsheet
from .cells import (
    TEXT,
    Record,
    classify_columns,
    count_used_cells,
    is_missing,
    is_number,
    is_text,
    is_text_row,
)
from .options import TableError, TableOptions
from .text import SPACES, TextFile

# The layout is inferred from a sample: the first records, up to either of these sizes.
SAMPLE_RECORD_COUNT = 1000
SAMPLE_CELL_COUNT = 100_000
MIN_SAMPLE_RECORD_COUNT = 10  # However wide the table is.
MAX_MATRIX_MARGIN = 20  # Lines of titles above a matrix, or columns of labels beside it.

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


class RecordSource:
    """The records of a file: a `sample` of the first ones, and an iterator over the `remainder`.

    Attributes:
        is_exhausted: whether the sample is known to be the whole file.
        is_live: whether the sample ends with the first row of data.
        format_name: such as "commas", for the notes.
        line_noun, column_noun: what the numbers of a record and of a cell count, for errors.
        decimal_mark, has_header: None unless the options or the format decide them.
        text: the file if it is text, or None.
        header_comment: the cells of a comment just above the first record, or None.
        title_count: the number of title lines that were removed.
        untransposed: if the records are the file's columns, its rows.
    """

    def __init__(self, file: BufferedReader, name: str, options: TableOptions) -> None:
        self._options = options
        self.line_noun, self.column_noun = "row", "column"
        self.decimal_mark = options.decimal_mark
        self.has_header = options.has_header
        self.text: TextFile | None = None
        self.header_comment = None
        self.title_count = 0
        self.untransposed: list[Record] = []

        records = clean_records(self._open_file(file, name), options.missing_values)
        self.delimiter = self.text.delimiter if self.text else ""
        if options.is_transposed:
            records = self._transpose_records(records)
        elif self.text and (first := list(islice(records, 1))):
            self.header_comment = self.text.find_header_comment(first[0])
            records = chain(first, records)
        live_line = self.text.live_line if self.text and not options.is_transposed else 0
        self.is_live = bool(live_line)
        self.sample, self.is_exhausted = take_sample(records, options.is_matrix, live_line)
        self.remainder = records

    def remove_titles(self, width: int) -> None:
        """Remove from `sample` the lines of text above a table of `width` cells."""
        has_words = self.delimiter in SPACES and not self.untransposed
        while is_title(self.sample, width, has_words):
            first = self.sample[0]
            if has_words and may_be_header_and_units(self.sample, width):
                if self.has_header or self._options.has_expected_names(first.cells):
                    return
                raise TableError(
                    f"line {first.line} may be a title, or a header above a row of units",
                    remedy=f"give --skip {first.line} if it is a title, or else --header",
                )
            del self.sample[0]
            self.title_count += 1
            self.header_comment = None

    def find_late_records(self, columns: list[int]) -> dict[int, list[Record]]:
        """Return, for each of the columns that has a value in `remainder`, the first such records.

        The records that this reads are spooled to a temporary file, and stay in `remainder`.
        """
        if not columns or self.is_exhausted or self.is_live:
            return {}
        late_records: dict[int, list[Record]] = {}
        spool = TemporaryFile()  # noqa: SIM115
        for block in batched(self.remainder, len(self.sample)):  # noqa: B911
            pickle.dump([(record.line, record.cells) for record in block], spool)
            for j in set(columns) - late_records.keys():
                if filled := [r for r in block if j < len(r.cells) and not is_missing(r.cells[j])]:
                    late_records[j] = filled
            if len(late_records) == len(columns):
                break
        self.remainder = chain(read_spooled_records(spool), self.remainder)
        return late_records

    def check_commented_rows(self, width: int) -> None:
        """Raise TableError if a comment may be a labeled row of `width` cells."""
        if self.text and (line := self.text.commented_rows.get(width)):
            reason = "this may be a comment, or a row whose label starts with #"
            raise TableError(reason, f"line {line}", "give --comments or --no-comments")

    def _open_file(self, file: BufferedReader, name: str) -> Iterable[Record]:
        """Return the rows of the file, and set the attributes that its format decides."""
        options = self._options
        self.format_name = identify_format(file.peek(), name, options)
        if self.format_name == "text":
            self.text = TextFile(file, options)
            self.format_name = self.text.format_name
            self.line_noun = "line"
            return self.text
        self.decimal_mark = options.decimal_mark or "."
        if self.format_name == "spreadsheet":
            self.format_name, records = read_spreadsheet(file, options)
            return records
        if self.format_name == "Matrix Market":
            array = load_matrix_market(file)
        else:
            array = load_numpy_array(file, options.array_name)
        self.has_header = bool(array.dtype.names)
        if self.has_header and options.is_transposed:  # The first field may hold names or data.
            self.has_header = None
        return read_array(array, options.is_complex)

    def _transpose_records(self, records: Iterable[Record]) -> Iterator[Record]:
        """Return the columns as records. The whole file is held in memory."""
        rows = self.untransposed
        cell_count = 0
        for record in records:
            rows.append(record)
            cell_count += len(record.cells)
            check_size_limit(cell_count, "the number of cells", MAX_CELLS)
        check_size_limit(len(rows), "the number of variables", MAX_COLUMNS)
        width = find_usual_width(rows)
        while is_title(rows, width, self.delimiter in SPACES):
            if len(rows[0].cells) in (width - 1, width) and count_used_cells(rows[0].cells) > 1:
                break  # A full row of text labels the samples.
            del rows[0]
            self.title_count += 1

        width = max((len(row.cells) for row in rows), default=0)
        if rows and len(rows[0].cells) == width - 1 and is_text_row(rows[0].cells):
            rows[0].cells.insert(0, "")  # R writes no name above its row names.
        for row in rows:
            if len(row.cells) < width:
                reason = f"the row has {len(row.cells)} of {width} cells"
                remedy = "give --skip if it is a title" if row is rows[0] else ""
                raise TableError(reason, f"{self.line_noun} {row.line}", remedy)
        self.check_commented_rows(width)
        self.format_name = ", ".join(filter(None, [self.format_name, "transposed"]))
        self.line_noun, self.column_noun = "column", "row"
        columns = enumerate(zip(*[row.cells for row in rows]), 1)
        return clean_records(Record(number, list(cells)) for number, cells in columns)


def identify_format(signature: bytes, name: str, options: TableOptions) -> str:
    """Return the format of a file with these first bytes, after checking that `options` apply."""
    for signatures, format_name, remedy in UNSUPPORTED_FORMATS:
        if signature.startswith(signatures):
            raise TableError(f"this is {format_name}, not a table of text", remedy=remedy)
    is_npz = signature.startswith(ZIP_SIGNATURE) and name.lower().endswith(".npz")
    format_name = "text"
    if is_npz or signature.startswith(b"\x93NUMPY"):
        format_name = "NumPy array"
    elif signature.startswith(b"%%MatrixMarket"):
        format_name = "Matrix Market"
    elif signature.startswith(SPREADSHEET_SIGNATURES):
        format_name = "spreadsheet"
    is_text_file, is_spreadsheet = format_name == "text", format_name == "spreadsheet"
    for flag, value, is_applicable in [
        ("--array", options.array_name, is_npz),
        ("--sheet", options.sheet_name, is_spreadsheet),
        ("--delimiter", options.delimiter, is_text_file),
        ("--encoding", options.encoding != "utf-8", is_text_file),
        ("--comments", options.has_comments, is_text_file),
        ("--decimal", options.decimal_mark, is_text_file or is_spreadsheet),
        ("--skip", options.skip_count, is_text_file or is_spreadsheet),
        ("--header", options.has_header, is_text_file or is_spreadsheet),
    ]:
        if value and not is_applicable:
            raise TableError(f"{flag} does not apply to this file's format", remedy="omit it")
    return format_name


def clean_records(
    records: Iterable[Record], missing_values: Sequence[str] = ()
) -> Iterator[Record]:
    """Yield the records that are not blank, with NA for each cell in `missing_values`."""
    missing_cells = set(map(str.strip, missing_values))
    for record in records:
        cells = record.cells
        if (cells and cells[0].strip()) or any(map(str.strip, cells)):  # The first usually decides.
            if missing_cells:
                record.cells = ["NA" if cell.strip() in missing_cells else cell for cell in cells]
            yield record


def take_sample(
    records: Iterator[Record], is_matrix: bool | None, live_line: int
) -> tuple[list[Record], bool]:
    """Return the first records, or all of a matrix, and whether the file has ended."""
    sample = []
    cell_count = 0
    for count, record in enumerate(records, 1):
        sample.append(record)
        cell_count += len(record.cells)
        is_large = cell_count > SAMPLE_CELL_COUNT and count >= MIN_SAMPLE_RECORD_COUNT
        if is_matrix:
            if (order := max(count, len(record.cells))) > MAX_ORDER + MAX_MATRIX_MARGIN:
                check_size_limit(order, "the order of the matrix")
        elif is_large or count == SAMPLE_RECORD_COUNT or 0 < live_line <= record.line:
            return sample, False
    return sample, True


def read_spooled_records(spool: BufferedRandom) -> Iterator[Record]:
    """Yield the records that `find_late_records` wrote, and close the file."""
    with spool:
        size = spool.tell()
        spool.seek(0)
        while spool.tell() < size:
            yield from (Record(line, cells) for line, cells in pickle.load(spool))


def find_usual_width(records: list[Record]) -> int:
    """Return the most frequent number of cells in a row of data."""
    data_records = [record for record in records if not is_text_row(record.cells)]
    counts = Counter(len(record.cells) for record in data_records or records)
    return max(counts, key=counts.__getitem__, default=0)


def is_title(records: list[Record], width: int, is_space_delimited: bool) -> bool:
    """Return whether the first record is a line of text above the table."""
    if len(records) < 2:
        return False
    first, second = records[0].cells, records[1].cells
    text_count = sum(map(is_text, first))
    filled_count, next_filled_count = (sum(1 for x in row if x.strip()) for row in (first, second))
    if not text_count or (is_number(first[0]) and not is_space_delimited):
        return False
    if is_space_delimited and len(first) not in (width - 1, width):  # Its words are not columns.
        return 2 * text_count > filled_count and (is_text_row(second) or len(first) < width)
    if len(records) > 2 and is_text_row(second):  # Of two lines of text, the fuller is the header.
        if is_space_delimited and filled_count == next_filled_count:
            return True
        return filled_count == 1 or filled_count < next_filled_count
    if text_count < filled_count:
        return False
    # A single cell is a title, unless it is the label of a row whose values are all missing.
    if count_used_cells(first) == 1 and width > 2 and classify_columns(records[1:], 1) != [TEXT]:
        return True
    return len(first) < count_used_cells(second) - 1


def may_be_header_and_units(records: list[Record], width: int) -> bool:
    """Return whether the first two records are adjacent, and have a word for each column."""
    first, second, *others = records[:3]
    # R writes no name above its row names, but so short a line is a title if more text follows.
    is_above_data = bool(others) and not is_text_row(others[0].cells)
    lengths = (width - 1, width) if is_above_data else (width,)
    return (
        second.line == first.line + 1
        and len(first.cells) == len(second.cells)
        and len(first.cells) in lengths
        and is_text_row(first.cells + second.cells)
    )
