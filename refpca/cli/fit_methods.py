"""The ways in which `refpca fit` turns a table into a fitted PCA."""

__lazy_modules__ = [
    "refpca.decomposition.pca.imputation",
    "refpca.io.models",
    "refpca.linalg.eigen",
    "refpca.stats.descriptive",
    "warnings",
]

import warnings
from argparse import Namespace
from collections.abc import Callable, Iterable
from math import isnan

from ..core.containers import Container
from ..core.errors import IndefiniteMatrixWarning
from ..core.labels import get_names
from ..core.types import Matrix, Vector
from ..decomposition.pca.estimator import PCA
from ..decomposition.pca.imputation import impute_missing
from ..io.models import load
from ..io.tables import Row, TableReader
from ..linalg.eigen import eigen
from ..reporting.formatting import format_count
from ..stats.descriptive import correlation_matrix, covariance_matrix, mean, std
from ..stats.moments import Moments
from .inputs import add_column_names, match_columns
from .results import JSONObject
from .spool import RowSpool

# Rows with gaps, and the function that fits a PCA to them or to a resample of them.
type IncompleteRows = tuple[Matrix, Callable[[PCA, Matrix], object]]


class FitDetails:
    """The `notes` and the JSON `fields` that a method adds, and any `incomplete_rows`."""

    def __init__(
        self, notes: list[str], fields: JSONObject, incomplete_rows: IncompleteRows | None = None
    ) -> None:
        self.notes = notes
        self.fields = fields
        self.incomplete_rows = incomplete_rows


def fit_table(pca: PCA, table: TableReader, spool: RowSpool, args: Namespace) -> FitDetails:
    """Fit `pca` by the method that the options select, and record the samples in `spool`."""
    if args.covariance:
        pca.fit_covariance(add_column_names(table.read_matrix(), table))
        return FitDetails([], {})
    if args.pairwise:
        return fit_pairwise(pca, table, spool)
    if args.impute_missing:
        return fit_imputed(pca, table, spool, args.k)
    if args.resume:
        return fit_resumed(pca, table, spool, args.resume)
    values, weights = read_weighted_values(table, spool)
    pca.fit(add_column_names(values, table), sample_weight=weights)
    return FitDetails([], {})


def fit_resumed(pca: PCA, table: TableReader, spool: RowSpool, path: str) -> FitDetails:
    """Fit the rows of a checkpoint, and those of the table."""
    moments = load(path)
    if not isinstance(moments, Moments):
        raise ValueError(f"{path} is a model, but --resume needs a file from --save-moments")
    note = f"Resumed from {path}, which holds {format_count(moments.count, 'row')}."
    match_columns(table, get_names(moments.labels), moments.accumulator.width or len(table.names))
    values, weights = read_weighted_values(table, spool)
    moments.extend(values if moments.count else add_column_names(values, table), weights)
    pca.fit_moments(moments)
    return FitDetails([note], {})


def fit_imputed(pca: PCA, table: TableReader, spool: RowSpool, rank: int) -> FitDetails:
    """Fit the table after estimating its missing values from `rank` components."""
    all_rows = list(table.read_rows("partial", include_dropped=True))
    rows = [row for row in all_rows if not row.is_dropped]
    missing_count = _count_missing_values(rows)
    incomplete_values = [row.values for row in rows]
    for row, values in zip(rows, fit_imputed_values(pca, incomplete_values, table.names)):
        row.values = values
    list(spool.record_rows(all_rows))
    components = format_count(rank, "component")
    note = f"Imputed {format_count(missing_count, 'missing cell')} from {components}."
    incomplete_rows = incomplete_values, fit_imputed_values
    return FitDetails([note], {"missing_cells": missing_count}, incomplete_rows)


def fit_imputed_values(pca: PCA, values: Matrix, names: list[str] | None = None) -> Matrix:
    """Estimate the gaps from as many components as `pca` keeps. Fit and return the new rows."""
    completed = impute_missing(values, int(pca.n_components or 0))
    pca.fit(Container(completed, (), (None, names)))
    pca.model_.training_kind = "imputed"
    return completed


def fit_pairwise(pca: PCA, table: TableReader, spool: RowSpool) -> FitDetails:
    """Fit the matrix in which each entry uses the rows that have both of its variables."""
    rows = list(spool.record_rows(table.read_rows("partial", include_dropped=True)))
    values = [row.values for row in rows]
    eigenvalues = fit_pairwise_values(pca, values, table.names)
    missing_count = _count_missing_values(rows)
    notes = [f"Pairwise deletion of {format_count(missing_count, 'missing cell')}."]
    if eigenvalues:
        notes.append(
            "The pairwise matrix is not positive semidefinite: it has "
            f"{format_count(len(eigenvalues), 'negative eigenvalue')}, down to "
            f"{eigenvalues[-1]:.6g}. Each was set to 0, which changes no other eigenvalue, but "
            "raises the total variance. --impute-missing avoids this."
        )
    fields = {"missing_cells": missing_count, "negative_eigenvalues": eigenvalues}
    return FitDetails(notes, fields, (values, fit_pairwise_values))


def fit_pairwise_values(pca: PCA, values: Matrix, names: list[str] | None = None) -> Vector:
    """Fit the pairwise matrix of rows with gaps. Return the negative eigenvalues that it loses."""
    named_values = Container(values, (), (None, names))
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
    named_matrix = Container(matrix, (), (None, names))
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


def _count_missing_values(rows: list[Row]) -> int:
    return sum(isnan(x) for row in rows for x in row.values)
