"""The k leading eigenpairs of a large positive semidefinite matrix, for any k up to its order.

Idea: the tridiagonal form gives every eigenvalue, so a repeated one cannot be missed, and inverse
iteration gives a basis V of k vectors. Both are accurate only relative to the largest value. But if
V is orthonormal and spans the leading eigenvectors, A V has the leading eigenvalues as its singular
values. Its columns are nearly orthogonal, so one-sided Jacobi has little left to do, and if the
product is exact each value is accurate relative to itself.
"""

from collections.abc import Callable
from math import floor, frexp, ldexp, sqrt

from ..core.compat import bit_length, dot, get_integer_ratio, hypot
from ..core.floats import EPS, PRECISION
from ..core.types import IntegerRows, Matrix, Vector
from ..exact.integers import IntegerMatrix, mirror_lower_triangle
from ..exact.products import compute_inner_products, find_max_bit_length
from .conventions import argsort_descending, normalize_vector
from .eigenpairs import VECTOR_BITS, Eigenpairs
from .hestenes import orthogonalize_columns
from .householder import apply_reflectors, tridiagonalize_matrix
from .inverse_iteration import find_eigenvectors, solve_shifted_system
from .lanczos import run_lanczos
from .tridiagonal_qr import compute_tridiagonal_eigenvalues
from .vectors import orthogonalize_vector, scale_to_unit_length, transpose_matrix

MIN_VALUE_RATIO = EPS**0.625  # Of λ to λ₁: at 1e-10, an error of ε·λ₁ leaves λ five digits.
MIN_UNREFINED_RATIO = EPS**0.45  # Of λ to λ₁: above 1e-7, (ε·λ₁/λ)² is well below ε.
MAX_FLAT_RATIO = 16  # Up to this λ₁/λ, an error of ε·λ₁ is also only a rounding error of λ.
MIN_GAP = 64  # After the last value of a basis, in rounding errors: a Newton step gains 3 digits.
MAX_REFINEMENTS = 7  # None or one is usual.


def solve_for_leading(
    a: IntegerMatrix, count: int, get_rank: Callable[[int], int], min_trace_ratio: float = 0.0
) -> Eigenpairs | None:
    """Return what `solve_semidefinite` does, or None if the values span too wide a range.

    The result is also None if a value that it needs is below `min_trace_ratio` times the trace.
    """
    rows = mirror_lower_triangle(a.numerators)
    exponent = find_max_bit_length(rows)
    scale = 1 << exponent
    diagonal = sorted([row[i] for i, row in enumerate(rows)], reverse=True)
    if any(0 < x << PRECISION < scale for x in diagonal[:count]):
        return None  # With variables in such different units, the reduction would be wasted.
    spectrum = _Spectrum([[x / scale for x in row] for row in rows], count)
    values = spectrum.values
    count = spectrum.choose_basis_size(count, get_rank)
    if not count or values[count - 1] < min_trace_ratio * sum(values):
        return None
    cancelled_bits = frexp(values[0] / values[count - 1])[1]
    matrix = _FixedPointMatrix(rows, exponent, VECTOR_BITS + cancelled_bits)
    subspace = spectrum.find_subspace(count, matrix.multiply_vectors)
    if subspace is None:
        return None
    squares, vectors = _decompose_images(*subspace)
    leading = [sqrt(x) for x in squares]
    ratios = map(get_integer_ratio, leading + [min(x, leading[-1]) for x in values[count:]])
    return Eigenpairs([(n * scale, d * a.denominator) for n, d in ratios], vectors)


class _FixedPointMatrix:
    """A / 2^exponent, with each row truncated to its leading `bits`.

    So an entry of A v is accurate relative to its row, and a constant variable gets an exact zero.
    """

    def __init__(self, a: IntegerRows, exponent: int, bits: int) -> None:
        excess_bits = [max(max(map(bit_length, row)) - bits, 0) for row in a]
        self.rows = [[x >> excess for x in row] for row, excess in zip(a, excess_bits)]
        self.shifts = [excess - exponent - VECTOR_BITS for excess in excess_bits]

    def multiply_vectors(self, vectors: Matrix) -> Matrix:
        """Return A v for each unit vector v. The terms cancel, so they are summed in integers."""
        one = 2.0**VECTOR_BITS
        products = compute_inner_products([[floor(x * one) for x in v] for v in vectors], self.rows)
        return [list(map(ldexp, image, self.shifts)) for image in products]


