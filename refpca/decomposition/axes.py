"""The coordinate system of a model: its origin and units, its axes, and any rotation of them."""

__lazy_modules__ = ["refpca.decomposition.monitoring", "refpca.linalg.vectors"]

from math import sqrt

from ..core.compat import TYPE_CHECKING, dot, hypot
from ..core.conversion import RowStream
from ..core.floats import EPS, MAX_EXACT_INTEGER, check_overflow
from ..exact.rounding import round_difference, round_ratio, round_sqrt_ratio
from ..linalg.vectors import multiply_matrices
from .monitoring import ControlLimits

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..core.types import Label, Matrix, Number, Ratio, TableLike, Vector
    from ..linalg.eigenpairs import Eigenpairs
    from ..stats.scatter import Scatter


class Standardization:
    """What a model knows of its p variables. A row becomes z = (row - mean) / scale.

    Attributes:
        exact_means: the means before rounding.
        means: the nearest floats.
        scales: the divisors; 1 without scaling, and for a constant variable.
        deviations: each variable's standard deviation after that division.
        labels: the columns' labels, or None.
        center: whether the means were estimated from the data.
    """

    def __init__(
        self,
        exact_means: list[Ratio],
        scales: Vector,
        deviations: Vector,
        labels: list[Label] | None,
        center: bool,
    ) -> None:
        self.exact_means = exact_means
        self.means = [round_ratio(*mean) for mean in exact_means]
        self.scales = scales
        self.deviations = deviations
        self.labels = labels
        self.center = center
        self._remainders: Vector | None = None

    @property
    def mean_remainders(self) -> Vector:
        """What rounding took from each mean, which matters at a large offset.

        It is 0 for a constant variable, whose reading is the rounded mean.
        """
        if self._remainders is None:
            self._remainders = [
                0 - round_difference(mean, exact) if deviation else 0.0
                for mean, exact, deviation in zip(self.means, self.exact_means, self.deviations)
            ]
        return self._remainders

    def standardize_rows(self, rows: TableLike) -> Iterator[Vector]:
        """Yield z for each row. Labeled columns are matched by name, and others are ignored."""
        stream = RowStream(rows, "", len(self.means), self.labels, allow_extra=True)
        return map(self._standardize_row, stream)

    def _standardize_row(self, row: list[Number]) -> Vector:
        for x in row:
            if type(x) is not float and not (type(x) is int and abs(x) < MAX_EXACT_INTEGER):
                # No float holds x, so subtract before rounding.
                exact_terms = zip(row, self.exact_means, self.scales)
                return [round_difference(x, mean) / scale for x, mean, scale in exact_terms]
        terms = zip(row, self.means, self.mean_remainders, self.scales)
        return [(x - mean - remainder) / scale for x, mean, remainder, scale in terms]

    def restore_rows(self, scores: Iterable[Vector], weights: Matrix) -> Matrix:
        """Return the row, in the original units, for each z with z[j] = scores·weights[j]."""
        terms = list(zip(weights, self.scales, self.mean_remainders, self.means))
        return [
            check_overflow(
                [dot(y, v) * scale + remainder + mean for v, scale, remainder, mean in terms]
            )
            for y in scores
        ]

    def estimate_rounding_errors(self, epsilon: float = EPS) -> Vector:
        """Return the size of the rounding error in each entry of a typical z.

        Arithmetic leaves an error of a few ε times the deviation. The reading itself was rounded
        to ε times the mean. But data that vary only in their last bits may be exact, as integers
        are, so that error counts only up to a small fraction of the deviation.
        """
        return [
            min(epsilon * (8 * deviation + abs(mean) / scale), sqrt(epsilon) * deviation)
            for deviation, mean, scale in zip(self.deviations, self.means, self.scales)
        ]

    def select_measurable_deviations(self, components: Matrix, deviations: Vector) -> Vector:
        """Return the components' deviations, with 0 for one that is lost in rounding errors."""
        errors = self.estimate_rounding_errors()
        return [s if s > dot(map(abs, v), errors) else 0.0 for s, v in zip(deviations, components)]

    def add_rounding_allowance(self, limits: ControlLimits, component_count: int) -> ControlLimits:
        """Return limits that allow for this platform's rounding errors, and so are never saved."""
        errors = hypot(*self.estimate_rounding_errors())
        rounding = errors * (4 + component_count) * sqrt(limits.hotelling_t2)
        (residual,) = check_overflow([(sqrt(limits.reconstruction_error) + rounding) ** 2])
        return ControlLimits(limits.false_alarm_rate, limits.hotelling_t2, residual)


