"""The document model behind every summary, report and worked solution."""

from ..core.compat import TYPE_CHECKING
from .blocks import FigureBlock, Formula, Heading, Paragraph, SourceReference, TableBlock
from .formatting import format_cell, select_shown_indices
from .renderers import render_html, render_markdown, render_text

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from .renderers import Block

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

    def add_formula(self, text: str, latex: str, mathml: str) -> Document:
        """Add a displayed formula. It must not hold a user's text."""
        self.blocks.append(Formula(text, latex, mathml))
        return self

    def add_source(self, name: str, path: str, line: int) -> Document:
        """Name the function of refpca that computes the current step."""
        self.blocks.append(SourceReference(name, path, line))
        return self

    def add_figure(self, svg: str) -> Document:
        """Add a figure, given its SVG source."""
        self.blocks.append(FigureBlock(svg))
        return self

    def text(self) -> str:
        """Return the document as aligned plain text."""
        return render_text(self.blocks)

    def render_html(self) -> str:
        """Return the document as an HTML fragment."""
        return render_html(self.blocks)

    def markdown(self) -> str:
        """Return the document as Markdown with LaTeX."""
        return render_markdown(self.blocks)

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
