"""The right reply to each task: proved, or for a rotation the best that several starts reach."""

__lazy_modules__ = [
    "refpca.decomposition.pca.estimator",
    "refpca.oracle.diagnosis.verdict",
    "refpca.oracle.tasks.rotation",
    "refpca.proof.answers",
    "refpca.rotation.driver",
    "refpca.rotation.varimax",
    "refpca.stats.descriptive",
]

from ...core.complex_numbers import decode_pairs, encode_pairs
from ...core.parameters import validate_choice
from ...decomposition.pca.estimator import PCA
from ...proof.answers import eigen, svd
from ...rotation.driver import rotate_factors
from ...rotation.varimax import varimax
from ...stats.descriptive import correlation_matrix, covariance_matrix, mean
from ..diagnosis.verdict import ORDER_NAMES, compute_required_order
from .rotation import RESTARTS
from .task import Reply, Request

ANALYSIS_KEYS = ("center", "scale", "ddof")
METHOD_OPTION_KEYS = ("power", "normalize_target", "gamma", "delta")


def compute_pca_reference(request: Request) -> Reply:
    options = {key: request[key] for key in ANALYSIS_KEYS if key in request}
    pca = PCA(solver="exact", **options).fit(request["data"]).model_
    return {
        "variances": pca.explained_variance_,
        "components": pca.components_,
        "mean": pca.mean_,
        "multiplicities": pca.multiplicities_,
        "proved": True,
    }


def compute_eigen_reference(request: Request) -> Reply:
    answer = eigen(decode_pairs(request["matrix"]))
    which = validate_choice("which", request.get("which", "largest"), ORDER_NAMES)
    order = compute_required_order([lower for lower, _ in answer.bounds], which)
    return {
        "values": [answer.values[k] for k in order],
        "vectors": encode_pairs(answer.vectors[k] for k in order),
        "multiplicities": [answer.multiplicities[k] for k in order],
        "proved": True,
    }


def compute_svd_reference(request: Request) -> Reply:
    answer = svd(decode_pairs(request["matrix"]))
    return {
        "u": encode_pairs(answer.u),
        "s": answer.s,
        "vt": encode_pairs(answer.vt),
        "multiplicities": answer.multiplicities,
        "proved": True,
    }


def compute_covariance_reference(request: Request) -> Reply:
    rows = request["data"]
    if request.get("scale"):
        matrix = correlation_matrix(rows)
    else:
        matrix = covariance_matrix(rows, request.get("ddof", 1))
    means = [mean(column) for column in zip(*rows)]
    return {"matrix": matrix, "mean": means, "proved": True}


def compute_varimax_reference(request: Request) -> Reply:
    result = varimax(request["factors"], request.get("normalize", True), RESTARTS)
    return {"factors": result.factors, "proved": False}


def compute_rotation_reference(request: Request) -> Reply:
    options = {key: request[key] for key in METHOD_OPTION_KEYS if key in request}
    method, normalize = request.get("method", "oblimin"), request.get("normalize", True)
    result = rotate_factors(request["factors"], method, normalize, RESTARTS, **options)
    return {
        "factors": result.factors,
        "factor_correlation": result.factor_correlation,
        "proved": False,
    }
