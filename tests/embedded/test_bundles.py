"""The bundles: their results against the library's, their errors, and their heaps."""

import ast
import re
import shutil
import subprocess
import sys
from array import array
from functools import cache
from pathlib import Path
from random import Random
from types import ModuleType

import pytest

import refpca
from refpca.core.containers import Container
from refpca.embedded.bundler import generate_bundle
from refpca.embedded.bundler.profiles import FULL, PROFILES
from tests.platforms import exercise, workloads
from tests.platforms.assertions import assert_close
from tests.platforms.boards import DOUBLE, ROOT, SINGLE, Board

get_bundle_source = cache(generate_bundle)
HEAP_KB = {"score": 28, "stream": 66, "full": 192}  # On the 32-bit port.
MODELS = {
    "plain": lambda rows: refpca.PCA().fit(rows),
    "scaled": lambda rows: refpca.PCA(3, scale=True).fit(rows),
    "whitened": lambda rows: refpca.PCA(3, whiten=True).fit(rows),
    "varimax": lambda rows: refpca.PCA().fit(rows).rotated(),
    "promax": lambda rows: refpca.PCA(4).fit(rows).rotated(method="promax"),
}


def import_bundle(profile):
    module = ModuleType("bundle")
    exec(get_bundle_source(profile), vars(module))
    return module


def make_board(profile, directory, interpreter=DOUBLE):
    board = Board(interpreter, directory)
    board.install_module("refpca", get_bundle_source(profile), "-O3")
    return board


def run_workload(profile, directory, workload):
    board = make_board(profile, directory, SINGLE)
    board.install_module("workload", workload)
    return list(map(float, board.run_code("import workload", HEAP_KB[profile]).split()))


def generate_rows(row_count=50):
    random = Random(1)
    return [[random.gauss(100 * j, 1 + j) for j in range(8)] for _ in range(row_count)]


def compute_monitoring_results(model, rows):
    # The reconstruction error may be all rounding, so it is compared on the scale of the scores.
    residual_lengths = [error**0.5 for error in model.reconstruction_error(rows)]
    return {"scores": [model.transform(rows), residual_lengths], "T2": model.hotelling_t2(rows)}


def explain_error(profile, error):
    """Return the line of the bundle's header that has the error's number."""
    return re.search(rf"^# +{error.args[0]} (.*)", get_bundle_source(profile), re.MULTILINE)[1]


@pytest.mark.parametrize("kind", MODELS)
def test_score_bundle_agrees_with_the_library(working_directory, kind):
    rows = generate_rows()
    expected = MODELS[kind](rows)
    refpca.save(expected, "model.json", false_alarm_rate=0.05)
    actual = import_bundle("score").load("model.json")
    results = [compute_monitoring_results(model, rows) for model in (actual, expected)]
    for result, model in zip(results, (actual, expected)):
        result["parts"] = model.compute_contributions(rows).hotelling_t2
        result["T2 limit"] = [model.compute_control_limits(0.05).hotelling_t2]
        result["error limit"] = [model.compute_control_limits(0.05).reconstruction_error]
    assert_close(*results, 2**-45)


@pytest.mark.parametrize("name", ["model.json", "rotated_model.json"])
def test_score_bundle_loads_format_version_1(name):
    path = ROOT / "tests/fixtures/version_1" / name
    expected = refpca.load(path)
    rows = [[float(j) for j in range(expected.n_features_in_)]]
    actual = import_bundle("score").load(path)
    assert_close(actual.transform(rows), expected.transform(rows), 2**-45)


@pytest.mark.parametrize("kind", MODELS)
def test_score_bundle_fits_its_heap(working_directory, kind):
    model = MODELS[kind](generate_rows())
    refpca.save(model, "model.json")
    actual = run_workload("score", working_directory, workloads.SCORE)
    [t2] = model.hotelling_t2([[99 / 8 + j for j in range(8)]])
    assert actual == pytest.approx([t2, model.compute_control_limits().hotelling_t2], rel=2**-13)


@pytest.mark.parametrize(
    "options", [{}, {"n_components": 0.9, "scale": True}, {"whiten": True, "min_variance": 10}]
)
@pytest.mark.parametrize("row_count", [4, 30])
def test_stream_bundle_agrees_with_the_library(working_directory, options, row_count):
    rows = [row + [5.5, 2 * row[0]] for row in generate_rows(row_count)]
    bundle = import_bundle("stream")
    pca = bundle.PCA(**options)
    for row in rows:
        pca.partial_fit([array("d", row)])
    bundle.save(pca, "model.json")
    expected = compute_monitoring_results(refpca.PCA(**options).fit(rows), rows)
    for model in pca, refpca.load("model.json"):
        assert_close(compute_monitoring_results(model, rows), expected, 2**-40)


