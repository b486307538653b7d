"""The bands of an image, before and after decorrelation."""

from itertools import islice
from math import ceil

from ..core.arrays import convert_array
from ..core.containers import open_container
from ..core.errors import DataError, ParameterError
from ..core.types import ArrayLike, LabelsLike, Matrix
from ..decomposition.fields.bands import Decorrelation
from .arguments import convert_names
from .colors import GRAY_SCALE
from .geometry import Box, Interval
from .raster import draw_raster, fit_panel_size
from .svg import Figure, truncate_text

MAX_BANDS = 8
CLIPPED_RATIO = 0.02  # At each end of a band's range.
MAX_SAMPLE_SIZE = 20_000  # The pixels from which that range is estimated.
NO_DATA_COLOR = "#cc79a7"  # A gray would look like data.


def bands(before: ArrayLike, decorrelation: Decorrelation, names: LabelsLike = None) -> Figure:
    """Draw the first 8 bands before and after decorrelation, each stretched for contrast.

    Args:
        before: the bands that were given to `decorrelate`.
        decorrelation: its result.
        names: a name for each band; by default, X1, X2, ...
    """
    if not isinstance(decorrelation, Decorrelation):
        raise ParameterError("decorrelation", "the result of decorrelate", type(decorrelation))
    shares = decorrelation.shares
    count = min(len(shares), MAX_BANDS)
    inputs = list(islice(open_container(before, "before").items, count))
    if len(inputs) < count:
        raise DataError("before", f"expected {len(shares)} bands; got {len(inputs)}")
    input_names = [truncate_text(x, 18) for x in convert_names(names, len(shares), prefix="X")]
    output_names = [f"Y{number} ({share:.1%})" for number, share in enumerate(shares, 1)]

    figure = Figure("Bands before and after decorrelation")
    _draw_band_row(figure, "before", inputs, input_names)
    _draw_band_row(figure, "after", decorrelation.bands[:count], output_names)
    caption = f"Black to white spans the middle {1 - 2 * CLIPPED_RATIO:.0%} of each band."
    if decorrelation.masked_count:
        caption += " Pixels without data are pink."
    figure.draw_caption(caption)
    return figure


def _draw_band_row(figure: Figure, label: str, images: list[ArrayLike], names: list[str]) -> None:
    """Draw the images side by side, below all that has been drawn."""
    top = figure.height + 18
    for k, (image, name) in enumerate(zip(images, names)):
        array = convert_array(image, f"band {k}", allow_missing=True)
        column_count = array.layout.shape[-1]
        row_count = array.layout.size // column_count
        width, height = fit_panel_size(column_count, row_count, min(240, 960 // len(images)))
        box = Box(34 + k * (max(width, 120) + 10), top, width, height)
        step = ceil(max(row_count, column_count) / (1.5 * max(width, height)))
        grid = [
            array.values[start : start + column_count : step]
            for start in range(0, array.layout.size, step * column_count)
        ]
        draw_raster(figure, box, grid, _estimate_range(grid), GRAY_SCALE, NO_DATA_COLOR)
        figure.draw_text((box.center[0], top - 7), name)
    figure.draw_vertical_text((24, box.center[1]), label)


def _estimate_range(grid: Matrix) -> Interval:
    """Return the range of the values, without CLIPPED_RATIO of them at each end."""
    numbers = [x for row in grid for x in row if x == x] or [0.0]
    values = sorted(numbers[:: ceil(len(numbers) / MAX_SAMPLE_SIZE)])
    clipped_count = int(CLIPPED_RATIO * len(values))
    return Interval(values[clipped_count], values[-1 - clipped_count])
