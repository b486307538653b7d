"""The cost of the oracle's checks on LAPACK's results, in plain products or in real checks."""

from functools import partial
from time import process_time

import numpy as np

from refpca import oracle

from . import peers
from .timing import format_number, measure_best_times, print_header, print_row

ORDERS = 144, 400, 1024  # Squares, so that each has a grid Laplacian.
COMPLEX_ORDERS = 36, 144
MAX_COMPLEX_COST = 5  # In real checks of the same order.
TIMED_ROW_COUNT = 144  # The time of a product is scaled up from that of this many rows.


def compute_eigenpairs(matrix):
    values, vectors = np.linalg.eigh(matrix)
    return matrix.tolist(), values[::-1].tolist(), vectors.T[::-1].tolist()


def build_grid_laplacian(side):
    line = 2 * np.eye(side) - np.eye(side, k=1) - np.eye(side, k=-1)
    return np.kron(line, np.eye(side)) + np.kron(np.eye(side), line)


def generate_checks(a):
    """Yield each check's name, its greatest allowed cost, its call and its expected status."""
    matrix, values, vectors = compute_eigenpairs(a + a.conj().T)
    check_eigen = partial(oracle.check_eigen, matrix)
    yield "All eigenpairs", 2.5, partial(check_eigen, values, vectors), "pass"
    laplacian = build_grid_laplacian(round(len(a) ** 0.5))
    phases = a[0] / abs(a[0]) if np.iscomplexobj(a) else np.ones(len(a))
    laplacian_pairs = compute_eigenpairs(np.outer(phases, phases.conj()) * laplacian)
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
    return print_costs("Check", ORDERS, costs)


def generate_checks_with_fewer_vectors(a):
    """As `generate_checks`, for those that have no limit in plain products."""
    matrix, values, _ = compute_eigenpairs(a + a.conj().T)
    yield "Eigenvalues alone", None, partial(oracle.check_eigen, matrix, values), "pass"
    rows, _, s, vt = [array.tolist() for array in (a, *np.linalg.svd(a))]
    yield "An SVD with one side", None, partial(oracle.check_svd, rows, None, s, vt), "pass"
    yield "Singular values alone", None, partial(oracle.check_svd, rows, None, s, None), "pass"


def print_complex_check_table(settings):
    costs = {}
    for order in COMPLEX_ORDERS:
        a, b = np.random.default_rng(order).normal(size=(2, order, order))
        checks = [
            [*generate_checks(x), *generate_checks_with_fewer_vectors(x)] for x in (a + 1j * b, a)
        ]
        for (name, _, call, status), (_, _, real_call, _) in zip(*checks):
            if settings.includes_row(name):
                calls = [partial(assert_status, x, status) for x in (call, real_call)]
                seconds, real_seconds = measure_best_times(*calls, clock=process_time)
                costs.setdefault((name, MAX_COMPLEX_COST), []).append(seconds / real_seconds)
    return print_costs("Complex check", COMPLEX_ORDERS, costs)


def print_costs(title, orders, costs):
    """Print the cost at each order, by name and limit. Return how many rows exceed their limit."""
    print_header(title, *(f"Order {order}" for order in orders), "At most")
    missed_count = 0
    for (name, max_cost), row in costs.items():
        is_missed = max(row) > max_cost
        missed_count += is_missed
        print_row(name, *map(format_number, row), f"{max_cost} MISSED" if is_missed else max_cost)
    return missed_count
