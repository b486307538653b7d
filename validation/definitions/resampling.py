"""Cross-validation and the bootstrap. The random draws are repeated here, from the same seeds."""

import json
import re
from random import Random

import numpy as np
from scipy import optimize, stats

import refpca

from .comparison import Excluded, compare_results
from .factor_reference import MIN_UNIQUENESS, compute_loadings, evaluate_misfit
from .pca_figures import compare_marks, find_dots
from .printed import compare_text, extract_text, run_command, write_csv
from .reports import define_summary
from .rotations import compute_promax, normalize_loadings, optimize_rotation, sort_factors
from .statistics import compute_pairwise_matrix
from .topics import Topic

SEED = 3
RESAMPLE_COUNT = 6
CONFIDENCE = 0.5  # So low that both ends are interpolated between resamples.
OPTIMIZER_TOLERANCE = 1e-5  # Of the references for rotations and factors.
NAMES = list("abcdefgh")
LATITUDES = np.linspace(0, 70, len(NAMES))
FACTOR_METHODS = list(MIN_UNIQUENESS)


def generate_rows(row_count, autocorrelation=0.0):
    """Return rows of two correlated factors with four variables each, in several units."""
    generator = np.random.default_rng(1)
    factors = generator.normal(size=(row_count, 2)) @ [[1, 0.3], [0, 1]]
    for t in range(1, row_count):
        factors[t] += autocorrelation * factors[t - 1]
    pattern = np.kron(np.diag([1.0, 0.8]), [0.9, 1.0, 1.1, 1.2])
    return (factors @ pattern + 0.6 * generator.normal(size=(row_count, 8))) * np.r_[4:12] / 8 + 0.3


def write_table(directory, rows, weights):
    """Return the arguments that name the table, and any weights."""
    if weights is None:
        return [write_csv(directory / "table.csv", rows, NAMES)]
    path = write_csv(directory / "table.csv", np.c_[rows, weights], [*NAMES, "w"])
    return [path, "--weights", "w"]


def define_errors(rows, weights, center, scale):
    """Predict each held-out cell by a least-squares fit of the scores to the row's other cells."""
    n, p = rows.shape
    order = Random(SEED).sample(range(n), n)
    errors = np.zeros(min(p, n - len(order[::7]) - center + 1))
    for fold in (order[i::7] for i in range(7)):
        training = np.delete(rows, fold, 0).repeat(np.delete(weights, fold), 0)
        mean = training.mean(axis=0) * center
        units = np.sqrt(((training - mean) ** 2).sum(axis=0) / (len(training) - 1)) if scale else 1
        components = np.linalg.svd((training - mean) / units, full_matrices=False)[2]
        z = (rows[fold] - mean) / units
        for k, j in np.ndindex(len(errors), p):
            scores = np.linalg.lstsq(np.delete(components[:k], j, 1).T, np.delete(z, j, 1).T)[0]
            errors[k] += weights[fold] @ (z[:, j] - components[:k, j] @ scores) ** 2
    return errors / (p * weights.sum())


def compare_cross_validation(case, directory):
    rows = generate_rows(case["row_count"])
    weights = 1 + np.arange(len(rows)) % 3 if case["weighted"] else None
    center, scale = case["center"], case["scale"]
    errors = define_errors(
        rows, np.ones(len(rows), int) if weights is None else weights, center, scale
    )
    expected = {"errors": errors, "n_components": errors.argmin()}
    table_rows = [np.c_[np.arange(len(errors)), errors].ravel()]
    result = refpca.cross_validate_pca(
        rows, None, scale, SEED, center=center, sample_weight=weights
    )
    yield from compare_results(result, expected | {"summary": define_summary(table_rows)})

    arguments = ["fit", *write_table(directory, rows, weights), "-k", "auto", "--seed", SEED]
    arguments += ["--scale"] * scale + ["--no-center"] * (not center)
    document = json.loads(run_command(*arguments, "--json", "--figures", directory))
    yield from compare_results(document["cross_validation"], expected, "fit --json")
    yield from compare_results(
        document["n_components"], errors.argmin(), "fit --json: n_components"
    )
    text = run_command(*arguments).partition("Cross-validation")[2]
    yield from compare_text(text, table_rows, "fit")
    heights = np.log(errors) if errors.max() > 100 * errors.min() else errors
    dots = find_dots((directory / "cross_validation.svg").read_text())
    yield from compare_marks(dots, np.c_[np.arange(len(errors)), heights], "cross_validation.svg")


