"""Figures of EOFs."""

__lazy_modules__ = ["refpca.decomposition.resampling.result"]

from itertools import islice

from ..core.arrays import ArrayStream, convert_array
from ..core.errors import DataError, ParameterError
from ..core.parameters import validate_integer
from ..core.types import ArrayLike, LabelsLike, Vector, VectorLike
from ..decomposition.fields.eof import EOF
from ..decomposition.fields.eof_model import EOFModel
from ..decomposition.resampling.result import Bootstrap
from .arguments import add_overlap_caption, format_component_label, format_model_title
from .curves import draw_signed_curves
from .intervals import add_unstable_caption, check_bootstrap, describe_intervals
from .maps import FieldSet, draw_fields
from .svg import Figure, estimate_text_width, truncate_text
from .times import format_frame_time, make_time_axis


def patterns(
    eof: EOF | EOFModel,
    count: int = 4,
    latitudes: VectorLike | None = None,
    longitudes: VectorLike | None = None,
    *,
    maps: str | None = None,
    units: str | None = None,
    bootstrap: Bootstrap | None = None,
) -> Figure:
    """Draw the leading patterns on one scale.

    Frames with two axes give maps, and frames with more give maps of three layers. Frames with
    one axis give curves, or maps of stations if each cell has a latitude and a longitude.

    Args:
        eof: fitted or rotated EOFs.
        count: the largest number of patterns to draw.
        latitudes, longitudes: in degrees, along the frames' last two axes. With latitudes, north
            is up; otherwise the first row is.
        maps: "covariance" or "correlation", to draw those maps in place of the patterns.
        units: those of the field, for the key of covariance maps.
        bootstrap: that of these EOFs. Dots then mark the cells whose interval includes 0.
    """
    model = _get_eof_model(eof)
    match maps:
        case None:
            title, quantity, frames = "EOF patterns", "pattern (unit length)", model.patterns_
        case "covariance":
            title, frames = "EOF covariance maps", model.covariance_maps()
            quantity = _append_units("covariance", units)
        case "correlation":
            title, quantity, frames = "EOF correlation maps", maps, model.correlation_maps()
        case _:
            raise ParameterError("maps", "None, 'covariance' or 'correlation'", maps)
    fields = {
        format_component_label(model.pca_model, k, f"EOF{k + 1}"): _flatten_frame(frame)
        for k, frame in enumerate(frames[: validate_integer("count", count, 1)])
    }
    shape, limit = model.field.mask.layout.shape, 1.0 if maps == "correlation" else None
    field_set = FieldSet(fields, shape, quantity, latitudes, longitudes, limit=limit)
    if bootstrap:
        check_bootstrap(bootstrap, model.explained_variance_)
        for k, heading in enumerate(fields):
            if k not in bootstrap.unstable_components:
                ends = bootstrap.loadings.low[k], bootstrap.loadings.high[k]
                intervals = zip(*map(_flatten_frame, ends))
                field_set.flags[heading] = [low <= 0 <= high for low, high in intervals]
    figure = draw_fields(format_model_title(title, model.pca_model), field_set)
    if maps == "covariance":
        figure.draw_caption("Each cell's covariance with the standardized amplitude.")
    if bootstrap:
        figure.draw_caption(f"Dots: the pattern's {describe_intervals(bootstrap)} include 0.")
        add_unstable_caption(figure, bootstrap, len(fields))
    return add_overlap_caption(figure, model.pca_model)


def reconstruction(
    eof: EOF | EOFModel,
    frames: ArrayLike,
    k: int | None = None,
    frame: int = 0,
    latitudes: VectorLike | None = None,
    longitudes: VectorLike | None = None,
    *,
    times: LabelsLike = None,
    units: str | None = None,
) -> Figure:
    """Draw one frame beside its reconstruction from k patterns, both less the mean.

    Args:
        frames: those that were fitted.
        k: by default, all the patterns.
        frame: the index of the frame. A negative one counts from the end.
        times: as for `amplitudes`, to name the frame.

    The other arguments are those of `patterns`.
    """
    model = _get_eof_model(eof)
    layout = model.field.mask.layout
    frame_count = len(model.amplitudes_)
    index = validate_integer("frame", frame, -frame_count, frame_count - 1) % frame_count
    original = next(islice(ArrayStream(frames, "frame", None, layout), index, None), None)
    if original is None:
        raise DataError("frames", f"there is no frame {index}, but {frame_count} were fitted")
    reconstructed = _flatten_frame(model.reconstruct(k)[index])
    means = _flatten_frame(model.mean_)
    heading = f"from {len(model.patterns_) if k is None else k} of the patterns"
    fields = {
        "original": [x - mean for x, mean in zip(original, means)],
        heading: [x - mean for x, mean in zip(reconstructed, means)],
    }
    quantity = _append_units("anomaly" if model.center else "value", units)
    field_set = FieldSet(fields, layout.shape, quantity, latitudes, longitudes)
    name = index if times is None else "at " + format_frame_time(times, frame_count, index)
    return draw_fields(f"Frame {name} and its reconstruction", field_set)


def amplitudes(
    eof: EOF | EOFModel, count: int = 4, times: LabelsLike = None, *, units: str | None = None
) -> Figure:
    """Draw the amplitudes of the leading `count` patterns on one scale.

    Args:
        times: a number or a date for each frame; by default, its index. A date is an ISO string,
            or one of `datetime`, NumPy, pandas or cftime.
        units: those of the field, unless its cells were scaled.
    """
    model = _get_eof_model(eof)
    series = islice(zip(*model.amplitudes_), validate_integer("count", count, 1))
    curves = {_append_units(f"EOF{k}", units): list(y) for k, y in enumerate(series, 1)}
    axis = make_time_axis(times, len(model.amplitudes_))
    figure = Figure(format_model_title("EOF amplitudes", model.pca_model))
    draw_signed_curves(figure, axis, curves, max(110, *map(estimate_text_width, curves)))
    return figure


def _append_units(quantity: str, units: str | None) -> str:
    return f"{quantity} ({truncate_text(str(units), 20)})" if units else quantity


def _get_eof_model(eof: EOF | EOFModel) -> EOFModel:
    if not isinstance(eof, EOF | EOFModel):
        raise ParameterError("eof", "a fitted or rotated EOF", type(eof))
    return eof.model_ if isinstance(eof, EOF) else eof


def _flatten_frame(frame: ArrayLike) -> Vector:
    return convert_array(frame, "frame", allow_missing=True).values
