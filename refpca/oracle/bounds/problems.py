"""The matrices whose decompositions are judged: how each measures vectors and encloses values."""

__lazy_modules__ = [
    "heapq",
    "refpca.linalg.householder",
    "refpca.linalg.symmetry",
    "refpca.oracle.bounds.one_sided",
    "refpca.stats.scatter",
    "refpca.linalg.eigen",
    "refpca.linalg.svd",
    "refpca.proof.answers",
    "refpca.proof.problems",
    "refpca.proof.refinement",
]

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from heapq import nlargest
from math import ceil

from ...core.limits import MAX_ORACLE_ORDER
from ...core.progress import report_progress
from ...core.types import IntegerRows, Matrix, NumberRows
from ...exact.integers import IntegerMatrix
from ...linalg.eigen import eigen
from ...linalg.householder import form_orthogonal_factor, triangularize_matrix
from ...linalg.svd import svd
from ...linalg.symmetry import symmetrize_exactly
from ...linalg.vectors import transpose_matrix
from ...proof.answers import build_eigen_problem, prove_svd
from ...proof.problems import build_pca_problem
from ...proof.refinement import Proof, prove_eigenpairs
from ...proof.roundings import Rounding, bound_square_root
from ...stats.scatter import MatrixScatter, Scatter
from .certificates import certify_eigenvalues, certify_singular_values
from .fixed_point import (
    MATRIX_BITS,
    FixedMatrix,
    compute_gram_rows,
    convert_rational_matrix,
    convert_rows,
    multiply_vectors,
)
from .one_sided import bound_best_residual
from .residuals import Evidence, VectorSet, build_vector_set, compute_pair_sums
from .spectrum import Enclosure, Spectrum

# Up to this order a full proof takes milliseconds, and gives 17 digits of even the smallest value.
MAX_DIRECT_PROOF_ORDER = 15
PROOF_DIGITS = 19  # Enough to count the correct digits of a double.
WEIGHT_BITS = MATRIX_BITS + 4  # The precision of 1/√variance in a correlation matrix.
WORST_RESIDUAL_COUNT = 3  # With one side of an SVD, this many vectors are tried for a failure.

type Sides = Sequence[Matrix | None]  # Eigenvectors; or left and right singular vectors.


class Problem:
    """A matrix whose values are enclosed from the given vectors, from others, or by a proof.

    Attributes:
        order: the order of the eigenproblem that must be solved, which sets the cost.
        vector_lengths: the length of the vectors on each side. The least is the number of values.
    """

    def __init__(self, order: int, vector_lengths: tuple[int, ...]) -> None:
        self.order = order
        self.vector_lengths = vector_lengths

    def generate_spectra(
        self, evidence: Evidence | None, which: str, are_separated: bool
    ) -> Iterator[Spectrum]:
        """Yield enclosures of the true values, each costlier and usually tighter than the last.

        `are_separated` is a hint that the values of interest are far from each other and from 0,
        so that any accurate vectors give all their digits.
        """
        if self.order > MAX_DIRECT_PROOF_ORDER:
            if evidence:
                yield from self.certify_values(evidence, which)
            yield self.solved_spectrum
        elif are_separated and not evidence:
            yield self.solved_spectrum
        elif are_separated and evidence and len(evidence.sums[0]) >= self.order:
            yield from self.certify_values(evidence, which)
        if self.order <= MAX_ORACLE_ORDER:
            yield self.proved_spectrum

    @cached_property
    def solved_spectrum(self) -> Spectrum:
        """The result of `certify_own_solution`, computed once."""
        report_progress("reference solver")
        return self.certify_own_solution()

    @cached_property
    def proved_spectrum(self) -> Spectrum:
        """The result of `prove_values`, computed once."""
        report_progress("full proof")
        return self.prove_values()

    def bound_residual_below(
        self, sides: Sides, evidence: Evidence, values: list[Fraction], residuals: list[Fraction]
    ) -> Fraction:
        """Return the residual that decides a failure, given the upper bound on each."""
        return max(residuals)

    def measure_vectors(self, sides: Sides, count: int) -> Evidence:
        """Return the evidence on vectors of the right shape, of which `count` have a value."""
        raise NotImplementedError

    def certify_values(self, evidence: Evidence, which: str) -> Iterator[Spectrum]:
        """Yield enclosures of the values from the given vectors."""
        raise NotImplementedError

    def certify_own_solution(self) -> Spectrum:
        """Return enclosures from the vectors of refpca's floating-point solver."""
        raise NotImplementedError

    def prove_values(self) -> Spectrum:
        """Return the values and vectors from a full proof."""
        raise NotImplementedError


