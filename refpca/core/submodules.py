"""Access to a package's modules as its attributes, without an import statement for each."""

from importlib import import_module
from importlib.util import find_spec


def import_submodule(package_name: str, name: str) -> object:
    """Return a module of the package, or raise AttributeError, as a `__getattr__` must."""
    if not (name.isidentifier() and find_spec(f"{package_name}.{name}")):
        raise AttributeError(f"module {package_name!r} has no attribute {name!r}")
    return import_module(f"{package_name}.{name}")
