"""A Newton step for the orthomax criterion, in the angles of all pairs of factors at once.

If one factor dominates, the criterion is far more sensitive to how that factor is divided than to
anything else. Rotating a single pair changes that division, so its best angle is tiny.

The factors L become (I + E + E²/2 + ...) L, for a skew-symmetric matrix E of angles. With
S = L Lᵀ, the criterion times p/4 then rises, to second order, by

    Σ Eᵢⱼ Gᵢⱼ + ½ Σ Eᵢⱼ Eᵢₘ (Cᵢⱼₘ - (Gⱼₘ + Gₘⱼ) / 2), where
    Gᵢⱼ = Σ Lᵢ³ Lⱼ - γ Sᵢᵢ Sᵢⱼ / p  and  Cᵢⱼₘ = 3 Σ Lᵢ² Lⱼ Lₘ - γ (Sᵢᵢ Sⱼₘ + 2 Sᵢⱼ Sᵢₘ) / p.
"""

from ..core.compat import TYPE_CHECKING, dot
from ..core.floats import EPS
from ..linalg.definiteness import has_eigenvalues_above
from ..linalg.inversion import invert_matrix
from .cayley import compute_cayley_transform
from .starts import list_pairs

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..core.types import Matrix, Vector

DAMPING_GROWTH = 4


def generate_newton_rotations(factors: Matrix, gamma: float) -> Iterator[Matrix]:
    """Yield the k x k rotation of the Newton step, with ever more damping (Levenberg)."""
    gradient, curvature = compute_derivatives(factors, gamma)
    scale = max([max(map(abs, row)) for row in curvature])
    damping = max(max(map(abs, gradient)) / 16, EPS**0.75 * scale)
    while 0 < damping < scale:
        if has_eigenvalues_above(curvature, -damping / 2):
            damped = [row[:] for row in curvature]
            for i, row in enumerate(damped):
                row[i] += damping
            angles = [dot(row, gradient) for row in invert_matrix(damped)]
            yield compute_cayley_transform(build_skew_matrix(angles, len(factors)))
        damping *= DAMPING_GROWTH


def compute_derivatives(factors: Matrix, gamma: float) -> tuple[Vector, Matrix]:
    """Return the gradient and the negated Hessian, with respect to the angles Eᵢⱼ for i < j."""
    indices = range(len(factors))
    weight = gamma / len(factors[0])
    s = [[dot(a, b) for b in factors] for a in factors]
    products = [[[x * y for x, y in zip(a, b)] for b in factors] for a in factors]
    g = [
        [dot(products[i][i], products[i][j]) - weight * s[i][i] * s[i][j] for j in indices]
        for i in indices
    ]
    pairs = list_pairs(len(factors))
    curvature = [[0.0] * len(pairs) for _ in pairs]
    for i in indices:
        # For each entry Eᵢⱼ of row i: the index of its angle, j, and its sign.
        entries = [
            (n, a + b - i, 1 if a == i else -1) for n, (a, b) in enumerate(pairs) if i in (a, b)
        ]
        for row, j, row_sign in entries:
            for column, m, column_sign in entries:
                c = 3 * dot(products[i][i], products[j][m])
                c -= weight * (s[i][i] * s[j][m] + 2 * s[i][j] * s[i][m])
                curvature[row][column] -= row_sign * column_sign * (c - (g[j][m] + g[m][j]) / 2)
    return [g[i][j] - g[j][i] for i, j in pairs], curvature


def build_skew_matrix(angles: Vector, order: int) -> Matrix:
    """Return the skew-symmetric matrix that has the angles above its diagonal."""
    matrix = [[0.0] * order for _ in range(order)]
    for (i, j), angle in zip(list_pairs(order), angles):
        matrix[i][j], matrix[j][i] = angle, -angle
    return matrix
