"""Pickles, which hold versioned JSON and parameters, and so do not depend on the package's layout.

Stored pickles name this module, `restore_model` and `create_estimator`: never rename them.
"""

import json
from typing import Any

from ..core.compat import import_module
from ..core.formats import format_ratio
from .models import deserialize_object, serialize_object


def reduce_model(model: Any) -> tuple[object, ...]:
    """Return the call that restores a model."""
    return restore_model, (json.dumps(serialize_object(model)),)


def restore_model(text: str) -> object:
    """Return the model that `reduce_model` stored."""
    return deserialize_object(text, "pickle")


def reduce_estimator(estimator: object) -> tuple[object, ...]:
    """Return the call that creates an estimator, and its state. A subclass keeps its own path."""
    kind = type(estimator)
    is_exported = getattr(import_module("refpca"), kind.__name__, None) is kind
    return create_estimator, (kind.__name__ if is_exported else kind,), estimator.__getstate__()


def create_estimator(kind: str | type) -> object:
    """Return an instance without state of this class, or of the public one of this name."""
    return object.__new__(getattr(import_module("refpca"), kind) if isinstance(kind, str) else kind)


def migrate_model(state: dict[str, Any]) -> object:
    """Return the model whose attributes release 0.2.0 pickled, as in a `refpca.sklearn.PCA`.

    Those pickles name `decomposition.model.PCAModel`, `decomposition.axes.Axes` and
    `decomposition.standardization.Standardization`. The classes must stay importable there, but
    only the stored attributes are read.
    """
    axes, variables = vars(state["principal_axes"]), vars(state["standardization"])
    rotation = vars(state["rotation"]) if state["rotation"] else {}
    limits = vars(state["saved_limits"]) if state["saved_limits"] else {}
    document = {
        "format": "refpca-model",
        "version": 2,
        **{key: axes[key] for key in ("components", "deviations", "singular_values")},
        "explained_variance": axes["variances"],
        "explained_variance_ratio": axes["variance_ratios"],
        "bounds": axes["bounds"] and [list(map(format_ratio, bound)) for bound in axes["bounds"]],
        "multiplicities": axes["multiplicities"],
        "spectrum": state["spectrum_"],
        "n_samples": state["n_samples_"],
        "whiten": state["whiten"],
        "center": variables["center"],
        "mean": variables["means"],
        "exact_mean": list(map(format_ratio, variables["exact_means"])),
        "scale": variables["scales"],
        "variable_deviations": variables["deviations"],
        "labels": variables["labels"],
        "rotation": rotation.get("matrix"),
        "rotation_method": rotation.get("method"),
        "factor_correlation": rotation.get("correlation"),
        "control_limits": list(limits.values()) or None,
    }
    return restore_model(json.dumps(document))
