"""Missing values, estimated by iterated low-rank reconstruction.

Start with each column's mean in its gaps, and repeat until the gaps stop changing:

1. Find the k leading components of the filled table.
2. Replace each gap by its reconstruction from these components.

The reconstruction shrinks a component of variance λ by 1 - σ²/λ, where σ² is the mean variance of
the discarded components (Josse and Husson, "Handling missing values in exploratory multivariate
data analysis methods", 2012). Without that, the components fit the noise, and the gaps of a real
table drift far outside its range. If the table has rank k, then σ² tends to 0 and nothing shrinks.
"""

from math import sqrt

from ..core.compat import TYPE_CHECKING, dot, hypot
from ..core.conversion import convert_table
from ..core.errors import ConvergenceError, DataError, ParameterError
from ..core.floats import EPS, check_overflow
from ..core.limits import check_table_shape
from ..core.parameters import validate_flag, validate_integer
from ..linalg.eigen import eigen
from ..linalg.vectors import (
    complete_orthonormal_basis,
    multiply_matrices,
    orthogonalize_vector,
    transpose_matrix,
)
from .pca import PCA

if TYPE_CHECKING:
    from ..core.types import Matrix, Number, NumberRows, TableLike, Vector

MAX_ITERATIONS = 2000
TOLERANCE = sqrt(EPS)  # For the change in a gap, in standard deviations of its column.
MIN_DIVISOR = 8 * TOLERANCE  # Dividing by less would amplify rounding errors past the tolerance.
EXTRA_VECTORS = 2  # With more than k vectors, subspace iteration stays fast if λ_k ≈ λ_k+1.
JOIN_RATIO = 0.02  # A component joins once the gaps change by less than this part of the residual.
MIN_DIFFERENCE_RATIO = 1e-3  # A smaller difference of sums of squares has lost too many digits.


def impute_missing(rows: TableLike, n_components: int, scale: bool = True) -> NumberRows:
    """Return a copy of n x p rows with each missing value estimated. No other value changes.

    Args:
        rows: a table in which None, NaN or a mask marks the gaps.
        n_components: the rank k of the reconstruction. It must be below both n - 1 and the number
            of columns that vary, since a reconstruction of full rank reproduces any gap.
        scale: measure each column in standard deviations of its observed values. Pass False
            only if all columns have one unit, as the cells of a field do.

    Raises:
        ValueError: if a parameter or a value is invalid, or a row or a column has only gaps.
        ConvergenceError: if the gaps still change after MAX_ITERATIONS iterations.

    >>> rows = [[t, 2 * t, 10 - t] for t in range(8)]
    >>> rows[2][1] = None
    >>> round(impute_missing(rows, 1)[2][1], 5)
    4.0
    """
    rank = validate_integer("n_components", n_components, 1)
    scale = validate_flag("scale", scale)
    result = convert_table(rows, allow_missing=True, check_shape=check_table_shape).rows
    for i, row in enumerate(result):
        if all(x != x for x in row):
            raise DataError(f"row {i}", "every value is missing, so none can be imputed")
    columns = [_Column(values, j, scale) for j, values in enumerate(zip(*result))]
    _fill_gaps([column for column in columns if column.deviation], rank)
    for j, column in enumerate(columns):
        for i in column.gaps:
            result[i][j] = column.restore_value(column.values[i])
    return result


class _Column:
    """A column in working units, whose `values` are 0 at the observed mean and in the `gaps`."""

    def __init__(self, values: tuple[Number, ...], index: int, scale: bool) -> None:
        self.gaps = [i for i, x in enumerate(values) if x != x]
        observed = [x for x in values if x == x]
        if not observed:
            raise DataError(f"column {index}", "every value is missing, so none can be imputed")
        self.origin = observed[0]  # Subtracting it first is exact at a large offset.
        differences = check_overflow([float(x - self.origin) for x in observed])
        self.mean = sum(differences) / len(observed)
        deviation = hypot(*[x - self.mean for x in differences]) / sqrt(len(observed) - 1 or 1)
        self.unit = deviation if scale and deviation else 1.0
        self.deviation = deviation / self.unit
        self.values = [(x - self.origin - self.mean) / self.unit if x == x else 0.0 for x in values]

    def restore_value(self, z: float) -> float:
        """Return z in the table's units."""
        return z * self.unit + self.mean + self.origin


