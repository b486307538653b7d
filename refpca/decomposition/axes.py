"""The kept components of a model with their variances, before and after a rotation."""

from ..core.compat import TYPE_CHECKING, dot, hypot
from ..core.floats import check_overflow
from ..core.immutable import Immutable
from ..exact.rounding import round_ratio, round_sqrt_ratio
from ..linalg.conventions import argsort_descending, get_leading_sign
from ..linalg.vectors import make_identity, multiply_matrices

if TYPE_CHECKING:
    from collections.abc import Callable

    from ..core.types import Matrix, Ratio, Vector
    from ..linalg.eigenpairs import Eigenpairs
    from ..rotation.result import RotationResult
    from ..stats.scatter import Scatter


class Axes(Immutable):
    """k unit vectors, and k of each other attribute. `PCAModel` documents them."""

    def __init__(
        self,
        components: Matrix,
        variances: Vector,
        deviations: Vector,
        variance_ratios: Vector,
        singular_values: Vector | None = None,
        bounds: list[tuple[Ratio, Ratio]] | None = None,
        multiplicities: list[int] | None = None,
    ) -> None:
        self.components = components
        self.variances = variances
        self.deviations = deviations
        self.variance_ratios = variance_ratios
        self.singular_values = singular_values
        self.bounds = bounds
        self.multiplicities = multiplicities

    def compute_loadings(self) -> Matrix:
        """Return the components times their standard deviations."""
        return [[s * x for x in v] for s, v in zip(self.deviations, self.components)]

    def truncate_axes(self, count: int) -> Axes:
        """Return the first `count` axes."""
        return Axes(
            self.components[:count],
            self.variances[:count],
            self.deviations[:count],
            self.variance_ratios[:count],
            self.singular_values and self.singular_values[:count],
            self.bounds and self.bounds[:count],
            self.multiplicities and self.multiplicities[:count],
        )


class Rotation(Immutable):
    """A k x k `matrix` T that takes loadings L to T L, and the `method` that chose it.

    `correlation` is (T Tᵀ)⁻¹, the correlation matrix of the new scores. It is None if T is
    orthogonal. Whitened scores y become `score_matrix` times y.
    """

    def __init__(self, method: str, matrix: Matrix, correlation: Matrix | None = None) -> None:
        self.method = method
        self.matrix = matrix
        self.correlation = correlation
        self.score_matrix = multiply_matrices(correlation, matrix) if correlation else matrix


def compute_variance_ratios(scatter: Scatter, eigenpairs: Eigenpairs) -> Vector:
    """Return λ / trace for each eigenvalue. One that rounding has made negative counts as 0."""
    trace, trace_denominator = scatter.compute_trace()
    return [
        round_ratio(numerator * trace_denominator, denominator * trace) if numerator > 0 else 0.0
        for numerator, denominator in eigenpairs.values
    ]


def build_principal_axes(scatter: Scatter, eigenpairs: Eigenpairs, ratios: Vector) -> Axes:
    """Round to floats the leading eigenpairs, which have these variance ratios."""
    count = len(ratios)
    values = [(max(n, 0), d) for n, d in eigenpairs.values[:count]]
    singular_values = None
    if scatter.sample.degrees_of_freedom:
        multiplier, divisor = scatter.sample.degrees_of_freedom
        singular_values = [round_sqrt_ratio(n * multiplier, d * divisor) for n, d in values]
    return Axes(
        [vector for _, vector in zip(range(count), eigenpairs.vectors)],
        [round_ratio(*value) for value in values],
        [round_sqrt_ratio(*value) for value in values],
        ratios,
        singular_values,
        eigenpairs.bounds and eigenpairs.bounds[:count],
        eigenpairs.multiplicities and eigenpairs.multiplicities[:count],
    )


def apply_rotation(axes: Axes, rotation: Rotation) -> Axes:
    """Return the directions of the rotated loadings L, with their sums of squares as variances.

    The variance ratios are diag(Φ L Lᵀ) over the total variance: correlated factors divide what
    they have in common. `axes` need not be orthogonal.
    """
    components, variances, deviations, ratios = [], [], [], []
    for k, row in enumerate(rotation.matrix):
        loading = _combine_components(axes, row, axes.deviations)
        length = hypot(*loading)
        components.append([x / length for x in loading] if length else axes.components[k])
        deviations.append(length)
        variances.append(dot(loading, loading))
        ratios.append(_compute_variance_ratio(axes, row, rotation.score_matrix[k]))
    return Axes(components, check_overflow(variances), deviations, ratios)


def _compute_variance_ratio(axes: Axes, pattern_row: Vector, structure_row: Vector) -> float:
    """Return a factor's pattern times its structure, in units where the total variance is 1."""
    lengths = [ratio**0.5 for ratio in axes.variance_ratios]
    pattern = _combine_components(axes, pattern_row, lengths)
    return dot(pattern, _combine_components(axes, structure_row, lengths))


def _combine_components(axes: Axes, coefficients: Vector, lengths: Vector) -> Vector:
    weights = [t * length for t, length in zip(coefficients, lengths)]
    return [dot(weights, column) for column in zip(*axes.components)]


def find_rotation(
    axes: Axes,
    active_indices: list[int],
    method: str,
    rotate: Callable[[Matrix], RotationResult],
) -> Rotation:
    """Rotate the axes in `active_indices`, then sort them all and apply the sign convention."""
    loadings = axes.compute_loadings()
    matrix = make_identity(len(loadings))
    correlation = make_identity(len(loadings))
    active_loadings = [loadings[k] for k in active_indices] or loadings[:1]
    result = rotate(active_loadings)
    for k, i in enumerate(active_indices):
        for m, j in enumerate(active_indices):
            matrix[i][j] = result.rotation[k][m]
            correlation[i][j] = result.factor_correlation[k][m]

    rotated_loadings = multiply_matrices(matrix, loadings)
    signs = list(map(get_leading_sign, rotated_loadings))
    order = argsort_descending([hypot(*loading) for loading in rotated_loadings])
    matrix = [[signs[k] * t for t in matrix[k]] for k in order]
    if not result.is_oblique:
        return Rotation(method, matrix)
    correlation = [[signs[i] * signs[j] * correlation[i][j] for j in order] for i in order]
    return Rotation(method, matrix, correlation)
