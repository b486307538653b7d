"""Edits of the fitted attributes of `refpca.sklearn.PCA`, compared with scikit-learn."""

import pytest
from pytest import approx

numpy = pytest.importorskip("numpy")
decomposition = pytest.importorskip("sklearn.decomposition")
adapter = pytest.importorskip("refpca.sklearn")

X = numpy.random.default_rng(0).normal(size=(30, 5)) * [5, 4, 3, 2, 1]


def negate_components(pca):
    pca.components_ *= -1


def truncate_components(pca):
    pca.components_ = pca.components_[:2]
    pca.explained_variance_ = pca.explained_variance_[:2]
    pca.n_components_ = 2


def shift_mean(pca):
    pca.mean_ += 1


def scale_variances(pca):
    pca.explained_variance_ *= 4
    pca.noise_variance_ *= 2


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize(
    "edit", [negate_components, truncate_components, shift_mean, scale_variances]
)
def test_edited_attributes_act_as_in_scikit_learn(edit, whiten):
    actual = adapter.PCA(3, whiten=whiten).fit(X)
    expected = decomposition.PCA(3, whiten=whiten).fit(X)
    edit(actual)
    edit(expected)
    scores = expected.transform(X)
    assert actual.transform(X) == approx(scores)
    assert actual.inverse_transform(scores) == approx(expected.inverse_transform(scores))
    assert list(actual.get_feature_names_out()) == list(expected.get_feature_names_out())
    if not whiten:
        assert actual.get_covariance() == approx(expected.get_covariance())
        assert actual.score_samples(X) == approx(expected.score_samples(X))


def test_score_refuses_components_that_are_not_orthonormal():
    pca = adapter.PCA(3).fit(X)
    pca.components_ *= 2
    with pytest.raises(ValueError, match="orthonormal"):
        pca.score(X)


def test_a_weighted_wide_table_has_one_component_for_each_row():
    assert adapter.PCA().fit(X.T, sample_weight=[200] * 5).n_components_ == 5