@pytest.mark.parametrize("profile", ["stream", "full"])
def test_streaming_fits_the_heap(working_directory, profile):
    t2, *row = run_workload(profile, working_directory, workloads.STREAM)
    model = refpca.load("model.json")
    assert (model.n_samples_, model.constant_columns_) == (5000, [6])
    assert model.explained_variance_[6:] == [0, 0]
    assert model.hotelling_t2([row]) == [pytest.approx(t2, rel=2**-13)]


@pytest.mark.parametrize("shape", [(60, 40), (40, 60)])
def test_stream_bundle_needs_no_shortcut_for_a_large_table(shape):
    random = Random(2)
    rows = [[random.gauss(0, 1) for _ in range(shape[1])] for _ in range(shape[0])]
    actual, expected = import_bundle("stream").PCA(2).fit(rows), refpca.PCA(2).fit(rows)
    assert_close(actual.transform(iter(rows)), expected.transform(rows), 2**-40)


def test_stream_bundle_adds_moments():
    rows, bundle = generate_rows(), import_bundle("stream")
    left, right = bundle.Moments(rows[:3]), bundle.Moments()
    right.extend(rows[3:])
    pca = bundle.PCA().fit_moments(left + right)
    assert (pca.get_moments().count, pca.mean_) == (50, refpca.Moments(rows).mean())


def test_score_bundle_keeps_the_column_names(working_directory):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(generate_rows(), columns=list("abcdefgh"))
    refpca.save(refpca.PCA(2).fit(frame), "model.json")
    model = import_bundle("score").load("model.json")
    assert (model.feature_names_in_, model.n_components_) == (list("abcdefgh"), 2)
    with pytest.raises(NotImplementedError, match="--profile full"):
        model.transform(frame)


def test_a_window_resumes_from_a_checkpoint_within_the_heap(working_directory):
    run_workload("stream", working_directory, workloads.WINDOW)
    board = Board(SINGLE, working_directory)
    rows = board.evaluate_expression("list(map(read_row, range(100, 300)))", workloads.READ_ROW)
    assert refpca.load("checkpoint.json").covariance_matrix() == refpca.covariance_matrix(
        rows[:100]
    )
    expected = refpca.Moments(rows[100:]).mean()
    assert refpca.load("model.json").mean_ == expected


def test_full_bundle_agrees_with_the_library_on_cpython(working_directory, monkeypatch):
    rows = exercise.generate_table(20, 14, 1000)
    statistics, decompositions = (
        exercise.compute_statistics(rows),
        exercise.compute_decompositions(0),
    )
    monkeypatch.setattr(exercise, "refpca", import_bundle("full"))
    assert exercise.compute_statistics(rows) == statistics
    assert_close(exercise.compute_decompositions(0), decompositions, 2**-42)


@pytest.mark.parametrize(("interpreter", "tolerance"), [(DOUBLE, 2**-42), (SINGLE, 2**-13)])
def test_full_bundle_agrees_with_the_library_on_a_board(working_directory, interpreter, tolerance):
    board = make_board("full", working_directory, interpreter)
    shutil.copy(exercise.__file__, working_directory)
    actual = board.evaluate_expression("exercise.compute_decompositions(0)", "import exercise")
    assert_close(actual, exercise.compute_decompositions(0), tolerance)


def test_full_bundle_keeps_messages_summaries_and_labeled_input():
    pandas = pytest.importorskip("pandas")
    bundle = import_bundle("full")
    frame = pandas.DataFrame(generate_rows(), columns=list("abcdefgh"))
    actual, expected = bundle.PCA(2).fit(frame), refpca.PCA(2).fit(frame)
    assert repr(actual) == repr(expected)
    assert_close(actual.transform(frame[frame.columns[::-1]]), expected.transform(frame), 2**-42)
    with pytest.raises(ValueError, match="row 1, column 0: nan is a missing value"):
        bundle.PCA().fit([[1], [float("nan")]])


