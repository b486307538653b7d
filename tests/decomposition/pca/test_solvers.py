"""The default solver on wide tables, and at the orders where it uses the tridiagonal form."""

from functools import cache
from math import pi, sin
from random import Random

import pytest
from pytest import approx

from refpca import PCA
from refpca.exact.integers import IntegerMatrix
from refpca.linalg import semidefinite
from refpca.linalg.conventions import normalize_vector
from refpca.linalg.leading import solve_for_leading
from refpca.linalg.vectors import make_identity, multiply_matrices
from refpca.oracle.generators import MatrixGenerator, scale_matrix
from validation import inputs, reference
from validation.metrics import compute_max_difference, compute_relative_error

PRIME = 1073741789
OPTIONS_BY_KIND = {
    "offset": {"scale": True},
    "mixed units": {"scale": True},
    "constant columns": {"scale": True},
    "repeated": {"center": False},  # Centering would separate the values.
    "clustered": {"center": False},
    "diagonal": {"center": False},
}


def scale_columns(rows, factors):
    factors = [*factors, *[1] * len(rows[0])]
    return [[x * factor for x, factor in zip(row, factors)] for row in rows]


def generate_tables(m, n):
    noise, random = inputs.generate_table("unit noise", m, n), Random(0)
    return {
        "noise": noise,
        "offset": scale_matrix(noise, 1, 1e12),
        "mixed units": scale_columns(noise, [10 ** random.uniform(0, 16) for _ in range(n)]),
        "one column of 300": scale_columns(noise, [300]),
        "one column of 1e4": scale_columns(noise, [1e4, 1e-20]),
        "one column of 1e15": scale_columns(noise, [1e15]),
        "extreme columns": scale_columns(noise, [1e60, 1e-90]),
        "graded": MatrixGenerator(0).draw_with_spectrum([3.0**-k for k in range(min(m, n))], m, n),
    }


each_kind = pytest.mark.parametrize("kind", generate_tables(2, 2))


@each_kind
@pytest.mark.parametrize("scale", [False, True])
def test_wide_variances_have_a_small_relative_error(kind, scale):
    rows = generate_tables(7, 12)[kind]
    pca = PCA(scale=scale).fit(rows)
    expected = reference.compute_pca(rows, scale=scale, digits=250)[0]
    assert compute_relative_error(pca.explained_variance_, [*expected[:6], 0]) < 1e-13
    assert reference.compute_orthogonality_ratio(pca.components_) < 3


@each_kind
@pytest.mark.parametrize("shape", [(40, 24), (24, 40)])
def test_few_components_match_the_proved_ones(kind, shape):
    rows = generate_tables(*shape)[kind]
    actual, expected = PCA(4).fit(rows), PCA(4, solver="exact").fit(rows)
    assert compute_relative_error(actual.explained_variance_, expected.explained_variance_) < 1e-13
    assert compute_max_difference(actual.components_, expected.components_) < 1e-12
    assert compute_max_difference(actual.spectrum_, expected.spectrum_) < 1e-14
    assert reference.compute_orthogonality_ratio(actual.components_) < 3


@pytest.mark.parametrize("shape", [(50, 30), (30, 50)])
@pytest.mark.parametrize("count", [1, 2, 3, 5, 7])
def test_few_components_never_miss_a_repeated_value(shape, count):
    values = [5.0] * 3 + [2.0] * 4 + [1.0] * 23
    rows = MatrixGenerator(1).draw_with_spectrum(values, *shape)
    pca = PCA(count, center=False).fit(rows)
    assert pca.singular_values_ == approx(values[:count], rel=1e-14)
    assert reference.compute_orthogonality_ratio(pca.components_) < 3


@pytest.mark.parametrize("shape", [(40, 24), (24, 40)])
def test_few_components_skip_the_full_solve_and_ignore_a_constant_column(shape, monkeypatch):
    monkeypatch.setattr(semidefinite, "_factor_in_fixed_point", None)
    pca = PCA(3).fit([[0.1, *row] for row in inputs.generate_table("unit noise", *shape)])
    assert [v[0] for v in pca.components_] == [0, 0, 0] and pca.spectrum_[-1] == 0


