import gzip
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refpca.io.tables import TableError
from tests.io.tables.reading import read_text

ROWS = [[1500.0, -2.5, 3.25], [12345.5, 4.0, -6.75], [7.0, 8.5, 1234567.125], [0.5, 11.0, 2.0]]
CLEAN = "a,b,c\n1500,-2.5,3.25\n12345.5,4,-6.75\n7,8.5,1234567.125\n0.5,11,2\n"
LINES = CLEAN.splitlines()
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def map_lines(function, lines=LINES):
    return "".join(function(line) + "\n" for line in lines)


def map_cells(function, delimiter=","):
    return map_lines(lambda line: delimiter.join(map(function, line.split(","))))


def add_first_column(cells, delimiter=","):
    return "".join(
        f"{x}{delimiter}{line.replace(',', delimiter)}\n" for x, line in zip(cells, LINES)
    )


EQUIVALENT_FILES = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "one space": CLEAN.replace(",", " "),
    "aligned right": map_cells(lambda x: x.rjust(13), ""),
    "aligned left": map_cells(lambda x: x.ljust(11), " "),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "decimal commas and spaces": EUROPEAN.replace(";", "  "),
    "quoted decimal commas": map_cells(lambda x: '"' + x.replace(".", ",") + '"'),
    "quoted": map_cells(lambda x: f'"{x}"'),
    "quoted and padded": map_cells(lambda x: f' "{x}" '),
    "thousands": CLEAN.replace("1500", '"1,500"').replace("1234567.125", '"1,234,567.125"'),
    "thousands and tabs": CLEAN.replace(",", "\t").replace("1500", "1,500"),
    "European thousands": EUROPEAN.replace("1500", "1.500").replace("1234567", "1.234.567"),
    "spaced thousands": EUROPEAN.replace("1500", "1 500").replace("1234567", "1\xa0234\xa0567"),
    "Swiss thousands": CLEAN.replace("1234567", "1'234'567"),
    "Unicode minus": CLEAN.replace("-", "−"),
    "exponent": CLEAN.replace("1500", "1.5E+03"),
    "Fortran": CLEAN.replace("1500", "1.5D+03"),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "blank rows": "\n \n" + CLEAN.replace("\n", "\n\n,,\n"),
    "trailing separators": map_lines(lambda line: line + ",,"),
    "trailing separators below the header": "a,b,c\n" + map_lines(lambda x: x + ",", LINES[1:]),
    "padded": map_cells(lambda x: f"  {x} "),
    "comments": "# made on 1,2,3\n" + CLEAN.replace("\n7", "\n  # a remark; 1\n7") + "#end",
    "title": "Survey of 2024\n\n" + CLEAN,
    "padded title": "Survey of 2024,,\n,,\n" + CLEAN,
    "title with a comma": "Table 1: sales, by region\n" + CLEAN,
    "two titles": "Sales\nSource: the office\n" + EUROPEAN,
    "title over spaces": "The results of the third survey\n" + CLEAN.replace(",", "  "),
    "Excel's hint": "sep=;\n" + EUROPEAN,
    "dates": add_first_column(["day", "2024-01-02", "2024-01-03", "2024-01-04", "2024-01-05"]),
    "dotted dates": add_first_column(
        ["day", "02.01.2024", "3.1.2024", "4.1.2024", "5.1.2024"], ";"
    ),
    "times": add_first_column(["at", "1/2/2024 10:00", "1/2/2024 11:00", "1/3/2024 9:00", "12:00"]),
    "names": add_first_column(["who", '"Lee, A"', '"two\nlines"', "O'Neil", '"say ""hi"""']),
    "names with spaces": add_first_column(
        ["state", "New York", "Ohio", "Rhode Island", "Utah"], "   "
    ),
    "pandas index": add_first_column(["", 0, 1, 2, 3]),
    "pandas index, saved twice": add_first_column(["Unnamed: 0", 0, 1, 2, 3]),
    "pandas index, saved again": add_first_column([",Unnamed: 0", "0,0", "1,1", "2,2", "3,3"]),
    "pandas index of two levels": add_first_column([",", "p,1", "p,2", "q,1", "q,2"]),
    "a commented-out row": CLEAN + "#1,2,3\n",
    "a commented-out labeled row": add_first_column(["x", *"pqrs"]) + "# t,1,2,3\n",
    "R's write.csv": add_first_column(['""', '"1"', '"2"', '"5"', '"9"']),
    "R's write.table": add_first_column(["", '"1"', '"2"', '"3"', '"4"'], " "),
    "printed frame": add_first_column([" ", 0, 1, 2, 3], "   "),
    "totals": add_first_column(["x", *"pqrs"]) + "Total,13853,21,1234565.625\n",
    "German totals": add_first_column(["x", *"pqrs"]) + "Summe:,13853,21,1234565.625\n",
    "pandas margins": add_first_column(["x", *"pqrs"]) + "All,13853,21,1234565.625\n",
}


