"""One-sided Jacobi: rotate the columns of L until they are orthogonal.

Idea: rotating columns leaves L Lᵀ unchanged. Once they are orthogonal, their directions are its
eigenvectors and their squared lengths its eigenvalues. The errors in a column are small
relative to its own length, so small eigenvalues keep their digits (Demmel and Veselić,
"Jacobi's method is more accurate than QR", 1992).
"""

from math import copysign, ldexp, sqrt

from ..core.compat import TYPE_CHECKING, dot, hypot
from ..core.errors import ConvergenceError
from ..core.floats import EPS

if TYPE_CHECKING:
    from ..core.types import Matrix, Vector

MAX_SWEEPS = 60  # About six are usual.


def orthogonalize_columns(columns: Matrix, exponents: list[int]) -> Vector:
    """Orthogonalize the vectors columns[j]·2^exponents[j] in place; return each ‖columns[j]‖².

    The exponents must not increase. They let the lengths span more than the range of a float.

    >>> [round(x, 12) for x in orthogonalize_columns([[3.0, 4.0], [0.0, 5.0]], [0, 0])]
    [45.0, 5.0]
    """
    tolerance = min(sqrt(len(columns[0])), 16) * EPS  # The rounding error of a cosine.
    for _ in range(MAX_SWEEPS):
        squared_norms = [dot(x, x) for x in columns]
        converged = True
        for i, x in enumerate(columns):
            for j in range(i + 1, len(columns)):
                y = columns[j]
                xy = dot(x, y)
                if abs(xy) <= tolerance * sqrt(abs(squared_norms[i] * squared_norms[j])):
                    continue
                converged = False
                # The true columns are proportional to x and r·y, and their tangent is r·t.
                r = ldexp(1.0, exponents[j] - exponents[i])
                half_difference = (squared_norms[i] - r * r * squared_norms[j]) / 2
                t = xy / (
                    half_difference + copysign(hypot(half_difference, r * xy), half_difference)
                )
                c = 1 / hypot(1.0, r * t)
                y_weight = c * t * r * r
                x_weight = c * t
                for k, a in enumerate(x):
                    b = y[k]
                    x[k] = c * a + y_weight * b
                    y[k] = c * b - x_weight * a
                squared_norms[i] += t * r * r * xy
                squared_norms[j] -= t * xy
        if converged:
            return squared_norms
    raise ConvergenceError("one-sided Jacobi iteration", f"MAX_SWEEPS={MAX_SWEEPS} sweeps")
