"""How a type checker recognizes other libraries' containers, without importing those libraries."""

from typing import Any, Protocol


class Shaped(Protocol):
    """An array, a sparse matrix, a data frame or a series."""

    @property
    def shape(self) -> Any: ...


class LazyFrame(Protocol):
    """A polars query."""

    def collect_schema(self) -> Any: ...
