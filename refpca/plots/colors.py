"""Colors, as SVG writes them, and color scales, as evenly spaced (red, green, blue) stops."""

type ColorScale = tuple[tuple[int, int, int], ...]

FOREGROUND = "#222"
BORDER = "#555"
GRID_LINE = "#ddd"
GRAY = "#969696"  # For masked cells, and for whatever is left out.
SHADE = "#e8e8e8"

BLUE = "#0072b2"
PALE_BLUE = "#b3d5e8"
ORANGE = "#e69f00"
GREEN = "#009e73"
RED = "#d55e00"
# Okabe and Ito's colors for color-blind readers, but for their pale yellow, and three of Tol's.
PALETTE = (
    *(BLUE, ORANGE, GREEN, "#cc79a7", "#56b4e9", RED, "#000000", "#999933"),
    *("#882255", "#332288"),
)

DIVERGING_SCALE: ColorScale = (
    (33, 102, 172),
    (146, 197, 222),
    (250, 250, 250),
    (244, 165, 130),
    (178, 24, 43),
)
DARK_CELL_RATIO = 0.75  # Beyond this share of that scale's limit, marks and text are white.
# From purple to green, with a luminance that rises throughout.
ORDERED_SCALE: ColorScale = ((68, 1, 84), (59, 82, 139), (33, 145, 140), (115, 185, 60))
GRAY_SCALE: ColorScale = ((0, 0, 0), (255, 255, 255))


def interpolate_color(scale: ColorScale, fraction: float) -> bytes:
    """Return the red, green and blue at a fraction of the scale, which is clamped to [0, 1]."""
    position = max(0.0, min(1.0, fraction)) * (len(scale) - 1)
    index = min(int(position), len(scale) - 2)
    channels = zip(scale[index], scale[index + 1])
    return bytes(round(low + (high - low) * (position - index)) for low, high in channels)


def format_scale_color(scale: ColorScale, fraction: float) -> str:
    """Return the color at a fraction of the scale, in steps of 1% so that points share colors."""
    return "#" + interpolate_color(scale, round(fraction, 2)).hex()
