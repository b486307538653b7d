"""The sections of a worked solution that depend on the solver.

A solver calls its `watch` argument after each step. A recorder, passed as that, writes the step.
"""

from collections.abc import Callable
from fractions import Fraction
from math import atan2, degrees, hypot, ldexp

from .. import textbook
from ..core.types import Matrix, Vector
from ..exact.berkowitz import compute_integer_charpoly
from ..linalg import jacobi
from ..linalg.elimination import find_null_vector
from ..linalg.golub_kahan import solve_by_golub_kahan
from ..linalg.vectors import make_identity, multiply_matrices, transpose_matrix
from ..reporting.formatting import format_count
from ..textbook import Rows
from .notation import MAX_SHOWN, format_equation
from .worksheet import Worksheet, format_number, round_to_floats

type Solution = tuple[Vector, Matrix]  # The eigenvalues of Σ, largest first, and their vectors.

MAX_STEPS_SHOWN = 30
FULL_STEP_COUNT = 3  # The first rotations are written out. That is one sweep over three variables.
MAX_SYSTEMS_SHOWN = 4


class StepRecorder:
    """Writes a solver's steps into a worksheet. The step `name` is handled by `record_name`.

    Repeated steps are collected for `add_step_table`: the first ones, and the last.
    """

    def __init__(self, sheet: Worksheet) -> None:
        self.sheet = sheet
        self.exponent = 0
        self.step_count = 0
        self.rows: list[list[object]] = []
        self.make_last_row: Callable[[], list[object]] = list

    def __call__(self, name: str, *values: object) -> None:
        getattr(self, f"record_{name}")(*values)

    def add_step_table(self, header: list[str]) -> None:
        """Add the collected steps to the worksheet."""
        rows = self.rows[:]
        if self.step_count > MAX_STEPS_SHOWN:
            rows[-1:] = [["..."] * len(header), [self.step_count, *self.make_last_row()]]
        if rows:
            self.sheet.add_table(header, rows)
        else:
            self.sheet.add_paragraph("No step is needed.")

    def record_scale(self, exponent: int) -> None:
        """The solver works on its input times 2^-exponent."""
        self.exponent = exponent

    def _add_step(self, make_row: Callable[[], list[object]]) -> None:
        """Count a step. A row can cost more than its step, so it is made only if it is shown."""
        self.step_count += 1
        self.make_last_row = make_row
        if self.step_count <= MAX_STEPS_SHOWN:
            self.rows.append([self.step_count, *make_row()])

    def _unscale_value(self, value: float) -> float:
        return ldexp(value, self.exponent)


def explain_charpoly(sheet: Worksheet, covariance: Rows) -> Solution:
    """Work through the characteristic equation and the homogeneous systems."""
    title = "The characteristic equation"
    sheet.start_step(title, textbook.solve_by_charpoly, compute_integer_charpoly)
    sheet.add_paragraph(
        "Σ v = λ v has a solution v ≠ 0 only where the determinant of λI - Σ is zero."
    )

    def record_polynomial(_: str, coefficients: list[Fraction]) -> None:
        sheet.add_formula(f"det(λI - Σ) {format_equation(coefficients)}")

    values, vectors = textbook.solve_by_charpoly(covariance, watch=record_polynomial)
    sheet.add_paragraph("Its roots are the variances of the components, largest first.")
    roots = "; ".join(f"λ{k} = {value:.9g}" for k, value in enumerate(values[:MAX_SHOWN], 1))
    sheet.add_formula(roots + "; ..." if len(values) > MAX_SHOWN else roots)

    sheet.start_step("The eigenvectors", find_null_vector)
    sheet.add_paragraph(
        "For each root, solve (Σ - λI) v = 0. One equation is redundant, which leaves the length "
        "of v free: make it 1, with the largest entry positive."
    )
    for k, (value, vector) in enumerate(zip(values[:MAX_SYSTEMS_SHOWN], vectors), 1):
        system = [list(row) for row in covariance]
        for i, row in enumerate(system):
            row[i] -= value
        sheet.add_matrix(f"Σ - λ{k} I", system)
        sheet.add_matrix(f"v{k}", [vector])
    if len(values) > MAX_SYSTEMS_SHOWN:
        remaining_roots = format_count(len(values) - MAX_SYSTEMS_SHOWN, "root")
        sheet.add_paragraph(f"The same applies to the other {remaining_roots}.")
    return values, vectors


def explain_jacobi(sheet: Worksheet, covariance: Rows) -> Solution:
    """Work through Jacobi's rotations."""
    sheet.start_step("Jacobi rotations", textbook.solve_by_jacobi, jacobi.solve_by_jacobi)
    initial_norm = format_number(compute_off_diagonal_norm(covariance))
    sheet.add_paragraph(
        "Start from A0 = Σ. Each rotation R makes one off-diagonal pair zero, and moves its weight "
        f"to the diagonal. At the start the off-diagonal norm is {initial_norm}."
    )
    recorder = JacobiRecorder(sheet, round_to_floats(covariance))
    values, vectors = textbook.solve_by_jacobi(covariance, watch=recorder)
    recorder.add_step_table(["rotation", "pair", "angle (degrees)", "off-diagonal norm"])
    sheet.add_paragraph(
        "The eigenvalues are left on the diagonal, and the rows of the product ... R2 R1 are the "
        "eigenvectors. Sort them, largest λ first, and make each one's largest entry positive."
    )
    sheet.add_matrix("λ", [values])
    return values, vectors


