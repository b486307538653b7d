"""The library on MicroPython's unix port, beside CPython and beside an exported scorer."""

import os
import shutil
import subprocess
import sys

import refpca
from refpca.embedded.export import export_model

from . import inputs
from .timing import ROOT, format_number, format_time, print_header, print_row

SCRIPT = """
import gc, random, time, refpca
random.seed(1)
for m, n in (150, 4), (1000, 12):
    rows = [[random.randint(1, 9999) / 100 for _ in range(n)] for _ in range(m)]
    pca = refpca.PCA(3).fit(rows)
    best_time = 1e9
    for _ in range(5):
        gc.collect()
        start = time.time_ns()
        %s
        best_time = min(best_time, (time.time_ns() - start) / 1e9)
    print(best_time)
"""
STATEMENTS = {
    "`partial_fit` by rows, and the solve": (
        "model = refpca.PCA(); [model.partial_fit([row]) for row in rows]; model.components_"
    ),
    "`transform`": "pca.transform(rows)",
    "`svd`": "refpca.svd(rows)",
}
# Prints the least times of the exported scorer, of the library's same results, and of its scores.
EXPORT_SCRIPT = """
import gc, sys, time, refpca
sys.path.append(%(directory)r)
from scorer import score_row
model = refpca.load(%(directory)r + "/model.json")
def score_with_library(row):
    return model.transform([row]), model.hotelling_t2([row]), model.reconstruction_error([row])
calls = score_row, score_with_library, lambda row: model.transform([row])
row = [0.3 * j for j in range(8)]
best_times = [1e18] * len(calls)
for _ in range(50):
    for index, call in enumerate(calls):
        gc.collect()
        start = time.time_ns()
        for _ in range(40):
            call(row)
        best_times[index] = min(best_times[index], time.time_ns() - start)
print(*best_times)
"""
MICROPYTHON = ["micropython", "-X", "heapsize=64M"]


def measure_times(interpreter, script):
    """Return the numbers that the script prints."""
    environment = os.environ | {"MICROPYPATH": ".", "PYTHONPATH": "."}
    output = subprocess.check_output([*interpreter, "-c", script], cwd=ROOT, env=environment)
    return list(map(float, output.split()))


def print_micropython_table(settings):
    if not shutil.which("micropython"):
        return
    print_header("MicroPython, and its time over CPython's", "150 x 4", "1000 x 12")
    for work, statement in STATEMENTS.items():
        if not settings.includes_row(work):
            continue
        times = measure_times(MICROPYTHON, SCRIPT % statement)
        cpython_times = measure_times([sys.executable], SCRIPT % statement)
        cells = [f"{format_time(a)}, {format_number(a / b)}x" for a, b in zip(times, cpython_times)]
        print_row(work, *cells)
    print_export_table(settings)


def print_export_table(settings):
    directory = settings.temporary_directory
    print_header("Components", "Ratio to the library's three calls", "To `transform` alone")
    rows = inputs.generate_factor_table(200, 8, [3, 2, 1])
    for name, model in (
        ("3", refpca.PCA(3).fit(rows).model_),
        ("7", refpca.PCA(7).fit(rows).model_),
        ("5, rotated", refpca.PCA(5).fit(rows).rotated()),
    ):
        if not settings.includes_row(name):
            continue
        refpca.save(model, directory / "model.json")
        (directory / "scorer.py").write_text(export_model(model, "python").source)
        script = EXPORT_SCRIPT % {"directory": str(directory)}
        export_time, *library_times = measure_times(MICROPYTHON, script)
        print_row(name, *(format_number(x / export_time) for x in library_times))
