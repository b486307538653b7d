"""A closed-form eigensolver for symmetric 2 x 2 matrices, as a function and as a program."""

import json
import sys
from math import atan2, cos, sin, sqrt


def solve(request):
    (a, b), (_, d) = request["matrix"]
    radius = sqrt((a - d) * (a - d) / 4 + b * b)  # The defect: these squares leave the range.
    angle = atan2(2 * b, a - d) / 2
    return {
        "values": [(a + d) / 2 + radius, (a + d) / 2 - radius],
        "vectors": [[cos(angle), sin(angle)], [-sin(angle), cos(angle)]],
    }


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(solve(json.loads(line))), flush=True)
