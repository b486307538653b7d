"""The first step of the conversion: a uniform view of lists, arrays and data frames."""

__lazy_modules__ = ["refpca.core.adapters"]

from array import array

from .adapters import open_library_container
from .compat import TYPE_CHECKING
from .errors import DataError

if TYPE_CHECKING:
    from collections.abc import Iterable

    from .types import ArrayLike, Label

SEQUENCE_TYPES = (list, tuple, array)  # These need no unwrapping.


class Container:
    """Users' data, not yet copied or validated.

    Attributes:
        items: the entries along the first axis. They may be iterable only once.
        shape: the sizes of the leading axes, as far as they are known without reading `items`.
        axis_labels: for each axis its labels or None; empty if the container has no labels.
    """

    def __init__(
        self,
        items: Iterable[ArrayLike],
        shape: tuple[int, ...] = (),
        axis_labels: tuple[Iterable[object] | None, ...] = (),
    ) -> None:
        self.items = items
        self.shape = shape
        self.axis_labels = axis_labels

    def get_labels(self, axis: int) -> list[Label] | None:
        """Return the labels of an axis as strings and integers, or None if it has none."""
        labels = self.axis_labels[axis] if axis < len(self.axis_labels) else None
        if labels is None:
            return None
        return [_convert_label(label) for label in labels]


def _convert_label(label: object) -> Label:
    """Return an int for an int or an integral float, so that 2.0 matches 2, and otherwise a str."""
    if isinstance(label, float) and label % 1 == 0:
        return int(label)
    return label if type(label) is int else str(label)


def get_names(labels: list[Label] | None) -> list[str] | None:
    """Return the labels if they are distinct strings, and otherwise None."""
    names = [label for label in labels or () if isinstance(label, str)]
    return names if labels and len(set(names)) == len(labels) else None


def open_container(data: ArrayLike, name: str) -> Container:
    """Return a view of `data`. If it is no container of numbers, raise a DataError at `name`."""
    if isinstance(data, SEQUENCE_TYPES):
        return Container(data, (len(data),))
    if isinstance(data, Container):
        return data
    kind = type(data)
    if hasattr(data, "shape") or hasattr(kind, "to_pylist") or hasattr(kind, "sink_parquet"):
        arguments = open_library_container(data)
        if arguments:
            return Container(*arguments)
    # These are iterable, but not over their values in order.
    is_misleading = isinstance(data, (str, bytes, set, frozenset, dict)) or any(
        hasattr(kind, attribute) for attribute in ("keys", "columns", "dtype")
    )
    if not is_misleading:
        try:
            return Container(iter(data), (len(data),) if hasattr(data, "__len__") else ())
        except TypeError:
            pass
    raise DataError(name, f"{describe_type(data)} is not a sequence of numbers")


def describe_type(value: object) -> str:
    """Return a phrase that names the type of a rejected value."""
    return f"a value of type {type(value).__name__}"
