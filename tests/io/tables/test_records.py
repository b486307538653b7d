import pytest

from refpca.io.tables import TableError
from tests.io.tables.reading import open_text, read_text

ROWS = [[31, 1], [45, 4]]


@pytest.mark.parametrize("header", ["a,b,c\n", ""])
def test_a_column_that_starts_late_is_a_variable(header):
    text = header + "1,2,\n3,1,\n" * 1100 + "4,5,6\n7,9,8\n" * 600
    rows = open_text(text).read_samples("partial").rows
    assert [row[0] for row in rows] == [1, 3] * 1100 + [4, 7] * 600
    assert rows[2200:] == [[4, 5, 6], [7, 9, 8]] * 600


def test_late_labels_and_empty_columns_are_not_variables():
    table, rows = read_text("a,remark,group,b\n" + "1,,,\n3,,,\n" * 600 + "2,redone,7,\n")
    assert (table.names, table.label_names, len(rows)) == (["a"], ["remark", "group"], 1201)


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


@pytest.mark.parametrize("title", ["Expression levels\n", "Expression levels,,\n"])
def test_a_title_is_removed_before_transposition(title):
    table, rows = read_text(title + "gene,s1,s2\na,31,45\nb,1,4\n", is_transposed=True)
    assert (table.names, rows) == (["a", "b"], ROWS)
    assert "Skipped 1 title line." in table.build_notes()
    with pytest.raises(TableError, match=r"column 3, row 4 \(b\)"):
        read_text(title + "gene,s1,s2\na,31,45\nb,1,x\n", is_transposed=True)


def test_two_lines_of_words_above_spaced_columns_are_ambiguous():
    text = "a b\nm kg\n31 1\n45 4\n"
    with pytest.raises(TableError, match=r"line 1 may be a title.*--skip 1.*--header"):
        read_text(text)
    table, rows = read_text(text, has_header=True)
    assert (table.names, rows) == (["a", "b"], ROWS)
    assert open_text(text, skip_count=1).names == ["m", "kg"]
    assert open_text("Two words\n\na b\n31 1\n45 4\n").names == ["a", "b"]
    assert open_text("Sales\nOffice\na b\n31 1\n45 4\n").names == ["a", "b"]
