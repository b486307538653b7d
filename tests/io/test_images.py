"""Netpbm, PNG and JPEG files. TIFF has tests of its own."""

import struct
import sys
import zlib
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from random import Random

import pytest

from refpca.core.arrays import convert_array
from refpca.io.images import encode_image, read_images
from validation.metrics import flatten_numbers

pytestmark = pytest.mark.usefixtures("working_directory")

GRID = [[0, 1, 2], [10, 13, 255]]
DEEP_GRID = [[0, 1, 258], [10, 40000, 65535]]


def list_channels(image):
    """Return the channels as nested lists, with None for a no-data pixel."""
    arrays = [convert_array(channel, "channel", allow_missing=True) for channel in image.channels]
    return [a.layout.fold_values([x if x == x else None for x in a.values]) for a in arrays]


def decode_pages(data, alpha=None):
    Path("image").write_bytes(data)
    return list(map(list_channels, read_images(["image"], alpha)))


def build_png(width, height, depth, color_type, rows, *extra_chunks):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows))
    chunks = header, *extra_chunks, pixels, b"IEND"
    framed = [struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def assert_damage_is_handled(data):
    """Change a few bytes at a time. Reading must give pixels, or raise ValueError."""
    generator = Random(0)
    for _ in range(60):
        damaged = bytearray(data)
        for _ in range(generator.randint(1, 3)):
            start = generator.randrange(len(damaged))
            damaged[start : start + 1] = generator.choice(
                [b"", b"0 ", b"#", generator.randbytes(1)]
            )
        Path("image").write_bytes(damaged)
        with suppress(ValueError):
            assert all(len(image.channels[0]) == image.shape[0] for image in read_images(["image"]))


@pytest.mark.parametrize(
    ("data", "channels"),
    [
        (b"P2\n# made by a camera\n3 2\n255\n0 1 2 # top\n10 13 255\n", [GRID]),
        (b"P2 3 2 65535\r\n0 1 258\r\n10 40000 65535", [DEEP_GRID]),
        (b"P5 3 2 255\n\x00\x01\x02\n\r\xff", [GRID]),
        (b"P5 2 1 255\n\n ", [[[10, 32]]]),
        (b"P5 1 2 65535\n\x01\x02\xff\xfe\n", [[[258], [65534]]]),
        (b"P3 2 1 9 1 2 3 4 5 6", [[[1, 4]], [[2, 5]], [[3, 6]]]),
        (b"P6 1 1 255\n\x01\x02\x03", [[[1]], [[2]], [[3]]]),
        (b"P6 1 1 999\n\x01\x00\x00\x02\x03\x00", [[[256]], [[2]], [[768]]]),
    ],
)
def test_netpbm_samples_are_read(data, channels):
    assert decode_pages(data) == [channels]
    assert_damage_is_handled(data)


def test_each_image_of_a_netpbm_file_is_a_page():
    assert decode_pages(b"P5 1 1 255\n\1P5 1 1 255\n\2\n") == [[[[1]]], [[[2]]]]
    assert [image.name for image in read_images(["image"])] == ["image[1]", "image[2]"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a PGM"),
        (b"P5 3", "header is damaged"),
        (b"P5 3 2 255\n12345", "truncated"),
        (b"P5 3 2 256\n1234567", "truncated"),
        (b"P2 3 2 255\n1 2 3 4 5", "truncated"),
        (b"P5 999999999 999999999 255\n1", "truncated"),
        (b"P5 1 1 255\n12345", "more data"),
        (b"P2 1 1 255\n1 2", "more data"),
        (b"P2 1 1 9\n10", "above the header"),
        (b"P2 1 1 9\n-1", "not an integer"),
        (b"P5 0 1 255\n", "impossible"),
        (b"P5 1 1 255\n1", "1 x 1 pixels, but good.pgm is 3 x 2"),
    ],
)
def test_an_error_names_the_file(data, message):
    Path("good.pgm").write_bytes(encode_image(flatten_numbers(GRID), (2, 3), 8, "pgm"))
    Path("bad.pgm").write_bytes(data)
    with pytest.raises(ValueError, match=rf"bad\.pgm.*{message}"):
        read_images(["good.pgm", "bad.pgm"])


