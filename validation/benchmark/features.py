"""Features that have no peer in pure Python, beside the usual library, which is compiled."""

import warnings
from functools import partial
from random import Random

import numpy as np
import pandas as pd
import xarray as xr
from factor_analyzer import Rotator
from scipy.optimize import nnls
from sklearn import decomposition
from statsmodels.multivariate.factor import Factor
from statsmodels.multivariate.factor_rotation import rotate_factors
from statsmodels.multivariate.pca import PCA as StatsmodelsPCA

import refpca
import refpca.sklearn
from refpca import plots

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

SHAPES = (150, 8), (2000, 20)
LOADING_SHAPES = (25, 5), (100, 10)
FACTOR_STRENGTHS = 3, 2, 1


def compare_table_features(m, n, directory):
    """Yield (work, call, peer's name, peer's call) for m x n data, as the other generators do."""
    rows = inputs.generate_factor_table(m, n, FACTOR_STRENGTHS)
    array, random = np.array(rows), Random(0)
    weights = [random.uniform(1, 9) for _ in rows]
    yield (
        "`PCA.fit` with weights",
        lambda: refpca.PCA().fit(rows, sample_weight=weights),
        "NumPy",
        lambda: np.linalg.eigh(np.cov(rows, rowvar=False, aweights=weights)),
    )
    incomplete_rows = [[None if random.random() < 0.1 else x for x in row] for row in rows]
    frame = pd.DataFrame(incomplete_rows, dtype=float)
    call = partial(refpca.correlation_matrix, incomplete_rows, pairwise=True)
    yield "Pairwise correlations", call, "pandas", frame.corr
    yield (
        "`impute_missing`",
        partial(refpca.impute_missing, incomplete_rows, 3),
        "statsmodels",
        partial(StatsmodelsPCA, frame, 3, standardize=False, missing="fill-em"),
    )
    yield (
        "`refpca.sklearn.PCA`, fit and score",
        lambda: refpca.sklearn.PCA(3).fit(array).score(array),
        "scikit-learn",
        lambda: decomposition.PCA(3).fit(array).score(array),
    )
    yield (
        "`FactorAnalysis.fit`",
        partial(refpca.FactorAnalysis(3).fit, rows),
        "statsmodels",
        lambda: Factor(array, 3, method="ml").fit(),
    )


def compare_mixtures(m, n, directory):
    generator = np.random.default_rng(m)
    end_members = generator.uniform(0, 1, (3, n))
    array = generator.dirichlet([1] * 3, m) @ end_members + generator.uniform(0, 0.02, (m, n))
    yield (
        "`factorize_nonnegative`",
        partial(refpca.factorize_nonnegative, array.tolist(), 3),
        "scikit-learn, to 1e-9",
        partial(decomposition.NMF(3, tol=1e-9, max_iter=100_000).fit, array),
    )
    # A heavily weighted equation makes the proportions sum to 1.
    system = np.vstack([end_members.T, [1e6] * 3])
    yield (
        "`unmix_samples`",
        partial(refpca.unmix_samples, array.tolist(), end_members.tolist()),
        "SciPy's `nnls`",
        lambda: [nnls(system, [*sample, 1e6]) for sample in array],
    )


def compare_monitoring(m, n, directory):
    rows = inputs.generate_factor_table(m, n, FACTOR_STRENGTHS)
    pca, window = refpca.PCA(3).fit(rows), refpca.Moments(rows)

    def slide_window():
        window.add(rows[0])
        window.remove_rows(rows[:1])
        return window.covariance_matrix()

    peer = "NumPy, from all rows", partial(np.cov, np.array(rows), rowvar=False)
    yield "One step of a sliding window", slide_window, *peer
    yield "`compute_control_limits`", partial(pca.compute_control_limits, 0.01), "", None
    yield "`compute_contributions`", partial(pca.compute_contributions, rows), "", None
    model_path, table_path = directory / "model.json", directory / "table.csv"
    inputs.write_table(table_path, rows)
    make_command_call("fit", table_path, "-k", 3, "--save", model_path)()
    call = make_command_call("transform", model_path, table_path, "--false-alarm-rate", 0.01)
    yield "`refpca transform --false-alarm-rate`", call, "", None
    call = make_command_call(
        "export", model_path, "--language", "c", "--output", directory / "model.h"
    )
    yield "`refpca export`", call, "", None


def compare_fields(m, n, directory):
    """Use n time steps of m cells."""
    rows = inputs.generate_factor_table(n, m, FACTOR_STRENGTHS)
    coordinates = {
        "time": pd.date_range("2000-01-01", periods=n),
        "latitude": np.linspace(-45, 45, 10),
        "longitude": np.arange(m // 10),
    }
    path = directory / "field.nc"
    xr.DataArray(np.reshape(rows, (n, 10, -1)), coordinates, name="field").to_netcdf(path)
    call = make_command_call("eof", path, "--variable", "field", "-k", 3)
    yield "`refpca eof FILE.nc`", call, "eofs", make_python_call("-c", peers.EOFS_SCRIPT, path)
    pca = refpca.PCA(3).fit(rows)
    yield "`plots.draw_loading_curves`", lambda: str(plots.draw_loading_curves(pca)), "", None


def compare_rotations(variable_count, factor_count, directory):
    """Compare the default, which has several starts, with one start of the faster peer."""
    generator = np.random.default_rng(variable_count)
    loadings = generator.normal(0, 0.15, (variable_count, factor_count))
    for index, row in enumerate(loadings):
        row[index % factor_count] += 0.7
    loadings = loadings @ np.linalg.svd(loadings)[2].T
    for method, peer_name, peer in (
        ("varimax", "factor_analyzer", Rotator("varimax", False).fit),
        ("promax", "factor_analyzer", Rotator("promax").fit),
        ("oblimin", "statsmodels", partial(rotate_factors, method="quartimin")),
        ("geomin", "factor_analyzer", Rotator("geomin_obl", False).fit),
    ):
        call = partial(refpca.rotate_factors, loadings.T.tolist(), method, method == "promax")
        yield f"`rotate_factors`, {method}", call, peer_name, partial(peer, loadings)


GROUPS = [
    (compare_table_features, SHAPES),
    (compare_mixtures, SHAPES),
    (compare_monitoring, SHAPES),
    (compare_fields, SHAPES),
    (compare_rotations, LOADING_SHAPES),
]


def format_comparison(call, peer_call):
    seconds, *peer_seconds = measure_best_times(*filter(None, [call, peer_call]))
    ratios = [f"{format_number(x / seconds)}x" for x in peer_seconds]
    return ", ".join([format_time(seconds), *ratios])


def print_feature_table(settings):
    print_header("Work", "Peer", "Small", "Large")
    for generate_comparisons, shapes in GROUPS:
        cells = {}
        for shape in shapes:
            comparisons = generate_comparisons(*shape, settings.temporary_directory)
            for work, call, peer_name, peer_call in comparisons:
                if not settings.includes_row(work, peer_name):
                    continue
                with warnings.catch_warnings(action="ignore"):  # The peers warn at their caps.
                    cell = format_comparison(call, peer_call)
                cells.setdefault((work, peer_name), []).append(cell)
        for key, row in cells.items():
            print_row(*key, *row)
