import csv
import re
import sys
from math import cos, radians, sqrt
from pathlib import Path

import pytest
from pytest import approx

from refpca.io.netpbm import encode_pgm
from tests.decomposition.fields.test_eof import generate_frames
from validation import reference
from validation.metrics import compute_max_difference, flatten_numbers

FILES = {
    "f.csv": "13,,4,1,5,\n10,,0,1,5,\n7,,-4,1,5,\n",
    "lat.csv": "latitude\n0\n60\n",
    "gap.csv": "1,2,3\n2,4,6\n3,,9\n4,8,12\n5,10,15\n",
    "series.csv": "0\n10.0\n20.0\n",
    "low.pgm": encode_pgm([1, 2], (1, 2), 255),
    "high.pgm": encode_pgm([1, 3], (1, 2), 1023),
    "color.ppm": "P3 2 1 255 1 2 3 4 5 6",
}


def read_csv(path):
    return list(csv.reader(Path(path).read_text().splitlines()))


def test_empty_columns_of_a_table_are_masked_cells(refpca_command):
    result = refpca_command("eof", "f.csv", "--shape", "2x3", "-k", 1, "--json", files=FILES).json
    assert result["explained_variance"] == approx([25])
    assert result["patterns"] == [[[approx(0.6), None, approx(0.8)], [0, 0, None]]]


@pytest.mark.parametrize(
    ("shape", "mean"), [("4", [10, None, 0, 1]), ("2x1x2", [[[10, None]], [[0, 1]]])]
)
def test_the_shape_may_have_any_number_of_axes(refpca_command, shape, mean):
    files = {"f.csv": "13,,4,1\n10,,0,1\n7,,-4,1\n"}
    options = "--shape", shape, "--output", "out", "--report", "report.html", "--json"
    assert refpca_command("eof", "f.csv", *options, files=files).json["mean"] == mean
    assert read_csv("out/mean.csv") == [["10.0", "", "0.0", "1.0"]]


def test_latitudes_weight_the_frames_and_every_output_is_written(refpca_command):
    files = FILES | {"f.csv": "3,0\n0,0\n-3,0\n0,8\n0,-8\n", "lon.csv": "10\n"}
    files["t.csv"] = "date\n" + "".join(f"200{t}-01-15\n" for t in range(5))
    options = "--latitudes lat.csv --longitudes lon.csv --times t.csv --maps correlation --varimax"
    outputs = "--output", "out", "--figures", "svg", "--json"
    result = refpca_command("eof", "f.csv", *options.split(), *outputs, files=files).json
    assert result["explained_variance"] == approx([16, 4.5])
    rebuilt = [list(map(float, row)) for row in read_csv("out/reconstruction.csv")]
    assert compute_max_difference(rebuilt, [[3, 0], [0, 0], [-3, 0], [0, 8], [0, -8]]) < 1e-14
    assert ">2002<" in Path("svg/amplitudes.svg").read_text()


@pytest.mark.parametrize("source", ["--times t.csv f.csv", "dated.csv"])
def test_figures_have_the_dates_the_units_and_the_maps(refpca_command, source):
    dates = ["2001-01-01", "2001-01-01 00:10", "2001-01-01T01:20:00+01:00"]
    rows = ["1,2", "2,4", "6,9"]
    files = {"t.csv": "\n".join(dates), "f.csv": "\n".join(rows)}
    files["dated.csv"] = "\n".join(["date,a,b", *map(",".join, zip(dates, rows))])
    options = f"eof {source} --shape 1x2 --maps covariance --units <K> --figures svg"
    refpca_command(*options.split(), files=files)
    figures = {path.stem: path.read_text("utf-8") for path in Path("svg").iterdir()}
    assert ">00:15<" in figures["amplitudes"] and ">EOF1 (&lt;K&gt;)<" in figures["amplitudes"]
    assert ">Frame at 2001-01-01 00:20 and" in figures["reconstruction"]
    assert ">covariance (&lt;K&gt;)<" in figures["covariance_maps"]


def test_gaps_are_imputed_and_cells_are_scaled(refpca_command):
    command = "eof gap.csv --shape 3 -k 1 --impute-missing --json"
    assert refpca_command(*command.split(), files=FILES).json["explained_variance"] == approx([35])
    assert refpca_command(*command.split(), "--scale").json["explained_variance"] == approx([3])


