"""What the command says about an exception."""

import os
import traceback

from ..passes.errors import Error


def as_error(exception: Exception) -> Error:
    if isinstance(exception, Error):
        return exception
    if isinstance(exception, OSError) and exception.strerror:
        parts = ("error", exception.filename, exception.strerror)
        return Error(": ".join(str(part) for part in parts if part))
    advice = "note: this is a fault in tirbridge; TIRBRIDGE_TRACEBACK=1 shows where"
    if os.environ.get("TIRBRIDGE_TRACEBACK"):
        advice = "".join(traceback.format_exception(exception))
    return Error(f"internal error: {type(exception).__name__}: {exception}\n{advice}")
