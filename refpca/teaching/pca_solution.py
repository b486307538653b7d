"""The worked solution of a PCA, from a table or from a covariance matrix."""

from fractions import Fraction
from math import lcm
from typing import NamedTuple

from .. import textbook
from ..core.types import Matrix, Real, Vector
from ..exact.rounding import round_sqrt_ratio
from ..linalg.vectors import multiply_matrices, transpose_matrix
from ..reporting.document import Document
from ..reporting.formatting import format_count
from ..textbook import Rows
from .formulas import (
    add_column_product,
    add_matrix,
    add_product,
    describe_variables,
    format_number,
    round_to_floats,
    start_step,
)
from .recorder import compute_off_diagonal_norm
from .steps import Solution, explain_charpoly, explain_jacobi, explain_svd, explain_varimax
from .truncation import explain_error, explain_shares


class PCAOptions(NamedTuple):
    """The validated parameters of `explain`."""

    solver: str
    names: list[str]
    n_components: int | None
    center: bool
    scale: bool
    ddof: int
    varimax: bool


def explain_table_pca(x: Rows, options: PCAOptions) -> Document:
    """Return the worked solution for n x p Fractions."""
    n, p = len(x), len(x[0])
    divisor = n - options.ddof
    document = Document().add_heading("The data")
    variables = describe_variables(p, options.names)
    document.add_paragraph(f"X has {format_count(n, 'sample')} as rows, and {variables}.")
    add_matrix(document, "X", x)

    mean = _explain_mean(document, x, options.center)
    z = centered = textbook.center_rows(x, mean)
    deviations = [1.0] * p
    if options.scale:
        deviations = _explain_deviations(document, centered, divisor)
        z = [[value / s for value, s in zip(row, deviations)] for row in centered]
    add_matrix(document, "Z", z)

    if options.solver == "svd":
        solution = explain_svd(document, z, divisor)
    else:
        covariance = _explain_covariance(document, centered, options)
        solution = _explain_eigenproblem(document, covariance, options.solver)
    g = solution.components[: options.n_components or min(n, p)]
    z = round_to_floats(z)
    scores = _explain_scores(document, z, g)
    if options.solver == "svd":
        _check_scores(document, z, divisor, solution)
    else:
        _check_diagonalization(document, covariance, solution)
    if options.varimax:
        _explain_rotation(document, textbook.compute_loadings(solution.variances, g))

    k = _explain_variance_shares(document, solution.variances, options)
    title = f"The reconstruction from {format_count(k, 'component')}"
    start_step(document, title, textbook.reconstruct_rows)
    scores, g = [row[:k] for row in scores], g[:k]
    document.add_paragraph("Yₖ and Gₖ have only the kept columns of Y and rows of G.")
    approximation = textbook.reconstruct_rows(scores, g, [0] * p)
    add_column_product(document, "Zₖ = Yₖ Gₖ", approximation)
    unscaled_g = [[value * s for value, s in zip(v, deviations)] for v in g]
    if options.scale:
        document.add_paragraph("Multiply each column by its σ, and add its μ.")
    name = "Xₖ" if options.scale else "Xₖ = Zₖ + μ"
    add_column_product(document, name, textbook.reconstruct_rows(scores, unscaled_g, mean))
    identity = f"{divisor} times the sum of the dropped variances"
    explain_error(document, "Z - Zₖ", z, approximation, identity)
    return document


def explain_covariance_pca(covariance: Rows, options: PCAOptions) -> Document:
    """Return the worked solution for a p x p covariance matrix of Fractions."""
    document = Document().add_heading("The covariance matrix")
    variables = describe_variables(len(covariance), options.names)
    document.add_paragraph(f"Σ is given for {variables}. There are no samples, and so no scores.")
    add_matrix(document, "Σ", covariance)
    if options.scale:
        covariance = _explain_correlation(document, covariance)
    solution = _explain_eigenproblem(document, covariance, options.solver)
    start_step(document, "The loadings", textbook.compute_loadings)
    document.add_paragraph("The rows of G are the components, and L has each row times √λ.")
    g = solution.components[: options.n_components]
    loadings = textbook.compute_loadings(solution.variances, g)
    add_matrix(document, "G", g)
    add_matrix(document, "L", loadings)
    _check_diagonalization(document, covariance, solution)
    if options.varimax:
        _explain_rotation(document, loadings)

    k = _explain_variance_shares(document, solution.variances, options)
    title = f"The reconstruction from {format_count(k, 'component')}"
    start_step(document, title, multiply_matrices)
    document.add_paragraph("Lₖ has only the kept rows of L.")
    approximation = multiply_matrices(transpose_matrix(loadings[:k]), loadings[:k])
    add_column_product(document, "Σₖ = Lₖᵀ Lₖ", approximation)
    identity = "the sum of the squares of the dropped variances"
    explain_error(document, "Σ - Σₖ", round_to_floats(covariance), approximation, identity)
    return document


def _explain_mean(document: Document, x: Rows, center: bool) -> list[Real]:
    if center:
        start_step(document, "Centering", textbook.compute_column_means, textbook.center_rows)
        document.add_paragraph("Subtract each column's mean from it.")
        mean = textbook.compute_column_means(x)
    else:
        start_step(document, "Centering", textbook.center_rows)
        document.add_paragraph("The data are not centered.")
        mean = [0] * len(x[0])
    add_matrix(document, "μ", [mean])
    return mean


