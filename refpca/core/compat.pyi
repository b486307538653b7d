# The interface that compat.py implements on each platform.

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import wraps as wraps
from math import gcd as gcd
from math import hypot as hypot
from math import isqrt as isqrt
from math import lcm as lcm
from types import ModuleType
from typing import IO
from typing import TYPE_CHECKING as TYPE_CHECKING

MICROPYTHON: bool
ROWS_PER_BLOCK: int
INFINITY: float
NAN: float
WarningBase = UserWarning

def emit_warning(warning: Warning, /) -> None:
    """Issue the warning, at the line that called into this package."""

def dot[T: (int, float, Decimal)](xs: Iterable[T], ys: Sequence[T], /) -> T:
    """Return the inner product Σ x·y. It is exact for integers."""

def pack_floats(values: list[float], /) -> list[float]:
    """Return a vector to update in place. On MicroPython a list would fragment the heap."""

def bit_length(n: int, /) -> int:
    """Return the number of bits in |n|."""

def get_integer_ratio(x: float | Fraction, /) -> tuple[int, int]:
    """Return (numerator, denominator), not always in lowest terms, whose ratio equals x."""

class _ExactNumber(Fraction, float): ...  # type: ignore[misc]

def make_fraction(numerator: int, denominator: int, /) -> _ExactNumber:
    """Return the exact ratio as a Fraction, which type checkers also accept as a `Number`."""

def divide_integers(numerator: int, denominator: int, /) -> float:
    """Return the correctly rounded quotient, or raise OverflowError."""

def resolve_output_path(path: str, /) -> tuple[str, str]:
    """Return the path behind any symbolic link, and a temporary path in the same directory.

    A device or a pipe cannot be replaced, so it is its own temporary path.
    """

def copy_permissions(source: str, destination: str, /) -> None:
    """Give `destination` the mode of `source`, if that file exists."""

def sync_file(file: IO[str] | IO[bytes], /) -> None:
    """Write the file's buffered data to the storage device."""

def replace_file(source: str, destination: str, /) -> None:
    """Rename `source` to `destination`, which may exist."""

def collect_garbage_early[F](function: F, /) -> F:
    """Decorate a function that builds a lasting result among much garbage. It takes no keywords.

    MicroPython never moves an object, and by default collects only when the heap is full. The
    result would lie scattered over the whole heap, and leave no gap large enough for a list.
    """

def import_module(name: str, /) -> ModuleType:
    """Import a module by its absolute name, and return it."""
