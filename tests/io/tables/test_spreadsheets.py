from io import BytesIO
from zipfile import ZipFile

import pytest

from refpca.io.tables import TableError
from tests.io.tables.reading import read_text

pytest.importorskip("python_calamine")

ROWS = [["site", "a", "b"], ["", "m", "kg"], ["p", 1.234, 2], ["q", 0.1 + 0.2, -5e-30]]
EXPECTED = [[1.234, 2], [0.1 + 0.2, -5e-30]]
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
    content = build_workbook(Data=ROWS, Other=[["x", 1, 2], ["y", 3, 7]])
    table, rows = read_text(content)
    assert (table.names, rows) == (["a", "b"], EXPECTED)
    assert "sheet 'Data' of 2" in table.build_notes()[0]
    assert read_text(content, sheet_name="Other", is_transposed=True)[1] == [[1, 3], [2, 7]]
    with pytest.raises(TableError, match="no sheet 'x', only Data, Other"):
        read_text(content, sheet_name="x")


def test_an_error_cell_is_not_silently_missing():
    content = build_xlsx(Data=[*ROWS, ["r", "#DIV/0!", 1]])
    with pytest.raises(TableError, match=r"row 5, column 2 \(a\): '#DIV/0!'"):
        read_text(content)
    assert read_text(content, missing_values=["#DIV/0!"])[1] == EXPECTED


def test_the_decimal_mark_applies_to_text_cells_only():
    content = build_xlsx(Data=[*ROWS, ["r", "1,500", 1]])
    with pytest.raises(TableError, match=r"row 5: '1,500' .* ambiguous"):
        read_text(content)
    assert read_text(content, decimal_mark=",")[1] == [*EXPECTED, [1.5, 1]]


@pytest.mark.parametrize("content", [build_xlsx(Data=ROWS)[:-40], b"\xd0\xcf\x11\xe0 truncated"])
def test_a_damaged_spreadsheet_is_an_error(content):
    with pytest.raises(TableError, match="cannot read this spreadsheet file"):
        read_text(content)


def test_a_text_file_has_no_sheet():
    with pytest.raises(TableError, match="--sheet does not apply"):
        read_text("a,b\n1,2\n", sheet_name="Data")