def draw_indices(index, row_count, weights, block_length):
    """Return the row indices of one resample."""
    generator = Random(f"{SEED} {index}")
    if weights is None:
        starts = generator.choices(range(row_count), k=-(-row_count // block_length))
        return np.add.outer(starts, np.arange(block_length)).ravel()[:row_count] % row_count
    indices = []
    for i, weight in enumerate(weights.tolist()):
        probability = weight / weights[i:].sum().item()
        indices += [i] * generator.binomialvariate(weights.sum().item() - len(indices), probability)
    return np.array(indices)


def get_component_count(case):
    """Return k. The third component is noise, so it swaps."""
    return (
        3 if case["model"] == "pca" and case["input"] != "imputed" and not case["rotation"] else 2
    )


def fit_loadings(rows, case):
    """Return the unrotated loadings, and the rank of each one's eigenvalue."""
    k, method, scale = get_component_count(case), case["model"], case["scale"]
    if case["input"] == "imputed":
        rows = np.array(refpca.impute_missing(rows, k, scale or method == "pca"))
    if case["input"] == "pairwise":
        matrix = compute_pairwise_matrix(rows, scale)
    else:
        matrix = np.corrcoef(rows.T) if scale else np.cov(rows.T)
    if method in FACTOR_METHODS:
        bounds, options = optimize.Bounds(MIN_UNIQUENESS[method], 1), {"ftol": 0, "gtol": 1e-10}
        start, arguments = np.full(len(matrix), 0.4), (matrix, k, method)
        psi = optimize.minimize(
            evaluate_misfit, start, arguments, jac=True, bounds=bounds, options=options
        ).x
        loadings = compute_loadings(matrix, psi, k, method)
        eigenvalues = (loadings**2 / (psi if method == "maximum_likelihood" else 1)).sum(axis=1)
        return loadings, stats.rankdata(-eigenvalues)
    if method == "eof":
        cell_weights = np.sqrt(np.cos(np.radians(LATITUDES)))
        matrix = matrix * np.outer(cell_weights, cell_weights)
    values, vectors = np.linalg.eigh(matrix)
    return sort_factors((vectors[:, -k:] * np.sqrt(values[-k:])).T), np.arange(k)


def rotate_loadings(loadings, case):
    if not case["rotation"]:
        return loadings
    if case["rotation"] == "promax":
        return sort_factors(compute_promax(loadings, case["normalize"])[0])
    normalized = normalize_loadings(loadings, case["normalize"])
    return sort_factors(optimize_rotation(normalized, case["rotation"], {}) @ loadings)


def define_block_length(rows, case):
    if case["model"] != "eof":
        return 3 if case["input"] == "blocks" else 1
    eof = build_estimator(case).fit(rows)  # The topic of EOFs checks its results.
    series = np.array(eof.amplitudes_)[:, : max(eof.n_significant_, 1)]
    rho, n = max((series[1:] * series[:-1]).sum(axis=0) / (series**2).sum(axis=0)), len(rows)
    if rho <= 2 / np.sqrt(n):
        return 1
    return min(int(np.ceil(np.cbrt(6 * n * (rho / (1 - rho**2)) ** 2))), n // 8)


def define_bootstrap(rows, weights, case):
    """Return the JSON object. Each resample is fitted anew, and optimally matched."""
    unrotated, full_ranks = fit_loadings(rows if weights is None else rows.repeat(weights, 0), case)
    estimate, block_length = rotate_loadings(unrotated, case), define_block_length(rows, case)
    samples, swaps = [], []
    for index in range(RESAMPLE_COUNT):
        loadings, ranks = fit_loadings(
            rows[draw_indices(index, len(rows), weights, block_length)], case
        )
        loadings = rotate_loadings(loadings, case)
        cosines = estimate @ loadings.T
        cosines /= np.outer(np.linalg.norm(estimate, axis=1), np.linalg.norm(loadings, axis=1))
        pairs = optimize.linear_sum_assignment(abs(cosines), maximize=True)
        samples.append(loadings[pairs[1]] * np.sign(cosines[pairs])[:, None])
        has_other_rank = (ranks[pairs[1]] != full_ranks) & (not case["rotation"])
        swaps.append((cosines[pairs] ** 2 < 0.5) | has_other_rank)
    m = (len(rows) if weights is None else weights.sum()) / block_length
    tail = stats.norm.cdf(stats.t.ppf((1 - CONFIDENCE) / 2, m - 1) * np.sqrt(m / (m - 1)))

    def define_intervals(center, values):
        low, high = np.quantile(values, [tail, 1 - tail], axis=0, method="weibull")
        return {"estimate": center, "low": low, "high": high}

    variances = define_intervals((estimate**2).sum(-1), np.square(samples).sum(-1))
    is_stable, ends = (
        np.mean(swaps, axis=0) <= 0.025,
        np.array([variances["low"], variances["high"]]),
    )
    variances["low"], variances["high"] = np.where(
        is_stable, variances["estimate"] ** 2 / ends[::-1], ends
    )
    return {
        "loadings": define_intervals(estimate, samples),
        "explained_variance": variances,
        "swap_rates": np.mean(swaps, axis=0),
        "unstable_components": np.flatnonzero(~is_stable),
        "confidence": CONFIDENCE,
        "n_resamples": RESAMPLE_COUNT,
        "n_failed": 0,
        "block_length": block_length,
    }


def list_table_rows(expected, has_loadings):
    """Return the sequences of numbers in the summary. Unstable components have no intervals."""
    variances = np.stack(list(expected["explained_variance"].values()), axis=-1)
    loadings = np.stack(list(expected["loadings"].values()), axis=-1)
    is_stable = expected["swap_rates"] <= 0.025
    sequences = [
        [*(row if stable else row[:1]), rate]
        for row, stable, rate in zip(variances, is_stable, expected["swap_rates"])
    ]
    return sequences + [loadings[is_stable].swapaxes(0, 1).ravel()] * has_loadings


def build_estimator(case):
    k, scale = get_component_count(case), case["scale"]
    if case["model"] == "eof":
        weights, imputes = refpca.latitude_weights(LATITUDES), case["input"] == "imputed"
        return refpca.EOF(k, weights, scale=scale, impute_missing=imputes)
    return (
        refpca.PCA(k, scale=scale)
        if case["model"] == "pca"
        else refpca.FactorAnalysis(k, case["model"])
    )


def list_arguments(case, directory, rows, weights):
    command = {"pca": "fit", "eof": "eof"}.get(case["model"], "efa")
    arguments = [command, *write_table(directory, rows, weights), "-k", get_component_count(case)]
    arguments += ["--method", case["model"]] if command == "efa" else ["--scale"] * case["scale"]
    if command == "eof":
        path = write_csv(directory / "latitudes.csv", LATITUDES[:, None], ["latitude"])
        arguments += ["--shape", len(NAMES), "--latitudes", path]
    elif case["input"] == "blocks":
        arguments += ["--block-length", 3]
    arguments += {"pairwise": ["--pairwise"], "imputed": ["--impute-missing"]}.get(
        case["input"], []
    )
    arguments += ["--rotation", case["rotation"] or "none"] + ["--no-normalize"] * (
        not case["normalize"]
    )
    return [*arguments, "--bootstrap", RESAMPLE_COUNT, "--confidence", CONFIDENCE, "--seed", SEED]


def compare_bootstrap(case, directory):
    is_eof = case["model"] == "eof"
    rows = generate_rows(96, 0.6 if case["input"] == "blocks" else 0.0)
    weights = 1 + np.arange(len(rows)) % 3 if case["input"] == "weighted" else None
    if case["input"] in ("pairwise", "imputed"):
        rows[np.arange(0, 96, 12), np.arange(8)] = np.nan
    expected = define_bootstrap(rows, weights, case)
    table_rows = list_table_rows(expected, not is_eof)
    is_iterated = case["rotation"] or case["input"] == "imputed" or case["model"] in FACTOR_METHODS
    tolerance = OPTIMIZER_TOLERANCE if is_iterated else 1e-9

    def compare_summary(text, path):
        text = text.partition("bootstrap intervals")[2]
        return compare_text(text, table_rows, path, optional=[0.025], tolerance=tolerance)

    if is_eof or case["input"] not in ("pairwise", "imputed"):
        result = refpca.run_bootstrap(
            build_estimator(case), rows, RESAMPLE_COUNT, case["rotation"], CONFIDENCE, SEED,
            normalize=case["normalize"], sample_weight=weights,
            block_length=None if is_eof else expected["block_length"],
        )  # fmt: skip
        others = dict.fromkeys(["component_names", "variable_names"], Excluded("no numbers"))
        others["summary"] = Excluded("compared as text")
        yield from compare_results(result, expected | others, "run_bootstrap", tolerance)
        yield from compare_summary(result.summary().text(), "summary")
    if weights is None or case["model"] == "pca":
        arguments, path = list_arguments(case, directory, rows, weights), directory / "report.html"
        document = json.loads(run_command(*arguments, "--json", "--report", path))
        yield from compare_results(
            document["bootstrap"], expected, f"{arguments[0]} --json", tolerance
        )
        report = re.sub(r"(?s)<figure.*?</figure>", "", path.read_text())
        yield from compare_summary(extract_text(report), "--report")


def is_feasible(case):
    if not (case["rotation"] or case["normalize"]):
        return False
    if case["model"] in FACTOR_METHODS:
        return case["scale"] and case["input"] != "imputed"
    return case["model"] == "pca" or case["input"] not in ("weighted", "pairwise")


FLAGS = [True, False]
CROSS_VALIDATION_OPTIONS = {
    "row_count": [30, 7],
    "weighted": FLAGS,
    "center": FLAGS,
    "scale": FLAGS,
}
BOOTSTRAP_OPTIONS = {
    "model": ["pca", "eof", *FACTOR_METHODS],
    "input": ["rows", "weighted", "blocks", "pairwise", "imputed"],
    "rotation": [None, "varimax", "oblimin", "promax"],
    "normalize": FLAGS,
    "scale": FLAGS,
}
TOPICS = [
    Topic("cross_validation", CROSS_VALIDATION_OPTIONS, compare_cross_validation),
    Topic("bootstrap", BOOTSTRAP_OPTIONS, compare_bootstrap, is_feasible),
]
