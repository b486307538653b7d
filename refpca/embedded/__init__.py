"""Code generation for small machines: the MicroPython bundler, and the export of scorers."""

from ..core.submodules import import_submodule


def __getattr__(name: str) -> object:
    return import_submodule(__name__, name)
