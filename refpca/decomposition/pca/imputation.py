"""Missing values, estimated by iterated low-rank reconstruction.

Start with each column's mean in its gaps, and repeat until the gaps stop changing:

1. Find the k leading components of the filled table.
2. Replace each gap by its reconstruction from these components.

The reconstruction shrinks a component of variance λ by 1 - σ²/λ, where σ² is the variance of the
noise (Josse and Husson, "Handling missing values in exploratory multivariate data analysis
methods", 2012). Without that, the components fit the noise, and the gaps of a real table drift far
outside its range. If the table has rank k, then σ² tends to 0 and nothing shrinks.

The mean variance of the discarded components underestimates σ², since a filled gap has no residual
and the components fit some noise. So it is corrected for the residual's degrees of freedom.
"""

from math import sqrt

from ...core.compat import TYPE_CHECKING, dot, hypot
from ...core.conversion import convert_table
from ...core.errors import ConvergenceError, DataError, ParameterError
from ...core.floats import EPS, check_overflow
from ...core.limits import check_table_shape
from ...core.parameters import validate_flag, validate_integer
from ...linalg.eigen import eigen
from ...linalg.inversion import invert_matrix
from ...linalg.vectors import (
    complete_orthonormal_basis,
    multiply_matrices,
    orthogonalize_vector,
    transpose_matrix,
)
from .estimator import PCA

if TYPE_CHECKING:
    from ...core.types import Matrix, Number, NumberRows, TableLike, Vector

MAX_ITERATIONS = 2000
TOLERANCE = sqrt(EPS)  # For the change in a gap, in standard deviations of its column.
RIDGE = 8 * TOLERANCE  # Dividing by less would amplify rounding errors past the tolerance.
MAX_NOISE_CORRECTION = 5  # Empirical: less lets components fit noise, and more erases real ones.
EXTRA_VECTORS = 2  # With more than k vectors, subspace iteration stays fast if λ_k ≈ λ_k+1.
JOIN_RATIO = 0.02  # A component joins once the gaps change by less than this part of the residual.
MIN_DIFFERENCE_RATIO = 1e-3  # A smaller difference of sums of squares has lost too many digits.


def impute_missing(rows: TableLike, n_components: int, scale: bool = True) -> NumberRows:
    """Return a copy of n x p rows with each missing value estimated. No other value changes.

    Args:
        rows: a table in which None, NaN or a mask marks the gaps.
        n_components: the rank k of the reconstruction. It must be below both n - 1 and the number
            of columns that vary, since a reconstruction of full rank reproduces any gap.
            A lower rank is used if the observed values do not determine k components.
        scale: measure each column in standard deviations of its observed values. Pass False
            only if all columns have one unit, as the cells of a field do.

    Raises:
        ValueError: if a parameter or a value is invalid, or a row or a column has only gaps.
        ConvergenceError: if the gaps still change after MAX_ITERATIONS iterations, even at rank 1.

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
    """Fill the gaps of these non-constant columns, at the highest feasible rank up to `rank`."""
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

    for count in range(rank, 0, -1):
        is_determined = count == 1 or _count_degrees_of_freedom(columns, count) > 0
        if is_determined and _iterate_reconstruction(columns, gaps, count, full_rank):
            return
        for column in columns:
            for i in column.gaps:
                column.values[i] = 0.0
    raise ConvergenceError("the imputation of missing values", f"MAX_ITERATIONS={MAX_ITERATIONS}")


def _count_degrees_of_freedom(columns: list[_Column], rank: int) -> int:
    """Return the number of observed values, less the parameters of the means and components."""
    n, p = len(columns[0].values), len(columns)
    return (n - 1 - rank) * (p - rank) - sum([len(column.gaps) for column in columns])


def _compute_noise_ratio(columns: list[_Column], rank: int) -> float:
    """Return the noise's sum of squares along one component, over the residual sum of squares."""
    full_rank, length = sorted([len(columns[0].values) - 1, len(columns)])
    ratio = length / max(_count_degrees_of_freedom(columns, rank), 1)
    return min(ratio, MAX_NOISE_CORRECTION / (full_rank - rank))


