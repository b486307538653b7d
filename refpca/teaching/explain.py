"""A PCA worked through step by step, as a lecturer would."""

from fractions import Fraction
from math import lcm

from .. import textbook
from ..core.conversion import convert_table
from ..core.errors import DataError
from ..core.floats import EPS
from ..core.limits import check_charpoly_order, check_size_limit
from ..core.parameters import validate_choice, validate_ddof, validate_flag, validate_integer
from ..core.types import Matrix, Number, Real, TableLike, Vector, VectorLike
from ..exact.rounding import round_sqrt_ratio
from ..linalg.vectors import multiply_matrices, transpose_matrix
from ..plots.names import convert_names
from ..reporting.document import Document
from ..reporting.formatting import format_count, format_list
from ..textbook import Rows
from .formulas import add_matrix, format_number
from .recorder import compute_off_diagonal_norm
from .steps import (
    explain_charpoly,
    explain_jacobi,
    explain_svd,
    explain_varimax,
)

SOLVER_NAMES = ("charpoly", "jacobi", "svd")
MAX_DEFAULT_CHARPOLY_ORDER = 20
MAX_VARIABLES = 200
MAX_CELLS = 5_000_000  # Each is held as a Fraction, twice.


def explain(
    rows: TableLike,
    solver: str | None = None,
    *,
    names: VectorLike = None,
    n_components: int | None = None,
    center: bool = True,
    scale: bool = False,
    ddof: int = 1,
    varimax: bool = False,
) -> Document:
    """Return the worked solution, to be rendered with `.text()` or `.markdown()`.

    Args:
        rows: n x p values. A float stands for the decimal that it prints as: 0.1 is one tenth.
        solver: "charpoly", "jacobi" or "svd"; by default "charpoly", or "jacobi" if p > 20.
        names: the p variables' names; by default, the table's own.
        n_components: how many components to score and rotate; by default, all min(n, p).
        center, scale, ddof: as for `PCA`.
        varimax: also rotate the loadings.

    Raises:
        ValueError: if a parameter or a value is invalid, or the table is too large.
    """
    if solver is not None:
        validate_choice("solver", solver, SOLVER_NAMES)
    center = validate_flag("center", center)
    scale = validate_flag("scale", scale)
    varimax = validate_flag("varimax", varimax)
    ddof = validate_ddof(ddof)
    table = convert_table(rows, check_shape=lambda n, p: _check_shape(n, p, solver))
    n, p = table.shape
    if ddof >= n:
        raise DataError("", f"ddof={ddof} needs at least {ddof + 1} rows, not {n}")
    count = min(n, p)
    if n_components is not None:
        count = validate_integer("n_components", n_components, 1, count)
    has_names = names is not None or table.labels is not None
    variable_names = convert_names(names, p, table.labels) if has_names else []
    x = [[_convert_to_decimal(value) for value in row] for row in table.rows]

    document = Document()
    _explain_data(document, x, variable_names)
    z = _explain_centering(document, x, center)
    covariance = _compute_exact_covariance(z, n - ddof)
    if scale:
        z = _explain_scaling(document, z, covariance)
    add_matrix(document, "Z", z)
    covariance = _explain_covariance(document, covariance, scale, n, ddof)
    match solver or ("charpoly" if p <= MAX_DEFAULT_CHARPOLY_ORDER else "jacobi"):
        case "charpoly":
            variances, components = explain_charpoly(document, covariance)
        case "jacobi":
            variances, components = explain_jacobi(document, covariance)
        case _:
            variances, components = explain_svd(document, z, n - ddof)
    _explain_scores(document, z, components[:count])
    _explain_checks(document, _round_to_floats(covariance), variances, components)
    if varimax:
        explain_varimax(document, textbook.compute_loadings(variances[:count], components[:count]))
    return document


def _check_shape(row_count: int, column_count: int, solver: str | None) -> None:
    remedy = "choose a few, or use fit"
    check_size_limit(column_count, "the number of variables to explain", MAX_VARIABLES, remedy)
    check_size_limit(row_count * column_count, "the number of cells to explain", MAX_CELLS, remedy)
    if solver == "charpoly":
        check_charpoly_order(column_count, column_count)


def _convert_to_decimal(value: Number) -> Fraction:
    """Return a float as the exact value of its shortest decimal form. Other numbers are exact."""
    return Fraction(repr(value) if type(value) is float else value)


