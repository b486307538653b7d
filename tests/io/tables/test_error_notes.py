import pytest

SPARSE = "a,b,c\n1,2,3\n2,,1\n,5,4\n"


@pytest.mark.parametrize("command", [["fit"], ["efa"], ["explain"], ["factors", "-k", 2]])
def test_an_error_names_the_columns_that_removed_rows(refpca_command, command):
    error = refpca_command(*command, "t.csv", files={"t.csv": SPARSE}, status=2).err
    assert "1 of 3 rows: the missing cells are in b (1), a (1). --exclude" in error


def test_an_error_names_the_columns_that_were_taken_as_labels(refpca_command):
    text = "Org_ID,group,class,a,b\n1,2,3,4,5\n2,2,1,5,3\n4,1,2,2,2\n3,5,4,1,4\n5,3,3,3,1\n"
    error = refpca_command("efa", "t.csv", "-k", 1, files={"t.csv": text}, status=2).err
    assert "Org_ID, group, class. See --columns" in error
