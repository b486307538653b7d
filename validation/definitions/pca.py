"""`PCA`, its fitted, rotated and loaded models, and `refpca.sklearn.PCA`."""

import pickle
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special, stats

import refpca
import refpca.sklearn

from .comparison import Derived, Excluded, compare_results, define_call
from .pca_reference import ReferencePCA, describe_rows, generate_rows, generate_weights
from .printed import compare_text
from .rotations import METHODS, compare_rotation
from .topics import Topic

MODEL_OPTIONS = {
    "solver": ["auto", "jacobi", "charpoly", "svd", "exact"],
    "n_components": [3, None],
    "shape": ["tall", "wide"],
    "center": [True, False],
    "scale": [False, True],
    "whiten": [False, True],
    "ddof": [1, 0],
    "weighted": [False, True],
    "rotation": [None, *METHODS],
    "normalize": [True, False],
}
PARAMETER_NAMES = ("n_components", "center", "scale", "ddof", "whiten", "solver")
INPUTS = ["rows", "batches", "moments", "covariance", "correlation"]
# Attributes and methods of a model that are public only by their spelling.
MODEL_HELPERS = dict.fromkeys(
    [
        "axes",
        "principal_axes",
        "rotation",
        "standardization",
        "saved_limits",
        "training_kind",
        "calibration",
        "measurable_deviations",
        "compute_scores",
        "estimate_statistical_limits",
        "get_measurable_basis",
        "whiten_principal_scores",
    ],
    Excluded("an undocumented helper"),
)


def is_feasible(case):
    if case["solver"] == "svd" and case["input"] != "rows":
        return False  # It needs the rows.
    if case["input"] == "correlation" and not case["scale"]:
        return False
    if case["input"] in ("covariance", "correlation"):
        # The null space of a singular matrix in floats has variances made of rounding errors.
        return case["center"] and (case["shape"] == "tall" or bool(case["n_components"]))
    return True


def get_parameters(case):
    return {name: case[name] for name in PARAMETER_NAMES} | {"min_variance": None}


def fit_estimator(case, rows, weights, sample):
    """Return a PCA that was given the rows in the form that `case["input"]` names."""
    pca = refpca.PCA(**get_parameters(case))
    match case["input"]:
        case "rows":
            return pca.fit(rows, sample_weight=weights)
        case "batches":
            for part in (slice(3), slice(3, None)):
                pca.partial_fit(
                    rows[part], sample_weight=None if weights is None else weights[part]
                )
            return pca
        case "moments":
            return pca.fit_moments(refpca.Moments(rows, weights))
        case "covariance":
            matrix = sample.covariance * np.outer(sample.scale, sample.scale)
            return pca.fit_covariance(matrix, sample.mean, sample.count)
        case "correlation":
            return pca.fit_covariance(sample.covariance, sample.mean, sample.count, sample.scale)


def define_results(reference, rows, is_proved):
    """Return the definitions that an estimator and a model share."""
    proof = reference.define_proof()
    table_rows = reference.list_table_rows()

    def list_summary_mismatches(summary):
        text = summary().text()
        return "; ".join(compare_text(text, table_rows, optional=[reference.sample.count]))

    return {
        **reference.define_attributes(),
        **reference.define_methods(rows),
        **(proof if is_proved else dict.fromkeys(proof)),
        "n_features_in_": rows.shape[1],
        "feature_names_in_": None,
        "whiten": reference.whiten,
        "summary": Derived(list_summary_mismatches, ""),
        "rotated": Excluded("compared as a model in the cases with a rotation"),
    }


def define_model(reference, rows, is_proved):
    return (
        define_results(reference, rows, is_proved and not reference.is_rotated)
        | MODEL_HELPERS
        | {
            "rotation_": reference.rotation if reference.is_rotated else None,
            "factor_correlation_": reference.correlation,
            "unrotated_": Derived(lambda model: model.loadings_, reference.unrotated_loadings),
        }
    )


def compare_pca(case, directory):
    rows, new_rows = generate_rows(case["shape"]), generate_rows(case["shape"], seed=1)[:4]
    weights = generate_weights(len(rows)) if case["weighted"] else None
    sample = describe_rows(rows, weights, case["center"], case["scale"], case["ddof"])
    if case["input"] in ("covariance", "correlation"):
        sample = replace(sample, max_components=rows.shape[1])
    pca = fit_estimator(case, rows, weights, sample)
    arguments = sample, pca.components_, case["n_components"], case["whiten"]
    reference = ReferencePCA(*arguments)
    is_proved = case["solver"] == "exact"

    definitions = define_model(reference, new_rows, is_proved) | get_parameters(case)
    fit_methods = ("fit", "partial_fit", "fit_moments", "fit_covariance", "set_params")
    definitions |= dict.fromkeys(fit_methods, Excluded("returns the estimator"))
    for name in vars(pca.model_).keys() & MODEL_HELPERS:
        del definitions[name]  # The estimator forwards only properties and methods.
    definitions["model_"] = Excluded("compared below")
    definitions["get_params"] = define_call(get_parameters(case))
    definitions["get_moments"] = definitions["fit_transform"] = Excluded("for other inputs")
    if case["input"] in ("batches", "moments"):
        mean = np.average(rows, axis=0, weights=weights)
        definitions["get_moments"] = Derived(lambda method: method().mean(), mean)
    if case["input"] == "rows":
        scores = reference.compute_scores(rows)
        definitions["fit_transform"] = define_call(scores, rows, sample_weight=weights)
    yield from compare_results(pca, definitions, "PCA")

    model = pca.model_
    if case["rotation"]:
        model = pca.rotated(case["normalize"], method=case["rotation"])
        reference = ReferencePCA(*arguments, model.rotation_)
        yield from compare_model_rotation(reference, case)
    if case["loaded"]:
        refpca.save(model, directory / "model.json")
        model = refpca.load(directory / "model.json")
    yield from compare_results(model, define_model(reference, new_rows, is_proved), "model")


