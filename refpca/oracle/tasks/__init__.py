"""The tasks of the conformance protocol. A task's check is imported when it is first used."""

__lazy_modules__ = [
    "refpca.oracle.tasks.covariance",
    "refpca.oracle.tasks.matrices",
    "refpca.oracle.tasks.pca",
    "refpca.oracle.tasks.rotation",
]

from . import references
from .covariance import check_covariance
from .matrices import check_eigen_json, check_svd_json
from .pca import check_pca
from .rotation import check_rotation, check_varimax
from .task import Task

VALUE_KEYS = ("precision", "tolerance", "min_digits")
ROTATION_KEYS = ("precision", "tolerance", "normalize")

_ALL_TASKS = (
    Task(
        "pca",
        input_key="data",
        reply_keys=("variances", "components"),
        optional_keys=("mean", "scores"),
        option_keys=(*VALUE_KEYS, *references.ANALYSIS_KEYS),
        compute_reference=references.compute_pca_reference,
        get_check=lambda: check_pca,
    ),
    Task(
        "eigen",
        input_key="matrix",
        reply_keys=("values", "vectors"),
        option_keys=(*VALUE_KEYS, "which"),
        compute_reference=references.compute_eigen_reference,
        get_check=lambda: check_eigen_json,
    ),
    Task(
        "svd",
        input_key="matrix",
        reply_keys=("u", "s", "vt"),
        option_keys=VALUE_KEYS,
        compute_reference=references.compute_svd_reference,
        get_check=lambda: check_svd_json,
    ),
    Task(
        "covariance",
        input_key="data",
        reply_keys=("matrix",),
        optional_keys=("mean",),
        option_keys=(*VALUE_KEYS, "ddof", "scale"),
        compute_reference=references.compute_covariance_reference,
        get_check=lambda: check_covariance,
    ),
    Task(
        "varimax",
        input_key="factors",
        reply_keys=("factors",),
        option_keys=ROTATION_KEYS,
        compute_reference=references.compute_varimax_reference,
        get_check=lambda: check_varimax,
    ),
    Task(
        "rotation",
        input_key="factors",
        reply_keys=("factors",),
        optional_keys=("factor_correlation",),
        option_keys=(*ROTATION_KEYS, "method", *references.METHOD_OPTION_KEYS),
        compute_reference=references.compute_rotation_reference,
        get_check=lambda: check_rotation,
    ),
)
TASKS = {task.name: task for task in _ALL_TASKS}

__all__ = ["TASKS", "Task"]
