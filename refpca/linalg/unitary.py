"""Complex Householder reflectors, which reduce a complex problem to a real one of the same order.

Each reflector also rotates one phase, so that the tridiagonal, bidiagonal or triangular form is
real. The oracle's checks use the vectors as candidates. Entries must be far from overflow, and the
largest far above NEGLIGIBLE_LENGTH.
"""

from cmath import phase, rect
from collections.abc import Sequence
from math import hypot
from operator import mul

from .eigen import eigen
from .svd import svd
from .vectors import make_coordinate_vector

NEGLIGIBLE_LENGTH = 2.0**-500  # A shorter vector counts as zero, which avoids underflow.

type Columns = list[list[complex]]


class UnitaryReflector:
    """The G that takes x to (‖x‖, 0, ..., 0): I - 2 w wᴴ, then a phase on the first entry."""

    def __init__(self, x: list[complex]) -> None:
        self.length = hypot(*map(abs, x))
        self._phase = -rect(1, phase(x[0]))  # Opposite to x[0], so that nothing cancels.
        normal = [x[0] - self._phase * max(self.length, NEGLIGIBLE_LENGTH), *x[1:]]
        normal_length = hypot(*map(abs, normal))
        self.normal = [t / normal_length for t in normal]
        self._conjugate = [t.conjugate() for t in self.normal]

    def apply_forward(self, x: Sequence[complex]) -> list[complex]:
        """Return G x."""
        y = self._reflect_vector(x)
        y[0] *= self._phase.conjugate()
        return y

    def apply_inverse(self, x: Sequence[complex]) -> list[complex]:
        """Return Gᴴ x."""
        return self._reflect_vector([x[0] * self._phase, *x[1:]])

    def _reflect_vector(self, x: Sequence[complex]) -> list[complex]:
        weight = 2 * sum(map(mul, self._conjugate, x))
        return [t - weight * u for t, u in zip(x, self.normal)]


def orthonormalize_columns(columns: Columns) -> Columns:
    """Return the columns of Q in A = Q R, for an R with a real diagonal that is not negative."""
    size, reflectors = len(columns[0]), []
    while columns:
        reflectors.append(UnitaryReflector(columns[0]))
        columns = [reflectors[-1].apply_forward(x)[1:] for x in columns[1:]]
    return [
        _restore_vector(make_coordinate_vector(size, k), size, reflectors[: k + 1])
        for k in range(len(reflectors))
    ]


def compute_hermitian_vectors(columns: Columns) -> Columns:
    """Return the eigenvectors of a Hermitian matrix, largest value first."""
    order, reflectors = len(columns), []
    tridiagonal = [[0.0] * order for _ in range(order)]
    for k in range(order - 1):
        reflectors.append(g := UnitaryReflector(columns[0][1:]))
        tridiagonal[k][k] = columns[0][0].real
        tridiagonal[k][k + 1] = tridiagonal[k + 1][k] = g.length
        adjoint = _transpose_and_conjugate([g.apply_forward(x[1:]) for x in columns[1:]])
        columns = list(map(g.apply_forward, adjoint))  # G (G B)ᴴ is G B Gᴴ.
    tridiagonal[-1][-1] = columns[0][0].real
    return [_restore_vector(y, order, reflectors) for y in eigen(tridiagonal, "qr")[1]]


def compute_singular_vectors(columns: Columns) -> tuple[Columns, Columns]:
    """Return the left and the right vectors of the thin SVD, largest value first."""
    row_count, order = len(columns[0]), len(columns)
    if row_count < order:
        return compute_singular_vectors(_transpose_and_conjugate(columns))[::-1]
    reflectors = []
    bidiagonal = [[0.0] * order for _ in range(order)]
    for k in range(2 * order - 1):  # A column, then a row, and so on in turn.
        reflectors.append(g := UnitaryReflector(columns[0]))
        bidiagonal[k // 2][(k + 1) // 2] = g.length
        columns = _transpose_and_conjugate(list(map(g.apply_forward, columns[1:])))
    u, _, vt = svd(bidiagonal)
    left = [_restore_vector(y, row_count, reflectors[::2]) for y in zip(*u)]
    return left, [_restore_vector(y, order, reflectors[1::2]) for y in vt]


def _transpose_and_conjugate(columns: Columns) -> Columns:
    return [list(map(complex.conjugate, row)) for row in zip(*columns)]


def _restore_vector(
    y: Sequence[float], size: int, reflectors: list[UnitaryReflector]
) -> list[complex]:
    """Return G₁ᴴ G₂ᴴ ... y, for y padded with zeros. Each reflector acts on the last entries."""
    x = [*map(complex, y)] + [0j] * (size - len(y))
    for g in reversed(reflectors):
        x[-len(g.normal) :] = g.apply_inverse(x[-len(g.normal) :])
    return x