@pytest.mark.parametrize("text", EQUIVALENT_FILES.values(), ids=EQUIVALENT_FILES)
def test_each_notation_gives_the_rows_of_the_clean_file(text):
    table, rows = read_text(text)
    assert (table.names, rows) == (["a", "b", "c"], ROWS)


@pytest.mark.parametrize("title", ["", "Results\n", "# a comment of five words\n"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", " "])
def test_unnamed_columns_are_numbered(title, delimiter):
    table, rows = read_text(title + map_lines(lambda x: x.replace(",", delimiter), LINES[1:]))
    assert (table.names, rows) == (["V1", "V2", "V3"], ROWS)


def test_pandas_default_names_are_a_header():
    assert read_text(add_first_column(["", 0, 1, 2, 3]).replace("a,b,c", "0,1,2"))[1] == ROWS


@pytest.mark.parametrize(
    "spelling", ["", "NA", "n/a", "NaN", "nan", "NULL", "#N/A", "#n/a", " na "]
)
@pytest.mark.parametrize("line", ["{},1,2", "1,{},2", "1,2,{}"])
def test_an_incomplete_row_is_left_out_and_counted(spelling, line):
    table, rows = read_text(CLEAN + line.format(spelling) + "\n")
    assert rows == ROWS
    assert "Left out 1 row with a missing cell: sample 5." in table.build_notes()


@pytest.mark.parametrize("has_header", [None, True])
@pytest.mark.parametrize("delimiter", [",", " ", "\t"])
def test_a_comment_above_the_first_row_is_the_header(delimiter, has_header):
    table, rows = read_text("# " + CLEAN.replace(",", delimiter), has_header=has_header)
    assert (table.names, rows) == (["a", "b", "c"], ROWS)
    assert len(table.build_notes()) == 1


@pytest.mark.parametrize(
    ("cell", "declared"),
    [("***", "***"), (".", "."), ("<5", "<5"), ("-99.990", "-99.99"), ("-9.999e3", "-9999")],
)
def test_a_declared_missing_value_leaves_its_row_out(cell, declared):
    table, rows = read_text(CLEAN + f"1,{cell},2\n", missing_values=["?", declared])
    assert (rows, table.incomplete_count) == (ROWS, 1)


def test_a_line_past_a_limit_is_refused(monkeypatch):
    monkeypatch.setattr("refpca.io.tables.text.MAX_COLUMNS", 10)
    monkeypatch.setattr("refpca.io.tables.text.MAX_LINE_LENGTH", 100)
    assert len(read_text("7," * 9 + "7\n")[1][0]) == 10
    for cell in "7,", "7 ":
        with pytest.raises(TableError, match=r"line 1: .* 10 columns"):
            read_text(cell * 10 + "7\n")
    with pytest.raises(TableError, match=r"line 1: .* 100 characters"):
        read_text("7" * 100)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("8.5", "oops"), r"line 4, column 2 \(b\): 'oops'"),
        (CLEAN.replace("8.5", "inf"), r"line 4, column 2"),
        (CLEAN.replace("8.5", "1e999"), r"line 4, column 2.*too large"),
        (CLEAN.replace("8.5", "1_000"), r"line 4, column 2"),
        (CLEAN.replace("\n7,", "\n#DIV/0!,"), r"line 4, column 1.*DIV"),
        (CLEAN + "1,2\n", "line 6: the row has 2 cells, not 3"),
        (CLEAN + "1,2,3,4\n", "line 6: the row has 4 cells, not 3"),
        (CLEAN + '1,"2,3\n', "line 6: a quoted cell"),
        ("a;b\n1,234;2\n5,678;3\n", "ambiguous.*--decimal"),
        ("a;b\n1.234;2\n5.678;3\n", "ambiguous.*--decimal"),
        ('a,b\n"1,234",2\n5,3\n', "ambiguous.*--decimal"),
        ("a;b\n1.5;2\n2,5;3\n", "line 3, column 1.*--decimal"),
        ("2019,2020,2021\n1.5,2,3\n4,5.5,6\n", "years.*--header"),
        ("country,2019,2020\nFrance,1.5,2\nPeru,4,5.5\n", "years.*--header"),
        ("400,410,420,430\n0.1,0.2,0.3,0.2\n0.2,0.1,0.3,0.4\n", "wavelengths.*--header"),
        ("0,1,2\n0.5,0.1,0.3\n0.2,0.7,0.4\n", "column numbers.*--header"),
        ("0,1\n0.5,0.1\n0.2,0.7\n", "column numbers.*--header"),
        ("sample,1,3,7\nA,0.2,0.5,0.9\nB,0.3,0.4,1.1\n", "times.*--header"),
        ("id,a,b\n#1,1,2\n#2,3,5\n", "no row of data.*--no-comments"),
        ("tag,a,b\nx,1,2\n#y,3,5\nz,4,4\n", "line 3: this may be a comment.*--no-comments"),
        (gzip.compress(CLEAN.encode(), mtime=0), "compressed"),
        ("a,b\n$1.50,2\n$3.00,5\n", r"column 1 \(a\).*units.*--labels"),
        ("a,b\n2,1.5 kg\n3,2.5 kg\n", r"column 2 \(b\).*units"),
        ("a\tb\n1.500\t2.000\n9.500\t4.700\n", "ambiguous.*--decimal"),
        ("a b\n1.500 20\n950 47\n", "ambiguous.*--decimal"),
        ("a,b\n1,2\n3,4\n5,***\n", r"line 4, column 2.*--missing='\*\*\*'"),
        ("a,b\n1,.\n3,.\n4,.\n5,6\n", r"line 2, column 2.*--missing='\.'"),
        ("a,Pb\n1,<5\n3,<5\n4,<2\n5,210\n", r"line 2, column 2 \(Pb\): '<5' is a bound"),
        ("a,Pb\n1,ND\n3,ND\n4,ND\n5,2.5\n", r"line 2, column 2 \(Pb\): 'ND'"),
        (b"CDF\x01\0\0", "NetCDF"),
        (b"\x89HDF\r\n", "NetCDF"),
        (b"PAR1\x15\0", "Parquet"),
        ("a,b\n", "no row of data"),
        ("", "empty"),
        ("a,b\nx,y\nz,w\n", "no column of numbers"),
        ("a,b\n1,\n,2\n", "every row has a missing cell"),
        ("é,b\n1,2\n".encode("cp1252"), "--encoding"),
        (CLEAN.encode("utf-16"), "--encoding"),
        (CLEAN.encode("utf-16-le"), "--encoding"),
        (b"$FL2@(#) IBM SPSS\0\xff", "an SPSS file.*export it as CSV"),
        (b"<stata_dta><header>\0", "a Stata file.*export it as CSV"),
    ],
)
def test_an_invalid_or_ambiguous_file_raises_with_its_cause(text, message):
    with pytest.raises(TableError, match="t.csv: .*" + message):
        read_text(text)