def _explain_deviations(document: Document, z: Rows, divisor: int) -> Vector:
    """Show and return the standard deviations, with 1 for a constant column."""
    start_step(document, "Scaling", textbook.compute_variance)
    variances = [textbook.compute_variance(column, divisor) for column in zip(*z)]
    deviations = [round_sqrt_ratio(*variance.as_integer_ratio()) or 1.0 for variance in variances]
    document.add_paragraph("Then divide each column by its standard deviation.")
    add_matrix(document, "σ", [deviations])
    return deviations


def _explain_covariance(document: Document, z: Rows, options: PCAOptions) -> Rows:
    """Show and return Σ of the centered, unscaled rows z, or their correlation matrix."""
    divisor = len(z) - options.ddof
    # Products of integers are much faster than those of Fractions.
    ratios = [[value.as_integer_ratio() for value in row] for row in z]
    multiplier = lcm(*{denominator for row in ratios for _, denominator in row})
    integers = [[a * (multiplier // b) for a, b in row] for row in ratios]
    covariance = textbook.compute_covariance_matrix(integers, Fraction(divisor * multiplier**2))
    if options.scale:
        return _explain_correlation(document, covariance)
    start_step(document, "The covariance matrix", textbook.compute_covariance_matrix)
    divisor_name = f"n - {options.ddof}" if options.ddof else "n"
    document.add_paragraph(f"Σ is ZᵀZ over {divisor_name} = {divisor}.")
    add_matrix(document, "Σ", covariance)
    return covariance


def _explain_correlation(document: Document, covariance: Rows) -> Rows:
    variances = [row[j] or 1 for j, row in enumerate(covariance)]  # A constant is left unscaled.
    correlation = [
        [textbook.compute_correlation(entry, a, b) for entry, b in zip(row, variances)]
        for row, a in zip(covariance, variances)
    ]
    start_step(document, "The correlation matrix", textbook.compute_correlation)
    document.add_paragraph(
        "Σ of the scaled variables has each covariance over the product of the two standard "
        "deviations. Its entries are rounded to floats."
    )
    add_matrix(document, "Σ", correlation)
    return correlation


def _explain_eigenproblem(document: Document, covariance: Rows, solver: str) -> Solution:
    return (explain_charpoly if solver == "charpoly" else explain_jacobi)(document, covariance)


def _explain_scores(document: Document, z: Rows, g: Matrix) -> Matrix:
    start_step(document, "The scores", textbook.compute_scores)
    document.add_paragraph(
        "The rows of G are the components. A sample's scores are its coordinates along them."
    )
    add_matrix(document, "G", g)
    scores = textbook.compute_scores(z, g)
    add_matrix(document, "Y = Z Gᵀ", scores)
    return scores


def _check_diagonalization(document: Document, covariance: Rows, solution: Solution) -> None:
    a, g = round_to_floats(covariance), solution.components
    start_step(document, "Checks", multiply_matrices)
    trace = sum(row[i] for i, row in enumerate(a))
    product = multiply_matrices(multiply_matrices(g, a), transpose_matrix(g))
    _add_checks(document, "the trace of Σ", trace, solution, "G Σ Gᵀ", product)


def _check_scores(document: Document, z: Rows, divisor: int, solution: Solution) -> None:
    start_step(document, "Checks", textbook.compute_variance, multiply_matrices)
    total = sum(textbook.compute_variance(column, divisor) for column in zip(*z))
    scores = textbook.compute_scores(z, solution.components)
    product = textbook.compute_covariance_matrix(scores, divisor)
    _add_checks(document, "the total variance of Z", total, solution, f"Yᵀ Y / {divisor}", product)


def _add_checks(
    document: Document, total_name: str, total: Real, solution: Solution, name: str, product: Rows
) -> None:
    """Compare the total variance with the λ, and show two products that should be diagonal."""
    g = solution.components
    document.add_paragraph(
        f"With all the components, {total_name} is "
        f"{format_number(total)}, and the λ add up to {format_number(sum(solution.variances))}."
    )
    for statement, matrix_name, matrix in (
        ("The components are orthonormal", "G Gᵀ", multiply_matrices(g, transpose_matrix(g))),
        ("They are uncorrelated, with the variances λ", name, product),
    ):
        norm = compute_off_diagonal_norm(matrix)
        document.add_paragraph(
            f"{statement}. Off the diagonal, rounding leaves a norm of {norm:.1e}."
        )
        add_product(document, matrix_name, matrix, keep_diagonal=True)


def _explain_rotation(document: Document, loadings: Matrix) -> None:
    start_step(document, "The loadings to rotate", textbook.compute_loadings)
    document.add_paragraph(
        "The loadings L are the components times √λ. Each variable's column is scaled to length 1 "
        "while the angles are chosen (Kaiser)."
    )
    add_matrix(document, "L", loadings)
    result = explain_varimax(document, loadings, normalize=True)
    add_column_product(document, "R L", result.factors)


def _explain_variance_shares(document: Document, variances: Vector, options: PCAOptions) -> int:
    start_step(document, "The shares of variance", textbook.compute_shares)
    return explain_shares(document, "variance", variances, options.n_components)
