"""Markers, ellipses and color scales for labels."""

from itertools import product
from math import dist, log
from random import Random
from statistics import covariance, fmean
from xml.etree import ElementTree

import pytest
from pytest import approx

import refpca
from refpca import plots
from tests.plots.svg_parsing import (
    convert_to_data,
    find_elements,
    find_lines,
    get_texts,
    parse_points,
)

THRESHOLD = -2 * log(0.05)
SPECIES = ["a"] * 60 + ["b"] * 30 + ["distant"] * 4


def generate_clusters():
    generator = Random(3)
    shapes = {"a": (0, 0, 0.8), "b": (3, 2, -0.5), "distant": (-9, 7, 0)}
    rows = []
    for x, y, slope in map(shapes.get, SPECIES):
        u = generator.gauss()
        rows.append([x + u, y + slope * u + generator.gauss(0, 0.6), generator.gauss(0, 0.1)])
    return rows


ROWS = generate_clusters()
PCA = refpca.PCA(2).fit(ROWS)


def compute_distance(point, members):
    """Return the squared Mahalanobis distance, by the inverse of the covariance matrix."""
    x, y = zip(*members)
    xx, xy, yy = covariance(x, x), covariance(x, y), covariance(y, y)
    u, v = point[0] - fmean(x), point[1] - fmean(y)
    return (yy * u * u - 2 * xy * u * v + xx * v * v) / (xx * yy - xy * xy)


def compute_luminance(color):
    """Return the relative luminance of WCAG 2."""
    red, green, blue = (((x / 255 + 0.055) / 1.055) ** 2.4 for x in bytes.fromhex(color[1:]))
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("plot", [plots.scores, plots.biplot])
@pytest.mark.parametrize("model", [PCA, PCA.rotated(method="promax")])
@pytest.mark.parametrize("weights", [[1] * 94, [1, 3] * 47])
def test_each_group_has_its_own_ellipse_and_outliers(plot, model, weights):
    figure = plot(model, ROWS, SPECIES, sample_weight=weights)
    points = model.transform(ROWS)
    groups = {name: [] for name in SPECIES}
    for name, point, weight in zip(SPECIES, points, weights):
        groups[name] += [point] * weight
    ellipses = find_lines(figure, stroke_dasharray="4 3", stroke_width="1.2")
    for ellipse, members in zip(ellipses, groups.values(), strict=True):
        for x, y in ellipse[::5]:  # Vertices are rounded to 0.1 pixels.
            corners = product((x - 0.06, x + 0.06), (y - 0.06, y + 0.06))
            distances = [compute_distance(p, members) for p in convert_to_data(figure, corners)]
            assert min(distances) < THRESHOLD < max(distances)
    distances = [compute_distance(point, groups[name]) for name, point in zip(SPECIES, points)]
    expected = {f"sample {i + 1}" for i, distance in enumerate(distances) if distance > THRESHOLD}
    assert 0 < len(expected) <= 8 and "sample 91" not in expected
    assert {text for text in get_texts(figure) if text.startswith("sample ")} == expected


def test_ten_groups_differ_in_shape_and_their_markers_are_at_their_scores():
    labels = [f"group {index % 10}" for index in range(94)]
    figure = plots.scores(PCA, ROWS, labels, legend_title="<b>species</b>")
    paths = find_elements(figure, "path")[:10]
    assert len({(x.get("d").partition("m")[2][:18], x.get("fill") == "none") for x in paths}) == 10
    for index, path in enumerate(paths):
        markers = convert_to_data(figure, parse_points(path))
        assert max(map(dist, markers, PCA.transform(ROWS)[index::10])) < 0.02
    assert "<b>species</b>" in get_texts(figure)


def test_collinear_and_small_groups_have_no_ellipse():
    rows = [[0, 0], [1, 2], [2, 4], [3, 6], [5, 0], [6, 2], [9, 9]]
    figure = plots.scores(refpca.PCA().fit(rows), rows, "aaaabbc")
    assert not find_lines(figure, stroke_dasharray="4 3")


def test_numeric_groups_are_listed_and_colored_in_order():
    figure = plots.scores(PCA, ROWS, [10, 9, -1, "NA"] * 23 + [9, 9])
    texts = get_texts(figure)
    assert texts[texts.index("label") :][1:5] == ["-1", "9", "10", "(missing)"]
    luminances = [compute_luminance(x.get("stroke")) for x in find_elements(figure, "path")[4:7]]
    assert luminances[0] + 0.1 < luminances[1] < luminances[2] - 0.1


def test_luminance_rises_with_a_numeric_label():
    rows = [[t, t % 5] for t in range(30)]
    figure = plots.principal_axes(rows, labels=[float("nan"), *(t / 4 for t in range(1, 30))])
    missing, *paths, _ = find_elements(figure, "path")
    luminances = [compute_luminance(path.get("stroke")) for path in paths]
    assert len(set(luminances)) == 29 and luminances == sorted(luminances)
    assert missing.get("fill") == "none" and "(missing)" in get_texts(figure)
    (key,) = find_elements(figure, "image")
    tick = next(x for x in find_elements(figure, "text")[::-1] if x.text == "2")
    fraction = 1 - (float(tick.get("y")) - 4 - float(key.get("y"))) / float(key.get("height"))
    assert fraction == approx((2 - 0.25) / 7, abs=0.001)


def test_identifiers_are_no_groups():
    assert str(plots.scores(PCA, ROWS, map("s{}".format, range(94)))) == str(
        plots.scores(PCA, ROWS)
    )


def test_fit_titles_the_key_and_reads_decimal_commas(refpca_command, tmp_path):
    lines = ["a;b;dose", *(f"{t},5;{t % 4},25;{t},5" for t in range(20))]
    arguments = "fit", "t.csv", "--labels", "dose", "--figures", str(tmp_path / "svg")
    refpca_command(*arguments, files={"t.csv": "\n".join(lines)})
    source = (tmp_path / "svg/scores.svg").read_text("utf-8")
    assert "dose" in ElementTree.fromstring(source).itertext() and find_elements(source, "image")
