"""Another program's rotated factors: whether they are a rotation, and of which convention.

Everything here is measured in floats. Nothing is proved.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import product
from math import frexp, hypot, inf, ldexp, sumprod

from ...core.conversion import convert_table
from ...core.errors import ConvergenceError, DataError, ParameterError
from ...core.floats import EPS, scale_by_power_of_two
from ...core.precision import Precision
from ...core.types import Matrix, TableLike
from ...linalg.inversion import invert_matrix
from ...linalg.pseudoinverse import compute_right_inverse
from ...linalg.scaling import scale_to_floats
from ...linalg.vectors import make_identity, multiply_matrices, transpose_matrix
from ...rotation.continuation import Continuation, Convention, continue_rotation
from ...rotation.driver import DEFAULT_OPTIONS, ORTHOGONAL_METHODS
from ...rotation.problem import check_factor_count, normalize_variables
from ..report import Measure, Report
from ..results import MalformedResultError, read_matrix
from .criteria import EIGEN_MARK, ROUNDING_MARK, Criteria
from .explanations import describe_entry

MAX_CONVENTION_DISTANCE = 5e-3  # Another program may stop this far short of its optimum.
MIN_CONVENTION_ADVANTAGE = 10  # How many times nearer another convention must be, to be named.
DIAGNOSIS_TOLERANCE = 1e-7
MAX_UNCONVERGED_DISTANCE = 0.1
MAX_GROWTH_BITS = 100  # No rotation multiplies a loading by 2^100.
MAX_DIAGONAL_ERROR = 0.01  # No condition number excuses a larger error in a factor's variance.
MAX_ROUNDING_ERROR = 1e-3  # What printing three decimals can cause.
MAX_MISTAKE_ERROR = 1e-6  # The relative error with which a named mistake must explain a result.


class RotationCandidate:
    """The k x p factors `before` and `after` a rotation, by a program of this `precision`.

    Attributes:
        storage_error: the relative error allowed for rounding the result to a 16-bit format.

    Raises:
        ValueError: if `before` is invalid.
        MalformedResultError: if `after` is.
    """

    def __init__(self, before: TableLike, after: TableLike, precision: Precision) -> None:
        table = convert_table(before, "before", check_shape=check_factor_count)
        self.factors = table.rows
        self.ulp = precision.arithmetic.ulp
        self.storage_error = ROUNDING_MARK * precision.ulp if precision.is_storage_only else 0.0
        self.shape = table.shape
        self.criteria = Criteria(precision=precision, mark=EIGEN_MARK, size=max(table.shape))
        self.result = read_matrix(after, "factors", table.labels)
        # Both are divided by 2^exponent, so that no product overflows.
        self.before, self.exponent = scale_to_floats(table.rows, target_exponent=0)
        largest = max(max(map(abs, factor)) for factor in self.result)
        if largest and frexp(largest)[1] > self.exponent + MAX_GROWTH_BITS:
            raise MalformedResultError("factors", f"{largest:.3g} is far larger than the input")
        self.after = [[ldexp(x, -self.exponent) for x in factor] for factor in self.result]
        self._longest_variable = max(map(hypot, *self.before)) or 1.0

    def check_constraints(self, convention: Convention) -> Report:
        """Return the report on whether `after` is a rotation of the kind that the method makes."""
        k, p = self.shape
        report = Report(value_count=k)
        shape = len(self.after), len(self.after[0])
        if shape != (k, p):
            report.problem = f"wrong shape: {shape[0]} x {shape[1]}, not {k} x {p}"
            if shape == (p, k):
                report.causes = ["the factors are transposed: each should be a row, not a column"]
            return report
        report.checked_count = k
        error = self.oblique_error if convention.is_oblique else self.orthogonal_error
        measure = Measure("rotation", error / self.criteria.relative_unit, self.criteria.pass_mark)
        report.measures.append(measure)
        if not measure.ok:
            kind = "oblique" if convention.is_oblique else "orthogonal"
            allowed = float(self.criteria.relative_threshold)
            measure.explanation = (
                f"the factors should be an {kind} rotation of the input, but have a relative "
                f"error of {error:.2g}, where {allowed:.2g} is allowed"
            )
            report.causes = [self._explain_violation(convention, kind, error)]
        return report

    @cached_property
    def orthogonal_error(self) -> float:
        """The largest relative change in an inner product of two variables."""
        return _measure_gram_change(self.before, self.after)

    @cached_property
    def oblique_error(self) -> float:
        """The relative error in after = T before, where (T Tᵀ)⁻¹ has a unit diagonal."""
        try:
            inverse = invert_matrix(self.rotation)
        except ZeroDivisionError:
            return inf
        residual = measure_difference(multiply_matrices(self.rotation, self.before), self.after)
        diagonal_error = max(abs(hypot(*column) - 1) for column in zip(*inverse))
        if diagonal_error > MAX_DIAGONAL_ERROR and not self.storage_error:
            return diagonal_error
        # Recovering T amplifies the errors in `after`, and inverting T does so again.
        norm = _compute_norm(self.after)
        condition = norm * _compute_norm(self._right_inverse) / len(inverse)
        return max(residual / norm, diagonal_error / _compute_norm(inverse)) / condition

    @cached_property
    def rotation(self) -> Matrix:
        """The least-squares T. If the factors in `before` are dependent, this raises DataError."""
        return multiply_matrices(self.after, self._right_inverse)

    @cached_property
    def _right_inverse(self) -> Matrix:
        return compute_right_inverse(self.before, "before")

    def compute_factor_correlation(self, optimum: Matrix) -> Matrix:
        """Return (T Tᵀ)⁻¹, for a result that is near the factors `optimum` of an oblique method."""
        rotation = self.rotation
        if self.storage_error:  # T cannot be recovered from so few digits.
            rotation = multiply_matrices(self._match_factors(optimum), self._right_inverse)
        inverse = invert_matrix(rotation)
        return multiply_matrices(transpose_matrix(inverse), inverse)

    def continue_rotation(
        self, convention: Convention, tolerance: float = 0.0, eps: float = EPS
    ) -> Continuation:
        """Return the optimum nearest to this result, as `continue_rotation` defines it."""
        if convention.is_oblique:
            start = self.rotation
        else:  # The orthogonal matrix nearest to this product fits best (Procrustes).
            before, after = self.before, self.after
            if convention.normalize:
                before, after = normalize_variables(before), normalize_variables(after)
            start = multiply_matrices(after, transpose_matrix(before))
        return continue_rotation(self.factors, start, convention, tolerance, eps)

    def measure_distance(self, factors: Matrix) -> float:
        """Return the largest difference up to order and sign, relative to the longest variable."""
        distance = measure_difference(self.after, self._match_factors(factors))
        return distance / self._longest_variable

    def bound_storage_distance(self, factors: Matrix) -> float:
        """Return the distance allowed for rounding `factors`, which may be oblique and so large."""
        largest = ldexp(max(max(map(abs, factor)) for factor in factors), -self.exponent)
        return self.storage_error * max(largest / self._longest_variable, 1.0)

    def explain_failure(self, report: Report, convention: Convention, optimum: Matrix) -> Report:
        """Return `report` with the worst loading and the cause, for a result short of `optimum`."""
        matched = [
            [scale_by_power_of_two(x, self.exponent) for x in row]
            for row in self._match_factors(optimum)
        ]
        report.measures[-1].explanation = describe_worst_entry("factors", self.result, matched)
        report.causes = [self._explain_distance(convention, self.measure_distance(optimum))]
        return report

    def _match_factors(self, factors: Matrix) -> Matrix:
        """Return the nearest of ±`factors` to each factor in `after`, in the same units."""
        scaled = [[ldexp(x, -self.exponent) for x in factor] for factor in factors]
        candidates = scaled + [[-x for x in factor] for factor in scaled]
        return [
            min(candidates, key=lambda other: measure_difference([factor], [other]))
            for factor in self.after
        ]

    def _explain_distance(self, convention: Convention, distance: float) -> str:
        """Return why a valid rotation is at this distance from the nearest optimum."""
        if self.measure_distance(self.factors) <= EIGEN_MARK * self.ulp + self.storage_error:
            return "unconverged: the iteration stopped short, and never left its start"
        other = self._find_convention(distance / MIN_CONVENTION_ADVANTAGE)
        if other and other != convention:
            return f"another convention: {describe_convention(other, convention)}"
        if distance <= MAX_UNCONVERGED_DISTANCE:
            return f"unconverged: the iteration stopped short by {distance:.2g} in a loading"
        return (
            f"wrong criterion, or far from converged: a loading is {distance:.2g} from the "
            f"nearest {convention.method} solution, and no other known method gives this result"
        )

    def _find_convention(self, max_distance: float) -> Convention | None:
        """Return the convention whose optimum is nearest to the result, if one is near enough."""
        is_orthogonal = self.orthogonal_error <= self.criteria.relative_threshold
        nearest = None
        max_distance = min(max_distance, MAX_CONVENTION_DISTANCE)
        for convention in generate_conventions(self.shape[1]):
            if convention.is_oblique == is_orthogonal:
                continue
            try:
                optimum = self.continue_rotation(convention, DIAGNOSIS_TOLERANCE)
            except ConvergenceError, DataError, ParameterError:  # It does not apply to these data.
                continue
            distance = self.measure_distance(optimum.factors)
            # Any rotation matches a flat criterion, so that is no evidence for it.
            if distance <= max_distance and not (is_orthogonal and self._is_flat(convention)):
                nearest = convention
                max_distance = distance - 100 * DIAGNOSIS_TOLERANCE  # Of equals, keep the first.
        return nearest

    def _is_flat(self, convention: Convention) -> bool:
        """Return whether the input is an optimum too, although the result differs from it."""
        identity = make_identity(self.shape[0])
        continuation = continue_rotation(self.factors, identity, convention, DIAGNOSIS_TOLERANCE)
        return continuation.gain <= EIGEN_MARK * self.ulp

    def _explain_violation(self, convention: Convention, kind: str, error: float) -> str:
        if _measure_gram_change(normalize_variables(self.before), self.result) < MAX_MISTAKE_ERROR:
            return "wrong result: the Kaiser normalization was not undone after the rotation"
        if error < MAX_ROUNDING_ERROR:
            return "the factors were rounded, or computed in a lower precision (see precision)"
        try:
            if not convention.is_oblique and self.oblique_error < MAX_MISTAKE_ERROR:
                other = self._find_convention(inf)
                name = describe_convention(other, convention) if other else "an oblique one"
                return f"another convention: this is not an orthogonal rotation, but {name}"
            if self._is_structure():
                return "another convention: this is the structure matrix, not the pattern"
        except DataError:  # Linearly dependent factors have no oblique rotation.
            pass
        return f"wrong result: this is not an {kind} rotation of the factors"

    def _is_structure(self) -> bool:
        """Return whether after = S before, where S = T⁻ᵀ has rows of unit length."""
        residual = measure_difference(multiply_matrices(self.rotation, self.before), self.after)
        length_error = max(abs(hypot(*row) - 1) for row in self.rotation)
        return max(residual, length_error) < MAX_MISTAKE_ERROR


def generate_conventions(variable_count: int) -> Iterator[Convention]:
    """Yield the conventions that published programs use, the commonest first."""
    for normalize in True, False:
        for method in ORTHOGONAL_METHODS:
            yield Convention(method, normalize)
        for method in "oblimin", "geomin":
            yield Convention(method, normalize, DEFAULT_OPTIONS[method])
        for power in 4, 3, 2:
            for normalize_target in normalize, not normalize:
                options = {"power": power, "normalize_target": normalize_target}
                yield Convention("promax", normalize, options)
        yield Convention("oblimin", normalize, {"gamma": 0.5})
        yield Convention("orthomax", normalize, {"gamma": 0.5})
        yield Convention("orthomax", normalize, {"gamma": 1 / variable_count})


def describe_convention(actual: Convention, expected: Convention) -> str:
    """Return the convention in words, with the arguments in which it differs from `expected`."""
    text = f"{actual.method} {'with' if actual.normalize else 'without'} Kaiser normalization"
    if actual.method == "promax":
        target = "normalized" if actual.options["normalize_target"] else "raw"
        text += f", its target fitted to {target} loadings"
    settings = {"method": actual.method, "normalize": actual.normalize, **actual.options}
    requested = {"method": expected.method, "normalize": expected.normalize, **expected.options}
    if actual.method == "orthomax":  # No arguments select it.
        return f"{text}, with the weight gamma = {actual.options['gamma']:.4g}"
    arguments = [
        f"{key}={value!r}" for key, value in settings.items() if requested.get(key) != value
    ]
    return f"{text} ({', '.join(arguments)})"


def _measure_gram_change(before: Matrix, after: Matrix) -> float:
    """Two sets of factors differ by an orthogonal matrix exactly when this is 0."""
    old, new = transpose_matrix(before), transpose_matrix(after)
    change = max(
        abs(sumprod(old[i], old[j]) - sumprod(new[i], new[j]))
        for i in range(len(old))
        for j in range(i + 1)
    )
    largest = max(sumprod(x, x) for x in old)
    return change / largest if largest else (inf if change else 0.0)


def measure_difference(a: Matrix, b: Matrix) -> float:
    """Return the largest difference between corresponding entries."""
    return max(abs(x - y) for row, other in zip(a, b) for x, y in zip(row, other))


def describe_worst_entry(name: str, actual: Matrix, expected: Matrix) -> str:
    """Return in plain terms the largest difference between corresponding entries."""
    positions = product(range(len(actual)), range(len(actual[0])))
    _, i, j = max((abs(actual[i][j] - expected[i][j]), i, j) for i, j in positions)
    return describe_entry(f"{name}[{i}][{j}]", actual[i][j], expected[i][j])


def _compute_norm(a: Matrix) -> float:
    return hypot(*[hypot(*row) for row in a])
