"""Compare a result object or a JSON document with a dict of definitions.

A definition is a number, an array, a string, None, a dict (for a nested object or JSON object), a
list of definitions, or one of the classes below.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

TOLERANCE = 1e-9  # Relative to the largest expected magnitude in the array, or to 1 if larger.

TUPLE_METHODS = frozenset({"count", "index"})


@dataclass
class Excluded:
    """A name that gives no number, or whose numbers another topic checks."""

    reason: str


@dataclass
class Approximate:
    """A definition with its own tolerance, for the result of an iteration."""

    expected: object
    tolerance: float


@dataclass
class Derived:
    """The definition of `function(actual)`: for a method, or a value that is not unique."""

    function: Callable
    expected: object


def define_call(expected, *args, **kwargs):
    """Return the definition of a method: with these arguments, it returns `expected`."""
    return Derived(lambda method: method(*args, **kwargs), expected)


def compute_signs(vectors):
    """Return the sign for each row that makes its first entry of largest magnitude positive."""
    vectors = np.asarray(vectors)
    magnitudes = abs(vectors)
    is_largest = magnitudes >= magnitudes.max(axis=1, keepdims=True) * (1 - 2.0**-26)
    return np.where(vectors[np.arange(len(vectors)), is_largest.argmax(axis=1)] < 0, -1.0, 1.0)


def list_public_names(result):
    """Return the keys of a JSON object, or the public attributes and methods of an object."""
    if isinstance(result, dict):
        return set(result)
    names = {name for name in dir(result) if not name.startswith("_")}
    return names - TUPLE_METHODS if isinstance(result, tuple) else names


def compare_results(actual, expected, path="result", tolerance=TOLERANCE):
    """Yield a message for each value that differs from its definition, or that has none."""
    match expected:
        case Excluded():
            pass
        case Approximate():
            yield from compare_results(actual, expected.expected, path, expected.tolerance)
        case Derived():
            yield from compare_results(
                expected.function(actual), expected.expected, path, tolerance
            )
        case dict():
            yield from compare_members(actual, expected, path, tolerance)
        case list() | tuple() if not all(isinstance(item, int | float) for item in expected):
            if not hasattr(actual, "__len__") or len(actual) != len(expected):
                yield f"{path}: expected {len(expected)} items, got {actual!r:.200}"
                return
            for index, (item, definition) in enumerate(zip(actual, expected)):
                yield from compare_results(item, definition, f"{path}[{index}]", tolerance)
        case None | str():
            if not isinstance(actual, type(expected)) or actual != expected:
                yield f"{path}: expected {expected!r}, got {actual!r:.200}"
        case _:
            yield from compare_arrays(actual, expected, path, tolerance)


def compare_members(actual, definitions, path, tolerance):
    for name in sorted(list_public_names(actual) - set(definitions)):
        yield f"{path}.{name}: has no definition"
    for name, definition in definitions.items():
        if isinstance(definition, Excluded):
            continue
        try:
            member = actual[name] if isinstance(actual, dict) else getattr(actual, name)
        except KeyError, AttributeError:
            yield f"{path}.{name}: is defined, but missing"
        else:
            yield from compare_results(member, definition, f"{path}.{name}", tolerance)


def compare_arrays(actual, expected, path, tolerance):
    """Compare numbers of any shape. An expected NaN stands for a missing value: NaN or None."""
    expected = np.asarray(expected, dtype=float)
    try:
        actual = np.asarray(actual, dtype=float)
    except TypeError, ValueError:
        yield f"{path}: expected numbers, got {actual!r:.200}"
        return
    if actual.shape != expected.shape:
        yield f"{path}: expected the shape {expected.shape}, got {actual.shape}"
        return
    limit = tolerance * np.max(abs(expected), initial=1.0, where=np.isfinite(expected))
    is_close = np.isclose(actual, expected, rtol=0, atol=limit, equal_nan=True)
    if not is_close.all():
        index = tuple(np.argwhere(~is_close)[0].tolist())
        yield f"{path}{list(index) or ''}: expected {expected[index]}, got {actual[index]}"
