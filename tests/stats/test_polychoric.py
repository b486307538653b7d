from itertools import product
from math import cos, inf, pi
from random import Random

import mpmath
import pytest
from pytest import approx

from refpca import compute_polychoric_matrix
from refpca.core.containers import Container
from refpca.core.errors import DataError, IndefiniteMatrixWarning
from refpca.stats.bivariate_normal import compute_cell_probabilities
from refpca.stats.polychoric import estimate_correlation


def integrate_cell(x_cuts, y_cuts, i, j, rho, piece_count=1):
    """Return ∫ φ(x) P(Y in interval j | X = x) dx over interval i, by mpmath."""
    low, high = [-9, *x_cuts, 9][i : i + 2]
    ends = [-inf, *y_cuts, inf][j : j + 2]
    deviation = mpmath.sqrt(1 - mpmath.mpf(rho) ** 2)

    def compute_integrand(x):
        a, b = ((y - rho * x) / deviation for y in ends)
        mass = mpmath.ncdf(-a) - mpmath.ncdf(-b) if a > 0 else mpmath.ncdf(b) - mpmath.ncdf(a)
        return mpmath.npdf(x) * mass

    steps = [y / rho for y in ends if rho and low < y / rho < high]
    points = sorted(mpmath.linspace(low, high, piece_count + 1) + steps)
    scale = max(map(compute_integrand, points))  # The quadrature's tolerance is absolute.
    return scale * mpmath.quad(lambda x: compute_integrand(x) / scale, points)


def expand_counts(counts):
    return [[i, j] for i, row in enumerate(counts) for j, n in enumerate(row) for _ in range(n)]


@pytest.mark.parametrize("rho", [-0.9, 0, 0.4, 0.999])
def test_cell_probabilities_match_mpmath(rho):
    x_cuts, y_cuts = [-1.3, 0.5], [-1.301, 0.5, 2.5]
    actual = compute_cell_probabilities(x_cuts, y_cuts, rho)
    for i, j in product(range(3), range(4)):
        expected = integrate_cell(x_cuts, y_cuts, i, j, rho)
        assert actual[i][j] == approx(float(expected), abs=1e-11, rel=0)


@pytest.mark.parametrize("rho", [0.9, 0.99])
def test_tiny_probability_keeps_its_leading_digits(rho):
    expected = float(integrate_cell([-1.5], [1.5], 0, 1, rho, piece_count=8))
    assert compute_cell_probabilities([-1.5], [1.5], rho)[0][1] == approx(expected, 1e-9, abs=0)


@pytest.mark.parametrize("same, different", [(30, 10), (1, 999), (7, 7)])
def test_median_splits_follow_sheppards_formula(same, different):
    matrix = compute_polychoric_matrix(expand_counts([[same, different], [different, same]]))
    expected = approx(cos(pi * different / (same + different)), abs=1e-12)
    assert matrix == [[1, expected], [expected, 1]]


@pytest.mark.parametrize(
    "counts",
    [
        [[1, 5, 9], [7, 3, 0]],
        [[4, 0, 0], [3, 9, 1], [0, 2, 6]],
        [[900, 0, 1], [0, 5000, 0], [0, 0, 900]],
    ],
    ids=["negative", "positive", "outlier"],
)
def test_table_with_empty_cells_has_its_maximum_likelihood(counts):
    cells = expand_counts(counts)
    x_cuts, y_cuts = (
        [
            mpmath.sqrt(2) * mpmath.erfinv(2 * sum(x < value for x in column) / len(cells) - 1)
            for value in range(1, max(column) + 1)
        ]
        for column in zip(*cells)
    )

    def compute_likelihood(rho):
        return sum(
            counts[i][j] * mpmath.log(integrate_cell(x_cuts, y_cuts, i, j, rho))
            for i, j in set(map(tuple, cells))
        )

    rho = compute_polychoric_matrix(cells)[0][1]
    assert compute_likelihood(rho) > max(map(compute_likelihood, [rho - 1e-6, rho + 1e-6]))


@pytest.mark.parametrize(
    "counts, filled",
    [([[40, 10], [0, 50]], [[79, 21], [1, 99]]), ([[90, 5], [5, 0]], [[721, 39], [39, 1]])],
)
def test_empty_quadrant_gets_up_to_half_a_sample(counts, filled):
    assert estimate_correlation(counts) == approx(estimate_correlation(filled))
    assert abs(estimate_correlation(counts)) < 0.99


def test_copy_and_reversed_copy_have_perfect_correlations():
    rows = [[x, 10 * x, -x] for x in (1, 2, 2, 3, 5)]
    assert compute_polychoric_matrix(rows) == [[1, 1, -1], [1, 1, -1], [-1, -1, 1]]


def test_pairwise_entries_use_the_rows_that_have_both_items():
    generator = Random(0)
    rows = [[generator.randrange(4) for _ in range(3)] for _ in range(60)]
    incomplete = [[a, b, None if a == 2 else c] for a, b, c in rows]
    matrix = compute_polychoric_matrix(incomplete, pairwise=True)
    assert matrix[0][1] == compute_polychoric_matrix(rows)[0][1]
    assert matrix[0][2] == compute_polychoric_matrix([row for row in rows if row[0] != 2])[0][2]
    with pytest.raises(DataError, match="column 2"):
        compute_polychoric_matrix(incomplete)


def test_indefinite_matrix_gives_a_warning():
    rows = [[x, x, None] for x in (0, 1)] + [[x, None, x] for x in (0, 1)]
    with pytest.warns(IndefiniteMatrixWarning, match="-1"):
        compute_polychoric_matrix([*rows, [None, 0, 1], [None, 1, 0]], pairwise=True)


@pytest.mark.parametrize(
    "rows, message",
    [
        ([[0, 3], [1, 3]], "column 'b'.*got 1"),
        ([[t % 2, t / 7] for t in range(30)], "column 'b'.*2 to 20 distinct values; got 30"),
        ([[0, None], [1, None], [None, 0], [None, 1]], "columns 'a' and 'b'"),
    ],
)
def test_item_without_a_correlation_is_named(rows, message):
    with pytest.raises(DataError, match=message):
        compute_polychoric_matrix(Container(rows, (), (None, ["a", "b"])), pairwise=True)
