"""Conversion of a formula from plain text, in which it is written once, to LaTeX and MathML."""

import re
from typing import NamedTuple

TERM_PATTERN = re.compile(
    r"""(?: (?P<numerator>\d+) / (?P<denominator>\d+)
          | (?P<number>\d+ (?:\.\d+)?) (?: e (?P<exponent>[+-]\d+) )?
          | (?P<function>det|atan2|atan|cos|sin)
          | (?P<letter>[A-Za-zΑ-ω]) (?P<subscript>\d+|ₖ)?
          | (?P<operator>\.\.\.|\S) )
        (?P<superscript>\^\d+|⁻¹|[ᵀ²'°])?""",
    re.VERBOSE,
)
LATEX_COMMANDS = {
    "λ": r"\lambda", "μ": r"\mu", "σ": r"\sigma", "θ": r"\theta", "Σ": r"\Sigma", "Λ": r"\Lambda",
    "≈": r"\approx", "∑": r"\sum", "‖": r"\|", "…": r"\cdots", "−": "-", "°": r"\circ",
    "′": r"\prime", ";": r",\quad",
}  # fmt: skip
TYPOGRAPHIC_FORMS = {"-": "−", "...": "…", "'": "′", "ᵀ": "T", "²": "2", "⁻¹": "−1"}
# Without these, a browser stretches each delimiter, and spaces it as a binary operator.
DELIMITER_ATTRIBUTES = ' stretchy="false" lspace="0" rspace="0"'
# Borders stand for the brackets, since a browser can stretch those only with a mathematical font.
MATRIX_STYLE = "border-inline: 1px solid; border-radius: .45em; padding: .15em"


class Notation(NamedTuple):
    """An expression in two markup languages."""

    latex: str
    mathml: str


def convert_expression(text: str) -> Notation:
    r"""Return a plain expression in both notations. A semicolon separates two equations.

    >>> print(convert_expression("λ1^2 = 1/3 + 2e-05").latex)
    \lambda_{1}^{2} = \frac{1}{3} + 2 \times 10^{-5}
    >>> convert_expression("Gᵀ").mathml
    '<mrow><msup><mi>G</mi><mtext>T</mtext></msup></mrow>'
    """
    text = text.replace("½", "1/2").replace("¼", "1/4")
    latex_terms, elements = zip(*map(_convert_term, TERM_PATTERN.finditer(text)))
    return Notation(" ".join(latex_terms), f"<mrow>{''.join(elements)}</mrow>")


def convert_matrix(cells: list[list[str]]) -> Notation:
    """Return a matrix of plain expressions in both notations."""
    rows = [list(map(convert_expression, row)) for row in cells]
    latex = r" \\ ".join(" & ".join(cell.latex for cell in row) for row in rows)
    mathml = "</mtr><mtr>".join(
        "".join(f"<mtd>{cell.mathml}</mtd>" for cell in row) for row in rows
    )
    return Notation(
        rf"\begin{{bmatrix}} {latex} \end{{bmatrix}}",
        f'<mtable style="{MATRIX_STYLE}"><mtr>{mathml}</mtr></mtable>',
    )


def _convert_term(term: re.Match[str]) -> Notation:
    latex, mathml = _convert_base(term)
    if subscript := term["subscript"]:
        index = convert_expression(subscript.replace("ₖ", "k"))
        latex, mathml = f"{latex}_{{{index.latex}}}", f"<msub>{mathml}{index.mathml}</msub>"
    if superscript := term["superscript"]:
        script = TYPOGRAPHIC_FORMS.get(superscript, superscript.removeprefix("^"))
        latex += f"^{{{LATEX_COMMANDS.get(script, script).replace('−', '-')}}}"
        element = f"<mtext>{script}</mtext>"
        mathml = mathml + element if script in "°′" else f"<msup>{mathml}{element}</msup>"
    return Notation(latex, mathml)


def _convert_base(term: re.Match[str]) -> Notation:
    if numerator := term["numerator"]:
        denominator = term["denominator"]
        mathml = f"<mfrac><mn>{numerator}</mn><mn>{denominator}</mn></mfrac>"
        return Notation(rf"\frac{{{numerator}}}{{{denominator}}}", mathml)
    if number := term["number"]:
        if not term["exponent"]:
            return Notation(number, f"<mn>{number}</mn>")
        exponent = str(int(term["exponent"]))
        power = f"<msup><mn>10</mn><mn>{exponent.replace('-', '−')}</mn></msup>"
        return Notation(
            rf"{number} \times 10^{{{exponent}}}", f"<mn>{number}</mn><mo>×</mo>{power}"
        )
    if name := term["function"]:
        mathml = f'<mo lspace=".17em" rspace=".17em">{name}</mo>'
        return Notation(rf"\operatorname{{{name}}}", mathml)
    if letter := term["letter"]:
        return Notation(LATEX_COMMANDS.get(letter, letter), f"<mi>{letter}</mi>")
    return _convert_operator(term)


def _convert_operator(term: re.Match[str]) -> Notation:
    operator = TYPOGRAPHIC_FORMS.get(term["operator"], term["operator"])
    latex = LATEX_COMMANDS.get(operator, operator)
    if operator == ";":
        return Notation(latex, '<mo rspace="1em">,</mo>')
    if operator == "∑":
        return Notation(latex, '<mo largeop="false">∑</mo>')
    is_sign = operator == "−" and not term.string.startswith(" ", term.end())
    attributes = DELIMITER_ATTRIBUTES if is_sign or operator in "()‖" else ""
    return Notation(latex, f"<mo{attributes}>{operator}</mo>")