def test_full_bundle_keeps_the_documented_attributes_of_results():
    manual = " ".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    documented = set(re.findall(r"[`.]([a-z]\w*)[`(]", manual))

    def list_attributes(library):
        rows = [[abs(x) for x in row] for row in generate_rows(12)]
        pca, factors = library.PCA(2).fit(rows), library.factorize(rows, 3)
        results = [pca, pca.rotated(), pca.get_moments(), pca.summary(), factors]
        results += [pca.compute_control_limits(), pca.compute_contributions(rows)]
        results += [library.EOF(2).fit(rows), library.EOF(2).fit(rows).rotated()]
        results += [library.rotate_factors(pca.loadings_), library.varimax(pca.loadings_)]
        results += [
            library.decorrelate([[row] for row in rows[:3]]),
            library.ConvergenceError("", ""),
        ]
        return [documented.intersection(dir(result)) for result in results]

    for actual, expected in zip(list_attributes(import_bundle("full")), list_attributes(refpca)):
        assert expected - actual == set()


def test_the_manual_lists_the_names_of_the_full_bundle():
    text = (ROOT / "docs/micropython.md").read_text("utf-8")
    introduction = text[: text.index("\nSo does")]
    assert set(re.findall(r"`(\w+)`", introduction)) & set(refpca.__all__) == set(FULL.exports)


@pytest.mark.parametrize(
    ("profile", "statement", "advice"),
    [
        ("score", "from refpca import PCA", "--profile stream"),
        ("score", "refpca.load('moments.json')", "--profile stream"),
        ("score", "refpca.load('model.json').rotated()", "--profile full"),
        ("score", "refpca.load('model.json').compute_control_limits(0.5)", "--profile full"),
        ("score", "refpca.load('model.json').communalities_", "--profile full"),
        ("stream", "refpca.PCA().fit([[1], [2]], sample_weight=[1, 2])", "--profile full"),
        ("stream", "refpca.save(refpca.PCA().fit([[1], [2]]), 'x', 0.01)", "--profile full"),
        ("stream", "refpca.load('model.json')", "--profile full"),
        ("stream", "refpca.EOF", "--profile full"),
        ("stream", "refpca.PCA(solver='svd').fit([[1], [2]])", "--profile full"),
        ("stream", "refpca.PCA().fit([[1], [2]]).rotated()", "--profile full"),
        ("monitor", "refpca.load('model.json')", "--profile full"),
        ("monitor", "refpca.load('moments.json')", "--profile stream"),
        ("monitor", "refpca.Monitor(1).fit([[1], [2]])", "CPython"),
        ("full", "refpca.charpoly", "CPython"),
        ("full", "refpca.PCA(solver='exact').fit([[1], [2]])", "CPython"),
    ],
)
def test_an_absent_feature_names_the_profile_to_use(working_directory, profile, statement, advice):
    refpca.save(refpca.PCA().fit(generate_rows()), "model.json")
    refpca.save(refpca.Moments([[1]]), "moments.json")
    process = make_board(profile, working_directory).run_process(f"import refpca\n{statement}")
    assert advice in (process.stdout + process.stderr).splitlines()[-1]


@pytest.mark.parametrize(
    ("rows", "explanation"),
    [
        ([[1.0, 2.0], [3.0]], "the row has"),
        ([[1.0, float("nan")]], "not a finite number"),
        ([[1.0, "2"]], "not a finite number"),
        ({"a": [1, 2]}, "not a sequence of numbers"),
    ],
)
def test_the_header_explains_each_numbered_error(rows, explanation):
    pca = import_bundle("stream").PCA().fit([[1, 2], [2, 5]])
    with pytest.raises(ValueError) as caught:
        pca.partial_fit(rows)
    assert explanation in explain_error("stream", caught.value)
    assert pca.n_samples_ == 2


@pytest.mark.parametrize("reading", [None, float("nan"), float("inf"), "2"])
def test_score_bundle_explains_an_invalid_reading(working_directory, reading):
    refpca.save(refpca.PCA().fit([[1, 2], [2, 5]]), "model.json")
    with pytest.raises(ValueError) as caught:
        import_bundle("score").load("model.json").transform([[1.0, reading]])
    assert "not a finite number" in explain_error("score", caught.value)


