import io
from base64 import b64decode
from math import nan
from statistics import correlation, covariance, stdev

import pytest
from pytest import approx

import refpca
from refpca import plots
from refpca.core.errors import DataError, ParameterError
from refpca.oracle.lecture_data import generate_image_sequence
from refpca.plots.colors import BLUE
from tests.plots.svg_parsing import (
    convert_to_data,
    find_elements,
    find_lines,
    get_texts,
    parse_points,
)

FRAMES = generate_image_sequence(6, 8)[1]
WHITE, GRAY, PINK = (250, 250, 250), (150, 150, 150), (204, 121, 167)


def decode_raster(figure, index=0):
    """Return the rows of (red, green, blue) of one of the figure's images."""
    image_module = pytest.importorskip("PIL.Image")
    source = find_elements(figure, "image")[index].get("href").split(",")[1]
    image = image_module.open(io.BytesIO(b64decode(source))).convert("RGB")
    return [[image.getpixel((x, y)) for x in range(image.width)] for y in range(image.height)]


@pytest.mark.parametrize("latitudes", [[0, 10], [10, 0]])
def test_map_has_north_up_zero_white_and_a_gray_mask(latitudes):
    eof = refpca.EOF(1).fit([[[-t, 0], [t + t / 1000, None]] for t in range(3)])
    figure = plots.patterns(eof, latitudes=latitudes)
    first_row, second_row = decode_raster(figure)[:: -1 if latitudes == [0, 10] else 1]
    assert first_row[0][2] > 2 * first_row[0][0] and first_row[1] == WHITE
    assert second_row[0][0] > 2 * second_row[0][2] and second_row[1] == GRAY
    heights = {x.text: float(x.get("y") or 0) for x in find_elements(figure, "text")}
    assert heights["10°N"] < heights["0°"]


def test_covariance_and_correlation_maps_have_the_colors_of_their_keys():
    frames = [[[3 * t, -t + u]] for t, u in [(1, 0), (-1, 0), (0, 1), (0, -1)]]
    eof = refpca.EOF(1).fit(frames)
    amplitudes = [row[0] for row in eof.amplitudes_]
    cells = [[frame[0][j] for frame in frames] for j in range(2)]
    for maps, expected in {
        "covariance": [covariance(x, amplitudes) / stdev(amplitudes) for x in cells],
        "correlation": [correlation(x, amplitudes) for x in cells],
    }.items():
        figure = plots.patterns(eof, maps=maps, units="K")
        key, box = [row[0] for row in decode_raster(figure, 1)], find_elements(figure, "image")[1]
        rows = {x.text: float(x.get("y") or 0) - 4 for x in find_elements(figure, "text")}
        center = float(box.get("y")) + float(box.get("height")) / 2
        for color, value in zip(decode_raster(figure)[0], expected):
            offset = value * (rows["1"] - center) / float(box.get("height"))
            assert color == approx(key[round(64 + 128 * offset)], abs=3)
        assert ("covariance (K)" in rows) == (maps == "covariance")


def test_longitudes_continue_across_the_date_line():
    figure = plots.patterns(refpca.EOF().fit(FRAMES), 1, None, [150, 170, -170, -150, -130, -110])
    ticks = [text for text in get_texts(figure) if "°" in text]
    assert ticks[:3] == ["160°E", "180°", "160°W"]


def test_full_reconstruction_looks_like_the_frame():
    figure = plots.reconstruction(refpca.EOF().fit(FRAMES), iter(FRAMES), frame=-1)
    assert figure.title.startswith("Frame 7")
    assert decode_raster(figure, 0) == decode_raster(figure, 1)
    truncated = plots.reconstruction(refpca.EOF().fit(FRAMES), FRAMES, 1, 7)
    assert decode_raster(truncated, 0) != decode_raster(truncated, 1)


def test_amplitudes_are_drawn_at_their_times():
    eof, times = refpca.EOF(2).fit(FRAMES), [1990, 1991, 1993, 1994, 1995, 1997, 1998, 2000]
    figure = plots.amplitudes(eof, 1, times)
    (curve,) = find_lines(figure, stroke=BLUE)
    expected = [(time, row[0]) for time, row in zip(times, eof.amplitudes_)]
    assert convert_to_data(figure, curve) == [approx(point, abs=0.05) for point in expected]


