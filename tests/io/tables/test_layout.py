import pytest

from refpca.io.tables import TableError
from tests.io.tables.reading import read_text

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
