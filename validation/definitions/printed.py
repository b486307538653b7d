"""Run the command, and compare the numbers in text, HTML and SVG with their definitions."""

import contextlib
import html
import io
import re
from decimal import Decimal

import numpy as np

from refpca.cli import main

NUMBER = re.compile(r"(?<![\w.])(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)(%?)(?!\w|\.\d)")


def run_command(*arguments):
    """Return the standard output of `refpca`, run in this process. A failure is an error."""
    output, errors = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in "12")
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
        status = main(list(map(str, arguments)))
    if status:
        raise RuntimeError(f"exit status {status}: {errors.buffer.getvalue().decode()}")
    return output.buffer.getvalue().decode()


def write_csv(path, rows, names):
    """Write `rows` in full precision under the header `names`, with NaN as an empty cell."""
    lines = [names, *(["" if np.isnan(x) else repr(float(x)) for x in row] for row in rows)]
    path.write_text("".join(",".join(line) + "\n" for line in lines))
    return path


def extract_text(markup):
    """Return the text of HTML or SVG, without tags and style sheets."""
    return html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", markup))


def parse_numbers(text):
    """Return (token, value, half a unit of the last digit) for each number. 5% is 0.05."""
    numbers = []
    for digits, percent in NUMBER.findall(text.replace("\N{MINUS SIGN}", "-")):
        value = Decimal(digits).scaleb(-2 if percent else 0)
        numbers.append((digits + percent, float(value), 10.0 ** value.as_tuple().exponent / 2))
    return numbers


def compare_text(text, sequences, path="text", *, optional=(), tolerance=1e-9):
    """Yield a message unless the numbers in `text` are roundings of their definitions.

    Each of `sequences`, such as a table's row, must be printed as consecutive numbers. Every other
    number with a decimal point must be in one of the arrays `optional`.
    """
    numbers = parse_numbers(text)

    def is_rounding(number, expected):
        _, value, half_unit = number
        return abs(value - expected) <= half_unit + tolerance * np.maximum(1, abs(expected))

    matched = set()
    for sequence in sequences:
        starts = [
            start
            for start in range(len(numbers) - len(sequence) + 1)
            if all(is_rounding(numbers[start + i], x) for i, x in enumerate(sequence))
        ]
        if not starts:
            yield f"{path}: does not show {np.asarray(sequence).tolist()}"
        matched.update(start + i for start in starts for i in range(len(sequence)))
    optional = np.concatenate([[], *map(np.ravel, optional)])
    for index, number in enumerate(numbers):
        if "." in number[0] and index not in matched and not is_rounding(number, optional).any():
            yield f"{path}: {number[0]} has no definition"
