"""Validation of scalar parameters. Each function returns a plain value or raises ParameterError."""

from math import isfinite

from .compat import TYPE_CHECKING
from .errors import ParameterError

if TYPE_CHECKING:
    from collections.abc import Collection

    from .types import Parameter


def _unwrap_scalar(value: object) -> object:
    """Return a NumPy scalar as the Python scalar that it holds, and anything else unchanged."""
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        return value.item()
    return value


def validate_flag(name: str, value: object) -> bool:
    """Accept True and False, or 1 and 0."""
    if isinstance(value, bool):
        return value
    flag = _unwrap_scalar(value)
    if isinstance(flag, (bool, int)) and flag in (0, 1):
        return bool(flag)
    raise ParameterError(name, "True or False", value)


def is_integer(value: object) -> bool:
    """Return whether the value is a Python or NumPy integer, and not a bool."""
    return type(_unwrap_scalar(value)) is int


def validate_integer(name: str, value: object, minimum: int = 0, maximum: int | None = None) -> int:
    """Accept an integer from `minimum` to `maximum`, inclusive."""
    integer = _unwrap_scalar(value)
    if type(integer) is int and minimum <= integer and (maximum is None or integer <= maximum):
        return integer
    if maximum is None:
        raise ParameterError(name, f"an integer of at least {minimum}", value)
    raise ParameterError(name, f"an integer from {minimum} to {maximum}", value)


def validate_indices(name: str, value: Parameter, count: int) -> list[int]:
    """Accept one or more distinct indices of `count` items."""
    try:
        indices = [index for _, index in zip(range(count + 1), value)]
    except TypeError:
        indices = []
    are_in_range = all(is_integer(index) and 0 <= index < count for index in indices)
    if not (indices and are_in_range and len(set(indices)) == len(indices)):
        raise ParameterError(name, f"a list of distinct indices from 0 to {count - 1}", value)
    return list(map(int, indices))


def validate_real(name: str, value: object) -> float:
    """Accept a finite real number of any type but bool."""
    real = _unwrap_scalar(value)
    if type(real) is int or isinstance(real, float) or hasattr(real, "as_integer_ratio"):
        result = float(real)  # type: ignore[arg-type]
        if isfinite(result) and not isinstance(real, bool):
            return result
    raise ParameterError(name, "a finite real number", value)


def validate_probability(name: str, value: object) -> float:
    """Accept a real number strictly between 0 and 1."""
    probability = validate_real(name, value)
    if not 0 < probability < 1:
        raise ParameterError(name, "a probability in (0, 1)", value)
    return probability


def validate_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Accept one of the strings in `choices`."""
    if isinstance(value, str) and value in choices:
        return value
    raise ParameterError(name, "one of " + ", ".join(map(repr, sorted(choices))), value)


def validate_ddof(value: object) -> int:
    """Accept a non-negative integer, also when it is given as a float such as 1.0."""
    if type(value) is int and value >= 0:
        return value
    if isinstance(value, float) and value % 1 == 0:
        value = int(value)
    return validate_integer("ddof", value)
