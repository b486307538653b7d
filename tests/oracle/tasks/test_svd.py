import pytest

import refpca
from refpca import oracle
from refpca.oracle.generators import MatrixGenerator


@pytest.mark.parametrize("shape", [(5, 3), (3, 5), (20, 17), (17, 20)])
@pytest.mark.parametrize("spectrum", [(3.0, 2.0, 1.0), (1.0, 1e-10, 1e-20)])
def test_full_thin_leading_and_one_sided_results_pass(shape, spectrum):
    a = MatrixGenerator(0).draw_with_spectrum(list(spectrum), *shape)
    u, s, vt = refpca.svd(a, full=True)
    oracle.assert_svd(a, u, s, vt)
    for count in 1, 2, len(s):
        left = [row[:count] for row in u]
        for sides in (left, vt[:count]), (None, vt[:count]), (left, None), (None, None):
            report = oracle.assert_svd(a, sides[0], s[:count], sides[1])
            assert (report.checked_count, report.value_count) == (count, min(shape))


@pytest.mark.parametrize("shape", [(5, 3), (20, 17), (17, 20)])
def test_a_skipped_triple_fails(shape):
    a = MatrixGenerator(1).draw_uniform(*shape)
    u, s, vt = refpca.svd(a)
    for left in [row[:3:2] for row in u], None:
        assert "skipped" in oracle.check_svd(a, left, s[:3:2], vt[:3:2]).causes[0]


def test_a_long_matrix_in_single_precision_is_still_checked():
    column = [[1.0]] * 10_000
    assert oracle.check_svd(column, None, [100.0], None, precision="single").ok
    assert oracle.check_svd(column, None, [104.0], None, precision="single").status == "fail"


@pytest.mark.parametrize(
    ("angle", "status"), [(5e-8, "pass"), (8e-8, "inconclusive"), (11e-8, "fail")]
)
def test_one_side_fails_only_if_no_other_side_passes(angle, status):
    a, v = [[1, 0], [0, 0.9]], [1, angle]
    u = [[x] for x in v]
    assert oracle.check_svd(a, u, [1], [v], tolerance=1e-8).ok == (status != "fail")
    assert oracle.check_svd(a, None, [1], [v], tolerance=1e-8).status == status
    assert oracle.check_svd(a, u, [1], None, tolerance=1e-8).status == status
