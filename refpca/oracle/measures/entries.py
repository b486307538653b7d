"""The comparison of a covariance or correlation matrix with the true one, entry by entry.

Each entry is judged relative to its own two deviations, so a column of small values is checked as
strictly as one of large values. A true covariance is an exact ratio, and a true correlation has
about 27 digits. The rest is done in Decimals, which neither overflow nor underflow.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from fractions import Fraction

from ...core.progress import report_progress
from ...core.types import Matrix
from ...exact.decimals import make_decimal_context
from ..bounds.problems import WEIGHT_BITS, Problem, Sides
from ..bounds.residuals import Evidence
from ..bounds.spectrum import Enclosure, Spectrum
from .criteria import Criteria
from .samples import SampleTable

WORKING_DIGITS = 50

type Position = tuple[int, int]


@dataclass(frozen=True)
class EntryErrors:
    """The worst errors of a matrix.

    Attributes:
        excess: the largest error beyond the allowances, relative to the entry's scale.
        position: the row and column of that entry.
        relative_error: the largest error relative to the entry itself, or to its scale if it is 0.
        relative_position: the row and column of that entry.
        allowance_ratios: each variance's allowed error over its value; 0 for a constant column.
        gross_error: as `excess`, but without the allowances, and for columns that are not constant.
        constant_error: the same for the others. With a tolerance, they count in `gross_error`.
    """

    excess: Fraction
    position: Position
    relative_error: Fraction
    relative_position: Position
    allowance_ratios: list[Fraction]
    gross_error: Fraction
    constant_error: Fraction


class TrueEntries:
    """The true covariance or correlation matrix of a table."""

    def __init__(self, table: SampleTable) -> None:
        report_progress("covariance matrix")
        self.table = table
        self.matrix = table.scatter.build_matrix(WEIGHT_BITS)

    def get_entry(self, row: int, column: int) -> Fraction:
        """Return an entry: exactly, or for a correlation to about 27 digits."""
        return Fraction(self.matrix.numerators[row][column], self.matrix.denominator)

    def compare_matrix(self, actual: Matrix, criteria: Criteria) -> EntryErrors:
        """Return the errors of a matrix of the right shape."""
        with localcontext(make_decimal_context(WORKING_DIGITS)):
            return self._compare_decimals(actual, criteria)

    def _compare_decimals(self, actual: Matrix, criteria: Criteria) -> EntryErrors:
        table, precision = self.table, criteria.precision

        def compute_roots(squares: list[Fraction]) -> list[Decimal]:
            weighted = map(Fraction.__mul__, squares, table.weights)
            return [(Decimal(x.numerator) / x.denominator).sqrt() for x in weighted]

        # For each column: its deviation, and the errors that centering and storing add to it.
        deviations = compute_roots(table.variances)
        centering = compute_roots(
            [
                table.compute_centering_allowance(magnitude**2, variance, precision)
                for magnitude, variance in zip(table.magnitudes, table.variances)
            ]
        )
        storing = compute_roots(table.compute_storage_errors(precision))
        sizes = [sum(terms, Decimal(0)) for terms in zip(deviations, centering, storing)]

        def compute_allowance(i: int, j: int) -> Decimal:
            first_order = storing[i] * deviations[j] + deviations[i] * storing[j]
            return centering[i] * centering[j] + first_order + storing[i] * storing[j]

        own_allowances = [compute_allowance(j, j) for j in range(len(actual))]
        min_scale = Decimal(precision.min_normal)
        largest = max(max(deviations) ** 2, min_scale)
        denominator = Decimal(self.matrix.denominator)
        worst = worst_relative = (Decimal(-1), (0, 0))
        has_common_unit = criteria.tolerance and any(deviations)
        gross_error = constant_error = Decimal(0)
        for i, (row, numerators) in enumerate(zip(actual, self.matrix.numerators)):
            report_progress("entries", i / len(actual))
            for j, (x, numerator) in enumerate(zip(row, numerators)):
                true = numerator / denominator
                error = abs(Decimal(x) - true)
                scale = max(sizes[i] * sizes[j], min_scale)
                if (relative_error := error / (abs(true) or scale)) > worst_relative[0]:
                    worst_relative = relative_error, (i, j)
                excess = error - compute_allowance(i, j)
                if table.scale:  # The same errors reach the two deviations that it is divided by.
                    excess -= own_allowances[i] + own_allowances[j]
                unit = largest if criteria.tolerance else scale
                if has_common_unit or (deviations[i] and deviations[j]):
                    gross_error = max(gross_error, error / unit)
                else:
                    constant_error = max(constant_error, error / unit)
                excess = max(excess, Decimal(0)) / unit
                if excess > worst[0]:
                    worst = excess, (i, j)
        default_threshold = replace(criteria, tolerance=None).relative_threshold
        underflow = min_scale * Decimal(float(default_threshold))
        ratios = [
            Fraction((allowance + underflow) / deviation**2 if deviation else 0)
            for allowance, deviation in zip(own_allowances, deviations)
        ]
        return EntryErrors(
            Fraction(worst[0]),
            worst[1],
            Fraction(worst_relative[0]),
            worst_relative[1],
            ratios,
            Fraction(gross_error),
            Fraction(constant_error),
        )


class EntryProblem(Problem):
    """Some entries of a true matrix in the role of its values, for the search for causes."""

    def __init__(self, entries: TrueEntries, positions: list[Position]) -> None:
        super().__init__(len(positions), (len(positions),))
        values = [entries.get_entry(*position) for position in positions]
        self.spectrum = Spectrum([Enclosure(x, x, x) for x in values], max(map(abs, values)))

    def measure_vectors(self, sides: Sides, count: int) -> Evidence:
        raise TypeError("the entries of a matrix have no vectors")

    def generate_spectra(
        self, evidence: Evidence | None, which: str, are_separated: bool
    ) -> Iterator[Spectrum]:
        yield self.spectrum
