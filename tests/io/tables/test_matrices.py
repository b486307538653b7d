import pytest

from refpca.io.tables import TableError
from tests.io.tables.reading import open_text, read_text

MATRIX = [[1, 0.5, 0.3], [0.5, 1, 0.4], [0.3, 0.4, 1]]
NOTATIONS = {
    "full": ",a,b,c\na,1,.5,.3\nb,.5,1,.4\nc,.3,.4,1\n",
    "unlabeled": "1 .5 .3\n.5 1 .4\n.3 .4 1\n",
    "decimal commas": "a;b;c\n1;0,5;0,3\n0,5;1;0,4\n0,3;0,4;1\n",
    "lower triangle": ",a,b,c\na,1,,\nb,.5,1,\nc,.3,.4,1\n",
    "upper triangle": ",a,b,c\na,1,.5,.3\nb,,1,.4\nc,,,1\n",
    "ragged": ",a,b,c\na,1\nb,.5,1\nc,.3,.4,1\n",
    "ragged and unlabeled": "1\n.5 1\n.3 .4 1\n",
    "as R prints it": "  a   b   c\na 1\nb 0.5 1\nc 0.3 0.4 1\n",
}


@pytest.mark.parametrize("text", NOTATIONS.values(), ids=NOTATIONS)
def test_each_notation_is_read_as_a_matrix_and_refused_as_samples(text):
    assert open_text(text, is_matrix=True).read_matrix() == MATRIX
    with pytest.raises(TableError, match="looks like a covariance"):
        open_text(text, is_matrix=None)


def test_rows_are_matched_by_name_and_selected_with_their_columns():
    text = ",a,year,c\nc,3,4,9\na,7,5,3\nyear,5,8,4\n"
    assert open_text(text, is_matrix=True).read_matrix() == [[7, 5, 3], [5, 8, 4], [3, 4, 9]]
    assert open_text(text, is_matrix=True, columns=["c", "a"]).read_matrix() == [[9, 3], [3, 7]]


def test_a_large_triangle_is_read_past_the_usual_sample():
    expected = [[1 if i == j else 1 / (2 + i + j) for j in range(330)] for i in range(330)]
    lines = [",".join(map(str, row[: i + 1] + [""] * (329 - i))) for i, row in enumerate(expected)]
    assert open_text("\n".join(lines), is_matrix=True).read_matrix() == expected


def test_an_entry_that_is_missing_from_both_triangles_is_an_error():
    with pytest.raises(TableError, match=r"t.csv: line 2, column 4 \(c\): the value is missing"):
        open_text(",a,b,c\na,1,,\nb,.5,1,\nc,,.4,1\n", is_matrix=True).read_matrix()


@pytest.mark.parametrize(
    "text", ["14.2,25.3,13.5\n25.3,46.7,24.75\n13.5,24.75,13.5\n", NOTATIONS["full"] + "SD,2,3,4\n"]
)
def test_covariances_or_a_matrix_with_an_extra_row_are_refused_as_samples_too(text):
    with pytest.raises(TableError, match="looks like a covariance"):
        open_text(text, is_matrix=None)


@pytest.mark.parametrize(
    "text",
    ["1,2\n2,5\n", "1,0,0\n0,1,0\n0,0,1\n", "2,1,0\n1,3,0\n0,0,5\n", "1,.5,.3\n.5,1,.4\n"],
)
def test_samples_that_are_symmetric_by_chance_are_read(text):
    assert len(read_text(text, is_matrix=None)[1]) == text.count("\n")
