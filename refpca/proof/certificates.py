"""Export a proof of values. Not trusted: `refpca/verify_certificate.py` checks the result."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from typing import Any

from ..core.complex_numbers import Rows, Scalar, embed_matrix, has_complex_entry
from ..core.types import IntegerRows
from ..exact.integers import IntegerMatrix, convert_to_integer_matrix
from ..exact.products import compute_gram_matrix, compute_inner_products
from ..exact.rank import find_short_null_vectors, remove_common_factor
from ..linalg.symmetry import symmetrize_exactly
from ..linalg.vectors import transpose_matrix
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
    b = _build_symmetric_matrix(embed_matrix(rows) if is_complex else rows, source.task, is_tall)
    eigenvectors = proof.right_vectors if is_tall else proof.vectors
    intervals = []
    for (low, high), pairs in groupby(zip(proof.bounds, eigenvectors), lambda pair: pair[0]):
        vectors = [x for _, x in pairs]
        if low == high:
            vectors = _find_exact_eigenvectors(b, low, vectors)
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


def _build_symmetric_matrix(rows: Rows, task: str, is_tall: bool) -> IntegerMatrix:
    if task == "eigen":
        return symmetrize_exactly(rows)
    a = convert_to_integer_matrix(rows)
    wide_rows = transpose_matrix(a.numerators) if is_tall else a.numerators
    return IntegerMatrix(compute_gram_matrix(wide_rows), a.denominator**2)


def _find_exact_eigenvectors(
    b: IntegerMatrix, eigenvalue: Fraction, approximate_vectors: IntegerRows
) -> IntegerRows:
    """Return a basis of the eigenspace of a rational eigenvalue, given an approximate one."""
    p, q = (eigenvalue * b.denominator).as_integer_ratio()
    images = compute_inner_products(approximate_vectors, b.numerators)
    if all(q * s == p * t for y, x in zip(images, approximate_vectors) for s, t in zip(y, x)):
        return approximate_vectors
    shifted = [[q * t for t in row] for row in b.numerators]
    for i, row in enumerate(shifted):
        row[i] -= p
    vectors = find_short_null_vectors(shifted, len(approximate_vectors))
    return vectors or compute_null_vectors(shifted)


def compute_null_vectors(a: IntegerRows) -> IntegerRows:
    """Return a basis of the null space, whose last non-zero entries have distinct indices.

    This is Gauss-Jordan elimination without fractions: each entry is a minor of A, so each division
    is exact (Bareiss, 1968), and all pivots end up equal.

    >>> compute_null_vectors([[1, 2, 3], [2, 1, 3], [4, 4, 8]])
    [[1, 1, -1]]
    """
    rows = list(map(remove_common_factor, a))
    width = len(a[0])
    pivot_rows: dict[int, int] = {}  # From a column index to a row index.
    pivot = 1
    for j in range(width):
        unused = (i for i, row in enumerate(rows) if row[j] and i not in pivot_rows.values())
        if (index := next(unused, None)) is None:
            continue
        pivot_rows[j] = index
        previous_pivot, pivot = pivot, rows[index][j]
        for i, row in enumerate(rows):
            if i != index:
                pairs = zip(row, rows[index])
                rows[i] = [(pivot * x - row[j] * y) // previous_pivot for x, y in pairs]
    vectors = []
    for free_column in sorted(set(range(width)) - set(pivot_rows)):
        vector = [0] * width
        vector[free_column] = pivot
        for j, i in pivot_rows.items():
            vector[j] = -rows[i][free_column]
        vectors.append(remove_common_factor(vector))
    return vectors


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
