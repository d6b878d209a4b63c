"""Moves tables between workbooks, Parquet, CSV, HBase, Elasticsearch and any Arrow library.

    orders = rowferry.read("orders.xlsx", sheet="Orders").to_polars()
    rowferry.write(orders, "orders.parquet")

A source is a file, a folder, a glob, a URL, bytes, a binary file object or an Arrow table; several
make one table. The keywords are the command line's options (see `rowferry help options`), with
underscores for dashes. `progress` is called ten times a second, on the caller's thread, with the
rows so far and the fraction that is done, if that is known. A failure raises a RowferryError.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from rowferry import _native
from rowferry._cells import Cell, Cells
from rowferry._messages import DataError, IoError, RowferryError, RowferryWarning, UsageError
from rowferry._records import Record, scan_records
from rowferry._reports import CopyReport, Difference, DiffReport, Side, filled
from rowferry._run import (
    ArrowData,
    Destination,
    Location,
    Option,
    Progress,
    Run,
    Source,
    Sources,
    is_arrow,
)
from rowferry._tables import ALL_ROWS, Scan, Table, types_of

__all__ = [
    "Cell",
    "Cells",
    "CopyReport",
    "DataError",
    "DiffReport",
    "Difference",
    "IoError",
    "RowferryError",
    "RowferryWarning",
    "Scan",
    "Side",
    "Table",
    "UsageError",
    "__version__",
    "cells",
    "copy",
    "diff",
    "inspect",
    "read",
    "run",
    "scan",
    "write",
]
__version__ = _native.version()


def read(source: Sources, /, *, progress: Progress = None, **options: Option) -> Table:
    """Reads a whole table into memory.

    read("orders.xlsx", sheet="Q3", skip_rows=2, columns=["id", "day"], type={"day": "date"})
    """
    call = _run_on(source, options, progress)
    schema = types_of(call.start("read"))
    return Table(call.fetch(ALL_ROWS), schema)


def scan(source: Sources, /, *, progress: Progress = None, **options: Option) -> Scan:
    """Opens a table as a stream, which holds no more than the option `memory` allows.

    It returns when the schema is known, which for a workbook or a text file takes a pass over it.
    """
    return Scan(_run_on(source, options, progress))


def cells(workbook: Sources, /, *, progress: Progress = None, **options: Option) -> Cells:
    """Reads each cell that has a value, a formula or a comment, from all sheets or from `sheet`."""
    call = _run_on(workbook, {**options, "cells": True}, progress)
    schema = types_of(call.start("read"))
    return Cells(call.fetch(ALL_ROWS), schema)


def inspect(source: Sources, /, *, progress: Progress = None, **options: Option) -> dict[str, Any]:
    """Gives `format`, `rows`, `columns` and what the format adds, such as `sheets`."""
    return _run_on(source, options, progress).start("inspect")


def copy(
    source: Sources, destination: Destination, /, *, progress: Progress = None, **options: Option
) -> CopyReport:
    """Copies a table to a file, a folder, a store or a binary file object.

    A file appears only when it is complete, and an existing one needs `overwrite=True`. A file
    object gets its bytes as they come, and needs `to` unless its name has an extension.
    """
    call = _run_on(source, options, progress)
    call.add_destination(destination)
    return filled(CopyReport, call.start("copy"))


def write(
    data: ArrowData | Iterable[Record] | Mapping[str, ArrowData],
    destination: Destination,
    /,
    *,
    progress: Progress = None,
    **options: Option,
) -> CopyReport:
    """Writes a table of pandas, Polars, DuckDB or pyarrow, or rows that are dicts, as `copy` does.

    A dict of tables becomes the sheets of a workbook. With `out_cells=True` each row is one cell of
    a workbook, and may be a Cell.
    """
    if isinstance(data, Mapping) and any(map(is_arrow, data.values())):
        call = Run({**options, "out_sheet_per_source": True}, progress)
        for sheet, table in data.items():
            if not is_arrow(table):
                raise TypeError(f"the sheet {sheet!r} needs a table, not a {type(table).__name__}")
            call.add_table(table, str(sheet))
        call.add_destination(destination)
        return filled(CopyReport, call.start("copy"))
    if is_arrow(data):
        return copy(data, destination, progress=progress, **options)  # type: ignore[arg-type]
    if isinstance(data, str | bytes | os.PathLike | Mapping) or not isinstance(data, Iterable):
        raise TypeError(f"write takes a table or its rows first, not a {type(data).__name__}")
    with scan_records(data) as rows:
        return copy(rows, destination, progress=progress, **options)


def diff(a: Source, b: Source, /, *, progress: Progress = None, **options: Option) -> DiffReport:
    """Compares two tables by the columns of `key`, or else as whole rows in any order.

    A source option applies to both sides, and those in `a_option={"sheet": "Q3"}` to one.
    """
    call = Run(options, progress)
    call.add_source(a)
    call.add_source(b)
    result = call.start("diff")
    result |= {side: filled(Side, result[side]) for side in "ab"}
    return filled(DiffReport, result | {"first": [filled(Difference, d) for d in result["first"]]})


def run(job: Location, /, *, progress: Progress = None, **options: Option) -> dict[str, Any]:
    """Runs a job file of go-etl, and gives `rows_written` and the other counts of its `report`."""
    return _run_on(os.fspath(job), options, progress).start("run")


def _run_on(sources: Sources, options: Mapping[str, Option], progress: Progress) -> Run:
    call = Run(options, progress)
    call.add_sources(sources)
    return call
