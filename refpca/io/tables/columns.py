"""The role of each column: a variable, a label, the weights, or none."""

from collections.abc import Iterable, Sequence
from itertools import islice

from ...reporting.formatting import format_list
from .cells import is_annotated_number, quote_cell
from .errors import TableError
from .identifiers import is_identifier
from .kinds import EMPTY, NUMBER, TEXT, iterate_column
from .layout import Layout
from .options import TableOptions

INSPECTED_ROW_COUNT = 40


class ColumnSelection:
    """The columns to read, as indices. By default the numeric ones are the variables.

    Attributes:
        variables, labels: the columns of a row's values and labels.
        weight: the column of the weights, or None.
        explicit_labels: the labels that the user named.
        identifiers: the numeric columns that are labels by inference.
        implicit_exclusions: the text and empty columns that are not variables by inference.
    """

    def __init__(
        self, layout: Layout, options: TableOptions, variables: list[int] | None = None
    ) -> None:
        self.weight = None
        if options.weight_column is not None:
            self.weight, *others = find_columns(layout, [options.weight_column])
            if others:
                raise TableError("--weights takes one column, not a range")
        self.explicit_labels = find_columns(layout, options.label_columns)
        assigned = {self.weight, *self.explicit_labels}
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


def check_selection(layout: Layout, selection: ColumnSelection) -> None:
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


def find_columns(layout: Layout, specifiers: Sequence[str]) -> list[int]:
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
    caseless = _index_ignoring_case(available_names)
    requested = _index_ignoring_case(dict.fromkeys(names))
    matches: list[int | None] = []
    for name in names:
        key = name.casefold()
        if name in exact:
            matches.append(exact[name])
        elif len(requested[key]) == len(caseless.get(key, ())) == 1:
            matches.append(caseless[key][0])
        else:
            matches.append(None)
    return matches


def _index_ignoring_case(names: Iterable[str]) -> dict[str, list[int]]:
    indices: dict[str, list[int]] = {}
    for j, name in enumerate(names):
        indices.setdefault(name.casefold(), []).append(j)
    return indices
