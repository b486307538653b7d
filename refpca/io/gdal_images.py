"""TIFF and GeoTIFF images, through rasterio and GDAL. So are PNGs with 16-bit color."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator
from types import ModuleType

from ..core.errors import DataError
from ..core.types import ArrayLike
from .extras import import_extra
from .raster import Georeference, Image, check_image_size

CACHE_SIZE = 1 << 22  # In bytes. By default, GDAL would keep a second copy of the image.
MASK_VALUES = (0, 255, 65535)  # An alpha band that holds only these is evidently a mask.
SIDECAR_SUFFIXES = r"(\.msk|\.ovr)+"  # Masks and overviews, which GDAL opens with any driver.


def _import_rasterio() -> ModuleType:
    return import_extra("rasterio", "images", "TIFF and 16-bit color PNG")


def _open_dataset(name: str, driver: str) -> ArrayLike:
    rasterio = _import_rasterio()
    with warnings.catch_warnings(action="ignore"):  # An image need not be georeferenced.
        dataset = rasterio.open(name, driver=driver)
    if "OVERVIEW_FILE" in map(str.upper, dataset.tags(ns="OVERVIEWS")):
        dataset.close()
        reason = "its metadata name another file as OVERVIEW_FILE: remove that item"
        raise DataError("", reason)
    return dataset


def _check_sidecars(path: str) -> None:
    """Raise DataError unless each mask or overview file is a TIFF. A VRT can name any file."""
    directory, image_name = os.path.split(path)
    pattern = re.compile(re.escape(image_name) + SIDECAR_SUFFIXES, re.IGNORECASE)
    for name in filter(pattern.fullmatch, os.listdir(directory)):
        try:
            _open_dataset(os.path.join(directory, name), "GTiff").close()
        except OSError:
            raise DataError("", f"its sidecar {name} is not a TIFF file: convert or remove it")


def read_tiff(path: str, alpha: str | None) -> Iterator[Image]:
    """Yield each page of a TIFF file, without overviews. `alpha` is as for `read_images`."""
    path = os.path.abspath(path)  # GDAL would take some relative paths for URLs.
    _check_sidecars(path)
    with _open_dataset(path, "GTiff") as dataset:
        page_names = dataset.subdatasets or [path]
    for name in page_names:
        # Without this prefix, GDAL converts CMYK and other color spaces to 8-bit RGBA.
        with _open_dataset("GTIFF_RAW:" + name, "GTiff") as dataset:
            yield _read_dataset(dataset, alpha)


def read_deep_png(path: str, alpha: str | None) -> Iterator[Image]:
    """Yield the image of a PNG file with 16-bit color, of which Pillow would keep only 8 bits."""
    path = os.path.abspath(path)
    _check_sidecars(path)
    with _open_dataset(path, "PNG") as dataset:
        yield _read_dataset(dataset, alpha or "mask")


def _read_dataset(dataset: ArrayLike, alpha: str | None) -> Image:
    check_image_size(dataset.shape, dataset.count)
    if dataset.dtypes[0].startswith("complex"):
        raise DataError("", f"the samples have the type {dataset.dtypes[0]}, which is not real")
    structure = dataset.tags(1, ns="IMAGE_STRUCTURE")
    colors = [color.name for color in dataset.colorinterp]
    bands = _read_bands(dataset)
    scales, offsets = list(dataset.scales), list(dataset.offsets)
    max_value = None
    if dataset.dtypes[0].startswith("uint"):
        max_value = 2 ** int(structure.get("NBITS", 8 * bands[0].itemsize)) - 1

    if "alpha" in colors[1:] and alpha != "band":
        index = colors.index("alpha", 1)
        del colors[index], scales[index], offsets[index]
        _apply_alpha(bands.pop(index).data, bands, is_declared_mask=alpha == "mask")
    if colors == ["palette"] and max_value != 1:  # GDAL invents a palette for any 1-bit image.
        bands = _apply_palette(bands[0], dataset.colormap(1))
        colors = ["red", "green", "blue"]
        max_value = 255
    elif set(scales) != {1} or any(offsets):
        terms = zip(bands, scales, offsets)
        bands = [band.astype("float64") * scale + offset for band, scale, offset in terms]
        max_value = None
    if colors == ["red", "green", "blue"] and all((b.data == bands[0].data).all() for b in bands):
        bands = bands[:1]  # Gray, but saved as color.
    return Image(dataset.shape, bands, max_value, _get_georeference(dataset))


def _read_bands(dataset: ArrayLike) -> list[ArrayLike]:
    """Return masked arrays. Their masks are from a no-data value or a mask band, but not alpha."""
    # rasterio warns if a no-data value hides an alpha band, but here both are applied.
    with warnings.catch_warnings(action="ignore"), _import_rasterio().Env(GDAL_CACHEMAX=CACHE_SIZE):
        bands = dataset.read(masked=True)
    if any(flag.name == "alpha" for flag in dataset.mask_flag_enums[0]):
        bands.mask = False
    return [band.unshare_mask() for band in bands]


def _apply_alpha(opacity: ArrayLike, bands: list[ArrayLike], is_declared_mask: bool) -> None:
    import numpy

    if not (is_declared_mask or numpy.isin(opacity, MASK_VALUES).all()):
        # GDAL labels the fourth of four 8-bit bands as alpha, even if it is near infrared.
        reason = "a band is labeled as alpha, but is not just transparent or opaque"
        raise DataError("", reason + ": give --alpha band if it is data, or else --alpha mask")
    for band in bands:
        band[opacity == 0] = numpy.ma.masked


def _apply_palette(indices: ArrayLike, palette: dict[int, tuple[int, ...]]) -> list[ArrayLike]:
    import numpy

    table = numpy.array([palette[index] for index in range(len(palette))], "uint8")
    return [numpy.ma.array(table[:, c][indices.data], mask=indices.mask) for c in range(3)]


def _get_georeference(dataset: ArrayLike) -> Georeference | None:
    control_points, control_crs = dataset.gcps
    crs = dataset.crs or control_crs
    if not (crs or control_points or dataset.rpcs) and dataset.transform.is_identity:
        return None
    return Georeference(crs, dataset.transform, control_points, dataset.rpcs)


def encode_tiff(
    bands: Iterable[Iterable[float]],
    shape: tuple[int, int],
    sample_type: str,
    nodata: float | None,
    georeference: Georeference | None,
) -> bytes:
    """Return a TIFF file of bands whose pixels are given row by row, with NumPy's `sample_type`."""
    rasterio = _import_rasterio()
    import numpy

    samples = numpy.array([numpy.fromiter(band, sample_type).reshape(shape) for band in bands])
    profile = {"count": len(samples), "height": shape[0], "width": shape[1], "nodata": nodata}
    if georeference:
        profile |= vars(georeference)
    with warnings.catch_warnings(action="ignore"), rasterio.MemoryFile() as file:
        with file.open(driver="GTiff", dtype=sample_type, **profile) as dataset:
            dataset.write(samples)
        return bytes(file.read())
