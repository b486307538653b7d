"""Worked solutions, and the lectures' examples."""

from ..core.submodules import import_submodule


def __getattr__(name: str) -> object:
    return import_submodule(__name__, name)
