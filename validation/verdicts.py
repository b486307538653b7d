"""The checks must pass LAPACK, and must fail each faulty implementation."""

from refpca.oracle import check_covariance, check_eigen, check_pca, check_svd
from refpca.oracle.generators import MatrixGenerator

from .faults import FAULTS, FAULTS_BEYOND_16_BITS, is_diagnosed, round_nested, run_check
from .metrics import Measurement

SEEDS_PER_FAULT = 5
FAMILY_COUNT = 7
TABLE_COUNTS = {"double": 1000, "single": 1000, "half": 150, "bfloat16": 150}
# The powers of ten of graded columns, of an offset and of an extreme scale.
DECADES = {"double": (5, 12, 12), "single": (5, 4, 12), "half": (1, 2, 1), "bfloat16": (5, 2, 12)}
STORAGE_FORMATS = ("half", "bfloat16")


def check_faults():
    runs = [
        (fault, fault.run(MatrixGenerator(seed)))
        for fault in FAULTS.values()
        for seed in range(SEEDS_PER_FAULT)
    ]
    missed_count = sum(report.status != "fail" for _, report in runs)
    name = f"of {len(FAULTS)} faults on {SEEDS_PER_FAULT} inputs each, missed"
    yield Measurement(name, missed_count, 0)
    yield Measurement("misdiagnosed", sum(not is_diagnosed(*run) for run in runs), 0)
    visible = [fault for name, fault in FAULTS.items() if name not in FAULTS_BEYOND_16_BITS]
    for storage in STORAGE_FORMATS:
        missed_count = sum(
            fault.run(MatrixGenerator(seed), storage).status != "fail"
            for fault in visible
            for seed in range(SEEDS_PER_FAULT)
        )
        yield Measurement(
            f"of {len(visible)} faults in {storage} precision, missed", missed_count, 0
        )


def draw_table(seed, precision):
    """Return a seeded array. One in three is wide enough to be judged without a full proof."""
    import numpy as np

    random = np.random.default_rng(seed)
    row_count = int(random.choice([2, 3, 5, 12, 40, 300]))
    width = int(random.integers(1, 13) if seed % 3 else random.integers(16, 50))
    noise = random.normal(size=(row_count, width))
    grading, offset, scale = DECADES[precision]
    match seed % FAMILY_COUNT:
        case 0:
            table = noise
        case 1:  # Small integers.
            table = random.integers(-3, 4, size=noise.shape)
        case 2:  # Graded columns.
            table = noise * 10.0 ** random.uniform(-grading, grading, size=width)
        case 3:  # Rank two.
            table = random.normal(size=(row_count, 2)) @ random.normal(size=(2, width))
        case 4:  # An offset.
            table = noise + 10.0 ** random.uniform(0, offset)
        case 5:  # Constant columns.
            table = noise * random.integers(0, 2, size=width) + 0.1
        case _:  # An extreme scale.
            table = noise * 10.0 ** random.uniform(-scale, scale)
    return store_array(table.astype(np.float64 if precision == "double" else np.float32), precision)


def store_array(array, precision):
    """Return the array with the same dtype, rounded to `precision` if that has 16 bits."""
    if precision not in STORAGE_FORMATS:
        return array
    stored = array.copy()
    stored[:] = round_nested(array, precision)
    return stored


def judge_lapack(seed, precision):
    """Judge LAPACK's syevd and gesdd on one table: whole, in part, and as the two routes to a PCA.

    For a 16-bit format they compute in single precision, and their results are rounded.
    """
    from scipy.linalg import eigh, svd  # numpy.linalg would compute float32 in double precision.

    x = draw_table(seed, precision)
    divisor = x.dtype.type(len(x) - 1)
    mean = x.mean(axis=0)
    z = x - mean
    covariance = z.T @ z / divisor
    values, columns = eigh(covariance, driver="evd")
    u, s, vt = svd(z, full_matrices=False)
    # The direct checks get matrices that the format holds.
    symmetric, general = store_array(covariance, precision), store_array(z, precision)
    eigenvalues, eigenvectors = eigh(symmetric, driver="evd")
    left, singular_values, right = svd(general, full_matrices=False)
    k = 1 + seed % len(s)

    def judge_result(check, data, *parts, **options):
        storage = precision if precision in STORAGE_FORMATS else None
        return run_check(check, storage, data, *parts, precision=precision, **options)

    return [
        judge_result(check_eigen, symmetric, eigenvalues[::-1], eigenvectors.T[::-1]),
        judge_result(check_eigen, symmetric, eigenvalues[:k], eigenvectors.T[:k], which="smallest"),
        judge_result(check_svd, general, left, singular_values, right),
        judge_result(check_svd, general, None, singular_values[:k], right[:k]),
        judge_result(check_pca, x, values[::-1], columns.T[::-1], mean=mean),
        judge_result(check_pca, x, s[:k] ** 2 / divisor, vt[:k], scores=(u * s)[:, :k]),
        judge_result(check_covariance, x, covariance, mean),
    ]


def check_false_alarms():
    for precision, table_count in TABLE_COUNTS.items():
        reports = [r for seed in range(table_count) for r in judge_lapack(seed, precision)]
        statuses = [report.status for report in reports]
        name = f"{precision} precision, {len(reports)} checks on {table_count} tables"
        yield Measurement(f"{name}: false alarms", statuses.count("fail"), 0)
        # A few tables have two or three rows that differ only in the offset's last digits.
        yield Measurement(
            f"{name}: inconclusive", statuses.count("inconclusive"), len(reports) // 200
        )
        ratio = max(m.ratio / m.mark for report in reports for m in report.measures)
        yield Measurement(f"{precision} precision: largest error over its pass mark", ratio, 1)
