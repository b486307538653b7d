from decimal import Decimal
from fractions import Fraction
from itertools import count
from math import isnan

import pytest

from refpca.core.arrays import ArrayStream, Layout, convert_array
from refpca.core.errors import DataError, MissingValueError, SizeLimitError

CUBE = [[[1, 2, 3], [4, 5, 6]], [[7, 8, 9], [10, 11, 12]]]


def test_nested_lists_are_flattened_and_folded_back():
    array = convert_array(CUBE, "cube")
    assert (array.values, array.layout.shape) == (list(range(1, 13)), (2, 2, 3))
    assert array.layout.fold_values(array.values) == CUBE


def test_iterators_are_read_at_every_depth_and_numbers_stay_exact():
    rows = (iter([2**70 + i, Decimal("0.1")]) for i in range(2))
    assert convert_array(rows, "rows").values == [
        2**70,
        Fraction(1, 10),
        2**70 + 1,
        Fraction(1, 10),
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (5, "x: a value of type int is not a sequence"),
        ([], "x: the array is empty"),
        ([[1], []], r"x\[1\]: the array is empty"),
        ([[1, 2], [3]], r"x\[1\]: the shape is 1, not 2"),
        ([[1, 2], 3], r"x\[1\]: a value of type int"),
        ([1, [2]], "x, cell 1: .* type list"),
        ([[1, 2], [3, "4"]], "x, row 1, column 1: .* type str"),
        ([[[1, 2j]]], r"x, cell \(0, 0, 1\): 2j is complex, not a real number"),
        ([{1: 2}], "type dict"),
    ],
)
def test_an_error_names_the_location(data, message):
    with pytest.raises(DataError, match=message):
        convert_array(data, "x")


def test_a_missing_value_is_nan_or_an_error():
    assert isnan(convert_array([1, None], "x", allow_missing=True).values[1])
    with pytest.raises(MissingValueError, match="x, cell 1"):
        convert_array([1, None], "x")


def test_the_size_is_checked_before_a_value_is_read():
    with pytest.raises(SizeLimitError):
        convert_array([[["invalid"] * 1000] * 1000] * 1000, "x")


def test_an_endless_iterator_is_refused():
    for data in count(), ([x, x] for x in count()):
        with pytest.raises(SizeLimitError):
            convert_array(data, "x", max_size=100)


def test_an_axis_of_length_one_is_repeated_only_on_request():
    column, layout = convert_array([[1], [2]], "x"), Layout((2, 2, 2))
    assert column.align_values(layout, "x", broadcast=True) == [1, 1, 2, 2] * 2
    with pytest.raises(DataError, match="2 x 1, not 2 x 2 x 2"):
        column.align_values(layout, "x")
    with pytest.raises(DataError, match="2, not 2 x 2 x 2"):
        convert_array([1, 2], "x").align_values(layout, "x", broadcast=True)


def test_labeled_arrays_of_a_stream_are_matched_to_the_first():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame([[1, 2], [3, 4]], index=["n", "s"], columns=["w", "e"])
    assert list(ArrayStream([frame, frame.iloc[::-1, ::-1]], "frame", None)) == [[1, 2, 3, 4]] * 2
    with pytest.raises(DataError, match="frame 1, axis 0"):
        list(ArrayStream([frame, frame.T], "frame", None))
    named = frame.rename_axis(index="y", columns="x")
    assert list(ArrayStream([named, named.T], "frame", None)) == [[1, 2, 3, 4]] * 2


def test_library_arrays_give_the_numbers_that_they_hold():
    numpy, xarray, polars, dask = map(
        pytest.importorskip, ("numpy", "xarray", "polars", "dask.array")
    )
    grid = numpy.array(CUBE[0])
    containers = [
        grid,
        numpy.asfortranarray(grid),
        grid.view(numpy.matrix),
        list(numpy.ma.array(grid)),
        xarray.DataArray(grid),
        list(xarray.DataArray(grid)),
        polars.DataFrame(CUBE[0], orient="row"),
        dask.from_array(grid),
    ]
    for container in containers:
        array = convert_array(container, "x")
        assert (array.values, array.layout.shape) == ([1, 2, 3, 4, 5, 6], (2, 3))
    masked = list(numpy.ma.array([1, 2], mask=[True, False]))
    assert isnan(convert_array(masked, "x", allow_missing=True).values[0])
