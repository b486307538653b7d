"""The worked solution of a PCA, from a table or from a covariance matrix."""

from fractions import Fraction
from math import lcm
from typing import NamedTuple

from .. import textbook
from ..core.types import Matrix, Real, Vector
from ..exact.rounding import round_sqrt_ratio
from ..linalg.vectors import multiply_matrices, transpose_matrix
from ..reporting.formatting import format_count
from ..textbook import Rows
from .factor_solution import explain_varimax
from .steps import compute_off_diagonal_norm, explain_charpoly, explain_jacobi, explain_svd
from .worksheet import Worksheet, describe_variables, format_number, round_to_floats

EIGENSOLVERS = {"charpoly": explain_charpoly, "jacobi": explain_jacobi}


class PCAOptions(NamedTuple):
    """The validated parameters of `explain`."""

    solver: str
    names: list[str]
    n_components: int | None
    center: bool
    scale: bool
    ddof: int
    varimax: bool


def explain_table_pca(x: Rows, options: PCAOptions) -> Worksheet:
    """Return the worked solution for n x p Fractions."""
    n, p = len(x), len(x[0])
    divisor = n - options.ddof
    sheet = Worksheet().start_step("The data")
    variables = describe_variables(p, options.names)
    sheet.add_paragraph(f"X has {format_count(n, 'sample')} as rows, and {variables}.")
    sheet.add_matrix("X", x)

    mean = _explain_mean(sheet, x, options.center)
    z = centered = textbook.center_rows(x, mean)
    deviations = [1.0] * p
    if options.scale:
        deviations = _explain_deviations(sheet, centered, divisor)
        z = [[value / s for value, s in zip(row, deviations)] for row in centered]
    sheet.add_matrix("Z", z)

    if options.solver == "svd":
        variances, components = explain_svd(sheet, z, divisor)
    else:
        covariance = _explain_covariance(sheet, centered, options)
        variances, components = EIGENSOLVERS[options.solver](sheet, covariance)
    g = components[: options.n_components or min(n, p)]
    z = round_to_floats(z)
    scores = _explain_scores(sheet, z, g)
    if options.solver == "svd":
        _check_scores(sheet, z, divisor, variances, components)
    else:
        _check_diagonalization(sheet, covariance, variances, components)
    if options.varimax:
        _explain_rotation(sheet, textbook.compute_loadings(variances, g))

    k = sheet.add_shares("The shares of variance", "variance", variances, options.n_components)
    title = f"The reconstruction from {format_count(k, 'component')}"
    sheet.start_step(title, textbook.reconstruct_rows)
    scores, g = [row[:k] for row in scores], g[:k]
    sheet.add_paragraph("Yₖ and Gₖ have only the kept columns of Y and rows of G.")
    approximation = textbook.reconstruct_rows(scores, g, [0] * p)
    sheet.add_column_product("Zₖ = Yₖ Gₖ", approximation)
    unscaled_g = [[value * s for value, s in zip(v, deviations)] for v in g]
    if options.scale:
        sheet.add_paragraph("Multiply each column by its σ, and add its μ.")
    name = "Xₖ" if options.scale else "Xₖ = Zₖ + μ"
    float_mean = list(map(float, mean))  # Adding a Fraction to a float would convert it each time.
    sheet.add_column_product(name, textbook.reconstruct_rows(scores, unscaled_g, float_mean))
    sheet.add_error("Z", z, approximation, f"{divisor} times the sum of the dropped variances")
    return sheet


def explain_covariance_pca(covariance: Rows, options: PCAOptions) -> Worksheet:
    """Return the worked solution for a p x p covariance matrix of Fractions."""
    sheet = Worksheet().start_step("The covariance matrix")
    variables = describe_variables(len(covariance), options.names)
    sheet.add_paragraph(f"Σ is given for {variables}. There are no samples, and so no scores.")
    sheet.add_matrix("Σ", covariance)
    if options.scale:
        covariance = _explain_correlation(sheet, covariance)
    variances, components = EIGENSOLVERS[options.solver](sheet, covariance)
    sheet.start_step("The loadings", textbook.compute_loadings)
    sheet.add_paragraph("The rows of G are the components, and L has each row times √λ.")
    g = components[: options.n_components]
    loadings = textbook.compute_loadings(variances, g)
    sheet.add_matrix("G", g)
    sheet.add_matrix("L", loadings)
    _check_diagonalization(sheet, covariance, variances, components)
    if options.varimax:
        _explain_rotation(sheet, loadings)

    k = sheet.add_shares("The shares of variance", "variance", variances, options.n_components)
    title = f"The reconstruction from {format_count(k, 'component')}"
    sheet.start_step(title, multiply_matrices)
    sheet.add_paragraph("Lₖ has only the kept rows of L.")
    approximation = multiply_matrices(transpose_matrix(loadings[:k]), loadings[:k])
    sheet.add_column_product("Σₖ = Lₖᵀ Lₖ", approximation)
    identity = "the sum of the squares of the dropped variances"
    sheet.add_error("Σ", round_to_floats(covariance), approximation, identity)
    return sheet


