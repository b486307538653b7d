"""The parts of a worked solution: headings that name their functions, formulas and matrices.

A formula holds only symbols and numbers, never a user's text.
"""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

from ..core.floats import EPS
from ..core.types import Matrix, Real
from ..exact.decimals import make_decimal_context
from ..reporting.document import Document
from ..reporting.formatting import align_columns, format_count, format_list, select_shown_indices
from .notation import convert_expression, convert_matrix

MAX_SHOWN = 8  # Rows or columns of a matrix, or terms of a polynomial.
MAX_DECIMAL_DIGITS = 15
MAX_FRACTION_PART = 10**24
INDENT = "    "
PRODUCT_TOLERANCE = 64 * EPS  # Relative to the largest entry of a product of computed matrices.


def start_step(document: Document, title: str, *functions: Callable[..., object]) -> None:
    """Add a heading, and a reference to each function that computes the step."""
    document.add_heading(title)
    for function in functions:
        add_source(document, function)


def add_source(document: Document, function: Callable[..., object]) -> None:
    """Add the name, the file and the first line of one of refpca's functions."""
    path = function.__module__.replace(".", "/") + ".py"
    document.add_source(function.__name__, path, function.__code__.co_firstlineno)


def add_formula(document: Document, text: str) -> None:
    """Add a displayed formula. A semicolon separates two equations."""
    document.add_formula(INDENT + text.replace(";", ", "), *convert_expression(text))


def add_matrix(document: Document, name: str, rows: Sequence[Sequence[Real]]) -> None:
    """Add "name = matrix", abridged if it is large."""
    columns = select_shown_indices(len(rows[0]), MAX_SHOWN)
    cells = [
        ["..." if i is None or j is None else format_number(rows[i][j]) for j in columns]
        for i in select_shown_indices(len(rows), MAX_SHOWN)
    ]
    prefix = f"{INDENT}{name} = "
    lines = [f"[ {line} ]" for line in align_columns(cells, has_labels=False)]
    left, right = convert_expression(f"{name} ="), convert_matrix(cells)
    text = prefix + ("\n" + " " * len(prefix)).join(lines)
    document.add_formula(text, f"{left.latex} {right.latex}", left.mathml + right.mathml)


def add_product(
    document: Document, name: str, rows: Sequence[Sequence[Real]], keep_diagonal: bool = False
) -> None:
    """Add a computed product, with 0 for each entry that is no larger than its rounding errors."""
    tolerance = PRODUCT_TOLERANCE * max(abs(float(x)) for row in rows for x in row)
    cleaned = [
        [
            x if abs(float(x)) > tolerance or (keep_diagonal and i == j) else 0.0
            for j, x in enumerate(row)
        ]
        for i, row in enumerate(rows)
    ]
    add_matrix(document, name, cleaned)


def add_column_product(document: Document, name: str, rows: Matrix) -> None:
    """Like `add_product`, for columns that each have their own unit, and so their own tolerance."""
    tolerances = [PRODUCT_TOLERANCE * max(map(abs, column)) for column in zip(*rows)]
    cleaned = [[x if abs(x) > limit else 0.0 for x, limit in zip(row, tolerances)] for row in rows]
    add_matrix(document, name, cleaned)


def describe_variables(count: int, names: list[str]) -> str:
    """Return "2 variables: x, y", or only the count if there are no names."""
    return format_count(count, "variable") + (f": {format_list(names)}" if names else "")


def round_to_floats(rows: Iterable[Iterable[Real]]) -> Matrix:
    """Return the rows as lists of floats."""
    return [list(map(float, row)) for row in rows]


def format_number(value: Real) -> str:
    """Return the value to six digits."""
    return f"{float(value):z.6g}"


def format_equation(coefficients: Sequence[Fraction]) -> str:
    """Return "= polynomial in λ = 0", starting with ≈ if a coefficient is too long to print.

    >>> format_equation([Fraction(1), Fraction(-4, 3), Fraction(32, 125)])
    '= λ^2 - (4/3) λ + 0.256 = 0'
    """
    relation = "="
    terms = []
    for power, coefficient in zip(reversed(range(len(coefficients))), coefficients):
        if not coefficient:
            continue
        magnitude = _format_exactly(abs(coefficient))
        if magnitude is None:
            relation = "≈"
            magnitude = f"{_round_to_decimal(abs(coefficient), 10):g}"
        sign = "-" if coefficient < 0 else "+"
        terms.append(f"{sign} {_format_monomial(magnitude, power)}")
    if len(terms) > MAX_SHOWN:
        terms = [*terms[:4], "+ ...", terms[-1]]
    return f"{relation} {' '.join(terms).removeprefix('+ ')} = 0"


def _format_monomial(coefficient: str, power: int) -> str:
    if power == 0:
        return coefficient
    variable = "λ" if power == 1 else f"λ^{power}"
    if coefficient == "1":
        return variable
    return f"({coefficient}) {variable}" if "/" in coefficient else f"{coefficient} {variable}"


def _format_exactly(value: Fraction) -> str | None:
    """Return a positive value as a short decimal or a short fraction, or None if it is neither."""
    decimal = _round_to_decimal(value, MAX_DECIMAL_DIGITS)
    if decimal == value:
        return f"{decimal:f}" if abs(decimal.adjusted()) < MAX_DECIMAL_DIGITS else f"{decimal:e}"
    return str(value) if max(value.as_integer_ratio()) < MAX_FRACTION_PART else None


def _round_to_decimal(value: Fraction, digit_count: int) -> Decimal:
    context = make_decimal_context(digit_count)
    return context.divide(Decimal(value.numerator), Decimal(value.denominator))
