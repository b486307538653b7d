"""Declaring a subcommand's options, and the options that several subcommands share."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, HelpFormatter, Namespace
from collections.abc import Callable, Collection
from functools import partial

from ..core.types import Parameter
from .option_values import (
    parse_delimiter,
    parse_integer,
    parse_list,
    parse_probability,
    parse_rotation_method,
)

DEFAULT_HELP_WIDTH = 78

type OptionAdder = Callable[..., None]  # `add_option`, for one group.


class Arguments(Namespace):
    """The parsed options of a subcommand, as attributes."""

    def __init__(self, parser: ArgumentParser) -> None:
        self._actions = parser._actions

    @property
    def has_figures(self) -> bool:
        """Whether any output needs the figures."""
        return bool(self.report or self.figures)

    def find_given_options(self, names: Collection[str]) -> dict[str, str]:
        """Return the flag of each of these attributes that differs from its default."""
        flags: dict[str, str] = {}
        for action in self._actions:
            if action.dest in names and getattr(self, action.dest) != action.default:
                flags.setdefault(action.dest, "/".join(action.option_strings))
        return flags

    def reject_options(self, names: Collection[str], condition: str) -> None:
        """Raise ValueError if one of these attributes was given, since it has no effect."""
        for flag in self.find_given_options(names).values():
            raise ValueError(f"{flag} has no effect {condition}: omit {flag}")


class CommandParser(ArgumentParser):
    """The parser of one subcommand."""

    def __init__(self, name: str = "", description: str = "") -> None:
        # Without a width, argparse imports shutil at each start.
        column_count = os.get_terminal_size().columns if os.isatty(1) else 0
        width = column_count - 2 if column_count else DEFAULT_HELP_WIDTH
        formatter = partial(HelpFormatter, width=width)
        super().__init__(f"refpca {name}", description=description, formatter_class=formatter)

    def parse_arguments(self, argv: list[str]) -> Arguments:
        """Return the options, after checking the rules that hold for every subcommand."""
        args = self.parse_args(argv, Arguments(self))
        if not getattr(args, "bootstrap", None):
            args.reject_options(["confidence", "block_length"], "without --bootstrap")
        if getattr(args, "scores", None) == "-" and args.json:
            self.error("--scores - and --json cannot share standard output")
        return args

    def add_option(
        self, usage: str, description: str | None, group: Parameter = None, **settings: Parameter
    ) -> None:
        """Add an option or a positional argument, as the help shows it.

        "--save FILE" takes a value, as does an option with choices. Otherwise, "--scale" sets
        `scale` to True, and "--no-center" sets `center` to False. `settings` go to `add_argument`.
        """
        flag, _, metavar = usage.partition(" ")
        if metavar:
            settings["metavar"] = metavar
        elif flag.startswith("--no-"):
            settings = {"action": "store_false", "dest": flag.removeprefix("--no-")} | settings
        elif flag.startswith("-") and "choices" not in settings:
            settings.setdefault("action", "store_true")
        (group or self).add_argument(flag, help=description, **settings)

    def add_section(self, title: str) -> OptionAdder:
        """Return a function that adds an option under this heading of the help."""
        return partial(self.add_option, group=self.add_argument_group(title))

    def add_alternatives(self) -> OptionAdder:
        """Return a function that adds one of several options that exclude each other."""
        return partial(self.add_option, group=self.add_mutually_exclusive_group())

    def add_table_options(self, columns: bool = True) -> None:
        """Add the options that `open_table` reads; without `columns`, none to select variables."""
        add = self.add_section("reading the table")
        add_list = partial(add, type=parse_list, action="extend", default=[])
        add_toggle = partial(add, action=BooleanOptionalAction)
        if columns:
            add_list("--columns A,B", "use these: names, numbers from 1, or ranges")
            add_list("--exclude A,B", "leave these out")
        else:
            self.set_defaults(columns=[], exclude=[])
        add_list("--labels A,B", "take these as labels, even if numeric")
        add(
            "--missing VALUE",
            "a cell that stands for a missing value, such as -999; repeatable",
            action="append",
            default=[],
        )
        add("--keep-fill-values", "take an outlier such as -999 as a number")
        add_toggle("--header", "whether the first row names the columns")
        add_toggle("--comments", "whether # starts a line to be skipped")
        add_toggle(
            "--summary-rows",
            "whether rows labeled Total, Mean and so on are summaries to be left out",
        )
        add("--delimiter DELIMITER", "one character, 'tab' or 'space'", type=parse_delimiter)
        add("--decimal MARK", "the decimal mark: . or ,", choices=[".", ","])
        add("--skip N", "skip the first N lines", type=int, default=0)
        add("--encoding ENCODING", "default: utf-8", default="utf-8")
        add("--array NAME", "the array to read from an .npz file")
        add("--sheet NAME", "the sheet of a spreadsheet (default: the first)")
        add("--transpose", "each row is a variable, and each column a sample")

    def add_covariance_option(self, accepts_matrix: bool = True) -> None:
        """Add --no-covariance, and --covariance if the command `accepts_matrix`.

        If neither is given, `open_table` refuses a table that is evidently a covariance matrix.
        """
        add = partial(self.add_option, default=None)
        if accepts_matrix:
            add(
                "--covariance",
                "the file is a covariance or correlation matrix, or one triangle of it",
            )
        add("--no-covariance", "the rows are samples, even if they form a symmetric matrix")

    def add_model_options(self) -> None:
        """Add the options that define the matrix to decompose."""
        add = self.add_option
        add("--scale", "divide each column by its standard deviation")
        add("--no-center", "do not subtract the means")
        add("--ddof DDOF", "the divisor is n - DDOF (default: 1)", type=int, default=1)

    def add_rotation_options(self, default: str | None = None) -> None:
        """Add the options that set `rotation` and `normalize`."""
        self.add_rotation_methods(default)
        self.add_option("--no-normalize", "rotate without Kaiser normalization")

    def add_rotation_methods(self, default: str | None = None) -> OptionAdder:
        """Add the alternatives that set `rotation`. Return a function that adds another."""
        add = self.add_alternatives()
        add(
            "--rotation METHOD",
            "varimax, quartimax, equamax, parsimax, promax, oblimin, geomin or none "
            f"(default: {default or 'none'})",
            type=parse_rotation_method,
            default=default,
        )
        add(
            "--varimax",
            "the same as --rotation varimax",
            dest="rotation",
            action="store_const",
            const="varimax",
        )
        return add

    def add_result_options(self) -> None:
        """Add the options that a `Report` reads."""
        add = self.add_option
        add("--json", "print JSON")
        add("--report FILE.html", "write one page with the figures and tables")
        add("--figures DIR", "write each figure as an SVG file")

    def add_resampling_options(self) -> None:
        """Add the options of the bootstrap, and those of all work that is random or long."""
        add = self.add_section("resampling")

        def add_integer(usage: str, description: str, minimum: int, **settings: int) -> None:
            add(usage, description, type=partial(parse_integer, minimum=minimum), **settings)

        add_integer("--bootstrap N", "give intervals from N resamples, such as 500", minimum=2)
        add(
            "--confidence LEVEL",
            "of those intervals (default: 95%%)",
            type=parse_probability,
            default=0.95,
        )
        add_integer("--block-length N", "resample runs of N consecutive samples", minimum=1)
        add_integer("--seed SEED", "of all random draws (default: 0)", minimum=0, default=0)
        add_integer("--jobs N", "processes to use (default: every core if that pays)", minimum=1)


def add_alpha_option(add: OptionAdder) -> None:
    """Add the option that says what an image's alpha channel means."""
    description = "whether an alpha channel masks the pixels where it is 0, or is a band of data"
    add("--alpha", description, choices=["mask", "band"])


def list_table_options() -> set[str]:
    """Return the attributes that `add_table_options` declares."""
    parser = CommandParser()
    parser.add_table_options()
    return set(vars(parser.parse_args([])))
