"""Dates as positions on an axis of years."""

from ..core.types import ArrayLike


def convert_to_years(date: ArrayLike) -> float:
    """Return the year of a `datetime` or a cftime date, plus the fraction that has elapsed."""
    start = date.replace(month=1, day=1, hour=0, minute=0, second=0, microsecond=0)
    return float(date.year + (date - start) / (start.replace(year=date.year + 1) - start))
