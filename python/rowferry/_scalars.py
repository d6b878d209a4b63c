"""Brings the values of NumPy and pandas down to Python's own."""

import datetime
from typing import Any, NamedTuple

_OWN_TYPES = frozenset({str, int, float, bool, bytes, list, dict, type(None)})


class Nanoseconds(NamedTuple):
    """A time that Python's types would cut."""

    type: str  #: As the option `type` spells it.
    text: str


def plain(value: Any) -> Any:
    """The mark of a missing value becomes None. The items of a container are left as they are."""
    if type(value) in _OWN_TYPES:
        return value
    if type(value).__name__ in ("NaTType", "NAType"):
        return None
    if isinstance(value, datetime.datetime) and getattr(value, "nanosecond", None):
        return Nanoseconds(f"timestamp{'tz' if value.tzinfo else ''}(ns)", value.isoformat())
    if isinstance(value, datetime.timedelta) and getattr(value, "nanoseconds", None):
        return _duration(value.value)  # type: ignore[attr-defined]
    if not hasattr(value, "tolist"):
        return value
    if getattr(getattr(value, "dtype", None), "kind", "") not in ("m", "M"):
        return value.tolist()
    return list(value) if value.ndim else _numpy_time(value)


def duration_text(nanoseconds: int) -> str:
    seconds, fraction = divmod(abs(nanoseconds), 10**9)
    return f"{'-' if nanoseconds < 0 else ''}PT{seconds}.{fraction:09}S"


def _duration(nanoseconds: int) -> Nanoseconds:
    return Nanoseconds("duration(ns)", duration_text(nanoseconds))


def _numpy_time(value: Any) -> Any:
    # It is a bare count where Python has no type that is fine or wide enough.
    count = value.tolist()
    if not isinstance(count, int):
        return count
    if not str(value.dtype).endswith("[ns]"):
        raise TypeError(f"a row cannot hold {value!r}")
    if count % 1000 == 0:
        return value.astype(f"{value.dtype.kind}8[us]").tolist()
    return _duration(count) if value.dtype.kind == "m" else Nanoseconds("timestamp(ns)", str(value))
