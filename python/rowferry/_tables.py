"""Tables in memory, and streams of them."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from rowferry import _native
from rowferry._display import ROWS_SHOWN, Display, Shown, counted
from rowferry._messages import UsageError
from rowferry._run import Run

_ROWS_AT_ONCE = 1024
ALL_ROWS = 2**62


def types_of(result: Mapping[str, Any]) -> dict[str, str]:
    return {column["name"]: column["type"] for column in result["columns"]}


class Batches(Shown):
    """Arrow record batches in memory."""

    #: Each column's name, and its type as the option `type` spells it.
    schema: dict[str, str]

    def __init__(self, batches: _native.Batches, schema: dict[str, str]) -> None:
        self._batches = batches
        self.schema = schema

    def __len__(self) -> int:
        return sum(_native.batch_sizes(self._batches))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The interface leaves it to the consumer to cast to a schema that it requested."""
        return _native.export_table(self._batches)

    def to_arrow(self) -> Any:
        """As a pyarrow.Table, without a copy."""
        import pyarrow

        return pyarrow.table(self)

    def to_polars(self) -> Any:
        """As a polars.DataFrame."""
        import polars

        return polars.DataFrame(self)

    def to_pandas(self, **arguments: Any) -> Any:
        """As a pandas.DataFrame, by pyarrow.Table.to_pandas with these arguments."""
        return self.to_arrow().to_pandas(**arguments)

    def _tuples(self, step: int = _ROWS_AT_ONCE) -> Iterator[tuple[Any, ...]]:
        for batch, size in enumerate(_native.batch_sizes(self._batches)):
            for start in range(0, size, step):
                yield from _native.rows(self._batches, batch, start, start + step)

    def _display(self) -> Display:
        rows: list[tuple[Any, ...]] = []
        with contextlib.suppress(NotImplementedError):  # A type that Python has no values for.
            rows += itertools.islice(self._tuples(ROWS_SHOWN), ROWS_SHOWN)
        caption = f"{counted(len(self), 'row')}, {counted(len(self.schema), 'column')}"
        return Display(caption, list(self.schema), rows, list(self.schema.values()))


class Table(Batches):
    """What `read` returns. Any number of consumers can take it, and all share its memory.

    Pass it to `pyarrow.table`, `polars.DataFrame`, DuckDB, or anything else that accepts the Arrow
    PyCapsule interface. Iterating gives a dict for each row, and needs no other package.
    """

    __module__ = "rowferry"

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.schema, row, strict=True)) for row in self._tuples())


class Scan(Shown):
    """What `scan` returns: a stream of batches that one consumer can take, once.

    Pass it to anything that accepts the Arrow PyCapsule interface, or iterate over its rows or its
    `batches()`. Showing it takes no rows away.
    """

    __module__ = "rowferry"

    #: Each column's name, and its type as the option `type` spells it.
    schema: dict[str, str]

    def __init__(self, run: Run) -> None:
        self._run = run
        self.schema = types_of(run.start("read"))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The interface leaves it to the consumer to cast to a schema that it requested."""
        if _native.is_claimed(self._run.handle):
            raise _already_taken()
        return _native.export_run(self._run.handle)

    def batches(self) -> Iterator[Table]:
        """The rows in tables of a few MiB."""
        if not _native.claim(self._run.handle):
            raise _already_taken()
        with self:
            while table := Table(self._run.fetch(1), self.schema):
                yield table

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return itertools.chain.from_iterable(self.batches())

    def close(self) -> None:
        """Frees its files, threads and connections, as reaching the end does."""
        _native.claim(self._run.handle)
        _native.close(self._run.handle)

    def __enter__(self) -> Scan:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _display(self) -> Display:
        columns = counted(len(self.schema), "column")
        if _native.is_claimed(self._run.handle):
            caption = f"a scan of {columns}, whose rows were taken"
            return Display(caption, list(self.schema), [], list(self.schema.values()))
        display = Table(self._run.fetch(ROWS_SHOWN, consume=False), self.schema)._display()
        display.caption = f"a scan of {columns}"
        return display


def _already_taken() -> UsageError:
    return UsageError("the rows were already taken; call rowferry.scan again, or rowferry.read")
