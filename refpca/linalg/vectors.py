"""Elementary operations on vectors, and on lists of them."""

__lazy_modules__ = ["typing"]

from ..core.compat import TYPE_CHECKING, dot, hypot

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from ..core.types import Matrix, Vector


def transpose_matrix(a: Iterable[Iterable[Any]]) -> list[list[Any]]:
    """Return the columns of a matrix with entries of any type."""
    return list(map(list, zip(*a)))


def make_identity(n: int) -> Matrix:
    """Return the n coordinate vectors."""
    return [make_coordinate_vector(n, i) for i in range(n)]


def make_coordinate_vector(size: int, index: int, one: float = 1.0) -> Vector:
    """Return the vector that is `one` at `index`, and zero of the same type elsewhere."""
    vector = [one - one] * size
    vector[index] = one
    return vector


def scale_to_unit_length(v: Vector) -> Vector:
    """Return v / ‖v‖. A zero vector stays zero."""
    length = hypot(*v) or 1.0
    return [x / length for x in v]


def select_submatrix(a: Matrix, indices: Sequence[int]) -> Matrix:
    """Return the given rows and columns of a square matrix."""
    return [[a[i][j] for j in indices] for i in indices]


def multiply_matrices(a: Iterable[Sequence[float]], b: Iterable[Sequence[float]]) -> Matrix:
    """Return A B: its row i combines the rows of b with the weights a[i]."""
    columns = list(zip(*b))
    return [[dot(row, column) for column in columns] for row in a]


def subtract_projections(v: Vector, basis: Matrix) -> Vector:
    """Return v less its projection on each vector of an orthonormal basis, in one pass."""
    for q in basis:
        coefficient = dot(q, v)
        v = [x - coefficient * y for x, y in zip(v, q)]
    return v


def orthogonalize_vector(v: Vector, basis: Matrix) -> Vector:
    """Return the part of v that is orthogonal to an orthonormal basis, to working precision."""
    for _ in range(2):  # If much of v cancels, a second pass removes the errors of the first.
        weights = [dot(q, v) for q in basis]
        v = [x - dot(weights, entries) for x, entries in zip(v, zip(*basis))] or v
        if dot(v, v) > dot(weights, weights):
            break
    return v


def complete_orthonormal_basis(basis: Matrix, size: int, count: int) -> Matrix:
    """Extend orthonormal vectors of `size` entries to `count` of them, by Gram-Schmidt.

    Each new vector starts from the coordinate vector with the shortest projection on the basis.
    """
    basis = basis[:]
    squared_projections = [dot(x, x) for x in zip(*basis)] or [0] * size
    while len(basis) < count:
        index = squared_projections.index(min(squared_projections))
        v = orthogonalize_vector(make_coordinate_vector(size, index), basis)
        length = hypot(*v)
        basis.append([x / length for x in v])
        squared_projections = [s + x * x for s, x in zip(squared_projections, basis[-1])]
    return basis
