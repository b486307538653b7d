"""`impute_missing`, whose result is defined as a fixed point."""

import numpy as np

import refpca

from .comparison import compare_results
from .pca_reference import generate_rows
from .statistics import remove_cells
from .topics import Topic

FIXED_POINT_TOLERANCE = 1e-6  # The iteration stops at changes of 1.5e-8 standard deviations.


def reconstruct_rows(completed, rank, units, gap_count):
    """Return the reconstruction in which each component is shrunk by 1 - σ²/λ."""
    mean = completed.mean(axis=0)
    u, s, vt = np.linalg.svd((completed - mean) / units, full_matrices=False)
    n, p = completed.shape
    discarded = s[rank : n - 1] ** 2
    degrees_of_freedom = (n - 1 - rank) * (p - rank) - gap_count
    noise = min(discarded.sum() * max(n - 1, p) / degrees_of_freedom, 5 * discarded.mean())
    return u[:, :rank] * np.maximum(s[:rank] - noise / s[:rank], 0) @ vt[:rank] * units + mean


def compare_imputation(case, directory):
    rows = remove_cells(generate_rows(case["shape"]))
    completed = np.array(refpca.impute_missing(rows, case["n_components"], case["scale"]))
    units = np.nanstd(rows, axis=0, ddof=1) if case["scale"] else 1
    reconstruction = reconstruct_rows(completed, case["n_components"], units, np.isnan(rows).sum())
    expected = np.where(np.isnan(rows), reconstruction, rows)
    yield from compare_results(completed, expected, "impute_missing", FIXED_POINT_TOLERANCE)


OPTIONS = {"shape": ["tall", "wide"], "n_components": [1, 3], "scale": [True, False]}
TOPICS = [Topic("imputation", OPTIONS, compare_imputation)]
