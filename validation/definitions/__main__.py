"""Compare every reported number with its definition, and fail if one differs or has none."""

import argparse
import sys
from itertools import chain

from .seeded_faults import measure_seeded_faults
from .topics import find_topics, measure_topic


def main():
    topics = find_topics()
    parser = argparse.ArgumentParser("python -m validation.definitions", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(topics), help="without seeded faults")
    names = parser.parse_args().only
    measurements = (measure_topic(topics[name]) for name in names or topics)
    exit_status = 0
    for measurement in chain(measurements, [] if names else measure_seeded_faults(topics)):
        print(f"{measurement.name}: {measurement.value}", flush=True)
        if not measurement.ok:
            exit_status = 1
    return exit_status


if __name__ == "__main__":
    sys.exit(main())
