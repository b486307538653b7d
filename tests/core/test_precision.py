import struct
from math import copysign, inf, ldexp

import pytest

import refpca
from refpca.core.errors import ParameterError
from refpca.core.precision import BFLOAT16, HALF, round_to_precision
from refpca.embedded.export import export_model


def decode_bits(precision, bits):
    """Return the number with this bit pattern. A bfloat16 is the upper half of a 32-bit float."""
    if precision is HALF:
        return struct.unpack("<e", struct.pack("<H", bits))[0]
    return struct.unpack("<f", struct.pack("<I", bits << 16))[0]


@pytest.mark.parametrize(("precision", "infinity_bits"), [(HALF, 0x7C00), (BFLOAT16, 0x7F80)])
def test_rounding_is_to_nearest_with_ties_to_even(precision, infinity_bits):
    assert decode_bits(precision, infinity_bits - 1) == precision.max_finite
    for bits in [*range(0, infinity_bits, 7), infinity_bits - 1]:
        lower, upper = decode_bits(precision, bits), decode_bits(precision, bits + 1)
        middle = (lower + min(upper, ldexp(2.0, precision.max_exponent))) / 2
        values = [lower, middle * (1 - 1e-15), middle, middle * (1 + 1e-15)]
        expected = [lower, lower, upper if bits % 2 else lower, upper]
        assert precision.round_values(values) == expected
        assert precision.round_values([-x for x in values]) == [-x for x in expected]
    assert copysign(1, precision.round_values([-1e-300])[0]) == -1
    assert precision.round_values([1.7976931348623157e308]) == [inf]


@pytest.mark.parametrize(("name", "x"), [("half", 65520.0), ("single", 1e39), ("double", 10**400)])
def test_an_overflow_raises_value_error(name, x):
    with pytest.raises(ValueError, match=f"beyond the range of {name}"):
        round_to_precision(x, name)


@pytest.mark.parametrize("name", ["half", "bfloat16"])
def test_the_exporter_refuses_a_16_bit_format(name):
    model = refpca.PCA(1).fit([[1, 2], [2, 5], [4, 4]]).model_
    with pytest.raises(ParameterError, match="precision"):
        export_model(model, "c", precision=name)
