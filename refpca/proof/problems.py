"""Each task as the eigenproblem of a symmetric matrix B. This module is trusted."""

from abc import ABC, abstractmethod
from collections import defaultdict
from fractions import Fraction
from functools import cache, cached_property
from math import gcd, lcm

from ..core.limits import MAX_DENOMINATOR_BITS, check_proof_order, check_size_limit
from ..core.types import IntegerRows
from ..exact.integers import IntegerMatrix, mirror_lower_triangle
from ..exact.products import compute_gram_matrix
from ..exact.rank import compute_rank, remove_common_factor
from ..linalg.vectors import transpose_matrix
from ..stats.scatter import Scatter
from .bounds import Approximation
from .multiplicities import RationalMatrix, bound_distinct_eigenvalues, compute_multiplicity


class Eigenproblem(ABC):
    """A symmetric matrix B of the given `order`, which is irrational if it holds correlations.

    `max_rank` is a known upper bound on the rank of B, or None. If `is_complex`, B is the real
    embedding of a Hermitian matrix, and so has each eigenvalue twice.
    """

    is_complex = False

    def __init__(self, order: int, max_rank: int | None) -> None:
        self.order = order
        self.max_rank = max_rank

    @abstractmethod
    def approximate_matrix(self, bits: int) -> Approximation:
        """Return B with a relative error of about 2^-bits, or exactly."""

    def approximate_data(self, bits: int) -> IntegerRows | None:
        """Return None, unless the right singular vectors of an A with B = A Aᵀ are required.

        Then return a multiple of A, with each column off by a relative 2^-bits at most.
        """
        return None

    @abstractmethod
    def build_similar_matrix(self) -> RationalMatrix:
        """Return a rational matrix that is similar to B."""

    def build_rank_matrix(self) -> IntegerRows:
        """Return any integer matrix that has the rank of B."""
        return self.similar_matrix.numerators

    @cached_property
    def similar_matrix(self) -> RationalMatrix:
        """The result of `build_similar_matrix`."""
        return self.build_similar_matrix()

    @cached_property
    def nullity(self) -> int:
        """The number of zero eigenvalues."""
        return self.order - compute_rank(self.build_rank_matrix(), self.max_rank)

    @cached_property
    def max_distinct_count(self) -> int:
        """An upper bound on the number of distinct eigenvalues."""
        return bound_distinct_eigenvalues(self.similar_matrix)

    def compute_multiplicity(self, x: Fraction) -> int:
        """Return how many eigenvalues equal x."""
        return compute_multiplicity(self.similar_matrix, x) if x else self.nullity


