"""The two tables that most results show: variances, and vectors."""

from ..core.compat import TYPE_CHECKING
from .document import MAX_TABLE_ROWS
from .formatting import OVERLAP_NOTE, has_negative_share

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..core.types import Matrix, Vector
    from .document import Document

VECTORS_PER_TABLE = 6  # As many as fit in 100 characters.


def add_variance_table(
    document: Document, names: Sequence[str], ratios: Vector, columns: list[tuple[str, Vector]]
) -> None:
    """Add a row for each component: the (title, values) columns, its ratio, and the running sum."""
    titles, cells = zip(*(columns + format_shares(ratios, 2)))
    document.add_table([""] + list(titles), list(zip(names, *cells)))
    add_overlap_note(document, ratios)


def format_shares(ratios: Vector, decimals: int) -> list[tuple[str, list[str]]]:
    """Return the titled percentages and their running sums; nothing if a ratio is negative."""
    if has_negative_share(ratios):
        return []
    sums = [sum(ratios[: k + 1]) for k in range(len(ratios))]
    return [
        (title, [f"{100 * x:.{decimals}f}%" for x in values])
        for title, values in (("share", ratios), ("cumulative", sums))
    ]


def add_overlap_note(document: Document, ratios: Vector) -> None:
    """Say why a table has no shares, if that is so."""
    if has_negative_share(ratios):
        document.add_paragraph(OVERLAP_NOTE)


def add_vector_tables(
    document: Document,
    title: str,
    vectors: Matrix,
    vector_names: Sequence[str],
    entry_names: Sequence[str],
    max_count: int = MAX_TABLE_ROWS,
) -> None:
    """Add the vectors as the columns of tables, showing at most `max_count` vectors and entries."""
    for start in range(0, min(len(vectors), max_count), VECTORS_PER_TABLE):
        stop = start + VECTORS_PER_TABLE
        rows = list(zip(entry_names, *vectors[start:stop]))
        document.add_table([title] + list(vector_names[start:stop]), rows, max_count)
    if len(vectors) > max_count:
        document.add_paragraph(f"The first {max_count} of {len(vectors)} are shown.")
