"""`refpca eof`: the empirical orthogonal functions of a sequence of frames."""

__lazy_modules__ = [
    "refpca.cli.resampling",
    "refpca.decomposition.resampling.bootstrap",
    "refpca.decomposition.resampling.result",
]

import os
from argparse import ArgumentParser, Namespace
from math import nan

from .. import plots
from ..core.arrays import NestedList, convert_array
from ..core.errors import DataError
from ..core.types import ArrayLike
from ..decomposition.fields.eof import EOF
from ..decomposition.fields.eof_model import EOFModel
from ..decomposition.fields.grids import PartialGapError
from ..decomposition.resampling.bootstrap import resample_frames
from ..decomposition.resampling.result import Bootstrap
from ..io.gdal_images import encode_tiff
from ..io.netcdf import NetCDFField
from ..io.netcdf_results import write_netcdf_results
from ..io.output import OutputFiles
from ..reporting.formatting import format_list, make_numbered_names
from .eof_inputs import NETCDF_SUFFIXES, FrameSet, read_frames
from .inputs import add_error_notes
from .options import (
    add_alpha_option,
    add_resampling_options,
    add_result_options,
    add_rotation_options,
    add_table_options,
    parse_component_count,
    parse_shape,
)
from .resampling import build_bootstrap_options, describe_bootstrap
from .results import CommandResult, format_json, get_attributes, prepend_notes, write_figures

JSON_ATTRIBUTES = (
    "explained_variance_",
    "explained_variance_ratio_",
    "sampling_errors_",
    "n_effective_frames_",
    "degenerate_groups_",
    "n_interpretable_",
    "spectrum_",
    "n_significant_",
    "amplitudes_",
    "mean_",
)
PLOTTED_PATTERN_COUNT = 4

type NamedMaps = dict[str, list[NestedList]]  # Under each name, a frame for each pattern.


def configure_parser(parser: ArgumentParser) -> None:
    """Add the options."""
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="images in order of time, a NetCDF file, or a table with a frame in each row",
    )
    add("-k", type=parse_component_count, help="patterns to keep: a count, or a share such as 90%%")
    add("--no-center", dest="center", action="store_false", help="keep the mean frame")
    add("--scale", action="store_true", help="divide each cell by its standard deviation")
    add("--no-weights", dest="weighted", action="store_false", help="do not weight by latitude")
    add_gap_option = parser.add_mutually_exclusive_group().add_argument
    add_gap_option(
        "--mask-missing", action="store_true", help="leave out cells that only some frames lack"
    )
    add_gap_option(
        "--impute-missing", action="store_true", help="estimate those values from -k patterns"
    )
    add_rotation_options(parser)
    add("--maps", choices=["covariance", "correlation"], help="also give the patterns as such maps")
    add(
        "--output",
        metavar="DIR",
        help="write the patterns, amplitudes, mean and reconstruction: as CSV, for GeoTIFF input "
        "also as GeoTIFF, and for NetCDF input as DIR/eof.nc, or as DIR itself if it ends in .nc",
    )
    add_result_options(parser)
    add_resampling_options(parser)
    _add_source_options(parser)
    add_table_options(parser)


