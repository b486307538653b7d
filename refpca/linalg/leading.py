"""The k leading eigenpairs of a large positive semidefinite matrix, for any k up to its order.

Idea: the tridiagonal form gives every eigenvalue, so a repeated one cannot be missed, and inverse
iteration gives an orthonormal basis V of k vectors. Both are accurate only relative to the largest
value. But if V spans the leading eigenvectors, A V has the leading eigenvalues as its singular
values. Its columns are nearly orthogonal, so one-sided Jacobi has little left to do, and if the
product is exact each value is accurate relative to itself.
"""

from collections.abc import Callable, Iterable
from math import floor, ldexp, sqrt

from ..core.compat import bit_length, dot, get_integer_ratio, hypot
from ..core.floats import EPS, PRECISION
from ..core.types import IntegerRows, Matrix, Vector
from ..exact.integers import IntegerMatrix
from ..exact.products import compute_inner_products
from ..exact.rounding import round_ratio, shift_ratio
from .conventions import argsort_descending, normalize_vector, orthonormalize_vectors
from .eigenpairs import VECTOR_BITS, Eigenpairs
from .hestenes import orthogonalize_columns
from .householder import apply_reflectors, apply_reflectors_to_all, tridiagonalize_matrix
from .inverse_iteration import find_eigenvectors, solve_shifted_system
from .tridiagonal_qr import compute_tridiagonal_eigenvalues
from .vectors import multiply_matrices, orthogonalize_vector

MIN_VALUE_RATIO = EPS**0.625  # Of λ to λ₁: at 1e-10, an error of ε·λ₁ leaves λ five digits.
MIN_UNREFINED_RATIO = EPS**0.45  # Of λ to λ₁: above 1e-7, (ε·λ₁/λ)² is well below ε.
MAX_FLAT_RATIO = 16  # Up to this λ₁/λ, an error of ε·λ₁ is also only a rounding error of λ.
MIN_GAP = 64  # After the last value of a basis, in rounding errors: a Newton step gains 3 digits.
MAX_REFINEMENTS = 7  # None or one is usual.
ROW_BITS = 17 * PRECISION // 10  # A row in fixed point resolves ε·MIN_VALUE_RATIO.


def solve_for_leading(
    a: IntegerMatrix, count: int, get_rank: Callable[[int], int]
) -> Eigenpairs | None:
    """Return what `solve_semidefinite` does, or None if the values span too wide a range."""
    matrix = _FixedPointMatrix(a)
    spectrum = Spectrum(matrix.round_entries())
    count = spectrum.choose_basis_size(count, get_rank)
    if not count:
        return None
    basis = spectrum.find_basis(count)
    if spectrum.needs_refinement(count):
        refined = spectrum.refine_basis(basis, matrix.multiply_vectors, lambda value: value)
        if refined is None:
            return None
        images = refined[1]
    else:
        images = matrix.multiply_vectors(basis)
    # An entry of A v is accurate relative to its row of A. A constant variable gets an exact zero.
    squares, vectors = decompose_images(images)
    values = spectrum.append_remaining_values([sqrt(x) for x in squares])
    return Eigenpairs([shift_ratio(get_integer_ratio(x), matrix.exponent) for x in values], vectors)


def multiply_in_integers(rows: IntegerRows, vectors: Matrix) -> Iterable[tuple[int, ...]]:
    """Return rows·v·2^VECTOR_BITS for each unit vector v, exactly once v is in fixed point."""
    integers = [[floor(ldexp(x, VECTOR_BITS)) for x in v] for v in vectors]
    return zip(*compute_inner_products(rows, integers))


class _FixedPointMatrix:
    """A / 2^exponent, of norm about 1. Row i is rows[i]·unit·2^shifts[i], with ROW_BITS bits."""

    def __init__(self, a: IntegerMatrix) -> None:
        lengths = [bit_length(max(max(row), -min(row))) for row in a.numerators]
        self.exponent = max(lengths) - bit_length(a.denominator)
        self.unit = round_ratio(1, a.denominator, bit_length(a.denominator))
        excess_bits = [max(length - ROW_BITS, 0) for length in lengths]
        self.rows = [[x >> bits for x in row] for row, bits in zip(a.numerators, excess_bits)]
        max_length = max(lengths)
        self.shifts = [bits - max_length for bits in excess_bits]

    def round_entries(self) -> Matrix:
        """Return the matrix in floats."""
        unit = self.unit
        return [[ldexp(x * unit, shift) for x in row] for row, shift in zip(self.rows, self.shifts)]

    def multiply_vectors(self, vectors: Matrix) -> Matrix:
        """Return A v for each unit vector v. The terms cancel, so they are summed in integers."""
        unit = ldexp(self.unit, -VECTOR_BITS)
        return [
            [ldexp(x * unit, shift) for x, shift in zip(image, self.shifts)]
            for image in multiply_in_integers(self.rows, vectors)
        ]


