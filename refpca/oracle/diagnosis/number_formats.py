"""Evidence, in the digits of a result, that it passed through a coarser format than declared."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from math import ceil, floor, frexp, ldexp, log10, sqrt

from ...core.precision import BFLOAT16, HALF, SINGLE, Precision
from ...core.types import Matrix, Vector
from ..measures.criteria import Criteria

MIN_PRINTED_DIGITS = 3  # With fewer digits, a wrong result could match by chance.
FORMAT_NAMES = {  # The coarsest first, since its numbers belong to the others too.
    BFLOAT16: "bfloat16 floats",
    HALF: "16-bit floats (float16)",
    SINGLE: "32-bit floats",
}
MAX_SAMPLE_SIZE = 200  # Of the numbers of each part, this many show its format.


def detect_number_formats(
    values: Vector, vectors: Matrix, criteria: Criteria
) -> Iterator[tuple[list[str], Criteria, Criteria]]:
    """Yield the declared format, and then each coarser one that all the numbers fit.

    Each is given by its causes, and the criteria that the values and the vectors would meet in it.
    """
    yield [], criteria, criteria
    entries = [x for vector in vectors[:3] for x in vector[:MAX_SAMPLE_SIZE]]
    numbers = values[:MAX_SAMPLE_SIZE] + entries
    digits = _count_printed_digits(numbers)
    max_digits = floor(-log10(criteria.precision.ulp))  # With more, printing loses nothing.
    if MIN_PRINTED_DIGITS <= digits <= max_digits and any(values):
        value_error = _bound_printing_error(values, digits) / max(map(abs, values))
        # To first order, an error e in each entry moves a unit vector by e·√length.
        vector_error = 0.0
        if any(entries):
            length = max(map(len, vectors))
            vector_error = 2 * _bound_printing_error(entries, digits) * sqrt(length * len(vectors))
        yield (
            [f"the numbers were printed with at most {digits} significant digits: print 17"],
            _add_printing_error(criteria, 2 * value_error),  # Squaring a value doubles its error.
            _add_printing_error(criteria, 2 * value_error + vector_error),
        )
    for precision, name in FORMAT_NAMES.items():
        if precision.ulp > criteria.precision.ulp and _have_format(numbers, precision):
            coarser = replace(criteria, precision=precision, tolerance=None)
            cause = f"the numbers are {name}: declare them with the precision {precision.name!r}"
            yield [cause], coarser, coarser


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
    return replace(criteria, tolerance=float(criteria.relative_threshold) + relative_error)


def _have_format(numbers: Vector, precision: Precision) -> bool:
    """Return whether all the numbers belong to the format, and some are evidence of it."""
    # Numbers with half of its bits, such as 0.375, and its small integers belong to other formats.
    short_bits = precision.fraction_bits // 2 + 1
    has_evidence = any(
        not ldexp(frexp(x)[0], short_bits).is_integer()
        and not (x.is_integer() and abs(x) * precision.ulp < 2)
        for x in numbers
    )
    return has_evidence and all(_is_in_format(x, precision) for x in numbers)


def _is_in_format(x: float, precision: Precision) -> bool:
    """Return whether x is a number of the format, or one that was printed with enough digits."""
    (rounded,) = precision.round_values([x])
    if rounded == x:
        return True
    digits = _count_printed_digits([x])
    round_trip_digits = 1 + ceil(log10(2 / precision.ulp))
    return digits <= round_trip_digits and float(f"{rounded:.{digits}g}") == x
