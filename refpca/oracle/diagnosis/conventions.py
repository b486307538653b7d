"""Other conventions for reporting values, and how well each fits a result."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from ..measures.assessment import Assessment
from ..measures.criteria import Criteria, Limits, round_to_float

# One explanation is preferred to another only if its error is this many times smaller. A single
# value matches by chance more easily.
SEPARATION = 16
SINGLE_VALUE_SEPARATION = 100
MAX_SIMPLE_FACTOR = 10


@dataclass(frozen=True)
class ValueConvention:
    """A mismatch of conventions, and the function that restores a value from it."""

    cause: str
    restore: Callable[[Fraction], Fraction]


@dataclass(frozen=True)
class Fit:
    """Causes that explain the values, the values restored, and their remaining relative error.

    `target` is the assessment against the problem whose true values they match.
    """

    causes: list[str]
    values: list[Fraction]
    error: Fraction
    target: Assessment


def make_convention(cause: str, factor: Fraction, power: int = 1) -> ValueConvention:
    """Return the convention whose value x stands for factor·x^power."""
    return ValueConvention(cause, lambda x: factor * x**power)


def list_divisor_conventions(row_count: int, ddof: int, scale: bool) -> list[ValueConvention]:
    """Return the other divisors that programs use for sums of squares."""
    divisor = row_count - ddof
    causes: dict[Fraction, str] = {}  # A factor may arise twice: the first cause is kept.
    for other, name in (row_count, "n"), (row_count - 1, "n - 1"):
        if not other:
            continue
        cause = f"the divisor is {name} = {other}, not {divisor} (see ddof)"
        if scale:
            cause = f"the scaling and the variances use different divisors: {name}, {divisor}"
            causes.setdefault(Fraction(divisor, other), cause)
        causes.setdefault(Fraction(other, divisor), cause)
    no_divisor = "there is no divisor: these are"
    causes.setdefault(Fraction(1, divisor), f"{no_divisor} sums of squares")
    causes.setdefault(Fraction(1, row_count), f"{no_divisor} n times the variances")
    return [make_convention(cause, factor) for factor, cause in causes.items() if factor != 1]


def list_variance_conventions(
    row_count: int, ddof: int, scale: bool, total_variance: Fraction
) -> list[ValueConvention]:
    """Return the ways in which other programs report the variance of a component."""
    divisor = row_count - ddof
    deviations = "these are standard deviations, not variances"
    root_causes = {Fraction(1): deviations}
    for other, name in (row_count, "n"), (row_count - 1, "n - 1"):
        root_causes.setdefault(
            Fraction(other, divisor), f"{deviations}, and their divisor is {name}"
        )
    root_causes.setdefault(Fraction(1, divisor), "these are singular values, not variances")
    return [
        *list_divisor_conventions(row_count, ddof, scale),
        *[make_convention(cause, factor, 2) for factor, cause in root_causes.items() if factor],
        make_convention("these are shares of the variance, not variances", total_variance),
        make_convention(
            "these are percentages of the variance, not variances", total_variance / 100
        ),
    ]


def generate_fits(
    causes: list[str], target: Assessment, conventions: list[ValueConvention], criteria: Criteria
) -> Iterator[Fit]:
    """Yield a fit for the values as given, and for each convention, that meets the criteria.

    `causes` are those of having solved the target's problem.
    """
    limits = target.build_limits(criteria)
    if limits.is_vacuous():  # Such limits would accept any explanation.
        return
    if not limits.norm:  # Any convention that shrinks the values would fit a zero matrix.
        conventions = []
    values, expected = target.candidate.values, [true.estimate for true in target.true_values]
    for convention in ValueConvention("", lambda x: x), *conventions:
        if abs(convention.restore(values[0]) - expected[0]) > limits.threshold:
            continue
        restored = list(map(convention.restore, values))
        error = max(abs(x - true) for x, true in zip(restored, expected))
        if error <= limits.threshold:
            # Errors below one unit in the last place carry no information.
            relative_error = max(error / limits.scale, Fraction(criteria.precision.ulp))
            all_causes = [*causes, convention.cause] if convention.cause else causes
            yield Fit(all_causes, restored, relative_error, target)


def detect_constant_factor(target: Assessment, limits: Limits) -> list[ValueConvention]:
    """Return the convention of a constant factor, if a fit with it would be evidence.

    Any factor fits one value. So the fit must be far better than chance for a second value too,
    unless the factor or its inverse is a small integer.
    """
    values, expected = target.candidate.values, [true.estimate for true in target.true_values]
    largest, true_largest = max(zip(values, expected), key=lambda pair: abs(pair[1]))
    if not largest or abs(true_largest) <= SEPARATION * limits.threshold:
        return []
    factor = largest / true_largest
    error = max(abs(x / factor - true) for x, true in zip(values, expected))
    last_place = Fraction(limits.criteria.precision.ulp) * limits.scale
    margin = SINGLE_VALUE_SEPARATION * max(error, last_place)
    # Another value is evidence only if it moved, and not by the same amount as the largest.
    has_evidence = any(
        min(abs(true), abs(true - true_largest)) * abs(1 - 1 / factor) > margin for true in expected
    )
    if not has_evidence:
        simple = Fraction(round(factor)) if abs(factor) > 1 else Fraction(1, round(1 / factor))
        if simple == 1 or max(abs(simple), abs(1 / simple)) > MAX_SIMPLE_FACTOR:
            return []
        factor = simple
    cause = f"every value is multiplied by a constant factor, {round_to_float(factor):.12g}"
    return [make_convention(cause, 1 / factor)]


def select_best_fits(fits: list[Fit]) -> list[Fit]:
    """Return the fits that the evidence does not separate from the best one.

    A fit is dropped if one with only some of its causes is as good.
    """
    separation = SEPARATION if len(fits[0].values) > 1 else SINGLE_VALUE_SEPARATION
    max_error = separation * min(fit.error for fit in fits)
    tied = {tuple(fit.causes): fit for fit in reversed(fits) if fit.error < max_error}
    return [
        fit
        for fit in reversed(tied.values())
        if not any(set(causes) < set(fit.causes) for causes in tied)
    ]
