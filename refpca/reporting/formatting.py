"""Numbers, names and counts as short text."""

from ..core.compat import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Sequence

# A correlated factor's share includes what it has in common with the others, which may be negative.
OVERLAP_NOTE = "No shares are given: the factors overlap too much to divide the variance."


def format_cell(value: object) -> str:
    """Return a float to seven digits, and anything else as text without control characters."""
    if isinstance(value, float):
        return f"{value + 0.0:.7g}"
    return "".join([" " if c < " " or "\x7f" <= c <= "\x9f" else c for c in str(value)])


def format_count(count: float, noun: str) -> str:
    """Return "1 row" or "2 rows"."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def format_list(items: Sequence[object], max_count: int = 12) -> str:
    """Return the first `max_count` items, separated by commas."""
    text = ", ".join(map(str, items[:max_count]))
    return text + " and others" if len(items) > max_count else text


def has_negative_share(ratios: Sequence[float]) -> bool:
    """Return whether these variance ratios are no parts of a whole, and so must not be shown."""
    return min(ratios) < 0


def make_numbered_names(prefix: str, count: int) -> list[str]:
    """Return prefix1, prefix2, ..."""
    return [f"{prefix}{k + 1}" for k in range(count)]


def select_shown_indices(count: int, max_count: int) -> list[int | None]:
    """Return the indices to show of `count` items: all, or the first ones, None and the last."""
    if count <= max_count:
        return list(range(count))
    shown: list[int | None] = list(range(max_count - 2))
    return shown + [None, count - 1]


def align_columns(rows: list[list[str]], has_labels: bool = True) -> list[str]:
    """Return the rows as lines, with numbers right-aligned and a column of labels left-aligned."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = []
    for row in rows:
        cells = [" " * (width - len(cell)) + cell for cell, width in zip(row, widths)]
        if has_labels:
            cells[0] = row[0] + " " * (widths[0] - len(row[0]))
        lines.append("  ".join(cells).rstrip())
    return lines
