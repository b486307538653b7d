"""`EOF`, its rotated models, `latitude_weights`, and `refpca eof`."""

import json
import re

import numpy as np

import refpca

from .comparison import Derived, Excluded, compare_results, define_call
from .imputation import FIXED_POINT_TOLERANCE, reconstruct_rows
from .pca_commands import define_json, read_csv_columns
from .pca_reference import ReferencePCA, describe_rows
from .printed import compare_text, extract_text, run_command, write_csv
from .reports import compare_reports, compare_scree_plot, define_summary
from .rotations import METHODS, OBLIQUE_METHODS, compare_rotation, recover_rotation
from .topics import Topic

GRID_SHAPE = (4, 3)
CELL_COUNT = 12
LATITUDES = {"latitude": [-30, 0, 45, 70], "pole": [0, 30, 60, 90]}  # A pole has no weight.
OPTIONS = {
    "frame_count": [30, 9],
    "n_components": [3, 0.9, None],
    "is_persistent": [False, True],
    "weights": [None, "latitude", "pole", "cells"],
    "center": [True, False],
    "scale": [False, True],
    "gaps": [None, "every frame", "masked", "imputed"],
    "rotation": [None, *METHODS],
    "normalize": [True, False],
}
ROTATED_COUNT = 3  # How many patterns a rotation keeps if the fit kept all.


def generate_frames(case, seed=0):
    """Return a frame in each row, with three patterns, noise, and the gaps of `case`."""
    generator = np.random.default_rng(seed)
    patterns = np.eye(3)[:, np.arange(CELL_COUNT) % 3] + generator.normal(0, 0.2, (3, CELL_COUNT))
    amplitudes = generator.normal(size=(case["frame_count"], 3))
    if case["is_persistent"]:  # Moving sums are correlated in time.
        amplitudes = sum(np.roll(amplitudes, lag, axis=0) for lag in range(4)) / 2
    rows = amplitudes @ patterns
    rows += generator.normal(0, 0.25, rows.shape)
    rows = rows * np.linspace(1, 2, CELL_COUNT) + generator.normal(size=CELL_COUNT)
    if case["gaps"]:
        rows[:, 4] = np.nan
    if case["gaps"] in ("masked", "imputed") and not seed:
        rows[[1, 5], [2, 7]] = np.nan
    return rows


def compute_weights(case):
    """Return the weight of each cell."""
    if case["weights"] in LATITUDES:
        cosines = np.cos(np.radians(LATITUDES[case["weights"]])).round(15)
        return np.repeat(np.sqrt(cosines), GRID_SHAPE[1])
    return np.linspace(2, 0.5, CELL_COUNT) if case["weights"] else np.ones(CELL_COUNT)


def impute_rows(rows, rank, scale):
    """Return the fixed point that refpca reports, after a check that it is one."""
    completed = np.array(refpca.impute_missing(rows, rank, scale))
    units = np.nanstd(rows, axis=0, ddof=1) if scale else 1
    reconstruction = reconstruct_rows(completed, rank, units, np.isnan(rows).sum())
    expected = np.where(np.isnan(rows), reconstruction, rows)
    np.testing.assert_allclose(completed, expected, rtol=0, atol=FIXED_POINT_TOLERANCE)
    return completed


