"""Deliberately faulty implementations, each with the text that its diagnosis must contain.

A fault's `run` takes a `MatrixGenerator`, and returns the oracle's report on its result. With the
name of a 16-bit format too, the input and the result are rounded to it. An empty `expected_cause`
means that no cause may be named.
"""

from collections.abc import Callable, Iterable
from math import cos, fsum, nan, sin, sqrt
from typing import NamedTuple

import refpca
from refpca.core.precision import get_precision, round_to_precision
from refpca.oracle import check_covariance, check_eigen, check_pca, check_svd, check_varimax
from refpca.oracle.generators import mirror_upper_triangle, multiply_reproducibly, scale_matrix

from . import reference

ROW_COUNT = 30
ANY_CAUSE = None  # The fault must fail, and several diagnoses would be true.


class Fault(NamedTuple):
    expected_cause: str | None
    run: Callable


FAULTS = {}


def is_diagnosed(fault, report):
    """Return whether the report names the fault's cause, and none where none is expected."""
    if fault.expected_cause is ANY_CAUSE:
        return True
    if not fault.expected_cause:
        return not report.causes
    return fault.expected_cause in " ".join([report.describe_failure(), *report.causes])


def transpose_matrix(a):
    return list(map(list, zip(*a)))


def convert_to_floats(result):
    values, vectors = result
    return list(map(float, values)), [list(map(float, vector)) for vector in vectors]


def map_numbers(function, values, vectors):
    return list(map(function, values)), [list(map(function, vector)) for vector in vectors]


def round_to_single(x):
    return round_to_precision(x, "single")


def round_nested(data, storage):
    """Return a number, or an array as lists, rounded to the format `storage` if there is one."""
    if storage is None or data is None:
        return data
    if isinstance(data, Iterable):
        return [round_nested(item, storage) for item in data]
    return get_precision(storage).round_values([data])[0]


def run_check(check, storage, data, *parts, **options):
    """Return the report on a result whose parts are rounded to `storage`."""
    if storage:
        optional_parts = {key: options[key] for key in ("mean", "scores") if key in options}
        options |= {key: round_nested(part, storage) for key, part in optional_parts.items()}
        options["precision"] = storage
    return check(data, *round_nested(parts, storage), **options)


def draw_table(generator, offset=3.0, row_count=ROW_COUNT):
    rows = generator.draw_uniform(row_count, 4)
    return [[x * (j + 1) + offset for j, x in enumerate(row)] for row in rows]


def compute_true_pca(rows, **options):
    return convert_to_floats(reference.compute_pca(rows, digits=30, **options))


def decompose_matrix(a):
    return convert_to_floats(reference.compute_eigenpairs(a, 30))


def rotate_first_pair(vectors, angle):
    rotation = [[cos(angle), sin(angle)], [-sin(angle), cos(angle)]]
    return multiply_reproducibly(rotation, vectors[:2]) + vectors[2:]


def compute_two_pass_covariance(rows, means=None, ddof=1):
    columns = transpose_matrix(rows)
    means = means or [fsum(column) / len(rows) for column in columns]
    centered = [[x - mean for x in column] for column, mean in zip(columns, means)]
    products = multiply_reproducibly(centered, transpose_matrix(centered))
    return [[x / (len(rows) - ddof) for x in row] for row in products]


def compute_one_pass_covariance(rows):
    n = len(rows)
    columns = transpose_matrix(rows)
    return [
        [(sum(a * b for a, b in zip(x, y)) - sum(x) * sum(y) / n) / (n - 1) for y in columns]
        for x in columns
    ]


def compute_welford_covariance(rows):
    width = len(rows[0])
    means = [0.0] * width
    sums = [[0.0] * width for _ in range(width)]
    for count, row in enumerate(rows, 1):
        before = [x - mean for x, mean in zip(row, means)]
        means = [mean + step / count for mean, step in zip(means, before)]
        for i in range(width):
            for j in range(width):
                sums[i][j] += before[i] * (row[j] - means[j])
    return mirror_upper_triangle(scale_matrix(sums, 1 / (len(rows) - 1)))


