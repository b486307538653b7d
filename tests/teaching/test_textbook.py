"""The textbook against the lectures and mpmath, and the library against the textbook."""

import subprocess
import sys
from fractions import Fraction
from math import sqrt
from pathlib import Path
from random import Random

import mpmath
import pytest
from pytest import approx

import refpca
from refpca import textbook

DIAMANTIDIS = [[1, 2], [2, 3], [4, 4], [3, 4], [6, 5]]
MOBASHER = [[10, 20, 10], [2, 5, 2], [8, 17, 7], [9, 20, 10], [12, 22, 11]]

each_method = pytest.mark.parametrize("method", ["charpoly", "jacobi", "svd"])
each_shape = pytest.mark.parametrize("shape", [(12, 4), (30, 7), (5, 9)])
each_seed = pytest.mark.parametrize("seed", range(3))


def generate_rows(row_count, column_count, seed):
    generator = Random(seed)
    return [[generator.gauss(j, 1 + j) for j in range(column_count)] for _ in range(row_count)]


def assert_rows_close(actual, expected, tolerance=1e-10):
    for actual_row, expected_row in zip(actual, expected, strict=True):
        assert actual_row == approx(list(expected_row), abs=tolerance, rel=0)


def normalize_sign(vector):
    return [-x for x in vector] if max(vector, key=abs) < 0 else list(vector)


def test_module_is_an_attribute_after_a_plain_import():
    code = "import refpca; print(refpca.textbook.compute_mean([1, 2]))"
    root = Path(refpca.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root).strip() == b"1.5"


def test_statistics_of_fractions_are_exact():
    rows = [list(map(Fraction, row)) for row in DIAMANTIDIS]
    mean = textbook.compute_column_means(rows)
    assert mean == [Fraction("3.2"), Fraction("3.6")]
    z = textbook.center_rows(rows, mean)
    a, b, c = map(Fraction, ["2.96", "1.68", "1.04"])
    assert textbook.compute_covariance_matrix(z, 5) == [[a, b], [b, c]]
    assert textbook.compute_variance([row[0] for row in z], 5) == a
    assert textbook.compute_correlation(b, a, c) == approx(0.95751758)
    assert textbook.compute_correlation(-b, a, c) == approx(-0.95751758)


@each_method
@pytest.mark.parametrize("number_type", [int, float, Fraction])
def test_pca_gives_the_lectures_values(method, number_type):
    rows = [list(map(number_type, row)) for row in DIAMANTIDIS]
    result = textbook.compute_pca(rows, 2, method, ddof=0)
    assert result.variances == approx([3.93494186, 0.06505814])
    expected = [[0.86491009, 0.50192682], [-0.50192682, 0.86491009]]
    assert_rows_close(result.components, expected, 1e-8)

    result = textbook.compute_pca([list(map(number_type, row)) for row in MOBASHER], 3, method)
    assert result.variances == approx([73.71803604, 0.38355337, 0.29841058])
    assert result.components[0] == approx([0.43405692, 0.79486757, 0.42400487])
    expected = [4.17288843, -14.61461950, -0.35184274, 3.73883152, 7.05474229]
    assert [row[0] for row in result.scores] == approx(expected)


@pytest.mark.parametrize(
    "factors, norm",
    [([[1, 1, 1, 1], [1, -1, 1, -1]], sqrt(2)), ([[2, 1, 2, 1], [1, -2, 1, -2]], sqrt(5))],
)
def test_varimax_gives_the_lectures_values(factors, norm):
    expected = [[norm, 0, norm, 0], [0, -norm, 0, -norm]]
    assert_rows_close(textbook.rotate_by_varimax(factors), expected)


