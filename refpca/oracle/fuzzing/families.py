"""Random matrices with the structure that numerical code mishandles.

A dense random matrix has distinct, well-scaled values and no zeros, so it takes only the main path
through a solver. The other paths (deflation, splitting, zero pivots, rescaling) need structure. A
*family* draws one kind of structure, and a *perturbation* adds a second.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import ldexp

from ...core.types import Matrix
from ...linalg.vectors import transpose_matrix
from ..generators import MatrixGenerator, multiply_reproducibly, scale_matrix


@dataclass(frozen=True)
class MatrixSpec:
    """What to draw: a shape, and the largest |e| for which a scale of 2^e is valid input.

    If `symmetric`, the caller mirrors the upper triangle of what a family returns, and a
    perturbation preserves the symmetry.
    """

    row_count: int
    column_count: int
    symmetric: bool
    max_exponent: int

    def build_matrix(self, compute_entry: Callable[[int, int], float]) -> Matrix:
        """Return the matrix of entries compute_entry(row index, column index)."""
        columns = range(self.column_count)
        return [[compute_entry(i, j) for j in columns] for i in range(self.row_count)]

    def draw_for_both_axes[T](self, draw: Callable[[int], T]) -> tuple[T, T]:
        """Return draw(row_count) and draw(column_count); one result twice if symmetric."""
        for_rows = draw(self.row_count)
        return for_rows, for_rows if self.symmetric else draw(self.column_count)


def _choose_distribution(generator: MatrixGenerator) -> Callable[[], float]:
    """Return a function that draws non-zero entries: ones, signs, small integers or reals."""
    distributions: list[Callable[[], float]] = [
        lambda: 1.0,
        lambda: generator.draw_choice((-1.0, 1.0)),
        lambda: generator.draw_choice((-3.0, -2.0, -1.0, 1.0, 2.0, 3.0)),
        lambda: 2 * generator.random() - 1,
    ]
    return generator.draw_choice(distributions)


def draw_dense(generator: MatrixGenerator, spec: MatrixSpec) -> Matrix:
    """Return a matrix without zeros."""
    draw_entry = _choose_distribution(generator)
    return spec.build_matrix(lambda i, j: draw_entry())


def draw_sparse(generator: MatrixGenerator, spec: MatrixSpec) -> Matrix:
    """Return a random pattern with 0.5 to 3 entries in each row or column, on average."""
    draw_entry = _choose_distribution(generator)
    density = generator.draw_choice((0.5, 1, 1.5, 3)) / min(spec.row_count, spec.column_count)
    return spec.build_matrix(lambda i, j: draw_entry() if generator.random() < density else 0.0)


def draw_banded(generator: MatrixGenerator, spec: MatrixSpec) -> Matrix:
    """Return a diagonal, bidiagonal, tridiagonal or wider band, which zeros may split."""
    draw_entry = _choose_distribution(generator)
    lower, upper = generator.draw_integer(0, 1), generator.draw_integer(0, 2)
    density = generator.draw_choice((0.6, 0.9, 1.0))
    return spec.build_matrix(
        lambda i, j: (
            draw_entry() if -lower <= j - i <= upper and generator.random() < density else 0
        )
    )


def draw_toeplitz(generator: MatrixGenerator, spec: MatrixSpec) -> Matrix:
    """Return a matrix that is constant along each diagonal: banded, triangular or full."""
    draw_entry = _choose_distribution(generator)
    lower = generator.draw_choice((0, 1, 2, spec.row_count))
    upper = generator.draw_choice((1, 2, spec.column_count))
    diagonals = {offset: draw_entry() for offset in range(-lower, upper + 1)}
    return spec.build_matrix(lambda i, j: diagonals.get(j - i, 0.0))


def draw_repeated_blocks(generator: MatrixGenerator, spec: MatrixSpec) -> Matrix:
    """Return one small block repeated along the diagonal, so that every value repeats exactly."""
    draw_entry = _choose_distribution(generator)
    order = generator.draw_integer(2, 4)
    block = [[draw_entry() for _ in range(order)] for _ in range(order)]
    return spec.build_matrix(
        lambda i, j: block[i % order][j % order] if i // order == j // order else 0.0
    )


def draw_low_rank(generator: MatrixGenerator, spec: MatrixSpec) -> Matrix:
    """Return a product of rank at most 3. It is exact if the factors are integers."""
    draw_entry = _choose_distribution(generator)
    rank = generator.draw_integer(1, 3)
    left, right = spec.draw_for_both_axes(
        lambda size: [[draw_entry() for _ in range(rank)] for _ in range(size)]
    )
    return multiply_reproducibly(left, transpose_matrix(right))


def draw_clustered_values(generator: MatrixGenerator, spec: MatrixSpec) -> Matrix:
    """Return a dense matrix whose values form a few clusters, of width 0 up to about √ulp."""
    exponents = (generator.bits - 2, generator.bits * 3 // 4, generator.bits // 2)
    width = generator.draw_choice([0.0] + [ldexp(1.0, -exponent) for exponent in exponents])
    centers = [generator.draw_integer(-3, 3) for _ in range(generator.draw_integer(1, 4))]
    return _draw_with_values(
        generator, spec, lambda: generator.draw_choice(centers) + width * generator.random()
    )


def draw_graded_values(generator: MatrixGenerator, spec: MatrixSpec) -> Matrix:
    """Return a dense matrix whose values are log-uniform from ulp to 1."""
    return _draw_with_values(
        generator,
        spec,
        lambda: ldexp(2 * generator.random() - 1, -generator.draw_integer(0, generator.bits)),
    )


def _draw_with_values(
    generator: MatrixGenerator, spec: MatrixSpec, draw_value: Callable[[], float]
) -> Matrix:
    values = [draw_value() for _ in range(min(spec.row_count, spec.column_count))]
    column_count = 0 if spec.symmetric else spec.column_count
    return generator.draw_with_spectrum(values, spec.row_count, column_count)


def zero_rows_and_columns(generator: MatrixGenerator, spec: MatrixSpec, a: Matrix) -> Matrix:
    """Set about a fifth of the rows and of the columns to zero."""
    keep_row, keep_column = spec.draw_for_both_axes(
        lambda size: [generator.random() > 0.2 for _ in range(size)]
    )
    return spec.build_matrix(lambda i, j: a[i][j] if keep_row[i] and keep_column[j] else 0.0)


def resample_rows_and_columns(generator: MatrixGenerator, spec: MatrixSpec, a: Matrix) -> Matrix:
    """Resample the rows and the columns with replacement."""
    rows, columns = spec.draw_for_both_axes(
        lambda size: sorted(generator.draw_integer(0, size - 1) for _ in range(size))
    )
    return spec.build_matrix(lambda i, j: a[rows[i]][columns[j]])


def permute_rows_and_columns(generator: MatrixGenerator, spec: MatrixSpec, a: Matrix) -> Matrix:
    """Reorder the rows and the columns at random."""
    rows, columns = spec.draw_for_both_axes(generator.draw_permutation)
    return spec.build_matrix(lambda i, j: a[rows[i]][columns[j]])


def scale_rows_and_columns(generator: MatrixGenerator, spec: MatrixSpec, a: Matrix) -> Matrix:
    """Scale the rows and the columns by powers of 2: descending, ascending or in random order."""
    span = generator.draw_choice((generator.bits // 4, generator.bits // 2, generator.bits))

    def draw_exponents(size: int) -> list[int]:
        orders = (range(size), range(size)[::-1], generator.draw_permutation(size))
        return [span // 2 - span * rank // size for rank in generator.draw_choice(orders)]

    row_exponents, column_exponents = spec.draw_for_both_axes(draw_exponents)
    return spec.build_matrix(lambda i, j: ldexp(a[i][j], row_exponents[i] + column_exponents[j]))


def add_offset(generator: MatrixGenerator, spec: MatrixSpec, a: Matrix) -> Matrix:
    """Add a constant that takes up to two thirds of each entry's digits."""
    exponent = generator.draw_integer(0, generator.bits * 2 // 3)
    return scale_matrix(a, 1.0, ldexp(1 + generator.random(), exponent))


def scale_to_extreme(generator: MatrixGenerator, spec: MatrixSpec, a: Matrix) -> Matrix:
    """Multiply by 2^e, with |e| from a quarter of `spec.max_exponent` up to all of it."""
    exponent = spec.max_exponent * generator.draw_integer(1, 4) // 4
    return scale_matrix(a, ldexp(1.0, generator.draw_choice((-exponent, exponent))))


FAMILIES: dict[str, Callable[[MatrixGenerator, MatrixSpec], Matrix]] = {
    "dense": draw_dense,
    "sparse": draw_sparse,
    "banded": draw_banded,
    "Toeplitz": draw_toeplitz,
    "repeated blocks": draw_repeated_blocks,
    "low rank": draw_low_rank,
    "clustered values": draw_clustered_values,
    "graded values": draw_graded_values,
    "diagonal": lambda generator, x: generator.draw_diagonal(x.row_count, x.column_count),
    "scaled": lambda generator, x: generator.draw_scaled(x.row_count, x.column_count, x.symmetric),
}
PERTURBATIONS = {
    "zero rows and columns": zero_rows_and_columns,
    "duplicate rows and columns": resample_rows_and_columns,
    "permuted": permute_rows_and_columns,
    "graded rows and columns": scale_rows_and_columns,
    "offset": add_offset,
    "extreme scale": scale_to_extreme,
}
