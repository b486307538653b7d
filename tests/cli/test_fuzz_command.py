import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[2]
REFPCA_ADAPTER = [sys.executable, ROOT / "validation/adapters/with_refpca.py"]
# An SVD whose first value is doubled if the matrix has at least 5 rows and a negative entry.
FAULTY_SCRIPT = """
import json, sys, refpca
for line in sys.stdin:
    a = json.loads(line)["matrix"]
    if len(a) * len(a[0]) > 300:
        reply = {"skip": "too large"}
    else:
        u, s, vt = refpca.svd(a)
        if len(a) >= 5 and min(map(min, a)) < 0:
            s[0] *= 2
        reply = {"u": u, "s": s, "vt": vt}
    print(json.dumps(reply), flush=True)
"""
FAULTY_PROGRAM = "--", sys.executable, "-c", FAULTY_SCRIPT


@pytest.fixture(autouse=True)
def set_python_path(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_fault_is_found_shrunk_to_its_minimum_and_replayed(refpca_command, precision):
    options = "--task", "svd", "--cases", 40, "--precision", precision, "--max-findings", 1
    options += "--save-failures", "failures", "--json"
    [finding] = refpca_command("fuzz", *options, *FAULTY_PROGRAM, status=1).json["findings"]
    assert sorted(finding["request"]["matrix"]) == [[-1], [0], [0], [0], [0]]
    assert finding["is_local_minimum"] and finding["failure_kind"] == "inaccurate"
    assert json.loads(Path(finding["path"]).read_text())["precision"] == precision
    replay = "conform", "--replay", finding["path"]
    assert "0 passed, 1 failed" in refpca_command(*replay, *FAULTY_PROGRAM, status=1).out
    assert "1 passed, 0 failed" in refpca_command(*replay, "--", *REFPCA_ADAPTER).out


def test_the_text_output_shows_the_input_and_an_expired_shrink_timeout(refpca_command):
    options = "--task", "svd", "--cases", 40, "--max-findings", 1
    assert (
        "to 5 x 1 (1 non-zero)." in refpca_command("fuzz", *options, *FAULTY_PROGRAM, status=1).out
    )
    options += "--shrink-timeout", 1e-9
    assert "unfinished" in refpca_command("fuzz", *options, *FAULTY_PROGRAM, status=1).out


def test_shrinking_resumes_in_place_and_a_passing_replay_removes_the_case(refpca_command):
    options = "--save-failures", "failures", "--json"
    first_options = "--task", "svd", "--cases", 20, "--max-findings", 1, "--shrink-calls", 0
    first = refpca_command("fuzz", *first_options, *options, *FAULTY_PROGRAM, status=1).json
    [unfinished] = first["findings"]
    replay = "fuzz", "--replay", "failures", *options
    [finding] = refpca_command(*replay, *FAULTY_PROGRAM, status=1).json["findings"]
    assert not unfinished["is_local_minimum"] and finding["is_local_minimum"]
    saved_case = json.loads(Path(unfinished["path"]).read_text())
    assert sorted(saved_case["matrix"]) == [[-1], [0], [0], [0], [0]]
    assert (saved_case["reply"]["s"], saved_case["answer"]["s"]) == ([2], [1])
    refpca_command(*replay, "--", *REFPCA_ADAPTER)
    assert not list(Path("failures").iterdir())


def test_json_and_junit_list_every_failure_and_a_baseline_excuses_them(refpca_command):
    job = "fuzz", "--task", "svd", "--cases", 30, "--orders", "1-9", "--shrink-calls", 0
    job += "--junit", "fuzz.xml", "--json"
    result = refpca_command(*job, *FAULTY_PROGRAM, status=1).json
    suite = ElementTree.parse("fuzz.xml")
    names = [test.get("name") for test in suite.findall("*/failure/..")]
    assert names == [failure["name"] for failure in result["failures"]]
    assert len(names) == result["failed"] > 4 and len(suite.findall("testcase")) == 30
    refpca_command(*job, "--baseline", "known.json", "--update-baseline", *FAULTY_PROGRAM)
    result = refpca_command(*job, "--baseline", "known.json", *FAULTY_PROGRAM).json
    assert result["baseline"]["known"] == names
    assert not ElementTree.parse("fuzz.xml").findall("*/failure")


def test_a_crash_is_a_finding(refpca_command):
    program = "--", "sh", "-c", "echo out of memory >&2; exit 3"
    [finding] = refpca_command("fuzz", "--cases", 1, "--json", *program, status=1).json["findings"]
    assert finding["detail"] == "crash: exit status 3: out of memory"
    assert finding["request"]["data"] == [[0], [0]]


def test_a_correct_program_has_no_finding(refpca_command):
    result = refpca_command("fuzz", "--cases", 8, "--json", "--", *REFPCA_ADAPTER).json
    assert (result["passed"], result["findings"]) == (8, [])


def test_a_program_that_skips_every_case_fails(refpca_command):
    program = "--", sys.executable, "-uc", """for _ in open(0): print('{"skip": "no"}')"""
    assert "nothing was checked" in refpca_command("fuzz", "--cases", 3, *program, status=1).out


@pytest.mark.parametrize("option", ["--cases", "--max-findings", "--shrink-timeout", "--timeout"])
def test_a_limit_of_zero_is_an_error(refpca_command, option):
    assert f"{option} must be" in refpca_command("fuzz", option, 0, "--", "true", status=2).err
