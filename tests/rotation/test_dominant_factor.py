"""Rotations of uncentered components, whose first is about 100 times as long as the others."""

from functools import cache
from random import Random

import pytest
from pytest import approx

import refpca
from refpca import oracle
from refpca.rotation import oblique, varimax
from refpca.rotation.driver import ROTATION_METHODS


@cache
def compute_loadings(offset):
    generator = Random(0)
    rows = [[offset + generator.gauss() for _ in range(25)] for _ in range(60)]
    model = refpca.PCA(6, center=False).fit(rows)
    pairs = zip(model.components_, model.explained_variance_)
    return [[x * variance**0.5 for x in axis] for axis, variance in pairs]


@pytest.mark.parametrize("method", ROTATION_METHODS)
def test_rotation_converges_in_few_iterations(method, monkeypatch):
    monkeypatch.setattr(varimax, "MAX_SWEEPS", 200)
    monkeypatch.setattr(oblique, "MAX_ITERATIONS", 1000)
    loadings = compute_loadings(100)
    result = refpca.rotate_factors(loadings, method)
    assert oracle.check_rotation(loadings, result.factors, method).causes == []


def test_oblimin_finds_nearly_collinear_factors_with_perfect_simple_structure():
    loadings = [[1.0] * 6, [0.01] * 3 + [-0.01] * 3]
    result = refpca.rotate_factors(loadings, "oblimin")
    assert abs(result.factor_correlation[0][1]) == approx(0.9999 / 1.0001, abs=1e-9)
