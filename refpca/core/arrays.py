"""The conversion of data with any number of axes: flat values, a shape and labels.

Values are listed with the last axis changing fastest. As in `conversion`, they are a validated
copy, sizes are checked before anything is copied, and locations in errors count from 0.
"""

from .compat import TYPE_CHECKING
from .containers import Container, open_container
from .conversion import are_finite_builtins, convert_numbers
from .errors import DataError
from .labels import match_labels
from .limits import MAX_CELLS, check_size_limit

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from .types import ArrayLike, Label, Number, ShapeCheck

    # Lists of numbers, nested as deep as a layout has axes. MicroPython has no `type` statement.
    NestedList = list[ArrayLike]


class Layout:
    """The axes of an array.

    Attributes:
        shape: the length of each axis.
        size: the number of cells.
        labels: for each axis, the labels of its entries or None.
        names: for each axis, its name or None.
    """

    def __init__(
        self,
        shape: tuple[int, ...],
        labels: list[list[Label] | None] | None = None,
        names: list[str | None] | None = None,
    ) -> None:
        self.shape = shape
        self.size = _count_cells(shape)
        self.labels = labels or [None] * len(shape)
        self.names = names or [None] * len(shape)

    def has_labels(self) -> bool:
        """Return whether any axis has labels or a name."""
        return any(self.labels) or any(self.names)

    def describe_shape(self) -> str:
        """Return the shape as text, such as "18 x 30"."""
        return " x ".join(map(str, self.shape))

    def describe_cell(self, flat_index: int) -> str:
        """Return the location of a cell, for an error."""
        indices: list[int] = []
        for length in reversed(self.shape):
            flat_index, index = divmod(flat_index, length)
            indices.insert(0, index)
        if len(indices) == 2:
            return f"row {indices[0]}, column {indices[1]}"
        return f"cell {indices[0] if len(indices) == 1 else tuple(indices)}"

    def fold_values(self, values: list[ArrayLike]) -> NestedList:
        """Return `size` flat values as nested lists.

        >>> Layout((2, 3)).fold_values([1, 2, 3, 4, 5, 6])
        [[1, 2, 3], [4, 5, 6]]
        """
        for length in reversed(self.shape[1:]):
            values = [values[start : start + length] for start in range(0, len(values), length)]
        return values


class Array:
    """Flat `values` and their `layout`."""

    def __init__(self, values: list[Number], layout: Layout) -> None:
        self.values = values
        self.layout = layout

    def align_values(
        self, expected: Layout, location: str, broadcast: bool = False
    ) -> list[Number]:
        """Return the values in the order of another layout.

        Axes are matched by name, and their entries by label, where both layouts have them, and
        otherwise by position. With `broadcast`, an axis that is absent or has length 1 is repeated.

        Raises:
            DataError: at `location`, if the shapes, the names or the labels do not match.
        """
        layout = self.layout
        if layout.shape == expected.shape and not (layout.has_labels() and expected.has_labels()):
            return self.values
        offsets = [0]
        for axis, source in enumerate(_match_axes(layout, expected, location, broadcast)):
            if source is None:
                steps = [0] * expected.shape[axis]
            else:
                order = match_labels(
                    layout.labels[source], expected.labels[axis], f"{location}, axis {source}"
                )
                stride = _count_cells(layout.shape[source + 1 :])
                steps = [stride * index for index in order or range(expected.shape[axis])]
            offsets = [offset + step for offset in offsets for step in steps]
        return [self.values[offset] for offset in offsets]


class ArrayStream:
    """An iterable that reads equally shaped arrays once, and yields each as validated flat values.

    A missing value becomes NaN.

    Args:
        data: a sequence of arrays, or one array whose first axis runs over them.
        noun: what one array is called in errors.
        check_shape: a limit on the number of arrays, and on the size of each.
        layout: the required layout; by default, that of the first array. It is known once that
            array has been read.
    """

    def __init__(
        self,
        data: ArrayLike,
        noun: str,
        check_shape: ShapeCheck | None,
        layout: Layout | None = None,
    ) -> None:
        self.container = open_container(data, noun + "s")
        self.axis_names = _get_axis_names(data)
        self.noun = noun
        self.check_shape = check_shape
        self.layout = layout or Layout(())

    def check_first_axis(self, name: str) -> None:
        """Raise DataError if an axis other than the first has this name."""
        if name in self.axis_names[1:]:
            reason = f"the axes are {self.axis_names}: transpose them so that {name!r} is first"
            raise DataError(self.noun + "s", reason)

    def __iter__(self) -> Iterator[list[Number]]:
        shape = self.container.shape
        count = shape[0] if shape else 0
        index = 0

        def check_size(size: int) -> None:
            if self.check_shape:
                self.check_shape(max(count, index + 1), size)
            check_size_limit(max(count, index + 1) * size, "the number of cells", MAX_CELLS)

        if len(shape) > 1:
            check_size(_count_cells(shape[1:]))
        for item in self.container.items:
            # Lists that have the known shape need no check of their size, and no alignment.
            is_known = index < count and self.layout.shape and not self.container.axis_labels
            values = _flatten_lists(item, self.layout.shape) if index and is_known else None
            if values is None or not are_finite_builtins(values):
                values = self._convert_item(item, f"{self.noun} {index}", check_size)
            yield values
            index += 1
        if not index:
            raise DataError("", f"the input is empty: it has no {self.noun} 0")

    def _convert_item(
        self, item: ArrayLike, location: str, check_size: Callable[[int], None]
    ) -> list[Number]:
        array = _read_array(item, location, check_size)
        array.layout = _attach_labels(array.layout, self.container, self.axis_names, first_axis=1)
        _validate_values(array, location, allow_missing=True)
        self.layout = _choose_layout(self.layout, array.layout)
        return array.align_values(self.layout, location)


