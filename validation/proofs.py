"""The proved results, against mpmath at several times the digits that they need."""

import json
from fractions import Fraction
from math import inf, nextafter, sqrt

import refpca
from refpca import oracle
from refpca.core.complex_numbers import decode_pairs
from refpca.oracle.conformance.gallery import generate_cases
from refpca.oracle.generators import make_wilkinson_matrix
from refpca.verify_certificate import verify_certificate

from . import inputs, reference
from .metrics import Measurement, find_max_error

DIGITS = 200
MAX_ORDER = 25  # mpmath takes too long on a larger matrix at these precisions.


def count_misrounded(actual, bounds, expected, digits=DIGITS):
    """Count the values that are not the nearest float, or whose bounds miss the expected value.

    mpmath's own error, which is allowed for, is a little above 10^-digits of the largest value.
    """
    tolerance = max(map(abs, expected)) / 10 ** (digits - 10)
    count = 0
    for x, (low, high), true in zip(actual, bounds, expected[: len(actual)], strict=True):
        is_nearest = float(true - tolerance) <= x <= float(true + tolerance)
        if not (is_nearest and low - tolerance <= true <= high + tolerance):
            count += 1
    return count


def measure_vector_error(actual, values, vectors, digits=DIGITS):
    """Return the largest error of an entry, in units of 2^-52.

    For a repeated value it is the root mean square of the entries outside the eigenspace.
    """
    tolerance = max(map(abs, values)) / 10 ** (digits // 2)
    errors = []
    for k, (v, expected) in enumerate(zip(actual, vectors)):
        if sum(abs(x - values[k]) <= tolerance for x in values) == 1:
            pairs = list(zip(map(Fraction, v), expected))
            errors.append(min(max(abs(x - sign * y) for x, y in pairs) for sign in (1, -1)))
        else:
            order = [k, *range(k), *range(k + 1, len(values))]
            distance = reference.compute_subspace_error(
                [v], [values[i] for i in order], [vectors[i] for i in order], tolerance
            )
            errors.append(distance / sqrt(len(v)))
    return float(max(errors) / Fraction(reference.ULP))


def is_accepted(certificate):
    try:
        verify_certificate(certificate)
    except ValueError:
        return False
    return True


def measure_certificates(name, results):
    """Require that each result's certificate is accepted, and none with a value one ulp off."""
    rejected_count = 0
    change_outcomes = []
    for result in results:
        certificate = json.loads(json.dumps(result.get_certificate()))
        values = result.s if isinstance(result, oracle.ProvedSVD) else result.values
        if certificate["values"] != values or not is_accepted(certificate):
            rejected_count += 1
        for index, value in enumerate(values):
            for direction in -inf, inf:
                changed = [*values[:index], nextafter(value, direction), *values[index + 1 :]]
                change_outcomes.append(is_accepted(certificate | {"values": changed}))
    yield Measurement(f"{name}: rejected certificates, of {len(results)}", rejected_count, 0)
    change_count = len(change_outcomes)
    yield Measurement(
        f"{name}: accepted one-ulp changes, of {change_count}", sum(change_outcomes), 0
    )


def list_gallery_inputs(task, key, field="real"):
    """Return the gallery's inputs whose shorter side is at most MAX_ORDER."""
    matrices = [case.request[key] for case in generate_cases(task, seed=1, field=field)]
    return [a for a in matrices if min(len(a), len(a[0])) <= MAX_ORDER]


def measure_eigen_proofs():
    matrices = list_gallery_inputs("eigen", "matrix")
    matrices += [make_wilkinson_matrix(20), [[1, 2**-53], [2**-53, 1]]]
    misrounded_count = 0
    errors = []
    results = list(map(oracle.eigen, matrices))
    for a, result in zip(matrices, results):
        values, vectors = reference.compute_eigenpairs(a, DIGITS)
        misrounded_count += count_misrounded(result.values, result.bounds, values)
        errors.append(measure_vector_error(result.vectors, values, vectors))
    yield Measurement(f"eigen: misrounded values in {len(matrices)} matrices", misrounded_count, 0)
    yield Measurement("eigen: error of a vector entry, in 2^-52", find_max_error(errors), 1)
    yield from measure_certificates("eigen", results)


def measure_svd_proofs():
    matrices = list_gallery_inputs("svd", "matrix")
    misrounded_count = 0
    errors = []
    results = [oracle.svd(a, full=True) for a in matrices]
    for a, result in zip(matrices, results):
        expected = reference.compute_singular_values(a, DIGITS)
        misrounded_count += count_misrounded(result.s, result.bounds, expected)
        for rows, actual in (a, result.vt), (list(zip(*a)), list(zip(*result.u))):
            if len(actual) <= MAX_ORDER:
                gram = reference.compute_covariance_matrix(rows, 0, center=False)
                values, vectors = reference.compute_eigenpairs(gram, 2 * DIGITS)
                errors.append(measure_vector_error(actual, values, vectors, 2 * DIGITS))
    yield Measurement(f"svd: misrounded values in {len(matrices)} matrices", misrounded_count, 0)
    yield Measurement("svd: error of a vector entry, in 2^-52", find_max_error(errors), 1)
    yield from measure_certificates("svd", results)


def measure_pca_proofs():
    tables = [rows for rows in list_gallery_inputs("pca", "data") if len(rows[0]) < 20]
    for kind in "mixed", "decimals":
        tables += [inputs.generate_table(kind, *shape) for shape in ((12, 4), (6, 6), (4, 9))]
    misrounded_count = 0
    errors = []
    for rows in tables:
        for scale in False, True:
            pca = refpca.PCA(scale=scale, solver="exact").fit(rows)
            digits = 100 if scale else DIGITS  # The reference's correlations have 120 digits.
            values, vectors = reference.compute_pca(rows, scale=scale, digits=DIGITS)
            misrounded_count += count_misrounded(
                pca.explained_variance_, pca.bounds_, values, digits
            )
            errors.append(measure_vector_error(pca.components_, values, vectors, digits))
    yield Measurement(f"PCA: misrounded variances in {2 * len(tables)} fits", misrounded_count, 0)
    yield Measurement("PCA: error of a component entry, in 2^-52", find_max_error(errors), 1)


def measure_proofs():
    """Check eigen, svd and PCA on the gallery."""
    yield from measure_eigen_proofs()
    yield from measure_svd_proofs()
    yield from measure_pca_proofs()
    for task, solve in ("eigen", oracle.eigen), ("svd", oracle.svd):
        matrices = map(decode_pairs, list_gallery_inputs(task, "matrix", "complex"))
        yield from measure_certificates(f"complex {task}", list(map(solve, matrices)))


def measure_stcollection_proofs(data):
    """Check the values of the tridiagonal and bidiagonal matrices of STCollection."""
    digits = 2 * DIGITS
    counts = []
    results = []
    for is_bidiagonal, a in inputs.read_stcollection(data):
        if is_bidiagonal:
            result = oracle.svd(a)
            actual, expected = result.s, reference.compute_singular_values(a, digits)
        else:
            result = oracle.eigen(a)
            actual, expected = result.values, reference.compute_eigenvalues(a, digits)
        counts.append(count_misrounded(actual, result.bounds, expected, digits))
        results.append(result)
    yield Measurement(f"misrounded values in {len(counts)} matrices", sum(counts), 0)
    yield from measure_certificates("STCollection", results)
