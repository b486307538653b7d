"""What every image reader returns, and the rules that the readers share."""

from dataclasses import dataclass

from ..core.limits import MAX_CELLS, MAX_PIXELS, check_size_limit
from ..core.types import ArrayLike

MAX_GRID_OFFSET = 0.01  # Two grids are the same if their corners are within so many pixels.


@dataclass(frozen=True, eq=False)
class Georeference:
    """Where a GeoTIFF lies on the Earth. The fields are rasterio's objects, under its names."""

    crs: ArrayLike
    transform: ArrayLike
    gcps: ArrayLike
    rpcs: ArrayLike

    def has_same_grid(self, other: Georeference, shape: tuple[int, int]) -> bool:
        """Return whether two images of this shape have the same coordinate system and corners."""
        if self.transform.is_identity and self._describe_control() != other._describe_control():
            return False
        if self.crs != other.crs or self.transform.is_degenerate:
            return bool(self.crs == other.crs and self.transform == other.transform)
        to_own_pixels = ~self.transform @ other.transform
        for corner in (0, 0), (shape[1], 0), (0, shape[0]):
            offsets = [abs(x - y) for x, y in zip(to_own_pixels @ corner, corner)]
            if max(offsets) > MAX_GRID_OFFSET:
                return False
        return True

    def _describe_control(self) -> object:
        """Return what locates an image that has no transform: control points and polynomials."""
        return {(p.row, p.col, p.x, p.y) for p in self.gcps}, self.rpcs


@dataclass(frozen=True, eq=False)
class Image:
    """One image, or one page of a file.

    Attributes:
        shape: (height, width).
        channels: a grid of that shape for each channel. A no-data pixel is NaN or masked.
        max_value: the value of white, or None if the samples have no such scale.
        georeference: None, unless this is a GeoTIFF.
        name: the path, followed by [page] if the file has several pages.
    """

    shape: tuple[int, int]
    channels: list[ArrayLike]
    max_value: int | None
    georeference: Georeference | None = None
    name: str = ""


def check_image_size(shape: tuple[int, int], channel_count: int) -> None:
    """Raise SizeLimitError if so many channels of this shape are too large to read."""
    remedy = "crop or reduce the image"
    pixel_count = shape[0] * shape[1]
    check_size_limit(pixel_count, "the number of pixels", MAX_PIXELS, remedy)
    check_size_limit(pixel_count * channel_count, "the number of samples", MAX_CELLS, remedy)
