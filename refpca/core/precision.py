"""The floating-point formats of programs under test and of exported scorers."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass

from .parameters import validate_choice
from .types import Matrix, Parameter


@dataclass(frozen=True)
class Precision:
    """An IEEE 754 binary format.

    Attributes:
        fraction_bits: the number of stored bits after the binary point.
        ulp: the spacing above 1, which is 2^-fraction_bits.
        min_normal, max_finite: the range of its normal numbers.
        typecode: its code in `array` and `struct`.
    """

    name: str
    fraction_bits: int
    ulp: float
    min_normal: float
    max_finite: float
    typecode: str


DOUBLE = Precision("double", 52, 2.0**-52, 2.0**-1022, (2 - 2.0**-52) * 2.0**1023, "d")
SINGLE = Precision("single", 23, 2.0**-23, 2.0**-126, (2 - 2.0**-23) * 2.0**127, "f")
PRECISIONS = {"double": DOUBLE, "single": SINGLE}


def get_precision(name: Parameter) -> Precision:
    """Return the format of this name, or raise ParameterError."""
    return PRECISIONS[validate_choice("precision", name, PRECISIONS)]


def round_to_precision(x: float, precision: str) -> float:
    """Return x as a program of this precision holds it. Raise ValueError if it overflows."""
    try:
        rounded = float(x)
        if precision == "single":
            (rounded,) = struct.unpack("<f", struct.pack("<f", rounded))
    except OverflowError:
        raise ValueError(f"the data have an entry beyond the range of {precision} precision")
    return rounded


def round_matrix(rows: Iterable[Iterable[float]], precision: str) -> Matrix:
    """Return `rows` with each entry rounded by `round_to_precision`."""
    return [[round_to_precision(x, precision) for x in row] for row in rows]
