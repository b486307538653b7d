import json
import re
from math import dist, hypot, log
from random import Random
from statistics import correlation

import pytest
from pytest import approx

import refpca
from refpca import plots
from refpca.core.errors import DataError, ParameterError, SizeLimitError
from refpca.plots.colors import BLUE, GRAY
from refpca.plots.pca_figures import draw_pca_figures
from tests.plots.svg_parsing import (
    convert_to_data,
    find_arrows,
    find_elements,
    find_lines,
    get_texts,
    parse_points,
)
from tests.plots.tables import generate_rows, generate_spectra

MARKUP_NAMES = ["<script>", "a & b", '"\x00]]>', "d", "e", "f"]


ROWS = generate_rows(80)


@pytest.fixture(params=["fitted", "unscaled", "whitened", "varimax", "oblimin", "loaded promax"])
def model(request, tmp_path):
    kind = request.param
    pca = refpca.PCA(3, scale=kind != "unscaled", whiten=kind == "whitened").fit(ROWS)
    if kind == "loaded promax":
        refpca.save(pca.rotated(method="promax"), tmp_path / "model.json")
        return refpca.load(tmp_path / "model.json")
    return pca.rotated(method=kind) if kind in ("varimax", "oblimin") else pca


def test_every_kind_of_model_is_drawn_and_names_stay_text(model):
    for figure in [
        plots.scores(model, ROWS, MARKUP_NAMES[:4] * 20),
        plots.biplot(model, ROWS, names=MARKUP_NAMES),
        plots.loadings(model, MARKUP_NAMES),
        plots.draw_correlation_circle(model, MARKUP_NAMES),
        plots.draw_loading_curves(model, MARKUP_NAMES),
    ]:
        assert {"<script>", "a & b", '" ]]>'} <= set(get_texts(figure))
        assert not find_elements(figure, "script")
    assert "cumulative" in get_texts(plots.scree(model))


def test_titles_name_the_rotation_method():
    model = refpca.PCA(2).fit(ROWS).rotated(method="geomin")
    figures = draw_pca_figures(model, ROWS)
    del figures["scree"]
    for figure in [
        *figures.values(),
        plots.draw_loading_curves(model),
        plots.draw_correlation_circle(model),
    ]:
        assert "geomin rotation" in figure.title


def test_scores_are_drawn_on_the_chosen_components(model):
    figure = plots.scores(model, ROWS, components=(2, 0))
    markers = convert_to_data(figure, parse_points(find_elements(figure, "path")[0]))
    expected = [(row[2], row[0]) for row in model.transform(ROWS)]
    assert max(map(dist, markers, expected)) < 0.002 * max(hypot(*point) for point in expected)


def test_circle_shows_the_correlations_of_variables_with_scores(model):
    figure = plots.draw_correlation_circle(model, components=(1, 0))
    tips = convert_to_data(figure, [tip for _, tip in find_arrows(figure)])
    first, second, _ = zip(*model.transform(ROWS))
    expected = [(correlation(x, second), correlation(x, first)) for x in zip(*ROWS)]
    assert tips == [approx(point, abs=0.001) for point in expected]


def test_circle_is_refused_for_a_file_without_the_variables_variances(tmp_path):
    path = tmp_path / "model.json"
    refpca.save(refpca.PCA(2).fit(ROWS), path)
    fields = json.loads(path.read_text("utf-8"))
    del fields["variable_deviations"]
    path.write_text(json.dumps(fields), "utf-8")
    with pytest.raises(DataError, match="fit and save it again"):
        plots.draw_correlation_circle(refpca.load(path))


def test_completely_explained_variables_lie_on_the_oblique_boundary():
    rows = [[row[0], row[3], row[0] + row[3], 3 * row[0] - row[3] / 9] for row in ROWS]
    figure = plots.draw_correlation_circle(
        refpca.PCA(2, scale=True).fit(rows).rotated(method="promax")
    )
    (boundary,) = find_lines(figure, stroke=BLUE)
    for _, tip in find_arrows(figure):
        assert min(dist(tip, point) for point in boundary) < 8  # Half a segment, in pixels.
    assert max(hypot(*point) for point in convert_to_data(figure, boundary)) > 1.1


