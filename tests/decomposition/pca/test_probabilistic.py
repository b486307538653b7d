from math import inf
from random import Random

import mpmath
import pytest
from pytest import approx

import refpca
from refpca.core.errors import DataError
from refpca.decomposition.pca.probabilistic import (
    compute_covariance,
    compute_log_evidence,
    compute_log_likelihoods,
    compute_precision,
    estimate_noise_variance,
    select_count_by_evidence,
)


def generate_rows(deviations, count=40, offset=0.0):
    """Return correlated columns: each is its own noise plus a share of the next one."""
    generator = Random(0)
    rows = [[generator.gauss(0, s) for s in deviations] for _ in range(count)]
    return [[offset + x + y / 2 for x, y in zip(row, [*row[1:], 0])] for row in rows]


def compute_reference_model(rows, k):
    """Return the mean, the noise variance and C, with mpmath's eigensolver."""
    n, p = len(rows), len(rows[0])
    mean = mpmath.matrix([mpmath.fsum(column) / n for column in zip(*rows)])
    z = mpmath.matrix(rows) - mpmath.ones(n, 1) * mean.T
    values, vectors = mpmath.eigsy(z.T * z / (n - 1))  # In ascending order.
    noise = mpmath.fsum(values[: p - k]) / (p - k) if k < p else 0
    fitted = [noise] * (p - k) + list(values)[p - k :]
    return mean, noise, vectors * mpmath.diag(fitted) * vectors.T


@pytest.mark.parametrize("k", [1, 2, 4])
@pytest.mark.parametrize(
    ("deviations", "offset"), [([5, 3, 1, 0.5], 0), ([5, 3, 1, 0.5], 1e13), ([1e8, 1e4, 1, 0.5], 0)]
)
def test_model_matches_the_normal_distribution_in_high_precision(deviations, offset, k):
    rows = generate_rows(deviations, offset=offset)
    model = refpca.PCA(k).fit(rows).model_
    with mpmath.workdps(60):
        mean, noise, covariance = compute_reference_model(rows, k)
        precision = covariance**-1
        assert estimate_noise_variance(model) == approx(float(noise), rel=1e-13)
        for compute, expected in (compute_covariance, covariance), (compute_precision, precision):
            error = mpmath.matrix(compute(model)) - expected
            assert mpmath.mnorm(error) < 1e-13 * mpmath.mnorm(expected)
        constant = mpmath.log(mpmath.det(2 * mpmath.pi * covariance))
        for row, actual in zip(rows, compute_log_likelihoods(model, rows[:5])):
            z = mpmath.matrix(row) - mean
            assert actual == approx(float(-(constant + (z.T * precision * z)[0]) / 2), rel=1e-12)


def test_rotation_and_whitening_change_no_likelihood():
    rows = generate_rows([5, 3, 1, 0.5])
    rotated = refpca.PCA(2, whiten=True).fit(rows).rotated(method="oblimin")
    expected = compute_log_likelihoods(refpca.PCA(2).fit(rows).model_, rows)
    assert compute_log_likelihoods(rotated, rows) == expected


@pytest.mark.parametrize("k", [2, 3, 4])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_singular_model_has_a_density_in_its_subspace_and_no_precision(k, offset):
    sources = generate_rows([2, 1], offset=offset)
    rows = [[a, b, a / 3 + b, a - b / 7] for a, b in sources]
    model = refpca.PCA(k).fit(rows).model_
    with pytest.raises(DataError, match="singular"):
        compute_precision(model)
    # Embedding the plane by the matrix A stretches areas by √det(AᵀA).
    embedding = mpmath.matrix([[1, 0], [0, 1], [1 / 3, 1], [1, -1 / 7]])
    log_stretch = float(mpmath.log(mpmath.det(embedding.T * embedding))) / 2
    in_plane = compute_log_likelihoods(refpca.PCA().fit(sources).model_, sources)
    expected = [value - log_stretch for value in in_plane]
    assert compute_log_likelihoods(model, rows) == approx(expected, abs=1e-8)
    assert compute_log_likelihoods(model, [[rows[0][0] + 1e-6, *rows[0][1:]]]) == [-inf]


def test_evidence_matches_the_formula_for_two_variables():
    # With variances 4 and 1: p(U) = 1/2π, the likelihood is 4^(-n/2), and |A| = (1 - 1/4)(4 - 1) n.
    n = 10
    expected = 1 / (2 * mpmath.pi) * 4 ** (-n / 2) * 2 * mpmath.pi / mpmath.sqrt(2.25 * n * n)
    assert compute_log_evidence([4.0, 1.0], 1, n) == approx(float(mpmath.log(expected)), rel=1e-14)


@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
def test_evidence_finds_the_rank_at_any_scale_and_among_equal_variances(scale):
    axes = [[scale * s * (i == j) for j in range(6)] for i, s in enumerate([5, 5, 1, 1, 1, 1])]
    rows = (axes + [[-x for x in row] for row in axes]) * 5
    assert select_count_by_evidence(refpca.PCA().fit(rows).model_) == 2


def test_evidence_of_dependent_columns_gives_their_rank():
    rows = [[a, b, a / 3 + b, a - b / 7, 5] for a, b in generate_rows([2, 1])]
    assert select_count_by_evidence(refpca.PCA().fit(rows).model_) == 2
    with pytest.raises(DataError, match="as many samples as variables"):
        select_count_by_evidence(refpca.PCA().fit(rows[:4]).model_)
