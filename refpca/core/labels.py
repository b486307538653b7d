"""Matching labeled columns by name, so that their order never changes a result."""

from .compat import TYPE_CHECKING
from .containers import get_names
from .errors import DataError

if TYPE_CHECKING:
    from collections.abc import Iterable

    from .containers import Container
    from .types import ArrayLike, Label


def align_table(
    table: Container, expected: list[Label] | None, name: str, allow_extra: bool
) -> tuple[Iterable[ArrayLike], list[Label] | None]:
    """Return the rows with their columns in the expected order, and the labels now known."""
    labels = table.get_labels(1)
    order = match_labels(labels, expected, name, allow_extra)
    rows = table.items if order is None else ([row[j] for j in order] for row in table.items)
    return rows, merge_labels(expected, labels)


def align_row(
    row: Container, expected: list[Label] | None, name: str, allow_extra: bool
) -> tuple[list[ArrayLike], list[Label] | None]:
    """Do as `align_table` does for a series, or for a named tuple that has the expected names."""
    entries, labels = list(row.items), row.get_labels(0)
    if labels is None:
        order = find_permutation(list(getattr(row.items, "_fields", ())), expected)
    else:
        order = match_series_labels(labels, expected, name, allow_extra)
    aligned = entries if order is None else [entries[j] for j in order]
    return aligned, merge_labels(expected, labels)


def match_labels(
    actual: list[Label] | None, expected: list[Label] | None, name: str, allow_extra: bool = False
) -> list[int] | None:
    """Return the index in `actual` of each expected label, or None to match by position.

    Columns are matched by position if either side has no labels, or if `actual` has names and
    `expected` only the labels 0, 1, 2, ... that pandas gives to unnamed columns.

    Raises:
        DataError: at `name`, if a label is absent or repeated, or if `actual` has other labels
            too and `allow_extra` is false.

    >>> match_labels(["b", "c", "a"], ["a", "b"], "rows", allow_extra=True)
    [2, 0]
    """
    if actual is None or expected is None or actual == expected:
        return None
    if _are_default_labels(expected) and get_names(actual):
        return None
    indices = {label: index for index, label in enumerate(actual)}
    expected_set = set(expected)
    for label in expected:
        if label not in indices:
            raise DataError(name, f"the column {label!r} is required, but absent")
    for index, label in enumerate(actual):
        if label in expected_set and (indices[label] != index or len(expected_set) < len(expected)):
            raise DataError(name, "a column label is repeated, so columns cannot be matched")
        if label not in expected_set and not allow_extra:
            raise DataError(name, f"the column {label!r} is not one of the expected columns")
    return [indices[label] for label in expected]


def match_series_labels(
    actual: list[Label] | None, expected: list[Label] | None, name: str, allow_extra: bool = False
) -> list[int] | None:
    """Match one row's labels as `match_labels` does. An unnamed series is matched by position."""
    if actual and _are_default_labels(actual) and get_names(expected):
        return None
    return match_labels(actual, expected, name, allow_extra)


def merge_labels(known: list[Label] | None, new: list[Label] | None) -> list[Label] | None:
    """Return the labels that later columns must match. The first names replace default labels."""
    if not known or (
        new and len(new) == len(known) and _are_default_labels(known) and get_names(new)
    ):
        return new
    return known


def _are_default_labels(labels: list[Label]) -> bool:
    return labels == list(range(len(labels)))


def check_row_order(actual: list[Label] | None, expected: list[Label] | None, name: str) -> None:
    """Raise DataError if two inputs have the same row labels in different orders.

    Pairing their rows by label and by position would then give different results.
    """
    if find_permutation(actual, expected):
        reason = "its row labels are in another order: reindex it, or pass its plain values"
        raise DataError(name, reason)


def find_permutation(actual: list[Label] | None, expected: list[Label] | None) -> list[int] | None:
    """Return the indices that reorder `actual` into `expected`, if only their order differs."""
    if actual is None or expected is None or actual == expected:
        return None
    if not len(actual) == len(expected) == len(set(expected)) or set(actual) != set(expected):
        return None
    return match_labels(actual, expected, "")
