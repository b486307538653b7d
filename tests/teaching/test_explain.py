import re
from random import Random

import pytest
from pytest import approx

import refpca
from refpca.core.errors import ParameterError, SizeLimitError
from refpca.reporting.blocks import TableBlock
from refpca.teaching.explain import explain

FILES = {"t.csv": "x,y\n1,2\n2,3\n4,4\n3,4\n6,5\n"}


def generate_rows(row_count, column_count, seed=0):
    generator = Random(seed)
    return [[generator.gauss() for _ in range(column_count)] for _ in range(row_count)]


ROWS = generate_rows(12, 4)


def get_last_column(document):
    table, _ = [block for block in document.blocks if isinstance(block, TableBlock)]
    return [float(row[-1]) for row in table.rows if row[-1] != "..."]


def test_lecture_example_is_worked_in_order(refpca_command):
    output = refpca_command("explain", "t.csv", "--ddof", 0, files=FILES).out
    steps = "3.2  3.6", "-2.2  -1.6", "2.96  1.68", "λ^2 - 4 λ + 0.256 = 0", "λ1 = 3.93494186"
    steps += "-0.974942", "0.86491  0.501927", "The scores", "trace of Σ is 4,", "G Σ Gᵀ"
    assert re.search(".*".join(map(re.escape, steps)), output, re.DOTALL)


def test_step_tables_show_convergence():
    norms = get_last_column(explain(ROWS, "jacobi"))
    assert norms == sorted(norms, reverse=True) and norms[-1] < 1e-14
    assert get_last_column(explain(ROWS, "svd"))[-1] < 1e-14
    criteria = get_last_column(explain(ROWS, n_components=3, varimax=True))
    assert criteria == sorted(criteria) and criteria[0] < criteria[-1]


def test_local_varimax_maximum_is_reported():
    document = explain(generate_rows(12, 8, seed=123), n_components=4, varimax=True)
    best = float(re.search(r"Another start reaches ([\d.]+),", document.text())[1])
    assert best > get_last_column(document)[-1]
    assert "Another start" not in explain(ROWS, n_components=2, varimax=True).text()


def test_observer_changes_no_result():
    matrix, step_names = refpca.covariance_matrix(ROWS), set()
    observed = refpca.eigen(matrix, "qr", watch=lambda name, *values: step_names.add(name))
    assert observed == refpca.eigen(matrix, "qr")
    assert step_names == {"scale", "tridiagonal", "sweep"}


def test_markdown_has_latex_and_keeps_names_as_text(refpca_command):
    files = {"t.csv": FILES["t.csv"].replace("x,y", "<b>,$y_1$")}
    output = refpca_command("explain", "t.csv", "--markdown", "--ddof", 0, files=files).out
    assert r"\lambda^{2} - 4 \lambda + 0.256" in output
    assert r"\begin{bmatrix} 2.96 & 1.68 \\" in output
    assert r"&lt;b&gt;, \$y\_1\$" in output and "<b>" not in output


@pytest.mark.parametrize("solver", [None, "svd"])
def test_large_inputs_are_abridged(solver):
    assert len(explain(generate_rows(200, 25), solver, scale=True).text().splitlines()) < 300


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_data_frame_gives_its_values_and_names(library):
    frame = pytest.importorskip(library).DataFrame(dict(zip("abcd", map(list, zip(*ROWS)))))
    assert explain(frame).text() == explain(ROWS, names=iter("abcd")).text()


@pytest.mark.parametrize(
    "options", [{"solver": "qr"}, {"scale": "False"}, {"n_components": 5}, {"ddof": -1}]
)
def test_invalid_parameter_is_named(options):
    with pytest.raises(ParameterError) as caught:
        explain(ROWS, **options)
    assert caught.value.parameter in options


def test_size_limit_is_checked_before_the_rows_are_read():
    with pytest.raises(SizeLimitError):
        explain([[None] * 201] * 1_000_000)


def test_lectures_match_the_printed_values(refpca_command):
    output = refpca_command("lectures").out
    for printed, expected in ("0.065", 0.06505814), ("1.7232", 1.7231797), ("26.56", 26.565051):
        assert float(re.search(rf" {printed} +(\S+)\n", output)[1]) == approx(expected)
    assert output.count("Misprint") == 7 and "73.718036, 0.38355337" in output
    assert "| trace | 74.4 | 74.4 |" in refpca_command("lectures", "mobasher", "--markdown").out


@pytest.mark.parametrize("solver", ["charpoly", "jacobi", "svd"])
@pytest.mark.parametrize("scale", [False, True])
def test_offset_changes_nothing_after_centering(solver, scale):
    rows = [[1, 2, 7], [2, 3, 7], [4, 4, 7], [3, 4, 7], [6, 5, 7]]  # The last column is constant.
    shifted = [[x + 10**20, y + 1e15, z] for x, y, z in rows]
    expected, actual = (
        re.search(
            r"Z = (.*)Xₖ.*(‖.*‖.*)", explain(x, solver, scale=scale).text(), re.DOTALL
        ).groups()
        for x in (rows, shifted)
    )
    assert "The scores" in expected[0]
    assert actual == expected
