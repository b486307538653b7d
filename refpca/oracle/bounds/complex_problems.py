"""A complex matrix is judged through its real embedding (docs/verdict_proof.md, last lemma)."""

__lazy_modules__ = ["refpca.proof.embedding"]

from cmath import phase, rect
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import hypot
from operator import mul

from ...core.complex_numbers import Rows, embed_matrix, embed_vectors, is_embedding, join_parts
from ...core.types import IntegerRows
from ...proof.embedding import embed_hermitian_matrix
from .problems import (
    CertifiedProblem,
    Sides,
    SingularProblem,
    SymmetricProblem,
    convert_symmetric_matrix,
    prove_symmetric_matrix,
)
from .residuals import Evidence
from .spectrum import Enclosure, Spectrum

NEGLIGIBLE_LENGTH = 2.0**-500  # Far below rounding errors, and far above underflow.


class ComplexProblem(CertifiedProblem):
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
        return _merge_double_values(self.embedded.certify_own_solution())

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
        columns = [join_parts([t / divisor for t in image]) for image in images]
        reflectors: list[tuple[list[complex], list[complex]]] = []
        vectors = []
        for k, x in enumerate(columns):
            for normal, conjugate in reflectors:
                x = _reflect_vector(x, normal, conjugate)[1:]
            sign, length = rect(1, phase(x[0])), hypot(*map(abs, x))
            # The reflection along this normal takes x to -sign·length times its first axis.
            normal = [x[0] + sign * max(length, NEGLIGIBLE_LENGTH), *x[1:]]
            length = hypot(*map(abs, normal))
            normal = [t / length for t in normal]
            reflectors.append((normal, [t.conjugate() for t in normal]))
            q = _reflect_vector([-sign] + [0j] * (len(x) - 1), *reflectors[k])
            for normal, conjugate in reversed(reflectors[:k]):
                q = _reflect_vector([0j, *q], normal, conjugate)
            vectors.append(q)
        return vectors


def _reflect_vector(
    x: list[complex], unit_normal: list[complex], conjugate_normal: list[complex]
) -> list[complex]:
    weight = 2 * sum(map(mul, conjugate_normal, x))
    return [t - weight * u for t, u in zip(x, unit_normal)]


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