@each_method
@each_shape
def test_pca_matches_mpmath(method, shape):
    rows, (n, p), k = generate_rows(*shape, seed=0), shape, 3
    with mpmath.workdps(40):
        x = mpmath.matrix(rows)
        means = mpmath.ones(n) * x / n
        z = x - means
        values, vectors = mpmath.eigsy(z.T * z / (n - 1))
        indices = range(p - 1, p - 1 - k, -1)
        g = mpmath.matrix([normalize_sign(vectors.T.tolist()[i]) for i in indices])
        expected = [g, z * g.T, z * g.T * g + means]
    result = textbook.compute_pca(rows, k, method)
    assert result.variances == approx([float(values[i]) for i in indices], rel=1e-12)
    reconstruction = textbook.reconstruct_rows(result.scores, result.components, result.mean)
    for actual, matrix in zip([result.components, result.scores, reconstruction], expected):
        assert_rows_close(actual, [map(float, row) for row in matrix.tolist()])


@each_shape
def test_factors_match_mpmath(shape):
    rows = generate_rows(*shape, seed=0)
    with mpmath.workdps(40):
        vt = mpmath.svd_r(mpmath.matrix(rows))[2]
        f = mpmath.matrix([normalize_sign(row) for row in vt.tolist()[:3]])
        expected = [mpmath.matrix(rows) * f.T, f]
    for actual, matrix in zip(textbook.factorize_samples(rows, 3), expected):
        assert_rows_close(actual, [map(float, row) for row in matrix.tolist()])


@each_seed
@each_shape
@pytest.mark.parametrize("solver", ["auto", "jacobi", "charpoly", "svd", "exact"])
def test_library_pca_matches_the_textbook(solver, shape, seed):
    rows, ddof = generate_rows(*shape, seed), seed % 2
    expected = textbook.compute_pca(rows, 3, ddof=ddof)
    pca = refpca.PCA(3, ddof=ddof, solver=solver).fit(rows)
    assert pca.mean_ == approx(expected.mean, abs=1e-13)
    assert pca.explained_variance_ == approx(expected.variances, rel=1e-12)
    assert_rows_close(pca.components_, expected.components)
    assert_rows_close(pca.transform(rows), expected.scores)
    loadings = textbook.compute_loadings(expected.variances, expected.components)
    assert_rows_close(pca.loadings_, loadings)
    reconstruction = textbook.reconstruct_rows(expected.scores, expected.components, expected.mean)
    assert_rows_close(pca.inverse_transform(expected.scores), reconstruction)


@each_seed
@each_shape
def test_library_factors_match_the_textbook(shape, seed):
    rows, t = generate_rows(*shape, seed), generate_rows(3, 3, seed + 10)
    coefficients, factors = textbook.factorize_samples(rows, 3)
    actual = refpca.factorize(rows, 3)
    assert_rows_close(actual.coefficients + actual.factors, coefficients + factors)
    coefficients, factors = textbook.transform_factors(coefficients, factors, t)
    actual = actual.transformed(t)
    assert_rows_close(actual.coefficients + actual.factors, coefficients + factors)


@each_seed
def test_library_eofs_match_the_textbook(seed):
    images = [generate_rows(3, 4, 10 * seed + time) for time in range(8)]
    amplitudes, patterns = textbook.compute_eofs(images, 3)
    eof = refpca.EOF(3, center=False).fit(images)
    assert_rows_close(eof.amplitudes_, amplitudes)
    for actual, expected in zip(eof.patterns_, patterns, strict=True):
        assert_rows_close(actual, expected)


@each_seed
@pytest.mark.parametrize("factor_count", [2, 3, 4])
def test_library_varimax_matches_the_textbook(factor_count, seed):
    _, factors = textbook.factorize_samples(generate_rows(12, 9, seed), factor_count)
    expected = textbook.rotate_by_varimax(factors)
    assert_rows_close(refpca.varimax(factors, normalize=False, restarts=0).factors, expected, 1e-9)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ((DIAMANTIDIS, 3), "n_components"),
        ((DIAMANTIDIS, 0), "n_components"),
        ((DIAMANTIDIS, 1, "qr"), "method"),
        (([[1, 2]], 1), "number of rows"),
        (([], 1), "number of rows"),
        (([[1, 2], [3]], 1), "shorter"),
        (([[1, 2], [3, float("nan")]], 1), "(?i)nan"),
    ],
)
def test_invalid_input_raises_value_error(arguments, message):
    with pytest.raises(ValueError, match=message):
        textbook.compute_pca(*arguments)
