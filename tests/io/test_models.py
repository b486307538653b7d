import json
import os
import pickle
from fractions import Fraction
from pathlib import Path

import pytest

import refpca
from validation import inputs, reference
from validation.metrics import compute_max_difference

FIXTURES = Path(__file__).parents[1] / "fixtures/version_1"

ROWS = inputs.generate_table("offset 1e15", 12, 3)
VERSION_1 = {
    "format": "refpca-model",
    "version": 1,
    "components": [[0.6, 0.8]],
    "explained_variance": [25.0],
    "explained_variance_ratio": [1.0],
    "deviations": [5.0],
    "singular_values": [7.0710678118654755],
    "spectrum": [1.0, 0.0],
    "mean": [10.0, 0.0],
    "mean_remainder": [0.0, 0.0],
    "exact_mean": ["a/1", "0/1"],
    "scale": [1.0, 1.0],
    "constant_columns": [],
    "n_samples": 3,
    "feature_names_in": ["x", "y"],
    "whiten": False,
    "rotation": None,
}


@pytest.mark.parametrize("rotate", [False, True])
@pytest.mark.parametrize("options", [{}, {"n_components": 2, "scale": True, "whiten": True}])
def test_a_model_reads_back_bit_for_bit(working_directory, options, rotate):
    model = refpca.PCA(**options).fit(ROWS)
    model = model.rotated() if rotate else model
    refpca.save(model, working_directory / "m.json")
    loaded = refpca.load(working_directory / "m.json")
    for name in "components_", "explained_variance_", "loadings_", "mean_", "scale_":
        assert getattr(loaded, name) == getattr(model, name)
    for name in "transform", "hotelling_t2", "reconstruction_error":
        assert getattr(loaded, name)(ROWS) == getattr(model, name)(ROWS)
    assert repr(loaded) == repr(model) and os.listdir() == ["m.json"]


def test_version_1_opens(working_directory):
    (working_directory / "m.json").write_text(json.dumps(VERSION_1))
    assert refpca.load("m.json").transform([[13, 4]]) == [[5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(VERSION_1 | {"version": 3}), "newer"),
        (json.dumps(VERSION_1)[:99], "damaged"),
        ("[" * 100000, "damaged"),
        (json.dumps(VERSION_1 | {"components": [[0.6, 0.7]]}), "'components'"),
        (json.dumps(VERSION_1 | {"scale": [1.0, 0.0]}), "'scale'"),
        (json.dumps(VERSION_1 | {"mean": [float("nan"), 0.0]}), "'mean'"),
        (json.dumps(VERSION_1 | {"mean": [11.0, 0.0]}), "'mean'"),
        (json.dumps(VERSION_1 | {"deviations": [0.0]}), "'explained_variance'"),
        (json.dumps(VERSION_1 | {"singular_values": [0.0]}), "'singular_values'"),
    ],
    ids=range(9),
)
def test_a_damaged_model_is_refused(working_directory, text, message):
    (working_directory / "m.json").write_text(text)
    with pytest.raises(ValueError, match=rf"m\.json: .*{message}"):
        refpca.load("m.json")


def test_saving_an_unfitted_model_keeps_the_old_file(working_directory):
    (working_directory / "m.json").write_text("old")
    with pytest.raises(AttributeError, match="call fit first"):
        refpca.save(refpca.PCA(), "m.json")
    assert (working_directory / "m.json").read_text() == "old"


@pytest.mark.parametrize("name", ["model.json", "rotated_model.json"])
def test_a_released_model_file_gives_its_original_scores(name):
    expected = json.loads((FIXTURES / "expected_scores.json").read_text())
    model = refpca.load(FIXTURES / name)
    for method, values in expected[name].items():
        assert compute_max_difference(getattr(model, method)(expected["rows"]), values) < 1e-14
    assert model.feature_names_in_ == ["a", "b", "c"] and model.n_samples_ == 5
    refitted = refpca.PCA(2, scale=True).fit(expected["rows"]).rotated()
    assert compute_max_difference(model.rotated().loadings_, refitted.loadings_) < 1e-14


def test_released_moments_open_and_take_more_rows():
    rows = json.loads((FIXTURES / "expected_scores.json").read_text())["rows"]
    rows[4] = [Fraction(1, 3), 1, 9]
    for moments, expected_rows in (
        (pickle.loads((FIXTURES / "moments.pickle").read_bytes()), rows),
        (refpca.Moments.from_json((FIXTURES / "moments.json").read_text()), rows),
        (refpca.load(FIXTURES / "wide_moments.json"), [[0.5, Fraction(1, 3), 7], [2, 1, 0.25]]),
    ):
        moments.add([1, 2, 3])
        expected = reference.compute_covariance_matrix([*expected_rows, [1, 2, 3]])
        assert moments.covariance_matrix() == [list(map(float, row)) for row in expected]


def test_a_checkpoint_resumes_with_the_same_bits(working_directory):
    refpca.save(refpca.PCA().partial_fit(ROWS[:7]).get_moments(), "checkpoint.json")
    resumed = refpca.PCA().fit_moments(refpca.load("checkpoint.json")).partial_fit(ROWS[7:])
    assert resumed.loadings_ == refpca.PCA().fit(ROWS).loadings_


def test_a_loaded_model_keeps_its_proved_bounds(working_directory):
    pca = refpca.PCA(solver="exact").fit(ROWS)
    refpca.save(pca, "model.json")
    loaded = refpca.load("model.json")
    assert (loaded.bounds_, loaded.multiplicities_) == (pca.bounds_, [1, 1, 1])


def test_saving_another_kind_of_result_names_its_type(working_directory):
    with pytest.raises(ValueError, match="Factorization"):
        refpca.save(refpca.factorize(ROWS), "model.json")
    assert not os.listdir()
