from math import dist

import pytest
from pytest import approx

import refpca
from refpca import plots
from refpca.core.errors import DataError
from refpca.decomposition.monitoring import ControlLimits
from refpca.plots.axes import compute_ticks
from refpca.plots.colors import BLUE, RED
from refpca.plots.geometry import Interval
from refpca.plots.spectra import BAR_COLORS
from tests.plots.svg_parsing import (
    convert_to_data,
    find_elements,
    find_lines,
    get_texts,
    parse_points,
)


def find_bars(figure, color):
    return [rect for rect in find_elements(figure, "rect") if rect.get("fill") == color]


def test_ticks_are_round():
    assert [tick.value for tick in compute_ticks(Interval(-3e-9, 11e-9))] == [0, 5e-9, 1e-8]
    ticks = compute_ticks(Interval(1e9 + 0.5, 1e9 + 2.5), 2)
    assert [tick.label for tick in ticks] == ["1000000001", "1000000002"]


@pytest.mark.parametrize("decompose", [refpca.PCA(1).fit, lambda rows: refpca.factorize(rows, 1)])
def test_scree_shows_shares_and_their_cumulative_sum(decompose):
    figure = plots.scree(decompose([[2, 0], [-2, 0], [0, 1], [0, -1]]))
    (curve,) = find_lines(figure, stroke=RED)
    assert convert_to_data(figure, curve) == [approx((1, 80), abs=0.1), approx((2, 100), abs=0.1)]
    (kept,), (dropped,) = (find_bars(figure, color) for color in BAR_COLORS)
    assert float(kept.get("height")) == approx(4 * float(dropped.get("height")))


def test_parallel_analysis_counts_only_the_leading_excess():
    figure = plots.draw_parallel_analysis([3, 1.5, 1, 0.9], [1.4, 1.2, 1.1, 0.8])
    curve, _ = find_lines(figure, stroke=RED)  # The second is in the legend.
    assert [y for _, y in convert_to_data(figure, curve)] == approx([1.4, 1.2, 1.1, 0.8], abs=0.01)
    assert get_texts(figure)[-1].endswith(": 2.")
    with pytest.raises(DataError, match="threshold: expected 2 values; got 1"):
        plots.draw_parallel_analysis([2, 1], [1])


def test_control_charts_mark_the_values_above_each_limit():
    figure = plots.draw_control_charts(
        [1, 9, 2, 5], [0.5, 0.1, 0.7, 0.1], ControlLimits(0.01, 5, 0.2)
    )
    first_curve, second_curve = find_lines(figure, stroke=BLUE)
    first_alarms, second_alarms = map(parse_points, find_elements(figure, "path"))
    assert first_alarms == [approx(first_curve[1], abs=0.6)]
    assert second_alarms == [approx(second_curve[i], abs=0.6) for i in (0, 2)]
    assert find_lines(figure, stroke=RED)[0][0][1] == first_curve[3][1]
    assert {"1 of 4 above", "2 of 4 above"} <= set(get_texts(figure))


def test_an_alarm_is_marked_at_its_sample_number():
    limits = ControlLimits(0.01, 5, 5)
    figure = plots.draw_control_charts([1, 9, 2], [1, 1, 1], limits, sample_numbers=[1, 8, 9])
    curve = find_lines(figure, stroke=BLUE)[0]
    assert parse_points(find_elements(figure, "path")[0]) == [approx(curve[1], abs=0.6)]


def test_long_series_is_downsampled_without_losing_its_peak():
    values = [1000.0 if i == 31_337 else i % 7 for i in range(50_000)]
    figure = plots.draw_control_charts(values, values)
    heights = [y for _, y in find_lines(figure, stroke=BLUE)[0]]
    assert len(heights) < 2000 and max(heights) - min(heights) > 140


def test_contributions_are_sorted_bars():
    figure = plots.draw_contributions([1, 4, 2], ["a", "b", "c"], "<Row 7>")
    widths = [float(bar.get("width")) for bar in find_bars(figure, BLUE)]
    assert widths == approx([widths[0], widths[0] / 2, widths[0] / 4], abs=0.02)
    assert [text for text in get_texts(figure) if text in "abc"] == ["b", "c", "a"]
    assert get_texts(figure)[0] == "<Row 7>"
    assert get_texts(plots.draw_contributions(range(50)))[-1] == "Largest: V50, V49, V48."


def test_ternary_diagram_puts_each_pure_part_at_its_named_vertex():
    figure = plots.ternary([[1, 0, 0], [0, 2, 0], [0, 0, 3]], [[1, 1, 1], [2, 1, 1]], "XYZ")
    labels = {x.text: (float(x.get("x")), float(x.get("y"))) for x in find_elements(figure, "text")}
    for name, marker in zip("XYZ", parse_points(find_elements(figure, "path")[0])):
        assert dist(labels[name], marker) < 40
    assert {"F1", "F2", "mixing line"} <= set(labels)


def test_factors_of_many_variables_are_curves():
    rows = [[(i * j) % 7 for j in range(150)] for i in range(1, 5)]
    assert len(find_lines(plots.factors(refpca.factorize(rows, 2)), stroke=BLUE)[0]) == 150
    assert find_elements(plots.factors(refpca.factorize([row[:9] for row in rows])), "image")


def test_range_beyond_a_float_raises_overflow_error():
    with pytest.raises(OverflowError):
        plots.draw_loading_heat_map([[1e308, -1e308]])
    with pytest.raises(OverflowError):
        plots.criterion([[1e100, 2e100], [3e100, -1e100]], normalize=False)


def test_failed_save_keeps_the_previous_file(tmp_path, monkeypatch):
    figure, path = plots.draw_contributions([1], ["é"]), tmp_path / "figure.svg"
    figure.save(path)
    source = figure._repr_svg_()
    monkeypatch.setattr(plots.Figure, "__str__", lambda _: "\ud800")  # UTF-8 cannot encode this.
    with pytest.raises(UnicodeError):
        figure.save(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text("utf-8") == source