def sum_single_means(rows):
    """Return the means as a loop over 32-bit floats computes them."""
    means = []
    for column in zip(*rows):
        total = 0.0
        for x in column:
            total = round_to_single(total + x)
        means.append(round_to_single(total / len(rows)))
    return means


def run_power_iteration(rows):
    covariance = compute_two_pass_covariance(rows)
    vector = [1.0] * 4
    for _ in range(20):
        image = [fsum(a * b for a, b in zip(row, vector)) for row in covariance]
        value = sqrt(fsum(x * x for x in image))
        vector = [x / value for x in image]
    return [value], [vector]


def add_pca_fault(name, cause, solve, offset=3.0, row_count=ROW_COUNT, **options):
    """Add a program that returns solve(rows). In single precision its rows are 32-bit floats."""

    def run_fault(generator, storage=None):
        rows = round_nested(draw_table(generator, offset, row_count), storage)
        if options.get("precision") == "single":
            rows = [list(map(round_to_single, row)) for row in rows]
        return run_check(check_pca, storage, rows, *solve(rows), **options)

    FAULTS[name] = Fault(cause, run_fault)


def add_altered_pca_fault(name, cause, alter, **options):
    """Add a program that returns alter(true variances, true components)."""
    add_pca_fault(name, cause, lambda rows: alter(*compute_true_pca(rows)), **options)


def add_pca_part_fault(name, cause, make_parts):
    """Add a program whose optional parts are make_parts(rows, true scores, variances, vectors)."""

    def run_fault(generator, storage=None):
        rows = round_nested(draw_table(generator), storage)
        values, vectors = compute_true_pca(rows)
        centered = transpose_matrix(map(float, reference.center_values(x)) for x in zip(*rows))
        scores = multiply_reproducibly(centered, transpose_matrix(vectors))
        parts = make_parts(rows, scores, values, vectors)
        return run_check(check_pca, storage, rows, values, vectors, **parts)

    FAULTS[name] = Fault(cause, run_fault)


def add_eigen_fault(name, cause, alter, spectrum=(5.0, 2.0, 2.0, -7.0), **options):
    def run_fault(generator, storage=None):
        a = round_nested(generator.draw_with_spectrum(list(spectrum), len(spectrum)), storage)
        return run_check(check_eigen, storage, a, *alter(*decompose_matrix(a)), **options)

    FAULTS[name] = Fault(cause, run_fault)


def add_svd_fault(name, cause, alter, spectrum=(5.0, 4.0, 2.0, 1.0, 0.5)):
    def run_fault(generator, storage=None):
        a = generator.draw_with_spectrum(list(spectrum), len(spectrum), len(spectrum))
        a = round_nested(a, storage)
        return run_check(check_svd, storage, a, *alter(*refpca.svd(a)))

    FAULTS[name] = Fault(cause, run_fault)


def add_covariance_fault(name, cause, solve, offset=3.0):
    def run_fault(generator, storage=None):
        rows = round_nested(draw_table(generator, offset), storage)
        return run_check(check_covariance, storage, rows, solve(rows))

    FAULTS[name] = Fault(cause, run_fault)


def add_varimax_fault(name, cause, solve):
    def run_fault(generator, storage=None):
        simple = [[0.9, 0.8, 0.3, 0.1, 0.02], [0.1, 0.3, 0.4, 0.9, 0.2]]
        before = round_nested(rotate_first_pair(simple, 0.4 + generator.random() / 4), storage)
        return run_check(check_varimax, storage, before, solve(before))

    FAULTS[name] = Fault(cause, run_fault)


def scale_values(factor):
    return lambda values, vectors: ([factor * x for x in values], vectors)


def solve_with_standard_scaler(rows):
    return scale_values(ROW_COUNT / (ROW_COUNT - 1))(*compute_true_pca(rows, scale=True))


def solve_in_single(covariance):
    return map_numbers(round_to_single, *decompose_matrix(covariance))


