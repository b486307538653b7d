"""PNG and JPEG images, through Pillow."""

import warnings
from array import array
from collections.abc import Iterator, Sequence
from io import BytesIO
from math import nan

from ..core.types import ArrayLike
from .extras import import_extra
from .raster import Image, check_image_size


def decode_with_pillow(data: bytes, alpha: str | None) -> Iterator[Image]:
    """Yield a PNG's frames or a JPEG's main image, upright. `alpha` is as for `read_images`."""
    pillow = import_extra("PIL.Image", "images", "PNG and JPEG")
    with warnings.catch_warnings(action="ignore"):  # Pillow warns of sizes that have a limit here.
        picture = pillow.open(BytesIO(data), formats=["PNG", "JPEG"])
    from PIL.ImageOps import exif_transpose

    # A JPEG's further images are previews, depth maps and the like.
    for index in range(picture.n_frames if picture.format == "PNG" else 1):
        picture.seek(index)
        check_image_size((picture.height, picture.width), len(picture.getbands()))
        with warnings.catch_warnings(action="ignore"):  # Pillow warns of damaged EXIF data.
            upright = exif_transpose(picture)
        yield _convert_picture(upright, alpha)


def _convert_picture(picture: ArrayLike, alpha: str | None) -> Image:
    if picture.mode == "P":
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    band_count = len(picture.getbands())
    max_value = 65535 if picture.mode == "I;16" else 255
    planes = [
        array("H", band.get_flattened_data())
        for band in (picture.split() if band_count > 1 else [picture])
    ]
    is_opaque: Sequence[int] | None = None
    if picture.getbands()[-1] == "A" and alpha != "band":
        is_opaque = planes.pop()
    elif "transparency" in picture.info and "A" not in picture.getbands():
        color = picture.info["transparency"]  # A PNG's tRNS chunk names the transparent color.
        color = color if band_count > 1 else (color,)
        is_opaque = bytes(pixel != color for pixel in zip(*planes))
    if len(planes) == 3 and planes[0] == planes[1] == planes[2]:  # Gray, but saved as color.
        planes = planes[:1]
    channels = [_split_rows(plane, is_opaque, picture.width) for plane in planes]
    return Image((picture.height, picture.width), channels, max_value)


def _split_rows(plane: array[int], is_opaque: Sequence[int] | None, width: int) -> ArrayLike:
    samples: Sequence[float] = plane
    if is_opaque and not all(is_opaque):
        samples = array("f", (x if opaque else nan for x, opaque in zip(plane, is_opaque)))
    return [samples[start : start + width] for start in range(0, len(samples), width)]


def encode_png(
    pixels: ArrayLike, shape: tuple[int, int], max_value: int, nodata: int | None
) -> bytes:
    """Return a gray PNG file of 8 or 16 bits, in which any `nodata` value is transparent."""
    pillow = import_extra("PIL.Image", "images", "PNG and JPEG")
    mode, raw_mode, typecode = ("L", "L", "B") if max_value < 256 else ("I;16", "I;16N", "H")
    samples = array(typecode, pixels).tobytes()
    file = BytesIO()
    pillow.frombytes(mode, shape[::-1], samples, "raw", raw_mode).save(
        file, "png", transparency=nodata
    )
    return file.getvalue()
