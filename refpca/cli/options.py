"""The options that several subcommands share, and the parsers of their values."""

__lazy_modules__ = ["csv", "refpca.rotation.driver"]

import csv
import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, _ActionsContainer
from collections.abc import Callable
from math import nan

from ..rotation.driver import ROTATION_METHODS

DELIMITERS_BY_NAME = {"tab": "\t", "\\t": "\t", "space": " "}


def parse_component_count(text: str) -> float:
    """Return a count such as 3, or a variance ratio such as 0.9 or 90%."""
    if text.isdecimal() and int(text) > 0:
        return int(text)
    ratio = _parse_ratio(text)
    if not 0 < ratio <= 1:
        raise ArgumentTypeError(f"{text!r} is not a count, or a variance ratio such as 0.9 or 90%")
    return ratio


def make_integer_parser(minimum: int) -> Callable[[str], int]:
    """Return a parser of integers from `minimum` up."""

    def parse_integer(text: str) -> int:
        if not (text.isdecimal() and int(text) >= minimum):
            raise ArgumentTypeError(f"{text!r} is not an integer of at least {minimum}")
        return int(text)

    return parse_integer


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


def add_table_options(parser: ArgumentParser, columns: bool = True) -> None:
    """Add the options that `open_table` reads; without `columns`, none that selects variables."""
    group = parser.add_argument_group("reading the table")
    if columns:
        _add_list_option(group, "--columns", "use these: names, numbers from 1, or ranges")
        _add_list_option(group, "--exclude", "leave these out")
    else:
        parser.set_defaults(columns=[], exclude=[])
    _add_list_option(group, "--labels", "take these as labels, even if numeric")
    add = group.add_argument
    add(
        "--missing",
        action="append",
        default=[],
        metavar="VALUE",
        help="a cell that stands for a missing value, such as -999; repeatable",
    )
    add("--keep-fill-values", action="store_true", help="take an outlier such as -999 as a number")
    add("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    add("--comments", action=BooleanOptionalAction, help="whether # starts a line to be skipped")
    add(
        "--summary-rows",
        action=BooleanOptionalAction,
        help="whether rows labeled Total, Mean and so on are summaries to be left out",
    )
    add("--delimiter", type=parse_delimiter, help="one character, 'tab' or 'space'")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--skip", type=int, default=0, metavar="N", help="skip the first N lines")
    add("--encoding", default="utf-8", help="default: utf-8")
    add("--array", metavar="NAME", help="the array to read from an .npz file")
    add("--sheet", metavar="NAME", help="the sheet of a spreadsheet (default: the first)")
    add("--transpose", action="store_true", help="each row is a variable, and each column a sample")


def add_covariance_option(parser: ArgumentParser, accepts_matrix: bool = True) -> None:
    """Add --no-covariance, and --covariance if the command `accepts_matrix`.

    If neither is given, `open_table` refuses a table that is evidently a covariance matrix.
    """
    parser.set_defaults(covariance=None)
    if accepts_matrix:
        parser.add_argument(
            "--covariance",
            action="store_const",
            const=True,
            help="the file is a covariance or correlation matrix, or one triangle of it",
        )
    parser.add_argument(
        "--no-covariance",
        dest="covariance",
        action="store_const",
        const=False,
        help="the rows are samples, even if they form a symmetric matrix",
    )


def add_model_options(parser: ArgumentParser) -> None:
    """Add the options that define the matrix to decompose."""
    add = parser.add_argument
    add("--scale", action="store_true", help="divide each column by its standard deviation")
    add("--no-center", dest="center", action="store_false", help="do not subtract the means")
    add("--ddof", type=int, default=1, help="the divisor is n - DDOF (default: 1)")


def add_rotation_options(parser: ArgumentParser, default: str | None = None) -> None:
    """Add the options that set `rotation` and `normalize`."""
    add_rotation_method_options(parser.add_mutually_exclusive_group(), default)
    parser.add_argument(
        "--no-normalize",
        dest="normalize",
        action="store_false",
        help="rotate without Kaiser normalization",
    )


def add_rotation_method_options(group: _ActionsContainer, default: str | None = None) -> None:
    """Add to a mutually exclusive group the options that set `rotation`, a method or None."""
    group.add_argument(
        "--rotation",
        type=parse_rotation_method,
        default=default,
        metavar="METHOD",
        help="varimax, quartimax, equamax, parsimax, promax, oblimin, geomin or none "
        f"(default: {default or 'none'})",
    )
    group.add_argument(
        "--varimax",
        dest="rotation",
        action="store_const",
        const="varimax",
        help="the same as --rotation varimax",
    )


def add_alpha_option(parser: _ActionsContainer) -> None:
    """Add the option that says what an image's alpha channel means."""
    parser.add_argument(
        "--alpha",
        choices=["mask", "band"],
        help="whether an alpha channel masks the pixels where it is 0, or is a band of data",
    )


def add_result_options(parser: ArgumentParser) -> None:
    """Add the options for JSON, the report and the figures."""
    add = parser.add_argument
    add("--json", action="store_true", help="print JSON")
    add("--report", metavar="FILE.html", help="write one page with the figures and tables")
    add("--figures", metavar="DIR", help="write each figure as an SVG file")


def add_resampling_options(parser: ArgumentParser) -> None:
    """Add the options of the bootstrap, and those of all work that is random or long."""
    add = parser.add_argument_group("resampling").add_argument
    add(
        "--bootstrap",
        type=make_integer_parser(2),
        metavar="N",
        help="give intervals from N resamples, such as 500",
    )
    add(
        "--confidence",
        type=parse_probability,
        default=0.95,
        metavar="LEVEL",
        help="of those intervals (default: 95%%)",
    )
    add(
        "--block-length",
        type=make_integer_parser(1),
        metavar="N",
        help="resample runs of N consecutive samples",
    )
    add("--seed", type=make_integer_parser(0), default=0, help="of all random draws (default: 0)")
    add(
        "--jobs",
        type=make_integer_parser(1),
        metavar="N",
        help="processes to use (default: every core if that pays)",
    )


def _add_list_option(group: _ActionsContainer, flag: str, description: str) -> None:
    group.add_argument(
        flag, type=parse_list, action="extend", default=[], metavar="A,B", help=description
    )
