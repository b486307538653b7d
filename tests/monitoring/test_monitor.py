import copy
import json
import pickle
import re
from array import array
from fractions import Fraction
from math import inf, nan
from pathlib import Path
from random import Random
from statistics import fmean

import mpmath
import pytest
from pytest import approx

import refpca
from refpca import Monitor
from refpca.monitoring.calibration import StatisticSummary, approximate_student_quantile
from validation.monitoring import (
    count_alarms,
    draw_pattern,
    draw_signals,
    generate_noisy_runs,
    generate_runs,
    measure_monitor_rates,
    train_by_rows,
)

PATTERN = draw_pattern(Random(0), 8, 2)
ROWS = draw_signals(Random(1), 600, PATTERN)
NEW_ROWS = draw_signals(Random(2), 40, PATTERN)
each_training = pytest.mark.parametrize("train", [Monitor.fit, train_by_rows])


def replace_reading(row, index, value):
    return [*row[:index], value, *row[index + 1 :]]


def score_rows(monitor, rows):
    return [vars(monitor.score_row(row)) for row in rows]


@each_training
def test_heavy_tails_raise_alarms_at_the_rate(train):
    rows = draw_signals(Random(3), 10_000, PATTERN, has_heavy_tails=True)
    monitor = train(Monitor(2, false_alarm_rate=0.04), rows[:4000])
    assert 0.028 < count_alarms(monitor, rows[4000:]) / 6000 < 0.05


@each_training
def test_a_faulty_sensor_is_named(train):
    monitor = train(Monitor(2), ROWS)
    for index in range(8):
        result = monitor.score_row(replace_reading(NEW_ROWS[0], index, 40.0))
        assert (result.alarm, result.leading_variable) == (True, index)


@pytest.mark.parametrize("value", [nan, inf, -inf, None, 1e200, -1.7e308, 10**400, 10**200])
def test_an_invalid_or_overflowing_reading_is_an_alarm_that_names_it(value):
    result = Monitor(2).fit(ROWS[:60]).score_row(replace_reading(NEW_ROWS[0], 5, value))
    assert list(vars(result).values()) == [True, inf, inf, 5]


def test_persistence_counts_successive_rows_across_a_restart():
    monitor = Monitor(2, persistence=3).fit(ROWS)
    normal = monitor.model_.mean_
    abnormal = replace_reading(normal, 0, 50.0)
    rows = [abnormal, abnormal, normal, abnormal, abnormal]
    assert count_alarms(monitor, rows) == 0
    monitor = pickle.loads(pickle.dumps(monitor))
    alarms = [monitor.score_row(row).alarm for row in (abnormal, abnormal, normal, abnormal)]
    assert alarms == [True, True, False, False]


@each_training
@pytest.mark.parametrize("resolution", [0, 0.001])
@pytest.mark.parametrize("level", [0, 0.012])
def test_no_result_depends_on_a_unit(train, resolution, level):
    rows = [[*row, level] for row in ROWS]
    new_rows = [[*refpca.Moments(ROWS).mean(), level + change] for change in (0.001, 0.288)]
    new_rows += [[*row, level] for row in NEW_ROWS]
    results = []
    for unit in 1, 1000, 1e-9:

        def convert_rows(table, unit=unit):
            return [[row[0] / unit, *row[1:-1], row[-1] * unit] for row in table]

        monitor = Monitor(2, min_deviations=[0] * 8 + [resolution * unit])
        results.append(score_rows(train(monitor, convert_rows(rows)), convert_rows(new_rows)))
    for one_step, large_change, *others in results:
        assert others == list(map(approx, results[0][2:]))
        assert one_step["alarm"] == (not resolution)
        assert (large_change["alarm"], large_change["leading_variable"]) == (True, 8)
        assert large_change["reconstruction_error"] == approx(288**2 if resolution else inf)


def test_a_sensor_that_varies_in_one_block_only_is_accepted():
    rows = [[*row, float(index == 7)] for index, row in enumerate(ROWS)]
    assert count_alarms(Monitor(2).fit(rows), [[*row, 0.0] for row in NEW_ROWS]) <= 2


def test_a_constant_sensor_that_changes_in_calibration_is_an_error():
    monitor = train_by_rows(Monitor(2), [[*row, 0.0] for row in ROWS])
    with pytest.raises(refpca.DataError, match=r"column 8: .* min_deviations"):
        monitor.calibrate_row([*ROWS[0], 1.0])


@each_training
@pytest.mark.parametrize("rows", [[[1.0, 2.0]] * 50, [[x, 2 * x] for x, *_ in ROWS]])
def test_rows_without_a_residual_raise_an_alarm_only_off_their_subspace(train, rows):
    monitor = pickle.loads(pickle.dumps(train(Monitor(2), rows)))
    assert count_alarms(monitor, rows) <= len(rows) // 100
    assert monitor.score_row([1, 2.001]).alarm


