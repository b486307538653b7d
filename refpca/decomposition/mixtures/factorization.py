"""Factor analysis as in Menke's lecture: each sample is a mixture of a few factors, S ≈ C F."""

__lazy_modules__ = [
    "refpca.decomposition.mixtures.end_members",
    "refpca.linalg.pseudoinverse",
    "refpca.rotation.driver",
]

from ...core.compat import TYPE_CHECKING, hypot
from ...core.containers import get_names
from ...core.conversion import RowStream, convert_table
from ...core.errors import DataError
from ...core.floats import EPS, check_overflow
from ...core.immutable import Immutable, copy_on_read
from ...core.limits import check_matrix_order, check_table_shape
from ...core.parameters import validate_indices, validate_integer
from ...exact.rounding import round_sqrt_ratio
from ...linalg.pseudoinverse import compute_right_inverse
from ...linalg.vectors import (
    make_identity,
    multiply_matrices,
    orthogonalize_vector,
    transpose_matrix,
)
from ...reporting.document import Document, Summarized
from ...reporting.formatting import format_count, make_numbered_names
from ...reporting.tables import add_vector_tables
from ...rotation.driver import rotate_factors
from ...stats.scatter import compute_scatter
from ..pca.solvers import solve_by_default_route
from .end_members import find_largest_simplex, ternary

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ...core.conversion import Table
    from ...core.types import Matrix, NumberRows, Parameter, TableLike, Vector


def factorize(samples: TableLike, n_factors: int | None = None) -> Factorization:
    """Return S ≈ C F from the SVD S = U Λ Vᵀ of the uncentered samples: F = Vᵀ, C = U Λ = S V.

    No other factorization with as many factors has a smaller misfit.

    Args:
        samples: n x p, with a sample in each row.
        n_factors: k, from 1 to min(n, p), which is the default.

    Raises:
        ValueError: if the samples or `n_factors` are invalid, or the table is too large.
        OverflowError: if a result is too large for a float.

    >>> result = factorize([[3, 4], [6, 8]], 1)
    >>> [round(x, 6) for x in result.factors[0] + result.coefficients[1]], result.misfit
    ([0.6, 0.8, 10.0], 0.0)
    """
    table = convert_table(samples, check_shape=check_table_shape)
    count = min(table.shape)
    if n_factors is not None:
        count = validate_integer("n_factors", n_factors, 1, count)
    subspace = compute_subspace(table, count)
    coefficients = multiply_matrices(table.rows, transpose_matrix(subspace.basis))
    return Factorization(subspace, subspace.basis, coefficients, subspace.misfit)


class BestFitSubspace(Immutable):
    """The k-dimensional subspace that fits a table of samples best.

    Attributes:
        table: the n x p samples, with their labels.
        singular_values: all min(n, p) of them, largest first.
        basis: the k leading right singular vectors.
        misfit: the Frobenius norm of the samples' part outside the subspace.
        tolerance: a norm up to this may come from rounding the samples to floats.
        rank: how many of the k singular values exceed the tolerance. Later vectors are arbitrary.
    """

    def __init__(self, table: Table, singular_values: Vector, basis: Matrix) -> None:
        self.table = table
        self.singular_values = singular_values
        self.basis = basis
        self.misfit = hypot(*singular_values[len(basis) :])
        self.tolerance = 4 * table.shape[1] * EPS * singular_values[0]
        self.rank = len([s for s in singular_values[: len(basis)] if s > self.tolerance])


def compute_subspace(table: Table, count: int) -> BestFitSubspace:
    """Return the best subspace of `count` dimensions."""
    # The SVD of S is a PCA without centering, whose singular values are √(n·variance).
    scatter = compute_scatter(RowStream(table.rows), center=False, scale=False, ddof=0)
    eigenpairs = solve_by_default_route(scatter, count)
    basis = [vector for _, vector in zip(range(count), eigenpairs.vectors)]
    singular_values = [round_sqrt_ratio(n * table.shape[0], d) for n, d in eigenpairs.values]
    return BestFitSubspace(table, singular_values, basis)


def compute_misfit(samples: NumberRows, coefficients: Matrix, factors: Matrix) -> float:
    """Return the Frobenius norm of S - C F."""
    pairs = zip(samples, multiply_matrices(coefficients, factors))
    return hypot(*[hypot(*[x - y for x, y in zip(sample, fitted)]) for sample, fitted in pairs])


