from random import Random

import pytest

from refpca.io.tables import TableError
from tests.io.tables.reading import open_text, read_text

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


def build_table(cells):
    return "a,b\n" + "".join(f"{i % 7}.5,{cell}\n" for i, cell in enumerate(cells.split()))


@pytest.mark.parametrize(
    ("cells", "value"),
    [
        ("25.6 26.9 25 27.2 -99.99", "-99.99"),
        ("0 1500 9000 3 -999", "-999"),
        ("-30 12 25 0 -9999.0", "-9999"),
        ("1 6 3 2 99", "99"),
        ("290 280 285 300 1e20", "1e+20"),
        ("290 280 285 300 9.96921e36", "9.96921e+36"),
        ("290 280 285 300 -99.98999786376953", "-99.98999786376953"),
    ],
)
def test_a_fill_value_is_an_error_whose_remedies_work(cells, value):
    with pytest.raises(TableError) as caught:
        read_text(build_table(cells))
    assert caught.value.location == "line 6, column 2 (b)"
    assert f"--missing={value}," in caught.value.remedy
    assert len(read_text(build_table(cells), missing_values=[value])[1]) == 4
    assert len(read_text(build_table(cells), keep_fill_values=True)[1]) == 5


def test_a_fill_value_is_found_after_many_rows_and_beside_a_declared_one():
    text = build_table("2 3 " * 1500 + "-999 4 -9999 5")
    with pytest.raises(TableError, match=r"line 3002, .*--missing=-999,"):
        read_text(text, missing_values=["-9999"])


@pytest.mark.parametrize("answers", ["1 5 3 2 4 ", "18 45 80 33 61 ", "-2 0 1 2 -1 "])
def test_survey_codes_are_errors(answers):
    text = build_table(answers * 2 + "-9 -8")
    with pytest.raises(TableError, match=r"line 13, .*--missing=-8,"):
        read_text(text, missing_values=["-9"])
    with pytest.raises(TableError, match=r"line 12, .*--missing=-9,"):
        read_text(text, missing_values=["-8"])
    assert len(read_text(text, missing_values=["-8", "-9"])[1]) == 10


def test_a_survey_code_among_similar_values_is_kept():
    assert len(read_text(build_table("-9 -4 0 3 12 20 25 18 9 2 -8 -1"))[1]) == 12


def test_a_column_of_fill_values_is_an_error():
    with pytest.raises(TableError, match=r"line 2, .*--missing=1e"):
        read_text(build_table("1e20 1e20 1e20"))


@pytest.mark.parametrize(
    "cells",
    [
        "120 450 999 30 700",
        "99.1 99.2 99.15 99.1 99.99",
        "-500 200 -99 40 10",
        "-1100 -1050 -1080 -999 -1090",
        "1e30 -1e30 0 0 1",
        "99 99 99 99 99",
        "1 2 3 1 -9",
    ],
)
def test_a_plausible_measurement_is_kept(cells):
    assert len(read_text(build_table(cells))[1]) == 5


@pytest.mark.parametrize("seed", range(20))
def test_skewed_counts_raise_no_false_alarm(seed):
    generator = Random(seed)
    counts = [round(generator.lognormvariate(3, 1.5)) for _ in range(600)]
    assert len(read_text(build_table(" ".join(map(str, counts))))[1]) == 600


@pytest.mark.parametrize("summary", ["Total,9,12,4", "Mean,3,4,1.333"])
def test_a_summary_row_of_a_transposed_file_is_not_a_variable(summary):
    text = f"gene,s1,s2,s3\na,1,2,1\nb,3,7,2\nc,5,3,1\n{summary}\n"
    table, rows = read_text(text, is_transposed=True)
    assert (table.names, rows) == (["a", "b", "c"], [[1, 3, 5], [2, 7, 3], [1, 2, 1]])
    assert "Left out as totals or statistics: row 5." in table.build_notes()
    assert open_text(text, is_transposed=True, excluded_columns=["b"]).names == ["a", "c"]
    assert len(open_text(text, is_transposed=True, has_summary_rows=False).names) == 4
    assert len(open_text(text, is_transposed=True, columns=["2-5"]).names) == 4


def test_an_unconfirmed_total_of_a_transposed_file_is_kept_or_an_error():
    text = "gene,s1,s2,s3\na,1,2,1\nb,3,7,2\n"
    assert open_text(text + "Total N,70,20,90\n", is_transposed=True).names[-1] == "Total N"
    with pytest.raises(TableError, match=r"row 4: .*--no-summary-rows if it is a variable"):
        open_text(text + "Total,4,9,0.5\n", is_transposed=True)
