import pytest
from pytest import approx

from refpca import EOF, PCA, latitude_weights

ROWS = [[1.0, 2.0, 0.0], [0.0, 5.0, 1.0], [4.0, 0.0, 3.0], [2.0, 2.0, 9.0]]


@pytest.mark.parametrize(
    ("module_name", "convert_rows"),
    [
        ("xarray", lambda module: module.Variable(("sample", "x"), ROWS)),
        ("scipy.sparse", lambda module: module.coo_matrix(ROWS)),
        ("polars", lambda module: module.LazyFrame(ROWS, orient="row")),
    ],
)
def test_a_library_container_gives_the_result_of_its_rows(module_name, convert_rows):
    data = convert_rows(pytest.importorskip(module_name))
    assert PCA().fit(data).explained_variance_ == PCA().fit(ROWS).explained_variance_


@pytest.mark.parametrize("dtype", ["datetime64[ns]", "timedelta64[ns]"])
def test_a_time_field_is_an_error(dtype):
    numpy = pytest.importorskip("numpy")
    with pytest.raises(ValueError, match=r"field 'stamp'.*holds times"):
        PCA().fit(numpy.zeros(3, dtype=[("stamp", dtype), ("x", float)]))


@pytest.mark.parametrize(("name", "dtype"), [("valid_time", int), ("epoch", "datetime64[ns]")])
def test_time_on_a_later_axis_is_an_error(name, dtype):
    numpy, xarray = pytest.importorskip("numpy"), pytest.importorskip("xarray")
    field = xarray.DataArray(ROWS, {name: numpy.arange(3).astype(dtype)}, ("latitude", name))
    with pytest.raises(ValueError, match=f"'{name}' is first"):
        EOF(1).fit(field)
    assert len(EOF(1).fit(field.T).amplitudes_) == 3


def test_integer_and_float_coordinates_match_by_value():
    xarray = pytest.importorskip("xarray")
    field = xarray.DataArray(ROWS, {"x": [0, 1, 2]}, ("time", "x"))
    reversed_field = field[:, ::-1].assign_coords(x=[2.0, 1.0, 0.0])
    eof = EOF(1).fit(field)
    assert eof.transform(reversed_field) == [approx(row) for row in eof.amplitudes_]


def test_a_latitude_rounded_past_a_pole_has_no_weight():
    assert latitude_weights([90 + 1e-14, -90.00001]) == [[0.0], [0.0]]
    with pytest.raises(ValueError, match="not between"):
        latitude_weights([90.001])
