"""The labels and the marks in the figures of `refpca fit`."""

import re

import numpy as np

from .printed import compare_text, extract_text

PIXEL_TOLERANCE = 0.15  # Coordinates are written with one decimal.
POINT = r"([-\d.]+)[ ,]([-\d.]+)"


def compare_figures(directory, reference, rows):
    """Compare the SVG files in `directory`, which show the first two components of `rows`."""
    figures = {path.stem: path.read_text() for path in directory.glob("*.svg")}
    for name in ("scores", "biplot"):
        yield from compare_axis_labels(extract_text(figures[name]), reference)
    scores = reference.compute_scores(rows[~np.isnan(rows).any(axis=1)])
    yield from compare_marks(find_dots(figures["scores"]), scores[:, :2], "scores.svg")
    cumulative = np.cumsum(reference.eigenvalues)
    points = np.c_[np.arange(len(cumulative)), cumulative]
    yield from compare_marks(find_dots(figures["scree"]), points, "scree.svg")
    # The biplot orders its arrows by length, with ties, so each coordinate is sorted.
    tips = np.sort(np.array(find_arrow_tips(figures["biplot"]), float) * [1, -1], axis=0) * [1, -1]
    yield from compare_marks(tips, np.sort(reference.loadings[:2].T, axis=0), "biplot.svg")
    if "circle" in figures:
        structure = reference.correlation @ reference.loadings
        yield from compare_marks(find_arrow_tips(figures["circle"]), structure[:2].T, "circle.svg")
    if reference.is_rotated:
        cells = [np.ravel(reference.unrotated_loadings.T), np.ravel(reference.loadings.T)]
        text, ticks = extract_text(figures["loadings"]), np.arange(-10, 10, 0.5)
        yield from compare_text(text, cells, "loadings.svg", optional=[ticks])


def compare_outlier_map(svg, reference, rows, rate):
    """Compare the training rows' statistics and, unless `rate` is None, their limits."""
    t2, errors = reference.compute_statistics(rows[~np.isnan(rows).any(axis=1)]).values()
    yield from compare_marks(find_dots(svg), np.c_[errors, t2], "outliers.svg")
    caption = extract_text(svg).partition("Limits for training rows")[2]
    if rate is None:
        yield from ["outliers.svg: has limits that cannot hold"] if caption else []
        return
    t2_limit, error_limit = reference.compute_training_limits(rate)
    count = np.sum((t2 > t2_limit) | (errors > error_limit))
    yield from compare_text(
        caption, [[rate, t2_limit, error_limit, count, len(t2)]], "outliers.svg"
    )


def find_dots(svg):
    """Return the pixel coordinates of the dots in the first path of dots."""
    return re.findall(POINT, re.search(r'<path d="([^"]*h\.01)"', svg)[1])


def find_arrow_tips(svg):
    """Return the pixel coordinates at which an arrow's shaft ends and its head closes."""
    return re.findall(rf'<polyline points="\S+ {POINT} \S+ \S+ \1,\2"', svg)


def compare_marks(pixels, points, path):
    """Yield a message unless each axis maps `points` linearly to `pixels`, upward and rightward."""
    if len(pixels) != len(points):
        yield f"{path}: expected {len(points)} marks, got {len(pixels)}"
        return
    for axis, actual, expected in zip("xy", (np.array(pixels, float) * [1, -1]).T, points.T):
        design = np.c_[expected, np.ones(len(expected))]
        line = np.linalg.lstsq(design, actual)[0]
        if line[0] <= 0 or abs(design @ line - actual).max() > PIXEL_TOLERANCE:
            yield f"{path}: the marks' {axis} coordinates are not those of {expected.tolist()}"


def compare_axis_labels(text, reference):
    """Compare the shares in the figures' labels, such as "PC1 (63.7%)"."""
    labels = re.findall(r"[PR]C(\d+) \((.*?%)\)", text)
    if not labels and reference.shares.min() > 0:
        yield "figures: no axis label has a share"
    for number, share in labels:
        yield from compare_text(share, [[reference.shares[int(number) - 1]]], "figures")
