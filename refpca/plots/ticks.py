"""Tick marks at round values."""

from collections.abc import Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from .geometry import Interval
from .svg import estimate_text_width, truncate_text

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
STEP_TOLERANCE = 1e-9  # In steps: a tick that is this close to the interval is inside it.


class Tick(NamedTuple):
    """A `label` at a `value` of an axis."""

    value: float
    label: str


def format_number(value: float, format_spec: str = "g") -> str:
    """Return the value with a typographic minus sign, and none on a zero."""
    return format(value, "z" + format_spec).replace("-", "−")


def compute_ticks(interval: Interval, max_count: float = 6, integers: bool = False) -> list[Tick]:
    """Return ticks whose step is 1, 2 or 5 times a power of ten, with at most `max_count` steps.

    >>> [tick.label for tick in compute_ticks(Interval(-0.13, 0.52))]
    ['0', '0.2', '0.4']
    """
    low, high = interval
    if low == high:
        return [Tick(low, format_number(low))]
    min_step = max(interval.length / max(max_count, 2), 1 if integers else 1e-320)
    exponent = floor(log10(min_step))
    # Parsing a decimal gives the nearest float, where 3 * 0.1 would not.
    mantissa = next(m for m in (1, 2, 5, 10) if float(f"{m}e{exponent}") >= 0.999 * min_step)
    step = float(f"{mantissa}e{exponent}")
    multiples = range(ceil(low / step - STEP_TOLERANCE), floor(high / step + STEP_TOLERANCE) + 1)
    values = [float(f"{k * mantissa}e{exponent}") for k in multiples]
    digit_count = max(6, floor(log10(max(abs(low), abs(high), step))) - exponent + 1)
    return [Tick(value, format_number(value, f".{digit_count}g")) for value in values]


def compute_log_ticks(exponents: Interval) -> list[Tick]:
    """Return ticks at powers of ten, on an axis of their exponents.

    >>> [tick.label for tick in compute_log_ticks(Interval(-5.2, -2.5))]
    ['10⁻⁵', '10⁻⁴', '10⁻³']
    """
    powers = [round(tick.value) for tick in compute_ticks(exponents, 10, integers=True)]
    if all(-3 <= power <= 4 for power in powers):
        return [Tick(power, format_number(10.0**power)) for power in powers]
    return [Tick(power, "10" + str(power).translate(SUPERSCRIPTS)) for power in powers]


def compute_horizontal_ticks(
    interval: Interval, width: float, integers: bool = False
) -> list[Tick]:
    """Return as many ticks as fit side by side in `width` pixels."""
    label_width = measure_tick_labels(compute_ticks(interval, 12, integers))
    return compute_ticks(interval, width / max(60, label_width + 20), integers)


def compute_name_ticks(names: Sequence[str], width: float) -> list[Tick]:
    """Return ticks at round indices, labeled with as many of the names as fit in `width` pixels."""
    labels = [truncate_text(name, 16) for name in names]
    label_width = estimate_text_width(max(labels, key=len))
    ticks = compute_ticks(Interval(0, len(names) - 1), width / (label_width + 16), integers=True)
    return [Tick(tick.value, labels[round(tick.value)]) for tick in ticks]


def measure_tick_labels(ticks: Sequence[Tick]) -> float:
    """Return the width of the widest label."""
    return max((estimate_text_width(tick.label) for tick in ticks), default=0)
