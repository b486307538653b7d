"""`FactorAnalysis`, its rotated models, the diagnostics, and `refpca efa`."""

import json

import numpy as np

import refpca

from .comparison import Derived, Excluded, compare_results, define_call
from .factor_reference import (
    ReferenceFactors,
    compare_uniquenesses,
    define_bartlett_test,
    define_kmo,
    define_parallel_analysis,
    list_test_numbers,
)
from .pca_commands import define_json, define_table, read_csv_columns
from .pca_figures import compare_marks, find_dots
from .pca_reference import describe_rows, generate_weights
from .printed import compare_text, extract_text, run_command, write_csv
from .reports import compare_reports, define_summary
from .rotations import METHOD_OPTIONS, METHODS, compare_rotation, recover_rotation
from .statistics import compute_pairwise_matrix
from .topics import Topic

ROW_COUNT = 90
NAMES = list("abcdefghi")
HELPER = Excluded("an undocumented helper")
MODEL_OPTIONS = {
    "method": ["maximum_likelihood", "principal_axis"],
    "n_factors": [1, 2, 3],
    "heywood": [False, True],
    "rotation": [None, *METHODS],
    "normalize": [True, False],
}


def generate_items(heywood, seed=0):
    """Return rows with three correlated factors. With `heywood`, one item has almost no noise."""
    generator = np.random.default_rng(seed)
    pattern = np.repeat(np.diag([1.2, 1, 0.8]), 3, axis=1) + generator.uniform(0, 0.3, (3, 9))
    noise = generator.normal(0, 0.8, (ROW_COUNT, 9))
    if heywood:
        noise[:, 0] = -0.15 * (noise[:, 1] + noise[:, 2])
    rows = generator.normal(size=(ROW_COUNT, 3)) @ pattern + noise
    return rows * np.linspace(1, 2.5, 9) + generator.normal(size=9)


def fit_estimator(case, rows, weights, sample):
    """Return a FactorAnalysis, and the mean, scale and count that it was told."""
    analysis = refpca.FactorAnalysis(case["n_factors"], case["method"])
    mean, scale, count = sample.mean, sample.scale, sample.count
    match case["input"]:
        case "rows":
            analysis.fit(rows, sample_weight=weights)
        case "covariance":
            analysis.fit_covariance(sample.covariance * np.outer(scale, scale), mean, count)
        case "correlation":
            analysis.fit_covariance(sample.covariance, mean, count, scale)
        case "correlation only":
            analysis.fit_covariance(sample.covariance)
            return analysis, np.zeros(len(mean)), np.ones(len(mean)), None
    return analysis, mean, scale, count


def define_results(reference, mean, scale, rotation_method):
    """Return the definitions that an estimator and a model share."""
    rows = generate_items(False, seed=1)[:4]
    return reference.define_attributes() | {
        "objective_": reference.misfit,
        "mean_": mean,
        "scale_": scale,
        "n_features_in_": len(mean),
        "feature_names_in_": None,
        "transform": define_call(reference.compute_scores((rows - mean) / scale), rows),
        "summary": define_summary(reference.list_table_rows(rotation_method)),
        "rotated": Excluded("compared as a model in the cases with a rotation"),
        "rotation_": reference.rotation if rotation_method else None,
        "unrotated_": Derived(lambda model: model.loadings_, reference.unrotated),
        "get_feature_names_out": define_call(reference.score_names),
        **dict.fromkeys(["get_variable_names", "sort_variables"], HELPER),
    }


