"""The check of PCA scores, against the centered data times the program's own components.

It is computed in floats, whose rounding errors are far below the pass mark.
"""

from fractions import Fraction
from math import hypot, inf, isfinite, sumprod

from ...core.types import Matrix, Vector
from ...exact.rounding import round_ratio
from ..report import Measure, Report
from ..results import MalformedResultError
from .criteria import MAX_EXCUSED_ERROR, Limits, compute_square_root, round_to_float
from .explanations import describe_entry
from .samples import SampleTable


class ScoreComparison:
    """Given and expected scores by component, both divided by the largest singular value."""

    def __init__(
        self, table: SampleTable, limits: Limits, components: Matrix, scores: Matrix
    ) -> None:
        expected_shape = len(table.rows), len(components)
        if (len(scores), len(scores[0])) != expected_shape:
            shapes = f"{len(scores)} x {len(scores[0])}, not {len(table.rows)} x {len(components)}"
            raise MalformedResultError("wrong shape", f"the scores are {shapes}")
        self.criteria = limits.criteria
        precision = self.criteria.precision
        # The allowed ‖E‖² / (m - ddof), for the error E of the centered data themselves.
        loss = table.compute_centering_allowance(table.squared_magnitude, limits.norm, precision)
        squared_error = 2 * (loss + table.sum_weighted(table.compute_storage_errors(precision)))
        # The largest variance, unless errors of centering exceed it, as in constant data.
        variance = max(limits.scale, squared_error)
        self.allowance = compute_square_root(squared_error / variance)
        # An error in the data is of first order in a score, and of second order in a variance.
        self.max_excused = compute_square_root(MAX_EXCUSED_ERROR) if limits.norm else None
        if table.scale:
            self.allowance *= 1 + compute_square_root(limits.norm)

        columns, denominator = table.scatter.build_scaled_columns()
        divisor = compute_square_root(denominator * variance)
        numerator, denominator = divisor.as_integer_ratio()
        rows = [[round_ratio(x * denominator, numerator) for x in row] for row in zip(*columns)]
        self.expected = [[sumprod(row, component) for row in rows] for component in components]
        self.scores = scores
        self.singular_value = compute_square_root(table.divisor * variance)
        self.actual = [
            [round_to_float(Fraction(x) / self.singular_value) for x in column]
            for column in zip(*scores)
        ]

    def add_measure(self, report: Report) -> None:
        """Add the measure of the largest distance between a given and an expected column."""
        distances = list(map(_compute_distance, self.actual, self.expected))
        measure = self._measure_distance(max(distances))
        if not measure.ok:
            measure.explanation = self._describe_worst_score(distances.index(max(distances)))
            if report.ok:
                report.causes = self._find_causes()
        else:
            error = Fraction(max(distances))
            self.criteria.report_allowance(report, "scores", error, self.max_excused)
        report.measures.append(measure)

    def _describe_worst_score(self, column: int) -> str:
        errors = [abs(x - y) for x, y in zip(self.actual[column], self.expected[column])]
        row = errors.index(max(errors))
        true = self.expected[column][row] * round_to_float(self.singular_value)
        return describe_entry(f"scores[{row}][{column}]", self.scores[row][column], true)

    def _find_causes(self) -> list[str]:
        """Return the cause of wrong scores, if undoing one known mistake makes them pass."""
        repairs = {
            "a component's sign was flipped without its scores": _match_sign,
            "the scores are those of uncentered data": _match_mean,
            "the scores are scaled, as by whitening": _match_length,
        }
        for cause, repair in repairs.items():
            repaired = map(repair, self.actual, self.expected)
            if self._measure_distance(max(map(_compute_distance, repaired, self.expected))).ok:
                return [cause]
        return []

    def _measure_distance(self, distance: float) -> Measure:
        if distance == inf:
            return Measure("scores", inf, self.criteria.pass_mark)
        excess = max(Fraction(distance) - self.allowance, Fraction(0))
        return self.criteria.measure_relative_error("scores", excess)


def _compute_distance(x: Vector, y: Vector) -> float:
    distance = hypot(*[a - b for a, b in zip(x, y)])
    return distance if isfinite(distance) else inf  # `max` could pass over a NaN.


def _match_sign(actual: Vector, expected: Vector) -> Vector:
    return [-x for x in actual] if sumprod(actual, expected) < 0 else actual


def _match_mean(actual: Vector, expected: Vector) -> Vector:
    shift = (sum(actual) - sum(expected)) / len(actual)
    return [x - shift for x in actual]


def _match_length(actual: Vector, expected: Vector) -> Vector:
    factor = hypot(*expected) / (hypot(*actual) or 1.0)
    return [factor * x for x in actual]
