"""Faults that the comparison must detect. Each changes only what a public name returns."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from unittest import mock

import numpy as np

import refpca

from ..metrics import Measurement
from .pca_reference import generate_rows


@dataclass
class SeededFault:
    """`patch()` is a context in which `topic` must give a message that contains `symptom`."""

    description: str
    topic: str
    symptom: str
    patch: Callable


def get_pca_model_type():
    return type(refpca.PCA(2).fit(generate_rows("tall")).model_)


def get_factor_model_type():
    return type(refpca.FactorAnalysis(2).fit(generate_rows("tall")).rotated())


def patch_attribute(get_type, name, corrupt):
    """Return a context in which the attribute `name` is `corrupt(instance, true value)`."""

    def get_attribute(instance, key):
        value = object.__getattribute__(instance, key)
        return corrupt(instance, value) if key == name else value

    return mock.patch.object(get_type(), "__getattribute__", get_attribute)


def assume_orthogonal_axes(model, variances):
    """Return Σ T² λ, as 0.2.0 did: the rotated variances only if the loadings were orthogonal."""
    if model.rotation_ is None:
        return variances
    rotation = np.array(model.rotation_)
    unrotated = np.linalg.solve(rotation, model.loadings_)
    return (rotation**2 @ (unrotated**2).sum(axis=1)).tolist()


def ignore_factor_correlation(model, shares):
    """Return shares that have the right total, but in proportion to the sums of squares."""
    variances = np.array(model.explained_variance_)
    return (variances / variances.sum() * sum(shares)).tolist()


def ignore_ddof(model, values):
    return values and (np.array(model.deviations_) * np.sqrt(model.n_samples_ - 1)).tolist()


def ignore_scale(model, method):
    return lambda scores: (method(scores) - np.array(model.mean_)) / model.scale_ + model.mean_


def transpose_matrix(model, matrix):
    return matrix and np.transpose(matrix).tolist()


def swap_printed_shares(model, method):
    """Return a `summary` method whose text has the first two shares exchanged."""
    first, second = (f"{share:.2%}" for share in model.explained_variance_ratio_[:2])
    text = second.join(part.replace(second, first) for part in method().text().split(first))
    return lambda: mock.Mock(text=lambda: text)


def add_attribute():
    return mock.patch.object(get_pca_model_type(), "new_statistic_", 1.0, create=True)


def add_json_key():
    parse_json = json.loads

    def parse_with_key(text, **options):
        document = parse_json(text, **options)
        document.get("parameters", {})["new_key"] = 1.0
        return document

    return mock.patch("json.loads", parse_with_key)


def define_pca_fault(description, name, corrupt):
    patch = partial(patch_attribute, get_pca_model_type, name, corrupt)
    return SeededFault(description, "pca", f".{name}", patch)


SEEDED_FAULTS = [
    SeededFault(
        "the rotated variances of 0.2.0",
        "common_factors",
        "explained_variance",
        partial(
            patch_attribute, get_factor_model_type, "explained_variance_", assume_orthogonal_axes
        ),
    ),
    define_pca_fault(
        "oblique shares that ignore Φ", "explained_variance_ratio_", ignore_factor_correlation
    ),
    define_pca_fault("singular values that ignore ddof", "singular_values_", ignore_ddof),
    define_pca_fault("restored rows that ignore the scale", "inverse_transform", ignore_scale),
    define_pca_fault("a transposed rotation matrix", "rotation_", transpose_matrix),
    define_pca_fault("two shares exchanged in text", "summary", swap_printed_shares),
    SeededFault("a new attribute", "pca", "new_statistic_: has no definition", add_attribute),
    SeededFault("a new JSON key", "pca_commands", "new_key: has no definition", add_json_key),
]


def measure_seeded_faults(topics):
    """Yield a Measurement for each fault: 0 if it is detected, and 1 if not."""
    list_cases = cache(lambda name: topics[name].list_cases())
    for fault in SEEDED_FAULTS:
        with fault.patch():
            messages = topics[fault.topic].find_mismatches(list_cases(fault.topic))
            is_detected = any(fault.symptom in message for message in messages)
        yield Measurement(f"undetected seeded fault: {fault.description}", int(not is_detected), 0)
