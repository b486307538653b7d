"""Measure every figure of accuracy, and fail if one exceeds its limit."""

import argparse
import inspect
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from . import (
    accuracy,
    complex_matrices,
    factors,
    fields,
    fuzzing,
    gate,
    lectures,
    mixtures,
    monitoring,
    proofs,
    published,
    resampling,
    scale,
    verdicts,
)
from .metrics import MissingToolError


def check_definitions():
    """Compare every reported number with its definition. This needs NumPy and SciPy."""
    from .definitions.seeded_faults import measure_seeded_faults
    from .definitions.topics import find_topics, measure_topic

    topics = find_topics()
    yield from map(measure_topic, topics.values())
    yield from measure_seeded_faults(topics)


# Each check yields `Measurement`s. One that has a parameter is given the data directory.
CHECKS = [
    check_definitions,
    accuracy.check_statistics,
    accuracy.check_solvers,
    accuracy.check_pca,
    accuracy.check_wide_and_truncated_pca,
    lectures.check_lectures,
    published.check_nist,
    published.check_classic,
    published.check_weights_and_gaps,
    published.check_applications,
    published.check_eofs,
    published.check_stcollection,
    factors.check_rotations,
    factors.check_common_factors,
    factors.check_fit_indices,
    factors.check_polychoric_matrix,
    factors.check_personality_traits,
    fields.check_netcdf,
    fields.check_imputation,
    fields.check_band_memory,
    mixtures.check_mixtures,
    monitoring.check_control_limits,
    monitoring.check_monitor,
    monitoring.check_slow_signals,
    monitoring.check_tennessee_eastman,
    proofs.measure_proofs,
    proofs.measure_stcollection_proofs,
    verdicts.check_faults,
    verdicts.check_false_alarms,
    complex_matrices.check_complex_faults,
    complex_matrices.check_complex_false_alarms,
    fuzzing.check_fuzzer_finds_defect,
    fuzzing.check_fuzzer_false_alarms,
    gate.check_baselines,
    gate.check_hang_shrinks,
    resampling.check_planted_ranks,
    resampling.check_bootstrap_coverage,
    scale.check_memory,
    scale.check_cluster,
    scale.check_pyodide,
]


def get_check_name(check):
    """Return the name for --only: that of the function, without its verb."""
    return check.__name__.split("_", 1)[-1]


def run_check(check, data_directory):
    """Return the check's measurements, or a MissingToolError that names what it lacks."""
    if inspect.signature(check).parameters:
        if not data_directory:
            return MissingToolError("--data")
        check = partial(check, data_directory)
    try:
        return list(check())
    except MissingToolError as error:
        return error
    except ModuleNotFoundError as error:
        return MissingToolError(f"the package {error.name}")


def main():
    names = list(map(get_check_name, CHECKS))
    parser = argparse.ArgumentParser("python -m validation", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--data", type=Path, help="the directory of public data sets")
    parser.add_argument("--no-skips", action="store_true", help="fail if a check cannot run")
    args = parser.parse_args()
    checks = [check for check in CHECKS if get_check_name(check) in args.only]
    missed_count = skipped_count = 0
    with ProcessPoolExecutor() as pool:
        results = pool.map(partial(run_check, data_directory=args.data), checks)
        for check, result in zip(checks, results):
            print(f"\n{get_check_name(check):<86}{'actual':>10}{'limit':>10}")
            if isinstance(result, MissingToolError):
                print(f"  skipped: it needs {result}")
                skipped_count += 1
                continue
            for measurement in result:
                name, value, limit = measurement
                verdict = "ok" if measurement.ok else "MISSED"
                print(f"  {name:<84}{float(value):>10.3g}{limit:>10g}  {verdict}", flush=True)
                if not measurement.ok:
                    missed_count += 1
    print(f"\n{missed_count} figures missed, {skipped_count} checks skipped")
    return 1 if missed_count or (args.no_skips and skipped_count) else 0
