"""TIFF files as GDAL writes them."""

from pathlib import Path

import pytest

from refpca.io.images import read_images
from tests.io.test_images import list_channels

numpy = pytest.importorskip("numpy")
rasterio = pytest.importorskip("rasterio")
pytestmark = [
    pytest.mark.usefixtures("working_directory"),
    pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning"),
]

UTM_GRID = {"crs": "EPSG:32625", "transform": rasterio.Affine(30, 0, 5e5, 0, -30, 9e6)}
SAMPLE_TYPES = [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
LAYOUTS = [
    {},
    {"interleave": "band", "compress": "deflate"},
    {"compress": "lzw", "predictor": 2, "endianness": "big"},
    {"compress": "zstd", "tiled": True, "blockxsize": 16, "blockysize": 16, "bigtiff": "yes"},
]


def write_tiff(path, bands, dtype="uint8", mask=None, attributes=(), **profile):
    samples = numpy.array(bands, dtype)
    count, height, width = samples.shape
    with rasterio.open(path, "w", "GTiff", width, height, count, dtype=dtype, **profile) as dataset:
        for name, value in dict(attributes).items():
            setattr(dataset, name, value)
        dataset.write(samples)
        if mask:
            dataset.write_mask(numpy.array(mask, bool))


def read_channels(alpha=None):
    (image,) = read_images(["a.tif"], alpha)
    return list_channels(image)


@pytest.mark.parametrize("dtype", [*SAMPLE_TYPES, "float32", "float64"])
def test_every_band_count_and_layout_is_read_exactly(dtype):
    generator = numpy.random.default_rng(0)
    for count in 1, 2, 3, 4, 7:
        if dtype in SAMPLE_TYPES:
            limits = numpy.iinfo(dtype)
            bands = generator.integers(limits.min, limits.max, (count, 3, 17), dtype)
        else:
            bands = generator.normal(size=(count, 3, 17)).astype(dtype)
        for layout in LAYOUTS:
            write_tiff("a.tif", bands, dtype, **layout)
            assert read_channels("band") == bands.tolist()


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("uint8", {"nbits": 1}),
        ("uint8", {"nbits": 4}),
        ("uint16", {"nbits": 12}),
        ("float32", {"nbits": 16}),
        ("uint8", {"photometric": "miniswhite"}),
    ],
)
def test_other_depths_give_the_stored_samples(dtype, options):
    write_tiff("a.tif", [[[0, 1, 1]]], dtype, **options)
    assert read_channels() == [[[0, 1, 1]]]


def test_cmyk_is_not_converted():
    bands = [[[10, 20]], [[30, 40]], [[50, 60]], [[70, 80]]]
    write_tiff("a.tif", bands, photometric="cmyk")
    assert read_channels() == bands


@pytest.mark.parametrize(
    ("dtype", "value", "options"),
    [
        ("float32", -9999, {"nodata": -9999}),
        ("float32", -3.4e38, {"nodata": -3.4e38}),
        ("float64", numpy.nan, {}),
        ("int16", -32768, {"nodata": -32768}),
        ("uint8", 9, {"mask": [[True, False]]}),
    ],
)
def test_nodata_pixels_are_masked(dtype, value, options):
    write_tiff("a.tif", [[[1, value]]], dtype, **options)
    assert read_channels() == [[[1, None]]]


def test_a_mask_and_a_world_file_beside_the_image_are_used():
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False):
        write_tiff("a.tif", [[[1, 2]]], mask=[[True, False]])
    Path("a.tfw").write_text("2\n0\n0\n-2\n11\n49\n")
    assert Path("a.tif.msk").exists()
    assert read_channels() == [[[1, None]]]
    assert read_images(["a.tif"])[0].georeference.transform[:6] == (2, 0, 10, 0, -2, 50)


def test_alpha_is_a_mask_only_if_it_is_transparent_or_opaque():
    colors = [[[1, 2, 3]], [[4, 5, 6]], [[7, 8, 9]]]
    masked = [[[None, 2, 3]], [[None, 5, 6]], [[None, 8, 9]]]
    write_tiff("a.tif", [*colors, [[0, 255, 255]]])
    assert read_channels() == masked
    write_tiff("a.tif", [*colors, [[0, 90, 255]]])
    with pytest.raises(ValueError, match=r"a\.tif: .*--alpha band"):
        read_channels()
    assert read_channels("mask") == masked
    assert read_channels("band") == [*colors, [[0, 90, 255]]]


