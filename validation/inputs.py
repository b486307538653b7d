"""Seeded inputs, and the files of the data directory."""

import csv
from decimal import Decimal
from fractions import Fraction
from random import Random

from refpca.oracle.generators import MatrixGenerator, scale_matrix

KINDS = {
    "unit noise": lambda random: random.gauss(0, 1),
    "offset 1e15": lambda random: 1e15 + random.randrange(1000) / 8,
    "1e-150 to 1e150": lambda random: random.gauss(0, 1) * 10.0 ** random.randint(-150, 150),
    "near 1e-160": lambda random: random.gauss(0, 1e-160),
    "integers past 2^53": lambda random: 10**30 + random.randrange(10**6),
    "fractions": lambda random: Fraction(random.randint(-99, 99), random.randint(1, 30)),
    "decimals": lambda random: Decimal(10**12 + random.randrange(10**4)) / 1000,
    "mixed": lambda random: random.choice(
        [random.random(), random.randrange(9), Fraction(1, 3), Decimal("0.1")]
    ),
}


def generate_table(kind, rows, columns, seed=0):
    random = Random(seed)
    return [[KINDS[kind](random) for _ in range(columns)] for _ in range(rows)]


def generate_lapack_families(m, n=0, seed=0):
    """Yield LAPACK's families, m x n or symmetric, and each also scaled to 1e300 and 1e-300."""
    for case in MatrixGenerator(seed).generate_lapack_families(m, n):
        a = case.rows
        yield a
        largest = max(abs(x) for row in a for x in row)
        if largest and not case.name.endswith(("huge", "tiny")):
            yield from (
                scale_matrix(scale_matrix(a, 1 / largest), factor) for factor in (1e300, 1e-300)
            )


def generate_wide_range_matrix(m, n=0, seed=0):
    """Return a matrix whose entries range from 1e-300 to 1e300; without n, a symmetric one."""
    random = Random(seed)
    a = [
        [random.uniform(-1, 1) * 10.0 ** random.randint(-300, 300) for _ in range(n or m)]
        for _ in range(m)
    ]
    return a if n else [[a[min(i, j)][max(i, j)] for j in range(m)] for i in range(m)]


def generate_conditioned_table(rows, columns, condition, offset=0.0, seed=0):
    """Return a table whose singular values fall evenly, in logarithm, by the condition number."""
    values = [condition ** (-k / (columns - 1)) for k in range(columns)]
    return scale_matrix(
        MatrixGenerator(seed).draw_with_spectrum(values, rows, columns), 1.0, offset
    )


def read_csv(path):
    with open(path, newline="") as file:
        return list(csv.reader(file))


def read_stcollection(data):
    """Yield (is it bidiagonal, matrix) for each file of the collection."""
    for name, kind, *_ in read_csv(data / "stcollection/index.csv")[1:]:
        tokens = (data / "stcollection" / name).read_text().upper().replace("D", "E").split()
        n, bidiagonal = int(tokens[0]), "bidiagonal" in kind
        a = [[0.0] * n for _ in range(n)]
        for i in range(n):
            a[i][i] = float(tokens[3 * i + 2])
            if i + 1 < n:
                a[i][i + 1] = float(tokens[3 * i + 3])
                a[i + 1][i] = 0.0 if bidiagonal else a[i][i + 1]
        yield bidiagonal, a


def read_sst(data):
    """Return the frames, with None for land, and their latitudes."""
    rows = [
        [float(x) if x else None for x in row] for row in read_csv(data / "sst/sst_ndjfm_anom.csv")
    ]
    latitudes = [float(row[0]) for row in read_csv(data / "sst/latitudes.csv")[1:]]
    return [[row[i : i + 30] for i in range(0, 540, 30)] for row in rows], latitudes


def read_rocks(data):
    lines = (data / "compositional/rocks.txt").read_text().splitlines()
    return [list(map(float, line.split())) for line in lines if line.strip()]
