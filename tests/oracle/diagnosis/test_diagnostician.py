import pytest

from refpca import oracle
from refpca.oracle.generators import MatrixGenerator, scale_matrix
from validation import faults
from validation.faults import FAULTS, compute_true_pca, is_diagnosed


@pytest.mark.parametrize("name", FAULTS)
def test_each_fault_fails_with_its_cause(name):
    report = FAULTS[name].run(MatrixGenerator(99))
    assert report.status == "fail" and is_diagnosed(FAULTS[name], report), str(report)


def test_welfords_method_is_not_blamed_for_cancellation():
    rows = [[1000.1], [1000.2], [1000.4]]
    (variances,) = faults.compute_welford_covariance(rows)
    report = oracle.check_pca(rows, variances)
    assert report.status == "fail" and report.causes == []


def test_one_doubled_variance_at_an_offset_is_a_constant_factor():
    rows = scale_matrix(MatrixGenerator(0).draw_uniform(500, 1), 1, 1e7)
    (variance,), _ = compute_true_pca(rows)
    (cause,) = oracle.check_pca(rows, [2 * variance]).causes
    assert cause.endswith("constant factor, 2")


def test_one_wrong_value_is_no_evidence_of_a_constant_factor():
    assert oracle.check_eigen([[2, 1], [1, 2]], [3.123456789123]).causes == []


def test_a_true_value_other_than_the_largest_is_a_skip_and_no_constant_factor():
    (cause,) = oracle.check_eigen([[2, 1], [1, 2]], [1.0]).causes
    assert "skipped" in cause


def test_causes_that_fit_equally_well_are_listed_but_not_named():
    report = oracle.check_pca([[1], [2], [4]], [1.0])
    (note,) = report.notes
    assert report.causes == [] and "shares" in note and "correlation matrix" in note


def test_the_closer_of_two_conventions_within_the_pass_mark_is_named():
    rows = faults.draw_table(MatrixGenerator(0), row_count=10000)
    rows = [list(map(faults.round_to_single, row)) for row in rows]
    values, _ = faults.decompose_matrix(faults.compute_two_pass_covariance(rows))
    for factor, cause in (9999, "sums of squares"), (10000, "n times the variances"):
        report = oracle.check_pca(rows, [factor * x for x in values], precision="single")
        assert len(report.causes) == 1 and cause in report.causes[0]


@pytest.mark.parametrize("shape", [(40, 20), (20, 40)])
def test_causes_are_found_without_a_full_proof(shape):
    np = pytest.importorskip("numpy")
    x = np.random.default_rng(0).normal(size=shape) + 3

    def find_causes(data, divisor, transpose=False):
        _, s, vt = np.linalg.svd(data, full_matrices=False)
        return " ".join(oracle.check_pca(x, s * s / divisor, vt.T if transpose else vt).causes)

    centered = x - x.mean(axis=0)
    assert "divisor is n =" in find_causes(centered, len(x))
    assert find_causes(x, len(x) - 1) == "the data were not centered"
    assert "transposed" in find_causes(centered, len(x) - 1, transpose=True)


def test_scikit_learns_float32_covariance_solver_fails_by_cancellation():
    np = pytest.importorskip("numpy")
    decomposition = pytest.importorskip("sklearn.decomposition")
    x = (np.random.default_rng(0).normal(size=(100_000, 3)) + 100).astype(np.float32)
    pca = decomposition.PCA(svd_solver="covariance_eigh").fit(x)
    report = oracle.check_pca(x, pca.explained_variance_, pca.components_, precision="single")
    assert report.status == "fail" and "cancellation" in report.causes[0]


@pytest.mark.parametrize("row_count", [4, 18])
@pytest.mark.parametrize("entry", [0.0, 0.2])
def test_an_arbitrary_null_component_is_named(row_count, entry):
    rows = MatrixGenerator(0).draw_uniform(row_count, 25)
    values, vectors = compute_true_pca(rows)
    values, vectors = [*values[: row_count - 1], 1e-17], [*vectors[: row_count - 1], [entry] * 25]
    (cause,) = oracle.check_pca(rows, values, vectors).causes
    assert "null components" in cause
    rotated = faults.rotate_first_pair(vectors, 0.1)
    assert cause not in oracle.check_pca(rows, values, rotated).causes
