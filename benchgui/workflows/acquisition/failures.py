"""What a background thread tells the user when it fails."""

import logging

from benchgui.domain import BenchError

_log = logging.getLogger(__name__)


def reason_of(error: Exception) -> str:
    """Return a one-line reason. Any error but a `BenchError` is a bug, so its traceback is logged."""
    if isinstance(error, BenchError):
        return str(error)
    _log.error("Unexpected error while acquiring", exc_info=error)
    return f"unexpected error: {type(error).__name__}: {error}"
