"""What release 0.2.0 stored opens whole. `fixtures/version_2/generate.py` wrote the files."""

import json
import pickle
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import refpca
from tests.fixtures.version_2.generate import MOMENTS_INPUTS, NAMES, read_results
from validation import reference

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests/fixtures/version_2"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())


def assert_close(actual, expected, name):
    if isinstance(expected, list):
        for actual_entry, expected_entry in zip(actual, expected, strict=True):
            assert_close(actual_entry, expected_entry, name)
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, rel=1e-13, abs=1e-13), name
    else:
        assert actual == expected, name


def assert_results(model, expected):
    for name, actual in read_results(model, " ".join(expected)).items():
        assert_close(actual, expected[name], name)


@pytest.mark.parametrize("suffix", ["json", "pickle"])
@pytest.mark.parametrize("name", MOMENTS_INPUTS)
def test_moments_open_and_take_more_rows(name, suffix):
    path = FIXTURES / f"moments_{name}.{suffix}"
    moments = refpca.load(path) if suffix == "json" else pickle.loads(path.read_bytes())
    rows, weights, labels = MOMENTS_INPUTS[name]
    assert json.loads(moments.to_json())["labels"] == labels
    moments.add([1, 2, 3, 5])
    # With ddof=0, four copies for each unit of weight have the same covariance matrix.
    pairs = zip([*rows, [1, 2, 3, 5]], [*(weights or [1] * len(rows)), 1])
    copies = [row for row, weight in pairs for _ in range(int(4 * weight))]
    correction = Fraction(len(copies) - 1, len(copies))
    expected = reference.compute_covariance_matrix(copies)
    assert moments.covariance_matrix(0) == [[float(x * correction) for x in r] for r in expected]
    assert moments.count == len(copies) / 4


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.startswith("model")])
def test_a_model_gives_its_original_results(name):
    assert_results(refpca.load(FIXTURES / name), EXPECTED[name]["model"])


@pytest.mark.filterwarnings("ignore:X does not have valid feature names", "ignore:Trying to unpi")
@pytest.mark.parametrize("name", [name for name in EXPECTED if name.startswith("sklearn")])
def test_a_pickled_sklearn_estimator_gives_its_original_results(name):
    pytest.importorskip("sklearn")
    original = pickle.loads((FIXTURES / name).read_bytes())
    for pca in original, pickle.loads(pickle.dumps(original)):
        assert_results(pca, EXPECTED[name]["estimator"])
        assert_results(pca.model_, EXPECTED[name]["model"])
        assert list(getattr(pca, "feature_names_in_", NAMES)) == NAMES


def test_a_saved_conformance_case_replays_with_its_options(refpca_command, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    replay = "conform", "--replay", FIXTURES / "conformance_case.json", "--", sys.executable
    adapter = ROOT / "validation/adapters/with_refpca.py"
    assert "1 passed, 0 failed" in refpca_command(*replay, adapter).out
    echo = "import sys; open('request.json', 'w').write(input()); print('{\"values\": [0]}')"
    assert "0 passed, 1 failed" in refpca_command(*replay, "-c", echo, status=1).out
    request = json.loads(Path("request.json").read_text())
    saved = json.loads((FIXTURES / "conformance_case.json").read_text())
    assert request | {"probes": saved["probes"]} == saved
