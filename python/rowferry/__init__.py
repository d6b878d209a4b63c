"""Reads workbooks, Parquet, CSV, HBase and Elasticsearch as Arrow tables."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from rowferry import _native
from rowferry._messages import RowferryError, RowferryWarning

__all__ = ["RowferryError", "RowferryWarning", "Rows", "__version__", "read"]
__version__ = _native.version()

_Location: TypeAlias = str | os.PathLike[str]
_Value: TypeAlias = _Location | int


class Rows:
    """What `read` returns: a stream of Arrow batches that one consumer can take, once.

    Pass it to `pyarrow.table`, `polars.DataFrame`, or anything else that accepts the Arrow
    PyCapsule interface.
    """

    def __init__(self, reader: _native.Reader) -> None:
        self._reader = reader

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The interface leaves it to the consumer to cast to a schema that it requested."""
        if _native.is_claimed(self._reader):
            raise RowferryError("the rows were already taken; call rowferry.read again")
        return _native.export(self._reader)


def read(
    source: _Location | Iterable[_Location],
    /,
    **options: _Value | Iterable[_Value] | Mapping[str, _Value] | None,
) -> Rows:
    """Opens a file, folder, glob or URL, or several of them as one table.

    The options are those of the command line, with underscores for dashes:

        read("orders.xlsx", sheet="Q3", skip_rows=2, columns=["id", "day"], type={"day": "date"})

    Raises RowferryError. A failure in later rows is raised by the consumer of the rows.
    """
    sources = [source] if isinstance(source, str | os.PathLike) else source
    reader = _native.new_reader()
    accepted = all(_give(reader, name, value) for name, value in options.items())
    if not (accepted and _native.start(reader, tuple(map(os.fsencode, sources)))):
        raise _failure_of(reader)
    return Rows(reader)


def _give(reader: _native.Reader, keyword: str, value: object) -> bool:
    name = keyword.rstrip("_").replace("_", "-")
    if value is None:
        return True
    if isinstance(value, Mapping):
        items = [_spelled(name, key) + b"=" + _spelled(name, each) for key, each in value.items()]
    elif isinstance(value, Iterable) and not isinstance(value, str | bytes):
        items = [_spelled(name, each) for each in value]
    else:
        return _native.set_option(reader, name, _spelled(name, value))
    return all(_native.add_item(reader, name, item) for item in items)


def _spelled(option: str, value: object) -> bytes:
    if isinstance(value, os.PathLike):
        return os.fsencode(value)
    if isinstance(value, bool):
        return b"true" if value else b"false"
    if isinstance(value, str) or hasattr(value, "__index__"):
        return str(value).encode(errors="surrogateescape")
    raise TypeError(f"the option {option} cannot take a {type(value).__name__}")


def _failure_of(reader: _native.Reader) -> RowferryError:
    def part(name: str) -> str | None:
        text = _native.error_part(reader, name)
        return None if text is None else text.decode(errors="replace")

    error = RowferryError(part("message"))
    for name in ("kind", "cause", "remedy", "location", "sheet", "cell", "key", "column"):
        setattr(error, name, part(name))
    error.row = int(row) if (row := part("row")) else None
    return error
