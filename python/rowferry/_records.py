"""Hands rows of Python values to the engine as JSON Lines, with the types that JSON lacks."""

import base64
import datetime
import json
import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any
from uuid import UUID

from rowferry._cells import Cell, as_record
from rowferry._run import Run
from rowferry._tables import Scan

Record = Mapping[str, Any] | Cell

_MOST_DIGITS = 38
# A datetime is a date too, so it comes first.
_TYPES = {
    str: "string",
    UUID: "string",
    float: "float64",
    bytes: "binary",
    Decimal: "decimal",
    datetime.datetime: "timestamp",
    datetime.date: "date",
    datetime.time: "time",
    datetime.timedelta: "duration",
}


def scan_records(records: Iterable[Record]) -> Scan:
    lines: list[str] = []
    kinds: dict[str, set[str | None]] = {}
    scales: dict[str, int] = {}
    for record in records:
        row = as_record(record) if isinstance(record, Cell) else record
        if not isinstance(row, Mapping):
            raise TypeError(f"a row is a dict or a Cell, not a {type(row).__name__}")
        for name, value in row.items():
            if value is not None:
                kinds.setdefault(str(name), set()).add(_type_of(value))
            if isinstance(value, Decimal) and value.is_finite():
                scales[name] = max(scales.get(name, 0), -int(value.as_tuple().exponent))
        lines.append(json.dumps({k: _finite(v) for k, v in row.items()}, default=_spelled) + "\n")

    # The engine finds the other types, and reports a column whose values share none.
    types = {name: kind for name, (kind, *others) in kinds.items() if kind and not others}
    for name in (name for name, kind in types.items() if kind == "decimal"):
        types[name] = f"decimal({_MOST_DIGITS},{scales.get(name, 0)})"
    run = Run({"from": "jsonl", "type": types})
    run.add_source("".join(lines).encode())
    return Scan(run)


def _type_of(value: object) -> str | None:
    if isinstance(value, datetime.datetime) and value.tzinfo:
        return "timestamptz"
    return next((name for each, name in _TYPES.items() if isinstance(value, each)), None)


def _finite(value: object) -> object:
    """JSON has no numbers for NaN and the infinities."""
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value


def _spelled(value: Any) -> object:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        seconds, micros = divmod(abs(value) // datetime.timedelta(microseconds=1), 1_000_000)
        return f"{'-' if value.days < 0 else ''}PT{seconds}.{micros:06}S"
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, UUID):
        return str(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays.
        return value.tolist()
    raise TypeError(f"a row cannot hold a {type(value).__name__}")
