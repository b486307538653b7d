"""Grids of numbers as colored images, embedded as small PNG files."""

import struct
import zlib
from base64 import b64encode
from collections.abc import Iterable, Sequence
from functools import cache
from heapq import nlargest
from math import ceil

from .axes import compute_ticks, measure_tick_labels
from .colors import BORDER, DIVERGING_SCALE, GRAY, ColorScale, format_scale_color, interpolate_color
from .geometry import Box, Interval, Size
from .svg import Figure

LEVEL_COUNT = 255  # Odd, so that zero has the middle color.
MASK_INDEX = LEVEL_COUNT  # The last of a palette's 256 entries.
MAX_SIDE = 360  # A larger grid is sampled.


def draw_raster(
    figure: Figure,
    box: Box,
    grid: Sequence[Sequence[float]],
    limits: Interval,
    scale: ColorScale = DIVERGING_SCALE,
    mask_color: str = GRAY,
) -> None:
    """Fill the box with the grid, first row on top. `limits` map to the ends of the color scale."""
    row_step = ceil(len(grid) / MAX_SIDE)
    column_step = ceil(len(grid[0]) / MAX_SIDE)
    rows = [_quantize_values(row[::column_step], limits) for row in grid[::row_step]]
    encoded_png = b64encode(_encode_png(rows, _build_palette(scale, mask_color))).decode()
    rendering = "pixelated" if len(rows[0]) < box.width / 2 else "auto"
    figure.add_element(
        t'<image x="{box.left}" y="{box.top}" width="{box.width}" height="{box.height}" '
        t'preserveAspectRatio="none" style="image-rendering:{rendering}" '
        t'href="data:image/png;base64,{encoded_png}"/>'
    )
    figure.extend_canvas(box.right, box.bottom)


def draw_color_bar(
    figure: Figure, box: Box, limit: float, label: str, is_clipped: bool = False
) -> None:
    """Draw the key from -limit to limit. If `is_clipped`, pointed ends stand for larger values."""
    if is_clipped:
        for y, tip_y, fraction in (box.top, box.top - 8, 1), (box.bottom, box.bottom + 8, 0):
            triangle = [(box.left, y), (box.center[0], tip_y), (box.right, y)]
            color = format_scale_color(DIVERGING_SCALE, fraction)
            figure.draw_line(triangle, BORDER, fill=color)
    label_width = draw_scale_key(figure, box, Interval(-limit, limit), DIVERGING_SCALE)
    figure.draw_vertical_text((box.right + 26 + label_width, box.center[1]), label)


def draw_scale_key(figure: Figure, box: Box, limits: Interval, scale: ColorScale) -> float:
    """Fill the box with the color scale, and return the width of the tick labels beside it."""
    draw_raster(figure, box, [[level] for level in range(64, -65, -1)], Interval(-64, 64), scale)
    figure.draw_box(box)
    ticks = compute_ticks(limits, max(5, box.height / 35))
    for tick in ticks:
        y = box.bottom - box.height * ((tick.value - limits.low) / limits.length)
        figure.draw_line([(box.right, y), (box.right + 4, y)])
        figure.draw_text((box.right + 7, y + 4), tick.label, "start")
    return measure_tick_labels(ticks)


def compute_color_limit(vectors: Iterable[Sequence[float]], clipped_ratio: float = 0) -> float:
    """Return a positive magnitude that only `clipped_ratio` of the values exceed, ignoring NaN."""
    magnitudes = [abs(x) for vector in vectors for x in vector if x == x]
    largest = nlargest(1 + int(clipped_ratio * len(magnitudes)), magnitudes) or [0.0]
    return float(largest[-1] or largest[0]) or 1.0


def fit_panel_size(width: float, height: float, side: float) -> Size:
    """Scale a size so that its longer side is `side`, and its shorter at least a quarter of it."""
    scale = side / max(width, height)
    return max(width * scale, side / 4), max(height * scale, side / 4)


def _quantize_values(values: Sequence[float], limits: Interval) -> bytes:
    """Return the palette index of each value."""
    low, high = limits
    length = limits.length or 1.0
    indices = bytearray()
    for x in values:
        if low <= x <= high:
            indices.append(round((x - low) / length * (LEVEL_COUNT - 1)))
        elif x == x:
            indices.append(0 if x < low else LEVEL_COUNT - 1)
        else:
            indices.append(MASK_INDEX)
    return bytes(indices)


@cache
def _build_palette(scale: ColorScale, mask_color: str) -> bytes:
    colors = [interpolate_color(scale, level / (LEVEL_COUNT - 1)) for level in range(LEVEL_COUNT)]
    return b"".join(colors) + bytes.fromhex(mask_color.removeprefix("#"))


def _encode_png(rows: list[bytes], palette: bytes) -> bytes:
    """Return an 8-bit indexed PNG. Each scanline starts with a 0, for no filter."""
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 3, 0, 0, 0),
        b"PLTE": palette,
        b"IDAT": zlib.compress(b"".join(b"\0" + row for row in rows)),
        b"IEND": b"",
    }
    png = b"\x89PNG\r\n\x1a\n"
    for kind, data in chunks.items():
        png += struct.pack(">I", len(data)) + kind + data
        png += struct.pack(">I", zlib.crc32(kind + data))
    return png