def run_absolute_stopping_test(generator, storage=None):
    factor = 1e-3 if storage == "half" else 1e-17
    a = round_nested(
        scale_matrix(mirror_upper_triangle(generator.draw_uniform(3, 3)), factor), storage
    )
    order = sorted(range(3), key=lambda i: -a[i][i])
    vectors = [[float(i == j) for j in range(3)] for i in order]
    return run_check(check_eigen, storage, a, [a[i][i] for i in order], vectors)


# The analysis is not the one that was asked for.
add_pca_fault("divisor n", "divisor is n =", lambda rows: compute_true_pca(rows, ddof=0))
add_pca_fault("no centering", "not centered", lambda rows: compute_true_pca(rows, center=False))
add_pca_fault(
    "correlation", "correlation matrix was used", lambda rows: compute_true_pca(rows, scale=True)
)
add_pca_fault(
    "scaled by n, divided by n - 1", "different divisors", solve_with_standard_scaler, scale=True
)
add_pca_fault("last row omitted", "", lambda rows: compute_true_pca(rows[:-1]))
add_pca_fault(
    "divisor n, within the pass mark",
    "divisor is n =",
    lambda rows: solve_in_single(compute_two_pass_covariance(rows, ddof=0)),
    row_count=4000,
    precision="single",
)
add_pca_fault(
    "no centering, within the pass mark",
    "not centered",
    lambda rows: solve_in_single(compute_two_pass_covariance(rows, [0.0] * 4)),
    offset=0.0,
    row_count=20000,
    precision="single",
)

# Errors at a large offset.
for label, offset in ("", 1e6), (", mild offset", 1e3):
    add_pca_fault(
        f"one-pass covariance{label}",
        "cancellation",
        lambda rows: decompose_matrix(compute_one_pass_covariance(rows)),
        offset,
    )
add_pca_fault(
    "running mean", "", lambda rows: decompose_matrix(compute_welford_covariance(rows)), 1e6
)
add_pca_fault(
    "means summed in a plain loop",
    "summing the means",
    lambda rows: solve_in_single(compute_two_pass_covariance(rows, sum_single_means(rows))),
    offset=10001.0,
    row_count=20000,
    precision="single",
)
add_pca_fault(
    "means summed from the last row to the first",
    "summing the means",
    lambda rows: solve_in_single(compute_two_pass_covariance(rows, sum_single_means(rows[::-1]))),
    offset=10001.0,
    row_count=20000,
    precision="single",
)
add_pca_fault(
    "all variances zero", "", lambda rows: ([0.0] * 4,), 1000.0, 10000, precision="single"
)
add_altered_pca_fault("doubled at an offset", "constant factor, 2", scale_values(2), offset=1e7)

# Values in another convention or format.
add_altered_pca_fault("sums of squares", "no divisor", scale_values(ROW_COUNT - 1))
add_altered_pca_fault("constant factor", "constant factor, 1.25", scale_values(1.25))
add_altered_pca_fault("deviations", "standard deviations", lambda x, v: (list(map(sqrt, x)), v))
add_altered_pca_fault(
    "princomp's deviations", "their divisor is n", lambda x, v: ([sqrt(t * 29 / 30) for t in x], v)
)
add_altered_pca_fault(
    "singular values", "singular values", lambda x, v: ([sqrt(29 * t) for t in x], v)
)
add_altered_pca_fault("shares", "shares", lambda x, v: ([t / fsum(x) for t in x], v))
add_altered_pca_fault(
    "undeclared float32", "32-bit floats", lambda x, v: map_numbers(round_to_single, x, v)
)
for storage, cause in ("half", "float16"), ("bfloat16", "are bfloat16"):
    add_altered_pca_fault(
        f"undeclared {storage}", cause, lambda x, v, storage=storage: round_nested([x, v], storage)
    )
for template in "%g", "%.4f", "%.10e":
    add_altered_pca_fault(
        f"printed with {template}",
        "printed with",
        lambda x, v, template=template: map_numbers(lambda t: float(template % t), x, v),
    )
