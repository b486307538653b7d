"""`Moments` and the descriptive statistics."""

from itertools import product

import numpy as np

import refpca

from .comparison import Excluded, compare_results, define_call
from .pca_reference import describe_rows, generate_rows, generate_weights
from .topics import Topic


def remove_cells(rows):
    """Return a copy with a missing value in three rows, each in another column."""
    rows = rows.copy()
    rows[[1, 4, 5], [0, 2, 3]] = np.nan
    return rows


def compute_pairwise_matrix(rows, scale, ddof=1):
    """Return the covariances or correlations, each from the rows that have both columns."""
    matrix = np.empty((rows.shape[1], rows.shape[1]))
    for i, j in product(range(rows.shape[1]), repeat=2):
        pair = rows[:, [i, j]]
        pair = pair[~np.isnan(pair).any(axis=1)]
        matrix[i, j] = describe_rows(pair, scale=scale, ddof=ddof).covariance[0, 1]
    return matrix


def compare_statistics(case, directory):
    rows, ddof, pairwise = generate_rows("tall"), case["ddof"], case["pairwise"]
    x, y = rows.T[:2]
    table = remove_cells(rows) if pairwise else rows
    calls = {
        "mean": define_call(x.mean(), x),
        "variance": define_call(x.var(ddof=ddof), x, ddof),
        "std": define_call(x.std(ddof=ddof), x, ddof),
        "covariance": define_call(np.cov(x, y, ddof=ddof)[0, 1], x, y, ddof),
        "correlation": define_call(np.corrcoef(x, y)[0, 1], x, y),
        "covariance_matrix": define_call(
            compute_pairwise_matrix(table, False, ddof), table, ddof, pairwise=pairwise
        ),
        "correlation_matrix": define_call(
            compute_pairwise_matrix(table, True), table, pairwise=pairwise
        ),
    }
    for name, definition in calls.items():
        yield from compare_results(getattr(refpca, name), definition, name)


def compare_moments(case, directory):
    rows = generate_rows(case["shape"])
    weights = generate_weights(len(rows)) if case["weighted"] else np.ones(len(rows))
    moments = refpca.Moments(rows[1:3], weights[1:3])
    moments.add(rows[0])  # Its weight is 1.
    if case["update"] == "merge":
        moments += refpca.Moments(rows[3:], weights[3:])
    else:
        moments.extend(rows[3:], weights[3:])
    if case["update"] == "remove":
        moments.remove_rows(rows[:1])
        rows, weights = rows[1:], weights[1:]
    if case["loaded"]:
        moments = refpca.Moments.from_json(moments.to_json())
    sample = describe_rows(rows, weights, ddof=case["ddof"])
    definitions = {
        "count": sample.count,
        "mean": define_call(sample.mean),
        "covariance_matrix": define_call(sample.covariance, case["ddof"]),
        "correlation_matrix": define_call(describe_rows(rows, weights, scale=True).covariance),
    }
    updates = ("add", "extend", "remove_rows", "to_json", "from_json")
    definitions |= dict.fromkeys(updates, Excluded("called above"))
    helpers = ("accumulator", "copy_moments", "labels")
    definitions |= dict.fromkeys(helpers, Excluded("an undocumented helper"))
    yield from compare_results(moments, definitions, "Moments")


TOPICS = [
    Topic("statistics", {"ddof": [1, 0], "pairwise": [False, True]}, compare_statistics),
    Topic(
        "moments",
        {
            "shape": ["tall", "wide"],
            "weighted": [False, True],
            "ddof": [1, 0],
            "update": ["extend", "merge", "remove"],
            "loaded": [False, True],
        },
        compare_moments,
    ),
]
