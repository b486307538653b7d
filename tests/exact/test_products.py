import pytest
from hypothesis import given
from hypothesis import strategies as st

from refpca.exact.products import compute_inner_products
from tests.strategies import draw_table


@given(draw_table(st.integers(-(2**70), 2**70), rows=(13, 16), columns=(13, 14)))
def test_packed_products_are_the_plain_ones(a):
    expected = [[sum(x * y for x, y in zip(p, q)) for q in a] for p in a]
    assert compute_inner_products(a, a) == expected
    assert compute_inner_products(a, a, lower=True) == [
        row[: i + 1] for i, row in enumerate(expected)
    ]


@pytest.mark.parametrize("bits", [(1, 1), (20, 200), (200, 20), (60, 60)])
@pytest.mark.parametrize("counts", [(3, 40), (40, 3), (40, 40), (70, 33)])
def test_packed_digits_hold_the_largest_products_with_either_side_packed(bits, counts):
    left, right = (
        [[(-1) ** (k // 2) * (2**b - 1)] * 15 for k in range(count)]
        for b, count in zip(bits, counts)
    )
    expected = [[15 * x[0] * y[0] for y in right] for x in left]
    assert compute_inner_products(left, right) == expected
    if len(left) >= len(right):
        lower = [row[: i + 1] for i, row in enumerate(expected)]
        assert compute_inner_products(left, right, lower=True) == lower
