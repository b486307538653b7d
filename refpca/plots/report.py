"""One self-contained HTML page: it has no script, and fetches nothing."""

from collections.abc import Iterable
from itertools import takewhile

from ..reporting.blocks import Paragraph, TableBlock
from ..reporting.document import Document
from ..reporting.formatting import format_list
from .markup import Markup, render_markup
from .svg import Figure

MAX_OPEN_TABLE_ROWS = 40
STYLE_SHEET = Markup("""
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: white;
       max-width: 1080px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h1 { font-size: 1.5em } h2 { font-size: 1.15em; border-bottom: 1px solid #ddd } p { margin: .3em 0 }
figure { margin: 1.5em 0; break-inside: avoid } svg { max-width: 100%; height: auto }
div { overflow-x: auto; margin: 1.2em 0 } summary { cursor: pointer; margin: .3em 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { padding: .15em .8em; text-align: right } th { border-bottom: 1px solid #555 }
th:first-child, td:first-child { text-align: left } tr:nth-child(even) { background: #f5f5f5 }
""")


class CollapsedTable(TableBlock):
    """A long table, which is hidden until it is clicked."""

    def render_html(self) -> str:
        columns = format_list([name for name in self.header if name])
        table = Markup(super().render_html())
        return render_markup(t"<details><summary>Table: {columns}</summary>{table}</details>")


def render_report(title: str, document: Document, figures: Iterable[Figure]) -> str:
    """Return a page with the document's opening paragraphs, the figures, and then the rest."""
    introduction = list(takewhile(lambda block: isinstance(block, Paragraph), document.blocks))
    page = Document(introduction)
    for figure in figures:
        page.add_figure(str(figure))
    remaining_blocks = document.blocks[len(introduction) :]
    if remaining_blocks:
        page.add_heading("Tables")
    for block in remaining_blocks:
        if isinstance(block, TableBlock) and len(block.rows) > MAX_OPEN_TABLE_ROWS:
            block = CollapsedTable(block.header, block.rows)
        page.blocks.append(block)
    return render_page(title, page)


def render_page(title: str, document: Document) -> str:
    """Return a page with the document's blocks in their own order."""
    return render_markup(t"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{STYLE_SHEET}</style>
<h1>{title}</h1>
{Markup(document.render_html())}
</html>
""")
