"""Real libraries must go from red to green with a baseline, and back to red with a regression.

Every finding is confirmed with mpmath, and a hang must shrink to an input with a simple rule.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import mpmath

from refpca.oracle.measures.criteria import SVD_MARK

from .metrics import Measurement, MissingToolError
from .peers import ADAPTER_DIRECTORY, DGESVDX, ML_MATRIX, OPENCV
from .reference import ULP, compute_singular_values

HANGING_ML_MATRIX_VERSION = "6.15.1"
TIMEOUT = 3  # Seconds. Each hang of ml-matrix takes this long.
FUZZ = ["fuzz", "--only", "dense", "--orders", "1-35", "--cases", 100, "--shrink-calls", 100]
CONFORM = ["conform", "--orders", "1-40"]
# For each library: its job, and an edit of its adapter that rounds to 32 bits.
JOBS = [
    (ML_MATRIX, FUZZ, ("svd.diagonal", "svd.diagonal.map(Math.fround)")),
    (OPENCV, CONFORM, ("s.ravel()", "s.ravel().astype(np.float32)")),
    (DGESVDX, CONFORM, ("s[: count[0]]", "s[: count[0]].astype(np.float32)")),
]
INLINE_SOURCE_OPTIONS = {".py": ["-c"], ".mjs": ["--input-type=module", "-e"]}


def run_job(arguments, program):
    """Return the exit status and the JSON output of `refpca conform` or `refpca fuzz`."""
    command = [sys.executable, "-m", "refpca", *arguments, "--task", "svd", "--json"]
    command += ["--timeout", TIMEOUT, "--", *program]
    process = subprocess.run(list(map(str, command)), cwd=ADAPTER_DIRECTORY, stdout=subprocess.PIPE)
    return process.returncode, json.loads(process.stdout)


def measure_reply_error(a, reply, true_values):
    """Return the largest error of the values, the product or the vectors, in n·ulp, by mpmath."""
    if len(reply["s"]) != len(true_values):
        return mpmath.inf
    with mpmath.workdps(40):
        u, s, vt = (mpmath.matrix(reply[key]) for key in ("u", "s", "vt"))
        if not all(map(mpmath.isfinite, [*u, *s, *vt])):
            return mpmath.inf
        differences = [
            (s - mpmath.matrix(true_values)) / true_values[0],
            (u * mpmath.diag(s) * vt - mpmath.matrix(a)) / true_values[0],
            u.T * u - mpmath.eye(len(s)),
            vt * vt.T - mpmath.eye(len(s)),
        ]
        return max(mpmath.mnorm(x, 1) for x in differences) / (max(u.rows, vt.cols) * ULP)


def is_confirmed(finding):
    """Return whether mpmath gives the finding's true values, and rejects its reply, if any."""
    a = finding["request"]["matrix"]
    true_values = list(map(float, compute_singular_values(a)))
    pairs = zip(finding["answer"]["s"], true_values, strict=True)
    if any(abs(x - y) > ULP * y + 1e-50 * true_values[0] for x, y in pairs):
        return False
    reply = finding["reply"]
    return reply is None or measure_reply_error(a, reply, true_values) > SVD_MARK


def check_baselines():
    for library, job, edit in JOBS:
        library.get_version()  # Raises MissingToolError if it is not installed.
        program = library.build_command()
        source = ADAPTER_DIRECTORY / library.adapter
        edited_source = source.read_text().replace(*edit)
        regressed_program = [program[0], *INLINE_SOURCE_OPTIONS[source.suffix], edited_source]
        with tempfile.TemporaryDirectory() as directory:
            job = [*job, "--baseline", Path(directory, "baseline.json")]
            _, first = run_job([*job, "--update-baseline"], program)
            title = f"{library.name}, {first['failed']} known failures"
            yield Measurement(f"{title}: no finding", not first["findings"], 0)
            unconfirmed_count = sum(not is_confirmed(x) for x in first["findings"])
            yield Measurement("  findings that mpmath does not confirm", unconfirmed_count, 0)
            yield Measurement("  exit status with the baseline", run_job(job, program)[0], 0)
            status, regressed = run_job(job, regressed_program)
            is_red = status == 1 and regressed["passed"] and regressed["baseline"]["new"]
            yield Measurement("  values rounded to 32 bits are missed", not is_red, 0)


def check_hang_shrinks():
    if ML_MATRIX.get_version() != HANGING_ML_MATRIX_VERSION:
        raise MissingToolError(f"ml-matrix {HANGING_ML_MATRIX_VERSION}")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "ones.json")
        path.write_text(json.dumps({"task": "svd", "matrix": [[1.0] * 64] * 48}))
        _, result = run_job(["fuzz", "--replay", path], ML_MATRIX.build_command())
    [finding] = result["findings"]
    entries = [x for row in finding["request"]["matrix"] for x in row]
    yield Measurement("ml-matrix, 48 x 64 ones: no hang", finding["failure_kind"] != "timeout", 0)
    yield Measurement("  entries after shrinking, against 30 x 27", len(entries), 30 * 27)
    yield Measurement("  entries that are not 1", sum(x != 1 for x in entries), 0)
    yield Measurement("  not confirmed by mpmath", not is_confirmed(finding), 0)
