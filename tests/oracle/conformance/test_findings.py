import re
import signal
import sys
import time
from contextlib import suppress
from fractions import Fraction

import pytest

import refpca
from refpca.oracle import generate_cases, run_conformance, run_fuzzer
from refpca.oracle.conformance.matrix_text import describe_matrix
from refpca.oracle.generators import MatrixGenerator
from tests.oracle.conformance.solvers import make_inaccurate_solver, solve_svd


def build_matrix(compute_entry, row_count=30, column_count=27):
    return [[float(compute_entry(i, j)) for j in range(column_count)] for i in range(row_count)]


@pytest.mark.parametrize(
    ("compute_entry", "expected"),
    [
        (lambda i, j: 1, "all ones"),
        (lambda i, j: 2.5 - (i == 3 and j == 4), "all 2.5 except a[3][4] = 1.5"),
        (lambda i, j: j % 2, f"every row is {[j % 2 for j in range(27)]}"),
        (lambda i, j: i, f"every column is {list(range(30))}"),
        (lambda i, j: i * (i == j), f"diagonal, with the entries {list(range(27))}"),
        (
            lambda i, j: 2 * (i == j) - (i == j + 1),
            "all zeros except a[i][i - 1] = -1, a[i][i] = 2",
        ),
        (lambda i, j: j >= i, "ones on and above the diagonal, zeros below"),
        (
            lambda i, j: (i // 2 == j // 2) * (1 + 2 * (i % 2) + j % 2),
            "zero except for the block [[1, 2], [3, 4]], repeated along the diagonal",
        ),
        (
            lambda i, j: 3 * i * j,
            f"a[i][j] = x[i] * y[j], for x = {list(range(0, 90, 3))} and y = {list(range(27))}",
        ),
    ],
)
def test_a_large_matrix_is_described_by_its_rule(compute_entry, expected):
    assert describe_matrix(build_matrix(compute_entry)) == f"30 x 27, {expected}"


def test_a_matrix_without_a_rule_is_given_exactly_or_not_at_all():
    rows = MatrixGenerator(0).draw_uniform(12, 12)
    assert describe_matrix(rows) == repr(rows)
    assert describe_matrix(MatrixGenerator(0).draw_uniform(30, 30)) is None


def test_a_finding_gives_the_input_the_reply_the_truth_and_the_error():
    result = run_conformance(make_inaccurate_solver({"zero-row": 1}), "svd", only="zero-row")
    [failure] = result.failures
    assert (failure.name, failure.request["matrix"]) == ("zero-row", [[0, 0], [3, 4]])
    assert failure.reply["s"] == [10, 0] and not failure.report.ok
    for text in "Input: matrix = [[0, 0], [3, 4]]", "Returned: s = [10, 0]", "True: s = [5, 0]":
        assert text in repr(result) and text in result._repr_html_()
    assert re.search(r"Error: .*10.*5", str(result.findings[0]))


def solve_with_three_defects(request):
    a = request["matrix"]
    largest = max(abs(x) for row in a for x in row)
    if largest > 1e200:
        raise OverflowError(f"the norm {largest} overflows")
    if len(a) < len(a[0]):
        raise ValueError(f"{len(a)} rows are fewer than {len(a[0])} columns")
    reply = solve_svd(request)
    if len(a) > 2:
        reply["s"][0] *= 1.001
    return reply


@pytest.mark.parametrize(
    ("run_cases", "options"), [(run_conformance, {}), (run_fuzzer, {"n_cases": 150})]
)
def test_each_cause_appears_once_and_ordinary_scales_come_first(run_cases, options):
    result = run_cases(solve_with_three_defects, "svd", max_order=4, **options)
    *ordinary, extreme = [finding.outcome.detail for finding in result.findings]
    assert sorted(detail[:17] for detail in ordinary)[0] == "crash: ValueError"
    assert len(ordinary) == 2 and "OverflowError" in extreme
    assert sum(len(finding.failures) for finding in result.findings) == len(result.failures) > 9


@pytest.mark.parametrize("task", ["eigen", "svd"])
def test_mispaired_vectors_of_diagonal_matrices_of_order_33_are_caught(task):
    def solve(request):
        a = request["matrix"]
        is_diagonal = not any(x for i, row in enumerate(a) for j, x in enumerate(row) if i != j)
        if not (is_diagonal and len(a) == len(a[0]) == 33):
            return {"skip": "only the shortcut is under test"}
        if task == "eigen":
            values, vectors = refpca.eigen(a)
            return {"values": values, "vectors": vectors[::-1]}
        reply = solve_svd(request)
        return reply | {"u": [row[::-1] for row in reply["u"]], "vt": reply["vt"][::-1]}

    assert [x.name for x in run_conformance(solve, task).failures] == ["diagonal-33"]
    for seed in range(3):
        assert run_fuzzer(
            solve, task, seed=seed, only="diagonal", n_cases=60, shrink_calls=0
        ).failures


def test_shrinking_takes_exactly_its_budget_of_calls():
    requests = []

    def solve(request):
        requests.append(request)
        return solve_with_three_defects(request)

    options = {"n_cases": 1, "min_order": 9, "max_order": 9, "only": "clustered values"}
    [finding] = run_fuzzer(solve, "svd", shrink_calls=2, **options).findings
    assert len(requests) == 1 + 2 and not finding.is_local_minimum


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_a_hang_in_a_function_is_interrupted_and_shrunk():
    def solve(request):
        a = request["matrix"]
        while len(a) >= 5 and len(a[0]) >= 4 and all(map(all, a)):
            with suppress(Exception):
                time.sleep(1)
        return solve_svd(request)

    handler = signal.getsignal(signal.SIGALRM)
    options = {"n_cases": 4, "max_order": 9, "only": "dense", "timeout": 0.3}
    [finding] = run_fuzzer(solve, "svd", **options).findings
    assert "5 x 4, all ones" in str(finding) and finding.outcome.failure_kind == "timeout"
    assert signal.getsignal(signal.SIGALRM) == handler
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)


