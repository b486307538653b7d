"""Timing calls side by side, and printing the results as Markdown."""

import os
import re
import subprocess
import sys
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

ROOT = Path(__file__).parents[2]


class Settings(NamedTuple):
    data_directory: Path | None
    temporary_directory: Path
    row_pattern: re.Pattern

    def includes_row(self, *labels):
        """Return whether `row_pattern` matches the leading cells of a row, joined by spaces."""
        return bool(self.row_pattern.search(" ".join(map(str, labels))))


def measure_best_times(*calls, budget=0.15, clock=perf_counter):
    """Return each call's least time in seconds. They alternate, so that load affects all alike."""
    best_times = [float("inf")] * len(calls)
    total_times = [0.0] * len(calls)
    for repeat in range(1000):
        for index, call in enumerate(calls):
            if total_times[index] < (10 * budget if repeat < 3 else budget):
                start = clock()
                call()
                elapsed = clock() - start
                best_times[index] = min(best_times[index], elapsed)
                total_times[index] += elapsed
    return best_times


def make_environment(source_root=ROOT):
    """Return an environment that imports refpca from this tree, and caches its bytecode."""
    environment = os.environ | {"PYTHONPATH": str(source_root)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    return environment


def make_python_call(*arguments, source_root=ROOT):
    """Return a function that runs Python as a new process."""
    command = [sys.executable, "-P", *map(str, arguments)]
    environment = make_environment(source_root)
    return lambda: subprocess.run(command, env=environment, check=True, capture_output=True)


def make_command_call(*arguments, source_root=ROOT):
    """Return a function that runs the command `refpca`."""
    return make_python_call("-m", "refpca", *arguments, source_root=source_root)


def format_time(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{format_number(1000 * seconds)} ms"


def format_number(x):
    """Return two significant digits, without an exponent."""
    return f"{float(f'{x:.2g}'):g}"


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles):
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))
