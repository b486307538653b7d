"""`refpca bands`: the Hotelling transform of a multispectral image."""

import os

from ..decomposition.fields.bands import Levels, decorrelate
from ..io.images import encode_image, find_georeference, read_images
from ..io.output import OutputFiles
from ..io.raster import Image
from ..reporting.document import Document
from ..reporting.formatting import format_count, format_list, make_numbered_names
from .options import Arguments, CommandParser, add_alpha_option
from .results import CommandResult, Report, format_json
lazy from .. import plots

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


def configure_bands(parser: CommandParser) -> None:
    add = parser.add_option
    add("files IMAGE", "co-registered images; each channel is a band", nargs="+")
    add("--ddof DDOF", "the divisor is n - DDOF (default: 1)", type=int, default=1)
    add_alpha_option(add)
    add("--output DIR", "write the new bands, and bands.json to invert them")
    add("--bits N", "their depth, up to 16 (default: 8)", type=int, choices=range(1, 17), default=8)
    add(
        "--format",
        "their format (default: tiff for GeoTIFF input, and otherwise pgm)",
        choices=["pgm", "png", "tiff"],
    )
    parser.add_result_options()


def run_bands(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Decorrelate the bands, and write the results that the options ask for."""
    if not args.output:
        args.reject_options(["format"], "without --output")
        if not args.json:
            args.reject_options(["bits"], "without --output or --json")
    outputs.protect_inputs(*args.files)
    images = read_images(args.files, args.alpha)
    bands = [channel for image in images for channel in image.channels]
    sources = [name for image in images for name in _make_band_names(image)]
    report = Report(f"Decorrelation of {format_list(sources, 2)}")
    report.notes = [f"Read {format_count(len(bands), 'band')}: {format_list(sources)}."]
    if len({image.max_value for image in images} - {None}) > 1:
        report.notes.append("The images have different maximum values, and are not rescaled.")
    decorrelation = decorrelate(bands, args.ddof, mask_missing=True)
    report.add_summary(decorrelation.summary(sources))
    report.add_attributes(decorrelation, JSON_ATTRIBUTES)
    report.fields["sources"] = sources
    if args.output or args.json:
        nodata = 0 if decorrelation.masked_count else None
        if nodata == 0 and args.bits == 1:
            raise ValueError("--bits must be at least 2, since masked pixels take the level 0")
        levels = decorrelation.scaled(args.bits, min_level=0 if nodata is None else 1)
        report.add_attributes(levels, ["shifts", "scales"])
        report.fields |= {"bits": args.bits, "nodata": nodata}
        if args.output:
            _write_bands(outputs, args, images, levels, nodata)
            path = os.path.join(args.output, "bands.json")
            outputs.write_file(path, format_json(report.fields) + "\n")
            _add_level_table(report.summary, levels, args.bits, nodata)
    if args.has_figures:
        report.figures["bands"] = plots.bands(bands, decorrelation, sources)
        report.figures["scree"] = plots.scree(decorrelation)
    return report.write_outputs(args, outputs)


def _make_band_names(image: Image) -> list[str]:
    name = os.path.basename(image.name)
    if len(image.channels) == 1:
        return [name]
    return make_numbered_names(name + ":", len(image.channels))


def _write_bands(
    outputs: OutputFiles, args: Arguments, images: list[Image], levels: Levels, nodata: int | None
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