def test_a_palette_gives_its_colors():
    write_tiff("a.tif", [[[0, 1, 2]]], photometric="palette", nodata=2)
    with rasterio.open("a.tif", "r+") as dataset:
        dataset.write_colormap(1, {0: (9, 8, 7), 1: (1, 2, 3)})
    assert read_channels() == [[[9, 1, None]], [[8, 2, None]], [[7, 3, None]]]


def test_scales_and_offsets_are_applied():
    attributes = {"scales": (0.5, 2), "offsets": (0, -1)}
    write_tiff("a.tif", [[[1, 200, 0]], [[3, 200, 0]]], nodata=0, attributes=attributes)
    assert read_channels() == [[[0.5, 100, None]], [[5, 399, None]]]


def test_pages_are_images_and_overviews_are_not():
    write_tiff("a.tif", numpy.ones((1, 8, 8)))
    with rasterio.open("a.tif", "r+") as dataset:
        dataset.build_overviews([2])
    assert read_channels() == [[[1] * 8] * 8]
    pillow = pytest.importorskip("PIL.Image")
    first, second = (pillow.new("F", (1, 1), x) for x in (0.5, -3.0))
    first.save("a.tif", save_all=True, append_images=[second])
    pages = {image.name: list_channels(image) for image in read_images(["a.tif"])}
    assert pages == {"a.tif[1]": [[[0.5]]], "a.tif[2]": [[[-3.0]]]}


def test_images_on_different_grids_are_refused():
    write_tiff("a.tif", [[[1, 2]]], **UTM_GRID)
    for change in {"crs": "EPSG:32626"}, {"transform": rasterio.Affine(30, 0, 500030, 0, -30, 9e6)}:
        write_tiff("b.tif", [[[1, 2]]], **UTM_GRID | change)
        with pytest.raises(ValueError, match=r"b\.tif: its georeferencing differs"):
            read_images(["a.tif", "b.tif"])


def test_complex_and_huge_images_are_refused():
    write_tiff("a.tif", [[[1j]]], "complex64")
    with pytest.raises(ValueError, match="complex64"):
        read_channels()
    rasterio.open("a.tif", "w", "GTiff", 9000, 9000, 1, dtype="uint8", sparse_ok=True).close()
    with pytest.raises(ValueError, match="crop or reduce"):
        read_channels()


def test_different_control_points_are_different_grids():
    for name, x in ("a.tif", 0), ("b.tif", 0), ("c.tif", 9):
        points = [rasterio.control.GroundControlPoint(i, i % 2, x + i, i) for i in range(3)]
        write_tiff(name, [[[1, 2]]], gcps=points, crs="EPSG:4326")
    assert len(read_images(["a.tif", "b.tif"])) == 2
    with pytest.raises(ValueError, match=r"c\.tif: its georeferencing differs"):
        read_images(["a.tif", "c.tif"])


def test_a_sidecar_mask_is_applied():
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False):
        write_tiff("a.tif", [[[1, 2]]], mask=[[1, 0]])
    assert Path("a.tif.msk").exists()
    assert read_images(["a.tif"])[0].channels[0].tolist() == [[1, None]]


@pytest.mark.parametrize("name", ["a.tif.msk", "A.TIF.MSK", "a.tif.ovr"])
def test_a_sidecar_that_is_a_vrt_is_refused(name):
    Path("other").mkdir()
    write_tiff("other/mask.tif", [[[255, 0]]])
    write_tiff("a.tif", [[[1, 2]]])
    Path(name).write_text(
        '<VRTDataset rasterXSize="2" rasterYSize="1"><VRTRasterBand dataType="Byte" band="1">'
        "<SimpleSource><SourceFilename>other/mask.tif</SourceFilename></SimpleSource>"
        "</VRTRasterBand></VRTDataset>"
    )
    with pytest.raises(ValueError, match=f"sidecar {name} is not a TIFF"):
        read_channels()


def test_metadata_that_name_an_overview_file_are_refused():
    write_tiff("other.tif", [[[1]]])
    write_tiff("a.tif", [[[1, 2]]])
    Path("a.tif.aux.xml").write_text(
        '<PAMDataset><Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">other.tif</MDI>'
        "</Metadata></PAMDataset>"
    )
    with pytest.raises(ValueError, match="OVERVIEW_FILE"):
        read_channels()