@copy_on_read("samples", "coefficients", "factors", "singular_values")
class Factorization(Immutable, Summarized):
    """samples ≈ coefficients · factors. Its methods return other factorizations of the samples.

    Attributes:
        samples: n x p.
        coefficients: n x k, the amount of each factor in each sample.
        factors: k x p, with a factor in each row.
        misfit: the Frobenius norm of the difference.
        singular_values: all min(n, p) singular values of the samples.
    """

    def __init__(
        self, subspace: BestFitSubspace, factors: Matrix, coefficients: Matrix, misfit: float
    ) -> None:
        check_overflow([x for row in factors + coefficients for x in row])
        self.subspace = subspace
        self.samples = subspace.table.rows
        self.singular_values = subspace.singular_values
        self.factors = factors
        self.coefficients = coefficients
        self.misfit = misfit

    @property
    def relative_misfit(self) -> float:
        """The misfit divided by the Frobenius norm of the samples."""
        return self.misfit / hypot(*self.singular_values) if self.misfit else 0.0

    def reconstruct(self) -> Matrix:
        """Return the n x p product C F."""
        return multiply_matrices(self.coefficients, self.factors)

    def transformed(self, t: TableLike) -> Factorization:
        """Return the factors T F with the coefficients C T⁻¹, which have the same product.

        Raises:
            ValueError: if `t` is not an invertible k x k matrix.
        """
        rows = convert_table(t, "T", square=True, check_shape=check_matrix_order).rows
        count = len(self.factors)
        if len(rows) != count:
            raise DataError("T", f"must be {count} x {count}, not {len(rows)} x {len(rows)}")
        return self._transform_factors(rows, compute_right_inverse(rows, "T"))

    def rotated(
        self,
        normalize: bool = False,
        restarts: int | None = None,
        *,
        method: str = "varimax",
        which: Iterable[int] | None = None,
        **options: Parameter,
    ) -> Factorization:
        """Return the factors rotated towards simple structure, with the same product C F.

        Args:
            normalize, restarts, method, options: as for `refpca.rotate_factors`. As in the
                lecture, Kaiser normalization is off by default.
            which: the indices of the factors to rotate. The default is all that occur in the
                samples, since a factor beyond their rank is arbitrary.

        Raises:
            ValueError: if a parameter is invalid.
        """
        if which is None:
            indices = self._find_used_factors()
        else:
            indices = validate_indices("which", which, len(self.factors))
        selected = [self.factors[k] for k in indices]
        result = rotate_factors(selected, method, normalize, restarts, **options)
        t = make_identity(len(self.factors))
        for i, row in zip(indices, result.rotation):
            for j, entry in zip(indices, row):
                t[i][j] = entry
        inverse = compute_right_inverse(t, "T") if result.is_oblique else transpose_matrix(t)
        return self._transform_factors(t, inverse)

    def varimax(self, which: Iterable[int] | None = None, normalize: bool = False) -> Factorization:
        """Return the lecture's rotation: `rotated` with the method "varimax"."""
        return self.rotated(normalize, which=which)

    def with_factors(self, factors: TableLike) -> GivenFactorization:
        """Return the least-squares fit of the samples by the given factors.

        Args:
            factors: any number of rows of p entries. Labeled columns are matched by name.

        Raises:
            ValueError: if the factors are linearly dependent, or have other columns.
        """
        width, labels = self.subspace.table.shape[1], self.subspace.table.labels
        rows = convert_table(
            factors, "factors", width=width, labels=labels, check_shape=check_table_shape
        ).rows
        given = [list(map(float, row)) for row in rows]
        coefficients = multiply_matrices(self.samples, compute_right_inverse(given, "factors"))
        return GivenFactorization(self.subspace, given, coefficients)

    def end_members(self) -> EndMemberFactorization:
        """Return as factors the most extreme samples, projected on the best subspace.

        There are fewer than k if the samples have a lower rank.

        Raises:
            ValueError: if a sample is no mixture, for example because it is zero.
        """
        rank = self.subspace.rank
        if not rank:
            raise DataError("", "the samples are all zero, so they have no end members")
        basis = self.subspace.basis[:rank]
        coordinates = multiply_matrices(self.samples, transpose_matrix(basis))
        vertices, coefficients = find_largest_simplex(coordinates, self.singular_values[:rank])
        factors = multiply_matrices([coordinates[i] for i in vertices], basis)
        subspace = BestFitSubspace(self.subspace.table, self.singular_values, basis)
        return EndMemberFactorization(subspace, factors, coefficients, vertices)

    def mixing_line(self) -> Matrix:
        """Return the (x, y) of the two end members in the ternary diagram.

        Raises:
            ValueError: unless there are two end members of three components.
        """
        end_members = self.end_members().factors
        if len(end_members) != 2:
            raise DataError("", f"a mixing line needs 2 factors, not {len(end_members)}")
        return ternary(end_members)

    def summary(self, variables: list[str] | None = None) -> Document:
        """Return the misfit, the singular values and the factors, given the p variables' names."""
        count = len(self.factors)
        table = self.subspace.table
        sample_count, width = table.shape
        document = Document().add_paragraph(
            f"{format_count(count, 'factor')} for {format_count(sample_count, 'sample')} of "
            f"{format_count(width, 'component')}: "
            f"misfit {self.misfit:.7g} ({100 * self.relative_misfit:.3g}% of the data)."
        )
        self._describe_fit(document)
        document.add_table(["", "singular value"], list(enumerate(self.singular_values, 1)))
        names = variables or get_names(table.labels) or make_numbered_names("V", width)
        add_vector_tables(document, "factors", self.factors, make_numbered_names("F", count), names)
        return document

    def _describe_fit(self, document: Document) -> None:
        """Add to the summary what is particular to this kind of factorization."""

    def _find_used_factors(self) -> list[int]:
        """Return the indices of the factors whose terms in C F exceed rounding errors."""
        pairs = zip(zip(*self.coefficients), self.factors)
        norms = [hypot(*column) * hypot(*factor) for column, factor in pairs]
        return [k for k, norm in enumerate(norms) if norm > self.subspace.tolerance] or [0]

    def _transform_factors(self, t: NumberRows, inverse: Matrix) -> Factorization:
        factors = multiply_matrices(t, self.factors)
        coefficients = multiply_matrices(self.coefficients, inverse)
        return Factorization(self.subspace, factors, coefficients, self.misfit)


