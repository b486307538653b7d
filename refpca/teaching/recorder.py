"""The observers that the solvers call, through their `watch` argument, after each step."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import atan2, degrees, hypot, ldexp

from ..core.types import Matrix, Real, Vector
from ..linalg.vectors import make_identity
from ..reporting.document import Document
from ..rotation.varimax import compute_best_angle, compute_criterion
from .formulas import add_formula, add_matrix, add_product, format_equation, format_number

type RowFactory = Callable[[], list[object]]

MAX_STEPS_SHOWN = 30
FULL_STEP_COUNT = 3  # The first rotations are written out. That is one sweep over three variables.


class StepRecorder:
    """Writes a solver's steps into a document. The step `name` is handled by `record_name`.

    Repeated steps are collected for `add_step_table`: the first ones, and the last.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        self.exponent = 0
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

    def _add_step(self, make_row: RowFactory) -> None:
        """Count a step. A row can cost more than its step, so it is made only if it is shown."""
        self.step_count += 1
        self.make_last_row = make_row
        if self.step_count <= MAX_STEPS_SHOWN:
            self.rows.append([self.step_count, *make_row()])

    def _unscale_value(self, value: float) -> float:
        return ldexp(value, self.exponent)


class CharpolyRecorder(StepRecorder):
    """Writes the characteristic equation."""

    def record_polynomial(self, coefficients: list[Fraction]) -> None:
        """The characteristic polynomial has been computed."""
        add_formula(self.document, f"det(λI - Σ) {format_equation(coefficients)}")


class JacobiRecorder(StepRecorder):
    """Writes Jacobi's rotations of `matrix`."""

    def __init__(self, document: Document, matrix: Matrix) -> None:
        super().__init__(document)
        self.matrix = matrix  # After the last rotation that was written out.

    def record_rotation(self, p: int, q: int, c: float, s: float, a: Matrix) -> None:
        """a[p][q] has been made zero, by the rotation with cosine c and sine s."""
        angle = degrees(atan2(s, c))
        cells = [f"({p + 1}, {q + 1})", angle]
        self._add_step(lambda: [*cells, self._unscale_value(compute_off_diagonal_norm(a))])
        if self.step_count > FULL_STEP_COUNT:
            return
        number, document = self.step_count, self.document
        self._add_angle(p, q, angle)
        rotation = make_identity(len(a))
        rotation[p][p] = rotation[q][q] = c
        rotation[p][q], rotation[q][p] = s, -s
        document.add_paragraph(f"R{number} has cos θ and sin θ in those rows and columns.")
        add_matrix(document, f"R{number}", rotation)
        self.matrix = [list(map(self._unscale_value, row)) for row in a]
        add_matrix(document, f"A{number} = R{number} A{number - 1} R{number}ᵀ", self.matrix)

    def _add_angle(self, p: int, q: int, angle: float) -> None:
        a, b, d = self.matrix[p][p], self.matrix[p][q], self.matrix[q][q]
        self.document.add_paragraph(
            f"Rotation {self.step_count}: in rows and columns {p + 1} and {q + 1} of "
            f"A{self.step_count - 1}, a and d are on the diagonal, and b is to become 0."
        )
        _add_values(self.document, {"a": a, "b": b, "d": d})
        if a == d:
            self.document.add_paragraph("Since a = d, the arctangent is 90°, with the sign of b.")
        add_formula(self.document, f"θ = ½ atan(2 b / (a - d)) = {format_number(angle)}°")


class SVDRecorder(StepRecorder):
    """Writes the steps of the Golub-Kahan SVD, and keeps its `factors` (u, s, vt)."""

    factors: tuple[Matrix, Vector, Matrix]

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

    def record_factors(self, u: Matrix, singular_values: Vector, vt: Matrix) -> None:
        """The SVD is complete."""
        self.factors = u, singular_values, vt


class VarimaxRecorder(StepRecorder):
    """Writes Varimax's rotations, with the sums of Menke's slide 55."""

    factors: Matrix  # After the last rotation that was written out.

    def record_start(self, factors: Matrix, exponent: int) -> None:
        """Varimax begins. The true criterion is 2^exponent times that of these factors."""
        self.exponent = exponent
        self.factors = self._unscale_factors(factors)
        criterion = self._unscale_value(compute_criterion(factors))
        self.document.add_paragraph(f"At the start the criterion is {criterion:.7g}.")

    def record_turn(self, i: int, j: int, angle: float, factors: Matrix) -> None:
        """The factors i and j have been rotated."""
        cells = [f"({i + 1}, {j + 1})", degrees(angle)]
        self._add_step(lambda: [*cells, self._unscale_value(compute_criterion(factors))])
        if self.step_count > FULL_STEP_COUNT:
            return
        document = self.document
        document.add_paragraph(f"Step {self.step_count} rotates the rows {i + 1} and {j + 1}.")
        add_product(document, "s", [self.factors[i]])
        add_product(document, "t", [self.factors[j]])
        compute_best_angle(self.factors[i], self.factors[j], watch=self)
        add_formula(document, f"θ = ¼ atan2(y, x) = {format_number(degrees(angle))}°")
        self.factors = self._unscale_factors(factors)
        add_product(document, "s' = s cos θ + t sin θ", [self.factors[i]])
        add_product(document, "t' = t cos θ - s sin θ", [self.factors[j]])

    def record_sums(self, u: Vector, v: Vector, sums: Vector, y: float, x: float) -> None:
        """The angle's terms are known. `sums` has those of u, v, u v and u² - v²."""
        add_product(self.document, "u = s² - t²", [u])
        add_product(self.document, "v = 2 s t", [v])
        _add_values(self.document, dict(zip(["∑ u", "∑ v"], sums[:2])))
        _add_values(self.document, dict(zip(["∑ u v", "∑ (u² - v²)"], sums[2:])))
        _add_values(self.document, {"y = 2 (N ∑ u v - ∑ u ∑ v)": y})
        _add_values(self.document, {"x = N ∑ (u² - v²) - ((∑ u)² - (∑ v)²)": x})

    def _unscale_factors(self, factors: Matrix) -> Matrix:
        return [[ldexp(x, self.exponent // 4) for x in row] for row in factors]  # Of degree 4.


def _add_values(document: Document, values: dict[str, float]) -> None:
    add_formula(document, "; ".join(f"{name} = {format_number(x)}" for name, x in values.items()))


def compute_off_diagonal_norm(a: Sequence[Sequence[Real]]) -> float:
    """Return the Frobenius norm of the entries off the diagonal."""
    return hypot(*[x for i, row in enumerate(a) for j, x in enumerate(row) if i != j])
