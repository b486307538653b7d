"""From a complex matrix to a real problem, and from its proof back. This module is trusted.

See "Complex matrices" in docs/proof.md.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import isqrt
from typing import Any

from ..core.complex_numbers import Rows, embed_matrix, interleave_parts, join_parts, multiply_by_i
from ..core.errors import DataError
from ..core.types import IntegerRows
from ..linalg.conventions import TIE_RATIO
from ..linalg.scaling import scale_to_floats
from ..linalg.symmetry import find_asymmetric_entry
from ..linalg.vectors import transpose_matrix
from .refinement import Proof


def embed_hermitian_matrix(rows: Rows, eps: float) -> Rows:
    """Return the real embedding. Raise DataError unless A is Hermitian to the precision `eps`."""
    embedding = embed_matrix(rows)
    if embedding == transpose_matrix(embedding):
        return embedding
    position = find_asymmetric_entry(scale_to_floats(embedding)[0], eps)
    if position is None:
        return embedding
    i, j = position[0] // 2, position[1] // 2
    reason = f"the matrix is not Hermitian: row {i}, column {j} is {rows[i][j]}, "
    if i == j:
        raise DataError("", reason + "which is not real")
    raise DataError("", reason + f"but row {j}, column {i} is {rows[j][i]}, not its conjugate")


@dataclass(frozen=True)
class ComplexProof(Proof):
    """A proof for a complex matrix. Its vectors hold real and imaginary parts alternately."""

    def round_vectors(self, vectors: IntegerRows, digits: int | None) -> Any:
        """Return the vectors with `complex` entries, or with `ComplexPair`s of Decimals."""
        return list(map(join_parts, super().round_vectors(vectors, digits)))

    def bound_entry_error(self, digits: int | None) -> Fraction:
        """Return a bound on the modulus of each entry's error: √2 < 3/2 times that of a part."""
        return super().bound_entry_error(digits) * Fraction(3, 2)


def extract_complex_proof(proof: Proof, tolerance: Fraction) -> ComplexProof:
    """Return the values and vectors of A, from the proof for its embedding.

    The largest entry of each right singular vector, or else eigenvector, becomes real and
    positive. That adds far less than `tolerance` to the error. `right_vectors` are the rows of Vᴴ.
    """
    vectors, right_vectors = proof.vectors[::2], proof.right_vectors[::2]
    pivots = list(map(_find_leading_entry, right_vectors or vectors))
    pivots += [(1 << proof.bits, 0)] * (len(vectors) - len(pivots))  # A full U may have more.
    extra_bits = tolerance.denominator.bit_length()
    vectors = [_remove_phase(x, pivot, extra_bits) for x, pivot in zip(vectors, pivots)]
    right_vectors = [_remove_phase(x, pivot, extra_bits) for x, pivot in zip(right_vectors, pivots)]
    bits = proof.bits + extra_bits
    size = max(map(len, vectors + right_vectors))
    return ComplexProof(
        b=proof.b,
        bounds=proof.bounds[::2],
        multiplicities=[count // 2 for count in proof.multiplicities[::2]],
        vectors=vectors,
        right_vectors=[interleave_parts(x[::2], [-t for t in x[1::2]]) for x in right_vectors],
        error=proof.error + Fraction(8 * size, 1 << bits),
        bits=bits,
    )


def _find_leading_entry(x: list[int]) -> tuple[int, int]:
    """Return the parts of the entry of largest modulus. Of nearly equal ones, the first decides."""
    squares = [re * re + im * im for re, im in zip(x[::2], x[1::2])]
    threshold = int(max(squares) * Fraction(TIE_RATIO) ** 2)
    j = next(j for j, square in enumerate(squares) if square >= threshold)
    return x[2 * j], x[2 * j + 1]


def _remove_phase(x: list[int], pivot: tuple[int, int], extra_bits: int) -> list[int]:
    """Return x·conj(pivot) / |pivot|, with `extra_bits` more fractional bits."""
    re, im = pivot
    modulus = isqrt((re * re + im * im) << 2 * extra_bits)
    return [((re * s - im * t) << 2 * extra_bits) // modulus for s, t in zip(x, multiply_by_i(x))]
