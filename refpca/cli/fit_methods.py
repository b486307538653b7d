"""The ways in which `refpca fit` turns a table into a fitted PCA."""

import marshal
from collections.abc import Callable, Iterable, Iterator
from math import isnan
lazy import warnings
lazy from tempfile import TemporaryFile

from ..core.containers import get_names
from ..core.errors import IndefiniteMatrixWarning
from ..core.types import Matrix, Vector
from ..decomposition.pca.estimator import PCA
from ..io.tables import Row, TableReader
from ..reporting.formatting import format_count
from ..stats.moments import Moments
from .inputs import add_column_names, match_columns
from .options import Arguments
from .results import Report
lazy from ..decomposition.pca.imputation import impute_missing
lazy from ..io.models import load
lazy from ..linalg.eigen import eigen
lazy from ..stats.descriptive import correlation_matrix, covariance_matrix, mean, std

LENGTH_BYTES = 4

# Rows with gaps, and the function that fits a PCA to them or to a resample of them.
type IncompleteRows = tuple[Matrix, Callable[[PCA, Matrix], object]]


class RowSpool:
    """Keeps rows for a second pass, in a temporary file. Unless `enabled`, it passes them on."""

    def __init__(self, enabled: bool) -> None:
        self._file = TemporaryFile() if enabled else None  # noqa: SIM115

    def record_rows(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Record each row, and yield it unless it `is_dropped`."""
        for row in rows:
            if self._file:
                data = marshal.dumps(
                    (row.line, row.labels, row.values, row.weight, row.number, row.is_dropped)
                )
                self._file.write(len(data).to_bytes(LENGTH_BYTES) + data)
            if not row.is_dropped:
                yield row

    def replay_rows(self, include_dropped: bool = False) -> Iterator[Row]:
        """Yield the recorded rows from the start."""
        if self._file:
            self._file.seek(0)
            while length := int.from_bytes(self._file.read(LENGTH_BYTES)):
                *fields, number, is_dropped = marshal.loads(self._file.read(length))
                row = Row(*fields)
                row.number, row.is_dropped = number, is_dropped
                if include_dropped or not is_dropped:
                    yield row

    def close(self) -> None:
        """Delete the temporary file."""
        if self._file:
            self._file.close()


def fit_table(
    pca: PCA, table: TableReader, spool: RowSpool, args: Arguments, report: Report
) -> IncompleteRows | None:
    """Fit `pca` by the method that the options select, and record the samples in `spool`."""
    if args.pairwise or args.impute_missing:
        return fit_incomplete_rows(pca, table, spool, args, report)
    if args.covariance:
        pca.fit_covariance(add_column_names(table.read_matrix(), table.names))
    elif args.resume:
        fit_resumed(pca, table, spool, args.resume, report)
    else:
        values, weights = read_weighted_values(table, spool)
        pca.fit(add_column_names(values, table.names), sample_weight=weights)
    return None


def fit_resumed(pca: PCA, table: TableReader, spool: RowSpool, path: str, report: Report) -> None:
    """Fit the rows of a checkpoint, and those of the table."""
    moments = load(path)
    if not isinstance(moments, Moments):
        raise ValueError(f"{path} is a model, but --resume needs a file from --save-moments")
    report.notes.append(f"Resumed from {path}, which holds {format_count(moments.count, 'row')}.")
    match_columns(table, get_names(moments.labels), moments.accumulator.width or len(table.names))
    values, weights = read_weighted_values(table, spool)
    moments.extend(values if moments.count else add_column_names(values, table.names), weights)
    pca.fit_moments(moments)


def fit_incomplete_rows(
    pca: PCA, table: TableReader, spool: RowSpool, args: Arguments, report: Report
) -> IncompleteRows:
    """Fit with --impute-missing, which completes the spooled rows, or with --pairwise."""
    samples = table.read_samples("partial")
    missing_count = sum(isnan(x) for values in samples.rows for x in values)
    missing_cells = format_count(missing_count, "missing cell")
    report.fields["missing_cells"] = missing_count
    if args.impute_missing:
        completed = fit_imputed_values(pca, samples.rows, table.names)
        for row, values in zip(samples.all_rows, samples.align_results(completed)):
            row.values = values or row.values
        report.notes.append(f"Imputed {missing_cells} from {format_count(args.k, 'component')}.")
    else:
        eigenvalues = fit_pairwise_values(pca, samples.rows, table.names)
        report.fields["negative_eigenvalues"] = eigenvalues
        report.notes.append(f"Pairwise deletion of {missing_cells}.")
        if eigenvalues:
            report.notes.append(
                "The pairwise matrix is not positive semidefinite: it has "
                f"{format_count(len(eigenvalues), 'negative eigenvalue')}, down to "
                f"{eigenvalues[-1]:.6g}. Each was set to 0, which changes no other eigenvalue, but "
                "raises the total variance. --impute-missing avoids this."
            )
    list(spool.record_rows(samples.all_rows))
    return samples.rows, fit_imputed_values if args.impute_missing else fit_pairwise_values


def fit_imputed_values(pca: PCA, values: Matrix, names: list[str] | None = None) -> Matrix:
    """Estimate the gaps from as many components as `pca` keeps. Fit and return the new rows."""
    completed = impute_missing(values, int(pca.n_components or 0))
    pca.fit(add_column_names(completed, names))
    pca.model_.training_kind = "imputed"
    return completed


def fit_pairwise_values(pca: PCA, values: Matrix, names: list[str] | None = None) -> Vector:
    """Fit the pairwise matrix of rows with gaps. Return the negative eigenvalues that it loses."""
    named_values = add_column_names(values, names)
    with warnings.catch_warnings(record=True, action="always") as caught_warnings:
        if pca.scale:
            matrix = correlation_matrix(named_values, pairwise=True)
        else:
            matrix = covariance_matrix(named_values, pca.ddof, pairwise=True)
    eigenvalues = []
    if any(issubclass(caught.category, IndefiniteMatrixWarning) for caught in caught_warnings):
        eigenvalues = remove_negative_eigenvalues(matrix)

    columns = [[x for x in column if not isnan(x)] for column in zip(*values)]
    deviations = [std(column, pca.ddof) for column in columns] if pca.scale else None
    pca.set_params(scale=False)  # The matrix is final, even if its diagonal is no longer 1.
    named_matrix = add_column_names(matrix, names)
    pca.fit_covariance(named_matrix, map(mean, columns), len(values), deviations, standardized=True)
    pca.set_params(scale=deviations is not None)
    pca.model_.training_kind = "pairwise"
    return eigenvalues


def remove_negative_eigenvalues(matrix: Matrix) -> Vector:
    """Subtract λ v vᵀ from the matrix for each eigenvalue λ < 0, and return these eigenvalues."""
    negative_pairs = [(value, v) for value, v in zip(*eigen(matrix)) if value < 0]
    for value, v in negative_pairs:
        for row, x in zip(matrix, v):
            row[:] = [entry - value * (x * y) for entry, y in zip(row, v)]
    return [value for value, _ in negative_pairs]


def read_weighted_values(
    table: TableReader, spool: RowSpool
) -> tuple[Iterable[Vector], Vector | None]:
    """Return a stream of the rows' values, and their weights if the table has any."""
    rows = spool.record_rows(table.read_rows(include_dropped=True))
    if table.selection.weight is None:
        return (row.values for row in rows), None
    weights = [row.weight for row in rows]
    if not any(weights):
        raise ValueError(f"{table.source}: every weight is zero")
    return (row.values for row in spool.replay_rows()), weights
