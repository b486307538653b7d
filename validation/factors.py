"""Rotations and common factors against R 4.2.2, psych 2.2.9 and GPArotation 2022.10.2.

R's iterations were continued to a gradient of about 1e-14, on four factors of Harman's 24 tests.
"""

import json

import refpca

from . import inputs
from .metrics import Measurement, compute_max_difference, compute_relative_error, flatten_numbers
from .published import run_command

LIMIT = 1e-9
HARMAN_SAMPLE_COUNT = 145
INDEX_KEYS = "rmsea", "rmsea_interval", "tli", "bic", "rmsr"
BEST_NORMALIZED_GEOMIN = 1.677157  # GPArotation's one start stops at 1.960145.


def match_factors(actual, expected):
    """Return the (index, sign) of the factor in `actual` that is nearest to each expected one."""

    def measure_difference(factor, index, sign):
        return max(abs(x - sign * y) for x, y in zip(factor, actual[index], strict=True))

    choices = [(index, sign) for index in range(len(actual)) for sign in (1, -1)]
    return [min(choices, key=lambda c: measure_difference(factor, *c)) for factor in expected]


def measure_factor_difference(actual, expected):
    """Return the largest difference in a loading, up to the order and signs of the factors."""
    matched = [[sign * x for x in actual[k]] for k, sign in match_factors(actual, expected)]
    return max(abs(x - y) for a, b in zip(matched, expected) for x, y in zip(a, b))


def measure_rotation_difference(factors, correlation, expected):
    """Return the largest difference in a loading or in a correlation of two factors."""
    matches = match_factors(factors, expected["loadings"])
    matched = [[s * t * correlation[i][j] for j, t in matches] for i, s in matches]
    return max(
        measure_factor_difference(factors, expected["loadings"]),
        compute_max_difference(matched, expected["factor_correlation"]),
    )


def read_expected_results(data_directory):
    return json.loads((data_directory / "expected/harman74.json").read_text())


def check_rotations(data_directory):
    expected = read_expected_results(data_directory)
    loadings = expected["pca_loadings"]
    settings = {
        f"{method}_{suffix}": {"method": method, "normalize": suffix == "kaiser"}
        for method in ("varimax", "quartimax", "equamax", "parsimax", "oblimin")
        for suffix in ("kaiser", "raw")
    }
    settings["geomin_raw"] = {"method": "geomin", "normalize": False}
    settings["promax_raw_target"] = {"method": "promax", "normalize_target": False}
    settings["promax_normalized_target"] = {"method": "promax"}
    for name, arguments in settings.items():
        result = refpca.rotate_factors(loadings, **arguments)
        error = measure_rotation_difference(
            result.factors, result.factor_correlation, expected[name]
        )
        yield Measurement(f"difference from R on Harman74: {name}", error, LIMIT)
    error = abs(refpca.rotate_factors(loadings, "geomin").criterion - BEST_NORMALIZED_GEOMIN)
    yield Measurement("normalized geomin: difference from the best known criterion", error, 5e-7)


def check_common_factors(data_directory):
    expected = read_expected_results(data_directory)
    lines = inputs.read_csv(data_directory / "classic/harman74_cor.csv")[1:]
    matrix = [list(map(float, line[1:])) for line in lines]
    likelihood, axes = (
        refpca.FactorAnalysis(4, method).fit_covariance(matrix, n_samples=HARMAN_SAMPLE_COUNT)
        for method in ("maximum_likelihood", "principal_axis")
    )
    for name, analysis in ("maximum_likelihood", likelihood), ("principal_axis", axes):
        error = measure_factor_difference(analysis.loadings_, expected[name]["loadings"])
        yield Measurement(f"difference from R on Harman74: {name}", error, LIMIT)
    for name, model in (
        ("maximum_likelihood_varimax_kaiser", likelihood.rotated()),
        ("principal_axis_oblimin_raw", axes.rotated(False, method="oblimin")),
    ):
        error = measure_rotation_difference(
            model.loadings_, model.factor_correlation_, expected[name]
        )
        yield Measurement(f"difference from R on Harman74: {name}", error, LIMIT)

    kmo = refpca.compute_kmo(matrix)
    test = refpca.run_bartlett_test(matrix, HARMAN_SAMPLE_COUNT)
    for name, keys, actual in (
        ("maximum_likelihood", ["uniquenesses"], likelihood.uniquenesses_),
        ("maximum_likelihood", ["objective", "chi_square", "dof", "p"],
         [likelihood.objective_, likelihood.chi_square_, likelihood.degrees_of_freedom_,
          likelihood.p_value_]),
        ("principal_axis", ["communalities"], axes.communalities_),
        ("kmo", ["overall", "each"], [kmo.overall, *kmo.per_variable]),
        ("bartlett", ["chi_square", "dof", "p"],
         [test.chi_square, test.degrees_of_freedom, test.p_value]),
    ):  # fmt: skip
        values = flatten_numbers([expected[name][key] for key in keys])
        error = compute_relative_error(actual, values)
        yield Measurement(f"relative error: {name}, {', '.join(keys)}", error, LIMIT)

    parallel = refpca.run_parallel_analysis(matrix, HARMAN_SAMPLE_COUNT)
    error = abs(parallel.n_components - 3) + abs(parallel.n_factors - 4)
    yield Measurement("parallel analysis: difference from psych's two counts", error, 0)


def check_fit_indices(data_directory):
    """Compare with the definitions, applied by SciPy to the results of R 4.5.3's factanal."""
    for name, arguments, expected in (
        ("harman74_cor", ["-k", 4, "--covariance", "--n-samples", HARMAN_SAMPLE_COUNT],
         [0.03897385, 0.01581964, 0.05562055, 0.95245973, -698.988631, 0.04118150]),
        ("bfi", ["-k", 5, "--rotation", "oblimin"],
         [0.05383534, 0.05131714, 0.05638845, 0.88136504, 47.935667, 0.02861732]),
    ):  # fmt: skip
        result = run_command("efa", data_directory / f"classic/{name}.csv", *arguments)
        actual = flatten_numbers([result[key] for key in INDEX_KEYS])
        error = max(abs(x - y) for x, y in zip(actual, expected, strict=True))
        yield Measurement(f"difference from R on {name}: {', '.join(INDEX_KEYS)}", error, 1e-6)


def check_polychoric_matrix(data_directory):
    """Compare with psych's polychoric(correct=0, smooth=FALSE, global=FALSE) on complete rows."""
    result = run_command("efa", data_directory / "classic/bfi.csv", "-k", 5, "--polychoric")
    matrix = result["polychoric_matrix"]
    actual = [matrix[0][1], matrix[1][2], *refpca.eigen(matrix)[0][:3]]
    error = compute_max_difference(actual, [-0.4211, 0.5730, 5.725, 2.960, 2.294])
    yield Measurement("difference from psych on bfi: polychoric correlations", error, 5e-4)


def check_personality_traits(data_directory):
    """Each of the 25 items is named for its trait, by its first letter."""
    path = data_directory / "classic/bfi.csv"
    result = run_command("efa", path, "-k", 5, "--rotation", "oblimin")
    pairs = set()
    for name, loadings in zip(result["columns"], zip(*result["loadings"])):
        pairs.add((name[0], max(range(5), key=lambda k: abs(loadings[k]))))
    # Five traits on five distinct factors give five pairs.
    error = len(pairs) - len({factor for _, factor in pairs})
    yield Measurement("bfi: traits that are split over factors, or share one", error, 0)