class SymmetricProblem(Problem):
    """A symmetric matrix, and a function that returns its full proof."""

    def __init__(self, matrix: FixedMatrix, prove: Callable[[], Proof]) -> None:
        order = len(matrix.integers)
        super().__init__(order, (order,))
        self.matrix = matrix
        self._prove = prove

    def measure_vectors(self, sides: Sides, count: int) -> Evidence:
        matrix = self.matrix
        vectors = build_vector_set(sides[0] or [])
        images = multiply_vectors(matrix.integers, vectors.integers[:count])
        sums = compute_pair_sums(vectors.integers, images)
        return Evidence([vectors], [sums], matrix.unit, matrix.error, matrix.norm_bound)

    def certify_values(self, evidence: Evidence, which: str) -> Iterator[Spectrum]:
        return certify_eigenvalues(self.matrix, evidence, which)

    def certify_own_solution(self) -> Spectrum:
        vectors = eigen(self.matrix.floats, "qr")[1]
        return next(self.certify_values(self.measure_vectors([vectors], self.order), "largest"))

    def prove_values(self) -> Spectrum:
        proof = self._prove()
        vectors = proof.round_vectors(proof.right_vectors or proof.vectors, None)
        return _build_proved_spectrum(proof.bounds, [vectors])


class SingularProblem(Problem):
    """A matrix of any shape, for its singular value decomposition."""

    def __init__(self, rows: NumberRows) -> None:
        shape = len(rows), len(rows[0])
        super().__init__(min(shape), shape)
        self.rows = rows
        self.matrix = convert_rows(rows)
        self.transposed = self.matrix.build_transpose()

    def measure_vectors(self, sides: Sides, count: int) -> Evidence:
        # The images of one side belong to the other: A v to u, and Aᵀ u to v.
        factors = self.transposed, self.matrix
        vector_sets: dict[int, VectorSet] = {}
        images: dict[int, IntegerRows] = {}
        for side in sorted((0, 1), key=lambda side: sides[side] is None):
            vectors = sides[side] or self.orthonormalize_images(images[side])
            vector_sets[side] = build_vector_set(vectors)
            leading = vector_sets[side].integers[:count]
            images[1 - side] = multiply_vectors(factors[side].integers, leading)
        sums = [compute_pair_sums(vector_sets[side].integers, images[side]) for side in (0, 1)]
        matrix = self.matrix
        both_sets = [vector_sets[0], vector_sets[1]]
        return Evidence(both_sets, sums, matrix.unit, matrix.error, matrix.norm_bound)

    def bound_residual_below(
        self, sides: Sides, evidence: Evidence, values: list[Fraction], residuals: list[Fraction]
    ) -> Fraction:
        if all(sides):
            return max(residuals)
        side = 0 if sides[0] else 1
        factors = self.transposed, self.matrix
        given = factors[side], factors[1 - side], evidence.sides[side], evidence.sums[1 - side]
        worst = nlargest(WORST_RESIDUAL_COUNT, range(len(values)), key=residuals.__getitem__)
        return max(bound_best_residual(*given, index, values[index]) for index in worst)

    def orthonormalize_images(self, images: IntegerRows) -> Matrix:
        """Return candidate vectors for the side that is not given."""
        return _orthonormalize_images(images)

    def certify_values(self, evidence: Evidence, which: str) -> Iterator[Spectrum]:
        return certify_singular_values(self.matrix, self.transposed, evidence)

    def certify_own_solution(self) -> Spectrum:
        u, _, vt = svd(self.matrix.floats)
        evidence = self.measure_vectors([transpose_matrix(u), vt], self.order)
        return next(self.certify_values(evidence, "largest"))

    def prove_values(self) -> Spectrum:
        proof = prove_svd(self.rows, Rounding(PROOF_DIGITS, is_root=True))
        digits = PROOF_DIGITS + 2
        bounds = [
            (bound_square_root(lower, digits)[0], bound_square_root(upper, digits)[1])
            for lower, upper in proof.bounds
        ]
        bases = [proof.round_vectors(side, None) for side in (proof.vectors, proof.right_vectors)]
        return _build_proved_spectrum(bounds, bases)


