"""The times of frames: numbers, or dates with ticks from seconds to millennia."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice

from ..core.errors import DataError
from ..core.types import ArrayLike, LabelsLike
from .arguments import convert_floats
from .axes import Tick, compute_ticks, format_number
from .curves import PANEL_WIDTH, HorizontalAxis, make_numeric_axis
from .geometry import Interval

type Date = ArrayLike  # A `datetime`, or a cftime date, which has the same arithmetic.

MINUTE, HOUR, DAY = 60, 3600, 86_400
MONTH = 30 * DAY
STEPS_IN_SECONDS = [
    *(count * unit for unit in (1, MINUTE) for count in (1, 2, 5, 10, 15, 30)),
    *(count * HOUR for count in (1, 2, 3, 6, 12)),
    *(count * DAY for count in (1, 2, 4, 7, 14)),
]
STEPS_IN_MONTHS = [1, 2, 3, 6]
MAX_STEP_COUNT = PANEL_WIDTH // 80  # Each step has room for a label such as 2000-01-01.
CLOCK_LENGTHS = {"days": 0, "minutes": len("hh:mm"), "seconds": len("hh:mm:ss")}
MIDNIGHT = {"hour": 0, "minute": 0, "second": 0, "microsecond": 0}


def make_time_axis(times: LabelsLike, count: int) -> HorizontalAxis:
    """Return the axis of `count` frames, at these numbers or dates, or else at their indices."""
    if times is None:
        return make_numeric_axis("frame", range(count))
    values = _convert_times(times, count)
    if isinstance(values[0], float):
        return make_numeric_axis("time", values)
    first, last = min(values), max(values)
    ticks = [
        Tick((date - first).total_seconds(), label)
        for date, label in _generate_date_ticks(first, last)
        if first <= date <= last
    ]
    has_clock_ticks = any(":" in tick.label for tick in ticks)
    label = f"time, from {_format_date(first, 'days')}" if has_clock_ticks else "date"
    return HorizontalAxis(label, [(date - first).total_seconds() for date in values], ticks)


def format_frame_time(times: LabelsLike, count: int, index: int) -> str:
    """Return the time of one frame. A date has a time of day unless all are at midnight."""
    values = _convert_times(times, count)
    if isinstance(values[0], float):
        return "time " + format_number(values[index], ".10g")
    if any(date.second for date in values):
        return _format_date(values[index], "seconds")
    has_clock = any(date.hour or date.minute for date in values)
    return _format_date(values[index], "minutes" if has_clock else "days")


def _convert_times(times: ArrayLike, count: int) -> list[Date]:
    """Return `count` floats, or `count` dates."""
    array = times.to_numpy() if hasattr(times, "to_numpy") else times
    items = list(islice(array, count + 1)) if hasattr(array, "__iter__") else []
    if not any(map(_is_date, items)):
        return convert_floats(items if isinstance(times, Iterator) else times, "times", count)
    if len(items) != count:
        actual_count = len(items) if len(items) < count else "more"
        raise DataError("times", f"expected {count} values; got {actual_count}")
    if all(hasattr(item, "calendar") for item in items):
        return items
    return [_parse_date(str(item), index) for index, item in enumerate(items)]


def _is_date(item: object) -> bool:
    return hasattr(item, "calendar") or bool(re.match(r"\d{4}-\d\d-\d\d", str(item)))


def _parse_date(text: str, index: int) -> datetime:
    """Return a naive `datetime`, which is in UTC if `text` has a time zone."""
    try:
        date = datetime.fromisoformat(text)
    except ValueError:
        raise DataError(f"times, entry {index}", f"expected an ISO date; got {text!r}")
    return date.astimezone(UTC).replace(tzinfo=None) if date.tzinfo else date


def _format_date(date: Date, precision: str) -> str:
    day, _, clock = str(date.isoformat()).partition("T")
    return f"{day} {clock[: CLOCK_LENGTHS[precision]]}".rstrip()


def _generate_date_ticks(first: Date, last: Date) -> Iterator[tuple[Date, str]]:
    """Yield round dates that span `first` to `last`, in their calendar, each with its label."""
    min_step = (last - first).total_seconds() / MAX_STEP_COUNT
    midnight = first.replace(**MIDNIGHT)
    if step := next((step for step in STEPS_IN_SECONDS if step >= min_step), None):
        start, end = (int((date - midnight).total_seconds()) for date in (first, last))
        for seconds in range(start - start % step, end + 1, step):
            date = midnight + timedelta(seconds=seconds)
            day, clock = _format_date(date, "seconds" if step < MINUTE else "minutes").split()
            yield date, clock if seconds % DAY else day
    elif step := next((step for step in STEPS_IN_MONTHS if step * MONTH >= min_step), None):
        for year in _remove_absent_year(first, range(first.year, last.year + 1)):
            for month in range(1, 13, step):
                yield midnight.replace(year=year, month=month, day=1), f"{year:04}-{month:02}"
    else:
        ticks = compute_ticks(Interval(first.year, last.year), 11, integers=True)
        for year in _remove_absent_year(first, [round(tick.value) for tick in ticks]):
            yield midnight.replace(year=year, month=1, day=1), format_number(year, ".0f")


def _remove_absent_year(date: Date, years: range | list[int]) -> list[int]:
    """Return the years without 0, unless the calendar of `date` has such a year."""
    return [year for year in years if year or getattr(date, "has_year_zero", False)]
