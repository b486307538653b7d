"""Complex input, and its real embedding. Only the oracle's eigenproblems and SVDs are complex.

A complex vector z is the real vector x = (Re z₁, Im z₁, Re z₂, ...), and i·z is then J x. The
matrix whose entry a + bi is replaced by the block [[a, -b], [b, a]] acts on x as A does on z. Its
rows come in pairs (r, J r), and it has each eigenvalue or singular value of A twice.
"""

from cmath import isfinite
from collections.abc import Iterable, Sequence
from numbers import Complex, Real
from operator import neg
from typing import Any, NamedTuple

from .conversion import RowStream, Table, convert_table
from .types import ArrayLike, ComplexTableLike, JSONValue, ShapeCheck

FIELDS = ("real", "complex")

type Scalar = Any  # A real number of any type, a `complex` or a `ComplexPair`.
type Rows = list[list[Scalar]]


class ComplexPair(NamedTuple):
    """A complex number whose parts need not be floats: Decimals, Fractions or integers."""

    real: Any
    imag: Any

    def __complex__(self) -> complex:
        return complex(self.real, self.imag)

    def __str__(self) -> str:
        return f"({self.real}{'' if self.imag < 0 else '+'}{self.imag}j)"


def make_complex(real: Scalar, imag: Scalar) -> complex | ComplexPair:
    """Return real + imag·i without rounding: a `complex` if both parts are floats."""
    return complex(real, imag) if type(real) is type(imag) is float else ComplexPair(real, imag)


def has_complex_entry(rows: Iterable[Iterable[Scalar]]) -> bool:
    """Return whether any entry of validated rows has a complex type."""
    return any(not {complex, ComplexPair}.isdisjoint(map(type, row)) for row in rows)


def conjugate_rows(rows: Rows) -> Rows:
    """Return the conjugate of a matrix of `complex` or real entries."""
    return [[z.conjugate() for z in row] for row in rows]


def interleave_parts[T](real_parts: Sequence[T], imaginary_parts: Iterable[T]) -> list[T]:
    """Return (real_parts[0], imaginary_parts[0], real_parts[1], ...)."""
    x = [*real_parts, *real_parts]
    x[::2], x[1::2] = real_parts, imaginary_parts
    return x


def split_parts(z: Sequence[Scalar]) -> list[Scalar]:
    """Return the real vector that stands for the complex vector z."""
    return interleave_parts([t.real for t in z], [t.imag for t in z])


def flatten_vector(z: list[Scalar]) -> list[float]:
    """Return a vector of floats as it is, and the parts of one of `complex` entries."""
    return split_parts(z) if isinstance(z[0], complex) else z


def join_parts(x: Sequence[Scalar]) -> list[Scalar]:
    """Return the complex vector that the real vector x stands for."""
    return list(map(make_complex, x[::2], x[1::2]))


def multiply_by_i(x: Sequence[Scalar]) -> list[Scalar]:
    """Return J x."""
    return interleave_parts(list(map(neg, x[1::2])), x[::2])


def embed_vectors(vectors: Rows) -> Rows:
    """Return x and then J x, for each real vector x."""
    return [y for x in vectors for y in (x, multiply_by_i(x))]


def embed_matrix(rows: Rows) -> Rows:
    """Return the real embedding of a complex matrix.

    >>> embed_matrix([[1 + 2j, 3]])
    [[1.0, -2.0, 3, 0], [2.0, 1.0, 0, 3]]
    """
    return embed_vectors(
        [interleave_parts([z.real for z in row], [-z.imag for z in row]) for row in rows]
    )


def is_embedding(rows: Rows) -> bool:
    """Return whether real rows come in pairs (r, J r)."""
    if len(rows) % 2 or len(rows[0]) % 2:
        return False
    return all(multiply_by_i(x) == y for x, y in zip(rows[::2], rows[1::2]))


class ComplexRowStream(RowStream):
    """A `RowStream` that also accepts complex entries, and validates both of their parts."""

    def _convert_row(self, values: list[ArrayLike], index: int) -> None:
        is_plain = len(values) == self.width and set(map(type, values)) == {complex}
        if is_plain and isfinite(sum(values)):
            return
        columns = [j for j, z in enumerate(values) if _is_complex_scalar(z)]
        imaginary_parts = [0] * len(values)
        for j in columns:
            values[j], imaginary_parts[j] = values[j].real, values[j].imag
        super()._convert_row(values, index)
        super()._convert_row(imaginary_parts, index)
        for j in columns:
            values[j] = make_complex(values[j], imaginary_parts[j])


def _is_complex_scalar(value: object) -> bool:
    return isinstance(value, (Complex, ComplexPair)) and not isinstance(value, Real)


def convert_complex_table(
    data: ComplexTableLike,
    name: str = "",
    *,
    square: bool = False,
    allow_missing: bool = False,
    check_shape: ShapeCheck | None = None,
) -> Table:
    """As `convert_table`, but an entry may be complex. Real entries stay real."""
    table: ArrayLike = data
    return convert_table(
        table,
        name,
        square=square,
        allow_missing=allow_missing,
        check_shape=check_shape,
        stream_type=ComplexRowStream,
    )


def encode_pairs(rows: Iterable[Iterable[Scalar]]) -> JSONValue:
    """Return the rows for JSON, with each `complex` as [re, im]."""
    return [[[z.real, z.imag] if type(z) is complex else z for z in row] for row in rows]


def decode_pairs(rows: JSONValue) -> JSONValue:
    """Return JSON rows with each entry [re, im] as a complex number. Nothing is validated."""
    if type(rows) is not list:
        return rows
    return [list(map(_decode_pair, row)) if type(row) is list else row for row in rows]


def decode_real_values(values: JSONValue) -> JSONValue:
    """Return a JSON list of values with each entry [re, 0] as the real number re."""
    if type(values) is not list:
        return values
    return [
        z.real if _is_complex_scalar(z) and z.imag == 0 else z for z in map(_decode_pair, values)
    ]


def _decode_pair(entry: JSONValue) -> JSONValue:
    return make_complex(*entry) if type(entry) is list and len(entry) == 2 else entry
