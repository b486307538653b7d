"""The inverse, the quasi-Newton step and the bounded Newton method, on closed forms."""

from math import exp, log

import pytest
from pytest import approx

from refpca.linalg.inversion import invert_matrix
from refpca.optimize.bounded_newton import Evaluation, minimize_above_bound
from refpca.optimize.quasi_newton import StepHistory


def test_inverse_undoes_two_row_exchanges():
    inverse = invert_matrix([[0.0, 1.0, 2.0], [1.0, 0.0, 3.0], [4.0, -3.0, 8.0]])
    expected = [[-4.5, 7, -1.5], [-2, 4, -1], [1.5, -2, 0.5]]
    assert inverse == [approx(row) for row in expected]


def test_zero_pivot_raises_zero_division_error():
    with pytest.raises(ZeroDivisionError):
        invert_matrix([[1.0, 2.0], [2.0, 4.0]])


def test_conjugate_steps_determine_the_hessian():
    history = StepHistory()  # The Hessian is [[2, 1], [1, 2]].
    history.add_step([1.0, 1.0], [0.0, 0.0], [3.0, 3.0])
    history.add_step([1.0, -1.0], [0.0, 0.0], [1.0, -1.0])
    assert history.compute_step([4.0, 5.0], [7.0, 9.0]) == approx([-1, -2])


class SeparableFunction(Evaluation):
    """exp(x) - 3x + exp(y) - y/10 + (z² - 4)², whose last term is concave near z = 0."""

    def __init__(self, point):
        x, y, z = point
        loss = exp(x) - 3 * x + exp(y) - y / 10 + (z * z - 4) ** 2
        super().__init__(point, loss, [exp(x) - 3, exp(y) - 0.1, 4 * z * (z * z - 4)], 1e-14)

    def compute_hessian(self):
        x, y, z = self.x
        return [[exp(x), 0.0, 0.0], [0.0, exp(y), 0.0], [0.0, 0.0, 12 * z * z - 16]]


def test_minimum_leaves_one_bound_and_reaches_another():
    result = minimize_above_bound(SeparableFunction, [-5.0, 2.0, 0.1], -1.0)
    assert result.x == approx([log(3), -1, 2], abs=1e-15)


def test_only_a_known_minimum_that_is_approached_ends_the_iteration():
    known = minimize_above_bound(SeparableFunction, [0.0, 0.0, -1.5], -3.0)
    assert minimize_above_bound(SeparableFunction, [2.0, 1.0, -2.5], -3.0, 0.0, [known]) is known
    other = minimize_above_bound(SeparableFunction, [2.0, 1.0, 2.5], -3.0, 0.0, [known])
    assert other.x == approx([log(3), log(0.1), 2], abs=1e-15)
