"""The blocks of a document. They hold plain text, which they escape for HTML and Markdown."""

from .formatting import align_columns


class Block:
    """A part of a document. Unless a subclass overrides its methods, it is shown as its `text`."""

    is_compact = False  # Whether plain text has no blank line between two blocks of this type.

    def __init__(self, text: str) -> None:
        self.text = text

    def render_text(self) -> str:
        return self.text

    def render_html(self) -> str:
        return _render_element("p", self.text)

    def render_markdown(self) -> str:
        return _escape_markdown(self.text)


class Paragraph(Block):
    """One or more sentences."""

    is_compact = True


class Heading(Block):
    """The title of a section."""

    def render_text(self) -> str:
        return self.text + "\n" + "-" * len(self.text)

    def render_html(self) -> str:
        return _render_element("h2", self.text)

    def render_markdown(self) -> str:
        return "## " + _escape_markdown(self.text)


class TableBlock(Block):
    """A header and rows of formatted cells. The first column labels the rows."""

    def __init__(self, header: list[str], rows: list[list[str]]) -> None:
        self.header = header
        self.rows = rows

    def render_text(self) -> str:
        return "\n".join(align_columns([self.header] + self.rows))

    def render_html(self) -> str:
        rows = [_render_row(self.header, "th")] + [_render_row(row, "td") for row in self.rows]
        return "<div><table>" + "\n".join(rows) + "</table></div>"

    def render_markdown(self) -> str:
        alignments = [":--"] + ["--:"] * (len(self.header) - 1)
        rows = [self.header, alignments] + self.rows
        return "\n".join(["| " + " | ".join(map(_escape_markdown, row)) + " |" for row in rows])


class FigureBlock(Block):
    """A figure, whose `text` is SVG source that is already escaped. Only HTML shows it."""

    def render_html(self) -> str:
        return f"<figure>{self.text}</figure>"


def _render_row(cells: list[str], tag: str) -> str:
    return "<tr>" + "".join([_render_element(tag, cell) for cell in cells]) + "</tr>"


def _render_element(tag: str, text: str) -> str:
    return f"<{tag}>{_escape_html(text)}</{tag}>"


def _escape_html(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _escape_markdown(text: str) -> str:
    return "".join(["\\" + c if c in "\\`*_[]|$#~" else c for c in _escape_html(text)])
