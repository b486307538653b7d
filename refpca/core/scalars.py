"""The last step of the conversion: from each entry of a container to a number."""

from math import isfinite

from .compat import TYPE_CHECKING, make_fraction
from .containers import describe_type
from .errors import DataError, InfiniteValueError
from .limits import MAX_DECIMAL_EXPONENT

if TYPE_CHECKING:
    from .types import ArrayLike, Number

_MISSING_TYPE_NAMES = ("NoneType", "MaskedConstant", "NAType", "NaTType")


def convert_number(value: ArrayLike) -> Number | None:
    """Return the value as a finite float, an int or a Fraction, or None if it is missing."""
    if type(value).__name__ in _MISSING_TYPE_NAMES:
        return None
    if getattr(value, "shape", None) == () and hasattr(value, "tolist"):  # A NumPy scalar.
        if getattr(value.dtype, "kind", "") in ("m", "M"):
            raise DataError("", f"{describe_type(value)} is a time, not a number")
        value = value.tolist()
    elif getattr(value, "shape", None) == () and hasattr(value, "item"):  # An xarray scalar.
        return convert_number(value.to_numpy())
    if value is None:
        return None
    if isinstance(value, (int, bool)):
        return int(value)
    if isinstance(value, float):
        if isfinite(value):
            return float(value)
    elif hasattr(value, "as_integer_ratio") or hasattr(value, "denominator"):
        return _convert_rational(value)
    elif hasattr(value, "imag"):
        raise DataError("", f"{value} is complex, not a real number")
    else:
        raise DataError("", f"{repr(value)[:40]} is {describe_type(value)}, not a finite number")
    if value != value:
        return None
    raise InfiniteValueError("", f"{value} is not a finite number")


def _convert_rational(value: ArrayLike) -> Number | None:
    """Return a Fraction, a Decimal or an extended-precision float as a Fraction."""
    if hasattr(value, "adjusted") and value and abs(value.adjusted()) > MAX_DECIMAL_EXPONENT:
        raise DataError("", f"{value} is past the limit of 1e±{MAX_DECIMAL_EXPONENT}")
    try:
        if hasattr(value, "denominator"):
            numerator, denominator = value.numerator, value.denominator
        else:
            numerator, denominator = value.as_integer_ratio()
    except ValueError:  # NaN.
        return None
    except OverflowError:
        raise InfiniteValueError("", f"{value} is not a finite number")
    return make_fraction(int(numerator), int(denominator))
