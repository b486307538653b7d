"""Seeded test matrices.

They have the same bits on every platform, because they use only `Random.random`, `fsum`, and
operations that IEEE 754 rounds correctly.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import fsum, ldexp, sqrt
from operator import mul
from random import Random

from ..core.precision import get_precision
from ..core.types import JSONValue, Matrix, NumberRows, Vector
from ..linalg.vectors import make_identity, transpose_matrix

REFLECTOR_COUNT = 4  # Enough to make an orthogonal matrix dense, at a cost of order n² each.
SWITCH_SIZES = (16, 25, 32, 64, 128)  # Libraries change their algorithm at these sizes.


@dataclass(frozen=True)
class CaseInput:
    """A test matrix: its name, the fault that it probes, its rows and further request keys."""

    name: str
    probes: str
    rows: Sequence[Sequence[float]]
    options: Mapping[str, JSONValue] = field(default_factory=dict)


class MatrixGenerator:
    """A seeded source of random matrices for a program of the given precision.

    Attributes:
        random: returns the next number, uniform in [0, 1).
        bits: the number of fraction bits of the precision, so that ulp = 2^-bits.
        reach: an exponent for which 2^±reach can be squared and summed within the normal range.
    """

    def __init__(self, seed: int, precision: str = "double") -> None:
        self.random = Random(seed).random
        self.bits = get_precision(precision).fraction_bits
        self.reach = get_precision(precision).reach

    def draw_integer(self, minimum: int, maximum: int) -> int:
        """Return an integer from `minimum` to `maximum`, inclusive."""
        return minimum + int(self.random() * (maximum - minimum + 1))

    def draw_choice[T](self, choices: Sequence[T]) -> T:
        """Return one of the choices."""
        return choices[self.draw_integer(0, len(choices) - 1)]

    def draw_permutation(self, size: int) -> list[int]:
        """Return the integers below `size` in random order."""
        return sorted(range(size), key=lambda _: self.random())

    def draw_uniform(self, row_count: int, column_count: int) -> Matrix:
        """Return a matrix whose entries are uniform in [-1, 1)."""
        return [[2 * self.random() - 1 for _ in range(column_count)] for _ in range(row_count)]

    def draw_orthonormal(self, count: int, size: int) -> Matrix:
        """Return the first `count` rows of a product of random reflectors I - β v vᵀ."""
        rows = make_identity(size)[:count]
        for v in self.draw_uniform(REFLECTOR_COUNT, size):
            beta = 2 / _sum_products(v, v)
            for row in rows:
                coefficient = beta * _sum_products(row, v)
                row[:] = [x - coefficient * t for x, t in zip(row, v)]
        return rows

    def draw_with_spectrum(self, values: Vector, row_count: int, column_count: int = 0) -> Matrix:
        """Return a matrix with these singular values, up to rounding and padded with zeros.

        Without `column_count` it is symmetric, and they are its eigenvalues.
        """
        left = self.draw_orthonormal(len(values), row_count)
        right = self.draw_orthonormal(len(values), column_count) if column_count else left
        scaled_right = [[value * x for x in row] for value, row in zip(values, right)]
        a = multiply_reproducibly(transpose_matrix(left), scaled_right)
        return a if column_count else mirror_upper_triangle(a)

    def draw_diagonal(self, row_count: int, column_count: int) -> Matrix:
        """Return a diagonal of distinct, unsorted integers, so that a wrong pairing shows."""
        rows = [[0.0] * column_count for _ in range(row_count)]
        for i, rank in enumerate(self.draw_permutation(min(row_count, column_count))):
            rows[i][i] = (rank + 1) * self.draw_choice((-1.0, 1.0))
        return rows

    def draw_scaled(self, row_count: int, column_count: int, symmetric: bool) -> Matrix:
        """Return a well-conditioned matrix, graded along its shorter side; definite if symmetric.

        Its values span about 1/ulp, and the entries determine each to high relative accuracy.
        """
        # The random part has a norm of about 0.6, so its sum with I is well conditioned.
        weight = 0.5 / sqrt(max(row_count, column_count))
        rows = [
            [(i == j) + weight * x for j, x in enumerate(row)]
            for i, row in enumerate(self.draw_uniform(row_count, column_count))
        ]
        size = min(row_count, column_count)
        span = self.bits // 2 if symmetric else self.bits
        scales = [
            ldexp(1.0, span // 2 - span * rank // size) for rank in self.draw_permutation(size)
        ]
        if symmetric or row_count >= column_count:
            rows = [[x * scale for x, scale in zip(row, scales)] for row in rows]
        if symmetric or row_count < column_count:
            rows = [[x * scale for x in row] for row, scale in zip(rows, scales)]
        return mirror_upper_triangle(rows) if symmetric else rows

    def generate_spectra(self, count: int) -> Iterator[tuple[str, Vector]]:
        """Yield LAPACK's three named spectra of `count` values from 1 to ulp, with random signs."""
        fractions = [k / max(count - 1, 1) for k in range(count)]
        ulp = ldexp(1.0, -self.bits)
        spectra = {
            "even": [1 - t * (1 - ulp) for t in fractions],
            "geometric": [ldexp(1.0, -round(t * self.bits)) for t in fractions],
            "clustered": [1.0] + [ulp] * (count - 1),
        }
        for name, values in spectra.items():
            yield name, [x if self.random() < 0.5 else -x for x in values]

    def generate_lapack_families(
        self, row_count: int, column_count: int = 0
    ) -> Iterator[CaseInput]:
        """Yield the families of LAPACK's own tests. Without `column_count` they are symmetric."""
        width = column_count or row_count
        value_count = min(row_count, width)
        zeros = [0.0] * value_count

        def make_band(diagonal: Vector, superdiagonal: Vector) -> Matrix:
            a = [[0.0] * width for _ in range(row_count)]
            for i, entry in enumerate(diagonal):
                a[i][i] = entry
                if i + 1 < value_count:
                    a[i][i + 1] = superdiagonal[i]
            return a if column_count else mirror_upper_triangle(a)

        uniform = self.draw_uniform(row_count, width)
        dense = {"uniform": uniform if column_count else mirror_upper_triangle(uniform)}
        yield CaseInput("zero", "a matrix with no scale to divide by", make_band(zeros, zeros))
        yield CaseInput("identity", "one value, repeated", make_band([1.0] * value_count, zeros))
        for name, values in self.generate_spectra(value_count):
            probes = f"sorting and signs of {name} values"
            yield CaseInput(f"diagonal-{name}", probes, make_band(values, zeros))
            dense[f"dense-{name}"] = self.draw_with_spectrum(values, row_count, column_count)
        span = min(2 * self.bits, 3 * self.reach)  # Half precision does not reach 1/ulp².
        bands = [
            [ldexp(1 + self.random(), round(span * t)) for t in row]
            for row in self.draw_uniform(2, value_count)
        ]
        yield CaseInput("banded-graded", "entries from ulp² to 1/ulp²", make_band(*bands))
        factor = ldexp(1.0, 2 * self.reach)
        for name, a in dense.items():
            yield CaseInput(name, f"LAPACK's {name} family", a)
            if name in ("uniform", "dense-even"):
                yield CaseInput(f"{name}-huge", "overflow in squares", scale_matrix(a, factor))
                tiny = scale_matrix(a, 1 / factor)
                yield CaseInput(f"{name}-tiny", "underflow in squares", tiny)

    def generate_threshold_cases(self, symmetric: bool) -> Iterator[CaseInput]:
        """Yield a dense matrix just below and just above each of SWITCH_SIZES.

        Unless `symmetric`, it has a few more rows than columns. The entries are small integers,
        which keeps a request short.
        """
        for threshold in SWITCH_SIZES:
            for size, side in (threshold - 1, "below"), (threshold + 1, "above"):
                row_count = size if symmetric else size + 3
                rows: Matrix = [
                    [self.draw_integer(-9, 9) for _ in range(size)] for _ in range(row_count)
                ]
                if symmetric:
                    rows = mirror_upper_triangle(rows)
                yield CaseInput(f"size-{size}", f"the algorithm for sizes {side} {threshold}", rows)

    def generate_block_cases(self, symmetric: bool) -> Iterator[CaseInput]:
        """Yield matrices with one 2 x 2 block along the whole diagonal, so each value repeats."""
        for size in 18, 26, 34, 66:
            block = [[self.random() for _ in range(2)] for _ in range(2)]
            if symmetric:
                block = mirror_upper_triangle(block)
            rows = [[0.0] * size for _ in range(size)]
            for i, row in enumerate(rows):
                start = i - i % 2
                row[start : start + 2] = block[i % 2]
            yield CaseInput(f"repeated-blocks-{size}", "deflation in divide and conquer", rows)


def scale_matrix(a: NumberRows, factor: float, offset: float = 0.0) -> Matrix:
    """Return the matrix of entries x·factor + offset."""
    return [[x * factor + offset for x in row] for row in a]


def multiply_reproducibly(a: NumberRows, b: NumberRows) -> Matrix:
    """Return the product a b, with the same bits on every platform."""
    columns = list(zip(*b))
    return [[_sum_products(row, column) for column in columns] for row in a]


def _sum_products(x: Sequence[float], y: Sequence[float]) -> float:
    return fsum(map(mul, x, y))


def mirror_upper_triangle(a: Matrix) -> Matrix:
    """Return the symmetric or Hermitian matrix that has the upper triangle of square a."""
    return [
        [above[i].conjugate() for above in a[:i]] + [type(row[i])(row[i].real), *row[i + 1 :]]
        for i, row in enumerate(a)
    ]


def make_wilkinson_matrix(k: int) -> NumberRows:
    """Return Wilkinson's tridiagonal matrix of order 2k + 1, whose values come in close pairs."""
    indices = range(-k, k + 1)
    return [[abs(i) if i == j else int(abs(i - j) == 1) for j in indices] for i in indices]
