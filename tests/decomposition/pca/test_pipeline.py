"""The path of a fit: its length, its memory, and what it keeps for later rows."""

import copy
import pickle
import pickletools
import sys
import tracemalloc
from pathlib import Path
from random import Random

import pytest

import refpca
from refpca import PCA, Moments

README_ROWS = [[10, 20, 10], [2, 5, 2], [8, 17, 7], [9, 20, 10], [12, 22, 11]]


def generate_rows(row_count, width):
    random = Random(1)
    return ([random.gauss(1e6, 1 + j) for j in range(width)] for _ in range(row_count))


def test_a_default_fit_runs_at_most_55_functions_in_16_files():
    package_directory = Path(refpca.__file__).parent
    PCA().fit(README_ROWS)  # This resolves the lazy imports.
    codes = set()
    sys.setprofile(lambda frame, event, _: event == "call" and codes.add(frame.f_code))
    try:
        PCA().fit(README_ROWS)
    finally:
        sys.setprofile(None)
    functions = {
        (Path(code.co_filename), code.co_qualname)
        for code in codes
        if Path(code.co_filename).is_relative_to(package_directory) and "<" not in code.co_name
    }
    files = {path.name for path, _ in functions}
    assert "scatter.py" in files and not files & {"moments.py", "accumulator.py"}
    assert len(functions) <= 55
    assert len({path for path, _ in functions}) <= 16


def test_the_memory_of_a_fit_does_not_grow_with_an_iterator():
    def measure_peak_memory(row_count):
        tracemalloc.start()
        try:
            PCA().fit(generate_rows(row_count, 2))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    PCA().fit(generate_rows(3000, 2))  # This resolves the lazy imports.
    assert measure_peak_memory(12_000) < 1.5 * measure_peak_memory(3000)


@pytest.mark.parametrize("shape", [(3, 8), (8, 8), (1024, 2), (1025, 2), (2100, 2)])
def test_a_fit_keeps_the_moments_of_its_rows(shape):
    *rows, new_row = generate_rows(shape[0] + 1, shape[1])
    pca = PCA().fit(rows)
    duplicate = copy.copy(pca).partial_fit([new_row])
    assert pca.get_moments().covariance_matrix() == refpca.covariance_matrix(rows)
    assert duplicate.components_ == PCA().fit([*rows, new_row]).components_
    assert pca.n_samples_ == len(rows)


def test_a_pickle_of_moments_holds_only_their_json():
    moments = Moments(generate_rows(1100, 2))
    operations = pickletools.genops(pickle.dumps(moments))
    strings = [argument for _, argument, _ in operations if isinstance(argument, str)]
    assert strings == ["refpca.stats.moments", "Moments", moments.to_json()]