@cache
def generate_large_tables(m, n):
    noise, size = inputs.generate_table("unit noise", m, n), min(m, n)
    spectra = {
        "planted factors": [300.0, 200.0, 30.0] + [1 - k / 50 for k in range(size - 3)],
        "repeated": [500.0] * 3 + [2.0] * 4 + [1.0] * (size - 7),
        "clustered": [100.0] + [1 + k * 1e-11 for k in range(size - 1)],
        "condition 1e9": [3e4 ** (-k / size) for k in range(size)],
        "rank 5 before rounding": [5.0, 4.0, 3.0, 2.0, 1.0] + [0.0] * (size - 5),
    }
    integers = [[round(100 * x) for x in row] for row in noise]
    return {
        **generate_tables(m, n),
        **{kind: MatrixGenerator(2).draw_with_spectrum(s, m, n) for kind, s in spectra.items()},
        "constant columns": [[0.1, *row[2:], 0] for row in noise],
        "dependent column": [[row[1] - row[2], *row[1:]] for row in integers],
        "rank 5": [[row[j % 5] * (j + 1) for j in range(n)] for row in integers],
        "diagonal": [[(1 + i // 2) * (i == j) for j in range(n)] for i in range(m)],
    }


@pytest.mark.parametrize("kind", generate_large_tables(8, 8))
@pytest.mark.parametrize("shape", [(36, 24), (24, 36)])
def test_any_number_of_variances_matches_the_proved_ones(kind, shape):
    rows = generate_large_tables(*shape)[kind]
    options = OPTIONS_BY_KIND.get(kind, {})
    expected = PCA(solver="exact", **options).fit(rows).explained_variance_
    for count in 2, 9, 24:
        pca = PCA(count, **options).fit(rows)
        assert pca.explained_variance_ == approx(expected[:count], rel=1e-13, abs=0)
        assert reference.compute_orthogonality_ratio(pca.components_) < 3


@pytest.mark.parametrize("kind", ["noise", "offset", "planted factors", "one column of 300"])
@pytest.mark.parametrize("shape", [(36, 24), (24, 36)])
def test_all_components_need_no_cholesky_factor(kind, shape, monkeypatch):
    rows = generate_large_tables(*shape)[kind]
    expected = PCA(solver="exact").fit(rows).components_
    monkeypatch.setattr(semidefinite, "_factor_in_fixed_point", None)
    assert compute_max_difference(PCA().fit(rows).components_[:23], expected[:23]) < 1e-12


@pytest.mark.parametrize("count", [1, 8])
def test_either_reduction_recovers_the_eigenvectors_of_the_original_matrix(count):
    a = IntegerMatrix([[min(i, j) + 1 for j in range(8)] for i in range(8)], 1)
    # The inverse of this matrix is a second difference, whose eigenvectors are sines.
    sines = [[sin((2 * k + 1) * (j + 1) * pi / 17) for j in range(8)] for k in range(count)]
    actual = solve_for_leading(a, count, lambda _: 8).vectors
    assert compute_max_difference(actual, list(map(normalize_vector, sines))) < 1e-13


@pytest.mark.parametrize("seed", range(12))
def test_components_in_widely_mixed_units_are_orthogonal(seed, monkeypatch):
    random = Random(seed)
    units = [10 ** random.uniform(0, 6) for _ in range(24)]
    rows = [[random.gauss() * unit for unit in units] for _ in range(40)]
    expected = PCA(solver="exact").fit(rows).explained_variance_
    monkeypatch.setattr(semidefinite, "_factor_in_fixed_point", None)
    pca = PCA().fit(rows)
    assert pca.explained_variance_ == approx(expected, rel=1e-13, abs=0)
    assert reference.compute_orthogonality_ratio(pca.components_) < 3


@pytest.mark.parametrize("largest", [30, 100, 300, 1000, 3000])
def test_wide_components_stay_orthogonal_beside_a_dominant_one(largest):
    rows = MatrixGenerator(3).draw_with_spectrum([largest] + [1.0] * 27, 28, 30)
    pca = PCA(center=False).fit(rows)
    assert pca.singular_values_ == approx([largest] + [1.0] * 27, rel=1e-15 * largest)
    products = multiply_matrices(pca.components_, zip(*pca.components_))
    assert compute_max_difference(products, make_identity(28)) < 5e-15


@pytest.mark.parametrize("solver", ["auto", "charpoly", "exact"])
@pytest.mark.parametrize("padding", [[], [0] * 3])
def test_a_variance_that_is_zero_modulo_a_prime_is_kept(solver, padding):
    rows = [row + padding for row in [[1e30, 0], [-1e30, 0], [0, PRIME], [0, -PRIME]]]
    assert PCA(solver=solver).fit(rows).explained_variance_[1] == approx(2 * PRIME**2 / 3)