class ReferenceEOF:
    """The PCA of the weighted frames of `case`. `actual_patterns` select any null vectors."""

    def __init__(self, case, actual_patterns):
        self.case = case
        rows = generate_frames(case)
        is_missing = np.isnan(rows)
        self.is_kept = ~(is_missing.all(0) if case["gaps"] == "imputed" else is_missing.any(0))
        rows = rows[:, self.is_kept]
        if case["gaps"] == "imputed":
            rows = impute_rows(rows, case["n_components"], case["scale"])
        unweighted = describe_rows(rows, None, case["center"], case["scale"])
        self.mean, self.anomalies = unweighted.mean, rows - unweighted.mean
        self.weights = compute_weights(case)[self.is_kept] / unweighted.scale
        self.sample = describe_rows(self.anomalies * self.weights, center=False)
        count = case["n_components"]
        if isinstance(count, float):
            values = np.linalg.eigvalsh(self.sample.covariance)[::-1]
            count = 1 + np.argmax(np.cumsum(values) >= count * values.sum())
        self.pca = ReferencePCA(self.sample, self.select_cells(actual_patterns), count)

    def select_cells(self, frames):
        return np.array(frames, float).reshape(-1, CELL_COUNT)[:, self.is_kept]

    def build_frames(self, rows):
        frames = np.full((len(rows), CELL_COUNT), np.nan)
        frames[:, self.is_kept] = rows
        return frames.reshape(-1, *GRID_SHAPE)

    def adopt_rotation(self, patterns, variances):
        """Take the rotation from refpca's results, and return the messages of its check."""
        count = (self.case["n_components"] and self.pca.count) or ROTATED_COUNT
        unrotated, patterns = self.pca.loadings[:count], self.select_cells(patterns)
        rotation = recover_rotation(patterns * np.sqrt(variances)[:, None], unrotated)
        self.pca = ReferencePCA(self.sample, patterns, count, rotation=rotation)
        method, normalize = self.case["rotation"], self.case["normalize"]
        return compare_rotation(unrotated[:, self.weights > 0], rotation, method, normalize)

    def compute_amplitudes(self, anomalies):
        return self.pca.compute_scores(anomalies * self.weights)

    def count_significant_patterns(self):
        """Return the number of singular values above Gavish and Donoho's threshold."""
        shape = len(self.anomalies) - self.case["center"], np.count_nonzero(self.weights)
        values = np.linalg.svdvals(self.anomalies * self.weights)[: min(shape)]
        factor = np.polyval([0.56, -0.95, 1.82, 1.43], min(shape) / max(shape))
        return np.sum(values > factor * np.median(values))

    def reconstruct_frames(self, count=None):
        """Return the mean plus the leading terms of a regression on the amplitudes."""
        amplitudes = self.compute_amplitudes(self.anomalies)[:, : self.pca.rank]
        coefficients = np.linalg.lstsq(amplitudes, self.anomalies)[0]
        return self.build_frames(amplitudes[:, :count] @ coefficients[:count] + self.mean)

    def compute_maps(self):
        """Return each cell's covariance and correlation with each standardized amplitude."""
        rank, k = self.pca.rank, self.pca.count
        amplitudes = self.compute_amplitudes(self.anomalies)[:, :rank]
        correlations = np.zeros((k, len(self.mean)))
        correlations[:rank] = np.corrcoef(amplitudes.T, self.anomalies.T)[:rank, rank:]
        return {
            "covariance_maps": self.build_frames(correlations * self.anomalies.std(0, ddof=1)),
            "correlation_maps": self.build_frames(correlations),
        }

    def define_north_rule(self):
        """Return the effective counts, the sampling errors, and the groups that they give."""
        pca, n = self.pca, len(self.anomalies)
        names = "n_effective_frames_", "sampling_errors_", "degenerate_groups_", "n_interpretable_"
        if pca.is_rotated:
            return dict.fromkeys(names)
        series, singular_values, _ = np.linalg.svd(self.anomalies * self.weights, False)
        is_null = singular_values < 1e-12 * singular_values[0]
        values = np.where(is_null, 0, singular_values**2)[: pca.count + 1]
        with np.errstate(invalid="ignore"):  # A null vector may be constant.
            rhos = 1 - np.sum(np.diff(series, axis=0) ** 2, 0) / (2 * n * series.var(0))
        rhos = np.where(~is_null & (rhos > 2 / np.sqrt(n)), rhos, 0)[: len(values)]
        products = np.outer(rhos, rhos)
        counts = np.maximum(n * (1 - products) / (1 + products), 1)
        margins = np.sqrt(2 / np.diag(counts, 1))
        is_separated = values[:-1] * (1 - margins) > values[1:] * (1 + margins)
        runs = np.split(np.arange(len(values)), np.flatnonzero(is_separated) + 1)
        limit = min(pca.count, self.count_significant_patterns())
        own_counts = np.diag(counts)[: pca.count]
        results = (
            own_counts,
            pca.variances * np.sqrt(2 / own_counts),
            [run for run in runs if len(run) > 1],
            sum(len(run) == 1 and run[0] < limit for run in runs),
        )
        return dict(zip(names, results))

    def define_attributes(self):
        pca = self.pca
        return self.define_north_rule() | {
            "patterns_": self.build_frames(pca.components),
            "amplitudes_": self.compute_amplitudes(self.anomalies),
            "mean_": self.build_frames([self.mean])[0],
            "explained_variance_": pca.variances,
            "explained_variance_ratio_": pca.shares,
            "spectrum_": pca.eigenvalues / pca.total_variance,
            "n_significant_": self.count_significant_patterns(),
            "factor_correlation_": pca.correlation,
        }

    def list_table_rows(self):
        """Return the sequences of numbers in the summary."""
        pca = self.pca
        columns = [pca.variances]
        counts = [np.sum(~self.is_kept), self.count_significant_patterns()]
        if not pca.is_rotated:
            north = self.define_north_rule()
            counts.insert(1, north["n_interpretable_"])
            columns.append(north["sampling_errors_"])
            if min(north["n_effective_frames_"]) < len(self.anomalies):
                columns.append(north["n_effective_frames_"])
        if pca.shares.min() > -1e-12:
            columns += [pca.shares, np.cumsum(pca.shares)]
        rows = [counts, np.transpose(columns).ravel()]
        is_oblique = pca.is_rotated and self.case["rotation"] in OBLIQUE_METHODS
        return rows + [pca.correlation.ravel()] * is_oblique

    def define_results(self):
        """Return the definitions that an estimator and a model share."""
        rows = generate_frames(self.case, seed=1)[:3]
        amplitudes = self.compute_amplitudes(self.select_cells(rows) - self.mean)
        return self.define_attributes() | {
            **{name: define_call(maps) for name, maps in self.compute_maps().items()},
            "center": self.case["center"],
            "n_components_": len(self.pca.variances),
            "rotation_": self.pca.rotation if self.pca.is_rotated else None,
            "unrotated_": Derived(
                lambda model: model.explained_variance_, self.pca.eigenvalues[: self.pca.count]
            ),
            "get_feature_names_out": define_call([f"EOF{k + 1}" for k in range(self.pca.count)]),
            "transform": define_call(amplitudes, rows.reshape(-1, *GRID_SHAPE)),
            "reconstruct": define_call(self.reconstruct_frames(2), 2),
            "summary": define_summary(self.list_table_rows()),
            "rotated": Excluded("compared as a model in the cases with a rotation"),
        }


