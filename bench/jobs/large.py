"""A full sheet of 1,048,576 x 60 cells to Parquet, within --memory 256MiB."""

import pyarrow as pa

from bench import large_sheet
from bench.equality import with_16_digits
from bench.reading import parquet_entrant
from bench.session import MIB, Session

MEMORY_MIB = 256
# The program itself, its libraries and the allocator's slack.
ALLOWANCE_MIB = 100
_TYPE_NAMES = {
    pa.bool_(): "bool",
    pa.int64(): "int64",
    pa.float64(): "float64",
    pa.string(): "string",
    pa.timestamp("ms"): "timestamp",
}


def run(session: Session) -> None:
    tables = session.tables
    ordinary, large = with_16_digits(tables.table("orders")), large_sheet.table(tables)
    book = large_sheet.workbook(tables)
    memory = f"--memory={MEMORY_MIB}MiB"
    types = [f"--type={field.name}={_TYPE_NAMES[field.type]}" for field in large.schema]

    best = session.measure(
        f"A full sheet to Parquet with {memory}, beside orders with default options",
        [
            parquet_entrant(session, "orders", tables.workbook("orders"), ordinary),
            parquet_entrant(session, "declared types", book, large, memory, *types),
            parquet_entrant(session, "inferred types", book, large, memory),
        ],
    )
    usual = _nanoseconds_per_cell(best["orders"].seconds, ordinary)
    session.fact("orders, ns per cell", usual)
    # "About the same" is taken as within a quarter.
    for name, slowdown in (("declared types", 1.25), ("inferred types", 2)):
        title, pace = f"full sheet, {name}", _nanoseconds_per_cell(best[name].seconds, large)
        session.fact(f"{title}, ns per cell", pace)
        session.target(f"{title}, time per cell over orders", pace / usual, at_most=slowdown)
        peak = best[name].peak_bytes / MIB
        session.target(f"{title}, peak MiB", peak, at_most=MEMORY_MIB + ALLOWANCE_MIB)


def _nanoseconds_per_cell(seconds: float, table: pa.Table) -> float:
    cells: int = table.num_rows * table.num_columns
    return seconds * 1e9 / cells
