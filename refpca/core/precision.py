"""The floating-point formats of programs under test and of exported scorers."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from math import copysign, frexp, inf, isfinite, isinf, ldexp

from .parameters import validate_choice
from .types import Matrix, Parameter, Vector


@dataclass(frozen=True)
class Precision:
    """A binary floating-point format with the rules of IEEE 754.

    Attributes:
        fraction_bits: the number of stored bits after the binary point.
        max_exponent: that of its largest power of 2.
        reach: an exponent for which 2^±reach can be squared and summed within the normal range.
        typecode: its code in `array`. It is empty for a 16-bit format, in which programs only
            store their input and their result.
    """

    name: str
    fraction_bits: int
    max_exponent: int
    reach: int
    typecode: str = ""

    @property
    def ulp(self) -> float:
        """The spacing above 1."""
        return ldexp(1.0, -self.fraction_bits)

    @property
    def min_normal(self) -> float:
        """The least positive normal number."""
        return ldexp(1.0, 1 - self.max_exponent)

    @property
    def max_finite(self) -> float:
        """The greatest finite number."""
        return ldexp(2 - self.ulp, self.max_exponent)

    @property
    def is_storage_only(self) -> bool:
        """Whether a program that declares this format computes in a wider one."""
        return not self.typecode

    @property
    def arithmetic(self) -> Precision:
        """The format that such a program computes in."""
        return SINGLE if self.is_storage_only else self

    def round_values(self, values: Iterable[float]) -> Vector:
        """Return each value rounded to nearest, with ties to even. An overflow gives ±inf."""
        if self.typecode:
            return array(self.typecode, values).tolist()
        return [self._round_float(float(x)) for x in values]

    def _round_float(self, x: float) -> float:
        if not isfinite(x):
            return x
        spacing = ldexp(self.ulp, frexp(max(abs(x), self.min_normal))[1] - 1)
        magnitude = round(abs(x) / spacing) * spacing
        return copysign(magnitude if magnitude <= self.max_finite else inf, x)


DOUBLE = Precision("double", fraction_bits=52, max_exponent=1023, reach=480, typecode="d")
SINGLE = Precision("single", fraction_bits=23, max_exponent=127, reach=50, typecode="f")
HALF = Precision("half", fraction_bits=10, max_exponent=15, reach=4)
BFLOAT16 = Precision("bfloat16", fraction_bits=7, max_exponent=127, reach=50)
ARITHMETIC_PRECISIONS = {"double": DOUBLE, "single": SINGLE}
PRECISIONS = ARITHMETIC_PRECISIONS | {"half": HALF, "bfloat16": BFLOAT16}


def get_precision(name: Parameter) -> Precision:
    """Return the format of this name, or raise ParameterError."""
    return PRECISIONS[validate_choice("precision", name, PRECISIONS)]


def round_to_precision(x: float, precision: str) -> float:
    """Return x as a program of this precision holds it. Raise ValueError if it overflows."""
    return round_matrix([[x]], precision)[0][0]


def round_matrix(rows: Iterable[Iterable[float]], precision: str) -> Matrix:
    """Return `rows` with each entry rounded as by `round_to_precision`."""
    message = f"the data have an entry beyond the range of {precision} precision"
    try:
        rounded = list(map(PRECISIONS[precision].round_values, rows))
    except OverflowError:
        raise ValueError(message)
    if any(any(map(isinf, row)) for row in rounded):
        raise ValueError(message)
    return rounded
