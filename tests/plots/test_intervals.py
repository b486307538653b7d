"""Error bars, bands and the logarithmic scree plot."""

from dataclasses import replace
from math import sqrt
from random import Random

import pytest
from pytest import approx

import refpca
from refpca import plots
from refpca.core.errors import DataError
from refpca.plots.colors import PALE_BLUE, SHADE
from tests.plots.svg_parsing import (
    convert_to_data,
    find_elements,
    find_error_bars,
    find_lines,
    get_texts,
    parse_points,
)
from tests.plots.tables import generate_rows, generate_spectra

ROWS = generate_rows(80)


def fit_diagonal(variances):
    return refpca.PCA(2).fit_covariance(
        [[x * (i == j) for j in range(len(variances))] for i, x in enumerate(variances)]
    )


def run_bootstrap(estimator, rows, swap_rates, **options):
    return replace(refpca.run_bootstrap(estimator, rows, 20, **options), swap_rates=swap_rates)


def read_log_axis(figure, pixel):
    """Return the value at a pixel row, from the ticks of 1 and 10."""
    rows = {
        x.text: float(x.get("y")) - 4
        for x in find_elements(figure, "text")
        if x.get("text-anchor") == "end"
    }
    return 10 ** ((rows["1"] - pixel) / (rows["1"] - rows["10"]))


def test_scree_is_logarithmic_if_the_median_share_would_be_invisible():
    assert "log scale" not in str(plots.scree(fit_diagonal([99, 1, 1, 0, 0, 0, 0])))
    figure = plots.scree(fit_diagonal([90, 9, 0.8, 0.15, 0.05, 0]))
    markers = [x for path in find_elements(figure, "path")[1:3] for x in parse_points(path)]
    assert [read_log_axis(figure, y) for _, y in markers] == approx(
        [90, 9, 0.8, 0.15, 0.05], rel=0.003
    )
    assert "Not drawn: 1 share below 10⁻¹²%." in get_texts(figure)


def test_scree_has_the_intervals_of_the_stable_components():
    bootstrap = run_bootstrap(refpca.PCA(3, scale=True), ROWS, [0, 0.5, 0])
    figure = plots.scree(refpca.PCA(3, scale=True).fit(ROWS), bootstrap=bootstrap)
    variances = bootstrap.explained_variance
    expected = [
        [approx((k + 1, 100 * ends[k] / 6), abs=0.03) for ends in (variances.low, variances.high)]
        for k in (0, 2)
    ]
    assert [convert_to_data(figure, bar) for bar in find_error_bars(figure)] == expected
    assert "No intervals for PC2" in str(figure)


def test_scree_draws_no_rotated_variances_and_refuses_another_fit():
    bootstrap = run_bootstrap(refpca.PCA(2), ROWS, [0, 0], rotation="varimax")
    figure = plots.scree(refpca.PCA(2).fit(ROWS).rotated(), bootstrap=bootstrap)
    assert not find_error_bars(figure) and "rotated variances" in str(figure)
    with pytest.raises(DataError, match="bootstrap: its variances are not the model's"):
        plots.scree(refpca.PCA(2).fit(ROWS[1:]), bootstrap=bootstrap)


@pytest.mark.parametrize("shares", [[60, 20, 19, 1], [97, 1.2, 1.15, 0.3, 0.2, 0.1, 0.05]])
@pytest.mark.parametrize("is_rotated", [False, True])
def test_scree_of_eofs_has_norths_bars_and_groups(shares, is_rotated):
    # Each cell has its own pair of opposite frames, so the lag-1 autocorrelation is negative.
    frames = [
        [sign * sqrt(share) * (i == j) for j in range(len(shares))]
        for i, share in [*enumerate(shares)] * 20
        for sign in (1, -1)
    ]
    eof = refpca.EOF(3).fit(frames)
    figure = plots.scree(eof.rotated() if is_rotated else eof)
    pixels = [point for bar in find_error_bars(figure) for point in bar]
    if len(shares) == 4:
        ends = [y for _, y in convert_to_data(figure, pixels)]
    else:
        ends = [read_log_axis(figure, y) for _, y in pixels]
    errors = [sqrt(2 / count) for count in eof.n_effective_frames_]
    expected = [x * (1 + sign * error) for x, error in zip(shares, errors) for sign in (-1, 1)]
    assert ends == approx(expected, rel=0.003)
    (shade,) = (x for x in find_elements(figure, "rect") if x.get("fill") == SHADE)
    left, width = float(shade.get("x")), float(shade.get("width"))
    assert [left < x < left + width for x, _ in pixels[::2]] == [False, True, True]


