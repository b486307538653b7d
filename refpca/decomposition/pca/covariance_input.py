"""The scatter of a covariance matrix that the caller already has."""

from ...core.compat import TYPE_CHECKING, get_integer_ratio
from ...core.conversion import convert_series, convert_table
from ...core.errors import DataError, IndefiniteMatrixError, ParameterError
from ...core.labels import match_series_labels
from ...core.parameters import validate_real
from ...exact.rounding import round_ratio, round_sqrt_ratio
from ...linalg.definiteness import find_negative_eigenvalue
from ...linalg.symmetry import symmetrize_exactly
from ...stats.scatter import MatrixScatter, Sample
from ...stats.sums import build_symmetric_matrix, round_correlation

if TYPE_CHECKING:
    from ...core.conversion import Table
    from ...core.types import IntegerRows, Ratio, ShapeCheck, TableLike, VectorLike

DIAGONAL_TOLERANCE = 0.01  # Relative. A published matrix and its `std` have few digits.


def convert_covariance_matrix(
    matrix: TableLike,
    mean: VectorLike | None,
    n_samples: float | None,
    std: VectorLike | None,
    scale: bool,
    ddof: int,
    check_shape: ShapeCheck,
    allow_indefinite: bool = False,
    standardized: bool = False,
) -> MatrixScatter:
    """Return the scatter for the arguments of `PCA.fit_covariance`."""
    table = convert_table(matrix, square=True, check_shape=check_shape)
    exact = symmetrize_exactly(table.rows)
    for j, row in enumerate(exact.numerators):
        if row[j] < 0 or (not row[j] and any(row)):
            reason = f"not a covariance matrix: the variance {table.rows[j][j]} is impossible"
            raise DataError(f"row {j}, column {j}", reason)
    if not allow_indefinite:
        check_semidefinite(exact.numerators)

    order = table.shape[0]
    means = [(0, 1)] * order if mean is None else _convert_column_values(mean, "mean", table)
    scales = None if std is None else _convert_column_values(std, "std", table)
    if scales and not (standardized or _is_standardized(table, scales)):
        scales = None  # A covariance matrix already holds the standard deviations.
    for j, (numerator, _) in enumerate(scales or ()):
        if numerator <= 0:
            raise DataError(f"std, entry {j}", "a standard deviation must be positive")
    total_weight = None if n_samples is None else _convert_sample_count(n_samples)
    sample = Sample(means, table.labels, True, None, total_weight, ddof, scales)
    lower = [row[: i + 1] for i, row in enumerate(exact.numerators)]
    return MatrixScatter(sample, [1] * order, exact.denominator, scale, lower)


def _is_standardized(table: Table, scales: list[Ratio]) -> bool:
    """Return whether the diagonal is 1 rather than scales². Raise DataError if it is neither."""
    if all(n == d for n, d in scales):  # The `scale_` of an unscaled model suits any matrix.
        return True
    roots = [round_sqrt_ratio(*get_integer_ratio(row[j])) for j, row in enumerate(table.rows)]
    pairs = zip(roots, [round_ratio(*scale) for scale in scales])
    covariance_error = max(abs(root - s) / (max(root, abs(s)) or 1) for root, s in pairs)
    correlation_error = max(abs(root - 1) if root else 0.0 for root in roots)
    if min(covariance_error, correlation_error) > DIAGONAL_TOLERANCE:
        reason = "the matrix's diagonal is neither 1 nor std**2: omit std for a covariance matrix"
        raise DataError("std", reason)
    return correlation_error < covariance_error


def _convert_sample_count(n_samples: float) -> Ratio:
    count = validate_real("n_samples", n_samples)
    if count <= 0:
        raise ParameterError("n_samples", "positive", n_samples)
    return get_integer_ratio(count) if count % 1 else (int(count), 1)


def check_semidefinite(covariance: IntegerRows) -> None:
    """Raise IndefiniteMatrixError if rounding the entries cannot explain a negative eigenvalue.

    The test is made on the correlation matrix, so that no large variance hides the others.
    """
    diagonal = [row[j] or 1 for j, row in enumerate(covariance)]
    correlation = build_symmetric_matrix(
        lambda i, j: round_correlation(covariance[i][j], diagonal[i], diagonal[j]), len(diagonal)
    )
    eigenvalue = find_negative_eigenvalue(correlation)
    if eigenvalue is not None:
        raise IndefiniteMatrixError(eigenvalue)


def _convert_column_values(values: VectorLike, name: str, table: Table) -> list[Ratio]:
    """Return one value for each column of the table, matched by name if both have labels."""
    series = convert_series(values, name)
    order = match_series_labels(series.labels, table.labels, name)
    if len(series.values) != table.shape[1]:
        raise DataError(name, f"there are {len(series.values)} entries, not {table.shape[1]}")
    return [get_integer_ratio(series.values[j]) for j in order or range(table.shape[1])]
