"""`PCA`, `EOF` and `FactorAnalysis` behave alike."""

import inspect
import json
import pickle
import pickletools
import random

import pytest

import refpca

GENERATOR = random.Random(0)
FACTORS = [[GENERATOR.gauss(), GENERATOR.gauss()] for _ in range(40)]
ROWS = [[1e6 + pair[j % 2] + GENERATOR.gauss(0, 0.5) for j in range(6)] for pair in FACTORS]
FRAMES = [[[*row[:3], None], [*row[3:], 7]] for row in ROWS]
CASES = {
    "PCA": ({"n_components": 2, "scale": True}, ROWS),
    "EOF": ({"n_components": 2, "weights": [[1, 2, 0, 1], [1, 1, 3, 1]]}, FRAMES),
    "FactorAnalysis": ({"n_factors": 2, "method": "maximum_likelihood"}, ROWS),
}


def read_results(model, data):
    """Return the text of every fitted attribute and of the main methods' results."""
    results = [
        getattr(model, name)
        for name in dir(model)
        if name[0] != "_" == name[-1] and name != "model_"
    ]
    results += [model.transform(data), model.rotated(method="quartimax").transform(data)]
    if hasattr(model, "reconstruct"):
        results += [model.reconstruct(), model.correlation_maps()]
    return [repr(model), *map(repr, results)]


@pytest.mark.parametrize("name", CASES)
def test_the_estimators_behave_alike(working_directory, name):
    estimator_type, (parameters, data) = getattr(refpca, name), CASES[name]
    estimator = estimator_type(1)
    assert repr(estimator) == f"{name}, not yet fitted"
    with pytest.raises(refpca.NotFittedError, match=name):
        estimator.transform(data)
    assert list(estimator.get_params()) == list(inspect.signature(estimator_type).parameters)
    assert estimator.set_params(**parameters).get_params().items() >= parameters.items()
    with pytest.raises(refpca.ParameterError, match=f"{name}; got 'size'"):
        estimator.set_params(size=1)
    assert inspect.signature(estimator_type.rotated).parameters["method"].default == "varimax"

    assert estimator.fit_transform(iter(data)) == estimator.transform(data)
    assert len(estimator.get_feature_names_out()) == 2
    expected = read_results(estimator.model_, data)
    assert read_results(estimator, data) == expected
    with pytest.raises(AttributeError):
        estimator.explained_variance_ = []

    for model in estimator, estimator.rotated(), estimator.rotated(method="oblimin"):
        refpca.save(model, "model.json")
        content = pickle.dumps(model)
        for restored in refpca.load("model.json"), pickle.loads(content):
            assert read_results(restored, data) == read_results(model, data)
        texts = {value for _, value, _ in pickletools.genops(content) if isinstance(value, str)}
        modules = {text for text in texts if text.startswith("refpca")}
        assert modules <= {"refpca.io.pickles", "refpca.stats.moments"}
    assert pickle.loads(pickle.dumps(estimator)).get_params() == estimator.get_params()


@pytest.mark.parametrize("name", CASES)
def test_each_estimator_is_a_step_of_a_scikit_learn_pipeline(name):
    pipeline = pytest.importorskip("sklearn.pipeline")
    from sklearn.base import clone

    estimator = getattr(refpca, name)(2)
    steps = pipeline.make_pipeline(clone(estimator)).fit(ROWS)
    assert steps.transform(ROWS) == estimator.fit_transform(ROWS)


def test_a_pickled_stream_resumes_with_the_parameters_of_its_last_batch():
    content = pickle.dumps(refpca.PCA(2).partial_fit(ROWS[:9]).set_params(n_components=3))
    assert b"refpca.decomposition" not in content
    pca = pickle.loads(content)
    assert pca.loadings_ == refpca.PCA(2).fit(ROWS[:9]).loadings_
    assert pca.partial_fit(ROWS[9:]).loadings_ == refpca.PCA(3).fit(ROWS).loadings_


def test_a_loaded_eof_model_matches_axes_by_label(working_directory):
    xarray = pytest.importorskip("xarray")
    frames = xarray.DataArray([[r[:3], r[3:]] for r in ROWS], {"y": [0.5, 1.5]}, ["time", "y", "x"])
    eof = refpca.EOF(2).fit(frames)
    refpca.save(eof, "model.json")
    reordered = frames[:, ::-1].transpose("time", "x", "y")
    assert refpca.load("model.json").transform(reordered) == eof.amplitudes_


@pytest.mark.parametrize("name", ["EOF", "FactorAnalysis"])
def test_a_damaged_field_is_named_on_loading(working_directory, name):
    parameters, data = CASES[name]
    path = working_directory / "model.json"
    refpca.save(getattr(refpca, name)(**parameters).fit(data).rotated(method="oblimin"), path)
    document = json.loads(path.read_text())
    for key, value in document.items():
        for damaged in [
            "text",
            [float("nan")],
            *([value * 2] if type(value) is list and value else []),
        ]:
            if key == "rotation_method" and damaged == "text":
                continue
            path.write_text(json.dumps(document | {key: damaged}))
            with pytest.raises(refpca.FormatError, match=r"model\.json"):
                refpca.load(path)
    path.write_text(json.dumps(document | {"version": 2}))
    with pytest.raises(refpca.FormatError, match="newer"):
        refpca.load(path)


@pytest.mark.parametrize("name", ["EOF", "FactorAnalysis"])
def test_what_takes_only_a_pca_says_so(refpca_command, name):
    estimator = getattr(refpca, name)(2).fit(ROWS)
    with pytest.raises(refpca.ParameterError, match="false_alarm_rate"):
        refpca.save(estimator, "model.json", 0.01)
    refpca.save(estimator, "model.json")
    for command, options in ("transform", "-"), ("export", "--language c --output model.h"):
        message = refpca_command(command, "model.json", *options.split(), status=2).err
        assert type(estimator.model_).__name__ in message and "PCA" in message