@each_training
@pytest.mark.parametrize("seed", range(5))
def test_short_training_on_slow_signals_is_refused_with_enough_rows_advised(train, seed):
    with pytest.raises(refpca.DataError, match="too short") as error:
        train(Monitor(2), draw_signals(Random(seed), 100, PATTERN, 0.99)).score_row(ROWS[0])
    row_count = int(re.search(r"at least (\d+) rows", str(error.value))[1])
    assert 500 < row_count < 10_000
    train(Monitor(2), draw_signals(Random(seed), row_count, PATTERN, 0.99)).score_row(ROWS[0])


@each_training
@pytest.mark.parametrize("seed", range(5))
def test_noise_does_not_hide_that_a_short_record_is_slow(train, seed):
    rows = draw_signals(Random(seed), 200, PATTERN, 0.995, has_white_noise=True)
    with pytest.raises(refpca.DataError, match="too short"):
        train(Monitor(2), rows).score_row(ROWS[0])


@pytest.mark.parametrize(
    ("row_count", "noise", "factor_rhos"),
    [(300, 1.0, [[0.996], [0.996]]), (320, 0.5, [[0.993], [0.3]])],
)
def test_accepted_records_of_slow_signals_under_noise_keep_the_rate(row_count, noise, factor_rhos):
    runs = generate_noisy_runs(20, (row_count, 7), noise, factor_rhos)
    for rates in measure_monitor_rates(runs, 2).values():
        assert fmean(rates) < 3


def test_short_records_of_moderately_correlated_rows_are_accepted():
    for rates in measure_monitor_rates(generate_runs(5, (150, 8), rho=0.5)).values():
        assert len(rates) == 5 and fmean(rates) < 2


@each_training
def test_a_sensor_that_drifts_outside_the_components_is_refused(train):
    rows = [[*row[:-1], row[-1] + index / 100] for index, row in enumerate(ROWS[:300])]
    with pytest.raises(refpca.DataError, match="too short"):
        train(Monitor(2), rows).score_row(ROWS[0])


def test_the_error_of_a_short_learning_phase_is_no_slow_signal():
    rows = draw_signals(Random(0), 12_000, draw_pattern(Random(0), 3, 1))
    monitor = train_by_rows(Monitor(1, 0.05), rows[:40])
    for row in rows[40:10_000]:
        monitor.calibrate_row(row)
    assert count_alarms(monitor, rows[10_000:]) / 2000 == approx(0.05, abs=0.015)


@each_training
def test_rounding_errors_in_the_residual_are_no_slow_signal(train):
    rows = draw_signals(Random(0), 100, draw_pattern(Random(0), 2, 2), 0.5)
    limits = [
        train(Monitor(2), [[x * unit for x in row] for row in rows]).limits_.hotelling_t2
        for unit in (1, 3, 7, 0.1)
    ]
    assert limits == approx([limits[0]] * 4)


def test_the_levels_of_batches_are_bounded():
    summary = StatisticSummary()
    for index in range(4**7):
        summary.add_value(index % 2, [index % 2], 1)
    assert [series.count for series in summary.levels] == [4**i for i in range(7, 0, -1)]


def test_a_monitor_with_the_key_series_opens_and_calibrates_on():
    rows = draw_signals(Random(1), 2000, draw_pattern(Random(0), 3, 1), 0.9)
    monitor = refpca.load(Path(__file__).with_name("monitor_with_series.json"))  # Of rows[:800].
    expected = train_by_rows(Monitor(1), rows[:800])
    assert score_rows(monitor, [[1, 2, 3]]) == [approx(vars(expected.score_row([1, 2, 3])))]
    assert vars(monitor.limits_) == approx(vars(expected.limits_), rel=0.1)
    for row in rows[800:]:
        monitor = pickle.loads(pickle.dumps(monitor)) if row is rows[900] else monitor
        monitor.calibrate_row(row)
        expected.calibrate_row(row)
    assert vars(monitor.limits_) == approx(vars(expected.limits_), rel=0.02)


@each_training
def test_a_long_drift_is_refused(train):
    rows = [[x + index * index / 1000 for x in row] for index, row in enumerate(ROWS * 5)]
    with pytest.raises(refpca.DataError, match="too short"):
        train(Monitor(1), rows).score_row(ROWS[0])


@each_training
def test_white_noise_does_not_hide_a_drift(train):
    random = Random(0)
    rows = [[index / 1000 + random.gauss(0, 0.5) for _ in range(4)] for index in range(3000)]
    with pytest.raises(refpca.DataError, match="too short"):
        train(Monitor(2), rows).score_row(ROWS[0])


def test_restarts_in_every_phase_change_no_bit(working_directory):
    monitor = Monitor(2, 0.05, persistence=2, min_deviations=[0.001] * 8)
    expected = train_by_rows(copy.deepcopy(monitor), ROWS[:100])
    for index, row in enumerate(ROWS[:100]):
        refpca.save(monitor, "monitor.json")
        monitor = refpca.load("monitor.json")
        (monitor.learn_row if index < 50 else monitor.calibrate_row)(row)
    assert pickle.dumps(monitor) == pickle.dumps(expected)
    assert score_rows(monitor, NEW_ROWS) == score_rows(expected, NEW_ROWS)


