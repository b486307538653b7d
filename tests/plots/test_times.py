"""Dates on the axis of amplitudes, and in the title of a frame."""

from datetime import date, datetime, timedelta
from itertools import pairwise

import pytest
from pytest import approx

import refpca
from refpca import plots
from refpca.core.errors import DataError
from refpca.plots.colors import BLUE
from refpca.plots.svg import estimate_text_width
from tests.plots.svg_parsing import find_elements, find_lines

FRAMES = [[0, 1], [2, 5], [7, 3]]
EOF = refpca.EOF(1).fit(FRAMES)


def read_ticks(times):
    """Return each tick's label, with its position as a fraction of the curve's width."""
    figure = plots.amplitudes(EOF, times=times)
    (((start, _), _, (end, _)),) = find_lines(figure, stroke=BLUE)
    return [
        (x.text, (float(x.get("x")) - start) / (end - start))
        for x in find_elements(figure, "text")
        if x.get("text-anchor") == "middle" and x.text[0].isdigit()
    ]


@pytest.mark.parametrize("seconds", [round(8 * 1.7**k) for k in range(44)])
def test_ticks_are_at_their_dates_and_do_not_overlap(seconds):
    start, span = datetime(1999, 12, 31, 23, 58, 7), timedelta(seconds=seconds)
    ticks = read_ticks([start, start + span / 3, start + span])
    assert 2 <= len(ticks) <= 12
    for label, fraction in ticks:
        if ":" in label:
            day = (start + fraction * span).date()
            expected = datetime.fromisoformat(f"{day} {label}")
        else:
            expected = datetime.fromisoformat(label + "0000-01-01"[len(label) :])
        assert fraction == approx((expected - start) / span, abs=2e-4)
    for (left, x), (right, next_x) in pairwise(ticks):
        assert 615 * (next_x - x) > estimate_text_width(left + right) / 2


def test_dates_of_any_library_give_the_same_figure():
    numpy, pandas, xarray = map(pytest.importorskip, ["numpy", "pandas", "xarray"])
    texts = ["2000-02-28", "2000-03-01", "2000-03-09"]
    expected = str(plots.amplitudes(EOF, times=texts))
    array = numpy.array(texts, "datetime64[ns]")
    for times in (
        map(date.fromisoformat, texts),
        array,
        xarray.DataArray(array),
        pandas.to_datetime(texts, utc=True).tz_convert("Asia/Tokyo"),
    ):
        assert str(plots.amplitudes(EOF, times=times)) == expected


def test_a_calendar_of_360_days_has_february_30():
    cftime = pytest.importorskip("cftime")
    times = [cftime.Datetime360Day(1, *day) for day in [(2, 28), (2, 30), (3, 3)]]
    assert dict(read_ticks(times))["0001-02-30"] == approx(0.4, abs=0.001)
    assert "Frame at 0001-02-30 and" in plots.reconstruction(EOF, FRAMES, 1, 1, times=times).title


def test_invalid_dates_are_located():
    with pytest.raises(DataError, match="times, entry 1: expected an ISO date; got '2001-02-29'"):
        plots.amplitudes(EOF, times=["2001-02-28", "2001-02-29", "2001-03-01"])
    with pytest.raises(DataError, match="times: expected 3 values; got 1"):
        plots.amplitudes(EOF, times=["2001-02-28"])
