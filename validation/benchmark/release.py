"""This tree beside the last release. Each runs in its own process, and they take turns."""

import io
import subprocess
import sys
import tarfile
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import NamedTuple

from . import inputs
from .timing import (
    ROOT,
    format_time,
    make_command_call,
    make_environment,
    measure_best_times,
    print_header,
    print_row,
)

BASELINE_COMMIT = "118825b"
# The worker runs each line that it reads, and answers with an empty line.
WORKER = f"""
import sys, runpy, refpca
from refpca import oracle, plots
from refpca.teaching.explain import explain
globals().update(runpy.run_path({inputs.__file__!r}))
for line in sys.stdin:
    exec(line)
    print(flush=True)
"""
TABLE_SETUP = (
    "x = generate_table('short decimals', {}, {}); column = [row[0] for row in x];"
    "pca = refpca.PCA(3).fit(x); scores = pca.transform(x); frames = [[row] for row in x];"
    "bands = list(map(list, zip(*x)))"
)
TABLE_STATEMENTS = [
    "refpca.variance(column)",
    "refpca.covariance_matrix(x)",
    "refpca.PCA().fit(x)",
    "refpca.PCA().fit(bands)",
    "refpca.PCA(solver='svd').fit(x)",
    "refpca.PCA(solver='exact').fit(x)",
    "model = refpca.PCA(); [model.partial_fit([row]) for row in x]; model.components_",
    "pca.transform(x)",
    "pca.inverse_transform(scores)",
    "pca.hotelling_t2(x)",
    "pca.reconstruction_error(x)",
    "pca.rotated(restarts=0)",
    "pca.rotated()",
    "refpca.save(pca, 'model.json'); refpca.load('model.json')",
    "refpca.EOF().fit(frames)",
    "refpca.factorize(x, 2).end_members()",
    "refpca.decorrelate(bands).bands",
    "oracle.assert_pca(x, pca.explained_variance_, pca.components_)",
    "str(plots.biplot(pca, x))",
    "explain(x).text()",
]
MATRIX_SETUP = (
    "a = generate_symmetric_matrix('short decimals', {0}); pairs = refpca.eigen(a);"
    "triples = refpca.svd(a); c = refpca.correlation_matrix(generate_table('integers', 99, {0}))"
)
MATRIX_STATEMENTS = [
    "refpca.eigen(a)",
    "refpca.eigen(a, 'qr')",
    "refpca.eigen(a, 'charpoly')",
    "refpca.svd(a)",
    "refpca.PCA().fit_covariance(c)",
    "oracle.eigen(a)",
    "oracle.svd(a)",
    "oracle.assert_eigen(a, *pairs)",
    "oracle.assert_svd(a, *triples)",
]


class Workload(NamedTuple):
    size: str
    setup: str
    statements: list[str]
    min_ratio: float = 0


TALL_SHAPES = [(100, 50), (1000, 50), (200, 100), (400, 200)]
WIDE_SHAPES = [(50, 100), (50, 500), (100, 200), (200, 400)]
FACTOR_STRENGTHS = {
    "noise": [],
    "six factors": [32, 16, 8, 4, 2, 1],
    "ill-conditioned": [10_000, 1000, 100, 10],
}
SPEEDUP_WORKLOADS = [
    Workload(
        f"{m} x {n}, {kind}",
        f"x = generate_factor_table({m}, {n}, {strengths})",
        ["refpca.PCA().fit(x)", "refpca.PCA(scale=True).fit(x)"],
        2.5 if m > n else 2,
    )
    for m, n in TALL_SHAPES + WIDE_SHAPES
    for kind, strengths in FACTOR_STRENGTHS.items()
    if kind != "ill-conditioned" or (m, n) == (50, 500)
]
SPEEDUP_WORKLOADS.append(
    Workload(
        "100 variables",
        "c = refpca.correlation_matrix(generate_factor_table(400, 100, [3, 2, 1]))",
        ["refpca.run_parallel_analysis(c, 400)"],
        2,
    )
)
GENERAL_WORKLOADS = [
    *(
        Workload(f"{m} x {n}", TABLE_SETUP.format(m, n), TABLE_STATEMENTS)
        for m, n in [(150, 4), (3000, 12)]
    ),
    *(Workload(f"order {n}", MATRIX_SETUP.format(n), MATRIX_STATEMENTS) for n in (3, 30)),
    Workload("200 x 100", "x = generate_factor_table(200, 100)", ["refpca.PCA(5).fit(x)"]),
]


