"""Verdicts in half and bfloat16 precision."""

import pytest

from refpca import PCA, eigen, oracle
from refpca.core.precision import get_precision
from refpca.oracle.generators import MatrixGenerator, mirror_upper_triangle, scale_matrix
from refpca.oracle.tasks import TASKS
from validation import faults
from validation.faults import FAULTS, FAULTS_BEYOND_16_BITS, round_nested, run_check

pytestmark = pytest.mark.parametrize("storage", ["half", "bfloat16"])


def test_each_fault_that_survives_rounding_fails(storage):
    for name in FAULTS.keys() - FAULTS_BEYOND_16_BITS:
        assert FAULTS[name].run(MatrixGenerator(99), storage).status == "fail", name


@pytest.mark.parametrize("task", ["eigen", "svd", "pca", "covariance", "varimax", "rotation"])
def test_the_rounded_reference_passes_the_gallery_and_the_fuzzer(storage, task):
    def solve(request):
        definition = TASKS[task]
        reply = definition.compute_reference(request)
        keys = reply.keys() & {*definition.reply_keys, *definition.optional_keys}
        return {key: round_nested(reply[key], storage) for key in keys}

    options = {"task": task, "precision": storage, "max_order": 4}
    for result in (
        oracle.run_conformance(solve, **options),
        oracle.run_fuzzer(solve, n_cases=10, **options),
    ):
        assert {outcome.status for outcome in result.outcomes} == {"pass"}


def test_a_mistake_within_the_mark_is_inconclusive(storage):
    row_count = {"half": 800, "bfloat16": 100}[storage]
    rows = round_nested(faults.draw_table(MatrixGenerator(0), row_count=row_count), storage)
    for ddof, status in (1, "pass"), (0, "inconclusive"):
        covariance = faults.compute_two_pass_covariance(rows, ddof=ddof)
        for report in (
            run_check(oracle.check_pca, storage, rows, *faults.decompose_matrix(covariance)),
            run_check(oracle.check_covariance, storage, rows, covariance),
        ):
            assert report.status == status and ("divisor is n =" in report.limitation) == (not ddof)


def test_a_matrix_that_underflows_gives_no_pass(storage):
    a = scale_matrix([[2, 1], [1, 2]], {"half": 1e-9, "bfloat16": 1e-42}[storage])
    assert oracle.check_eigen(a, [0, 0], precision=storage).status == "inconclusive"


def test_rounding_the_input_is_no_fault_of_the_program(storage):
    # Rounding gives a Hadamard matrix with the values ±9. It changes a by a multiple of s sᵀ, for
    # an eigenvector s of signs, so the changes add up.
    s = [(-1) ** (i & i >> 3).bit_count() for i in range(64)]
    change = 0.49 * get_precision(storage).ulp
    a = [
        [1.125 * (-1) ** (i & j).bit_count() + change * s[i] * s[j] for j in range(64)]
        for i in range(64)
    ]
    report = oracle.check_svd(a, None, [9], None, precision=storage)
    assert report.ok and "pass only by the allowance" in report.notes[0]


def test_a_matrix_must_still_be_symmetric_up_to_rounding(storage):
    a = mirror_upper_triangle(MatrixGenerator(0).draw_uniform(4, 4))
    values, _ = faults.decompose_matrix(a)
    a[0][1] = round_nested(a[0][1], storage)
    assert run_check(oracle.check_eigen, storage, a, values).ok
    a[0][1] += 0.1
    with pytest.raises(ValueError, match="not symmetric"):
        oracle.check_eigen(a, values, precision=storage)


@pytest.mark.parametrize("offset", [0, 5])
def test_the_rounded_truth_for_data_that_are_not_in_the_format_needs_no_allowance(storage, offset):
    rows = scale_matrix(MatrixGenerator(0).draw_uniform(30, 24), 1, offset)
    pca = PCA().fit(rows)
    for count in 3, 24:
        parts = pca.explained_variance_[:count], pca.components_[:count]
        report = run_check(oracle.check_pca, storage, rows, *parts)
        assert report.ok and report.notes == []


def test_a_wide_enclosure_is_not_taken_for_a_use_of_the_allowance(storage):
    a = MatrixGenerator(0).draw_with_spectrum([3.0] * 20 + [1.0] * 4, 24)  # Not in the format.
    values, vectors = eigen(a)
    for count in 3, 24:
        report = run_check(oracle.check_eigen, storage, a, values[:count], vectors[:count])
        assert report.ok and report.notes == []
