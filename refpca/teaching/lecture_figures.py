"""The lectures' pictures, drawn from our own results. Each function returns them by name."""

from itertools import chain

from .. import plots
from ..core.types import Matrix
from ..decomposition.fields.eof import EOF
from ..decomposition.mixtures.factorization import factorize
from ..decomposition.pca.estimator import PCA
from ..oracle import lecture_data
from ..plots.geometry import Box, Interval
from ..plots.raster import compute_color_limit, draw_color_bar, draw_raster
from ..plots.svg import Figure

THUMBNAIL_SIDE = 80
THUMBNAILS_PER_ROW = 5


def draw_diamantidis_figures() -> dict[str, Figure]:
    """Draw the five points with their rotated axes."""
    return {"axes": plots.principal_axes(lecture_data.DIAMANTIDIS, ["X1", "X2"])}


def draw_mobasher_figures() -> dict[str, Figure]:
    """Draw the scree plot."""
    return {"scree": plots.scree(PCA(1).fit(lecture_data.MOBASHER))}


def draw_menke_figures() -> dict[str, Figure]:
    """Draw the EOFs of a noisy image sequence, the mixing line, and both Varimax curves."""
    _, images = lecture_data.generate_image_sequence()
    eof = EOF(3, center=False).fit(images)
    mixtures = lecture_data.generate_mixtures()
    return {
        "images": _draw_image_sequence(images),
        "scree": plots.scree(eof),
        "patterns": plots.patterns(eof),
        "amplitudes": plots.amplitudes(eof),
        "denoising": plots.reconstruction(eof, images),
        "mixing-line": plots.ternary(mixtures, factorize(mixtures, 2).end_members().factors),
        "varimax-1": plots.criterion(lecture_data.MENKE_1, normalize=False),
        "varimax-2": plots.criterion(lecture_data.MENKE_2, normalize=False),
    }


def _draw_image_sequence(images: list[Matrix]) -> Figure:
    figure = Figure("The image sequence")
    limit = compute_color_limit([list(chain.from_iterable(image)) for image in images])
    for index, image in enumerate(images):
        row, column = divmod(index, THUMBNAILS_PER_ROW)
        left, top = 14 + column * (THUMBNAIL_SIDE + 12), 56 + row * (THUMBNAIL_SIDE + 26)
        box = Box(left, top, THUMBNAIL_SIDE, THUMBNAIL_SIDE)
        draw_raster(figure, box, image, Interval(-limit, limit))
        figure.draw_box(box)
        figure.draw_text((left + THUMBNAIL_SIDE / 2, top - 5), f"frame {index}")
    draw_color_bar(figure, Box(figure.width + 8, 56, 12, 186), limit, "value", is_clipped=False)
    return figure
