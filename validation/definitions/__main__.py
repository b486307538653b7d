"""Compare every reported number with its definition, and fail if one differs or has none."""

import argparse
import sys

from .topics import find_topics, measure_topic


def main():
    topics = find_topics()
    parser = argparse.ArgumentParser("python -m validation.definitions", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(topics), default=list(topics))
    exit_status = 0
    for name in parser.parse_args().only:
        measurement = measure_topic(topics[name])
        print(f"{measurement.name}: {measurement.value}", flush=True)
        if not measurement.ok:
            exit_status = 1
    return exit_status


if __name__ == "__main__":
    sys.exit(main())