def compare_model_rotation(reference, case):
    """Compare the rotation of the components that have variance with its method's definition."""
    rank = reference.rank
    loadings, rotation = reference.unrotated_loadings[:rank], reference.rotation[:rank, :rank]
    yield from compare_rotation(loadings, rotation, case["rotation"], case["normalize"])


def select_count(sample, n_components, min_variance=None):
    """Return the number of components that a count, a variance ratio or "mle" asks for."""
    values = np.linalg.eigvalsh(sample.covariance)[::-1][: sample.max_components]
    count = n_components or len(values)
    if n_components == "mle":
        count = max(range(1, len(values)), key=partial(compute_evidence, values, sample.count))
    elif isinstance(n_components, float):
        count = 1 + np.argmax(np.cumsum(values) >= n_components * values.sum())
    return min(count, np.sum(values >= min_variance)) if min_variance else count


def compute_evidence(values, n, k):
    """Return Minka's approximation to log P(data | k components)."""
    p = len(values)
    fitted = np.r_[values[:k], np.full(p - k, values[k:].mean())]
    halves = (p - np.arange(k)) / 2
    log_prior = np.sum(special.gammaln(halves) - halves * np.log(np.pi) - np.log(2))
    i, j = np.nonzero(np.triu(np.ones((k, p)), 1))
    hessian = n * (1 / fitted[j] - 1 / fitted[i]) * (values[i] - values[j])
    log_volume = (len(i) + k) * np.log(2 * np.pi) - np.log(hessian).sum() - k * np.log(n)
    return log_prior + (log_volume - n * np.log(fitted).sum()) / 2


def compare_selection(case, directory):
    """Compare models whose number of components depends on the variances."""
    rows = generate_rows(case["shape"])
    weights = generate_weights(len(rows)) if case["weighted"] else None
    if case["constant_column"]:
        rows[:, 2] = 0
    sample = describe_rows(rows, weights, case["center"], case["scale"], case["ddof"])
    parameters = get_parameters(case) | {"min_variance": case["min_variance"]}
    model = refpca.PCA(**parameters).fit(rows, sample_weight=weights).model_
    count = select_count(sample, case["n_components"], case["min_variance"])
    reference = ReferencePCA(sample, model.components_, count, case["whiten"])
    definitions = define_model(
        reference, generate_rows(case["shape"], 1), case["solver"] == "exact"
    )
    yield from compare_results(model, definitions, "model")


def compare_sklearn_pca(case, directory):
    rows, new_rows = generate_rows(case["shape"]), generate_rows(case["shape"], seed=1)[:4]
    weights = generate_weights(len(rows)) if case["weighted"] else None
    pca = refpca.sklearn.PCA(case["n_components"], whiten=case["whiten"])
    pca.fit(rows, sample_weight=weights)
    if case["loaded"]:
        pca = pickle.loads(pickle.dumps(pca))
    sample = describe_rows(rows, weights)
    count = select_count(sample, case["n_components"])
    reference = ReferencePCA(sample, pca.components_, count, case["whiten"])

    discarded = reference.eigenvalues[reference.count :]
    noise_variance = discarded.mean() if len(discarded) else 0.0
    residual_projector = np.eye(rows.shape[1]) - reference.basis.T @ reference.basis
    covariance = reference.loadings.T @ reference.loadings + noise_variance * residual_projector
    log_densities = stats.multivariate_normal(sample.mean, covariance).logpdf(new_rows)
    score_weights = generate_weights(len(new_rows))
    score = np.average(log_densities, weights=score_weights)

    model = define_model(reference, new_rows, is_proved=False)
    shared_names = (
        "components_ explained_variance_ explained_variance_ratio_ singular_values_ mean_ "
        "n_components_ n_samples_ n_features_in_ transform inverse_transform"
    )
    protocol_names = (
        "fit get_params set_params set_output get_metadata_routing set_fit_request "
        "set_score_request get_feature_names_out"
    )
    definitions = {name: model[name] for name in shared_names.split()}
    definitions |= dict.fromkeys(protocol_names.split(), Excluded("gives no result in numbers"))
    definitions |= dict.fromkeys(pca.get_params(), Excluded("a constructor argument"))
    definitions |= {
        "model_": model,
        "noise_variance_": noise_variance,
        "get_covariance": define_call(covariance),
        "get_precision": define_call(np.linalg.inv(covariance)),
        "score_samples": define_call(log_densities, new_rows),
        "score": define_call(score, new_rows, sample_weight=score_weights),
        "fit_transform": define_call(reference.compute_scores(rows), rows, sample_weight=weights),
    }
    yield from compare_results(pca, definitions, "sklearn.PCA")


TOPICS = [
    Topic(
        "pca", MODEL_OPTIONS | {"input": INPUTS, "loaded": [False, True]}, compare_pca, is_feasible
    ),
    Topic(
        "pca_selection",
        {name: MODEL_OPTIONS[name] for name in (*PARAMETER_NAMES, "shape", "weighted")}
        | {"n_components": [2, 0.8], "min_variance": [None, 1.2], "constant_column": [False, True]},
        compare_selection,
    ),
    Topic(
        "sklearn_pca",
        {name: MODEL_OPTIONS[name] for name in ("shape", "whiten", "weighted")}
        | {"n_components": [3, 0.7, "mle", None], "loaded": [False, True]},
        compare_sklearn_pca,
        lambda case: case["shape"] == "tall" or case["n_components"] in (3, 0.7),
    ),
]
