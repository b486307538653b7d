"""`refpca bands`: the Hotelling transform of a multispectral image."""

import os
from argparse import ArgumentParser, Namespace

from .. import plots
from ..decomposition.fields.bands import Levels, decorrelate
from ..io.images import encode_image, find_georeference, read_images
from ..io.output import OutputFiles
from ..io.raster import Image
from ..reporting.document import Document
from ..reporting.formatting import format_count, format_list, make_numbered_names
from .options import add_alpha_option, add_result_options
from .results import CommandResult, format_json, get_attributes, prepend_notes, write_figures

JSON_ATTRIBUTES = (
    "variances",
    "shares",
    "transform",
    "covariance",
    "correlation",
    "covariance_after",
    "correlation_after",
    "masked_count",
)


def configure_parser(parser: ArgumentParser) -> None:
    """Add the options."""
    add = parser.add_argument
    add("files", nargs="+", metavar="IMAGE", help="co-registered images; each channel is a band")
    add("--ddof", type=int, default=1, help="the divisor is n - DDOF (default: 1)")
    add_alpha_option(parser)
    add("--output", metavar="DIR", help="write the new bands, and bands.json to invert them")
    add(
        "--bits",
        type=int,
        choices=range(1, 17),
        default=8,
        metavar="N",
        help="their depth, up to 16 (default: 8)",
    )
    add(
        "--format",
        choices=["pgm", "png", "tiff"],
        help="their format (default: tiff for GeoTIFF input, and otherwise pgm)",
    )
    add_result_options(parser)


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Decorrelate the bands, and write the results that the options ask for."""
    outputs.protect_inputs(*args.files)
    images = read_images(args.files, args.alpha)
    bands = [channel for image in images for channel in image.channels]
    sources = [name for image in images for name in _make_band_names(image)]
    notes = [f"Read {format_count(len(bands), 'band')}: {format_list(sources)}."]
    if len({image.max_value for image in images} - {None}) > 1:
        notes.append("The images have different maximum values, and are not rescaled.")
    decorrelation = decorrelate(bands, args.ddof, mask_missing=True)
    document = prepend_notes(notes, decorrelation.summary(sources))
    result = get_attributes(decorrelation, JSON_ATTRIBUTES) | {"sources": sources}
    if args.output or args.json:
        nodata = 0 if decorrelation.masked_count else None
        if nodata == 0 and args.bits == 1:
            raise ValueError("--bits must be at least 2, since masked pixels take the level 0")
        levels = decorrelation.scaled(args.bits, min_level=0 if nodata is None else 1)
        result |= get_attributes(levels, ("shifts", "scales"))
        result |= {"bits": args.bits, "nodata": nodata}
        if args.output:
            _write_bands(outputs, args, images, levels, nodata)
            path = os.path.join(args.output, "bands.json")
            outputs.write_file(path, format_json(result) + "\n")
            _add_level_table(document, levels, args.bits, nodata)
    if args.report or args.figures:
        title = f"Decorrelation of {format_list(sources, 2)}"
        figures = {
            "bands": plots.bands(bands, decorrelation, sources),
            "scree": plots.scree(decorrelation),
        }
        write_figures(args, outputs, title, document, figures)
    return CommandResult(format_json(result | {"notes": notes}) if args.json else document.text())


def _make_band_names(image: Image) -> list[str]:
    name = os.path.basename(image.name)
    if len(image.channels) == 1:
        return [name]
    return make_numbered_names(name + ":", len(image.channels))


def _write_bands(
    outputs: OutputFiles, args: Namespace, images: list[Image], levels: Levels, nodata: int | None
) -> None:
    georeference = find_georeference(images)
    file_format = args.format or ("tiff" if georeference else "pgm")
    outputs.make_directory(args.output)
    for number, band in enumerate(levels.stack.pixels, 1):
        pixels = levels.stack.mask.expand_values(band, fill=0)
        content = encode_image(
            pixels, images[0].shape, args.bits, file_format, nodata, georeference
        )
        outputs.write_file(os.path.join(args.output, f"Y{number}.{file_format}"), content)


def _add_level_table(document: Document, levels: Levels, bits: int, nodata: int | None) -> None:
    text = f"Written with {bits} bits, as (Y + shift) × scale, rounded. Nothing is clipped."
    if nodata is not None:
        text += f" The level {nodata} marks a masked pixel."
    names = make_numbered_names("Y", len(levels.shifts))
    document.add_paragraph(text)
    document.add_table(["", "shift", "scale"], list(zip(names, levels.shifts, levels.scales)))
