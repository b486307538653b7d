"""The observer that a solver calls, through its `watch` argument, after each of its steps."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import atan2, degrees, hypot, ldexp

from ..core.types import Matrix, Real, Vector
from ..reporting.document import Document
from ..rotation.varimax import compute_criterion
from .formulas import add_formula, add_matrix, format_equation

type RowFactory = Callable[[], list[object]]

MAX_STEPS_SHOWN = 30


class StepRecorder:
    """Writes a solver's steps into a document. The step `name` is handled by `record_name`.

    Repeated steps are collected for `add_step_table`: the first ones, and the last.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        self.exponent = 0
        self.singular_values: Vector = []
        self.step_count = 0
        self.rows: list[list[object]] = []
        self.make_last_row: RowFactory = list

    def __call__(self, name: str, *values: object) -> None:
        getattr(self, f"record_{name}")(*values)

    def add_step_table(self, header: list[str]) -> None:
        """Add the collected steps to the document."""
        rows = self.rows[:]
        if self.step_count > MAX_STEPS_SHOWN:
            rows[-1:] = [["..."] * len(header), [self.step_count, *self.make_last_row()]]
        if rows:
            self.document.add_table(header, rows)
        else:
            self.document.add_paragraph("No step is needed.")

    def record_scale(self, exponent: int) -> None:
        """The solver works on its input times 2^-exponent."""
        self.exponent = exponent

    def record_polynomial(self, coefficients: list[Fraction]) -> None:
        """The characteristic polynomial has been computed."""
        add_formula(self.document, f"det(λI - Σ) {format_equation(coefficients)}")

    def record_rotation(self, p: int, q: int, c: float, s: float, a: Matrix) -> None:
        """Jacobi's method has made a[p][q] zero, by the rotation with cosine c and sine s."""
        cells = [f"({p + 1}, {q + 1})", degrees(atan2(s, c))]
        self._add_step(lambda: [*cells, self._unscale_value(compute_off_diagonal_norm(a))])

    def record_bidiagonal(self, d: Vector, e: Vector) -> None:
        """The reflections have left the diagonal d and the superdiagonal e."""
        b = [[0.0] * len(d) for _ in d]
        for i, row in enumerate(b):
            row[i] = self._unscale_value(d[i])
            if i + 1 < len(d):
                row[i + 1] = self._unscale_value(e[i])
        add_matrix(self.document, "B", b)

    def record_sweep(self, low: int, high: int, shift: float | None, d: Vector, e: Vector) -> None:
        """A QR sweep has passed over the rows `low` to `high`."""
        cells: list[object] = [f"{low + 1} to {high + 1}"]
        cells.append("none" if shift is None else self._unscale_value(shift))
        cells += [self._unscale_value(abs(x)) for x in (d[high], e[high - 1], hypot(*e))]
        self._add_step(lambda: cells)

    def record_zero(self, k: int, d: Vector, e: Vector) -> None:
        """Row k had a zero on the diagonal, and has been cleared without a sweep."""
        self.record_sweep(k, k + 1, None, d, e)

    def record_singular_values(self, singular_values: Vector) -> None:
        """The SVD is complete."""
        self.singular_values = singular_values

    def record_start(self, factors: Matrix, exponent: int) -> None:
        """Varimax begins. The true criterion is 2^exponent times that of these factors."""
        self.exponent = exponent
        criterion = self._unscale_value(compute_criterion(factors))
        self.document.add_paragraph(f"At the start the criterion is {criterion:.7g}.")

    def record_turn(self, i: int, j: int, angle: float, factors: Matrix) -> None:
        """Varimax has rotated the factors i and j."""
        cells = [f"({i + 1}, {j + 1})", degrees(angle)]
        self._add_step(lambda: [*cells, self._unscale_value(compute_criterion(factors))])

    def _add_step(self, make_row: RowFactory) -> None:
        """Count a step. A row can cost more than its step, so it is made only if it is shown."""
        self.step_count += 1
        self.make_last_row = make_row
        if self.step_count <= MAX_STEPS_SHOWN:
            self.rows.append([self.step_count, *make_row()])

    def _unscale_value(self, value: float) -> float:
        return ldexp(value, self.exponent)


def compute_off_diagonal_norm(a: Sequence[Sequence[Real]]) -> float:
    """Return the Frobenius norm of the entries off the diagonal."""
    return hypot(*[x for i, row in enumerate(a) for j, x in enumerate(row) if i != j])