class JacobiRecorder(StepRecorder):
    """Writes Jacobi's rotations of `matrix`."""

    def __init__(self, sheet: Worksheet, matrix: Matrix) -> None:
        super().__init__(sheet)
        self.matrix = matrix  # After the last rotation that was written out.

    def record_rotation(self, p: int, q: int, c: float, s: float, a: Matrix) -> None:
        """a[p][q] has been made zero, by the rotation with cosine c and sine s."""
        angle = degrees(atan2(s, c))
        cells = [f"({p + 1}, {q + 1})", angle]
        self._add_step(lambda: [*cells, self._unscale_value(compute_off_diagonal_norm(a))])
        if self.step_count > FULL_STEP_COUNT:
            return
        number, sheet = self.step_count, self.sheet
        sheet.add_paragraph(
            f"Rotation {number}: in rows and columns {p + 1} and {q + 1} of A{number - 1}, "
            "a and d are on the diagonal, and b is to become 0."
        )
        entries = {"a": self.matrix[p][p], "b": self.matrix[p][q], "d": self.matrix[q][q]}
        sheet.add_values(entries)
        if entries["a"] == entries["d"]:
            sheet.add_paragraph("Since a = d, the arctangent is 90°, with the sign of b.")
        sheet.add_formula(f"θ = ½ atan(2 b / (a - d)) = {format_number(angle)}°")
        rotation = make_identity(len(a))
        rotation[p][p] = rotation[q][q] = c
        rotation[p][q], rotation[q][p] = s, -s
        sheet.add_paragraph(f"R{number} has cos θ and sin θ in those rows and columns.")
        sheet.add_matrix(f"R{number}", rotation)
        self.matrix = [list(map(self._unscale_value, row)) for row in a]
        sheet.add_matrix(f"A{number} = R{number} A{number - 1} R{number}ᵀ", self.matrix)


def explain_svd(sheet: Worksheet, z: Rows, divisor: int) -> Solution:
    """Work through the bidiagonal form, the QR sweeps and the factors of Z = U S Vᵀ."""
    sheet.start_step("The bidiagonal form and QR sweeps", solve_by_golub_kahan)
    sheet.add_paragraph(
        "Reflections from the left and right reduce the data to a bidiagonal B with the same "
        "singular values."
    )
    recorder = SVDRecorder(sheet)
    values, vectors = textbook.solve_by_svd(z, divisor, watch=recorder)
    sheet.add_paragraph(
        "Each sweep shrinks the last superdiagonal entry of its block, until a singular value "
        "splits off."
    )
    recorder.add_step_table(
        ["sweep", "rows", "shift", "last diagonal", "last superdiagonal", "superdiagonal norm"]
    )
    sheet.start_step("The singular value decomposition", textbook.solve_by_svd)
    add_svd_factors(sheet, "Z", "S", recorder.factors)
    sheet.add_paragraph(
        "The columns of V are the components. Their variances are the squared singular values "
        f"over {divisor}."
    )
    sheet.add_matrix("λ", [values])
    return values, vectors


class SVDRecorder(StepRecorder):
    """Writes the steps of the Golub-Kahan SVD, and keeps its `factors` (u, s, vt)."""

    factors: tuple[Matrix, Vector, Matrix]

    def record_bidiagonal(self, d: Vector, e: Vector) -> None:
        """The reflections have left the diagonal d and the superdiagonal e."""
        b = _make_diagonal(list(map(self._unscale_value, d)))
        for i in range(len(d) - 1):
            b[i][i + 1] = self._unscale_value(e[i])
        self.sheet.add_matrix("B", b)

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


def add_svd_factors(
    sheet: Worksheet, name: str, diagonal_name: str, factors: tuple[Matrix, Vector, Matrix]
) -> None:
    """Show the factors (u, s, vt) of the matrix `name`, and their product."""
    u, singular_values, vt = factors
    diagonal = _make_diagonal(singular_values)
    sheet.add_formula(f"{name} = U {diagonal_name} Vᵀ")
    sheet.add_paragraph(
        f"U and V have orthonormal columns, and {diagonal_name} has the singular values σ."
    )
    sheet.add_matrix("U", u)
    sheet.add_matrix(diagonal_name, diagonal)
    sheet.add_matrix("V", transpose_matrix(vt))
    sheet.add_paragraph(f"Their product gives {name} again.")
    product = multiply_matrices(u, multiply_matrices(diagonal, vt))
    sheet.add_column_product(f"U {diagonal_name} Vᵀ", product)


def compute_off_diagonal_norm(a: Rows) -> float:
    """Return the Frobenius norm of the entries off the diagonal."""
    return hypot(*[x for i, row in enumerate(a) for j, x in enumerate(row) if i != j])


def _make_diagonal(values: Vector) -> Matrix:
    return [[value * x for x in row] for value, row in zip(values, make_identity(len(values)))]
