import sys
from io import BytesIO
from zipfile import ZipFile

import pytest
from pytest import approx

from refpca.io.tables import TableError, TableOptions, TableReader
from tests.io.tables.reading import read_text

numpy = pytest.importorskip("numpy")

ROWS = [[1, 20], [2, 35], [4, 30], [7, 60]]
# Of the covariance matrix [[7, 245/6], [245/6, 3475/12]], by the quadratic formula.
VARIANCES = [
    (7 + 3475 / 12) / 2 + sign * ((3475 / 12 - 7) ** 2 / 4 + (245 / 6) ** 2) ** 0.5
    for sign in (1, -1)
]
DENSE_MATRIX = "%%MatrixMarket matrix array real general\n4 2\n1\n2\n4\n7\n2E1\n35\n30\n60\n"
SPARSE_HEADER = "%%MatrixMarket matrix coordinate real symmetric\n"


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "f2", "i1", "u8", "g"])
@pytest.mark.parametrize("order", "CF")
def test_npy_gives_its_values(refpca_command, dtype, order):
    numpy.save("a.npy", numpy.array(ROWS, dtype, order=order))
    assert refpca_command("fit", "a.npy", "--json").json["explained_variance"] == approx(VARIANCES)


def test_no_digit_of_an_array_is_lost(refpca_command):
    numpy.save("a.npy", numpy.array([2**60, 2**60 + 1, 2**60 + 5]))
    assert refpca_command("fit", "a.npy", "--json").json["explained_variance"] == [7]
    numpy.save("a.npy", numpy.full(2, 0.1, "f4"))
    assert refpca_command("fit", "a.npy", "--json").json["mean"] == [13421773 / 2**27]


def test_fields_are_named_columns(refpca_command):
    rows = [(name, *row) for name, row in zip("pqrs", ROWS)]
    numpy.save("a.npy", numpy.array(rows, [("site", "U1"), ("x", "i4"), ("y", "f8")]))
    result = refpca_command("fit", "a.npy", "--json").json
    assert (result["labels"], result["columns"]) == (["site"], ["x", "y"])
    assert result["explained_variance"] == approx(VARIANCES)


def test_nan_and_a_declared_single_precision_value_are_missing(refpca_command):
    numpy.save("a.npy", numpy.array([*ROWS, [1, numpy.nan], [-99.99, 30]], "f4"))
    assert "row 6, column 1" in refpca_command("fit", "a.npy", status=2).err
    result = refpca_command("fit", "a.npy", "--missing=-99.99", "--json").json
    assert result["explained_variance"] == approx(VARIANCES)


def test_npz_needs_a_name_only_if_it_has_several_arrays(refpca_command):
    numpy.savez_compressed("one.npz", ROWS)
    numpy.savez("two.npz", y=[0, 1], x=ROWS)
    assert "y, x: choose one with --array" in refpca_command("fit", "two.npz", status=2).err
    for arguments in ["one.npz"], ["two.npz", "--array", "x"]:
        result = refpca_command("fit", *arguments, "--json").json
        assert result["explained_variance"] == approx(VARIANCES)


@pytest.mark.parametrize("command", ["explain", "factors", "eof --shape 1x2", "transform m"])
def test_other_commands_read_arrays(refpca_command, command):
    numpy.save("a.npy", ROWS)
    refpca_command("fit", "a.npy", "--save", "m")
    run = refpca_command(*command.split(), "a.npy")
    assert "from a.npy (NumPy array" in run.out + run.err


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (numpy.array([[1, None]]), "cannot read this NumPy file"),
        (numpy.ones((2, 2), complex), "complex128"),
        (numpy.ones((2, 2, 2)), "shape (2, 2, 2)"),
        (numpy.ones((0, 2)), "empty"),
        (numpy.array([[1, 2], [3, numpy.inf]]), "row 2, column 2"),
    ],
)
@pytest.mark.parametrize("name", ["a.npy", "a.npz"])
def test_an_unsuitable_array_is_refused(refpca_command, array, message, name):
    (numpy.save if name == "a.npy" else numpy.savez)(name, array)
    assert message in refpca_command("fit", name, status=2).err


def test_a_missing_library_names_the_extra(refpca_command, monkeypatch):
    numpy.save("a.npy", ROWS)
    monkeypatch.setitem(sys.modules, "numpy", None)
    assert "extra 'arrays'" in refpca_command("fit", "a.npy", status=2).err


def test_matrix_market_is_read_dense_or_sparse(refpca_command):
    pytest.importorskip("scipy")
    files = {"d.mtx": DENSE_MATRIX, "s.mtx": SPARSE_HEADER + "3 3 4\n1 1 2\n2 1 1\n2 2 2\n3 3 5\n"}
    result = refpca_command("fit", "d.mtx", "--json", files=files).json
    assert result["explained_variance"] == approx(VARIANCES)
    result = refpca_command("fit", "s.mtx", "--covariance", "--json").json
    assert result["explained_variance"] == approx([5, 3, 1])