class _Spectrum:
    """The tridiagonal form Q A Qᵀ and `values` of a semidefinite matrix of floats, of norm about 1.

    Q is held in the form that is the faster for `count` vectors.
    """

    apply_q: Callable[[Vector], Vector]
    apply_q_transpose: Callable[[Vector], Vector]

    def __init__(self, a: Matrix, count: int) -> None:
        if 2 * count > len(a):
            self.d, self.e, q = run_lanczos(a)
            columns = transpose_matrix(q)
            self.apply_q = lambda x: [dot(row, x) for row in q]
            self.apply_q_transpose = lambda x: [dot(column, x) for column in columns]
        else:
            self.d, self.e, reflectors = tridiagonalize_matrix(a)
            self.apply_q = lambda x: apply_reflectors(x, reflectors[::-1])
            self.apply_q_transpose = lambda x: apply_reflectors(x, reflectors)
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
        if count < resolved_count:
            return count
        # A full basis has no error in its span. Each A v need only exceed its own error, ε·λ₁.
        if values[-1]:
            return len(values)
        # Otherwise the value after the last must be resolved as well, unless it is exactly zero.
        if values[resolved_count] or get_rank(resolved_count) > resolved_count:
            return 0
        return resolved_count

    def find_subspace(
        self, count: int, multiply: Callable[[Matrix], Matrix]
    ) -> tuple[Matrix, Matrix] | None:
        """Return a basis V of the `count` leading eigenvectors and A V, or None if none is found.

        `multiply` returns A v for each vector, accurate relative to its own length. Newton's method
        corrects V until A V is in its span.
        """
        values = self.values
        basis = list(map(self.apply_q_transpose, find_eigenvectors(self.d, self.e, values[:count])))
        # An error along the null space vanishes from A v, and changes its length in second order.
        is_large = values[count - 1] >= MIN_UNREFINED_RATIO * values[0]
        if count == len(values) or (is_large and not values[count]):
            return basis, multiply(basis)
        for _ in range(MAX_REFINEMENTS):
            images = multiply(basis)
            corrected = basis[:]
            for k, image in enumerate(images):
                residual = orthogonalize_vector(image, basis)
                if hypot(*residual) > self.tolerance * values[k]:
                    step = self._solve_outside_span(basis, values[k], residual)
                    corrected[k] = [x - y for x, y in zip(basis[k], step)]
            if corrected == basis:
                return basis, images
            basis = []
            for v in corrected:
                basis.append(scale_to_unit_length(orthogonalize_vector(v, basis)))
        return None

    def _solve_outside_span(self, basis: Matrix, shift: float, b: Vector) -> Vector:
        """Return x with (A - shift·I) x = b, where both sides are projected off the basis."""
        reduced = self.apply_q(orthogonalize_vector(b, basis))
        x = solve_shifted_system(self.d, self.e, shift, reduced)
        return orthogonalize_vector(self.apply_q_transpose(x), basis)


def _decompose_images(basis: Matrix, images: Matrix) -> tuple[Vector, Matrix]:
    """Return the squared singular values and left singular vectors of A on the span of V.

    One step replaces A V by A V (I + F). F + Fᵀ = I - VᵀV makes V orthonormal, and the rest of F
    does at once all the Jacobi rotations whose angles are so small that their squares vanish. Any
    others are left to Jacobi sweeps.
    """
    count = len(images)
    squares = [dot(x, x) for x in images]
    max_angle = sqrt(EPS / count)
    weights = [[(1 - dot(v, v)) / 2] * count for v in basis]  # The columns of F.
    # Removing an error of ε·λ₁ from two much shorter columns also changes the angle between them.
    needs_sweeps = min(squares) < MIN_UNREFINED_RATIO**2 * max(squares)
    for i, (v, x) in enumerate(zip(basis, images)):
        for j in range(i):
            cosine = dot(v, basis[j])
            coupling = dot(x, images[j]) - cosine * squares[i]
            difference = squares[i] - squares[j]
            if abs(coupling) < max_angle * abs(difference):
                weights[i][j] = coupling / difference
            else:
                weights[i][j] = -cosine / 2
                needs_sweeps = True
            weights[j][i] = -cosine - weights[i][j]
    rows = list(zip(*images))
    columns = [[t + dot(f, row) for t, row in zip(x, rows)] for x, f in zip(images, weights)]
    if needs_sweeps:
        squares = orthogonalize_columns(columns, [0] * count)
    else:
        squares = [dot(x, x) for x in columns]
    order = argsort_descending(squares)
    return [squares[k] for k in order], [normalize_vector(columns[k]) for k in order]
