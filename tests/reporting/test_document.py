from refpca.reporting.document import Document
from refpca.teaching.worksheet import Worksheet

HOSTILE_TEXT = "<b>|*x*\x1b[2J&"


def build_document():
    document = Worksheet().start_step("Title").add_paragraph(HOSTILE_TEXT)
    document.add_table(["name", "value"], [[HOSTILE_TEXT, 1 / 3]])
    document.add_formula("x^2")
    return document.add_figure("<svg/>")


def test_text_has_no_control_characters_and_no_figure():
    lines = build_document().text().splitlines()
    assert lines[:4] == ["Title", "-----", "", "<b>|*x* [2J&"]
    assert lines[-3:] == ["<b>|*x* [2J&  0.3333333", "", "    x^2"]


def test_html_escapes_text_and_embeds_the_figure():
    html = build_document().render_html()
    assert html.count("&lt;b&gt;|*x* [2J&amp;") == 2 and "<figure><svg/></figure>" in html


def test_markdown_escapes_text_and_uses_latex():
    markdown = build_document().markdown()
    assert r"| &lt;b&gt;\|\*x\* \[2J&amp; | 0.3333333 |" in markdown and "$$\nx^{2}\n$$" in markdown


def test_a_long_table_keeps_its_first_and_last_rows():
    text = Document().add_table(["n"], [[n] for n in range(100)], max_rows=4).text()
    assert text.split() == ["n", "0", "1", "...", "99"]


def test_notebook_gets_text_and_html_with_mathml():
    document = build_document()
    assert repr(document) == document.text()
    assert "<msup><mi>x</mi><mtext>2</mtext></msup></mrow></math>" in document._repr_html_()
    assert "mathjax_ignore" in document._repr_html_()