def test_a_huge_sparse_matrix_is_refused_before_it_is_made_dense(refpca_command):
    pytest.importorskip("scipy")
    files = {"s.mtx": SPARSE_HEADER + "900000 900000 1\n1 1 2\n"}
    assert "the limit is" in refpca_command("fit", "s.mtx", files=files, status=2).err


@pytest.mark.parametrize("time_type", ["M8[ns]", "M8[s]", "M8[Y]", "m8[ns]"])
def test_a_time_field_is_a_label(tmp_path, time_type):
    array = numpy.array([(3, 1.5), (50, 2.5), (7, 4)], [("t", time_type), ("a", float)])
    numpy.save(tmp_path / "t.npy", array)
    with open(tmp_path / "t.npy", "rb") as file:
        table = TableReader(file, "t.npy", TableOptions())
        assert (table.label_names, table.read_samples().rows) == (["t"], [[1.5], [2.5], [4]])


pytest.importorskip("python_calamine")

SHEET_ROWS = [["site", "a", "b"], ["", "m", "kg"], ["p", 1.234, 2], ["q", 0.1 + 0.2, -5e-30]]
SHEET_VALUES = [[1.234, 2], [0.1 + 0.2, -5e-30]]
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def build_archive(members):
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def format_xlsx_cell(value):
    if not isinstance(value, str):
        return f"<c><v>{value}</v></c>"
    if value.startswith("#"):
        return f'<c t="e"><v>{value}</v></c>'
    return f'<c t="inlineStr"><is><t>{value}</t></is></c>'


def build_xlsx(**sheets):
    members, entries, links = {}, "", ""
    for number, (name, rows) in enumerate(sheets.items(), 1):
        entries += f'<sheet name="{name}" sheetId="{number}" r:id="{name}"/>'
        target = f"worksheets/{name}.xml"
        links += f'<Relationship Id="{name}" Type="{RELATIONSHIPS}/worksheet" Target="{target}"/>'
        data = "".join(f"<row>{''.join(map(format_xlsx_cell, row))}</row>" for row in rows)
        members[f"xl/{target}"] = f"<worksheet><sheetData>{data}</sheetData></worksheet>"
    root = f'<Relationship Id="w" Type="{RELATIONSHIPS}/officeDocument" Target="xl/workbook.xml"/>'
    members["_rels/.rels"] = f"<Relationships>{root}</Relationships>"
    members["xl/_rels/workbook.xml.rels"] = f"<Relationships>{links}</Relationships>"
    members["xl/workbook.xml"] = (
        f'<workbook xmlns:r="{RELATIONSHIPS}"><sheets>{entries}</sheets></workbook>'
    )
    return build_archive(members)


def format_ods_cell(value):
    kind, key = ("string", "string-value") if isinstance(value, str) else ("float", "value")
    return (
        f'<table:table-cell office:value-type="{kind}" office:{key}="{value}"></table:table-cell>'
    )


def build_ods(**sheets):
    content = ""
    for name, rows in sheets.items():
        content += f'<table:table table:name="{name}">'
        for row in rows:
            content += f"<table:table-row>{''.join(map(format_ods_cell, row))}</table:table-row>"
        content += "</table:table>"
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest></manifest:manifest>",
        "content.xml": f"<office:document-content>{content}</office:document-content>",
    }
    return build_archive(members)


@pytest.mark.parametrize("build_workbook", [build_xlsx, build_ods])
def test_the_first_or_the_named_sheet_is_read(build_workbook):
    content = build_workbook(Data=SHEET_ROWS, Other=[["x", 1, 2], ["y", 3, 7]])
    table, rows = read_text(content)
    assert (table.names, rows) == (["a", "b"], SHEET_VALUES)
    assert "sheet 'Data' of 2" in table.build_notes()[0]
    assert read_text(content, sheet_name="Other", is_transposed=True)[1] == [[1, 3], [2, 7]]
    with pytest.raises(TableError, match="no sheet 'x', only Data, Other"):
        read_text(content, sheet_name="x")


def test_an_error_cell_is_not_silently_missing():
    content = build_xlsx(Data=[*SHEET_ROWS, ["r", "#DIV/0!", 1]])
    with pytest.raises(TableError, match=r"row 5, column 2 \(a\): '#DIV/0!'"):
        read_text(content)
    assert read_text(content, missing_values=["#DIV/0!"])[1] == SHEET_VALUES


def test_the_decimal_mark_applies_to_text_cells_only():
    content = build_xlsx(Data=[*SHEET_ROWS, ["r", "1,500", 1]])
    with pytest.raises(TableError, match=r"row 5: '1,500' .* ambiguous"):
        read_text(content)
    assert read_text(content, decimal_mark=",")[1] == [*SHEET_VALUES, [1.5, 1]]


@pytest.mark.parametrize(
    "content", [build_xlsx(Data=SHEET_ROWS)[:-40], b"\xd0\xcf\x11\xe0 truncated"]
)
def test_a_damaged_spreadsheet_is_an_error(content):
    with pytest.raises(TableError, match="cannot read this spreadsheet file"):
        read_text(content)


def test_a_text_file_has_no_sheet():
    with pytest.raises(TableError, match="--sheet does not apply"):
        read_text("a,b\n1,2\n", sheet_name="Data")
