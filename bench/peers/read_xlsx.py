"""Reads workbooks with one of the peers, into memory or on to a Parquet file."""

import argparse
import importlib
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bench.peers.clock import timed

CORES = len(os.sched_getaffinity(0))

# Gives the rows that a peer has read as a pyarrow table. It is called off the clock.
Export = Callable[[], Any]


def fastexcel_and_polars(books: list[Path], parquet: Path | None) -> Export:
    import fastexcel
    import polars

    def load(book: Path) -> Any:
        return polars.DataFrame(fastexcel.read_excel(book).load_sheet(0))

    with ThreadPoolExecutor(CORES) as threads:
        rows = polars.concat(threads.map(load, books), how="vertical_relaxed")
    if parquet:
        rows.write_parquet(parquet, compression="snappy")
    export: Export = rows.to_arrow
    return export


def duckdb_excel(books: list[Path], parquet: Path | None) -> Export:
    from bench.peers.duckdb_excel import connect, literal

    database = connect()
    # Its function takes one file, and without the last argument it fails on text below a gap.
    arguments = "header = true, empty_as_varchar = true"
    rows = " UNION ALL ".join(f"FROM read_xlsx({literal(book)}, {arguments})" for book in books)
    database.execute(f"SET max_expression_depth = {1000 + 10 * len(books)}")
    if parquet:
        database.execute(f"COPY ({rows}) TO {literal(parquet)} (COMPRESSION snappy)")
    else:
        database.execute(f"CREATE TABLE sheet AS {rows}")
    return lambda: database.table("sheet").to_arrow_table()


def sheetreader(books: list[Path], parquet: Path | None) -> Export:
    import pyarrow
    import pyarrow.parquet
    import pysheetreader

    sheets = [pysheetreader.read_xlsx(str(book), num_threads=CORES)[0] for book in books]

    def to_arrow(column: Any) -> Any:
        # A gap in a text column is a null pointer, which crashes pyarrow but not numpy.
        return pyarrow.array(
            column.tolist() if column.dtype == object else column, from_pandas=True
        )

    def export() -> Any:
        tables = ({name: to_arrow(column) for name, column in sheet.items()} for sheet in sheets)
        return pyarrow.concat_tables(map(pyarrow.table, tables))

    if parquet:
        pyarrow.parquet.write_table(export(), parquet)
    return export


# With the modules to import before the clock starts.
PEERS = {
    "fastexcel": (fastexcel_and_polars, ["fastexcel", "polars"]),
    "duckdb": (duckdb_excel, ["bench.peers.duckdb_excel"]),
    "sheetreader": (sheetreader, ["pandas", "pyarrow.parquet", "pysheetreader"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("source", type=Path, help="a workbook, or a folder of them")
    parser.add_argument("--parquet", type=Path, help="write this file on the clock")
    parser.add_argument("--evidence", type=Path, help="write this file off the clock, if missing")
    options = parser.parse_args()

    read, modules = PEERS[options.peer]
    for module in modules:
        importlib.import_module(module)
    with timed():
        source = options.source
        export = read(
            sorted(source.glob("*.xlsx")) if source.is_dir() else [source], options.parquet
        )
    if options.evidence and not options.evidence.exists():
        importlib.import_module("pyarrow.parquet").write_table(export(), options.evidence)


if __name__ == "__main__":
    main()
