"""The verdict on a result that is not finite, where the true one may overflow the precision."""

from collections.abc import Callable
from fractions import Fraction

from ...core.complex_numbers import Rows, split_parts
from ..bounds.problems import Problem
from ..measures.accuracy import format_value
from ..measures.criteria import Criteria
from ..report import Report
from ..results import NonFiniteResultError


def judge_non_finite_result(
    error: NonFiniteResultError,
    criteria: Criteria,
    max_value: Fraction,
    build_problem: Callable[[], Problem] | None = None,
) -> Report:
    """Return a failure, unless a value within the pass mark of a true one would overflow.

    `max_value` bounds the magnitude of each true value. It is sharp unless `build_problem` is
    given, which is solved only if that bound does not decide.
    """
    precision = criteria.precision
    limit = Fraction(precision.max_finite) / (1 + criteria.relative_threshold)
    if build_problem and max_value > limit:
        max_value = next(build_problem().generate_spectra(None, "largest", False)).max_norm
    if max_value <= limit:
        return Report(problem=str(error))
    return Report(
        limitation=f"the result is not finite, but a true value of magnitude "
        f"{format_value(max_value, 5)} may overflow {precision.name} precision, whose maximum is "
        f"{precision.max_finite:.5g}; rescale the data or use a higher precision"
    )


def bound_norm_from_entries(rows: Rows) -> Fraction:
    """Return an upper bound on the 2-norm of a real or complex m x n matrix: √(2mn) ≤ m + n."""
    max_part = max(max(map(abs, split_parts(row))) for row in rows)
    return Fraction(max_part) * (len(rows) + len(rows[0]))
