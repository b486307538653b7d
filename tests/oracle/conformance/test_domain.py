from itertools import islice

import mpmath
import pytest

import refpca
from refpca.oracle import generate_cases, run_conformance, run_fuzzer
from refpca.oracle.conformance.options import CaseOptions
from refpca.oracle.fuzzing.cases import generate_random_cases
from refpca.oracle.tasks import TASKS
from tests.oracle.conformance.solvers import solve_svd


def draw_cases(task, count, **options):
    return list(islice(generate_random_cases(CaseOptions(task=task, **options)), count))


def list_orders(case):
    row_count, column_count = len(case.rows), len(case.rows[0])
    orders = {"matrix": [row_count, column_count], "data": [column_count], "factors": [row_count]}
    return orders[case.task.input_key]


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(("min_order", "max_order"), [(3, 3), (4, 7)])
def test_every_case_has_the_declared_orders_and_magnitudes(task, min_order, max_order):
    domain = {"min_order": min_order, "max_order": max_order, "max_exponent": 20}
    random_cases, gallery = draw_cases(task, 100, **domain), generate_cases(task, **domain)
    assert len(random_cases) == 100
    assert len(gallery) >= (1 if task in ("varimax", "rotation") else 10)
    for case in random_cases + gallery:
        assert all(min_order <= order <= max_order for order in list_orders(case))
        assert all(2**-20 <= abs(x) <= 2**20 for row in case.rows for x in row if x)


def test_orders_between_the_usual_ranges_are_drawn():
    cases = draw_cases("eigen", 10, min_order=40, max_order=42)
    assert {len(case.rows) for case in cases} == {40, 41, 42}


def test_extreme_cases_move_to_the_edges_of_the_range():
    huge, tiny = generate_cases("svd", max_exponent=30, only="uniform-*")
    assert 2**29 <= max(abs(x) for row in huge.rows for x in row) <= 2**30
    assert 2**-30 <= min(abs(x) for row in tiny.rows for x in row) <= 2**-29


def test_globs_select_names_families_and_shapes_without_changing_any_input():
    all_cases = {case.name: case for case in draw_cases("svd", 200, max_order=6)}
    selected = draw_cases("svd", 5, max_order=6, only="low*", exclude=["shape:wide", "offset"])
    for case in selected:
        assert case == all_cases[case.name]
        assert case.probes.startswith("low rank") and "offset" not in case.probes
        assert len(case.rows) >= len(case.rows[0])
    assert draw_cases("svd", 5, max_order=6, only="fuzz-0-37") == [all_cases["fuzz-0-37"]]


def test_shrinking_stays_in_the_domain():
    requests = []

    def solve(request):
        requests.append(request["matrix"])
        raise RuntimeError

    domain = {"min_order": 3, "max_order": 9, "max_exponent": 8, "exclude": "shape:wide"}
    [finding] = run_fuzzer(solve, "svd", n_cases=5, **domain).findings
    assert finding.outcome.request["matrix"] == [[0] * 3] * 3
    assert all(len(a) >= len(a[0]) >= 3 for a in requests)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": "no-such-case"}, "no case is in the domain"),
        ({"min_order": 4, "max_order": 3}, "max_order must be"),
        ({"max_exponent": 0}, "max_exponent must be"),
        ({"exclude": 3}, "exclude must be"),
        ({"task": "pca", "field": "complex"}, "field must be"),
        ({"min_digits": 1000}, "min_digits must be"),
    ],
)
@pytest.mark.parametrize("run_cases", [run_conformance, run_fuzzer])
def test_an_invalid_domain_is_an_error(run_cases, options, message):
    with pytest.raises(ValueError, match=message):
        run_cases(solve_svd, **{"task": "svd"} | options)


@pytest.mark.parametrize("task", ["svd", "eigen"])
def test_min_digits_selects_matrices_whose_values_survive_a_rounding_error(task):
    def compute_values(rows, perturbation):
        a = mpmath.matrix(rows)
        for i, j in (divmod(k, a.cols) for k in range(a.rows * a.cols)):
            a[i, j] *= 1 + perturbation * mpmath.cos(7 * i * j + i + j)
        return list(mpmath.svd_r(a, compute_uv=False))

    options = {"max_order": 5, "min_digits": 10}
    cases = generate_cases(task, **options) + draw_cases(task, 40, **options)
    with mpmath.workdps(80):
        for case in cases:
            pairs = zip(compute_values(case.rows, 0), compute_values(case.rows, mpmath.eps**0.2))
            assert all(abs(x - y) <= 1e-11 * x for x, y in pairs), case
    names = {case.name for case in cases}
    assert "scaled" in names and "dense-geometric" not in names
    assert generate_cases(task, only="dense-geometric", **options)


@pytest.mark.parametrize(("method", "is_ok"), [("jacobi", True), ("qr", False)])
def test_min_digits_passes_jacobi_and_fails_the_qr_algorithm(method, is_ok):
    def solve(request):
        return dict(zip(("values", "vectors"), refpca.eigen(request["matrix"], method)))

    options = {"max_order": 12, "min_digits": 10}
    assert run_conformance(solve, "eigen", **options).ok == is_ok
    assert run_fuzzer(solve, "eigen", n_cases=60, shrink_calls=0, **options).ok == is_ok
