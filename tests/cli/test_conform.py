import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from refpca.oracle import generate_cases
from refpca.oracle.tasks import TASKS

ROOT = Path(__file__).parents[2]
REFPCA_ADAPTER = [sys.executable, ROOT / "validation/adapters/with_refpca.py"]
UNRELIABLE_SCRIPT = """
import json, sys, time
for line in sys.stdin:
    name = json.loads(line)["case"]
    if name == "diamantidis": sys.exit("allocation failed")
    if name == "mobasher": time.sleep(60)
    if name == "two-rows": print("Loading <&>...", flush=True)
    reply = {"variances": [7 / 3], "components": [[-1]]}
    print(json.dumps(reply if name in ("one-column", "tall") else {"skip": "no"}), flush=True)
"""
# On the larger cases, solvers and proofs in pure Python take seconds.
LARGE_CASES = "*-[2-9][0-9]", "*-1[6-9]", "*-12?"
SMALL_GALLERY = [f"--exclude={glob}" for glob in LARGE_CASES]
# The covariance matrix of these rows is diag(2, 0.5).
PCA_REQUEST = {"task": "pca", "data": [[0, 1], [0, -1], [2, 0], [-2, 0], [0, 0]]}
PCA_REPLY = {"variances": [2, 0.5], "components": [[1, 0], [0, 1]]}


