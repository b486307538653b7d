"""The blocks of a document. They hold plain text, which each renderer escapes."""


class Heading:
    """The title of a section."""

    def __init__(self, text: str) -> None:
        self.text = text


class Paragraph:
    """One or more sentences."""

    def __init__(self, text: str) -> None:
        self.text = text


class TableBlock:
    """A header and rows of formatted cells. The first column labels the rows."""

    def __init__(self, header: list[str], rows: list[list[str]]) -> None:
        self.header = header
        self.rows = rows


class Formula:
    """A displayed formula, as plain text, LaTeX and MathML. It never holds a user's text."""

    def __init__(self, text: str, latex: str, mathml: str) -> None:
        self.text = text
        self.latex = latex
        self.mathml = mathml


class SourceReference:
    """The function `name` that computes a step, at `line` of a `path` like refpca/textbook.py."""

    def __init__(self, name: str, path: str, line: int) -> None:
        self.name = name
        self.path = path
        self.line = line
        self.text = f"Function: {name} in {path}"


class FigureBlock:
    """SVG source, already escaped. Only HTML shows it."""

    def __init__(self, svg: str) -> None:
        self.svg = svg
