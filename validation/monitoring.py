"""The false-alarm rates of the formulas for limits and of `Monitor`."""

from contextlib import suppress
from math import sqrt, sumprod
from random import Random
from statistics import fmean

import refpca

from .metrics import Measurement

# A name, the true variances, and the number of components kept.
SPECTRA = [
    ("equal residual variances", [100, 50] + [1] * 6, 2),
    ("one dominant residual direction", [100, 50, 5] + [0.1] * 5, 2),
    ("a single residual direction", [9, 4, 1], 2),
    ("geometric variances", [2.0**-k for k in range(10)], 3),
]
# For 1,000 x 12 rows: a name, the options of `draw_signals`, and the allowed rates in percent.
SIGNALS = [
    ("independent", {}, (0.5, 1.5)),
    ("t₅ tails", {"has_heavy_tails": True}, (0.5, 1.5)),
    ("ρ = 0.9", {"rho": 0.9}, (0.5, 1.5)),
    ("ρ = 0.99", {"rho": 0.99}, (0, 3)),
    ("ρ = 0.99 under white noise", {"rho": 0.99, "has_white_noise": True}, (0, 3)),
]
# A name, the standard deviation of the white noise, and the ρ of each term of each factor.
SLOW_SIGNALS = [
    ("ρ = 0.96", 0.5, [[0.96], [0.96]]),
    ("ρ = 0.992", 0.2, [[0.992], [0.992]]),
    ("ρ = 0.996", 1.0, [[0.996], [0.996]]),
    ("one slow factor", 0.5, [[0.993], [0.3]]),
    ("three time scales", 0.5, [[0.2, 0.9, 0.996], [0.2, 0.9, 0.996]]),
]
TEST_ROW_COUNT = 1000
FAULT_START = 160  # The index of the first faulty row in a Tennessee Eastman test file.


def draw_gaussian_rows(variances, row_count, random):
    deviations = list(map(sqrt, variances))
    return [[random.gauss(0, s) for s in deviations] for _ in range(row_count)]


def measure_false_alarm_rates(variances, component_count, row_count, model_count, test_count):
    """Return how often T² and the reconstruction error of new rows exceed their 1% limits."""
    random = Random(0)
    t2_count = residual_count = 0
    for _ in range(model_count):
        pca = refpca.PCA(component_count).fit(draw_gaussian_rows(variances, row_count, random))
        limits = pca.compute_control_limits(0.01)
        rows = draw_gaussian_rows(variances, test_count, random)
        t2_count += sum(x > limits.hotelling_t2 for x in pca.hotelling_t2(rows))
        residual_count += sum(
            x > limits.reconstruction_error for x in pca.reconstruction_error(rows)
        )
    return t2_count / (model_count * test_count), residual_count / (model_count * test_count)


def check_control_limits():
    for name, variances, component_count in SPECTRA:
        for row_count in 200, 2000:
            rates = measure_false_alarm_rates(variances, component_count, row_count, 40, 1500)
            error = max(abs(100 * rate - 1) for rate in rates)
            title = f"distance of the alarm rates from 1%: {name}, {row_count} rows"
            yield Measurement(title, error, 0.3)


def draw_signals(random, row_count, pattern, rho=0.0, has_heavy_tails=False, has_white_noise=False):
    """Return rows of factors and noise, which have the lag-1 autocorrelation `rho`."""

    def draw_value():
        divisor = sqrt(random.gammavariate(2.5, 0.4)) if has_heavy_tails else 1  # Student's t₅.
        return random.gauss(0, 1) / divisor

    count = len(pattern[0])
    state = [draw_value() for _ in range(count + len(pattern))]
    rhos = [rho] * count + [0.0 if has_white_noise else rho] * len(pattern)
    rows = []
    for _ in range(row_count):
        state = [r * x + sqrt(1 - r * r) * draw_value() for r, x in zip(rhos, state)]
        factors = state[:count]
        rows.append([sumprod(v, factors) + 0.3 * x for v, x in zip(pattern, state[count:])])
    return rows


def draw_noisy_signals(random, row_count, pattern, noise, factor_rhos):
    """Return rows of white noise and of factors, each a sum of series with these ρ."""
    factors = [
        [
            sum(terms) / sqrt(len(rhos))
            for terms in zip(*[draw_series(random, row_count, rho) for rho in rhos])
        ]
        for rhos in factor_rhos
    ]
    return [[sumprod(v, f) + random.gauss(0, noise) for v in pattern] for f in zip(*factors)]