def convert_array(
    data: ArrayLike, name: str, *, allow_missing: bool = False, max_size: int = MAX_CELLS
) -> Array:
    """Return a non-empty array with one or more axes.

    Args:
        name: the argument's name, for errors.
        allow_missing: give NaN for a missing value, in place of raising MissingValueError.
        max_size: the limit on the number of cells.

    >>> array = convert_array([[1, 2, 3], (4, 5, 6.5)], "grid")
    >>> array.values, array.layout.shape
    ([1, 2, 3, 4, 5, 6.5], (2, 3))
    """
    array = _read_array(
        data, name, lambda size: check_size_limit(size, f"the size of {name}", max_size)
    )
    _validate_values(array, name, allow_missing)
    return array


def _read_array(data: ArrayLike, location: str, check_size: Callable[[int], None]) -> Array:
    """Return a flat copy of nested containers, whose entries are not yet validated."""
    container = open_container(data, location)
    check_size(_count_cells(container.shape))
    known_count = container.shape[0] if container.shape else 0
    values: list[ArrayLike] = []
    inner = Layout(())  # The layout of each item.
    items = iter(container.items)

    def check_item_size(size: int) -> None:
        check_size(size * (known_count or 1))

    for item in items:
        if type(item) is list and inner.shape == (len(item),):  # A plain row.
            values += item
        elif inner.shape or (not values and _is_nested(item)):
            item_location = f"{location}[{len(values) // inner.size}]"
            array = _read_array(item, item_location, check_item_size)
            inner = _choose_layout(inner, array.layout)
            values += array.align_values(inner, item_location)
        else:  # This is the last axis.
            values.append(item)
            if known_count:
                values.extend(items)
        if not known_count:
            check_size(len(values))
    if not values:
        raise DataError(location, "the array is empty")
    shape = (len(values) // inner.size,) + inner.shape
    layout = Layout(shape, [None] + inner.labels, [None] + inner.names)
    return Array(values, _attach_labels(layout, container, _get_axis_names(data)))


def _flatten_lists(item: ArrayLike, shape: tuple[int, ...]) -> list[ArrayLike] | None:
    """Return the entries of plain nested lists of this shape, or None for anything else."""
    entries = [item]
    for length in shape:
        inner_entries: list[ArrayLike] = []
        for entry in entries:
            if type(entry) is not list or len(entry) != length:
                return None
            inner_entries += entry
        entries = inner_entries
    return entries


def _is_nested(item: ArrayLike) -> bool:
    if isinstance(item, (list, tuple, Container)):
        return True
    try:
        iter(item)
    except TypeError:
        return False
    return not isinstance(item, (str, bytes))


def _get_axis_names(data: ArrayLike) -> list[str | None]:
    if hasattr(type(data), "dims"):  # An xarray DataArray.
        return list(map(str, data.dims))
    if hasattr(type(data), "axes"):  # A pandas DataFrame or Series.
        return [None if axis.name is None else str(axis.name) for axis in data.axes]
    return []


def _attach_labels(
    layout: Layout, container: Container, names: list[str | None], first_axis: int = 0
) -> Layout:
    """Return the layout with the container's labels and names, from `first_axis` on."""
    if not container.axis_labels:
        return layout
    labels = [
        container.get_labels(first_axis + axis) or own for axis, own in enumerate(layout.labels)
    ]
    names = names[first_axis:]
    return Layout(layout.shape, labels, names + layout.names[len(names) :])


def _choose_layout(current: Layout, candidate: Layout) -> Layout:
    """Return the layout that a sequence's arrays share: the first, or the first with labels."""
    if not current.shape or (current.shape == candidate.shape and not current.has_labels()):
        return candidate
    return current


def _match_axes(
    actual: Layout, expected: Layout, location: str, broadcast: bool
) -> list[int | None]:
    """Return the index in `actual` of each expected axis, or None if it is to be repeated."""
    sources: list[int | None]
    if all(actual.names) and all(expected.names):
        sources = [actual.names.index(x) if x in actual.names else None for x in expected.names]
        if len(sources) - sources.count(None) != len(actual.names):
            raise DataError(location, f"the axes are {actual.names}, not {expected.names}")
    else:  # The last axes correspond, as in NumPy. But one axis alone could be meant for any.
        absent_count = len(expected.shape) - len(actual.shape)
        if absent_count < 0 or (absent_count and len(actual.shape) == 1):
            raise _make_shape_error(actual, expected, location)
        sources = [None] * absent_count + list(range(len(actual.shape)))
    for axis, source in enumerate(sources):
        if source is None or actual.shape[source] != expected.shape[axis]:
            if not (broadcast and (source is None or actual.shape[source] == 1)):
                raise _make_shape_error(actual, expected, location)
            sources[axis] = None
    return sources


def _make_shape_error(actual: Layout, expected: Layout, location: str) -> DataError:
    return DataError(
        location, f"the shape is {actual.describe_shape()}, not {expected.describe_shape()}"
    )


def _validate_values(array: Array, location: str, allow_missing: bool) -> None:
    describe_cell = array.layout.describe_cell
    convert_numbers(array.values, lambda j: f"{location}, {describe_cell(j)}", allow_missing)


def _count_cells(shape: tuple[int, ...]) -> int:
    count = 1
    for length in shape:
        count *= length
    return count
