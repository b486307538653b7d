"""`explain`: an analysis worked through step by step, as a lecturer would.

This module validates the input. pca_solution.py and factor_solution.py write the steps.
"""

from decimal import Decimal
from fractions import Fraction
from itertools import batched
from typing import cast

from ..core.arrays import convert_array
from ..core.conversion import Table, convert_table
from ..core.errors import DataError, ParameterError
from ..core.limits import check_charpoly_order, check_size_limit
from ..core.parameters import validate_choice, validate_ddof, validate_flag, validate_integer
from ..core.types import FramesLike, LabelsLike, Matrix, TableLike
from ..decomposition.pca.covariance_input import convert_covariance_matrix
from ..plots.arguments import convert_names
from ..reporting.document import Document
from ..textbook import Rows
from .factor_solution import explain_eofs, explain_factors
from .pca_solution import PCAOptions, explain_covariance_pca, explain_table_pca
from .worksheet import round_to_floats

ANALYSIS_NAMES = ("pca", "factors", "eof")
SOLVER_NAMES = ("charpoly", "jacobi", "svd")
MAX_DEFAULT_CHARPOLY_ORDER = 20
MAX_VARIABLES = 200
MAX_CELLS = 5_000_000  # Each is held as a Fraction, twice.
SIZE_REMEDY = "choose a few, or use fit"


def explain(
    rows: FramesLike,
    solver: str | None = None,
    *,
    analysis: str = "pca",
    covariance: bool = False,
    names: LabelsLike = None,
    n_components: int | None = None,
    center: bool = True,
    scale: bool = False,
    ddof: int = 1,
    varimax: bool = False,
    transform: TableLike | None = None,
) -> Document:
    """Return the worked solution, which has `.text()`, `.markdown()` and `.render_html()`.

    Args:
        rows: n x p values, or n images for "eof". In a PCA, a float stands for the decimal that
            it prints as: 0.1 is one tenth.
        solver: "charpoly", "jacobi" or "svd"; by default "charpoly", or "jacobi" if p > 20.
        analysis: "pca", or Menke's "factors" or "eof", which take the SVD of uncentered rows.
        covariance: whether `rows` is the p x p covariance matrix of a PCA.
        names: the p variables' names; by default, the table's own.
        n_components: k. By default, the fewest with 90% of the variance reconstruct the data,
            and a PCA scores and rotates all its components.
        center, scale, ddof: as for `PCA`.
        varimax: also rotate the loadings.
        transform: the k x k matrix T of "factors"; by default, the Varimax rotation.

    Raises:
        ValueError: if a parameter or a value is invalid, a parameter does not apply to the
            analysis, or the table is too large.
    """
    validate_choice("analysis", analysis, ANALYSIS_NAMES)
    if solver is not None:
        validate_choice("solver", solver, SOLVER_NAMES)
    covariance = validate_flag("covariance", covariance)
    center = validate_flag("center", center)
    scale = validate_flag("scale", scale)
    varimax = validate_flag("varimax", varimax)
    ddof = validate_ddof(ddof)
    if analysis != "pca":
        _reject_parameters(
            f"the analysis {analysis}",
            solver=solver not in (None, "svd"),
            covariance=covariance,
            scale=scale,
            ddof=ddof != 1,
        )
    if analysis != "factors":
        _reject_parameters(f"the analysis {analysis}", transform=transform is not None)
    if covariance:
        _reject_parameters("a covariance matrix", center=not center, ddof=ddof != 1)
        if solver == "svd":
            raise ParameterError("solver", "charpoly or jacobi for a covariance matrix", solver)

    if analysis == "eof":
        _reject_parameters("the analysis eof", varimax=varimax, names=names is not None)
        images = _convert_images(rows)
        cell_count = len(images[0]) * len(images[0][0])
        return explain_eofs(images, _validate_count(n_components, len(images), cell_count))

    table = convert_table(
        cast(TableLike, rows),
        square=covariance,
        check_shape=lambda n, p: _check_shape(n, p, solver),
    )
    n, p = table.shape
    k = _validate_count(n_components, n, p)
    has_names = names is not None or table.labels is not None
    variable_names = convert_names(names, p, table.labels) if has_names else []
    if analysis == "factors":
        t = None
        if transform is not None:
            _reject_parameters("a given transform", varimax=varimax)
            t = _convert_transform(transform, k, min(n, p))
        return explain_factors(round_to_floats(table.rows), variable_names, k, t)

    solver = solver or ("charpoly" if p <= MAX_DEFAULT_CHARPOLY_ORDER else "jacobi")
    options = PCAOptions(solver, variable_names, k, center, scale, ddof, varimax)
    if covariance:
        return explain_covariance_pca(_convert_covariance(table), options)
    if ddof >= n:
        raise DataError("", f"ddof={ddof} needs at least {ddof + 1} rows, not {n}")
    return explain_table_pca(convert_to_decimals(table), options)


def _reject_parameters(context: str, **is_given: bool) -> None:
    for name in is_given:
        if is_given[name]:
            raise ValueError(f"the option {name} does not apply to {context}: omit it")


def _validate_count(n_components: int | None, n: int, p: int) -> int | None:
    if n_components is None:
        return None
    return validate_integer("n_components", n_components, 1, min(n, p))


def _check_shape(n: int, p: int, solver: str | None) -> None:
    check_size_limit(p, "the number of variables to explain", MAX_VARIABLES, SIZE_REMEDY)
    check_size_limit(n * p, "the number of cells to explain", MAX_CELLS, SIZE_REMEDY)
    if solver == "charpoly":
        check_charpoly_order(p, p)


def convert_to_decimals(table: Table) -> list[list[Fraction]]:
    """Return each float as the exact value of its shortest decimal form. Others are exact."""
    return [
        [Fraction(Decimal(repr(x)) if type(x) is float else x) for x in row] for row in table.rows
    ]


def _convert_covariance(table: Table) -> Rows:
    """Return a symmetric matrix of Fractions, if `PCA.fit_covariance` accepts the table."""
    convert_covariance_matrix(table.rows, None, None, None, False, 1, lambda n, p: None)
    a = convert_to_decimals(table)
    return [[(x + y) / 2 for x, y in zip(row, column)] for row, column in zip(a, zip(*a))]


def _convert_images(frames: FramesLike) -> list[Matrix]:
    """Return n images of floats. A frame with one axis becomes an image of one row."""
    array = convert_array(frames, "rows", max_size=MAX_CELLS)
    n, *shape = array.layout.shape
    if len(shape) not in (1, 2):
        raise DataError("rows", f"each frame must have 1 or 2 axes; got {len(shape)}")
    cell_count = len(array.values) // n
    description = "the smaller of the numbers of images and of cells to explain"
    check_size_limit(min(n, cell_count), description, MAX_VARIABLES, "choose a few, or use eof")
    samples = batched(array.values, cell_count, strict=True)
    return [round_to_floats(batched(sample, shape[-1], strict=True)) for sample in samples]


def _convert_transform(transform: TableLike, k: int | None, max_order: int) -> Matrix:
    table = convert_table(transform, "transform", square=True)
    order = len(table.rows)
    if order > max_order or k not in (None, order):
        expected = k or f"at most {max_order}"
        raise DataError("transform", f"it has {order} rows, but there are {expected} factors")
    return round_to_floats(table.rows)
