"""Cross-validation and the bootstrap, on seeded samples whose true model is known."""

from math import sqrt, sumprod
from random import Random

import refpca

from .metrics import Measurement

RUN_COUNT = 30
ROW_COUNT = 200
# Orthogonal loadings, with the variances 16, 4, 1 and 1/4.
PRINCIPAL_LOADINGS = [
    [deviation * x / 5 for x in direction]
    for deviation, direction in zip(
        [4, 2, 1, 0.5], [[1, 2, 2, 4], [-2, 1, -4, 2], [-2, 4, 1, -2], [-4, -2, 2, 1]]
    )
]
# Each variable loads on one factor, so this is the optimum of oblimin.
FACTOR_PATTERN = [[0.85, 0.8, 0.75, 0, 0, 0], [0, 0, 0, 0.75, 0.7, 0.7]]
FACTOR_CORRELATION = 0.3


def draw_planted_rows(random, row_count, column_count, rank):
    """Return unit noise plus `rank` components. The weakest adds about 0.64 to each variance."""
    columns = [[random.gauss(0, 0.8 + k / 2) for k in range(rank)] for _ in range(column_count)]
    scores = [[random.gauss() for _ in range(rank)] for _ in range(row_count)]
    return [[sumprod(y, column) + random.gauss() for column in columns] for y in scores]


def check_planted_ranks():
    random = Random(0)
    for shape in (120, 20), (30, 100):
        for ranks in [0], [1, 3, 5]:
            planted = ranks * (RUN_COUNT // len(ranks))
            chosen = [
                refpca.cross_validate_pca(draw_planted_rows(random, *shape, rank), 8).n_components
                for rank in planted
            ]
            miss_count = sum(a != b for a, b in zip(chosen, planted))
            title = f"share of {len(planted)} tables of {shape[0]} x {shape[1]} with a wrong rank"
            yield Measurement(f"{title}: planted {ranks}", miss_count / len(planted), 0.1)


def draw_principal_rows(random, autocorrelation=0.0):
    """Return rows whose scores are stationary first-order autoregressions."""
    scores, rows = [random.gauss() for _ in PRINCIPAL_LOADINGS], []
    for _ in range(ROW_COUNT):
        scores = [random.gauss(autocorrelation * y, sqrt(1 - autocorrelation**2)) for y in scores]
        rows.append([sumprod(scores, column) for column in zip(*PRINCIPAL_LOADINGS)])
    return rows


def draw_factor_rows(random):
    rows = []
    for _ in range(ROW_COUNT):
        first = random.gauss()
        factors = first, random.gauss(FACTOR_CORRELATION * first, sqrt(1 - FACTOR_CORRELATION**2))
        columns = zip(*FACTOR_PATTERN)
        rows.append([random.gauss(sumprod(factors, x), sqrt(1 - sumprod(x, x))) for x in columns])
    return rows


def measure_coverage(title, bootstraps, true_loadings):
    """Yield how far the coverage of the loadings, and of the variances, is from 94%."""
    hits = {"loadings": [], "variances": []}
    for bootstrap in bootstraps:
        loadings, variances = bootstrap.loadings, bootstrap.explained_variance
        for k, estimate in enumerate(loadings.estimate):
            truth = max(true_loadings, key=lambda t: sumprod(t, estimate) ** 2 / sumprod(t, t))
            sign = 1 if sumprod(truth, estimate) > 0 else -1
            triples = zip(loadings.low[k], truth, loadings.high[k])
            hits["loadings"] += [low <= sign * x <= high for low, x, high in triples]
            hits["variances"].append(variances.low[k] <= sumprod(truth, truth) <= variances.high[k])
    for name, flags in hits.items():
        percentage = 100 * sum(flags) / len(flags)
        yield Measurement(
            f"{title}: {percentage:.1f}% of {name} covered; distance from 94",
            abs(percentage - 94),
            4,
        )


def check_bootstrap_coverage():
    random = Random(0)

    def run_bootstraps(estimator, draw_rows, sample_count, resample_count, rotation=None):
        for seed in range(sample_count):
            yield refpca.run_bootstrap(
                estimator, draw_rows(random), resample_count, rotation, seed=seed
            )

    bootstraps = run_bootstraps(refpca.PCA(), draw_principal_rows, 80, 79)
    yield from measure_coverage("PCA", bootstraps, PRINCIPAL_LOADINGS)
    bootstraps = run_bootstraps(
        refpca.EOF(), lambda random: draw_principal_rows(random, 0.7), 50, 119
    )
    yield from measure_coverage("EOFs, autocorrelation 0.7", bootstraps, PRINCIPAL_LOADINGS)
    bootstraps = run_bootstraps(refpca.FactorAnalysis(2), draw_factor_rows, 40, 41, "oblimin")
    yield from measure_coverage("Factors, oblimin", bootstraps, FACTOR_PATTERN)