@copy_on_read("factor_distances")
class GivenFactorization(Factorization):
    """A factorization by factors that the caller chose.

    Attributes:
        factor_distances: the sine of each factor's angle to the subspace that fits the samples.
    """

    def __init__(self, subspace: BestFitSubspace, factors: Matrix, coefficients: Matrix) -> None:
        misfit = compute_misfit(subspace.table.rows, coefficients, factors)
        super().__init__(subspace, factors, coefficients, misfit)
        basis = subspace.basis[: subspace.rank]
        self.factor_distances = [
            hypot(*orthogonalize_vector(factor, basis)) / hypot(*factor) for factor in factors
        ]

    def _describe_fit(self, document: Document) -> None:
        names = make_numbered_names("F", len(self.factors))
        document.add_table(["", "outside the subspace"], list(zip(names, self.factor_distances)))


@copy_on_read("members", "proportions", "outside")
class EndMemberFactorization(Factorization):
    """A factorization whose factors are samples, projected on the subspace that fits best.

    Attributes:
        members: the k indices of those samples.
        proportions: n x k, the coefficients scaled to sum to 1.
        outside: the total of each sample's negative proportions, as a positive number. It is 0 if
            the sample's projection is a mixture of the factors.
    """

    def __init__(
        self, subspace: BestFitSubspace, factors: Matrix, coefficients: Matrix, members: list[int]
    ) -> None:
        super().__init__(subspace, factors, coefficients, subspace.misfit)
        totals = list(map(sum, coefficients))
        if min(totals) <= 0:
            reason = "its coefficients have no positive total: scale the samples to equal totals"
            raise DataError(f"row {totals.index(min(totals))}", reason)
        self.members = members
        self.proportions = [[x / total for x in row] for row, total in zip(coefficients, totals)]
        self.outside = [sum([-x for x in row if x < 0], 0.0) for row in self.proportions]

    def _describe_fit(self, document: Document) -> None:
        outside_count = len([x for x in self.outside if x])
        if outside_count:
            document.add_paragraph(
                f"Samples outside the end members: {outside_count}, "
                f"with negative proportions that total {max(self.outside):.3g} at most."
            )
        elif self.misfit <= self.subspace.tolerance:
            document.add_paragraph("Every sample is a mixture of the end members.")
        else:
            document.add_paragraph(
                "No proportion is negative, but the mixtures differ from the samples by the misfit."
            )
        row_labels = self.subspace.table.row_labels
        names = [row_labels[i] if row_labels else f"sample {i + 1}" for i in self.members]
        factor_names = make_numbered_names("F", len(names))
        document.add_table(["end member", "projection of"], list(zip(factor_names, names)))