def _add_source_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the frames and their axes")
    add = group.add_argument
    add("--shape", type=parse_shape, metavar="ROWSxCOLUMNS", help="the axes of a table's frames")
    add("--latitudes", metavar="FILE", help="one for each row: weights by √cos, and puts north up")
    add("--longitudes", metavar="FILE", help="one for each column, for the maps")
    add("--times", metavar="FILE", help="a number or an ISO date for each frame, for the figures")
    add("--units", metavar="TEXT", help="those of the field, such as °C, for the figures")
    add("--channel", type=int, metavar="N", help="the channel to take from each image, from 1")
    add_alpha_option(group)
    add("--variable", metavar="NAME", help="the variable to take from a NetCDF file")
    add("--time-dimension", metavar="NAME", help="its dimension of time, if that is not marked")


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Fit the frames, and write the results that the options ask for."""
    if args.impute_missing and type(args.k) is not int:
        raise ValueError("--impute-missing needs a count of patterns, such as -k 3")
    outputs.protect_inputs(*args.files, args.latitudes, args.longitudes, args.times)
    frame_set = read_frames(args)
    weights = frame_set.compute_weights() if args.weighted else None
    with add_error_notes(frame_set.notes.copy):
        eof = _fit_frames(frame_set.frames, weights, args)
        model = eof.model_
        if args.rotation:
            model = model.rotated(args.normalize, method=args.rotation)
    bootstrap = None
    if args.bootstrap:
        bootstrap = resample_frames(eof, frame_set.frames, build_bootstrap_options(args))
    maps = {"patterns": model.patterns_}
    if args.maps == "covariance":
        maps["covariance_maps"] = model.covariance_maps()
    elif args.maps == "correlation":
        maps["correlation_maps"] = model.correlation_maps()
    notes = frame_set.notes + _describe_options(args, is_weighted=weights is not None)
    document = prepend_notes(notes, model.summary())
    written_maps = dict(maps)
    if bootstrap:
        document.blocks += bootstrap.summary().blocks
        written_maps |= {f"loadings_{key}": x for key, x in vars(bootstrap.loadings).items()}
    if args.output and frame_set.netcdf_field:
        _write_netcdf(outputs, args.output, frame_set.netcdf_field, model, written_maps, notes)
    elif args.output:
        _write_tables(outputs, args.output, frame_set, model, written_maps)
    if args.report or args.figures:
        title = f"EOFs of {format_list(list(map(os.path.basename, args.files)), 2)}"
        figures = _draw_figures(frame_set, model, bootstrap, args)
        write_figures(args, outputs, title, document, figures)
    if not args.json:
        return CommandResult(document.text())
    result = get_attributes(model, JSON_ATTRIBUTES) | maps
    if args.rotation:
        result["factor_correlation"] = model.factor_correlation_
    if bootstrap:
        result |= describe_bootstrap(bootstrap)
    if field := frame_set.netcdf_field:
        result |= {"dimensions": field.data.dims, "dates": field.dates}
    return CommandResult(format_json(result | {"notes": notes}))


def _fit_frames(frames: ArrayLike, weights: ArrayLike, args: Namespace) -> EOF:
    eof = EOF(
        args.k,
        weights,
        args.center,
        args.mask_missing,
        scale=args.scale,
        impute_missing=args.impute_missing,
    )
    try:
        return eof.fit(frames)
    except PartialGapError as error:
        reason = "the value is missing, but not in every frame: give --mask-missing to leave out "
        reason += "such cells, or --impute-missing to estimate them"
        raise DataError(f"{error.location} (counted from 0)", reason)


def _describe_options(args: Namespace, is_weighted: bool) -> list[str]:
    notes = []
    if args.scale:
        notes.append("Each cell is divided by its standard deviation.")
    if is_weighted:
        notes.append("Weighted by √cos(latitude).")
    if args.impute_missing:
        notes.append(f"Missing values are imputed, at rank {args.k}.")
    return notes


def _write_tables(
    outputs: OutputFiles, directory: str, frame_set: FrameSet, model: EOFModel, maps: NamedMaps
) -> None:
    """Write CSV files with a frame in each row, and GeoTIFF files with a frame in each band."""
    outputs.make_directory(directory)
    header = make_numbered_names("EOF", len(model.patterns_))
    label_names, *labels = frame_set.labels
    amplitude_rows: list[list[object]] = [[*label_names, *header]]
    amplitude_rows += [[*label, *row] for label, row in zip(labels, model.amplitudes_)]
    outputs.write_table(os.path.join(directory, "amplitudes.csv"), amplitude_rows)
    sequences = maps | {"mean": [model.mean_], "reconstruction": model.reconstruct()}
    for name, frames in sequences.items():
        rows = [convert_array(frame, name, allow_missing=True).values for frame in frames]
        path = os.path.join(directory, name)
        outputs.write_table(path + ".csv", ([x if x == x else "" for x in row] for row in rows))
        if frame_set.georeference:
            height, width = frame_set.shape
            content = encode_tiff(rows, (height, width), "float64", nan, frame_set.georeference)
            outputs.write_file(path + ".tiff", content)


def _write_netcdf(
    outputs: OutputFiles,
    path: str,
    field: NetCDFField,
    model: EOFModel,
    maps: NamedMaps,
    notes: list[str],
) -> None:
    if not path.lower().endswith(NETCDF_SUFFIXES):
        outputs.make_directory(path)
        path = os.path.join(path, "eof.nc")
    try:
        write_netcdf_results(outputs.reserve_path(path), field, model, maps, " ".join(notes))
    except RuntimeError as error:  # netCDF4 raises this for a failed write.
        raise OSError(None, str(error), path)


def _draw_figures(
    frame_set: FrameSet, model: EOFModel, bootstrap: Bootstrap | None, args: Namespace
) -> dict[str, plots.Figure]:
    coordinates, field = frame_set.coordinates, frame_set.netcdf_field
    grid, times = (coordinates.latitudes, coordinates.longitudes), coordinates.times
    units = args.units or (field.data.attrs.get("units") if field else None)
    count = len(model.patterns_) if args.rotation or args.k else max(model.n_significant_, 1)
    first_amplitudes = [row[0] for row in model.amplitudes_]
    peak_index = first_amplitudes.index(max(first_amplitudes))
    figures = {"patterns": plots.patterns(model, PLOTTED_PATTERN_COUNT, *grid, bootstrap=bootstrap)}
    if args.maps:
        figures[f"{args.maps}_maps"] = plots.patterns(
            model, PLOTTED_PATTERN_COUNT, *grid, maps=args.maps, units=units
        )
    return figures | {
        "amplitudes": plots.amplitudes(
            model, PLOTTED_PATTERN_COUNT, times, units=None if args.scale else units
        ),
        "scree": plots.scree(model, bootstrap=bootstrap),
        "reconstruction": plots.reconstruction(
            model, frame_set.frames, count, peak_index, *grid, times=times, units=units
        ),
    }
