"""How much error a result may have. docs/checking.md derives the pass marks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import inf, nextafter
from operator import mul, sub

from ...core.errors import ParameterError
from ...core.parameters import validate_real
from ...core.precision import Precision, get_precision
from ...core.types import Number, Parameter
from ...exact.integers import convert_to_integers
from ...exact.rounding import compute_ratio_exponent
from ...proof.roundings import bound_square_root
from ..report import Measure, Report, format_upper_bound

# The thresholds of LAPACK's own tests, in units of size·ulp·‖A‖.
EIGEN_MARK = 60
SVD_MARK = 50
# Rounding a result to a 16-bit format adds at most 1.5 ulp·‖A‖ to a residual, at any size.
ROUNDING_MARK = 2
# mark·size·ulp grows without limit, and would accept anything of a long matrix in single precision.
MAX_RELATIVE_ERROR = 2.0**-6
# If errors of this part of the largest value are allowed, no significant digit is checked.
VACUOUS_RATIO = Fraction(1, 10)
# An allowance can excuse an error in a variance of this part of the largest, or of the pass mark.
MAX_EXCUSED_ERROR = Fraction(1, 1000)
MAX_DIGITS = 17  # Enough to tell any two doubles apart.
DIGITS_NAME = "relative error"  # The measure that `min_digits` adds.
SHORT_BITS = 24  # Allowances are rounded to this length, or their exact sums would be very long.


@dataclass(frozen=True)
class Criteria:
    """What a check demands, before the matrix's norm is known.

    Attributes:
        precision: the format that the program declares.
        mark: the largest error that passes, in units of size·ulp·‖A‖, for the arithmetic's ulp.
        size: the n in that unit.
        tolerance: if given, it replaces mark·size·ulp.
        min_digits: if given, the correct digits that each value must have.
        which: the end of the spectrum that the values come from.
        compute_allowance: from ‖A‖ and a precision, the error that the input itself causes.
    """

    precision: Precision
    mark: int
    size: float
    tolerance: float | None = None
    min_digits: float | None = None
    which: str = "largest"
    compute_allowance: Callable[[Fraction, Precision], Fraction] | None = None

    @cached_property
    def relative_unit(self) -> Fraction:
        """The unit of a reported ratio, relative to ‖A‖."""
        if self.tolerance is not None:
            return Fraction(1)
        if self.precision.is_storage_only:
            return Fraction(self.precision.ulp) + self.arithmetic_error / ROUNDING_MARK
        return self.arithmetic_error / self.mark

    @cached_property
    def arithmetic_error(self) -> Fraction:
        """The relative error that a backward-stable method may have before its result is stored."""
        unit = min(self.size * self.precision.arithmetic.ulp, MAX_RELATIVE_ERROR / self.mark)
        return self.mark * Fraction(unit)

    @property
    def pass_mark(self) -> float:
        """The largest ratio that passes."""
        if self.tolerance is not None:
            return self.tolerance
        return ROUNDING_MARK if self.precision.is_storage_only else self.mark

    @cached_property
    def relative_threshold(self) -> Fraction:
        """The largest error that passes without an allowance, relative to ‖A‖."""
        return Fraction(self.pass_mark) * self.relative_unit

    @property
    def symmetry_ulp(self) -> float:
        """The `eps` for `symmetrize_floats`, which accepts a difference of 64·size·eps."""
        rounding = self.precision.ulp / (32 * self.size) if self.precision.is_storage_only else 0
        return self.precision.arithmetic.ulp + rounding

    def measure_relative_error(self, name: str, error: Fraction) -> Measure:
        """Return the measure of a dimensionless error."""
        return Measure(name, round_up_to_float(error / self.relative_unit), self.pass_mark)

    def measure_digits(self, relative_error: Fraction | float) -> Measure:
        """Return the measure that `min_digits` adds, given the worst relative error of a value."""
        assert self.min_digits is not None
        return Measure(DIGITS_NAME, round_up_to_float(relative_error), 10.0**-self.min_digits)

    @property
    def max_excused_error(self) -> Fraction:
        """The relative error beyond the pass mark that an allowance can turn into a pass."""
        if self.tolerance is not None:
            return Fraction(0)
        return max(MAX_EXCUSED_ERROR, self.relative_threshold)

    def report_allowance(
        self, report: Report, name: str, error: Fraction, max_excused: Fraction | None
    ) -> None:
        """Say so if `report` passes only by an allowance, given the relative error without one.

        An allowance is a worst case, and may cover a mistake. So an error that exceeds the mark by
        more than `max_excused` is inconclusive. None is for constant data, which have no digits.
        """
        excess = error - self.relative_threshold
        if not report.ok or excess <= 0:
            return
        allowance = (
            f"the allowance for centering or storing the data in {self.precision.name} precision"
        )
        if max_excused is None:
            report.notes.append(f"the {name} of constant data pass only by {allowance}")
            return
        size = f"a relative error of up to {format_upper_bound(error, 2)}"
        if excess <= max_excused:
            report.notes.append(f"the {name} have {size}, and pass only by {allowance}")
        else:
            report.limitation = (
                f"the {name} have {size}, which only {allowance} would cover; subtract the offset, "
                "round the data to that precision or use a higher one"
            )

    def describe_vacuous_limit(self, ratio: Fraction | float) -> str:
        """Return why nothing can be checked, if errors of this ratio to the values must pass."""
        return (
            f"nothing can be checked: in {self.precision.name} precision, centering, storing or "
            f"underflow alone may change the values by {float(min(ratio, 10**300)):.2g} times "
            "their size; subtract the offset, rescale the data or use a higher precision"
        )

    def build_limits(self, norm: Fraction) -> Limits:
        """Return the absolute limits for a matrix of this norm."""
        allowance = Fraction(0)
        if self.compute_allowance:
            allowance = self.compute_allowance(norm, self.precision)
        return Limits(self, norm, max(norm, Fraction(self.precision.min_normal)), allowance)


@dataclass(frozen=True)
class Limits:
    """The criteria in the matrix's own units.

    Attributes:
        norm: ‖A‖, or a lower bound on it.
        scale: the norm, or the smallest normal number if that is larger.
        allowance: error that is due to the input, not to the method.
    """

    criteria: Criteria
    norm: Fraction
    scale: Fraction
    allowance: Fraction

    @cached_property
    def threshold(self) -> Fraction:
        """The largest error that passes, in a value or a residual."""
        return self.criteria.relative_threshold * self.scale + self.allowance

    def measure_error(self, name: str, error: Fraction) -> Measure:
        """Return the measure of an error in a value or a residual."""
        excess = max(error - self.allowance, Fraction(0))
        return self.criteria.measure_relative_error(name, excess / self.scale)

    def is_vacuous(self) -> bool:
        """Return whether allowances that the caller did not ask for leave no digit to check."""
        requested = Fraction(self.criteria.tolerance or 0) * self.norm
        return self.threshold - requested >= VACUOUS_RATIO * self.norm > 0


def build_criteria(
    mark: int, size: float, precision: Parameter, tolerance: Parameter, min_digits: Parameter
) -> Criteria:
    """Return the criteria for a check's keyword arguments, or raise ParameterError."""
    number_format = get_precision(precision)
    if tolerance is not None and not 0 < validate_real("tolerance", tolerance) < 1:
        raise ParameterError("tolerance", "greater than 0 and less than 1", tolerance)
    if min_digits is not None and not 0 < validate_real("min_digits", min_digits) <= MAX_DIGITS:
        raise ParameterError("min_digits", f"greater than 0 and at most {MAX_DIGITS}", min_digits)
    return Criteria(
        number_format, mark, size, tolerance and float(tolerance), min_digits and float(min_digits)
    )


