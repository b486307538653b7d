"""`refpca fit` and `refpca transform`: JSON, text, score files, reports and figures."""

import csv
import json
import re

import numpy as np

import refpca

from .comparison import Excluded, compare_results
from .monitor_reference import define_limits, score_blocks
from .pca import MODEL_OPTIONS, compare_model_rotation, get_parameters
from .pca_figures import compare_figures, compare_outlier_map
from .pca_reference import (
    FALSE_ALARM_RATE,
    ReferencePCA,
    Sample,
    describe_rows,
    generate_rows,
    generate_weights,
)
from .printed import compare_text, extract_text, run_command, write_csv
from .rotations import OBLIQUE_METHODS
from .statistics import compute_pairwise_matrix, remove_cells
from .topics import Topic

INPUTS = ["rows", "resumed", "incomplete", "pairwise", "imputed"]


def is_feasible(case):
    if case["input"] in ("resumed", "pairwise") and case["solver"] == "svd":
        return False  # It needs the rows.
    if case["input"] in ("pairwise", "imputed") and (case["weighted"] or not case["center"]):
        return False
    if case["input"] == "imputed":
        return bool(case["n_components"])
    # Few rows with gaps have a null space of several dimensions.
    return case["input"] in ("rows", "resumed") or case["shape"] == "tall" or case["n_components"]


def describe_pairwise_rows(rows, scale, ddof):
    """Return the Sample of the pairwise matrix, and the negative eigenvalues that it loses."""
    values, vectors = np.linalg.eigh(compute_pairwise_matrix(rows, scale, ddof))
    covariance = vectors * np.maximum(values, 0) @ vectors.T
    scales = np.nanstd(rows, axis=0, ddof=ddof) if scale else np.ones(rows.shape[1])
    mean = np.nanmean(rows, axis=0)
    sample = Sample(covariance, mean, scales, len(rows), ddof, True, rows.shape[1])
    return sample, values[values < 0][::-1]


def prepare_fit(case, directory, names):
    """Write the input. Return the command's arguments, the Sample, the rows to score, and JSON."""
    rows = generate_rows(case["shape"])
    weights = generate_weights(len(rows)) if case["weighted"] else np.ones(len(rows))
    if case["input"] not in ("rows", "resumed"):
        rows = remove_cells(rows)
    arguments = ["--solver", case["solver"], "--ddof", case["ddof"]]
    arguments += ["--scale"] * case["scale"] + ["--whiten"] * case["whiten"]
    arguments += ["--no-center"] * (not case["center"]) + ["--weights", "w"] * case["weighted"]
    if case["n_components"]:
        arguments += ["-k", case["n_components"]]
    if case["rotation"]:
        arguments += ["--rotation", case["rotation"]] + ["--no-normalize"] * (not case["normalize"])

    table = np.c_[rows, weights] if case["weighted"] else rows
    first_index = 3 if case["input"] == "resumed" else 0
    path = write_csv(directory / "fit.csv", table[first_index:], names + ["w"] * case["weighted"])
    fields = {"rows_left_out": 0}
    if case["input"] in ("pairwise", "imputed"):
        fields["missing_cells"] = np.isnan(rows).sum()
    match case["input"]:
        case "resumed":
            refpca.save(refpca.Moments(rows[:3], weights[:3]), directory / "moments.json")
            arguments += ["--resume", directory / "moments.json"]
        case "incomplete":
            fields["rows_left_out"] = np.isnan(rows).any(axis=1).sum()
        case "imputed":
            arguments.append("--impute-missing")
            rows = np.array(refpca.impute_missing(rows, case["n_components"]))
    is_complete = ~np.isnan(rows).any(axis=1)
    options = case["center"], case["scale"], case["ddof"]
    sample = describe_rows(rows[is_complete], weights[is_complete], *options)
    if case["input"] == "pairwise":
        arguments.append("--pairwise")
        sample, fields["negative_eigenvalues"] = describe_pairwise_rows(rows, *options[1:])
    return ["fit", path, *arguments], sample, rows[first_index:], fields