def _explain_mean(sheet: Worksheet, x: Rows, center: bool) -> list[Real]:
    if center:
        sheet.start_step("Centering", textbook.compute_column_means, textbook.center_rows)
        sheet.add_paragraph("Subtract each column's mean from it.")
        mean = textbook.compute_column_means(x)
    else:
        sheet.start_step("Centering", textbook.center_rows)
        sheet.add_paragraph("The data are not centered.")
        mean = [0] * len(x[0])
    sheet.add_matrix("μ", [mean])
    return mean


def _explain_deviations(sheet: Worksheet, z: Rows, divisor: int) -> Vector:
    """Show and return the standard deviations, with 1 for a constant column."""
    sheet.start_step("Scaling", textbook.compute_variance)
    variances = [textbook.compute_variance(column, divisor) for column in zip(*z)]
    deviations = [round_sqrt_ratio(*variance.as_integer_ratio()) or 1.0 for variance in variances]
    sheet.add_paragraph("Then divide each column by its standard deviation.")
    sheet.add_matrix("σ", [deviations])
    return deviations


def _explain_covariance(sheet: Worksheet, z: Rows, options: PCAOptions) -> Rows:
    """Show and return Σ of the centered, unscaled rows z, or their correlation matrix."""
    divisor = len(z) - options.ddof
    # Products of integers are much faster than those of Fractions.
    ratios = [[value.as_integer_ratio() for value in row] for row in z]
    multiplier = lcm(*{denominator for row in ratios for _, denominator in row})
    integers = [[a * (multiplier // b) for a, b in row] for row in ratios]
    covariance = textbook.compute_covariance_matrix(integers, Fraction(divisor * multiplier**2))
    if options.scale:
        return _explain_correlation(sheet, covariance)
    sheet.start_step("The covariance matrix", textbook.compute_covariance_matrix)
    divisor_name = f"n - {options.ddof}" if options.ddof else "n"
    sheet.add_paragraph(f"Σ is ZᵀZ over {divisor_name} = {divisor}.")
    sheet.add_matrix("Σ", covariance)
    return covariance


def _explain_correlation(sheet: Worksheet, covariance: Rows) -> Rows:
    variances = [row[j] or 1 for j, row in enumerate(covariance)]  # A constant is left unscaled.
    correlation = [
        [textbook.compute_correlation(entry, a, b) for entry, b in zip(row, variances)]
        for row, a in zip(covariance, variances)
    ]
    sheet.start_step("The correlation matrix", textbook.compute_correlation)
    sheet.add_paragraph(
        "Σ of the scaled variables has each covariance over the product of the two standard "
        "deviations. Its entries are rounded to floats."
    )
    sheet.add_matrix("Σ", correlation)
    return correlation


def _explain_scores(sheet: Worksheet, z: Rows, g: Matrix) -> Matrix:
    sheet.start_step("The scores", textbook.compute_scores)
    sheet.add_paragraph(
        "The rows of G are the components. A sample's scores are its coordinates along them."
    )
    sheet.add_matrix("G", g)
    scores = textbook.compute_scores(z, g)
    sheet.add_matrix("Y = Z Gᵀ", scores)
    return scores


def _check_diagonalization(sheet: Worksheet, a: Rows, variances: Vector, g: Matrix) -> None:
    a = round_to_floats(a)
    sheet.start_step("Checks", multiply_matrices)
    _compare_total(sheet, "the trace of Σ", sum(row[i] for i, row in enumerate(a)), variances)
    product = multiply_matrices(multiply_matrices(g, a), transpose_matrix(g))
    _show_diagonal_products(sheet, g, "G Σ Gᵀ", product)


def _check_scores(sheet: Worksheet, z: Rows, divisor: int, variances: Vector, g: Matrix) -> None:
    sheet.start_step("Checks", textbook.compute_variance, multiply_matrices)
    total = sum(textbook.compute_variance(column, divisor) for column in zip(*z))
    _compare_total(sheet, "the total variance of Z", total, variances)
    product = textbook.compute_covariance_matrix(textbook.compute_scores(z, g), divisor)
    _show_diagonal_products(sheet, g, f"Yᵀ Y / {divisor}", product)


def _compare_total(sheet: Worksheet, name: str, total: Real, variances: Vector) -> None:
    sheet.add_paragraph(
        f"With all the components, {name} is {format_number(total)}, and the λ add up to "
        f"{format_number(sum(variances))}."
    )


def _show_diagonal_products(sheet: Worksheet, g: Matrix, name: str, product: Rows) -> None:
    """Show G Gᵀ and another product, both of which should be diagonal."""
    for statement, matrix_name, matrix in (
        ("The components are orthonormal", "G Gᵀ", multiply_matrices(g, transpose_matrix(g))),
        ("They are uncorrelated, with the variances λ", name, product),
    ):
        norm = f"{compute_off_diagonal_norm(matrix):.1e}"
        sheet.add_paragraph(f"{statement}. Off the diagonal, rounding leaves a norm of {norm}.")
        sheet.add_product(matrix_name, matrix, keep_diagonal=True)


def _explain_rotation(sheet: Worksheet, loadings: Matrix) -> None:
    sheet.start_step("The loadings to rotate", textbook.compute_loadings)
    sheet.add_paragraph(
        "The loadings L are the components times √λ. Each variable's column is scaled to length 1 "
        "while the angles are chosen (Kaiser)."
    )
    sheet.add_matrix("L", loadings)
    result = explain_varimax(sheet, loadings, normalize=True)
    sheet.add_column_product("R L", result.factors)
