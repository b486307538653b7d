"""Formulas. Each is written once, as plain text, and converted to LaTeX and MathML on demand."""

import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from ..exact.decimals import make_decimal_context
from ..reporting.blocks import Block
from ..reporting.formatting import align_columns

MAX_SHOWN = 8  # Rows or columns of a matrix, or terms of a polynomial.
MAX_DECIMAL_DIGITS = 15
MAX_FRACTION_PART = 10**24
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
# Styles are inline, because a notebook shows the fragment without our style sheet.
FORMULA_STYLE = "overflow: auto hidden; margin: .6em; padding: .3em"
MATH_STYLE = "width: max-content; font-family: math, 'DejaVu Math TeX Gyre'"


class Notation(NamedTuple):
    """An expression in two markup languages."""

    latex: str
    mathml: str


class Formula(Block):
    """A displayed expression, followed by a matrix of any `cells`. It never holds a user's text."""

    def __init__(self, text: str, cells: Sequence[list[str]] = ()) -> None:
        self.text = text
        self.cells = list(cells)

    def render_text(self) -> str:
        text = "    " + self.text.replace(";", ", ")
        indentation = "\n" + " " * len(text)
        lines = align_columns(self.cells, has_labels=False)
        return text + indentation.join(f" [ {line} ]" for line in lines)

    def render_html(self) -> str:
        mathml = "".join(part.mathml for part in self._convert_parts())
        formula = f'<math display="block" style="{MATH_STYLE}">{mathml}</math>'
        return f'<div style="{FORMULA_STYLE}">{formula}</div>'

    def render_markdown(self) -> str:
        return f"$$\n{' '.join(part.latex for part in self._convert_parts())}\n$$"

    def _convert_parts(self) -> list[Notation]:
        expression = convert_expression(self.text)
        return [expression, _convert_matrix(self.cells)] if self.cells else [expression]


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


def _convert_matrix(cells: list[list[str]]) -> Notation:
    rows = [list(map(convert_expression, row)) for row in cells]
    latex = r" \\ ".join(" & ".join(cell.latex for cell in row) for row in rows)
    mathml_rows = ["".join(f"<mtd>{cell.mathml}</mtd>" for cell in row) for row in rows]
    mathml = f'<mtable style="{MATRIX_STYLE}"><mtr>{"</mtr><mtr>".join(mathml_rows)}</mtr></mtable>'
    return Notation(rf"\begin{{bmatrix}} {latex} \end{{bmatrix}}", mathml)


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
        mathml = f"<mn>{number}</mn><mo>×</mo>{power}"
        return Notation(rf"{number} \times 10^{{{exponent}}}", mathml)
    if name := term["function"]:
        mathml = f'<mo lspace=".17em" rspace=".17em">{name}</mo>'
        return Notation(rf"\operatorname{{{name}}}", mathml)
    if letter := term["letter"]:
        return Notation(LATEX_COMMANDS.get(letter, letter), f"<mi>{letter}</mi>")

    operator = TYPOGRAPHIC_FORMS.get(term["operator"], term["operator"])
    latex = LATEX_COMMANDS.get(operator, operator)
    if operator == ";":
        return Notation(latex, '<mo rspace="1em">,</mo>')
    if operator == "∑":
        return Notation(latex, '<mo largeop="false">∑</mo>')
    is_sign = operator == "−" and not term.string.startswith(" ", term.end())
    attributes = DELIMITER_ATTRIBUTES if is_sign or operator in "()‖" else ""
    return Notation(latex, f"<mo{attributes}>{operator}</mo>")


def format_equation(coefficients: Sequence[Fraction]) -> str:
    """Return "= polynomial in λ = 0", starting with ≈ if a coefficient is too long to print.

    >>> format_equation([Fraction(1), Fraction(-4, 3), Fraction(32, 125)])
    '= λ^2 - (4/3) λ + 0.256 = 0'
    """
    relation = "="
    terms = []
    for power, coefficient in zip(reversed(range(len(coefficients))), coefficients):
        if not coefficient:
            continue
        magnitude = _format_exactly(abs(coefficient))
        if magnitude is None:
            relation = "≈"
            magnitude = f"{_round_to_decimal(abs(coefficient), 10):g}"
        sign = "-" if coefficient < 0 else "+"
        terms.append(f"{sign} {_format_monomial(magnitude, power)}")
    if len(terms) > MAX_SHOWN:
        terms = [*terms[:4], "+ ...", terms[-1]]
    return f"{relation} {' '.join(terms).removeprefix('+ ')} = 0"


def _format_monomial(coefficient: str, power: int) -> str:
    if power == 0:
        return coefficient
    variable = "λ" if power == 1 else f"λ^{power}"
    if coefficient == "1":
        return variable
    return f"({coefficient}) {variable}" if "/" in coefficient else f"{coefficient} {variable}"


def _format_exactly(value: Fraction) -> str | None:
    """Return a positive value as a short decimal or a short fraction, or None if it is neither."""
    decimal = _round_to_decimal(value, MAX_DECIMAL_DIGITS)
    if decimal == value:
        return f"{decimal:f}" if abs(decimal.adjusted()) < MAX_DECIMAL_DIGITS else f"{decimal:e}"
    return str(value) if max(value.as_integer_ratio()) < MAX_FRACTION_PART else None


def _round_to_decimal(value: Fraction, digit_count: int) -> Decimal:
    context = make_decimal_context(digit_count)
    return context.divide(Decimal(value.numerator), Decimal(value.denominator))
