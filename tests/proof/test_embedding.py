from decimal import Decimal
from fractions import Fraction
from itertools import cycle

import mpmath
import pytest

import refpca
from refpca import oracle
from refpca.core.complex_numbers import ComplexPair
from refpca.oracle.complex_generators import COMPLEX_VARIANTS, generate_complex_families
from refpca.oracle.fuzzing.families import FAMILIES, MatrixSpec
from refpca.oracle.generators import MatrixGenerator, mirror_upper_triangle

DIGITS = 700  # Enough to resolve the squares of the tiniest imaginary parts.


@pytest.fixture(autouse=True)
def high_precision():
    with mpmath.workdps(DIGITS):
        yield


def convert_to_mpmath(rows):
    def convert_part(x):
        numerator, denominator = x.as_integer_ratio()
        return mpmath.mpf(numerator) / denominator

    return mpmath.matrix(
        [[mpmath.mpc(convert_part(z.real), convert_part(z.imag)) for z in row] for row in rows]
    )


def generate_matrices(row_count, column_count, symmetric):
    generator = MatrixGenerator(row_count)
    spec = MatrixSpec(row_count, column_count, symmetric, 0)
    for draw_family, draw_variant in zip(FAMILIES.values(), cycle(COMPLEX_VARIANTS.values())):
        rows = draw_family(generator, spec)
        rows = mirror_upper_triangle(rows) if symmetric else rows
        yield draw_variant(generator, rows, symmetric)
    for case in generate_complex_families(generator, row_count, 0 if symmetric else column_count):
        yield case.rows


def assert_rounded_values(values, multiplicities, true_values):
    noise = max(map(abs, true_values)) * mpmath.mpf(10) ** (30 - DIGITS)
    assert values == [float(x) if abs(x) > noise else 0.0 for x in true_values]
    assert multiplicities == [sum(abs(x - y) <= noise for y in true_values) for x in true_values]


def assert_unitary(rows, max_entry_error):
    size = max(rows.rows, rows.cols)
    assert mpmath.mnorm(rows * rows.H - mpmath.eye(rows.rows), 1) <= 2 * size**2 * max_entry_error


@pytest.mark.parametrize("order", [1, 2, 5])
def test_eigenvalues_are_those_of_mpmath_and_each_vector_lies_in_its_subspace(order):
    for rows in generate_matrices(order, order, symmetric=True):
        result = oracle.eigen(rows)
        true_values, columns = mpmath.eighe(convert_to_mpmath(rows))
        assert_rounded_values(result.values, result.multiplicities, list(true_values)[::-1])
        assert result.vector_error < Fraction(1, 2**52)
        vectors = convert_to_mpmath(result.vectors)
        assert_unitary(vectors, 2.0**-52)
        for k, vector in enumerate(result.vectors):
            first = order - 1 - result.bounds.index(result.bounds[k])
            basis = columns[:, first + 1 - result.multiplicities[k] : first + 1]
            z = vectors[k, :].T
            assert mpmath.norm(z - basis * (basis.H * z)) <= order**0.5 * 2.0**-52
            assert any(t.imag == 0 and t.real > 0.999 * max(map(abs, vector)) for t in vector)


@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (5, 3), (3, 5), (4, 4)])
@pytest.mark.parametrize("full", [False, True])
def test_singular_values_are_those_of_mpmath_and_the_factors_are_unitary(shape, full):
    for rows in generate_matrices(*shape, symmetric=False):
        result = oracle.svd(rows, full=full)
        a, u, vt = map(convert_to_mpmath, (rows, result.u, result.vt))
        true_values = list(mpmath.svd_c(a, compute_uv=False))
        assert_rounded_values(result.s, result.multiplicities, true_values)
        k = min(shape)
        assert (u.cols, vt.rows) == (shape if full else (k, k))
        assert_unitary(u.H, 2.0**-52)
        assert_unitary(vt, 2.0**-52)
        product = u[:, :k] * mpmath.diag(true_values) * vt[:k, :]
        assert mpmath.mnorm(product - a, "f") <= 20 * 2.0**-52 * true_values[0]


def test_digits_give_each_entry_of_a_closed_form():
    # The vector of 3 is (√2, (1 - i) / √2) / √3, and the matrix's parts are integers.
    result = oracle.eigen([[2, ComplexPair(1, 1)], [ComplexPair(1, -1), 1]], digits=60)
    assert result.values == [3, 0]
    sixth = 1 / mpmath.sqrt(6)
    error = convert_to_mpmath(result.vectors[:1]) - mpmath.matrix([[2, 1 - 1j]]) * sixth
    assert result.vector_error < Fraction(1, 10**60)
    assert max(map(abs, error)) <= mpmath.mpf(1) * result.vector_error
    assert isinstance(result.vectors[0][1].imag, Decimal)
    assert complex(result.vectors[0][1]) == pytest.approx((1 - 1j) / 6**0.5)


def test_decimal_parts_are_taken_exactly():
    z = ComplexPair(Decimal("0.3"), Decimal("0.4"))
    assert oracle.svd([[z]], digits=30).s == [Decimal("0.5")]


def test_a_repeated_irrational_value_is_proved():
    block = [[1, 1j], [-1j, 0]]
    rows = [[block[i % 2][j % 2] * (i // 2 == j // 2) for j in range(4)] for i in range(4)]
    result = oracle.eigen(rows)
    assert result.values == [float(mpmath.phi)] * 2 + [float(1 - mpmath.phi)] * 2
    assert result.multiplicities == [2] * 4


def test_a_matrix_that_is_hermitian_up_to_rounding_is_averaged():
    rows = [[2.0**-60 * 1j, 1j], [-(1 + 2.0**-50) * 1j, 0]]
    assert oracle.eigen(rows).values == [1 + 2.0**-51, -1 - 2.0**-51]


@pytest.mark.parametrize("dtype", ["complex64", "complex128", "clongdouble"])
def test_arrays_and_their_scalars_are_complex_input(dtype):
    numpy = pytest.importorskip("numpy")
    a = numpy.array([[1, -2j], [2j, 4]], dtype)
    for rows in a, [list(row) for row in a], iter(a):
        assert oracle.eigen(rows).values == [5, 0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[1, 2j], [2j, 1]], "not Hermitian: row 0, column 1 is 2j, but row 1, column 0 is 2j"),
        ([[1, 0], [0, 1j]], "not Hermitian: row 1, column 1 is 1j, which is not real"),
        ([[1j, 0j], [0j, complex(0, float("inf"))]], "row 1, column 1: inf is not a finite"),
        ([[1j, complex("nan")], [0j, 0j]], "row 0, column 1: nan is a missing value"),
        ([[1j, 0j], [0j]], "row 1, column 1: the row has 1 columns, not 2"),
        ([[1j, [0, 1]], [0, 1]], "row 0, column 1: .* list"),
    ],
)
def test_invalid_input_is_located(rows, message):
    with pytest.raises(ValueError, match=message):
        oracle.eigen(rows)


@pytest.mark.parametrize("function", [refpca.PCA().fit, refpca.eigen, refpca.svd])
def test_the_rest_of_the_library_stays_real(function):
    with pytest.raises(ValueError, match="row 0, column 1: 2j is complex, not a real number"):
        function([[1, 2j], [-2j, 1]])