def define_json(attributes):
    return {name.rstrip("_"): value for name, value in attributes.items()}


def define_table(names):
    return {"columns": names, "labels": [], "notes": Excluded("compared as text")}


def read_csv_columns(text):
    """Return the columns by name, with None for an empty cell."""
    header, *rows = csv.reader(text.splitlines())
    return {name: [row[j] or None for row in rows] for j, name in enumerate(header)}


def define_score_columns(reference, rows):
    return dict(zip(reference.score_names, reference.compute_scores(rows).T))


def compare_commands(case, directory):
    names = list("abcdefgh"[: generate_rows(case["shape"]).shape[1]])
    arguments, sample, rows, fields = prepare_fit(case, directory, names)
    model_path, scores_path = directory / "model.json", directory / "scores.csv"
    output = run_command(*arguments, "--json", "--save", model_path, "--scores", scores_path)
    document = json.loads(output)
    reference_arguments = sample, document["components"], case["n_components"], case["whiten"]
    reference = unrotated = ReferencePCA(*reference_arguments)
    fields |= define_table(names) | define_json(unrotated.define_attributes())
    fields["parameters"] = get_parameters(case)
    if case["solver"] == "exact":
        fields |= define_json(unrotated.define_proof())
    if case["rotation"]:
        reference = ReferencePCA(*reference_arguments, document["rotated"]["rotation"])
        yield from compare_model_rotation(reference, case)
        fields["rotated"] = define_json(reference.define_axes()) | {
            "rotation": reference.rotation,
            "method": case["rotation"],
            "normalize": case["normalize"],
        }
        if case["rotation"] in OBLIQUE_METHODS:
            fields["rotated"]["factor_correlation"] = reference.correlation
    yield from compare_results(document, fields, "fit --json")
    scores = read_csv_columns(scores_path.read_text())
    yield from compare_results(scores, define_score_columns(reference, rows), "fit --scores")

    table_rows = unrotated.list_table_rows() + reference.list_table_rows()
    optional = [sample.count, fields.get("negative_eigenvalues", [])]
    if case["input"] == "resumed":
        optional.append(generate_weights(3).sum())
    has_formulas = case["input"] not in ("pairwise", "imputed")
    runs = score_held_out_rows(case) if has_formulas else None
    calibrated_path = directory / "calibrated.json"
    if runs:
        arguments += ["--false-alarm-rate", FALSE_ALARM_RATE, "--save", calibrated_path]
        table_rows.append(list(define_limits(runs, FALSE_ALARM_RATE).values()))
    text = run_command(*arguments, "--report", directory / "report.html", "--figures", directory)
    yield from compare_text(text, table_rows, "fit", optional=optional)
    report = (directory / "report.html").read_text()
    tables = extract_text(re.sub(r"(?s)<figure.*?</figure>", "", report))
    yield from compare_text(tables, table_rows, "fit --report", optional=optional)
    yield from compare_figures(directory, reference, rows)
    if reference.eigenvalues[reference.count :].any():
        rate = FALSE_ALARM_RATE if runs else 0.01
        if not has_formulas or sample.count - sample.center <= reference.rank + 1:
            rate = None
        yield from compare_outlier_map(
            (directory / "outliers.svg").read_text(), reference, rows, rate
        )

    new_rows = generate_rows(case["shape"], 1)
    limits = None
    if has_formulas and reference.has_control_limits():
        limits = reference.compute_control_limits(FALSE_ALARM_RATE / 2)
        limits["false_alarm_rate"] = FALSE_ALARM_RATE
    yield from compare_transform(reference, model_path, new_rows, names, limits)
    if runs:  # At another rate than that of the fit.
        yield from compare_transform(
            reference, calibrated_path, new_rows, names, define_limits(runs, 0.3)
        )


