"""Reading another program's result, in any container.

Invalid input data raise ValueError. An invalid result, even a NaN, is a report that does not pass.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import wraps
from sys import float_info

from ..core.complex_numbers import convert_complex_table, has_complex_entry
from ..core.containers import get_names, open_container
from ..core.conversion import Series, convert_series, convert_table
from ..core.errors import DataError, InfiniteValueError, MissingValueError
from ..core.labels import match_labels
from ..core.limits import check_table_shape
from ..core.types import ArrayLike, Label, Matrix, Number, VectorLike
from .report import Report


class MalformedResultError(DataError):
    """A part of a result has the wrong shape, or is not made of finite numbers."""


class NonFiniteResultError(MalformedResultError):
    """A part of a result has an entry that is infinite, NaN or null."""


def read_vector(data: VectorLike, name: str, labels: list[Label] | None = None) -> list[Fraction]:
    """Return the exact entries of the part `name`. Labeled entries are ordered as `labels`."""
    try:
        series = _convert_row_or_column(data, name)
        _reject_nan(series.values, name)
        values = _reorder_by_labels(series.values, series.labels, labels, name)
    except (InfiniteValueError, MissingValueError) as error:
        raise NonFiniteResultError(error.location, error.reason)
    except DataError as error:
        raise MalformedResultError(error.location, error.reason)
    if any(abs(x) > float_info.max for x in values):
        raise MalformedResultError(name, "an entry is too large for a float")
    return list(map(Fraction, values))


def _convert_row_or_column(data: VectorLike, name: str) -> Series:
    """Return a vector, which programs that have only matrices give as n x 1 or 1 x n."""
    container = open_container(data, name)
    is_nested = isinstance(data, list | tuple) and data and isinstance(data[0], list | tuple)
    if len(container.shape) < 2 and not is_nested:
        return convert_series(container, name, allow_missing=True)
    table = convert_table(container, name, allow_missing=True)
    if table.shape[1] == 1:
        return Series([x for (x,) in table.rows], table.row_labels)
    if table.shape[0] == 1:
        return Series(table.rows[0], table.labels)
    raise DataError(name, f"expected a vector, but the shape is {table.shape}")


def _reject_nan(values: list[Number], name: str) -> None:
    # The conversion gives NaN for null too, which is how JavaScript writes NaN in JSON.
    for index, x in enumerate(values):
        if x.real != x.real or x.imag != x.imag:
            raise MissingValueError("", f"{name}[{index}] is NaN or null, not a finite number")


def read_matrix(
    data: ArrayLike,
    name: str,
    labels: list[Label] | None = None,
    row_labels: list[Label] | None = None,
    allow_complex: bool = False,
) -> Matrix:
    """Return the part `name` as floats. Labeled axes are ordered as `labels` and `row_labels`.

    With `allow_complex`, every entry is a `complex` if any is.
    """
    try:
        convert = convert_complex_table if allow_complex else convert_table
        table = convert(data, name, allow_missing=True, check_shape=check_table_shape)
        for index, row in enumerate(table.rows):
            _reject_nan(row, f"{name}[{index}]")
        entry_type: ArrayLike = (
            complex if allow_complex and has_complex_entry(table.rows) else float
        )
        rows = _reorder_by_labels(table.rows, table.row_labels, row_labels, name)
        order = _reorder_by_labels(list(range(table.shape[1])), table.labels, labels, name)
        return [list(map(entry_type, map(row.__getitem__, order))) for row in rows]
    except (InfiniteValueError, MissingValueError) as error:
        raise NonFiniteResultError(error.location, error.reason)
    except DataError as error:
        raise MalformedResultError(error.location, error.reason)
    except OverflowError:
        raise MalformedResultError(name, "an entry is too large for a float")


def _reorder_by_labels[T](
    entries: list[T], actual: list[Label] | None, expected: list[Label] | None, name: str
) -> list[T]:
    """Match by name if the axis has the input's names; 0, 1, 2 or PC1, PC2 match by position."""
    if not (actual and expected):
        return entries
    shares_names = not set(get_names(actual) or ()).isdisjoint(expected)
    is_permutation = len(actual) == len(set(actual)) and set(actual) == set(expected)
    is_positional = actual == list(range(len(actual)))  # The default index of a new data frame.
    if shares_names or (is_permutation and not is_positional):
        order = match_labels(actual, expected, name)
        if order is not None:
            return [entries[index] for index in order]
    return entries


def reject_malformed_result[**P](check: Callable[P, Report]) -> Callable[P, Report]:
    """Decorate a check, so that it returns a failed report for a MalformedResultError."""

    @wraps(check)
    def run_check(*args: P.args, **kwargs: P.kwargs) -> Report:
        try:
            return check(*args, **kwargs)
        except MalformedResultError as error:
            return Report(problem=str(error))

    return run_check


def make_assertion[**P](check: Callable[P, Report]) -> Callable[P, Report]:
    """Return the `assert_` form of a check."""

    @wraps(check)
    def assert_result(*args: P.args, **kwargs: P.kwargs) -> Report:
        __tracebackhide__ = True  # pytest then shows the caller's line.
        report = check(*args, **kwargs)
        if not report.ok:
            raise AssertionError(str(report))
        return report

    name = check.__name__.replace("check", "assert")
    assert_result.__name__ = assert_result.__qualname__ = name
    assert_result.__doc__ = f"As `{check.__name__}`, but raise AssertionError unless it passes."
    return assert_result