def compute_storage_error(values: Sequence[Number], precision: Precision, divisor: int) -> Fraction:
    """Return ‖values - rounded values‖² / divisor, rounded up. An overflow loses everything."""
    magnitude = max(max(values), -min(values))
    if magnitude > precision.max_finite:
        return Fraction(magnitude) ** 2
    rounded = precision.round_values(values)
    if rounded == list(values):
        return Fraction(0)
    integers, denominator = convert_to_integers([*values, *rounded])
    errors = list(map(sub, integers, integers[len(values) :]))
    return round_up_fraction(Fraction(sum(map(mul, errors, errors)), denominator**2 * divisor))


def round_up_fraction(x: Fraction) -> Fraction:
    """Return a non-negative x, rounded up to SHORT_BITS bits."""
    if not x:
        return x
    unit = Fraction(2) ** (compute_ratio_exponent(x.numerator, x.denominator) - SHORT_BITS)
    return -(-x // unit) * unit


def compute_square_root(x: Fraction) -> Fraction:
    """Return √|x| to about 20 digits."""
    return bound_square_root(abs(x), 20)[1]


def round_to_float(x: Fraction | float) -> float:
    """Return the nearest float, or ±inf."""
    try:
        return float(x)
    except OverflowError:
        return inf if x > 0 else -inf


def round_up_to_float(x: Fraction | float) -> float:
    """Return the least float that is at least x ≥ 0, so that rounding never yields a pass."""
    nearest = round_to_float(x)
    if nearest == inf:
        return nearest
    numerator, denominator = nearest.as_integer_ratio()
    true_numerator, true_denominator = x.as_integer_ratio()
    is_below = numerator * true_denominator < true_numerator * denominator
    return nextafter(nearest, inf) if is_below else nearest
