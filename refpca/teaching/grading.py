"""Marking an answer sheet as a teacher would.

A step is *correct* if it matches the true result, within its own rounding and the effect of the
rounding in earlier steps. If not, it *follows* if it matches, in the same way, the calculation
that goes on from the earlier mistakes. Otherwise it is *wrong*.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain

from ..core.conversion import convert_table
from ..core.errors import DataError
from ..core.limits import check_size_limit
from ..core.parameters import validate_integer
from ..core.types import TableLike
from ..reporting.document import Document, Summarized
from .answer_sheet import Answer, parse_answer_sheet
from .exercises import QUESTIONS
from .explain import convert_to_decimals
from .hand_calculation import ExactRows, HandCalculation
from .mistakes import Mistake, find_cause, find_mismatch

MAX_VARIABLES = 4
MAX_ROWS = 100
MARK_TEXTS = {"follows": "follows from an earlier mistake"}


@dataclass(frozen=True, repr=False)
class Grade(Summarized):
    """The mark of each step on a sheet ("correct", "wrong", "follows" or "blank"), in order."""

    steps: dict[str, str]
    mistakes: list[Mistake]

    @property
    def ok(self) -> bool:
        """Whether every step on the sheet is correct."""
        return set(self.steps.values()) == {"correct"}

    def summary(self) -> Document:
        """Return the marks and the mistakes."""
        document = Document()
        for step in QUESTIONS:
            mark = self.steps.get(step, "not on the sheet")
            document.add_paragraph(f"{step}: {MARK_TEXTS.get(mark, mark)}")
        for index, mistake in enumerate(self.mistakes):
            document.add_paragraph(f"{'Further' if index else 'First'} mistake: {mistake}")
        return document


def grade_answers(rows: TableLike, sheet: str, ddof: int = 1) -> Grade:
    """Mark the text of a TOML answer sheet for the PCA of n x p rows, with the divisor n - ddof.

    Raises:
        ValueError: if the table or the sheet is invalid, or the eigenvectors are not unique.
    """
    return grade_parsed_answers(rows, parse_answer_sheet(sheet), ddof)


def grade_parsed_answers(rows: TableLike, answers: dict[str, Answer], ddof: int) -> Grade:
    """Like `grade_answers`, for the result of `parse_answer_sheet`."""
    table = convert_table(rows, check_shape=_check_shape)
    validate_integer("the number of variables", table.shape[1], 2)
    ddof = validate_integer("ddof", ddof, 0, table.shape[0] - 1)
    truth = HandCalculation(convert_to_decimals(table), ddof)
    if answers.get("eigenvectors") or answers.get("scores"):
        _check_distinct_eigenvalues(truth)

    grader = _Grader(truth, answers)
    marks = {step: grader.mark_step(step, answers.get(step)) for step in QUESTIONS}
    return Grade({step: marks[step] for step in answers}, grader.mistakes)


def _check_shape(row_count: int, column_count: int) -> None:
    check_size_limit(column_count, "the number of variables to grade", MAX_VARIABLES, "use check")
    check_size_limit(row_count, "the number of samples to grade", MAX_ROWS, "use check")


def _check_distinct_eigenvalues(truth: HandCalculation) -> None:
    [values] = truth.compute_step("eigenvalues")
    if len(set(values)) < len(values):
        reason = "an eigenvalue repeats, so the eigenvectors are not unique"
        raise DataError("", f"{reason}: grade the earlier steps alone, or use check")


class _Grader:
    """Marks the steps in order. The `carried` calculation goes on from the student's mistakes."""

    def __init__(self, truth: HandCalculation, answers: dict[str, Answer]) -> None:
        self.truth = truth
        self.carried = HandCalculation(truth.rows, truth.ddof)
        self.mistakes: list[Mistake] = []
        numbers = chain.from_iterable(chain.from_iterable(answers.values()))
        self.finest_unit = min((2 * x.tolerance for x in numbers if x.tolerance), default=1)

    def mark_step(self, step: str, answer: Answer | None) -> str:
        """Return the step's mark."""
        truth, carried = self.truth, self.carried
        expected = truth.compute_step(step)
        if not answer:
            if (unit := self.finest_unit) < 1:  # The student may have rounded it on another page.
                rounded = [[round(x / unit) * Fraction(unit) for x in row] for row in expected]
                truth.roundings[step] = [rounded]
            return "blank"
        if list(map(len, answer)) != list(map(len, expected)):
            shape = f"{len(expected)} rows of " if len(expected) > 1 else ""
            self.mistakes.append(Mistake(step, f"expected {shape}{len(expected[0])} numbers"))
            return "wrong"

        written = [[x.value for x in row] for row in answer]
        if not find_mismatch(step, answer, truth):
            truth.roundings[step] = carried.roundings[step] = [written]
            if self.mistakes:  # It need not be a rounding of what follows from them.
                self._carry_result(step, answer, written)
            return "correct"
        mistake = find_mismatch(step, answer, carried)
        if not mistake:
            carried.roundings[step] = [written]
            return "follows"
        cause = mistake.cause or find_cause(step, answer, carried)
        self.mistakes.append(replace(mistake, cause=cause))
        self._carry_result(step, answer, written)
        return "wrong"

    def _carry_result(self, step: str, answer: Answer, written: ExactRows) -> None:
        """Go on from the written values. More digits may have been kept, so perturb each entry."""
        self.carried.given[step] = written
        self.carried.roundings[step] = []
        for i, row in enumerate(answer):
            for j, number in enumerate(row):
                perturbed = [values[:] for values in written]
                perturbed[i][j] += number.tolerance
                self.carried.roundings[step].append(perturbed)