def _fill_gaps(columns: list[_Column], rank: int) -> None:
    """Iterate until the values in the gaps of these non-constant columns converge."""
    gaps: dict[int, list[int]] = {}  # For each incomplete row, the columns of its gaps.
    for j, column in enumerate(columns):
        for i in column.gaps:
            gaps.setdefault(i, []).append(j)
    if not gaps:
        return
    full_rank = min(len(columns), len(columns[0].values) - 1)
    if rank >= full_rank:
        requirement = f"below {full_rank}, the largest possible rank, to impute missing values"
        raise ParameterError("n_components", requirement, rank)

    unit = max(column.deviation for column in columns)  # In this unit, no square overflows.
    basis: Matrix = []
    count = 1  # Components join one by one. Otherwise a weak one would fit the initial errors.
    for _ in range(MAX_ITERATIONS):
        centered = [_center_values(column.values, unit) for column in columns]
        rows = transpose_matrix(centered)
        basis = basis or PCA(min(rank + EXTRA_VECTORS, full_rank)).fit(rows).components_
        scores = [[dot(v, row) for row in rows] for v in basis]
        model = _ShrunkenModel(rows, basis, scores, count, full_rank)
        change_square = 0.0
        has_converged = True
        for i, gap_indices in gaps.items():
            for j, change in zip(gap_indices, model.compute_changes(rows[i], gap_indices)):
                columns[j].values[i] += change * unit
                change_square += change * change
                if abs(change) * unit > TOLERANCE * columns[j].deviation:
                    has_converged = False
        if has_converged and count == rank:
            return
        if has_converged or sqrt(change_square) <= JOIN_RATIO * sqrt(model.residual_square):
            count = min(count + 1, rank)
        # The table has changed little, so one step of subspace iteration replaces a new PCA.
        products = [[dot(y, column) for column in centered] for y in scores]
        basis = _orthonormalize_vectors(multiply_matrices(model.rotation, products))
    limit = f"MAX_ITERATIONS={MAX_ITERATIONS} iterations: try fewer components, or scaling"
    raise ConvergenceError("the imputation of missing values", limit)


class _ShrunkenModel:
    """The reconstruction of centered rows from the `count` leading components within a basis."""

    def __init__(
        self, rows: Matrix, basis: Matrix, scores: Matrix, count: int, full_rank: int
    ) -> None:
        # The eigenvectors of the scores' products rotate the basis into components.
        squares, self.rotation = eigen([[dot(x, y) for y in scores] for x in scores])
        squares = squares[:count]
        self.components = multiply_matrices(self.rotation[:count], basis)
        self.variables = transpose_matrix(self.components)
        self.residual_square = sum(dot(row, row) for row in rows) - sum(squares)
        if self.residual_square < MIN_DIFFERENCE_RATIO * squares[0]:
            self.residual_square = sum(map(self._compute_residual_square, rows))
        noise = self.residual_square / (full_rank - count)
        factors = [1 - noise / square if square > noise else 0.0 for square in squares]
        self.shrunken_variables = [[f * x for f, x in zip(factors, v)] for v in self.variables]

    def _compute_residual_square(self, row: Vector) -> float:
        y = [dot(v, row) for v in self.components]
        residual = [x - dot(y, variable) for x, variable in zip(row, self.variables)]
        return dot(residual, residual)

    def compute_changes(self, row: Vector, gap_indices: list[int]) -> Vector:
        """Return what to add to each gap in turn, so that it equals its own reconstruction."""
        y = [dot(v, row) for v in self.components]
        changes = []
        for j in gap_indices:
            # A change in the gap changes its reconstruction too, by the fraction `leverage`.
            leverage = dot(self.shrunken_variables[j], self.variables[j])
            difference = dot(self.shrunken_variables[j], y) - row[j]
            change = difference / max(1 - leverage, MIN_DIVISOR)
            y = [score + change * x for score, x in zip(y, self.variables[j])]
            changes.append(change)
        return changes


def _center_values(values: Vector, unit: float) -> Vector:
    mean = sum(values) / len(values)
    return [(x - mean) / unit for x in values]


def _orthonormalize_vectors(vectors: Matrix) -> Matrix:
    """Return as many orthonormal vectors, by Gram-Schmidt. Dependent ones are replaced."""
    basis: Matrix = []
    for v in vectors:
        remainder = orthogonalize_vector(v, basis)
        length = hypot(*remainder)
        if length > 8 * EPS * hypot(*v):
            basis.append([x / length for x in remainder])
    return complete_orthonormal_basis(basis, len(vectors[0]), len(vectors))