class RationalProblem(Eigenproblem):
    """B is given exactly."""

    def __init__(
        self, b: IntegerMatrix, max_rank: int | None = None, is_complex: bool = False
    ) -> None:
        super().__init__(len(b.numerators), max_rank)
        self.is_complex = is_complex
        # In lowest terms the entries are shorter, which makes every product faster.
        divisor = gcd(b.denominator, *(gcd(*row) for row in b.numerators))
        numerators = [[x // divisor for x in row] for row in b.numerators]
        self.b = IntegerMatrix(numerators, b.denominator // divisor)

    def approximate_matrix(self, bits: int) -> Approximation:
        return Approximation(self.b.numerators, self.b.denominator)

    def build_similar_matrix(self) -> RationalMatrix:
        return RationalMatrix(self.b.numerators, [self.b.denominator] * self.order)


class GramProblem(RationalProblem):
    """B = A Aᵀ / denominator, for an integer matrix A with the given rows."""

    def __init__(
        self,
        rows: IntegerRows,
        denominator: int,
        max_rank: int | None = None,
        is_complex: bool = False,
    ) -> None:
        super().__init__(
            IntegerMatrix(compute_gram_matrix(rows), denominator), max_rank, is_complex
        )
        self.rows = rows

    def approximate_data(self, bits: int) -> IntegerRows:
        return self.rows


class CorrelationProblem(Eigenproblem):
    """B = D^-½ S D^-½, for a scatter matrix S with the diagonal D."""

    def __init__(self, scatter: Scatter) -> None:
        super().__init__(scatter.width, scatter.max_rank)
        self.scatter = scatter

    def approximate_matrix(self, bits: int) -> Approximation:
        return _bound_weighting_error(self.scatter.build_matrix(bits), bits)

    def build_similar_matrix(self) -> RationalMatrix:
        """Return D⁻¹ S. The row of a constant variable is zero, whatever it is divided by."""
        s = mirror_lower_triangle(list(self.scatter.compute_lower_triangle()))
        return RationalMatrix(s, [d or 1 for d in self.scatter.diagonal])


class WideCorrelationProblem(Eigenproblem):
    """B = X D⁻¹ Xᵀ, for the centered table X, whose columns have the squared norms D."""

    def __init__(self, scatter: Scatter, columns: IntegerRows) -> None:
        super().__init__(len(columns[0]), scatter.max_rank)
        self.columns = columns
        self._build_scaled_columns = cache(scatter.build_scaled_columns)

    def approximate_matrix(self, bits: int) -> Approximation:
        columns, denominator = self._build_scaled_columns(bits)
        gram = compute_gram_matrix(transpose_matrix(columns))
        return _bound_weighting_error(IntegerMatrix(gram, denominator), bits)

    def approximate_data(self, bits: int) -> IntegerRows:
        return transpose_matrix(self._build_scaled_columns(bits)[0])

    def build_rank_matrix(self) -> IntegerRows:
        """Return X Xᵀ, whose entries are far shorter than those of B."""
        return compute_gram_matrix(transpose_matrix(self.columns))

    def build_similar_matrix(self) -> RationalMatrix:
        """Return B = Σ x xᵀ / ‖x‖², over the non-zero columns x.

        Raises:
            SizeLimitError: if the terms have too long a common denominator.
        """
        columns_by_squared_norm = defaultdict(list)
        for column in map(remove_common_factor, filter(any, self.columns)):
            columns_by_squared_norm[sum(x * x for x in column)].append(column)
        total = [[0] * self.order for _ in range(self.order)]
        denominator = 1
        for squared_norm, columns in columns_by_squared_norm.items():
            # Add the term gram / squared_norm, in lowest terms.
            gram = compute_gram_matrix(transpose_matrix(columns))
            divisor = gcd(squared_norm, *(gcd(*row) for row in gram))
            term_denominator = squared_norm // divisor
            common = lcm(denominator, term_denominator)
            _check_exact_test_size(common)
            total_factor = common // denominator
            term_factor = common // term_denominator
            total = [
                [t * total_factor + g // divisor * term_factor for t, g in zip(total_row, gram_row)]
                for total_row, gram_row in zip(total, gram)
            ]
            denominator = common
        return RationalMatrix(total, [denominator] * self.order)


def build_pca_problem(scatter: Scatter) -> Eigenproblem:
    """Return the problem of a PCA: over the columns, or over the rows if they are fewer.

    Raises:
        SizeLimitError: if the order of that problem is too large.
    """
    if scatter.columns and scatter.component_count < scatter.width:
        check_proof_order(scatter.component_count, scatter.width)
        if scatter.scale:
            return WideCorrelationProblem(scatter, scatter.columns)
        columns, denominator = scatter.build_scaled_columns()
        return GramProblem(transpose_matrix(columns), denominator, scatter.max_rank)
    check_proof_order(scatter.width, scatter.width)
    if scatter.scale:
        return CorrelationProblem(scatter)
    return RationalProblem(scatter.build_matrix(), scatter.max_rank)


def _bound_weighting_error(b: IntegerMatrix, bits: int) -> Approximation:
    """Lemma 6: weights that are off by a relative 2^-bits move B by at most 4·2^-bits·Σ|Bᵢⱼ|."""
    absolute_sum = sum(sum(map(abs, row)) for row in b.numerators)
    return Approximation(b.numerators, b.denominator, (4 * absolute_sum >> bits) + 1)


def _check_exact_test_size(denominator: int) -> None:
    quantity = "in the exact test for repeated variances, the bit length of the denominator"
    remedy = "use the solver 'auto', which gives no proof"
    check_size_limit(denominator.bit_length(), quantity, MAX_DENOMINATOR_BITS // 2, remedy)
