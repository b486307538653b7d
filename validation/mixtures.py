"""Non-negative factors and unmixing, on chemical analyses of rocks."""

from math import dist, hypot, sumprod

from refpca.decomposition.mixtures.nonnegative import factorize_nonnegative
from refpca.decomposition.mixtures.unmixing import unmix_samples

from . import inputs
from .metrics import Measurement, compute_max_difference, flatten_numbers


def measure_stationarity(samples, result):
    """Return the steepest descent of the misfit that keeps C and F non-negative, relative to ‖S‖.

    It is 0 where the Karush-Kuhn-Tucker conditions hold.
    """
    coefficient_columns = list(zip(*result.coefficients))
    residuals = [
        [x - sumprod(row, column) for x, column in zip(sample, zip(*result.factors))]
        for sample, row in zip(samples, result.coefficients)
    ]
    slopes = [0.0]
    for rows, directions, entries in [
        (residuals, result.factors, result.coefficients),
        (zip(*residuals), coefficient_columns, zip(*result.factors)),
    ]:
        lengths = [hypot(*direction) for direction in directions]
        for residual, entry_row in zip(rows, entries):
            for direction, length, entry in zip(directions, lengths, entry_row):
                slope = sumprod(residual, direction) / length
                slopes.append(abs(slope) if entry > 0 else slope)
    return max(slopes) / hypot(*flatten_numbers(samples))


def check_mixtures(data):
    import numpy
    from scipy.optimize import nnls

    rocks = inputs.read_rocks(data)
    result = factorize_nonnegative(rocks, 5)
    misfit = dist(flatten_numbers(rocks), flatten_numbers(result.reconstruct()))
    yield Measurement("rocks, five non-negative factors: misfit", misfit, 32.0)
    negative_count = sum(x < 0 for x in flatten_numbers(result.factors + result.coefficients))
    yield Measurement("negative entries", negative_count, 0)
    yield Measurement("steepest feasible descent", measure_stationarity(rocks, result), 1e-8)
    bound = numpy.linalg.norm(numpy.linalg.svd(rocks, compute_uv=False)[5:])
    yield Measurement("the lower bound, against NumPy", abs(result.min_misfit / bound - 1), 1e-13)

    # Most rocks lie outside this simplex. Minimizing ‖x (E - s)‖² + (1 - Σx)² over x ≥ 0 gives a
    # multiple of the proportions.
    members = numpy.array(rocks[:5])
    expected = []
    for rock in rocks:
        x = nnls(numpy.vstack([(members - rock).T, numpy.ones(5)]), [0] * len(rock) + [1])[0]
        expected.append((x / x.sum()).tolist())
    error = compute_max_difference(unmix_samples(rocks, members).proportions, expected)
    yield Measurement("proportions of five rocks in every rock, against SciPy", error, 1e-10)
