import csv
import json

import pytest
from pytest import approx

import refpca
from refpca.oracle.generators import MatrixGenerator
from tests.factor_data import draw_factor_rows
from validation.metrics import compute_max_difference

ROWS = draw_factor_rows(seed=3, row_count=300)
NOISE = MatrixGenerator(0).draw_uniform(100, 12)
NAMES = [f"{trait}{item}" for trait in "abc" for item in range(1, 5)]


def format_table(rows, names=NAMES):
    return "".join(",".join(map(str, row)) + "\n" for row in [names, *rows])


def read_scores(path):
    with open(path, newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def run_efa(refpca_command):
    def run_on_rows(*arguments, rows=ROWS, status=0):
        files = {"t.csv": format_table(rows, NAMES[: len(rows[0])])}
        return refpca_command("efa", "t.csv", *arguments, files=files, status=status)

    return run_on_rows


def test_parallel_analysis_chooses_and_the_table_is_sorted_by_factor(run_efa):
    output = run_efa("--rotation", "oblimin").out
    for text in "KMO", "sphericity: χ²(66)", "parallel analysis chose k = 3", "correlations":
        assert text in output
    lines = output[output.index("pattern") :].splitlines()[1:13]
    traits = [line[0] for line in lines]
    assert [len(set(traits[start : start + 4])) for start in (0, 4, 8)] == [1, 1, 1]


def test_json_and_scores_match_the_library(run_efa):
    arguments = "-k", 3, "--method", "pa", "--rotation", "promax", "--scores", "s.csv", "--json"
    result = run_efa(*arguments).json
    model = refpca.FactorAnalysis(3, "principal_axis").fit(ROWS).rotated(method="promax")
    assert result["loadings"] == model.loadings_
    assert result["factor_correlation"] == model.factor_correlation_
    assert result["kmo"]["overall"] == approx(
        refpca.compute_kmo(refpca.covariance_matrix(ROWS)).overall
    )
    assert (result["columns"], result["parallel_analysis"]) == (NAMES, None)
    header, *scores = read_scores("s.csv")
    assert header == ["F1", "F2", "F3"]
    assert [list(map(float, row)) for row in scores] == model.transform(ROWS)


def test_matrix_with_its_sample_count_gives_the_results_of_the_rows(run_efa):
    expected = run_efa("-k", 3, "--json").json
    matrix = refpca.covariance_matrix(ROWS)
    actual = run_efa("-k", 3, "--covariance", "--n-samples", 300, "--json", rows=matrix).json
    assert compute_max_difference(actual["loadings"], expected["loadings"]) < 1e-12
    assert actual["chi_square"] == approx(expected["chi_square"])
    assert actual["bartlett"] == approx(expected["bartlett"])
    assert "need --n-samples" in run_efa("-k", 3, "--covariance", rows=matrix).out


def test_pairwise_uses_incomplete_rows_and_leaves_their_scores_blank(run_efa):
    rows = [row[:] for row in ROWS]
    for index in range(24):
        rows[index][index % 12] = None
    cells = [["NA" if x is None else x for x in row] for row in rows]
    result = run_efa("-k", 3, "--pairwise", "--scores", "s.csv", "--json", rows=cells).json
    matrix = refpca.correlation_matrix(rows, pairwise=True)
    assert result["uniquenesses"] == refpca.FactorAnalysis(3).fit_covariance(matrix).uniquenesses_
    assert result["n_samples"] == 296
    assert [bool(row[0]) for row in read_scores("s.csv")[1:]] == [False] * 24 + [True] * 276
    assert run_efa("-k", 3, "--json", rows=cells).json["n_samples"] == 276


def test_report_has_the_scree_plot_and_the_heat_map(run_efa, working_directory):
    run_efa("-k", 3, "--report", "r.html")
    page = (working_directory / "r.html").read_text()
    assert page.count("<svg") == 2
    assert "random data" in page and "Loadings after varimax" in page


@pytest.mark.parametrize(
    ("arguments", "rows", "message"),
    [
        (["-k", 8], ROWS, "at most 7"),
        (["-k", 0], ROWS, "-k must be"),
        (["--n-samples", 9], ROWS, "--n-samples has no effect"),
        (["-k", 2], [[*row[:11], row[0]] for row in ROWS], "'a1', 'c4' are linearly dependent"),
        ([], NOISE, "no factor above chance"),
        (["--covariance"], refpca.correlation_matrix(ROWS), "give -k, or --n-samples"),
        (["-k", 2], refpca.correlation_matrix(ROWS), "--covariance"),
    ],
)
def test_invalid_request_names_its_cause_and_writes_nothing(
    run_efa, working_directory, arguments, rows, message
):
    assert message in run_efa(*arguments, "--report", "r.html", rows=rows, status=2).err
    assert [path.name for path in working_directory.iterdir()] == ["t.csv"]


def test_indefinite_matrix_has_principal_axes_and_parallel_analysis_only(run_efa):
    rows = [[1, 0.9, 0.7, 0.3], [0.9, 1, 0.3, 0.6], [0.7, 0.3, 1, 0.6], [0.3, 0.6, 0.6, 1]]
    arguments = ["--covariance", "--n-samples", 200]
    assert "principal_axis" in run_efa(*arguments, rows=rows, status=2).err
    arguments += ["--method", "pa"]
    assert "are undefined" in run_efa(*arguments, rows=rows).out
    result = run_efa(*arguments, "--json", rows=rows).json
    assert result["loadings"] == [approx([0.942, 0.844, 0.651, 0.583], abs=5e-4)]
    assert result["kmo"] is result["bartlett"] is None
    assert result["parallel_analysis"]["n_components"] == 1


ITEMS = [[(x > -0.5) + (x > 1) for x in row[:6]] for row in ROWS]


@pytest.mark.parametrize("options", [[], ["--pairwise"]])
def test_polychoric_factors_fit_that_matrix_without_the_chi_square_test(run_efa, options):
    rows = [["", *ITEMS[0][1:]], *ITEMS[1:]]
    result = json.loads(run_efa("--polychoric", "--json", *options, rows=rows).out)
    used_rows = [[None, *ITEMS[0][1:]]] * len(options) + ITEMS[1:]
    matrix = refpca.compute_polychoric_matrix(used_rows, pairwise=True)
    expected = refpca.FactorAnalysis(2).fit_covariance(matrix).rotated()
    assert compute_max_difference(result["loadings"], expected.loadings_) < 1e-9
    assert [result[key] for key in ("chi_square", "rmsea", "tli", "bic")] == [None] * 4
    assert (result["rmsr"], result["n_samples"]) == (approx(expected.rmsr_), 299)


def test_polychoric_bootstrap_surrounds_the_polychoric_variance(run_efa):
    arguments, rows = ["-k", "1", "--json"], [row[:4] for row in ITEMS]
    pearson = json.loads(run_efa(*arguments, rows=rows).out)["explained_variance"][0]
    arguments += ["--polychoric", "--bootstrap", "40", "--confidence", "0.8", "--jobs", "2"]
    variance = json.loads(run_efa(*arguments, rows=rows).out)["bootstrap"]["explained_variance"]
    assert pearson < variance["low"][0] < variance["estimate"][0] < variance["high"][0]


@pytest.mark.parametrize(
    "options, message",
    [
        ([], "column 'a1': an ordinal item has 2 to 20 distinct values; got 300"),
        (["--scores", "s.csv"], "--scores needs the normal variables"),
        (["--covariance"], "--polychoric has no effect with --covariance"),
    ],
)
def test_polychoric_refuses_what_it_cannot_do(run_efa, options, message):
    assert message in run_efa("--polychoric", "-k", "2", *options, status=2).err


def test_wide_table_is_sent_to_the_parallel_analysis_of_fit(run_efa, refpca_command):
    assert "refpca fit --scale --parallel-analysis" in run_efa(rows=ROWS[:10], status=2).err
    arguments = "fit", "t.csv", "--parallel-analysis"
    assert "give --scale" in refpca_command(*arguments, status=2).err
    assert "complete" in refpca_command(*arguments, "--scale", "--pairwise", status=2).err
    count = refpca.run_parallel_analysis(refpca.correlation_matrix(ROWS[:10]), 10).n_components
    assert f"suggests {count} component" in refpca_command(*arguments, "--scale").out
