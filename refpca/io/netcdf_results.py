"""Writing the results of an EOF analysis as NetCDF, on the coordinates of the field."""

from collections.abc import Mapping

from ..core.arrays import NestedList
from ..decomposition.fields.eof_model import EOFModel
from .netcdf import NetCDFField
from .output import OutputFiles


def write_netcdf_results(
    outputs: OutputFiles,
    path: str,
    field: NetCDFField,
    model: EOFModel,
    maps: Mapping[str, list[NestedList]],
    comment: str,
) -> None:
    """Write the model, and `maps` of a frame for each pattern, on the field's coordinates."""
    time, *cells = field.data.dims
    units = {"units": field.data.attrs["units"]} if "units" in field.data.attrs else {}
    mode = "eof_mode" if "mode" in field.data.dims else "mode"
    variables = {
        "amplitudes": ([time, mode], model.amplitudes_),
        "mean": (cells, model.mean_, units),
        "reconstruction": ([time, *cells], model.reconstruct(), units),
        "explained_variance": (mode, model.explained_variance_),
        "explained_variance_ratio": (mode, model.explained_variance_ratio_),
        "factor_correlation": ([mode, "other_" + mode], model.factor_correlation_),
        **{name: ([mode, *cells], frames) for name, frames in maps.items()},
    }
    if model.sampling_errors_ and model.n_effective_frames_:
        variables["sampling_errors"] = mode, model.sampling_errors_
        variables["n_effective_frames"] = mode, model.n_effective_frames_
    dataset = field.data.coords.to_dataset().drop_encoding().assign(variables)
    dataset = dataset.assign_coords({mode: range(1, len(model.patterns_) + 1)})
    if grid_mapping := field.data.encoding.get("grid_mapping"):
        for name in "mean", "reconstruction", *maps:
            dataset[name].encoding["grid_mapping"] = grid_mapping
    dataset.attrs = {"comment": comment, "n_significant": model.n_significant_}
    try:
        dataset.to_netcdf(outputs.reserve_path(path), engine="netcdf4")
    except RuntimeError as error:  # netCDF4 raises this for a failed write.
        raise OSError(None, str(error), path)