def _explain_data(document: Document, x: Rows, names: list[str]) -> None:
    document.add_heading("The data")
    size = (
        f"X has {format_count(len(x), 'sample')} as rows, and {format_count(len(x[0]), 'variable')}"
    )
    document.add_paragraph(f"{size}: {format_list(names)}." if names else f"{size}.")
    add_matrix(document, "X", x)


def _explain_centering(document: Document, x: Rows, center: bool) -> Rows:
    """Show the means, and return the centered data."""
    document.add_heading("Centering")
    if center:
        document.add_paragraph("Subtract each column's mean from it.")
        mean = textbook.compute_column_means(x)
    else:
        document.add_paragraph("The data are not centered.")
        mean = [0] * len(x[0])
    add_matrix(document, "μ", [mean])
    return textbook.center_rows(x, mean)


def _compute_exact_covariance(z: Rows, divisor: int) -> Rows:
    """Return the textbook's Σ of Fractions, from integer products, which are much faster."""
    ratios = [[value.as_integer_ratio() for value in row] for row in z]
    multiplier = lcm(*{denominator for row in ratios for _, denominator in row})
    integers = [[a * (multiplier // b) for a, b in row] for row in ratios]
    return textbook.compute_covariance_matrix(integers, Fraction(divisor * multiplier**2))


def _get_scaling_variances(covariance: Rows) -> list[Real]:
    """Return the diagonal of Σ, with 1 for a constant column, which is left unscaled."""
    return [row[j] or 1 for j, row in enumerate(covariance)]


def _explain_scaling(document: Document, z: Rows, covariance: Rows) -> Rows:
    """Show the standard deviations, and return the data divided by them."""
    variances = _get_scaling_variances(covariance)
    deviations = [round_sqrt_ratio(*variance.as_integer_ratio()) or 1.0 for variance in variances]
    document.add_paragraph("Then divide each column by its standard deviation.")
    add_matrix(document, "s", [deviations])
    return [[value / s for value, s in zip(row, deviations)] for row in z]


def _explain_covariance(
    document: Document, covariance: Rows, scale: bool, n: int, ddof: int
) -> Rows:
    """Show Σ and return it: exact for a covariance matrix, and rounded for a correlation matrix."""
    definition = f"Σ is ZᵀZ over n - {ddof} = {n - ddof}." if ddof else f"Σ is ZᵀZ over n = {n}."
    if scale:
        variances = _get_scaling_variances(covariance)
        covariance = [
            [textbook.compute_correlation(entry, a, b) for entry, b in zip(row, variances)]
            for row, a in zip(covariance, variances)
        ]
        document.add_heading("The correlation matrix")
        document.add_paragraph(f"{definition} Its entries are irrational, and are rounded here.")
    else:
        document.add_heading("The covariance matrix").add_paragraph(definition)
    add_matrix(document, "Σ", covariance)
    return covariance


def _explain_scores(document: Document, z: Rows, g: Matrix) -> None:
    document.add_heading("The scores")
    document.add_paragraph(
        "The rows of G are the components. A sample's scores are its coordinates along them."
    )
    add_matrix(document, "G", g)
    add_matrix(document, "Z Gᵀ", textbook.compute_scores(_round_to_floats(z), g))


def _explain_checks(document: Document, covariance: Matrix, variances: Vector, g: Matrix) -> None:
    gt = transpose_matrix(g)
    trace = sum(row[i] for i, row in enumerate(covariance))
    document.add_heading("Checks")
    document.add_paragraph(
        f"The trace of Σ is {format_number(trace)}, and the eigenvalues add up to "
        f"{format_number(sum(variances))}."
    )
    _explain_diagonal(
        document, "The components are orthonormal", "G Gᵀ", multiply_matrices(g, gt), 1
    )
    product = multiply_matrices(multiply_matrices(g, covariance), gt)
    statement = "The scores are uncorrelated, with the variances λ"
    _explain_diagonal(document, statement, "G Σ Gᵀ", product, trace)


def _explain_diagonal(
    document: Document, statement: str, name: str, product: Matrix, magnitude: float
) -> None:
    """Show a product that should be diagonal, with 0 for rounding errors of `magnitude`."""
    norm = compute_off_diagonal_norm(product)
    document.add_paragraph(f"{statement}. Off the diagonal, rounding leaves a norm of {norm:.1e}.")
    tolerance = 16 * len(product) * EPS * magnitude
    cleaned = [
        [value if i == j or abs(value) > tolerance else 0.0 for j, value in enumerate(row)]
        for i, row in enumerate(product)
    ]
    add_matrix(document, name, cleaned)


def _round_to_floats(rows: Rows) -> Matrix:
    return [list(map(float, row)) for row in rows]
