"""The main functions beside their peers, at a small and a large size, on several kinds of input."""

import os
import statistics
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import mpmath
import numpy as np
from mpmath import fp

import refpca
from refpca import oracle

from . import inputs, peers
from .timing import (
    format_number,
    format_time,
    make_command_call,
    make_python_call,
    measure_best_times,
    print_header,
    print_row,
)

SPEED_GOAL = 2  # The least ratio to a pure-Python peer. A lower one is printed in bold.


class Comparison(NamedTuple):
    work: str
    call: Callable
    peer_name: str = ""
    peer_call: Callable | None = None
    numpy_call: Callable | None = None


def compare_statistics(kind, m, n, directory):
    rows = inputs.generate_table(kind, m, n)
    x, y, *_ = map(list, zip(*rows))
    for name, peer_name, peer, numpy_function, arguments in (
        ("mean", "`statistics`", statistics.mean, np.mean, [x]),
        ("variance", "`statistics`", statistics.variance, np.var, [x]),
        ("covariance", "`Fraction` sums", peers.compute_exact_covariance, np.cov, [x, y]),
    ):
        call, peer_call, numpy_call = (
            partial(function, *arguments)
            for function in (getattr(refpca, name), peer, numpy_function)
        )
        yield Comparison(f"`{name}`", call, peer_name, peer_call, numpy_call)
    yield Comparison(
        "`covariance_matrix`",
        lambda: refpca.covariance_matrix(rows),
        "`statistics`, which rounds",
        lambda: peers.build_pair_matrix(statistics.covariance, rows),
        lambda: np.cov(rows, rowvar=False),
    )


def compare_solvers(kind, m, n, directory):
    a = inputs.generate_table(kind, m, n)
    symmetric = inputs.generate_symmetric_matrix(kind, n)
    svd_calls = "mpmath.fp", partial(peers.compute_svd, a), partial(np.linalg.svd, a)
    eigen_calls = (
        "mpmath.fp",
        lambda: fp.eigsy(fp.matrix(symmetric)),
        partial(np.linalg.eigh, symmetric),
    )
    yield Comparison("`svd`", partial(refpca.svd, a), *svd_calls)
    for method in "jacobi", "qr":
        yield Comparison(
            f"`eigen`, {method}", partial(refpca.eigen, symmetric, method), *eigen_calls
        )


def compare_exact_solvers(kind, m, n, directory):
    os.environ["SYMPY_GROUND_TYPES"] = "python"
    from sympy import QQ
    from sympy.polys.matrices import DomainMatrix

    mpmath.mp.dps = 50
    a = inputs.generate_table(kind, m, n)
    symmetric = inputs.generate_symmetric_matrix(kind, n)

    def compute_sympy_charpoly():
        rows = [[QQ(*x.as_integer_ratio()) for x in row] for row in symmetric]
        return DomainMatrix(rows, (n, n), QQ).charpoly()

    eigsy = "mpmath, 50 digits", lambda: mpmath.eigsy(mpmath.matrix(symmetric))
    svd_r = "mpmath, 50 digits", lambda: mpmath.svd_r(mpmath.matrix(a))
    yield Comparison(
        "`charpoly`", partial(refpca.charpoly, symmetric), "SymPy", compute_sympy_charpoly
    )
    yield Comparison("`eigen`, charpoly", partial(refpca.eigen, symmetric, "charpoly"), *eigsy)
    yield Comparison("`oracle.eigen`", partial(oracle.eigen, symmetric), *eigsy)
    yield Comparison("`oracle.svd`", partial(oracle.svd, a), *svd_r)


def compare_decompositions(kind, m, n, directory):
    rows = inputs.generate_table(kind, m, n)
    pca = refpca.PCA(2).fit(rows)
    frames = [[row] for row in rows]

    def compute_numpy_pca():
        x = np.array(rows)
        return np.linalg.svd(x - x.mean(axis=0), full_matrices=False)

    svd_calls = "mpmath.fp", partial(peers.compute_svd, rows), compute_numpy_pca
    yield Comparison(
        "`PCA.fit`",
        lambda: refpca.PCA().fit(rows),
        "`statistics` and mpmath.fp, which round",
        partial(peers.compute_pca, rows),
        compute_numpy_pca,
    )
    yield Comparison(
        "`transform`",
        partial(pca.transform, rows),
        "mpmath.fp",
        lambda: peers.multiply_by_transpose(peers.center_rows(rows), pca.components_),
        lambda: (np.array(rows) - pca.mean_) @ np.array(pca.components_).T,
    )
    yield Comparison("`EOF.fit`", lambda: refpca.EOF().fit(frames), *svd_calls)
    yield Comparison("`factorize`", partial(refpca.factorize, rows), *svd_calls)
    if kind != "wide":
        bands = list(map(list, zip(*rows)))
        yield Comparison("`decorrelate`", partial(refpca.decorrelate, bands), *svd_calls)


def compare_commands(kind, m, n, directory):
    path = inputs.write_table(directory / "table.csv", inputs.generate_table(kind, m, n))
    numpy_call = make_python_call("-c", peers.NUMPY_SCRIPT, path)
    yield Comparison("`refpca fit`", make_command_call("fit", path), numpy_call=numpy_call)


TABLE_SHAPES = (150, 4), (10_000, 12)
GROUPS = [
    (compare_statistics, TABLE_SHAPES, inputs.KINDS[:4]),
    (compare_decompositions, TABLE_SHAPES, inputs.KINDS),
    (compare_commands, TABLE_SHAPES, inputs.KINDS),
    (compare_solvers, ((3, 3), (100, 100)), inputs.KINDS[:4]),
    (compare_exact_solvers, ((3, 3), (50, 50)), inputs.KINDS[:4]),
]


class Timing(NamedTuple):
    seconds: float
    peer_ratio: float | None
    numpy_ratio: float | None


def time_comparison(comparison):
    calls = list(filter(None, [comparison.call, comparison.peer_call, comparison.numpy_call]))
    times = dict(zip(calls, measure_best_times(*calls)))
    seconds = times[comparison.call]
    ratios = [
        call and times[call] / seconds for call in (comparison.peer_call, comparison.numpy_call)
    ]
    return Timing(seconds, *ratios)


def format_worst_timing(timings):
    times, peer_ratios, numpy_ratios = zip(*timings)
    text = format_time(max(times))
    if peer_ratios[0]:
        ratio = f"{format_number(min(peer_ratios))}x"
        text += f", {ratio}" if min(peer_ratios) >= SPEED_GOAL else f", **{ratio}**"
    if numpy_ratios[0]:
        text += f" ({format_number(min(numpy_ratios))}x)"
    return text


def print_size_table(settings):
    """Print the longest time and the worst ratios over the kinds of input, at each size."""
    print_header("Work", "Peer", "Sizes", "Small", "Large")
    for generate_comparisons, shapes, kinds in GROUPS:
        timings = defaultdict(lambda: defaultdict(list))
        for shape in shapes:
            for kind in kinds:
                for comparison in generate_comparisons(kind, *shape, settings.temporary_directory):
                    key = comparison.work, comparison.peer_name
                    if settings.includes_row(*key):
                        timings[key][shape].append(time_comparison(comparison))
        sizes = ", ".join(f"{m} x {n}" for m, n in shapes)
        for key, by_shape in timings.items():
            print_row(*key, sizes, *map(format_worst_timing, by_shape.values()))
