"""The ratios that refpca requires of itself."""

import shutil
import statistics
import subprocess
from collections.abc import Callable
from functools import partial
from random import Random
from typing import NamedTuple

import mpmath
from mpmath import fp

import refpca
from refpca import oracle
from refpca.decomposition.resampling.bootstrap import resample_factors
from refpca.decomposition.resampling.intervals import BootstrapOptions
from refpca.oracle.generators import MatrixGenerator, mirror_upper_triangle

from ..inputs import read_csv, read_rocks, read_sst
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


class Target(NamedTuple):
    work: str
    call: Callable
    peer_name: str
    peer_call: Callable
    min_ratio: float


def generate_solver_targets(data_directory, directory):
    for n in 30, 60:
        a = MatrixGenerator(n).draw_uniform(n, n)
        symmetric = mirror_upper_triangle(a)
        svd_r = "`mpmath.fp.svd_r`", partial(fp.svd_r, fp.matrix(a))
        eigsy = "`mpmath.fp.eigsy`", partial(fp.eigsy, fp.matrix(symmetric))
        yield Target(f"`svd`, order {n}", partial(refpca.svd, a), *svd_r, 15)
        yield Target(
            f"`eigen` by QR, order {n}", partial(refpca.eigen, symmetric, "qr"), *eigsy, 15
        )
        if n == 30:
            yield Target("`eigen` by Jacobi, order 30", partial(refpca.eigen, symmetric), *eigsy, 4)
    random = Random(0)
    xs = [random.gauss(0, 1) for _ in range(200_000)]
    peer = "`statistics.variance`", partial(statistics.variance, xs)
    yield Target("`variance`, 200,000 floats", partial(refpca.variance, xs), *peer, 2)
    rows = inputs.generate_factor_table(500, 20)
    peer = "`mpmath.fp.svd_r`", partial(fp.svd_r, fp.matrix(peers.center_rows(rows)))
    yield Target("`PCA().fit`, 500 x 20", partial(refpca.PCA().fit, rows), *peer, 40)


def generate_proof_targets(data_directory, directory):
    import flint

    mpmath.mp.dps = 50
    flint.ctx.prec = 106
    for n in 40, 60:
        a = mirror_upper_triangle(MatrixGenerator(n).draw_uniform(n, n))
        work = f"`oracle.eigen`, order {n}"
        arb = "Arb, 106 bits", partial(flint.acb_mat(a).eig, right=True)
        yield Target(work, partial(oracle.eigen, a), *arb, 3)
        svd_r = "mpmath, 50 digits", partial(mpmath.svd_r, mpmath.matrix(a))
        yield Target(f"`oracle.svd`, order {n}", partial(oracle.svd, a), *svd_r, 30)
        for kind in "mixed scales", "rank-deficient":
            a = inputs.generate_symmetric_matrix(kind, n)
            eigsy = "mpmath, 50 digits", partial(mpmath.eigsy, mpmath.matrix(a))
            yield Target(f"{work}, {kind}", partial(oracle.eigen, a), *eigsy, 20)
        rows = inputs.generate_factor_table(n + 1, n)
        fit = refpca.PCA(solver="exact").fit
        work = f'`PCA(solver="exact")`, {n} x {n}'
        yield Target(
            work, partial(fit, rows[:n]), "The same with one more row", partial(fit, rows), 0.5
        )


def generate_command_targets(data_directory, directory):
    rows = inputs.generate_table("short decimals", 180, 13)
    path = inputs.write_table(directory / "table.csv", rows)
    fit = "`refpca fit`, 180 x 13", make_command_call("fit", path)
    yield Target(*fit, "A NumPy script", make_python_call("-c", peers.NUMPY_SCRIPT, path), 2)
    yield Target(
        *fit, "A scikit-learn script", make_python_call("-c", peers.SKLEARN_SCRIPT, path), 20
    )