def test_named_samples_are_those_outside_the_mahalanobis_ellipse(model):
    x, y, _ = zip(*model.transform(ROWS))
    (xx, xy), (_, yy) = refpca.covariance_matrix(zip(x, y))

    def compute_distance(u, v):
        return (yy * u * u - 2 * xy * u * v + xx * v * v) / (xx * yy - xy * xy)

    threshold = -2 * log(0.05)
    expected = {f"sample {i + 1}" for i in range(80) if compute_distance(x[i], y[i]) > threshold}
    figure = plots.scores(model, ROWS)
    assert 0 < len(expected) <= 8
    assert {text for text in get_texts(figure) if text.startswith("sample ")} == expected
    (ellipse,) = find_lines(figure, stroke=GRAY)
    for point in convert_to_data(figure, ellipse):
        assert compute_distance(*point) == approx(threshold, rel=0.02)


@pytest.mark.parametrize("options", [{"center": False}, {}])
def test_no_outlier_is_named_without_a_mean_or_a_variance(options):
    rows = ROWS if options else [[row[0], 3 * row[0]] for row in ROWS]
    figure = plots.scores(refpca.PCA(2, **options).fit(rows), rows)
    assert not [x for x in find_elements(figure, "text") if x.text.startswith("sample ")]
    assert not find_lines(figure, stroke=GRAY)


def test_biplot_arrows_are_the_loadings_times_the_stated_factor(model):
    figure = plots.biplot(model, ROWS, components=(0, 2))
    factor = float(re.search(r"loadings × ([\d.]+)\.<", str(figure))[1])
    tips = convert_to_data(figure, [tip for _, tip in find_arrows(figure)])
    expected = [(factor * x, factor * y) for x, _, y in zip(*model.loadings_)]
    expected.sort(key=lambda point: -hypot(*point))
    assert max(map(dist, tips, expected)) < 0.002 * hypot(*expected[0])


def test_scatter_has_equal_aspect():
    figure = plots.principal_axes([[0, 0], [8, 0], [0, 1]])
    origin, right, above = parse_points(find_elements(figure, "path")[0])
    assert dist(origin, right) == approx(8 * dist(origin, above), rel=0.01)


def test_curve_shows_the_loadings_of_the_chosen_component():
    pca = refpca.PCA(3).fit(generate_spectra(12, 120))
    figure = plots.draw_loading_curves(pca, range(120), components=[2])
    (curve,) = find_lines(figure, stroke=BLUE)
    x, y = zip(*convert_to_data(figure, curve))
    assert x == approx(range(120), abs=0.05)
    assert y == approx(pca.loadings_[2], abs=0.002 * max(pca.loadings_[2]))


def test_heat_map_writes_each_loading_in_its_variables_row():
    figure = plots.draw_loading_heat_map([[0.5, -0.25, -0.001], [0.75, 0, 1]], "abc", ["g", "h"])
    rows = {}
    for element in find_elements(figure, "text"):
        rows.setdefault(element.get("y"), []).append(element.text)
    expected = [["g", "h"], ["a", "0.50", "0.75"], ["b", "−0.25", "0.00"], ["c", "0.00", "1.00"]]
    assert all(row in rows.values() for row in expected)


def test_criterion_peaks_at_the_angle_of_menkes_example():
    figure = plots.criterion([[0.63, 0.31] * 2, [0.31, -0.63] * 2])
    (curve,) = find_lines(figure, stroke=BLUE)
    assert "best, 26.2°" in get_texts(figure)
    best_angle, _ = max(convert_to_data(figure, curve[45:]), key=lambda point: point[1])
    assert best_angle == approx(26.2, abs=2.5)


def test_report_figures_suit_the_table():
    spectra = generate_spectra(12, 120)
    pairs = [row[:2] for row in ROWS]
    for fitted, rows, expected in [
        (refpca.PCA().fit(spectra), spectra, "scree scores curves"),
        (refpca.PCA(1).fit(spectra), spectra, "scree curves"),
        (refpca.PCA(scale=True).fit(ROWS), ROWS, "scree scores biplot circle"),
        (refpca.PCA().fit(pairs), pairs, "scree axes scores biplot"),
        (refpca.PCA(2).fit(ROWS).rotated(), ROWS, "scree scores biplot loadings criterion"),
        (refpca.PCA().fit_covariance([[1, 0.5], [0.5, 1]]), None, "scree circle"),
    ]:
        assert list(draw_pca_figures(fitted, rows)) == expected.split()


