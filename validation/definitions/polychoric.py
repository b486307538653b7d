"""`compute_polychoric_matrix` and `refpca efa --polychoric`."""

import json
from itertools import combinations

import numpy as np
from scipy import optimize, stats

import refpca

from .common_factors import NAMES, generate_items
from .comparison import Approximate, compare_results
from .factor_reference import (
    ReferenceFactors,
    compare_uniquenesses,
    define_bartlett_test,
    define_kmo,
)
from .pca_commands import define_json, define_table
from .printed import run_command, write_csv
from .statistics import compute_pairwise_matrix
from .topics import Topic

ITEM_COUNT = 5
OPTIMIZER_TOLERANCE = 1e-6  # A maximum is located to about the square root of the rounding errors.
OPTIONS = {
    "cuts": [(0,), (-0.8, 0, 0.4, 1.2)],
    "gaps": [None, "incomplete", "pairwise"],
    "method": ["maximum_likelihood", "principal_axis"],
}


def maximize_likelihood(x, y):
    """Return the two-step estimate, with cell probabilities by Gauss-Legendre quadrature over X."""
    is_present = ~np.isnan(x + y)
    counts = stats.contingency.crosstab(x[is_present], y[is_present]).count
    x_cuts, y_cuts = (
        stats.norm.ppf(np.r_[0, np.cumsum(counts.sum(axis))] / counts.sum()).clip(-9, 9)
        for axis in (1, 0)
    )
    nodes, weights = np.polynomial.legendre.leggauss(80)
    half_widths = np.diff(x_cuts)[:, None] / 2
    points = x_cuts[:-1, None] + half_widths * (1 + nodes)
    masses = half_widths * weights * stats.norm.pdf(points)

    def compute_loss(rho):
        conditional = stats.norm.cdf(y_cuts, rho * points[..., None], np.sqrt(1 - rho**2))
        probabilities = np.sum(masses[..., None] * np.diff(conditional), axis=1)
        return -counts[counts > 0] @ np.log(probabilities[counts > 0])

    return optimize.fminbound(compute_loss, -0.95, 0.95, xtol=1e-9)


def compare_polychoric(case, directory):
    rows = np.digitize(stats.zscore(generate_items(False)[:, :ITEM_COUNT]), case["cuts"]) ** 2.0
    if case["gaps"]:
        rows[[3, 20, 41], [4, 1, 4]] = np.nan
    is_pairwise, is_complete = case["gaps"] == "pairwise", ~np.isnan(rows).any(axis=1)
    used_rows = rows if is_pairwise else rows[is_complete]
    expected = np.eye(ITEM_COUNT)
    for i, j in combinations(range(ITEM_COUNT), 2):
        expected[i, j] = expected[j, i] = maximize_likelihood(*used_rows.T[[i, j]])
    matrix = np.array(refpca.compute_polychoric_matrix(used_rows, pairwise=is_pairwise))
    yield from compare_results(
        matrix, Approximate(expected, OPTIMIZER_TOLERANCE), "polychoric matrix"
    )

    path, method = write_csv(directory / "items.csv", rows, NAMES[:ITEM_COUNT]), case["method"]
    arguments = ["-k", 1, "--method", method, "--polychoric"] + ["--pairwise"] * is_pairwise
    document = json.loads(run_command("efa", path, *arguments, "--json"))
    yield from compare_uniquenesses(document["uniquenesses"], matrix, 1, method)
    reference = ReferenceFactors(matrix, None, document["uniquenesses"], 1, method)
    pearson, count = compute_pairwise_matrix(used_rows, True, 1), is_complete.sum()
    fields = define_table(NAMES[:ITEM_COUNT]) | define_json(reference.define_attributes())
    fields |= {
        "polychoric_matrix": matrix,
        "n_samples": count,
        "kmo": define_kmo(pearson),
        "bartlett": define_bartlett_test(pearson, count),
        "parallel_analysis": None,
        "method": method,
        "rotation": "varimax",
        "normalize": True,
        "rows_left_out": len(rows) - len(used_rows),
    }
    yield from compare_results(document, fields, "efa --polychoric --json")


TOPICS = [Topic("polychoric", OPTIONS, compare_polychoric)]
