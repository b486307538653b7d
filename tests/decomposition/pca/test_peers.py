"""PCA among scikit-learn's and pandas' objects."""

import subprocess
import sys

import pytest

from refpca import PCA
from validation import inputs
from validation.metrics import compute_max_difference

ROWS = inputs.generate_table("unit noise", 40, 4)


def test_pca_works_in_a_scikit_learn_pipeline():
    pytest.importorskip("sklearn")
    from sklearn import decomposition, linear_model, model_selection, pipeline

    y = [a + 2 * b for a, b, _, _ in ROWS]
    actual_pipeline, expected_pipeline = (
        pipeline.make_pipeline(step(2, whiten=True), linear_model.LinearRegression())
        for step in (PCA, decomposition.PCA)
    )
    actual, expected = (
        p.fit(ROWS, y).predict(ROWS).tolist() for p in (actual_pipeline, expected_pipeline)
    )
    assert compute_max_difference(actual, expected) < 1e-12
    assert (
        compute_max_difference(
            actual_pipeline[0].components_, expected_pipeline[0].components_.tolist()
        )
        < 1e-12
    )
    assert list(actual_pipeline[:1].get_feature_names_out()) == ["PC1", "PC2"]
    assert "PCA" in repr(actual_pipeline) and "PCA" in actual_pipeline._repr_html_()
    search = model_selection.GridSearchCV(actual_pipeline, {"pca__n_components": [1, 4]}).fit(
        ROWS, y
    )
    assert search.best_params_ == {"pca__n_components": 4}


def test_a_frame_is_matched_by_name():
    frame = pytest.importorskip("pandas").DataFrame(ROWS, columns=list("abcd"))
    pca = PCA().fit(frame)
    assert pca.transform(frame[list("dcba")]) == PCA().fit_transform(ROWS)
    with pytest.raises(ValueError, match="'d'"):
        pca.transform(frame[list("abc")])


def test_fitting_imports_no_peer():
    code = """import sys, refpca
refpca.PCA().fit([[1, 2], [3, 5]])
print(*{"sklearn", "numpy", "typing", "fractions", "refpca.oracle"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-S", "-c", code]).strip() == b""