def list_paths(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 2)):
            yield (*path, key)
            yield from list_paths(value[key], (*path, key))


@pytest.mark.parametrize("is_calibrated", [False, True])
def test_a_damaged_field_raises_format_error(working_directory, is_calibrated):
    monitor = Monitor(2, min_deviations=[0] * 8)
    for index, row in enumerate(ROWS[:60]):
        (monitor.calibrate_row if is_calibrated and index > 30 else monitor.learn_row)(row)
    refpca.save(monitor, "monitor.json")
    file = working_directory / "monitor.json"
    text = file.read_text()
    for *parents, key in list_paths(json.loads(text)):
        document = parent = json.loads(text)
        for name in parents:
            parent = parent[name]
        if parent[key] is not None:
            parent[key] = "invalid"
            file.write_text(json.dumps(document))
            with pytest.raises(refpca.FormatError, match=r"monitor\.json"):
                refpca.load("monitor.json")


def test_the_summary_stays_small_and_keeps_the_upper_quantile():
    random = Random(0)
    values = [random.lognormvariate(0, 1) ** 2 for _ in range(20_000)]
    summary = StatisticSummary()
    for value in values:
        summary.add_value(value, [value**0.5], 1)
    assert len(summary.histogram) == 256
    assert 1 < summary.compute_limit(0.005) / sorted(values)[-100] <= 1 + 1 / 32


@pytest.mark.parametrize(
    ("freedom", "tolerance"), [(2, 0.35), (5, 0.025), (30, 0.001), (5000, 0.003)]
)
@pytest.mark.parametrize("probability", [0.05, 0.005, 0.0005])
def test_the_student_quantile_is_close_and_not_low(probability, freedom, tolerance):
    def compute_survival(t):
        return (
            mpmath.betainc(freedom / 2, 0.5, 0, freedom / (freedom + t * t), regularized=True) / 2
        )

    t = approximate_student_quantile(probability, freedom)
    assert compute_survival(t * 1.001) < probability < compute_survival(t / (1 + tolerance))


def test_rows_may_be_any_container_and_labels_are_matched():
    pandas, numpy = pytest.importorskip("pandas"), pytest.importorskip("numpy")
    names, row = list("abcdefgh"), NEW_ROWS[0]
    monitor = pickle.loads(pickle.dumps(Monitor(2).fit(pandas.DataFrame(ROWS, columns=names))))
    series = pandas.Series(row, names)[::-1]
    rows = [tuple(row), array("d", row), numpy.array(row), series, list(map(Fraction, row))]
    rows += series.to_frame().T.itertuples(index=False)
    assert score_rows(monitor, rows) == score_rows(monitor, [row] * 6)
    for value in inf, nan:
        values = numpy.float32(replace_reading(row, 3, value))
        assert {monitor.score_row(x).leading_variable for x in (values, list(values))} == {3}


@pytest.mark.parametrize(
    ("method", "row", "message"),
    [
        ("learn_row", ROWS[0][:7], "7 columns, not 8"),
        ("learn_row", replace_reading(ROWS[0], 2, nan), "column 2"),
        ("learn_row", replace_reading(ROWS[0], 2, "1"), "column 2"),
        ("calibrate_row", replace_reading(ROWS[0], 4, 1e300), "column 4"),
        ("fit", ROWS[:19], "at least 20 rows"),
        ("fit", [[1.0]] * 50, "n_components must be at most 1"),
    ],
)
def test_an_error_changes_nothing(method, row, message):
    monitor = Monitor(2)
    for normal_row in ROWS[:10]:
        monitor.learn_row(normal_row)
    expected = pickle.dumps(monitor)
    with pytest.raises(ValueError, match=message):
        getattr(monitor, method)(row)
    assert pickle.dumps(monitor) == expected


def test_the_phases_have_an_order():
    monitor = Monitor(2)
    with pytest.raises(refpca.NotFittedError):
        monitor.score_row(ROWS[0])
    with pytest.raises(ValueError, match="learning needs"):
        monitor.calibrate_row(ROWS[0])
    with pytest.raises(ValueError, match="at least 20 rows; got 10"):
        train_by_rows(monitor, ROWS[:20]).score_row(ROWS[0])
    with pytest.raises(ValueError, match="cannot follow"):
        monitor.learn_row(ROWS[0])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_components", 0.9),
        ("false_alarm_rate", 1),
        ("scale", "yes"),
        ("persistence", 0),
        ("min_deviations", 0.1),
        ("min_deviations", [-1] * 8),
        ("min_deviations", [1] * 7),
    ],
)
def test_an_invalid_parameter_raises(name, value):
    with pytest.raises(refpca.ParameterError, match=name):
        Monitor(**{"n_components": 2, name: value}).fit(ROWS)
