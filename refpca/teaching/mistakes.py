"""Comparing one written step with a calculation, and naming the mistake in it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, permutations
from math import hypot

from ..linalg.vectors import transpose_matrix
from ..oracle.diagnosis.conventions import list_divisor_conventions, list_variance_conventions
from .answer_sheet import Answer, WrittenNumber
from .hand_calculation import ExactRows, HandCalculation

FLOAT_TOLERANCE = Fraction(1, 10**11)  # Relative to a step's largest value, which may be a float.
SIGN_FREE_STEPS = ("characteristic_polynomial", "eigenvectors", "scores")


@dataclass(frozen=True)
class Mistake:
    """The first wrong entry of a step. `row` and `column` count from 1; None for a wrong shape."""

    step: str
    cause: str | None
    row: int | None = None
    column: int | None = None
    written: float | None = None
    expected: float | None = None

    def __str__(self) -> str:
        text = self.step
        if self.row:
            is_matrix = self.step in ("covariance", "eigenvectors", "scores")
            text += f", row {self.row}, column" if is_matrix else ", entry"
            text += f" {self.column}: {self.written:.10g} should be {self.expected:z.6g}"
        return f"{text}. Cause: {self.cause}." if self.cause else f"{text}."


def find_mismatch(step: str, answer: Answer, calculation: HandCalculation) -> Mistake | None:
    """Return the first entry of the answer that no way of doing the calculation accounts for."""
    methods: list[int | None] = [None]
    if step in ("eigenvectors", "scores"):
        methods += range(len(calculation.rows[0]))
    estimates = []
    for method in methods:
        with suppress(ArithmeticError):
            variant = replace(calculation, dropped_equation=method)
            estimates.append(_estimate_result(step, variant))
    if not estimates:
        return Mistake(step, "the earlier mistakes leave no real result")

    for k, vector in enumerate(_split_vectors(step, answer)):
        mismatches = [
            _find_first_difference(step, vector, expected[k], allowances[k])
            for expected, allowances in estimates
        ]
        if all(mismatches) and mismatches[0]:
            index, expected_value = mismatches[0]
            row, column = (index, k) if step == "scores" else (k, index)
            written = float(vector[index].value)
            return Mistake(step, None, row + 1, column + 1, written, float(expected_value))
    return None


def _estimate_result(step: str, calculation: HandCalculation) -> tuple[ExactRows, ExactRows]:
    """Return the step's vectors, and how far the roundings together can move each entry."""
    expected = _split_vectors(step, calculation.compute_step(step))
    float_error = FLOAT_TOLERANCE * max(map(abs, chain.from_iterable(expected)))
    allowances = [[float_error] * len(vector) for vector in expected]
    roundings = calculation.roundings
    changes = [{key: rounded} for key, values in roundings.items() for rounded in values]
    changes.append({key: values[0] for key, values in roundings.items() if len(values) == 1})
    for change in changes:
        with suppress(ArithmeticError):
            moved = replace(calculation, given={**calculation.given, **change}).compute_step(step)
            for k, vector in enumerate(_split_vectors(step, moved)):
                aligned = _align_sign(step, vector, expected[k])
                terms = zip(allowances[k], aligned, expected[k])
                allowances[k] = [total + abs(x - y) for total, x, y in terms]
    return expected, allowances


def _find_first_difference(
    step: str, vector: list[WrittenNumber], expected: list[Fraction], allowances: list[Fraction]
) -> tuple[int, Fraction] | None:
    aligned = _align_sign(step, expected, [x.value for x in vector])
    for index, (x, y, allowance) in enumerate(zip(vector, aligned, allowances)):
        if abs(x.value - y) > x.tolerance + allowance:
            return index, y
    return None


def _split_vectors[T](step: str, rows: list[list[T]]) -> list[list[T]]:
    """Return the parts of a result that each have one sign: the scores' columns, or the rows."""
    return transpose_matrix(rows) if step == "scores" else rows


def _align_sign(step: str, vector: list[Fraction], target: list[Fraction]) -> list[Fraction]:
    is_opposed = sum(x * y for x, y in zip(vector, target)) < 0
    return [-x for x in vector] if is_opposed and step in SIGN_FREE_STEPS else vector


def find_cause(step: str, answer: Answer, calculation: HandCalculation) -> str | None:
    """Return the usual mistake that would explain a wrong answer, if there is one."""
    for cause, repaired in _generate_repairs(step, answer, calculation):
        if not find_mismatch(step, repaired, calculation):
            return cause
    given = {**calculation.given, "mean": [[Fraction(0)] * len(calculation.rows[0])]}
    roundings = {key: values for key, values in calculation.roundings.items() if key != "mean"}
    if step == "scores":  # The vectors are still those of the centered data.
        given["covariance"] = calculation.compute_step("covariance")
    elif step == "mean" or roundings:  # It would have shown in an earlier step.
        return None
    uncentered = replace(calculation, given=given, roundings=roundings)
    return None if find_mismatch(step, answer, uncentered) else "the data were not centered"


def _generate_repairs(
    step: str, answer: Answer, calculation: HandCalculation
) -> Iterator[tuple[str, Answer]]:
    """Yield each usual mistake, with the answer as it would be without that mistake."""
    n, ddof = len(calculation.rows), calculation.ddof
    conventions = list_divisor_conventions(n, ddof, False) if step == "covariance" else []
    if step == "eigenvalues":
        trace = sum(row[j] for j, row in enumerate(calculation.compute_step("covariance")))
        conventions = list_variance_conventions(n, ddof, False, trace or Fraction(1))
        yield "they are not largest first", [sorted(answer[0], key=lambda x: -x.value)]
    for convention in conventions:
        restored = [[x.apply_function(convention.restore) for x in row] for row in answer]
        yield convention.cause.removesuffix(" (see ddof)"), restored
    if step == "eigenvectors":
        yield "the vectors are written as columns, not as rows", transpose_matrix(answer)
        yield "the vectors do not have length 1", list(map(_normalize_vector, answer))
        for order in permutations(answer):
            yield "the vectors are not in the order of the eigenvalues", list(order)


def _normalize_vector(vector: list[WrittenNumber]) -> list[WrittenNumber]:
    """Return the vector over its length. Dividing by a rounded length doubles each tolerance."""
    length = Fraction(hypot(*[x.value for x in vector]) or 1)
    tolerance = 2 * max(x.tolerance for x in vector) / length
    return [WrittenNumber(x.value / length, tolerance) for x in vector]
