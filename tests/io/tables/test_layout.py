import pytest

from refpca.io.tables import TableError
from tests.io.tables.reading import open_text, read_text

ROWS = [[31, 1], [45, 4]]


@pytest.mark.parametrize(
    ("subheaders", "lines"),
    [
        ("s,kg\n", "2"),
        (",(kg)\n", "2"),
        ('Duration (s),I like it\n"{""ImportId"":""t""}","{""ImportId"":""QID1""}"\n', "2, 3"),
    ],
)
def test_text_below_the_header_is_skipped(subheaders, lines):
    table, rows = read_text(f"a,b\n{subheaders}31,1\n45,4\n")
    assert (table.names, rows) == (["a", "b"], ROWS)
    assert f"Skipped the text below the header: line {lines}." in table.build_notes()


@pytest.mark.parametrize("first_row", ["<5,<5", "1.5 kg,2.5 kg", "#DIV/0!,#DIV/0!", "x,3"])
def test_an_invalid_first_sample_is_not_skipped(first_row):
    with pytest.raises(TableError, match="line 2"):
        read_text(f"a,b\n{first_row}\n31,1\n45,4\n")


def test_sample_numbers_count_incomplete_rows():
    table = open_text("x,a,b\n,m,s\np,NA,\nq,1,2\nr,3,5\nTotal,4,7\ns,2,2\n")
    rows = table.read_rows(include_dropped=True)
    expected = [(1, True), (2, False), (3, False), (4, False)]
    assert [(row.number, row.is_dropped) for row in rows] == expected


@pytest.mark.parametrize("header", ["a,b,c\n", ""])
def test_a_column_that_starts_late_is_a_variable(header):
    text = header + "1,2,\n3,1,\n" * 1100 + "4,5,6\n7,9,8\n" * 600
    rows = open_text(text).read_samples("partial").rows
    assert [row[0] for row in rows] == [1, 3] * 1100 + [4, 7] * 600
    assert rows[2200:] == [[4, 5, 6], [7, 9, 8]] * 600


def test_late_labels_and_empty_columns_are_not_variables():
    table, rows = read_text("a,remark,group,b\n" + "1,,,\n3,,,\n" * 600 + "2,redone,7,\n")
    assert (table.names, table.label_names, len(rows)) == (["a"], ["remark", "group"], 1201)


def test_the_columns_that_remove_most_rows_are_named():
    table, _ = read_text("a,b,c\n1,2,3\n2,,1\n,5,4\n3,,7\n")
    assert "1 of 4 rows: the missing cells are in b (2), a (1)" in table.build_notes()[-1]
    with pytest.raises(TableError, match=r"2 rows.*b \(1\), a \(1\).*--pairwise"):
        read_text("a,b\n1,\n,2\n")


@pytest.mark.parametrize(
    "text",
    ["gene,s1,s2\na,31,45\nb,1,4\n", "s1\ts2\na\t31\t45\nb\t1\t4\n", "a;31,0;45\nb;1;4\n"],
)
def test_variables_in_rows_are_transposed(text):
    table, rows = read_text(text, is_transposed=True)
    assert (table.names, rows) == (["a", "b"], ROWS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,1,2,3\nb,4,5\nc,1,1,2\n", "line 2: the row has 3 of 4 cells"),
        ("a,1,2,3\nb,4,x,6\n", r"column 3, row 2 \(b\)"),
    ],
)
def test_a_transposed_table_has_locations_in_the_file(text, message):
    with pytest.raises(TableError, match=message):
        read_text(text, is_transposed=True)


def test_a_range_of_names_selects_columns():
    text = "x,q-1,q-2,q-10,y\n1,2,3,4,5\n"
    assert open_text(text, columns=["Q-1-q-10"]).names == ["q-1", "q-2", "q-10"]
    assert open_text(text, excluded_columns=["x-q-2"]).names == ["q-10", "y"]
    with pytest.raises(TableError, match="ends before it starts"):
        open_text(text, columns=["y-x"])
    with pytest.raises(TableError, match="ambiguous"):
        open_text("a,a-b,b-c,c\n1,2,3,4\n", columns=["a-b-c"])
