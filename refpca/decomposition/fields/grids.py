"""What EOFs and image bands share: masks, compact storage, and the weights of a spherical grid."""

from array import array
from math import cos, pi, sqrt

from ...core.compat import NAN, TYPE_CHECKING
from ...core.conversion import validate_vector
from ...core.errors import DataError, MissingValueError
from ...core.floats import MAX_EXACT_INTEGER
from ...core.limits import MAX_CELLS, check_size_limit
from ...core.parameters import validate_integer

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from ...core.arrays import Layout, NestedList
    from ...core.types import Matrix, Number, VectorLike

POLE_TOLERANCE = 1e-4  # In degrees. A computed latitude may be rounded past a pole.


def latitude_weights(latitudes: VectorLike, columns: int = 1) -> Matrix:
    """Return √cos(latitude), the weights that make each cell's variance proportional to its area.

    Args:
        latitudes: the latitude of each row of a regular grid, in degrees.
        columns: the length of each row of the result. `EOF` repeats a single column.

    Raises:
        ValueError: if a latitude is not a number from -90 to 90.

    >>> latitude_weights([0, 90], 2)
    [[1.0, 1.0], [0.0, 0.0]]
    """
    column_count = validate_integer("columns", columns, 1)
    degrees = validate_vector(latitudes, "latitudes")
    check_size_limit(len(degrees) * column_count, "the number of cells", MAX_CELLS)
    grid = []
    for i, x in enumerate(degrees):
        if abs(x) > 90 + POLE_TOLERANCE:
            raise DataError(f"latitudes, entry {i}", f"{x} is not between -90 and 90 degrees")
        # The cosine of the float nearest π/2 is not 0, and may be negative.
        weight = 0.0 if abs(x) >= 90 else sqrt(max(cos(x * pi / 180), 0.0))
        grid.append([weight] * column_count)
    return grid


class PartialGapError(MissingValueError):
    """A cell is missing in some frames or bands, but not in all. `location` is its first gap."""


class Mask:
    """The cells of a `layout` that are left out: those whose byte in `flags` is 1."""

    def __init__(self, layout: Layout, flags: bytes) -> None:
        self.layout = layout
        self.flags = flags
        self.masked_count = flags.count(b"\1")

    def select_values(self, cells: Sequence[Number]) -> Sequence[Number]:
        """Return the values of the unmasked cells."""
        if not self.masked_count:
            return cells
        # Copying whole runs keeps a packed sequence packed.
        flags = self.flags + b"\1"
        values = cells[:0]
        start = flags.find(b"\0")
        while start >= 0:
            stop = flags.find(b"\1", start)
            values += cells[start:stop]  # type: ignore[operator]
            start = flags.find(b"\0", stop)
        return values

    def require_values(self, cells: Sequence[Number], location: str) -> Sequence[Number]:
        """Return `select_values(cells)`. If one is NaN, raise MissingValueError at `location`."""
        for j, x in enumerate(cells):
            if x != x and not self.flags[j]:
                location = f"{location}, {self.layout.describe_cell(j)}"
                raise MissingValueError(location, "the value is missing, in an unmasked cell")
        return self.select_values(cells)

    def expand_values(self, values: Iterable[Number], fill: Number = NAN) -> Iterator[Number]:
        """Yield a value for every cell: the next of `values`, or `fill` for a masked one."""
        iterator = iter(values)
        if not self.masked_count:
            return iterator
        return (fill if is_masked else next(iterator) for is_masked in self.flags)

    def build_grid(self, values: Iterable[Number]) -> NestedList:
        """Return nested lists with these values in the unmasked cells, and NaN in the others."""
        return self.layout.fold_values(list(self.expand_values(values)))


def find_mask(grids: Sequence[Sequence[Number]], layout: Layout, noun: str, policy: str) -> Mask:
    """Return the mask of the cells that are NaN in all of these flat grids.

    Args:
        noun: what one grid is called in errors.
        policy: for a cell that is NaN in only some grids, "mask" it, "keep" it, or "refuse" it by
            raising PartialGapError.
    """
    gaps = [bytes([x != x for x in cells]) for cells in grids]
    in_any = in_all = gaps[0]
    if len(set(gaps)) > 1:
        in_any = bytes(map(max, zip(*gaps)))
        in_all = bytes(map(min, zip(*gaps)))
    for t, flags in enumerate(gaps):
        if b"\0" not in flags:
            raise DataError(f"{noun} {t}", "no cell has a value")
    if policy == "refuse" and in_any != in_all:
        t = next(t for t, flags in enumerate(gaps) if flags != in_all)
        j = next(j for j in range(layout.size) if gaps[t][j] != in_all[j])
        reason = f"the value is missing, but not in every {noun}: mask_missing omits such cells"
        raise PartialGapError(f"{noun} {t}, {layout.describe_cell(j)}", reason)
    mask = Mask(layout, in_any if policy == "mask" else in_all)
    if mask.masked_count == layout.size:
        raise DataError("", f"no cell has a value in every {noun}")
    return mask


def pack_values(values: list[Number]) -> Sequence[Number]:
    """Return equal values in 4 or 8 bytes each, if that is possible. A list needs up to 40."""
    types = set(map(type, values))
    if types == {int} and max(max(values), -min(values)) < 1 << 31:
        return array("i", values)
    if types == {float} or all(map(_is_exact_float, values)):
        return array("d", values)
    return values


def _is_exact_float(x: Number) -> bool:
    return type(x) is float or (type(x) is int and abs(x) <= MAX_EXACT_INTEGER)
