"""LAPACK's `dgesvdx`, which SciPy does not wrap, from the OpenBLAS in SciPy's Linux wheel.

With the argument --version, it prints the version of that LAPACK.
"""

import ctypes
import json
import sys
from pathlib import Path

import numpy as np
import scipy.linalg.lapack

COLUMN_MAJOR = 102
[LIBRARY_PATH] = (Path(scipy.__file__).parents[1] / "scipy.libs").glob("libscipy_openblas*")
dgesvdx = ctypes.CDLL(LIBRARY_PATH).scipy_LAPACKE_dgesvdx


def compute_svd(matrix):
    a = np.array(matrix, float, order="F")
    (m, n), k = a.shape, min(a.shape)
    u, s, vt = np.zeros((m, k), order="F"), np.zeros(k), np.zeros((k, n), order="F")
    count, failed_indices = np.zeros(1, np.intc), np.zeros(12 * k, np.intc)
    jobs = map(ctypes.c_char, b"VVA")  # Both sets of vectors, for all values.
    unused_range = ctypes.c_double(0), ctypes.c_double(0), 0, 0
    inputs = COLUMN_MAJOR, *jobs, m, n, a.ctypes, m, *unused_range
    info = dgesvdx(
        *inputs, count.ctypes, s.ctypes, u.ctypes, m, vt.ctypes, k, failed_indices.ctypes
    )
    if info:
        raise RuntimeError(f"dgesvdx returned INFO = {info}")
    return {
        "u": u[:, : count[0]].tolist(),
        "s": s[: count[0]].tolist(),
        "vt": vt[: count[0]].tolist(),
    }


if "--version" in sys.argv:
    print(*scipy.linalg.lapack.ilaver(), sep=".")
else:
    for line in sys.stdin:
        print(json.dumps(compute_svd(json.loads(line)["matrix"])), flush=True)
