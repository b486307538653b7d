"""Records that never change. MicroPython has no frozen dataclasses."""

from .compat import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable


class Immutable:
    """An object whose attributes can be set once, by its constructor."""

    def __setattr__(self, name: str, value: object) -> None:
        if hasattr(self, name):
            raise AttributeError(f"{type(self).__name__} is immutable: cannot set {name}")
        object.__setattr__(self, name, value)


def copy_on_read(*names: str) -> Callable[[type], type]:
    """Return a class decorator that makes each read of these attributes return new lists."""

    def add_properties(result_type: type) -> type:
        for name in names:
            setattr(result_type, name, _make_copying_property("_stored_" + name))
        return result_type

    return add_properties


def _make_copying_property(key: str) -> property:
    return property(
        lambda result: _copy_lists(getattr(result, key)),
        lambda result, value: setattr(result, key, value),
    )


def _copy_lists(value: object) -> object:
    if not isinstance(value, list):
        return value
    return list(map(_copy_lists, value)) if value and isinstance(value[0], list) else value[:]
