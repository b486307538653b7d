"""The cost of the oracle's checks on LAPACK's results, in plain matrix products."""

from functools import partial

import numpy as np

from refpca import oracle

from . import peers
from .timing import format_number, measure_best_times, print_header, print_row

ORDERS = 144, 400, 1024  # Squares, so that each has a grid Laplacian.
TIMED_ROW_COUNT = 144  # The time of a product is scaled up from that of this many rows.


def compute_eigenpairs(matrix):
    values, vectors = np.linalg.eigh(matrix)
    return matrix.tolist(), values[::-1].tolist(), vectors.T[::-1].tolist()


def build_grid_laplacian(side):
    line = 2 * np.eye(side) - np.eye(side, k=1) - np.eye(side, k=-1)
    return np.kron(line, np.eye(side)) + np.kron(np.eye(side), line)


def generate_checks(a):
    """Yield each check's name, its greatest allowed cost, its call and its expected status."""
    matrix, values, vectors = compute_eigenpairs(a + a.T)
    check_eigen = partial(oracle.check_eigen, matrix)
    yield "All eigenpairs", 2.5, partial(check_eigen, values, vectors), "pass"
    laplacian_pairs = compute_eigenpairs(build_grid_laplacian(round(len(a) ** 0.5)))
    name = "The same for a grid Laplacian, whose values repeat"
    yield name, 2.5, partial(oracle.check_eigen, *laplacian_pairs), "pass"
    svd_arguments = [array.tolist() for array in (a, *np.linalg.svd(a))]
    yield "A full SVD", 5, partial(oracle.check_svd, *svd_arguments), "pass"
    yield "The leading 10 pairs", 0.6, partial(check_eigen, values[:10], vectors[:10]), "pass"
    skipped = values[:4] + values[5:11], vectors[:4] + vectors[5:11]
    yield "The same with a skipped pair, which fails", 0.6, partial(check_eigen, *skipped), "fail"


def assert_status(call, expected_status):
    report = call()
    assert report.status == expected_status, report


def print_check_table(settings):
    costs = {}
    for order in ORDERS:
        a = np.random.default_rng(order).normal(size=(order, order))
        rows = a.tolist()
        product_call = partial(peers.compute_plain_product, rows[:TIMED_ROW_COUNT], rows)
        for name, max_cost, call, status in generate_checks(a):
            if not settings.includes_row(name):
                continue
            seconds, product_seconds = measure_best_times(
                partial(assert_status, call, status), product_call, budget=1
            )
            cost = seconds / (product_seconds * order / TIMED_ROW_COUNT)
            costs.setdefault((name, max_cost), []).append(cost)
    print_header("Check", *(f"Order {order}" for order in ORDERS), "At most")
    missed_count = 0
    for (name, max_cost), row in costs.items():
        is_missed = max(row) > max_cost
        missed_count += is_missed
        print_row(name, *map(format_number, row), f"{max_cost} MISSED" if is_missed else max_cost)
    return missed_count
