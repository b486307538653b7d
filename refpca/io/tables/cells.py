"""What a cell, a row or a column holds: numbers in any usual notation, text, or nothing."""

import re
from collections.abc import Iterable, Iterator
from math import isfinite, nan

from ...core.floats import MAX_EXACT_INTEGER
from .options import TableError

NUMBER = "number"
TEXT = "text"
EMPTY = "empty"
# The majority of distinct cells that decides a column's kind. A column that is wrongly taken as
# numeric raises an error, but one that is wrongly taken as text does not.
DECISIVE_NUMBERS = 8
DECISIVE_TEXTS = 20

MISSING_SPELLINGS = {"", "na", "n/a", "nan", "null", "#n/a", "<na>"}
FAILED_NUMBER_SPELLINGS = {"inf", "infinity", "∞", "nan", "#div/0!", "#value!", "#num!", "#ref!"}
MAX_NUMBER_LENGTH = 2000  # More than the exact decimal expansion of any float needs.
MAX_QUOTED_LENGTH = 40  # Of a cell that is quoted in a message.
MAX_UNIT_LENGTH = 5

_GROUP_SEPARATORS = "'’ \xa0\u2009\u202f"  # Between thousands, besides the other decimal mark.
_NUMBER_TEMPLATE = (  # Digits with any exponent, or else with their thousands grouped.
    r"[-+−]?(?:(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eEdD][-+−]?\d+)?"
    r"|[1-9]\d{{0,2}}(?:[{separators}]\d{{3}})+(?:[{mark}]\d*)?)"
)
_NUMBER_PATTERNS = {
    ".": _NUMBER_TEMPLATE.format(mark=".", separators="," + _GROUP_SEPARATORS),
    ",": _NUMBER_TEMPLATE.format(mark=",", separators="." + _GROUP_SEPARATORS),
}
_TO_PYTHON_NOTATION = {
    ".": str.maketrans("dD−", "ee-", "," + _GROUP_SEPARATORS),
    ",": str.maketrans(",dD−", ".ee-", "." + _GROUP_SEPARATORS),
}
_DELETE_ANNOTATIONS = str.maketrans("", "", "%$€£¥*†()")
_UNIT_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZµ°/"


class Record:
    """The `cells` of one row as text, and the number of the `line` on which it starts."""

    __slots__ = ("cells", "line")

    def __init__(self, line: int, cells: list[str]) -> None:
        self.line = line
        self.cells = cells


def is_missing(cell: str) -> bool:
    """Return whether the cell is one of the usual spellings of a missing value."""
    return cell.strip().lower() in MISSING_SPELLINGS


def find_decimal_marks(cell: str) -> list[str]:
    """Return the decimal marks with which the cell is a number.

    >>> find_decimal_marks("1,5"), find_decimal_marks("1,500"), find_decimal_marks("one")
    ([','], ['.', ','], [])
    """
    text = cell.strip()
    if len(text) > MAX_NUMBER_LENGTH or not text.lstrip("-+−.,")[:1].isdecimal():
        return []
    whole, point, fraction = text.removeprefix("-").partition(".")
    if whole.isdecimal() and (not point or (fraction.isdecimal() and len(fraction) != 3)):
        return ["."] if point else [".", ","]  # The usual cases need no pattern to be compiled.
    return [mark for mark, pattern in _NUMBER_PATTERNS.items() if re.fullmatch(pattern, text)]


def is_number(cell: str) -> bool:
    """Return whether the cell is a number with either decimal mark."""
    return bool(find_decimal_marks(cell))


def is_text(cell: str) -> bool:
    """Return whether the cell is neither a number nor missing."""
    return not (is_number(cell) or is_missing(cell))


def is_text_row(cells: list[str]) -> bool:
    """Return whether the cells include text, and no number."""
    return not any(map(is_number, cells)) and not all(map(is_missing, cells))


def is_censored(cell: str) -> bool:
    """Return whether the cell is a bound such as <5, as a laboratory reports a detection limit."""
    text = cell.strip()
    return text.startswith(("<", ">", "≤", "≥")) and is_number(text[1:].removeprefix("="))


def is_failed_number(cell: str) -> bool:
    """Return whether the cell is what a program writes for a number that it cannot compute."""
    return cell.strip().lstrip("+-").lower() in FAILED_NUMBER_SPELLINGS


