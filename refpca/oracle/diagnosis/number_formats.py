"""Evidence, in the digits of a result, that it passed through a coarser format than declared."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from math import frexp, ldexp, sqrt

from ...core.precision import SINGLE, round_to_precision
from ...core.types import Matrix, Vector
from ..measures.criteria import Criteria

# With fewer digits, a wrong result could match by chance. With more, nothing is lost in printing.
MIN_PRINTED_DIGITS = 3
MAX_PRINTED_DIGITS = {"double": 15, "single": 6}
SINGLE_ROUND_TRIP_DIGITS = 9
SHORT_FRACTION_BITS = 12  # A number such as 3 or 0.375 belongs to every format.
MAX_SAMPLE_SIZE = 200  # Of the numbers of each part, this many show its format.


@dataclass(frozen=True)
class NumberFormat:
    """A cause, or "" for none, and the criteria that values and vectors would meet with it."""

    cause: str
    value_criteria: Criteria
    vector_criteria: Criteria


def detect_number_formats(
    values: Vector, vectors: Matrix, criteria: Criteria
) -> Iterator[NumberFormat]:
    """Yield the declared format, and then each coarser one that all the numbers fit."""
    yield NumberFormat("", criteria, criteria)
    entries = [x for vector in vectors[:3] for x in vector[:MAX_SAMPLE_SIZE]]
    numbers = values[:MAX_SAMPLE_SIZE] + entries
    digits = _count_printed_digits(numbers)
    if MIN_PRINTED_DIGITS <= digits <= MAX_PRINTED_DIGITS[criteria.precision.name] and any(values):
        value_error = _bound_printing_error(values, digits) / max(map(abs, values))
        # To first order, an error e in each entry moves a unit vector by e·√length.
        vector_error = 0.0
        if any(entries):
            length = max(map(len, vectors))
            vector_error = 2 * _bound_printing_error(entries, digits) * sqrt(length * len(vectors))
        yield NumberFormat(
            f"the numbers were printed with at most {digits} significant digits: print 17",
            _add_printing_error(criteria, 2 * value_error),  # Squaring a value doubles its error.
            _add_printing_error(criteria, 2 * value_error + vector_error),
        )
    is_single = all(map(_is_single, numbers)) and not all(map(_is_short_fraction, numbers))
    if is_single and criteria.precision.name == "double":
        single = replace(criteria, precision=SINGLE, tolerance=None)
        cause = "the numbers are 32-bit floats: declare them with the precision 'single'"
        yield NumberFormat(cause, single, single)


def _split_decimal(x: float) -> tuple[int, int]:
    """Return the powers of ten of the first and the last digit of x's shortest decimal form."""
    decimal = Decimal(repr(x))
    digits = "".join(map(str, decimal.as_tuple().digits)).rstrip("0")
    return decimal.adjusted(), decimal.adjusted() - len(digits) + 1


def _count_printed_digits(numbers: Vector) -> int:
    exponents = [_split_decimal(x) for x in numbers if x]
    return max((first - last + 1 for first, last in exponents), default=0)


def _bound_printing_error(numbers: Vector, digits: int) -> float:
    """Return half a unit in the last digit of the largest number, printed by %g, %e or %f."""
    firsts, lasts = zip(*[_split_decimal(x) for x in numbers if x])
    exponent = max(max(firsts) - digits + 1, min(min(lasts), 0))
    return float(Decimal(f"0.5e{exponent}"))


def _add_printing_error(criteria: Criteria, relative_error: float) -> Criteria:
    declared = criteria.pass_mark * float(criteria.relative_unit)
    return replace(criteria, tolerance=declared + relative_error)


def _is_single(x: float) -> bool:
    """Return whether x is a 32-bit float, or one that was printed with enough digits."""
    if abs(x) > SINGLE.max_finite:
        return False
    single = round_to_precision(x, "single")
    if single == x:
        return True
    digits = _count_printed_digits([x])
    return digits <= SINGLE_ROUND_TRIP_DIGITS and float(f"{single:.{digits}g}") == x


def _is_short_fraction(x: float) -> bool:
    return ldexp(frexp(x)[0], SHORT_FRACTION_BITS).is_integer()
