import copy
import pickle
import tracemalloc
from decimal import Decimal
from math import fsum, nan

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import refpca
from refpca import PCA
from refpca.oracle.generators import MatrixGenerator, multiply_reproducibly
from tests.strategies import draw_table
from validation import inputs, reference
from validation.metrics import compute_max_difference, compute_relative_error

each_solver = pytest.mark.parametrize("solver", ["auto", "jacobi", "charpoly", "svd", "exact"])
ROWS = [[2, 0, 1], [0, 1, 3], [4, 3, 2], [1, 5, 0], [3, 1, 9]]


@each_solver
@given(draw_table(rows=(2, 7)), st.booleans(), st.booleans(), st.integers(0, 1))
def test_any_table_matches_mpmath(solver, rows, center, scale, ddof):
    before = copy.deepcopy(rows)
    pca = PCA(center=center, scale=scale, ddof=ddof, solver=solver).fit(rows)
    values, vectors = reference.compute_pca(rows, center, scale, ddof)
    largest = float(values[0]) + 1e-60
    assert pca.explained_variance_ == approx(values[: len(rows)], abs=1e-14 * largest)
    assert min(pca.explained_variance_) >= 0
    assert reference.compute_orthogonality_ratio(pca.components_) < 10
    assert (
        reference.compute_subspace_error(pca.components_, values, vectors, 1e-4 * largest) < 1e-10
    )
    assert rows == before


@each_solver
def test_divisor_and_scaling_conventions(solver):
    for options, first in ({}, 13.70113615), ({"ddof": 0}, 10.960909), ({"scale": True}, 1.5272571):
        pca = PCA(solver=solver, **options).fit(ROWS)
        assert pca.explained_variance_[0] == approx(first)
        assert pca.singular_values_[0] ** 2 == approx(first * (5 - pca.ddof))
        assert fsum(x * x for x in pca.loadings_[0]) == approx(first)
        assert fsum(pca.explained_variance_ratio_) == approx(1)


@each_solver
def test_large_offset_loses_no_digits(solver):
    pca = PCA(solver=solver).fit([[1e9 + i % 5, 1e9 + i % 2] for i in range(20)])
    assert pca.explained_variance_ == approx([40 / 19, 5 / 19], rel=1e-15)


def test_the_condition_number_is_not_squared():
    rows = [[1, 1], [-1, -1], [1e-9, -1e-9], [-1e-9, 1e-9]] * 5
    pca = PCA(whiten=True).fit(rows)
    assert pca.explained_variance_[1] == approx(20e-18 / 19, rel=1e-14, abs=0)
    assert refpca.variance([y for _, y in pca.transform(rows)]) == approx(1, rel=1e-6)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(("condition", "offset"), [(1e13, 0), (1e6, 1e6), (10, 1e12)])
def test_every_variance_has_a_small_relative_error(scale, condition, offset):
    rows = inputs.generate_conditioned_table(60, 6, condition, offset, seed=9)
    actual = PCA(scale=scale).fit(rows).explained_variance_
    assert compute_relative_error(actual, reference.compute_pca(rows, scale=scale)[0]) < 1e-13


@each_solver
def test_constant_and_dependent_columns_have_zero_variance(solver):
    def compute_variances(rows, **options):
        return PCA(solver=solver, **options).fit(rows).explained_variance_

    assert compute_variances([[1, 2, 3, 4], [2, 0, 1, 7], [5, 1, 1, 0]])[2] == 0
    assert compute_variances([[1, 0.1], [2, 0.1], [4, 0.1]], scale=True) == [
        approx(1, rel=1e-15),
        0,
    ]
    assert compute_variances([[1, 2]] * 3) == [0, 0]
    rows = [[1, 2, 3], [2, 1, 3], [4, 4, 8], [0, 5, 5]]
    assert [y[2] for y in PCA(whiten=True, solver=solver).fit_transform(rows)] == [0] * 4


@each_solver
@pytest.mark.parametrize("size", [1e-200, 1e150])
def test_extreme_scales_do_not_overflow_early(solver, size):
    pca = PCA(solver=solver).fit([[x * size for x in row] for row in ROWS])
    assert pca.deviations_[0] == approx(13.70113615**0.5 * size, rel=1e-9, abs=0)
    with pytest.raises(OverflowError):
        PCA(solver=solver).fit([[x * 1e200 for x in row] for row in ROWS])


