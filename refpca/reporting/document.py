"""The document model behind every summary, report and worked solution."""

from ..core.compat import TYPE_CHECKING
from .blocks import FigureBlock, Heading, Paragraph, TableBlock
from .formatting import format_cell, select_shown_indices

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from .blocks import Block

MAX_TABLE_ROWS = 60


class Document:
    """A list of `blocks`. Each `add_` method appends one, and returns the document.

    >>> print(Document().add_paragraph("Result:").add_table(["", "x"], [["a", 0.5]]).text())
    Result:
    <BLANKLINE>
         x
    a  0.5
    """

    def __init__(self, blocks: Iterable[Block] = ()) -> None:
        self.blocks = list(blocks)

    def add_heading(self, text: str) -> Document:
        """Start a section."""
        self.blocks.append(Heading(format_cell(text)))
        return self

    def add_paragraph(self, text: str) -> Document:
        """Add sentences."""
        self.blocks.append(Paragraph(format_cell(text)))
        return self

    def add_table(
        self,
        header: Sequence[object],
        rows: Sequence[Sequence[object]],
        max_rows: int = MAX_TABLE_ROWS,
    ) -> Document:
        """Add a table whose first column labels its rows. A longer one is abridged."""
        shown_rows = [
            ["..."] * len(header) if index is None else list(map(format_cell, rows[index]))
            for index in select_shown_indices(len(rows), max_rows)
        ]
        self.blocks.append(TableBlock(list(map(format_cell, header)), shown_rows))
        return self

    def add_figure(self, svg: str) -> Document:
        """Add a figure, given its SVG source."""
        self.blocks.append(FigureBlock(svg))
        return self

    def text(self) -> str:
        """Return the document as aligned plain text."""
        lines: list[str] = []
        previous_type = None
        for block in self._select_text_blocks():
            if lines and not (block.is_compact and type(block) is previous_type):
                lines.append("")
            lines.append(block.render_text())
            previous_type = type(block)
        return "\n".join(lines)

    def render_html(self) -> str:
        """Return the document as an HTML fragment."""
        return "\n".join([block.render_html() for block in self.blocks])

    def markdown(self) -> str:
        """Return the document as Markdown with LaTeX."""
        return "\n\n".join([block.render_markdown() for block in self._select_text_blocks()])

    def _select_text_blocks(self) -> list[Block]:
        return [block for block in self.blocks if not isinstance(block, FigureBlock)]

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        # These classes keep a notebook's MathJax from typesetting a user's text between two $.
        return f'<div class="tex2jax_ignore mathjax_ignore">{self.render_html()}</div>'


class Summarized:
    """A result that shows its `summary` in a terminal and in Jupyter."""

    def summary(self) -> Document:
        """Return the result as a document."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.summary().text()

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()
