"""`refpca eof`: the empirical orthogonal functions of a sequence of frames."""

import os
from math import nan

from ..core.arrays import NestedList, convert_array
from ..core.errors import DataError
from ..core.types import ArrayLike
from ..decomposition.fields.eof import EOF
from ..decomposition.fields.eof_model import EOFModel
from ..decomposition.fields.grids import PartialGapError
from ..io.output import OutputFiles
from ..reporting.formatting import format_list, make_numbered_names
from .eof_inputs import NETCDF_SUFFIXES, FrameSet, identify_input_kind
from .inputs import add_error_notes
from .option_values import parse_component_count, parse_shape
from .options import Arguments, CommandParser, add_alpha_option, list_table_options
from .results import CommandResult, Report
lazy from .. import plots
lazy from ..decomposition.resampling.bootstrap import resample_frames
lazy from ..decomposition.resampling.result import Bootstrap
lazy from ..io.gdal_images import encode_tiff
lazy from ..io.netcdf_results import write_netcdf_results
lazy from .resampling import add_bootstrap, build_bootstrap_options

AXIS_OPTIONS = {"latitudes", "longitudes", "times"}
AXIS_FILE_OPTIONS = {"encoding", "decimal", "comments"}  # Those that `read_side_table` reads.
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


def configure_eof(parser: CommandParser) -> None:
    add = parser.add_option
    add(
        "files FILE",
        "images in order of time, a NetCDF file, or a table with a frame in each row",
        nargs="+",
    )
    add("-k K", "patterns to keep: a count, or a share such as 90%%", type=parse_component_count)
    add("--no-center", "keep the mean frame")
    add("--scale", "divide each cell by its standard deviation")
    add("--no-weights", "do not weight by latitude", dest="weighted")
    add_gap_option = parser.add_alternatives()
    add_gap_option("--mask-missing", "leave out cells that only some frames lack")
    add_gap_option("--impute-missing", "estimate those values from -k patterns")
    parser.add_rotation_options()
    add("--maps", "also give the patterns as such maps", choices=["covariance", "correlation"])
    add(
        "--output DIR",
        "write the patterns, amplitudes, mean and reconstruction: as CSV, for GeoTIFF input also "
        "as GeoTIFF, and for NetCDF input as DIR/eof.nc, or as DIR itself if it ends in .nc",
    )
    parser.add_result_options()
    parser.add_resampling_options()
    add = parser.add_section("the frames and their axes")
    add("--shape ROWSxCOLUMNS", "the axes of a table's frames", type=parse_shape)
    add("--latitudes FILE", "one for each row: weights by √cos, and puts north up")
    add("--longitudes FILE", "one for each column, for the maps")
    add("--times FILE", "a number or an ISO date for each frame, for the figures")
    add("--units TEXT", "those of the field, such as °C, for the figures")
    add("--channel N", "the channel to take from each image, from 1", type=int)
    add_alpha_option(add)
    add("--variable NAME", "the variable to take from a NetCDF file")
    add("--time-dimension NAME", "its dimension of time, if that is not marked")
    parser.add_table_options()


def run_eof(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Fit the frames, and write the results that the options ask for."""
    _check_options(args)
    outputs.protect_inputs(*args.files, args.latitudes, args.longitudes, args.times)
    frame_set = FrameSet(args)
    weights = frame_set.compute_weights() if args.weighted else None
    with add_error_notes(frame_set.notes.copy):
        eof = _fit_frames(frame_set.frames, weights, args)
        model = eof.model_
        if args.rotation:
            model = model.rotated(args.normalize, method=args.rotation)
    maps = {"patterns": model.patterns_}
    if args.maps == "covariance":
        maps["covariance_maps"] = model.covariance_maps()
    elif args.maps == "correlation":
        maps["correlation_maps"] = model.correlation_maps()

    report = Report(f"EOFs of {format_list(list(map(os.path.basename, args.files)), 2)}")
    report.notes = frame_set.notes + _describe_options(args, is_weighted=weights is not None)
    report.add_summary(model.summary())
    report.add_attributes(model, JSON_ATTRIBUTES)
    report.fields |= maps
    if args.rotation:
        report.add_attributes(model, ["factor_correlation_"])
    bootstrap = None
    if args.bootstrap:
        bootstrap = resample_frames(eof, frame_set.frames, build_bootstrap_options(args))
        add_bootstrap(report, bootstrap)
        maps |= {f"loadings_{key}": x for key, x in vars(bootstrap.loadings).items()}
    if field := frame_set.netcdf_field:
        report.fields |= {"dimensions": field.data.dims, "dates": field.dates}
        if args.output:
            path = args.output
            if not path.lower().endswith(NETCDF_SUFFIXES):
                outputs.make_directory(path)
                path = os.path.join(path, "eof.nc")
            write_netcdf_results(outputs, path, field, model, maps, " ".join(report.notes))
    elif args.output:
        _write_tables(outputs, args.output, frame_set, model, maps)
    if args.has_figures:
        report.figures = _draw_figures(frame_set, model, bootstrap, args)
    return report.write_outputs(args, outputs)


def _check_options(args: Arguments) -> None:
    """Raise ValueError if an option has no effect with this input, or without another option."""
    reject, kind = args.reject_options, identify_input_kind(args)
    table_options = list_table_options() | {"shape"}
    if kind == "NetCDF":
        reject((table_options - {"missing"}) | AXIS_OPTIONS, "with NetCDF")
    else:
        reject(["variable", "time_dimension"], f"with {kind}")
        if not args.latitudes:
            reject(["weighted"], "without --latitudes")
    if kind == "images":
        has_axis_file = args.find_given_options(AXIS_OPTIONS)
        reject(table_options - AXIS_FILE_OPTIONS if has_axis_file else table_options, "with images")
    else:
        reject(["channel", "alpha"], f"with {kind}")
    if not args.bootstrap:
        reject(["seed"], "without --bootstrap")
    if not args.rotation:
        reject(["normalize"], "without --rotation")
    if not args.has_figures:
        if not (args.output or args.json):
            reject(["maps"], "without --output, --json, --report or --figures")
        reject(["times", "units"], "without --report or --figures")
        if args.shape or kind == "images":
            reject(["longitudes"], "without --report or --figures")
    if args.impute_missing and type(args.k) is not int:
        raise ValueError("--impute-missing needs a count of patterns, such as -k 3")


def _fit_frames(frames: ArrayLike, weights: ArrayLike, args: Arguments) -> EOF:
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


def _describe_options(args: Arguments, is_weighted: bool) -> list[str]:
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


def _draw_figures(
    frame_set: FrameSet, model: EOFModel, bootstrap: Bootstrap | None, args: Arguments
) -> dict[str, plots.Figure]:
    grid, times = (frame_set.latitudes, frame_set.longitudes), frame_set.times
    units = args.units or frame_set.units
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