@pytest.fixture(autouse=True)
def set_python_path(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


@pytest.fixture
def replay_case(refpca_command):
    """Run one request through a program that gives a fixed reply."""

    def run_conform(request, reply, *options, status=0):
        files = {"case.json": json.dumps(request)}
        program = sys.executable, "-c", f"print({json.dumps(reply)!r})"
        arguments = "conform", "--replay", "case.json", *options, "--", *program
        return refpca_command(*arguments, files=files, status=status)

    return run_conform


@pytest.mark.parametrize(
    ("task", "solver"),
    [(task, "") for task in TASKS]
    + [("pca", solver) for solver in ("jacobi", "charpoly", "svd", "exact")]
    + [("eigen", method) for method in ("qr", "charpoly")],
)
def test_refpca_passes_the_gallery(refpca_command, task, solver):
    options = "--task", task, "--timeout", 100, "--json", *SMALL_GALLERY
    scorecard = refpca_command("conform", *options, "--", *REFPCA_ADAPTER, solver).json
    assert scorecard["passed"] == len(generate_cases(task, exclude=LARGE_CASES))
    assert scorecard["checked_count"] == scorecard["value_count"]


def test_the_run_continues_after_each_failure_and_saves_it_for_replay(refpca_command):
    program = "--", sys.executable, "-c", UNRELIABLE_SCRIPT
    options = "--timeout", 2, "--junit", "scorecard.xml", "--save-failures", "failures", "--json"
    scorecard = refpca_command("conform", *options, *program, status=1).json
    failures = {c["name"]: c["failure_kind"] for c in scorecard["cases"] if c["status"] == "fail"}
    assert failures == {
        "diamantidis": "crash",
        "mobasher": "timeout",
        "two-rows": "malformed",
        "tall": "invalid",
    }
    assert scorecard["cases"][0]["detail"] == "crash: exit status 1: allocation failed"
    assert (scorecard["passed"], scorecard["failed"]) == (1, 4)
    suite = ElementTree.parse("scorecard.xml")
    assert len(suite.findall("*/failure")) == 4
    assert len(suite.findall("*/skipped")) == scorecard["skipped"]
    replay = "conform", "--replay", "failures/pca-diamantidis.json"
    assert "0 passed, 1 failed" in refpca_command(*replay, *program, status=1).out
    assert "1 passed, 0 failed" in refpca_command(*replay, "--", *REFPCA_ADAPTER).out


def test_save_failures_removes_only_the_stale_cases_of_the_same_run(refpca_command):
    def list_saved_cases(*options, program, status):
        arguments = "--only", "one-*", "--save-failures", "failures", *options
        refpca_command("conform", *arguments, "--", *program, status=status)
        return {path.name for path in Path("failures").iterdir()}

    list_saved_cases(program=["false"], status=1)
    list_saved_cases("--task", "svd", program=["false"], status=1)
    Path("failures/renamed.json").write_text(Path("failures/svd-one-row.json").read_text())
    Path("failures/notes.json").write_text("[]")
    refpca_command("cases", "failures", "--task", "svd", "--only", "wide")
    kept_names = {"pca-one-column.json", "renamed.json", "notes.json", "svd-wide.json"}
    assert list_saved_cases("--task", "svd", program=["./absent"], status=2) > kept_names
    assert list_saved_cases("--task", "svd", program=REFPCA_ADAPTER, status=0) == kept_names


def test_replay_takes_files_and_directories(refpca_command):
    refpca_command("cases", "gallery", "--only", "one-by-one", "--only", "two-rows")
    files = {"a.json": json.dumps(PCA_REQUEST), "b.json": json.dumps(PCA_REQUEST)}
    replay, program = ("conform", "--replay", "a.json", "gallery", "b.json"), REFPCA_ADAPTER
    assert "6 passed" in refpca_command(*replay, "--", *program, files=files).out
    assert "3 passed" in refpca_command(*replay, "--task", "pca", "--", *program).out


def test_a_saved_case_holds_a_reply_that_json_cannot(replay_case):
    reply = PCA_REPLY | {"variances": [float("inf"), float("nan")]}
    replay_case(PCA_REQUEST, reply, "--save-failures", "failures", status=1)
    saved_case = json.loads(Path("failures/pca-case.json").read_text())
    assert saved_case["reply"]["variances"] == ["inf", "nan"] and saved_case["errors"]
    assert saved_case["answer"]["variances"] == PCA_REPLY["variances"]


def test_a_program_that_never_replies_gets_only_the_first_requests(refpca_command):
    program = sys.executable, "-c", "import time; time.sleep(60)"
    scorecard = refpca_command("conform", "--timeout", 0.1, "--json", "--", *program, status=1).json
    assert sum("never replied" not in case["detail"] for case in scorecard["cases"]) == 3


def test_a_run_that_checks_nothing_fails_in_every_format(replay_case):
    result = replay_case(PCA_REQUEST, {"skip": "no"}, "--junit", "scorecard.xml", status=1)
    assert "0 passed, 0 failed, 1 skipped; FAIL: nothing was checked" in result.out
    assert ElementTree.parse("scorecard.xml").getroot().get("failures") == "1"
    assert not replay_case(PCA_REQUEST, {"skip": "no"}, "--json", status=1).json["ok"]


def test_only_the_first_component_fails_unless_count_allows_it(replay_case):
    reply = {"variances": [2], "components": [[1, 0]]}
    assert "with 1 of 2 values (see --count)" in replay_case(PCA_REQUEST, reply, status=1).out
    assert "1 of 2 values checked" in replay_case(PCA_REQUEST, reply, "--count", 1).out
    assert "2 of 2 values checked" in replay_case(PCA_REQUEST, PCA_REPLY, "--count", 9).out


def test_wide_data_need_only_one_variance_fewer_than_rows(replay_case):
    request = {"task": "pca", "data": [[1, 0, 0], [-1, 0, 0]]}
    assert "1 passed" in replay_case(request, {"variances": [2], "components": [[1, 0, 0]]}).out


def test_a_missing_part_fails_unless_omit_allows_it(replay_case):
    request = {"task": "svd", "matrix": [[0, 3], [1, 0]]}
    reply = {"s": [3, 1], "vt": [[0, 1], [1, 0]]}
    assert "without 'u'" in replay_case(request, reply, status=1).out
    replay_case(request, reply, "--omit", "u")
    replay_case(request, reply | {"vt": [[1, 0], [0, 1]]}, "--omit", "u", status=1)
    replay_case(request, {}, "--omit", "u", "--omit", "s", "--omit", "vt", status=1)


def test_a_part_under_an_unknown_key_fails(replay_case):
    assert "'means'" in replay_case(PCA_REQUEST, PCA_REPLY | {"means": [9, 9]}, status=1).out


def test_check_options_change_the_verdict_and_are_saved_with_a_failure(replay_case):
    reply = PCA_REPLY | {"variances": [2.000001, 0.5]}
    replay_case(PCA_REQUEST, reply, status=1)
    replay_case(PCA_REQUEST, reply, "--tolerance", 1e-5, "--min-digits", 5)
    options = "--tolerance", 1e-5, "--min-digits", 9, "--save-failures", "failures"
    replay_case(PCA_REQUEST, reply, *options, status=1)
    saved_request = json.loads(Path("failures/pca-case.json").read_text())
    assert (saved_request["tolerance"], saved_request["min_digits"]) == (1e-5, 9)


def test_which_selects_the_eigenvalues_that_are_expected(replay_case):
    request = {"task": "eigen", "matrix": [[5, 0], [0, 1]]}
    reply = {"values": [1], "vectors": [[0, 1]]}
    replay_case(request, reply, "--count", 1, status=1)
    replay_case(request, reply, "--count", 1, "--which", "smallest")


@pytest.mark.parametrize(
    ("request_keys", "options", "message"),
    [
        ({}, ["--which", "smallest"], "--which does not apply to the task pca"),
        ({}, ["--update-baseline"], "--update-baseline needs --baseline"),
        ({}, ["--baseline", "absent.json"], "absent.json: there is no baseline yet"),
        ({}, ["--baseline", "case.json", "--update-baseline"], "case.json: not a baseline"),
        ({}, ["--orders", "3-"], "--replay found no case"),
        ({}, ["--count", 0], "count must be"),
        ({}, ["--omit", "vt"], "omit must be one of"),
        ({}, ["--timeout", "nan"], "--timeout must be"),
        ({}, ["--tolerance=-1"], "tolerance must be"),
        ({}, ["--task", "svd"], "case.json: this case is for the task pca, not svd"),
        ({"task": ["pca"]}, [], "case.json: task must be one of"),
        ({"data": None}, [], "case.json: a request for pca needs rows under 'data'"),
        ({"omit": 3}, [], "case.json: omit must be a list"),
    ],
)
def test_an_invalid_option_or_case_file_is_an_error(replay_case, request_keys, options, message):
    assert message in replay_case(PCA_REQUEST | request_keys, PCA_REPLY, *options, status=2).err


@pytest.mark.parametrize("character", ["\x00", "\x1b", "\ud800", "\ufffe", "\uffff"], ids=ascii)
def test_junit_output_is_valid_xml_for_any_text(replay_case, character):
    request = PCA_REQUEST | {"probes": f"<a{character}b>"}
    replay_case(request, {}, "--junit", "scorecard.xml", status=1)
    assert "<a\ufffdb>" in ElementTree.parse("scorecard.xml").find("*/failure").text


def test_a_missing_program_is_an_error(refpca_command):
    assert "no-such-program" in refpca_command("conform", "--", "./no-such-program", status=2).err


@pytest.mark.parametrize("precision", ["double", "single"])
def test_written_cases_hold_answers_that_pass(refpca_command, precision):
    refpca_command("cases", "gallery", "--precision", precision, *SMALL_GALLERY)
    paths = sorted(Path("gallery").iterdir())
    assert len(paths) == sum(len(generate_cases(task, exclude=LARGE_CASES)) for task in TASKS)
    for path in paths:
        case = json.loads(path.read_text())
        assert case["probes"]
        assert case["answer"]["proved"] == (TASKS[case["task"]].input_key != "factors")
        files = {"answer.json": json.dumps(case["answer"])}
        refpca_command("check", path, "answer.json", files=files)
