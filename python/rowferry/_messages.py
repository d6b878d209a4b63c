"""How the engine's failures, warnings and notes appear in Python."""

import logging
import sys
import warnings
from types import FrameType


class RowferryError(Exception):
    """A failure. A part of its place that does not apply is None."""

    __module__ = "rowferry"

    kind: str = "cancelled"  #: Or "usage", "data" or "io", which have classes of their own.
    cause: str | None = None
    remedy: str | None = None
    output: str | None = None  #: What became of the destination.
    location: str | None = None
    sheet: str | None = None
    cell: str | None = None
    row: int | None = None
    key: str | None = None
    column: str | None = None


class UsageError(RowferryError, ValueError):
    """The call is wrong: it names an unknown option, sheet or column, for example."""

    __module__ = "rowferry"
    kind = "usage"


class DataError(RowferryError, ValueError):
    """The input is damaged, or a value does not fit."""

    __module__ = "rowferry"
    kind = "data"


class IoError(RowferryError, OSError):
    """A file is missing or in the way, or a disk, a network or a server failed or refused."""

    __module__ = "rowferry"
    kind = "io"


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
