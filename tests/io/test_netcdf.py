"""NetCDF files as netCDF4 writes them, through `refpca eof`."""

import struct
from itertools import pairwise
from pathlib import Path

import pytest
from pytest import approx

from refpca.io import netcdf_values
from refpca.io.netcdf import read_netcdf_field

netcdf4 = pytest.importorskip("netCDF4")
pytest.importorskip("xarray")
pytestmark = pytest.mark.usefixtures("working_directory")

FRAMES = [[13, 4], [10, 0], [7, -4]]  # The variance along (0.6, 0.8) is 25.


def write_field(
    path="f.nc",
    frames=FRAMES,
    dtype="f4",
    attributes=(),
    *,
    group=None,
    time_units="days since 2000-01-01",
    latitudes=(0, 0),
    file_format="NETCDF4",
):
    with netcdf4.Dataset(path, "w", format=file_format) as root:
        root.createDimension("time", None)
        root.createDimension("lat", 2)
        root.createVariable("crs", "i4").grid_mapping_name = "latitude_longitude"
        root.createVariable("lat", "f8", ["lat"])[:] = latitudes
        root.createVariable("time", "f8", ["time"])[:] = range(len(frames))
        root["time"].units = time_units
        parent = root.createGroup(group) if group else root
        variable = parent.createVariable("v", dtype, ["time", "lat"])
        variable[:] = frames
        variable.setncatts(dict(attributes))


def run_eof(refpca_command, *arguments):
    return refpca_command("eof", *arguments, "-k", 1, "--json").json


@pytest.mark.parametrize(
    ("dtype", "stored", "attributes", "options"),
    [
        ("f4", -999, {}, ["--missing=-999"]),
        ("f4", -99.9, {}, ["--missing=-99.9"]),
        ("i2", -999, {"add_offset": 5.0}, ["--missing=-999"]),
        ("i2", -999, {"add_offset": 5.0}, ["--missing=-994"]),
        ("f4", 1e20, {"missing_value": 1e20}, []),
    ],
)
def test_a_frame_of_missing_values_is_left_out(refpca_command, dtype, stored, attributes, options):
    write_field("f.nc", [[stored] * 2, *FRAMES], dtype, attributes)
    result = run_eof(refpca_command, "f.nc", *options)
    assert result["explained_variance"] == approx([25])
    assert result["dates"][0] == "2000-01-02T00:00:00"
    assert "Left out 1 frame without values." in result["notes"]


@pytest.mark.parametrize("padding_size", [1, netcdf_values.PADDING_SIZE])
@pytest.mark.parametrize("file_format", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_DATA"])
def test_a_truncated_file_is_refused(refpca_command, monkeypatch, file_format, padding_size):
    monkeypatch.setattr(netcdf_values, "PADDING_SIZE", padding_size)
    attributes = {f"note{i}": "x" * 99 for i in range(99 * (padding_size > 1))}
    write_field(attributes=attributes, file_format=file_format)
    assert run_eof(refpca_command, "f.nc")["explained_variance"] == approx([25])
    content = Path("f.nc").read_bytes()
    data_end = content.rindex(struct.pack(">2f", *FRAMES[-1])) + 8  # Unused bytes may follow.
    for byte_count in 1, 4, 20:
        files = {"cut.nc": content[: data_end - byte_count]}
        assert "truncated" in refpca_command("eof", "cut.nc", files=files, status=2).err


@pytest.mark.parametrize(
    ("valid_range", "mean"), [([-5.0, 12.0], [None, 0]), ([-5.5, 6.2], [5, 0]), ("0 5", [5, 0])]
)
def test_the_valid_range_is_that_of_netcdf4(refpca_command, valid_range, mean):
    write_field(dtype="i2", attributes={"scale_factor": 0.5, "valid_range": valid_range})
    assert run_eof(refpca_command, "f.nc", "--mask-missing")["mean"] == mean


@pytest.mark.parametrize("options", [[], ["--variable", "/a/b/v"]])
def test_a_group_inherits_its_coordinates(refpca_command, options):
    write_field(group="a/b", latitudes=(60, -60))
    result = run_eof(refpca_command, "f.nc", *options)
    assert result["explained_variance"] == approx([12.5])
    assert result["dates"][2] == "2000-01-03T00:00:00"


def test_files_are_joined_in_order_of_time(refpca_command):
    write_field("a.nc", FRAMES[:2])
    write_field("b.nc", FRAMES[2:], time_units="hours since 2000-02-01")
    result = run_eof(refpca_command, "b.nc", "a.nc", "--output", "out.nc")
    assert result["amplitudes"] == [[approx(5)], [approx(0)], [approx(-5)]]
    assert [date[5:10] for date in result["dates"]] == ["01-01", "01-02", "02-01"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "occurs twice"),
        ({"latitudes": (0, 1)}, "b.nc: its coordinates differ"),
        ({"attributes": {"units": "K"}}, "b.nc: it has the units K"),
        ({"time_units": "months since 2000-01-01"}, "b.nc: it has the calendar None"),
    ],
)
def test_files_that_form_no_series_are_refused(refpca_command, options, message):
    write_field("a.nc")
    write_field("b.nc", **options)
    assert message in refpca_command("eof", "a.nc", "b.nc", status=2).err


def test_a_latitude_may_be_rounded_past_the_pole(refpca_command):
    write_field(latitudes=(0, 90 + 1e-14))
    result = run_eof(refpca_command, "f.nc", "--figures", "svg")
    assert result["explained_variance"] == approx([9])


def test_the_output_keeps_the_grid_mapping(refpca_command):
    write_field(attributes={"grid_mapping": "crs"})
    run_eof(refpca_command, "f.nc", "--output", "out.nc")
    with netcdf4.Dataset("out.nc") as root:
        assert {root[x].grid_mapping for x in ("mean", "patterns", "reconstruction")} == {"crs"}
        assert root["crs"].grid_mapping_name == "latitude_longitude"


def test_rotated_output_has_no_sampling_errors(refpca_command):
    write_field(frames=[[1, 2], [3, 1], [8, 9]])
    refpca_command("eof", "f.nc", "--varimax", "--output", "out.nc")
    with netcdf4.Dataset("out.nc") as root:
        assert "sampling_errors" not in root.variables


def test_times_resolve_minutes_across_the_end_of_a_leap_year():
    write_field(time_units="minutes since 2000-12-31 23:59")
    times = read_netcdf_field(["f.nc"], None, None, []).times
    assert [(b - a).total_seconds() for a, b in pairwise(times)] == [60, 60]
