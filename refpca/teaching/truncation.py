"""The end of every worked solution: the shares, the choice of k, and the error that k leaves."""

from bisect import bisect_left
from itertools import accumulate, chain
from math import dist

from .. import textbook
from ..core.floats import check_overflow
from ..core.types import Matrix, Vector
from ..reporting.document import Document
from ..reporting.formatting import make_numbered_names
from ..reporting.tables import format_shares
from .formulas import MAX_SHOWN, add_formula, add_source, format_number

DEFAULT_SHARE = 0.9
SHARE_TOLERANCE = 1e-12  # A sum that is exactly DEFAULT_SHARE may be rounded to just below it.


def explain_shares(
    document: Document, quantity: str, values: Vector, k: int | None, min_count: int = 1
) -> int:
    """Show each value's share of their sum, and return k, which is chosen if it is None."""
    if not any(value > 0 for value in values):
        document.add_paragraph(f"Each {quantity} is 0, so there are no shares.")
        return k or 1
    shares = textbook.compute_shares(values)
    total = format_number(check_overflow([sum(values)])[0])
    document.add_paragraph(f"A share is one {quantity} over the sum of them all, {total}.")
    titles, columns = zip(*format_shares(shares, 2))
    rows = list(zip(make_numbered_names("", len(values)), values, *columns))
    document.add_table(["k", quantity, *titles], rows, MAX_SHOWN + 4)
    if k is None:
        k = bisect_left(list(accumulate(shares)), DEFAULT_SHARE - SHARE_TOLERANCE) + 1
        reason = f"the smallest k whose shares add up to {DEFAULT_SHARE:.0%}"
        if k < min_count:
            k, reason = min_count, "the fewest that a transformation can mix"
        document.add_paragraph(f"Choose k = {k}, {reason}.")
    document.add_paragraph(f"With k = {k}, {sum(shares[:k]):.2%} of the sum is kept.")
    return k


def compute_squared_error(a: Matrix, b: Matrix) -> float:
    """Return ‖A - B‖², the sum of the squared differences of the entries."""
    distance = dist(chain.from_iterable(a), chain.from_iterable(b))
    return check_overflow([distance * distance])[0]


def explain_error(document: Document, name: str, a: Matrix, b: Matrix, identity: str) -> None:
    """Show the squared error of B ≈ A. `name` is that of A - B, and `identity` what it equals."""
    document.add_paragraph(
        f"The error is the sum of the squared differences. Up to rounding, it is {identity}, "
        "and no matrix of that rank has a smaller one."
    )
    add_source(document, compute_squared_error)
    add_formula(document, f"‖{name}‖² = {format_number(compute_squared_error(a, b))}")
