import json

import pytest

from refpca.oracle import run_conformance, run_fuzzer
from tests.oracle.conformance.solvers import make_inaccurate_solver, solve_svd

KNOWN_ERRORS = {"wide": 1e-9, "one-row": 1e-9}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "baseline.json"


@pytest.fixture
def run_gallery(path):
    """Write a baseline with KNOWN_ERRORS, and return a function that runs a solver against it."""

    def run_solver(solve, **options):
        solve = make_inaccurate_solver(solve) if isinstance(solve, dict) else solve
        return run_conformance(solve, "svd", max_order=4, baseline=path, **options)

    assert run_solver(KNOWN_ERRORS, update_baseline=True).ok
    return run_solver


@pytest.mark.parametrize(
    ("errors", "expected_changes", "is_ok"),
    [
        ({}, {}, True),
        ({"wide": 3e-9}, {}, True),
        ({"wide": 1e-11}, {}, True),
        ({"wide": 5e-9}, {"wide": "worse"}, False),
        ({"wide": float("nan")}, {"wide": "worse"}, False),
        ({"wide": 0}, {"wide": "fixed"}, True),
        ({"wide": 0, "zero-row": 1e-9}, {"wide": "fixed", "zero-row": "new"}, False),
    ],
)
def test_only_a_new_or_worse_failure_fails(run_gallery, path, errors, expected_changes, is_ok):
    content = path.read_text()
    result = run_gallery(KNOWN_ERRORS | errors)
    changes = {outcome.name: outcome.change for outcome in result.outcomes if outcome.change}
    assert changes == dict.fromkeys(KNOWN_ERRORS, "known") | expected_changes
    assert result.ok == is_ok and bool(result.findings) != is_ok
    assert all(f"{x.capitalize()}: {name}" in str(result) for name, x in expected_changes.items())
    assert path.read_text() == content


def test_a_new_violation_is_worse(run_gallery):
    def solve(request):
        reply = make_inaccurate_solver(KNOWN_ERRORS)(request)
        if request["case"] == "one-row":
            reply["s"][0] *= -1
            reply["u"] = [[-x for x in row] for row in reply["u"]]
        return reply

    assert [failure.name for failure in run_gallery(solve).regressions] == ["one-row"]


def test_a_known_failure_that_is_skipped_is_not_fixed(run_gallery):
    result = run_gallery(lambda r: {"skip": "no"} if r["case"] == "wide" else solve_svd(r))
    assert [outcome.name for outcome in result.fixed] == ["one-row"]
    assert "Unchecked: wide" in str(result) and not result.ok


def test_a_passing_case_that_is_skipped_fails_until_it_is_recorded(run_gallery):
    solve = make_inaccurate_solver(KNOWN_ERRORS)

    def skip_case(request):
        return {"skip": "unsupported"} if request["case"] == "zero-row" else solve(request)

    result = run_gallery(skip_case)
    assert not result.ok and [outcome.name for outcome in result.unchecked] == ["zero-row"]
    assert b'failures="1"' in result.render_junit() and "1 unchecked; FAIL" in str(result)
    assert run_gallery(skip_case, update_baseline=True).ok
    recorded = run_gallery(skip_case)
    assert recorded.ok and b'failures="0"' in recorded.render_junit()
    assert [outcome.name for outcome in run_gallery(solve).fixed] == ["zero-row"]
    assert not run_gallery(KNOWN_ERRORS | {"zero-row": 1e-9}).ok


def test_an_update_changes_one_line_for_each_real_change(run_gallery, path):
    old_lines = set(path.read_text().splitlines())
    run_gallery({"wide": 2e-9, "zero-row": 1e-3}, update_baseline=True)
    changed_lines = old_lines ^ set(path.read_text().splitlines())
    assert sorted(line.split()[1] for line in changed_lines) == ["one-row", "zero-row"]
    assert json.loads(path.read_text())["format"] == "refpca-baseline"


def test_an_update_records_an_improvement_so_that_it_cannot_be_lost(run_gallery):
    run_gallery(KNOWN_ERRORS | {"wide": 1e-11}, update_baseline=True)
    assert not run_gallery(KNOWN_ERRORS).ok


def test_an_update_keeps_the_cases_that_were_not_run(run_gallery):
    run_gallery({}, update_baseline=True, only="wide")
    assert [failure.name for failure in run_gallery(KNOWN_ERRORS).regressions] == ["wide"]


def test_an_entry_does_not_excuse_another_input_of_the_same_name(run_gallery):
    run_gallery({"uniform": 1e-9}, update_baseline=True)
    assert run_gallery({"uniform": 1e-9}).ok
    assert not run_gallery({"uniform": 1e-9}, seed=1).ok


def test_a_program_that_never_answers_cannot_become_the_baseline(run_gallery, path):
    content = path.read_text()
    assert not run_gallery(lambda request: 1 / 0, update_baseline=True).ok
    assert path.read_text() == content


def test_a_seeded_fuzzing_run_shrinks_only_its_regressions(path):
    def run_cases(errors, **options):
        solve = make_inaccurate_solver(errors)
        options |= {"n_cases": 9, "max_order": 3, "only": "dense", "baseline": path}
        return run_fuzzer(solve, "svd", **options)

    first, second, *_ = [x.name for x in run_cases({}, update_baseline=True).outcomes]
    assert run_cases({first: 1e-9}, update_baseline=True).ok
    known = run_cases({first: 1e-9})
    assert known.ok and len(known.failures) == 1 and not known.findings
    regressed = run_cases({first: 1e-9, second: 1e-9})
    assert not regressed.ok and [x.outcome.name for x in regressed.findings] == [second]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<<<<<<< HEAD", "not a baseline: not JSON"),
        ('{"name": "my-package"}', 'not a baseline: "format"'),
        ('{"format": "refpca-baseline", "version": 2}', "its version is 2"),
        ('{"format": "refpca-baseline", "version": 1, "x": {"kind": 3}}', "entry 'x' is invalid"),
    ],
)
def test_another_file_is_refused_and_not_overwritten(path, content, message):
    path.write_text(content)
    with pytest.raises(ValueError, match=message):
        run_conformance(solve_svd, "svd", baseline=path, update_baseline=True)
    assert path.read_text() == content


def test_a_missing_baseline_is_an_error(path):
    with pytest.raises(ValueError, match="--update-baseline"):
        run_conformance(solve_svd, "svd", baseline=path)
