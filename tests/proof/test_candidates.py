"""The search affects only speed, so these tests bound the precision that it needs."""

from random import Random

import pytest

from refpca.oracle.generators import MatrixGenerator, make_wilkinson_matrix, mirror_upper_triangle
from refpca.proof.answers import build_eigen_problem
from refpca.proof.refinement import prove_eigenpairs
from refpca.proof.roundings import Rounding
from validation import reference
from validation.proofs import count_misrounded

ORDER = 12


def make_gram_matrix(row_count, draw_entry):
    random = Random(0)
    rows = [[draw_entry(random, j) for j in range(ORDER)] for _ in range(row_count)]
    return [[sum(x[i] * x[j] for x in rows) for j in range(ORDER)] for i in range(ORDER)]


CASES = {
    "random": (mirror_upper_triangle(MatrixGenerator(0).draw_uniform(ORDER, ORDER)), 90),
    "rank-deficient": (make_gram_matrix(6, lambda random, j: random.randint(-9, 9)), 90),
    "nearly rank-deficient": (make_gram_matrix(6, lambda random, j: random.gauss()), 150),
    "graded": (make_gram_matrix(ORDER, lambda random, j: random.gauss() * 10.0**j), 200),
    "Hilbert": ([[1 / (i + j + 1) for j in range(ORDER)] for i in range(ORDER)], 150),
    "Wilkinson": (make_wilkinson_matrix(10), 150),
}


@pytest.mark.parametrize("name", CASES)
def test_proof_needs_little_precision(name):
    a, max_bits = CASES[name]
    rounding = Rounding()
    proof = prove_eigenpairs(build_eigen_problem(a), [rounding])
    assert proof.bits <= max_bits
    values = [rounding(low) for low, _ in proof.bounds]
    assert count_misrounded(values, proof.bounds, reference.compute_eigenvalues(a, 100), 100) == 0
