"""Every platform branch: what CPython has built in, and MicroPython lacks.

compat.pyi declares the interface that both branches implement.
"""

__lazy_modules__ = ["fractions", "warnings"]

import math
import os
import sys

from .floats import MAX_EXPONENT, PRECISION, scale_by_power_of_two

MICROPYTHON = sys.implementation.name == "micropython"

# Guards the imports that only annotations need. MicroPython never evaluates an annotation, and
# has no `typing`. CPython runs these imports, so that `inspect.signature` can resolve each name.
TYPE_CHECKING = not MICROPYTHON

INFINITY = float("inf")  # Some ports have no `math.inf` or `math.nan`.
NAN = float("nan")

if MICROPYTHON:
    from array import array

    _gc = __import__("gc")  # A bundle would import each attribute of a plain import, or fail.
    _EARLY_THRESHOLD = 0  # Bytes between early collections. Each takes longer in a larger heap.
    if hasattr(_gc, "threshold"):  # The samd port has none, and nor has CPython.
        _EARLY_THRESHOLD = max(4096, (_gc.mem_alloc() + _gc.mem_free()) // 40)

    ROWS_PER_BLOCK = 1  # Rows that are held before they are summed. Here a block gains nothing.

    class _Fraction:
        """A ratio that no float of this platform holds, such as a double in a checkpoint."""

        def __init__(self, numerator: int, denominator: int) -> None:
            self.numerator = numerator
            self.denominator = denominator

    make_fraction = _Fraction

    def dot(xs: list[float], ys: list[float]) -> float:
        total = index = 0
        for x in xs:  # `zip` or `enumerate` would allocate a tuple for each term.
            total += x * ys[index]
            index += 1  # noqa: SIM113
        return total

    def hypot(*xs: float) -> float:
        largest = max(map(abs, xs)) if xs else 0
        if not largest:
            return 0.0
        total = 0.0
        for x in xs:
            total += (x / largest) * (x / largest)  # The unscaled squares could overflow.
        return largest * math.sqrt(total)

    def pack_floats(values: list[float]) -> object:
        return array("d" if PRECISION > 24 else "f", values)

    def bit_length(n: int) -> int:
        n = abs(n)
        bits = 0
        for step in 1024, 128, 16, 4, 1:
            while n >> step - 1:
                n >>= step
                bits += step
        return bits

    def isqrt(n: int) -> int:
        root = 1 << (bit_length(n) + 1) // 2  # Newton's iteration converges from above.
        while root * root > n:
            root = (root + n // root) // 2
        return root

    def gcd(m: int, n: int) -> int:
        while n:
            m, n = n, m % n
        return abs(m)

    def lcm(m: int, n: int) -> int:
        return m // gcd(m, n) * n

    def get_integer_ratio(x: float) -> tuple[int, int]:
        if not isinstance(x, float):
            return (x, 1) if isinstance(x, int) else (x.numerator, x.denominator)
        mantissa, exponent = math.frexp(x)
        exponent -= PRECISION
        numerator = int(math.ldexp(mantissa, PRECISION))
        return (numerator, 1 << -exponent) if exponent < 0 else (numerator << exponent, 1)

    def divide_integers(numerator: int, denominator: int) -> float:
        # MicroPython's int / int rounds both operands before it divides. So scale the quotient
        # to PRECISION bits, or to fewer if it is subnormal, and round it in integers.
        magnitude = abs(numerator)
        quotient_bits = bit_length(magnitude) - bit_length(denominator)
        if magnitude << max(-quotient_bits, 0) >= denominator << max(quotient_bits, 0):
            quotient_bits += 1
        exponent = max(quotient_bits, 3 - MAX_EXPONENT) - PRECISION
        denominator <<= max(exponent, 0)
        quotient, remainder = divmod(magnitude << max(-exponent, 0), denominator)
        if 2 * remainder + (quotient & 1) > denominator:  # A tie rounds to even.
            quotient += 1
        return scale_by_power_of_two(float(-quotient if numerator < 0 else quotient), exponent)

    def collect_garbage_early(function: object) -> object:
        if not _EARLY_THRESHOLD:
            return function

        def wrapper(*arguments: object) -> object:
            threshold = _gc.threshold()
            _gc.threshold(_EARLY_THRESHOLD)
            try:
                return function(*arguments)
            finally:
                _gc.threshold(threshold)

        return wrapper

    def import_module(name: str) -> object:
        return collect_garbage_early(__import__)(name, None, None, ["*"])

    def resolve_output_path(path: str) -> tuple[str, str]:
        return path, path + ".refpca-part"

    def copy_permissions(source: str, destination: str) -> None:
        """A board's file systems have no permissions."""

    def sync_file(file: object) -> None:
        file.flush()

    def wraps(original: object) -> object:
        return lambda wrapper: wrapper

    replace_file = os.rename
    WarningBase = Exception

    def emit_warning(warning: Exception) -> None:
        print("Warning:", warning, file=sys.stderr)

else:
    import warnings
    from fractions import Fraction
    from functools import wraps  # noqa: F401
    from importlib import import_module  # noqa: F401
    from math import gcd, hypot, isqrt, lcm  # noqa: F401
    from operator import methodcaller, truediv

    ROWS_PER_BLOCK = 1024
    dot = math.sumprod
    pack_floats = list
    bit_length = int.bit_length
    get_integer_ratio = methodcaller("as_integer_ratio")
    divide_integers = truediv
    replace_file = os.replace
    WarningBase = UserWarning

    def emit_warning(warning: Warning) -> None:
        warnings.warn(warning, skip_file_prefixes=(os.path.dirname(os.path.dirname(__file__)),))

    def collect_garbage_early(function: object) -> object:
        return function

    def make_fraction(numerator: int, denominator: int) -> Fraction:
        return Fraction(numerator, denominator)

    def resolve_output_path(path: str) -> tuple[str, str]:
        if os.path.exists(path) and not os.path.isfile(path):
            return path, path
        target = os.path.realpath(path)
        return target, os.path.join(os.path.dirname(target), f".refpca-{os.urandom(6).hex()}")

    def copy_permissions(source: str, destination: str) -> None:
        if os.path.isfile(source):
            os.chmod(destination, os.stat(source).st_mode & 0o7777)

    def sync_file(file: object) -> None:
        file.flush()
        os.fsync(file.fileno())