def test_stream_bundle_merges_checkpoints_only_if_their_columns_agree(working_directory):
    for name in "ab", "ba":
        refpca.save(refpca.Moments(Container([[1, 2], [3, 6]], (), (None, name))), name)
    bundle = import_bundle("stream")
    merged = bundle.load("ab") + bundle.load("ab") + bundle.Moments([[7, 9]])
    pca = bundle.PCA().fit_moments(merged)
    assert (pca.mean_, pca.feature_names_in_) == ([3, 5], ["a", "b"])
    with pytest.raises(NotImplementedError, match="--profile full"):
        merged + bundle.load("ba")


def test_an_unfitted_pca_is_not_reported_as_an_absent_feature():
    with pytest.raises(AttributeError) as caught:
        _ = import_bundle("stream").PCA().components_
    assert "call fit first" in explain_error("stream", caught.value)


@pytest.mark.parametrize("profile", PROFILES)
def test_hasattr_is_false_for_an_absent_name(working_directory, profile):
    assert not hasattr(import_bundle(profile), "x")
    board = make_board(profile, working_directory)
    expression = "[hasattr(refpca, 'x'), hasattr(refpca, 'load')]"
    assert board.evaluate_expression(expression) == [False, True]


@pytest.mark.parametrize("profile", ["score", "full"])
def test_control_limits_print_as_in_the_library(working_directory, profile):
    model = refpca.PCA(3).fit(generate_rows())
    refpca.save(model, "model.json")
    code = "import refpca; print(refpca.load('model.json').compute_control_limits())"
    actual = make_board(profile, working_directory).run_code(code)
    expected = repr(model.compute_control_limits())
    assert re.findall(r"\w+[(=]", actual) == re.findall(r"\w+[(=]", expected)
    actual, expected = (list(map(float, re.findall(r"=([\d.]+)", x))) for x in (actual, expected))
    assert actual == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("profile", PROFILES.values(), ids=PROFILES)
def test_each_omitted_module_exists(profile):
    paths = [f".{'.'.join(x.with_suffix('').parts)}." for x in (ROOT / "refpca").rglob("*.py")]
    assert [x for x in profile.omitted_modules if not any(f".{x}." in y for y in paths)] == []


def rename_private_names(source):
    """Add a suffix to each name with a leading underscore, and to each local variable."""
    tree = ast.parse(re.sub(r"(?<![\w}])(_[A-Za-z]\w*[^\W_])\b", r"\1_renamed", source))
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef):
            nodes = [node for statement in function.body for node in ast.walk(statement)]
            names = [node for node in nodes if isinstance(node, ast.Name)]
            variables = {name.id for name in names if isinstance(name.ctx, ast.Store)}
            variables -= {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
            variables -= {x for node in nodes if isinstance(node, ast.Nonlocal) for x in node.names}
            variables -= {getattr(node, "name", None) for node in nodes}
            for name in names:
                name.id += "_renamed" * (name.id in variables)
    return ast.unparse(tree)


@pytest.fixture(scope="module")
def renamed_library(tmp_path_factory):
    """The directory of a copy of the package in which the private names have changed."""
    directory = tmp_path_factory.mktemp("renamed")
    shutil.copytree(ROOT / "refpca", directory / "refpca", ignore=lambda *_: ["__pycache__"])
    for path in directory.rglob("*.py"):
        if "bundler" not in path.relative_to(directory).parts:
            path.write_text(rename_private_names(path.read_text("utf-8")), "utf-8")
    return directory


@pytest.mark.parametrize("profile", PROFILES)
def test_a_bundle_works_after_private_names_change(working_directory, renamed_library, profile):
    code = f"import refpca.embedded.bundler as b; print(b.generate_bundle({profile!r}))"
    command = [sys.executable, "-E", "-c", code]
    source = subprocess.check_output(command, cwd=renamed_library, encoding="utf-8")
    assert "_renamed" in source or profile == "full"  # The header quotes variables.
    refpca.save(MODELS["varimax"](generate_rows()), "model.json")
    workloads_by_profile = {"score": workloads.SCORE, "monitor": workloads.MONITOR}
    workload = workloads_by_profile.get(profile, workloads.STREAM.replace("5000", "50"))
    board = make_board(profile, working_directory)
    expected = board.run_code(workload)
    board.install_module("refpca", source)
    assert board.run_code(workload) == expected


def test_the_command_writes_a_reproducible_bundle(refpca_command):
    refpca_command("bundle", "--profile", "score", "--output", "small.py")
    assert Path("small.py").read_text("utf-8") == get_bundle_source("score")
    assert all(name in refpca_command("bundle", status=2).err for name in PROFILES)
