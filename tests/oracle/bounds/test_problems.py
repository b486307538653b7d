"""Every enclosure must hold mpmath's value, however poor the candidate vectors are."""

from fractions import Fraction
from math import ldexp

import mpmath
import pytest

from refpca.linalg.vectors import transpose_matrix
from refpca.oracle.bounds.problems import (
    SingularProblem,
    build_covariance_problem,
    build_symmetric_problem,
)
from refpca.oracle.generators import MatrixGenerator, scale_matrix
from refpca.stats.scatter import compute_scatter_from_rows
from validation import reference

DIGITS = 60
ORACLE_ERROR = Fraction(1, 10**45)  # Of mpmath's values, relative to the largest.
NOISE_LEVELS = (0.0, 1e-13, 1e-8, 1e-4, 0.02, 0.3)


def convert_to_fraction(x):
    return Fraction(*map(int, x.as_integer_ratio()))


def draw_spectrum(generator, count):
    families = [
        [2 * generator.random() - 1 for _ in range(count)],
        [float(generator.draw_integer(-1, 2)) for _ in range(count)],
        [1 + ldexp(generator.random(), -generator.draw_integer(20, 50)) for _ in range(count)],
        [ldexp(1.0, -generator.draw_integer(0, 120)) for _ in range(count)],
    ]
    factor = ldexp(1.0, generator.draw_choice([0, 0, 400, -400]))
    return [factor * x for x in generator.draw_choice(families)]


def generate_candidates(generator, sides):
    """Yield leading, trailing and arbitrary selections of the true vectors, with noise added."""
    total = len(sides[0])
    for noise in NOISE_LEVELS:
        count = generator.draw_integer(1, total)
        shuffled = generator.draw_permutation(total)
        for indices in range(total), range(count), range(total - count, total), shuffled[:count]:
            yield [
                [[float(x) + noise * (generator.random() - 0.5) for x in side[k]] for k in indices]
                for side in sides
            ]


def assert_enclosures_hold(spectra, expected):
    norm = max(map(abs, expected))
    margin = ORACLE_ERROR * norm
    for spectrum in spectra:
        assert spectrum.norm - margin <= norm <= spectrum.max_norm + margin
        for enclosure, value in zip(spectrum.values, expected, strict=True):
            assert enclosure.lower - margin <= value <= enclosure.upper + margin


@pytest.mark.parametrize("seed", range(12))
def test_eigenvalues_are_enclosed_and_residuals_are_bounded(seed):
    generator = MatrixGenerator(seed)
    order = generator.draw_integer(1, 7)
    a = generator.draw_with_spectrum(draw_spectrum(generator, order), order)
    values, vectors = reference.compute_eigenpairs(a, DIGITS)
    expected = list(map(convert_to_fraction, values))
    problem = build_symmetric_problem(a, 2.0**-52)
    assert_enclosures_hold([problem.solved_spectrum, problem.proved_spectrum], expected)
    for sides in generate_candidates(generator, [vectors]):
        evidence = problem.measure_vectors(sides, len(sides[0]))
        for which in "largest", "smallest", "magnitude":
            assert_enclosures_hold(problem.certify_values(evidence, which), expected)
        for value, vector, bound in zip(expected, sides[0], evidence.bound_residuals(expected)):
            v = list(map(Fraction, vector))
            image = [sum(Fraction(x) * y for x, y in zip(row, v)) for row in a]
            assert sum((y - value * x) ** 2 for x, y in zip(v, image)) <= bound**2


@pytest.mark.parametrize("seed", range(12))
def test_singular_values_are_enclosed_from_either_side_or_both(seed):
    generator = MatrixGenerator(seed)
    shape = generator.draw_integer(1, 7), generator.draw_integer(1, 7)
    a = generator.draw_with_spectrum(draw_spectrum(generator, min(shape)), *shape)
    with mpmath.workdps(DIGITS):
        u, s, vt = mpmath.svd_r(mpmath.matrix(a))
    expected = list(map(convert_to_fraction, s))
    problem = SingularProblem(a)
    assert_enclosures_hold([problem.solved_spectrum, problem.proved_spectrum], expected)
    for left, right in generate_candidates(generator, [transpose_matrix(u.tolist()), vt.tolist()]):
        for sides in (left, right), (scale_matrix(left, -1), right), (None, right), (left, None):
            evidence = problem.measure_vectors(sides, len(left))
            assert_enclosures_hold(problem.certify_values(evidence, "largest"), expected)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("shape", [(9, 4), (4, 4), (4, 7), (2, 5)])
def test_variances_are_enclosed_for_tall_and_wide_tables(shape, scale):
    generator = MatrixGenerator(sum(shape))
    rows = [[x * 1e3**j + 5 for j, x in enumerate(row)] for row in generator.draw_uniform(*shape)]
    values, vectors = reference.compute_pca(rows, digits=DIGITS, scale=scale)
    expected = list(map(convert_to_fraction, values))
    expected += [Fraction(0)] * (shape[1] - len(expected))
    problem = build_covariance_problem(compute_scatter_from_rows(rows, True, scale, 1))
    assert_enclosures_hold([problem.solved_spectrum, problem.proved_spectrum], expected)
    for sides in generate_candidates(generator, [vectors]):
        evidence = problem.measure_vectors(sides, len(sides[0]))
        assert_enclosures_hold(problem.certify_values(evidence, "largest"), expected)


@pytest.mark.parametrize("seed", range(12))
def test_no_other_side_has_residuals_below_the_lower_bound(seed):
    generator = MatrixGenerator(seed)
    shape = generator.draw_integer(2, 6), generator.draw_integer(2, 6)
    values = draw_spectrum(generator, min(shape))
    a = generator.draw_with_spectrum([x / max(map(abs, values)) for x in values], *shape)
    problem = SingularProblem(a)
    with mpmath.workdps(2 * DIGITS):
        matrix = mpmath.matrix(a)
        _, s, vt = mpmath.svd_r(matrix)
        for (right,) in generate_candidates(generator, [vt.tolist()]):
            sigma = mpmath.mpf(float(s[0]))
            evidence = problem.measure_vectors((None, right), 1)
            given = [convert_to_fraction(sigma)]
            (upper,) = evidence.bound_residuals(given)
            lower = problem.bound_residual_below((None, right), evidence, given, [upper])
            # This u minimizes the sum of the two squared residuals.
            v = mpmath.matrix(right[0])
            normal_matrix = matrix * matrix.T + sigma**2 * mpmath.eye(shape[0])
            u = mpmath.lu_solve(normal_matrix, 2 * sigma * matrix * v)
            best = max(mpmath.norm(matrix * v - sigma * u), mpmath.norm(matrix.T * u - sigma * v))
            assert lower <= convert_to_fraction(best)
            assert best < 1e-14 or 3 * lower >= convert_to_fraction(best)
