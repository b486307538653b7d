"""The sections of a worked solution that depend on the solver, and the one on Varimax."""

from math import isclose

from .. import textbook
from ..core.types import Matrix, Vector
from ..reporting.document import Document
from ..reporting.formatting import format_count
from ..rotation.varimax import varimax
from ..textbook import Rows
from .formulas import MAX_SHOWN, add_formula, add_matrix, format_number
from .recorder import StepRecorder, compute_off_diagonal_norm

type Solution = tuple[Vector, Matrix]  # The eigenvalues of Σ, largest first, and their vectors.

MAX_SYSTEMS_SHOWN = 4


def explain_charpoly(document: Document, covariance: Rows) -> Solution:
    """Work through the characteristic equation and the homogeneous systems."""
    document.add_heading("The characteristic equation")
    document.add_paragraph(
        "Σ v = λ v has a solution v ≠ 0 only where the determinant of λI - Σ is zero."
    )
    values, vectors = textbook.solve_by_charpoly(covariance, watch=StepRecorder(document))
    document.add_paragraph("Its roots are the variances of the components, largest first.")
    roots = ",  ".join(f"λ{k} = {value:.9g}" for k, value in enumerate(values[:MAX_SHOWN], 1))
    add_formula(document, roots + ", ..." if len(values) > MAX_SHOWN else roots)

    document.add_heading("The eigenvectors")
    document.add_paragraph(
        "For each root, solve (Σ - λI) v = 0. One equation is redundant, which leaves the length "
        "of v free: make it 1, with the largest entry positive."
    )
    for k, (value, vector) in enumerate(zip(values[:MAX_SYSTEMS_SHOWN], vectors), 1):
        system = [list(row) for row in covariance]
        for i, row in enumerate(system):
            row[i] -= value
        add_matrix(document, f"Σ - λ{k} I", system)
        add_matrix(document, f"v{k}", [vector])
    if len(values) > MAX_SYSTEMS_SHOWN:
        remaining_roots = format_count(len(values) - MAX_SYSTEMS_SHOWN, "root")
        document.add_paragraph(f"The same applies to the other {remaining_roots}.")
    return values, vectors


def explain_jacobi(document: Document, covariance: Rows) -> Solution:
    """Work through Jacobi's rotations."""
    document.add_heading("Jacobi rotations")
    document.add_paragraph(
        "Each rotation makes one off-diagonal pair of Σ zero, and moves its weight to the diagonal."
    )
    initial_norm = format_number(compute_off_diagonal_norm(covariance))
    document.add_paragraph(f"At the start the off-diagonal norm is {initial_norm}.")
    recorder = StepRecorder(document)
    values, vectors = textbook.solve_by_jacobi(covariance, watch=recorder)
    recorder.add_step_table(["rotation", "pair", "angle (degrees)", "off-diagonal norm"])
    document.add_paragraph(
        "The eigenvalues are left on the diagonal, and the product of the rotations holds the "
        "eigenvectors."
    )
    add_matrix(document, "λ", [values])
    return values, vectors


def explain_svd(document: Document, z: Rows, divisor: int) -> Solution:
    """Work through the bidiagonal form and the QR sweeps of the standardized data."""
    document.add_heading("The bidiagonal form")
    document.add_paragraph(
        "Reflections from the left and right reduce the data to a bidiagonal B with the same "
        "singular values."
    )
    recorder = StepRecorder(document)
    values, vectors = textbook.solve_by_svd(z, divisor, watch=recorder)
    document.add_heading("QR sweeps")
    document.add_paragraph(
        "Each sweep shrinks the last superdiagonal entry of its block, until a singular value "
        "splits off."
    )
    recorder.add_step_table(
        ["sweep", "rows", "shift", "last diagonal", "last superdiagonal", "superdiagonal norm"]
    )
    add_matrix(document, "σ", [recorder.singular_values])
    document.add_paragraph(f"The variances are the squared singular values over {divisor}.")
    add_matrix(document, "λ", [values])
    return values, vectors


def explain_varimax(document: Document, loadings: Matrix) -> None:
    """Work through Varimax's rotations."""
    document.add_heading("Varimax")
    document.add_paragraph(
        "The loadings L are the components times √λ. Each variable is scaled to length 1 while "
        "the angles are chosen (Kaiser)."
    )
    add_matrix(document, "L", loadings)
    document.add_paragraph(
        "The criterion is the variance of the squared loadings. Each step rotates one pair of rows "
        "by the angle that raises it most."
    )
    recorder = StepRecorder(document)
    first_start = varimax(loadings, restarts=0, watch=recorder)
    recorder.add_step_table(["step", "pair", "angle (degrees)", "criterion"])
    result = varimax(loadings)
    if not isclose(result.criterion, first_start.criterion, rel_tol=1e-7, abs_tol=1e-15):
        document.add_paragraph(
            f"That is a local maximum. Another start reaches {result.criterion:.7g}, with this R."
        )
    add_matrix(document, "R", result.rotation)
    add_matrix(document, "R L", result.factors)