add_pca_fault(
    "divisor n, printed with %g",
    "(see ddof) the numbers were printed",
    lambda rows: map_numbers(lambda t: float(f"{t:g}"), *compute_true_pca(rows, ddof=0)),
)
add_pca_fault(
    "data held in single precision",
    "",
    lambda rows: compute_true_pca([list(map(round_to_single, row)) for row in rows]),
)
add_altered_pca_fault("one value off by 1e-11", "", lambda x, v: ([x[0] * (1 + 1e-11), *x[1:]], v))
add_altered_pca_fault("one value off by 2.5%", ANY_CAUSE, lambda x, v: ([x[0] * 1.025, *x[1:]], v))
add_altered_pca_fault("NaN", "not a finite number", lambda x, v: ([*x[:3], nan], v))

# Wrong vectors, or the wrong selection or order.
add_pca_fault("power iteration stopped early", ANY_CAUSE, run_power_iteration)
add_altered_pca_fault("transposed", "transposed", lambda x, v: (x, transpose_matrix(v)))
add_altered_pca_fault(
    "two transposed components", "transposed", lambda x, v: (x[:2], transpose_matrix(v[:2]))
)
add_altered_pca_fault("ascending", "ascending", lambda x, v: (x[::-1], v[::-1]))
add_altered_pca_fault(
    "ascending columns, as from eigh",
    "transposed",
    lambda x, v: (x[::-1], transpose_matrix(v[::-1])),
)
add_altered_pca_fault(
    "loadings", "loadings", lambda x, v: (x, [[sqrt(t) * y for y in w] for t, w in zip(x, v)])
)
add_altered_pca_fault("second skipped", "skipped", lambda x, v: (x[::2], v[::2]))
add_altered_pca_fault("first skipped", "skipped", lambda x, v: (x[1:], v[1:]))
add_altered_pca_fault("values sorted without vectors", "paired", lambda x, v: (x, v[::-1]))
add_altered_pca_fault(
    "vectors off by 1e-10", "inaccurate", lambda x, v: (x, rotate_first_pair(v, 1e-10))
)
add_altered_pca_fault(
    "vectors beyond the tolerance",
    "inaccurate",
    lambda x, v: (x, rotate_first_pair(v, 1e-3)),
    tolerance=1e-6,
)
add_altered_pca_fault(
    "vectors off by 0.2", "inaccurate", lambda x, v: (x, rotate_first_pair(v, 0.2))
)
add_altered_pca_fault("an entry short", "wrong shape", lambda x, v: (x, [w[1:] for w in v]))
add_pca_part_fault(
    "uncentered scores",
    "uncentered",
    lambda rows, y, x, v: {"scores": multiply_reproducibly(rows, transpose_matrix(v))},
)
add_pca_part_fault(
    "whitened scores",
    "whitening",
    lambda rows, y, x, v: {"scores": [[s / sqrt(t) for s, t in zip(row, x)] for row in y]},
)
add_pca_part_fault(
    "scores of the other sign", "flipped", lambda rows, y, x, v: {"scores": scale_matrix(y, -1)}
)
add_pca_part_fault(
    "mean over n - 1", "means", lambda rows, y, x, v: {"mean": [sum(c) / 29 for c in zip(*rows)]}
)

add_eigen_fault(
    "sorted by magnitude", "not sorted", lambda x, v: (x[-1:] + x[:-1], v[-1:] + v[:-1])
)
add_eigen_fault("signs of values lost", ANY_CAUSE, lambda x, v: (list(map(abs, x)), v))
add_eigen_fault(
    "one vector for a double value", "orthogonality", lambda x, v: (x, [v[0], v[1], v[1], v[3]])
)
add_eigen_fault(
    "tiny values unsorted",
    "not sorted",
    lambda x, v: ([*x[:2], x[3], x[2]], [*v[:2], v[3], v[2]]),
    spectrum=(1.0, 0.5, 4e-15, 2e-15),
)
add_eigen_fault("largest for magnitude", "skipped", lambda x, v: (x[:1], v[:1]), which="magnitude")
add_eigen_fault(
    "small value without correct digits",
    "relative error",
    lambda x, v: ([*x[:2], x[2] + 1e-15], v),
    spectrum=(1.0, 0.5, 1e-13),
    min_digits=6,
)
add_eigen_fault(
    "one copy of a double value skipped, at order 20",
    "skipped",
    lambda x, v: (x[:1] + x[2:5], v[:1] + v[2:5]),
    spectrum=(30.0, 30.0, *range(18)),
)
FAULTS["absolute stopping test"] = Fault(ANY_CAUSE, run_absolute_stopping_test)

