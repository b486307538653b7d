"""Numeric columns that identify, date or classify a sample, and so are not measurements."""

from itertools import pairwise

from .cells import is_number
from .kinds import iterate_column
from .layout import Layout

# A name is compared in lower case, by its words. These are labels whatever their values.
YEAR_NAMES = {"year", "yr", "jahr", "année", "año"}
DATE_NAMES = {*YEAR_NAMES, "date", "datetime", "timestamp", "datum", "fecha"}
# These are labels if their values are integers.
CODE_NAMES = {"id", "idx", "index", "class", "label", "target", "cluster", "category", "group"}
CODE_NAMES |= {"subject", "participant", "patient", "respondent", "site", "station", "batch"}
CODE_NAMES |= {"species", "type", "code", "zip", "zipcode", "fips"}
DATE_PART_NAMES = {"quarter", "month", "mon", "week", "day", "doy", "hour"}  # Only beside a year.
# These also name measurements. They are labels if their values increase, count, or are dates.
SERIAL_NAMES = {"sample", "specimen", "case", "obs", "observation", "record", "row", "rownames"}
COUNTER_WORDS = {*SERIAL_NAMES, "no", "nr", "n", "num", "number", "run", "trial", "plot", "item"}
TIME_WORDS = {"date", "day", "week", "month", "time", "period", "when", "created", "updated"}

YEARS = (1800, 2100)
SPREADSHEET_DATES = (18_264, 73_051)  # Serial numbers of the years 1950 to 2099.
COMPACT_DATES = (18_000_101, 22_001_231)  # YYYYMMDD
UNIX_SECONDS = (1e9, 4e9)
UNIX_MILLISECONDS = (1e12, 4e12)
DATE_RANGES = [SPREADSHEET_DATES, COMPACT_DATES, UNIX_SECONDS, UNIX_MILLISECONDS]
CALENDAR_STEPS = [{1}, {1, 3}, {7}, {28, 29, 30, 31}, {90, 91, 92}, {365, 366}]  # In days.


def is_identifier(layout: Layout, index: int) -> bool:
    """Return whether a numeric column is a label, by its name and its first values."""
    words = split_name(layout.names[index])
    name = " ".join(words)
    if name in DATE_NAMES:
        return True
    if name in CODE_NAMES or ("id" in words and (words[-1] == "id" or words[-1] in COUNTER_WORDS)):
        return is_integer_column(read_plain_numbers(layout, index))
    if name in DATE_PART_NAMES and not YEAR_NAMES.isdisjoint(map(str.lower, layout.names)):
        return is_integer_column(read_plain_numbers(layout, index))
    if name in SERIAL_NAMES:
        values = read_plain_numbers(layout, index)
        return is_integer_column(values) and min(compute_steps(values), default=0) > 0
    is_r_index = index == 0 and layout.names[0] in ("X", "...1") and "Y" not in layout.names
    if is_r_index or (words and COUNTER_WORDS.issuperset(words)):
        values = read_plain_numbers(layout, index)
        return values[:1] in ([0], [1]) and compute_steps(values) == {1}
    if not TIME_WORDS.isdisjoint(words):
        values = read_plain_numbers(layout, index)
        if any(is_within_range(values, *date_range) for date_range in DATE_RANGES):
            return True
    return index == 0 and layout.width > 1 and is_date_sequence(read_plain_numbers(layout, index))


def split_name(name: str) -> list[str]:
    """Return the words of a name in lower case, without any unit in brackets.

    >>> split_name("sampleID"), split_name("Date (UTC)"), split_name("row_no.")
    (['sample', 'id'], ['date'], ['row', 'no'])
    """
    name = name.partition("(")[0].partition("[")[0].strip()
    if name.endswith(("ID", "Id")) and name[-3:-2].islower():
        name = name[:-2] + " id"
    for separator in "_.-":
        name = name.replace(separator, " ")
    return name.lower().split()


def read_plain_numbers(layout: Layout, index: int) -> list[float]:
    """Return the first numbers of a column, or none if one has a notation that no code has."""
    cells = iterate_column(layout.late_records.get(index, layout.records), index)
    try:
        return [float(c.replace(",", ".")) for c in cells if is_number(c)]
    except ValueError:
        return []


def is_integer_column(values: list[float]) -> bool:
    """Return whether there are values, and none has a fractional part."""
    return bool(values) and all(x % 1 == 0 for x in values)


def is_date_sequence(values: list[float]) -> bool:
    """Return whether the values are consecutive years, or a spreadsheet's dates at even steps."""
    if len(values) < 3:
        return False
    if is_within_range(values, *YEARS):
        return compute_steps(values) == {1}
    if is_within_range(values, *SPREADSHEET_DATES):
        return any(compute_steps(values) <= steps for steps in CALENDAR_STEPS)
    return False


def is_within_range(values: list[float], low: float, high: float) -> bool:
    """Return whether there are values, and all lie from `low` to `high`."""
    return bool(values) and low <= min(values) and max(values) <= high


def compute_steps(values: list[float]) -> set[float]:
    """Return the distinct differences between consecutive values."""
    return {b - a for a, b in pairwise(values)}
