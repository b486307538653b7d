"""`oracle.eigen` and `oracle.svd`: correctly rounded values, with the bounds that prove them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import inf

from ..core.complex_numbers import (
    ComplexPair,
    convert_complex_table,
    embed_matrix,
    has_complex_entry,
)
from ..core.floats import EPS, OVERFLOW_MESSAGE
from ..core.limits import MAX_DIGITS, check_matrix_order, check_proof_order, check_size_limit
from ..core.parameters import validate_flag, validate_integer
from ..core.types import ComplexTableLike, NumberRows
from ..exact.integers import convert_to_integer_matrix
from ..linalg.symmetry import symmetrize_exactly
from ..linalg.vectors import transpose_matrix
from .certificates import Certificate, CertificateSource, build_certificate
from .embedding import embed_hermitian_matrix, extract_complex_proof
from .problems import Eigenproblem, GramProblem, RationalProblem
from .refinement import Proof, prove_eigenpairs
from .roundings import Rounded, Rounding, bound_square_root

FLOAT_DIGITS = 17
GUARD_DIGITS = 20  # The bounds on singular values have this many more digits than the values.

type RoundedRows = Sequence[Sequence[Rounded | complex | ComplexPair]]


@dataclass(frozen=True)
class ProvedEigen:
    """The eigendecomposition of an n x n matrix, in floats, or in Decimals if `digits` was given.

    Attributes:
        values: the n correctly rounded eigenvalues, largest first.
        vectors: n x n, an eigenvector in each row, with its largest entry real and positive.
            For complex input the entries are `complex`, or `ComplexPair`s of Decimals.
        multiplicities: how many true eigenvalues equal each one.
        bounds: an interval (low, high) that holds each true eigenvalue.
        vector_error: every entry of `vectors` is within this of that of a true orthonormal set.
    """

    values: list[Rounded]
    vectors: RoundedRows
    multiplicities: list[int]
    bounds: list[tuple[Fraction, Fraction]] = field(repr=False)
    vector_error: Fraction = field(repr=False)
    _source: CertificateSource = field(repr=False, compare=False)

    def get_certificate(self) -> Certificate:
        """Return the proof of `values` as a dict for JSON, which `refpca verify` checks."""
        return build_certificate(self._source, self.values)


@dataclass(frozen=True)
class ProvedSVD:
    """a = u diag(s) vt, shaped as by `refpca.svd`. The other attributes are as in `ProvedEigen`."""

    u: RoundedRows
    s: list[Rounded]
    vt: RoundedRows
    multiplicities: list[int]
    bounds: list[tuple[Fraction, Fraction]] = field(repr=False)
    vector_error: Fraction = field(repr=False)
    _source: CertificateSource = field(repr=False, compare=False)

    def get_certificate(self) -> Certificate:
        """Return the proof of `s` as a dict for JSON, which `refpca verify` checks."""
        return build_certificate(self._source, self.s)


def eigen(a: ComplexTableLike, digits: int | None = None) -> ProvedEigen:
    """Return the correctly rounded eigenvalues of (A + Aᴴ) / 2, and its eigenvectors.

    Args:
        a: an n x n matrix that is real symmetric or complex Hermitian, up to rounding.
        digits: None for floats, with each vector entry within 2^-52 of the true one. Otherwise
            the values are Decimals of this many significant digits, and each vector entry is
            within 10^-digits.

    Raises:
        ValueError: if `a` is not such a matrix, or if it or `digits` exceeds its limit.
        OverflowError: if an eigenvalue is too large for a float.

    >>> result = eigen([[2, 1, 1], [1, 2, 1], [1, 1, 2]])
    >>> result.values, result.multiplicities
    ([4.0, 1.0, 1.0], [1, 2, 2])
    >>> eigen([[1, 1], [1, 0]], digits=30).values[0]
    Decimal('1.61803398874989484820458683437')
    >>> eigen([[1, -2j], [2j, 4]]).values
    [5.0, 0.0]
    """
    digits = _validate_digits(digits)
    rows = convert_complex_table(a, square=True, check_shape=check_proof_order).rows
    rounding = Rounding(digits)
    proof = prove_eigenpairs(build_eigen_problem(rows), [rounding]).normalize_signs()
    source = CertificateSource("eigen", rows, digits, proof)
    if has_complex_entry(rows):
        proof = extract_complex_proof(proof, rounding.tolerance)
    return ProvedEigen(
        values=_round_values(proof, rounding),
        vectors=proof.round_vectors(proof.vectors, digits),
        multiplicities=proof.multiplicities,
        bounds=proof.bounds,
        vector_error=proof.bound_entry_error(digits),
        _source=source,
    )


def svd(a: ComplexTableLike, full: bool = False, digits: int | None = None) -> ProvedSVD:
    """Return the singular value decomposition, with the guarantees of `eigen`.

    Args:
        a: a real or complex m x n matrix of any rank.
        full: make u and vt square. Otherwise u is m x k and vt is k x n, for k = min(m, n).
        digits: as in `eigen`.

    Raises:
        ValueError: if `a` is not a matrix of finite numbers, or if it or `digits` exceeds its
            limit.
        OverflowError: if a singular value is too large for a float.

    >>> svd([[3, 3], [4, 4]], digits=20).s
    [Decimal('7.0710678118654752440'), Decimal('0')]
    """
    full = validate_flag("full", full)
    digits = _validate_digits(digits)
    rows = convert_complex_table(
        a, check_shape=_check_full_shape if full else check_proof_order
    ).rows
    rounding = Rounding(digits, is_root=True)
    proof = prove_svd(rows, rounding, full)
    source = CertificateSource("svd", rows, digits, proof)
    if has_complex_entry(rows):
        proof = extract_complex_proof(proof, rounding.tolerance)
    bound_digits = (digits or FLOAT_DIGITS) + GUARD_DIGITS
    return ProvedSVD(
        u=list(map(list, zip(*proof.round_vectors(proof.vectors, digits)))),
        s=_round_values(proof, rounding),
        vt=proof.round_vectors(proof.right_vectors, digits),
        multiplicities=proof.multiplicities,
        bounds=[
            (bound_square_root(low, bound_digits)[0], bound_square_root(high, bound_digits)[1])
            for low, high in proof.bounds
        ],
        vector_error=proof.bound_entry_error(digits),
        _source=source,
    )


def build_eigen_problem(rows: NumberRows, eps: float = EPS) -> Eigenproblem:
    """Return the problem for a validated square matrix that is Hermitian to the precision `eps`."""
    check_proof_order(len(rows), len(rows))
    if is_complex := has_complex_entry(rows):
        rows = embed_hermitian_matrix(rows, eps)
    return RationalProblem(symmetrize_exactly(rows, eps), is_complex=is_complex)


def prove_svd(rows: NumberRows, rounding: Rounding, full: bool = False) -> Proof:
    """Return a proof for the squared singular values, whose `vectors` are the left ones.

    For complex rows, it is the proof for their embedding.
    """
    check_proof_order(len(rows), len(rows[0]))
    if is_complex := has_complex_entry(rows):
        rows = embed_matrix(rows)
    row_count, column_count = len(rows), len(rows[0])
    a = convert_to_integer_matrix(rows)
    is_tall = row_count > column_count  # Then AᵀA is smaller than A Aᵀ.
    wide_rows = transpose_matrix(a.numerators) if is_tall else a.numerators
    right_count = max(row_count, column_count) if full else 0
    problem = GramProblem(wide_rows, a.denominator**2, is_complex=is_complex)
    proof = prove_eigenpairs(problem, [rounding], right_count)
    if is_tall:
        proof = replace(proof, vectors=proof.right_vectors, right_vectors=proof.vectors)
    return proof.normalize_signs()


def _check_full_shape(row_count: int, column_count: int) -> None:
    check_proof_order(row_count, column_count)
    check_matrix_order(row_count, column_count)


def _validate_digits(digits: object) -> int | None:
    if digits is None:
        return None
    digit_count = validate_integer("digits", digits, minimum=1)
    check_size_limit(digit_count, "digits", MAX_DIGITS, "for more, use mpmath or python-flint")
    return digit_count


def _round_values(proof: Proof, rounding: Rounding) -> list[Rounded]:
    values = [rounding(low) for low, _ in proof.bounds]
    if inf in values or -inf in values:
        raise OverflowError(OVERFLOW_MESSAGE)
    return values
