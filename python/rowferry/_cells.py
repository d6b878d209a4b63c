"""Single cells of a workbook."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from rowferry import _values
from rowferry._scalars import Nanoseconds, plain
from rowferry._tables import Batches


class Cell(NamedTuple):
    """A cell of a workbook. Writing needs only its address."""

    address: str  #: Such as "B7".
    value: Any = None
    sheet: str | None = None
    #: "number", "text", "bool", "error", "datetime", "time", "duration" or "empty". Writing takes
    #: it from the value if it is None.
    type: str | None = None
    text: str | None = None  #: What Excel shows. Writing ignores it.
    formula: str | None = None
    comment: str | None = None
    array: str | None = None  #: In the first cell of an array formula, its range.


Cell.__module__ = "rowferry"

_READERS: dict[str, Callable[[str], object]] = {
    "number": lambda text: int(text) if text.removeprefix("-").isdigit() else float(text),
    "bool": lambda text: text == "true",
    "datetime": _values.timestamp,
    "time": _values.time,
    "duration": lambda text: datetime.timedelta(seconds=float(text)),
}
# A bool is an int too, so it comes first.
_TYPES = {
    bool: "bool",
    int: "number",
    float: "number",
    Decimal: "number",
    str: "text",
    datetime.date: "datetime",
    datetime.time: "time",
    datetime.timedelta: "duration",
}


class Cells(Batches):
    """What `cells` returns. Iterating gives each Cell; as an Arrow table, all columns are text."""

    __module__ = "rowferry"

    def __iter__(self) -> Iterator[Cell]:
        for row in self._tuples():
            fields = dict(zip(self.schema, row, strict=True))
            cell = Cell(*map(fields.get, Cell._fields))  # type: ignore[arg-type]
            read = _READERS.get(cell.type or "")
            yield cell._replace(value=read(cell.value)) if read and cell.value else cell


def as_record(cell: Cell) -> dict[str, str | None]:
    """With its value spelled as the option out_cells takes it."""
    value = plain(cell.value)
    if value is None:
        return cell._replace(value=None)._asdict()
    if isinstance(value, Nanoseconds):
        raise TypeError(f"the cell {cell.address} cannot hold nanoseconds")
    kind = next((name for each, name in _TYPES.items() if isinstance(value, each)), None)
    if kind is None:
        raise TypeError(f"the cell {cell.address} cannot hold a {type(value).__name__}")
    if isinstance(value, bool):
        value = "true" if value else "false"
    elif isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    elif isinstance(value, datetime.date | datetime.time):
        value = value.isoformat()
    return cell._replace(value=str(value), type=cell.type or kind)._asdict()
