"""The role of each column: a variable, a label, the weights, or none."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise

from ...reporting.formatting import format_list
from .cells import EMPTY, NUMBER, TEXT, is_annotated_number, is_number, iterate_column, quote_cell
from .layout import TableLayout
from .options import TableError, TableOptions

INSPECTED_ROW_COUNT = 40
MAX_LISTED_COLUMNS = 100

# Identifiers are numeric columns that name, date or classify a sample, and so are labels.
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
KNOWN_WORDS = DATE_NAMES | CODE_NAMES | DATE_PART_NAMES | COUNTER_WORDS | TIME_WORDS

YEARS = (1800, 2100)
SPREADSHEET_DATES = (18_264, 73_051)  # Serial numbers of the years 1950 to 2099.
COMPACT_DATES = (18_000_101, 22_001_231)  # YYYYMMDD
UNIX_SECONDS = (1e9, 4e9)
UNIX_MILLISECONDS = (1e12, 4e12)
DATE_RANGES = [SPREADSHEET_DATES, COMPACT_DATES, UNIX_SECONDS, UNIX_MILLISECONDS]
CALENDAR_STEPS = [{1}, {1, 3}, {7}, {28, 29, 30, 31}, {90, 91, 92}, {365, 366}]  # In days.


class ColumnSelection:
    """The columns to read, as indices. By default the numeric ones are the variables.

    `variables` replaces `options.columns`, and `summaries` adds to `options.excluded_columns`.

    Attributes:
        variables, labels: the columns of a row's values and labels.
        weight: the column of the weights, or None.
        explicit_labels: the labels that the user named.
        identifiers: the numeric columns that are labels by inference.
        implicit_exclusions: the text and empty columns that are not variables by inference.
    """

    def __init__(
        self,
        layout: TableLayout,
        options: TableOptions,
        variables: list[int] | None = None,
        summaries: Iterable[int] = (),
    ) -> None:
        self.weight = None
        if options.weight_column is not None:
            self.weight, *others = find_columns(layout, [options.weight_column])
            if others:
                raise TableError("--weights takes one column, not a range")
        self.explicit_labels = find_columns(layout, options.label_columns)
        assigned = {self.weight, *self.explicit_labels, *summaries}
        assigned.update(find_columns(layout, options.excluded_columns))
        variables = variables or find_columns(layout, options.columns)
        self.variables = [j for j in variables if j not in assigned]

        assigned.update(variables)
        kinds = {j: kind for j, kind in enumerate(layout.kinds) if j not in assigned}
        self.identifiers = []
        if options.detect_identifiers and not options.is_matrix:
            self.identifiers = [j for j in kinds if kinds[j] == NUMBER and is_identifier(layout, j)]
        text_columns = [j for j in kinds if kinds[j] == TEXT]
        self.labels = sorted(self.explicit_labels + self.identifiers + text_columns)

        self.implicit_exclusions = []
        if not variables:
            variable_kinds = (NUMBER, EMPTY) if options.keep_empty_columns else (NUMBER,)
            self.implicit_exclusions = [j for j in kinds if kinds[j] not in variable_kinds]
            excluded = {*self.implicit_exclusions, *self.identifiers}
            self.variables = [j for j in kinds if j not in excluded]


def check_selection(layout: TableLayout, selection: ColumnSelection) -> None:
    """Raise TableError if there is no variable, or if one would be lost because it has units."""
    for j in selection.implicit_exclusions:
        cells = list(islice(iterate_column(layout.records, j), INSPECTED_ROW_COUNT))
        amounts = list(filter(is_annotated_number, cells))
        if 2 * len(amounts) > len(cells):
            raise TableError(
                f"the values have units or other marks, as in {quote_cell(amounts[0])}",
                layout.describe_column(j),
                "remove the marks, or name the column in --labels or --exclude",
            )
    if selection.variables:
        return
    if selection.identifiers:
        names = format_list([layout.names[j] for j in selection.identifiers])
        reason = f"the only numeric columns are labels ({names})"
        raise TableError(reason, remedy="name the variables in --columns")
    raise TableError("no column of numbers was found", remedy="see --delimiter and --columns")


def describe_columns(layout: TableLayout, selection: ColumnSelection) -> list[str]:
    """Return a sentence for each kind of column that is not a variable."""
    notes = []
    if selection.labels:
        notes.append(f"Labels: {format_list([layout.names[j] for j in selection.labels])}.")
    if selection.identifiers:
        names = format_list([layout.names[j] for j in selection.identifiers])
        notes.append(f"Numeric, but taken as an identifier, date or class: {names}. See --columns.")
    if selection.weight is not None:
        notes.append(f"Frequency weights: {layout.names[selection.weight]}.")
    used = {*selection.variables, *selection.labels, selection.weight}
    unused_names = [
        f"{name} (empty)" if kind == EMPTY else name
        for j, (name, kind) in enumerate(zip(layout.names, layout.kinds))
        if j not in used
    ]
    if unused_names:
        notes.append(f"Columns left out: {format_list(unused_names, MAX_LISTED_COLUMNS)}.")
    return notes


def find_columns(layout: TableLayout, specifiers: Sequence[str]) -> list[int]:
    """Return the indices of columns given by name, by a number from 1, or by a range of either."""
    indices: list[int] = []
    for specifier, index in zip(specifiers, match_names(layout.names, specifiers)):
        bounds = specifier.split("-")
        if index is not None:
            indices.append(index)
        elif (
            len(bounds) <= 2
            and all(bound.isdecimal() for bound in bounds)
            and 1 <= int(bounds[0]) <= int(bounds[-1]) <= layout.width
        ):
            indices += range(int(bounds[0]) - 1, int(bounds[-1]))
        else:
            indices += find_name_range(layout.names, specifier)
    return list(dict.fromkeys(indices))


def find_name_range(names: list[str], specifier: str) -> range:
    """Return the indices from one name to another, as in q1-q10. A name may contain a hyphen."""
    splits = [(specifier[:i], specifier[i + 1 :]) for i, c in enumerate(specifier) if c == "-"]
    matches = [match_names(names, [first.strip(), last.strip()]) for first, last in splits]
    ranges = [range(i, j + 1) for i, j in matches if i is not None and j is not None]
    if not ranges:
        raise TableError(f"there is no column {specifier!r}, only {format_list(names, 30)}")
    if len(ranges) > 1:
        raise TableError(f"the range {specifier!r} is ambiguous", remedy="give column numbers")
    if not ranges[0]:
        raise TableError(f"the range {specifier!r} ends before it starts", remedy="swap the names")
    return ranges[0]


def match_names(available_names: list[str], names: Sequence[str]) -> list[int | None]:
    """Return the index of each name, or None. Case is ignored where that is unambiguous.

    >>> match_names(["LENGTH", "x", "X", "t"], ["length", "X", "T", "t"])
    [0, 2, None, 3]
    """
    if not names:
        return []
    exact = {name: j for j, name in enumerate(available_names)}
    caseless = {name.casefold(): j for name, j in exact.items()}
    available_counts = Counter(map(str.casefold, available_names))
    for key, count in Counter(map(str.casefold, set(names))).items():
        if count > 1 or available_counts[key] > 1:
            caseless.pop(key, None)
    return [exact.get(name, caseless.get(name.casefold())) for name in names]


def is_identifier(layout: TableLayout, index: int) -> bool:
    """Return whether a numeric column is a label, by its name and its first values."""
    words = split_name(layout.names[index])
    name = " ".join(words)
    if index and KNOWN_WORDS.isdisjoint(words):
        return False
    if name in DATE_NAMES:
        return True
    values = read_plain_numbers(layout, index)
    steps = {b - a for a, b in pairwise(values)}
    are_integers = bool(values) and all(x % 1 == 0 for x in values)

    def is_within_range(bounds: tuple[float, float]) -> bool:
        return bool(values) and bounds[0] <= min(values) and max(values) <= bounds[1]

    if name in CODE_NAMES or ("id" in words and (words[-1] == "id" or words[-1] in COUNTER_WORDS)):
        return are_integers
    if name in DATE_PART_NAMES and not YEAR_NAMES.isdisjoint(map(str.lower, layout.names)):
        return are_integers
    if name in SERIAL_NAMES:
        return are_integers and min(steps, default=0) > 0
    is_r_index = index == 0 and layout.names[0] in ("X", "...1") and "Y" not in layout.names
    if is_r_index or (words and COUNTER_WORDS.issuperset(words)):
        return values[:1] in ([0], [1]) and steps == {1}
    if not TIME_WORDS.isdisjoint(words) and any(map(is_within_range, DATE_RANGES)):
        return True
    if index or layout.width == 1 or len(values) < 3:
        return False
    # A first column of any name may hold consecutive years, or dates at even steps.
    if is_within_range(YEARS):
        return steps == {1}
    return is_within_range(SPREADSHEET_DATES) and any(map(steps.issubset, CALENDAR_STEPS))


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


def read_plain_numbers(layout: TableLayout, index: int) -> list[float]:
    """Return the first numbers of a column, or none if one has a notation that no code has."""
    cells = iterate_column(layout.late_records.get(index, layout.records), index)
    try:
        return [float(c.replace(",", ".")) for c in cells if is_number(c)]
    except ValueError:
        return []