def extract_baseline(directory):
    archive = subprocess.check_output(["git", "archive", BASELINE_COMMIT, "refpca"], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(directory / "baseline")
    return directory / "baseline"


@contextmanager
def start_worker(source_root, directory):
    """Yield a function that runs a statement in a process that imports refpca from that tree."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command, environment = [sys.executable, "-c", WORKER], make_environment(source_root)
    with subprocess.Popen(command, env=environment, cwd=directory, **pipes) as process:

        def run_statement(statement):
            print(statement, file=process.stdin, flush=True)
            if not process.stdout.readline():
                raise RuntimeError(f"the worker failed on {statement}")

        yield run_statement


def print_workloads(workloads, baseline_root, settings):
    """Print a row for each statement, and return how many miss their least ratio."""
    missed_count = 0
    with ExitStack() as stack:
        workers = [
            stack.enter_context(start_worker(root, settings.temporary_directory))
            for root in (ROOT, baseline_root)
        ]
        for workload in workloads:
            statements = [s for s in workload.statements if settings.includes_row(s, workload.size)]
            if not statements:
                continue
            for run_statement in workers:
                run_statement(workload.setup)
            for statement in statements:
                # Repeat a short statement, so that the pipes take no part in its time.
                (seconds,) = measure_best_times(partial(workers[0], statement), budget=0.01)
                repeats = max(1, int(0.01 / seconds))
                loop = f"for _ in range({repeats}): {statement}"
                calls = [partial(run_statement, loop) for run_statement in workers]
                seconds, baseline_seconds = measure_best_times(*calls, budget=max(0.3, 3 * seconds))
                ratio = baseline_seconds / seconds
                required = f"{workload.min_ratio or ''}"
                if ratio < workload.min_ratio:
                    required += " MISSED"
                    missed_count += 1
                print_row(
                    f"`{statement}`",
                    workload.size,
                    format_time(seconds / repeats),
                    f"{ratio:.2f}",
                    required,
                )
    return missed_count


def print_speedup_table(settings):
    print_header("Work", "Input", "Time", f"Ratio to {BASELINE_COMMIT}", "Required")
    baseline_root = extract_baseline(settings.temporary_directory)
    return print_workloads(SPEEDUP_WORKLOADS, baseline_root, settings)


def print_regression_table(settings):
    directory = settings.temporary_directory
    print_header("Work", "Input", "Time", f"Ratio to {BASELINE_COMMIT}", "")
    baseline_root = extract_baseline(directory)
    print_workloads(GENERAL_WORKLOADS, baseline_root, settings)
    model_path = directory / "model.json"
    for m, n in (150, 4), (10_000, 12):
        path = inputs.write_table(
            directory / "table.csv", inputs.generate_table("short decimals", m, n)
        )
        make_command_call("fit", path, "--save", model_path)()
        for name, *arguments in (
            ["fit", path],
            ["fit", path, "--report", directory / "report.html"],
            ["transform", model_path, path],
            ["eof", path, "--shape", f"1x{n}"],
            ["factors", path],
            ["explain", path],
        ):
            work = f"`refpca {name} --report`" if "--report" in arguments else f"`refpca {name}`"
            if not settings.includes_row(work, f"{m} x {n}"):
                continue
            calls = [
                make_command_call(name, *arguments, source_root=root)
                for root in (ROOT, baseline_root)
            ]
            seconds, baseline_seconds = measure_best_times(*calls, budget=1)
            print_row(
                work, f"{m} x {n}", format_time(seconds), f"{baseline_seconds / seconds:.2f}", ""
            )
