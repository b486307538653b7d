"""The cells of a delimited text file: its decoded lines, without comments, split at a delimiter."""

__lazy_modules__ = ["csv"]

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from io import BufferedReader, TextIOWrapper
from itertools import chain

from ...core.limits import MAX_COLUMNS
from .cells import Record, is_missing, is_number, is_text, is_text_row
from .options import TableError, TableOptions

WHITESPACE = " "  # As a delimiter: any run of white space.
ALIGNED = "  "  # Two or more spaces, so that a label may contain one.
NO_DELIMITER = "\0"  # For a single column. No line contains this character.
SPACES = (ALIGNED, WHITESPACE)
DELIMITER_NAMES = {  # In order of preference.
    "\t": "tabs",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
    ALIGNED: "spaces",
    WHITESPACE: "spaces",
}

MAX_LINE_LENGTH = 50_000_000  # Characters: two million columns at full precision.
MAX_LOOKAHEAD_LINE_COUNT = 1000  # The delimiter is inferred from the last of these lines.
MAX_LOOKAHEAD_LENGTH = 2_000_000  # Characters, but at least MIN_LOOKAHEAD_LINE_COUNT lines.
MIN_LOOKAHEAD_LINE_COUNT = 10
INSPECTED_LINE_COUNT = 12
INSPECTED_LINE_LENGTH = 2000
_QUOTED_CELL = r'"(?:[^"]|"")*+"'
_DIGIT_BESIDE_DELIMITER = r"\d[,;|\t]|[,;|\t]\s*[-+.]?\d"
# Cells that start with #: the column names "#" and "# of rooms", and spreadsheets' error values.
_HASH_CELL = r"(?i)\s*#(?:[,;]| ?of [\w ]+[,;\t]\S|N/A|[A-Z/0]{3,5}[!?](?:$|[\s,;|]))"

type Line = tuple[int, str]  # Its number and its text.


class TextFile:
    """A text file, which yields a record for each line that is not a comment.

    Attributes:
        delimiter, format_name: the given or the inferred delimiter, and its name.
        live_line: on a live pipe, the number of the first line of data; otherwise 0.
        comment_count: the number of comment lines so far.
        commented_rows: for each number of cells, the line of a comment that may be a row.
    """

    def __init__(self, file: BufferedReader, options: TableOptions) -> None:
        self._options = options
        self._last_comment: Line = (0, "")
        self.comment_count = 0
        self.commented_rows: dict[int, int] = {}
        is_live = bool(options.live_width) and not file.seekable()
        lines = decode_lines(file, options.encoding, options.skip_count)
        first_lines = self._take_first_lines(lines, is_live)
        self.delimiter = self._select_delimiter([text for _, text in first_lines])
        self.format_name = DELIMITER_NAMES.get(self.delimiter, self.delimiter.strip(NO_DELIMITER))
        self.live_line = first_lines[-1][0] if is_live and first_lines else 0
        self._lines = chain(first_lines, lines)

    def __iter__(self) -> Iterator[Record]:
        next_lines = (text for _, text in self._lines)
        for number, text in self._lines:
            if len(text) > MAX_COLUMNS:
                check_cell_count(number, text, self.delimiter)
            if "#" in text and self._is_comment(text):
                self._register_comment(number, text)
                continue
            try:
                cells = split_line(text, self.delimiter, next_lines)
            except csv.Error as error:
                reason = f"a quoted cell is malformed or never closed ({error})"
                raise TableError(reason, f"line {number}")
            yield Record(number, cells)

    def find_header_comment(self, first: Record) -> list[str] | None:
        """Return the names in a comment just above the record read last, as savetxt writes."""
        number, text = self._last_comment
        cells = split_line(text.lstrip("# \t").replace('"', ""), self.delimiter)
        is_complete = len(cells) == len(first.cells) and not any(map(is_missing, cells))
        return cells if number == first.line - 1 and is_complete and is_text_row(cells) else None

    def _take_first_lines(self, lines: Iterator[Line], is_live: bool) -> list[Line]:
        first_lines = []
        length = 0
        for count, (number, text) in enumerate(lines, 1):
            first_lines.append((number, text))
            length += len(text)
            is_long = length > MAX_LOOKAHEAD_LENGTH and count >= MIN_LOOKAHEAD_LINE_COUNT
            if is_long or count == MAX_LOOKAHEAD_LINE_COUNT:
                break
            if is_live and self._is_data_line(text):
                break
        return first_lines

    def _select_delimiter(self, texts: list[str]) -> str:
        if self._options.delimiter:
            return self._options.delimiter
        if self._options.is_complex:  # The spaces in 1 + 2i are no delimiters.
            texts = [text.replace(" + ", "+").replace(" - ", "-") for text in texts]
        uncommented = [text for text in texts if not self._is_comment(text)]
        return infer_delimiter(uncommented or texts, self._options.decimal_mark == ",")

    def _is_data_line(self, text: str) -> bool:
        """Return whether a line, seen alone, is a row of data and not a title or a header."""
        if self._is_comment(text):
            return False
        cells = split_line(text.replace('"', ""), self._select_delimiter([text]))
        if self._options.has_expected_names(cells) or not any(map(is_number, cells)):
            return False
        text_count = sum(map(is_text, cells))
        return len(cells) - text_count >= min(self._options.live_width, text_count + 1)

    def _is_comment(self, text: str) -> bool:
        if "#" not in text or self._options.has_comments is False:
            return False
        return text.lstrip().startswith("#") and not re.match(_HASH_CELL, text)

    def _register_comment(self, number: int, text: str) -> None:
        """Count a comment, and remember one such as #x,1,2, which may be a labeled row."""
        self.comment_count += 1
        self._last_comment = number, text
        if self._options.has_comments is None and re.match(r"\s*#\w", text):
            cells = split_line(text.replace('"', ""), self.delimiter)
            if any(map(is_number, cells[1:])):
                self.commented_rows.setdefault(len(cells), number)