class WideCovarianceProblem(Problem):
    """The covariance matrix Zᵀ Z of a table with fewer rows than columns, which is never formed.

    Its values are those of Z Zᵀ, followed by zeros.
    """

    def __init__(self, scatter: Scatter) -> None:
        super().__init__(scatter.component_count, (scatter.width,))
        self.scatter = scatter
        columns, denominator = scatter.build_scaled_columns(WEIGHT_BITS)
        self.columns = convert_rational_matrix(IntegerMatrix(columns, 1), not scatter.scale)
        self.rows = self.columns.build_transpose()
        # The unit and the error of both Zᵀ Z and Z Zᵀ.
        self.unit = self.columns.unit**2 / (denominator if self.columns.norm_bound else 1)
        self.error = self.columns.error * (2 * self.columns.norm_bound + self.columns.error)

    @cached_property
    def row_problem(self) -> SymmetricProblem:
        """The problem for Z Zᵀ."""
        gram = convert_rational_matrix(IntegerMatrix(compute_gram_rows(self.rows.integers), 1))
        error = gram.error + ceil(self.error / gram.unit)
        matrix = replace(gram, unit=gram.unit * self.unit, error=error)
        return SymmetricProblem(matrix, lambda: _prove_scatter(self.scatter))

    def measure_vectors(self, sides: Sides, count: int) -> Evidence:
        vectors = build_vector_set(sides[0] or [])
        scores = multiply_vectors(self.rows.integers, vectors.integers[:count])
        sums = compute_pair_sums(vectors.integers, multiply_vectors(self.columns.integers, scores))
        return Evidence([vectors], [sums], self.unit, self.error, self.columns.norm_bound**2)

    def certify_values(self, evidence: Evidence, which: str) -> Iterator[Spectrum]:
        count = min(len(evidence.sums[0]), self.order)
        scores = multiply_vectors(self.rows.integers, evidence.sides[0].integers[:count])
        row_evidence = self.row_problem.measure_vectors([_orthonormalize_images(scores)], count)
        for spectrum in self.row_problem.certify_values(row_evidence, which):
            yield spectrum.append_zeros(self.scatter.width)

    def certify_own_solution(self) -> Spectrum:
        return self.row_problem.certify_own_solution().append_zeros(self.scatter.width)

    def prove_values(self) -> Spectrum:
        proof = _prove_scatter(self.scatter)
        spectrum = _build_proved_spectrum(
            proof.bounds, [proof.round_vectors(proof.right_vectors, None)]
        )
        return spectrum.append_zeros(self.scatter.width)


def build_symmetric_problem(rows: NumberRows, ulp: float) -> Problem:
    """Return the problem for (A + Aᵀ) / 2. Raise DataError unless A is symmetric to this `ulp`."""
    matrix = convert_symmetric_matrix(rows, ulp)
    return SymmetricProblem(matrix, lambda: prove_symmetric_matrix(rows, ulp))


def convert_symmetric_matrix(rows: NumberRows, ulp: float) -> FixedMatrix:
    """Return (A + Aᵀ) / 2 in fixed point."""
    if rows == transpose_matrix(rows):
        return convert_rows(rows)
    return convert_rational_matrix(symmetrize_exactly(rows, ulp))


def prove_symmetric_matrix(rows: NumberRows, ulp: float) -> Proof:
    """Return the proof for (A + Aᵀ) / 2; for complex rows, for that of their embedding."""
    return prove_eigenpairs(build_eigen_problem(rows, ulp), [Rounding(PROOF_DIGITS)])


def build_covariance_problem(scatter: Scatter) -> Problem:
    """Return the problem for the covariance or correlation matrix of a scatter's columns."""
    if scatter.component_count < scatter.width:
        return WideCovarianceProblem(scatter)
    report_progress("covariance matrix")
    lower = list(scatter.compute_lower_triangle())  # For the matrix and for its proof.
    summed = MatrixScatter(
        scatter.sample, scatter.denominators, scatter.divisor, scatter.scale, lower
    )
    matrix = convert_rational_matrix(summed.build_matrix(WEIGHT_BITS), not scatter.scale)
    return SymmetricProblem(matrix, lambda: _prove_scatter(summed))


def _prove_scatter(scatter: Scatter) -> Proof:
    return prove_eigenpairs(build_pca_problem(scatter), [Rounding(PROOF_DIGITS)])


def _build_proved_spectrum(
    bounds: list[tuple[Fraction, Fraction]], bases: list[Matrix]
) -> Spectrum:
    # Both ends of a bound agree to PROOF_DIGITS, so either serves as the estimate.
    values = [Enclosure(lower, upper, lower) for lower, upper in bounds]
    return Spectrum(values, max(values[0].lower, -values[-1].upper), bases)


def _orthonormalize_images(images: IntegerRows) -> Matrix:
    """Return the Q of a QR factorization with R ≥ 0 on its diagonal: the other side's vectors.

    Dividing each A v by its length would fail for a small σ, where A v is mostly rounding error.
    """
    divisor = max(max(map(abs, image)) for image in images) or 1
    triangle, reflectors = triangularize_matrix([[x / divisor for x in image] for image in images])
    vectors = form_orthogonal_factor(reflectors, len(images[0]), len(images))
    return [[-x for x in q] if triangle[j][j] < 0 else q for j, q in enumerate(vectors)]