def generate_application_targets(data_directory, directory):
    if not data_directory:
        return
    frames = read_sst(data_directory)[0]
    sea = peers.center_rows(
        [[x for row in frame for x in row if x is not None] for frame in frames]
    )
    peer = "`mpmath.fp.svd_r`", partial(fp.svd_r, fp.matrix(sea).T)
    yield Target("`EOF.fit`, SST", partial(refpca.EOF().fit, frames), *peer, 15)
    rocks = read_rocks(data_directory)
    peer = "`mpmath.fp.svd_r`", partial(fp.svd_r, fp.matrix(rocks))
    yield Target("`factorize`, rocks", partial(refpca.factorize, rocks), *peer, 15)
    bands = sorted(data_directory.glob("landsat/*.pgm"))
    call = make_command_call("bands", "--output", directory, *bands)
    peer = "scikit-learn and Pillow", make_python_call("-c", peers.BANDS_SCRIPT, directory, *bands)
    yield Target("`refpca bands --output`, Landsat", call, *peer, 1)


def generate_factor_targets(data_directory, directory):
    if not data_directory:
        return
    path = data_directory / "classic/harman74_cor.csv"
    options = "--covariance", "--n-samples", 145, "-k", 4, "--rotation", "oblimin"
    efa = "`refpca efa`, Harman74", make_command_call("efa", path, *options)
    for peer_name, script in (
        ("A statsmodels script", peers.STATSMODELS_SCRIPT),
        ("A factor_analyzer script", peers.FACTOR_ANALYZER_SCRIPT),
    ):
        yield Target(*efa, peer_name, make_python_call("-c", script, path), 2)


def generate_bootstrap_targets(data_directory, directory):
    if not data_directory:
        return
    cells = read_csv(data_directory / "classic/bfi.csv")[1:]
    rows = [list(map(float, row)) for row in cells if not {"", "NA"} & set(row)]
    analysis = refpca.FactorAnalysis(5).fit(rows)
    options = BootstrapOptions(2, "oblimin", True, 0.95, None, 0, 1)
    call = partial(resample_factors, analysis.model_, rows, options)

    def fit_twice():
        return [refpca.FactorAnalysis(5).fit(rows).rotated(method="oblimin") for _ in range(2)]

    yield Target("Two resamples of bfi, 5 factors, oblimin", call, "Two default fits", fit_twice, 4)


def generate_polychoric_targets(data_directory, directory):
    if not (data_directory and shutil.which("Rscript")):
        return
    path = data_directory / "classic/bfi.csv"
    script = (
        "psych::polychoric(na.omit(read.csv(commandArgs(TRUE))), correct=0, smooth=FALSE, "
        "global=FALSE, progress=FALSE)"
    )
    command = ["Rscript", "-e", script, path]
    peer = partial(subprocess.run, command, check=True, capture_output=True)
    call = make_command_call("efa", path, "-k", 5, "--polychoric")
    yield Target("`refpca efa --polychoric`, bfi", call, "psych's matrix alone", peer, 2)


TARGET_GROUPS = [
    generate_solver_targets,
    generate_proof_targets,
    generate_command_targets,
    generate_application_targets,
    generate_factor_targets,
    generate_polychoric_targets,
    generate_bootstrap_targets,
]


def print_target_table(settings):
    print_header("Work", "Against", "Time", "Ratio", "Required")
    missed_count = 0
    for generate_targets in TARGET_GROUPS:
        for target in generate_targets(settings.data_directory, settings.temporary_directory):
            if not settings.includes_row(target.work, target.peer_name):
                continue
            seconds, peer_seconds = measure_best_times(target.call, target.peer_call, budget=1)
            ratio = peer_seconds / seconds
            required = f"{target.min_ratio or ''}"
            if ratio < target.min_ratio:
                required += " MISSED"
                missed_count += 1
            print_row(
                target.work, target.peer_name, format_time(seconds), format_number(ratio), required
            )
    return missed_count
