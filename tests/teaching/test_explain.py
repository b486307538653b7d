import re
from itertools import pairwise
from pathlib import Path
from random import Random
from xml.etree import ElementTree

import pytest
from pytest import approx

import refpca
from refpca.core.errors import ParameterError, SizeLimitError
from refpca.reporting.blocks import Heading, TableBlock
from refpca.teaching.explain import explain
from refpca.teaching.notation import Formula
from refpca.teaching.worksheet import SourceReference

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


KINDS = {
    "charpoly": {"varimax": True, "scale": True},
    "jacobi": {"solver": "jacobi"},
    "svd": {"solver": "svd"},
    "factors": {"analysis": "factors"},
    "eof": {"analysis": "eof"},
}
each_kind = pytest.mark.parametrize("options", KINDS.values(), ids=KINDS)


@each_kind
def test_each_step_refers_to_the_definition_of_its_function(options):
    blocks = explain(ROWS, **options).blocks
    for previous, block in pairwise(blocks[1:]):  # The first section only shows the input.
        assert isinstance(block, SourceReference) or not isinstance(previous, Heading)
        if isinstance(block, SourceReference):
            lines = (Path(refpca.__file__).parents[1] / block.path).read_text("utf-8").splitlines()
            assert f"def {block.name}(" in lines[block.line - 1]


@each_kind
def test_html_has_the_numbers_of_the_text_as_mathml(options):
    document = explain(ROWS, **options)
    page = ElementTree.fromstring(document._repr_html_())
    formulas = [block for block in document.blocks if isinstance(block, Formula)]
    for formula, element in zip(formulas, page.iter("math"), strict=True):
        mathml_text = " ".join(element.itertext())
        expected = re.findall(r"\d+\.\d+", formula.render_text())
        assert re.findall(r"\d+\.\d+", mathml_text) == expected
        assert mathml_text.count("−") == formula.render_text().count(
            "-"
        ) + formula.render_text().count("⁻")
        assert formula.render_markdown().isascii()


@each_kind
@pytest.mark.parametrize("rows", [[[0, 0], [0, 0]], [[1], [2]], [[1, 2, 3], [4, 6, 5]]])
def test_degenerate_table_is_worked_to_the_end(rows, options):
    text = explain(rows, n_components=min(2, len(rows[0])), **options).text()
    assert float(text.rpartition("‖² = ")[2]) < 1e-25


def test_default_count_is_the_fewest_with_90_percent():
    for variances, expected in ([9, 1, 0], 1), ([6, 3, 1], 2), ([5, 3, 2], 3):
        matrix = [[value * (i == j) for j in range(3)] for i, value in enumerate(variances)]
        assert f"Choose k = {expected}," in explain(matrix, covariance=True).text()


def test_svd_forms_no_covariance_matrix():
    assert not re.search("Σ|covariance", explain(ROWS, "svd", scale=True).text())


@pytest.mark.parametrize(
    "content, arguments, expected",
    [
        ("5\n2,2\n", "--covariance", "λ^2 - 7 λ + 6 = 0"),
        ("1,0\n0,2\n1,1\n", "--analysis factors --transform T.csv", "T = [ 1  2 ]"),
        ("1,2,3,4\n2,4,6,8\n", "--analysis eof --shape 2x2", "E2 = [ 2  4 ]"),
    ],
)
def test_command_reads_each_kind_of_input(refpca_command, content, arguments, expected):
    files = {"t.csv": content, "T.csv": "1,2\n3,4\n"}
    assert expected in refpca_command("explain", "t.csv", *arguments.split(), files=files).out


@pytest.mark.parametrize(
    "content, arguments, message",
    [
        ("1,2\n2,1\n", "--covariance", "eigenvalue"),
        ("5,1\n2,5\n", "--covariance", "symmetric"),
        ("5,2\n2,2\n", "--covariance --solver svd", "charpoly or jacobi"),
        ("5,2\n2,2\n", "--covariance --ddof 0", "ddof does not apply"),
        ("1,2\n3,5\n", "--analysis factors --scale", "scale does not apply"),
        ("1,2\n3,5\n", "--analysis factors --transform T.csv", "singular"),
        ("1,2\n3,5\n", "--analysis factors --transform T.csv -k 1", "has 2 rows"),
        ("1,2\n3,5\n", "--transform T.csv", "transform does not apply"),
        ("1,2\n3,5\n", "--analysis eof --shape 2x2", "does not fit"),
        ("1,2\n3,5\n", "--shape 1x2", "--analysis eof"),
        ("1,2\n3,5\n", "--report t.csv", "is an input"),
    ],
)
def test_command_names_the_cause_of_an_error(refpca_command, content, arguments, message):
    files = {"t.csv": content, "T.csv": "1,2\n2,4\n"}
    result = refpca_command("explain", "t.csv", *arguments.split(), files=files, status=2)
    assert message in result.err


def test_report_keeps_names_as_text(refpca_command):
    files = {"t.csv": FILES["t.csv"].replace("x,y", "<script>,y")}
    refpca_command("explain", "t.csv", "--report", "t.html", files=files)
    page = Path("t.html").read_text("utf-8")
    assert "<math" in page and "&lt;script&gt;" in page and "<script" not in page


def test_lectures_write_their_figures_and_a_handout(refpca_command):
    refpca_command("lectures", "--worked", "--figures", "figures", "--report", "handout.html")
    texts = {
        path.stem: " ".join(ElementTree.parse(path).getroot().itertext())
        for path in Path("figures").iterdir()
    }
    assert "PC1 (98.4%)" in texts["diamantidis-axes"]  # 3.93494 of 4.
    assert "45.0°" in texts["menke-varimax-1"] and "26.6°" in texts["menke-varimax-2"]
    page = Path("handout.html").read_text("utf-8")
    assert page.count("<figure>") == len(texts) == 10
    assert "6. Reorganize S back into images" in page and "Varimax, Example 2" in page
