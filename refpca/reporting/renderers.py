"""Rendering of blocks as plain text, HTML and Markdown."""

from ..core.compat import TYPE_CHECKING
from .blocks import FigureBlock, Formula, Heading, Paragraph, SourceReference, TableBlock
from .formatting import align_columns

if TYPE_CHECKING:
    Block = Heading | Paragraph | TableBlock | Formula | SourceReference | FigureBlock

# Styles are inline, because a notebook shows the fragment without our style sheet.
FORMULA_STYLE = "overflow: auto hidden; margin: .6em; padding: .3em"
MATH_STYLE = "width: max-content; font-family: math, 'DejaVu Math TeX Gyre'"


def render_text(blocks: list[Block]) -> str:
    """Return aligned plain text. Consecutive paragraphs, or references, take consecutive lines."""
    lines: list[str] = []
    previous_type = None
    for block in blocks:
        if isinstance(block, FigureBlock):
            continue
        is_continuation = type(block) is previous_type and previous_type in (
            Paragraph,
            SourceReference,
        )
        if lines and not is_continuation:
            lines.append("")
        if isinstance(block, TableBlock):
            lines += align_columns([block.header] + block.rows)
        else:
            lines.append(block.text)
        if isinstance(block, Heading):
            lines.append("-" * len(block.text))
        previous_type = type(block)
    return "\n".join(lines)


def escape_html(text: str) -> str:
    """Return text that stays text inside an HTML element."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def render_html(blocks: list[Block]) -> str:
    """Return an HTML fragment."""
    parts = []
    for block in blocks:
        if isinstance(block, TableBlock):
            rows = [_render_html_row(block.header, "th")]
            rows += [_render_html_row(row, "td") for row in block.rows]
            parts.append("<div><table>" + "\n".join(rows) + "</table></div>")
        elif isinstance(block, FigureBlock):
            parts.append(f"<figure>{block.svg}</figure>")
        elif isinstance(block, Heading):
            parts.append(_render_html_element("h2", block.text))
        elif isinstance(block, Formula):
            formula = f'<math display="block" style="{MATH_STYLE}">{block.mathml}</math>'
            parts.append(f'<div style="{FORMULA_STYLE}">{formula}</div>')
        elif isinstance(block, SourceReference):
            location = f'data-file="{block.path}" data-line="{block.line}"'
            name = f'<code data-function="{block.name}" {location}>{block.name}</code>'
            parts.append(f"<p><small>Function: {name} in {block.path}</small></p>")
        else:
            parts.append(_render_html_element("p", block.text))
    return "\n".join(parts)


def _render_html_element(tag: str, text: str) -> str:
    return f"<{tag}>{escape_html(text)}</{tag}>"


def _render_html_row(cells: list[str], tag: str) -> str:
    return "<tr>" + "".join([_render_html_element(tag, cell) for cell in cells]) + "</tr>"


def render_markdown(blocks: list[Block]) -> str:
    """Return Markdown, with formulas in LaTeX."""
    parts = []
    for block in blocks:
        if isinstance(block, TableBlock):
            alignments = [":--"] + ["--:"] * (len(block.header) - 1)
            rows = [block.header, alignments] + block.rows
            lines = ["| " + " | ".join(map(_escape_markdown, row)) + " |" for row in rows]
            parts.append("\n".join(lines))
        elif isinstance(block, Formula):
            parts.append(f"$$\n{block.latex}\n$$")
        elif isinstance(block, SourceReference):
            parts.append(f"Function: `{block.name}` in `{block.path}`")
        elif isinstance(block, Heading):
            parts.append("## " + _escape_markdown(block.text))
        elif isinstance(block, Paragraph):
            parts.append(_escape_markdown(block.text))
    return "\n\n".join(parts)


def _escape_markdown(text: str) -> str:
    return "".join(["\\" + c if c in "\\`*_[]|$#~" else c for c in escape_html(text)])
