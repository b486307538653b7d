"""Covariance and correlation matrices: recognizing one, and completing its triangles."""

from itertools import takewhile
from math import isclose, isnan, nan

from ...core.types import Matrix
from .cells import TEXT, Record, estimate_number, is_text_row, iterate_column
from .layout import TableLayout
from .options import TableError, TableOptions
from .records import RecordSource
from .samples import Row

SYMMETRY_TOLERANCE = 1e-6  # Relative. The two triangles may have been rounded separately.
MIN_DISTINCT_COUNT = 3  # Fewer mirrored values may be a coincidence.
MIN_TRIANGLE_ORDER = 3
INSPECTED_ORDER = 12  # A leading block of this order stands for a larger matrix.
MATRIX_REASON = "this looks like a covariance or correlation matrix, and not like samples"
MATRIX_REMEDY = (
    "give --covariance to `refpca fit` or `refpca efa`, or --no-covariance to analyze its rows as "
    "samples"
)


def infer_layout(records: RecordSource, options: TableOptions) -> TableLayout:
    """Return the layout, and refuse a covariance matrix unless `options.is_matrix` decides."""
    sample, is_matrix = records.sample, options.is_matrix
    if is_matrix is not False and is_ragged_triangle(sample, is_matrix):
        if not is_matrix:
            raise TableError(MATRIX_REASON, remedy=MATRIX_REMEDY)
        for record in sample:
            if not is_text_row(record.cells):
                record.cells += [""] * (len(sample[-1].cells) - len(record.cells))
    layout = TableLayout(records, options)
    if is_matrix is None and is_covariance_matrix(layout, records.is_exhausted):
        raise TableError(MATRIX_REASON, remedy=MATRIX_REMEDY)
    return layout


def is_ragged_triangle(records: list[Record], is_matrix: bool | None) -> bool:
    """Return whether the last records grow by one cell each, from a row of one or two cells."""
    lengths = [len(record.cells) for record in records]
    order = 1
    while order < len(lengths) and lengths[-order - 1] == lengths[-order] - 1:
        order += 1
    min_order = 2 if is_matrix else MIN_TRIANGLE_ORDER  # Two rows alone are weak evidence.
    return order >= min_order and lengths[-order] <= 2


def is_covariance_matrix(layout: TableLayout, is_whole_table: bool) -> bool:
    """Return whether the first rows are those of a symmetric matrix, or of one triangle of it."""
    columns = [j for j, kind in enumerate(layout.kinds) if kind != TEXT]
    row_count = len(layout.records)
    pairs = zip(iterate_column(layout.records, 0), (layout.names[j] for j in columns))
    named_count = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    is_square = row_count == len(columns) or (row_count < len(columns) and not is_whole_table)
    # Rows that have the columns' names may have means and deviations beside them.
    order = min(row_count if is_square and named_count < 2 else named_count, INSPECTED_ORDER)
    if order < 2:
        return False
    block = [
        [estimate_number(cells[j]) if j < len(cells) else nan for j in columns[:order]]
        for cells in (record.cells for record in layout.records[:order])
    ]
    diagonal = [row[i] for i, row in enumerate(block)]
    lower = [block[i][j] for i in range(order) for j in range(i)]
    upper = [block[j][i] for i in range(order) for j in range(i)]
    if all(map(isnan, upper)):
        upper = lower
    elif all(map(isnan, lower)):
        lower = upper
    if not all(isclose(x, y, rel_tol=SYMMETRY_TOLERANCE) for x, y in zip(lower, upper)):
        return False
    if not all(x > 0 for x in diagonal):
        return False

    if named_count >= order:
        return True
    if all(isclose(x, 1, rel_tol=SYMMETRY_TOLERANCE) for x in diagonal):
        return any(lower) and all(abs(x) < 1 for x in lower)
    return len(set(lower) - {0}) >= MIN_DISTINCT_COUNT


def build_matrix(
    rows: list[Row], columns: list[int], variables: list[int], layout: TableLayout
) -> Matrix:
    """Return the submatrix of `variables`, from rows that hold the values of `columns`.

    Rows that are labeled with the columns' names are matched by name. An absent triangle is
    mirrored.
    """
    if len(rows) != len(columns):
        raise TableError(f"the matrix is not square: {len(rows)} rows, {len(columns)} columns")
    names = [layout.names[j] for j in columns]
    rows_by_label = {row.labels[0]: row for row in rows if row.labels}
    if rows_by_label.keys() == set(names):
        rows = [rows_by_label[name] for name in names]
    positions = {j: position for position, j in enumerate(columns)}
    selected = [positions[j] for j in variables]
    matrix = [[rows[i].values[j] for j in selected] for i in selected]
    for i, matrix_row in enumerate(matrix):
        for j, entry in enumerate(matrix_row):
            if isnan(entry):
                matrix_row[j] = matrix[j][i]
            if isnan(matrix_row[j]):
                location = layout.describe_cell(rows[selected[i]].line, variables[j])
                raise TableError("the value is missing", location)
    return matrix
