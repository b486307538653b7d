"""The oracle's names for `core.progress`."""

from ..core.progress import progress_observer, report_progress

__all__ = ["progress_observer", "report_progress"]
