"""`Monitor`, trained in either way, and `refpca transform` on a saved one."""

import json

import numpy as np
from scipy import signal

import refpca

from .comparison import Derived, Excluded, compare_results
from .monitor_reference import ReferenceScorer, define_limits, score_blocks
from .pca_reference import describe_rows
from .printed import run_command, write_csv
from .topics import Topic

COMPONENT_COUNT = 2
RESOLUTION = 0.25  # Of the last variable, if it is "unresolved".


def generate_signals(row_count, case):
    """Return five variables in unequal units with heavy tails, and one that may hardly vary."""
    generator = np.random.default_rng(0)
    pattern = generator.normal(size=(2, 6))
    sources = signal.lfilter(
        [1], [1, -case["rho"]], generator.standard_t(5, (row_count, 8)), axis=0
    )
    rows = (sources[:, :2] @ pattern + 0.4 * sources[:, 2:]) * np.arange(1, 7) + 10
    if case["row_count"] > 1000:  # A cycle so slow that only the batches show it.
        rows += 4 * np.outer(np.sin(np.arange(row_count) / 50), pattern[0] * np.arange(1, 7))
    if case["unresolved"]:
        rows[:, -1] = 10 + RESOLUTION * (generator.random(row_count) < 0.1)
    return rows


def train_monitor(case, rows, path):
    """Return a monitor that, if the case says so, was saved and loaded in each phase."""
    names = "false_alarm_rate", "scale", "persistence"
    resolutions = [0] * 5 + [RESOLUTION] if case["unresolved"] else None
    monitor = refpca.Monitor(COMPONENT_COUNT, *[case[name] for name in names], resolutions)
    if case["training"] == "fit":
        steps = [("fit", [rows])]
    else:
        steps = zip(["learn_row"] * 2 + ["calibrate_row"] * 2, np.split(rows, 4))
    for method, arguments in steps:
        for argument in arguments:
            getattr(monitor, method)(argument)
        if case["loaded"]:
            refpca.save(monitor, path)
            monitor = refpca.load(path)
    return monitor


def compare_monitor(case, directory):
    rows, new_rows = np.split(generate_signals(case["row_count"] + 60, case), [-60])
    new_rows[20:30, 1] += 12
    path = directory / "monitor.json"
    monitor = train_monitor(case, rows, path)

    # An unresolved variable that stays within one step has no part in any result.
    width = 5 if case["unresolved"] else 6
    options = True, case["scale"], 1
    learned_rows = rows if case["training"] == "fit" else rows[: len(rows) // 2]
    scorer = ReferenceScorer(
        describe_rows(learned_rows[:, :width], None, *options), COMPONENT_COUNT
    )
    if case["training"] == "fit":
        runs = score_blocks(rows[:, :width], np.ones(len(rows)), COMPONENT_COUNT, options)
    else:
        held_out = rows[len(learned_rows) :, :width]
        runs = [scorer.score_run(held_out, np.ones(len(held_out)))]
    limits = define_limits(runs, case["false_alarm_rate"], case["training"] == "rows")
    results = scorer.define_results(new_rows[:, :width], limits, case["persistence"])
    refpca.save(monitor, path)

    def describe_model(model):
        saved_limits = model.compute_control_limits(case["false_alarm_rate"])
        return [model.mean_, model.explained_variance_, model.n_samples_, vars(saved_limits)]

    model = [learned_rows.mean(axis=0), scorer.variances, len(learned_rows), limits]
    row_results = [dict(zip(results, values)) for values in zip(*results.values())]
    definitions = {name: case[name] for name in ("false_alarm_rate", "scale", "persistence")}
    definitions |= dict.fromkeys(("fit", "learn_row", "calibrate_row"), Excluded("gives no number"))
    definitions |= {
        "n_components": COMPONENT_COUNT,
        "min_deviations": [0] * 5 + [RESOLUTION] if case["unresolved"] else None,
        "limits_": Derived(vars, limits),
        "model_": Derived(describe_model, model),
        "score_row": Derived(lambda method: list(map(method, new_rows)), row_results),
    }
    yield from compare_results(monitor, definitions, "Monitor")

    names = list("abcdef")
    table_path = write_csv(directory / "new.csv", new_rows, names)
    document = json.loads(run_command("transform", path, table_path, "--json"))
    results["leading_variable"] = [names[j] for j in results["leading_variable"]]
    results["control_limits"] = limits
    yield from compare_results({key: document[key] for key in results}, results, "transform --json")


OPTIONS = {
    "training": ["fit", "rows"],
    "row_count": [120, 400, 1200],
    "rho": [0, 0.6],
    "false_alarm_rate": [0.01, 0.2],
    "scale": [True, False],
    "persistence": [1, 3],
    "unresolved": [False, True],
    "loaded": [False, True],
}
TOPICS = [Topic("monitor", OPTIONS, compare_monitor)]
