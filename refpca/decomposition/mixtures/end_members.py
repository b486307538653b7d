"""The geometry of mixtures: the vertices of a cloud of compositions, and the ternary diagram."""

from math import sqrt

from ...core.compat import TYPE_CHECKING, dot
from ...core.conversion import RowStream
from ...core.errors import ConvergenceError, DataError
from ...core.floats import EPS
from ...linalg.pseudoinverse import compute_right_inverse
from ...linalg.vectors import multiply_matrices

if TYPE_CHECKING:
    from ...core.types import Matrix, TableLike, Vector

MAX_EXCHANGES = 1000  # A few are usual.


def ternary(rows: TableLike) -> Matrix:
    """Return the (x, y) of each composition (A, B, C) in the ternary diagram.

    A is at (0, 0), B at (1, 0) and C at (1/2, √3/2).

    Args:
        rows: n x 3 amounts, in any unit.

    Raises:
        ValueError: if a row is not three finite numbers with a positive total.

    >>> ternary([[100, 0, 0], [25, 75, 0]])
    [[0.0, 0.0], [0.75, 0.0]]
    """
    points = []
    for index, row in enumerate(RowStream(rows, width=3)):
        a, b, c = [x / 4 for x in row]  # So that the total cannot overflow.
        total = a + b + c
        if not total > 0:
            raise DataError(f"row {index}", "not a composition: its total is not positive")
        points.append([float((b + c / 2) / total), c / total * sqrt(0.75)])
    return points


def find_largest_simplex(coordinates: Matrix, singular_values: Vector) -> tuple[list[int], Matrix]:
    """Return the indices of the k samples that span the largest simplex, and n x k coefficients.

    The coefficients give every sample as a combination of those k. If all the samples are mixtures
    of k of them, those are found. Otherwise no single exchange would enlarge the simplex.

    Args:
        coordinates: n x k coordinates of the samples along their leading right singular vectors.
        singular_values: the k matching singular values, all positive.

    Raises:
        DataError: if a sample is zero, or points away from the others.
    """
    u = [[x / s for x, s in zip(row, singular_values)] for row in coordinates]
    # More of the same mixture is not more extreme, so scale each sample onto the plane that fits
    # them best. Since the columns of u are orthonormal, their sums are that plane's normal.
    normal = list(map(sum, zip(*u)))
    amounts = [dot(row, normal) for row in u]
    for index, amount in enumerate(amounts):
        if amount <= sqrt(EPS):
            raise DataError(f"row {index}", "not a mixture: it has no positive amount")
    points = [[x / amount for x in row] for row, amount in zip(u, amounts)]

    # The relative rounding error of u grows with the condition number.
    rounding_error = 64 * EPS * singular_values[0] / singular_values[-1]
    tolerance = min(rounding_error, sqrt(EPS))
    vertices = _select_extreme_points(points, tolerance)
    for _ in range(MAX_EXCHANGES):
        vertices.sort()
        inverse = compute_right_inverse([points[i] for i in vertices], "the end members")
        weights = multiply_matrices(points, inverse)
        # By Cramer's rule, making sample i vertex k multiplies the volume by |weights[i][k]|.
        gains = [abs(weight) for row in weights for weight in row]
        best = find_first_maximum(gains, tolerance)
        if gains[best] <= 1 + rounding_error + sqrt(EPS):
            break
        i, k = divmod(best, len(vertices))
        vertices[k] = i
    else:
        limit = f"MAX_EXCHANGES={MAX_EXCHANGES} exchanges"
        raise ConvergenceError("the search for end members", limit)

    coefficients = [
        [w * amount / amounts[i] if abs(w) > tolerance else 0.0 for w, i in zip(row, vertices)]
        for row, amount in zip(weights, amounts)
    ]
    return vertices, coefficients


def _select_extreme_points(points: Matrix, tolerance: float) -> list[int]:
    """Select in turn the point farthest from the span of those selected. It is always a vertex."""
    indices = []
    for _ in range(len(points[0])):
        squared_lengths = [dot(x, x) for x in points]
        index = find_first_maximum(squared_lengths, tolerance)
        indices.append(index)
        vertex = points[index]
        projections = [dot(x, vertex) / squared_lengths[index] for x in points]
        points = [[a - t * b for a, b in zip(x, vertex)] for x, t in zip(points, projections)]
    return indices


def find_first_maximum(values: Vector, tolerance: float) -> int:
    """Return the first index within a relative `tolerance` of the maximum: no rounding decides."""
    threshold = (1 - tolerance) * max(values)
    return [x >= threshold for x in values].index(True)
