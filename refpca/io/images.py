"""Image files as grids of numbers. A file's first bytes select its reader."""

from collections.abc import Iterator
from dataclasses import replace

from ..core.errors import DataError, SizeLimitError
from ..core.types import ArrayLike
from .gdal_images import encode_tiff, read_deep_png, read_tiff
from .netpbm import SIGNATURES as NETPBM_SIGNATURES
from .netpbm import decode_netpbm, encode_pgm
from .pillow_images import decode_with_pillow, encode_png
from .raster import Georeference, Image, check_image_size

TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")  # The last two are BigTIFF.
PNG_SIGNATURE = b"\x89PNG"
JPEG_SIGNATURE = b"\xff\xd8"
DEEP_PNG_TYPES = (b"\x10\2", b"\x10\4", b"\x10\6")  # Bytes 24 and 25: 16 bits, and not plain gray.


def read_images(paths: list[str], alpha: str | None = None) -> list[Image]:
    """Return every page of these files.

    Args:
        alpha: "band" reads an alpha channel as data, and "mask" masks the pixels where it is 0.
            By default it is a mask, but a TIFF's partly transparent alpha is an error.

    Raises:
        ValueError: if a file is damaged or too large, or the images are not on the same grid.
    """
    images: list[Image] = []
    channel_count = 0
    for path in paths:
        pages = []
        for page in _read_pages(path, alpha):
            channel_count += len(page.channels)
            check_image_size(page.shape, channel_count)
            pages.append(page)
        for number, page in enumerate(pages, 1):
            images.append(replace(page, name=f"{path}[{number}]" if len(pages) > 1 else path))
    _check_same_grid(images)
    return images


def _read_pages(path: str, alpha: str | None) -> Iterator[Image]:
    with open(path, "rb") as file:
        header = file.read(26)
        if header.startswith(NETPBM_SIGNATURES):
            pages = decode_netpbm(header + file.read())
        elif header.startswith(TIFF_SIGNATURES):
            pages = read_tiff(path, alpha)
        elif header.startswith(PNG_SIGNATURE) and header[24:] in DEEP_PNG_TYPES:
            pages = read_deep_png(path, alpha)
        elif header.startswith((PNG_SIGNATURE, JPEG_SIGNATURE)):
            pages = decode_with_pillow(header + file.read(), alpha)
        else:
            raise DataError(path, "not a PGM, PPM, PNG, TIFF or JPEG image")
    try:
        yield from pages
    except DataError as error:
        raise DataError(path, error.reason)
    except SizeLimitError as error:
        raise SizeLimitError(f"{path}: {error.quantity}", error.size, error.limit, error.remedy)
    except MemoryError:
        raise
    except Exception as error:  # The libraries report damage with many types of exception.
        raise DataError(path, f"the image cannot be read: {error.__cause__ or error}")


def _check_same_grid(images: list[Image]) -> None:
    first = images[0]
    reference = next((image for image in images if image.georeference), first)
    for image in images:
        if image.shape != first.shape:
            size, first_size = (f"{x.shape[1]} x {x.shape[0]}" for x in (image, first))
            raise DataError(image.name, f"it is {size} pixels, but {first.name} is {first_size}")
        if not (image.georeference and reference.georeference):
            continue
        if not image.georeference.has_same_grid(reference.georeference, image.shape):
            reason = f"its georeferencing differs from that of {reference.name}"
            raise DataError(image.name, reason + ": resample them to one grid")


def find_georeference(images: list[Image]) -> Georeference | None:
    """Return the georeferencing of images on one grid, or None if none of them has any."""
    return next((image.georeference for image in images if image.georeference), None)


def encode_image(
    pixels: ArrayLike,
    shape: tuple[int, int],
    bits: int,
    file_format: str,
    nodata: int | None = None,
    georeference: Georeference | None = None,
) -> bytes:
    """Return a gray "pgm", "png" or "tiff" file of pixels that are given row by row.

    PNG and TIFF record the `nodata` value, and TIFF records the `georeference`.
    """
    if file_format == "pgm":
        return encode_pgm(pixels, shape, 2**bits - 1)
    if file_format == "png":
        return encode_png(pixels, shape, 2**bits - 1, nodata)
    return encode_tiff([pixels], shape, "uint8" if bits <= 8 else "uint16", nodata, georeference)