def score_held_out_rows(case):
    """Return the runs that `fit --false-alarm-rate` calibrates on, or None for too few rows."""
    rows = generate_rows(case["shape"])
    weights = generate_weights(len(rows)) if case["weighted"] else np.ones(len(rows))
    if case["input"] == "incomplete":
        is_complete = ~np.isnan(remove_cells(rows)).any(axis=1)
        rows, weights = rows[is_complete], weights[is_complete]
    first_index = 3 if case["input"] == "resumed" else 0
    if len(rows) - first_index < 20:
        return None
    options = case["center"], case["scale"], case["ddof"]
    return score_blocks(rows, weights, case["n_components"], options, first_index)


def compare_transform(reference, model_path, rows, names, limits):
    arguments = ["transform", model_path, write_csv(model_path.with_name("new.csv"), rows, names)]
    fields = define_table(names) | {
        "scores": reference.compute_scores(rows),
        "row_labels": [[] for _ in rows],
        "rows_left_out": 0,
    }
    columns = define_score_columns(reference, rows)
    yield from compare_results(
        json.loads(run_command(*arguments, "--json")), fields, "transform --json"
    )
    yield from compare_results(read_csv_columns(run_command(*arguments)), columns, "transform")
    if not limits or reference.rank == len(names):
        return  # Without a residual, the leading variable is chosen by rounding errors.

    statistics = reference.compute_statistics(rows)
    with np.errstate(divide="ignore"):  # The limit is 0 if the training rows have no residual.
        ratios = np.array([statistics[name] / limits[name] for name in statistics])
    parts = np.array(list(reference.compute_contributions(rows).values()))
    leading_indices = parts[ratios.argmax(axis=0), np.arange(len(rows))].argmax(axis=1)
    alarms = ratios.max(axis=0) > 1
    results = statistics | {
        "alarm": alarms,
        "leading_variable": [names[j] for j in leading_indices],
    }
    arguments += ["--false-alarm-rate", limits["false_alarm_rate"]]
    document = json.loads(run_command(*arguments, "--json"))
    yield from compare_results(
        document, fields | results | {"control_limits": limits}, "monitor --json"
    )
    report_path = model_path.with_name("monitor.html")
    output = run_command(*arguments, "--report", report_path)
    yield from compare_results(read_csv_columns(output), columns | results, "monitor")
    tables = extract_text(re.sub(r"(?s)<figure.*?</figure>", "", report_path.read_text()))
    table_rows = [list(limits.values()), *np.transpose(list(statistics.values()))[alarms]]
    yield from compare_text(tables, table_rows, "monitor --report")


def compare_matrix_command(case, directory):
    """Compare `fit --covariance`, whose model knows neither the means nor the number of rows."""
    rows, names = generate_rows("tall"), list("abcdef")
    path = write_csv(directory / "matrix.csv", describe_rows(rows).covariance, names)
    arguments = ["fit", path, "--covariance", "--json", "--solver", case["solver"], "-k", 3]
    document = json.loads(run_command(*arguments, *["--scale"] * case["scale"]))
    reference = ReferencePCA(describe_rows(rows, scale=case["scale"]), document["components"], 3)
    fields = define_table(names) | define_json(reference.define_attributes())
    fields |= {"mean": np.zeros(len(names)), "n_samples": None, "singular_values": None}
    fields |= {"rows_left_out": 0, "parameters": Excluded("compared for the other inputs")}
    if case["solver"] == "exact":
        fields |= define_json(reference.define_proof())
    yield from compare_results(document, fields, "fit --covariance --json")


TOPICS = [
    Topic("pca_commands", MODEL_OPTIONS | {"input": INPUTS}, compare_commands, is_feasible),
    Topic(
        "pca_matrix_command",
        {"solver": ["auto", "jacobi", "charpoly", "exact"], "scale": [False, True]},
        compare_matrix_command,
    ),
]
