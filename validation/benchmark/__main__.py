"""Print the tables of docs/speed.md and the ratios to the last release. Fail on a missed ratio."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from . import checks, device, features, micropython, release, sizes, targets
from .timing import Settings

# Each function prints a table, and returns the number of missed ratios or None.
TABLES = {
    "targets": targets.print_target_table,
    "speedups": release.print_speedup_table,
    "checks": checks.print_check_table,
    "complex": checks.print_complex_check_table,
    "features": features.print_feature_table,
    "sizes": sizes.print_size_table,
    "micropython": micropython.print_micropython_table,
    "device": device.print_device_table,
    "regressions": release.print_regression_table,
}


def main():
    parser = argparse.ArgumentParser("python -m validation.benchmark", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--data", type=Path, help="the directory of public data sets")
    parser.add_argument(
        "--rows", type=re.compile, default="", metavar="REGEX", help="time only the matching rows"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        settings = Settings(args.data, Path(directory), args.rows)
        missed_counts = [TABLES[name](settings) for name in args.only]
    return 1 if any(missed_counts) else 0


if __name__ == "__main__":
    sys.exit(main())
