"""The comparison of a covariance or correlation matrix with the true one, entry by entry.

Each entry is judged relative to its own two deviations, so a column of small values is checked as
strictly as one of large values. A true covariance is an exact ratio, and a true correlation has
about 27 digits. The rest is done in Decimals, which neither overflow nor underflow.
"""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal, localcontext
from fractions import Fraction

from ...core.progress import report_progress
from ...core.types import Matrix
from ...exact.decimals import make_decimal_context
from ..bounds.problems import Problem
from ..bounds.residuals import Evidence
from ..bounds.spectrum import Enclosure, Spectrum
from ..report import Report
from .accuracy import count_digits, format_value
from .criteria import MAX_DIGITS, VACUOUS_RATIO, Criteria
from .explanations import describe_entry
from .samples import SampleTable

WORKING_DIGITS = 50

type Position = tuple[int, int]


class EntryProblem(Problem):
    """Some entries of a true matrix in the role of its values, for the search for causes."""

    def __init__(self, table: SampleTable, positions: list[Position]) -> None:
        super().__init__(len(positions), (len(positions),))
        values = [table.get_entry(*position) for position in positions]
        self.spectrum = Spectrum([Enclosure(x, x, x) for x in values], max(map(abs, values)))

    def generate_spectra(
        self, evidence: Evidence | None, which: str, are_separated: bool
    ) -> Iterator[Spectrum]:
        yield self.spectrum


class EntryComparison:
    """The errors of a matrix `actual` of the right shape.

    Attributes:
        report: with the measures, and the table of the diagonal.
        worst_position: that of the largest error beyond the allowances, relative to its scale.
        gross_error: the largest without the allowances, in columns that are not constant.
        constant_error: the same for the others. With a tolerance, they count in `gross_error`.
    """

    def __init__(self, table: SampleTable, actual: Matrix, criteria: Criteria) -> None:
        self.table = table
        self.actual = actual
        self.criteria = criteria
        self.report = Report(checked_count=len(actual) ** 2, value_count=len(actual) ** 2)
        self.min_scale = Decimal(criteria.precision.min_normal)
        with localcontext(make_decimal_context(WORKING_DIGITS)):
            # For each column: its deviation, and the errors that centering and storing add to it.
            self.deviations = self._compute_roots(table.variances)
            self.centering = self._compute_roots(
                [
                    table.compute_centering_allowance(magnitude**2, variance, criteria.precision)
                    for magnitude, variance in zip(table.magnitudes, table.variances)
                ]
            )
            self.storing = self._compute_roots(table.compute_storage_errors(criteria.precision))
            self._add_measures()
            if criteria.min_digits is None:
                self._report_vacuous_column()
        self._add_diagonal_table()

    def _compute_roots(self, squares: list[Fraction]) -> list[Decimal]:
        weighted = map(Fraction.__mul__, squares, self.table.weights)
        return [(Decimal(x.numerator) / x.denominator).sqrt() for x in weighted]

    def _compute_allowance(self, i: int, j: int) -> Decimal:
        deviations, centering, storing = self.deviations, self.centering, self.storing
        first_order = storing[i] * deviations[j] + deviations[i] * storing[j]
        return centering[i] * centering[j] + first_order + storing[i] * storing[j]

    def _add_measures(self) -> None:
        actual, criteria, deviations = self.actual, self.criteria, self.deviations
        sizes = [sum(terms, Decimal(0)) for terms in zip(deviations, self.centering, self.storing)]
        own_allowances = [self._compute_allowance(j, j) for j in range(len(actual))]
        largest = max(max(deviations) ** 2, self.min_scale)
        denominator = Decimal(self.table.matrix.denominator)
        worst = worst_relative = (Decimal(-1), (0, 0))
        has_common_unit = criteria.tolerance and any(deviations)
        self.gross_error = self.constant_error = Decimal(0)
        for i, (row, numerators) in enumerate(zip(actual, self.table.matrix.numerators)):
            report_progress("entries", i / len(actual))
            for j, (x, numerator) in enumerate(zip(row, numerators)):
                true = numerator / denominator
                error = abs(Decimal(x) - true)
                scale = max(sizes[i] * sizes[j], self.min_scale)
                if (relative_error := error / (abs(true) or scale)) > worst_relative[0]:
                    worst_relative = relative_error, (i, j)
                excess = error - self._compute_allowance(i, j)
                if self.table.scale:  # The same errors reach the deviations that it is divided by.
                    excess -= own_allowances[i] + own_allowances[j]
                unit = largest if criteria.tolerance else scale
                if has_common_unit or (deviations[i] and deviations[j]):
                    self.gross_error = max(self.gross_error, error / unit)
                else:
                    self.constant_error = max(self.constant_error, error / unit)
                excess = max(excess, Decimal(0)) / unit
                if excess > worst[0]:
                    worst = excess, (i, j)

        self.worst_position = worst[1]
        self.report.measures = [criteria.measure_relative_error("entries", Fraction(worst[0]))]
        if criteria.min_digits is not None:
            self.report.measures.append(criteria.measure_digits(Fraction(worst_relative[0])))
        for measure, (_, (i, j)) in zip(self.report.measures, (worst, worst_relative)):
            if not measure.ok:
                entry = self.table.get_entry(i, j)
                measure.explanation = describe_entry(f"matrix[{i}][{j}]", actual[i][j], entry)

    def _report_vacuous_column(self) -> None:
        """Make the report inconclusive if the error allowed in a variance leaves it no digit."""
        default_threshold = replace(self.criteria, tolerance=None).relative_threshold
        underflow = self.min_scale * Decimal(float(default_threshold))
        ratios = [
            Fraction((self._compute_allowance(j, j) + underflow) / x**2 if x else 0)
            for j, x in enumerate(self.deviations)
        ]
        if (ratio := max(ratios)) >= VACUOUS_RATIO:
            reason = self.criteria.describe_vacuous_limit(ratio)
            self.report.limitation = f"in column {ratios.index(ratio)}, {reason}"

    def _add_diagonal_table(self) -> None:
        diagonal = [self.table.get_entry(j, j) for j in range(len(self.actual))]
        zero_scale = max(*diagonal, Fraction(self.min_scale))
        for j, true in enumerate(diagonal):
            error = abs(Fraction(self.actual[j][j]) - true)
            self.report.values.append(self.actual[j][j])
            self.report.truth.append(format_value(true, MAX_DIGITS))
            self.report.digits.append(count_digits(error / (true or zero_scale)))