def is_annotated_number(cell: str) -> bool:
    """Return whether the cell is a number with a unit, a footnote, an error or parentheses.

    >>> all(map(is_annotated_number, ["$5", "5%", "1.5kg", "5 kg", "5.1*", "5 ± 2", "(5)"]))
    True
    """
    bare = cell[:MAX_QUOTED_LENGTH].partition("±")[0].translate(_DELETE_ANNOTATIONS)
    if bare != cell and is_number(bare):
        return True
    # Without a decimal mark or a space, it is more likely a code such as 12B.
    number = bare.rstrip(_UNIT_CHARACTERS)
    has_unit = 0 < len(bare) - len(number) <= MAX_UNIT_LENGTH
    return has_unit and is_number(number) and not number.isdecimal()


def quote_cell(cell: str) -> str:
    """Return the start of the cell in quotes, for a message."""
    return repr(cell.strip()[:MAX_QUOTED_LENGTH])


def convert_notation(cell: str, decimal_mark: str) -> str:
    """Return a number with this decimal mark as text that `float` accepts."""
    return cell.strip().translate(_TO_PYTHON_NOTATION[decimal_mark])


def parse_number(cell: str, decimal_mark: str) -> float:
    """Return the nearest float, or an int if the cell is an integer that is too long for one.

    Raises:
        TableError: without a location, if the cell is no finite number with this decimal mark.

    >>> parse_number("1.234,5", ","), parse_number("−1.5D+03", ".")
    (1234.5, -1500.0)
    """
    if decimal_mark not in find_decimal_marks(cell):
        raise _build_cell_error(cell, decimal_mark)
    text = convert_notation(cell, decimal_mark)
    number = float(text)
    if not isfinite(number):
        raise TableError(f"{quote_cell(cell)} is too large for a float")
    if abs(number) >= MAX_EXACT_INTEGER and text.lstrip("+-").isdecimal():
        return int(text)
    return number


def estimate_number(cell: str, preferred_mark: str | None = None, default: float = nan) -> float:
    """Return the number in a cell, or `default`. An invalid cell is reported when it is parsed."""
    marks = find_decimal_marks(cell)
    try:
        return parse_number(cell, marks[0] if len(marks) == 1 else preferred_mark or ".")
    except TableError:
        return default


def _build_cell_error(cell: str, decimal_mark: str) -> TableError:
    quoted = quote_cell(cell)
    if is_number(cell):
        reason = f"{quoted} is not a number with the decimal mark '{decimal_mark}'"
        return TableError(reason, remedy="see --decimal")
    if is_censored(cell):
        remedy = (
            f"replace it with an estimate, give --missing={quoted} to take it as missing, "
            "or name the column in --exclude or --labels"
        )
        return TableError(f"{quoted} is a bound, not a number", remedy=remedy)
    remedy = (
        f"correct it, give --missing={quoted} if it stands for a missing value, "
        "or name the column in --labels"
    )
    return TableError(f"{quoted} is not a finite number", remedy=remedy)


def count_used_cells(cells: list[str]) -> int:
    """Return the number of cells up to the last that is not blank."""
    count = len(cells)
    while count and not cells[count - 1].strip():
        count -= 1
    return count


def iterate_column(records: Iterable[Record], index: int) -> Iterator[str]:
    """Yield the stripped cells of a column, from the records that are long enough."""
    return (record.cells[index].strip() for record in records if index < len(record.cells))


def classify_columns(records: list[Record], width: int) -> list[str]:
    """Return the kind of each of the first `width` columns."""
    return [classify_cells(iterate_column(records, j)) for j in range(width)]


def classify_cells(cells: Iterable[str]) -> str:
    """Return TEXT if most of the cells are text, and also most of the distinct cells.

    Otherwise the text is a mistake or a placeholder, which is reported when its row is read.

    >>> classify_cells(["ND", "ND", "ND", "210", "38"]), classify_cells(["a", "b", "3"])
    ('number', 'text')
    """
    numbers: dict[str, int] = {}
    texts: dict[str, int] = {}
    for cell in cells:
        if cell in texts:
            texts[cell] += 1
        elif cell in numbers or is_number(cell):
            numbers[cell] = numbers.get(cell, 0) + 1
        elif is_missing(cell):
            continue
        elif is_censored(cell) or is_failed_number(cell):
            numbers[cell] = 1
        else:
            texts[cell] = 1
        if (
            len(numbers) > len(texts) + DECISIVE_NUMBERS
            or len(texts) > len(numbers) + DECISIVE_TEXTS
        ):
            break
    if not (numbers or texts):
        return EMPTY
    is_mostly_text = len(texts) > len(numbers) and sum(texts.values()) > sum(numbers.values())
    return TEXT if is_mostly_text else NUMBER