def test_options_resolve_each_ambiguity():
    text = "a;b\n1,234;2\n"
    assert read_text(text, decimal_mark=",")[1] == [[1.234, 2]]
    assert read_text(text, decimal_mark=".")[1] == [[1234, 2]]
    years = "2019,2020\n1.5,2\n"
    assert read_text(years, has_header=True)[0].names == ["2019", "2020"]
    assert read_text(years, has_header=False)[1] == [[2019, 2020], [1.5, 2]]
    assert read_text(CLEAN.encode("utf-16"), encoding="utf-16")[1] == ROWS
    tagged = "tag;a;b\nx;1;2\n#y;3;5\n"
    assert read_text(tagged, has_comments=True)[1] == [[1, 2]]
    assert read_text(tagged, has_comments=False)[1] == [[1, 2], [3, 5]]


def test_a_column_name_may_start_with_a_number_sign():
    assert read_text("# of rooms,area\n1,20\n3,75\n")[0].names == ["# of rooms", "area"]


@pytest.mark.parametrize("seed", range(200))
def test_random_tables_read_back(seed):
    generator = Random(seed)
    delimiter, mark = generator.choice([",.", ";.", ";,", "\t.", "\t,", " ."])
    width, decimal_count = generator.randint(2, 6), generator.choice([0, 1, 2, 4])
    rows = [
        [round(generator.uniform(-50, 50), decimal_count) for _ in range(width)]
        for _ in range(generator.randint(3, 9))
    ]
    lines = [[f"{x:.{decimal_count}f}".replace(".", mark) for x in row] for row in rows]
    lines = [[f"x{j}" for j in range(width)]] * generator.randint(0, 1) + lines
    if generator.random() < 0.5:
        lines = [[f"r{i}", *line] for i, line in enumerate(lines)]
    assert read_text("\n".join(map(delimiter.join, lines)))[1] == rows


FRAGMENTS = ["1", "2.5", "3,000", "-", "e", "D", "9" * 400, "a", "NA", "#", '"', " ", "  ", "\t"]
FRAGMENTS += [",", ";", "\n", "\n", "\r", "2020", "\ufeff", "\0", "−", "٣", "²", "$", "Total"]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join) | st.binary(max_size=60))
def test_any_bytes_give_rows_or_a_named_error(text):
    try:
        table, rows = read_text(text)
    except TableError as error:
        assert str(error).startswith("t.csv: ")
    else:
        assert {len(row) for row in rows} == {len(table.names)}
        assert all(abs(x) < float("inf") for row in rows for x in row)
        assert table.build_notes()