def test_mismatched_coordinates_and_frames_are_named():
    eof = refpca.EOF().fit(FRAMES)
    with pytest.raises(DataError, match="latitudes: expected 6 values; got 2"):
        plots.patterns(eof, latitudes=[0, 1])
    with pytest.raises(DataError, match="times: expected 8 values"):
        plots.amplitudes(eof, times=[0, 1])
    with pytest.raises(ParameterError, match="frame must be"):
        plots.reconstruction(eof, FRAMES, frame=8)
    with pytest.raises(DataError, match="the shape is 1 x 2, not 6 x 6"):
        plots.reconstruction(eof, [[[1, 2]]])


def test_bands_are_stretched_from_black_to_white():
    before = [[[1, 2], [3, 5]], [[2, 1], [7, 3]]]
    figure = plots.bands(before, refpca.decorrelate(before), ["<script>", "b"])
    levels = [[red for red, _, _ in row] for row in decode_raster(figure)]
    assert levels == [approx([0, 64], abs=1), approx([128, 255], abs=1)]
    assert "<script>" in get_texts(figure) and len(find_elements(figure, "image")) == 4


def test_pixels_without_data_are_marked_and_do_not_affect_the_stretch():
    before = [[[1, nan, 2], [3, 5, 4]], [[2, nan, 1], [7, 3, 9]]]
    figure = plots.bands(before, refpca.decorrelate(before))
    assert decode_raster(figure, 0)[0][:2] == [(0, 0, 0), PINK]
    assert decode_raster(figure, 0)[1][1] == (255, 255, 255)
    assert decode_raster(figure, 2)[0][1] == PINK


def test_one_dimensional_pattern_is_a_curve_with_gaps():
    eof = refpca.EOF(1).fit([[t, 2 * t, None, -2 * t, 4 * t] for t in range(3)])
    figure = plots.patterns(eof)
    segments = [convert_to_data(figure, line) for line in find_lines(figure, stroke=BLUE)]
    expected = [[(0, 0.2), (1, 0.4)], [(3, -0.4), (4, 0.8)]]
    assert segments == [[approx(point, abs=0.01) for point in line] for line in expected]


def test_stations_with_coordinates_are_a_map():
    eof = refpca.EOF(1).fit([[1.001 * t, -t, 0] for t in range(3)])
    figure = plots.patterns(eof, latitudes=[50, 40, 45], longitudes=[-175, 170, 178])
    markers = {path.get("stroke"): parse_points(path)[0] for path in find_elements(figure, "path")}
    red, blue, white = markers["#b2182b"], markers["#2166ac"], markers["#fafafa"]
    assert blue[0] < white[0] < red[0] and red[1] < white[1] < blue[1]


def test_three_dimensional_pattern_shows_its_first_middle_and_last_layer():
    frames = [[[[t * (layer - 1.99)] * 3] * 2 for layer in range(5)] for t in range(3)]
    eof = refpca.EOF(1).fit(frames)
    figure = plots.patterns(eof, latitudes=[0, 5], longitudes=[0, 5, 10])
    headings = [text for text in get_texts(figure) if text.startswith("EOF1")]
    assert headings == [f"EOF1 (100.0%), layer {layer}" for layer in (0, 2, 4)]
    reds = [decode_raster(figure, index)[0][0][0] for index in range(3)]
    assert reds == approx([33, 250, 178], abs=3)
    assert "original, layer 4" in get_texts(plots.reconstruction(eof, frames))


def test_rotated_eofs_are_drawn_with_their_method():
    eof = refpca.EOF(3).fit(FRAMES).rotated(method="promax")
    for figure in plots.patterns(eof), plots.amplitudes(eof):
        assert figure.title.endswith("after promax rotation")
    assert "not kept" in get_texts(plots.scree(eof))
    assert "from 3 of the patterns" in get_texts(plots.reconstruction(eof, FRAMES))
