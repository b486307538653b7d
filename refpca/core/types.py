"""Type aliases. Modules that run on MicroPython import them under `if TYPE_CHECKING`."""

__lazy_modules__ = ["collections.abc", "fractions", "typing", "refpca.core.protocols"]

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import IO, Any, SupportsComplex, SupportsFloat

from .protocols import LazyFrame, Shaped

# Users' data, in any container that `conversion` accepts. None marks a missing value.
type VectorLike = Iterable[SupportsFloat | None] | Shaped
type LabelsLike = Iterable[object] | Shaped | None  # Names or times. None omits them.
type TableLike = Iterable[VectorLike] | Shaped | LazyFrame
type ComplexTableLike = TableLike | Iterable[Iterable[SupportsComplex | SupportsFloat]]
type FramesLike = TableLike | Iterable[TableLike] | Iterable[Iterable[TableLike]]
type ArrayLike = Any  # Any of those, or a part of one, while it is being inspected.
type Parameter = Any  # An argument as a user gave it, not yet validated.
type JSONValue = Any  # A value parsed from a user's JSON file, not yet validated.

# A validated input value: a finite float, an int or a Fraction. All support float's arithmetic.
type Number = float
type Real = float | Fraction  # Where a type checker must tell the two apart.
type NumberRows = list[list[Number]]
type Label = str | int  # The name of a column, or of an index along another axis.

type Vector = list[float]
type Matrix = list[Vector]  # A list of rows. A set of vectors is a list of vectors.
type IntegerRows = list[list[int]]
type Reflector = tuple[Vector, float]  # (v, β) of the Householder reflector I - β v vᵀ.
type Ratio = tuple[int, int]  # (numerator, positive denominator)

type TextFile = IO[str]
type OutputFile = IO[Any]  # Text or binary.
type ShapeCheck = Callable[[int, int], None]  # Raises if (row_count, column_count) is too large.
type StepObserver = Callable[..., None] | None  # Called as watch(step_name, *values).
