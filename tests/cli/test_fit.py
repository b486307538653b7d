import csv
import os
from math import sqrt

import pytest
from pytest import approx

from refpca.rotation.driver import ROTATION_METHODS

TABLE = {"t.csv": "name,x,y,z\na,10,20,10\nb,2,5,2\nc,8,17,7\nd,9,20,10\ne,12,22,11\n"}
# From Mobasher's lecture.
VARIANCES = [73.71803604, 0.38355337, 0.29841058]
SCORES = [4.17288843, -14.61461950, -0.35184274, 3.73883152, 7.05474229]


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def format_table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def test_the_text_names_the_input_and_the_results(refpca_command):
    output = refpca_command("fit", "t.csv", files=TABLE).out
    for expected in "5 rows of 3 variables", "Labels: name", "73.71804", "99.08%", "0.7948676":
        assert expected in output


@pytest.mark.parametrize("solver", ["auto", "jacobi", "charpoly", "svd", "exact"])
def test_each_solver_gives_the_lecture_values(refpca_command, solver):
    result = refpca_command("fit", "t.csv", "--solver", solver, "--json", files=TABLE).json
    assert result["explained_variance"] == approx(VARIANCES)
    assert (result["mean"], result["columns"]) == ([8.2, 16.8, 8], ["x", "y", "z"])
    assert ("bounds" in result) == (solver == "exact")


@pytest.mark.parametrize(
    ("options", "total"),
    [
        ("-k 1", 73.71803604),
        ("-k 99.5%", 74.10158941),
        ("--min-variance 1", 73.71803604),
        ("--scale", 3),
        ("--ddof 0", 59.52),
        ("--no-center --columns z", 374 / 4),
        ("--columns 2-3", 60.9),
        ("--exclude y", 27.7),
        ("--labels x", 60.2),
    ],
)
def test_options_change_the_total_variance(refpca_command, options, total):
    result = refpca_command("fit", "t.csv", *options.split(), "--json", files=TABLE).json
    assert sum(result["explained_variance"]) == approx(total)


def test_a_covariance_matrix_needs_an_option_either_way(refpca_command):
    files = {"c.csv": ",x,y,z\nx,14.2,25.3,13.5\ny,25.3,46.7,24.75\nz,13.5,24.75,13.5\n"}
    assert "--covariance" in refpca_command("fit", "c.csv", files=files, status=2).err
    result = refpca_command("fit", "c.csv", "--covariance", "--json").json
    assert result["explained_variance"] == approx(VARIANCES)
    assert refpca_command("fit", "c.csv", "--no-covariance", "--json").json["n_samples"] == 3


def test_incomplete_rows_and_constant_columns_are_named(refpca_command):
    files = {"t.csv": "x,k\n1,0.1\n2,0.1\n3,NA\n4,0.1\n"}
    output = refpca_command("fit", "t.csv", "--scale", files=files).out
    assert "1 row with a missing cell: sample 3" in output
    assert "contributing nothing: k" in output


def test_scores_keep_labels_and_order(refpca_command):
    refpca_command("fit", "t.csv", "-k", 1, "--scores", "s.csv", files=TABLE)
    header, *rows = read_csv("s.csv")
    assert header == ["name", "PC1"]
    assert [name for name, _ in rows] == list("abcde")
    assert [float(score) for _, score in rows] == approx(SCORES, abs=1e-8)


@pytest.mark.parametrize("options", ["", "--scale", "--solver svd"])
def test_integer_weights_equal_repeated_rows(refpca_command, options):
    rows = [[10, 20, 2], [2, 5, 1], [8, 17, 0], [9, 21, 3], [12, 22, 1]]
    files = {
        "weighted.csv": format_table("x,y,w", rows),
        "repeated.csv": format_table("x,y", [[x, y] for x, y, w in rows for _ in range(w)]),
    }
    options = [*options.split(), "--json"]
    actual = refpca_command("fit", "weighted.csv", "--weights", "w", *options, files=files).json
    expected = refpca_command("fit", "repeated.csv", *options).json
    assert (actual["n_samples"], actual["columns"]) == (7, ["x", "y"])
    assert actual["explained_variance"] == approx(expected["explained_variance"], rel=1e-13)


@pytest.mark.parametrize(
    ("weights", "message"),
    [("1 -2 1", "line 3, column 2 (w): a weight must be at least 0"), ("0 0 0", "every weight")],
)
def test_invalid_weights_are_refused(refpca_command, weights, message):
    files = {"t.csv": format_table("x,w", zip([1, 5, 2], weights.split()))}
    assert message in refpca_command("fit", "t.csv", "--weights", "w", files=files, status=2).err


def test_pairwise_deletion_uses_every_pair(refpca_command):
    # Var x = 5/3 from four rows, var y = 4 from three, and their covariance is 1 from three.
    files = {"t.csv": "x,y\n1,2\n2,6\n3,4\n4,NA\nNA,NA\n"}
    result = refpca_command("fit", "t.csv", "--pairwise", "--json", files=files).json
    root = sqrt((7 / 6) ** 2 + 1)
    assert result["explained_variance"] == approx([17 / 6 + root, 17 / 6 - root])
    assert (result["mean"], result["negative_eigenvalues"]) == ([2.5, 4], [])

    result = refpca_command("fit", "t.csv", "--pairwise", "--scale", "--scores", "s", "--json").json
    assert result["explained_variance"] == approx([1.5, 0.5])
    assert result["scale"] == approx([sqrt(5 / 3), 2])
    _, first, *_, last = read_csv("s")
    assert float(first[0]) == approx((-1.5 / sqrt(5 / 3) - 1) / sqrt(2))
    assert last == ["", ""]