def compare_factor_analysis(case, directory):
    rows = generate_items(case["heywood"])
    weights = np.ceil(generate_weights(len(rows))) if case["weighted"] else None
    sample = describe_rows(rows, weights, scale=True)
    analysis, mean, scale, count = fit_estimator(case, rows, weights, sample)
    k, method = case["n_factors"], case["method"]
    yield from compare_uniquenesses(analysis.uniquenesses_, sample.covariance, k, method)
    arguments = sample.covariance, count, analysis.uniquenesses_, k, method
    reference = ReferenceFactors(*arguments)
    parameters = {"n_factors": k, "method": method}
    definitions = define_results(reference, mean, scale, None) | parameters
    compared_names = ["fit", "fit_covariance", "fit_transform", "set_params", "model_"]
    definitions |= dict.fromkeys(compared_names, Excluded("compared here"))
    definitions["get_params"] = define_call(parameters)
    if case["input"] == "rows":
        scores = reference.compute_scores((rows - mean) / scale)
        definitions["fit_transform"] = define_call(scores, rows, sample_weight=weights)
    yield from compare_results(analysis, definitions, "FactorAnalysis")

    model, rotation_method = analysis.model_, case["rotation"]
    if rotation_method:
        options = METHOD_OPTIONS.get(rotation_method, {}) if case["has_options"] else {}
        model = analysis.rotated(case["normalize"], method=rotation_method, **options)
        reference = ReferenceFactors(*arguments, model.rotation_)
        yield from compare_rotation(
            reference.unrotated, reference.rotation, rotation_method, case["normalize"], **options
        )
    if case["loaded"]:
        refpca.save(model, directory / "model.json")
        model = refpca.load(directory / "model.json")
    definitions = define_results(reference, mean, scale, rotation_method)
    definitions |= {"method": method, "rotation": HELPER}
    yield from compare_results(model, definitions, "model")


def compare_diagnostics(case, directory):
    rows = generate_items(case["heywood"])[: case["n_samples"]]
    correlation = np.corrcoef(rows.T)
    matrix = np.cov(rows.T) if case["is_covariance"] else correlation
    yield from compare_results(refpca.compute_kmo(matrix), define_kmo(correlation), "compute_kmo")
    test = refpca.run_bartlett_test(matrix, len(rows))
    yield from compare_results(
        test, define_bartlett_test(correlation, len(rows)), "run_bartlett_test"
    )
    count = case["n_simulations"]
    result = refpca.run_parallel_analysis(matrix, len(rows), case["seed"], n_simulations=count)
    definitions = define_parallel_analysis(vars(result), correlation, len(rows), count)
    yield from compare_results(result, definitions, "run_parallel_analysis")


def compare_fit_parallel_analysis(case, directory):
    rows = generate_items(False)[: case["n_samples"]]
    path = write_csv(directory / "items.csv", rows, NAMES)
    arguments = ["--scale", "--parallel-analysis", "-k", case["k"], "--ddof", case["ddof"]]
    actual = json.loads(run_command("fit", path, *arguments, "--json"))["parallel_analysis"]
    correlation, rank = np.corrcoef(rows.T), min(len(rows) - 1, len(NAMES))
    padded = {
        "component_thresholds": np.pad(actual["component_thresholds"], (0, len(NAMES) - rank))
    }
    expected = define_parallel_analysis(padded, correlation, len(rows), kinds=["component"])
    expected = {key: value[:rank] if value.ndim else value for key, value in expected.items()}
    yield from compare_results(actual, expected, "fit --parallel-analysis")


def prepare_command(case, directory):
    """Write the input. Return the arguments, the correlations, n, and the standardized rows."""
    rows, kind = generate_items(case["heywood"]), case["input"]
    arguments = ["--method", case["method"], "--rotation", case["rotation"] or "none"]
    arguments += ["--no-normalize"] * bool(case["rotation"] and not case["normalize"])
    arguments += ["-k", case["n_factors"]] if case["n_factors"] else []
    if kind in ("incomplete", "pairwise"):
        rows[[3, 20, 41], [4, 8, 4]] = np.nan
    complete_rows = rows[~np.isnan(rows).any(axis=1)]
    correlation, count = np.corrcoef(complete_rows.T), len(complete_rows)
    table, counted_rows = rows, complete_rows
    if kind == "pairwise":  # The fewest rows of any pair are the complete ones.
        arguments.append("--pairwise")
        correlation, counted_rows = compute_pairwise_matrix(rows, True, 1), rows
    elif kind == "matrix":
        table, count = np.cov(rows.T), None
        arguments.append("--covariance")
    elif kind == "matrix and count":
        table = correlation
        arguments += ["--covariance", "--n-samples", count]
    path = write_csv(directory / "items.csv", table, NAMES)
    standardized = (rows - np.nanmean(counted_rows, 0)) / np.nanstd(counted_rows, 0, ddof=1)
    return ["efa", path, *arguments], correlation, count, standardized