@pytest.mark.parametrize(
    ("solve", "kind", "detail"),
    [
        (lambda request: request["data"], "crash", "crash: KeyError: 'data'"),
        (lambda request: sys.exit(3), "crash", "crash: SystemExit: 3"),
        (lambda request: ([[1]], [3], [[-1]]), "malformed", "expected a dict, got tuple"),
        (lambda request: {"s": object()}, "malformed", "not 'object'"),
        (lambda request: {"s": [3]}, "incomplete", "without 'u'"),
    ],
)
def test_a_faulty_function_is_a_finding(solve, kind, detail):
    [failure] = run_conformance(solve, "svd", only="one-by-one").failures
    assert failure.failure_kind == kind and detail in failure.detail and not failure.report.ok


def test_a_function_may_overwrite_its_request_and_return_any_kind_of_number():
    def solve(request):
        request["matrix"][0][0] = 0.0
        return {"u": ((1,),), "s": [Fraction(3)], "vt": [range(-1, 0)]}

    [case] = generate_cases("svd", only="one-by-one")
    assert case.check_reply(solve(case.request)).ok
    assert run_conformance(solve, "svd", only="one-by-one").ok


@pytest.mark.parametrize("field", ["real", "complex"])
def test_a_function_may_return_arrays(field):
    np = pytest.importorskip("numpy")

    def solve(request):
        a = np.array(request["matrix"])
        a = a @ [1, 1j] if field == "complex" else a
        return dict(zip(("u", "s", "vt"), np.linalg.svd(a)))

    assert run_conformance(solve, "svd", field=field, max_order=4).ok


def test_check_reply_requires_a_complete_reply():
    [case] = generate_cases("svd", only="zero-row")
    assert "1 of 2 values" in str(case.check_reply({"u": [[0], [1]], "s": [5], "vt": [[0.6, 0.8]]}))
    assert not case.check_reply({"skip": "no"}).ok and not case.check_reply(None).ok
