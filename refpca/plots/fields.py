"""Figures of EOFs."""

from itertools import islice

from ..core.arrays import ArrayStream, convert_array
from ..core.errors import DataError, ParameterError
from ..core.parameters import validate_integer
from ..core.types import ArrayLike, Vector, VectorLike
from ..decomposition.fields.eof import EOF
from ..decomposition.fields.eof_model import EOFModel
from .arguments import (
    add_overlap_caption,
    convert_floats,
    format_component_label,
    format_model_title,
)
from .curves import CurvePanel, draw_curve_panels, make_numeric_axis
from .maps import FieldSet, draw_fields
from .raster import compute_color_limit
from .svg import Figure


def patterns(
    eof: EOF | EOFModel, count: int = 4, latitudes: VectorLike = None, longitudes: VectorLike = None
) -> Figure:
    """Draw the leading patterns on one scale.

    Frames with two axes give maps, and frames with more give maps of three layers. Frames with
    one axis give curves, or maps of stations if each cell has a latitude and a longitude.

    Args:
        eof: fitted or rotated EOFs.
        count: the largest number of patterns to draw.
        latitudes, longitudes: in degrees, along the frames' last two axes. With latitudes, north
            is up; otherwise the first row is.

    Raises:
        ValueError: if a parameter is invalid, or the coordinates do not match the frames.
    """
    model = _get_eof_model(eof)
    fields = {
        format_component_label(model.pca_model, k, f"EOF{k + 1}"): _flatten_frame(pattern)
        for k, pattern in enumerate(model.patterns_[: validate_integer("count", count, 1)])
    }
    field_set = FieldSet(fields, model.field.mask.layout.shape, "pattern", latitudes, longitudes)
    figure = draw_fields(format_model_title("EOF patterns", model.pca_model), field_set)
    return add_overlap_caption(figure, model.pca_model)


def reconstruction(
    eof: EOF | EOFModel,
    frames: ArrayLike,
    k: int | None = None,
    frame: int = 0,
    latitudes: VectorLike = None,
    longitudes: VectorLike = None,
) -> Figure:
    """Draw one frame beside its reconstruction from k patterns, both less the mean.

    Args:
        frames: those that were fitted.
        k: by default, all the patterns.
        frame: the index of the frame. A negative one counts from the end.

    The other arguments and the errors are those of `patterns`.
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
    quantity = "anomaly" if model.center else "value"
    field_set = FieldSet(fields, layout.shape, quantity, latitudes, longitudes)
    return draw_fields(f"Frame {index} and its reconstruction", field_set)


def amplitudes(eof: EOF | EOFModel, count: int = 4, times: VectorLike = None) -> Figure:
    """Draw the amplitudes of the leading `count` patterns on one scale.

    `times` holds a number for each frame; by default, its index.

    Raises:
        ValueError: if `count` is not positive, or `times` does not match the frames.
    """
    model = _get_eof_model(eof)
    series = list(map(list, islice(zip(*model.amplitudes_), validate_integer("count", count, 1))))
    frame_count = len(model.amplitudes_)
    axis = make_numeric_axis("frame", range(frame_count))
    if times is not None:
        axis = make_numeric_axis("time", convert_floats(times, "times", frame_count))
    limit = compute_color_limit(series)
    panels = [
        CurvePanel(f"EOF{number}", [values], extra_values=(-limit, limit))
        for number, values in enumerate(series, 1)
    ]
    figure = Figure(format_model_title("EOF amplitudes", model.pca_model))
    draw_curve_panels(figure, axis, panels, height=110)
    return figure


def _get_eof_model(eof: EOF | EOFModel) -> EOFModel:
    match eof:
        case EOFModel():
            return eof
        case EOF():
            return eof.model_
    raise ParameterError("eof", "a fitted or rotated EOF", type(eof))


def _flatten_frame(frame: ArrayLike) -> Vector:
    return convert_array(frame, "frame", allow_missing=True).values
