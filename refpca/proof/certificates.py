"""Export a proof of values. Not trusted: `refpca/verify_certificate.py` checks the result."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from typing import Any

from ..core.complex_numbers import Rows, Scalar, has_complex_entry
from ..core.types import IntegerRows
from ..exact.products import compute_inner_products
from ..exact.rank import compute_null_vectors, find_short_null_vectors
from .bounds import Approximation
from .refinement import Proof
from .roundings import Rounded

type Certificate = dict[str, Any]

MAX_JSON_INTEGER = 2**53  # Some JSON readers would round a larger one.


@dataclass(frozen=True)
class CertificateSource:
    """What a result keeps of its proof. All are references, so keeping them takes no time.

    Attributes:
        task: "eigen" or "svd".
        rows: the input matrix.
        digits: the number of significant digits of the values, or None for floats.
        proof: the proof for `rows`, or for their real embedding if they are complex.
    """

    task: str
    rows: Rows
    digits: int | None
    proof: Proof


def build_certificate(source: CertificateSource, values: list[Rounded]) -> Certificate:
    """Return the certificate that claims these values, in the format of docs/proof.md."""
    rows, proof = source.rows, source.proof
    is_complex = has_complex_entry(rows)
    is_tall = len(rows) > len(rows[0])
    eigenvectors = proof.right_vectors if is_tall else proof.vectors
    intervals = []
    for (low, high), pairs in groupby(zip(proof.bounds, eigenvectors), lambda pair: pair[0]):
        vectors = [x for _, x in pairs]
        if low == high:
            vectors = _find_exact_eigenvectors(proof.b, low, vectors)
        hex_vectors = [list(map(hex, x)) for x in vectors]
        ends = {"low": _format_fraction(low), "high": _format_fraction(high)}
        intervals.append(ends | {"vectors": hex_vectors})
    return {
        "format": "refpca-certificate 1",
        "task": source.task,
        "field": "complex" if is_complex else "real",
        "digits": source.digits,
        "values": [x if isinstance(x, float) else str(x) for x in values],
        "matrix": [list(map(_format_pair if is_complex else _format_entry, row)) for row in rows],
        "intervals": intervals,
    }


def _find_exact_eigenvectors(
    b: Approximation, eigenvalue: Fraction, approximate_vectors: IntegerRows
) -> IntegerRows:
    """Return a basis of the eigenspace of a rational eigenvalue, given an approximate one."""
    p, q = (eigenvalue * b.denominator).as_integer_ratio()
    images = compute_inner_products(approximate_vectors, b.matrix)
    if all(q * s == p * t for y, x in zip(images, approximate_vectors) for s, t in zip(y, x)):
        return approximate_vectors
    shifted = [[q * t for t in row] for row in b.matrix]
    for i, row in enumerate(shifted):
        row[i] -= p
    vectors = find_short_null_vectors(shifted, len(approximate_vectors))
    return vectors or compute_null_vectors(shifted)


def _format_pair(z: Scalar) -> list[float | str]:
    return [_format_entry(z.real), _format_entry(z.imag)]


def _format_entry(x: float | Fraction) -> float | str:
    if isinstance(x, float) or (isinstance(x, int) and abs(x) <= MAX_JSON_INTEGER):
        return x
    return _format_fraction(Fraction(x))


def _format_fraction(x: Fraction) -> str:
    """Return "p" or "p/q". Unlike an int, a Decimal prints at any length."""
    numerator = str(Decimal(x.numerator))
    return numerator if x.denominator == 1 else f"{numerator}/{Decimal(x.denominator)}"