def build_standardization(scatter: Scatter) -> Standardization:
    """Return the standardization that the scatter applied to its own rows."""
    sample = scatter.sample
    deviations = [round_sqrt_ratio(*variance) for variance in scatter.compute_variances()]
    scales = [1.0] * scatter.width
    if scatter.scale:
        scales = [deviation or 1.0 for deviation in deviations]
        deviations = [1.0 if deviation else 0.0 for deviation in deviations]
    if sample.prior_scales:
        scales = [scale * round_ratio(*prior) for scale, prior in zip(scales, sample.prior_scales)]
    return Standardization(sample.means, scales, deviations, sample.labels, sample.center)


class ComponentSet:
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

    def combine_components(self, coefficients: Vector, lengths: Vector) -> Vector:
        """Return Σ coefficients[k]·lengths[k]·components[k]."""
        weights = [t * length for t, length in zip(coefficients, lengths)]
        return [dot(weights, column) for column in zip(*self.components)]

    def truncate_axes(self, count: int) -> ComponentSet:
        """Return the first `count` axes."""
        return ComponentSet(
            self.components[:count],
            self.variances[:count],
            self.deviations[:count],
            self.variance_ratios[:count],
            self.singular_values and self.singular_values[:count],
            self.bounds and self.bounds[:count],
            self.multiplicities and self.multiplicities[:count],
        )


Axes = ComponentSet  # The name in pickles from release 0.2.0.


def build_principal_axes(scatter: Scatter, eigenpairs: Eigenpairs, ratios: Vector) -> ComponentSet:
    """Round to floats the leading eigenpairs, which have these variance ratios."""
    count = len(ratios)
    values = [(max(n, 0), d) for n, d in eigenpairs.values[:count]]
    singular_values = None
    if scatter.sample.degrees_of_freedom:
        multiplier, divisor = scatter.sample.degrees_of_freedom
        singular_values = [round_sqrt_ratio(n * multiplier, d * divisor) for n, d in values]
    return ComponentSet(
        [vector for _, vector in zip(range(count), eigenpairs.vectors)],
        [round_ratio(*value) for value in values],
        [round_sqrt_ratio(*value) for value in values],
        ratios,
        singular_values,
        eigenpairs.bounds and eigenpairs.bounds[:count],
        eigenpairs.multiplicities and eigenpairs.multiplicities[:count],
    )


class Rotation:
    """A k x k `matrix` T that takes loadings L to T L, and the `method` that chose it.

    `correlation` is (T Tᵀ)⁻¹, the correlation matrix of the new scores. It is None if T is
    orthogonal. Whitened scores y become `score_matrix` times y.
    """

    def __init__(self, method: str, matrix: Matrix, correlation: Matrix | None = None) -> None:
        self.method = method
        self.matrix = matrix
        self.correlation = correlation
        self.score_matrix = multiply_matrices(correlation, matrix) if correlation else matrix

    def rotate_loadings(self, axes: ComponentSet) -> Iterator[Vector]:
        """Yield the rows of T L. `axes` need not be orthogonal."""
        for row in self.matrix:
            yield axes.combine_components(row, axes.deviations)

    def rotate_axes(self, axes: ComponentSet) -> ComponentSet:
        """Return the directions of the rotated loadings L, with their sums of squares as variances.

        The variance ratios are diag(Φ L Lᵀ) over the total variance: each factor's pattern times
        its structure, so that correlated factors divide what they have in common.
        """
        lengths = [ratio**0.5 for ratio in axes.variance_ratios]  # For a total variance of 1.
        components, variances, deviations, ratios = [], [], [], []
        for k, loading in enumerate(self.rotate_loadings(axes)):
            length = hypot(*loading)
            components.append([x / length for x in loading] if length else axes.components[k])
            deviations.append(length)
            variances.append(dot(loading, loading))
            pattern = axes.combine_components(self.matrix[k], lengths)
            structure = axes.combine_components(self.score_matrix[k], lengths)
            ratios.append(dot(pattern, structure))
        return ComponentSet(components, check_overflow(variances), deviations, ratios)