def test_an_oblique_rotation_reports_the_correlation_of_its_amplitudes(refpca_command):
    text = "".join(",".join(map(str, flatten_numbers(f))) + "\n" for f in generate_frames(9))
    command = "eof f.csv --shape 3x4 -k 3 --rotation promax --json"
    result = refpca_command(*command.split(), files={"f.csv": text}).json
    covariance = reference.compute_covariance_matrix(result["amplitudes"])
    expected = reference.compute_correlations(covariance)
    assert compute_max_difference(result["factor_correlation"], expected) < 1e-12
    assert abs(expected[0][1]) > 0.01


def test_images_are_frames(refpca_command):
    files = {f"{t}.pgm": encode_pgm([3 * t, 9, 4 * t, 9], (2, 2), 255) for t in range(3)}
    refpca_command("eof", *files, "-k", 1, "--output", "out", files=files)
    amplitudes = [(name, float(a)) for name, a in read_csv("out/amplitudes.csv")[1:]]
    assert amplitudes == [("0.pgm", approx(-5)), ("1.pgm", 0), ("2.pgm", approx(5))]


def test_geotiffs_give_geotiffs_with_their_georeferencing_and_mask(refpca_command):
    rasterio = pytest.importorskip("rasterio")
    from tests.io.test_gdal_images import UTM_GRID, write_tiff

    for t in range(3):
        bands = [[[0, 0, 0]]] * 5 + [[[3 * t, -99, 4 * t]]]
        write_tiff(f"{t}.tif", bands, "int16", nodata=-99, **UTM_GRID)
    options = "--channel 6 -k 1 --output out --report report.html"
    refpca_command("eof", "0.tif", "1.tif", "2.tif", *options.split())
    with rasterio.open("out/patterns.tiff") as dataset:
        assert dataset.read(masked=True).tolist() == [[[approx(0.6), None, approx(0.8)]]]
        assert {"crs": dataset.crs, "transform": dataset.transform} == UTM_GRID


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("f.csv", "--shape"),
        ("f.csv --shape 2x2", "does not fit a 2 x 2 grid"),
        ("f.csv --shape 3x2 --latitudes lat.csv", "lat.csv has 2 values"),
        ("f.csv --latitudes series.csv", "series.csv: line 1 may be a header"),
        ("gap.csv --shape 1x3", "frame 2, row 0, column 1.*--mask-missing.*--impute-missing"),
        ("gap.csv --shape 3 --impute-missing", "-k 3"),
        ("low.pgm high.pgm", "high.pgm: its maximum value is 1023.* low.pgm is 255"),
        ("low.pgm color.ppm", "color.ppm: it has 3 channels.*--channel"),
        ("low.pgm low.pgm --channel 2", "one channel: omit --channel 2"),
        ("f.csv gap.csv", "give one table"),
    ],
)
def test_invalid_usage_is_explained(refpca_command, arguments, message):
    assert re.search(message, refpca_command("eof", *arguments.split(), files=FILES, status=2).err)


def test_without_xarray_the_error_names_the_extra(refpca_command, monkeypatch):
    monkeypatch.setitem(sys.modules, "xarray", None)
    assert "extra 'netcdf'" in refpca_command("eof", "f.nc", files={"f.nc": ""}, status=2).err


