"""The parsers of options' values."""

import re
from argparse import ArgumentTypeError
from math import nan
lazy import csv

lazy from ..rotation.driver import ROTATION_METHODS

DELIMITERS_BY_NAME = {"tab": "\t", "\\t": "\t", "space": " "}


def parse_component_count(text: str) -> float:
    """Return a count such as 3, or a variance ratio such as 0.9 or 90%."""
    if text.isdecimal() and int(text) > 0:
        return int(text)
    ratio = _parse_ratio(text)
    if not 0 < ratio <= 1:
        raise ArgumentTypeError(f"{text!r} is not a count, or a variance ratio such as 0.9 or 90%")
    return ratio


def parse_component_pair(text: str) -> tuple[int, int]:
    """Return the indices, from 0, of two component numbers such as 2,3."""
    indices = [int(item) - 1 if item.strip().isdecimal() else -1 for item in text.split(",")]
    if len(indices) != 2 or min(indices) < 0 or indices[0] == indices[1]:
        raise ArgumentTypeError(f"{text!r} is not two different component numbers, such as 2,3")
    return indices[0], indices[1]


def parse_integer(text: str, minimum: int) -> int:
    """Return an integer of at least `minimum`."""
    if not (text.isdecimal() and int(text) >= minimum):
        raise ArgumentTypeError(f"{text!r} is not an integer of at least {minimum}")
    return int(text)


def parse_probability(text: str) -> float:
    """Return a probability such as 0.01 or 1%."""
    rate = _parse_ratio(text)
    if not 0 < rate < 1:
        raise ArgumentTypeError(f"{text!r} is not a probability such as 0.01 or 1%")
    return rate


def _parse_ratio(text: str) -> float:
    """Return a number or a percentage as a float, or NaN if it is neither."""
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        return nan


def parse_list(text: str) -> list[str]:
    """Return the items of a comma-separated list, in which an item may be quoted."""
    lines = csv.reader(text.splitlines(), skipinitialspace=True)
    return [item.strip() for line in lines for item in line]


def parse_delimiter(text: str) -> str:
    """Return one character, which may be given by its name."""
    character = DELIMITERS_BY_NAME.get(text, text)
    if len(character) != 1 or character in '"\r\n':
        raise ArgumentTypeError("give one character, 'tab' or 'space'")
    return character


def parse_shape(text: str) -> tuple[int, ...]:
    """Return the lengths in 12, 18x30 or 5x18x30."""
    if not re.fullmatch(r"[1-9]\d*([x,][1-9]\d*)*", text.lower()):
        raise ArgumentTypeError("give the length of each axis, such as 18x30")
    return tuple(map(int, re.findall(r"\d+", text)))


def parse_rotation_method(text: str) -> str | None:
    """Return the name of a rotation method, or None for "none"."""
    if text == "none":
        return None
    if text not in ROTATION_METHODS:
        raise ArgumentTypeError(f"{text!r} is not one of {', '.join(ROTATION_METHODS)} and none")
    return text
