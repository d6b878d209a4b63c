"""How the engine's failures, warnings and notes appear in Python."""

import logging
import sys
import warnings
from types import FrameType


class RowferryError(Exception):
    """A failure. A part of its place that does not apply is None."""

    __module__ = "rowferry"

    kind: str = "usage"  #: "usage", "data", "io" or "cancelled".
    cause: str | None = None
    remedy: str | None = None
    location: str | None = None
    sheet: str | None = None
    cell: str | None = None
    row: int | None = None
    key: str | None = None
    column: str | None = None


class RowferryWarning(UserWarning):
    """A value did not arrive as it was, or the call may have meant something else."""

    __module__ = "rowferry"


def say(severity: str, message: bytes) -> None:
    """Called by the native module."""
    text = message.decode(errors="replace")
    if severity == "note":
        logging.getLogger("rowferry").info("%s", text)
    else:
        warnings.warn(text, RowferryWarning, stacklevel=_levels_to_caller())


def _levels_to_caller() -> int:
    levels = 1
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__package__") == __package__:
        levels, frame = levels + 1, frame.f_back
    return levels
