"""Reading a student's answer sheet: each number, with the precision that it was written in."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from ..core.errors import DataError
from .exercises import QUESTIONS

MAX_DIGITS = 50  # On either side of the decimal point.
NUMBER_SYNTAX = "write a number as 0.5 or 2/3"
LIST_SYNTAX = "write a list as [1, 0.5, 2/3], and a matrix as [[1, 0], [0, 1]]"
TYPOGRAPHIC_CHARACTERS = str.maketrans("\u2212\u2013“”‘’\xa0", "--\"\"'' ")
# A comment, a string, or a number that TOML lacks, which is the group: 2/3, .5 or 5.
SHEET_TOKEN = re.compile(
    r"""\#.*|".*?"|'.*?'|(?<![\w.+-])([+-]?(?:\d+ */ *\d+|\.\d+|\d+\.))(?![\w.])"""
)


@dataclass(frozen=True)
class WrittenNumber:
    """A `value`, within `tolerance` of what it stands for: half a unit in its last decimal."""

    value: Fraction
    tolerance: Fraction = Fraction(0)

    def apply_function(self, function: Callable[[Fraction], Fraction]) -> WrittenNumber:
        """Return the image of this interval under a monotonic function."""
        low, high = function(self.value - self.tolerance), function(self.value + self.tolerance)
        return WrittenNumber((low + high) / 2, abs(high - low) / 2)


type Answer = list[list[WrittenNumber]]  # A list of numbers is one row.


def parse_answer_sheet(text: str) -> dict[str, Answer]:
    """Return the answer under each key of a TOML sheet. Raise DataError if it is malformed."""
    text = text.translate(TYPOGRAPHIC_CHARACTERS)
    text = SHEET_TOKEN.sub(lambda match: f'"{match[1]}"' if match[1] else match[0], text)
    try:
        sheet = tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        raise DataError(f"line {error.lineno}", f"invalid TOML ({error.msg}): {LIST_SYNTAX}")
    keys = ", ".join(QUESTIONS)
    if not sheet:
        raise DataError("", f"the sheet has no answer: its keys are {keys}")
    for key in sheet:
        if key not in QUESTIONS:
            raise DataError("", f"{key!r} is no step: the keys are {keys}")
    return {key: _parse_answer(key, sheet[key]) for key in QUESTIONS if key in sheet}


def _parse_answer(key: str, value: object) -> Answer:
    if not isinstance(value, list):
        raise DataError(key, "expected a list in brackets, such as [1, 0.25]")
    rows = value if all(isinstance(row, list) for row in value) else [value]
    return [
        [_parse_number(key, f"{key}, row {i}, entry {j}", x) for j, x in enumerate(row, 1)]
        for i, row in enumerate(rows, 1)
        if row
    ]


def _parse_number(key: str, location: str, entry: object) -> WrittenNumber:
    text = str(entry).strip()
    if match := re.fullmatch(r"([+-]?\d{1,50}) */ *([1-9]\d{0,49})", text):
        return WrittenNumber(Fraction(int(match[1]), int(match[2])))
    if not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", text):
        raise DataError(location, f"{text[:40]!r} is not a number: {NUMBER_SYNTAX}")
    number = Decimal(text)
    decimals = max(-int(number.as_tuple().exponent), 0)
    if max(decimals, number.adjusted()) > MAX_DIGITS:
        raise DataError(location, f"the number has more than {MAX_DIGITS} digits")
    if key == "eigenvectors" and not decimals:  # A rounded unit vector would hold nothing.
        return WrittenNumber(Fraction(number))
    return WrittenNumber(Fraction(number), Fraction(1, 2 * 10**decimals))