def _iterate_reconstruction(
    columns: list[_Column], gaps: dict[int, list[int]], rank: int, full_rank: int
) -> bool:
    """Update the gaps, and return whether they converged within MAX_ITERATIONS iterations."""
    unit = max(column.deviation for column in columns)  # In this unit, no square overflows.
    basis: Matrix = []
    count = 1  # Components join one by one. Otherwise a weak one would fit the initial errors.
    for _ in range(MAX_ITERATIONS):
        centered = [_center_values(column.values, unit) for column in columns]
        rows = transpose_matrix(centered)
        basis = basis or PCA(min(rank + EXTRA_VECTORS, full_rank)).fit(rows).model_.components_
        scores = [[dot(v, row) for row in rows] for v in basis]
        model = _ShrunkenModel(rows, basis, scores, count, _compute_noise_ratio(columns, count))
        change_square = 0.0
        has_converged = True
        for i, gap_indices in gaps.items():
            for j, change in zip(gap_indices, model.compute_changes(rows[i], gap_indices)):
                columns[j].values[i] += change * unit
                change_square += change * change
                if abs(change) * unit > TOLERANCE * columns[j].deviation:
                    has_converged = False
        if has_converged and count == rank:
            return True
        if has_converged or sqrt(change_square) <= JOIN_RATIO * sqrt(model.residual_square):
            count = min(count + 1, rank)
        # The table has changed little, so one step of subspace iteration replaces a new PCA.
        products = [[dot(y, column) for column in centered] for y in scores]
        basis = _orthonormalize_vectors(multiply_matrices(model.rotation, products))
    return False


class _ShrunkenModel:
    """The reconstruction of centered rows from the `count` leading components within a basis."""

    def __init__(
        self, rows: Matrix, basis: Matrix, scores: Matrix, count: int, noise_ratio: float
    ) -> None:
        # The eigenvectors of the scores' products rotate the basis into components.
        squares, self.rotation = eigen([[dot(x, y) for y in scores] for x in scores])
        squares = squares[:count]
        self.components = multiply_matrices(self.rotation[:count], basis)
        self.variables = transpose_matrix(self.components)
        self.residual_square = sum(dot(row, row) for row in rows) - sum(squares)
        if self.residual_square < MIN_DIFFERENCE_RATIO * squares[0]:
            self.residual_square = sum(map(self._compute_residual_square, rows))
        noise = self.residual_square * noise_ratio
        factors = [1 - noise / square if square > noise else 0.0 for square in squares]
        self.shrunken_variables = [[f * x for f, x in zip(factors, v)] for v in self.variables]

    def _compute_residual_square(self, row: Vector) -> float:
        y = [dot(v, row) for v in self.components]
        residual = [x - dot(y, variable) for x, variable in zip(row, self.variables)]
        return dot(residual, residual)

    def compute_changes(self, row: Vector, gap_indices: list[int]) -> Vector:
        """Return what to add to the row's gaps, so that each equals its own reconstruction."""
        y = [dot(v, row) for v in self.components]
        shrunken = [self.shrunken_variables[j] for j in gap_indices]
        differences = [dot(w, y) - row[j] for w, j in zip(shrunken, gap_indices)]
        # The changes c move the scores by t = V c, and thereby the reconstruction: c = d + Wᵀ t.
        # Here V and W are the components and the shrunken ones at the gaps. So (I - V Wᵀ) t = V d.
        v_rows = [[v[j] for j in gap_indices] for v in self.components]
        w_rows = transpose_matrix(shrunken)
        system = [[-dot(v, w) for w in w_rows] for v in v_rows]
        for i, equation in enumerate(system):
            equation[i] += 1 + RIDGE
        right_side = [dot(v, differences) for v in v_rows]
        t = [dot(inverse_row, right_side) for inverse_row in invert_matrix(system)]
        return [d + dot(w, t) for d, w in zip(differences, shrunken)]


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
