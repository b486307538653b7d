import csv
from pathlib import Path

import pytest
from pytest import approx

from validation.metrics import compute_max_difference, flatten_numbers

END_MEMBERS = [[70, 10, 20], [10, 50, 40]]
FILES = {
    "m.csv": "rock,A,B,C\nmix,40,30,30\npure,70,10,20\nother,10,50,40\nmore,25,40,35\n",
    "full.csv": "A,B,C,D\n5,1,0,2\n1,6,2,0\n0,2,7,1\n3,1,1,8\n2,2,3,1\n",
    "members.csv": "name,C,A,B\nsand,20,70,10\nmud,40,10,50\n",
    "t.csv": "0,2\n1,0\n",
    "singular.csv": "1,2\n2,4\n",
    "correlation.csv": "a,b,c\n1,0.5,0.3\n0.5,1,0.2\n0.3,0.2,1\n",
}


@pytest.fixture
def run_factors(refpca_command):
    return lambda line, status=0: refpca_command(
        "factors", *line.split(), files=FILES, status=status
    )


def read_csv(path):
    return list(csv.reader(Path(path).read_text("utf-8").splitlines()))


def test_end_members_are_written_with_their_proportions(run_factors):
    result = run_factors("m.csv -k 2 --end-members --output out --json").json
    assert compute_max_difference(result["factors"], END_MEMBERS) < 1e-12
    assert result["members"] == [1, 2]
    assert result["mixing_line"][0] == approx([0.2, 0.03**0.5])
    name, *proportions = read_csv("out/proportions.csv")[4]
    assert (name, list(map(float, proportions))) == ("more", approx([0.25, 0.75]))
    assert read_csv("out/factors.csv")[0] == ["factor", "A", "B", "C"]


def test_end_members_are_named_by_their_labels(run_factors):
    lines = [line.split() for line in run_factors("m.csv -k 2 --end-members").out.splitlines()]
    assert ["F1", "pure"] in lines and ["F2", "other"] in lines


def test_given_factors_are_matched_by_column_name(run_factors):
    result = run_factors("m.csv --factors members.csv --json").json
    assert result["coefficients"][0] == approx([0.5, 0.5])
    assert max(result["factor_distances"]) < 1e-14


def test_transform_multiplies_the_factors(run_factors):
    first, second = run_factors("m.csv -k 2 --json").json["factors"]
    actual = run_factors("m.csv -k 2 --transform t.csv --json").json["factors"]
    assert actual == [[2 * x for x in second], first]


def test_rotation_options_select_the_method_and_the_factors(run_factors):
    def compute_factors(options):
        return run_factors(f"full.csv -k 3 --json {options}").json["factors"]

    unrotated = compute_factors("")
    varimax = compute_factors("--varimax")
    assert varimax == compute_factors("--rotation varimax")
    for options in "", "--rotation oblimin", "--varimax --normalize":
        assert compute_max_difference(compute_factors(options), varimax) > 1e-3
    partial_varimax = compute_factors("--rotate 2,3")
    partial_oblimin = compute_factors("--rotate 2,3 --rotation oblimin")
    assert partial_varimax[0] == partial_oblimin[0] == unrotated[0]
    assert compute_max_difference(partial_varimax, partial_oblimin) > 1e-3


def test_nonnegative_factors_come_with_the_lower_bound(run_factors):
    result = run_factors("full.csv -k 2 --nonnegative --json --figures figures").json
    assert min(flatten_numbers(result["factors"] + result["coefficients"])) >= 0
    assert (
        result["misfit"]
        > result["min_misfit"]
        == run_factors("full.csv -k 2 --json").json["misfit"]
    )
    assert Path("figures/factors.svg").exists()
    assert "lower bound" in run_factors("full.csv -k 2 --nonnegative").out


def test_unmix_names_the_end_members(run_factors):
    result = run_factors("m.csv --unmix members.csv --output out --report r.html --json").json
    assert result["proportions"] == [[0.5, 0.5], [1, 0], [0, 1], [0.25, 0.75]]
    assert (result["misfit"], result["end_members"]) == (0, ["sand", "mud"])
    assert read_csv("out/proportions.csv")[:2] == [["rock", "sand", "mud"], ["mix", "0.5", "0.5"]]
    assert "Ternary diagram" in Path("r.html").read_text("utf-8")


def test_figures_option_is_refused_if_there_is_nothing_to_draw(run_factors):
    assert (
        "three variables"
        in run_factors("t.csv --unmix singular.csv --no-covariance --figures f", 2).err
    )


def test_correlation_matrix_is_refused_unless_the_user_insists(run_factors):
    assert "--no-covariance" in run_factors("correlation.csv", status=2).err
    assert len(run_factors("correlation.csv --no-covariance --json").json["coefficients"]) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-k 2 --transform singular.csv", "singular"),
        ("-k 2 --rotate 3", "from 1 to 2"),
        ("-k 4", "-k must be from 1 to 3"),
        ("--nonnegative", "needs -k"),
        ("--rotate 1,2 --end-members", "--rotate"),
        ("--unmix t.csv", "t.csv has 2 variables"),
        ("--unmix m.csv", "affinely dependent"),
    ],
)
def test_invalid_usage_exits_with_status_2(run_factors, options, message):
    assert message in run_factors(f"m.csv {options} --output out", status=2).err
    assert not Path("out").exists()


def test_json_lines_up_with_the_samples_of_the_file(refpca_command):
    files = {"gap.csv": FILES["m.csv"].replace("mix,", "gap,1,,1\nmix,")}
    result = refpca_command(
        "factors", "gap.csv", "-k2", "--end-members", "--json", files=files
    ).json
    assert sorted(result["members"]) == [2, 3]
    for key in "coefficients", "proportions", "outside", "ternary":
        assert [entry is None for entry in result[key]] == [True, False, False, False, False]
    assert result["proportions"][1] == approx([0.5, 0.5])
    assert "Left out 1 row with a missing cell: sample 1 (gap)." in result["notes"]
