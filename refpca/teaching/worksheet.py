"""The parts that all worked solutions share: steps, matrices, the choice of k, and its error."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import accumulate, chain
from math import dist

from ..core.floats import EPS, check_overflow
from ..core.types import Matrix, Real, Vector
from ..reporting.blocks import Block
from ..reporting.document import Document
from ..reporting.formatting import format_count, format_list, select_shown_indices
from ..reporting.tables import format_shares
from ..textbook import Rows, compute_shares
from .notation import MAX_SHOWN, Formula

PRODUCT_TOLERANCE = 64 * EPS  # Relative to the largest entry of a product of computed matrices.
DEFAULT_SHARE = 0.9
SHARE_TOLERANCE = 1e-12  # A sum that is exactly DEFAULT_SHARE may be rounded to just below it.


class SourceReference(Block):
    """The `name`, `path` and first `line` of the function of refpca that computes a step."""

    is_compact = True

    def __init__(self, function: Callable[..., object]) -> None:
        self.name = function.__name__
        self.path = function.__module__.replace(".", "/") + ".py"
        self.line = function.__code__.co_firstlineno
        self.text = f"Function: {self.name} in {self.path}"

    def render_html(self) -> str:
        location = f'data-file="{self.path}" data-line="{self.line}"'
        name = f'<code data-function="{self.name}" {location}>{self.name}</code>'
        return f"<p><small>Function: {name} in {self.path}</small></p>"

    def render_markdown(self) -> str:
        return f"Function: `{self.name}` in `{self.path}`"


class Worksheet(Document):
    """A document with formulas. These hold only symbols and numbers, never a user's text."""

    def start_step(self, title: str, *functions: Callable[..., object]) -> Worksheet:
        """Add a heading, and a reference to each function that computes the step."""
        self.add_heading(title)
        self.blocks += map(SourceReference, functions)
        return self

    def add_formula(self, text: str) -> None:
        """Add a displayed formula. A semicolon separates two equations."""
        self.blocks.append(Formula(text))

    def add_values(self, values: dict[str, float]) -> None:
        """Add "name = value" for each item, on one line."""
        self.add_formula("; ".join(f"{name} = {format_number(x)}" for name, x in values.items()))

    def add_matrix(self, name: str, rows: Rows) -> None:
        """Add "name = matrix", abridged if it is large."""
        columns = select_shown_indices(len(rows[0]), MAX_SHOWN)
        cells = [
            ["..." if i is None or j is None else format_number(rows[i][j]) for j in columns]
            for i in select_shown_indices(len(rows), MAX_SHOWN)
        ]
        self.blocks.append(Formula(f"{name} =", cells))

    def add_product(self, name: str, rows: Rows, keep_diagonal: bool = False) -> None:
        """Add a computed product, with 0 for each entry that is within its rounding errors."""
        cleaned = round_to_floats(rows)
        tolerance = PRODUCT_TOLERANCE * max(map(abs, chain.from_iterable(cleaned)))
        for i, row in enumerate(cleaned):
            for j, x in enumerate(row):
                if abs(x) <= tolerance and not (keep_diagonal and i == j):
                    row[j] = 0.0
        self.add_matrix(name, cleaned)

    def add_column_product(self, name: str, rows: Matrix) -> None:
        """Like `add_product`, for columns that each have their own unit and tolerance."""
        limits = [PRODUCT_TOLERANCE * max(map(abs, column)) for column in zip(*rows)]
        cleaned = [[x if abs(x) > limit else 0.0 for x, limit in zip(row, limits)] for row in rows]
        self.add_matrix(name, cleaned)

    def add_shares(
        self, title: str, quantity: str, values: Vector, k: int | None, min_count: int = 1
    ) -> int:
        """Add a step with each value's share of their sum. Return k, which is chosen if None."""
        self.start_step(title, compute_shares)
        if not any(value > 0 for value in values):
            self.add_paragraph(f"Each {quantity} is 0, so there are no shares.")
            return k or 1
        shares = compute_shares(values)
        total = format_number(check_overflow([sum(values)])[0])
        self.add_paragraph(f"A share is one {quantity} over the sum of them all, {total}.")
        titles, columns = zip(*format_shares(shares, 2))
        rows = list(zip(range(1, len(values) + 1), values, *columns))
        self.add_table(["k", quantity, *titles], rows, MAX_SHOWN + 4)
        if k is None:
            k = bisect_left(list(accumulate(shares)), DEFAULT_SHARE - SHARE_TOLERANCE) + 1
            reason = f"the smallest k whose shares add up to {DEFAULT_SHARE:.0%}"
            if k < min_count:
                k, reason = min_count, "the fewest that a transformation can mix"
            self.add_paragraph(f"Choose k = {k}, {reason}.")
        self.add_paragraph(f"With k = {k}, {sum(shares[:k]):.2%} of the sum is kept.")
        return k

    def add_error(self, symbol: str, a: Matrix, b: Matrix, identity: str) -> None:
        """Add the squared error of B ≈ A. `symbol` names A, and `identity` what the error is."""
        self.add_paragraph(
            f"The error is the sum of the squared differences. Up to rounding, it is {identity}, "
            "and no matrix of that rank has a smaller one."
        )
        self.blocks.append(SourceReference(compute_squared_error))
        self.add_values({f"‖{symbol} - {symbol}ₖ‖²": compute_squared_error(a, b)})


def compute_squared_error(a: Matrix, b: Matrix) -> float:
    """Return ‖A - B‖², the sum of the squared differences of the entries."""
    distance = dist(chain.from_iterable(a), chain.from_iterable(b))
    return check_overflow([distance * distance])[0]


def describe_variables(count: int, names: list[str]) -> str:
    """Return "2 variables: x, y", or only the count if there are no names."""
    return format_count(count, "variable") + (f": {format_list(names)}" if names else "")


def round_to_floats(rows: Iterable[Iterable[Real]]) -> Matrix:
    """Return the rows as lists of floats."""
    return [list(map(float, row)) for row in rows]


def format_number(value: Real) -> str:
    """Return the value to six digits."""
    return f"{float(value):z.6g}"
