"""Reading a figure back from its SVG source, as a viewer would see it."""

import re
from xml.etree import ElementTree


def find_elements(figure, tag):
    return ElementTree.fromstring(str(figure)).findall(f".//{{*}}{tag}")


def get_texts(figure):
    return [element.text for element in find_elements(figure, "text")]


def parse_points(element):
    """Return the vertices of a polyline, or the markers of a path, in pixels."""
    pattern = r"(\S+),(\S+)" if element.get("points") else r"M(-?[\d.]+) (-?[\d.]+)"
    pairs = re.findall(pattern, element.get("points") or element.get("d"))
    return [(float(x), float(y)) for x, y in pairs]


def find_lines(figure, **attributes):
    """Return the points of each polyline that has these attributes."""
    return [
        parse_points(element)
        for element in find_elements(figure, "polyline")
        if all(element.get(name.replace("_", "-")) == x for name, x in attributes.items())
    ]


def find_arrows(figure):
    """Return the (start, tip) of each arrow."""
    return [points[:2] for points in find_lines(figure, fill="#222")]


def find_error_bars(figure):
    """Return the (start, end) of each error bar."""
    return [points[2:4] for points in find_lines(figure, stroke_width="1.1")]


def convert_to_data(figure, points):
    """Return pixel positions in data coordinates, read off the tick labels of a figure's axes."""
    ticks = {"middle": [], "end": []}
    for element in find_elements(figure, "text"):
        anchor, text = element.get("text-anchor"), (element.text or "").replace("−", "-")
        if anchor in ticks and re.fullmatch(r"-?[\d.]+", text):
            pixel = float(element.get("x")) if anchor == "middle" else float(element.get("y")) - 4
            ticks[anchor].append((pixel, float(text)))

    def interpolate_value(pixel, axis_ticks):
        (first_pixel, first), (last_pixel, last) = axis_ticks[0], axis_ticks[-1]
        return first + (last - first) * (pixel - first_pixel) / (last_pixel - first_pixel)

    return [
        (interpolate_value(x, ticks["middle"]), interpolate_value(y, ticks["end"]))
        for x, y in points
    ]