def test_an_indefinite_pairwise_matrix_is_reported(refpca_command):
    # The correlations are 1, 1 and -1, whose matrix has the eigenvalues 2, 2 and -1.
    files = {"t.csv": "x,y,z\n1,1,\n2,2,\n,1,1\n,2,2\n1,,2\n2,,1\n"}
    result = refpca_command("fit", "t.csv", "--pairwise", "--scale", "--json", files=files).json
    assert result["explained_variance"] == approx([2, 2, 0], abs=1e-14)
    assert result["negative_eigenvalues"] == approx([-1])
    assert any("not positive semidefinite" in note and "-1." in note for note in result["notes"])


def test_imputation_restores_a_table_of_rank_one(refpca_command):
    rows = [[t, 2 * t, 10 - 2 * t] for t in range(9)]
    rows[2][1] = rows[7][0] = "NA"
    files = {"t.csv": format_table("x,y,z", rows)}
    result = refpca_command("fit", "t.csv", "-k", 1, "--impute-missing", "--json", files=files).json
    assert result["explained_variance"] == approx([7.5 * 9], rel=1e-5)
    assert (result["n_samples"], result["missing_cells"]) == (9, 2)


@pytest.mark.parametrize("method", ROTATION_METHODS)
def test_a_rotation_reproduces_the_fitted_covariances(refpca_command, method):
    options = ["-k", 2, "--rotation", method, "--json"]
    result = refpca_command("fit", "t.csv", *options, files=TABLE).json
    rotated = result["rotated"]
    assert ("factor_correlation" in rotated) == (method in ("promax", "oblimin", "geomin"))
    correlation = rotated.get("factor_correlation", [[1, 0], [0, 1]])[0][1]
    communalities = [a * a + b * b + 2 * correlation * a * b for a, b in zip(*rotated["loadings"])]
    assert communalities == approx([a * a + b * b for a, b in zip(*result["loadings"])])
    assert method in refpca_command("fit", "--help").out


def test_a_resumed_checkpoint_gives_the_bits_of_one_pass(refpca_command):
    files = {"first.csv": "x,y,z\n10,20,10\n2,5,2\n", "second.csv": "Z,Y,X\n7,17,8\n10,20,9\n"}
    files |= TABLE | {"third.csv": "12,22,11\n"}
    refpca_command("fit", "first.csv", "--save-moments", "c", files=files)
    refpca_command("fit", "second.csv", "--resume", "c", "--save-moments", "c")
    actual = refpca_command("fit", "third.csv", "--resume", "c", "--json").json
    expected = refpca_command("fit", "t.csv", "--json").json
    for key in "explained_variance", "components", "n_samples":
        assert actual[key] == expected[key]


def test_components_chooses_the_axes(refpca_command, working_directory):
    refpca_command("fit", "t.csv", "--scale", "--figures", "f", "--components", "2,3", files=TABLE)
    for name in "scores", "biplot", "circle":
        figure = (working_directory / "f" / f"{name}.svg").read_text()
        assert "PC3" in figure and "PC1" not in figure


def test_an_input_is_never_overwritten(refpca_command, working_directory):
    refpca_command("fit", "t.csv", files=TABLE)
    os.link("t.csv", "same.csv")
    for option in "--scores", "--save", "--report":
        for name in "./t.csv", "same.csv":
            assert "is an input" in refpca_command("fit", "t.csv", option, name, status=2).err
    assert (working_directory / "t.csv").read_text() == TABLE["t.csv"]


def test_a_failure_leaves_existing_outputs_unchanged(refpca_command, working_directory):
    files = {"t.csv": "x,y\n" + "1,2\n2,5\n" * 1000 + "3,oops\n", "s.csv": "old"}
    run = refpca_command("fit", "t.csv", "--scores", "s.csv", "--save", "m", files=files, status=2)
    assert "line 2002, column 2 (y): 'oops'" in run.err
    assert not run.out
    assert sorted(os.listdir()) == ["s.csv", "t.csv"]
    assert (working_directory / "s.csv").read_text() == "old"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit absent.csv", "absent.csv: No such file"),
        ("fit t.csv -k 4", "only 3"),
        ("fit t.csv -k 0", "not a count"),
        ("fit t.csv --columns w", "no column 'w'"),
        ("fit t.csv --ddof 5", "at least 6 rows, not 5"),
        ("fit t.csv --covariance", "not square"),
        ("fit t.csv --scores no/s.csv", "no/s.csv: No such file"),
        ("fit t.csv --scores a --save a", "two outputs"),
        ("fit t.csv --rotation best", "not one of varimax"),
        ("fit t.csv --pairwise --weights x", "--weights has no effect with --pairwise"),
        ("fit t.csv --impute-missing", "needs -k"),
        ("fit t.csv --components 2,2", "two different"),
        ("fit t.csv --components 1,4 --report r", "from 1 to 3"),
        ("fit t.csv --false-alarm-rate 5", "not a probability"),
        ("plot t.csv", "invalid choice"),
    ],
)
def test_invalid_usage_names_its_cause(refpca_command, line, message):
    assert message in refpca_command(*line.split(), files=TABLE, status=2).err
