"""Symmetric eigenvalues by Householder reduction and the implicit QR algorithm.

Idea: reflections make A tridiagonal. A QR step, shifted by an estimate of an eigenvalue, then
makes the last off-diagonal entry shrink cubically, until that eigenvalue splits off.
See Golub and Van Loan, Matrix Computations, section 8.3.
"""

from math import sqrt

from ..core.compat import TYPE_CHECKING, hypot
from ..core.errors import ConvergenceError
from ..core.floats import EPS
from .deflation import MAX_SWEEPS_PER_VALUE, iterate_unreduced_blocks
from .givens import compute_givens_rotation, rotate_vectors
from .householder import form_orthogonal_factor, tridiagonalize_matrix

if TYPE_CHECKING:
    from collections.abc import Callable

    from ..core.types import Matrix, StepObserver, Vector


def solve_by_tridiagonal_qr(
    a: Matrix, watch: StepObserver = None, eps: float = EPS, norm: Callable[..., float] = hypot
) -> tuple[Vector, Matrix]:
    """Return the eigenvalues and orthonormal eigenvectors of symmetric a, unsorted.

    Each value is within a few ε‖A‖ of the true one. With a suitable `eps` and `norm` (the
    Euclidean norm of its arguments), the same code runs on Decimals.

    >>> values, vectors = solve_by_tridiagonal_qr([[2.0, 1.0], [1.0, 2.0]])
    >>> sorted(round(x, 12) for x in values)
    [1.0, 3.0]
    """
    d, e, reflectors = tridiagonalize_matrix(a, norm)
    vectors = form_orthogonal_factor(reflectors, len(a), len(a), one=eps / eps)
    if watch:
        watch("tridiagonal", d, e)
    for low, high in iterate_unreduced_blocks(d, e, eps):
        shift = compute_wilkinson_shift(d[high - 1], e[high - 1], d[high], norm)
        _chase_bulge(d, e, low, high, shift, vectors, norm)
        if watch:
            watch("sweep", low, high, shift, d, e)
    return d, vectors


def compute_wilkinson_shift(a: float, b: float, c: float, norm: Callable[..., float]) -> float:
    """Return the eigenvalue of [[a, b], [b, c]] that is nearer to c, for b ≠ 0."""
    half_difference = (a - c) / 2
    radius = norm(half_difference, b)
    return c - b * (
        b / (half_difference - radius if half_difference < 0 else half_difference + radius)
    )


def _chase_bulge(
    d: Vector,
    e: Vector,
    low: int,
    high: int,
    shift: float,
    vectors: Matrix,
    norm: Callable[..., float],
) -> None:
    """Do one QR step on the block low..high, without ever subtracting the shift from it.

    The first rotation is the one that QR of T - shift·I would begin with. It leaves a bulge
    outside the band, which each later rotation moves one row down, and the last pushes out.
    """
    x, bulge = d[low] - shift, e[low]
    for k in range(low, high):
        c, s, r = compute_givens_rotation(x, bulge, norm)
        if k > low:
            e[k - 1] = r
        # Rotate the block [[d[k], e[k]], [e[k], d[k+1]]] on both sides. Its trace is kept.
        t = s * (d[k + 1] - d[k]) + 2 * c * e[k]
        d[k] += s * t
        d[k + 1] -= s * t
        x = e[k] = c * t - e[k]
        if k + 1 < high:
            bulge = s * e[k + 1]
            e[k + 1] *= c
        rotate_vectors(vectors[k], vectors[k + 1], c, s)


def compute_tridiagonal_eigenvalues(d: Vector, e: Vector) -> Vector:
    """Return the eigenvalues for the diagonal d and off-diagonal e, largest first.

    Without vectors, a QR step needs only the squares of e and of each cosine and sine (Pal, Walker
    and Kahan's root-free form). The norm must be near enough to 1 that those do not underflow.

    >>> [round(x, 12) for x in compute_tridiagonal_eigenvalues([2.0, 2.0], [1.0])]
    [3.0, 1.0]
    """
    tolerance = EPS * max(map(abs, d + e)) / 2
    d = d[:]
    squares = [x * x for x in e]
    for high in range(len(e), 0, -1):
        for _ in range(MAX_SWEEPS_PER_VALUE):
            last = sqrt(squares[high - 1])
            if last <= tolerance:
                break
            shift = compute_wilkinson_shift(d[high - 1], last, d[high], hypot)
            _sweep_without_roots(d, squares, high, shift)
        else:
            raise ConvergenceError(
                "QR iteration", f"MAX_SWEEPS_PER_VALUE={MAX_SWEEPS_PER_VALUE} sweeps"
            )
    return sorted(d, reverse=True)


def _sweep_without_roots(d: Vector, squares: Vector, high: int, shift: float) -> None:
    """Do one QR step on the rows up to `high`. γ is the pivot times the cosine before it."""
    cos_squared, sin_squared = 1.0, 0.0
    gamma = d[0] - shift
    pivot_squared = gamma * gamma
    for k in range(high):
        square = squares[k]
        r_squared = pivot_squared + square
        if k:
            squares[k - 1] = sin_squared * r_squared
        old_cos_squared, old_gamma = cos_squared, gamma
        cos_squared = pivot_squared / r_squared if square else 1.0
        sin_squared = square / r_squared if square else 0.0
        gamma = cos_squared * (d[k + 1] - shift) - sin_squared * gamma
        d[k] = old_gamma + (d[k + 1] - gamma)  # The trace is kept.
        pivot_squared = gamma * gamma / cos_squared if cos_squared else old_cos_squared * square
    squares[high - 1] = sin_squared * pivot_squared
    d[high] = gamma + shift
