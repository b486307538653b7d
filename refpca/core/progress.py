"""The stage of a long computation, for a caller that displays it. This module needs CPython."""

from collections.abc import Callable
from contextvars import ContextVar

# Use as `with progress_observer.set(callback):`. The callback receives a line of text.
progress_observer: ContextVar[Callable[[str], None] | None] = ContextVar(
    "progress_observer", default=None
)


def report_progress(stage: str, fraction: float | None = None) -> None:
    """Tell the observer, if there is one, that this fraction of a stage is complete."""
    if observer := progress_observer.get():
        observer(stage if fraction is None else f"{stage} {fraction:.0%}")