def compare_eof(case, directory):
    weights = compute_weights(case).reshape(GRID_SHAPE) if case["weights"] else None
    if case["weights"] in LATITUDES:
        latitudes = LATITUDES[case["weights"]]
        yield from compare_results(
            refpca.latitude_weights(latitudes, GRID_SHAPE[1]), weights, "weights"
        )
        weights = refpca.latitude_weights(latitudes)
    parameters = {name: case[name] for name in ("n_components", "center", "scale")} | {
        "weights": weights,
        "mask_missing": case["gaps"] == "masked",
        "impute_missing": case["gaps"] == "imputed",
    }
    frames = generate_frames(case).reshape(-1, *GRID_SHAPE)
    eof = refpca.EOF(**parameters).fit(frames)
    reference = ReferenceEOF(case, eof.patterns_)
    definitions = reference.define_results() | parameters
    definitions |= dict.fromkeys(["fit", "set_params", "model_"], Excluded("compared here"))
    definitions["get_params"] = define_call(parameters)
    definitions["fit_transform"] = define_call(definitions["amplitudes_"], frames)
    yield from compare_results(eof, definitions, "EOF")

    model = eof.model_
    if case["rotation"]:
        count = None if case["n_components"] else ROTATED_COUNT
        model = eof.rotated(case["normalize"], method=case["rotation"], n_components=count)
        yield from reference.adopt_rotation(model.patterns_, model.explained_variance_)
    if case["loaded"]:
        refpca.save(model, directory / "model.json")
        model = refpca.load(directory / "model.json")
    helpers = dict.fromkeys(["field", "pca_model"], Excluded("an undocumented helper"))
    yield from compare_results(model, reference.define_results() | helpers, "model")
    yield from compare_results(model.reconstruct(), reference.reconstruct_frames(), "reconstruct()")