def test_data_frame_gives_names_and_is_matched_by_column():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame([*ROWS, [99] * 6], columns=list("abcdef"))
    frame.index = [*map(str, range(80)), "extreme"]
    pca = refpca.PCA(2).fit(frame)
    groups = pandas.Series(list("xyz" * 27), dtype="category")
    figure = plots.biplot(pca, frame, groups)
    assert {"a", "f", "extreme", "z"} <= set(get_texts(figure))
    assert str(plots.biplot(pca, frame[list("fedcba")], iter(groups))) == str(figure)
    assert {"a", "f"} <= set(get_texts(plots.factors(refpca.factorize(frame, 2))))
    assert {"c", "e"} <= set(get_texts(plots.principal_axes(frame[["c", "e"]])))


def test_arrays_and_iterators_give_the_same_figure_as_lists():
    numpy, polars = pytest.importorskip("numpy"), pytest.importorskip("polars")
    pca, labels = refpca.PCA(2).fit(ROWS), [1, 2] * 40
    expected = str(plots.biplot(pca, ROWS, labels, MARKUP_NAMES))
    for rows, convert in (numpy.array(ROWS), numpy.array), (iter(ROWS), polars.Series):
        figure = plots.biplot(pca, rows, convert(labels), convert(MARKUP_NAMES), numpy.arange(2))
        assert str(figure) == expected


@pytest.mark.parametrize("components", [(0, 0), (0, 3), (-1, 0), (0,), (0, 1, 2), (0.0, 1), 2])
def test_invalid_components_raise_parameter_error(components):
    with pytest.raises(ParameterError, match="components must be"):
        plots.scores(refpca.PCA(3).fit(ROWS), ROWS, components=components)


def test_mismatched_arguments_are_named():
    pca = refpca.PCA(2).fit(ROWS)
    with pytest.raises(DataError, match="labels: expected 80 entries; got 2"):
        plots.scores(pca, ROWS, ["a", "b"])
    with pytest.raises(DataError, match="names: expected 6 entries; got more"):
        plots.biplot(pca, ROWS, names=range(10**12))
    with pytest.raises(DataError, match="no rows"):
        plots.scores(pca, [])
    with pytest.raises(ParameterError, match="model must be"):
        plots.scree(ROWS)


def test_too_many_points_are_refused_before_they_are_copied():
    numpy = pytest.importorskip("numpy")
    rows = numpy.broadcast_to(1.0, (30_000_000, 2))
    with pytest.raises(SizeLimitError, match="points"):
        plots.principal_axes(rows)
    with pytest.raises(SizeLimitError, match="points"):
        plots.scores(refpca.PCA().fit([[1, 2], [3, 5], [0, 0]]), rows)


def test_many_rows_or_variables_give_small_files():
    generator = Random(0)
    rows = [[generator.random(), generator.random()] for _ in range(60_000)]
    assert len(str(plots.principal_axes(rows, labels="abcd" * 15_000))) < 6e5
    spectra = generate_spectra(6, 5000)
    model = refpca.PCA(3, scale=True).fit(spectra).rotated()
    assert sum(len(str(figure)) for figure in draw_pca_figures(model, spectra).values()) < 3e5


@pytest.mark.parametrize("scale", [0, 1e-200, 1e150])
def test_extreme_scales_give_finite_coordinates(scale):
    rows = [[x * scale for x in row] for row in ROWS]
    pca = refpca.PCA().fit(rows)
    figures = [
        plots.loadings(pca),
        plots.draw_loading_curves(pca),
        plots.draw_correlation_circle(pca),
    ]
    for figure in [*figures, *draw_pca_figures(pca, rows).values()]:
        assert not re.search(r"\b(nan|inf)\b", re.sub(r'href="[^"]*"', "", str(figure)))
