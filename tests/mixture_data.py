"""Seeded mixtures of known end members."""

from random import Random

from refpca.oracle.generators import multiply_reproducibly

END_MEMBERS = [[70, 10, 15, 5], [10, 50, 20, 20], [5, 5, 30, 60]]


def generate_mixtures(seed=0, count=3):
    """Return the proportions, with the pure members in rows 3, 4, ..., and the samples."""
    random = Random(seed)
    weights = [[random.random() for _ in range(count)] for _ in range(15)]
    weights[3:3] = [[float(i == j) for j in range(count)] for i in range(count)]
    proportions = [[x / sum(row) for x in row] for row in weights]
    return proportions, multiply_reproducibly(proportions, END_MEMBERS[:count])


def generate_noisy_mixtures(seed, noise=2.0):
    """Return mixtures of three end members, with a fourth dimension of noise."""
    random = Random(seed)
    samples = generate_mixtures(seed)[1]
    return [[x + random.uniform(-noise, noise) for x in row] for row in samples]


def permute_table(rows, row_order, column_order):
    return [[rows[i][j] for j in column_order] for i in row_order]
