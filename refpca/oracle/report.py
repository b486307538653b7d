"""The verdict on another program's result."""

__lazy_modules__ = ["refpca.reporting.document"]

from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from fractions import Fraction
from math import floor
from sys import float_info
from typing import Literal

from ..core.types import Vector
from ..exact.decimals import make_decimal_context
from ..reporting.document import Document

MAX_RATIO = 1e300  # Replaces larger ratios and NaN, which JSON cannot hold.


@dataclass
class Measure:
    """An error as a `ratio` to its unit, and the largest ratio that passes, its `mark`.

    `explanation` states a failure in plain terms: what was given, what is true, and how far off.
    """

    name: str
    ratio: float
    mark: float
    explanation: str = ""

    def __post_init__(self) -> None:
        if not self.ratio < MAX_RATIO:
            self.ratio = MAX_RATIO

    @property
    def ok(self) -> bool:
        """Whether the ratio is at most the mark."""
        return self.ratio <= self.mark

    def format_ratio(self) -> str:
        """Return the ratio to three digits, or to as many as keep it on its side of the mark."""
        texts = [f"{self.ratio:.{digits}g}" for digits in range(3, 17)]
        return next((x for x in texts if (float(x) <= self.mark) == self.ok), repr(self.ratio))

    def format_mark(self) -> str:
        """Return the mark with all its digits."""
        return repr(self.mark).removesuffix(".0")


@dataclass
class Report:
    """The result of a check. `ok` is the verdict, and `str(report)` explains it.

    Attributes:
        measures: each error with its pass mark.
        problem: why the result could not be measured, such as a NaN or a wrong shape.
        causes: the mistakes that together explain a failure. Empty if the evidence is ambiguous.
        notes: remarks that do not affect the verdict.
        values: the values as given.
        truth: the true values as text, to 17 digits or to as many as are proved.
        digits: the correct significant digits of each value.
        angles: the angle in radians from each vector to its true subspace.
        truth_errors: empty if the true values have all 17 digits. Otherwise a bound on the error
            of each text in `truth`, and then `digits` are lower bounds and `angles` are upper
            bounds. The largest float stands for no bound.
        violations: faults that fail at any size, such as a wrong order.
        limitation: why a result without a measured fault still cannot pass.
        checked_count: how many values were given and checked.
        value_count: how many values a complete result has.
    """

    measures: list[Measure] = field(default_factory=list)
    problem: str = ""
    causes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    values: Vector = field(default_factory=list)
    truth: list[str] = field(default_factory=list)
    digits: Vector = field(default_factory=list)
    angles: Vector = field(default_factory=list)
    truth_errors: Vector = field(default_factory=list)
    violations: list[str] = field(default_factory=list)
    limitation: str = ""
    checked_count: int = 0
    value_count: int = 0

    @property
    def status(self) -> Literal["pass", "fail", "inconclusive"]:
        """The verdict. "inconclusive" means that neither a pass nor a fault could be shown."""
        if self.problem or self.violations or not all(measure.ok for measure in self.measures):
            return "fail"
        return "inconclusive" if self.limitation else "pass"

    @property
    def ok(self) -> bool:
        """Whether the status is "pass"."""
        return self.status == "pass"

    def __bool__(self) -> bool:
        return self.ok

    def describe_failure(self) -> str:
        """Return in one line why the result does not pass; for a pass, the empty string."""
        failures = [
            f"{m.name} {m.format_ratio()} > {m.format_mark()}" for m in self.measures if not m.ok
        ]
        return self.problem or ", ".join(failures + self.violations) or self.limitation

    def describe_errors(self) -> list[str]:
        """Return a sentence in plain terms for each reason that the result does not pass."""
        failures = [m.explanation for m in self.measures if not m.ok]
        clauses = [self.problem, *failures, *self.violations]
        return list(filter(None, clauses)) or list(filter(None, [self.limitation]))

    def to_dict(self) -> dict[str, object]:
        """Return the report in a form that `json` can write."""
        measures = [vars(measure) | {"ok": measure.ok} for measure in self.measures]
        return {"ok": self.ok, "status": self.status, **vars(self), "measures": measures}

    def __str__(self) -> str:
        return self.summary().text()

    def _repr_html_(self) -> str:
        return self.summary().render_html()

    def summary(self) -> Document:
        """Return the verdict with its causes, its errors and its tables."""
        verdict = "PASS" if self.ok else f"{self.status.upper()}: {self.describe_failure()}"
        document = Document().add_paragraph(verdict)
        for cause in self.causes:
            document.add_paragraph(f"Likely cause: {cause}.")
        for note in self.notes:
            document.add_paragraph(f"Note: {note}.")
        if self.checked_count < self.value_count:
            document.add_paragraph(f"Checked {self.checked_count} of {self.value_count} values.")
        for measure in self.measures:
            if measure.explanation:
                document.add_paragraph(f"Error: {measure.explanation}.")
        if self.measures:
            rows = [
                [m.name, m.format_ratio(), m.format_mark(), "ok" if m.ok else "FAIL"]
                for m in self.measures
            ]
            document.add_table(["error in", "ratio", "pass mark", ""], rows)
        if self.digits:
            columns = self._format_value_columns()
            document.add_table(list(columns), list(zip(*columns.values())))
        return document

    def _format_value_columns(self) -> dict[str, list[str]]:
        columns = {
            "": [str(index + 1) for index in range(len(self.values))],
            "given": list(map(repr, self.values)),
            "true": self.truth,
        }
        if self.truth_errors:
            columns["±"] = [
                format_upper_bound(error, 1) if error < float_info.max else "inf"
                for error in self.truth_errors
            ]
            columns["correct digits ≥"] = [str(floor(10 * Fraction(x)) / 10) for x in self.digits]
            columns["angle (rad) ≤"] = [format_upper_bound(angle, 2) for angle in self.angles]
        else:
            columns["correct digits"] = [f"{digits:.1f}" for digits in self.digits]
            columns["angle (rad)"] = [f"{angle:.1e}" for angle in self.angles]
        return {title: cells for title, cells in columns.items() if cells}


def format_upper_bound(x: Fraction | float, digits: int) -> str:
    """Return x rounded up to this many significant digits.

    >>> format_upper_bound(4.81e-17, 1), format_lower_bound(Fraction(2, 3), 2)
    ('5e-17', '0.66')
    """
    return _format_rounded(x, digits, ROUND_CEILING)


def format_lower_bound(x: Fraction | float, digits: int) -> str:
    """Return x rounded down to this many significant digits."""
    return _format_rounded(x, digits, ROUND_FLOOR)


def _format_rounded(x: Fraction | float, digits: int, rounding: str) -> str:
    context = make_decimal_context(digits)
    context.rounding = rounding
    rounded = context.divide(*map(Decimal, x.as_integer_ratio()))
    return f"{rounded:e}" if rounded.adjusted() < -3 else f"{rounded:g}"
