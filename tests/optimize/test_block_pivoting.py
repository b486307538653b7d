from math import sumprod
from random import Random

import pytest

from refpca import ConvergenceError
from refpca.optimize.block_pivoting import NonnegativeSolver


@pytest.mark.parametrize("seed", range(40))
def test_minimizer_satisfies_the_optimality_conditions(seed):
    random = Random(seed)
    count, width = random.randint(1, 8), random.randint(1, 8)  # If count > width, G is singular.
    factors = [[random.randint(-2, 3) for _ in range(width)] for _ in range(count)]
    sample = [random.gauss() for _ in range(width)]
    gram = [[float(sumprod(f, g)) for g in factors] for f in factors]
    b = [sumprod(f, sample) for f in factors]
    for initial_support in [], range(count):
        x = NonnegativeSolver(gram).minimize_quadratic(b, initial_support)
        for x_i, row, b_i in zip(x, gram, b, strict=True):
            gradient = sumprod(row, x) - b_i
            assert x_i >= 0 and gradient > -1e-10 and abs(x_i * gradient) < 1e-10


def test_pivot_limit_raises_convergence_error():
    with pytest.raises(ConvergenceError):
        NonnegativeSolver([[1.0]]).minimize_quadratic([1.0], [], max_pivots=1)