add_svd_fault("v for vt", "vt is transposed", lambda u, s, vt: (u, s, transpose_matrix(vt)))
add_svd_fault(
    "v for vt, without u", "vt is transposed", lambda u, s, vt: (None, s, transpose_matrix(vt))
)
add_svd_fault("squared singular values", "squares", lambda u, s, vt: (u, [x * x for x in s], vt))
add_svd_fault("u and v of opposite sign", ANY_CAUSE, lambda u, s, vt: (scale_matrix(u, -1), s, vt))
add_svd_fault(
    "negative singular values",
    "negative",
    lambda u, s, vt: (scale_matrix(u, -1), [-x for x in s], vt),
)
add_svd_fault(
    "tiny negative singular value",
    "negative",
    lambda u, s, vt: (u, [*s[:2], -1e-17], vt),
    spectrum=(2.0, 1.0, 0.0),
)
add_svd_fault(
    "vectors of small values exchanged, without u",
    "paired",
    lambda u, s, vt: (None, s, [vt[0], vt[2], vt[1]]),
    spectrum=(1.0, 1e-9, 1e-11),
)

add_covariance_fault(
    "covariance with divisor n", "divisor is n =", lambda r: compute_two_pass_covariance(r, ddof=0)
)
add_covariance_fault(
    "covariance without centering",
    "not centered",
    lambda rows: compute_two_pass_covariance(rows, [0.0] * 4),
)
add_covariance_fault(
    "correlation for covariance", "correlation matrix was used", refpca.correlation_matrix
)
add_covariance_fault("covariance in one pass", "cancellation", compute_one_pass_covariance, 1e6)
add_covariance_fault(
    "covariance in undeclared float32",
    "32-bit floats",
    lambda rows: [list(map(round_to_single, row)) for row in compute_two_pass_covariance(rows)],
)
add_covariance_fault(
    "only the upper triangle",
    "",
    lambda rows: [[0.0] * i + row[i:] for i, row in enumerate(compute_two_pass_covariance(rows))],
)

add_varimax_fault("no rotation", "stopped short", lambda factors: factors)
add_varimax_fault(
    "angle 2° short", "stopped short", lambda f: rotate_first_pair(refpca.varimax(f).factors, 0.035)
)
add_varimax_fault("no Kaiser normalization", "Kaiser", lambda f: refpca.varimax(f, False).factors)
add_varimax_fault(
    "left normalized", "not an orthogonal", lambda f: scale_matrix(refpca.varimax(f).factors, 1.01)
)

# A 16-bit format cannot hold the input of these faults, or rounding to it erases their effect.
FAULTS_BEYOND_16_BITS = {
    *["divisor n, within the pass mark", "no centering, within the pass mark"],
    *["one-pass covariance", "one-pass covariance, mild offset", "covariance in one pass"],
    *["running mean", "doubled at an offset", "all variances zero"],
    *["means summed in a plain loop", "means summed from the last row to the first"],
    *["undeclared float32", "undeclared half", "undeclared bfloat16"],
    *["covariance in undeclared float32", "data held in single precision"],
    *["printed with %g", "printed with %.4f", "printed with %.10e"],
    *["one value off by 1e-11", "vectors off by 1e-10", "power iteration stopped early"],
    *["tiny negative singular value", "vectors of small values exchanged, without u"],
}
