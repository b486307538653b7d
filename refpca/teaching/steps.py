"""The sections of a worked solution that depend on the solver, and the one on Varimax."""

from math import isclose
from typing import NamedTuple

from .. import textbook
from ..core.types import Matrix, Vector
from ..exact.berkowitz import compute_integer_charpoly
from ..linalg import jacobi
from ..linalg.elimination import find_null_vector
from ..linalg.givens import rotate_vectors
from ..linalg.golub_kahan import solve_by_golub_kahan
from ..linalg.vectors import multiply_matrices, transpose_matrix
from ..reporting.document import Document
from ..reporting.formatting import format_count
from ..rotation.result import RotationResult
from ..rotation.varimax import compute_best_angle, varimax
from ..textbook import Rows
from .formulas import (
    MAX_SHOWN,
    add_column_product,
    add_formula,
    add_matrix,
    add_product,
    format_number,
    round_to_floats,
    start_step,
)
from .recorder import (
    CharpolyRecorder,
    JacobiRecorder,
    SVDRecorder,
    VarimaxRecorder,
    compute_off_diagonal_norm,
)

MAX_SYSTEMS_SHOWN = 4


class Solution(NamedTuple):
    """The eigenvalues of Σ, largest first, and their vectors."""

    variances: Vector
    components: Matrix


def explain_charpoly(document: Document, covariance: Rows) -> Solution:
    """Work through the characteristic equation and the homogeneous systems."""
    start_step(
        document,
        "The characteristic equation",
        textbook.solve_by_charpoly,
        compute_integer_charpoly,
    )
    document.add_paragraph(
        "Σ v = λ v has a solution v ≠ 0 only where the determinant of λI - Σ is zero."
    )
    values, vectors = textbook.solve_by_charpoly(covariance, watch=CharpolyRecorder(document))
    document.add_paragraph("Its roots are the variances of the components, largest first.")
    roots = "; ".join(f"λ{k} = {value:.9g}" for k, value in enumerate(values[:MAX_SHOWN], 1))
    add_formula(document, roots + "; ..." if len(values) > MAX_SHOWN else roots)

    start_step(document, "The eigenvectors", find_null_vector)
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
    return Solution(values, vectors)


def explain_jacobi(document: Document, covariance: Rows) -> Solution:
    """Work through Jacobi's rotations."""
    start_step(document, "Jacobi rotations", textbook.solve_by_jacobi, jacobi.solve_by_jacobi)
    initial_norm = format_number(compute_off_diagonal_norm(covariance))
    document.add_paragraph(
        "Start from A0 = Σ. Each rotation R makes one off-diagonal pair zero, and moves its weight "
        f"to the diagonal. At the start the off-diagonal norm is {initial_norm}."
    )
    recorder = JacobiRecorder(document, round_to_floats(covariance))
    values, vectors = textbook.solve_by_jacobi(covariance, watch=recorder)
    recorder.add_step_table(["rotation", "pair", "angle (degrees)", "off-diagonal norm"])
    document.add_paragraph(
        "The eigenvalues are left on the diagonal, and the rows of the product ... R2 R1 are the "
        "eigenvectors. Sort them, largest λ first, and make each one's largest entry positive."
    )
    add_matrix(document, "λ", [values])
    return Solution(values, vectors)


def explain_svd(document: Document, z: Rows, divisor: int) -> Solution:
    """Work through the bidiagonal form, the QR sweeps and the factors of Z = U S Vᵀ."""
    start_step(document, "The bidiagonal form and QR sweeps", solve_by_golub_kahan)
    document.add_paragraph(
        "Reflections from the left and right reduce the data to a bidiagonal B with the same "
        "singular values."
    )
    recorder = SVDRecorder(document)
    values, vectors = textbook.solve_by_svd(z, divisor, watch=recorder)
    document.add_paragraph(
        "Each sweep shrinks the last superdiagonal entry of its block, until a singular value "
        "splits off."
    )
    recorder.add_step_table(
        ["sweep", "rows", "shift", "last diagonal", "last superdiagonal", "superdiagonal norm"]
    )
    start_step(document, "The singular value decomposition", textbook.solve_by_svd)
    add_svd_factors(document, "Z", "S", recorder.factors)
    document.add_paragraph(
        "The columns of V are the components. Their variances are the squared singular values "
        f"over {divisor}."
    )
    add_matrix(document, "λ", [values])
    return Solution(values, vectors)


def add_svd_factors(
    document: Document, name: str, diagonal_name: str, factors: tuple[Matrix, Vector, Matrix]
) -> None:
    """Show the factors (u, s, vt) of the matrix `name`, and their product."""
    u, singular_values, vt = factors
    diagonal = [[0.0] * len(vt) for _ in vt]
    for i, value in enumerate(singular_values):
        diagonal[i][i] = value
    add_formula(document, f"{name} = U {diagonal_name} Vᵀ")
    document.add_paragraph(
        f"U and V have orthonormal columns, and {diagonal_name} has the singular values σ."
    )
    add_matrix(document, "U", u)
    add_matrix(document, diagonal_name, diagonal)
    add_matrix(document, "V", transpose_matrix(vt))
    document.add_paragraph(f"Their product gives {name} again.")
    product = multiply_matrices(u, multiply_matrices(diagonal, vt))
    add_column_product(document, f"U {diagonal_name} Vᵀ", product)


def explain_varimax(
    document: Document, factors: Matrix, normalize: bool, title: str = "Varimax"
) -> RotationResult:
    """Work through Varimax's rotations, up to their product R."""
    start_step(document, title, compute_best_angle, rotate_vectors)
    document.add_paragraph(
        "The criterion is the variance of a row's squared entries, summed over the rows. Each step "
        f"rotates two rows s and t, of N = {len(factors[0])} entries, by the angle that raises it "
        "most. Products of rows are taken entry by entry, and ∑ adds up the entries."
    )
    recorder = VarimaxRecorder(document)
    first_start = varimax(factors, normalize, restarts=0, watch=recorder)
    recorder.add_step_table(["step", "pair", "angle (degrees)", "criterion"])
    result = varimax(factors, normalize)
    if isclose(result.criterion, first_start.criterion, rel_tol=1e-7, abs_tol=1e-15):
        result = first_start  # Another start may reach it with other signs, or in another order.
        document.add_paragraph("R is the product of the rotations.")
    else:
        document.add_paragraph(
            f"That is a local maximum. Another start reaches {result.criterion:.7g}, with this R."
        )
    add_product(document, "R", result.rotation)
    return result