class TestNetCDF:
    frames = generate_frames(6, 3, 2)
    latitudes = (60, 30, 0)

    @pytest.fixture(autouse=True)
    def xarray(self):
        pytest.importorskip("netCDF4")
        return pytest.importorskip("xarray")

    @pytest.fixture
    def field(self, xarray, working_directory):
        coordinates = {
            "t": (
                "t",
                range(0, 2160, 360),
                {"units": "days since 2000-1-1", "calendar": "360_day"},
            ),
            "y": ("y", list(self.latitudes), {"units": "degrees_north"}),
            "x": ("x", [10, 20], {"units": "degrees_east"}),
        }
        return xarray.DataArray(self.frames, coordinates, ("t", "y", "x"), "sst", {"units": "K"})

    def compute_variances(self, weights, first_cell=0):
        rows = [[w * x for w, row in zip(weights, frame) for x in row] for frame in self.frames]
        return approx(reference.compute_pca([row[first_cell:] for row in rows])[0][:2], rel=1e-9)

    @pytest.mark.parametrize("order", ["tyx", "xty", "yxt"])
    def test_weights_and_dates_come_from_the_coordinates(self, refpca_command, field, order):
        field.transpose(*order).to_netcdf("f.nc")
        result = refpca_command("eof", "f.nc", "--variable", "sst", "-k", 2, "--json").json
        weights = [sqrt(cos(radians(x))) for x in self.latitudes]
        assert result["explained_variance"] == self.compute_variances(weights)
        assert result["dimensions"] == ["t", "y", "x"]
        assert result["dates"][5] == "2005-01-01T00:00:00"
        result = refpca_command("eof", "f.nc", "--no-weights", "-k", 2, "--json").json
        assert result["explained_variance"] == self.compute_variances([1] * 3)

    @pytest.mark.parametrize(
        ("value", "attributes"),
        [
            (-999, {"_FillValue": -999.0}),
            (1e20, {"missing_value": 1e20}),
            (9.969209968386869e36, {}),
            (-1, {"valid_range": [0.0, 400.0]}),
            (500, {"valid_max": 400.0}),
        ],
    )
    def test_fill_values_are_missing(self, refpca_command, field, value, attributes):
        field[:, 0, 0] = value
        encoding = {} if "_FillValue" in attributes else {"sst": {"_FillValue": None}}
        field.assign_attrs(attributes).to_netcdf("f.nc", encoding=encoding)
        result = refpca_command("eof", "f.nc", "--no-weights", "-k", 2, "--json").json
        assert result["mean"][0][0] is None
        assert result["explained_variance"] == self.compute_variances([1] * 3, first_cell=1)

    @pytest.mark.parametrize("valid_range", [(0, 400), (0.0, 400.0)], ids=["integer", "float"])
    def test_packed_values_are_unpacked(self, refpca_command, xarray, valid_range):
        attributes = {"scale_factor": 0.5, "add_offset": 100.0, "valid_range": valid_range}
        values = [[0, 401], [2, 401], [4, 401]]
        xarray.Dataset({"v": (("time", "station"), values, attributes)}).to_netcdf("f.nc")
        assert refpca_command("eof", "f.nc", "--json").json["mean"] == [101, None]

    @pytest.mark.parametrize(("output", "path"), [("out", "out/eof.nc"), ("r.nc", "r.nc")])
    def test_the_output_has_the_coordinates(self, refpca_command, xarray, field, output, path):
        field = field.expand_dims(depth=[5, 50], axis=3)
        field.to_netcdf("f.nc")
        refpca_command(
            "eof", "f.nc", "--output", output, "--maps", "covariance", "--figures", "svg"
        )
        with xarray.open_dataset(path, decode_times=False) as result:
            xarray.testing.assert_allclose(
                result.reconstruction, field.transpose("t", "depth", ...)
            )
            assert result.covariance_maps.dims == ("mode", "depth", "y", "x")
            assert (result.t.attrs, result.reconstruction.units) == (field.t.attrs, "K")
        assert ">2002<" in Path("svg/amplitudes.svg").read_text()

    def test_stations_are_not_weighted_and_months_give_no_dates(self, refpca_command, xarray):
        coordinates = {
            "lat": ("station", [0, 60]),
            "lon": ("station", [5, 9]),
            "month": ("month", [0, 1, 2], {"units": "months since 1960-01-01"}),
        }
        xarray.Dataset({"v": (("station", "month"), [[0] * 3, [0, 1, 2]])}, coordinates).to_netcdf(
            "f.nc"
        )
        result = refpca_command("eof", "f.nc", "--report", "report.html", "--json").json
        assert (result["explained_variance"][0], result["dates"]) == (1, None)
        assert "Not weighted" in result["notes"][1]

    def test_an_ambiguous_or_damaged_file_is_explained(self, refpca_command, field):
        field.to_dataset().assign(wind=field).to_netcdf("two.nc")
        field.drop_vars("t").to_netcdf("unmarked.nc")
        field.expand_dims(depth=99, axis=1).to_netcdf("cut.nc", format="NETCDF3_CLASSIC")
        Path("cut.nc").write_bytes(Path("cut.nc").read_bytes()[:-2000])
        for arguments, message in [
            ("cut.nc", "cut.nc: the file is truncated"),
            ("two.nc", "--variable: sst, wind"),
            ("two.nc --variable rain", "no variable 'rain'"),
            ("unmarked.nc", "--time-dimension: t, y, x"),
            ("two.nc --shape 2x3", "omit --shape"),
            ("text.nc", "text.nc"),
        ]:
            run = refpca_command("eof", *arguments.split(), files={"text.nc": "1,2\n"}, status=2)
            assert message in run.err
        result = refpca_command("eof", "unmarked.nc", "--time-dimension", "t", "--json").json
        assert len(result["amplitudes"]) == 6