def prepare_command(case, directory):
    """Write the input, and return the command's arguments without the rotation."""
    path = write_csv(directory / "frames.csv", generate_frames(case), list("abcdefghijkl"))
    arguments = ["eof", path, "--shape", "{}x{}".format(*GRID_SHAPE)]
    arguments += ["-k", case["n_components"]] if case["n_components"] else []
    arguments += ["--no-center"] * (not case["center"]) + ["--scale"] * case["scale"]
    arguments += {"masked": ["--mask-missing"], "imputed": ["--impute-missing"]}.get(
        case["gaps"], []
    )
    if case["weights"]:
        (directory / "latitudes.txt").write_text("\n".join(map(str, LATITUDES[case["weights"]])))
        arguments += ["--latitudes", directory / "latitudes.txt"]
    return arguments


def compare_command(case, directory):
    arguments = prepare_command(case, directory)
    reference = ReferenceEOF(case, json.loads(run_command(*arguments, "--json"))["patterns"])
    if case["rotation"]:
        arguments += ["--rotation", case["rotation"]] + ["--no-normalize"] * (not case["normalize"])
    outputs = ["--maps", case["maps"], "--output", directory, "--figures", directory]
    document = json.loads(run_command(*arguments, "--json", *outputs))
    if case["rotation"]:
        yield from reference.adopt_rotation(document["patterns"], document["explained_variance"])
    maps_name = case["maps"] + "_maps"
    fields = define_json(reference.define_attributes())
    fields |= {maps_name: reference.compute_maps()[maps_name], "notes": Excluded("text")}
    if not case["rotation"]:
        del fields["factor_correlation"]
    yield from compare_results(document, fields, "eof --json")

    tables = {name: fields[name] for name in ("patterns", "mean", maps_name)}
    for name, frames in (tables | {"reconstruction": reference.reconstruct_frames()}).items():
        rows = np.genfromtxt(directory / f"{name}.csv", delimiter=",", ndmin=2)
        yield from compare_results(rows, frames.reshape(-1, CELL_COUNT), f"{name}.csv")
    columns = {f"EOF{i + 1}": column for i, column in enumerate(fields["amplitudes"].T)}
    amplitudes = read_csv_columns((directory / "amplitudes.csv").read_text())
    yield from compare_results(amplitudes, columns, "amplitudes.csv")
    yield from compare_scree_plot(directory, fields["spectrum"])
    shares = " ".join(re.findall(r"\S+%", extract_text((directory / "patterns.svg").read_text())))
    expected = [reference.pca.shares[:4]] if reference.pca.shares.min() > -1e-12 else []
    yield from compare_text(shares, expected, "patterns.svg")
    yield from compare_reports(arguments, directory, reference.list_table_rows())


def is_feasible(case):
    return case["gaps"] != "imputed" or isinstance(case["n_components"], int)


TOPICS = [
    Topic("eofs", OPTIONS | {"loaded": [False, True]}, compare_eof, is_feasible),
    Topic(
        "eof_command",
        OPTIONS | {"weights": [None, *LATITUDES], "maps": ["covariance", "correlation"]},
        compare_command,
        lambda case: is_feasible(case) and bool(case["n_components"] or not case["rotation"]),
    ),
]
