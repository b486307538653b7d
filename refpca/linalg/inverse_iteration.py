"""Eigenvectors of a symmetric tridiagonal T, for eigenvalues that are already known.

Idea: solving (T - λI) x = b multiplies b's coordinate along each eigenvector by 1 / (its eigenvalue
- λ). For an accurate λ, one coordinate then dominates. See Golub and Van Loan, Matrix Computations,
section 8.2.2. T has the diagonal d, the off-diagonal e, and a norm of about 1.
"""

from math import sin, sqrt

from ..core.floats import EPS
from ..core.types import Matrix, Vector
from .givens import compute_givens_rotation
from .vectors import orthogonalize_vector, scale_to_unit_length

MIN_RELATIVE_GAP = 2.0**-20  # The vectors of closer values, relative to ‖T‖, are made orthogonal.
STEP_COUNT = 2  # Each step gains about as many digits as a float has.


def find_eigenvectors(d: Vector, e: Vector, values: Vector) -> Matrix:
    """Return unit eigenvectors for descending values, which may repeat.

    Two of them have a cosine of about ε·‖T‖ / gap, but never above about ε / MIN_RELATIVE_GAP.

    >>> [round(abs(x), 4) for x in find_eigenvectors([0.5, 0.5], [0.25], [0.75])[0]]
    [0.7071, 0.7071]
    """
    vectors: Matrix = []
    norm = max(map(abs, values))
    first = 0  # Of the values that are close to this one.
    for k, value in enumerate(values):
        while values[first] - value > MIN_RELATIVE_GAP * norm:
            first += 1
        if k and values[k - 1] - value < sqrt(EPS) * norm:
            x = _iterate_in_cluster(d, e, value, vectors[first:])
        else:
            x = orthogonalize_vector(_solve_twisted(d, e, value), vectors[first:])
        vectors.append(scale_to_unit_length(x))
    return vectors


def _solve_twisted(d: Vector, e: Vector, value: float) -> Vector:
    """Do one step from the coordinate vector that grows most: a twisted factorization.

    Elimination from the top and from the bottom meets in that row, and leaves the smallest pivot.
    """
    shifted = [t - value for t in d]
    top = _compute_pivots(shifted, e)
    bottom = _compute_pivots(shifted[::-1], e[::-1])[::-1]
    pivots = [abs(p + q - t) for p, q, t in zip(top, bottom, shifted)]
    twist = pivots.index(min(pivots))
    x = [1.0] * len(d)
    for k in range(twist - 1, -1, -1):
        x[k] = -e[k] / top[k] * x[k + 1]
    for k in range(twist + 1, len(d)):
        x[k] = -e[k - 1] / bottom[k] * x[k - 1]
    return x


def _compute_pivots(d: Vector, e: Vector) -> Vector:
    """Return D of T = L D Lᵀ. A pivot below ε² counts as ε²."""
    pivots = []
    pivot, min_pivot = 1.0, EPS * EPS
    for diagonal, above in zip(d, [0.0] + e):
        pivot = diagonal - above * above / pivot
        if -min_pivot < pivot < min_pivot:
            pivot = min_pivot
        pivots.append(pivot)
    return pivots


def _iterate_in_cluster(d: Vector, e: Vector, value: float, cluster: Matrix) -> Vector:
    """Return an eigenvector that is orthogonal to those of nearly the same value."""
    # A start without a pattern has a coordinate along every eigenvector.
    x = [sin((len(cluster) * len(d) + k) ** 2) for k in range(len(d))]
    for _ in range(STEP_COUNT):
        x = orthogonalize_vector(solve_shifted_system(d, e, value, x), cluster)
        x = scale_to_unit_length(x)
    return x


def solve_shifted_system(d: Vector, e: Vector, shift: float, b: Vector) -> Vector:
    """Return x with (T - shift·I) x = b, by QR factorization. A zero pivot counts as ε."""
    n = len(d)
    e = e + [0.0]
    triangle = []  # Each row of R has three entries, and is stored with its right-hand side.
    diagonal, above, right = d[0] - shift, e[0], b[0]
    for k in range(n - 1):
        c, s, r = compute_givens_rotation(diagonal, e[k])
        next_diagonal = d[k + 1] - shift
        triangle.append((r, c * above + s * next_diagonal, s * e[k + 1], c * right + s * b[k + 1]))
        diagonal = c * next_diagonal - s * above
        above = c * e[k + 1]
        right = c * b[k + 1] - s * right
    triangle.append((diagonal, 0.0, 0.0, right))
    x = [0.0] * (n + 2)
    for k in range(n - 1, -1, -1):
        pivot, first, second, right = triangle[k]
        x[k] = (right - first * x[k + 1] - second * x[k + 2]) / (pivot if abs(pivot) > EPS else EPS)
    return x[:n]
