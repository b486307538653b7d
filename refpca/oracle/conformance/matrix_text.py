"""A matrix as short text that determines every entry: its rows, or a rule that it follows."""

from collections import Counter
from collections.abc import Iterator

from ...core.complex_numbers import Rows

MAX_LITERAL_ENTRIES = 16  # A matrix this small is clearer as rows than by any rule.
MAX_TEXT_LENGTH = 4000  # Enough for 12 x 12 entries of 17 digits.
MAX_BLOCK_ORDER = 8


def describe_matrix(rows: Rows) -> str | None:
    """Return the shortest description of a matrix, indexed from 0; None if all are too long.

    >>> describe_matrix([[1.0] * 27] * 30)
    '30 x 27, all ones'
    """
    texts = [format_numbers(rows)]
    if len(rows) * len(rows[0]) > MAX_LITERAL_ENTRIES:
        texts += [f"{len(rows)} x {len(rows[0])}, {rule}" for rule in _generate_rules(rows)]
    text = min(texts, key=len)
    return text if len(text) <= MAX_TEXT_LENGTH else None


def format_numbers(value: object) -> str:
    """Return a number, or nested lists of numbers, with every digit and no needless ".0"."""
    if isinstance(value, list):
        return f"[{', '.join(map(format_numbers, value))}]"
    return repr(value).removesuffix(".0")


def _generate_rules(rows: Rows) -> Iterator[str]:
    entries = {(i, j): x for i, row in enumerate(rows) for j, x in enumerate(row)}
    [(background, _)] = Counter(entries.values()).most_common(1)
    exceptions = [
        f"a[{i}][{j}] = {format_numbers(x)}" for (i, j), x in entries.items() if x != background
    ]
    yield _describe_exceptions(background, exceptions)

    if all(row == rows[0] for row in rows):
        yield f"every row is {format_numbers(rows[0])}"
    if all(x == rows[i][0] for (i, _), x in entries.items()):
        yield f"every column is {format_numbers([row[0] for row in rows])}"
    pivot_row, pivot_column = next((position for position, x in entries.items() if x), (0, 0))
    column = [row[pivot_column] for row in rows]
    ratios = [x / (column[pivot_row] or 1) for x in rows[pivot_row]]
    if all(x == column[i] * ratios[j] for (i, j), x in entries.items()):
        factors = f"x = {format_numbers(column)} and y = {format_numbers(ratios)}"
        yield f"a[i][j] = x[i] * y[j], for {factors}"
    if all(i == j for (i, j), x in entries.items() if x):
        diagonal = [x for (i, j), x in entries.items() if i == j]
        yield f"diagonal, with the entries {format_numbers(diagonal)}"

    diagonals = {j - i: x for (i, j), x in entries.items()}
    if all(x == diagonals[j - i] for (i, j), x in entries.items()):
        yield from _generate_toeplitz_rules(diagonals)

    for order in range(2, min(MAX_BLOCK_ORDER, len(rows), len(rows[0])) + 1):
        if all(
            x == (rows[i % order][j % order] if i // order == j // order else 0)
            for (i, j), x in entries.items()
        ):
            block = format_numbers([row[:order] for row in rows[:order]])
            yield f"zero except for the block {block}, repeated along the diagonal"


def _generate_toeplitz_rules(diagonals: dict[int, complex]) -> Iterator[str]:
    """Yield rules for a matrix with the entry diagonals[j - i] at row i and column j."""
    [(background, _)] = Counter(diagonals.values()).most_common(1)
    exceptions = []
    for offset, x in sorted(diagonals.items()):
        if x != background:
            column = f"i {'+' if offset > 0 else '-'} {abs(offset)}" if offset else "i"
            exceptions.append(f"a[i][{column}] = {format_numbers(x)}")
    yield _describe_exceptions(background, exceptions)
    for sign, side, other_side in (1, "above", "below"), (-1, "below", "above"):
        if all(x == (diagonals[0] if sign * k >= 0 else 0) for k, x in diagonals.items()):
            entries = _describe_entries(diagonals[0])
            yield f"{entries} on and {side} the diagonal, zeros {other_side}"


def _describe_exceptions(background: complex, exceptions: list[str]) -> str:
    text = f"all {_describe_entries(background)}"
    return f"{text} except {', '.join(exceptions)}" if exceptions else text


def _describe_entries(x: complex) -> str:
    return "zeros" if x == 0 else "ones" if x == 1 else format_numbers(x)
