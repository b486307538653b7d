"""NumPy: `eigh`, `svd`, `cov`, and a PCA by the SVD of the centered data."""

import json
import sys

import numpy as np


def read_matrix(request, dtype):
    matrix = np.array(request["matrix"], dtype)
    return matrix[..., 0] + 1j * matrix[..., 1] if request.get("field") == "complex" else matrix


def encode_array(array):
    return (np.stack([array.real, array.imag], -1) if np.iscomplexobj(array) else array).tolist()


def handle_request(request):
    dtype = np.float32 if request.get("precision") == "single" else np.float64
    match request["task"]:
        case "pca":  # NumPy sums pairwise only along contiguous memory, hence column-major order.
            data = np.array(request["data"], dtype, order="F")
            _, s, vt = np.linalg.svd(data - data.mean(axis=0), full_matrices=False)
            return {"variances": s**2 / (len(data) - 1), "components": vt}
        case "covariance":
            data = np.array(request["data"], dtype)
            return {"matrix": np.atleast_2d(np.cov(data, rowvar=False, dtype=dtype))}
        case "eigen":  # NumPy returns ascending values, and vectors as columns.
            values, vectors = np.linalg.eigh(read_matrix(request, dtype))
            return {"values": values[::-1], "vectors": vectors.T[::-1]}
        case "svd":
            u, s, vt = np.linalg.svd(read_matrix(request, dtype), full_matrices=False)
            return {"u": u, "s": s, "vt": vt}
    return {"skip": "NumPy has no routine for this task"}


for line in sys.stdin:
    print(json.dumps(handle_request(json.loads(line)), default=encode_array), flush=True)
