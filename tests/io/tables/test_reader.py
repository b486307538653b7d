import pytest

from refpca.io.tables import TableError
from tests.io.tables.reading import open_text, read_text

SPARSE = "a,b,c\n1,2,3\n2,,1\n,5,4\n"


@pytest.mark.parametrize("command", [["fit"], ["efa"], ["explain"], ["factors", "-k", 2]])
def test_an_error_names_the_columns_that_removed_rows(refpca_command, command):
    error = refpca_command(*command, "t.csv", files={"t.csv": SPARSE}, status=2).err
    assert "1 of 3 rows: the missing cells are in b (1), a (1). --exclude" in error


def test_an_error_names_the_columns_that_were_taken_as_labels(refpca_command):
    text = "Org_ID,group,class,a,b\n1,2,3,4,5\n2,2,1,5,3\n4,1,2,2,2\n3,5,4,1,4\n5,3,3,3,1\n"
    error = refpca_command("efa", "t.csv", "-k", 1, files={"t.csv": text}, status=2).err
    assert "Org_ID, group, class. See --columns" in error


def test_sample_numbers_count_incomplete_rows():
    table = open_text("x,a,b\n,m,s\np,NA,\nq,1,2\nr,3,5\nTotal,4,7\ns,2,2\n")
    rows = table.read_rows(include_dropped=True)
    expected = [(1, True), (2, False), (3, False), (4, False)]
    assert [(row.number, row.is_dropped) for row in rows] == expected


def test_the_columns_that_remove_most_rows_are_named():
    table, _ = read_text("a,b,c\n1,2,3\n2,,1\n,5,4\n3,,7\n")
    assert "1 of 4 rows: the missing cells are in b (2), a (1)" in table.build_notes()[-1]
    with pytest.raises(TableError, match=r"2 rows.*b \(1\), a \(1\).*--pairwise"):
        read_text("a,b\n1,\n,2\n")


def test_notes_name_everything_that_is_left_out():
    table, _ = read_text("Title\n# note\nx,a,b,c\np,1,,2\nq,3,,5\nTotal,4,,7\n")
    assert table.build_notes()[1:] == [
        "Labels: x.",
        "Columns left out: b (empty).",
        "Left out as totals or statistics: line 6.",
        "Skipped 1 title line.",
        "Skipped 1 comment line.",
    ]


@pytest.mark.parametrize(
    "options", ["--shape 3", "--shape 2 -k 5", "--shape 2 --times x.csv --report r.html"]
)
def test_an_error_of_eof_has_the_notes(refpca_command, options):
    files = {"t.csv": "year,a,b\n1990,1,2\n1991,3,7\n1992,5,4\n", "x.csv": "t\n1\n2\n"}
    error = refpca_command("eof", "t.csv", *options.split(), files=files, status=2).err
    assert "year. See --columns" in error


def test_an_error_of_check_has_the_notes(refpca_command):
    files = {"t.csv": SPARSE, "r.json": '{"variances": [1], "components": [[1, 0, 0]]}'}
    assert (
        "Used only 1 of 3 rows"
        in refpca_command("check", "t.csv", "r.json", files=files, status=2).err
    )
