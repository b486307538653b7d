import pytest

from refpca.io.tables import TableError
from tests.io.tables.reading import open_text, read_text


def build_table(name, cells):
    return f"{name},a\n" + "".join(f"{cell},{i * i}.5\n" for i, cell in enumerate(cells.split()))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *((name, "7 3 9") for name in ["id", "Index", "YEAR", "date", "class", "label", "target"]),
        *((name, "7 3 9") for name in ["sample_id", "patientID", "Plot ID", "subject"]),
        *((name, "1 2 3") for name in ["X", "row"]),
        ("id_number", "7 3 9"),
        ("Sample", "1041 1057 1250"),
        ("season", "1990 1991 1992"),
        ("class", "1.0 0.0 1.0"),
        ("Year (AD)", "1990.5 1991.5 1993.25"),
        ("No.", "1 2 3"),
        ("sample number", "0 1 2"),
        ("day", "45293 45304 45326"),
        ("start time", "45293.25 45304.5 45326"),
        ("time", "1704153600 1704153660 1704153700"),
        ("day", "20240102 20240113 20240204"),
        ("Stichtag", "45293 45300 45307"),
    ],
)
def test_an_identifier_is_a_label_unless_it_is_requested(name, cells):
    table, rows = read_text(build_table(name, cells))
    assert (table.label_names, rows) == ([name], [[0.5], [1.5], [4.5]])
    assert any("identifier" in note and name in note for note in table.build_notes())
    assert open_text(build_table(name, cells), columns=["1-2"]).names == [name, "a"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("target", "0.5 1.25 3"),
        ("index", "1.33 1.52 2.42"),
        ("years", "12 16 9"),
        ("acid", "7 3 9"),
        ("LIPID", "7 3 9"),
        ("NO", "12 40 7"),
        ("sample", "512 498 530"),
        ("Day", "1 2 3"),
        ("time", "310 285 402"),
        ("salary", "45293 45304 45326"),
        ("x", "1 2 3"),
    ],
)
def test_a_measurement_with_a_similar_name_or_values_is_a_variable(name, cells):
    assert open_text(build_table(name, cells)).names == [name, "a"]


def test_a_month_is_a_label_beside_a_year():
    assert open_text("Year,Month,a\n1990,1,5\n1990,2,3\n").names == ["a"]


@pytest.mark.parametrize("cells", ["5kg 7.5kg 9.1kg", "(5) (7) 9", "5.1* 7.0* 9", "5±1 7±2 9±1"])
def test_annotated_numbers_are_not_taken_as_labels(cells):
    with pytest.raises(TableError, match=r"column 1 \(b\).*units or other marks"):
        read_text(build_table("b", cells))


def test_codes_with_a_letter_are_labels():
    assert read_text(build_table("b", "12B 3a 7C"))[0].label_names == ["b"]


def test_a_table_of_identifiers_names_the_remedy():
    with pytest.raises(TableError, match=r"labels \(id, year\).*--columns"):
        read_text("id,year\n1,1990\n2,1995\n")


def test_names_match_in_another_case_only_if_that_is_unambiguous():
    table = open_text("WIDTH,Length,t,T\n1,2,3,4\n")
    table.match_variables(["length", "width", "T"])
    assert table.read_samples().rows == [[2, 1, 4]]
    with pytest.raises(TableError, match="needed: ab"):
        open_text("AB,Ab\n1,2\n").match_variables(["ab"])
    with pytest.raises(TableError, match=r"needed: t$"):
        open_text("T,x\n1,2\n").match_variables(["t", "T"])


def test_a_range_of_names_selects_columns():
    text = "x,q-1,q-2,q-10,y\n1,2,3,4,5\n"
    assert open_text(text, columns=["Q-1-q-10"]).names == ["q-1", "q-2", "q-10"]
    assert open_text(text, excluded_columns=["x-q-2"]).names == ["q-10", "y"]
    with pytest.raises(TableError, match="ends before it starts"):
        open_text(text, columns=["y-x"])
    with pytest.raises(TableError, match="ambiguous"):
        open_text("a,a-b,b-c,c\n1,2,3,4\n", columns=["a-b-c"])
