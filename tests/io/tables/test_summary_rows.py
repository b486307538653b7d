import pytest

from refpca.io.tables import TableError
from tests.io.tables.reading import read_text

SAMPLES = "site,a,b\nA,1,2\nB,3,7\nC,5,3\n"
ROWS = [[1, 2], [3, 7], [5, 3]]


@pytest.mark.parametrize(
    "summary",
    [
        "Mean,3,4\nSD,2,2.6458\n",
        "Average,3.0,4.0\n",
        "Mean value,3,4\n",
        "Std. Dev.,2,2.65\nn,3,3\nMedian,3,3\n",
        "Min,1,2\nMax,5,7\n",
        "Total,9,12\nmean,3,4\n",
        "Grand Total,9,12\n",
        "All,3,4\n",
        ",9,12\n",
    ],
)
def test_a_confirmed_summary_is_left_out(summary):
    table, rows = read_text(SAMPLES + summary)
    assert rows == ROWS
    assert any("totals or statistics: line 5" in note for note in table.build_notes())
    assert len(read_text(SAMPLES + summary, has_summary_rows=False)[1]) > 3


def test_subtotals_are_left_out():
    text = SAMPLES + "North total,9,12\nD,2,2\nE,4,1\nSubtotal,6,3\nTotal,15,15\n"
    assert read_text(text)[1] == [*ROWS, [2, 2], [4, 1]]


def test_subtotals_beside_rates_are_an_error():
    with pytest.raises(TableError, match=r"line 8: .*--summary-rows"):
        read_text(SAMPLES + "North total,9,0.4\nD,2,2\nE,4,1\nSouth total,6,0.7\n")


def test_a_summary_is_found_when_its_label_is_excluded_or_among_years():
    assert read_text(SAMPLES + "Total,9,12\n", excluded_columns=["site"])[1] == ROWS
    assert read_text("year,a,b\n1990,1,2\n1991,3,7\n1992,5,3\nMean,3,4\n")[1] == ROWS


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (SAMPLES + "Grand Total,9,0.4\n", 5),
        ("x,a,b,c\nA,1,2,3\nB,2,2,4\nTotal,3,4,0.5\nC,7,1,1\n", 4),
        (SAMPLES + "Median,3,3\n", 5),
        (SAMPLES + "Mean,4.4,6.1\n", 5),
        (SAMPLES + "Total,3.6,4.9\n", 5),
        (SAMPLES + "Average,3.3,4.4\n", 5),
        (SAMPLES.replace("A,", "Average,3,4\nA,"), 2),
        (SAMPLES + "Max,5,7\nD,2,2\n", 5),
        (SAMPLES.replace("A,", "Total,9,12\nA,"), 2),
    ],
)
def test_a_doubtful_summary_is_an_error_whose_remedies_work(text, line):
    with pytest.raises(TableError, match=f"line {line}: .*--summary-rows.*--no-summary-rows"):
        read_text(text)
    row_count = text.count("\n") - 1
    assert len(read_text(text, has_summary_rows=True)[1]) == row_count - 1
    assert len(read_text(text, has_summary_rows=False)[1]) == row_count


@pytest.mark.parametrize("text", [SAMPLES + "World,9,12\n", "a,b\n1,2\n3,7\n5,3\n9,12\n"])
def test_the_sum_of_all_other_rows_is_an_error_under_any_label(text):
    with pytest.raises(TableError, match="line 5: this row is the sum of all the others"):
        read_text(text)


def test_the_mean_of_all_other_rows_is_an_error_without_a_label():
    with pytest.raises(TableError, match="line 5: this row is the mean of all the others"):
        read_text("a,b\n1.25,2.5\n3.5,5.75\n4.1,9.2\n2.95,5.816667\n")


@pytest.mark.parametrize(
    "text",
    [
        "firm,a,b,c\nBP,110,7,30\nTotal,110,10,41\nShell,260,9,55\nEni,80,3,22\n",
        "firm,a,b,c\nBP,50,7,30\nEni,60,1,2\nTotal,110,10,41\nShell,260,9,55\n",
        "firm,a\nEni,1\nBP,2\nTotal,7\n",
        SAMPLES + "SD,4,9\nSE,2,2\nMax,1,1\n",
        "rating,a,b\nGood,1,2\nPoor,3,4\nAverage,2,3\nAverage,5,1\n",
        "remark,a,b\nlate,1,1\n,2,3\n,3,4\n,2,3\nredone,0,9\n",
        "a,b\n1000,0\n-1000,0\n0,5000\n0,-5000\n0,0\n",
        "type,a,b\nALL,2,5\nALL,2,7\nALL,2,6\nAML,1,1\nALL,7,3\n",
        "name,a,b\nA,1,5\nB,2,7\n,3,6\nD,1,1\n",
        "a,b\n0,0\n1,0\n0,1\n1,1\n",
        "a,b\n1,2\n2,3\n3,5\n",
    ],
)
def test_a_sample_that_resembles_a_summary_is_kept(text):
    assert len(read_text(text)[1]) == text.count("\n") - 1