def test_each_loading_has_its_interval_in_its_variables_row():
    bootstrap = run_bootstrap(refpca.FactorAnalysis(1), ROWS, [0])
    order, loadings = [5, 0, 3], bootstrap.loadings
    figure = plots.draw_loading_intervals(bootstrap, "abcde<", order=order)
    labels = {x.text: x for x in find_elements(figure, "text")}
    zero, half = (float(labels[text].get("x")) for text in ("0", "0.5"))
    markers = parse_points(find_elements(figure, "path")[0])
    for j, name, bar, marker in zip(order, "<ad", find_error_bars(figure), markers, strict=True):
        values = [0.5 * (x - zero) / (half - zero) for x, _ in (*bar, marker)]
        expected = [part[0][j] for part in (loadings.low, loadings.high, loadings.estimate)]
        assert values == approx(expected, abs=0.001)
        assert bar[0][1] == marker[1] == approx(float(labels[name].get("y")) - 4, abs=0.1)
    assert not find_error_bars(plots.draw_loading_intervals(replace(bootstrap, swap_rates=[1])))


def test_many_loadings_have_a_band():
    bootstrap = run_bootstrap(refpca.PCA(1), generate_spectra(30, 50), [0])
    figure = plots.draw_loading_intervals(bootstrap, range(50))
    (band,) = find_lines(figure, fill=PALE_BLUE)
    (low,), (high,) = bootstrap.loadings.low, bootstrap.loadings.high
    expected = [*enumerate(low), *reversed([*enumerate(high)])]
    assert convert_to_data(figure, band) == [approx(point, abs=0.01) for point in expected]


@pytest.mark.parametrize("maps", [None, "covariance", "correlation"])
def test_maps_mark_negative_cells_and_intervals_that_include_zero(maps):
    generator = Random(0)
    pattern = [[2, 0, -1], [-1, 2, 0]]
    frames = [
        [[x * t + generator.gauss(0, 0.01) for x in row] for row in pattern] for t in (1, -1) * 30
    ]
    eof, bootstrap = refpca.EOF(1).fit(frames), run_bootstrap(refpca.EOF(1), frames, [0])
    intervals = replace(bootstrap.loadings, low=[[[1, -1, -2], [-2, 1, 0.1]]])
    intervals = replace(intervals, high=[[[3, 1, -0.5], [-0.5, 3, 0.2]]])
    figure = plots.patterns(eof, maps=maps, bootstrap=replace(bootstrap, loadings=intervals))
    cells = {}
    for path in find_elements(figure, "path")[:-1]:
        points = convert_to_data(figure, parse_points(path))
        cells.setdefault("h.01" in path.get("d"), set()).update(
            (round(y), round(x)) for x, y in points
        )
    assert cells[True] == {(0, 1)} and cells[False] - {(1, 2)} == {(0, 2), (1, 0)}


@pytest.mark.parametrize("command", ["fit -k 2 --varimax", "efa -k 1"])
def test_commands_draw_the_intervals(refpca_command, tmp_path, command):
    files = {"t.csv": "\n".join(",".join(map(str, row)) for row in ROWS)}
    options = ["t.csv", "--bootstrap", "20", "--jobs", "1", "--json", "--figures"]
    result = refpca_command(*command.split(), *options, str(tmp_path), files=files).json
    stable_count = sum(rate <= 0.025 for rate in result["bootstrap"]["swap_rates"])
    source = (tmp_path / "intervals.svg").read_text("utf-8")
    assert len(find_error_bars(source)) == 6 * stable_count > 0