def decode_lines(file: BufferedReader, encoding: str, skip_count: int) -> Iterator[Line]:
    """Yield the lines after the first `skip_count`. None is read before it is needed."""
    try:
        text_file = TextIOWrapper(file, encoding, newline="")
    except LookupError:
        raise TableError(f"--encoding {encoding} is not a known text encoding")
    number = 0
    try:
        while text := text_file.readline(MAX_LINE_LENGTH):
            number += 1
            if "\0" in text:
                raise TableError("this is not text", f"line {number}", "for UTF-16, see --encoding")
            if len(text) == MAX_LINE_LENGTH:
                reason = f"the line reaches the limit of {MAX_LINE_LENGTH} characters"
                raise TableError(reason, f"line {number}", "save the table as a .npy file")
            if number > skip_count:
                yield number, text.lstrip("\ufeff")
    except UnicodeError:
        remedy = "give --encoding, such as cp1252 or utf-16"
        raise TableError(f"the text is not {encoding}", remedy=remedy)


def check_cell_count(number: int, text: str, delimiter: str) -> None:
    """Refuse a line of more than MAX_COLUMNS cells, before it is split into them."""
    if delimiter in SPACES:
        cell_count = len(text.split(maxsplit=MAX_COLUMNS))
    else:
        cell_count = text.count(delimiter) + 1
    if cell_count > MAX_COLUMNS:
        raise TableError(f"the line exceeds the limit of {MAX_COLUMNS} columns", f"line {number}")


def split_line(line: str, delimiter: str, next_lines: Iterable[str] = ()) -> list[str]:
    """Return the cells of a line. A quoted cell may continue on `next_lines`.

    Raises:
        csv.Error: if a quoted cell is malformed.
    """
    if delimiter in SPACES:
        return _split_at_spaces(line, delimiter)
    if '"' not in line:
        return line.rstrip("\r\n").split(delimiter)
    padding = f'(?<=") +(?={re.escape(delimiter)}|\\s*$)'  # csv allows none after a closing quote.
    lines = (re.sub(padding, "", text) for text in chain([line], next_lines))
    return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))


def _split_at_spaces(line: str, delimiter: str) -> list[str]:
    if delimiter == WHITESPACE and '"' not in line:
        return line.split()
    unquoted_cell = r"\S+(?: [^\s\"]\S*)*+" if delimiter == ALIGNED else r"\S+"
    cells = []
    for cell in re.findall(f"{_QUOTED_CELL}(?!\\S)|{unquoted_cell}", line):
        if cell.startswith('"') and re.fullmatch(_QUOTED_CELL, cell):
            cells.append(cell[1:-1].replace('""', '"'))
        elif " " in cell and all(is_number(part) or is_missing(part) for part in cell.split()):
            cells += cell.split()  # Even in an aligned table, wide numbers may be one space apart.
        else:
            cells.append(cell)
    return cells


def infer_delimiter(lines: list[str], has_decimal_commas: bool) -> str:
    """Return the delimiter that best splits the lines into numbers, or NO_DELIMITER."""
    lines = [line for line in lines if line.strip(" \t\r\n,;|")]
    if len(lines) > 4:  # Inspect the end, which has no titles.
        lines = lines[len(lines) // 2 :][-INSPECTED_LINE_COUNT:]
    has_quotes = any('"' in line for line in lines)
    lines = [line[:INSPECTED_LINE_LENGTH] for line in lines]
    if has_quotes:  # A quoted cell may contain any delimiter, so a number replaces it.
        lines = [re.sub(_QUOTED_CELL, "0", line).replace('"', "") for line in lines]
    penalties = {}
    for delimiter in DELIMITER_NAMES:
        if delimiter == "," and has_decimal_commas and not has_quotes:
            continue
        rows = [
            split_line(line, delimiter)
            for line in lines
            if delimiter in line or delimiter == WHITESPACE
        ]
        if 2 * sum(len(row) > 1 for row in rows) >= max(len(lines), 1):
            penalties[delimiter] = _compute_penalty(rows, len(lines), delimiter)
    return min(penalties, key=penalties.__getitem__, default=NO_DELIMITER)


def _compute_penalty(rows: list[list[str]], line_count: int, delimiter: str) -> tuple[int, ...]:
    """Return the signs that a delimiter is the wrong one, in order of their strength."""
    cells = [cell for row in rows for cell in row if not is_missing(cell)]
    text_cells = [cell for cell in cells if not is_number(cell)]
    has_no_number = len(text_cells) == len(cells)
    unsplit_count = sum(len(re.findall(_DIGIT_BESIDE_DELIMITER, cell)) for cell in text_cells)
    irregular_count = line_count - max(Counter(map(len, rows)).values())
    splits_labels = delimiter in SPACES and irregular_count > 1
    return has_no_number, unsplit_count, splits_labels, len(text_cells)