@pytest.mark.parametrize(
    ("module", "data"), [("PIL.Image", build_png(1, 1, 8, 0, [b"1"])), ("rasterio", b"II*\0")]
)
def test_without_its_library_the_error_names_the_extra(monkeypatch, module, data):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ValueError, match="extra 'images'"):
        decode_pages(data)


class TestWithLibraries:
    @pytest.fixture(autouse=True)
    def pillow(self):
        pytest.importorskip("rasterio")
        return pytest.importorskip("PIL.Image")

    @pytest.mark.parametrize("file_format", ["pgm", "png", "tiff"])
    @pytest.mark.parametrize(("grid", "bits"), [(GRID, 8), (DEEP_GRID, 16)])
    def test_depth_is_kept_and_damage_is_reported(self, file_format, grid, bits):
        data = encode_image(flatten_numbers(grid * 50), (100, 3), bits, file_format)
        assert decode_pages(data) == [[grid * 50]]
        with pytest.raises(ValueError, match=r"truncated|cannot be read"):
            decode_pages(data[: len(data) * 2 // 3])
        assert_damage_is_handled(data)

    @pytest.mark.parametrize("file_format", ["png", "tiff"])
    @pytest.mark.parametrize("bits", [8, 16])
    def test_the_nodata_value_is_recorded(self, file_format, bits):
        assert decode_pages(encode_image([0, 9], (1, 2), bits, file_format, 0)) == [[[[None, 9]]]]

    @pytest.mark.parametrize(
        ("depth", "color_type", "row", "chunks", "expected"),
        [
            (8, 4, b"\7\x80\7\0", [], [[7, None]]),
            (8, 6, b"\1\2\3\xff\4\5\6\0", [], [[1, None], [2, None], [3, None]]),
            (8, 0, b"\7\5", [b"tRNS\0\5"], [[7, None]]),
            (4, 0, b"\x12", [b"tRNS\0\1"], [[None, 34]]),
            (8, 2, b"\1\2\3\1\2\4", [b"tRNS\0\1\0\2\0\4"], [[1, None], [2, None], [3, None]]),
            (8, 2, b"\1\1\1\2\2\2", [], [[1, 2]]),
            (8, 3, b"\0\1", [b"PLTE\1\2\3\4\5\6", b"tRNS\0"], [[None, 4], [None, 5], [None, 6]]),
            (16, 2, b"\1\2\3\4\5\6\0\1\0\2\0\3", [], [[258, 1], [772, 2], [1286, 3]]),
            (16, 4, b"\1\2\0\1\3\4\0\0", [], [[258, None]]),
            (
                16,
                2,
                b"\0\1\0\2\0\3\0\1\0\2\0\4",
                [b"tRNS\0\1\0\2\0\4"],
                [[1, None], [2, None], [3, None]],
            ),
        ],
    )
    def test_png_samples_and_transparency_are_read(self, depth, color_type, row, chunks, expected):
        data = build_png(2, 1, depth, color_type, [row], *chunks)
        assert decode_pages(data) == [[[channel] for channel in expected]]

    def test_alpha_can_be_read_as_a_band(self):
        assert decode_pages(build_png(1, 1, 8, 4, [b"\7\0"]), "band") == [[[[7]], [[0]]]]

    def test_jpeg_is_read(self, pillow):
        file = BytesIO()
        pillow.new("L", (2, 1), 128).save(file, "jpeg")
        assert decode_pages(file.getvalue()) == [[[[128, 128]]]]

    @pytest.mark.parametrize("side", [9000, 20000])
    def test_a_huge_image_is_refused_unread(self, side):
        with pytest.raises(ValueError, match=r"image: .*limit"):
            decode_pages(build_png(side, side, 8, 0, [b"1"]))


@pytest.mark.parametrize("file_format", ["JPEG", "MPO", "PNG"])
def test_a_photograph_is_its_main_image_upright(tmp_path, file_format):
    pillow = pytest.importorskip("PIL.Image")
    picture = pillow.new("L", (16, 8))
    picture.paste(255, (0, 0, 8, 8))
    exif = pillow.Exif()
    exif[0x0112] = 6  # The left edge of the stored image is the top.
    previews = [pillow.new("L", (4, 2))] if file_format == "MPO" else []
    path = tmp_path / "photograph"
    picture.save(path, file_format, exif=exif, append_images=previews, quality=100)
    (image,) = read_images([str(path)])
    assert list(map(list, image.channels[0])) == [[255] * 8] * 8 + [[0] * 8] * 8