def compare_command(case, directory):
    arguments, correlation, count, standardized = prepare_command(case, directory)
    scores_path = directory / "scores.csv"
    outputs = ["--figures", directory] + ["--scores", scores_path] * ("matrix" not in case["input"])
    document = json.loads(run_command(*arguments, "--json", *outputs))
    kmo = define_kmo(correlation)
    fields = define_table(NAMES) | {"kmo": kmo, "bartlett": None, "parallel_analysis": None}
    table_rows = [[kmo["overall"], kmo["per_variable"].min()]]
    if count:
        parallel = define_parallel_analysis(document["parallel_analysis"], correlation, count)
        fields["parallel_analysis"] = parallel
        fields["bartlett"] = define_bartlett_test(correlation, count)
        table_rows.append(list_test_numbers(fields["bartlett"]))
        table_rows.append([parallel["n_factors"], parallel["n_components"]])
        points = np.c_[np.arange(len(NAMES)), parallel["factor_eigenvalues"]]
        dots = find_dots((directory / "scree.svg").read_text())
        yield from compare_marks(dots, points, "scree.svg")

    k, method = case["n_factors"] or parallel["n_factors"], case["method"]
    yield from compare_uniquenesses(document["uniquenesses"], correlation, k, method)
    model_arguments = correlation, count, document["uniquenesses"], k, method
    reference = ReferenceFactors(*model_arguments)
    if case["rotation"]:
        rotation = recover_rotation(document["loadings"], reference.unrotated)
        yield from compare_rotation(
            reference.unrotated, rotation, case["rotation"], case["normalize"]
        )
        reference = ReferenceFactors(*model_arguments, rotation)
    fields |= define_json(reference.define_attributes()) | {
        "method": method,
        "rotation": case["rotation"],
        "normalize": case["normalize"] or not case["rotation"],
        "rows_left_out": ROW_COUNT - count if case["input"] == "incomplete" else 0,
    }
    yield from compare_results(document, fields, "efa --json")
    if scores_path in outputs:
        columns = dict(zip(reference.score_names, reference.compute_scores(standardized).T))
        yield from compare_results(
            read_csv_columns(scores_path.read_text()), columns, "efa --scores"
        )
    heat_map = extract_text((directory / "loadings.svg").read_text())
    cells = reference.loadings.T[reference.sort_variables()].ravel()
    yield from compare_text(heat_map, [cells], "loadings.svg", optional=[np.arange(-2, 2, 0.5)])
    table_rows += reference.list_table_rows(case["rotation"])
    yield from compare_reports(arguments, directory, table_rows)


API_OPTIONS = MODEL_OPTIONS | {
    "input": ["rows", "covariance", "correlation", "correlation only"],
    "weighted": [False, True],
    "has_options": [False, True],
    "loaded": [False, True],
}
COMMAND_OPTIONS = MODEL_OPTIONS | {
    "n_factors": [1, 3, None],
    "input": ["rows", "incomplete", "pairwise", "matrix", "matrix and count"],
}
DIAGNOSTIC_OPTIONS = {
    "heywood": [False, True],
    "n_samples": [15, ROW_COUNT],
    "is_covariance": [False, True],
    "n_simulations": [100, 600],
    "seed": [0, 7],
}
TOPICS = [
    Topic("common_factors", API_OPTIONS, compare_factor_analysis),
    Topic(
        "fit_parallel_analysis",
        {"n_samples": [7, ROW_COUNT], "k": [1, 5], "ddof": [0, 1]},
        compare_fit_parallel_analysis,
    ),
    Topic("factor_diagnostics", DIAGNOSTIC_OPTIONS, compare_diagnostics),
    Topic(
        "efa_command",
        COMMAND_OPTIONS,
        compare_command,
        lambda case: case["n_factors"] or case["input"] != "matrix",
    ),
]
