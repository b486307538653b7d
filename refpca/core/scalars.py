"""The scalars of other libraries, as Python's own floats, ints and Fractions."""

from .compat import INFINITY, TYPE_CHECKING, make_fraction
from .containers import describe_type
from .errors import DataError
from .limits import MAX_DECIMAL_EXPONENT

if TYPE_CHECKING:
    from .types import ArrayLike

_MISSING_TYPE_NAMES = ("MaskedConstant", "NAType", "NaTType")


def unwrap_scalar(value: ArrayLike) -> ArrayLike:
    """Return an equal float, int or Fraction, None for a missing value, or else the value."""
    if type(value).__name__ in _MISSING_TYPE_NAMES:
        return None
    if getattr(value, "shape", None) == () and hasattr(value, "tolist"):  # A NumPy scalar.
        if getattr(value.dtype, "kind", "") in ("m", "M"):
            raise DataError("", f"{describe_type(value)} is a time, not a number")
        value = value.tolist()
    elif getattr(value, "shape", None) == () and hasattr(value, "item"):  # An xarray scalar.
        return unwrap_scalar(value.to_numpy())
    if isinstance(value, (int, bool)):
        return int(value)
    if isinstance(value, float):
        return float(value)
    if hasattr(value, "denominator"):
        return make_fraction(int(value.numerator), int(value.denominator))
    if hasattr(value, "adjusted") and value and abs(value.adjusted()) > MAX_DECIMAL_EXPONENT:
        raise DataError("", f"{value} is past the limit of 1e±{MAX_DECIMAL_EXPONENT}")
    if hasattr(value, "as_integer_ratio"):  # A Decimal, or an extended-precision float.
        try:
            return make_fraction(*value.as_integer_ratio())
        except ValueError:  # NaN.
            return None
        except OverflowError:
            return INFINITY
    if hasattr(value, "imag"):
        raise DataError("", f"{value} is complex, not a real number")
    return value