def draw_series(random, length, rho):
    value = random.gauss(0, 1)
    for _ in range(length):
        value = rho * value + sqrt(1 - rho * rho) * random.gauss(0, 1)
        yield value


def draw_pattern(random, width=12, count=3):
    return [[random.gauss(0, 1) for _ in range(count)] for _ in range(width)]


def train_by_rows(monitor, rows):
    """Learn the first half of the rows and calibrate on the second, as a device does."""
    for row in rows[: len(rows) // 2]:
        monitor.learn_row(row)
    for row in rows[len(rows) // 2 :]:
        monitor.calibrate_row(row)
    return monitor


def count_alarms(monitor, rows):
    return sum(monitor.score_row(row).alarm for row in rows)


def generate_runs(run_count, shape=(1000, 12), **options):
    """Yield training rows of `draw_signals`, and test rows."""
    for random in map(Random, range(run_count)):
        pattern = draw_pattern(random, shape[1])
        rows = draw_signals(random, shape[0], pattern, **options)
        yield rows, draw_signals(random, TEST_ROW_COUNT, pattern, **options | {"rho": 0.0})


def generate_noisy_runs(run_count, shape, noise, factor_rhos):
    """Yield training rows of `draw_noisy_signals`, and test rows."""
    for random in map(Random, range(run_count)):
        pattern = draw_pattern(random, shape[1], len(factor_rhos))
        rows = draw_noisy_signals(random, shape[0], pattern, noise, factor_rhos)
        yield rows, draw_noisy_signals(random, 300, pattern, noise, [[0]] * len(factor_rhos))


def measure_monitor_rates(runs, count=3):
    """Return the false alarm rate of each run that is not refused, by the method of training.

    The test rows are independent draws from the signals' distribution, which has the same mean
    rate as a long run of them.
    """
    rates = {"fit": [], "by rows": []}
    for rows, test_rows in runs:
        for name, train in ("fit", refpca.Monitor.fit), ("by rows", train_by_rows):
            with suppress(refpca.DataError):
                alarm_count = count_alarms(train(refpca.Monitor(count), rows), test_rows)
                rates[name].append(100 * alarm_count / len(test_rows))
    return rates


def check_monitor():
    run_count = 40
    for title, options, (low, high) in SIGNALS:
        for method, rates in measure_monitor_rates(generate_runs(run_count, **options)).items():
            name = f"{title}, {method}"
            yield Measurement(f"false alarms in % for 1%: {name}", fmean(rates), high)
            if low:
                yield Measurement(f"shortfall from 1%: {name}", 1 - fmean(rates), 1 - low)
            max_refused = 0 if method == "fit" else 2  # A device can go on calibrating.
            yield Measurement(f"runs refused: {name}", run_count - len(rates), max_refused)
    runs = generate_runs(run_count, (100, 12), rho=0.99)
    for method, rates in measure_monitor_rates(runs).items():
        yield Measurement(f"runs accepted: 100 rows at ρ = 0.99, {method}", len(rates), 0)
    rate = fmean(measure_monitor_rates(generate_runs(10, (50, 200)), 10)["fit"])
    yield Measurement("distance in % from 1%: 50 x 200, 10 components, fit", abs(rate - 1), 0.7)


def check_slow_signals():
    run_count = 20
    for title, *options in SLOW_SIGNALS:
        for row_count in 320, 480:
            runs = generate_noisy_runs(run_count, (row_count, 7), *options)
            for method, rates in measure_monitor_rates(runs, 2).items():
                name = f"{title}, {row_count} rows, {method}, {run_count - len(rates)} refused"
                yield Measurement(f"false alarms in % for 1%: {name}", fmean(rates or [0]), 3)


def check_tennessee_eastman(data_directory):
    """The simulated plant of Downs and Vogel, in the data sets of Braatz's group."""

    def read_rows(name):
        lines = (data_directory / "process" / f"{name}.dat").read_text().splitlines()
        return [list(map(float, line.split())) for line in lines]

    monitor = refpca.Monitor(11).fit(zip(*read_rows("d00")))  # That file has a row per variable.
    rows = read_rows("d00_te")
    yield Measurement(
        "false alarms in % for 1%", 100 * count_alarms(monitor, rows) / len(rows), 2.5
    )
    for fault, limit in (1, 1), (4, 15):
        rows = read_rows(f"d{fault:02}_te")[FAULT_START:]
        missed = 100 - 100 * count_alarms(monitor, rows) / len(rows)
        yield Measurement(f"rows of fault {fault} that are missed, in %", missed, limit)
