"""The floating-point formats of the programs under test."""

import struct
from dataclasses import dataclass

from .parameters import validate_choice
from .types import Parameter

SINGLE_MAX = (2 - 2.0**-23) * 2.0**127


@dataclass(frozen=True)
class Precision:
    """A format: its name, the spacing above 1, its least normal number and its `array` code."""

    name: str
    ulp: float
    min_normal: float
    typecode: str


PRECISIONS = {
    "double": Precision("double", 2.0**-52, 2.0**-1022, "d"),
    "single": Precision("single", 2.0**-23, 2.0**-126, "f"),
}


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
