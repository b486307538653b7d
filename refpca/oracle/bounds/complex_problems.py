"""Complex matrices, through their real embedding (docs/verdict_proof.md, "Complex matrices")."""

__lazy_modules__ = ["refpca.linalg.unitary"]

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from ...core.complex_numbers import Rows, embed_matrix, embed_vectors, is_embedding, join_parts
from ...core.types import IntegerRows
from ...linalg.unitary import (
    compute_hermitian_vectors,
    compute_singular_vectors,
    orthonormalize_columns,
)
from ...proof.embedding import embed_hermitian_matrix
from .problems import (
    Problem,
    Sides,
    SingularProblem,
    SymmetricProblem,
    convert_symmetric_matrix,
    prove_symmetric_matrix,
)
from .residuals import Evidence
from .spectrum import Enclosure, Spectrum


class ComplexProblem(Problem):
    """A complex matrix, given the problem for its embedding, which has each value twice."""

    def __init__(self, embedded: SymmetricProblem | SingularProblem) -> None:
        assert is_embedding(embedded.matrix.integers), "rounding to fixed point must commute with J"
        super().__init__(embedded.order // 2, tuple(n // 2 for n in embedded.vector_lengths))
        self.embedded = embedded

    def measure_vectors(self, sides: Sides, count: int) -> Evidence:
        return self.embedded.measure_vectors(sides, count)

    def bound_residual_below(
        self, sides: Sides, evidence: Evidence, values: list[Fraction], residuals: list[Fraction]
    ) -> Fraction:
        return self.embedded.bound_residual_below(sides, evidence, values, residuals)

    def certify_values(self, evidence: Evidence, which: str) -> Iterator[Spectrum]:
        # The embedding commutes with J, so J x has the same sums as x, and they are not recomputed.
        doubled = replace(
            evidence,
            sides=[replace(side, integers=embed_vectors(side.integers)) for side in evidence.sides],
            sums=[[pair for pair in side for _ in range(2)] for side in evidence.sums],
        )
        return map(_merge_double_values, self.embedded.certify_values(doubled, which))

    def certify_own_solution(self) -> Spectrum:
        # An even row of the embedding is a column of Aᴴ, whose left vectors are A's right ones.
        columns = list(map(join_parts, self.embedded.matrix.floats[::2]))
        sides: list[Rows]
        if isinstance(self.embedded, SymmetricProblem):
            sides = [compute_hermitian_vectors(columns)]
        else:
            sides = list(reversed(compute_singular_vectors(columns)))
        return next(self.certify_values(self.measure_vectors(sides, self.order), "largest"))

    def prove_values(self) -> Spectrum:
        return _merge_double_values(self.embedded.prove_values())


class EmbeddedSingularProblem(SingularProblem):
    """The embedding of a complex matrix, for its singular value decomposition."""

    def __init__(self, rows: Rows) -> None:
        super().__init__(embed_matrix(rows))
        self.rows = rows  # The proof embeds them itself.

    def orthonormalize_images(self, images: IntegerRows) -> Rows:
        """Return the Q of a complex QR factorization with R ≥ 0 on its diagonal."""
        divisor = max(max(map(abs, image)) for image in images) or 1
        return orthonormalize_columns([join_parts([t / divisor for t in y]) for y in images])


def build_hermitian_problem(rows: Rows, ulp: float) -> ComplexProblem:
    """Return the problem for (A + Aᴴ) / 2. Raise DataError unless A is Hermitian to this `ulp`."""
    matrix = convert_symmetric_matrix(embed_hermitian_matrix(rows, ulp), ulp)
    return ComplexProblem(SymmetricProblem(matrix, lambda: prove_symmetric_matrix(rows, ulp)))


def build_complex_singular_problem(rows: Rows) -> ComplexProblem:
    """Return the problem for the singular value decomposition of a complex matrix."""
    return ComplexProblem(EmbeddedSingularProblem(rows))


def _merge_double_values(spectrum: Spectrum) -> Spectrum:
    """Return the complex matrix's spectrum. Each value lies in two consecutive enclosures.

    The `bases` stay those of the embedding.
    """
    values = list(map(_intersect_enclosures, spectrum.values[::2], spectrum.values[1::2]))
    return replace(spectrum, values=values)


def _intersect_enclosures(first: Enclosure, second: Enclosure) -> Enclosure:
    if first is second:
        return first
    lower, upper = max(first.lower, second.lower), min(first.upper, second.upper)
    return Enclosure(lower, upper, min(max(first.estimate, lower), upper))
