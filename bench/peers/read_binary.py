"""Reads all sheets of a workbook into Arrow with fastexcel, the fastest binding of calamine."""

import argparse
from pathlib import Path

import fastexcel
import pyarrow as pa
import pyarrow.parquet as pq

from bench.peers.clock import timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path)
    parser.add_argument("evidence", type=Path, help="written off the clock, if missing")
    options = parser.parse_args()
    with timed():
        book = fastexcel.read_excel(options.book)
        batches = [book.load_sheet(name, eager=True) for name in book.sheet_names]
    if not options.evidence.exists():
        pq.write_table(pa.Table.from_batches(batches), options.evidence)


if __name__ == "__main__":
    main()