def test_wide_data_form_no_square_matrix():
    rows = MatrixGenerator(0).draw_uniform(4, 5000)
    tracemalloc.start()
    pca = PCA().fit(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000 * 5000 and len(pca.components_) == 4


@pytest.mark.parametrize("options", [{}, {"scale": True}, {"whiten": True}, {"center": False}])
def test_inverse_transform_undoes_transform(options):
    pca = PCA(**options).fit(ROWS)
    scores = pca.transform(ROWS)
    variances = [1, 1, 1] if pca.whiten else pca.explained_variance_
    diagonal = [[x * (i == j) for j in range(3)] for i, x in enumerate(variances)]
    assert (
        compute_max_difference(reference.compute_covariance_matrix(scores, center=False), diagonal)
        < 1e-13
    )
    assert compute_max_difference(pca.inverse_transform(scores), ROWS) < 1e-13


def test_reconstruction_error_is_the_discarded_variance():
    pca, (first, second, third) = PCA(1).fit(ROWS), reference.compute_pca(ROWS)[0]
    reconstructed = pca.inverse_transform(pca.transform(ROWS))
    errors = [fsum((x - y) ** 2 for x, y in zip(*pair)) for pair in zip(ROWS, reconstructed)]
    assert fsum(errors) == approx(4 * (second + third))
    assert pca.reconstruction_error(ROWS) == approx(errors)
    assert pca.hotelling_t2(ROWS) == approx([y * y / first for (y,) in pca.transform(ROWS)])


@pytest.mark.parametrize("offset", [1e15, 10**30, Decimal("1e20")])
def test_scores_keep_their_digits_at_an_offset(offset):
    shifted = [[x + offset for x in row] for row in ROWS]
    assert (
        compute_max_difference(PCA().fit_transform(iter(shifted)), PCA().fit_transform(ROWS))
        < 1e-14
    )


def test_component_count_follows_each_criterion():
    rows = [[3, 0, 0], [-3, 0, 0], [0, 2, 0], [0, -2, 0], [0, 0, 1], [0, 0, -1]]
    for expected, k in (2, 2), (0.5, 1), (9 / 14, 1), (0.65, 2), (0.95, 3), (1.0, 3):
        assert PCA(expected).fit(rows).n_components_ == k
    assert PCA(min_variance=1.6).fit(rows).explained_variance_ == approx([3.6, 1.6])
    for options in [{"n_components": k} for k in (0, 4, 1.5, True, "2")] + [{"min_variance": 4}]:
        with pytest.raises(ValueError, match=r"n_components|min_variance"):
            PCA(**options).fit(rows)


@pytest.mark.parametrize("solver", ["auto", "charpoly", "exact"])
@pytest.mark.parametrize("scale", [False, True])
def test_fit_covariance_matches_fit(solver, scale):
    pca = PCA(scale=scale, solver=solver)
    pca.fit_covariance(
        reference.compute_covariance_matrix(ROWS), map(reference.compute_mean, zip(*ROWS)), 5
    )
    assert pca.explained_variance_ == approx(reference.compute_pca(ROWS, scale=scale)[0], rel=1e-14)
    assert compute_max_difference(pca.transform(ROWS), PCA(scale=scale).fit_transform(ROWS)) < 1e-13
    with pytest.raises(ValueError, match="not a covariance matrix"):
        pca.fit_covariance([[1, 0, 0], [0, 1, 2], [0, 2, 1]], n_samples=2)


def test_rotation_keeps_the_subspace_and_reorders():
    rows = inputs.generate_table("unit noise", 40, 6)
    pca = PCA(3, scale=True).fit(rows)
    rotated = pca.rotated()
    variances, scores = rotated.explained_variance_, rotated.transform(rows)
    assert variances == sorted(variances, reverse=True)
    assert variances == approx([fsum(x * x for x in v) for v in rotated.loadings_])
    assert variances == approx(list(map(refpca.variance, zip(*scores))))
    assert fsum(variances) == approx(fsum(pca.explained_variance_))
    assert (
        compute_max_difference(
            rotated.loadings_, multiply_reproducibly(rotated.rotation_, pca.loadings_)
        )
        < 1e-15
    )
    assert (
        compute_max_difference(
            rotated.inverse_transform(scores), pca.inverse_transform(pca.transform(rows))
        )
        < 1e-13
    )
    assert rotated.hotelling_t2(rows) == approx(pca.hotelling_t2(rows))


def get_results(pca):
    return pca.explained_variance_, pca.components_, pca.mean_, pca.scale_, pca.n_samples_


@given(draw_table(rows=(5, 12)), st.randoms(), st.integers(1, 4), st.booleans())
def test_streaming_gives_the_same_bits(rows, random, size, scale):
    expected, pca = get_results(PCA(scale=scale).fit(rows)), PCA(scale=scale)
    random.shuffle(rows)
    for i in range(0, len(rows), size):
        pca.partial_fit(rows[i : i + size])
        if i > 1 and random.random() < 0.5:
            pca.transform(rows)
    assert (
        get_results(pca)
        == get_results(PCA(scale=scale).fit_moments(refpca.Moments(rows)))
        == expected
    )


@pytest.mark.parametrize("kind", inputs.KINDS)
def test_streaming_across_blocks_gives_the_same_bits(kind):
    rows = inputs.generate_table(kind, 1500, 3)
    parts = refpca.Moments(rows[:7]) + refpca.Moments(rows[7:][::-1])
    for scale in False, True:
        assert get_results(PCA(scale=scale).fit_moments(parts)) == get_results(
            PCA(scale=scale).fit(rows)
        )


def test_adding_a_row_does_not_solve(monkeypatch):
    pca = PCA().fit(ROWS[:3])
    with monkeypatch.context() as patch:
        patch.setattr("refpca.decomposition.pca.estimator.fit_pca_model", None)
        assert "not yet solved" in repr(pca.partial_fit(ROWS[3:]))
    assert get_results(pca) == get_results(PCA().fit(ROWS))


def test_a_rejected_fit_or_batch_changes_nothing():
    pca = PCA().fit(ROWS)
    for method in pca.fit, pca.partial_fit:
        with pytest.raises(ValueError, match="row 1, column 2"):
            method([[1, 2, 3], [1, 2, nan]])
    assert get_results(pca.partial_fit(ROWS)) == get_results(PCA().fit(ROWS + ROWS))


def test_pca_can_be_pickled_and_rendered():
    pca = pickle.loads(pickle.dumps(PCA().fit(ROWS)))
    assert "13.70114" in repr(pca) and "<td>13.70114</td>" in pca._repr_html_()
    with pytest.raises(AttributeError, match="call fit first"):
        PCA().transform(ROWS)
