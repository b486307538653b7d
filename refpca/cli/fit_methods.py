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
from collections.abc import Iterable
from math import isnan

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

type FitDetails = tuple[list[str], JSONObject]  # The notes and the JSON fields that a method adds.


def fit_table(pca: PCA, table: TableReader, spool: RowSpool, args: Namespace) -> FitDetails:
    """Fit `pca` by the method that the options select, and record the samples in `spool`."""
    if args.covariance:
        pca.fit_covariance(add_column_names(table.read_matrix(), table))
        return [], {}
    if args.pairwise:
        return fit_pairwise(pca, table, spool)
    if args.impute_missing:
        return fit_imputed(pca, table, spool, args.k)
    if args.resume:
        return fit_resumed(pca, table, spool, args.resume)
    values, weights = _read_weighted_values(table, spool)
    pca.fit(add_column_names(values, table), sample_weight=weights)
    return [], {}


def fit_resumed(pca: PCA, table: TableReader, spool: RowSpool, path: str) -> FitDetails:
    """Fit the rows of a checkpoint, and those of the table."""
    moments = load(path)
    if not isinstance(moments, Moments):
        raise ValueError(f"{path} is a model, but --resume needs a file from --save-moments")
    note = f"Resumed from {path}, which holds {format_count(moments.count, 'row')}."
    match_columns(table, get_names(moments.labels), moments.accumulator.width or len(table.names))
    values, weights = _read_weighted_values(table, spool)
    moments.extend(values if moments.count else add_column_names(values, table), weights)
    pca.fit_moments(moments)
    return [note], {}


def fit_imputed(pca: PCA, table: TableReader, spool: RowSpool, rank: int) -> FitDetails:
    """Fit the table after estimating its missing values from `rank` components."""
    all_rows = list(table.read_rows("partial", include_dropped=True))
    rows = [row for row in all_rows if not row.is_dropped]
    missing_count = _count_missing_values(rows)
    completed = impute_missing([row.values for row in rows], rank)
    for row, values in zip(rows, completed):
        row.values = values
    pca.fit(add_column_names((row.values for row in spool.record_rows(all_rows)), table))
    components = format_count(rank, "component")
    note = f"Imputed {format_count(missing_count, 'missing cell')} from {components}."
    return [note], {"missing_cells": missing_count}


def fit_pairwise(pca: PCA, table: TableReader, spool: RowSpool) -> FitDetails:
    """Fit the matrix in which each entry uses the rows that have both of its variables."""
    rows = list(spool.record_rows(table.read_rows("partial", include_dropped=True)))
    values = [row.values for row in rows]
    with warnings.catch_warnings(record=True, action="always") as caught_warnings:
        if pca.scale:
            matrix = correlation_matrix(add_column_names(values, table), pairwise=True)
        else:
            matrix = covariance_matrix(add_column_names(values, table), pca.ddof, pairwise=True)
    missing_count = _count_missing_values(rows)
    notes = [f"Pairwise deletion of {format_count(missing_count, 'missing cell')}."]
    eigenvalues = []
    if any(issubclass(caught.category, IndefiniteMatrixWarning) for caught in caught_warnings):
        eigenvalues = remove_negative_eigenvalues(matrix)
        notes.append(
            "The pairwise matrix is not positive semidefinite: it has "
            f"{format_count(len(eigenvalues), 'negative eigenvalue')}, down to "
            f"{eigenvalues[-1]:.6g}. Each was set to 0, which changes no other eigenvalue, but "
            "raises the total variance. --impute-missing avoids this."
        )

    columns = [[x for x in column if not isnan(x)] for column in zip(*values)]
    deviations = [std(column, pca.ddof) for column in columns] if pca.scale else None
    pca.set_params(scale=False)  # The matrix is final, even if its diagonal is no longer 1.
    pca.fit_covariance(
        add_column_names(matrix, table),
        map(mean, columns),
        len(rows),
        deviations,
        standardized=True,
    )
    pca.set_params(scale=deviations is not None)
    return notes, {"missing_cells": missing_count, "negative_eigenvalues": eigenvalues}


def remove_negative_eigenvalues(matrix: Matrix) -> Vector:
    """Subtract λ v vᵀ from the matrix for each eigenvalue λ < 0, and return these eigenvalues."""
    negative_pairs = [(value, v) for value, v in zip(*eigen(matrix)) if value < 0]
    for value, v in negative_pairs:
        for row, x in zip(matrix, v):
            row[:] = [entry - value * (x * y) for entry, y in zip(row, v)]
    return [value for value, _ in negative_pairs]


def _read_weighted_values(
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