class Spectrum:
    """The tridiagonal form and `values` of a semidefinite matrix of floats, of norm about 1."""

    def __init__(self, a: Matrix) -> None:
        self.d, self.e, self.reflectors = tridiagonalize_matrix(a)
        values = compute_tridiagonal_eigenvalues(self.d, self.e)
        self.tolerance = 4 * sqrt(len(a)) * EPS
        self.rounding_error = self.tolerance * values[0]
        self.values = [x if x > self.rounding_error else 0.0 for x in values]

    def choose_basis_size(self, count: int, get_rank: Callable[[int], int]) -> int:
        """Return how many vectors the first `count` eigenpairs need, or 0 if floats lose them."""
        values = self.values
        count = min(count, len(values))
        # If rounding may have mixed the last vector with that of a different value, keep both.
        if values[0] > MAX_FLAT_RATIO * values[count - 1]:
            min_gap = MIN_GAP * self.rounding_error
            while count < len(values) and values[count - 1] - values[count] < min_gap:
                count += 1
        resolved_count = sum(x > MIN_VALUE_RATIO * values[0] for x in values)
        if count < resolved_count or resolved_count == len(values):
            return count
        # The value after the last must be resolved as well, unless it is exactly zero.
        if values[resolved_count] or get_rank(resolved_count) > resolved_count:
            return 0
        return resolved_count

    def find_basis(self, count: int) -> Matrix:
        """Return orthonormal vectors for the first `count` values, with residuals of about ε·λ₁."""
        vectors = find_eigenvectors(self.d, self.e, self.values[:count])
        return apply_reflectors_to_all(vectors, self.reflectors)

    def needs_refinement(self, count: int) -> bool:
        """Return whether the error in the span of `find_basis(count)` can affect A V."""
        if count == len(self.values):
            return False
        # An error along the null space vanishes from A v, and changes its length in second order.
        is_small = self.values[count - 1] < MIN_UNREFINED_RATIO * self.values[0]
        return self.values[count] > 0 or is_small

    def refine_basis(
        self,
        basis: Matrix,
        multiply: Callable[[Matrix], Matrix],
        get_error_scale: Callable[[float], float],
    ) -> tuple[Matrix, Matrix] | None:
        """Return V and A V once A V is in the span of V, or None if Newton's method fails.

        Args:
            basis: the first V.
            multiply: returns A v for each vector, more accurately than the rounded matrix would.
            get_error_scale: given λ, the size of that product's error for λ's vector, over ε.
        """
        for _ in range(MAX_REFINEMENTS):
            images = multiply(basis)
            projections = multiply_matrices(
                [[dot(v, image) for v in basis] for image in images], basis
            )
            corrected = basis[:]
            for k, value in enumerate(self.values[: len(basis)]):
                residual = [x - y for x, y in zip(images[k], projections[k])]
                if hypot(*residual) > self.tolerance * get_error_scale(value):
                    step = self._solve_outside_span(basis, value, residual)
                    corrected[k] = [x - y for x, y in zip(basis[k], step)]
            if corrected == basis:
                return basis, images
            basis = orthonormalize_vectors(corrected)
        return None

    def _solve_outside_span(self, basis: Matrix, shift: float, b: Vector) -> Vector:
        """Return x with (A - shift·I) x = b, where both sides are projected off the basis."""
        reduced = apply_reflectors(orthogonalize_vector(b, basis), self.reflectors[::-1])
        x = solve_shifted_system(self.d, self.e, shift, reduced)
        return orthogonalize_vector(apply_reflectors(x, self.reflectors), basis)

    def append_remaining_values(self, leading: Vector) -> Vector:
        """Return the accurate `leading` values followed by the others, in descending order."""
        return leading + [min(x, leading[-1]) for x in self.values[len(leading) :]]


def decompose_images(images: Matrix) -> tuple[Vector, Matrix]:
    """Return the squared singular values and left singular vectors of nearly orthogonal columns.

    The Jacobi rotations whose angles are so small that their squares vanish are done all at once.
    """
    count = len(images)
    squares = [dot(x, x) for x in images]
    max_angle = sqrt(EPS / count)
    angles = [[0.0] * count for _ in images]
    has_large_angle = False
    for i, x in enumerate(images):
        for j in range(i):
            product, difference = dot(x, images[j]), squares[i] - squares[j]
            if abs(product) < max_angle * abs(difference):
                angles[i][j] = angle = product / difference
                angles[j][i] = -angle
            else:
                has_large_angle = True
    rows = list(zip(*images))
    columns = [[t + dot(a, row) for t, row in zip(x, rows)] for x, a in zip(images, angles)]
    if has_large_angle:
        squares = orthogonalize_columns(columns, [0] * count)
    else:
        squares = [dot(x, x) for x in columns]
    order = argsort_descending(squares)
    return [squares[k] for k in order], [normalize_vector(columns[k]) for k in order]
